import fc from "fast-check";
import { expect, test } from "vitest";
import { textFor } from "../../src/emit/text.ts";
import { cutBody } from "../../src/source/body.ts";
import { SourceFiles } from "../../src/source/files.ts";
import { plainDocument } from "../../src/syntax/frontmatter.ts";
import { emitted } from "../support/emitted.ts";
import { project, scratch, source } from "../support/project.ts";

const more = {
  "docs/style.md": "---\ntitle: Style\n---\nTabs.\n@more.md\n",
  "docs/more.md": "More.",
  "docs/loop.md": "@loop.md\n",
  "docs/my style.md": "Spaces.\n",
  "2024.md": "Old.\n",
  "package.json": "{}\n",
  ".env": "KEY=1",
};

test.each([
  ["A\n\n::target codex\nB\n::end\n\nC\n", "claude", "A\n\nC\n"],
  ["A\n::targets codex claude\nB\n::target codex\nC\n", "claude", "A\nB\n"],
  ["A\n::target\nB\n::end\n", "claude", "A\n"],
  ["```\n::target codex\n```\n", "claude", "```\n::target codex\n```\n"],
  ["\\::target codex\nB\n\\\\::end\n\\::other\n", "claude", "::target codex\nB\n\\::end\n\\::other\n"],
  ["::target claude\n\\::end\n\\::parent\n::end\n", "claude", "::end\n::parent\n"],
  ["A\n::targets-exclude codex, Gemini\nB\n::target-exclude claude\nC\n::end\n", "claude", "A\nB\n"],
  ["A\n::targets-exclude codex, Gemini\nB\n::target-exclude claude\nC\n::end\n", "gemini", "A\nC\n"],
  ["\\::targets-exclude claude\nB\n", "claude", "::targets-exclude claude\nB\n"],
  ["```\n\\::target codex\n```\n", "claude", "```\n\\::target codex\n```\n"],
  ["Build @acme/ui first.\n@docs/style.md\n", "codex", "Build @acme/ui first.\nTabs.\nMore.\n"],
  ["Build @acme/ui first.\n@docs/style.md\n", "gemini", "Build `@acme/ui` first.\nTabs.\nMore.\n"],
  ["@docs/more.md\n@docs/more.md\n", "claude", "More.\n"],
  ["See @docs/more.md, then go.\n", "claude", "See `@docs/more.md`, then go.\n\nMore.\n"],
  ["@docs/my\\ style.md\n", "codex", "Spaces.\n"],
  ["See @docs/my\\ style.md.\n", "claude", "See `@docs/my\\ style.md`.\n\nSpaces.\n"],
  ["@docs/no such.md `@docs/my style.md`\n", "claude", "@docs/no such.md `@docs/my style.md`\n"],
  ["@package.json\n", "codex", "`package.json`:\n\n```json\n{}\n```\n"],
  ["Never read @.env here.\n", "claude", "Never read `@.env` here.\n"],
  ["`@docs/more.md` a@b.c\n```\n@docs/more.md\n```\n", "gemini", "`@docs/more.md` a@b.c\n```\n@docs/more.md\n```\n"],
  ["~~~py\n@cache\n~~~\n", "gemini", "```py\n@cache\n```\n"],
  ["<!-- ask @docs/more.md -->\n", "gemini", "<!-- ask `@docs/more.md` -->\n"],
  [
    "Use {{$SKILL:ship}}, {{$AGENT:r}} and {{$SKILLS_DIR}}; {{x}}.\n",
    "codex",
    "Use $ship, the r agent and .agents/skills; {{x}}.\n",
  ],
])("%j for %s", async (text, target, expected) => {
  const { files, problems } = await emitted([target], { "AGNOSTIC_AI.md": text }, { more });
  expect([Object.values(files), problems]).toEqual([[expected], []]);
});

test.each(["@docs/my style.md", '@"docs/my style.md"', "See @'docs/more.md' first.", "@2024.md"])(
  "%s names a file and is no import",
  async (line) => {
    const { files, problems } = await emitted(["claude"], { "AGNOSTIC_AI.md": `${line}\n` }, { more });
    expect([Object.values(files), problems]).toEqual([[`${line}\n`], [expect.stringMatching(/^AGF307 /)]]);
  },
);

test("an import cycle, and an import from outside, are errors", async () => {
  const { problems } = await emitted(
    ["claude"],
    { "AGNOSTIC_AI.md": "@docs/loop.md\n@out.md\n" },
    { more: { ...more, "out.md": "-> /etc/passwd" } },
  );
  expect(problems).toEqual(["AGF308 docs/loop.md:1:1", "AGF024 out.md"]);
});

test.each([
  ["passthrough", "A\n@docs/more.md\n", ["AGF202 codex instructions.imports"]],
  ["strip", "A\n", []],
])("resolve-imports: %s", async (mode, forCodex, losses) => {
  const result = await emitted(
    ["claude", "codex"],
    { "AGNOSTIC_AI.md": "A\n@docs/more.md\n" },
    { more, config: `sync:\n  resolve-imports: ${mode}\n` },
  );
  expect([result.files, result.losses]).toEqual([{ "AGENTS.md": forCodex, "CLAUDE.md": "A\n@docs/more.md\n" }, losses]);
});

test("whatever the fences, a target gets exactly the lines that are meant for it", () => {
  const files = new SourceFiles(scratch());
  const line = fc.constantFrom(
    "::target claude",
    "::target codex",
    "::targets claude codex",
    "::end",
    "",
    "text",
    "# Title",
    "- @item",
  );
  const property = fc.property(fc.array(line, { maxLength: 14 }), (lines) => {
    const numbered = lines.map((text, index) => (/^(?:::|$)/.test(text) ? text : `${text} ${index}`));
    const draft = {
      kind: "rule",
      name: "a",
      layer: "project",
      assets: [],
      document: plainDocument({ path: "a.md", text: numbered.join("\n") }),
    };
    let open = true;
    const expected = numbered.filter((text) => {
      if (text.startsWith("::")) open = text === "::end" || text.includes("claude");
      return open && /^[^:]/.test(text);
    });
    const got = textFor(cutBody(files, draft, { imports: true, inline: true }), "claude");
    expect(got.split("\n").filter(Boolean)).toEqual(expected);
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

test("an import that is passed through keeps the escape of its space", () => {
  const specs = source(
    ["claude"],
    { "AGNOSTIC_AI.md": "@docs/my\\ style.md\n" },
    "sync: { resolve-imports: passthrough }\n",
  );
  const app = project({ ...specs, "docs/my style.md": "Spaces.\n" });
  expect([app.agf("compile").code, app.read("CLAUDE.md").split("\n").at(-2)]).toEqual([0, "@docs/my\\ style.md"]);
});
