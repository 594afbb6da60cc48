/** Each folder of fixtures/compile is compiled by the built CLI. `vitest -u` rewrites what is expected. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, REPOSITORY, readTree } from "../support/project.ts";

const FIXTURES = join(REPOSITORY, "fixtures/compile");

test.each(readdirSync(FIXTURES))("%s", async (name) => {
  const input = readTree(join(FIXTURES, name, "input"));
  const copy = project(input);
  const run = copy.agf("compile");
  const tree = copy.tree();
  const written = Object.entries(tree).filter(
    ([path, text]) => text !== input[path] && !path.startsWith(".agnostic-ai/"),
  );
  const report = [["stderr", run.stderr], ["stdout", run.stdout], ...written].map(
    ([title, text]) => `==> ${title}\n${text}`,
  );
  await expect(report.join("\n")).toMatchFileSnapshot(join(FIXTURES, name, "expected.txt"));

  expect(run.code).toBe(0);

  // The second run has nothing to do: with the cache, and without it, where the planner must find each file current.
  const apartFromState = (files) => Object.entries(files).filter(([path]) => !/\.sync-state$|\/\.cache\//.test(path));
  for (const hasCache of [true, false]) {
    if (!hasCache) copy.remove(".agnostic-ai/.cache");
    const [check, again] = [copy.agf("compile", "--check"), copy.agf("compile")];
    expect([check.code, again.code]).toEqual([0, 0]);
    expect(again.stdout).toMatch(/^Compiled for [^:]+: \d+ unchanged\..*\n$/);
    expect(apartFromState(copy.tree())).toEqual(apartFromState(tree));
  }
});
