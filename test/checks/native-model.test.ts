/** Lint and `agf context` share one model of native files, so they must agree on what each tool loads. */
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lint } from "../../src/checks/lint.ts";
import { openInput, projectInput } from "../../src/checks/open/project.ts";
import { findMarker, startsWithMarker, withoutMarker } from "../../src/emit/marker.ts";
import { contextOf } from "../../src/explain/context.ts";
import { isFoundFromRoot } from "../../src/read/discovery.ts";
import { NativeProject } from "../../src/read/project.ts";
import { openTree } from "../../src/read/tree.ts";
import { projectRoot } from "../../src/source/root.ts";
import { TARGETS, targetsNamed } from "../../targets/index.ts";
import { FIVE, project } from "../support/project.ts";

const CLAUDE = { ".claude/settings.json": "{}" };
const COPILOT = { ".github/agents/a.agent.md": "---\ndescription: Reviews code.\n---\nReview.\n" };
const GEMINI_READS_AGENTS = { ".gemini/settings.json": '{"context":{"fileName":["GEMINI.md","AGENTS.md"]}}' };
const LINE = "Always run the whole test suite before a commit.\n";
const MANY_WORDS = "word ".repeat(2001);

function loaded(root: string, target, path?: string) {
  const { parts } = contextOf(new NativeProject(openTree(root), TARGETS), target, path);
  return parts.filter(({ when }) => when !== "skipped");
}

async function findings(root: string, code: string) {
  const all = (await lint({ cwd: root, pedantic: true })).findings;
  return all.filter((finding) => finding.code === code);
}

describe("in each layout of instruction files", () => {
  const FILES = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "pkg/AGENTS.md", ".claude/rules/a.md"];
  const subsets = Array.from({ length: 2 ** FILES.length - 1 }, (_, bits) =>
    FILES.filter((_, at) => ((bits + 1) >> at) & 1),
  );
  const settings = [
    { ...CLAUDE, ".gemini/settings.json": "{}" },
    { ...CLAUDE, ...COPILOT, ...GEMINI_READS_AGENTS },
  ];
  const layouts = subsets.map((paths, at) => [paths.join(", "), paths, settings[at % 3 === 0 ? 0 : 1]] as const);

  test.each(layouts)("lint agrees with context on readers and imports: %s", async (_, paths, tools) => {
    // Each file imports one file that exists and one that does not.
    const texts = paths.flatMap((path) => [
      [path, `See @${path.split("/").at(-1)}.txt and @gone.md first.\n`],
      [`${path}.txt`, "Imported.\n"],
    ]);
    const { root } = project({ ...tools, ...Object.fromEntries(texts) });
    const opened = (await openInput(projectInput(root), new Map())).project;
    const expanded = new Set<string>();
    for (const target of TARGETS) {
      const shown = loaded(root, target, "pkg/a.ts").map(({ path }) => path);
      const checked = opened.subjects.filter(
        ({ readers, native }) =>
          native && isFoundFromRoot(target, native) && readers.some((each) => each.target === target),
      );
      const among = (found: string[]) => paths.filter((path) => found.includes(path));
      expect(among(checked.map(({ path }) => path)), target.id).toEqual(among(shown));
      for (const path of opened.tools.includes(target) ? paths : [])
        if (shown.includes(`${path}.txt`)) expanded.add(path);
    }
    expect((await findings(root, "AGF307")).map(({ at }) => at.file.path).sort()).toEqual([...expanded].sort());
  });
});

test.each([
  ["the imports of a rule", "claude", { ".claude/rules/a.md": "@../../long.md\n", "long.md": MANY_WORDS }],
  ["a file that it falls back to", "claude", { ...CLAUDE, "AGENTS.md": MANY_WORDS }],
  ["a file that its settings name", "gemini", { ...GEMINI_READS_AGENTS, "AGENTS.md": MANY_WORDS }],
  ["a rule for all files", "cursor", { ".cursor/rules/a.mdc": `---\nglobs: **/*\n---\n${MANY_WORDS}` }],
  ["a linked rule", "claude", { ".agents/rules/a.md": MANY_WORDS, ".claude/rules": "-> ../.agents/rules" }],
])("the word budget counts %s, as context does", async (_, id, files) => {
  const { root } = project(files);
  const [target] = targetsNamed([id]);
  expect(loaded(root, target).some(({ bytes }) => bytes > 10_000)).toBe(true);
  expect((await findings(root, "LINT011")).map(({ message }) => message).join()).toContain(target?.capabilities.name);
});

