/** Makes one draft of each hand-written item: the version that the tools which lack the item get. */
import { TARGETS } from "../../targets/index.ts";
import { isPointerSkill } from "../emit/marker.ts";
import type { Target } from "../emit/target.ts";
import type { Config } from "../ir/config.ts";
import { type Draft, type InPlace, PLACE_LAYER } from "../ir/source.ts";
import { classifier } from "../read/classify.ts";
import type { NativeItem } from "../read/item.ts";
import { without } from "../read/item.ts";
import { MANUAL } from "../read/items.ts";
import type { Loads } from "../read/loads.ts";
import { mergeVersions } from "../read/merge/fields.ts";
import { isGuard, mergeGuards } from "../read/merge/guards.ts";
import { keyOf } from "../read/merge/merged.ts";
import { bodyForSource } from "../read/merge/source-text.ts";
import type { NativeProject } from "../read/project.ts";
import { asList, type Fields, groupBy } from "../syntax/data.ts";
import type { PlaceList } from "./config.ts";
import { misreadsOf } from "./misreads.ts";
import { type Kept, whyKept } from "./sharing.ts";
import type { Versions } from "./versions.ts";

export interface DraftInput {
  project: NativeProject;
  places: PlaceList;
  config: Config;
  /** The enabled targets. */
  targets: readonly Target[];
  loads: Loads;
}

/** The version of an item that goes to other tools. */
interface Choice {
  versions: Versions;
  item: NativeItem;
  inPlace: InPlace;
  kept?: Kept;
}

function choose({ project, places, config, targets, loads }: DraftInput, versions: Versions): Choice {
  const { copies, loadedBy, except } = versions;
  const { tree } = project;
  const lacking = targets.filter((tool) => !loadedBy.includes(tool) && !except.includes(tool));
  const isWanted = (item: NativeItem): boolean => lacking.some(({ id }) => places.limitOf(item)?.includes(id) ?? true);
  const hasContent = ({ kind, document }: NativeItem): boolean => kind !== "instructions" || /\S/.test(document.body);
  const candidates = copies.filter((item) => isWanted(item) && hasContent(item));
  const reasons = new Map<NativeItem, Kept | undefined>();
  const free = candidates.find((item) => !reasons.set(item, whyKept(project, item, config)).get(item));
  const item = free ?? candidates[0] ?? (copies[0] as NativeItem);
  const kept = reasons.get(item);
  const path = tree.real(item.file.path);
  const loadsThis = (tool: Target): boolean =>
    loadedBy.includes(tool) &&
    (copies.length === 1 ||
      !!loads.get(tool)?.some((load) => !load.skipped && tree.real(load.item.file.path) === path));
  const readers = targets.filter(loadsThis);
  const limit = places.limitOf(item);
  // Even if no tool lacks a server or a folder's text, one of a tool's surfaces may need a copy.
  const mayBeCopied = item.kind === "mcp" || (versions.scope !== "" && item.kind !== "skill");
  const whyKeptFromSurfaces = (): Kept | undefined =>
    mayBeCopied && !free && loadedBy.some(({ surfaces }) => surfaces) ? whyKept(project, item, config) : undefined;
  const inPlace: InPlace = {
    path,
    copies: copies.map(({ file }) => file.path),
    loadedBy: loadedBy.map(({ id }) => id),
    borrowedBy: readers.flatMap((tool) => (item.file.targets.length === 1 && tool === item.target ? [] : tool.id)),
    only: kept && item.kind !== "instructions" ? [] : limit,
    isNeverCopied: (kept ?? whyKeptFromSurfaces()) && true,
    misreads: misreadsOf(tree, item, readers, loads),
  };
  return { versions, item, inPlace, kept };
}

function draftOf(
  { item, inPlace }: Choice,
  parts: Pick<Draft, "kind" | "name" | "scope">,
  data: Fields,
  body: string,
): Draft {
  return { ...parts, layer: PLACE_LAYER, assets: item.assets, inPlace, document: { ...item.document, data, body } };
}

