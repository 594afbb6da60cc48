import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { json } from "../checks/harness.ts";
import { project } from "../support/project.ts";
import { consumer, repository } from "./support.ts";

const skill = (name, body = "Do it.\n") => `---\nname: ${name}\ndescription: Use when asked to ${name}.\n---\n${body}`;
const SHIP = ".agents/skills/ship/SKILL.md";
const LOCKS = {
  "skills-lock.json": json({ version: 1, skills: { ship: { source: "a/b", sourceType: "github" } } }),
  "apm.lock.yaml": "dependencies:\n  - repo_url: a/b\n    host: github\n    deployed_files: [.agents/skills/ship]\n",
};

describe.each(Object.entries(LOCKS))("what %s lists", (lock, text) => {
  const files = { [lock]: text, [SHIP]: skill("ship") };

  test("is not moved with the rest, and then still reaches the tools that lack it", () => {
    const app = project({ ...files, ".agents/skills/github/SKILL.md": skill("github") });
    const { left } = app.agf("adopt", "--move", "--apply", "-t", "claude,codex", "--json").json();
    expect([left.map(({ path }) => path), app.has(".agnostic-ai/skills/github/SKILL.md")]).toEqual([[SHIP], true]);
    expect([app.agf("adopt", "--apply").code, app.agf("compile", "--check").code]).toEqual([0, 0]);
    expect([app.read(SHIP), app.read(lock), app.has(".agnostic-ai/skills/ship")]).toEqual([skill("ship"), text, false]);
    expect(app.read(".claude/skills/ship/SKILL.md")).toContain("Do it.");
  });

  test("is not changed by a fix of lint", () => {
    const withBom = { [SHIP]: `\ufeff${skill("ship")}`, ".agents/skills/own/SKILL.md": `\ufeff${skill("own")}` };
    const app = project({ ...files, ...withBom, ".codex/config.toml": "" });
    app.agf("lint", "--fix");
    expect(Object.keys(withBom).map((path) => app.read(path).startsWith("\ufeff"))).toEqual([true, false]);
  });
});

test("a tool that gets a skill through the project's own plugin gets no copy", () => {
  const app = project({
    [SHIP]: skill("ship"),
    ".agents/.claude-plugin/marketplace.json": json({
      name: "mk",
      owner: { name: "A" },
      plugins: [{ name: "kit", source: "./" }],
    }),
    ".claude/settings.json": json({
      enabledPlugins: { "kit@mk": true },
      extraKnownMarketplaces: { mk: { source: { source: "directory", path: ".agents" } } },
    }),
  });
  expect(app.agf("adopt", "--apply", "-t", "claude,codex,kiro").code).toBe(0);
  expect([app.has(".claude/skills"), app.has(".kiro/skills/ship")]).toEqual([false, true]);
  expect([app.agf("adopt", "--check").code, app.agf("lint", "--strict").code]).toEqual([0, 0]);
});

describe("add --from-lock", () => {
  const sha256 = (text) => createHash("sha256").update(text).digest("hex");

  test("makes packs of the unedited skills, leaves the rest, and can be undone", () => {
    const pack = repository({ "skills/ship/SKILL.md": skill("ship", "Newer.\n"), "all/tag/SKILL.md": skill("tag") });
    const entry = (name, more) => ({
      source: pack.url,
      sourceType: "git",
      computedHash: sha256(`SKILL.md${skill(name)}`),
      ...more,
    });
    const skills = {
      ship: entry("ship", { skillPath: "skills/ship/SKILL.md" }),
      tag: entry("tag"),
      gone: entry("gone"),
      web: { source: "example.com", sourceType: "well-known" },
    };
    const app = consumer();
    app.write({
      "skills-lock.json": json({ version: 1, skills }),
      [SHIP]: skill("ship"),
      ".claude/skills/ship": "-> ../../.agents/skills/ship",
      ".claude/skills/tag/SKILL.md": skill("tag", "Mine.\n"),
    });
    const shown = () => Object.entries(app.tree()).filter(([path]) => !path.startsWith(".agnostic-ai/."));
    const before = shown();
    const { diagnostics } = app.ok("packs", "add", "--from-lock", "--json").json();
    expect(diagnostics.map(({ code, message }) => `${code} ${message.split(" ")[0]}`).sort()).toEqual(
      ["`gone`", "`tag`", "`web`"].map((name) => `AGF047 ${name}`),
    );
    expect([Object.keys(app.json("skills-lock.json").skills), app.has(SHIP)]).toEqual([["tag", "gone", "web"], false]);
    app.ok("undo");
    expect(shown()).toEqual(before);

    app.ok("add", "--from-lock", "--force");
    expect(app.locked()).toMatchObject([
      { name: "ship", path: "skills/ship", format: "skill", sha: pack.first },
      { name: "tag", path: "all/tag" },
    ]);
    expect(app.read(".claude/skills/ship/SKILL.md")).toContain("Newer.");
    app.ok("undo");
    expect(shown()).toEqual(before);
  });

  test.each(["\n", "\r\n"])(
    "keeps apm's commit and line ends (%j), and leaves a dependency with more than skills",
    (end) => {
      const pack = repository({ "skills/ship/SKILL.md": skill("ship") });
      pack.commit({ "skills/ship/SKILL.md": skill("ship", "Newer.\n") });
      const dependency = (more) => `- repo_url: ${pack.url}\n  resolved_commit: "${pack.first}"\n${more}`;
      const lock = (...dependencies) =>
        `lockfile_version: '1'\ndependencies:\n${dependencies.join("")}`.replaceAll("\n", end);
      const ship = dependency(
        "  virtual_path: skills/ship\n  package_type: claude_skill\n  deployed_files:\n  - .claude/skills/ship\n",
      );
      const other = dependency("  deployed_files:\n  - .github/prompts/go.prompt.md\n");
      const app = consumer();
      app.write({ "apm.lock.yaml": lock(ship, other), ".claude/skills/ship/SKILL.md": skill("ship") });
      expect(app.ok("add", "--from-lock").stdout).toContain("apm.yml");
      expect([app.locked()[0].sha, app.read("apm.lock.yaml")]).toEqual([pack.first, lock(other)]);
      expect(app.read(".claude/skills/ship/SKILL.md")).toMatch(/Generated by agf.*Do it\./s);
    },
  );
});
