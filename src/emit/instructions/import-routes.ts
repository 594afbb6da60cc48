/**
 * Leads tools to hand-written instruction files by a setting or an import, so that the text need not be copied. This
 * runs before the other emitters, which then treat such a tool as one that has the text.
 */
import { posix } from "node:path";
import { COMMON_INSTRUCTIONS_FILE } from "../../../capabilities/dialect.ts";
import { has } from "../../../capabilities/support.ts";
import { type ExistingFiles, hasInPlace, type Item, lacks } from "../../ir/source.ts";
import { escapePath } from "../../syntax/quoting.ts";
import { addEntries } from "../config/entries.ts";
import { addGap, type Emission, idsOf, makesLinks } from "../emission.ts";
import { addFile } from "../page.ts";
import type { Target } from "../target.ts";
import { needsQuotedWords } from "../text.ts";
import { type FolderFiles, readersOfNested } from "./parts.ts";
import { addRuleFile } from "./rule-file.ts";

/** Not `agents`, since an editor that ignores letter case takes `agents.md` for an instruction file. */
const IMPORTING_RULE = "project-instructions";

function withReaders<Some extends Item>(item: Some, targets: readonly Target[]): Some {
  const { inPlace } = item;
  return inPlace ? { ...item, inPlace: { ...inPlace, loadedBy: [...inPlace.loadedBy, ...idsOf(targets)] } } : item;
}

/** Whether the tool would damage the text as it is written: some tools delete an `@word` that names no file. */
function wouldDamage(target: Target, { body }: Item): boolean {
  return needsQuotedWords([target]) && body.some(({ quoted, imported }) => quoted && !imported);
}

/** The setting makes the tool load a file of this name in every folder, so each of those must suit it. */
function canName({ source }: Emission, existing: ExistingFiles, target: Target, name: string): boolean {
  const { id, instructions, settings } = target;
  if (!settings || !instructions?.alsoNamedBy || existing.withOwnNames.includes(id)) return false;
  const files = [...source.instructions, ...source.specs.rule].filter(
    ({ inPlace, origin }) => inPlace && posix.basename(origin.file.path) === name,
  );
  const whole = new Set(existing.whole);
  const hasOwnBeside = (path: string): boolean =>
    posix.basename(path) === name && whole.has(posix.join(posix.dirname(path), instructions.file));
  const isUnfit = (item: Item): boolean => wouldDamage(target, item) || item.inPlace?.only?.includes(id) === false;
  return !existing.whole.some(hasOwnBeside) && !files.some(isUnfit);
}

function addName(emission: Emission, target: Target, item: Item, name: string): void {
  const { settings, instructions: { file, alsoNamedBy: [key] = [] } = {} } = target;
  if (!settings || !file || !key) return;
  addEntries(emission, target, settings, [item], [{ at: key.split("."), mode: "key", value: [file, name] }]);
}

function canImport({ capabilities, rules }: Target): boolean {
  return rules?.modes.always !== undefined && has(capabilities, "rule.imports");
}

function addImport(emission: Emission, target: Target, item: Item, path: string): void {
  const body = `@${escapePath(posix.relative(target.rules?.folder ?? "", path))}\n`;
  const activation = { mode: "always" as const, globs: [], excluded: [] };
  addRuleFile(emission, { item, target, name: IMPORTING_RULE, activation, body });
}

/** The variant of a tool that also loads `AGENTS.md` in subfolders. */
function readingCommonFile(target: Target): Target {
  const { capabilities } = target;
  const facts = capabilities.kinds.instructions;
  if (!facts?.nested?.length || facts.nested.includes(COMMON_INSTRUCTIONS_FILE)) return target;
  const instructions = { ...facts, nested: [...facts.nested, COMMON_INSTRUCTIONS_FILE] };
  return { ...target, capabilities: { ...capabilities, kinds: { ...capabilities.kinds, instructions } } };
}