/** Hooks, rules and ignore lists that the same tools lack become drafts together. */
function guardDrafts(choices: readonly Choice[], { targets }: DraftInput): Draft[] {
  const audiences = groupBy(choices, ({ item, inPlace: { loadedBy, only, copies, misreads } }) =>
    JSON.stringify([item.file.path, loadedBy.toSorted(), only, copies, misreads]),
  );
  return [...audiences.values()].flatMap((same) => {
    const [first] = same as [Choice];
    const items = same.map(({ item }) => item);
    return mergeGuards(items, targets, { shareHooks: true }).map(({ kind, name, data, body, from }) => {
      const item = from[0] as NativeItem;
      const inPlace = { ...first.inPlace, borrowedBy: [] };
      const except = [...asList(data["targets-exclude"]), ...inPlace.loadedBy];
      return draftOf({ ...first, item, inPlace }, { kind, name }, { ...data, "targets-exclude": except }, body);
    });
  });
}

function slugOf(folder: string): string {
  const slug = folder.replace(/[^\p{L}\p{N}_]+/gu, "-").replace(/^-|-$/g, "");
  return slug.toLowerCase() || "folder";
}

/** Two guards, or the rules of two packages, may have one name. The first keeps it. */
function withUniqueNames(drafts: readonly Draft[]): Draft[] {
  const used = new Set<string>();
  return drafts.map((draft) => {
    if (!["rule", "hook", "settings", "ignore"].includes(draft.kind)) return draft;
    let { name } = draft;
    for (let count = 2; used.has(keyOf({ kind: draft.kind, name })); count++) name = `${draft.name}-${count}`;
    used.add(keyOf({ kind: draft.kind, name }));
    return { ...draft, name };
  });
}

function pageDrafts(choices: readonly Choice[], { project: { tree } }: DraftInput): Draft[] {
  const byPath = new Map(
    choices.flatMap(({ versions }) =>
      versions.copies.map((item) => [tree.real(item.file.path), { item, versions }] as const),
    ),
  );
  const classify = classifier(TARGETS);
  return choices.flatMap((choice): Draft[] => {
    const { item, versions } = choice;
    const { kind, name, scope, except } = versions;
    const body = bodyForSource(item, {
      tree,
      takenAt: (path) => byPath.get(tree.real(path))?.item,
      isVersion: (path) => byPath.get(tree.real(path))?.versions === versions,
      mayBeWritten: (path) => classify(path).length > 0,
      // Lint reports an import that leads nowhere.
      note: () => {},
    });
    if (kind === "instructions") {
      if (!scope) return [draftOf(choice, { kind, name }, {}, body)];
      const folder = { ...choice, inPlace: { ...choice.inPlace, isFolderFile: true as const } };
      return /\S/.test(body) ? [draftOf(folder, { kind: "rule", name: slugOf(scope) }, { scope }, body)] : [];
    }
    // Such a rule only imports what the other tools get anyway.
    if (kind === "rule" && !/\S/.test(body)) return [];
    // `eject` left this skill, and the rule that it points to is shared by itself.
    if (kind === "skill" && isPointerSkill(name, body)) return [];
    // A command is always started by hand, so it does not need the key that makes a skill manual.
    const fields = item.kind === kind ? item.fields : without(item.fields, [MANUAL]);
    const { data } = mergeVersions(kind, [{ ...item, fields }], 1);
    if (except.length > 0) data["targets-exclude"] = except.map(({ id }) => id);
    const isPackageRule = kind === "rule" && scope !== "";
    const parts = isPackageRule
      ? { kind, name: `${slugOf(scope)}-${name}` }
      : { kind, name, scope: scope || undefined };
    return [draftOf(choice, parts, data, body)];
  });
}

export function draftsOf(all: readonly Versions[], input: DraftInput): { drafts: Draft[]; kept: Kept[] } {
  const choices = all.filter(({ copies }) => copies.length > 0).map((versions) => choose(input, versions));
  const pages = choices.filter(({ item }) => !isGuard(item));
  const guards = choices.filter(({ item }) => isGuard(item));
  const depthOf = ({ versions }: Choice): number => Number(versions.scope !== "");
  return {
    drafts: withUniqueNames([
      ...pageDrafts(
        pages.sort((a, b) => depthOf(a) - depthOf(b)),
        input,
      ),
      ...guardDrafts(guards, input),
    ]),
    kept: choices.flatMap(({ kept }) => kept ?? []),
  };
}
