import { expect, test } from "vitest";
import { compileMode } from "../../src/driver/index.ts";
import { check } from "../../src/driver/mode.ts";
import { error } from "../../src/ir/diagnostic.ts";
import { loadSource } from "../../src/source/index.ts";
import { wholeFile } from "../../src/syntax/text.ts";
import { targetsNamed } from "../../targets/index.ts";
import { project, source } from "../support/project.ts";

/** A mode that the driver does not know: it compiles a project for Claude Code, with a text in place of the disk's. */
const modeFor = (root, steps = []) => ({
  root,
  options: { pending: new Map([[".agnostic-ai/AGNOSTIC_AI.md", "From the mode.\n"]]) },
  load: async (options) => ({ ...(await loadSource(root, options)), targets: targetsNamed(["claude"]) }),
  steps,
});
const sample = () => project(source(["claude", "gemini"], { "AGNOSTIC_AI.md": "From the disk.\n" }));

test("a new mode needs only sources and targets", async () => {
  const app = sample();
  const { written, files } = await compileMode(modeFor(app.root), { command: "compile" });
  expect([written, files.map(({ path }) => path)]).toEqual([true, ["CLAUDE.md"]]);
  expect(app.read("CLAUDE.md").trimEnd().split("\n").at(-1)).toBe("From the mode.");
});

test("an error from a step stops the run before it plans", async () => {
  const app = sample();
  const refuse = check(({ outputs }) => outputs.map(({ path }) => error("AGF001", wholeFile(path), "no", "Stop.")));
  const { written, plan, diagnostics } = await compileMode(modeFor(app.root, [refuse]), { command: "compile" });
  expect([written, plan, app.has("CLAUDE.md")]).toEqual([false, undefined, false]);
  expect(diagnostics.map(({ code, at }) => [code, at.file.path])).toEqual([["AGF001", "CLAUDE.md"]]);
});
