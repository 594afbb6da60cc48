/** Makes one spec of the copies of one item. */
import { KNOWN_IDS } from "../../../capabilities/ids.ts";
import { TOOL_FILTERS } from "../../emit/config/mcp-tools.ts";
import type { Target } from "../../emit/target.ts";
import type { ItemKind } from "../../ir/kinds.ts";
import type { Draft } from "../../ir/source.ts";
import { type Fields, unique } from "../../syntax/data.ts";
import { type NativeItem, without } from "../item.ts";
import { MANUAL } from "../items.ts";
import type { Load } from "../loads.ts";
import { differingPaths, mergeAssets } from "./assets.ts";
import { mergeBodies } from "./body.ts";
import { comparableValue, mergeVersions, type Version } from "./fields.ts";
import type { Group, GroupingInput } from "./groups.ts";
import { keyOf, type Merged } from "./merged.ts";
import { bodyForSource, type ImportContext } from "./source-text.ts";

export interface MergeInput extends GroupingInput, ImportContext {
  /** The tool whose version all others get. */
  prefer?: Target;
  /** Whether a hook that can go to every tool does. */
  shareHooks?: boolean;
  /** What the source has already. */
  drafts?: readonly Draft[];
}

/** An `x-<target>` block cannot change a server's command or URL. */
function reportOtherServers([model, ...others]: readonly NativeItem[], { onConflict }: MergeInput): void {
  const addressOf = ({ fields }: NativeItem): string => String(fields.command ?? fields.url);
  for (const item of others) {
    if (model && addressOf(item) !== addressOf(model))
      onConflict(item, { code: "other-server-address", other: model.file.path });
  }
}

function audienceOf(group: Group, tools: readonly Target[]): Fields {
  const [only, except] = [false, true].map((wanted) =>
    tools.filter((tool) => group.except.includes(tool) === wanted).map(({ id }) => id),
  ) as [string[], string[]];
  if (except.length === 0) return {};
  // A target that is added later should get the item. If a command and a skill share a name, it gets only the skill.
  return group.kind === "command" && only.length > 0 ? { targets: only } : { "targets-exclude": except };
}

/** A command is always started by hand, so it does not need the key that makes a skill manual. */
function asKind(kind: ItemKind, item: NativeItem): NativeItem {
  return item.kind === kind ? item : { ...item, fields: without(item.fields, [MANUAL]) };
}

/** Sorts the file that most tools read first, and a file at the root before one in a tool's folder. */
function byReaders({ file: a }: NativeItem, { file: b }: NativeItem): number {
  return b.targets.length - a.targets.length || Number(a.path.startsWith(".")) - Number(b.path.startsWith("."));
}

/** The versions that each tool gets, by its id. This includes tools that may become targets later. */
function versionsByTool(
  group: Group,
  input: MergeInput,
  filled: readonly NativeItem[],
  hasBase: boolean,
): Map<string, readonly NativeItem[]> {
  const [isText, [model]] = [group.kind === "instructions", filled];
  const isBeside = (item: NativeItem): boolean =>
    isText && model?.file.targets.length === 1 && item.target === model.target;
  // A tool with no version keeps what the source has. New instructions, however, are added for all tools.
  const usual = hasBase && !isText ? [] : filled.filter((item) => item === model || isBeside(item));
  // Another compiler's copy of the source's own instructions is that tool's version, though it is not merged.
  const isCopy = ({ item }: Load): boolean =>
    item.kind === group.kind &&
    keyOf(item) === keyOf(group) &&
    item.generator !== "agf" &&
    !input.stays(item) &&
    !filled.includes(item);
  const served = new Set(
    isText && hasBase ? [...input.loads].flatMap(([tool, loads]) => (loads.some(isCopy) ? tool : [])) : [],
  );
  const shares = new Map(
    Array.from(KNOWN_IDS, (id): [string, readonly NativeItem[]] => [id, served.size > 0 ? [] : usual]),
  );
  for (const tool of input.loads.keys()) {
    const own = (group.has.get(tool) ?? []).filter((item) => filled.includes(item));
    const hasNoOwnVersion = own.every((item) => !item.file.targets.includes(tool) && isBeside(item));
    shares.set(tool.id, hasNoOwnVersion && !served.has(tool) ? usual : own);
  }
  return shares;
}

