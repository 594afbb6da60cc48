/**
 * Decides what goes into `AGENTS.md` where instructions or rules are hand-written. Several tools read that file, so
 * text there must not reach a tool that has it already.
 */
import { posix } from "node:path";
import { COMMON_INSTRUCTIONS_FILE } from "../../../capabilities/dialect.ts";
import { type ExistingFiles, type ExistingInstructions, hasInPlace, type Item } from "../../ir/source.ts";
import { unique } from "../../syntax/data.ts";
import { listWords } from "../../syntax/words.ts";
import { crossRead, reportLeak, reportSecondCopy } from "../cross-reads.ts";
import { addGap, contributor, type Emission, idsOf, markerFor, uses } from "../emission.ts";
import { addFile } from "../page.ts";
import type { Target } from "../target.ts";
import { isBlank, printParts, type TextPart } from "./parts.ts";
import { type Pointer, placePointers, pointersToFolderFiles } from "./pointers.ts";

function namesOf(targets: readonly Target[]): string {
  return listWords(targets.map(({ capabilities }) => capabilities.name));
}

function commonFileOf({ instructions }: ExistingFiles): ExistingInstructions | undefined {
  return instructions.find(({ path }) => path === COMMON_INSTRUCTIONS_FILE);
}

/** The tools that load the root's `AGENTS.md`, or will once agf has written it. */
function readersOf({ targets }: Emission, existing: ExistingFiles): Target[] {
  const ids = commonFileOf(existing)?.loadedBy ?? existing.commonReaders;
  return targets.filter(({ id }) => ids.includes(id));
}

/** Whether agf can write an instruction file that only this tool takes text from. */
export function hasFreeOwnFile({ instructions }: Target, { whole }: ExistingFiles): boolean {
  return !!instructions?.retreat?.imported && !whole.includes(instructions.file);
}

function needsCommonFile(target: Target, existing: ExistingFiles): boolean {
  return target.rules?.modes.always === undefined && !hasFreeOwnFile(target, existing);
}

/** Whether a part is of the hand-written instructions, which a tool lacks. */
function isInstructions({ item }: TextPart): boolean {
  return item.kind === "instructions" && item.inPlace !== undefined;
}

/** The hand-written file that `AGENTS.md` equals, or will equal as a copy, and that some tool merges with it. */
function mergedTwin(
  emission: Emission,
  existing: ExistingFiles,
  parts: readonly TextPart[],
): ExistingInstructions | undefined {
  const [common, readers] = [commonFileOf(existing), readersOf(emission, existing)];
  const isCopied = (part: TextPart): boolean =>
    isInstructions(part) && part.needs.some(({ instructions }) => instructions?.file === COMMON_INSTRUCTIONS_FILE);
  const copied = parts.find(isCopied)?.item.origin.file.path;
  const { text } = common ?? existing.instructions.find(({ path }) => path === copied) ?? {};
  return existing.instructions.find(
    (file) => file.text === text && file.real !== common?.real && readers.some((target) => merges(target, file)),
  );
}

/** Why agf must add nothing to `AGENTS.md`, if that is so. */
function whyBarred(emission: Emission, existing: ExistingFiles, parts: readonly TextPart[]): string | undefined {
  const twin = mergedTwin(emission, existing, parts);
  if (!twin)
    return commonFileOf(existing)?.isManaged ? `another program writes \`${COMMON_INSTRUCTIONS_FILE}\`` : undefined;
  const merging = namesOf(emission.targets.filter((target) => merges(target, twin)));
  return `\`${COMMON_INSTRUCTIONS_FILE}\` must stay equal to \`${twin.path}\`, or ${merging} would load both`;
}

/**
 * An always-on rule cannot go into `AGENTS.md` if one of that file's readers loads the rule already, or if agf must not
 * add to the file. The tools that have no other file for it then get a pointer to the rule's own file.
 */
export function withPointers(emission: Emission, existing: ExistingFiles, parts: readonly TextPart[]): TextPart[] {
  const readers = readersOf(emission, existing);
  const barred = whyBarred(emission, existing, parts);
  const pointers = new Map<Item, Pointer>();
  const rest = parts.map((part): TextPart => {
    const { item, needs, views: [view] = [] } = part;
    const having = readers.filter(({ id }) => hasInPlace(item, id));
    const why = having.length > 0 ? `${namesOf(having)} would get the text twice` : barred;
    const stuck = needs.filter((target) => readers.includes(target) && needsCommonFile(target, existing));
    // The file of a rule with fences holds other tools' text too.
    if (!view || !why || stuck.length === 0 || item.body.some(({ only }) => only)) return part;
    const loss = `it gets only the path of an always-on rule, since ${why}`;
    const help = `To give it the text, keep the rule in \`${COMMON_INSTRUCTIONS_FILE}\`.`;
    for (const target of pointers.has(item) ? [] : stuck)
      addGap(emission, target, item, { code: "AGF202", feature: "rule.in-place", field: [], loss, help });
    const path = item.inPlace?.path ?? item.origin.file.path;
    pointers.set(item, { rule: view.spec, condition: "Any work", path, needs: stuck, allowed: part.allowed });
    const others = needs.filter((target) => !stuck.includes(target));
    return { ...part, needs: others, allowed: others };
  });
  return [...rest, ...placePointers(emission, [...pointers.values(), ...pointersToFolderFiles(emission)])];
}

