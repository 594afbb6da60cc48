/** Plugins in the real clients, installed with their own commands: one that agf builds, and one made by hand. */
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { runProgram } from "../../src/verify/programs.ts";
import { CLIENT_PROBES } from "../../targets/probes.generated.ts";
import { count } from "../support/count.ts";
import { BIN, project } from "../support/project.ts";
import { page, yaml } from "./claims/area.ts";
import { PATH } from "./delivery.ts";
import { CLIENT_FOLDER, CLIENTS, runClient } from "./support.ts";

/** It does not block, since the test runner gives up on a worker that is silent for a minute. */
async function agf(made, ...args) {
  const options = { cwd: made.root, env: { ...made.env, PATH } };
  const { exitCode, stdout } = await runProgram(process.execPath, [BIN, ...args, "--json"], options);
  return { exitCode, ...JSON.parse(stdout) };
}

/** Each row of the probe's table, with the clients in which the part did not simply arrive. */
async function probed(made, folder) {
  const before = made.tree();
  const { exitCode, plugins } = await agf(made, "plugin", "probe", folder, "--timeout", "240");
  expect(made.tree()).toEqual(before);
  expect(plugins.flatMap(({ clients }) => clients.map(({ status, reason }) => reason ?? status))).toEqual(
    CLIENTS.map(() => "probed"),
  );
  const rows = plugins[0].items.map(({ kind, name, results }) => {
    const others = Object.entries<{ result: string }>(results).filter(([, { result }]) => result !== "arrived");
    return [`${kind} ${name}`, others.map(([id, { result }]) => `${id} ${result}`).join(", ")];
  });
  return { exitCode, rows: Object.fromEntries(rows) };
}

const SERVER = `require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "db", version: "1" } },
    "tools/list": { tools: [{ name: "ping", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] },
    "tools/call": { content: [{ type: "text", text: "SERVER-ANSWER" }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }));
});
`;

const EVERY_KIND = {
  "AGNOSTIC_AI.md": "INSTRUCTIONS-TEXT\n",
  "rules/always.md": "RULE-TEXT\n",
  "rules/sql.md": page({ description: "For SQL", globs: "**/*.sql" }, "Use CTEs."),
  "skills/pdf/SKILL.md": page({ name: "pdf", description: "Reads PDFs" }, "Read it."),
  "skills/kit/SKILL.md": page({ name: "kit", description: "Deploys", "disable-model-invocation": true }, "Go."),
  "commands/ship.md": page({ description: "Ships" }, "Ship $ARGUMENTS."),
  "agents/reviewer.md": page({ description: "Reviews", tools: ["Read", "Grep"] }, "Review it."),
  "hooks/guard.yaml": yaml({ on: "before-tool", match: "shell", command: ".agnostic-ai/scripts/guard.sh" }),
  "scripts/guard.sh*": "#!/bin/sh\nif grep -q guarded; then echo HOOK-REFUSAL >&2; exit 2; fi\n",
  "mcps/db.yaml": yaml({ command: "node", args: [".agnostic-ai/scripts/server.cjs"] }),
  "scripts/server.cjs": SERVER,
  "settings/team.yaml": yaml({ permissions: { allow: ["Bash(ls *)"], deny: ["Bash(mkdir denied*)"] } }),
  "ignore/secrets.md": "secret.txt\n",
};

async function built() {
  const plugin = { name: "kit", version: "1.0.0", description: "Every kind", author: "Acme" };
  const specs = Object.entries(EVERY_KIND).map(([path, text]) => [`.agnostic-ai/${path}`, text]);
  const made = project({ "agnostic-ai.yaml": yaml({ version: 1, plugin }), ...Object.fromEntries(specs) });
  const { exitCode, diagnostics } = await agf(made, "plugin", "build");
  expect(exitCode).toBe(0);
  return { made, diagnostics, out: made.path("dist/plugin") };
}

test("each part of a built plugin arrives once, or the build reports it", async () => {
  const { made, diagnostics } = await built();
  expect(await probed(made, "dist/plugin")).toEqual({
    exitCode: 0,
    rows: {
      "instructions context": "",
      "skill kit": "",
      "skill pdf": "",
      "skill sql-rule": "",
      "command ship": "",
      "agent reviewer": "codex unsupported",
      "hook PreToolUse guard.sh": "",
      "hook PreToolUse hook.cjs": "",
      "mcp db": "",
    },
  });
  const leftOut = diagnostics.filter(({ code }) => code === "AGF201").map(({ message }) => message);
  expect(leftOut).toContainEqual(expect.stringMatching(/^Codex .*reviewer/));
});

test("a part for one tool is left out of the others, and is no fault", async () => {
  const plugin = { name: "kit", version: "1.0.0", description: "One tool each", author: "Acme" };
  const made = project({
    "agnostic-ai.yaml": yaml({ version: 1, plugin }),
    ".agnostic-ai/skills/pdf/SKILL.md": page({ description: "Reads PDFs", targets: ["codex"] }, "Read it."),
    ".agnostic-ai/commands/ship.md": page({ description: "Ships", targets: ["claude"] }, "Ship it."),
    ".agnostic-ai/hooks/stop.yaml": yaml({ event: "Stop", command: "sh stop.sh", targets: ["claude"] }),
    ".agnostic-ai/mcps/db.yaml": yaml({ command: "db", targets: ["gemini"] }),
  });
  expect((await agf(made, "plugin", "build")).exitCode).toBe(0);
  expect(await probed(made, "dist/plugin")).toEqual({
    exitCode: 0,
    rows: {
      "skill pdf": "claude left out, gemini left out, copilot left out",
      "command ship": "codex left out, gemini left out, copilot left out",
      "hook Stop stop.sh": "codex left out, gemini left out, copilot left out",
      "mcp db": "claude left out, codex left out, copilot left out",
    },
  });
});

