/** Lint rules for the wording and the length of one instruction file. */
import { toolSchema } from "../../../../capabilities/schemas.ts";
import { TARGETS } from "../../../../targets/index.ts";
import { atWords } from "../../../source/imports.ts";
import type { Document } from "../../../syntax/document.ts";
import { offsetAt, restOfLine } from "../../../syntax/text.ts";
import { toolName } from "../../project.ts";
import { truncate } from "../../queries/fields.ts";
import { proseOf } from "../../queries/prose.ts";
import { fileRule, INSTRUCTIONS, type Problem } from "../../rule.ts";
import { importersOf } from "./loading.ts";

const CONFIG_LINES = TARGETS.flatMap((target) =>
  [toolSchema(target.id).configLines ?? []].flat().map((pattern) => ({ target, pattern })),
);
const NAMES_A_TOOL = new RegExp(`\\b(?:${TARGETS.map(({ id }) => id).join("|")})\\b`, "i");

const unguarded = fileRule("AGF312", ["instructions"], function* (checked) {
  const { document, draft, owners } = checked;
  if (!draft && owners.length < 2) return;
  const prose = proseOf(document);
  /** For each open heading's level, whether it names a tool. */
  const headings: boolean[] = [];
  let isFenced = false;
  const candidates = [
    ...prose.text.matchAll(/^(?:(#{1,6}) .*|::(?:target|end).*|@\S+$|[ \t]{0,8}(?:- )?[\w-]{1,40}:.*)/gm),
  ];
  const ownerOf = (line: string) =>
    CONFIG_LINES.find(({ pattern }) => pattern.test(line.replace(/^[\s-]+/, "").trim()))?.target;
  const isExpanded = draft !== undefined || importersOf(checked).some((target) => owners.includes(target));
  const isImport = (line: string): boolean =>
    !isExpanded && atWords(`${line}\n`).some(({ isAlone, written }) => isAlone && /\.\w+$/.test(written));
  if (!candidates.some(([line]) => ownerOf(line) || isImport(line))) return;
  for (const { 0: line, 1: hashes, index } of candidates) {
    if (prose.zoneAt(index + line.search(/\S/)) !== "prose") continue;
    if (hashes) [headings.length, headings[hashes.length]] = [hashes.length, NAMES_A_TOOL.test(line)];
    if (line.startsWith("::")) isFenced = line.startsWith("::target");
    const owner = ownerOf(line);
    if (isFenced || headings.includes(true) || (!owner && !isImport(line))) continue;
    yield {
      at: prose.span(index, line.length),
      message: owner
        ? `portability: this line is configuration for ${toolName(owner)}, and other tools get it as plain text`
        : `portability: ${toolName(checked.tool)} has no imports, so it gets \`${truncate(line)}\` and not the file`,
      help: draft
        ? "Put it in a `::target` fence."
        : owner
          ? "Move it to that tool's own file, or under a heading that names the tool."
          : "Copy the text in, or write a sentence that says to read the file.",
    };
  }
});

const FILLER =
  /(?<=^[ \t]{0,8}(?:[-*+] |\d{1,3}\. )?|[.!] )(?:(?:please|always|you should|make sure to) )?(?:be (?:helpful|accurate|concise|thorough|careful|professional)(?:,? (?:and )?(?:helpful|accurate|concise|thorough|careful|professional)){0,4}|write (?:(?:clean|good|high-quality|quality|readable|maintainable),? (?:and )?){1,4}code|you are a helpful (?:AI |coding )?assistant|follow (?:the )?best practices|think step by step|do your best)(?:[.!] ?|$)/gim;

const filler = fileRule("AGF315", INSTRUCTIONS, function* ({ document }) {
  const prose = proseOf(document);
  for (const { 0: sentence, index } of prose.find(FILLER, "prose")) {
    yield {
      at: prose.span(index, sentence.length),
      message: `"${sentence.trim()}" tells a model nothing`,
      help: "Delete it, or say what to do in this project.",
    };
  }
});

const MAX_LINES = 249;

export function* tooLong({ file }: Document, scope = ""): Generator<Problem> {
  const lines = file.text.replace(/\n$/, "").split("\n").length;
  if (lines <= MAX_LINES) return;
  const when = scope === "" ? "in every session" : `for work in \`${scope}/\``;
  yield {
    at: restOfLine(file, offsetAt(file, { line: MAX_LINES + 1, column: 1 })),
    // No tool gets all the lines of a file with fences.
    certainty: scope === "" && !/^::target/m.test(file.text) ? undefined : "LOW",
    // The instruction files of one folder are versions of one text.
    cause: `length of ${scope}/`,
    message: `this file has ${lines} lines, all of which load ${when}; models follow a file better if it has fewer than ${MAX_LINES + 1} lines`,
    help: "Move detail into skills, path-scoped rules or linked documents.",
  };
}

const longFile = fileRule("AGF402", ["instructions"], ({ document, scope }) => tooLong(document, scope));

export const WORDING_RULES = [unguarded, filler, longFile];
