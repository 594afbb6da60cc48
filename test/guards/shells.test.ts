import { delimiter } from "node:path";
import { expect, test } from "vitest";
import { asPowerShell, findGitBash } from "../../src/adapter/shells.ts";
import { project } from "../support/project.ts";

test("Git's bash is found from git's place on PATH, and the bash that starts Linux is not taken", () => {
  const app = project({ "System32/bash.exe": "", "Git/cmd/git.exe": "", "Git/bin/bash.exe": "", "msys/bash.exe": "" });
  const found = (...folders) => findGitBash({ PATH: folders.map((folder) => app.path(folder)).join(delimiter) });
  expect([found("System32", "Git/cmd"), found("System32", "msys"), found("System32")]).toEqual([
    app.path("Git/bin/bash.exe"),
    app.path("msys/bash.exe"),
    undefined,
  ]);
});

test.each([
  ['node "$CLAUDE_PROJECT_DIR/a b.js" x', "& 'node' 'C:/Jo''s/a b.js' 'x'"],
  ["sh guard.sh", undefined],
  ["./tools/guard", undefined],
  ["jq . | grep a", undefined],
  ["node a.js $FILE", undefined],
])("without bash, `%s` is run as %s", (line, expected) => {
  expect(asPowerShell(line, "C:/Jo's")).toBe(expected);
});
