/** agf's own parsers, on text made of their own syntax: each reads it or refuses it, and reads back what was written. */

import fc from "fast-check";
import { expect, test } from "vitest";
import { callsOfPatch } from "../../src/adapter/payload.ts";
import { parseToolRule, printToolRule } from "../../src/ir/tools.ts";
import { parseRecord, printRecord } from "../../src/plan/records.ts";
import { parseLines } from "../../src/read/parse.ts";
import { SyntaxProblem } from "../../src/syntax/document.ts";
import { parseMarkdownDocument } from "../../src/syntax/frontmatter.ts";
import { expandBraces, globProblem, portableGlob } from "../../src/syntax/globs.ts";
import { LIMITS } from "../../src/syntax/limits.ts";

const soup = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 16 }).map((parts) => parts.join(""));
const holds = (arbitrary, check) => fc.assert(fc.property(arbitrary, check), { seed: 3, numRuns: 3000 });

const header = soup(
  "globs",
  "description",
  "__proto__",
  ": ",
  ":",
  "\n",
  "  ",
  "- ",
  "---",
  '"',
  "'",
  "[",
  "]",
  "{",
  "}",
  ",",
  "*",
  "&a",
  "#",
  "|",
  ">",
  "\\",
  "!",
  "x",
);

test.each([
  ["an .mdc header", parseLines],
  ["loose frontmatter", parseMarkdownDocument],
])("%s is refused at a place, or gives places inside the file and leaves the body whole", (_, parse) => {
  holds(header, (lines) => {
    const file = { path: "a", text: `---\n${lines}\n---\nBody.\n` };
    const isInside = ({ start, end }) => start >= 0 && start <= end && end <= file.text.length;
    try {
      const { data, body, locate } = parse(file);
      expect(body.endsWith("Body.\n") && file.text.endsWith(body)).toBe(true);
      expect(
        Object.keys(data)
          .flatMap((key) => [locate([key]), locate([key], "key")])
          .every(isInside),
      ).toBe(true);
    } catch (thrown) {
      if (!(thrown instanceof SyntaxProblem)) throw thrown;
      expect(isInside(thrown.at)).toBe(true);
    }
  });
});

test("a permission rule that parses prints to one that parses the same", () => {
  holds(
    soup("Bash", "shell", "mcp:", "mcp__", "__", "(", ")", "/", "*", ":", " ", "\n", "a", "constructor"),
    (text) => {
      for (const rule of parseToolRule(text) ?? []) expect(parseToolRule(printToolRule(rule))).toEqual([rule]);
    },
  );
});

test.each(["mcp:(", "mcp:db(query)", "mcp:"])("%s is no rule", (text) => {
  expect(parseToolRule(text)).toBeUndefined();
});

test("a manifest line that parses prints to one that parses the same", () => {
  const field = soup(
    "file",
    "key",
    "item",
    "made",
    "json",
    "toml",
    "-",
    "a",
    ",",
    '["a"]',
    '[{"where":{}}]',
    "[]",
    "[1]",
    "null",
  ).map((text) => text.slice(0, 14));
  const line = fc.tuple(
    field,
    fc.constantFrom("file", "key", "made", "x"),
    field,
    field,
    fc.constantFrom("json", "x"),
    field,
  );
  holds(line, (fields) => {
    const record = parseRecord(fields.join("\t"));
    if (record) expect(parseRecord(printRecord(record))).toEqual(record);
  });
});

test("a glob that is accepted expands within the limit", () => {
  holds(soup("{", "}", ",", "..", "1", "9", "a", "z", "*", "/", "\\", "[", "]", "(", '"', "$"), (pattern) => {
    if (!globProblem(pattern))
      expect(expandBraces(portableGlob(pattern)).length).toBeLessThanOrEqual(LIMITS.globPatterns);
  });
});

test("a patch gives one call for each of its files, whatever their lines hold", () => {
  const line = soup("*** Add File: x", "*** End Patch", "*** Move to: y", "@@", " ", "a");
  const added = fc.record({
    path: fc.constantFrom("a.txt", "my dir/b é.ts", "$(x)"),
    lines: fc.array(line, { minLength: 1, maxLength: 3 }),
  });
  holds(fc.tuple(fc.array(added, { maxLength: 3 }), fc.constantFrom("\n", "\r\n")), ([files, end]) => {
    const parts = files.flatMap(({ path, lines }) => [`*** Add File: ${path}`, ...lines.map((text) => `+${text}`)]);
    const calls = callsOfPatch(["*** Begin Patch", ...parts, "*** End Patch", ""].join(end), false);
    expect(calls.map(({ input }) => input)).toEqual(
      files.map(({ path, lines }) => ({ file_path: path, content: `${lines.join("\n")}\n` })),
    );
  });
});
