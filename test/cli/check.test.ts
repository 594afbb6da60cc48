/** `compile --check` always says why it fails, and names a step that helps. */
import { expect, test } from "vitest";
import { page } from "../support/emitted.ts";
import { project, source } from "../support/project.ts";

const lastLine = ({ stderr }) => stderr.trimEnd().split("\n").at(-1);

function repository(targets = ["claude"], files = {}) {
  const made = project({
    ...source(targets, { "AGNOSTIC_AI.md": "One.\n", "rules/a.md": page("globs: a/*") }),
    ...files,
  });
  made.git("init", "-q");
  return made;
}

test("with --quiet the drift is an error that names the files", () => {
  expect(repository().agf("compile", "--check", "--quiet")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: `error[AGF020]: this generated file is missing
  --> .claude/rules/a.md
       The same in 1 more place; --verbose shows each:
         CLAUDE.md
     = help: Run \`agf compile\`, and commit the result.

`,
  });
});

test("a missing file that git ignores is not to be committed", () => {
  const made = repository(["claude"], { ".gitignore": ".claude\n" });
  expect(lastLine(made.agf("compile", "--check"))).toMatch(
    /^Run `agf compile`\. git ignores 1 of the missing .*--staged/,
  );
});

test("a hand edit comes before the compile that it would stop", () => {
  const made = repository();
  made.agf("compile");
  made.write({ "CLAUDE.md": "Mine.\n" }).remove(".claude/rules/a.md");
  expect(lastLine(made.agf("compile", "--check"))).toBe(
    "Fix the errors above, then run `agf compile`, and commit the result.",
  );
});

test("the next step keeps --from and -t", () => {
  const run = project({ "CLAUDE.md": "Mine.\n" }).agf("compile", "--check", "--from", "claude", "-t", "codex");
  expect(lastLine(run)).toBe("Run `agf compile --from claude -t codex`, and commit the result.");
});

test("a check that fails on the manifest does not say that all is up to date", () => {
  const made = repository();
  made.agf("compile");
  for (const name of ["manifest", ".sync-state"]) made.remove(`.agnostic-ai/${name}`);
  expect(made.agf("compile", "--check")).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/^error\[AGF020\]/m),
  });
});

test("the git hook's check fails on a manifest that was not staged, as CI would", () => {
  const made = repository();
  made.agf("compile");
  made.git("add", "-A");
  made.write({ ".agnostic-ai/AGNOSTIC_AI.md": "Two.\n" }).agf("compile");
  made.git("add", "CLAUDE.md", ".agnostic-ai/AGNOSTIC_AI.md");
  const run = made.agf("compile", "--check", "--staged", "--json");
  expect([run.code, run.json().diagnostics.map(({ code, path }) => `${code} ${path}`)]).toEqual([
    1,
    ["AGF020 .agnostic-ai/manifest"],
  ]);
  made.git("add", "-A");
  expect(made.agf("compile", "--check", "--staged").code).toBe(0);
});

test("the git hook's check only counts the gaps", () => {
  const made = repository(["codex"]);
  made.agf("compile");
  made.git("add", "-A");
  expect(made.agf("compile", "--check", "--staged")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/all up to date\. 1 known gap \(`agf gaps`\)\.\n$/),
    stderr: "",
  });
});

test("--format json is --json, as in lint", () => {
  const made = repository();
  expect(made.agf("compile", "--check", "--format", "json").json()).toEqual(
    made.agf("compile", "--check", "--json").json(),
  );
});
