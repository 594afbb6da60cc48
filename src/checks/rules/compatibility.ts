/**
 * Lint rules for files that agf reads correctly, but that some tool drops or misreads. A flaw is such a way of writing
 * a file, for example a byte order mark. The registry says which effect each flaw has in each tool.
 */

import { posix } from "node:path";
import { type ParseError, parse, visit } from "jsonc-parser";
import type { Effect, Flaw } from "../../../capabilities/schema-types.ts";
import { fileSchema } from "../../../capabilities/schemas.ts";
import { TARGETS } from "../../../targets/index.ts";
import { isPointerSkill } from "../../emit/marker.ts";
import { unmark } from "../../read/generated.ts";
import { MANUAL } from "../../read/items.ts";
import { atWords } from "../../source/imports.ts";
import { groupBy, lookUp, unique } from "../../syntax/data.ts";
import type { Repair } from "../../syntax/document.ts";
import { printYaml } from "../../syntax/frontmatter.ts";
import { lineStart, restOfLine, type Span, type TextFile } from "../../syntax/text.ts";
import { listWords } from "../../syntax/words.ts";
import {
  combineFixes,
  formatOf,
  insert,
  removeKey,
  renameKey,
  replace,
  textAt,
  unsafe,
  valueSpan,
} from "../fixes/edits.ts";
import { type CheckedFile, isSource, memoizePerFile, type Project, type Reader, toolName } from "../project.ts";
import { asFlag, codeList, entriesAt, isBlank, textField, truncate } from "../queries/fields.ts";
import { handlersOf } from "../queries/hooks.ts";
import { exists } from "../queries/paths.ts";
import { lineAround, proseOf } from "../queries/prose.ts";
import { type Fix, fileRule, type Problem, TEXTS } from "../rule.ts";
import { matchesAll } from "./instructions/globs.ts";
import { isLineFormat, keysKnownTo } from "./schema.ts";

interface FoundFlaw {
  flaw: Flaw;
  at: Span;
  /** Completes "because ...". */
  cause: string;
  help: string;
  fix?: Fix;
  /** The readers that it concerns, if not all. */
  readers?: Reader[];
}

/** Frontmatter that comments or blank lines push off the first line. */
export function preambleOf(file: TextFile): FoundFlaw | undefined {
  let start = file.text.search(/\S/);
  while (start >= 0 && file.text.startsWith("<!--", start)) {
    const end = file.text.indexOf("-->", start);
    const gap = end < 0 ? -1 : file.text.slice(end + 3, end + 1000).search(/\S/);
    start = gap < 0 ? -1 : end + 3 + gap;
  }
  if (start <= 0 || !/^---[ \t]*\n[\w-]+:/.test(file.text.slice(start, start + 200))) return undefined;
  const closer = file.text.indexOf("\n---", start);
  if (closer < 0) return undefined;
  const [before, end] = [file.text.slice(0, start).trim(), restOfLine(file, closer + 1).end];
  return {
    flaw: "preamble",
    at: restOfLine(file, 0),
    cause: `${before === "" ? "white space" : "a comment"} comes before the frontmatter`,
    help: "Make `---` the very first line.",
    fix: combineFixes(
      replace({ file, start: 0, end: start }, ""),
      insert(file, end, before === "" ? "" : `\n${before}`),
    ),
  };
}

