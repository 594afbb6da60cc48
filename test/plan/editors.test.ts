import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { editJson } from "../../src/plan/edit/json.ts";
import { editToml } from "../../src/plan/edit/toml.ts";
import { planEntries } from "../../src/plan/entries.ts";
import { ValueNode } from "../../src/plan/value-tree.ts";
import { canonical } from "../../src/syntax/data.ts";
import { parseJson } from "../../src/syntax/json.ts";
import { parseToml } from "../../src/syntax/toml.ts";

const RULES = { isSelected: () => true, claimed: [], claimsEqual: false, claimsPlanned: false };
const RUNS = { seed: 7, numRuns: Number(process.env.AGF_RUNS ?? 400) };
const [json, toml] = [
  { parse: parseJson, edit: editJson },
  { parse: parseToml, edit: editToml },
];

/** Takes a text through each set of entries in turn, and checks that it always says what was meant. */
function through({ parse, edit }, first, stages) {
  let [text, records] = [first, []];
  const texts = stages.map((entries) => {
    const root = new ValueNode(parse({ path: "f", text }).data);
    const outputs = entries.map(([mode, at, value]) => ({ mode, at, value, targets: [] }));
    const work = planEntries(root, outputs, records, RULES);
    expect(work.entries.filter(({ state }) => ["edited", "unowned", "orphaned"].includes(state))).toEqual([]);
    [text, records] = [edit(text, [...root.edits()]), work.records];
    expect(canonical(parse({ path: "f", text }).data)).toBe(canonical(root.value));
    return text;
  });
  return texts;
}

const group = (matcher) => ["hooks", "Stop", { where: { matcher } }, "hooks"];
const entriesOf = (version) => [
  ["key", ["model"], `m${version}`],
  ["key", ["servers", "a"], { command: 'x"\\', args: ["1", version], env: version ? { K: "v\n" } : { J: "#" } }],
  ["key", ["servers", "b.c"], version ? { url: "//u" } : { command: "y", list: [{ n: 1 }] }],
  ["key", ["servers", "limit"], version],
  ["key", ["features", "deep", "on"], true],
  ["item", ["allow"], "one"],
  ["item", ["allow"], `two${version}`],
  ["item", ["servers", "old", "args"], "three"],
  ["item", group(null), { command: `stop${version}` }],
  ["item", group(null), { command: "last" }],
  ["item", group("Bash"), { command: "guard", env: { A: "1" } }],
];
const stages = fc.array(
  fc.integer({ min: 0, max: 1 }).chain((version) => fc.subarray(entriesOf(version))),
  { minLength: 1, maxLength: 3 },
);
const oneOf = (...texts) => fc.constantFrom(...texts);
const withLineEnds = (texts) =>
  fc.tuple(texts, fc.boolean()).map(([text, crlf]) => (crlf ? text.replaceAll("\n", "\r\n") : text));

describe("JSON", () => {
  const gap = oneOf("", " ", "\n", "\n  ", "\n\t", "\n\n    ", " // a, ] }\n  ", " /* b, */ ", "\n  // c\n  ");
  const brackets = (open, close, members) =>
    fc.tuple(fc.shuffledSubarray(members), fc.boolean(), gap).chain(([chosen, trailing, last]) =>
      fc.tuple(...chosen.map((member) => fc.tuple(gap, member, oneOf("", "", " ", " /* d */")))).map((parts) => {
        const comma = trailing && parts.length > 0 ? "," : "";
        return `${open}${parts.map((part) => part.join("")).join(",")}${comma}${last}${close}`;
      }),
    );
  const object = (fields) =>
    brackets(
      "{",
      "}",
      Object.entries(fields).map(([name, value]) => value.map((text) => `"${name}": ${text}`)),
    );
  const list = (...members) => brackets("[", "]", members);
  const texts = list(oneOf('"mine"'), oneOf('"one"'), oneOf("1.0"));
  const hooks = list(object({ command: oneOf('"mine"') }));
  const document = object({
    theme: oneOf('"// not a comment"', "1e3"),
    allow: texts,
    servers: object({ old: object({ args: texts }), 7: oneOf("null") }),
    hooks: object({ Stop: list(object({ hooks }), object({ hooks, matcher: oneOf('"Bash"', '"Edit"') })) }),
  });
  const file = fc.tuple(oneOf("", "// head\n"), document, oneOf("", "\n", " // tail")).map((parts) => parts.join(""));

  test("adding entries, changing them and removing them gives back the first bytes", () => {
    fc.assert(
      fc.property(withLineEnds(file), stages, (text, steps) => {
        const texts = through(json, text, [...steps, []]);
        expect(texts.at(-1), JSON.stringify(texts)).toBe(text);
      }),
      RUNS,
    );
  });

  test.each([
    ['{\n\t"a": 1 // why\n}\n', '{\n\t"a": 1, // why\n\t"s": {\n\t\t"x": [\n\t\t\t1\n\t\t]\n\t}\n}\n'],
    ['{\n  "s": {},\n}', '{\n  "s": {\n    "x": [\n      1\n    ]\n  },\n}'],
    ['{"s": {"a": 1}}', '{"s": {"a": 1, "x": [1]}}'],
  ])("a new entry follows the layout of %j", (text, expected) => {
    expect(through(json, text, [[["key", ["s", "x"], [1]]]])).toEqual([expected]);
  });

  test("a comment inside a removed value stays", () => {
    const edit = { path: [], removed: ["b"], replaced: [], added: [] };
    expect(editJson('{\n  "a": 1,\n  "b": { // mine\n  } }', [edit])).toBe('{\n  "a": 1\n  // mine\n }');
  });
});

