/**
 * Writes the always-on text: the instructions, the always-on rules, and the index of rules that a tool cannot load.
 * Some tools load each other's instruction files, and merge them only if they are byte-identical. Such tools form a
 * group with one text, and the text that only some of them get goes into other files.
 */

import { posix } from "node:path";
import { error } from "../../ir/diagnostic.ts";
import { INSTRUCTIONS_FILE, SOURCE_FOLDER } from "../../ir/kinds.ts";
import type { ExistingFiles, Item } from "../../ir/source.ts";
import { groupBy, unique } from "../../syntax/data.ts";
import { restOfLine } from "../../syntax/text.ts";
import { sizeOf } from "../caps.ts";
import { crossRead, reportLeak, reportSecondCopy } from "../cross-reads.ts";
import { contributor, type Emission, idsOf, markerFor, uses } from "../emission.ts";
import { BARE_INSTRUCTIONS } from "../marker.ts";
import { addFile } from "../page.ts";
import type { Target } from "../target.ts";
import { textFor } from "../text.ts";
import { fillCommonFile, hasFreeOwnFile, reportUnplaced, withPointers } from "./common-file.ts";
import { isBlank, itemText, printParts, type TextPart, textParts } from "./parts.ts";
import { addRuleFile } from "./rule-file.ts";

interface Group {
  members: Target[];
  /** The parts in the group's files. Each member gets the rest of what it needs in rule files of its own. */
  shared: TextPart[];
  /** Whether its one member gets a file that no other tool reads, in place of its usual one. */
  usesOwnFile: boolean;
}

/** How many copies `reader` loads if the instruction file of `owner` exists too. Undefined if it does not read that. */
function copiesLoaded(reader: Target, owner: Target): "one" | "both" | "unknown" | undefined {
  const file = owner.instructions?.file;
  if (reader.instructions?.file === file) return "one";
  return crossRead(reader, "instructions", file)?.copies;
}

function connectedGroups(targets: readonly Target[]): Target[][] {
  let groups: Target[][] = [];
  for (const target of targets) {
    const isLinked = (group: Target[]): boolean =>
      group.some((other) => copiesLoaded(target, other) ?? copiesLoaded(other, target));
    const joined = [...groups.filter(isLinked).flat(), target];
    groups = [...groups.filter((group) => !isLinked(group)), targets.filter((member) => joined.includes(member))];
  }
  return groups;
}

function hasOwnRules({ rules }: Target): boolean {
  return rules?.modes.always !== undefined;
}

/** Whether a tool can get always-on text only through the instruction file that it shares with others. */
export function hasOnlySharedFile(target: Target): boolean {
  return !hasOwnRules(target) && !target.instructions?.retreat;
}

/** Whether one file with all the text would be too long for a tool that could get its rules in separate files. */
function exceedsCap(members: readonly Target[], parts: readonly TextPart[]): boolean {
  return members.some((member) => {
    const cap = hasOwnRules(member) && member.capabilities.kinds.instructions?.caps?.file;
    if (!cap) return false;
    const text = parts.map(({ needs, segment }) => (needs.includes(member) ? segment.text : "")).join("");
    return sizeOf(text, cap) > cap.limit;
  });
}

function belongsInSharedFile(part: TextPart, members: readonly Target[], isTooLong: boolean): boolean {
  const needs = members.filter((member) => part.needs.includes(member));
  const [first] = needs;
  if (!first) return false;
  if (part.pinned) return true;
  // A tool that is alone in its group gets its always-on rules as the plain rule files that its users know.
  if (members.length === 1) return !part.views || !hasOwnRules(first);
  if (needs.some(hasOnlySharedFile)) return true;
  if (isTooLong && part.views) return false;
  const harmless = members.every((member) => part.allowed.includes(member));
  return harmless && (needs.length === members.length || !needs.every(hasOwnRules));
}

function needsOwnFile(target: Target, members: readonly Target[], parts: readonly TextPart[]): boolean {
  if (!target.instructions?.retreat || members.length === 1) return false;
  if (members.some((other) => copiesLoaded(other, target) === "both")) return true;
  const isTooLong = exceedsCap(members, parts);
  return parts.some(
    (part) =>
      !isBlank(part) &&
      (belongsInSharedFile(part, members, isTooLong)
        ? !part.allowed.includes(target)
        : part.needs.includes(target) && !hasOwnRules(target)),
  );
}

