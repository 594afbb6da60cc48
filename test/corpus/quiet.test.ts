import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { corpusNames, corpusProject } from "../support/corpus.ts";
import { FORMATTERS, runTool } from "../support/formatters.ts";

test.each(corpusNames())("in %s, a compile with nothing to do prints three lines at most", (name) => {
  const app = corpusProject(name);
  // A project that asks for `on-unsupported: error` is always shown every gap.
  if (app.has("agnostic-ai.yaml"))
    app.write({ "agnostic-ai.yaml": app.read("agnostic-ai.yaml").replace("on-unsupported: error\n", "") });
  expect(app.agf("adopt", "--apply").code).toBe(0);
  const { code, stdout, stderr } = app.agf("compile");
  expect([code, (stdout + stderr).trimEnd().split("\n").slice(3)]).toEqual([0, []]);
});

const RUNS = ["prettier", "biome"].flatMap((tool) => [
  [tool, "in place", []],
  [tool, "moved", ["--move"]],
]);

test.each(RUNS as [string, string, string[]][])(
  "%s and compile --check both pass, with sources %s",
  async (tool, _, flags) => {
    const { files, write, check } = FORMATTERS[tool];
    const app = corpusProject("themoment-team--datagsm-server").write(files);
    // The formatters fail on this skill without agf too: its script is a placeholder, and Biome rewraps one page forever.
    for (const folder of [".claude", ".agents"]) app.remove(`${folder}/skills/systematic-debugging`);
    app.git("add", "--all", "--force");
    expect(app.agf("adopt", "--apply", ...flags).code).toBe(0);
    expect(runTool(app, tool, ...check).code).toBe(1);
    // A formatter may not be done after one run, and may change what a source says.
    for (let round = 0; round < 2; round++) {
      runTool(app, tool, ...write);
      // vitest gives up on a worker that blocks for a minute.
      await setTimeout(10);
      expect(app.agf("compile")).toMatchObject({ code: 0 });
    }
    expect(runTool(app, tool, ...check)).toMatchObject({ code: 0 });
    expect(app.agf("compile", "--check")).toMatchObject({ code: 0 });
  },
);
