/** Emitting a source for a tool and reading the files back gives the source again, less exactly the reported gaps. */
import fc from "fast-check";
import { expect, it } from "vitest";
import { stringify } from "yaml";
import { SPEC_KINDS } from "../../src/ir/kinds.ts";
import { comparableValue } from "../../src/read/merge/fields.ts";
import { reachOf } from "../../src/read/rule.ts";
import type { Fields } from "../../src/syntax/data.ts";
import { TARGETS } from "../../targets/index.ts";
import { project } from "../support/project.ts";
import { readBack } from "./support.ts";

const words = fc.constantFrom(
  "Ship",
  "it:",
  "a,b",
  '"q"',
  "it's",
  "#1",
  "C:\\Users",
  "é",
  "[x]",
  "{y}",
  "'''",
  "true",
  "*",
);
const sentence = fc.array(words, { maxLength: 5 }).map((more) => ["Do", ...more, "now"].join(" "));
const body = fc
  .array(fc.oneof(sentence, fc.constantFrom("## Part", "- item", '```\n"""\n\n\\n\n```', "---")), { maxLength: 3 })
  .map((blocks) => `${["# Title", ...blocks].join("\n\n")}\n`);
const some = (...values) => fc.uniqueArray(fc.constantFrom(...values), { minLength: 1 });
const optional = (model, requiredKeys: string[] = []) => fc.record(model, { requiredKeys });
const yes = fc.constant(true);

const FIELDS = {
  rule: fc.oneof(
    fc.constant({}),
    optional({ globs: some("*.ts", "src/**", "db/*.{ts,js}") }, ["globs"]),
    fc.constant({ scope: "api" }),
    optional({ alwaysApply: fc.constant(false), description: sentence }, ["alwaysApply"]),
  ),
  skill: optional(
    { description: sentence, "argument-hint": sentence, license: fc.constant("MIT"), "disable-model-invocation": yes },
    ["description"],
  ),
  command: optional({ description: sentence, "argument-hint": sentence }, ["description"]),
  agent: optional(
    {
      description: sentence,
      tools: some("Read", "Bash", "mcp__db__query"),
      color: fc.constant("red"),
      maxTurns: fc.integer({ min: 1, max: 9 }),
    },
    ["description"],
  ),
  mcp: fc.oneof(
    optional(
      {
        command: fc.constant("db"),
        args: fc.array(sentence, { minLength: 1, maxLength: 2 }),
        env: fc.constantFrom({ MODE: "ci" }, { URL: "${URL}" }),
        timeout: fc.constant(5000),
      },
      ["command"],
    ),
    optional(
      {
        type: fc.constant("http"),
        url: fc.constant("https://a.test/mcp"),
        headers: fc.constant({ Authorization: "Bearer ${T}" }),
      },
      ["type", "url"],
    ),
  ),
  hook: fc.oneof(
    optional({ event: fc.constantFrom("SessionStart", "Stop"), timeout: fc.constant(20) }, ["event"]),
    optional({ event: fc.constantFrom("PreToolUse", "PostToolUse"), matcher: fc.constant("Bash") }, ["event"]),
  ),
};

const specs = fc
  .array(
    fc.oneof(...Object.entries(FIELDS).map(([kind, fields]) => fc.record({ kind: fc.constant(kind), fields, body }))),
    { minLength: 1, maxLength: 6 },
  )
  .map((list) =>
    list.map(({ kind, fields, body: text }, at) => {
      const { folder, format } = SPEC_KINDS[kind];
      const own = kind === "hook" ? { ...(fields as object), command: `echo item${at}` } : fields;
      const path = `.agnostic-ai/${folder}/item${at}.${format === "yaml" ? "yaml" : "md"}`;
      return {
        kind,
        name: `item${at}`,
        path,
        fields: own as Fields,
        body: format === "yaml" ? "" : `${text}\nitem${at}\n`,
      };
    }),
  );

function filesOf(instructions, given) {
  return [
    [".agnostic-ai/AGNOSTIC_AI.md", instructions],
    ...given.map(({ path, fields, body }) => [
      path,
      body ? `---\n${stringify(fields)}\n# end\n---\n${body}`.replace("{}\n", "") : stringify(fields),
    ]),
  ];
}

/** What differs between a spec and its reading: `item`, `body`, `reach` or fields. */
function differences({ kind, name, fields, body }, loads) {
  const isIt = ({ item }) =>
    `${item.name} ${item.fields.command} ${item.document.body}`.includes(name) && !item.document.body.includes("ROOT");
  const load = loads.find(isIt);
  if (!load) return ["item"];
  const { item, when, globs } = load;
  const text = item.document.body === body ? [] : ["body"];
  if (kind === "rule")
    return JSON.stringify({ when, globs }) === JSON.stringify(reachOf(fields)) ? text : [...text, "reach"];
  // A skill that only the user can start, and a command, are two forms of one thing.
  const read = { ...item.fields, "disable-model-invocation": kind === "skill" && when === "manual" };
  const keys = [...new Set([...Object.keys(fields), ...Object.keys(read)])];
  return [
    ...text,
    ...keys.filter((key) => comparableValue(kind, key, fields[key]) !== comparableValue(kind, key, read[key])),
  ];
}

it.each(TARGETS.map((target) => [target.id, target]))("%s", async (_, target) => {
  const { root } = project({ "api/a.ts": "" });
  const property = fc.asyncProperty(body, specs, async (text, given) => {
    const instructions = `${text}\nROOT\n`;
    const { loads, gaps } = await readBack(root, target, filesOf(instructions, given));
    expect(loads.map(({ item }) => item.document.body).filter((read) => read.includes("ROOT"))).toEqual([instructions]);
    for (const spec of given) {
      const own = gaps.filter(({ item }) => item.path === spec.path);
      const features = own.map(({ feature }) => feature.split(".")[1]);
      const differing = differences(spec, loads);
      const isExplained = (part) =>
        part in spec.fields
          ? features.some((feature) => feature === part || !(feature in spec.fields))
          : own.length > 0;
      expect(
        differing.filter((part) => !isExplained(part)),
        `unreported in ${spec.path}`,
      ).toEqual([]);
      if (own.some(({ code, feature }) => code === "AGF201" && feature === spec.kind))
        expect(differing).toEqual(["item"]);
      const dropped = own
        .filter(({ loss }) => /^it has no .* so that field has no effect$/.test(loss))
        .map(({ feature }) => feature.split(".")[1]);
      if (!differing.includes("item"))
        expect(differing, "reported, yet not lost").toEqual(expect.arrayContaining(dropped));
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 40 });
});
