/** Merges hooks, permissions and ignore lists. Hooks and allow rules stay with their tools; restrictions go to all. */
import type { Target } from "../../emit/target.ts";
import type { Draft } from "../../ir/source.ts";
import { asList, type Fields, groupBy, lookUp, unique } from "../../syntax/data.ts";
import { permissionOf } from "../guards.ts";
import { type NativeItem, without } from "../item.ts";
import { isOwnLayer, type Merged } from "./merged.ts";

export function isGuard({ kind }: NativeItem): boolean {
  return kind === "hook" || kind === "settings" || kind === "ignore";
}

function ownersOf(items: readonly NativeItem[]): string[] {
  return unique(items.map(({ target }) => target.id));
}

/** Names the tools even if there are no others, so that a target that is added later gains no permission. */
function limitedTo(ids: readonly string[]): Fields {
  return ids.length === 1 ? { target: ids[0] } : { targets: [...ids] };
}

/**
 * A hook that names one target and one of its events is read in that target's format. So a translated hook excludes the
 * other targets instead.
 */
function hookAudience(from: readonly [NativeItem, ...NativeItem[]], tools: readonly Target[]): Fields {
  const [{ target, fields }] = from;
  const isTranslated =
    !target.hooks?.adapter?.dialect.relay && lookUp(target.capabilities.kinds.hook?.events, String(fields.event));
  if (ownersOf(from).length > 1 || !isTranslated) return limitedTo(ownersOf(from));
  const others = tools.filter((tool) => tool !== target).map(({ id }) => id);
  return others.length > 0 ? { "targets-exclude": others } : {};
}

/** Equal for two copies of one hook. */
export function hookKey({ fields }: NativeItem): string {
  return JSON.stringify(Object.entries(without(fields, ["description"])).sort());
}

function mergeHooks(hooks: readonly NativeItem[], tools: readonly Target[], share: boolean): Merged[] {
  const groups = [...groupBy(hooks, hookKey).values()] as [NativeItem, ...NativeItem[]][];
  const byName = groupBy(groups, ([{ name }]) => name);
  const used = new Map<string, number>();
  return groups.map((from): Merged => {
    const [{ name, fields, target }] = from;
    const sameName = byName.get(name) ?? [];
    const varies = (pick: (item: NativeItem) => unknown): boolean =>
      unique(sameName.map(([item]) => pick(item))).length > 1;
    const sameTool = sameName.filter(([item]) => item.target === target);
    const event = String(fields.event ?? fields.on)
      .replace(/(?<=[a-z])(?=[A-Z])/g, "-")
      .toLowerCase();
    const parts = [
      name,
      sameTool.length > 1 && name !== event && varies((item) => item.fields.event) && event,
      varies((item) => item.target) && target.id,
    ];
    const audience = share || fields.target ? {} : hookAudience(from, tools);
    const wanted = parts.filter(Boolean).join("-");
    const count = (used.get(wanted) ?? 0) + 1;
    used.set(wanted, count);
    return {
      kind: "hook",
      name: count > 1 ? `${wanted}-${count}` : wanted,
      data: { ...audience, ...fields },
      body: "",
      assets: [],
      from,
    };
  });
}

function mergePermissions(rules: readonly NativeItem[]): Merged[] {
  const copies = [...groupBy(rules, ({ name }) => name).values()];
  const holders = (same: NativeItem[]): string =>
    ["deny", "ask"].includes(permissionOf(same[0] as NativeItem)?.[0] ?? "") ? "" : ownersOf(same).join("-");
  return [...groupBy(copies, holders)].map(([ids, group]): Merged => {
    const lists = groupBy(
      group.map(([item]) => permissionOf(item as NativeItem) ?? []),
      ([list]) => String(list),
    );
    const permissions = Object.fromEntries(
      [...lists].map(([list, own]) => [
        list,
        list === "default-mode" ? own[0]?.[1] : own.map(([, rule]) => String(rule)),
      ]),
    );
    const from = group.flat();
    const audience = ids === "" ? {} : limitedTo(ownersOf(from));
    return {
      kind: "settings",
      name: ids === "" ? "permissions" : `permissions-${ids}`,
      data: { ...audience, permissions },
      body: "",
      assets: [],
      from,
    };
  });
}

function mergeModels(from: NativeItem[]): Merged[] {
  const fields = unique(from.flatMap((item) => Object.keys(item.fields)));
  const byTool = (field: string): Fields =>
    Object.fromEntries(from.flatMap((item) => (item.fields[field] ? [[item.target.id, item.fields[field]]] : [])));
  const data = Object.fromEntries(fields.map((field) => [field, byTool(field)]));
  return from.length > 0 ? [{ kind: "settings", name: "model", data, body: "", assets: [], from }] : [];
}

/** The first list goes to every tool that has none of its own. */
function mergeIgnores(lists: readonly NativeItem[], tools: readonly Target[]): Merged[] {
  const [first, ...rest] = groupBy(lists, ({ document }) => document.body).values();
  if (!first) return [];
  const apart = ownersOf(rest.flat()).filter(
    (id) => tools.some((tool) => tool.id === id) && !ownersOf(first).includes(id),
  );
  const spec = (from: NativeItem[], name: string, data: Fields): Merged => {
    return { kind: "ignore", name, data, body: from[0]?.document.body ?? "", assets: [], from };
  };
  return [
    spec(first, "ignore", apart.length > 0 ? { "targets-exclude": apart } : {}),
    ...rest.map((from) => spec(from, `ignore-${ownersOf(from).join("-")}`, limitedTo(ownersOf(from)))),
  ];
}

/** New rules are added to an existing permission list if it goes to exactly the same tools. */
function withBase(spec: Merged, drafts: readonly Draft[]): Merged {
  const audienceOf = (data: Fields): string => JSON.stringify(asList(data.targets ?? data.target).toSorted());
  const base = drafts.find(
    ({ kind, layer, document: { data } }) =>
      kind === "settings" &&
      isOwnLayer({ layer }) &&
      Object.keys(without(data, ["name", "description", "target", "targets"])).join() === "permissions" &&
      audienceOf(data) === audienceOf(spec.data),
  );
  return { ...spec, base };
}

export function mergeGuards(
  items: readonly NativeItem[],
  tools: readonly Target[],
  { shareHooks = false, drafts = [] }: { shareHooks?: boolean; drafts?: readonly Draft[] },
): Merged[] {
  const settings = items.filter(({ kind }) => kind === "settings");
  return [
    ...mergeHooks(
      items.filter(({ kind }) => kind === "hook"),
      tools,
      shareHooks,
    ),
    ...mergePermissions(settings.filter(permissionOf)).map((spec) => withBase(spec, drafts)),
    ...mergeModels(settings.filter((item) => !permissionOf(item))),
    ...mergeIgnores(
      items.filter(({ kind }) => kind === "ignore"),
      tools,
    ),
  ];
}
