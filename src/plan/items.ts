/**
 * A list item has no key, so it is known by its hash. When a recorded mapping is gone and a stranger has appeared in
 * its list, or the same mapping has appeared under another selector, that is an edit. A text item is never edited:
 * a different text is the user's own.
 */
import { ADAPTER_FOLDER, withoutPreamble } from "../emit/guards/adapter.ts";
import type { EntryOutput } from "../ir/output.ts";
import { groupBy, isFields, type Value } from "../syntax/data.ts";
import type { EntryRecord, Work } from "./entries.ts";
import type { Address, ManifestRecord } from "./records.ts";
import { canonical, hashOfValue, type Slot } from "./slot.ts";

interface Item {
  at: Address;
  hash: string;
}

interface Held extends Item {
  slot: Slot;
}

interface Wanted extends Item {
  output: EntryOutput;
  records: ManifestRecord[];
  slot?: Slot;
  next?: Slot;
}

const listOf = ({ at }: Item): string => JSON.stringify(at);
const idOf = (item: Item): string => item.hash + listOf(item);

/** The same list under every selector. */
function family(at: Address): Address {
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

function likeness(a: Value, b: Value): number {
  const words = (value: Value): string[] => canonical(value).split(/\W+/);
  const known = new Set(words(a));
  return words(b).filter((word) => known.has(word)).length / (known.size + words(b).length);
}

/** Removes leftover items at once. `place` then takes each planned item in its turn, and `finish` notes the user's. */
export function planItems(
  work: Work,
  outputs: EntryOutput[],
  records: ManifestRecord[],
): { place(output: EntryOutput): void; finish(): void } {
  const membersAt = (at: Address, matters = (slot: Slot): boolean => slot.kind === "mapping"): Held[] =>
    work.root
      .find(at)
      .flatMap((list) => (list.kind === "list" ? list.members.filter(matters) : []))
      .map((slot) => ({ at, slot, hash: hashOfValue(slot.value) }));
  const ofKind = (kind: ManifestRecord["kind"]): (ManifestRecord & Item)[] =>
    records.filter((record): record is ManifestRecord & Item => record.kind === kind);
  const recorded = groupBy(ofKind("item"), idOf);
  const theirs = new Set(ofKind("theirs").map(idOf));
  const planned = outputs
    .filter(({ mode }) => mode === "item")
    .map((output): Wanted => {
      const item = { at: output.at, hash: hashOfValue(output.value) };
      return { ...item, output, records: recorded.get(idOf(item)) ?? [] };
    });
  const lists = new Map([...planned, ...ofKind("item")].map((item) => [listOf(item), item.at]));
  // A user's list can be long. Its text items need a hash only to find one of agf's that is planned no more.
  const plannedIds = new Set(planned.map(idOf));
  const hasLeftovers = [...recorded.keys()].some((id) => !plannedIds.has(id));
  const plannedValues = new Set(planned.map(({ output }) => output.value));
  const mayBeOurs = ({ value }: Slot): boolean => hasLeftovers || typeof value === "object" || plannedValues.has(value);
  const members = new Map([...lists].map(([list, at]) => [list, membersAt(at, mayBeOurs)]));
  const onDisk = groupBy([...members.values()].flat(), idOf);
  const accounted = new Set<Slot>();
  const take = (item: Item): Slot | undefined => {
    const slot = onDisk.get(idOf(item))?.[0]?.slot;
    if (slot) accounted.add(slot);
    return slot;
  };

  const following = new Map<string, Slot>();
  for (const item of planned.toReversed()) {
    [item.slot, item.next] = [take(item), following.get(listOf(item))];
    if (item.slot) following.set(listOf(item), item.slot);
    recorded.delete(idOf(item));
  }
  const isTrusted = ({ only }: ManifestRecord): boolean => only !== "remembered";
  const vanished: (ManifestRecord & Item)[] = [];
  for (const held of recorded.values()) {
    const record = held.find(isTrusted) ?? (held[0] as ManifestRecord & Item);
    const slot = take(record);
    if (!work.isSelected(record.targets)) {
      work.records.push(...held);
    } else if (slot) {
      work.entries.push({
        at: record.at,
        targets: record.targets,
        state: "leftover",
        found: slot.value,
        foundAt: slot.path,
      });
      work.unmatched.delete(slot);
      slot.remove();
    } else if (isTrusted(record)) {
      vanished.push(record);
    }
  }

  const isTheirs = ({ at, hash }: Item): boolean => theirs.has(idOf({ at: family(at), hash }));
  const isStranger = (held: Held): boolean =>
    held.slot.kind === "mapping" && !accounted.has(held.slot) && !work.unmatched.has(held.slot) && !isTheirs(held);
  const strangersIn = (item: Item): Held[] => members.get(listOf(item))?.filter(isStranger) ?? [];
  const editOf = (item: Item, model?: Value): Slot | undefined => {
    const near = strangersIn(item);
    if (model) near.sort((a, b) => likeness(model, b.slot.value) - likeness(model, a.slot.value));
    const moved = membersAt(family(item.at)).find((held) => held.hash === item.hash && isStranger(held));
    const slot = (moved ?? near[0])?.slot;
    if (slot) accounted.add(slot);
    return slot;
  };
  const vanishedFrom = groupBy(vanished, listOf);
  const byOutput = new Map(planned.map((item) => [item.output, item]));

  /** What stands in the place of an item that is not in the file, and in what state that leaves it. */
  const predecessorOf = (item: Wanted): { slot?: Slot; state: "edited" | "stale" } => {
    const { value } = item.output;
    if (!isFields(value)) return { state: "stale" };
    if (work.claimsPlanned) {
      const slot = membersAt(family(item.at)).find(
        (held) => isStranger(held) && extendsItem(value, held.slot.value),
      )?.slot;
      if (slot) accounted.add(slot);
      return { slot, state: "stale" };
    }
    const record = item.records.some(isTrusted) ? item : vanishedFrom.get(listOf(item))?.pop();
    if (record) return { slot: editOf(record, value), state: "edited" };
    // An ejected project has no records, and its call of the adapter must not come to stand twice.
    const isSameCall = ({ slot }: Held): boolean =>
      withoutPreamble(canonical(slot.value)) === withoutPreamble(canonical(value));
    const strangers = strangersIn(item);
    const slot =
      strangers.length > 0 && canonical(value).includes(ADAPTER_FOLDER) ? strangers.find(isSameCall)?.slot : undefined;
    if (slot) accounted.add(slot);
    return { slot, state: "stale" };
  };

  const place = (output: EntryOutput): void => {
    const item = byOutput.get(output) as Wanted;
    const { at, targets, value: wanted } = output;
    if (!work.isSelected(targets)) return void work.records.push(...(item.records as EntryRecord[]));
    if (item.slot) {
      const isClaimed = work.unmatched.delete(item.slot) || work.claimsEqual || work.claimsPlanned;
      // An edit that the source has caught up with is agf's again.
      const isCaughtUp = (): boolean => !isTheirs(item) && vanishedFrom.get(listOf(item))?.pop() !== undefined;
      if (item.records.length === 0 && !isClaimed && !(isFields(wanted) && isCaughtUp())) return;
      if (isClaimed) work.containers.claim(at);
    } else {
      const { slot, state } = predecessorOf(item);
      const lastWritten = item.records.length > 0 ? wanted : undefined;
      const old = slot && { state, found: slot.value, foundAt: slot.path, lastWritten };
      work.entries.push({ at, targets, state: "missing", wanted, output, ...old });
      if (slot?.parent && work.root.find(at).includes(slot.parent)) {
        slot.assign(wanted);
      } else {
        (item.next?.parent ?? work.containers.ensure(output, at, "list")).add(undefined, wanted, item.next);
        if (slot) work.containers.removeClaimed(slot);
      }
    }
    work.records.push({ kind: "item", hash: item.hash, targets, at });
  };

  const finish = (): void => {
    for (const record of [...vanishedFrom.values()].flat()) {
      const slot = editOf(record);
      if (!slot) continue;
      const { at, targets } = record;
      work.entries.push({ at, targets, state: "orphaned", found: slot.value, foundAt: slot.path });
      work.records.push(record);
    }
    const ours = work.records.filter(({ kind }) => kind === "item");
    // A list with an item that this run left alone may hold an edit that nobody has looked for.
    const unseen = new Set(
      ours.filter(({ targets }) => !work.isSelected(targets)).map(({ at }) => JSON.stringify(family(at))),
    );
    for (const [list, at] of new Map(ours.map((record) => [JSON.stringify(family(record.at)), family(record.at)]))) {
      for (const held of membersAt(at)) {
        const isUsers = !held.slot.isNew && !accounted.has(held.slot);
        if (unseen.has(list) ? isTheirs(held) : isUsers)
          work.records.push({ kind: "theirs", hash: held.hash, targets: [], at });
      }
    }
  };
  return { place, finish };
}
