/** The words that are valid at one place of a file: keys, targets, events, tool names and fixed values. */
import { dialectHooks, dialectTools } from "../../capabilities/dialect.ts";
import { REGISTRY } from "../../capabilities/index.ts";
import { fileSchema } from "../../capabilities/schemas.ts";
import type { Capabilities } from "../../capabilities/types.ts";
import type { LocatedFile } from "../checks/project.ts";
import { knownTools } from "../checks/rules/prompts.ts";
import { keysKnownTo } from "../checks/rules/schema.ts";
import { MATCH, ON } from "../emit/guards/hook-form.ts";
import { CONFIG_FIELDS, notImplemented } from "../ir/config.ts";
import { DESCRIPTIONS, FRONTMATTER_DESCRIPTIONS } from "../ir/descriptions.ts";
import { type Collection, type FieldTable, type FieldType, flag, perTarget, type Section } from "../ir/field-types.ts";
import { IDENTITY_FIELDS, SPEC_FIELDS } from "../ir/fields.ts";
import { type ItemKind, SPEC_KINDS, type SpecKind } from "../ir/kinds.ts";
import { CAPABILITY_NAMES, parseToolRule } from "../ir/tools.ts";
import { lookUp, unique } from "../syntax/data.ts";
import type { Cursor } from "./cursor.ts";
import { eventSupport, fieldSupport, targetSupport, toolSupport } from "./support.ts";

export interface Term {
  name: string;
  /** Markdown. It is worked out only for the terms that are shown. */
  explain(): string;
}

/** What a file is: the config, a spec in the source's format, or a file in a tool's own format. */
export type Subject = { tools: readonly Capabilities[] } & ({ kind: SpecKind | "config" } | { native: LocatedFile });

type Place = Pick<Cursor, "part" | "path">;

const TARGET_KEYS = /^targets?(?:-exclude)?$/;
const TOOL_KEYS = /^(?:tools|disallowedTools|(?:dis)?allowed-tools|permissions\.(?:allow|ask|deny))$/;

function terms(names: readonly string[], explain: (name: string) => (string | undefined)[]): Term[] {
  return unique(names).map((name) => ({ name, explain: () => explain(name).filter(Boolean).join("\n\n") }));
}

function targetTerms(prefix = ""): Term[] {
  return REGISTRY.map((tool) => ({ name: prefix + tool.id, explain: () => targetSupport(tool) }));
}

function descriptionOf(kind: string, path: readonly string[]): string | undefined {
  return lookUp(lookUp(DESCRIPTIONS, kind) ?? lookUp(FRONTMATTER_DESCRIPTIONS, kind), path.join("."));
}

/** Follows a path through sections and collections. In `named`, `*` stands for a name that the user chose. */
function typeAt(table: FieldTable, path: readonly string[]): { type?: FieldType; table?: FieldTable; named: string[] } {
  const [key, ...rest] = path;
  if (key === undefined) return { table, named: [] };
  const type: (FieldType & Partial<Pick<Section, "table"> & Pick<Collection, "of" | "item">>) | undefined = lookUp(
    table,
    key,
  );
  const inner = type?.table ?? type?.item?.table;
  if (!inner || (type?.of === "map" && rest.length === 0))
    return { type: rest.length === 0 ? type : undefined, named: [key] };
  const found = typeAt(inner, type?.of === "map" ? rest.slice(1) : rest);
  return { ...found, named: [key, ...(type?.of ? ["*"] : []), ...found.named] };
}

function sourceKeys(
  kind: SpecKind | "config",
  top: FieldTable,
  path: string[],
  tools: readonly Capabilities[],
): Term[] {
  const { type, table = {}, named } = typeAt(top, path);
  if (type === perTarget) return [...targetTerms(), ...terms(["default"], () => ["For every other target."])];
  if (kind === "config" && (path.join() === "outputs" || (path[0] === "models" && path.length === 2)))
    return targetTerms();
  const keys = Object.keys(table).filter((key) => table[key] !== notImplemented);
  const fields = terms(keys, (key) => [
    descriptionOf(kind, [...named, key]),
    `The value is ${table[key]?.expected}.`,
    kind === "config" ? undefined : fieldSupport(tools, kind, key),
  ]);
  const blocks = tools.flatMap(({ id, name }) =>
    terms([`x-${id}`], () => [`Fields for ${name} alone, and its own keys.`]),
  );
  return kind !== "config" && path.length === 0 ? [...fields, ...blocks] : fields;
}

function toolTerms(names: readonly string[], kind: ItemKind, field: string, tools: readonly Capabilities[]): Term[] {
  return terms(names, (name) =>
    (parseToolRule(name) ?? []).flatMap(({ tool }) => [`The tool \`${tool}\`.`, toolSupport(tools, kind, field, tool)]),
  );
}

