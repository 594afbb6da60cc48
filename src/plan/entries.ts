/** The ownership table, for the keys and list items of one shared file. */
import type { EntryOutput } from "../ir/output.ts";
import { type Fields, groupBy, type KeyPath, type Value } from "../syntax/data.ts";
import { Containers } from "./containers.ts";
import { planItems } from "./items.ts";
import { arrangeKeys } from "./key-order.ts";
import type { Address, ManifestRecord } from "./records.ts";
import { hashOfValue, Slot } from "./slot.ts";
import { type PlannedEntry, stateOfOther } from "./states.ts";

export interface EntryRules {
  isSelected(targets: readonly string[]): boolean;
  /** Entries that are agf's from now on, whatever the records say. */
  claimed: readonly KeyPath[];
  /** With no record to ask, an entry that equals the plan is agf's. */
  claimsEqual: boolean;
  /** agnostic-ai wrote the file as it is, so an entry that agf plans too is not the user's. */
  claimsPlanned: boolean;
}

/** What a record says apart from its file. */
export type EntryRecord = Pick<ManifestRecord, "kind" | "hash" | "targets" | "only"> & { at: Address };

/** The work on one file: its values, and what has been found so far. */
export interface Work extends EntryRules {
  root: Slot;
  containers: Containers;
  /** Claimed values that no planned entry has matched yet. */
  unmatched: Set<Slot>;
  entries: PlannedEntry[];
  records: EntryRecord[];
  /** The outputs that the file must do without, since they would beat a denial in it. */
  barred?: EntryOutput[];
}

function addressKey({ at }: { at?: Address }): string {
  return JSON.stringify(at);
}

function found(slot: Slot): { found: Value; foundAt: KeyPath } {
  return { found: slot.value, foundAt: slot.path };
}

function planLeftoverKey(work: Work, records: ManifestRecord[]): void {
  const { at = [], targets } = records[0] as ManifestRecord;
  const [slot] = work.root.find(at);
  if (!slot || work.unmatched.has(slot)) return;
  const isOurs = stateOfOther(hashOfValue(slot.value), records) === "stale";
  const kept = records.filter(({ only }) => only !== "remembered");
  if (isOurs || kept.length > 0)
    work.entries.push({ at, targets, state: isOurs ? "leftover" : "orphaned", ...found(slot) });
  if (isOurs) slot.remove();
  else work.records.push(...(kept as EntryRecord[]));
}

function planKey(work: Work, output: EntryOutput, records: ManifestRecord[], next: Slot | undefined): void {
  const { at, targets, value: wanted } = output;
  const hash = hashOfValue(wanted);
  work.containers.spellOut(output);
  const [slot] = work.root.find(at);
  const isClaimed = slot !== undefined && (work.unmatched.delete(slot) || work.claimsPlanned);
  if (!slot) {
    const parent = work.containers.ensure(output, at.slice(0, -1), "mapping");
    parent.add(at.at(-1) as string, wanted, next);
    work.entries.push({ at, targets, state: "missing", wanted, output });
  } else if (hashOfValue(slot.value) !== hash) {
    const state = isClaimed ? "stale" : stateOfOther(hashOfValue(slot.value), records);
    const lastWritten = records.some((record) => record.hash === hash) ? wanted : undefined;
    work.entries.push({ at, targets, state, ...found(slot), wanted, lastWritten });
    slot.assign(wanted);
  } else if (records.length === 0 && !isClaimed && !work.claimsEqual) {
    // It was there before agf planned it, so it stays the user's.
    return;
  }
  if (slot && (isClaimed || work.claimsEqual)) work.containers.claim(at.slice(0, -1));
  work.records.push({ kind: "key", hash, targets, at });
}

