/** Long runs of one piece of syntax must not hide a finding or overflow a stack. `npm run bench -- scaling` times them. */
import { expect, test } from "vitest";
import { REPETITIVE } from "../../bench/repetitive.ts";
import { lint } from "../../src/checks/lint.ts";
import { project } from "../support/project.ts";

/** Assembled here, so that secret scanners do not take this file for a leak. */
const TOKEN = ["ghp", "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1eF3hJ5"].join("_");

test.each(Object.keys(REPETITIVE))("lint finds a token after a long run of %s", async (name) => {
  const files = REPETITIVE[name](30_000);
  const text = `${files["CLAUDE.md"] ?? ""}\n\n${TOKEN}\n`;
  const { findings } = await lint({ cwd: project({ ...files, "CLAUDE.md": text }).root, pedantic: true });
  const found = findings.filter(({ code, at }) => code === "AGF504" && at.file.path === "CLAUDE.md");
  expect(found.map(({ at }) => at.start)).toEqual([text.indexOf(TOKEN)]);
});
