/** Groups the versions of each part of a plugin, and reads from a session's traces whether the part arrived. */
import { posix } from "node:path";
import { CLIENT_PROBES } from "../../../targets/probes.generated.ts";
import type { Target } from "../../emit/target.ts";
import type { ItemKind } from "../../ir/kinds.ts";
import { groupBy } from "../../syntax/data.ts";
import { copiesOf, HOOKED, matchesAny, type NotTested, type Observation } from "../probe/test-cases.ts";
import { NOT_FOUND } from "../session/recorders.ts";
import { callsOf } from "../session/script.ts";
import type { Transcript } from "../session/session.ts";
import type { PartVersion } from "./marked-copy.ts";

const KIND_ORDER: ItemKind[] = ["instructions", "rule", "skill", "command", "agent", "hook", "mcp"];

/** One row of the table. Its first version gives it its kind and name. */
export type Part = [PartVersion, ...PartVersion[]];

/**
 * Two versions are one part if they share a name. A tool without commands gets a command as a skill. A tool that loads
 * no instructions gets them from a hook that prints their file.
 */
export function groupParts(versions: readonly PartVersion[]): Part[] {
  const keyOf = ({ kind, name, path }: PartVersion): string =>
    kind === "instructions"
      ? `hook SessionStart ${posix.basename(path)}`
      : `${kind === "command" ? "skill" : kind} ${name.replace(/[/:]/g, "-")}`;
  const parts = [...groupBy(versions, keyOf).values()] as Part[];
  return parts.sort(([a], [b]) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind));
}

function total(part: Part, count: (version: PartVersion) => number): number {
  return part.reduce((sum, version) => sum + count(version), 0);
}

/** How often a client lists a part, or gives its text, before the model has done anything. */
export function listedCopies(part: Part, { first }: Transcript): number {
  const count = (mark: string): number => first.split(mark).length - 1;
  // An instruction file that imports a skill shows both of its marks, and that is no second listing.
  return total(part, ({ kind, mark, listing }) =>
    kind === "instructions" || kind === "rule" ? count(mark) : Math.max(count(listing) - count(mark), 0),
  );
}

/** Whether the text of a part is in any request, a subagent's too. */
export function wasStarted(part: Part, { requests }: Transcript): boolean {
  return part.some(({ mark }) => requests.some(({ text }) => text.includes(mark)));
}

/** A recorder that ran, but did not find a file of the plugin where the real program would look for it. */
function lostFile(part: Part, lines: readonly string[]): Observation | undefined {
  const line = lines.find((each) => part.some(({ mark }) => each.includes(mark + NOT_FOUND)));
  const path = line?.slice(line.indexOf(NOT_FOUND) + NOT_FOUND.length);
  return path === undefined ? undefined : { copies: 0, note: `it starts, but cannot find its file \`${path}\`` };
}

export function serverArrival(part: Part, transcript: Transcript): Observation {
  const copies = total(part, ({ mark }) => Math.min(copiesOf(`${mark}=`, transcript), 1));
  return lostFile(part, transcript.last.split("\n")) ?? { copies };
}

/** The names that the probe's calls have in any client, since a matcher may be written for another client. */
function toolNames(target: Target): string[] {
  const seen = Object.values(target.capabilities.kinds.hook?.tools ?? {}).flat();
  return HOOKED.filter(([tool]) => seen.includes(tool)).flatMap(([tool, steps]) => [
    tool,
    ...Object.values(CLIENT_PROBES).flatMap(({ tools, models }) =>
      steps
        .slice(-1)
        .flatMap((step) => ("subagent" in step ? [] : callsOf(step, tools(models[0]), "/")).map(({ name }) => name)),
    ),
  ]);
}

function isSetOff({ event = "", matcher }: PartVersion, target: Target): boolean {
  if (/^(?:Pre|Post)ToolUse$/.test(event)) return matchesAny(matcher, toolNames(target));
  if (event === "SessionStart") return matchesAny(matcher, ["startup"]);
  return event === "UserPromptSubmit" || event === "Stop" || (event === "SessionEnd" && matchesAny(matcher, []));
}

/** `runs` has the lines of the hooks' log, for each of the model's answers. Each answer makes one call. */
export function hookArrival(part: Part, runs: readonly string[][], target: Target): Observation | NotTested {
  const lost = lostFile(part, runs.flat());
  if (lost) return lost;
  const copies = Math.max(
    ...runs.map((lines) => lines.filter((line) => part.some(({ mark }) => line === mark)).length),
  );
  if (part.every((version) => isSetOff(version, target))) return { copies };
  return copies > 0 ? { copies: 1 } : { skipReason: "nothing in a short session triggers it" };
}

/** Why no plugin can give this part to the client, if that is so. */
export function whyUnsupported(part: Part, target: Target, lacks: readonly ItemKind[]): string | undefined {
  const [{ kind, event }] = part;
  if (part.every((version) => lacks.includes(version.kind))) return "it does not load this kind from plugins";
  const events = Object.entries(target.capabilities.kinds.hook?.events ?? {});
  const hasEvent = events.some(([name, { claude }]) => name === event || claude === event);
  return kind === "hook" && !hasEvent ? "it has no such event" : undefined;
}
