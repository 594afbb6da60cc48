/**
 * A surface reads its tool's MCP file, but an entry in its own file takes the place of one with the same name. So it gets
 * an entry for each server that it would misread, and a stand-in for each that it must not start.
 */
import type { Support } from "../../../capabilities/types.ts";
import { goesTo, hasInPlace, lacks, type Spec } from "../../ir/source.ts";
import { canonical, type Fields, type Value, valueAt } from "../../syntax/data.ts";
import { serverFor } from "../config/mcp.ts";
import { contributor, type Emission } from "../emission.ts";
import type { Target } from "../target.ts";
import { viewOf } from "../view.ts";
import { addSurfaceGap, mayCopy, NOT_COPIED, onSurface, type SurfacePlan } from "./plan.ts";

/** The target with the surface's format and facts for servers. */
function serverTarget({ target, surface, layout }: SurfacePlan): Target {
  const { capabilities } = target;
  const claims = Object.entries(surface.claims).filter(([feature]) => feature.startsWith("mcp."));
  const traits: Record<string, Support> = Object.fromEntries(
    claims.map(([feature, claim]) => [feature.slice("mcp.".length), claim]),
  );
  const mcp = capabilities.kinds.mcp && { ...capabilities.kinds.mcp, keys: surface.serverKeys, traits };
  return { ...target, mcp: layout.mcp, capabilities: { ...capabilities, kinds: { ...capabilities.kinds, mcp } } };
}

/** Whether the surface understands the tool's entry as it would its own. */
function isEnough({ surface }: SurfacePlan, shared: Value | undefined, own: Fields): boolean {
  const isTaken = (key: string): boolean =>
    !surface.ownFileKeys.includes(key) && canonical(valueAt(shared, [key])) === canonical(own[key]);
  return Object.keys(own).every(isTaken);
}

/** The server's entry for the tool and for the surface. This reports the gaps that only the surface has. */
function entriesOf(plan: SurfacePlan, asSurface: Target, spec: Spec<"mcp">): { forTool?: Fields; own?: Fields } {
  const { emission, target, surface } = plan;
  const ofTool: Emission = { ...emission, gaps: [] };
  const ofSurface: Emission = { ...emission, gaps: [] };
  const view = viewOf(ofSurface, spec, asSurface);
  if (view.fields["agent-only"]) return {};
  // The team has chosen to put a hand-written server where the surface starts it, so agf does not stop it.
  if (hasInPlace(spec, target.id) && view.fields.includeTools?.includes("*") === false) {
    const loss = "it cannot limit a server to a list of tools, so it gets them all";
    addSurfaceGap(plan, spec, { code: "AGF202", loss, help: "Add a deny rule for each tool that must not run." });
    view.fields = { ...view.fields, includeTools: undefined };
  }
  const [forTool, own] = [serverFor(viewOf(ofTool, spec, target)), serverFor(view)];
  for (const gap of ofSurface.gaps) {
    if (!ofTool.gaps.some(({ feature }) => feature === gap.feature))
      emission.gaps.push({ ...gap, loss: onSurface(surface, gap.loss) });
  }
  return { forTool, own };
}

/** What the surface's file must hold for a server, if anything. */
function neededEntry(plan: SurfacePlan, asSurface: Target, spec: Spec<"mcp">): Fields | undefined {
  const { target, layout } = plan;
  const { copies = [] } = spec.inPlace ?? {};
  if (copies.includes(layout.mcp.file)) return undefined;
  const isMeant = goesTo(spec, target.id) && (lacks(spec, target.id) || hasInPlace(spec, target.id));
  const { forTool, own } = isMeant ? entriesOf(plan, asSurface, spec) : {};
  const output = plan.outputsOf(spec).find(({ path }) => path === target.mcp?.file);
  if (!own) return output && layout.mcp.standIn;
  const handWritten = copies.includes(target.mcp?.file ?? "") ? forTool : undefined;
  return isEnough(plan, output?.type === "entry" ? output.value : handWritten, own) ? undefined : own;
}

export function placeServers(plan: SurfacePlan): void {
  const { emission, target, layout, project } = plan;
  const { file, format, at, standIn } = layout.mcp;
  const asSurface = serverTarget(plan);
  for (const spec of emission.source.specs.mcp) {
    const value = neededEntry(plan, asSurface, spec);
    if (!value) continue;
    const isStandIn = value === standIn;
    const why = isStandIn || mayCopy(plan, spec) ? project.whyBlocked(file) : NOT_COPIED;
    if (why) {
      const outcome = isStandIn
        ? "it starts this server, which is not meant for it"
        : "it does not get this server's variables and other settings";
      const loss = `${outcome}, because ${why.reason}`;
      addSurfaceGap(plan, spec, { code: isStandIn ? "AGF208" : "AGF202", loss, help: why.help });
      continue;
    }
    const origin = { targets: [target.id], from: [contributor(spec)] };
    const entry = { mode: "key", value, yields: true } as const;
    emission.outputs.push({ type: "entry", path: file, format, at: [...at, spec.name], ...entry, ...origin });
  }
}
