import { expect, test } from "vitest";
import { ruleHeading } from "../../src/emit/marker.ts";
import { compile } from "../../src/modes/index.ts";
import { linkTargetsIn } from "../../src/syntax/link-targets.ts";
import { FIVE, project, source } from "../support/project.ts";

async function compiled(specs, more = {}, config = "") {
  const p = project({ ...source(FIVE, specs, config), "docs/my api.md": "", "web/a.ts": "", ...more });
  const { diagnostics } = await compile({ cwd: p.root });
  return { ...p, diagnostics, links: (path) => linkTargetsIn(p.read(path)) };
}

test("a link leads to the same file from each copy", async () => {
  const p = await compiled({
    "rules/all.md":
      "See [a](../../docs/my%20api.md#top), [b](mdc:web/a.ts) and ![c](<../../docs/my api.md>).\n\n[d]: ../../docs/\n",
    "rules/web/ui.md": "See [a](../../../web/a.ts) and [b](mdc:web/a.ts).\n",
  });
  expect(p.links("AGENTS.md")).toEqual(["docs/my%20api.md#top", "web/a.ts", "docs/my%20api.md", "docs/"]);
  expect(p.links("web/AGENTS.md")).toEqual(["a.ts", "a.ts"]);
  expect(p.links(".claude/rules/ui.md")).toEqual(["../../web/a.ts", "../../web/a.ts"]);
});

test("a hand edit of a line goes back to the source with the link as the source spells it", async () => {
  const p = await compiled({ "rules/all.md": "See [a](../../web/a.ts) first.\n" });
  p.write({ "AGENTS.md": p.read("AGENTS.md").replace("first", "always") });
  expect(p.agf("adopt", "--apply").code).toBe(0);
  expect(p.read(".agnostic-ai/rules/all.md")).toBe("See [a](../../web/a.ts) always.\n");
});

test("Cursor keeps its own `mdc:` links", async () => {
  const p = await compiled({ "rules/ts.md": "---\nglobs: '*.ts'\n---\nSee [b](mdc:web/a.ts).\n" });
  expect([p.links(".cursor/rules/ts.mdc"), p.links(".agents/guides/ts.md")]).toEqual([
    ["mdc:web/a.ts"],
    ["../../web/a.ts"],
  ]);
});

test("code, addresses, and links that were written for the output stay as they are", async () => {
  const text =
    "[a](web/a.ts) [b](https://example.com/x) [c](#top) [d](/web/a.ts) [e](../sibling/x.md) `[f](../web/a.ts)`\n\n```md\n[g](../web/a.ts)\n```\n";
  const p = await compiled({ "AGNOSTIC_AI.md": `${text}[h](../web/a.ts)\n` });
  expect(p.read("AGENTS.md")).toContain(`${text}[h](web/a.ts)\n`);
});

test("a skill's links are rebased unless they stay among the skills, and its other files are reported", async () => {
  const files = {
    "skills/ship/SKILL.md": "---\ndescription: Ship.\n---\n[a](notes.md) [b](../other/SKILL.md) [c](../../web/a.ts)\n",
    "skills/ship/notes.md": "[c](../../web/a.ts)\n",
  };
  const p = await compiled({}, files, "sources: { skills: skills }\n");
  expect(p.links(".claude/skills/ship/SKILL.md")).toEqual(["notes.md", "../other/SKILL.md", "../../../web/a.ts"]);
  expect(p.diagnostics.filter(({ code }) => code === "AGF213").map(({ at }) => at.file.path)).toEqual([
    "skills/ship/notes.md",
  ]);
});

test("broken Markdown does not hide the links after it", () => {
  const noise = ["`", "](", "[a]: <", "``` `\n"].map((text) => `${text.repeat(20_000)} \n\n`).join("");
  expect(linkTargetsIn(`x${noise}[a](last.md)\n`).at(-1)).toBe("last.md");
});

test.each([
  ["rules/error-handling.md", "## Error handling\n\n"],
  [".github/instructions/10_api_style.instructions.md", "## Api style\n\n"],
  ["web/AGENTS.md", ""],
])("the heading for %s is %j", (path, heading) => {
  expect(ruleHeading(path)).toBe(heading);
});
