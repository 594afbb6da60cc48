/** Writes only what the tools lack: leaves out what they load already, and what would go to a blocked path. */
import { posix } from "node:path";
import { type EntryOutput, type Gap, isDefaultEntry, type Output } from "../ir/output.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import type { BlockedPath, Emission } from "./emission.ts";
import { POINTER_PREFIX } from "./marker.ts";

/** A hand-written file takes the place of the output at its path, and a hand-written skill that of its whole folder. */
function withoutHandWritten({ source: { existing }, gaps }: Emission, outputs: Output[]): Output[] {
  if (!existing) return outputs;
  const whole = new Set(existing.whole);
  const replaced = outputs.filter(({ type, path }) => type === "file" && whole.has(path));
  // A skill at a pointer's path is that pointer, as `eject` left it. Any other skill would have taken the name.
  const isPointer = ({ path, from }: Output): boolean =>
    from[0]?.kind === "rule" && posix.basename(posix.dirname(path)).startsWith(POINTER_PREFIX);
  for (const { path: file, from, targets } of replaced.filter((output) => !isPointer(output))) {
    const loss = "it does not get a copy, because a different hand-written file already has that path";
    const help = "Rename one of the two, or run `agf lint` to see why the tool skips that file.";
    for (const item of from) {
      const gap = { loss, help, file, item, feature: `${item.kind}.path`, at: () => wholeFile(item.path) };
      gaps.push(...targets.map((target): Gap => ({ ...gap, code: "AGF201", target })));
    }
  }
  const skills = new Set(replaced.flatMap(({ path }) => (path.endsWith("/SKILL.md") ? posix.dirname(path) : [])));
  const isInSkill = (path: string): boolean =>
    skills.has(path) || (path.includes("/") && isInSkill(posix.dirname(path)));
  return outputs.filter(({ type, path }) => type !== "file" || !(whole.has(path) || isInSkill(path)));
}

function withoutExistingEntries({ existingEntries }: Emission, outputs: Output[]): Output[] {
  if (!existingEntries) return outputs;
  const keyOf = ({ path, at, value }: Pick<EntryOutput, "path" | "at" | "value">) => JSON.stringify([path, at, value]);
  const existing = new Set(existingEntries.map(keyOf));
  return outputs.filter((output) => output.type !== "entry" || !existing.has(keyOf(output)));
}

/** Equal for the outputs that bring one spec to the same tools. */
function deliveryKey({ from: [item], targets }: Output): string {
  return `${item?.kind} ${item?.name} ${targets}`;
}

/** One gap for each tool, however many outputs the spec has. */
function blockedGaps(outputs: Output[], blocked: ReadonlyMap<string, BlockedPath>): Gap[] {
  const output = outputs.find((part) => !isDefaultEntry(part)) ?? (outputs[0] as Output);
  const { loss, help, cause }: BlockedPath = isDefaultEntry(output)
    ? {
        loss: `it loads all of this only with \`${output.at.join(".")}\` set in \`${output.path}\`, which the team shares`,
        help: `Set it to \`${JSON.stringify(output.value)}\` in your own settings of that tool.`,
      }
    : (blocked.get(output.path) as BlockedPath);
  return output.from.flatMap((item) => {
    const gap = { loss, help, cause, item, feature: `${item.kind}.personal`, at: () => wholeFile(item.path) };
    return output.targets.map((target): Gap => ({ ...gap, code: "AGF202", target }));
  });
}

function withoutBlocked({ findBlockedPaths, gaps }: Emission, outputs: Output[]): Output[] {
  if (!findBlockedPaths) return outputs;
  const blocked = findBlockedPaths(unique(outputs.map(({ path }) => path)));
  const isBlocked = ({ path, from }: Output): boolean => {
    const reason = blocked.get(path);
    return reason !== undefined && (!reason.exceptFor || reason.exceptFor !== from[0]?.kind);
  };
  const refused = outputs.filter(isBlocked);
  for (const parts of groupBy(refused, deliveryKey).values()) gaps.push(...blockedGaps(parts, blocked));
  // A part of a skill is of no use, and would be mixed with the files of another skill.
  const incomplete = new Set(
    refused.filter(({ type, from }) => type === "file" && from[0]?.kind === "skill").map(deliveryKey),
  );
  return outputs.filter((output) => !isBlocked(output) && !incomplete.has(deliveryKey(output)));
}

/**
 * The outputs that are to be written. This is the last step of an emit, because a file that exists already still counts
 * for the earlier ones: other tools read it, and it uses up a part of a size limit.
 */
export function missingOutputs(emission: Emission, outputs: Output[]): Output[] {
  return withoutBlocked(emission, withoutExistingEntries(emission, withoutHandWritten(emission, outputs)));
}