function planDefault(work: Work, output: EntryOutput, records: ManifestRecord[]): void {
  const { at, targets, value } = output;
  const [slot] = work.root.find(at);
  if (!slot) {
    work.containers.ensure(output, at.slice(0, -1), "mapping").add(at.at(-1) as string, value);
    work.entries.push({ at, targets, state: "missing", wanted: value });
  }
  const isClaimed = slot !== undefined && (work.unmatched.delete(slot) || work.claimsEqual);
  if (!slot || isClaimed || records.length > 0)
    work.records.push({ kind: "default", hash: hashOfValue(value), targets, at });
}

function planInPlace(root: Slot, outputs: EntryOutput[], records: ManifestRecord[], rules: EntryRules): Work {
  const entries: PlannedEntry[] = [];
  const claimed = rules.claimed.flatMap((path) =>
    path.reduce((slots: Slot[], step) => slots.flatMap((slot) => slot.member(step) ?? []), [root]),
  );
  const containers = new Containers(root, records, entries);
  const work: Work = { ...rules, root, containers, unmatched: new Set(claimed), entries, records: [] };
  const recorded = (kind: ManifestRecord["kind"]): Map<string, ManifestRecord[]> =>
    groupBy(
      records.filter((record) => record.kind === kind),
      addressKey,
    );
  const keepUnselected = (held: ManifestRecord[], output?: EntryOutput): boolean => {
    const skips = !rules.isSelected(output?.targets ?? held.flatMap(({ targets }) => targets));
    if (skips) work.records.push(...(held as EntryRecord[]));
    return skips;
  };

  const [keys, defaults] = [recorded("key"), recorded("default")];
  const plannedKeys = new Set(outputs.filter(({ mode }) => mode === "key").map(addressKey));
  for (const [key, held] of keys) if (!plannedKeys.has(key) && !keepUnselected(held)) planLeftoverKey(work, held);

  // A new key goes before the next planned one that the file has, so that its place does not depend on its age.
  const successors = new Map<EntryOutput, Slot | undefined>();
  const following = new Map<string, Slot>();
  for (const output of outputs.filter(({ mode }) => mode === "key").reverse()) {
    const parent = JSON.stringify(output.at.slice(0, -1));
    successors.set(output, following.get(parent));
    const [slot] = root.find(output.at);
    if (slot) following.set(parent, slot);
  }
  const items = planItems(work, outputs, records);
  for (const output of outputs) {
    const key = addressKey(output);
    const held = (output.mode === "key" ? keys : defaults).get(key) ?? [];
    if (output.mode === "default") defaults.delete(key);
    if (output.mode === "item") items.place(output);
    else if (keepUnselected(held, output)) continue;
    else if (output.mode === "key") planKey(work, output, held, successors.get(output));
    else planDefault(work, output, held);
  }
  for (const slot of work.unmatched) {
    entries.push({ at: slot.path.map(String), targets: [], state: "leftover", ...found(slot) });
    containers.removeClaimed(slot);
  }
  const needed = outputs.filter(({ mode }) => mode === "default");
  const unneeded = [...defaults.values()].filter((held) => !keepUnselected(held)).flat();
  containers.prune(needed, unneeded);
  items.finish();
  if (work.records.length > 0) work.records.push(...containers.records());
  return work;
}

/** Changes `root` to hold `outputs`, as if every conflict were forced, and says what it found. */
export function planEntries(root: Slot, outputs: EntryOutput[], records: ManifestRecord[], rules: EntryRules): Work {
  if (!outputs.some(({ order }) => order)) return planInPlace(root, outputs, records, rules);
  const data = planInPlace(new Slot(root.value), outputs, records, rules).root.value as Fields;
  const wanted = outputs.filter(({ order }) => !order?.isBarred(data));
  const work = planInPlace(root, wanted, records, rules);
  work.barred = outputs.filter(({ mode, order }) => mode === "key" && order?.isBarred(data));
  const owned = new Set(work.records.map(addressKey));
  arrangeKeys(
    work,
    wanted.filter((output) => owned.has(addressKey(output)) && rules.isSelected(output.targets)),
  );
  return work;
}
