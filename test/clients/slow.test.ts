/** A verdict must not depend on how fast the machine starts a hook or a server. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { build } from "../../src/modes/index.ts";
import { markedBuild } from "../../src/verify/probe/marked-build.ts";
import { probeMarked } from "../../src/verify/probe.ts";
import { project, scratch, source } from "../support/project.ts";
import { page, yaml } from "./claims/area.ts";
import { exceptions, PATH } from "./delivery.ts";
import { CLIENTS, OTHER_CLIENTS } from "./support.ts";

const ALL = [...CLIENTS, ...OTHER_CLIENTS];
const EVENTS = "SessionStart UserPromptSubmit PreToolUse PostToolUse SubagentStart SubagentStop Stop SessionEnd";

test("slow hooks and a slow server each arrive once", async () => {
  vi.stubEnv("PATH", PATH);
  const hooks = EVENTS.split(" ").map((event) => [`hooks/${event}.yaml`, yaml({ event, command: "true" })]);
  const specs = {
    ...Object.fromEntries(hooks),
    "agents/helper.md": page({ description: "Helps." }, "Help."),
    "mcps/shop.yaml": yaml({ command: "shop" }),
  };
  const app = project(source(ALL, specs));
  app.agf("compile");
  const built = await build({ cwd: app.root });
  const folder = scratch();
  const marked = markedBuild(built, folder, "");
  const prepend = (name, line) => writeFileSync(join(folder, name), `${line}\n${readFileSync(join(folder, name))}`);
  // Codex stops a hook at a session's end after three seconds, whatever its timeout.
  const { mark } = marked.tracedItems.find(({ item }) => item.name === "SessionEnd");
  prepend("hook.sh", `[ "$1" = ${mark} ] || sleep 2`);
  prepend("server.cjs", "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 14_000);");

  const report = await probeMarked(built, marked, folder, { targets: ALL, timeoutMs: 240_000 });
  expect(report.clients.map(({ status, reason }) => reason ?? status)).toEqual(ALL.map(() => "probed"));
  expect(exceptions(report).filter((line) => !line.endsWith("left out as reported"))).toEqual([
    "hook SessionEnd in qwen: not probed",
    "hook UserPromptSubmit in cline: not probed",
  ]);
});
