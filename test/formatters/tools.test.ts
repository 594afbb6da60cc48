import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { FORMATTERS, runTool } from "../support/formatters.ts";
import { project, source } from "../support/project.ts";

function demo(files = {}) {
  const app = project(files);
  app.git("init", "-q");
  expect([app.agf("init", "--demo").code, app.agf("compile").code]).toEqual([0, 0]);
  return app;
}

function commit(app) {
  app.git("add", "-A");
  app.git("commit", "-qm", "Change");
}

test.each(Object.entries(FORMATTERS))(
  "%s and compile --check both pass on the demo",
  (name, { files, write, check }) => {
    const app = demo(files);
    const [before, ignored] = [app.read(".agents/agf/codex.json"), app.read(".cursorignore")];
    expect(runTool(app, name, ...write).code).toBe(0);
    expect(app.read(".agents/agf/codex.json")).not.toBe(before);
    expect(runTool(app, name, ...check)).toMatchObject({ code: 0 });
    expect(app.agf("compile", "--check")).toMatchObject({ code: 0 });

    expect(app.agf("compile")).toMatchObject({ code: 0 });
    expect(runTool(app, name, ...check)).toMatchObject({ code: 0 });
    expect(app.read(".cursorignore")).toBe(ignored);
    expect(app.read("AGENTS.md")).not.toContain("plan mode");
  },
);

test("ESLint, Biome's linter and markdownlint find nothing in the demo and in new specs", () => {
  const config = `module.exports = [require(${JSON.stringify(require.resolve("@eslint/js"))}).configs.recommended];`;
  const app = demo({ "eslint.config.cjs": config });
  for (const kind of ["rule", "skill", "agent", "command", "review", "ignore"]) app.agf("new", kind, `my-${kind}`);
  expect(app.agf("compile").code).toBe(0);
  expect(runTool(app, "eslint", "--max-warnings", "0", ".agents")).toMatchObject({ code: 0 });
  expect(runTool(app, "biome", "lint", "--error-on-warnings", ".agents")).toMatchObject({ code: 0 });
  expect(runTool(app, "markdownlint-cli2", "**/*.{md,mdc}")).toMatchObject({ code: 0 });
});

test("markdownlint finds nothing in an ignore list that adopt has moved, and its heading is no pattern", () => {
  const app = project({ ".cursorignore": "*.pem\n" });
  expect(app.agf("adopt", "--apply", "--move").code).toBe(0);
  expect(runTool(app, "markdownlint-cli2", ".agnostic-ai/ignore/*.md")).toMatchObject({
    code: 0,
    output: expect.stringContaining("1 file"),
  });
  expect(app.read(".cursorignore")).not.toContain("must not read");
});

const RULE =
  '---\nglobs: ["src/*.ts"]\n---\n\n* Use *strict* types in each new file, and in each file that you change.\n\nLast words.\n';
const [SPEC, OUTPUT] = [".agnostic-ai/rules/ts.md", ".claude/rules/ts.md"];

function formatted(...paths) {
  const app = project({ ...source(["claude", "cursor"], { "rules/ts.md": RULE }), ...FORMATTERS.prettier.files });
  app.git("init", "-q");
  app.agf("compile");
  runTool(app, "prettier", "--write", ...paths);
  expect(app.read(OUTPUT)).toContain("- Use _strict_");
  return app;
}

function cloneOf(app) {
  commit(app);
  const clone = project();
  clone.git("clone", "-q", "--depth", "1", pathToFileURL(app.root).href, ".");
  return clone;
}

const PLACES = { "the same checkout": (app) => app, "a shallow clone": cloneOf };
const CASES = Object.keys(PLACES).flatMap((place) => [
  [".claude", place],
  [".", place],
]);
const change = (app, path, old, now) => app.write({ [path]: app.read(path).replace(old, now) });

test.each(CASES)("after formatting %s, an output follows its source in %s", (paths, place) => {
  const app = PLACES[place](formatted(paths));
  expect(app.agf("compile", "--check")).toMatchObject({ code: 0 });
  expect(change(app, SPEC, "Last", "Final").agf("compile")).toMatchObject({ code: 0 });
  expect(app.read(OUTPUT)).toContain("Final words.");
});

