/** Native items in, specs out: the copies of one item become one spec, in which each tool keeps its own version. */
import type { Draft } from "../../ir/source.ts";
import { classifier } from "../classify.ts";
import { partFolderText } from "./folders.ts";
import { type Group, keyOf } from "./group.ts";
import { groupItems } from "./grouping.ts";
import { isGuard, mergeGuards } from "./guards.ts";
import { isOwnLayer, type Merged } from "./merged.ts";
import { type Merging, mergeGroup } from "./spec.ts";

/** Instructions in a subfolder become a rule for that folder. Each new rule gets a name that no other has. */
function nameRules(merged: readonly Merged[], { drafts = [], loads, stays }: Merging): Merged[] {
  const isPlain = ({ kind, scope }: Merged): boolean => kind === "rule" && !scope;
  const staying = [...loads.values()].flatMap((own) =>
    own.flatMap(({ item }) => (item.kind === "rule" && stays(item) ? item : [])),
  );
  const used = new Set([...drafts.map(draftKey), ...[...merged.filter(isPlain), ...staying].map(keyOf)]);
  return merged.map((spec) => {
    const { kind, scope, name } = spec;
    if (!scope || (kind !== "rule" && kind !== "instructions")) return spec;
    const folder =
      scope
        .replace(/[^\p{L}\p{N}_]+/gu, "-")
        .replace(/^-|-$/g, "")
        .toLowerCase() || "folder";
    const wanted = kind === "rule" ? [name, `${folder}-${name}`] : [folder, `${folder}-${name}`];
    const isFree = (candidate: string): boolean => !used.has(keyOf({ kind: "rule", name: candidate }));
    let free = wanted.find(isFree);
    for (let count = 2; free === undefined; count++) free = [`${wanted[1]}-${count}`].find(isFree);
    used.add(keyOf({ kind: "rule", name: free }));
    return {
      ...spec,
      kind: "rule",
      name: free,
      scope: undefined,
      data: kind === "rule" ? spec.data : { scope, ...spec.data },
    };
  });
}

function draftKey({ kind, name, scope, document }: Draft): string {
  return keyOf({ kind, name: String(document.data.name ?? name), scope: kind === "skill" ? scope : undefined });
}

export function mergeItems(given: Omit<Merging, "mayBeWritten">): Merged[] {
  const classify = classifier([...given.loads.keys()]);
  const merging: Merging = { ...given, mayBeWritten: (path) => classify(path).length > 0 };
  const { drafts = [] } = merging;
  // A later layer takes a spec's place, but only adds to the instructions, whose first file is the shared one.
  const root = drafts.filter(({ kind }) => kind === "instructions").slice(0, 1);
  const bases = new Map([...drafts, ...root].map((draft) => [draftKey(draft), draft]));
  const [guards, others] = [merging.items.filter(isGuard), merging.items.filter((item) => !isGuard(item))];
  const tools = [...merging.loads.keys()];
  const baseOf = (group: Group): Draft | undefined => {
    const base = bases.get(keyOf(group));
    // A tool with subfolders of commands tells `git:commit` from `git-commit`.
    const isNested = group.copies.some(({ file }) => file.kind === "command" && file.layout.nested);
    const hasColon = String(base?.document.data.name ?? base?.name).includes(":");
    return isNested && hasColon !== group.name.includes(":") ? undefined : base;
  };
  const merged = groupItems({ ...merging, items: others }, merging.note)
    .flatMap((group) => {
      const base = baseOf(group);
      if (!base || isOwnLayer(base)) return mergeGroup(group, merging, base) ?? [];
      if (group.kind === "instructions") return mergeGroup(group, merging, undefined) ?? [];
      for (const item of group.copies)
        merging.refuse(item, `\`${base.layer}\` has one of this name, which agf does not change; rename this one`);
      return [];
    })
    .flatMap((spec) => partFolderText(spec, tools));
  return [...nameRules(merged, merging), ...mergeGuards(guards, tools, merging)];
}
