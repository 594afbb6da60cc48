import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { eject } from "../../src/eject/eject.ts";
import { build, compile } from "../../src/modes/index.ts";
import { FIVE, project, source } from "../support/project.ts";

const SKILL = "---\nname: ship\ndescription: Ship a release.\n---\n\nTag it.\n";
const SPECS = {
  "AGNOSTIC_AI.md": "Use pnpm.\n",
  "skills/ship/SKILL.md": SKILL,
  "skills/ship/refs/notes.md": "x".repeat(2000),
};
const LINK = "-> ../../.agnostic-ai/skills/ship";

const setUp = (links = true, specs = {}) => project(source(FIVE, { ...SPECS, ...specs }, `links: ${links}\n`));
const setLinks = (p, links) => p.write(source(FIVE, {}, `links: ${links}\n`));
const errorsOf = ({ diagnostics }) =>
  diagnostics.filter(({ severity }) => severity === "error").map(({ code }) => code);
const outputsOf = (p) =>
  Object.fromEntries(Object.entries(p.tree()).filter(([path]) => !path.startsWith(".agnostic-ai")));

async function run(p, options = {}) {
  const report = await compile({ cwd: p.root, cache: true, ...options });
  expect(errorsOf(report)).toEqual([]);
  return report;
}

describe("links: true", () => {
  test("links skills and instruction files, and a second run has nothing to do", async () => {
    const p = setUp();
    await run(p);
    expect(p.tree()).toMatchObject({
      ".claude/skills/ship": LINK,
      ".agents/skills/ship": LINK,
      "CLAUDE.md": "-> AGENTS.md",
      "GEMINI.md": "-> AGENTS.md",
      ".github/copilot-instructions.md": p.read("AGENTS.md"),
    });
    for (const cache of [true, false])
      expect((await run(p, { cache })).files.filter(({ state }) => state !== "current")).toEqual([]);
    p.remove(".claude/skills/ship");
    const { files } = await run(p, { dryRun: true, check: true });
    expect(files.filter(({ state }) => state === "missing").map(({ path }) => path)).toEqual([".claude/skills/ship"]);
  });

  test("turns copies into links and back, and undo reverses each step", async () => {
    const p = setUp(false);
    await run(p);
    const copies = outputsOf(p);
    await run(setLinks(p, true));
    const links = outputsOf(p);
    expect(links[".claude/skills/ship"]).toBe(LINK);
    await run(setLinks(p, false));
    expect(outputsOf(p)).toEqual(copies);
    expect(p.agf("undo").code).toBe(0);
    expect(outputsOf(setLinks(p, true))).toEqual(links);
    expect(p.agf("undo").code).toBe(0);
    expect(outputsOf(setLinks(p, false))).toEqual(copies);
    expect(p.read(".agnostic-ai/skills/ship/SKILL.md")).toBe(SKILL);
  });

  test.each([
    [".claude/skills/ship/mine.md", "Mine.\n"],
    [".claude/skills/ship/SKILL.md", "Edited.\n"],
    ["CLAUDE.md", "Edited.\n"],
  ])("does not replace a hand-written %s, and undo brings it back after --force", async (path, text) => {
    const p = setUp(false);
    await run(p);
    const before = setLinks(p, true)
      .write({ [path]: text })
      .tree();
    expect(errorsOf(await compile({ cwd: p.root }))).toEqual(["AGF204"]);
    expect(p.tree()).toEqual(before);
    await run(p, { force: true });
    expect(p.tree()[".claude/skills/ship"]).toBe(LINK);
    expect(p.agf("undo").code).toBe(0);
    expect(p.tree()[path]).toBe(text);
  });

  test("deletes its own link with the skill, and keeps one that the user made", async () => {
    const p = setUp().write({ ".agents/skills/ship": LINK });
    await run(p);
    p.remove(".agnostic-ai/skills");
    await run(p);
    expect([p.has(".claude/skills/ship"), p.has(".agents/skills/ship")]).toEqual([false, true]);
  });

  test("makes one link where the user has linked two skill folders", async () => {
    const p = setUp().write({ ".agents/skills/.keep": "", ".claude/skills": "-> ../.agents/skills" });
    await run(p);
    expect(p.tree()).toMatchObject({ ".agents/skills/ship": LINK, ".claude/skills": "-> ../.agents/skills" });
    expect(
      (await run(p, { check: true, dryRun: true, cache: false })).files.every(({ state }) => state === "current"),
    ).toBe(true);
  });

  test.each([
    ["a fence", `${SKILL}\n::target claude\nOnly here.\n::end\n`],
    ["a variable", `${SKILL}See {{$SKILLS_DIR}}.\n`],
    ["a byte order mark", `\ufeff${SKILL}`],
    ["loose YAML", SKILL.replace("Ship a", "Use when: a")],
    ["no description", "---\nname: ship\n---\n\nTag it.\n"],
  ])("copies a skill with %s", async (_, text) => {
    const p = setUp(true, { "skills/ship/SKILL.md": text });
    await run(p);
    expect(p.tree()[".agents/skills/ship/refs/notes.md"]).toBe("x".repeat(2000));
  });

  test("eject leaves plain files, and --clean leaves the source whole", async () => {
    const [kept, cleaned] = [setUp(), setUp()];
    await Promise.all([run(kept), run(cleaned)]);
    expect(errorsOf(await eject({ cwd: kept.root }))).toEqual([]);
    expect(Object.values(kept.tree()).filter((text) => text.startsWith("-> "))).toEqual([]);
    expect(kept.tree()[".claude/skills/ship/SKILL.md"]).toBe(SKILL);
    await eject({ cwd: cleaned.root, clean: true });
    expect(Object.keys(outputsOf(cleaned))).toEqual(["agnostic-ai.yaml"]);
    expect(cleaned.read(".agnostic-ai/skills/ship/SKILL.md")).toBe(SKILL);
  });

  test("links to a skill that stays in a tool's own folder, and adopt finds nothing behind the link", async () => {
    const config = "version: 2\nlinks: true\nplaces: [AGENTS.md, .agents/skills]\n";
    const p = project({ ...source(FIVE, {}, config), "AGENTS.md": "Hi.\n", ".agents/skills/ship/SKILL.md": SKILL });
    for (const cache of [true, true, false]) await run(p, { cache });
    expect(p.tree()[".claude/skills/ship"]).toBe("-> ../../.agents/skills/ship");
    expect(p.agf("adopt", "--check").code).toBe(0);
    p.remove(".agents/skills/ship");
    await run(p);
    expect(p.has(".claude/skills/ship")).toBe(false);
  });

  test("a build does not read the files of a linked skill", async () => {
    const p = setUp();
    const [asset] = (await build({ cwd: p.root })).source.specs.skill[0].assets;
    p.write({ [asset.source]: "Written after the build." });
    expect(Buffer.from(asset.content)).toEqual(readFileSync(p.path(asset.source)));
  });
});
