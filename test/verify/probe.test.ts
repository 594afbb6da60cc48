/** The probe with stand-ins for the clients. */

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { BIN, project, scratch, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

const SPECS = { "AGNOSTIC_AI.md": "Be brief.\n" };

/** A project whose `claude` is this program. `note(value)` leaves a value for the test. */
function withClient(program, targets = ["claude"]) {
  const outside = project({ "bin/node": `-> ${process.execPath}` });
  const ps = spawnSync("sh", ["-c", "command -v ps"], { encoding: "utf8" }).stdout.trim();
  outside.write({
    ...(ps && { "bin/ps": `-> ${ps}` }),
    "bin/claude*": `#!/usr/bin/env node
      const fs = require("node:fs");
      const note = (value) => fs.writeFileSync(${JSON.stringify(outside.path("note.json"))}, JSON.stringify(value));
      const send = (text) => fetch(process.env.ANTHROPIC_BASE_URL, {
        method: "POST",
        body: JSON.stringify({ tools: [{}], messages: [process.argv[3], text] }),
      });
      const instructions = () => (fs.existsSync("CLAUDE.md") ? fs.readFileSync("CLAUDE.md", "utf8") : "");
      if (process.argv[2] === "--version") console.log("9.8.7 (Stand-in)");
      else { ${program} }`,
  });
  const app = project(source(targets, SPECS));
  app.agf("compile");
  Object.assign(app.env, { PATH: outside.path("bin"), TMPDIR: scratch(), NODE_DISABLE_COMPILE_CACHE: "1" });
  return { app, outside };
}

const HANGS = `
  const child = require("node:child_process").spawn("node", ["-e", "setInterval(() => {}, 1000)"], { detached: true });
  note([process.pid, child.pid]);
  setInterval(() => {}, 1000);`;

function isRunning(pid) {
  return /^[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim());
}

/** A program that was killed takes a moment to go. */
const haveEnded = (pids) => vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), 30_000);

test.skipIf(IS_WINDOWS)("shows each client's version, and an absent one as skipped", () => {
  const { app, outside } = withClient("send(instructions())", ["claude", "codex", "cursor"]);
  app.remove("CLAUDE.md");
  expect(app.agf("verify", "--probe")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/is missing: `CLAUDE.md` does not exist.*files on disk differ/s),
  });
  app.agf("compile");
  expect(app.agf("verify", "--probe")).toMatchObject({
    code: 0,
    stderr: "",
    stdout: [
      `claude  9.8.7    ${outside.path("bin/claude")}`,
      "codex   skipped  `codex` is not on PATH",
      "cursor  skipped  it cannot be run against a scripted model",
      "",
      "item          claude   codex    cursor",
      "instructions  arrived  skipped  skipped",
      "",
      "1 arrived. As predicted in claude. Skipped: codex and cursor.",
      "",
    ].join("\n"),
  });
  expect(app.agf("verify", "--probe", "-t", "codex").stdout).toMatch(
    /Nothing was probed: every target was skipped. Install a client, or put it on PATH.\n$/,
  );
});

test.skipIf(IS_WINDOWS).each([
  ['send("")', "missing"],
  ["send(instructions().repeat(2))", "arrived twice"],
])("exits 1 when a client does %s", (program, result) => {
  const run = withClient(program).app.agf("verify", "--probe", "--json");
  expect([run.code, run.json()]).toMatchObject([
    1,
    {
      clients: [{ target: "claude", status: "probed", version: "9.8.7" }],
      items: [{ kind: "instructions", results: { claude: { result, expected: false } } }],
      diagnostics: [{ code: "AGF209", path: ".agnostic-ai/AGNOSTIC_AI.md" }],
    },
  ]);
});

test.skipIf(IS_WINDOWS)("passes on none of the user's environment, and leaves nothing behind", () => {
  const { app, outside } = withClient("note({ env: process.env, cwd: process.cwd() }); send(instructions())");
  const before = app.tree();
  const env = { ANTHROPIC_API_KEY: "MINE", GITHUB_TOKEN: "MINE", CLAUDE_CONFIG_DIR: "MINE", HTTPS_PROXY: "MINE" };
  expect(app.agf("verify", "--probe", { env }).code).toBe(0);
  const seen = outside.json("note.json");
  expect(Object.values<string>(seen.env).filter((value) => value === "MINE" || value.includes(app.home))).toEqual([]);
  expect([seen.cwd, seen.env.HOME].map((path) => path.startsWith(app.env.TMPDIR))).toEqual([true, true]);
  expect([app.tree(), readdirSync(app.env.TMPDIR), readdirSync(app.home)]).toEqual([before, [], []]);
});

test.skipIf(IS_WINDOWS)("fails a client that ends early, in its own words", () => {
  const run = withClient('console.error("bad settings"); process.exit(3)').app.agf("verify", "--probe", "--json");
  expect([run.code, run.json()]).toMatchObject([
    1,
    {
      clients: [{ status: "failed", reason: "it ended early, with exit code 3: bad settings" }],
      items: [{ results: { claude: { result: "not probed" } } }],
    },
  ]);
});

test.skipIf(IS_WINDOWS)("stops a client that takes too long, with what it has started", async () => {
  const { app, outside } = withClient(HANGS);
  const run = app.agf("verify", "--probe", "--json", "--timeout", "5");
  expect([run.code, run.json().clients[0].reason]).toEqual([1, "it was stopped after 5 s"]);
  await haveEnded(outside.json("note.json"));
});

test.skipIf(IS_WINDOWS).each(["SIGINT", "SIGTERM"])(
  "stops its children and removes its folders on %s",
  async (signal) => {
    const { app, outside } = withClient(HANGS);
    const agf = spawn(process.execPath, [BIN, "verify", "--probe"], { cwd: app.root, env: app.env });
    const pids = await vi.waitFor(() => outside.json("note.json"), 30_000);
    expect(pids.filter(isRunning)).toEqual(pids);
    agf.kill(signal);
    expect(await once(agf, "exit")).toEqual([null, signal]);
    expect(readdirSync(app.env.TMPDIR)).toEqual([]);
    await haveEnded(pids);
  },
);

test.skipIf(IS_WINDOWS)("refuses to work inside the project", () => {
  const { app } = withClient("note(1)");
  app.write({ "tmp/keep": "" });
  const run = app.agf("verify", "--probe", "--json", { env: { TMPDIR: app.path("tmp") } });
  expect([run.code, run.json().diagnostics]).toMatchObject([1, [{ code: "AGF024" }]]);
});
