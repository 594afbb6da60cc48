import fc from "fast-check";
import { expect, test } from "vitest";
import { Prose } from "../../src/checks/queries/prose.ts";
import { plainDocument } from "../../src/syntax/frontmatter.ts";
import { linksIn, parseBody, rangeAt, rangesOf } from "../../src/syntax/markdown.ts";

const LINES = [
  "",
  "",
  "X",
  "# X",
  "- X",
  "  X",
  "    X",
  "> X",
  "`X` X",
  "X ` X",
  "``X`` X",
  "\\`X`",
  "```",
  "````",
  "  ```",
  "~~~",
  "- ```",
  "> ```",
];

test("parsing piece by piece finds the code that parsing the whole text does", () => {
  const property = fc.property(fc.array(fc.constantFrom(...LINES), { maxLength: 12 }), (lines) => {
    const text = lines.join("\n");
    const [prose, code] = [
      new Prose(plainDocument({ path: "a.md", text })),
      rangesOf(parseBody(text), ["code", "inlineCode"]),
    ];
    const marks = [...text.matchAll(/X/g)].map(({ index }) => index);
    expect(marks.map((at) => prose.zoneAt(at) !== "prose")).toEqual(marks.map((at) => rangeAt(code, at) !== undefined));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a block too long to parse whole keeps its code, its comments and the text after them", () => {
  const lines = "a `b` c\n".repeat(3000);
  const text = `One\n\`\`\`\n${lines}CODE\n\`\`\`\n${lines}\`SPAN\`\n<!--\n${lines}NOTE\n-->\nTEXT`;
  const prose = new Prose(plainDocument({ path: "a.md", text }));
  const zones = ["CODE", "SPAN", "NOTE", "TEXT"].map((word) => prose.zoneAt(text.indexOf(word)));
  expect(zones).toEqual(["block", "span", "comment", "prose"]);
});

test("links are found after the frontmatter and outside code, with their lines", () => {
  const text = "---\na: b\n\nc: '[a](no.md)'\n---\n[a](a.md) `[a](no.md)`\n\n```\n\n[a](no.md)\n```\n\n[b]: b.md\n";
  for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`])
    expect(linksIn(saved)).toEqual([
      { destination: "a.md", line: 6 },
      { destination: "b.md", line: 13 },
    ]);
});