describe("TOML", () => {
  const allow = oneOf(
    "",
    "allow = []\n",
    "allow = [ 'mine' ] # c\n",
    'allow = [\n  "one", # c\n  "x",\n]\n',
    "allow = [\n  # none\n]\n",
    'allow=["a",\n "b"]\n',
  );
  const servers = oneOf(
    ["", ""],
    ["servers = {}\n", ""],
    ["servers = { old = { args = [] } }\n", ""],
    ["servers = {old.command = 'x', old.n = 1}\n", ""],
    ["servers.old.command = 'x' # why\n", ""],
    ["", "[servers]\n"],
    ["", "[servers] # all\n  old.args = [ 1.0 ]\n\n"],
    ["", '[servers.old]\ncommand = """\n[x]\n"""\n# after\n'],
    ["", "[ servers . 'old' . env ]\nA = 1979-05-27\n\n[other]\n\n[servers]\nz = 0x10\n"],
  );
  const hooks = oneOf(
    ["", ""],
    ["hooks.Stop = [{ hooks = [{ command = 'mine' }] }]\n", ""],
    ["", "[hooks]\nStop = []\n"],
    ["", "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = 'mine'\n\n[[hooks.Stop]]\nmatcher = 'Edit'\n"],
    ["", "\n[[hooks.Stop]]\nmatcher = 'Bash' # c\nhooks = [\n  { command = 'mine' },\n]\n[between]\n[[hooks.Stop]]\n"],
  );
  const file = fc
    .tuple(
      oneOf("", "\n", "# ours\n", "#:schema x\n\n", "ratio = 1.0  \n"),
      allow,
      servers,
      hooks,
      oneOf("", "\n", "# end"),
      fc.boolean(),
    )
    .map(([head, list, [a, b], [c, d], tail, cut]) =>
      (head + list + a + c + b + d + tail).replace(cut ? /\n$/ : /^$/, ""),
    );

  test("adding entries, changing them and removing them gives back the first bytes", () => {
    fc.assert(
      fc.property(withLineEnds(file), stages, (text, steps) => {
        const texts = through(toml, text, [...steps, []]);
        expect(texts.at(-1), JSON.stringify(texts)).toBe(text);
      }),
      RUNS,
    );
  });

  test("a new table gets a header, beside its siblings", () => {
    const text = '[s.old]\nc = "x" # why\n\n[z]\n';
    expect(through(toml, text, [[["key", ["s", "new"], { c: "y", env: { A: "1" } }]]])).toEqual([
      '[s.old]\nc = "x" # why\n\n[s.new]\nc = "y"\n\n[s.new.env]\nA = "1"\n\n[z]\n',
    ]);
  });

  test("a comment beside a removed pair stays", () => {
    const edit = { path: [], removed: ["t"], replaced: [], added: [] };
    expect(editToml("a = 1\n\n[t]\nb = 2 # mine\n", [edit])).toBe("a = 1\n# mine\n");
  });
});