/** Returns the tools whose settings now name one more instruction file, and that name. */
function routeRoot(emission: Emission, existing: ExistingFiles, item: Item<"instructions">): Map<string, string> {
  const { targets, source } = emission;
  const lacking = targets.filter(({ id }) => lacks(item, id));
  const common = existing.instructions.find(({ path }) => path === COMMON_INSTRUCTIONS_FILE);
  const isCopied =
    !common &&
    !item.inPlace?.isNeverCopied &&
    lacking.some(({ instructions }) => instructions?.file === COMMON_INSTRUCTIONS_FILE);
  const own = common?.real === item.inPlace?.path ? COMMON_INSTRUCTIONS_FILE : item.origin.file.path;
  const name = !own.includes("/") ? own : isCopied ? COMMON_INSTRUCTIONS_FILE : undefined;
  const readsCommon = ({ id }: Target): boolean => existing.commonReaders.includes(id);
  const naming = lacking.filter((target) => name && !readsCommon(target) && canName(emission, existing, target, name));
  for (const target of naming) addName(emission, target, item, name ?? "");

  // One personal file turns a tool's fallback off. So agf relies on it only where the team does already.
  const fallsBack = (target: Target): boolean =>
    readsCommon(target) && !!target.capabilities.kinds.instructions?.fallback?.includes(COMMON_INSTRUCTIONS_FILE);
  const importing = targets.filter(
    (target) =>
      canImport(target) &&
      (lacking.includes(target) || (common && fallsBack(target) && !existing.inUse.includes(target.id))),
  );
  const importOf = (target: Target): string =>
    (common || isCopied) && fallsBack(target) ? COMMON_INSTRUCTIONS_FILE : own;
  for (const target of importing) addImport(emission, target, item, importOf(target));

  const namingCommon = name === COMMON_INSTRUCTIONS_FILE ? idsOf(naming) : [];
  const gained = [
    ...namingCommon,
    ...idsOf(importing.filter((target) => importOf(target) === COMMON_INSTRUCTIONS_FILE)),
  ];
  const commonReaders = [...existing.commonReaders, ...namingCommon];
  emission.targets = targets.map((target) => (commonReaders.includes(target.id) ? readingCommonFile(target) : target));
  emission.source = {
    ...source,
    instructions: source.instructions.map((other) =>
      other === item ? withReaders(item, [...naming, ...importing]) : other,
    ),
    existing: {
      ...existing,
      commonReaders,
      instructions: existing.instructions.map((file) =>
        file === common ? { ...file, loadedBy: [...file.loadedBy, ...gained] } : file,
      ),
    },
  };
  return new Map(naming.map(({ id }) => [id, name ?? ""]));
}

/** A tool that has its own name for a folder's instruction file gets one that imports the hand-written file, or links to it. */
function routeFolder(
  emission: Emission,
  whole: ReadonlySet<string>,
  names: ReadonlyMap<string, string>,
  folders: FolderFiles,
  item: Item,
): Target[] {
  const { targets } = emission;
  const { dir, base } = posix.parse(item.origin.file.path);
  return targets.filter((target) => {
    const { id, instructions, capabilities } = target;
    if (!lacks(item, id)) return false;
    if (names.has(id) && whole.has(`${dir}/${names.get(id)}`)) return true;
    const { nested = [], imports } = capabilities.kinds.instructions ?? {};
    const path = `${dir}/${instructions?.file}`;
    if (!imports || !nested.includes(instructions?.file ?? "") || whole.has(path) || wouldDamage(target, item))
      return false;
    const followsImport = (other: Target): boolean =>
      other !== target && hasInPlace(item, other.id) && !!other.capabilities.kinds.instructions?.imports;
    const isDoubled =
      !instructions?.retreat?.imported && readersOfNested(emission, posix.basename(path)).some(followsImport);
    if (!isDoubled) folders.push({ path, item, readers: [target], text: `@./${base}\n` });
    // An exact copy becomes a link, and a tool loads a link and its file once.
    else if (makesLinks(emission)) addFile(emission, path, item.origin.file.text, [target], [item]);
    return !isDoubled || makesLinks(emission);
  });
}

/** Text that must not be copied reaches only the tools that can be led to its file. */
function withoutCopies<Some extends Item>(emission: Emission, item: Some): Some {
  if (!item.inPlace?.isNeverCopied) return item;
  for (const target of emission.targets.filter(({ id }) => lacks(item, id))) {
    const loss = "it would need a copy of this file, which agf does not make";
    addGap(emission, target, item, { code: "AGF201", feature: `${item.kind}.copy`, field: [], loss, help: "" });
  }
  return { ...item, inPlace: { ...item.inPlace, only: [] } };
}

/** Replaces `emission.source` and `emission.targets` by ones that know of the new routes. */
export function addImportRoutes(emission: Emission, existing: ExistingFiles, folders: FolderFiles): void {
  const root = emission.source.instructions.find(({ inPlace }) => inPlace);
  const names = root ? routeRoot(emission, existing, root) : new Map<string, string>();
  const { source } = emission;
  const whole = new Set(existing.whole);
  const rule = source.specs.rule.map((spec) =>
    spec.inPlace?.isFolderFile
      ? withoutCopies(emission, withReaders(spec, routeFolder(emission, whole, names, folders, spec)))
      : spec,
  );
  const instructions = source.instructions.map((item) => withoutCopies(emission, item));
  emission.source = { ...source, instructions, specs: { ...source.specs, rule } };
}
