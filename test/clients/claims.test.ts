/** The registry against the real clients. Hooks, permission rules and ignore lists have test files of their own. */
import { describe, expect, onTestFinished, test } from "vitest";
import { REGISTRY } from "../../capabilities/index.ts";
import { supportOf } from "../../capabilities/support.ts";
import { startRemoteRecorder } from "../../src/verify/session/recorders.ts";
import { CLIENT_PROBES } from "../../targets/probes.generated.ts";
import { project, source } from "../support/project.ts";
import { AREAS, checkOf } from "./claims/index.ts";
import { runClient } from "./support.ts";

describe.each(REGISTRY.filter(({ id }) => id in CLIENT_PROBES))("$name", (tool) => {
  const applies = (name) =>
    Object.entries(AREAS[name].checks).some(([feature, byLevel]) =>
      checkOf(byLevel, tool.id, supportOf(tool, feature).level),
    );
  test.each(Object.keys(AREAS).filter(applies))("does what the registry says of %s", async (name) => {
    const { specs, config, files, checks } = AREAS[name];
    const remote = await startRemoteRecorder();
    onTestFinished(remote.close);
    const app = project({ ...source([tool.id], specs(remote.url), config), ...files });
    app.git("init", "-q");
    const { code, stderr } = app.agf("compile");
    expect(code, stderr).toBe(0);

    const runs = new Map();
    const run = (session = {}) => {
      const key = JSON.stringify(session);
      if (!runs.has(key)) runs.set(key, runClient(tool.id, app, session));
      return runs.get(key);
    };
    const broken = {};
    for (const [feature, byLevel] of Object.entries(checks)) {
      const { level } = supportOf(tool, feature);
      await checkOf(
        byLevel,
        tool.id,
        level,
      )?.({ id: tool.id, app, run }).catch(({ message }) => {
        broken[`${feature} is ${level}`] = message;
      });
    }
    expect(broken).toEqual({});
    expect(runs.size).toBeGreaterThan(0);
  });
});
