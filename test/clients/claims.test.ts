/** The registry against the real clients. Hooks, permission rules and ignore lists have test files of their own. */
import { describe, expect, onTestFinished, test } from "vitest";
import { HEARSAY } from "../../capabilities/claims.ts";
import { SITUATIONS } from "../../capabilities/features.ts";
import { REGISTRY } from "../../capabilities/index.ts";
import { permissionTraits } from "../../capabilities/shared-facts.ts";
import { supportOf } from "../../capabilities/support.ts";
import { startRemoteRecorder } from "../../src/verify/session/recorders.ts";
import { CLIENT_PROBES } from "../../targets/probes.generated.ts";
import { project, source } from "../support/project.ts";
import { settings, subagents } from "./claims/agents.ts";
import { commands, skills } from "./claims/prompts.ts";
import { servers } from "./claims/servers.ts";
import { imports, text } from "./claims/text.ts";
import { runClient } from "./support.ts";

const AREAS = { text, imports, skills, commands, subagents, servers, settings };

/** Each kind, field and trait that the tool's entry names, but for those of its guards. */
function statedFeatures({ kinds: { hook, ignore, ...kinds } }) {
  const guards = [...SITUATIONS, ...Object.keys(permissionTraits(HEARSAY)).map((trait) => `settings.${trait}`)];
  return Object.entries(kinds)
    .flatMap(([kind, { keys, traits }]) => [
      kind,
      ...Object.keys({ ...keys, ...traits }).map((key) => `${kind}.${key}`),
    ])
    .filter((feature) => !guards.includes(feature));
}

function checkOf(checks, id, level) {
  return (checks?.only ?? [id]).includes(id) ? checks?.[level] : undefined;
}

describe.each(REGISTRY.filter(({ id }) => id in CLIENT_PROBES))("$name", (tool) => {
  test("has a check for every measured claim", () => {
    const unchecked = statedFeatures(tool).filter((feature) => {
      const { level, evidence } = supportOf(tool, feature);
      const isMeasured = (level === "native" || level === "degraded") && "measured" in evidence;
      return isMeasured && !Object.values(AREAS).some(({ checks }) => checkOf(checks[feature], tool.id, level));
    });
    expect(unchecked).toEqual([]);
  });

  const hasServers = supportOf(tool, "mcp").level !== "unsupported";
  test.each(Object.keys(AREAS).filter((name) => name !== "servers" || hasServers))(
    "does what the registry says of %s",
    async (name) => {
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
    },
  );
});
