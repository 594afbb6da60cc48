import { expect, it } from "vitest";
import { context, json, loads, page } from "../adopt/support.ts";
import { FIVE } from "../support/project.ts";
import { added, compiled, drift, inPlace, LAYOUTS, run, said } from "./support.ts";

const times = (p, line, path?, tools = FIVE) =>
  Object.fromEntries(tools.map((id) => [id, context(p, id, path).filter((text) => text === line).length]));
const ONCE = Object.fromEntries(FIVE.map((id) => [id, 1]));

it.each(Object.keys(LAYOUTS))("gives each tool each item once, and changes no file: %s", async (name) => {
  const [files, places] = LAYOUTS[name];
  const p = inPlace(files, places);
  await compiled(p);
  expect(p.tree()).toMatchObject(files);
  const copies = name === "no links" ? [".claude/rules/project-instructions.md", ".claude/skills/tag/SKILL.md"] : [];
  expect(added(p, files)).toEqual([
    ...copies,
    ".codex/config.toml",
    ".codex/skills/rule-in-api/SKILL.md",
    ".gemini/settings.json",
  ]);
  expect([times(p, "Root text."), times(p, "Api text.", "api/a.ts")]).toEqual([ONCE, ONCE]);
  for (const id of FIVE)
    expect(loads(p.root, id).filter(({ item, skipped }) => item.name === "tag" && !skipped).length, id).toBe(1);
});

it("copies CLAUDE.md byte for byte, since two tools merge only equal files", async () => {
  const files = { "CLAUDE.md": "\ufeffRoot text.\r\n", ".claude/rules/all.md": "Always.\n" };
  const p = inPlace(files, ["CLAUDE.md", ".claude/rules"]);
  expect(await compiled(p)).toContain("AGF202 codex rule.in-place");
  expect([p.read("AGENTS.md"), times(p, "Root text.")]).toEqual([p.read("CLAUDE.md"), ONCE]);
  expect(times(p, "Always.")).toEqual({ ...ONCE, codex: 0 });
});

it.each([
  [["claude", "codex"], "", "web/CLAUDE.md", /\n@\.\/AGENTS\.md\n$/],
  // Copilot would follow that import too.
  [FIVE, "", ".claude/rules/web.md", /\nWeb\.\n$/],
  [FIVE, "links: true\n", "web/CLAUDE.md", /^-> AGENTS\.md$/],
])("brings a package's AGENTS.md to Claude Code beside a root CLAUDE.md: %j %s", async (tools, more, path, content) => {
  const files = { "AGENTS.md": "Root.\n", "CLAUDE.md": "-> AGENTS.md", "web/AGENTS.md": "Web.\n" };
  const p = inPlace(files, ["AGENTS.md"], tools, more);
  await compiled(p);
  expect(p.tree()).toMatchObject({ ...files, [path]: expect.stringMatching(content) });
  expect(Object.values(times(p, "Web.", "web/a.ts", tools))).toEqual(tools.map(() => 1));
});

it("keeps its block at the end of AGENTS.md, and takes text after it for source", async () => {
  const files = { "AGENTS.md": "Root.\n", ".agnostic-ai/rules/all.md": "Always.\n" };
  const p = inPlace(files, ["AGENTS.md"]);
  await compiled(p);
  expect(p.read("AGENTS.md")).toMatch(/^Root\.\n\n<!-- agf:start[\s\S]*Always\.\n<!-- agf:end -->\n$/);
  expect(times(p, "Always.")).toEqual(ONCE);
  p.write({ "AGENTS.md": `${p.read("AGENTS.md")}\nLater.\n` });
  const [{ body }] = (await run(p)).build.source.instructions;
  expect(body.map(({ text }) => text).join("")).toBe("Root.\n\nLater.\n");
  p.remove(".agnostic-ai/rules/all.md");
  await compiled(p);
  expect(p.read("AGENTS.md")).toBe("Root.\n\nLater.\n");
});

