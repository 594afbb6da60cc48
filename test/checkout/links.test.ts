import { describe, expect, test } from "vitest";
import { project, source } from "../support/project.ts";
import { cloneOf, codesOf, commit, committed, modeInGit, skill, status } from "./support.ts";

const NO_LINKS = "core.symlinks=false";
const TOOLS = ["claude", "codex"];
const inPlace = (places, more = "") => ({
  "agnostic-ai.yaml": `version: 2\ntargets: [${TOOLS}]\nplaces: [${places}]\n${more}`,
});
const SPECS = { "AGNOSTIC_AI.md": "Use tabs.\n", "skills/a/SKILL.md": skill("a") };
const MADE_BY_AGF = source(TOOLS, SPECS, "links: true\n");
const SHARED = { "AGENTS.md": "Use tabs.\n", "CLAUDE.md": "-> AGENTS.md", ".agents/skills/a/SKILL.md": skill("a") };
const WHOLE_FOLDER = { ...inPlace("AGENTS.md, .agents/skills"), ...SHARED, ".claude/skills": "-> ../.agents/skills" };

describe.each([
  ["links that agf made", MADE_BY_AGF, ".agnostic-ai/skills/a/SKILL.md"],
  ["a link to the skills folder", WHOLE_FOLDER, ".agents/skills/a/SKILL.md"],
  [
    "a link for each skill",
    { ...inPlace("AGENTS.md, .agents/skills"), ...SHARED, ".claude/skills/a": "-> ../../.agents/skills/a" },
    ".agents/skills/a/SKILL.md",
  ],
  [
    "links towards Claude Code's files",
    {
      ...inPlace("CLAUDE.md, .claude/skills"),
      "CLAUDE.md": "Use tabs.\n",
      "AGENTS.md": "-> CLAUDE.md",
      ".claude/skills/a/SKILL.md": skill("a"),
      ".agents/skills": "-> ../.claude/skills",
    },
    ".claude/skills/a/SKILL.md",
  ],
])("a clone without links, of a repository with %s", (_, files, original) => {
  test("gets the instructions and the skills, follows an edit, and stays clean", () => {
    const clone = cloneOf(committed(files), NO_LINKS);
    const fresh = clone.agf("compile", "--check", "--json");
    expect([fresh.code, codesOf(fresh)]).toEqual([0, ["AGF091"]]);
    expect(clone.agf("compile").code).toBe(0);
    for (const path of ["CLAUDE.md", "AGENTS.md"]) expect(clone.read(path)).toContain("Use tabs.");
    expect(status(clone)).toBe("");

    clone.write({ [original]: skill("a", "Do more.") });
    expect(clone.agf("compile").stderr).not.toMatch(/AGF09/);
    for (const tool of [".claude", ".agents"]) expect(clone.read(`${tool}/skills/a/SKILL.md`)).toContain("Do more.");
    commit(clone);
    expect(codesOf(clone.agf("compile", "--check", "--json"))).toEqual([]);
    expect(clone.agf("compile", "--check", "--staged").code).toBe(0);
    expect(cloneOf(clone).agf("compile", "--check").code).toBe(0);
  });
});

test("an edit in a copy stays, and fails the check until it is in the original", () => {
  const clone = cloneOf(committed(WHOLE_FOLDER), NO_LINKS);
  clone.agf("compile");
  clone.write({ "CLAUDE.md": "Mine.\n", ".claude/skills/b/SKILL.md": skill("b"), "AGENTS.md": "Theirs.\n" });
  expect(codesOf(clone.agf("compile", "--json", "--force"))).toEqual(["AGF092", "AGF092"]);
  expect([clone.read("CLAUDE.md"), clone.has(".claude/skills/b/SKILL.md")]).toEqual(["Mine.\n", true]);
  expect(clone.agf("compile", "--check").code).toBe(1);
  clone.write({ "AGENTS.md": "Mine.\n", ".agents/skills/b/SKILL.md": skill("b") });
  expect(codesOf(clone.agf("compile", "--json"))).toEqual([]);
});

test("a link that agf makes or removes there is one in git, and undo reverses that", () => {
  const clone = cloneOf(committed(MADE_BY_AGF), NO_LINKS);
  clone.agf("compile");
  clone.write({ ".agnostic-ai/skills/b/SKILL.md": skill("b") }).remove(".agnostic-ai/skills/a");
  const modes = () => ["a", "b"].map((name) => modeInGit(clone, `.claude/skills/${name}`));
  expect(clone.agf("compile").code).toBe(0);
  expect([modes(), clone.has(".claude/skills/a")]).toEqual([["", "120000"], false]);
  expect(clone.agf("undo").code).toBe(0);
  expect([modes(), clone.has(".claude/skills/b")]).toEqual([["120000", ""], false]);
  clone.agf("compile");
  expect(clone.read(".claude/skills/b/SKILL.md")).toBe(skill("b"));
  expect(cloneOf(commit(clone)).agf("compile", "--check").code).toBe(0);
});

test.each([[[]], [["--move"]]])("adopt %j there commits what it would commit with links", (flags) => {
  const origin = project({
    ...SHARED,
    ".claude/skills": "-> ../.agents/skills",
    ".codex/config.toml": 'model = "m"\n',
  });
  origin.git("init", "-q");
  commit(origin);
  const [without, withLinks] = [cloneOf(origin, NO_LINKS), cloneOf(origin, "core.symlinks=true")].map((clone) => {
    expect(clone.agf("adopt", "--apply", ...flags).code).toBe(0);
    return commit(clone).git("ls-files", "--stage");
  });
  expect(without).toBe(withLinks);
});

