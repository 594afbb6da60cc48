/**
 * Tells a tool about the rules that it cannot load by itself: when each applies, and which file to read. A pointer is
 * a small skill in the tool's own folder, or else a line of the index in the instruction file. A skill is better where
 * other tools read that file too, or where people write it: nobody else sees it, and two branches never edit one file.
 */
import { hash } from "node:crypto";
import { posix } from "node:path";
import { COMMON_INSTRUCTIONS_FILE } from "../../../capabilities/dialect.ts";
import { has } from "../../../capabilities/support.ts";
import { hasInPlace, type Spec } from "../../ir/source.ts";
import { groupBy, unique } from "../../syntax/data.ts";
import { addSettings, defaultsOf } from "../config/entries.ts";
import { crossRead } from "../cross-reads.ts";
import { contributor, type Emission, uses } from "../emission.ts";
import { POINTER_PREFIX, pointerBody } from "../marker.ts";
import { addPage } from "../page.ts";
import type { Target } from "../target.ts";
import { activationOf, conditionOf } from "./activation.ts";
import { type FolderFiles, printIndex, type TextPart } from "./parts.ts";

export interface Pointer {
  rule: Spec<"rule">;
  /** When the rule applies, as `conditionOf` words it. */
  condition: string;
  /** The file to read then. */
  path: string;
  /** Set if that file is the instruction file of this folder. */
  folder?: string;
  /** The targets that must get the pointer, and those that may. */
  needs: Target[];
  allowed: Target[];
}

/** Tools shorten all descriptions once their list of skills is long, and the project's own skills must not suffer. */
const MOST_SKILLS = 40;
/** With more folders than this, one sentence stands for all of them. */
const MOST_FOLDERS = 12;
const NAME_LENGTH = 64;
const DESCRIPTION_LENGTH = 1024;

function skillName({ rule, folder }: Pointer): string {
  const name = folder === undefined ? rule.name : `in/${folder}`;
  const slug = name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
  const isExact = slug === name.replaceAll("/", "-") && POINTER_PREFIX.length + slug.length <= NAME_LENGTH;
  if (isExact) return POINTER_PREFIX + slug;
  const start = `${POINTER_PREFIX}${slug}`.slice(0, NAME_LENGTH - 7).replace(/-$/, "");
  return `${start}-${hash("sha256", name, "hex").slice(0, 6)}`;
}

function descriptionOf({ condition, path }: Pointer): string {
  return `${condition.replace(/\.$/, "")}: first read the project's rule in \`${path}\`.`;
}

function lineOf({ condition, path }: Pointer): string {
  return `- ${condition}: \`${path}\`\n`;
}

/**
 * With too many pointers for skills, a package's go into its own generated instruction file, so that the root's does
 * not grow with each package. Returns the others.
 */
function placeInPackages(pointers: Pointer[], folders: FolderFiles): Pointer[] {
  const ofFiles = pointers.filter(({ folder }) => folder === undefined);
  if (ofFiles.length <= MOST_SKILLS - MOST_FOLDERS) return pointers;
  const readersAt = new Map(folders.map(({ path, readers }) => [path, readers]));
  const placed = new Set<Pointer>();
  for (const [owner, own] of groupBy(ofFiles, ({ rule }) => rule.package)) {
    const path = `${owner}/${COMMON_INSTRUCTIONS_FILE}`;
    const readers = (owner !== undefined && readersAt.get(path)) || [];
    const fitting = own.filter(
      ({ needs, allowed }) =>
        needs.every((one) => readers.includes(one)) && readers.every((one) => allowed.includes(one)),
    );
    for (const pointer of fitting) placed.add(pointer);
    const text = printIndex(fitting.map(lineOf));
    folders.push(...fitting.map(({ rule }) => ({ path, item: rule, readers, text })));
  }
  return pointers.filter((pointer) => !placed.has(pointer));
}

