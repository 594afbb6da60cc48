/** The values that documents hold, and small helpers for lists and mappings. */

/** What YAML, JSON and TOML can all hold. */
export type Value = string | number | boolean | null | Value[] | Fields;
export interface Fields {
  [key: string]: Value | undefined;
}

/** Keys and list indexes, from the top of a document down to one value. */
export type KeyPath = readonly (string | number)[];

/** A number that TOML and YAML print as it was written: `1.0` is no integer, and version `1.10` is not `1.1`. */
export class Decimal extends Number {
  constructor(private readonly text: string) {
    super(text);
  }

  override toString(): string {
    return this.text;
  }
}

export function isFields(value: unknown): value is Fields {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return false;
  return !(value instanceof Date || value instanceof Decimal);
}

export function valueAt(value: Value | undefined, path: KeyPath): Value | undefined {
  let current = value;
  for (const step of path) {
    if (typeof current !== "object" || current === null || !Object.hasOwn(current, step)) return undefined;
    current = (current as Fields)[step];
  }
  return current;
}

/** Looks up a key that the user wrote. Inherited keys such as `constructor` and `__proto__` do not match. */
export function lookUp<T>(table: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return table && Object.hasOwn(table, key) ? table[key] : undefined;
}

export function asList<T>(value: T | T[] | undefined): T[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** How many items at the start of an ordered list pass the test, found by bisection. */
export function countWhile<T>(items: readonly T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function withoutUndefined(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

/** Mappings merge key by key; any other value of `over` replaces, and its null removes the key. */
export function mergeFields(base: Fields, over: Fields): Fields {
  const merged = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(over)) {
    const below = merged.get(key);
    if (value === null) merged.delete(key);
    else if (value !== undefined)
      merged.set(key, isFields(value) && isFields(below) ? mergeFields(below, value) : value);
  }
  return Object.fromEntries(merged);
}

/** JSON with sorted keys. It is the same for equal values, however a file spells them. */
export function canonical(value: Value | undefined): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isFields(value)) return JSON.stringify(value ?? null);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys.sort().map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}
