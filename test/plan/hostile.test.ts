import { execFileSync } from "node:child_process";
import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { hashOf } from "../../src/store/content.ts";
import { recoverInterrupted } from "../../src/store/transaction.ts";
import { project, readTree, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";
import { file, key, site } from "./support.ts";

const FORCE = { overwrite: "all" };
const AROUND = { "../outside/x": "x", ".git/hooks/x": "x", "src/x": "x" };
const around = (app) => [readTree(app.path("../outside")), readTree(app.path(".git")), readTree(app.path("src"))];
const UNTOUCHED = [{ x: "x" }, { "hooks/x": "x" }, { x: "x" }];

test.each([
  ["../outside/y", {}],
  ["/tmp/y", {}],
  [".git/hooks/y", {}],
  [".GIT/hooks/y", {}],
  ["a/aux.md", {}],
  ["a:b", {}],
  ["d/y", { d: "-> ../outside" }],
  ["d/hooks/y", { d: "-> .git" }],
  ["y", { y: "-> ../outside/x" }],
  ["y", { y: "-> ../outside/absent" }],
  ["y", { y: "-> y" }],
  ["d/y", { d: "-> e", e: "-> d" }],
  ["y", { "y/inner": "a folder" }],
  ["d/y", { d: "a file" }],
])("the output %s among %j is refused, forced or not", async (path, files) => {
  const app = site({ ...AROUND, ...files });
  const before = app.tree();
  expect((await app.sync([file("fine", "1"), file(path, "1")], FORCE)).codes).toEqual(["AGF024"]);
  expect([app.tree(), around(app)]).toEqual([before, UNTOUCHED]);
});

test.skipIf(IS_WINDOWS)("a FIFO or a huge file in an output's place is refused without being read", async () => {
  const app = site({ huge: "" });
  truncateSync(app.path("huge"), 2 ** 32);
  execFileSync("mkfifo", [app.path("s.json")]);
  expect((await app.sync([file("huge", "1"), key("s.json", ["a"], 1)])).codes).toEqual(["AGF025", "AGF024"]);
});

test("no manifest line deletes what a target could not have written", async () => {
  const paths = ["../outside/x", ".git/hooks/x", "src/x", "a/../src/x", "out/x", "in/x", "link"];
  const manifest = `# agf manifest 1\n${paths.map((path) => `${path}\tfile\t${hashOf("x")}\tclaude\n`).join("")}`;
  const app = site({
    ...AROUND,
    out: "-> ../outside",
    in: "-> src",
    link: "-> src/x",
    ".agnostic-ai/manifest": manifest,
  });
  expect((await app.sync([], FORCE)).codes).toEqual(paths.map(() => "AGF031"));
  expect(around(app)).toEqual(UNTOUCHED);
});

test("no committed journal reaches beyond the project, by a path or by a link that it makes", () => {
  const before = { type: "file", mode: 0o755, size: 1 };
  const steps = [
    ...["../outside/y", ".git/hooks/y", "made/y"].map((path) => ({ path, before, worth: "generated" })),
    { path: "made", before: { type: "link", target: "../outside" }, worth: "generated" },
  ];
  const journal = `${JSON.stringify({ version: 1, id: "a", command: "c", time: "t", stamp: "1:1", steps })}\nyyy`;
  const app = site({ ...AROUND, ".agnostic-ai/.history/pending": journal });
  recoverInterrupted(app.place);
  expect([around(app), app.has(".agnostic-ai/.history/pending")]).toEqual([UNTOUCHED, false]);
});

test.each([".agnostic-ai/manifest", ".agnostic-ai/.sync-state", ".agnostic-ai/.gitignore", ".agnostic-ai/.history"])(
  "%s may not be a link",
  async (path) => {
    const app = site({ ...AROUND, [path]: `-> ../../outside${path.endsWith("history") ? "" : "/x"}` });
    await expect(app.sync([file("a", "1")])).rejects.toMatchObject({ diagnostic: { code: "AGF024" } });
    expect(around(app)).toEqual(UNTOUCHED);
  },
);

test("the history's own ignore file is not written through a link", async () => {
  const app = site({ ...AROUND, ".agnostic-ai/.history/.gitignore": "-> ../../../outside/new" });
  await app.sync([file("a", "1")]);
  expect(around(app)).toEqual(UNTOUCHED);
});

test("a link inside the project is written through, if both of its names want the same", async () => {
  const app = site({ a: "-> b", d: "-> e", "e/keep": "" });
  app.remove("e/keep");
  const outputs = (text) => [file("a", text), file("b", text), file("d/x", text)];
  for (const text of ["1", "2"]) await app.sync(outputs(text));
  expect(app.files()).toEqual({ a: "-> b", b: "2", d: "-> e", "e/x": "2" });
  expect((await app.sync([file("a", "3"), file("b", "4")], FORCE)).codes).toEqual(["AGF032"]);
  await app.sync([file("b", "2")]);
  expect([app.files(), app.has("e")]).toEqual([{ a: "-> b", b: "2", d: "-> e" }, true]);
});

test("control characters in a file, a name or a manifest line never reach the terminal", () => {
  const manifest = "# agf manifest 1\nsrc/\u001b[2J\tfile\t1\t\u001b\n";
  const app = project({
    ...source(["claude"], { "AGNOSTIC_AI.md": "A\u001b]0;x\u0007\n", manifest }),
    "CLAUDE.md": "\u001b[31m\u009b\n",
  });
  for (const args of [
    ["compile", "--diff"],
    ["compile", "--check", "--format", "github"],
    ["doctor"],
    ["doctor", "--json"],
  ]) {
    const { code, stdout, stderr } = app.agf(...args);
    expect([code, (stdout + stderr).match(/[^\P{Cc}\n\t]/gu)]).toEqual([1, null]);
  }
});

const laughs = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]\n`).join("");

test.skipIf(IS_WINDOWS).each([
  ["a 50 MB rule", "rules/big.md", (app, path) => truncateSync(app.write({ [path]: "" }).path(path), 50e6)],
  ["an alias bomb", "mcps/big.yaml", (app, path) => app.write({ [path]: `a0: &a0 [x]\n${laughs}` })],
  [
    "a brace bomb",
    "rules/big.md",
    (app, path) => app.write({ [path]: `---\nglobs: "${"{a,b}".repeat(40)}"\n---\nx\n` }),
  ],
  ["a link cycle", "rules/big.md", (app, path) => app.write({ [path]: "-> big.md" })],
  ["a FIFO", "rules/big.md", (app, path) => execFileSync("mkfifo", [app.path(path)])],
  [
    "a link out of the project",
    "rules/big.md",
    (app, path) => app.write({ ...AROUND, [path]: "-> ../../../outside/x" }),
  ],
])("%s is refused by name, in little memory", (_, name, make) => {
  const app = project(source(["claude", "cursor"], { "rules/fine.md": "Fine.\n" }));
  const path = `.agnostic-ai/${name}`;
  make(app, path);
  const run = app.agf("compile", "--json", { env: { NODE_OPTIONS: "--max-old-space-size=256" } });
  const errors = run.json().diagnostics.filter(({ severity }) => severity === "error");
  expect([run.code, errors.map((error) => error.path), app.has("CLAUDE.md")]).toEqual([1, [path], false]);
});

test("a line break in a value does not start a line of a message", () => {
  const { stdout, stderr } = project({ ".claude-plugin/plugin.json": '{ "name": "a\\n::error::b" }' }).agf("lint");
  expect(stdout + stderr).toContain("AGF901");
  expect(stdout + stderr).not.toMatch(/^\s*::error/m);
});
