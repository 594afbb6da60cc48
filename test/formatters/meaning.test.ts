import fc from "fast-check";
import { format } from "prettier";
import { expect, test } from "vitest";
import { compareMeaning } from "../../src/syntax/meaning.ts";
import { inLayoutOf } from "../../src/syntax/relayout.ts";

const compare = (path, ours, theirs, syntax?) => compareMeaning(path, Buffer.from(ours), Buffer.from(theirs), syntax);

const PAGE = `---
description: "Use when: a long description needs more than one line of forty columns"
tools: ["Read", "Grep"]
---
Title
=====
Some *emphasis*, __strong text__, a [link](a.md 'title') and \`code\`, in a line that is long enough to be wrapped.
* one
* two
    + nested item

3) third
3) fourth

| a | b |
|---|:-:|
| long cell | \`x\` |

> A quote that is also long enough to be wrapped at forty columns.

***

~~~js
const a = {"b": "c", d: [1,2]}; const f = x => x // Why.
const g = x => x ? 1 : 2
function h() { return someCondition && anotherCondition && yetAnotherCondition }
~~~

~~~markdown
---
title: "One"
---
* An example
~~~

\`\`\`json
{"a":[1,2]}
\`\`\`

\`\`\`sh
if true; then
  echo "a  b"
fi
\`\`\`
`;

test.each([
  {},
  { singleQuote: true, proseWrap: "always", printWidth: 40, semi: false },
  { proseWrap: "never", tabWidth: 4, endOfLine: "crlf", bracketSpacing: false },
  { useTabs: true, arrowParens: "avoid", quoteProps: "preserve" },
])("Prettier with %j changes only the layout", async (options) => {
  const formatted = await format(PAGE, { parser: "markdown", ...options } as never);
  expect([formatted === PAGE, compare("a.md", PAGE, formatted)]).toEqual([false, "same"]);
});

test.each([
  ["a comma", "emphasis*,", "emphasis*"],
  ["a letter's case", "Title", "title"],
  ["emphasis", "*emphasis*", "emphasis"],
  ["a heading's level", "=====", "-----"],
  ["a link", "(a.md", "(./a.md"],
  ["a list's start", "3) third", "4) third"],
  ["an item's depth", "    + nested", "+ nested"],
  ["a new paragraph", ", in a line", ",\n\nin a line"],
  ["a column's alignment", ":-:", "--:"],
  ["indentation in a script", "  echo", "echo"],
  ["a space in a string", "a  b", "a b"],
  ["a number in code", "[1,2]}; const", "[1,3]}; const"],
  ["the order of a list", '"Read", "Grep"', '"Grep", "Read"'],
  ["a comment in the frontmatter", "tools:", "# Why.\ntools:"],
  ["the frontmatter of an example", '"One"', '"One!"'],
  ["an HTML comment", "***", "***\n\n<!-- -->"],
])("%s is content", (_name, old, now) => {
  expect(compare("a.md", PAGE, PAGE.replace(old, now))).toBe("different");
});

test.each([
  ["a.json", '{"a":[1,2]}', '{\n\t"a": [1, 2]\n}\n', "same"],
  ["a.json", '{"a":[1,2]}', '{"a":[1,2,],}', "broken"],
  ["a.json", '{"a":1}', '{"a":1} // Mine.', "different"],
  ["a.json", '{"a":1}', '{"a":"1"}', "different"],
  ["a.toml", 'a = ["b"] # Why.\n', "a=[\n  'b',\n] # Why.\n", "same"],
  ["a.toml", 'a = "b"\n', 'a = "b "\n', "different"],
  ["a.yaml", 'a: ["b"]\n', "a:\n  - 'b'\n", "same"],
  ["a.ts", "f((a + b) * c);", "f(a + b * c);", "different"],
  ["a.ts", "x = (a + b) * c;", "x = a + b * c;", "different"],
  ["a.ts", "f(() => (a, b));", "f(() => a, b);", "different"],
  ["a.ts", "f(() => ({ a }));", "f(() => { a });", "different"],
  ["a.ts", "x = (a || b) as C;", "x = a || b as C;", "different"],
  ["a.sh", "a  b\n", "a b\n", "different"],
  ["a.md", "Costs \\$1.\n", "Costs $1.\n", "different"],
  ["a.md", '---\na: "b: c"\n---\n', "---\na: b: c\n---\n", "broken"],
  ["a.md", "日本語の文章です。\n", "日本語の\n文章です。\n", "same"],
])("%s: %j and %j are %s", (path, ours, theirs, likeness) => {
  expect(compare(path, ours, theirs)).toBe(likeness);
});

test("quotes break a header that its tool reads line by line", () => {
  const page = (glob) => `---\nglobs: ${glob}\n---\n\nText.\n`;
  const likeness = (ours, theirs) => compare("a.mdc", page(ours), page(theirs), { hasPlainHeader: true });
  expect([likeness("src/*.ts", "'src/*.ts'"), likeness("*.ts", '"*.ts"'), likeness("*.ts", "*.js")]).toEqual([
    "broken",
    "broken",
    "different",
  ]);
});

test("any word that is changed in a reformatted text is carried alone", async () => {
  const body = PAGE.slice(PAGE.indexOf("Title"));
  const formatted = await format(body, { parser: "markdown", proseWrap: "always", printWidth: 30 });
  const words = ["Title", "Some", "strong", "two", "nested", "fourth", "cell", "quote", "forty", "echo"];
  fc.assert(
    fc.property(fc.subarray(words), (chosen) => {
      const edit = (text) => chosen.reduce((edited, word) => edited.replace(word, `${word}x more`), text);
      expect(inLayoutOf(body, edit(formatted))).toBe(edit(body));
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("thousands of rewrapped paragraphs keep their layout around an edit", () => {
  const text = (space) => Array.from({ length: 3000 }, (_, at) => `Paragraph${space}number ${at}.\n`).join("\n");
  const edit = (whole) => `${whole.replace("number 1500.", "count 1500.")}\nThe end.\n`;
  expect(inLayoutOf(text(" "), edit(text("\n")))).toBe(edit(text(" ")));
});
