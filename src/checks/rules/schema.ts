/** Lint rules that compare the keys and values of a file with the schema of its tool. */

import { type Node, parseTree } from "jsonc-parser";
import type { FileSchema, Shape, ValueType } from "../../../capabilities/schema-types.ts";
import { AGENT_SKILLS } from "../../../capabilities/schemas.ts";
import type { Target } from "../../emit/target.ts";
import type { ItemKind } from "../../ir/kinds.ts";
import { nearMiss } from "../../source/spec.ts";
import { dotted } from "../../source/values.ts";
import {
  asList,
  type Fields,
  groupBy,
  isFields,
  type KeyPath,
  lookUp,
  type Value,
  valueAt,
} from "../../syntax/data.ts";
import { printYaml, withFrontmatter } from "../../syntax/frontmatter.ts";
import { JSON_OPTIONS } from "../../syntax/json.ts";
import { restOfLine, type Span } from "../../syntax/text.ts";
import { listWords } from "../../syntax/words.ts";
import { combineFixes, formatOf, insert, renameKey, setValue, textAt, valueSpan } from "../fixes/edits.ts";
import { type CheckedFile, isSource, type Project, toolName } from "../project.ts";
import {
  asFlag,
  codeList,
  entriesAt,
  fieldBlocksOf,
  findIgnoringCase,
  isBlank,
  pathsOf,
  truncate,
} from "../queries/fields.ts";
import { commandKeys, handlersOf } from "../queries/hooks.ts";
import { serversOf } from "../queries/servers.ts";
import { fileRule, type Problem, TEXTS } from "../rule.ts";

/** The top-level keys that a tool documents for a kind of file. */
export function keysKnownTo(target: Target, kind: CheckedFile["kind"], schema: FileSchema): string[] {
  const facts = kind === "hook" || kind === "mcp" ? undefined : target.capabilities.kinds[kind as ItemKind];
  const modes = kind === "rule" ? Object.values(target.rules?.modes ?? {}) : [];
  const bodyKey = kind === "agent" ? target.agents?.bodyKey : kind === "command" ? target.commands?.bodyKey : undefined;
  return [
    ...Object.values(facts?.keys ?? {}).map((key) => key.split(".")[0] ?? key),
    ...(facts?.otherKeys ?? []),
    ...Object.keys({ ...schema.replaced, ...Object.assign({}, ...modes) }),
    ...[schema.keys, schema.globKeys, bodyKey, kind === "rule" ? target.rules?.globs?.key : undefined].flat(),
    ...(kind === "skill" ? AGENT_SKILLS.keys : TEXTS.includes(kind) ? ["name", "description"] : []),
  ].filter((key) => key !== undefined);
}

/** The files of one folder have the same readers, so this cache stays small. */
const knownLists = new Map<string, string[]>();

function knownKeys({ readers, tool, kind, schema, place }: CheckedFile): string[] {
  const all = [{ target: tool, schema }, ...readers];
  const key = `${kind} ${place} ${all.map(({ target }) => target.id)}`;
  const known = knownLists.get(key) ?? all.flatMap((reader) => keysKnownTo(reader.target, kind, reader.schema));
  knownLists.set(key, known);
  return known;
}

