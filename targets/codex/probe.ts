/** How to run Codex against a scripted model. */

import { shellWord } from "../../src/syntax/quoting.ts";
import { printTomlPairs } from "../../src/syntax/toml.ts";
import type { Call, ClientProbe, Tools } from "../types.ts";

const SUBAGENT_TOOLS = { namespace: "multi_agent_v1" };

function applyPatch(changes: string[]): Call {
  return { name: "apply_patch", input: `*** Begin Patch\n${changes.join("")}*** End Patch\n` };
}

function prefixed(sign: string, text: string): string {
  return `${text.replace(/\n$/, "").replace(/^/gm, sign)}\n`;
}

/** How OpenAI's models change files, in any client. */
export const patchTools: Required<Pick<Tools, "write" | "edit" | "patch">> = {
  patch: (files) => applyPatch(files.map(([path, content]) => `*** Add File: ${path}\n${prefixed("+", content)}`)),
  write: (path, content) => patchTools.patch([[path, content]]),
  edit: (path, from, to) => applyPatch([`*** Update File: ${path}\n@@\n${prefixed("-", from)}${prefixed("+", to)}`]),
};

const shell = (cmd: string): Call => ({ name: "exec_command", input: { cmd, login: false } });

export const probe: ClientProbe = {
  protocol: "openai-responses",
  models: ["gpt-5.5", "gpt-5.5-probe"],
  switches: { ".codex/config.toml": ["project_doc_max_bytes", "features.hooks"] },
  launch: ({ root, url, prompt, model, timeoutMs, hasPlugin = false }) => ({
    args: ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", prompt],
    env: {},
    home: {
      ".codex/config.toml": printTomlPairs({
        model,
        mcp_optional_startup_grace_ms: timeoutMs,
        model_provider: "scripted",
        model_providers: {
          scripted: {
            name: "scripted",
            base_url: `${url}/v1`,
            wire_api: "responses",
            request_max_retries: 0,
            stream_max_retries: 0,
          },
        },
        analytics: { enabled: false },
        features: { plugins: hasPlugin },
        agents: { max_threads: 10_000 },
        projects: { [root]: { trust_level: "trusted" } },
      }),
    },
  }),
  tools: () => ({
    ...patchTools,
    shell,
    read: (path) => shell(`cat ${shellWord(path)}`),
    mcp: (server, name, input) => ({ name, input, envelope: { namespace: `mcp__${server.replace(/\W/g, "_")}` } }),
    subagent: (agent_type, message) => ({
      name: "spawn_agent",
      input: { agent_type, message },
      envelope: SUBAGENT_TOOLS,
    }),
  }),
  command: (name, args) => `$${name} ${args}`,
  joinsCommands: true,
  prelude: [
    {
      name: "tool_search",
      input: {},
      envelope: { type: "tool_search_call", execution: "client", arguments: { query: "spawn agent" } },
    },
  ],
  awaitSubagents: (request) =>
    [...request.matchAll(/^\{"agent_id":"([\w-]+)"/gm)].map(([, id = ""]) => ({
      name: "wait_agent",
      input: { targets: [id], timeout_ms: 600_000 },
      envelope: SUBAGENT_TOOLS,
    })),
  plugins: {
    install: ({ name, marketplace }) => [
      ["plugin", "marketplace", "add", marketplace.folder],
      ["plugin", "add", `${name}@${marketplace.name}`],
    ],
    lacks: ["instructions", "rule", "agent"],
    commandName: (plugin, name) => `${plugin}:${name}`,
    // It makes a skill of a command, unless the command has arguments or a shell block.
    timesListed: (request, plugin, name) =>
      request
        .split("\n")
        .filter((line) => line.startsWith(`- ${plugin}:`))
        .filter((line) =>
          [name, `source-command-${name.replaceAll("/", "-")}`].some((folder) => line.endsWith(`/${folder}/SKILL.md)`)),
        ).length,
  },
};
