import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { SyntaxProblem } from "../../src/syntax/document.ts";
import { parseMarkdownDocument, printYaml, withFrontmatter } from "../../src/syntax/frontmatter.ts";
import { decodeText, positionAt } from "../../src/syntax/text.ts";
import { parseToml, printTomlPairs } from "../../src/syntax/toml.ts";
import { parseYaml } from "../../src/syntax/yaml.ts";

const file = (text) => ({ path: "a.md", text });
const lineOf = ({ file, start }) => positionAt(file, start).line;

describe("loose YAML reads as meant", () => {
  test.each([
    ["globs: *.ts", { globs: "*.ts" }],
    ["globs: **/*.ts,docs/** # both", { globs: "**/*.ts,docs/**" }],
    ["globs: {a,b}/**", { globs: "{a,b}/**" }],
    ["globs: !vendor/**", { globs: "!vendor/**" }],
    ["globs: [**/*.ts, src/*.{js,jsx}]", { globs: ["**/*.ts", "src/*.{js,jsx}"] }],
    ['globs: "a/**", "b/**"', { globs: ["a/**", "b/**"] }],
    ["globs:\n  - **/x\n  - y", { globs: ["**/x", "y"] }],
    ["description: Ship it: tag and push", { description: "Ship it: tag and push" }],
    ["description: Use when:\n  asked to: ship\nname: a", { description: "Use when: asked to: ship", name: "a" }],
    ['description: "Fast" builds', { description: '"Fast" builds' }],
    ['description: "Say "hi" first"', { description: 'Say "hi" first' }],
    ['description: "Lives in C:\\Users\\me"', { description: "Lives in C:\\Users\\me" }],
    ["description: Fix issue #12 first # a note", { description: "Fix issue #12 first" }],
    ["timeout: 5 #10 before", { timeout: 5 }],
    ['cwd: "C:\\new\\table"', { cwd: "C:\\new\\table" }],
    ['cwd: "C:\\\\new"', { cwd: "C:\\new" }],
    ["description: `x` and @y", { description: "`x` and @y" }],
    ["argument-hint: [tag]", { "argument-hint": "[tag]" }],
    ["argument-hint:\n  [a long tag]", { "argument-hint": "[a long tag]" }],
    [
      "argument-hint:\n  [\n    a long\n    tag,\n    more,\n  ]\nb: 1",
      { "argument-hint": "[a long tag, more]", b: 1 },
    ],
    ["argument-hint: [a] [b]", { "argument-hint": "[a] [b]" }],
    ["command: [ -f x ] && echo y", { command: "[ -f x ] && echo y" }],
    ["a: 1\na: 2", { a: 2 }],
    ["env:\n  MODE: !literal production", { env: { MODE: "production" } }],
    ["base: &b\n  x: 1\nuse:\n  <<: *b", { base: { x: 1 }, use: { x: 1 } }],
    [
      "description:\n  \"Use it.\n  EXAMPLES: 'a', 'b\n  c'.\"\ng: *.ts",
      { description: "Use it. EXAMPLES: 'a', 'b c'.", g: "*.ts" },
    ],
    ["description:\n  'Use it.\n  When: a: b\n  - *.ts\n  too'", { description: "Use it. When: a: b - *.ts too" }],
    ["description: # Why.\n  Use it\n  - `a` too", { description: "Use it - `a` too" }],
    ['env:\n  "A": x\n  B: *.ts', { env: { A: "x", B: "*.ts" } }],
    ["text: |\n  globs: *.ts\n  a: b: c", { text: "globs: *.ts\na: b: c\n" }],
  ])("%j", (text, data) => {
    expect(parseYaml(file(`${text}\n`)).data).toEqual(data);
  });

  test("a repaired value keeps the places of the others", () => {
    const document = parseYaml(file("description: a: b\n  c\nglobs: *.ts\nname: x\n"));
    expect([["description"], ["globs"], ["name"]].map((path) => lineOf(document.locate(path)))).toEqual([1, 3, 4]);
    expect(document.repairs.map(({ strict }) => strict)).toEqual(['"a: b c"', '"*.ts"']);
  });
});

test.each([
  ['name: a\ndescription: "never closed', 2],
  ["tools: [Read, Grep", 1],
  ["a:\n  b: 1\n  b: 2", 3],
  ["a:\n\tb: 1", 2],
  ["- a list", 1],
  ["a: &a\n  b: *a", 2],
  [`a: ${"[".repeat(100)}${"]".repeat(100)}`, 1],
  [
    `a0: &a0 [x]\n${Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`).join("\n")}`,
    2,
  ],
])("%j is refused at its line", (text, line) => {
  const problem = (() => {
    try {
      return parseYaml(file(`${text}\n`));
    } catch (thrown) {
      return thrown;
    }
  })();
  expect(problem).toBeInstanceOf(SyntaxProblem);
  expect(lineOf(problem.at)).toBe(line);
});

test("a BOM and any line ends give the same document", () => {
  const text = "---\nname: a\n---\n\nOne.\nTwo.\n";
  for (const saved of [`\ufeff${text}`, text.replaceAll("\n", "\r\n"), text.replaceAll("\n", "\r"), `\n${text}`]) {
    expect(parseMarkdownDocument(file(decodeText(Buffer.from(saved))))).toMatchObject({
      data: { name: "a" },
      body: "One.\nTwo.\n",
    });
  }
});

const hostile = fc
  .array(
    fc.oneof(
      fc.fullUnicodeString({ maxLength: 3 }),
      fc.constantFrom(...'"""|\\|\n|---|: |#|\'|"|yes|null|1.0| |*|\r|\u007f|\u2028'.split("|")),
    ),
    { maxLength: 8 },
  )
  .map((parts) => parts.join(""));
const fields = fc.dictionary(
  fc.constantFrom("name", "tools", "x y", "on"),
  fc.oneof(
    hostile,
    fc.array(hostile),
    fc.boolean(),
    fc.record({ inner: hostile, rows: fc.array(fc.oneof(fc.array(hostile), fc.record({ a: hostile, b: hostile }))) }),
  ),
);

test("any text written into frontmatter stays text", () => {
  const property = fc.property(fields, hostile, (data, text) => {
    const body = text.replaceAll("\r", "").replace(/^\n+/, "");
    expect(parse(printYaml(data)) ?? {}).toEqual(data);
    expect(parseMarkdownDocument(file(withFrontmatter(printYaml(data), body)))).toMatchObject({ data, body });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("any text written into TOML stays text", () => {
  const property = fc.property(fields, (data) => {
    expect(parseToml(file(printTomlPairs(data))).data).toEqual(data);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a TOML table with no header of its own stands at the first header that makes it", () => {
  expect(lineOf(parseToml(file("a = 1\n\n[profiles.x]\nb = 2\n[profiles.y]\n")).locate(["profiles"], "key"))).toBe(3);
});

test("a merge conflict is named as one", () => {
  const text = "version: 1\n<<<<<<< HEAD\ntargets: [claude]\n=======\ntargets: [codex]\n>>>>>>> other\n";
  expect(() => parseYaml({ path: "agnostic-ai.yaml", text })).toThrow(/unresolved merge conflict/);
});