it.each([{}, { "AGENTS.md": "Root.\n" }])(
  "names a rule whose text a reader of AGENTS.md has already: %j",
  async (more) => {
    const p = inPlace({ ...more, ".cursor/rules/all.mdc": page("alwaysApply: true", "Always.\n") }, [
      "AGENTS.md",
      ".cursor/rules",
    ]);
    expect(await compiled(p)).toContain("AGF202 codex rule.in-place");
    expect(p.read(".codex/skills/rule-all/SKILL.md")).toContain("`.cursor/rules/all.mdc`");
    expect(times(p, "Always.")).toEqual({ ...ONCE, codex: 0 });
  },
);

it.each([
  [{ "CLAUDE.md": "Root.\n" }, "a twin that is merged with it"],
  [{ "apm.lock.yaml": "dependencies:\n  - deployed_files: [AGENTS.md]\n" }, "another manager"],
])("writes no block beside %j, %s", async (more) => {
  const p = inPlace({ "AGENTS.md": "Root.\n", ".agnostic-ai/rules/all.md": "Always.\n", ...more }, [
    "AGENTS.md",
    "CLAUDE.md",
  ]);
  expect(await compiled(p)).toContain("AGF202 codex rule.in-place");
  expect([p.read("AGENTS.md"), times(p, "Root."), times(p, "Always.")]).toEqual([
    "Root.\n",
    ONCE,
    { ...ONCE, codex: 0 },
  ]);
});

it.each([
  ["a bare @word", { "AGENTS.md": "Ask @sam first.\n" }, "Ask `@sam` first."],
  [
    "its own list of names",
    { "AGENTS.md": "Root.\n", ".gemini/settings.json": json({ context: { fileName: "GEMINI.md" } }) },
    "Root.",
  ],
])("gives Gemini CLI a copy where the setting does not fit: %s", async (_, files, line) => {
  const p = inPlace(files, ["AGENTS.md"], ["codex", "gemini"]);
  await compiled(p);
  expect([context(p, "gemini").filter((text) => text === line), p.tree()]).toMatchObject([[line], files]);
});

it("gives other tools the twin that is ranked first, and fails the check once listed twins differ", async () => {
  const files = { "CLAUDE.md": "Same.\n", "GEMINI.md": "Same.\n" };
  const p = inPlace(
    files,
    ["GEMINI.md", "CLAUDE.md"],
    ["claude", "gemini", "codex"],
    "twins: [[GEMINI.md, CLAUDE.md]]\n",
  );
  expect(await compiled(p)).toEqual([]);
  p.write({ "GEMINI.md": "Newer.\n" });
  expect([said(await run(p)), context(p, "codex"), p.read("CLAUDE.md")]).toEqual([
    ["AGF070 CLAUDE.md"],
    ["Newer."],
    "Same.\n",
  ]);
  expect([await drift(p), p.agf("compile", "--check").code]).toEqual([[], 1]);
});

it("takes twins for equal when a formatter has changed only one", async () => {
  const files = { "CLAUDE.md": "* Use *strict* types.\n", "GEMINI.md": "- Use _strict_\n  types.\n" };
  const p = inPlace(files, ["GEMINI.md", "CLAUDE.md"], ["claude", "gemini"], "twins: [[GEMINI.md, CLAUDE.md]]\n");
  expect(said(await run(p))).toEqual([]);
  p.write({ "GEMINI.md": "- Use _strict_\n  types!\n" });
  expect(said(await run(p))).toEqual(["AGF070 CLAUDE.md"]);
});

it("says that a tool does not follow an import in a file that it loads", async () => {
  const p = inPlace(
    { "AGENTS.md": "Root.\n\n@docs/a.md\n", "docs/a.md": "More.\n" },
    ["AGENTS.md"],
    ["claude", "codex"],
  );
  expect([await compiled(p), context(p, "claude")]).toEqual([
    ["AGF202 codex instructions.imports"],
    ["Root.", "More."],
  ]);
});

it("keeps the fallback to AGENTS.md on with a local layer", async () => {
  const [files, places] = LAYOUTS["AGENTS.md alone"];
  const p = inPlace({ ...files, ".agnostic-ai/local/AGNOSTIC_AI.md": "Mine.\n" }, places, ["claude", "codex"]);
  p.git("init", "-q");
  await compiled(p);
  expect([p.has("CLAUDE.local.md"), context(p, "claude").sort()]).toEqual([false, ["Mine.", "Root text."]]);
  expect(p.read("AGENTS.override.md")).toMatch(/Root text\.[\s\S]*Mine\./);
});
