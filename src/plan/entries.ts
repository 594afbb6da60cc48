/** The ownership table for the keys and list items of one JSON or TOML file. */
import { adapterCallIn } from "../emit/guards/launch.ts";
import type { EntryOutput } from "../ir/output.ts";
import { canonical, type Fields, groupBy, isFields, type KeyPath, type Value } from "../syntax/data.ts";
import { type Address, entryKey, type ManifestRecord, NO_HASH } from "./records.ts";
import { type PlannedEntry, stateByRecords } from "./states.ts";
import { hashOfValue, ValueNode } from "./value-tree.ts";

interface EntryRules {
  isSelected(targets: readonly string[]): boolean;
  /** Entries that are agf's from now on, whatever the records say. */
  claimed: readonly KeyPath[];
  /** The records are lost, so an entry that equals the plan is agf's. */
  claimsEqual: boolean;
  /** agnostic-ai wrote the file as it is, so an entry that agf plans too is not the user's. */
  claimsPlanned: boolean;
}

/** A record without its path and format. */
export type EntryRecord = Pick<ManifestRecord, "kind" | "hash" | "targets" | "only"> & { at: Address };

/** The plan for one file: its values, and what has been found so far. */
export interface EntryPlan extends EntryRules {
  root: ValueNode;
  containers: Containers;
  /** Claimed values that no planned entry has matched yet. */
  claimedNodes: Set<ValueNode>;
  entries: PlannedEntry[];
  records: EntryRecord[];
  /** The outputs that are left out, since they would override a denial in the file. */
  omitted?: EntryOutput[];
}

function addressKey({ at }: { at?: Address }): string {
  return JSON.stringify(at);
}

function found(node: ValueNode): { found: Value; foundAt: KeyPath } {
  return { found: node.value, foundAt: node.path };
}

function planLeftoverKey(plan: EntryPlan, records: ManifestRecord[]): void {
  const { at = [], targets } = records[0] as ManifestRecord;
  const [node] = plan.root.find(at);
  if (!node || plan.claimedNodes.has(node)) return;
  const isOurs = stateByRecords(hashOfValue(node.value), records) === "stale";
  const kept = records.filter(({ only }) => only !== "remembered");
  if (isOurs || kept.length > 0)
    plan.entries.push({ at, targets, state: isOurs ? "leftover" : "orphaned", ...found(node) });
  if (isOurs) node.remove();
  else plan.records.push(...(kept as EntryRecord[]));
}

function planKey(plan: EntryPlan, output: EntryOutput, records: ManifestRecord[], next: ValueNode | undefined): void {
  const { at, targets, value: wanted } = output;
  const hash = hashOfValue(wanted);
  plan.containers.expandShorthand(output);
  const [node] = plan.root.find(at);
  const isClaimed = node !== undefined && (plan.claimedNodes.delete(node) || plan.claimsPlanned);
  if (node && output.yields && records.length === 0 && !isClaimed && hashOfValue(node.value) !== hash) return;
  if (!node) {
    const parent = plan.containers.ensure(output, at.slice(0, -1), "mapping");
    parent.add(at.at(-1) as string, wanted, next);
    plan.entries.push({ at, targets, state: "missing", wanted, output });
  } else if (hashOfValue(node.value) !== hash) {
    const state = isClaimed ? "stale" : stateByRecords(hashOfValue(node.value), records);
    const lastWritten = records.some((record) => record.hash === hash) ? wanted : undefined;
    plan.entries.push({ at, targets, state, ...found(node), wanted, lastWritten });
    node.assign(wanted);
  } else if (records.length === 0 && !isClaimed && !plan.claimsEqual) {
    // It was there before agf planned it, so it stays the user's.
    return;
  }
  if (node && (isClaimed || plan.claimsEqual)) plan.containers.claim(at.slice(0, -1));
  plan.records.push({ kind: "key", hash, targets, at });
}