/** Reports text that a tool can get only through a file to which agf must not add. */
export function reportUnplaced(emission: Emission, target: Target, parts: readonly TextPart[], why: string): void {
  const loss = `it can get this only through its instruction file, but ${why}`;
  const help = `Keep the instructions in \`${COMMON_INSTRUCTIONS_FILE}\` alone, and delete each other instruction file or make it a link.`;
  for (const item of unique(parts.filter((part) => !isBlank(part)).map((part) => part.item)))
    addGap(emission, target, item, { code: "AGF201", feature: `${item.kind}.in-place`, field: [], loss, help });
}

/** Whether a tool loads this file and `AGENTS.md` as one, if they have the same bytes. */
function merges(target: Target, { path, loadedBy }: ExistingInstructions): boolean {
  const other = target.instructions?.file === path ? COMMON_INSTRUCTIONS_FILE : path;
  return loadedBy.includes(target.id) && crossRead(target, "instructions", other)?.copies === "one";
}

/** Writes the bytes of the hand-written file, with no marker. The copy then follows no import and rebases no link. */
function addExactCopy(emission: Emission, original: ExistingInstructions, parts: TextPart[], readers: Target[]): void {
  const { item, needs } = parts[0] as TextPart;
  addFile(emission, COMMON_INSTRUCTIONS_FILE, original.text, readers, [item]);
  const isMoved = posix.dirname(original.path) !== "." && /\]\((?![a-z]+:|[/#])|^@\./m.test(original.text);
  for (const target of needs.filter((tool) => readers.includes(tool))) {
    if (parts.some(({ segment }) => segment.imported)) uses(emission, target, item, "instructions.imports");
    if (!isMoved) continue;
    const loss = `its copy must equal \`${original.path}\`, so its relative links point to the wrong folder`;
    const help = `Move the file to \`${COMMON_INSTRUCTIONS_FILE}\`, or start the links with \`/\`.`;
    addGap(emission, target, item, { code: "AGF202", feature: "instructions.links", field: [], loss, help });
  }
}

function addText(emission: Emission, existing: ExistingFiles, parts: TextPart[], readers: Target[]): void {
  const text = printParts(emission, parts, readers, ".");
  const items = unique(parts.map(({ item }) => item));
  const [first] = items;
  if (!first || text === "") return;
  if (commonFileOf(existing)) {
    const origin = { path: COMMON_INSTRUCTIONS_FILE, targets: idsOf(readers), from: items.map(contributor) };
    emission.outputs.push({ type: "block", ...origin, comment: "html", position: "end", text });
  } else {
    const marker = markerFor(emission, readers, first.origin.file.path);
    addFile(emission, COMMON_INSTRUCTIONS_FILE, marker + text, readers, items);
  }
}

function reportOtherReaders(emission: Emission, parts: readonly TextPart[], readers: readonly Target[]): void {
  for (const { item, allowed } of parts.filter((part) => part.role === "text" && !isBlank(part))) {
    for (const target of readers.filter((tool) => !allowed.includes(tool) && !hasInPlace(item, tool.id)))
      reportLeak(emission, target, item, COMMON_INSTRUCTIONS_FILE);
  }
}

/**
 * Writes `AGENTS.md`, or agf's block at the end of a hand-written one. Returns the parts with the tools that must still
 * get them in another file.
 */
export function fillCommonFile(emission: Emission, existing: ExistingFiles, parts: readonly TextPart[]): TextPart[] {
  const readers = readersOf(emission, existing);
  const wants = (part: TextPart, target: Target): boolean =>
    needsCommonFile(target, existing) ||
    (target.instructions?.file === COMMON_INSTRUCTIONS_FILE && (part.pinned || isInstructions(part)));
  const wanted = parts.filter((part) => part.needs.some((target) => readers.includes(target) && wants(part, target)));
  const copied = wanted.filter(isInstructions);
  const item = copied[0]?.item;
  const original = item && existing.instructions.find(({ path }) => path === item.origin.file.path);
  const [twin, barred] = [mergedTwin(emission, existing, wanted), whyBarred(emission, existing, wanted)];
  const isPlainLink =
    emission.links && wanted.length === copied.length && !copied.some(({ segment }) => segment.imported);
  const isExact = original && (twin || (isPlainLink && !original.path.includes("/")));
  const written = barred ? copied : wanted;
  if (isExact) addExactCopy(emission, original, copied, readers);
  else addText(emission, existing, written, readers);
  reportOtherReaders(emission, written, readers);
  for (const target of item ? readers : []) {
    const isSecond = (file: ExistingInstructions): boolean =>
      file.loadedBy.includes(target.id) &&
      !target.capabilities.kinds.instructions?.fallback?.includes(file.path) &&
      !(isExact && file.text === original.text && merges(target, file));
    if (item && existing.instructions.some(isSecond))
      reportSecondCopy(emission, target, item, COMMON_INSTRUCTIONS_FILE, "both");
  }
  const stuck = barred ? readers.filter((target) => needsCommonFile(target, existing)) : [];
  for (const target of stuck) {
    const lost = wanted.filter((part) => !isInstructions(part) && part.needs.includes(target));
    reportUnplaced(emission, target, lost, barred || "");
  }
  const delivered = new Set(written);
  return parts.map((part) => {
    const done = delivered.has(part) ? readers : stuck;
    return { ...part, needs: part.needs.filter((target) => !done.includes(target)) };
  });
}