/** Each tool's own version. A tool that loads another tool's rule must still load it at the same times. */
function fieldVersions(
  { kind, has }: Group,
  items: readonly NativeItem[],
  tools: readonly Target[],
): Version[] | undefined {
  const owned = items.filter((item) => has.get(item.target)?.includes(item)).map((item) => asKind(kind, item));
  const fromOtherTools = (kind === "rule" && owned.length > 1 ? tools : []).flatMap((target): Version[] => {
    const [item] = has.get(target) ?? [];
    return item && item.target !== target && items.includes(item)
      ? [{ target, fields: item.fields, own: {}, spelled: {} }]
      : [];
  });
  return owned.length > 0 ? [...owned, ...fromOtherTools] : undefined;
}

export function mergeGroup(group: Group, input: MergeInput, base: Draft | undefined): Merged | undefined {
  const { kind, name, scope } = group;
  const all = [...input.loads.keys()];
  const tools = all.filter((tool) => !group.except.includes(tool));
  const found = unique([...group.has].flatMap(([tool, items]) => (tools.includes(tool) ? items : [])));
  const preferred = tools.includes(input.prefer as Target) ? (group.has.get(input.prefer as Target) ?? []) : [];
  const dropsFilter = (item: NativeItem): boolean =>
    TOOL_FILTERS.some((field) => {
      const [own, wanted] = [item, preferred[0]].map((version) =>
        comparableValue("mcp", field, version?.fields[field]),
      );
      return own !== undefined && own !== wanted;
    });
  // Preferring one version must not take a restriction away from another tool.
  const settled = !found.some(dropsFilter) && preferred.some(({ target }) => target === input.prefer);
  const chosen = settled ? preferred : found;
  const versions = kind === "instructions" ? chosen.toSorted(byReaders) : chosen;
  const bodies = new Map(versions.map((item) => [item, bodyForSource(item, input)]));
  const model = versions.find((item) => bodies.get(item)?.trim()) ?? versions[0];
  if (!model) return undefined;
  if (kind === "mcp") reportOtherServers(versions, input);

  const filled = unique([model, ...versions]).filter((item) => kind !== "instructions" || bodies.get(item)?.trim());
  // Where each tool has a version, a tool that becomes a target later gets the usual one too.
  const isEverywhere = kind !== "instructions" && tools.every((tool) => group.has.has(tool));
  const shares = settled ? undefined : versionsByTool(group, input, filled, base !== undefined && !isEverywhere);
  const gets = (id: string, item: NativeItem): boolean => shares?.get(id)?.includes(item) ?? true;
  const texts = versions.map((item) => ({
    text: bodies.get(item) ?? "",
    tools: [...KNOWN_IDS].filter((id) => gets(id, item)),
  }));
  const body = mergeBodies(texts, base?.document.body);

  const fieldsOf = (items: readonly NativeItem[]): ReturnType<typeof mergeVersions> => {
    const stated = fieldVersions(group, items, tools) ?? [asKind(kind, model)];
    const others = tools.filter((tool) => !stated.some(({ target }) => target === tool)).length;
    return kind === "instructions" ? { data: {}, differing: [] } : mergeVersions(kind, stated, others);
  };
  const fields = fieldsOf(versions);
  const assets = mergeAssets(
    versions.flatMap((item) =>
      tools.filter(({ id }) => gets(id, item)).map(({ id }) => ({ tool: id, assets: item.assets })),
    ),
    base?.assets,
  );

  const wordings = unique(found.map((item) => (bodies.get(item) ?? item.document.body).trim()).filter(Boolean));
  const leavesBase =
    base && body !== base.document.body && versions.some((item) => tools.some(({ id }) => !gets(id, item)));
  const parts = [
    ...(wordings.length > 1 || leavesBase ? ["text"] : []),
    ...(settled ? fieldsOf(found) : fields).differing,
    ...differingPaths(found.flatMap(({ assets }) => assets)),
  ];
  return {
    kind,
    name,
    scope: scope || undefined,
    data: { ...fields.data, ...audienceOf(group, all) },
    body,
    assets,
    from: unique([model, ...found, ...group.copies]),
    unused: group.copies.filter((item) => !found.includes(item)),
    differences: parts.length > 0 ? { parts, tools: unique(found.map(({ target }) => target.id)), settled } : undefined,
    base,
  };
}
