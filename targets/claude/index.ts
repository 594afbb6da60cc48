/** Where Claude Code keeps its files, in a project and in the home folder. */
import type { Capabilities } from "../../capabilities/types.ts";
import type { Guards } from "../../src/emit/guards/layout.ts";
import type { EnvironmentLayout, Target } from "../../src/emit/target.ts";
import { mergeFields, withoutUndefined } from "../../src/syntax/data.ts";
import { nested, oauthKeys, PERMISSION_LISTS, permission, serversIn, TYPED_TRANSPORTS } from "../shapes.ts";
import type { PersonalPlaces, UserPlaces } from "../types.ts";

export const target = (capabilities: Capabilities): Target => ({
  id: "claude",
  capabilities,
  home: ".claude",
  signs: [".claude", "CLAUDE.md"],
  instructions: { file: "CLAUDE.md", retreat: { file: ".claude/CLAUDE.md" } },
  rules: {
    folder: ".claude/rules",
    extension: ".md",
    modes: { always: {}, glob: {} },
    globs: { key: "paths", style: "list", rootPrefix: "/" },
  },
  skills: { folder: ".claude/skills", shallow: true, pointer: { "user-invocable": false } },
  commands: { folder: ".claude/commands", extension: ".md", nested: true },
  agents: { folder: ".claude/agents", extension: ".md", toolStyle: "comma", requires: ["name", "description"] },
  mcp: serversIn(".mcp.json", {
    transports: { ...TYPED_TRANSPORTS, ws: { type: "ws" } },
    variable: "${NAME}",
    disabledList: "disabledMcpjsonServers",
    deniedList: "deniedMcpServers",
    allowedList: "allowedMcpServers",
    oauth: { keys: oauthKeys("clientId scopes callbackPort"), scopesAsText: true, takesOtherKeys: true },
  }),
  settings: {
    file: ".claude/settings.json",
    format: "json",
    overlay: { name: "claude.settings.json" },
    config: { key: "settings" },
    sets: ["permissions", "hooks", "enabledMcpjsonServers", "disabledMcpjsonServers"],
  },
  environments: environments(),
  checkout: {
    state: [
      ".claude/agent-memory-local/",
      ".claude/scheduled_tasks.lock",
      ".claude/settings.local.json",
      ".claude/worktrees/",
    ],
    worktreeInclude: ".worktreeinclude",
  },
  legacy: [{ kind: "instructions", file: "CLAUDE.local.md", personal: true }],
  ...guards(),
});

const settingsFile = ".claude/settings.json";
const decide = (decision: string) => nested("PreToolUse", permission(decision));

export const guards = (): Guards => ({
  hooks: {
    file: settingsFile,
    at: ["hooks"],
    shape: "grouped",
    commandKeys: ["command"],
    scripts: ".claude/hooks",
    root: { moves: true },
    shells: { windows: "git-bash" },
    adapter: {
      launch: { command: { run: 'node "$CLAUDE_PROJECT_DIR/FILE"', quoting: "posix" } },
      dialect: {
        relay: true,
        otherTools: { PowerShell: ["Bash"], Monitor: ["Bash"], Workflow: ["Agent"] },
        powerShellTools: ["PowerShell"],
        harmlessTools: (
          "CronCreate CronDelete CronList EnterWorktree ExitWorktree ListAgents ReportFindings ScheduleWakeup SendMessage " +
          "TaskCreate TaskGet TaskList TaskStop TaskUpdate"
        ).split(" "),
        events: { PreToolUse: { answers: { deny: decide("deny"), ask: decide("ask") } } },
      },
    },
  },
  permissions: {
    lists: {
      file: settingsFile,
      at: PERMISSION_LISTS,
      defaultMode: ["permissions", "defaultMode"],
    },
    leaky: "commands",
  },
});

const environmentFile = ".claude/launch.json";

function argumentsOf(command: string | string[] = []): string[] {
  if (typeof command !== "string") return command;
  return /^[\w ./:@+,-]+$/.test(command) ? command.trim().split(/ +/) : ["sh", "-c", command];
}

const environments = (): EnvironmentLayout => ({
  files: [environmentFile],
  setupByHook: true,
  write({ "dev-commands": commands = [] }, native, lose) {
    if (commands.some(({ icon }) => icon)) lose("icon");
    const configurations = commands.map(({ name, command, cwd, port, "auto-port": autoPort, env, url }) => {
      const [runtimeExecutable, ...rest] = argumentsOf(command);
      return withoutUndefined({
        name,
        runtimeExecutable,
        runtimeArgs: runtimeExecutable && rest,
        port,
        autoPort,
        cwd,
        env,
        url,
      });
    });
    return [
      {
        file: environmentFile,
        format: "json",
        fields: mergeFields({ configurations }, native),
        required: { version: "0.0.1" },
        sets: ["configurations"],
      },
    ];
  },
});

export const personal = (): PersonalPlaces => ({
  instructions: { file: "CLAUDE.local.md" },
  twins: { ".claude/settings.json": ".claude/settings.local.json" },
});

export const user = (): UserPlaces => ({
  moves: { CLAUDE_CONFIG_DIR: { ".claude": ".", ".claude.json": ".claude.json" } },
  instructions: ".claude/CLAUDE.md",
  rules: ".claude/rules",
  skills: ".claude/skills",
  commands: ".claude/commands",
  agents: ".claude/agents",
  mcp: ".claude.json",
  settings: ".claude/settings.json",
  hooks: ".claude/settings.json",
  lists: ".claude/settings.json",
});
