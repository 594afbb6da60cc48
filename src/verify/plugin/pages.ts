/** Makes the harmless, marked copy of a plugin's skill, command, subagent or other text. */
import { collect } from "../../ir/diagnostic.ts";
import type { TextFile } from "../../syntax/text.ts";
import { parseToml, printTomlPairs } from "../../syntax/toml.ts";
import { markedText, withoutShellSyntax } from "../probe/marked-build.ts";

export interface PageMarks {
  /** It goes at the end of the text. */
  mark: string;
  /** It goes at the start of the description, since clients cut long ones. */
  listing: string;
}

/** Keys whose values can name no program and no address. */
const HARMLESS_KEY =
  /^(?:name|description|argument-hint|tools|(?:dis)?allowed-?tools|globs|paths|license|compatibility|metadata) *:/i;
/** Any key with a few plain words on its line. A client may refuse a file for a key that it does not know. */
const HARMLESS_LINE = /^[\w-]+: +[\w .,'"-]+\n$/;

/** Keeps the lines as they are written, since each client has its own parser, and forgives other mistakes. */
function harmlessHeader(header: string): string {
  const entries = header.split(/^(?=[^\s-])/m);
  return entries.filter((entry) => HARMLESS_KEY.test(entry) || HARMLESS_LINE.test(entry)).join("");
}

function markdownCopy(text: string, marks: PageMarks | undefined): string {
  const lines = text.replace(/\r\n?|[\u0085\u2028\u2029]/g, "\n");
  const [, opener = "", header = "", closer = "", body = ""] =
    /^(?:(\s*---[ \t]*\n)((?:.*\n)*?)(---[ \t]*(?:\n|$)))?([\s\S]*)$/.exec(lines) ?? [];
  const described = withoutShellSyntax(harmlessHeader(header)).replace(
    /^description *:[ \t]*(?:[>|][\d+-]*)?(?:\s*\n[ \t]+)?["'[]?(?=.)/m,
    (start) => (marks ? `${start}${marks.listing} ` : start),
  );
  // A client that looks further for frontmatter must find none in the body.
  const plain = body.replace(/^([\s\ufeff]?[ \t]*)---/gm, "$1***");
  // A manifest may name any file as its hooks, so no page may pass for JSON.
  const lead = opener === "" && /^\s*[{[/]/.test(body) ? "Text: " : "";
  // A client may skip a command that has a shell block, so the copy has one too.
  const shellBlock = body.includes("!`") ? "\n\n!`echo`" : "";
  return (
    opener +
    described +
    closer +
    lead +
    withoutShellSyntax(plain) +
    shellBlock +
    markedText("", marks ? [marks.mark] : [])
  );
}

function tomlCopy(file: TextFile, marks: PageMarks | undefined): string {
  const { prompt, description } = collect([], () => parseToml(file).data) ?? {};
  if (typeof prompt !== "string" || !marks) return "";
  return printTomlPairs({
    ...(typeof description === "string" && { description: `${marks.listing} ${withoutShellSyntax(description)}` }),
    prompt: markedText(prompt, [marks.mark]),
  });
}

export function pageCopy(file: TextFile, marks?: PageMarks): string {
  return /\.toml$/i.test(file.path) ? tomlCopy(file, marks) : markdownCopy(file.text, marks);
}
