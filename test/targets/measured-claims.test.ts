/** A claim may say "measured" only if the client tests measure it. Guards have test files of their own. */
import { expect, test } from "vitest";
import { HEARSAY } from "../../capabilities/claims.ts";
import { SITUATIONS } from "../../capabilities/features.ts";
import { REGISTRY } from "../../capabilities/index.ts";
import { permissionTraits } from "../../capabilities/shared-facts.ts";
import { supportOf } from "../../capabilities/support.ts";
import { CLIENT_PROBES } from "../../targets/probes.generated.ts";
import { AREAS, checkOf } from "../clients/claims/index.ts";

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

test.each(REGISTRY.filter(({ id }) => id in CLIENT_PROBES))("$name has a check for every measured claim", (tool) => {
  const unchecked = statedFeatures(tool).filter((feature) => {
    const { level, evidence } = supportOf(tool, feature);
    const isMeasured = (level === "native" || level === "degraded") && "measured" in evidence;
    return isMeasured && !Object.values(AREAS).some(({ checks }) => checkOf(checks[feature], tool.id, level));
  });
  expect(unchecked).toEqual([]);
});
