/** Writes only what the tools lack: leaves out what they load already, and what would go to a blocked path. */
import { posix } from "node:path";
import { warning } from "../ir/diagnostic.ts";
import type { EntryOutput, Gap, Output } from "../ir/output.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { listWords } from "../syntax/words.ts";
import type { BlockedPath, Emission } from "./emission.ts";
import type { Target } from "./target.ts";

function loadsInstructionsAt({ instructions, capabilities }: Target, path: string): boolean {
  return instructions?.file === path || !!capabilities.kinds.instructions?.reads?.some((read) => read.path === path);
}

/**
 * Some tools load several instruction files, and merge them only if they are byte-identical. So this returns the exact
 * text of the hand-written instruction file if `body` says the same. Otherwise it reports the tools that load both.
 */
export function handWrittenEquivalent(emission: Emission, path: string, body: string): string | undefined {
  const { handWritten, targets, diagnostics } = emission;
  const readers = targets.filter(({ instructions }) => instructions?.file === path);
  if (!handWritten || handWritten.has(path) || readers.length === 0) return undefined;
  const [, { instructions: original } = {}] =
    [...handWritten].find(([at, file]) => file.instructions && targets.some((tool) => loadsInstructionsAt(tool, at))) ??
    [];
  if (!original) return undefined;
  if (body.trim() === original.text.trim()) return original.text;
  const names = readers
    .filter((tool) => loadsInstructionsAt(tool, original.path))
    .map((tool) => tool.capabilities.name);
  if (names.length > 0) {
    const message = `${listWords(names)} will load both this and ${path}, which has the same text and more`;
    const help = "`agf adopt` makes a source from which each tool gets it once.";
    diagnostics.push(warning("AGF207", wholeFile(original.path), message, help));
  }
  return undefined;
}

/** A hand-written file takes the place of the output at its path, and a hand-written skill that of its whole folder. */
function withoutHandWritten({ handWritten, diagnostics }: Emission, outputs: Output[]): Output[] {
  if (!handWritten) return outputs;
  const replaced = outputs.filter(({ path }) => handWritten.has(path));
  for (const { path, from } of replaced.filter((output) => /^[^/]+\.md$/.test(output.path))) {
    const missing = unique(from.map((item) => item.path).filter((other) => other !== path));
    if (missing.length === 0) continue;
    const message = `this file is a hand-written source, so agf cannot add ${listWords(missing)} to it for the tools that need that`;
    diagnostics.push(warning("AGF201", wholeFile(path), message, "Run `agf adopt`, and compile from the source."));
  }
  const skills = new Set(replaced.flatMap(({ path }) => (path.endsWith("/SKILL.md") ? posix.dirname(path) : [])));
  const isInSkill = (path: string): boolean =>
    skills.has(path) || (path.includes("/") && isInSkill(posix.dirname(path)));
  return outputs.filter(({ path }) => !handWritten.has(path) && !isInSkill(path));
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

function isDefaultEntry(output: Output): output is EntryOutput & { mode: "default" } {
  return output.type === "entry" && output.mode === "default";
}

/** One gap for each tool, however many outputs the spec has. */
function blockedGaps(outputs: Output[], blocked: ReadonlyMap<string, BlockedPath>): Gap[] {
  const output = outputs.find((part) => !isDefaultEntry(part)) ?? (outputs[0] as Output);
  const { loss, help, cause }: BlockedPath = isDefaultEntry(output)
    ? {
        loss: `it takes this in full only with \`${output.at.join(".")}\` set in \`${output.path}\`, which is the team's`,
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
