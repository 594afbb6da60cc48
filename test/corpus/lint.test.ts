import { expect, test } from "vitest";
import { groupBy } from "../../src/syntax/data.ts";
import { corpusNames, corpusProject } from "../support/corpus.ts";

/** Each was read, and is a fault of the project. Missing paths are left out, since a tarball has only the agent files. */
const ERRORS = {
  "E5presso--spakky-framework": { AGF001: 1 },
  "MCLifeLeader--Blazor-Chat-App": { AGF120: 1 },
  "sampleXbro--agentsbridge": { AGF001: 1, AGF033: 6, AGF701: 2, AGF702: 2, AGF708: 3 },
  "themoment-team--datagsm-server": { AGF033: 1, AGF702: 2 },
};

/** Faults of a misplaced file, which show once a fix has moved it to where it is read. */
const UNCOVERED = { "FlourishHealth--terreno": ["AGF014"] };

const errorsOf = (findings) => findings.filter(({ severity, code }) => severity === "error" && code !== "AGF004");

test.each(corpusNames())("%s has its known errors, and every fix leaves it no worse", (name) => {
  const copy = corpusProject(name);
  const errors = errorsOf(copy.agf("lint", "--json").json().findings);
  const counts = [...groupBy(errors, ({ code }) => code)].map(([code, same]) => [code, same.length]);
  expect(Object.fromEntries(counts)).toEqual(ERRORS[name] ?? {});

  const { findings, diagnostics } = copy.agf("lint", "--fix-unsafe", "--json").json();
  const added = errorsOf(findings).filter(({ code }) => !errors.some((old) => old.code === code));
  expect([diagnostics, added.map(({ code }) => code)]).toEqual([[], UNCOVERED[name] ?? []]);
  expect(copy.agf("lint", "--fix-unsafe", "--json").json()).toMatchObject({ findings, fixed: [] });
});

test("a real source validates", () => {
  expect(corpusProject("phel-lang--phel-lang").agf("validate")).toMatchObject({
    code: 0,
    stdout: "loaded 41 entries. ok.\n",
  });
});
