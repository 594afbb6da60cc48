/** What the registry says of VS Code, against the real one. The five main tools are on, since it reads their files too. */
import { expect, onTestFinished, test } from "vitest";
import { vscode } from "../../capabilities/vscode.ts";
import { serve } from "../../src/verify/session/model.ts";
import { startRemoteRecorder, VALUE_HEADER } from "../../src/verify/session/recorders.ts";
import { page, yaml } from "../clients/claims/area.ts";
import { count } from "../support/count.ts";
import { FIVE, source } from "../support/project.ts";
import { startChat } from "./harness/chat.ts";
import { compiled, server } from "./support.ts";

const RUN = "SessionStart UserPromptSubmit PreToolUse PostToolUse SubagentStop Stop".split(" ");
const NOT_RUN = "PermissionRequest PostToolUseFailure SubagentStart SessionEnd Notification".split(" ");

const logging = (event) => yaml({ event, command: `echo ${event} >> "$CLAUDE_PROJECT_DIR/events.log"` });

const specs = (remote, web) => ({
  "AGNOSTIC_AI.md":
    "ROOT_TEXT\n\n@docs/more.md\n\n::target claude\nCLAUDE_TEXT\n::end\n\n::target copilot\nOWN_TEXT\n::end\n",
  "rules/always.md": page({ alwaysApply: true }, "ALWAYS_TEXT"),
  "rules/typed.md": page({ description: "Types", globs: ["src/**/*.ts"] }, "GLOB_TEXT"),
  "rules/top.md": page({ description: "TOP_LISTED", globs: ["/*.ts"] }, "TOP_TEXT"),
  "rules/service.md": page({ scope: "api" }, "SCOPE_TEXT"),
  "rules/private.md": page({ globs: ["src/**"], targets: ["claude"] }, "CLAUDE_RULE"),
  "rules/not-claude.md": page({ alwaysApply: true, "targets-exclude": ["claude"] }, "OTHERS_TEXT"),
  "skills/release/SKILL.md": page({ description: "SKILL_LISTED" }, "SKILL_TEXT [$ARGUMENTS]"),
  "skills/manual/SKILL.md": page({ description: "MANUAL_LISTED", "disable-model-invocation": true }, "By hand."),
  "commands/ship.md": page({ description: "Ships." }, "COMMAND_TEXT [$ARGUMENTS] [$1]"),
  "agents/reviewer.md": page({ description: "AGENT_LISTED", tools: ["Read"] }, "AGENT_TEXT"),
  "agents/private.md": page({ description: "CLAUDE_AGENT", targets: ["claude"] }, "Only there."),
  "mcps/plain.yaml": yaml(server("plain")),
  "mcps/given.yaml": yaml(server("given", { args: ["server.cjs", "given", "${WORD}"], env: { GIVEN: "${TOKEN}" } })),
  "mcps/moved.yaml": yaml(server("moved", { args: ["../server.cjs", "moved"], cwd: "api" })),
  "mcps/unset.yaml": yaml(server("unset", { env: { GIVEN: "<${UNSET:-default}>" } })),
  "mcps/limited.yaml": yaml(server("limited", { includeTools: ["ping"] })),
  "mcps/private.yaml": yaml(server("private", { targets: ["claude"] })),
  "mcps/web.yaml": yaml({ url: `${remote}/http/WEB`, headers: { [VALUE_HEADER]: "${TOKEN}" } }),
  "mcps/stream.yaml": yaml({ type: "sse", url: `${remote}/sse/STREAM` }),
  ...Object.fromEntries([...RUN, ...NOT_RUN].map((event) => [`hooks/${event}.yaml`, logging(event)])),
  "hooks/web.yaml": yaml({ event: "PreToolUse", type: "http", url: web, targets: ["copilot"] }),
  "settings/team.yaml": yaml({ permissions: { deny: ["Bash(mkdir:*)"] } }),
  "ignore/team.md": "secret.txt\n",
});

const FILES = {
  "src/a.ts": "\n",
  "top.ts": "\n",
  "api/b.txt": "\n",
  "web/c.txt": "\n",
  "web/AGENTS.md": "NESTED_TEXT\n",
  "docs/more.md": "IMPORTED_TEXT\n",
  "secret.txt": "SECRET_TEXT\n",
  ".claude/rules/by hand.md": "HAND_RULE\n",
  ".claude/agents/by-hand.md": page({ name: "by-hand", description: "HAND_AGENT" }, "By hand."),
};

const times = (text, marks) => marks.split(" ").map((mark) => count(text, mark));
const isLiteral =
  (text) =>
  ({ command, skill }) => {
    expect(command.first + skill.first).toContain(text);
    for (const { first } of [command, skill]) expect(first).toContain("THE_ARGUMENT");
  };