test.each(CASES)("after formatting %s, an output goes with its source in %s", (paths, place) => {
  const app = PLACES[place](formatted(paths));
  app.write({ ".agnostic-ai/rules/other.md": "Other.\n" }).remove(SPEC);
  expect([app.agf("compile").code, app.has(OUTPUT)]).toEqual([0, false]);
});

test.each(CASES)("after formatting %s, an edit stops a compile in %s, and adopt carries only that", (paths, place) => {
  const app = PLACES[place](formatted(paths));
  const spec = app.read(SPEC);
  const run = change(app, OUTPUT, "new file,", "new file").agf("compile");
  expect([run.code, run.stderr]).toEqual([1, expect.stringContaining("AGF204")]);
  expect(run.stderr).not.toContain("*strict*");
  expect(app.agf("adopt", "--apply")).toMatchObject({ code: 0 });
  expect(app.read(SPEC)).toBe(spec.replace("new file,", "new file"));
});

test("an edit in a reformatted file is kept when the source changes too", () => {
  const app = cloneOf(formatted("."));
  change(app, OUTPUT, "new file,", "new file");
  expect(change(app, SPEC, "Last", "Final").agf("compile").stderr).toContain("AGF204");
});

test("a quoted glob in a Cursor rule is drift, which a compile repairs", () => {
  const app = formatted(".claude");
  const path = ".cursor/rules/ts.mdc";
  const text = app.read(path);
  change(app, path, "src/*.ts", "'src/*.ts'");
  expect([app.agf("compile", "--check").code, app.agf("compile").code, app.read(path)]).toEqual([1, 0, text]);
});

test("a formatter that takes frontmatter for text causes drift, and the warning names its setting", () => {
  const app = project(source(["claude"], { "commands/go.md": "---\ndescription: Go\n---\n\nGo on.\n" }));
  app.agf("compile");
  const text = app.read(".claude/commands/go.md");
  runTool(app, "biome", "format", "--write", ".claude");
  expect(app.agf("compile", "--check")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("parser.frontmatter"),
  });
  expect([app.agf("compile").code, app.read(".claude/commands/go.md")]).toEqual([0, text]);
});

test("a reformatted file stays as it is, and is compared only once", () => {
  const app = formatted(".claude");
  commit(app);
  app.agf("compile");
  expect(app.git("status", "--porcelain")).toBe("");
  const tree = app.tree();
  expect(tree[".agnostic-ai/.cache/reformatted"]).toContain(OUTPUT);
  expect([app.agf("compile").code, app.tree()]).toEqual([0, tree]);
});

test("a fence that a formatter has joined to its text is reported once", () => {
  const joined = (text) => project(source(["claude"], { "AGNOSTIC_AI.md": text })).agf("compile").stderr;
  expect(joined("::target claude Use plan mode. ::end\n").match(/AGF010/g)).toHaveLength(1);
  expect(joined("::target claude\n\n- One ::end\n")).toContain("does not have a line of its own");
});

test("a pattern that is appended after an ignore list's code fence counts", () => {
  const app = project(source(["cursor"], { "ignore/all.md": "Some prose.\n\n```\n.env\n```\n\nMore prose.\n*.pem\n" }));
  app.agf("compile");
  expect(app.read(".cursorignore").match(/^[^#\n].*/gm)).toEqual([".env", "*.pem"]);
});

test("agf's block in a hand-written file may be reformatted, and then follows its source", () => {
  const specs = { "rules/all.md": "* Use *strict* types in each new file, and in each file that you change.\n" };
  const app = project({ "AGENTS.md": "# Ours\n", ...source(["codex"], specs, "version: 2\nplaces: [AGENTS.md]\n") });
  expect(app.write(FORMATTERS.prettier.files).agf("compile")).toMatchObject({ code: 0 });
  runTool(app, "prettier", "--write", "AGENTS.md");
  expect(app.read("AGENTS.md")).toContain("- Use _strict_");
  expect(app.agf("compile", "--check")).toMatchObject({ code: 0 });
  expect(runTool(app, "markdownlint-cli2", "AGENTS.md")).toMatchObject({ code: 0 });
  expect(change(app, ".agnostic-ai/rules/all.md", "types", "modes").agf("compile")).toMatchObject({ code: 0 });
  expect(app.read("AGENTS.md")).toMatch(/^# Ours\n[\s\S]*modes/);
});