function planDefault(plan: EntryPlan, output: EntryOutput, records: ManifestRecord[]): void {
  const { at, targets, value } = output;
  const [node] = plan.root.find(at);
  if (!node) {
    plan.containers.ensure(output, at.slice(0, -1), "mapping").add(at.at(-1) as string, value);
    plan.entries.push({ at, targets, state: "missing", wanted: value });
  }
  const isClaimed = node !== undefined && (plan.claimedNodes.delete(node) || plan.claimsEqual);
  if (!node || isClaimed || records.length > 0)
    plan.records.push({ kind: "default", hash: hashOfValue(value), targets, at });
}

function planInPlace(root: ValueNode, outputs: EntryOutput[], records: ManifestRecord[], rules: EntryRules): EntryPlan {
  const entries: PlannedEntry[] = [];
  const claimed = rules.claimed.flatMap((path) =>
    path.reduce((nodes: ValueNode[], step) => nodes.flatMap((node) => node.member(step) ?? []), [root]),
  );
  const containers = new Containers(root, records, entries);
  const plan: EntryPlan = { ...rules, root, containers, claimedNodes: new Set(claimed), entries, records: [] };
  const recorded = (kind: ManifestRecord["kind"]): Map<string, ManifestRecord[]> =>
    groupBy(
      records.filter((record) => record.kind === kind),
      addressKey,
    );
  const keepUnselected = (stored: ManifestRecord[], output?: EntryOutput): boolean => {
    const skips = !rules.isSelected(output?.targets ?? stored.flatMap(({ targets }) => targets));
    if (skips) plan.records.push(...(stored as EntryRecord[]));
    return skips;
  };

  const [keys, defaults] = [recorded("key"), recorded("default")];
  const plannedKeys = new Set(outputs.filter(({ mode }) => mode === "key").map(addressKey));
  for (const [key, stored] of keys) if (!plannedKeys.has(key) && !keepUnselected(stored)) planLeftoverKey(plan, stored);

  // A new key goes before the next planned one that the file has, so that the order does not depend on when each was added.
  const successors = new Map<EntryOutput, ValueNode | undefined>();
  const following = new Map<string, ValueNode>();
  for (const output of outputs.filter(({ mode }) => mode === "key").reverse()) {
    const parent = JSON.stringify(output.at.slice(0, -1));
    successors.set(output, following.get(parent));
    const [node] = root.find(output.at);
    if (node) following.set(parent, node);
  }
  const items = planItems(plan, outputs, records);
  for (const output of outputs) {
    const key = addressKey(output);
    const stored = (output.mode === "key" ? keys : defaults).get(key) ?? [];
    if (output.mode === "default") defaults.delete(key);
    if (output.mode === "item") items.place(output);
    else if (keepUnselected(stored, output)) continue;
    else if (output.mode === "key") planKey(plan, output, stored, successors.get(output));
    else planDefault(plan, output, stored);
  }
  for (const node of plan.claimedNodes) {
    entries.push({ at: node.path.map(String), targets: [], state: "leftover", ...found(node) });
    containers.removeClaimed(node);
  }
  const needed = outputs.filter(({ mode }) => mode === "default");
  const unneeded = [...defaults.values()].filter((stored) => !keepUnselected(stored)).flat();
  containers.prune(needed, unneeded);
  items.finish();
  if (plan.records.length > 0) plan.records.push(...containers.records());
  return plan;
}

/** Changes `root` to hold `outputs`, as if every conflict were forced, and says what it found. */
export function planEntries(
  root: ValueNode,
  outputs: EntryOutput[],
  records: ManifestRecord[],
  rules: EntryRules,
): EntryPlan {
  if (!outputs.some(({ order }) => order)) return planInPlace(root, outputs, records, rules);
  const data = planInPlace(new ValueNode(root.value), outputs, records, rules).root.value as Fields;
  const wanted = outputs.filter(({ order }) => !order?.isBarred(data));
  const plan = planInPlace(root, wanted, records, rules);
  plan.omitted = outputs.filter(({ mode, order }) => mode === "key" && order?.isBarred(data));
  const owned = new Set(plan.records.map(addressKey));
  arrangeKeys(
    plan,
    wanted.filter((output) => owned.has(addressKey(output)) && rules.isSelected(output.targets)),
  );
  return plan;
}