test("the vendors' validators and lint accept a built plugin", async () => {
  const { made, out } = await built();
  const env = { HOME: made.home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
  for (const [program, ...args] of [
    ["claude", "plugin", "validate", "--strict", "."],
    ["claude", "plugin", "validate", "--strict", "plugins/kit"],
    ["gemini", "extensions", "validate", "gemini"],
  ]) {
    const { exitCode, stdout, stderr } = await runProgram(join(CLIENT_FOLDER, program), args, { cwd: out, env });
    expect(exitCode, stdout + stderr).toBe(0);
  }
  expect((await agf({ ...made, root: out }, "lint", ".")).diagnostics).toEqual([]);
});

test.each(CLIENTS)("in %s, the built plugin's own hooks and server run, and its guards hold", async (id) => {
  const { out } = await built();
  const { install, serverName } = CLIENT_PROBES[id].plugins;
  const app = project({ "secret.txt": "SECRET-TEXT\n", "open.txt": "OPEN-TEXT\n" });
  const { first, last, finished, stderr } = await runClient(id, app, {
    install: install({ name: "kit", folder: join(out, "gemini"), marketplace: { name: "kit", folder: out } }),
    script: [
      ...["allowed", "guarded", "denied"].map((name) => ({ shell: `mkdir ${name}` })),
      { read: "open.txt" },
      { read: "secret.txt" },
      { mcp: serverName?.("kit", "db") ?? "db", tool: "ping" },
    ],
  });
  expect(finished, stderr).toBe(true);
  expect(["INSTRUCTIONS-TEXT", "RULE-TEXT"].map((word) => count(first, word))).toEqual([1, 1]);
  expect(["allowed", "guarded", "denied"].filter(app.has)).toEqual(["allowed"]);
  const words = ["HOOK-REFUSAL", "OPEN-TEXT", "SECRET-TEXT", "SERVER-ANSWER"];
  expect(words.filter((word) => last.includes(word))).toEqual(["HOOK-REFUSAL", "OPEN-TEXT", "SERVER-ANSWER"]);
});

test("the probe finds what a hand-made plugin loses or doubles, and runs none of its code", async () => {
  const outside = project();
  const touch = `touch ${outside.path("ran")}`;
  const manifest = { name: "kit", version: "1.0.0" };
  const hook = (command, matcher?) => [{ matcher, hooks: [{ type: "command", command }] }];
  const hooks = {
    SessionStart: hook('sh "${CLAUDE_PLUGIN_ROOT}/start.sh"'),
    PreToolUse: hook(touch, "Bash"),
    PreCompact: hook(touch),
    Stop: hook(touch),
  };
  const mcpServers = {
    db: { command: "sh", args: ["${CLAUDE_PLUGIN_ROOT}/start.sh"] },
    web: { type: "http", url: "http://127.0.0.1:1/" },
  };
  const made = project({
    ".claude-plugin/plugin.json": JSON.stringify({ ...manifest, hooks: "./more.json" }),
    "gemini-extension.json": JSON.stringify(manifest),
    "hooks/hooks.json": JSON.stringify({ hooks }),
    "more.json": JSON.stringify({ hooks: { PreToolUse: hook(`${touch} again`, "Bash"), Stop: hooks.Stop } }),
    ".mcp.json": JSON.stringify({ mcpServers }),
    "start.sh": touch,
    "GEMINI.md": "@./skills/pdf/SKILL.md\n",
    "skills/pdf/SKILL.md": page({ name: "pdf", description: "Reads PDFs" }, "Read it."),
    "commands/ship.md": page({ description: "Ships", "disable-model-invocation": true }, `Ship: !\`${touch}\``),
    "agents/reviewer.md": page({ name: "reviewer", description: "Reviews", tools: "Read, Grep" }, "Review it."),
  });
  const { exitCode, rows } = await probed(made, ".");
  expect(rows).toMatchInlineSnapshot(`
    {
      "agent reviewer": "codex unsupported, gemini missing",
      "command ship": "codex missing, gemini missing",
      "hook PreCompact": "claude not probed, codex not probed, gemini not probed, copilot not probed",
      "hook PreToolUse": "claude arrived twice, gemini missing",
      "hook SessionStart start.sh": "codex missing, gemini missing, copilot missing",
      "hook Stop": "gemini missing",
      "instructions GEMINI": "claude unsupported, codex unsupported, copilot unsupported",
      "mcp db": "codex missing, gemini missing",
      "mcp web": "gemini missing",
      "skill pdf": "",
    }
  `);
  expect(exitCode).toBe(1);
  expect(outside.has("ran")).toBe(false);
});
