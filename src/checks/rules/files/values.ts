/** Values, against the schema of the file's tool. */
import { AGENT_SKILLS } from "../../../../capabilities/schemas/index.ts";
import type { FileSchema, Shape, ValueType } from "../../../../capabilities/schemas/types.ts";
import { dotted } from "../../../source/values.ts";
import { type Fields, isFields, type KeyPath, type Value, valueAt } from "../../../syntax/data.ts";
import { printYaml, withFrontmatter } from "../../../syntax/frontmatter.ts";
import { restOfLine } from "../../../syntax/text.ts";
import { listWords } from "../../../syntax/words.ts";
import { insert, renameKey, setValue, textAt, together, valueSpan } from "../../fixes/edits.ts";
import { fileRule, type Problem, TEXTS } from "../../rule.ts";
import { type Subject, toolName } from "../../subject.ts";
import { asFlag, blocksOf, brief, codeList, entriesAt, inOwnCase, isBlank, pathsOf } from "../../views/fields.ts";

const SHAPES: Record<Shape, [words: string, test: (value: Value) => boolean]> = {
  boolean: ["`true` or `false`", (value) => typeof value === "boolean"],
  text: ["text", (value) => typeof value === "string"],
  texts: ["a list of texts", (value) => Array.isArray(value) && value.every((item) => typeof item === "string")],
  url: ["a web address", (value) => typeof value === "string" && /^https?:\/\/\S|^\$/i.test(value)],
  list: ["a list", Array.isArray],
  mapping: ["a mapping", isFields],
  number: ["a number", (value) => typeof value === "number"],
  count: ["a whole number above 0", (value) => Number.isInteger(value) && Number(value) > 0],
  size: ["a whole number", (value) => Number.isInteger(value) && Number(value) >= 0],
};

export function isLineFormat({ layout }: Subject): boolean {
  return layout !== undefined && "format" in layout && layout.format === "lines";
}

function wrongValue(subject: Subject, path: KeyPath, type: ValueType): Problem | undefined {
  const { is = [], oneOf = [], lenient, tolerated } = type;
  const { document } = subject;
  let value = valueAt(document.data, path);
  // A tool that reads line by line takes only the bare word for a boolean.
  if (typeof value === "boolean" && isLineFormat(subject) && textAt(valueSpan(document, path)) !== String(value)) {
    value = textAt(valueSpan(document, path));
  }
  if (value === undefined || value === null || oneOf.includes(value as string)) return undefined;
  if (is.some((shape) => SHAPES[shape][1](value))) return undefined;
  const flag = is.includes("boolean") ? (asFlag(value) ?? asFlag(valueAt(document.data, path))) : undefined;
  const meant = flag ?? inOwnCase(String(value), oneOf);
  const expected = listWords([...oneOf.map((word) => `\`${word}\``), ...is.map((shape) => SHAPES[shape][0])], "or");
  const shown = typeof value === "object" ? "" : `, not \`${brief(textAt(valueSpan(document, path)))}\``;
  return {
    at: valueSpan(document, path),
    severity: tolerated || (lenient && flag !== undefined) ? "warning" : undefined,
    message: `\`${dotted(path)}\` must be ${expected}${shown}`,
    help:
      meant === undefined
        ? `Write ${expected} there.`
        : `Write \`${meant}\`${flag === undefined ? "" : ", without quotes"}.`,
    fix: meant === undefined ? undefined : setValue(document, path, meant),
  };
}

/** The loader has checked a spec's types. What it leaves open is a tool's set of words, and how a boolean is spelled. */
function isLeftToLint({ document }: Subject, path: KeyPath, { oneOf, lenient }: ValueType): boolean {
  const value = valueAt(document.data, path);
  const isPortable = path.length === 1 && path[0] === "effort";
  return typeof value === "string" && !isPortable && (oneOf !== undefined || lenient === true);
}

const invalidValue = fileRule("AGF001", "all", function* (subject) {
  const { document, schema, kind, draft, tool } = subject;
  if (draft && kind === "settings") return;
  const values = { ...(kind === "skill" ? AGENT_SKILLS.schema.values : {}), ...schema.values };
  for (const [pattern, type] of Object.entries(values)) {
    for (const path of blocksOf(subject).flatMap((block) => pathsOf(document.data, pattern, block))) {
      const problem = !draft || isLeftToLint(subject, path, type) ? wrongValue(subject, path, type) : undefined;
      if (problem) yield problem;
    }
  }
  for (const path of (schema.required ?? []).flatMap((pattern) => pathsOf(document.data, pattern))) {
    if (valueAt(document.data, path) !== undefined) continue;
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
      fix: negated ? together(renamed, setValue(document, [key], !asFlag(document.data[key]))) : renamed,
    };
  }
});

/** A rule of the source has the same two keys, with the same meaning. */
const SOURCE_RULE: FileSchema["inert"] = ["globs", "paths"].map((key) => ({
  key,
  when: { alwaysApply: true },
  why: "`alwaysApply: true` loads the rule for every file",
}));

const ineffectiveField = fileRule("AGF019", "all", function* (subject) {
  const { document, schema, draft, kind, plugin, tool } = subject;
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

export const VALUE_RULES = [invalidValue, deprecatedForm, ineffectiveField];