/** An underscore or slashes before a key is how people switch it off in JSON. */
const CUSTOM_KEY = /^(?:x-|[$_/#]|metadata$)/;

function unknownKeys(checked: CheckedFile): string[] {
  if (isSource(checked) || !(TEXTS.includes(checked.kind) || checked.schema.keys)) return [];
  const known = knownKeys(checked);
  return Object.keys(checked.document.data).filter((key) => !known.includes(key) && !CUSTOM_KEY.test(key));
}

/** Wrong keys that are no typing mistakes, each with the key that is meant. */
const COMMON_MISTAKES: Record<string, string> = {
  "allowed-tools": "tools",
  allowedTools: "tools",
  tools: "allowed-tools",
  allowed: "allow",
  denied: "deny",
  arguments: "args",
  environment: "env",
};

/** A mapping in a file, with the keys that the project's tools read there. `known` adds the keys of other tools. */
interface Mapping {
  path: KeyPath;
  keys: string[];
  known?: string[];
}

/** The lists of keys are incomplete, so a key is reported only if it is close to a listed one. */
function* mappingsOf(checked: CheckedFile, project: Project): Generator<Mapping> {
  const { document, schema, kind, tool, readers } = checked;
  if (TEXTS.includes(kind)) {
    const keys = knownKeys({ ...checked, readers: readers.filter(({ inUse }) => inUse) });
    yield { path: [], keys, known: knownKeys(checked) };
  } else if (kind !== "hook" && kind !== "mcp") {
    const typed = Object.keys(schema.values ?? {}).map((pattern) => pattern.split("."));
    yield { path: [], keys: [...(schema.keys ?? []), ...typed.map(([first = ""]) => first)] };
    const inner = typed.filter((steps) => steps.length > 1);
    for (const [parent, same] of groupBy(inner, (steps) => steps.slice(0, -1).join(".")))
      for (const path of pathsOf(document.data, parent)) yield { path, keys: same.map((steps) => steps.at(-1) ?? "") };
  }
  for (const handler of tool.hooks?.list ? [] : handlersOf(checked, project)) {
    const own = [...Object.values(handler.facts.keys ?? {}), ...(handler.schema.timeoutKeys ?? [])];
    yield { path: handler.group, keys: ["matcher"] };
    yield { path: handler.path, keys: ["type", ...commandKeys(checked, handler.schema), ...own] };
  }
  for (const { path, layout } of kind === "mcp" ? serversOf(checked, project) : []) {
    const { keys = {}, otherKeys = [] } = tool.capabilities.kinds.mcp ?? {};
    if (!layout?.dialect || schema.nativeShape) yield { path, keys: ["type", ...Object.values(keys), ...otherKeys] };
  }
}

const nearMissKey = fileRule("LINT007", "all", function* (checked, project) {
  const { document, tool } = checked;
  for (const { path, keys, known = keys } of isSource(checked) ? [] : mappingsOf(checked, project)) {
    const fields = valueAt(document.data, path);
    for (const key of Object.keys(isFields(fields) ? fields : {}).filter((each) => !known.includes(each))) {
      const meant = keys.find((each) => each === lookUp(COMMON_MISTAKES, key)) ?? nearMiss(key, keys);
      if (!meant || key.length < 3 || valueAt(fields, [meant]) !== undefined || CUSTOM_KEY.test(key)) continue;
      yield {
        at: document.locate([...path, key], "key"),
        message: `${toolName(tool)} does not read \`${truncate(key)}\`, so the setting is lost`,
        help: `Rename it to \`${meant}\`.`,
        fix: renameKey(document, [...path, key], meant),
      };
    }
  }
});

const unknownKey = fileRule("AGF007", "all", function* (checked) {
  for (const key of unknownKeys(checked)) {
    yield {
      at: checked.document.locate([key], "key"),
      ...(checked.schema.isClosed && { severity: "warning" as const, certainty: "HIGH" as const }),
      message: `${toolName(checked.tool)} documents no key \`${truncate(key)}\` for this file`,
      help: checked.kind === "skill" ? "Remove it, or move it under `metadata`." : "Remove it, or check its spelling.",
    };
  }
});

function repeatedKey(key: string, at: Span, first: Span): Problem {
  return {
    at,
    message: `the key \`${truncate(key)}\` is repeated, and only one of its values is kept`,
    related: [{ at: first, note: "the first one" }],
    help: "Merge the two entries, or rename one.",
  };
}

/** The parser refuses a repeated key at any deeper level of YAML. */
const duplicateYamlKey = fileRule("AGF008", "all", function* ({ document: { file, data, bodyStart } }) {
  const header = /\.(?:jsonc?|toml)$/.test(file.path) ? "" : file.text.slice(0, bodyStart);
  const seen = new Map<string, Span>();
  for (const { 0: key, index } of header.matchAll(/^[\w-]+(?=:(?:\s|$))/gm)) {
    const [at, first] = [{ file, start: index, end: index + key.length }, seen.get(key)];
    if (first && key in data) yield repeatedKey(key, at, first);
    else seen.set(key, at);
  }
});

const duplicateKey = fileRule("AGF008", "all", function* ({ document: { file } }) {
  const root = formatOf(file) === "json" ? parseTree(file.text, [], JSON_OPTIONS) : undefined;
  const spanOf = ({ offset, length }: Node) => ({ file, start: offset, end: offset + length });
  const pending = root ? [root] : [];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const seen = new Map<string, Node>();
    for (const child of node.children ?? []) {
      pending.push(child);
      const key = node.type === "object" ? child.children?.[0] : undefined;
      // JSON has no comments, so people repeat a key such as "//" to write some.
      if (!key || /^(?:\/\/|#|_*\$?comment)/.test(key.value)) continue;
      const first = seen.get(key.value);
      seen.set(key.value, first ?? key);
      if (first) yield repeatedKey(key.value, spanOf(key), spanOf(first));
    }
  }
});

const SHAPES: Record<Shape, [words: string, test: (value: Value) => boolean]> = {
  boolean: ["`true` or `false`", (value) => typeof value === "boolean"],
  text: ["text", (value) => typeof value === "string"],
  texts: ["a list of strings", (value) => Array.isArray(value) && value.every((item) => typeof item === "string")],
  url: ["a web address", (value) => typeof value === "string" && /^https?:\/\/\S|^\$/i.test(value)],
  list: ["a list", Array.isArray],
  mapping: ["a mapping", isFields],
  number: ["a number", (value) => typeof value === "number"],
  count: ["a whole number above 0", (value) => Number.isInteger(value) && Number(value) > 0],
  size: ["a whole number", (value) => Number.isInteger(value) && Number(value) >= 0],
};

export function isLineFormat({ layout }: CheckedFile): boolean {
  return layout !== undefined && "format" in layout && layout.format === "lines";
}

/** What a wrong value makes the tool do, as the end of a message. Empty where that is not known. */
export function consequenceIn(tool: Target, { onWrongValue }: Pick<FileSchema, "onWrongValue">): string {
  if (!onWrongValue) return "";
  return `, so ${toolName(tool)} ${onWrongValue === "fatal" ? "refuses to start" : "ignores this whole file"}`;
}

/** What is wrong with a value that has the right shape. */
function wrongContent(
  { document, tool }: CheckedFile,
  path: KeyPath,
  value: Value,
  { needs = [], matches }: ValueType,
): Problem | undefined {
  if (matches && !matches[0].test(String(value)))
    return {
      at: valueSpan(document, path),
      message: `\`${dotted(path)}\` must be ${matches[1]}`,
      help: `Write ${matches[1]} there.`,
    };
  const absent = isFields(value) && needs.map(asList<string>).find((keys) => keys.every((key) => isBlank(value[key])));
  if (!absent) return undefined;
  const message = `\`${dotted(path)}\` has no ${codeList(absent)}, and ${toolName(tool)} needs it`;
  return { at: document.locate(path), message, help: `Add ${codeList(absent)}.` };
}

function wrongValue(checked: CheckedFile, path: KeyPath, type: ValueType): Problem | undefined {
  const { oneOf = [], lenient, tolerated } = type;
  const is = [...(type.is ?? []), ...((typeof path.at(-1) === "number" && type.inList) || [])];
  const { document } = checked;
  let value = valueAt(document.data, path);
  // A tool that reads line by line takes only the bare word for a boolean.
  if (typeof value === "boolean" && isLineFormat(checked) && textAt(valueSpan(document, path)) !== String(value)) {
    value = textAt(valueSpan(document, path));
  }
  if (value === undefined || (value === null && !checked.schema.rejectsNull) || oneOf.includes(value as string))
    return undefined;
  if (is.some((shape) => SHAPES[shape][1](value))) return wrongContent(checked, path, value, type);
  const flag = is.includes("boolean") ? (asFlag(value) ?? asFlag(valueAt(document.data, path))) : undefined;
  const meant = flag ?? findIgnoringCase(String(value), oneOf);
  const expected = listWords([...oneOf.map((word) => `\`${word}\``), ...is.map((shape) => SHAPES[shape][0])], "or");
  const shown = typeof value === "object" ? "" : `, not \`${truncate(textAt(valueSpan(document, path)))}\``;
  return {
    at: valueSpan(document, path),
    severity: tolerated || (lenient && flag !== undefined) ? "warning" : undefined,
    // A tool that ignores `memory: none` does what was meant.
    certainty: tolerated && /^(?:none|off|false)$/.test(String(value)) ? "LOW" : undefined,
    message: `\`${dotted(path)}\` must be ${expected}${shown}${consequenceIn(checked.tool, { ...checked.schema, ...type })}`,
    help:
      meant === undefined
        ? `Write ${expected} there.`
        : `Write \`${meant}\`${flag === undefined ? "" : ", without quotes"}.`,
    fix: meant === undefined ? undefined : setValue(document, path, meant),
  };
}

/** The loader has checked a spec's types. Lint still checks a tool's allowed words, and the spelling of booleans. */
function isLeftToLint({ document }: CheckedFile, path: KeyPath, { oneOf, lenient }: ValueType): boolean {
  const value = valueAt(document.data, path);
  const isPortable = path.length === 1 && path[0] === "effort";
  return typeof value === "string" && !isPortable && (oneOf !== undefined || lenient === true);
}

const invalidValue = fileRule("AGF001", "all", function* (checked) {
  const { document, schema, kind, draft, tool } = checked;
  if (draft && (kind === "settings" || kind === "mcp")) return;
  const values = { ...(kind === "skill" ? AGENT_SKILLS.schema.values : {}), ...schema.values };
  for (const [pattern, type] of Object.entries(values)) {
    for (const path of fieldBlocksOf(checked).flatMap((block) => pathsOf(document.data, pattern, block))) {
      const problem = !draft || isLeftToLint(checked, path, type) ? wrongValue(checked, path, type) : undefined;
      if (problem) yield problem;
    }
  }
  for (const path of (schema.required ?? []).flatMap((pattern) => pathsOf(document.data, pattern))) {
    // A key of a mapping is required only where that mapping is.
    const isOptional = path.length === 2 && !isFields(valueAt(document.data, path.slice(0, 1)));
    if (isOptional || valueAt(document.data, path) !== undefined) continue;
    const name = dotted(path.at(-1) === 0 ? path.slice(0, -1) : path);
    const message = `\`${name}\` is missing, and ${toolName(tool)} needs it`;
    yield { at: document.locate(path), message, help: `Add \`${name}\`.` };
  }
  const cap = kind === "agent" && !draft ? tool.capabilities.kinds.agent?.caps?.body : undefined;
  if (cap && document.body.length > cap.limit) {
    const message = `the prompt has ${document.body.length} characters, and ${toolName(tool)} takes ${cap.limit}: ${cap.loss}`;
    yield {
      at: restOfLine(document.file, document.bodyStart),
      message,
      help: "Move detail into skills or linked files.",
    };
  }
});

const deprecatedForm = fileRule("AGF017", TEXTS, function* ({ document, schema, tool, scope }) {
  if (schema.successor) {
    const { path, header } = schema.successor;
    const fix = insert(document.file, 0, `${withFrontmatter(printYaml(header), "")}\n`);
    yield {
      at: document.locate([]),
      message: `${toolName(tool)} has deprecated this file`,
      help: `Move the text to \`${path}\`, under the frontmatter \`${printYaml(header).trim()}\`.`,
      fix: { ...fix, moveTo: scope === "" ? path : `${scope}/${path}` },
    };
  }
  for (const [key, { by, negated }] of Object.entries(schema.replaced ?? {})) {
    if (!(key in document.data)) continue;
    const renamed = renameKey(document, [key], by);
    yield {
      at: document.locate([key], "key"),
      message: `${toolName(tool)} has replaced \`${key}\` by \`${by}\``,
      help: negated ? `Write \`${by}\` with the opposite value.` : `Rename it to \`${by}\`.`,
      fix: negated ? combineFixes(renamed, setValue(document, [key], !asFlag(document.data[key]))) : renamed,
    };
  }
});

/** A rule of the source has the same two keys, with the same meaning. */
const SOURCE_RULE: FileSchema["inert"] = ["globs", "paths"].map((key) => ({
  key,
  when: { alwaysApply: true },
  why: "`alwaysApply: true` loads the rule for every file",
}));

const ineffectiveField = fileRule("AGF019", "all", function* (checked) {
  const { document, schema, draft, kind, plugin, tool } = checked;
  const holds = (fields: Fields): boolean =>
    Object.entries(fields).every(([key, value]) => String(document.data[key]).toLowerCase() === String(value));
  for (const { key, when, unless, inPlugin, why } of (draft && kind === "rule" ? SOURCE_RULE : schema.inert) ?? []) {
    if (isBlank(document.data[key]) || (inPlugin && plugin === undefined)) continue;
    if ((when && !holds(when)) || (unless && holds(unless))) continue;
    if (kind === "rule" && entriesAt(document, [key]).every(({ text }) => /^(?:\*\*\/)?\*\*?(?:\.\*)?$/.test(text)))
      continue;
    const otherwise = unless
      ? `, or add ${codeList([printYaml(unless).trim()])}`
      : when
        ? `, or ${codeList(Object.keys(when))}`
        : "";
    yield {
      at: document.locate([key], "key"),
      message: `${draft ? `\`${key}\` has no effect` : `${toolName(tool)} ignores \`${key}\``} here: ${why}`,
      help: `Remove \`${key}\`${otherwise}.`,
    };
  }
});

export const SCHEMA_RULES = [
  nearMissKey,
  unknownKey,
  duplicateKey,
  duplicateYamlKey,
  invalidValue,
  deprecatedForm,
  ineffectiveField,
];