function planGroups(targets: readonly Target[], parts: readonly TextPart[]): Group[] {
  const group = (members: Target[], usesOwnFile: boolean): Group => {
    const isTooLong = exceedsCap(members, parts);
    return { members, usesOwnFile, shared: parts.filter((part) => belongsInSharedFile(part, members, isTooLong)) };
  };
  return connectedGroups(targets).flatMap((members) => {
    const separate = members.find((member) => needsOwnFile(member, members, parts));
    if (!separate) return [group(members, false)];
    return [
      group([separate], true),
      ...planGroups(
        members.filter((member) => member !== separate),
        parts,
      ),
    ];
  });
}

function instructionParts(emission: Emission, item: Item<"instructions">): TextPart[] {
  const { config } = emission.source;
  const parts = textParts(item, emission.targets);
  for (const part of parts) {
    const { only, offset, reference, text } = part.segment;
    if (reference && config.sync?.["resolve-imports"] === "strip") {
      part.needs = part.allowed = part.needs.filter(({ capabilities }) => capabilities.kinds.instructions?.imports);
    }
    for (const target of part.needs) {
      if (reference) uses(emission, target, item, "instructions.imports");
      if (/^@~\//m.test(text)) uses(emission, target, item, "instructions.outside-imports");
      if (only && target.instructions && config.outputs?.[target.id]?.["rules-file"] === target.instructions.file) {
        const { file } = item.origin;
        const fence = restOfLine(file, file.text.lastIndexOf("\n::", offset - 2) + 1);
        const message = `\`outputs.${target.id}.rules-file\` replaces the file that this fence's text would go to`;
        emission.diagnostics.push(
          error("AGF010", fence, message, "Move the text into a rule, or remove `rules-file`."),
        );
      }
    }
  }
  return parts;
}

/** The name of a rule file that holds always-on text which is no rule in the source. */
function textRuleName({ id, instructions, rules }: Target, first: Item): string {
  if (first.kind === "instructions" && rules?.instructionsName) return rules.instructionsName;
  return instructions ? `${id}-only` : "project-instructions";
}

/** What a target needs beyond its group's files goes into always-on rule files, which only it reads. */
function addPrivateText(emission: Emission, target: Target, parts: readonly TextPart[]): void {
  const folder = target.rules?.folder ?? ".";
  const byRule = groupBy(parts, ({ views }) => views?.find((view) => view.target === target));
  for (const [view, own] of byRule) {
    const first = own.find((part) => !isBlank(part));
    if (!first) continue;
    const body = view
      ? itemText(emission, first.item, own, [target], folder)
      : printParts(emission, own, [target], folder);
    const activation = { mode: "always" as const, globs: [], excluded: [], description: view?.fields.description };
    const name = view ? first.item.name : textRuleName(target, first.item);
    addRuleFile(emission, { item: first.item, target, view, name, activation, body });
  }
}

function reportReaders(emission: Emission, { members, shared, usesOwnFile }: Group): void {
  // A tool that gets its text in rule files may load these files as well.
  for (const target of usesOwnFile ? [] : emission.targets.filter(({ instructions }) => !instructions)) {
    const read = members.map(({ instructions }) => crossRead(target, "instructions", instructions?.file)).find(Boolean);
    if (read && shared[0]) reportSecondCopy(emission, target, shared[0].item, read.path, read.copies);
  }
  for (const target of members) {
    const leaked = shared.filter((part) => !part.allowed.includes(target) && !isBlank(part));
    const forcedBy = (part: TextPart): string =>
      members.find((member) => part.needs.includes(member))?.instructions?.file ?? "";
    for (const part of leaked) reportLeak(emission, target, part.item, forcedBy(part));
    for (const file of unique(members.map(({ instructions }) => instructions?.file))) {
      const read = crossRead(target, "instructions", file);
      if (read && shared[0]) reportSecondCopy(emission, target, shared[0].item, read.path, read.copies);
    }
  }
}

/** Writes an instruction file, or agf's block in it. `body` is the text without the marker. */
function addInstructionFile(
  emission: Emission,
  { members }: Group,
  path: string,
  marker: string,
  body: string,
  from: Item[],
): void {
  const text = marker + body;
  if (members.some(({ instructions }) => instructions?.block)) {
    const origin = { targets: idsOf(members), from: from.map(contributor) };
    emission.outputs.push({ type: "block", path, ...origin, comment: "html", position: "end", text });
  } else addFile(emission, path, text, members, from);
}

/** `placeholder` is written if the group has no text. */
function addGroupFiles(emission: Emission, group: Group, placeholder: string): void {
  const { members, shared, usesOwnFile } = group;
  const { instructions } = emission.source;
  const layouts = members.flatMap((member) => member.instructions ?? []);
  const paths = unique(layouts.map(({ file, retreat }) => (usesOwnFile && retreat ? retreat.file : file)));
  const folder = paths.length === 1 ? posix.dirname(paths[0] ?? "") : ".";
  const own = printParts(emission, shared, members, folder) || placeholder;
  const preamble = layouts.find((layout) => layout.preamble)?.preamble;
  if (own === "" && !preamble?.required) return;
  const body = [preamble?.text, own].filter(Boolean).join("\n");
  const from = own === "" ? instructions : unique(shared.map(({ item }) => item));
  const firstSource = instructions[0]?.origin.file.path ?? `${SOURCE_FOLDER}/${INSTRUCTIONS_FILE}`;
  // With a preamble, the text comes from several layers.
  const marker = markerFor(emission, members, preamble ? `${SOURCE_FOLDER}/` : firstSource);
  for (const path of paths) addInstructionFile(emission, group, path, marker, body, from);
  for (const { file, retreat } of usesOwnFile ? layouts : []) {
    if (retreat?.imported) addInstructionFile(emission, group, file, marker, `@./${retreat.file}\n`, from);
  }
}

/** Every tool takes instructions in a project, but some have no place for them at user level. */
function reportMissingPlace(emission: Emission, target: Target): void {
  if (target.instructions || target.rules) return;
  for (const item of emission.source.instructions) {
    if (textFor(item.body, target.id) !== "") uses(emission, target, item, "instructions");
  }
}

/** Where the instructions are hand-written, a tool gets the rest through `AGENTS.md` or in files of its own. */
function addBesideHandWritten(emission: Emission, existing: ExistingFiles, parts: readonly TextPart[]): void {
  const rest = fillCommonFile(emission, existing, parts);
  for (const target of emission.targets) {
    const own = rest.filter(({ needs }) => needs.includes(target));
    if (hasOwnRules(target)) addPrivateText(emission, target, own);
    else if (!hasFreeOwnFile(target, existing)) reportUnplaced(emission, target, own, "that is hand-written");
    else {
      const isReadByOthers = emission.targets.some((other) => other !== target && copiesLoaded(other, target));
      addGroupFiles(emission, { members: [target], shared: own, usesOwnFile: isReadByOthers }, "");
    }
  }
}

/** `ruleParts` are what `emitRules` and `emitReviews` have returned. */
export function emitInstructions(emission: Emission, ruleParts: readonly TextPart[]): void {
  const { instructions, existing } = emission.source;
  const all = [...instructions.flatMap((item) => instructionParts(emission, item)), ...ruleParts];
  const parts = existing ? withPointers(emission, existing, all) : all;
  if (existing?.instructions.length) {
    addBesideHandWritten(emission, existing, parts);
    return;
  }
  const groups = planGroups(
    emission.targets.filter(({ instructions }) => instructions),
    parts,
  );
  // A tool with no instruction file gets everything in rule files.
  for (const target of emission.targets) {
    reportMissingPlace(emission, target);
    const shared = new Set(groups.find(({ members }) => members.includes(target))?.shared);
    addPrivateText(
      emission,
      target,
      parts.filter((part) => part.needs.includes(target) && !shared.has(part)),
    );
  }
  const fallsBack = ({ members, usesOwnFile }: Group): string[] =>
    members.flatMap(({ capabilities, instructions }) => [
      ...(capabilities.kinds.instructions?.fallback ?? []),
      ...(usesOwnFile && instructions && !instructions.retreat?.imported ? [instructions.file] : []),
    ]);
  const isEmpty = ({ shared }: Group): number => Number(shared.every(isBlank));
  // Groups with no text come last. They need a placeholder only if a file that they would fall back on is written.
  for (const group of groups.toSorted((a, b) => isEmpty(a) - isEmpty(b))) {
    const wouldFallBack = fallsBack(group).some((name) =>
      emission.outputs.some(({ path }) => posix.basename(path) === name),
    );
    addGroupFiles(emission, group, wouldFallBack ? `${BARE_INSTRUCTIONS}\n` : "");
    reportReaders(emission, group);
  }
}