test("eject there turns agf's links into files, in git too", () => {
  const clone = cloneOf(committed(MADE_BY_AGF), NO_LINKS);
  clone.agf("compile");
  expect(clone.agf("eject").code).toBe(0);
  expect(commit(clone).git("ls-files", "-t", "--stage")).not.toMatch(/^S|120000/m);
  expect(cloneOf(clone).read(".claude/skills/a/SKILL.md")).toContain("Does a.");
});

test("a sparse checkout gets no copies, stays clean, and is told so", () => {
  const clone = cloneOf(committed(WHOLE_FOLDER), NO_LINKS);
  clone.git("sparse-checkout", "set", ".agents", ".agnostic-ai", ".claude", ".codex");
  expect([codesOf(clone.agf("compile", "--json")), status(clone)]).toEqual([["AGF091"], ""]);
});

test("a link that git ignores gets its copy too, and is not staged", () => {
  const app = project(source(TOOLS, SPECS, "links: true\n")).write({ ".gitignore": ".claude/\n" });
  app.git("init", "-q");
  app.git("config", "core.symlinks", "false");
  app.agf("compile");
  expect([app.read(".claude/skills/a/SKILL.md"), modeInGit(app, ".claude")]).toEqual([skill("a"), ""]);
  expect(app.agf("compile", "--check").code).toBe(0);
});

test("the copies become links when git may make links again", () => {
  const origin = committed(WHOLE_FOLDER);
  const clone = cloneOf(origin, NO_LINKS);
  clone.agf("compile");
  clone.git("config", "core.symlinks", "true");
  clone.agf("compile");
  expect(clone.tree()).toMatchObject({ "CLAUDE.md": "-> AGENTS.md", ".claude/skills": "-> ../.agents/skills" });
  expect([status(clone), clone.git("ls-files", "-t")]).toEqual(["", origin.git("ls-files", "-t")]);
});

test("git sees a file again once a pull has put it in the place of a link", () => {
  const origin = committed(WHOLE_FOLDER);
  const clone = cloneOf(origin, NO_LINKS);
  clone.agf("compile");
  origin.remove("CLAUDE.md");
  commit(origin.write({ "CLAUDE.md": "@AGENTS.md\n" }));
  clone.remove("CLAUDE.md");
  clone.git("pull", "-q");
  clone.agf("compile");
  expect([clone.read("CLAUDE.md"), clone.git("ls-files", "-t", "CLAUDE.md")]).toEqual([
    "@AGENTS.md\n",
    "H CLAUDE.md\n",
  ]);
});

test("text in the place of a link fails the check, and the fix stages it as a file", () => {
  const clone = cloneOf(committed(WHOLE_FOLDER), NO_LINKS).write({ "CLAUDE.md": "@AGENTS.md\n" });
  clone.git("add", "-A");
  expect(codesOf(clone.agf("compile", "--check", "--staged", "--json"))).toEqual(["AGF093"]);
  clone.agf("doctor", "--fix");
  expect(modeInGit(clone, "CLAUDE.md")).toBe("100644");
});

test("`--remove-copies` lets git stash a new link and pull a removed one, and keeps a copy with an edit", () => {
  const origin = committed(MADE_BY_AGF);
  const clone = cloneOf(origin, NO_LINKS);
  expect(clone.agf("compile").stderr).toMatch(/^info\[AGF091.*agf compile --remove-copies/s);
  clone.write({ ".agnostic-ai/skills/b/SKILL.md": skill("b") });
  expect(clone.agf("compile").stderr).not.toContain("AGF091");
  origin.remove(".agnostic-ai/skills/a");
  origin.agf("compile");
  commit(origin);

  clone.write({ "CLAUDE.md": "Mine.\n" });
  const removal = clone.agf("compile", "--remove-copies", "--json");
  expect([removal.code, codesOf(removal), removal.json().removed.length]).toEqual([1, ["AGF092"], 4]);
  clone.git("stash", "-u");
  clone.git("pull", "-q");
  expect([status(clone), clone.has(".claude/skills/a"), clone.read("CLAUDE.md")]).toEqual(["", false, "Mine.\n"]);
});

test("a new link that was unstaged is staged again, but an edit in its copy stays", () => {
  const app = project(MADE_BY_AGF);
  app.git("init", "-q");
  app.git("config", "core.symlinks", "false");
  app.agf("compile");
  app.git("reset", "-q");
  expect(app.agf("compile").code).toBe(0);
  expect([modeInGit(app, "CLAUDE.md"), modeInGit(app, ".claude/skills/a")]).toEqual(["120000", "120000"]);
  app.git("reset", "-q");
  app.write({ "CLAUDE.md": "Mine.\n", ".claude/skills/a/SKILL.md": "Mine.\n" }).agf("compile");
  expect([app.read("CLAUDE.md"), app.read(".claude/skills/a/SKILL.md")]).toEqual(["Mine.\n", "Mine.\n"]);
});

test("eject leaves no copy of the user's own links, since nothing would update it", () => {
  const origin = committed(WHOLE_FOLDER);
  const clone = cloneOf(origin, NO_LINKS);
  clone.agf("compile");
  expect(codesOf(clone.agf("eject", "--json"))).toEqual(["AGF091"]);
  expect([clone.read("CLAUDE.md"), clone.git("ls-files", "-t")]).toEqual(["AGENTS.md", origin.git("ls-files", "-t")]);
});
