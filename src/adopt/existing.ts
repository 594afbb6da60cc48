/** Finds the native files and entries that an existing source already accounts for. */
import type { Build } from "../driver/mode.ts";
import { type EntryOutput, writtenPath } from "../ir/output.ts";
import { allSpecs, bodyText, goesTo, type Source, type Spec } from "../ir/source.ts";
import type { Plan } from "../plan/plan.ts";
import type { Claim } from "../plan/request.ts";
import type { PlannedFile } from "../plan/states.ts";
import { folderOf, type NativeFile, SKILL_FILE } from "../read/classify.ts";
import { patternsOf, permissionName, permissionOf } from "../read/guards.ts";
import type { NativeItem } from "../read/item.ts";
import { Lines } from "../read/lines.ts";
import { pathsUnder } from "../read/tree.ts";
import { Changeset } from "../store/changeset.ts";
import { asList, canonical, groupBy, type KeyPath, valueAt } from "../syntax/data.ts";
import { hasEntries } from "./left-alone.ts";
import type { AdoptionLocation } from "./location.ts";
import { actionOf } from "./losses.ts";

export function pathsOf(files: readonly { path: string }[]): Set<string> {
  return new Set(files.map(({ path }) => path));
}

/** Whether one key path lies inside the other. */
export function overlaps(a: KeyPath, b: KeyPath): boolean {
  return a.every((step, at) => at >= b.length || step === b[at]);
}

/** The existing source, and the plan that a compile of it would make. */
export interface ExistingSource {
  build: Build;
  plan: Plan;
  /** The outputs that are just as `eject` left them, and so are agf's again. */
  ejected: Claim[];
}

export async function planExisting(location: AdoptionLocation, build: Build): Promise<ExistingSource> {
  const plan = await location.plan(new Changeset(location.workspace), build);
  const unowned = plan.files.filter(({ state, entries }) => state === "unowned" && !entries);
  const { outputs = [] } = unowned.length > 0 ? await location.build({ markers: false }) : {};
  const bare = new Map(outputs.flatMap((output) => (output.type === "file" ? [[output.path, output.content]] : [])));
  const same = unowned.filter(
    ({ path, before }) => before && bare.get(path) === before.toString().replaceAll("\r\n", "\n"),
  );
  const ours = new Set([...same, ...plan.files.filter(({ state }) => state !== "unowned")].map(({ path }) => path));
  // A skill with a changed or added file is a version of its own.
  const isWhole = (file: PlannedFile): boolean =>
    !file.path.endsWith(`/${SKILL_FILE}`) || pathsUnder(location.tree, folderOf(file)).every((path) => ours.has(path));
  return { build, plan, ejected: same.filter(isWhole).map(({ path }) => ({ path })) };
}

/** Recognises what agf wrote, even if it was edited later, and what agf would write with the same content. */
export interface Generated {
  /** Whether the whole file is generated. This does not read the file. */
  hasFile(file: NativeFile): boolean;
  has(item: NativeItem): boolean;
}

export const NOTHING_GENERATED: Generated = { hasFile: () => false, has: () => false };

export function generatedBy({
  build: { outputs, source },
  plan: { files, ledger },
  ejected,
}: ExistingSource): Generated {
  const planned = new Map(files.map((file): [string, PlannedFile] => [file.path, file]));
  const personal = ledger.records.filter(({ only }) => only === "personal");
  const ours = pathsOf([...personal, ...ejected]);
  // A file in which agf only had a block is the user's.
  const withBlock = pathsOf(ledger.records.filter(({ kind }) => kind === "block"));
  const linked = pathsOf(
    outputs.filter(
      (output) => writtenPath(output) !== output.path && planned.get(writtenPath(output))?.state === "current",
    ),
  );
  const isOurs = (path: string): boolean =>
    linked.has(path) ||
    (!(withBlock.has(path) && planned.get(path)?.state === "leftover") &&
      !["unowned", "orphaned", "unmanaged", undefined].includes(planned.get(path)?.state));
  const entries = outputs.filter((output): output is EntryOutput => output.type === "entry");
  const keys = groupBy(
    entries.filter(({ mode }) => mode === "key"),
    ({ path }) => path,
  );
  const listItems = groupBy(
    entries.filter(({ mode }) => mode === "item"),
    ({ path, value }) => `${path}\n${canonical(value)}`,
  );
  const hasGuard = guardsOf(source);

  const hasEntry = ({ file: { path }, original }: NativeItem, entry: KeyPath): boolean => {
    const changed = planned.get(path)?.entries?.find(({ foundAt }) => foundAt && overlaps(foundAt, entry));
    if (changed) return changed.state !== "unowned" && changed.state !== "orphaned";
    const equal = listItems.get(`${path}\n${canonical(valueAt(original.data, entry))}`) ?? [];
    return (
      equal.some(({ at }) => at[0] === entry[0] && (typeof at[1] !== "string" || at[1] === entry[1])) ||
      !!keys.get(path)?.some(({ at }) => overlaps(at as KeyPath, entry))
    );
  };
  const hasFile = (file: NativeFile): boolean =>
    ours.has(file.path) || (!hasEntries(file) && file.kind !== "ignore" && isOurs(file.path));
  const has = (item: NativeItem): boolean => {
    const { file } = item;
    if (hasFile(file)) return true;
    if (!planned.has(file.path)) return false;
    if (file.kind === "ignore") return hasGuard(item, false);
    return hasEntries(file) && item.entries.length > 0
      ? item.entries.every((entry) => hasEntry(item, entry))
      : isOurs(file.path);
  };
  return { hasFile, has };
}

export function textOfSource(source: Source): Lines {
  const items = [...source.instructions, ...allSpecs(source)];
  return new Lines(items.map(bodyText));
}

/**
 * Returns a function that says whether the source gives an item's tool the same permission rule or ignore list. With
 * `byAction`, a hook counts too if the source has one that runs the same thing.
 */
export function guardsOf({ specs }: Source): (item: NativeItem, byAction: boolean) => boolean {
  const rules = groupBy(
    specs.settings.flatMap((spec) =>
      Object.entries(spec.fields.permissions ?? {}).flatMap(([list, texts]) =>
        asList(texts).map((text) => ({ spec, name: permissionName(list, String(text)) })),
      ),
    ),
    ({ name }) => name,
  );
  return (item, byAction) => {
    const { kind, name, target, fields, document } = item;
    if (permissionOf(item)) return !!rules.get(name)?.some(({ spec }) => goesTo(spec, target.id));
    if (kind === "ignore") {
      const lists = specs.ignore.filter((spec) => goesTo(spec, target.id));
      const known = new Set(lists.flatMap(({ origin }) => patternsOf(origin.body)));
      return patternsOf(document.body).every((pattern) => known.has(pattern));
    }
    const doesIt = (spec: Spec<"hook">): boolean =>
      goesTo(spec, target.id) && actionOf(spec.fields) === actionOf(fields);
    return kind === "hook" && byAction && specs.hook.some(doesIt);
  };
}