function hookValues(key: string, tools: readonly Capabilities[]): Term[] | undefined {
  const { events, tools: names } = dialectHooks();
  if (key === "on")
    return terms(Object.keys(ON), (on) => [`The event \`${ON[on]}\`.`, eventSupport(tools, ON[on] ?? on)]);
  if (key === "match") return terms(Object.keys(MATCH), (name) => [`The same as \`matcher: "${MATCH[name]}"\`.`]);
  if (key === "matcher") return toolTerms([...Object.values(names).flat(), ...dialectTools()], "hook", key, tools);
  if (key !== "event") return undefined;
  const own = tools.flatMap(({ kinds }) =>
    Object.entries(kinds.hook?.events ?? {}).map(([name, { claude }]) => claude ?? name),
  );
  return terms([...Object.keys(events), ...own], (event) => [eventSupport(tools, event)]);
}

function sourceTerms(kind: SpecKind | "config", { part, path }: Place, tools: readonly Capabilities[]): Term[] {
  const top: FieldTable = kind === "config" ? CONFIG_FIELDS : { ...IDENTITY_FIELDS, ...SPEC_FIELDS[kind] };
  const one = REGISTRY.find(({ id }) => path[0] === `x-${id}`);
  if (one && kind !== "config") {
    const own = part === "key" && path.length === 1 ? (one.kinds[kind]?.otherKeys ?? []) : [];
    const fields = kind === "settings" ? [] : sourceTerms(kind, { part, path: path.slice(1) }, [one]);
    const overrides = fields.filter(
      ({ name }) => part === "value" || !(name in IDENTITY_FIELDS || name.startsWith("x-")),
    );
    return [...overrides, ...terms(own, () => [`A key of ${one.name}, which gets it as it is.`])];
  }
  if (part === "key") return sourceKeys(kind, top, path, tools);
  const { type } = typeAt(top, path);
  const [key = "", dotted] = [path.at(-1), path.join(".")];
  if (!type) return [];
  if (TARGET_KEYS.test(key)) return targetTerms();
  if (kind !== "config" && dotted === "can") return toolTerms(CAPABILITY_NAMES, kind, "tools", tools);
  if (kind !== "config" && TOOL_KEYS.test(dotted)) return toolTerms(dialectTools(), kind, key, tools);
  const words = type === flag ? ["true", "false"] : (type.words ?? []);
  return (kind === "hook" && hookValues(dotted, tools)) || terms(words, () => []);
}

/** In a tool's own hook file, the events are the keys of one mapping. */
function nativeHookTerms({ tool }: LocatedFile, { part, path }: Place, tools: readonly Capabilities[]): Term[] {
  const [at, facts] = [tool.hooks?.at, tool.capabilities.kinds.hook];
  if (!at || !facts || tool.hooks?.list || !at.every((key, index) => path[index] === key)) return [];
  if (part === "key" && path.length === at.length)
    return terms(Object.keys(facts.events), (name) => [eventSupport(tools, facts.events[name]?.claude ?? name)]);
  if (part === "key" || path.at(-1) !== "matcher") return [];
  return terms(Object.keys(facts.tools), (name) => [
    toolSupport(tools, "hook", "matcher", facts.tools[name]?.[0] ?? name),
  ]);
}

function nativeTerms(file: LocatedFile, place: Place, tools: readonly Capabilities[]): Term[] {
  const { kind, tool, schema } = file;
  const { part, path } = place;
  const [dotted, own] = [path.join("."), tool.capabilities];
  if (kind === "hook") return nativeHookTerms(file, place, tools);
  if (!(kind in SPEC_KINDS)) return [];
  const facts = own.kinds[kind as SpecKind];
  // The source's name for a key of this tool.
  const fieldOf = (key: string) => Object.entries(facts?.keys ?? {}).find(([, native]) => native === key)?.[0] ?? key;
  if (part === "key") {
    const isFrontmatter = path.length === 0 && SPEC_KINDS[kind as SpecKind].format === "markdown";
    const keys = isFrontmatter ? keysKnownTo(tool, kind, schema).filter((key) => !lookUp(schema.replaced, key)) : [];
    return terms(keys, (key) => [
      descriptionOf(kind, [fieldOf(key)]) ?? `A key of ${own.name}.`,
      fieldSupport(tools, kind as SpecKind, fieldOf(key)),
    ]);
  }
  const field = path.length === 1 ? fieldOf(dotted) : dotted;
  if (TOOL_KEYS.test(field) && (kind !== "settings" || schema.permissions)) {
    const meant = (name: string) =>
      Object.entries(own.tools ?? {}).find(([, names]) => names.includes(name))?.[0] ?? name;
    const names = fileSchema(tool.id, "agent").toolLists ? knownTools(tool) : Object.values(own.tools ?? {}).flat();
    return terms(names, (name) => [
      toolSupport(tools, kind as SpecKind, field.replace(/.*\./, ""), lookUp(own.tools, name) ? name : meant(name)),
    ]);
  }
  const { oneOf = [], is = [] } = lookUp(schema.values, dotted) ?? {};
  return terms([...oneOf, ...(is.includes("boolean") ? ["true", "false"] : [])], () => []);
}

export function termsAt(subject: Subject, place: Place): Term[] {
  return "native" in subject
    ? nativeTerms(subject.native, place, subject.tools)
    : sourceTerms(subject.kind, place, subject.tools);
}