function looseValue({ at, strict }: Repair): FoundFlaw {
  const written = textAt(at).trim();
  const isItem = /^\s*- +$/.test(at.file.text.slice(lineStart(at.file.text, at.start), at.start));
  const found = { at, help: `Write it as \`${truncate(strict.trim())}\`.`, fix: replace(at, strict) };
  if (/^\[[^[\]]*\]$/.test(written) && strict.trim().startsWith('"')) {
    return { ...found, flaw: "list-for-text", cause: "YAML reads this value as a list, where text is needed" };
  }
  if (isItem && written.startsWith("*"))
    return { ...found, flaw: "bare-item", cause: "an unquoted `*` is not valid YAML" };
  return /^[^"'[{*]/.test(written) && /:(?:\s|$)/.test(written)
    ? { ...found, flaw: "bare-colon", cause: "`: ` in an unquoted value is not valid YAML" }
    : { ...found, flaw: "loose-yaml", cause: "this value is not valid YAML without quotes" };
}

function* jsonFlaws(file: TextFile): Generator<FoundFlaw> {
  const comments: Span[] = [];
  visit(file.text, { onComment: (start, length) => void comments.push({ file, start, end: start + length }) });
  if (comments[0]) {
    const help = "Move the comments out of this file.";
    yield { flaw: "json-comment", at: comments[0], cause: "JSON has no comments", help };
  }
  const errors: ParseError[] = [];
  parse(file.text, errors, { allowEmptyContent: true });
  for (const offset of unique(errors.map((error) => error.offset))) {
    const start = file.text.lastIndexOf(",", offset);
    const at = { file, start, end: start + 1 };
    const fix = file.text.slice(start + 1, offset).trim() === "" ? replace(at, "") : undefined;
    yield {
      flaw: "trailing-comma",
      at,
      cause: "JSON allows no comma after the last item",
      help: "Remove the comma.",
      fix,
    };
  }
}

function* foreignGlobKeys({ document, tool, readers }: CheckedFile): Generator<FoundFlaw> {
  const own = tool.rules?.globs?.key;
  const keysOf = ({ target, schema }: Reader) => [target.rules?.globs?.key, ...(schema.globKeys ?? [])];
  const blind = readers.filter((reader) => keysOf(reader).every((key) => isBlank(lookUp(document.data, key ?? ""))));
  const isNarrow = (key: string): boolean => entriesAt(document, [key]).some(({ text }) => !matchesAll(text));
  const key = TARGETS.flatMap(({ rules }) => rules?.globs?.key ?? []).find(isNarrow);
  if (!own || !key || document.data.alwaysApply === true || !blind.some(({ target }) => target === tool)) return;
  const [cause, fix] = [`\`${key}\` is another tool's key`, unsafe(renameKey(document, [key], own))];
  yield {
    flaw: "foreign-globs-key",
    at: document.locate([key], "key"),
    cause,
    help: `Rename it to \`${own}\`.`,
    fix,
    readers: blind,
  };
}

function* foreignTools({ document, tool }: CheckedFile): Generator<FoundFlaw> {
  const names = entriesAt(document, ["tools"]).map(({ text }) => text);
  const own = Object.values(tool.capabilities.tools ?? {}).flat();
  const isForeign = (name: string): boolean => /^[A-Z]/.test(name) && !own.includes(name);
  const isText = textField(document, "tools") !== undefined;
  if (!isText && !names.some(isForeign)) return;
  const meant = unique(
    names.flatMap((name) => (isForeign(name) ? (lookUp(tool.capabilities.tools, name) ?? []) : name)),
  );
  const cause = isText ? "`tools` is not a list" : `it has no tool ${codeList(names.filter(isForeign))}`;
  yield {
    flaw: "foreign-tools",
    at: valueSpan(document, ["tools"]),
    cause,
    help: `Write \`tools: [${meant.join(", ")}]\`.`,
  };
}

function* flawsOf(checked: CheckedFile, project: Project): Generator<FoundFlaw> {
  const { document, kind, readers, bom, path } = checked;
  const { file } = document;
  const affectedBy = (flaw: Flaw): Reader[] => readers.filter(({ schema }) => schema.flaws?.[flaw]);
  const top = restOfLine(file, 0);
  if (bom) {
    const help = "Save it as UTF-8 without a byte order mark.";
    yield { flaw: "bom", at: top, cause: "it starts with a byte order mark", help, fix: { dropBom: true } };
  }
  if (project.tree.links.has(path)) {
    yield {
      flaw: "linked-file",
      at: top,
      cause: "it is a symbolic link",
      help: "Replace the link with a copy of the file.",
    };
  }
  if (formatOf(file) === "json") yield* jsonFlaws(file);
  const preamble = TEXTS.includes(kind) && kind !== "instructions" ? preambleOf(file) : undefined;
  if (preamble) yield preamble;
  yield* document.repairs.map(looseValue);
  if (isLineFormat(checked) && /^[|>][+-]?\n/.test(textAt(valueSpan(document, ["description"])))) {
    const [at, text] = [valueSpan(document, ["description"]), textField(document, "description") ?? ""];
    const [cause, fix] = ["it reads only the key's own line", replace(at, text.replace(/\s+/g, " "))];
    yield { flaw: "block-text", at, cause, help: "Write the description on one line.", fix };
  }
  if (kind === "rule") yield* foreignGlobKeys(checked);
  if (affectedBy("foreign-tools").length > 0) yield* foreignTools(checked);
  for (const reader of affectedBy("unknown-key")) {
    const known = keysKnownTo(reader.target, kind, reader.schema);
    for (const key of Object.keys(document.data).filter((name) => !known.includes(name))) {
      const [at, help] = [document.locate([key], "key"), `Remove \`${truncate(key)}\`.`];
      yield {
        flaw: "unknown-key",
        at,
        cause: `it does not know the key \`${truncate(key)}\``,
        help,
        readers: [reader],
      };
    }
  }
  yield* handlerFlaws(checked, project);
}

/** Hooks that work in the file's own tool, but make another tool that reads the file discard it. */
function* handlerFlaws(checked: CheckedFile, project: Project): Generator<FoundFlaw> {
  const { document, kind, owners } = checked;
  const readers = checked.readers.filter(({ target }) => !owners.includes(target));
  for (const { matcher, known, group, path, type, event } of kind === "hook" ? handlersOf(checked, project) : []) {
    if (matcher === "" && known[0]?.matcher === "tool") {
      const [at, fix] = [document.locate([...group, "matcher"]), removeKey(document, [...group, "matcher"])];
      const help = "Remove the `matcher` key, which means the same.";
      yield { flaw: "empty-matcher", at, cause: "a tool hook has an empty matcher", help, fix, readers };
    }
    if ((type === "prompt" || type === "agent") && event === "Stop") {
      const [at, help] = [
        document.locate([...path, "type"]),
        "Use a command, or move the hook into a skill's frontmatter.",
      ];
      yield { flaw: "model-handler", at, cause: `a hook on ${event} has the type \`${type}\``, help, readers };
    }
  }
}

const EFFECTS: Record<Effect, [one: string, several: string]> = {
  fatal: ["refuses to start", "refuse to start"],
  dropped: ["drops this NOUN", "drop this NOUN"],
  "always-on": ["loads this rule for every file", "load this rule for every file"],
  garbled: ["loses what this sets", "lose what this sets"],
};

/**
 * Whether to report a flaw for tools that the project does not use. Skills should be portable, and YAML should
 * be valid.
 */
function concernsAll({ kind }: CheckedFile, flaw: Flaw): boolean {
  return kind === "skill" || ["bare-colon", "bare-item", "loose-yaml"].includes(flaw);
}

function describe(checked: CheckedFile, found: FoundFlaw): (Problem & { stops: boolean }) | undefined {
  const { flaw, at, cause, help, fix, readers = checked.readers } = found;
  const effectOn = ({ schema }: Reader): Effect | undefined => schema.flaws?.[flaw];
  const affected = readers.filter((reader) => effectOn(reader) && (reader.inUse || concernsAll(checked, flaw)));
  if (affected.length === 0) return undefined;
  const stops = (reader: Reader): boolean => effectOn(reader) === "fatal" || effectOn(reader) === "dropped";
  const noun =
    { skill: "skill", agent: "subagent", command: "command", rule: "rule" }[checked.kind as string] ?? "whole file";
  const clauses = [...groupBy(affected, effectOn)].map(([effect = "dropped", group]) => {
    const names = group.map(({ target }) => toolName(target));
    return `${listWords(names)} ${EFFECTS[effect][names.length > 1 ? 1 : 0].replace("NOUN", noun)}`;
  });
  const severity = affected.some((reader) => stops(reader) && reader.inUse) ? "error" : "warning";
  return {
    at,
    message: `${clauses.join(", and ")}, because ${cause}`,
    help,
    fix,
    severity,
    stops: affected.some(stops),
  };
}

/** The ways in which a tool drops or misreads a file because of how it is written. */
export const flawProblemsOf = memoizePerFile((checked, project) =>
  isSource(checked) ? [] : [...flawsOf(checked, project)].flatMap((found) => describe(checked, found) ?? []),
);

const droppedByTool = fileRule("AGF033", "all", function* (checked, project) {
  for (const { stops, ...problem } of flawProblemsOf(checked, project)) if (stops) yield problem;
});

/** Some tools read every `@word` as an import, and delete the word if there is no such file. */
function* deletedWords({ document, readers }: CheckedFile): Generator<Problem> {
  const greedy = readers.find(({ target }) => target.capabilities.kinds.instructions?.imports === "greedy");
  if (!greedy) return;
  const prose = proseOf(document);
  for (const { start: index, written } of atWords(prose.text)) {
    // A word with a dot may be a file's name, which the rules on imports check.
    const name = /^[A-Za-z][\w@/-]*(?![\w@/-]|\.\w)/.exec(written)?.[0];
    if (!name || !["prose", "comment"].includes(prose.zoneAt(index))) continue;
    const word = `@${name}`;
    const at = prose.span(index, word.length);
    const message = `${toolName(greedy.target)} treats \`${truncate(word)}\` as an import, and deletes the word if it names no file`;
    // In `@types/*` or `@scope/name:1`, backticks around the match would split the word.
    const isWhole = /^[.,:;!?)*_]*(?:\s|$)/.test(lineAround(prose.text, index + word.length).after) && /\w$/.test(word);
    yield { at, message, help: "Put it in backticks.", fix: isWhole ? unsafe(replace(at, `\`${word}\``)) : undefined };
  }
}

