/** The cache may make a compile quicker, and nothing else. */

import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, lstatSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { diagnosticOf } from "../../src/ir/diagnostic.ts";
import { compile } from "../../src/modes/index.ts";
import { diagnosticJson } from "../../src/report/diagnostics.ts";
import { project, readTree, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";
import { without } from "./support.ts";

const CACHE = ".agnostic-ai/.cache/last-compile";
const LONG = "Text that is long enough to be hashed by itself. ".repeat(8);
const SPECS = {
  "AGNOSTIC_AI.md": "Read @notes.md first.\n",
  "rules/api.md": `---\nglobs: src\n---\n${LONG}\n`,
  "rules/web/ui.md": "Keep it plain.\n",
  "skills/ship/SKILL.md": "---\ndescription: Ships.\n---\nShip.\n",
  "skills/ship/run.sh*": "#!/bin/sh\necho 1\n",
  "skills/ship/key.env": "A=1\n",
  "commands/fix.md": "Fix $ARGUMENTS.\n",
  "hooks/guard.yaml": "on: before-tool\nmatch: shell\ncommand: echo 1\n",
  "mcps/db.yaml": "command: db\n",
};
const TARGETS = ["claude", "codex", "zed"];

function sample() {
  const app = project(source(TARGETS, SPECS));
  app.git("init", "-q");
  return app;
}

const put = (path, text) => (app) => {
  app.remove(path.replace(/\*$/, ""));
  app.write({ [path]: text });
};
const toggle = (path, text) => (app) => (app.has(path) ? app.remove(path) : app.write({ [path]: text }));
const isFile = (app, path) => existsSync(app.path(path)) && lstatSync(app.path(path)).isFile();
const rewrite = (path, change) => (app) => isFile(app, path) && app.write({ [path]: change(app.read(path)) });
const flipMode = (path) => (app) =>
  isFile(app, path) && chmodSync(app.path(path), lstatSync(app.path(path)).mode ^ 0o111);
const flipLineEnds = (text) => (text.includes("\r") ? text.replaceAll("\r", "") : text.replaceAll("\n", "\r\n"));

const WRITTEN = [
  ...["AGENTS.md", ".claude/skills/ship/run.sh", ".claude/settings.json", ".codex/config.toml"],
  ...["manifest", ".sync-state", ".gitignore", ".gitattributes"].map((name) => `.agnostic-ai/${name}`),
];
const CHANGES = {
  ...Object.fromEntries(
    [...WRITTEN, ".agnostic-ai/skills/ship/run.sh", ".agnostic-ai/rules/api.md"].flatMap((path) => [
      [`append to ${path}`, rewrite(path, (text) => `${text}# more\n`)],
      [`change a letter of ${path}`, rewrite(path, (text) => text.replace(/e(?=[^e]*$)/, "a"))],
      [`flip the line ends of ${path}`, rewrite(path, flipLineEnds)],
      [`flip the mode of ${path}`, flipMode(path)],
      [`remove ${path}`, (app) => app.remove(path)],
    ]),
  ),
  "a rule comes or goes": toggle(".agnostic-ai/rules/new.md", "New.\n"),
  "a broken spec": toggle(".agnostic-ai/mcps/bad.yaml", "command: [\n"),
  "a stray file in the source": toggle(".agnostic-ai/rules/stray.txt", "Stray.\n"),
  "an imported file": toggle("notes.md", "Notes.\n"),
  "a folder that a glob names": toggle("src", "-> .claude"),
  "a folder that scopes a rule": (app) => (app.has("web") ? app.remove("web") : app.write({ "web/a.txt": "" })),
  "git ignores an asset": toggle(".git/info/exclude", "*.env\n"),
  "a file that hides the instructions": toggle(".rules", "Mine.\n"),
  "a local layer": toggle(".agnostic-ai/local", "-> ../personal"),
  "a personal rule": toggle("personal/rules/mine.md", "Mine.\n"),
  "a source folder that leads to outputs": toggle(".agnostic-ai/packs", "-> ../.claude"),
  "an output that is a link": put("CLAUDE.md", "-> AGENTS.md"),
  "a server of the user's": rewrite(".mcp.json", (text) => text.replace('"db"', '"own": { "command": "x" }, "db"')),
  "another server": toggle(".agnostic-ai/mcps/web.yaml", "url: https://example.com/mcp\n"),
  "a changed hook": rewrite(".agnostic-ai/hooks/guard.yaml", (text) => text.replace("echo", "echo more")),
  "an import of a shared output": toggle(".agnostic-ai/rules/loop.md", "@.mcp.json\n"),
  "fewer targets": put("agnostic-ai.yaml", "targets: [claude]\n"),
  "an unmanaged file": put("agnostic-ai.yaml", `targets: [${TARGETS}]\nsync:\n  unmanaged: [AGENTS.md]\n`),
  "an ignore block": put("agnostic-ai.yaml", `targets: [${TARGETS}]\ngitignore:\n  enabled: true\n`),
  "a cache cut short": rewrite(CACHE, (text) => text.slice(0, -20)),
  "a cache with other words": rewrite(CACHE, (text) => text.replace("Codex", "Coded")),
  "a folder for a cache": (app) => app.remove(CACHE) || app.write({ [`${CACHE}/a`]: "" }),
};

const compileCached = (options) => compile({ ...options, cache: true });

async function outcome(app, run, check) {
  try {
    const report = await run({ cwd: app.root, dryRun: check, check, personal: !check });
    const { targets, written, plan, build } = report;
    const isFirst = written && plan?.ledger.manifest.health === "missing";
    const files = report.files.map(({ path, targets, state, action, size }) => [path, targets, state, action, size]);
    const said = { targets, written, isFirst, files, diagnostics: report.diagnostics.map(diagnosticJson) };
    return { said, isRecalled: build === undefined };
  } catch (thrown) {
    return { said: diagnosticJson(diagnosticOf(thrown)), isRecalled: false };
  }
}

const treeOf = (app) => without(readTree(app.root), /^\.agnostic-ai\/\.(?:history|cache|sync-state)/);

/** Takes two projects through the steps, only one with the cache. Gives the number of runs that the cache answered. */
async function compareRuns(steps) {
  const [cached, plain] = [sample(), sample()];
  let recalled = 0;
  for (const step of ["compile", ...steps]) {
    if (step in CHANGES) {
      for (const app of [cached, plain]) CHANGES[step](app);
      continue;
    }
    const { said, isRecalled } = await outcome(cached, compileCached, step === "check");
    expect(said, steps.join(", ")).toEqual((await outcome(plain, compile, step === "check")).said);
    expect(treeOf(cached), steps.join(", ")).toEqual(treeOf(plain));
    recalled += Number(isRecalled);
  }
  return recalled;
}

describe("a compile gives the same result with and without the cache", () => {
  test("after each single change", async () => {
    for (const name of Object.keys(CHANGES))
      expect(await compareRuns(["check", name, "check", "compile", "compile"]), name).toBeGreaterThan(0);
  });

  test("after any series of changes", async () => {
    const change = fc.constantFrom(...Object.keys(CHANGES));
    const runs = fc.constantFrom([], ["check"], ["compile"], ["compile", "check"], ["compile", "compile"]);
    const series = fc.array(fc.tuple(change, runs), { minLength: 2, maxLength: 6 });
    let recalled = 0;
    const holds = fc.asyncProperty(series, async (steps) => {
      recalled += await compareRuns([...steps.flat(2), "compile", "check"]);
    });
    await fc.assert(holds, { seed: 9, numRuns: 40 });
    expect(recalled).toBeGreaterThan(20);
  });
});

test("a cache that came with a copy of the project is not believed", async () => {
  const [app, copy] = [sample(), project()];
  await compileCached({ cwd: app.root });
  cpSync(app.root, copy.root, { recursive: true });
  const runs = [await outcome(app, compileCached, true), await outcome(copy, compileCached, true)];
  expect(runs.map(({ isRecalled }) => isRecalled)).toEqual([true, false]);
});

test("the run after a compile uses the cache, though that compile changed a folder that it had listed", async () => {
  const app = project(source(["claude", "copilot"], SPECS));
  for (const change of [() => {}, toggle(".agnostic-ai/rules/new.md", "New.\n"), toggle(".agnostic-ai/rules/new.md")]) {
    change(app);
    await compileCached({ cwd: app.root });
    expect((await outcome(app, compileCached, true)).isRecalled).toBe(true);
  }
});

test("the cache is never written through a link", () => {
  const app = sample().write({ ".agnostic-ai/.cache": "-> ../mine", "mine/last-compile": "Mine.\n" });
  expect([app.agf("compile").code, app.read("mine/last-compile")]).toEqual([0, "Mine.\n"]);
});

test("git ignores the cache on a branch that has no source", () => {
  const app = sample();
  app.agf("compile");
  app.remove(".agnostic-ai/.gitignore");
  expect([app.has(CACHE), app.git("status", "--porcelain", "-uall", ".agnostic-ai/.cache")]).toEqual([true, ""]);
});

test.each([
  ["a file", { ".agnostic-ai/.cache": "Mine.\n" }],
  ["a folder", { [`${CACHE}/a`]: "Mine.\n" }],
  ["a link", { ".agnostic-ai/.cache": "-> ../mine", "mine/last-compile": "Mine.\n" }],
])("undo passes over %s in the cache's place", (_, files) => {
  const app = sample();
  app.agf("compile");
  const before = app.read("AGENTS.md");
  app.write({ ".agnostic-ai/rules/new.md": "New.\n" }).agf("compile");
  app.remove(".agnostic-ai/.cache");
  app.write(files);
  const mine = Object.keys(files).at(-1);
  expect([app.agf("undo").code, app.read("AGENTS.md"), app.read(mine)]).toEqual([0, before, "Mine.\n"]);
});

test("git ignores the cache, a run that changes nothing prints what a full one does, and undo and eject remove it", () => {
  const app = sample();
  app.agf("compile");
  expect(app.git("check-ignore", CACHE)).toBe(`${CACHE}\n`);
  const lines = [["compile"], ["compile", "--json"], ["compile", "--check", "--verbose"]];
  const printed = () => lines.map((line) => app.agf(...line)).map(({ code, stdout, stderr }) => [code, stdout, stderr]);
  const [before, cache] = [printed(), app.read(CACHE)];
  app.remove(CACHE);
  expect([printed(), app.has(CACHE)]).toEqual([before, false]);

  app.write({ [CACHE]: cache });
  expect([app.agf("eject").code, app.has(".agnostic-ai/.cache")]).toEqual([0, false]);
  expect([app.agf("undo").code, app.agf("undo").code, app.has(CACHE)]).toEqual([0, 0, false]);
});

test("an ignore file of the user's beside the cache stays", () => {
  const path = ".agnostic-ai/.cache/.gitignore";
  const app = sample().write({ [path]: "# Mine.\n*\n" });
  expect([app.agf("compile").code, app.agf("eject").code, app.read(path)]).toEqual([0, 0, "# Mine.\n*\n"]);
});

test("a source that is mostly large assets gets no cache", async () => {
  const app = sample().write({ ".agnostic-ai/skills/ship/model.bin": Buffer.alloc(1 << 20) });
  expect([(await compileCached({ cwd: app.root })).written, app.has(CACHE)]).toEqual([true, false]);
});

/** Root may write anywhere, so it becomes nobody once agf's code is loaded and asks where it is. */
const AS_NOBODY = `const { cwd } = process;
process.cwd = () => (process.getuid() === 0 && process.mainModule?.loaded && process.setuid(65534), cwd());`;

test.skipIf(IS_WINDOWS)("a cache folder that cannot be written does not fail a compile", () => {
  const app = project({ ...source(["claude"], { "AGNOSTIC_AI.md": "Old.\n" }), "../nobody.cjs": AS_NOBODY });
  app.agf("compile");
  const cache = app.read(CACHE);
  app.write({ ".agnostic-ai/AGNOSTIC_AI.md": "New.\n" });
  if (process.getuid() === 0) execFileSync("chown", ["-R", "65534", app.path("..")]);
  chmodSync(app.path(".agnostic-ai/.cache"), 0o555);
  const { code } = app.agf("compile", { env: { NODE_OPTIONS: `--require ${app.path("../nobody.cjs")}` } });
  chmodSync(app.path(".agnostic-ai/.cache"), 0o755);
  expect([code, app.read("CLAUDE.md").endsWith("New.\n"), app.read(CACHE)]).toEqual([0, true, cache]);
});
