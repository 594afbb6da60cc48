import { describe, expect, test } from "vitest";
import { emitted, page } from "../support/emitted.ts";
import { FIVE } from "../support/project.ts";

const ROOTS = [".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"];
const each = (paths, text) => Object.fromEntries(paths.map((path) => [path, text]));
const fenced = (names) => ({ "AGNOSTIC_AI.md": `All.\n\n::target ${names}\nSome.\n::end\n` });
const HIDDEN = "excludeAgent: cloud-agent";
const INDEX =
  "## Rules to read when they apply\n\nBefore the work that a line names, read its file, unless you already have that rule.\n\n";

describe("always-on text", () => {
  test.each([
    ["claude", FIVE, { ...each(ROOTS, "All.\n"), ".claude/rules/claude-only.md": page(HIDDEN, "Some.") }, []],
    [
      "cursor",
      FIVE,
      { ...each(ROOTS, "All.\n"), ".cursor/rules/cursor-only.mdc": page("alwaysApply: true", "Some.") },
      [],
    ],
    [
      "gemini",
      FIVE,
      {
        ...each(ROOTS, "All.\n"),
        "GEMINI.md": "@./.gemini/instructions.md\n",
        ".gemini/instructions.md": "All.\n\nSome.\n",
      },
      [],
    ],
    [
      "codex",
      FIVE,
      {
        ...each(ROOTS.slice(0, 2), "All.\n\nSome.\n"),
        ...each([".claude/CLAUDE.md", ".gemini/instructions.md"], "All.\n"),
        "GEMINI.md": "@./.gemini/instructions.md\n",
      },
      ["AGF208 copilot instructions.target", "AGF208 cursor instructions.target"],
    ],
    ["claude", ["claude"], { "CLAUDE.md": "All.\n\nSome.\n" }, []],
    [
      "codex",
      ["claude", "codex", "gemini"],
      { "AGENTS.md": "All.\n\nSome.\n", "CLAUDE.md": "All.\n", "GEMINI.md": "All.\n" },
      [],
    ],
  ])("text for %s alone, with %s on", async (names, targets, files, losses) => {
    const result = await emitted(targets, fenced(names));
    expect([result.files, result.losses]).toEqual([files, losses]);
  });

  test("a rule is inlined where tools share a file, and is a plain rule file for a tool that stands alone", async () => {
    const specs = { "AGNOSTIC_AI.md": "All.\n", "rules/style.md": "Tabs.\n" };
    expect((await emitted(FIVE, specs)).files).toEqual(each(ROOTS, "All.\n\n## Style\n\nTabs.\n"));
    expect((await emitted(["claude"], specs)).files).toEqual({
      "CLAUDE.md": "All.\n",
      ".claude/rules/style.md": "Tabs.\n",
    });
  });

  test("Claude Code gets a file of its own even with nothing to say, or it would read AGENTS.md", async () => {
    const { files } = await emitted(["claude", "codex"], { "rules/a.md": page("target: codex") });
    expect(files).toEqual({ "AGENTS.md": "## A\n\nBody.\n", "CLAUDE.md": "# Project instructions\n" });
  });

  test("instructions past Codex's cap are reported, unless the cap is raised", async () => {
    const specs = { "AGNOSTIC_AI.md": "é".repeat(17_000) };
    expect((await emitted(["codex"], specs)).losses).toEqual(["AGF206 codex instructions.file"]);
    const raised = { ...specs, "settings/a.yaml": "x-codex:\n  project_doc_max_bytes: 65536\n" };
    expect((await emitted(["codex"], raised)).losses).toEqual([]);
  });
});

