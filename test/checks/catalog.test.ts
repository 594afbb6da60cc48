import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CATALOG, explainCode } from "../../src/checks/catalog.ts";
import { RULES } from "../../src/checks/rules/index.ts";
import { groupBy } from "../../src/syntax/data.ts";
import { REPOSITORY } from "../support/project.ts";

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

test("the rule reference is generated from the catalog", async () => {
  const FIXES = { safe: "`--fix`", unsafe: "`--fix-unsafe`", none: "" };
  const families = [...groupBy(CATALOG, ({ family }) => family)].map(([family, entries]) => {
    const rows = entries.map(({ code, name, severity, certainty, basis, fix, meaning, remedy }) =>
      ["", `${code} \`${name}\``, `${severity}, ${certainty}, ${basis}`, meaning, remedy, FIXES[fix], ""]
        .map((cell) => cell.replaceAll("|", "\\|"))
        .join(" | ")
        .trim(),
    );
    return `## ${family}\n\n| Code | Level | Meaning | What to do | Fixed by |\n| --- | --- | --- | --- | --- |\n${rows.join("\n")}\n`;
  });
  const intro = [
    "<!-- Generated from src/checks/catalog. To update: npx vitest run -u test/checks/catalog.test.ts -->\n",
    "# Codes\n",
    "Every code that agf prints. `agf explain <code>` shows one, and [lint.md](lint.md) says how to set severities and suppress findings.",
    "The level is the usual severity, the certainty, and the basis: `docs` for documented or measured behaviour, `rec` for a recommendation.",
    "A fix is offered only where the right edit is evident.\n",
  ];
  await expect([...intro, ...families].join("\n")).toMatchFileSnapshot("../../docs/rules.md");
});