/** The emitter rewrites the parts of a prompt that the tool reads as its own syntax, so it is used to find them. */
function* reservedText({ document, tool }: CheckedFile): Generator<Problem> {
  const parts: string[] = [];
  tool.agents?.prompt?.write(document.body, (_trait, part) => parts.push(part ?? ""));
  for (const part of unique(parts)) {
    const at = proseOf(document).span(document.body.indexOf(part), part.length);
    const message = `${toolName(tool)} treats \`${part}\` as its own syntax, so the subagent fails when it is called`;
    yield { at, message, help: "Write it without the braces." };
  }
}

/** A tool that keeps the switch for a manual skill in a file beside it does not read the one in the frontmatter. */
function* ignoredManualSwitch({ document, readers, owners, path }: CheckedFile, project: Project): Generator<Problem> {
  if (owners.length === 0 || asFlag(document.data[MANUAL]) !== true) return;
  // A pointer has the key only to hide it from other tools.
  if (isPointerSkill(String(document.data.name), unmark(document.body).body)) return;
  for (const { target, inUse } of readers) {
    const sidecar = target.skills?.sidecar;
    const file = sidecar && posix.join(posix.dirname(path), sidecar.path);
    if (!inUse || !file || exists(project, file)) continue;
    yield {
      at: document.locate([MANUAL], "key"),
      message: `${toolName(target)} does not read \`${MANUAL}\`, so the model can start this skill`,
      help: `Add \`${sidecar.path}\` to the skill's folder, with \`${JSON.stringify(sidecar.manual)}\`.`,
      fix: unsafe({ create: { path: file, text: printYaml(sidecar.manual) } }),
    };
  }
}

const misreadByTool = fileRule("AGF034", "all", function* (checked, project) {
  for (const { stops, ...problem } of flawProblemsOf(checked, project)) if (!stops) yield problem;
  if (isSource(checked)) return;
  const { kind, document, tool, place } = checked;
  if (kind === "instructions") yield* deletedWords(checked);
  if (kind === "skill") yield* ignoredManualSwitch(checked, project);
  if (kind === "agent") yield* reservedText(checked);
  const key = kind === "rule" ? tool.rules?.globs?.key : undefined;
  for (const { text, at } of key ? entriesAt(document, [key]) : []) {
    const trap = fileSchema(tool.id, "rule", place).globTraps?.find(({ pattern }) => pattern.test(text));
    if (!trap) continue;
    const meant = trap.write === undefined ? undefined : text.replace(trap.pattern, trap.write);
    const help = meant ? `Write \`${meant}\`.` : "List only the patterns that the rule is for.";
    const fix = meant && textAt(at()) === text ? replace(at(), meant) : undefined;
    yield { at: at(), message: `${toolName(tool)} ${trap.effect}`, help, fix };
  }
});

export const COMPATIBILITY_RULES = [droppedByTool, misreadByTool];
