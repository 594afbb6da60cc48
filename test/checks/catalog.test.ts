import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CATALOG, explainCode } from "../../src/checks/catalog.ts";
import { RULES } from "../../src/checks/rules/index.ts";
import { groupBy } from "../../src/syntax/data.ts";
import { REPOSITORY } from "../support/project.ts";
import { EXAMPLES, GLOBAL, sideOf, TRACKED } from "./examples.ts";

function matchesIn(folder, pattern) {
  const names = readdirSync(join(REPOSITORY, folder), { recursive: true, encoding: "utf8" }).filter((name) =>
    name.endsWith(".ts"),
  );
  return names.flatMap((name) =>
    [...readFileSync(join(REPOSITORY, folder, name), "utf8").matchAll(pattern)].map((match) => match[1]),
  );
}

test("every code that agf can print is in the catalog", () => {
  const codes = ["src", "targets"].flatMap((folder) => matchesIn(folder, /"((?:AGF|LINT)\d{3})"/g));
  expect(codes.length).toBeGreaterThan(100);
  expect([...new Set(codes)].filter((code) => !explainCode(code))).toEqual([]);
});

test("a code is found by its number or its name, and no name is taken twice", () => {
  for (const entry of CATALOG)
    expect([explainCode(entry.code.toLowerCase()), explainCode(entry.name)]).toEqual([entry, entry]);
  expect(explainCode("constructor")).toBeUndefined();
});

test("every rule has a table of cases", () => {
  const tested = matchesIn("test/checks", /^rule\("(\w+)"/gm);
  expect(RULES.map(({ code }) => code).filter((code) => !tested.includes(code))).toEqual([]);
});

function filesText(files) {
  const blocks = Object.entries(files).map(([path, text]) => {
    const [fence, language] = [text.includes("```") ? "````" : "```", path.split(".").at(-1).replace("mdc", "md")];
    const shown = text.replaceAll("\n ×", "⏎ ×").replace(/ +$/gm, "").trimEnd();
    return shown === "" ? `\`${path}\`, empty\n` : `\`${path}\`\n\n${fence}${language}\n${shown}\n${fence}\n`;
  });
  return blocks.join("\nand ");
}

/** Files that both sides have are shown once. */
function exampleText(code) {
  if (!EXAMPLES[code]) return [];
  const [bad, good] = [sideOf(EXAMPLES[code], "bad"), sideOf(EXAMPLES[code], "good")];
  const part = (files, isShared) =>
    filesText(Object.fromEntries(Object.entries(files).filter(([path]) => (bad[path] === good[path]) === isShared)));
  const without = (files, other) =>
    part(files, false) ||
    `no ${Object.keys(other)
      .filter((path) => !(path in files))
      .map((path) => `\`${path}\``)}\n`;
  const where = GLOBAL[code] ? ", in your home folder" : TRACKED[code] ? ", tracked by git" : "";
  const shared = part(bad, true);
  return [...(shared ? [`Given ${shared}`] : []), `Bad${where}: ${without(bad, good)}`, `Good: ${without(good, bad)}`];
}

test("the rule reference is generated from the catalog and the examples", async () => {
  const FIXES = { safe: " Fixed by `--fix`.", unsafe: " Fixed by `--fix-unsafe`.", none: "" };
  const families = [...groupBy(CATALOG, ({ family }) => family)].flatMap(([family, entries]) => [
    `## ${family}\n`,
    ...entries.flatMap(({ code, name, severity, certainty, basis, fix, meaning, remedy }) => [
      `### ${code} \`${name}\`\n`,
      `Level: ${severity}, ${certainty}${certainty === "LOW" ? " (`--pedantic`)" : ""}, ${basis}.${FIXES[fix]}\n`,
      `${meaning} ${remedy}\n`,
      ...exampleText(code),
    ]),
  ]);
  const intro = [
    "<!-- Generated from src/checks/catalog.ts and test/checks/examples.ts. To update: npx vitest run -u test/checks/catalog.test.ts -->\n",
    "# Codes\n",
    "Every code that agf prints. `agf explain <code>` shows one, and [lint.md](lint.md) says how to set severities and suppress findings.",
    "The level is the usual severity, the certainty, and the basis: `docs` for documented or measured behaviour, `rec` for a recommendation.",
    "A fix is offered only where the right edit is evident.",
    "Each lint rule has a bad and a good example, which a test runs. In them, `⟨text ×3⟩` stands for three copies of the text.\n",
  ];
  await expect([...intro, ...families].join("\n")).toMatchFileSnapshot("../../docs/rules.md");
});