type Kind = "mapping" | "list";

function empty(kind: Kind): [] | Record<string, never> {
  return kind === "list" ? [] : {};
}

/** The mappings and lists that agf creates to hold its entries. Each is removed with its last member. */
class Containers {
  /** `hash` is that of the shorthand which the container replaced, if it did. */
  readonly #made = new Map<string, { at: Address; hash: string }>();

  constructor(
    readonly root: ValueNode,
    records: readonly ManifestRecord[],
    readonly entries: PlannedEntry[],
  ) {
    for (const { kind, at, hash } of records) if (kind === "made" && at?.length) this.#note(at, hash);
  }

  /**
   * Expands the user's shorthand for the mapping that a key goes into. It is restored when agf's last key is removed.
   */
  expandShorthand({ at, shorthand }: EntryOutput): void {
    const [node] = shorthand ? this.root.find(at.slice(0, -1)) : [];
    if (!node || !shorthand || node.value !== shorthand[1]) return;
    this.#note(at.slice(0, -1), hashOfValue(node.value));
    node.assign(Object.fromEntries([shorthand]));
  }

  /** The container at `address`, created if it is missing. A value of another type in its way is a conflict. */
  ensure({ targets }: EntryOutput, address: Address, kind: Kind): ValueNode {
    let node = this.root;
    for (const [depth, step] of address.entries()) {
      const at = address.slice(0, depth + 1);
      const next = address[depth + 1];
      const needed = next === undefined ? kind : typeof next === "string" ? "mapping" : "list";
      let [member] = node.pick(step);
      if (!member) {
        const given = typeof step === "string" ? [] : Object.entries(step.where).filter(([, value]) => value !== null);
        member =
          typeof step === "string" ? node.add(step, empty(needed)) : node.add(undefined, Object.fromEntries(given));
        this.#note(at);
      } else if (member.kind !== needed) {
        const { value: found, path: foundAt } = member;
        this.entries.push({ at, targets, state: "unowned", found, foundAt, wanted: empty(needed) });
        member.assign(empty(needed));
        this.#note(at);
      }
      node = member;
    }
    return node;
  }

  /** The containers of an entry that agf takes over count as its own. */
  claim(address: Address): void {
    for (const depth of address.keys()) this.#note(address.slice(0, depth + 1));
  }

  /** Removes a value that has no record, and each container that this empties. A group is empty without its list. */
  removeClaimed(node: ValueNode): void {
    node.remove();
    const { parent } = node;
    if (!parent?.parent) return;
    const isGroup = parent.parent.kind === "list" && node.kind === "list";
    if (parent.members.every((member) => isGroup && member.kind === "scalar")) this.removeClaimed(parent);
  }

