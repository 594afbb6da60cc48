/** Merges native items into specs. The copies of one item become one spec, in which each tool keeps its version. */
import { COMMON_INSTRUCTIONS_FILE } from "../../../capabilities/dialect.ts";
import { ownNestedFile } from "../../emit/instructions/parts.ts";
import type { Target } from "../../emit/target.ts";
import type { Draft } from "../../ir/source.ts";
import { unique } from "../../syntax/data.ts";
import { classifier } from "../classify.ts";
import { splitBody } from "./body.ts";
import { type Group, groupItems } from "./groups.ts";
import { isGuard, mergeGuards } from "./guards.ts";
import { describeConflict, isOwnLayer, keyOf, keyOfSpec, type Merged, type Note } from "./merged.ts";
import { type MergeInput, mergeGroup } from "./spec.ts";

/**
 * A folder's shared instruction file is written only for a rule that all its readers get in the same form. So text that
 * only some tools had becomes a second rule.
 */
function splitFolderText(spec: Merged, tools: readonly Target[]): Merged[] {
  const own = spec.from.filter(({ file }) => file.at !== COMMON_INSTRUCTIONS_FILE);
  if (spec.kind !== "instructions" || !spec.scope || own.length === spec.from.length) return [spec];
  const readsIt = ({ capabilities }: Target): boolean =>
    !!capabilities.kinds.instructions?.nested?.includes(COMMON_INSTRUCTIONS_FILE);
  const anchor = tools.find((tool) => readsIt(tool) && !tool.rules?.modes.glob);
  const together = tools.filter((tool) => readsIt(tool) || ownNestedFile(tool)).map(({ id }) => id);
  const everyone = tools.map(({ id }) => id);
  const parts = anchor && splitBody(spec.body, everyone, anchor.id, together);
  if (!parts) return [spec];
  const common = { ...spec, body: parts.common };
  if (!parts.rest) return [common];
  const { text, tools: targets } = parts.rest;
  const name = unique(own.map(({ target }) => target.id)).join("-");
  const data = { targets: [...targets] };
  return [common, { kind: spec.kind, scope: spec.scope, name, data, body: text, assets: [], from: own }];
}

/** Instructions in a subfolder become a rule for that folder. Each new rule gets a name that no other has. */
function nameRules(merged: readonly Merged[], { drafts = [], loads, stays }: MergeInput): Merged[] {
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
  return keyOfSpec({ kind, name: String(document.data.name ?? name), scope });
}

/** Without `onConflict`, a conflict is reported through `note`. */
export function mergeItems(
  given: Omit<MergeInput, "mayBeWritten" | "onConflict"> & Partial<MergeInput> & { refuse?: Note },
): Merged[] {
  const classify = classifier([...given.loads.keys()]);
  const input: MergeInput = {
    onConflict: (item, conflict) => given.note(item, describeConflict(conflict)),
    ...given,
    mayBeWritten: (path) => classify(path).length > 0,
  };
  const { drafts = [] } = input;
  // A later layer replaces a spec, but only adds to the instructions. The first instruction file is the shared one.
  const root = drafts.filter(({ kind }) => kind === "instructions").slice(0, 1);
  const bases = new Map([...drafts, ...root].map((draft) => [draftKey(draft), draft]));
  const [guards, others] = [input.items.filter(isGuard), input.items.filter((item) => !isGuard(item))];
  const tools = [...input.loads.keys()];
  const baseOf = (group: Group): Draft | undefined => {
    const base = bases.get(keyOf(group));
    // A tool with subfolders of commands tells `git:commit` from `git-commit`.
    const isNested = group.copies.some(({ file }) => file.kind === "command" && file.layout.nested);
    const hasColon = String(base?.document.data.name ?? base?.name).includes(":");
    return isNested && hasColon !== group.name.includes(":") ? undefined : base;
  };
  const merged = groupItems({ ...input, items: others }, input.note)
    .flatMap((group) => {
      const base = baseOf(group);
      if (!base || isOwnLayer(base)) return mergeGroup(group, input, base) ?? [];
      if (group.kind === "instructions") return mergeGroup(group, input, undefined) ?? [];
      for (const item of group.copies) input.onConflict(item, { code: "name-used-by-layer", layer: base.layer });
      return [];
    })
    .flatMap((spec) => splitFolderText(spec, tools));
  return [...nameRules(merged, input), ...mergeGuards(guards, tools, input)];
}