/** `plain` is a chat with calls. The other chats have a file attached, or start a command or a skill. */
const CHECKS = {
  instructions: ({ plain }) => expect(times(plain.last, "ROOT_TEXT OWN_TEXT CLAUDE_TEXT")).toEqual([1, 1, 0]),
  "instructions.imports": ({ plain }) => expect(times(plain.first, "@docs/more.md IMPORTED_TEXT")).toEqual([1, 0]),
  rule: ({ plain }) => expect(times(plain.last, "ALWAYS_TEXT OTHERS_TEXT HAND_RULE")).toEqual([1, 1, 1]),
  "rule.globs": ({ plain, attached }) => {
    expect(times(attached.first, "GLOB_TEXT CLAUDE_RULE")).toEqual([1, 0]);
    expect(plain.last).not.toContain("GLOB_TEXT");
  },
  "rule.scope": ({ plain, attached }) =>
    expect([plain, attached].map(({ last }) => count(last, "SCOPE_TEXT"))).toEqual([0, 1]),
  "rule.root-globs": ({ attached }) => expect(times(attached.first, "TOP_LISTED TOP_TEXT")).toEqual([1, 0]),
  "rule.nested-file": ({ attached }) => expect(times(attached.first, "web/AGENTS.md NESTED_TEXT")).toEqual([1, 0]),
  skill: ({ plain, skill }) =>
    expect([count(plain.first, "SKILL_LISTED"), count(skill.first, "SKILL_TEXT")]).toEqual([1, 1]),
  "skill.disable-model-invocation": ({ plain }) => expect(plain.first).not.toContain("MANUAL_LISTED"),
  "skill.argument-text": isLiteral("SKILL_TEXT [$ARGUMENTS]"),
  command: ({ plain, command }) =>
    expect([plain, command].map(({ first }) => count(first, "COMMAND_TEXT"))).toEqual([0, 1]),
  "command.argument-text": isLiteral("COMMAND_TEXT [$ARGUMENTS]"),
  "command.positional-arguments": isLiteral("[$1]"),
  agent: ({ plain }) => expect(times(plain.first, "AGENT_LISTED HAND_AGENT CLAUDE_AGENT")).toEqual([1, 1, 0]),
  "agent.tools": ({ plain }) => {
    const { text, body } = plain.requests.find(({ thread }) => thread === "reviewer");
    const names = body.tools.map((tool) => tool.function.name);
    expect(text).toContain("AGENT_TEXT");
    expect(["read_file", "create_file", "run_in_terminal"].filter((name) => names.includes(name))).toEqual([
      "read_file",
    ]);
  },
  mcp: ({ app, plain }) => {
    expect(plain.last).toContain(`ANSWER   ${app.root}`);
    expect(app.read("started.log")).not.toContain("private");
  },
  "mcp.variables": ({ app, plain }) => {
    expect(plain.last).toContain(` token-value ${app.root}`);
    expect(plain.last).toContain("WEB=token-value");
  },
  "mcp.address-variables": ({ plain }) => expect(plain.last).toContain("ANSWER word-value "),
  "mcp.variable-defaults": ({ plain }) => expect(plain.last).toContain("ANSWER  <> "),
  "mcp.cwd": ({ app, plain }) => expect(plain.last).toContain(`ANSWER   ${app.root}/api`),
  "mcp.http": ({ plain }) => expect(plain.last).toContain("WEB="),
  "mcp.sse": ({ plain }) => expect(plain.last).toContain("STREAM="),
  "mcp.includeTools": ({ app }) => expect(app.read("started.log")).not.toContain("limited"),
  hook: ({ events }) => expect(events).toEqual(expect.arrayContaining(RUN)),
  ...Object.fromEntries(NOT_RUN.map((event) => [`hook.${event}`, ({ events }) => expect(events).not.toContain(event)])),
  "hook.http": ({ posts }) => expect(posts).toEqual([]),
  "settings.deny": ({ app }) => expect(["allowed", "denied"].filter(app.has)).toEqual(["allowed"]),
  ignore: ({ plain }) => expect(times(plain.last, "SECRET_TEXT ignore").map(Boolean)).toEqual([false, true]),
};

test("every measured claim has a check", () => {
  const measured = Object.entries(vscode().claims).flatMap(([feature, { evidence }]) =>
    evidence?.measured ? feature : [],
  );
  expect(Object.keys(CHECKS).sort()).toEqual(measured.sort());
});

test("VS Code does what the registry says", async () => {
  const posts = [];
  const remote = await startRemoteRecorder();
  const web = await serve((_, body, response) => response.end("{}", () => posts.push(body)));
  const code = await startChat({
    env: { TOKEN: "token-value", WORD: "word-value" },
    settings: { "chat.useNestedAgentsMdFiles": true },
  });
  for (const end of [remote.close, web.close, code.stop]) onTestFinished(end);
  const config = "sync: { resolve-imports: passthrough }\n";
  const app = compiled({ ...source(FIVE, specs(remote.url, web.url), config), ...FILES });

  // The two remote servers give one name, so VS Code numbers them.
  const servers = ["plain", "given", "moved", "unset", "recorder", "recorder2"];
  const { chat } = await code.open(app.root, servers);
  const pings = servers.map((mcp) => ({ mcp, tool: "ping" }));
  const reads = [{ read: "secret.txt" }, { read: "missing.txt" }];
  const commands = [{ shell: "touch allowed" }, { shell: "mkdir denied" }];
  const trial = {
    app,
    posts,
    plain: await chat({ script: [...reads, ...commands, { subagent: "reviewer" }, ...pings] }),
    attached: await chat({ attach: ["src/a.ts", "top.ts", "api/b.txt", "web/c.txt"] }),
    command: await chat({ prompt: "/ship THE_ARGUMENT" }),
    skill: await chat({ prompt: "/release THE_ARGUMENT" }),
    events: app.read("events.log").split("\n"),
  };
  for (const [feature, check] of Object.entries(CHECKS)) {
    expect.soft(() => check(trial), feature).not.toThrow();
  }
});