/** In a large monorepo, one pointer for all folders. It stays the same when a package is added. */
function withFoldersAsOne(pointers: Pointer[]): Pointer[] {
  const ofFolders = pointers.filter(({ folder }) => folder !== undefined);
  if (new Set(ofFolders.map(({ path }) => path)).size <= MOST_FOLDERS) return pointers;
  const general = (pointer: Pointer): Pointer => ({
    ...pointer,
    folder: "folders",
    condition: "Work in a subfolder (check each folder on the way down to the file)",
    path: `<folder>/${posix.basename(pointer.path)}`,
  });
  return pointers.map((pointer) => (pointer.folder === undefined ? pointer : general(pointer)));
}

function canBeSkill({ targets, source }: Emission, pointer: Pointer): boolean {
  const { rule, needs, allowed } = pointer;
  const files = new Set(targets.map(({ instructions }) => instructions?.file));
  const isHandWritten = source.instructions.some(({ origin }) => files.has(origin.file.path));
  const leaksFrom = (folder: string): boolean =>
    targets.some(
      (other) => !allowed.includes(other) && !hasInPlace(rule, other.id) && crossRead(other, "skill", folder),
    );
  return (
    (isHandWritten || needs.length < targets.length) &&
    needs.every(({ skills, base }) => skills?.pointer && !base && !leaksFrom(skills.folder)) &&
    descriptionOf(pointer).length <= DESCRIPTION_LENGTH
  );
}

/** `same` are the pointers of one name for one target, as when a folder has several rules. */
function addPointerSkill(emission: Emission, target: Target, name: string, same: Pointer[]): void {
  const [pointer, layout] = [same[0] as Pointer, target.skills];
  addPage(emission, {
    item: pointer.rule,
    targets: [target],
    path: `${layout?.folder}/${name}/SKILL.md`,
    fields: { name, description: descriptionOf(pointer), ...layout?.pointer },
    body: pointerBody(pointer.path),
  });
  emission.outputs.at(-1)?.from.push(...same.slice(1).map(({ rule }) => contributor(rule)));
  addSettings(emission, target, pointer.rule, layout?.settings ?? {}, defaultsOf);
}

/** Some tools load a package's hand-written instruction file only when they are started in that package. */
export function pointersToFolderFiles(emission: Emission): Pointer[] {
  const { targets, source } = emission;
  const unscoped = targets.filter(({ capabilities }) => !has(capabilities, "rule.scope"));
  return source.specs.rule.flatMap((rule) => {
    const { inPlace, fields, origin } = rule;
    const needs = inPlace?.isFolderFile ? unscoped.filter(({ id }) => hasInPlace(rule, id)) : [];
    if (needs.length === 0) return [];
    for (const target of needs) uses(emission, target, rule, "rule.scope");
    const condition = conditionOf(activationOf(fields, undefined));
    return { rule, condition, path: origin.file.path, folder: fields.scope, needs, allowed: targets };
  });
}

/** Writes the pointers that can be skills, and returns the others as index lines. */
export function placePointers(emission: Emission, given: Pointer[], folders?: FolderFiles): TextPart[] {
  const pointers = withFoldersAsOne(folders ? placeInPackages(given, folders) : given);
  const { skill, command } = emission.source.specs;
  const taken = new Set([...skill, ...command].map(({ name }) => name));
  const byName = groupBy(pointers, skillName);
  // A personal layer has a file of its own for the index.
  const allowsSkills = byName.size <= MOST_SKILLS && !emission.findBlockedPaths;
  const asSkills = new Set<Pointer>();
  for (const [name, same] of allowsSkills ? byName : []) {
    const isOneFile = same.every(({ path }) => path === same[0]?.path);
    if (taken.has(name) || !isOneFile || !same.every((pointer) => canBeSkill(emission, pointer))) continue;
    for (const pointer of same) asSkills.add(pointer);
    for (const target of unique(same.flatMap(({ needs }) => needs)))
      addPointerSkill(
        emission,
        target,
        name,
        same.filter(({ needs }) => needs.includes(target)),
      );
  }
  return pointers
    .filter((pointer) => !asSkills.has(pointer))
    .map((pointer) => {
      const { rule, needs, allowed } = pointer;
      const segment = { text: lineOf(pointer), offset: 0 };
      return { item: rule, segment, role: "index", needs, allowed };
    });
}
