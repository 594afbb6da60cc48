/** The types that fields of specs and of the config have. Each schema is built once and shared, to keep start-up short. */
import * as z from "zod/mini";
import type { Fields } from "../syntax/data.ts";
import { splitOutsideBrackets } from "../syntax/words.ts";

export interface FieldType<T = unknown> {
  schema: z.ZodMiniType<T>;
  /** Completes "must be ...". */
  expected: string;
  /** The only values that it takes, if it is one of a few words. */
  words?: readonly string[];
}

export type FieldTable = Readonly<Record<string, FieldType>>;
export type FieldsOf<Table extends FieldTable> = { -readonly [Key in keyof Table]?: z.output<Table[Key]["schema"]> };

/** Builds the schema on first use: most runs meet few of the types. */
function fieldType<T>(expected: string, build: () => z.ZodMiniType<T>): FieldType<T> {
  let schema: z.ZodMiniType<T> | undefined;
  return {
    expected,
    get schema() {
      schema ??= build();
      return schema;
    },
  };
}

export const text = fieldType("text", () =>
  z.union([z.string(), z.pipe(z.union([z.number(), z.boolean()]), z.transform(String))]),
);

export const flag = fieldType("`true` or `false`", () => z.union([z.boolean(), z.stringbool()]));

const numeric = fieldType("a number", () =>
  z.union([z.number(), z.pipe(z.string().check(z.regex(/^\d+(\.\d+)?$/)), z.transform(Number))]),
);
export const amount = fieldType("a number above 0", () => numeric.schema.check(z.positive()));
export const count = fieldType("a whole number above 0", () => z.pipe(amount.schema, z.int()));
export const size = fieldType("a whole number", () => z.pipe(numeric.schema.check(z.nonnegative()), z.int()));

export const list = fieldType("a list of strings", () => z.array(text.schema));
export const listOfLists = fieldType("a list of lists of strings", () => z.array(list.schema));
export const textOrList = fieldType("a string or a list of strings", () => z.union([z.string(), list.schema]));

export const commandsOrOff = fieldType("a command, a list of commands, or `false`", () =>
  z.union([z.literal(false), textOrList.schema]),
);
export const strictText = fieldType("text", () => z.string());

/** A list, or one string that is cut at `separators` outside brackets. */
function separated(separators: string): FieldType<string[]> {
  const split = (value: string | string[]): string[] =>
    [value].flat().flatMap((item) => splitOutsideBrackets(item, separators));
  return fieldType("a list of strings, or one comma-separated string", () =>
    z.pipe(z.union([z.string(), z.array(z.string())]), z.transform(split)),
  );
}
export const commaList = separated(",\n");
export const wordList = separated(", \n");

export const textMap = fieldType("a mapping of names to strings", () => z.record(z.string(), text.schema));
export const textOrMap = fieldType("a string, or a mapping of names to strings", () =>
  z.union([text.schema, textMap.schema]),
);
export const anything = fieldType("a value that JSON can hold", () => z.json());
export const mapping = fieldType<Fields>("a mapping", () => z.record(z.string(), anything.schema));
export const mappingList = fieldType<Fields[]>("a list of mappings", () => z.array(mapping.schema));

/** One value for every tool, or a mapping from target id (or `default`) to a value. */
export const perTarget = fieldType("a string, or a mapping of target ids to strings", () =>
  z.union([text.schema, textMap.schema]),
);

export function oneOf<const Values extends readonly [string, ...string[]]>(
  ...values: Values
): FieldType<Values[number]> {
  const inOwnCase = (value: string): string =>
    values.find((known) => known.toLowerCase() === value.toLowerCase()) ?? value;
  const type = fieldType(`one of ${values.map((value) => `\`${value}\``).join(", ")}`, () =>
    z.pipe(z.pipe(z.string(), z.transform(inOwnCase)), z.enum(values)),
  );
  return Object.assign(type, { words: values });
}

/** A mapping with a fixed set of optional keys. `table` lets the loader check and place each key by itself. */
export interface Section<Table extends FieldTable = FieldTable> extends FieldType<FieldsOf<Table>> {
  table: Table;
}

export function section<const Table extends FieldTable>(table: Table): Section<Table> {
  const shape = () => Object.fromEntries(Object.entries(table).map(([key, type]) => [key, z.optional(type.schema)]));
  const type = fieldType("a mapping", () => z.strictObject(shape()) as unknown as z.ZodMiniType<FieldsOf<Table>>);
  return Object.assign(type, { table });
}

/** A list of sections, or a mapping from any name to a section. */
export interface Collection<T = unknown> extends FieldType<T> {
  of: "list" | "map";
  item: Section;
  /** The key that an item sets if it is a plain text: `AGENTS.md` is short for `{ path: AGENTS.md }`. */
  shorthand?: string;
}

export function listOf<Table extends FieldTable>(
  item: Section<Table>,
  shorthand?: keyof Table & string,
): Collection<FieldsOf<Table>[]> {
  return Object.assign(
    fieldType("a list of mappings", () => z.array(item.schema)),
    { of: "list" as const, item: item as Section, shorthand },
  );
}

export function mapOf<Table extends FieldTable>(item: Section<Table>): Collection<Record<string, FieldsOf<Table>>> {
  return Object.assign(
    fieldType("a mapping", () => z.record(z.string(), item.schema)),
    { of: "map" as const, item: item as Section },
  );
}
