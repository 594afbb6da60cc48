import { cpSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as library from "../../src/index.ts";
import { compile } from "../../src/modes/index.ts";
import { Recompiler } from "../../src/watch/recompiler.ts";
import { without } from "../plan/support.ts";
import { project, readTree, scratch, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

const NATIVE = {
  "CLAUDE.md": "# Mine\n",
  ".claude/skills/s/SKILL.md": "---\nname: s\ndescription: d\n---\nBody.\n",
  "src/a.txt": "",
};
const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const visible = (root) => without(readTree(root), /\/\.history\//);

/** Runs a command, and kills it after it has put its first file in place. */
function interrupt(app, ...command) {
  const killer = join(scratch(), "kill.cjs");
  writeFileSync(
    killer,
    `const fs = require("fs"), rename = fs.renameSync;
     fs.renameSync = (from, to) => { rename(from, to); if (from.includes(".agf-")) process.kill(process.pid, "SIGKILL"); };`,
  );
  expect(app.agf(...command, { env: { NODE_OPTIONS: `--require ${killer}` } }).code).toBe(IS_WINDOWS ? 1 : null);
}

function interruptedAdoption() {
  const app = project(NATIVE);
  interrupt(app, "adopt", "--move", "--apply", "-t", "claude,codex");
  expect(Object.keys(app.tree()).join()).toContain(".agf-");
  return () => {
    const root = join(scratch(), "project");
    cpSync(app.root, root, { recursive: true });
    return { root, agf: (...args) => app.agf(...args, { cwd: join(root, "src") }) };
  };
}

test("every command rolls back an interrupted first adoption, also from a subfolder, and says so once", () => {
  const copy = interruptedAdoption();
  const commands = ["adopt", "status", "lint", "undo", "eject", "packs", "compile --check", "init --dry-run"];
  for (const command of commands) {
    const { root, agf } = copy();
    const said = codesOf(agf(...command.split(" "), "--json").json()).filter((code) => code === "AGF061");
    expect([said, readTree(root)], command).toEqual([["AGF061"], NATIVE]);
  }
  expect(copy().agf("status").stderr).toContain("an earlier `agf adopt` was interrupted");
});

test("so does every function of the library, and a path that lies in another project", async () => {
  const copy = interruptedAdoption();
  for (const call of [library.load, library.plan, library.adopt, library.lint]) {
    const { root } = copy();
    expect([codesOf(await call({ cwd: root }))[0], readTree(root)], call.name).toEqual(["AGF061", NATIVE]);
  }
  const { root } = copy();
  expect([codesOf(project().agf("lint", root, "--json").json()), readTree(root)]).toEqual([["AGF061"], NATIVE]);
});

test("a run on the home source is rolled back by the next command with --global", () => {
  const app = project({
    "../home/.agnostic-ai/agnostic-ai.yaml": "targets: [claude, codex]\n",
    "../home/.agnostic-ai/AGNOSTIC_AI.md": "Mine.\n",
  });
  const before = readTree(app.home);
  interrupt(app, "compile", "--global");
  expect(codesOf(app.agf("compile", "--global", "--dry-run", "--json").json())).toContain("AGF061");
  expect(without(readTree(app.home), /^\.cache\//)).toEqual(before);
});

test("a run that is interrupted later stops a plan made before it, and a watch recovers by itself", async () => {
  const app = project(source(["claude", "codex"], { "AGNOSTIC_AI.md": "One.\n" }));
  const before = app.tree();
  const planned = await library.plan({ cwd: app.root });
  interrupt(app, "compile");
  const applied = await library.apply(planned);
  expect([applied.ok, codesOf(applied), visible(app.root)]).toEqual([false, ["AGF061"], before]);

  interrupt(app, "compile");
  const watcher = new Recompiler(app.root, undefined);
  const run = await watcher.write(await watcher.build());
  expect([run.written, codesOf(run)]).toEqual([true, ["AGF061"]]);
});

test("a command that only reads leaves a live run's lock alone, and removes a dead one", async () => {
  const app = project(source(["claude"], { "AGNOSTIC_AI.md": "One.\n" }));
  await compile({ cwd: app.root });
  const [live, dead] = [process.pid, 2 ** 30].map((pid) => `.agnostic-ai/.history/lock-${pid}-${hostname()}`);
  app.write({ [live]: "" });
  expect([app.agf("compile", "--check").code, app.has(live)]).toEqual([0, true]);
  app.remove(live);
  app.write({ [dead]: "" });
  expect([app.agf("compile", "--check").code, app.has(dead)]).toEqual([0, false]);
});
