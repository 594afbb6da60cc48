import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { TARGET_IDS } from "../../capabilities/ids.ts";
import { targetIndexes } from "../../scripts/index-targets.ts";
import { TARGETS } from "../../targets/index.ts";

test.each([...targetIndexes()])("%s is what scripts/index-targets.ts writes", (path, text) => {
  expect(readFileSync(path, "utf8")).toBe(text);
});

test("the list of ids names each target's folder, layout and facts", () => {
  const folders = readdirSync("targets", { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(folders.map(({ name }) => name).sort()).toEqual(TARGET_IDS.toSorted());
  expect(TARGETS.map(({ id, capabilities }) => [id, capabilities.id])).toEqual(TARGET_IDS.map((id) => [id, id]));
});
