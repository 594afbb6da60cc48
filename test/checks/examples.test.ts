import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { lint } from "../../src/checks/lint.ts";
import { RULES } from "../../src/checks/rules/index.ts";
import { project } from "../support/project.ts";
import { EXAMPLES, GLOBAL, sideOf, TRACKED, unfolded } from "./examples.ts";

afterEach(() => vi.unstubAllEnvs());

async function findingsOf(code, side) {
  const files = Object.entries(sideOf(EXAMPLES[code], side)).map(([path, text]) => [path, unfolded(text)]);
  const made = project(Object.fromEntries(files));
  if (TRACKED[code]) {
    made.git("init", "-q");
    made.git("add", "--all", "--force");
  }
  if (GLOBAL[code]) {
    vi.stubEnv("HOME", made.root).stubEnv("USERPROFILE", made.root);
    vi.stubEnv("AGNOSTIC_AI_HOME", join(made.root, ".agnostic-ai"));
  }
  return (await lint({ cwd: made.root, pedantic: true, global: GLOBAL[code] })).findings;
}

test("every rule has an example", () => {
  expect(RULES.map(({ code }) => code).filter((code) => !EXAMPLES[code])).toEqual([]);
});

test.each(Object.keys(EXAMPLES))("%s reports its bad example, and its good one has no defect", async (code) => {
  expect((await findingsOf(code, "bad")).map((finding) => finding.code)).toContain(code);
  const left = (await findingsOf(code, "good")).filter(
    (finding) => finding.code === code || finding.certainty !== "LOW",
  );
  expect(left.map((finding) => `${finding.code} ${finding.message}`)).toEqual([]);
});
