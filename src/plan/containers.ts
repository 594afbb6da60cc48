import type { EntryOutput } from "../ir/output.ts";
import { type Address, type ManifestRecord, NO_HASH } from "./records.ts";
import { hashOfValue, type Slot } from "./slot.ts";
import type { PlannedEntry } from "./states.ts";

type Kind = "mapping" | "list";

function empty(kind: Kind): [] | Record<string, never> {
  return kind === "list" ? [] : {};
}

/** The mappings and lists that agf makes on the way to its entries. Each goes again with the last thing in it. */
export class Containers {
  /** `hash` is that of the shorthand which the container replaced, if it did. */
  readonly #made = new Map<string, { at: Address; hash: string }>();

  constructor(
    readonly root: Slot,
    records: readonly ManifestRecord[],
    readonly entries: PlannedEntry[],
  ) {
    for (const { kind, at, hash } of records) if (kind === "made" && at?.length) this.#note(at, hash);
  }

  /** Writes out the user's shorthand for the mapping that a key goes into. It comes back when agf's last key goes. */
  spellOut({ at, shorthand }: EntryOutput): void {
    const [slot] = shorthand ? this.root.find(at.slice(0, -1)) : [];
    if (!slot || !shorthand || slot.value !== shorthand[1]) return;
    this.#note(at.slice(0, -1), hashOfValue(slot.value));
    slot.assign(Object.fromEntries([shorthand]));
  }

  /** The container at `address`, made if need be. A value of another type in its way is a conflict. */
  ensure({ targets }: EntryOutput, address: Address, kind: Kind): Slot {
    let slot = this.root;
    for (const [depth, step] of address.entries()) {
      const at = address.slice(0, depth + 1);
      const next = address[depth + 1];
      const needed = next === undefined ? kind : typeof next === "string" ? "mapping" : "list";
      let [member] = slot.pick(step);
      if (!member) {
        const given = typeof step === "string" ? [] : Object.entries(step.where).filter(([, value]) => value !== null);
        member =
          typeof step === "string" ? slot.add(step, empty(needed)) : slot.add(undefined, Object.fromEntries(given));
        this.#note(at);
      } else if (member.kind !== needed) {
        const { value: found, path: foundAt } = member;
        this.entries.push({ at, targets, state: "unowned", found, foundAt, wanted: empty(needed) });
        member.assign(empty(needed));
        this.#note(at);
      }
      slot = member;
    }
    return slot;
  }

  /** The containers of an entry that agf takes over count as its own. */
  claim(address: Address): void {
    for (const depth of address.keys()) this.#note(address.slice(0, depth + 1));
  }

  /** Removes a value that no record describes, with what held only it. A group is empty once its list is gone. */
  removeClaimed(slot: Slot): void {
    slot.remove();
    const { parent } = slot;
    if (!parent?.parent) return;
    const isGroup = parent.parent.kind === "list" && slot.kind === "list";
    if (parent.members.every((member) => isGroup && member.kind === "scalar")) this.removeClaimed(parent);
  }

  /** `needed` are the planned defaults, and `unneeded` the records of those that are planned no more. */
  prune(needed: readonly EntryOutput[], unneeded: readonly ManifestRecord[]): void {
    const kept = new Set(needed.flatMap(({ at }) => this.root.find(at)));
    this.#removeEmpty(kept);
    const defaults = unneeded.flatMap((record) =>
      this.root
        .find(record.at ?? [])
        .flatMap((slot) => (hashOfValue(slot.value) === record.hash ? { record, slot } : [])),
    );
    if (defaults.length === 0) return;
    // What the user has put into agf's containers still needs the defaults, such as the file's `version`.
    const ours = new Set([...defaults.map(({ slot }) => slot), ...this.#slots()]);
    if (this.#slots().some((slot) => slot.members.some((member) => !ours.has(member)))) return;
    for (const { record, slot } of defaults) {
      this.entries.push({ at: record.at ?? [], targets: record.targets, state: "leftover", found: slot.value });
      slot.remove();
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

  #slots(): Slot[] {
    return [...this.#made.values()].flatMap(({ at }) => this.root.find(at));
  }

  #removeEmpty(kept: Set<Slot>): void {
    for (const [key, { at, hash }] of [...this.#made].sort(([, a], [, b]) => b.at.length - a.at.length)) {
      const last = at.at(-1);
      const picking = typeof last === "object" ? Object.keys(last.where) : [];
      for (const slot of this.root.find(at)) {
        const isEmpty = slot.kind !== "scalar" && slot.members.every(({ step }) => picking.includes(step as string));
        if (slot.isTouched && isEmpty && !kept.has(slot)) slot.remove();
        const [only, ...more] = hash === NO_HASH ? [] : slot.members;
        if (!slot.isTouched || !only || more.length > 0 || hashOfValue(only.value) !== hash) continue;
        slot.assign(only.value);
        this.#made.delete(key);
      }
    }
  }
}
