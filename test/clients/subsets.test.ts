/**
 * Where an item goes depends on which tools are on, so each choice of them is a layout of its own.
 * Set AGF_ALL_COMBINATIONS=1 to probe all 30.
 */
import { expect, test, vi } from "vitest";
import { build } from "../../src/modes/index.ts";
import { probe } from "../../src/verify/probe.ts";
import { FIVE, project, source } from "../support/project.ts";
import { exceptions, PATH, SPECS } from "./delivery.ts";
import { CLIENTS } from "./support.ts";

const ALL = Array.from({ length: 2 ** FIVE.length }, (_, bits) => FIVE.filter((_, index) => bits & (1 << index)));
const PROBED = ALL.filter((set) => set.some((id) => CLIENTS.includes(id)));

/** Which of each three tools a set has. */
const patternsOf = (set) =>
  ALL.filter(({ length }) => length === 3).map((three) => three.map((id) => `${id}=${set.includes(id)}`).join());

/** A few sets in which any three tools are on and off in every way. */
function coveringSets() {
  const missing = new Set(PROBED.flatMap(patternsOf));
  const gain = (set) => patternsOf(set).filter((pattern) => missing.has(pattern)).length;
  const chosen = [];
  while (missing.size > 0) {
    chosen.push(PROBED.reduceRight((best, set) => (gain(set) > gain(best) ? set : best)));
    for (const pattern of patternsOf(chosen.at(-1))) missing.delete(pattern);
  }
  return chosen;
}

const subsets = (process.env.AGF_ALL_COMBINATIONS ? PROBED : coveringSets()).map((set) => [set.join(", "), set]);

test.each(subsets)("each item arrives exactly once with %s", async (_, targets) => {
  vi.stubEnv("PATH", PATH);
  const app = project(source(targets, SPECS));
  app.agf("compile");
  const report = await probe(await build({ cwd: app.root }), {
    targets,
    timeoutMs: 120_000,
  });
  const probed = report.clients.filter(({ status }) => status === "probed").map(({ target }) => target);
  expect(probed).toEqual(targets.filter((id) => CLIENTS.includes(id)));
  expect(report.items).toHaveLength(Object.keys(SPECS).length);
  expect(exceptions(report)).toEqual([]);
});