test("the word budget reads a linked rule with each tool's own keys", async () => {
  const rule = `---\npaths: ["src/**"]\n---\n${MANY_WORDS}`;
  const { root } = project({ ".agents/rules/a.md": rule, ".claude/rules": "-> ../.agents/rules" });
  expect((await findings(root, "LINT011")).map(({ message }) => message).join()).not.toContain("Claude Code");
});

test.each([
  ["a copy of a file that the settings name", { ...GEMINI_READS_AGENTS, "AGENTS.md": LINE, "GEMINI.md": LINE }, 1],
  ["an import of such a file", { ...GEMINI_READS_AGENTS, "AGENTS.md": LINE, "GEMINI.md": "@AGENTS.md\n" }, 1],
  ["a file that another one replaces", { ".junie/AGENTS.md": LINE, "AGENTS.md": LINE }, 0],
])("text that is loaded twice: %s", async (_, files, count) => {
  expect(await findings(project(files).root, "AGF207")).toHaveLength(count);
});

test("lint checks a hook file that git ignores, since the tool runs it", async () => {
  const made = project({
    ".gitignore": ".cursor\n",
    ".cursor/hooks.json": '{"version":1,"hooks":{"stop":[{"command":"x"}]}}',
  });
  made.git("init", "-q");
  expect(await findings(made.root, "AGF706")).toHaveLength(1);
});

test("context shows the hooks that a tool runs from another tool's file, as lint assumes", () => {
  const handlers = [{ hooks: [{ type: "command", command: "./check.sh" }] }];
  const hooksOf = (event: string) => {
    const { root } = project({ ".claude/settings.json": JSON.stringify({ hooks: { [event]: handlers } }) });
    return ["cursor", "codex"].flatMap((id) => targetsNamed([id])).map((target) => loaded(root, target).length);
  };
  expect([hooksOf("Stop"), hooksOf("Notification")]).toEqual([
    [1, 0],
    [0, 0],
  ]);
});

test("context follows imports as deep as the tool does", () => {
  const chain = Object.fromEntries([1, 2, 3, 4, 5, 6].map((step) => [`${step}.md`, `@./${step + 1}.md\n`]));
  const { root } = project({ ...chain, "CLAUDE.md": "@./1.md\n", "GEMINI.md": "@./1.md\n" });
  expect(targetsNamed(["claude", "gemini"]).map((target) => loaded(root, target).at(-1)?.path)).toEqual([
    "4.md",
    "5.md",
  ]);
});

test.each(["@1-a.md", "@1-a.md.", "@./1-a.md#top"])("context and lint both take %s for an import", async (line) => {
  const { root } = project({ "CLAUDE.md": `${line}\n`, "1-a.md": "@gone.md\n" });
  expect(loaded(root, targetsNamed(FIVE)[0]).map(({ path }) => path)).toEqual(["CLAUDE.md", "1-a.md"]);
  expect((await findings(root, "AGF307")).map(({ at }) => at.file.path)).toEqual(["1-a.md"]);
});

test.each([
  "<!-- Generated by agf from a. -->\n\n",
  "# Generated by agf from a.\r\n\r\n",
  "// Generated by agf from a.\n",
])("the marker %j is found after a header and removed", (marker) => {
  const text = `# Generated by agf-other\n${marker}Text\n`;
  expect([startsWithMarker(marker), startsWithMarker(text), findMarker(text, "other")]).toEqual([
    true,
    false,
    undefined,
  ]);
  expect(withoutMarker(text)).toBe("# Generated by agf-other\nText\n");
});

test("without a source the root is the repository, unless that ignores the folder", () => {
  const made = project({ ".gitignore": "tmp/\n", "src/a.ts": "", "tmp/other/CLAUDE.md": "x" });
  made.git("init", "-q");
  expect(projectRoot(join(made.root, "src"))).toBe(projectRoot(made.root));
  expect(projectRoot(join(made.root, "tmp/other"))).toBe(join(projectRoot(made.root), "tmp/other"));
});
