import { expect, test } from "vitest";
import { findLosses } from "../../src/adopt/losses.ts";
import { targetsNamed } from "../../targets/index.ts";
import { project } from "../support/project.ts";
import { loads, page } from "./support.ts";

const SKILL = ".claude/skills/ship/SKILL.md";
const HEADER = "name: ship\ndescription: Ships a release.";
const BEFORE = {
  [SKILL]: page(`${HEADER}\nargument-hint: version`, "Tag it.\nPush it.\n"),
  ".claude/skills/ship/notes.txt": "Notes.\n",
};

test.each([
  ["nothing", BEFORE, []],
  ["the item", { "README.md": "" }, [{ code: "item", kind: "skill" }]],
  ["a line", { ...BEFORE, [SKILL]: BEFORE[SKILL].replace("Push it.\n", "") }, [{ code: "lines", lines: ["Push it."] }]],
  ["a file", { [SKILL]: BEFORE[SKILL] }, [{ code: "asset", path: "notes.txt" }]],
  ["a field", { ...BEFORE, [SKILL]: page(HEADER, "Tag it.\nPush it.\n") }, [{ code: "field", field: "argument-hint" }]],
])("says by a code that a tool would lose %s", (_, after, expected) => {
  const [was, now] = [BEFORE, after].map((files) => loads(project(files).root, "claude"));
  expect(findLosses(targetsNamed(["claude"])[0], was, now).map(({ lost }) => lost)).toEqual(expected);
});
