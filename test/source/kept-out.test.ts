import { describe, expect, test } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { emitted, page } from "../support/emitted.ts";
import { project, source } from "../support/project.ts";

const SECRET = { "config/secrets.yml": "password: marked\n" };
const deny = (pattern) => ({ "settings/team.yaml": `permissions: { deny: ["${pattern}"] }` });
const copies = ({ files }) => Object.keys(files).filter((path) => files[path].includes("marked"));

describe("a file that agents may not read", () => {
  test.each([
    deny("Read(config/secrets.yml)"),
    deny("Read(./config/**)"),
    deny("Read(/config)"),
    deny("read(*.yml)"),
    deny("Read(//**/secrets.yml)"),
    { "settings/team.yaml": "x-claude: { permissions: { deny: [Read(secrets.yml)] } }" },
    { "overlays/claude.settings.json": '{ "permissions": { "deny": ["Read(config/*)"] } }' },
    { "ignore/private.md": "config/\n" },
    { "ignore/private.md": "Keep these out:\n\n```gitignore\n*.yml\n```\n" },
  ])("stays a mention with %j", async (denial) => {
    const specs = { "AGNOSTIC_AI.md": "Never read @config/secrets.yml here.\n", ...denial };
    const built = await emitted(["claude", "codex"], specs, { more: SECRET });
    expect(built.files["CLAUDE.md"]).toBe("Never read `@config/secrets.yml` here.\n");
    expect(built.problems).toEqual(["AGF202 AGNOSTIC_AI.md:1:12"]);
  });

  test.each([
    ["an import line", { "rules/a.md": "@config/secrets.yml\n" }, {}],
    ["a review", { "reviews/a.md": "@config/secrets.yml\n" }, {}],
    ["an imported file", { "rules/a.md": "@docs/a.md\n" }, { "docs/a.md": "See @../config/secrets.yml now.\n" }],
    ["a link", { "rules/a.md": "@docs/a.yml\n" }, { "docs/a.yml": "-> ../config/secrets.yml" }],
    ["a linked folder", { "rules/a.md": "@conf/secrets.yml\n" }, { conf: "-> config" }],
    ["the local layer", { "local/rules/a.md": "@config/secrets.yml\n" }, {}],
    ["a skill's link", { "skills/s/SKILL.md": "S.\n", "skills/s/a.yml": "-> ../../../config/secrets.yml" }, {}],
  ])("is not copied through %s", async (_, specs, more) => {
    const run = (denial) => emitted(["claude", "codex"], { ...specs, ...denial }, { more: { ...SECRET, ...more } });
    expect(copies(await run({}))).not.toEqual([]);
    const built = await run(deny("Read(config/secrets.yml)"));
    expect(copies(built)).toEqual([]);
    expect(built.problems.map((line) => line.split(" ")[0])).toEqual(["AGF202"]);
  });

  test.each([
    { ".claude/settings.json": '{ "permissions": { "deny": ["Read(./config/**)"] } }' },
    { ".cursorignore": "config/\r\n" },
  ])("is not copied if a tool's own file denies it: %j", async (own) => {
    const more = { ...SECRET, ...own };
    expect(copies(await emitted(["claude", "cursor"], { "rules/a.md": "@config/secrets.yml\n" }, { more }))).toEqual(
      [],
    );
  });

  test("is inlined by the first compile after the source has dropped the rule", async () => {
    const specs = { "AGNOSTIC_AI.md": "@config/secrets.yml\n", "ignore/a.md": "config/\n" };
    const made = project({ ...source(["claude", "cursor"], specs), ...SECRET });
    await compile({ cwd: made.root });
    expect(made.read("CLAUDE.md")).not.toContain("marked");
    made.remove(".agnostic-ai/ignore");
    await compile({ cwd: made.root });
    expect(made.read("CLAUDE.md")).toContain("marked");
  });

  test("is inlined if it is a part of a source that is hidden as a whole", async () => {
    const specs = { "rules/a.md": "@.agnostic-ai/part.md\n", "part.md": "marked\n", "ignore/a.md": ".agnostic-ai/\n" };
    expect(copies(await emitted(["codex"], specs))).toEqual(["AGENTS.md"]);
  });

  test("is inlined if the ignore list lets it out again", async () => {
    const specs = { "rules/a.md": "@config/secrets.yml\n", "ignore/a.md": "*.yml\n!secrets.yml\n" };
    expect(copies(await emitted(["codex"], specs, { more: SECRET }))).toEqual(["AGENTS.md"]);
  });

  test("is not inlined if git ignores it, even by a spec that git ignores too", async () => {
    const more = { ...SECRET, ".gitignore": "config\nmine\n", "mine/a.md": "See @config/secrets.yml now.\n" };
    const built = await emitted(["codex"], {}, { config: "sources: { rules: mine }", more, git: true });
    expect(built.files["AGENTS.md"]).toContain("See @config/secrets.yml now.");
    expect(copies(built)).toEqual([]);
  });
});

test.each([false, true])("build leftovers are no content (git: %s)", async (git) => {
  const junk = [
    "__pycache__/a.pyc",
    "a.pyc",
    "node_modules/x/README.md",
    ".venv/bin/x",
    "env/pyvenv.cfg",
    "env/lib/x.md",
  ];
  junk.push(".DS_Store", "._a.md", "a.md~", ".#a.md", "#a.md#", "a.md.orig", "a.md.rej", "a.swp", "a_LOCAL_12.md");
  const leftovers = ["skills/s", "scripts", "rules"].flatMap((folder) =>
    junk.map((name) => [`${folder}/${name}`, "x"]),
  );
  const specs = {
    "skills/s/SKILL.md": page("description: S"),
    "skills/s/run.py": "",
    ...Object.fromEntries(leftovers),
  };
  const built = await emitted(["claude"], specs, { git, more: { ".gitignore": "*.pyc\n" } });
  expect(Object.keys(built.files)).toEqual([".claude/skills/s/SKILL.md", ".claude/skills/s/run.py"]);
  expect(built.source.scripts).toEqual([]);
  expect(built.diagnostics).toEqual([]);
});

test.each([
  [page("target: claude\ntargets: [codex]"), ["LINT007 rules/a.md:3:1"]],
  [page("target: claude\ntargets: [claude]"), []],
  [page("globs: a/*\nGlobs: b/*"), ["LINT007 rules/a.md:3:1"]],
  [page("globs: a/*\nglob: b/*"), ["LINT007 rules/a.md:3:1"]],
  [page("alwaysApply: false\nalways_apply: true"), ["LINT007 rules/a.md:3:1"]],
  ["::target claude\nPlan.\n\n## Safety\n\nNever.\n", ["AGF010 rules/a.md:1:1"]],
  ["::target claude\nPlan.\n::endtarget\n\nNever.\n", ["AGF010 rules/a.md:1:1"]],
  ["::target claude\nPlan.\n\n## Safety\n\nNever.\n::target codex\nAsk.\n::end\n", ["AGF010 rules/a.md:1:1"]],
  ["::target claude\nPlan.\n\nWell.\n::target codex\nAsk.\n::end\n", []],
  ["All.\n\n::target claude\n## Planning\n\nPlan.\n", []],
])("a key or a section that would be lost is reported: %j", async (text, problems) => {
  expect((await emitted(["claude", "codex"], { "rules/a.md": text })).problems).toEqual(problems);
});