describe("rules with a condition", () => {
  test("globs are in each tool's working spelling", async () => {
    const { files, losses } = await emitted(FIVE, { "rules/db.md": page('globs: ["**/*.sql", "db/*.{ts,js}"]') });
    expect(files).toEqual({
      ...each(
        [".codex/skills/rule-db/SKILL.md", ".gemini/skills/rule-db/SKILL.md"],
        expect.stringContaining(
          "Work on `**/*.sql`, `db/*.{ts,js}`: first read the project's rule in `.agents/guides/db.md`.",
        ),
      ),
      ".agents/guides/db.md": "Body.\n",
      ".claude/rules/db.md": page(`paths:\n  - "**/*.sql"\n  - "db/*.{ts,js}"\n${HIDDEN}`),
      ".cursor/rules/db.mdc": page("globs: **/*.sql,db/*.ts,db/*.js\nalwaysApply: false"),
      ".github/instructions/db.instructions.md": page('applyTo: "**/*.sql,db/*.ts,db/*.js"'),
    });
    expect(losses).toEqual(["AGF202 codex rule.globs", "AGF202 gemini rule.globs"]);
  });

  test.each([
    ["every tool needs it", ["codex", "gemini"], {}],
    ["one of the tools takes no pointer as a skill", ["claude", "codex", "zed"], {}],
    ["a skill has the pointer's name", ["claude", "codex"], { "skills/rule-db/SKILL.md": page("description: Mine") }],
  ])("the pointer is an index line where %s", async (_, targets, more) => {
    const { files } = await emitted(targets, { "rules/db.md": page('globs: "*.sql"'), ...more });
    expect(files["AGENTS.md"]).toBe(`${INDEX}- Work on \`**/*.sql\`: \`.agents/guides/db.md\`\n`);
    expect(Object.keys(files).filter((path) => path.startsWith(".codex/skills"))).toEqual([]);
  });

  test("many folders share one pointer, so the text at the start does not grow with them", async () => {
    const rules = Array.from({ length: 50 }, (_, at) => [`rules/r${at}.md`, page(`scope: p${at}`)]);
    const { files } = await emitted(FIVE, Object.fromEntries(rules));
    const pointers = Object.keys(files).filter((path) => path.includes("/skills/"));
    expect(pointers).toEqual([".codex/skills/rule-in-folders/SKILL.md"]);
    expect(files["AGENTS.md"]).toBe("# Project instructions\n");
  });

  test("a negated pattern is reported, and the rule says what it is not for", async () => {
    const { files, losses } = await emitted(["claude"], { "rules/a.md": page('globs: ["*.ts", "!gen/**"]') });
    expect(files[".claude/rules/a.md"]).toBe(
      page('paths:\n  - "**/*.ts"', "This rule is not for `gen/**/*`.\n\nBody."),
    );
    expect(losses).toEqual(["AGF202 claude rule.negation"]);
  });

  test("a folder rule stays out of a folder's AGENTS.md when one of its readers is excluded", async () => {
    const { files } = await emitted(FIVE, { "rules/a.md": page("scope: api\ntargets-exclude: [cursor]") });
    expect(Object.keys(files).filter((path) => !ROOTS.includes(path))).toEqual([
      ".agents/guides/a.md",
      ".claude/rules/a.md",
      ".github/instructions/a.instructions.md",
      "api/GEMINI.md",
    ]);
    expect(files["api/GEMINI.md"]).toBe("@../.agents/guides/a.md\n");
  });

  test.each([["description: For releases\nalwaysApply: false"], ["alwaysApply: false"]])(
    "%j is always on nowhere",
    async (frontmatter) => {
      const { files } = await emitted(FIVE, { "AGNOSTIC_AI.md": "All.\n", "rules/a.md": page(frontmatter, "SECRET") });
      const holders = Object.keys(files).filter((path) => files[path].includes("SECRET"));
      expect(holders).toEqual(
        frontmatter.startsWith("description")
          ? [".agents/guides/a.md", ".cursor/rules/a.mdc"]
          : [
              ".claude/commands/a.md",
              ".codex/skills/a/SKILL.md",
              ".cursor/rules/a.mdc",
              ".gemini/commands/a.toml",
              ".github/skills/a/SKILL.md",
            ],
      );
    },
  );

  test("a body that starts like frontmatter stays body text", async () => {
    const { files } = await emitted(["claude"], { "rules/a.md": page("name: a", "---\npaths: x\n---\nText.") });
    expect(files[".claude/rules/a.md"]).toBe(page("# no settings", "---\npaths: x\n---\nText."));
  });

  test("`rules-file` gathers a target's rules", async () => {
    const specs = { "AGNOSTIC_AI.md": "All.\n", "rules/a.md": "A.\n", "rules/b.md": page("globs: '*.ts'", "B.") };
    const { files, losses } = await emitted(["claude"], specs, {
      config: "outputs:\n  claude:\n    rules-file: docs/RULES.md\n",
    });
    expect(files).toEqual({
      "CLAUDE.md": "All.\n\n@docs/RULES.md\n",
      "docs/RULES.md": "## A\n\nA.\n\n## B\n\nApplies to: Work on `**/*.ts`\n\nB.\n",
    });
    expect(losses).toEqual(["AGF202 claude rule.rules-file"]);
  });

  test("a fence for a file that `rules-file` replaces is an error", async () => {
    const { problems } = await emitted(["codex"], fenced("codex"), {
      config: "outputs:\n  codex:\n    rules-file: AGENTS.md\n",
    });
    expect(problems).toEqual(["AGF010 AGNOSTIC_AI.md:3:1"]);
  });
});

