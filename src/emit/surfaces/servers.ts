/**
 * A surface reads its tool's MCP file, but an entry in its own file takes the place of one with the same name. So it gets
 * an entry for each server that it would misread, and a stand-in for each that it must not start.
 */
import type { Support } from "../../../capabilities/types.ts";
import { goesTo, type Spec } from "../../ir/source.ts";
import { canonical, type Fields, type Value, valueAt } from "../../syntax/data.ts";
import { serverFor } from "../config/mcp.ts";
import { contributor, type Emission } from "../emission.ts";
import type { Target } from "../target.ts";
import { viewOf } from "../view.ts";
import { addSurfaceGap, onSurface, type SurfacePlan } from "./plan.ts";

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

/** The server as the surface needs it. The gaps that the tool has too are reported already. */
function ownEntry(plan: SurfacePlan, asSurface: Target, spec: Spec<"mcp">): Fields | undefined {
  const { emission, target, surface } = plan;
  const forTool: Emission = { ...emission, gaps: [] };
  const forSurface: Emission = { ...emission, gaps: [] };
  const view = viewOf(forSurface, spec, asSurface);
  if (view.fields["agent-only"]) return undefined;
  const entry = serverFor(view);
  if (forSurface.gaps.length > 0) serverFor(viewOf(forTool, spec, target));
  for (const gap of forSurface.gaps) {
    if (!forTool.gaps.some(({ feature }) => feature === gap.feature))
      emission.gaps.push({ ...gap, loss: onSurface(surface, gap.loss) });
  }
  return entry;
}

export function placeServers(plan: SurfacePlan): void {
  const { emission, target, layout, project } = plan;
  const { file, format, at, standIn } = layout.mcp;
  const sharedFile = target.mcp?.file;
  const asSurface = serverTarget(plan);
  for (const spec of emission.source.specs.mcp) {
    const output = plan.outputsOf(spec).find(({ path }) => path === sharedFile);
    const shared = output?.type === "entry" ? output.value : undefined;
    const own = goesTo(spec, target.id) ? ownEntry(plan, asSurface, spec) : undefined;
    const value = own ? !isEnough(plan, shared, own) && own : shared && standIn;
    if (!value) continue;
    const blocked = project.whyBlocked(file);
    if (blocked) {
      const outcome = own ? "as it is, with no variable filled in" : "though it is not meant to";
      const loss = `it starts the server in \`${sharedFile}\` ${outcome}, because ${blocked.reason}`;
      addSurfaceGap(plan, spec, { code: own ? "AGF202" : "AGF208", loss, help: blocked.help });
      continue;
    }
    const origin = { targets: [target.id], from: [contributor(spec)] };
    const entry = { mode: "key", value, yields: true } as const;
    emission.outputs.push({ type: "entry", path: file, format, at: [...at, spec.name], ...entry, ...origin });
  }
}
