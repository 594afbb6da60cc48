import { describe, expect, test } from "vitest";
import { json } from "../checks/harness.ts";
import { project } from "../support/project.ts";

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
