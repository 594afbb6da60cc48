/** Permission rules, ignore lists and model settings come back as they were written, less the reported gaps. */
import fc from "fast-check";
import { expect, it } from "vitest";
import { stringify } from "yaml";
import { patternsOf, permissionOf } from "../../src/read/guards.ts";
import { TARGETS } from "../../targets/index.ts";
import { project } from "../support/project.ts";
import { readBack } from "./support.ts";

const RULES = [
  "Bash(npm test:*)",
  "Bash(git push *)",
  "Bash(make all)",
  "Read(./.env)",
  "Read(secrets/**)",
  "Edit(src/**)",
  "WebFetch(domain:a.test)",
  "WebSearch",
  "mcp__db__query",
];

// `.env` may be a folder as well, so an allow rule for the file alone has no exact form and stays in the tool's file.
const rule = fc
  .record({ list: fc.constantFrom("allow", "ask", "deny"), text: fc.constantFrom(...RULES) })
  .filter(({ list, text }) => list !== "allow" || !text.includes(".env"));
const rules = fc.uniqueArray(rule, { selector: ({ text }) => text, minLength: 1, maxLength: 4 });
const patterns = fc.uniqueArray(fc.constantFrom(".env", "dist/", "*.pem", "/build/**", "a b.txt"), { minLength: 1 });
const model = fc.record(
  { model: fc.constantFrom("m-1", "a/b:c"), effort: fc.constantFrom("low", "high") },
  { requiredKeys: ["model"] },
);

// In an allow rule `src/**` starts at the root, so there it is the same as `/src/**`.
const spelled = (list, text) =>
  `${list} ${text}`
    .replace(/:\*\)$/, " *)")
    .replace("(./", "(")
    .replace(/^(allow \w+\()\/(?=\w+\/)/, "$1");

it.each(TARGETS.map((target) => [target.id, target]))("%s", async (id, target) => {
  const { root } = project({});
  const read = async (specs) => {
    const { loads, gaps } = await readBack(root, target, specs);
    return { items: loads.map(({ item }) => item), gapsOf: (path) => gaps.filter(({ item }) => item.path === path) };
  };
  const pathOf = (name) => `.agnostic-ai/settings/${name}.yaml`;

  const permissions = fc.asyncProperty(rules, async (given) => {
    const { items, gapsOf } = await read(
      given.map(({ list, text }, at) => [pathOf(at), stringify({ permissions: { [list]: [text] } })]),
    );
    const found = items.map(permissionOf).flatMap((pair) => (pair ? spelled(...pair) : []));
    const wanted = given.map(({ list, text }) => spelled(list, text));
    const unreported = wanted.filter((name, at) => !found.includes(name) && gapsOf(pathOf(at)).length === 0);
    expect(unreported, "lost, and not reported").toEqual([]);
    expect(
      found.filter((name) => name.startsWith("allow") && !wanted.includes(name)),
      "widened",
    ).toEqual([]);
  });

  const ignores = fc.asyncProperty(patterns, async (given) => {
    const path = ".agnostic-ai/ignore/list.md";
    const { items, gapsOf } = await read([[path, `${given.join("\n")}\n`]]);
    const found = items.flatMap(({ kind, document }) => (kind === "ignore" ? patternsOf(document.body) : []));
    if (found.length > 0 || gapsOf(path).length === 0) expect([...new Set(found)]).toEqual(given);
  });

  const models = fc.asyncProperty(model, async (given) => {
    const perTool = Object.fromEntries(Object.entries(given).map(([key, value]) => [key, { [id]: value }]));
    const { items, gapsOf } = await read([[pathOf("model"), stringify(perTool)]]);
    const lost = gapsOf(pathOf("model")).map(({ feature }) => feature);
    const kept = Object.entries(given).filter(
      ([key]) => !lost.includes("settings") && !lost.includes(`settings.${key}`),
    );
    expect(items.find(({ name }) => name === "model")?.fields ?? {}).toEqual(Object.fromEntries(kept));
  });

  await fc.assert(permissions, { seed: 5, numRuns: 20 });
  await fc.assert(ignores, { seed: 5, numRuns: 5 });
  await fc.assert(models, { seed: 5, numRuns: 5 });
});