describe("skills", () => {
  const folders = (files) => Object.keys(files).map((path) => path.replace(/\/a\/SKILL\.md$/, ""));
  test.each([
    ["name: a", FIVE, [".agents/skills", ".claude/skills"], []],
    ["name: a", ["claude"], [".claude/skills"], []],
    ["targets: [codex, gemini]", FIVE, [".codex/skills", ".gemini/skills"], ["AGF208 cursor skill.target"]],
    ["target: claude", ["claude", "copilot"], [".claude/skills"], ["AGF208 copilot skill.target"]],
    ["x-gemini: { description: Other }", ["codex", "gemini"], [".codex/skills", ".gemini/skills"], []],
    [
      "disable-model-invocation: true",
      ["codex", "copilot"],
      [".agents/skills", ".agents/skills/a/agents/openai.yaml"],
      [],
    ],
    [
      "disable-model-invocation: true",
      ["codex", "gemini"],
      [".codex/skills", ".codex/skills/a/agents/openai.yaml", ".gemini/commands/a.toml"],
      ["AGF202 gemini skill.disable-model-invocation"],
    ],
    ["disabled: true", FIVE, [], []],
  ])("%j with %s on", async (frontmatter, targets, places, losses) => {
    const result = await emitted(targets, { "skills/a/SKILL.md": page(frontmatter) });
    expect([folders(result.files), result.losses]).toEqual([places, losses]);
  });

  test("a description that Copilot would drop the skill for is cut in the copy that it reads", async () => {
    const { files, losses } = await emitted(["claude", "copilot"], {
      "skills/a.md": page(`description: ${"x".repeat(1100)}`),
    });
    expect(Object.values(files).map((text) => /x+/.exec(text)[0].length)).toEqual([1023, 1100]);
    expect(losses).toEqual(["AGF206 copilot skill.description"]);
  });

  test("a command and a skill of one name collide where commands are skills", async () => {
    const { problems } = await emitted(["codex"], { "skills/a.md": "A.", "commands/a.md": "B." });
    expect(problems).toEqual(["AGF050 commands/a.md"]);
  });
});

test("hooks in Claude Code's overlay are said to reach the tools that run its hooks too", async () => {
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "make" }] }] };
  const specs = { "overlays/claude.settings.json": JSON.stringify({ hooks }) };
  expect((await emitted(["claude", "codex", "cursor"], specs)).losses).toEqual(["AGF208 cursor settings.target"]);
});

test("a skill's files under x-<target>/ replace or add files for that tool alone", async () => {
  const skill = {
    "skills/ship/SKILL.md": page("description: Ship"),
    "skills/ship/run.sh": "all",
    "skills/ship/x-ray/a.txt": "no target",
    "skills/ship/x-claude/run.sh": "claude",
    "skills/ship/x-Claude/more.txt": "more",
    "skills/ship/x-cursor/run.sh": "not enabled",
  };
  const { files, losses } = await emitted(["claude", "codex", "gemini"], skill);
  const copy = (folder, own) =>
    Object.entries({ "SKILL.md": page("name: ship\ndescription: Ship"), "x-ray/a.txt": "no target", ...own }).map(
      ([path, text]) => [`${folder}/skills/ship/${path}`, text],
    );
  const expected = [
    ...copy(".agents", { "run.sh": "all" }),
    ...copy(".claude", { "run.sh": "claude", "more.txt": "more" }),
  ];
  expect([files, losses]).toEqual([Object.fromEntries(expected), []]);

  const apart = await emitted(["codex", "gemini"], { ...skill, "skills/ship/x-gemini/run.sh": "gemini" });
  expect([
    apart.files[".agents/skills/ship/run.sh"],
    apart.files[".codex/skills/ship/run.sh"],
    apart.files[".gemini/skills/ship/run.sh"],
  ]).toEqual([undefined, "all", "gemini"]);
});
