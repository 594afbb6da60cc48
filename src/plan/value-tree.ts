/**
 * The values of a JSON or TOML file as a tree that tracks its changes, so that an editor can repeat them on the text.
 */
import type { Selector } from "../ir/output.ts";
import { hashOf } from "../store/content.ts";
import { canonical, groupBy, isFields, type KeyPath, type Value, valueAt } from "../syntax/data.ts";
import type { ContainerEdit } from "./edit/splice.ts";
import type { Address } from "./records.ts";

export function hashOfValue(value: Value): string {
  return hashOf(canonical(value));
}

/** A value of a shared file, which remembers how it has been changed. */
export class ValueNode {
  isRemoved = false;
  /** Whether something at or below it has changed. */
  isTouched = false;
  #isReplaced = false;
  #value: Value;
  #members?: ValueNode[];
  #byKey?: Map<string | number | undefined, ValueNode>;
  #before?: ValueNode;
  #selections?: Map<string, Map<string, ValueNode[]>>;

  /** `step` is its key, or its index in the unedited list. */
  constructor(
    value: Value,
    readonly parent?: ValueNode,
    readonly step?: string | number,
    readonly isNew = false,
  ) {
    this.#value = value;
  }

  get kind(): "mapping" | "list" | "scalar" {
    return Array.isArray(this.#value) ? "list" : isFields(this.#value) ? "mapping" : "scalar";
  }

  get path(): KeyPath {
    return this.parent ? [...this.parent.path, this.step ?? 0] : [];
  }

  get members(): ValueNode[] {
    return this.#all().filter((member) => !member.isRemoved);
  }

  get value(): Value {
    if (!this.isTouched || !this.#members || this.kind === "scalar") return this.#value;
    const members = this.#ordered();
    if (this.kind === "list") return members.map(({ value }) => value);
    return Object.fromEntries(members.map(({ step, value }) => [step, value]));
  }

  /** What is at an address. A selector may pick several elements. */
  find(address: Address): ValueNode[] {
    return address.reduce((nodes: ValueNode[], step) => nodes.flatMap((node) => node.pick(step)), [this]);
  }

  /** By its key, or its index in the unedited list. */
  member(step: string | number): ValueNode | undefined {
    this.#byKey ??= new Map(this.#all().map((member) => [member.step, member]));
    return this.#byKey.get(step);
  }

  pick(step: string | Selector): ValueNode[] {
    if (this.kind !== (typeof step === "string" ? "mapping" : "list")) return [];
    const found = typeof step === "string" ? [this.member(step)] : this.#select(step);
    return found.filter((node): node is ValueNode => node?.isRemoved === false);
  }

  add(key: string | undefined, value: Value, before?: ValueNode): ValueNode {
    const member = new ValueNode(value, this, key, true);
    member.#before = before?.parent === this && !before.isNew ? before : undefined;
    this.#all().push(member);
    this.#byKey?.set(key, member);
    for (const [keys, groups] of this.#selections ?? []) {
      const signature = member.#signature(JSON.parse(keys));
      groups.set(signature, [...(groups.get(signature) ?? []), member]);
    }
    this.#touch();
    return member;
  }

  remove(): void {
    this.isRemoved = true;
    this.#touch();
  }

  /** Changes as little as it can, so that the layout and comments of a mapping stay. */
  assign(value: Value): void {
    if (canonical(this.value) === canonical(value)) return;
    if (this.kind !== "mapping" || !isFields(value)) {
      [this.#value, this.#members, this.#selections, this.#isReplaced] = [value, undefined, undefined, true];
      this.#byKey = undefined;
      this.#touch();
      return;
    }
    for (const member of this.members) if (valueAt(value, [member.step ?? ""]) === undefined) member.remove();
    for (const [key, item] of Object.entries(value)) {
      if (item === undefined) continue;
      const [member] = this.pick(key);
      if (member) member.assign(item);
      else this.add(key, item);
    }
  }

  /** What an editor must do to the unedited text. */
  *edits(): Generator<ContainerEdit> {
    const edit: ContainerEdit = { path: this.path, removed: [], replaced: [], added: [] };
    for (const member of this.#all()) {
      const step = member.step as string | number;
      if (member.isNew && !member.isRemoved) {
        const before = member.#before?.isRemoved ? undefined : member.#before?.step;
        edit.added.push({ key: member.step as string | undefined, before, value: member.value });
      }
      if (member.isNew || !member.isTouched) continue;
      if (member.isRemoved) edit.removed.push(step);
      else if (member.#isReplaced) edit.replaced.push([step, member.value]);
      else yield* member.edits();
    }
    if (edit.removed.length + edit.replaced.length + edit.added.length > 0) yield edit;
  }

  #all(): ValueNode[] {
    if (this.#members) return this.#members;
    const entries = Array.isArray(this.#value)
      ? [...this.#value.entries()]
      : Object.entries(isFields(this.#value) ? this.#value : {});
    this.#members = entries.flatMap(([step, value]) => (value === undefined ? [] : new ValueNode(value, this, step)));
    return this.#members;
  }

  #ordered(): ValueNode[] {
    const { members } = this;
    const placed = (member: ValueNode): ValueNode | undefined =>
      member.#before?.isRemoved ? undefined : member.#before;
    const ahead = groupBy(members.filter(placed), placed);
    return members.flatMap((member) => (placed(member) ? [] : [...(ahead.get(member) ?? []), member]));
  }

  #signature(keys: string[]): string {
    return this.kind === "mapping" ? canonical(keys.map((key) => valueAt(this.#value, [key]) ?? null)) : "";
  }

  #select({ where }: Selector): ValueNode[] {
    const keys = Object.keys(where);
    this.#selections ??= new Map();
    const name = JSON.stringify(keys);
    const groups = this.#selections.get(name) ?? groupBy(this.#all(), (member) => member.#signature(keys));
    this.#selections.set(name, groups);
    return groups.get(canonical(Object.values(where))) ?? [];
  }

  #touch(): void {
    for (let node: ValueNode | undefined = this; node; node = node.parent) node.isTouched = true;
  }
}
