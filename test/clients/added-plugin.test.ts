import { expect, test, vi } from "vitest";
import { build } from "../../src/modes/index.ts";
import { probe } from "../../src/verify/probe.ts";
import { KIT } from "../packs/sample-plugin.ts";
import { count } from "../support/count.ts";
import { FIVE, project, source } from "../support/project.ts";
import { exceptions, PATH } from "./delivery.ts";
import { CLIENTS, runClient } from "./support.ts";

function withKit() {
  const app = project(source(FIVE));
  app.git("init", "-q");
  expect(app.agf("add", project(KIT).root, "--yes").code).toBe(0);
  return app;
}

test("each client gets each part of an added plugin once", async () => {
  const app = withKit();
  vi.stubEnv("PATH", PATH);
  const report = await probe(await build({ cwd: app.root }), { targets: CLIENTS });
  expect(report.clients.map(({ status }) => status)).toEqual(CLIENTS.map(() => "probed"));
  expect([...new Set(report.items.map(({ kind }) => kind))].sort()).toEqual([
    "agent",
    "command",
    "hook",
    "mcp",
    "skill",
  ]);
  expect(exceptions(report)).toEqual([]);
});

test.each(CLIENTS)("%s runs the plugin's own hook and server in a clone that has no packs", async (id) => {
  const app = withKit();
  app.git("clean", "-qfdX");
  expect(app.has(".agnostic-ai/packs/kit")).toBe(false);
  const { last } = await runClient(id, app, { script: [{ shell: "sleep 2" }] });
  expect([count(last, "plum-marker"), app.read("listed.log")]).toEqual([1, "find_note"]);
});
