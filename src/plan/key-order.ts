/** Moves agf's keys to their places in a mapping whose order counts. The user's keys stay where they are. */
import type { EntryOutput } from "../ir/output.ts";
import { type Fields, groupBy } from "../syntax/data.ts";
import type { Work } from "./entries.ts";
import type { Slot } from "./slot.ts";

function arrange({ entries }: Work, mapping: Slot, outputs: EntryOutput[]): void {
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
    const { isNew, path } = mapping.member(key) as Slot;
    if (!isNew) entries.push({ at, targets, state: "stale", found: value, foundAt: path, wanted: value });
  }
  if (moved.size === 0) return;
  // A new member can be put only before an old one, so all new ones are put in again.
  const slots = members.map(([key]) => mapping.member(key) as Slot);
  const stays = ({ isNew, step }: Slot): boolean => !isNew && !moved.has(step as string);
  for (const [index, slot] of slots.entries()) {
    if (stays(slot)) continue;
    slot.remove();
    mapping.add(slot.step as string, slot.value, slots.slice(index).find(stays));
  }
}

export function arrangeKeys(work: Work, outputs: EntryOutput[]): void {
  const ordered = outputs.filter(({ order }) => order);
  for (const [mapping, own] of groupBy(ordered, ({ at }) => work.root.find(at)[0]?.parent)) {
    if (mapping) arrange(work, mapping, own);
  }
}