  /** `needed` are the planned defaults, and `unneeded` the records of those that are no longer planned. */
  prune(needed: readonly EntryOutput[], unneeded: readonly ManifestRecord[]): void {
    const kept = new Set(needed.flatMap(({ at }) => this.root.find(at)));
    this.#removeEmpty(kept);
    const defaults = unneeded.flatMap((record) =>
      this.root
        .find(record.at ?? [])
        .flatMap((node) => (hashOfValue(node.value) === record.hash ? { record, node } : [])),
    );
    if (defaults.length === 0) return;
    // What the user has put into agf's containers still needs the defaults, such as the file's `version`.
    const ours = new Set([...defaults.map(({ node }) => node), ...this.#nodes()]);
    if (this.#nodes().some((node) => node.members.some((member) => !ours.has(member)))) return;
    for (const { record, node } of defaults) {
      this.entries.push({ at: record.at ?? [], targets: record.targets, state: "leftover", found: node.value });
      node.remove();
    }
    this.#removeEmpty(kept);
  }

  records(): { kind: "made"; hash: string; targets: string[]; at: Address }[] {
    const present = [...this.#made.values()].filter(({ at }) => this.root.find(at).length > 0);
    return present.map(({ at, hash }) => ({ kind: "made", hash, targets: [], at }));
  }

  #note(at: Address, hash = this.#made.get(JSON.stringify(at))?.hash ?? NO_HASH): void {
    this.#made.set(JSON.stringify(at), { at, hash });
  }

  #nodes(): ValueNode[] {
    return [...this.#made.values()].flatMap(({ at }) => this.root.find(at));
  }

  #removeEmpty(kept: Set<ValueNode>): void {
    for (const [key, { at, hash }] of [...this.#made].sort(([, a], [, b]) => b.at.length - a.at.length)) {
      const last = at.at(-1);
      const picking = typeof last === "object" ? Object.keys(last.where) : [];
      for (const node of this.root.find(at)) {
        const isEmpty = node.kind !== "scalar" && node.members.every(({ step }) => picking.includes(step as string));
        if (node.isTouched && isEmpty && !kept.has(node)) node.remove();
        const [only, ...more] = hash === NO_HASH ? [] : node.members;
        if (!node.isTouched || !only || more.length > 0 || hashOfValue(only.value) !== hash) continue;
        node.assign(only.value);
        this.#made.delete(key);
      }
    }
  }
}

interface ListItem {
  at: Address;
  hash: string;
}

interface FoundItem extends ListItem {
  node: ValueNode;
}

interface PlannedItem extends ListItem {
  output: EntryOutput;
  records: ManifestRecord[];
  node?: ValueNode;
  next?: ValueNode;
}

/** The address of the same list under every selector, such as the hooks of one event with any matcher. */
function underAnySelector(at: Address): Address {
  return at.map((step) => (typeof step === "string" ? step : { where: {} }));
}

function textsOf(value: Value | undefined): string[] {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(textsOf);
  return typeof value === "string" ? [value] : [];
}

/** Whether `item` is `older` with other fields added, or with a wrapper around its command. */
function extendsItem(item: Value, older: Value): boolean {
  const [texts, olderTexts] = [textsOf(item), textsOf(older)];
  return olderTexts.length > 0 && olderTexts.every((old) => texts.some((text) => text.includes(old)));
}

function similarity(a: Value, b: Value): number {
  const words = (value: Value): string[] => canonical(value).split(/\W+/);
  const known = new Set(words(a));
  return words(b).filter((word) => known.has(word)).length / (known.size + words(b).length);
}

/**
 * A list item has no key, so it is known by its hash. When a recorded mapping is gone and an unknown one has appeared
 * in its list, or the same mapping has appeared under another selector, that is a hand edit. A text item never counts
 * as edited: a different text is the user's own.
 *
 * Leftover items are removed at once. Then `place` plans each item in its turn, and `finish` records the user's items.
 */
function planItems(
  plan: EntryPlan,
  outputs: EntryOutput[],
  records: ManifestRecord[],
): { place(output: EntryOutput): void; finish(): void } {
  const membersAt = (at: Address, matters = (node: ValueNode): boolean => node.kind === "mapping"): FoundItem[] =>
    plan.root
      .find(at)
      .flatMap((list) => (list.kind === "list" ? list.members.filter(matters) : []))
      .map((node) => ({ at, node, hash: hashOfValue(node.value) }));
  const ofKind = (kind: ManifestRecord["kind"]): (ManifestRecord & ListItem)[] =>
    records.filter((record): record is ManifestRecord & ListItem => record.kind === kind);
  const recorded = groupBy(ofKind("item"), entryKey);
  const usersItems = new Set(ofKind("theirs").map(entryKey));
  const planned = outputs
    .filter(({ mode }) => mode === "item")
    .map((output): PlannedItem => {
      const item = { at: output.at, hash: hashOfValue(output.value) };
      return { ...item, output, records: recorded.get(entryKey(item)) ?? [] };
    });
  const lists = new Map([...planned, ...ofKind("item")].map((item) => [addressKey(item), item.at]));
  // A user's list can be long. Its text items need a hash only to find one of agf's that is no longer planned.
  const plannedIds = new Set(planned.map(entryKey));
  const hasLeftovers = [...recorded.keys()].some((id) => !plannedIds.has(id));
  const plannedValues = new Set(planned.map(({ output }) => output.value));
  const mayBeOurs = ({ value }: ValueNode): boolean =>
    hasLeftovers || typeof value === "object" || plannedValues.has(value);
  const members = new Map([...lists].map(([list, at]) => [list, membersAt(at, mayBeOurs)]));
  const onDisk = groupBy([...members.values()].flat(), entryKey);
  const matched = new Set<ValueNode>();
  const take = (item: ListItem): ValueNode | undefined => {
    const node = onDisk.get(entryKey(item))?.[0]?.node;
    if (node) matched.add(node);
    return node;
  };

  const following = new Map<string, ValueNode>();
  for (const item of planned.toReversed()) {
    [item.node, item.next] = [take(item), following.get(addressKey(item))];
    if (item.node) following.set(addressKey(item), item.node);
    recorded.delete(entryKey(item));
  }
  const isTrusted = ({ only }: ManifestRecord): boolean => only !== "remembered";
  const missing: (ManifestRecord & ListItem)[] = [];
  for (const stored of recorded.values()) {
    const record = stored.find(isTrusted) ?? (stored[0] as ManifestRecord & ListItem);
    const node = take(record);
    if (!plan.isSelected(record.targets)) {
      plan.records.push(...stored);
    } else if (node) {
      plan.entries.push({
        at: record.at,
        targets: record.targets,
        state: "leftover",
        found: node.value,
        foundAt: node.path,
      });
      plan.claimedNodes.delete(node);
      node.remove();
    } else if (isTrusted(record)) {
      missing.push(record);
    }
  }

  const isRecordedAsUsers = ({ at, hash }: ListItem): boolean =>
    usersItems.has(entryKey({ at: underAnySelector(at), hash }));
  const isUnknown = (member: FoundItem): boolean =>
    member.node.kind === "mapping" &&
    !matched.has(member.node) &&
    !plan.claimedNodes.has(member.node) &&
    !isRecordedAsUsers(member);
  const unknownIn = (item: ListItem): FoundItem[] => members.get(addressKey(item))?.filter(isUnknown) ?? [];
  const editOf = (item: ListItem, model?: Value): ValueNode | undefined => {
    const near = unknownIn(item);
    if (model) near.sort((a, b) => similarity(model, b.node.value) - similarity(model, a.node.value));
    const moved = membersAt(underAnySelector(item.at)).find((member) => member.hash === item.hash && isUnknown(member));
    const node = (moved ?? near[0])?.node;
    if (node) matched.add(node);
    return node;
  };
  const missingFrom = groupBy(missing, addressKey);
  const byOutput = new Map(planned.map((item) => [item.output, item]));

  /** The value that an item which is not in the file will replace, and the state of that value. */
  const predecessorOf = (item: PlannedItem): { node?: ValueNode; state: "edited" | "stale" } => {
    const { value } = item.output;
    if (!isFields(value)) return { state: "stale" };
    if (plan.claimsPlanned) {
      const node = membersAt(underAnySelector(item.at)).find(
        (member) => isUnknown(member) && extendsItem(value, member.node.value),
      )?.node;
      if (node) matched.add(node);
      return { node, state: "stale" };
    }
    const record = item.records.some(isTrusted) ? item : missingFrom.get(addressKey(item))?.pop();
    if (record) return { node: editOf(record, value), state: "edited" };
    // An ejected project has no records, and its call of the adapter must not be added a second time.
    const call = adapterCallIn(value);
    const isSameCall = (member: FoundItem): boolean => isUnknown(member) && adapterCallIn(member.node.value) === call;
    const node = call ? membersAt(underAnySelector(item.at)).find(isSameCall)?.node : undefined;
    if (node) matched.add(node);
    return { node, state: "stale" };
  };

  const place = (output: EntryOutput): void => {
    const item = byOutput.get(output) as PlannedItem;
    const { at, targets, value: wanted } = output;
    if (!plan.isSelected(targets)) return void plan.records.push(...(item.records as EntryRecord[]));
    if (item.node) {
      const isClaimed = plan.claimedNodes.delete(item.node) || plan.claimsEqual || plan.claimsPlanned;
      // A hand edit that the source now says too is agf's again.
      const isNowInSource = (): boolean =>
        !isRecordedAsUsers(item) && missingFrom.get(addressKey(item))?.pop() !== undefined;
      if (item.records.length === 0 && !isClaimed && !(isFields(wanted) && isNowInSource())) return;
      if (isClaimed) plan.containers.claim(at);
    } else {
      const { node, state } = predecessorOf(item);
      const lastWritten = item.records.length > 0 ? wanted : undefined;
      const old = node && { state, found: node.value, foundAt: node.path, lastWritten };
      plan.entries.push({ at, targets, state: "missing", wanted, output, ...old });
      if (node?.parent && plan.root.find(at).includes(node.parent)) {
        node.assign(wanted);
      } else {
        (item.next?.parent ?? plan.containers.ensure(output, at, "list")).add(undefined, wanted, item.next);
        if (node) plan.containers.removeClaimed(node);
      }
    }
    plan.records.push({ kind: "item", hash: item.hash, targets, at });
  };

  const finish = (): void => {
    for (const record of [...missingFrom.values()].flat()) {
      const node = editOf(record);
      if (!node) continue;
      const { at, targets } = record;
      plan.entries.push({ at, targets, state: "orphaned", found: node.value, foundAt: node.path });
      plan.records.push(record);
    }
    const ours = plan.records.filter(({ kind }) => kind === "item");
    // If `-t` left out one of a list's items, an unknown item may be an edit of it, so it is not recorded as the user's.
    const uncheckedLists = new Set(
      ours.filter(({ targets }) => !plan.isSelected(targets)).map(({ at }) => JSON.stringify(underAnySelector(at))),
    );
    for (const [list, at] of new Map(
      ours.map((record) => [JSON.stringify(underAnySelector(record.at)), underAnySelector(record.at)]),
    )) {
      for (const member of membersAt(at)) {
        const isUsers = !member.node.isNew && !matched.has(member.node);
        if (uncheckedLists.has(list) ? isRecordedAsUsers(member) : isUsers)
          plan.records.push({ kind: "theirs", hash: member.hash, targets: [], at });
      }
    }
  };
  return { place, finish };
}

function arrange({ entries }: EntryPlan, mapping: ValueNode, outputs: EntryOutput[]): void {
  const members = Object.entries(mapping.value as Fields);
  const moved = new Set<string>();
  for (const { at, targets, value, order } of outputs) {
    const key = at.at(-1) as string;
    const from = members.findIndex(([name]) => name === key);
    members.splice(from, 1);
    const [lowest, highest] = order?.bounds(members) ?? [from, from];
    const to = Math.min(Math.max(from, lowest), highest);
    members.splice(to, 0, [key, value]);
    if (to === from) continue;
    moved.add(key);
    const { isNew, path } = mapping.member(key) as ValueNode;
    if (!isNew) entries.push({ at, targets, state: "stale", found: value, foundAt: path, wanted: value });
  }
  if (moved.size === 0) return;
  // A new member can be put only before an old one, so all new ones are put in again.
  const nodes = members.map(([key]) => mapping.member(key) as ValueNode);
  const stays = ({ isNew, step }: ValueNode): boolean => !isNew && !moved.has(step as string);
  for (const [index, node] of nodes.entries()) {
    if (stays(node)) continue;
    node.remove();
    mapping.add(node.step as string, node.value, nodes.slice(index).find(stays));
  }
}

/** Moves agf's keys to their places in a mapping whose order matters. The user's keys stay where they are. */
function arrangeKeys(plan: EntryPlan, outputs: EntryOutput[]): void {
  const ordered = outputs.filter(({ order }) => order);
  for (const [mapping, own] of groupBy(ordered, ({ at }) => plan.root.find(at)[0]?.parent)) {
    if (mapping) arrange(plan, mapping, own);
  }
}
