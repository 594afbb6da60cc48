/** The grammar of `@path` words, for the source and for native files. It does not load remark. */
import { posix } from "node:path";
import { DEFAULT_TARGETS } from "../../capabilities/ids.ts";
import { toolsNamed } from "../../capabilities/index.ts";
import { collect } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Document } from "../syntax/document.ts";
import { parseMarkdownDocument, plainDocument } from "../syntax/frontmatter.ts";
import type { TextFile } from "../syntax/text.ts";

export interface AtWord {
  start: number;
  /** A word that is alone on its line includes the line break. */
  end: number;
  /** Without the `@`. A backslash makes a space part of the word, as in Claude Code. */
  written: string;
  isAlone: boolean;
}

const AT_WORD = /(?<!\S)@(?=[\w./])((?:\\ |[^\s`])+)([ \t]*(?:\n|$))?/g;
/** In a sentence, the punctuation that follows a word is not part of it. */
const IN_SENTENCE = /^(?:\\ |[\p{L}\p{N}_./@+:-])*[\p{L}\p{N}_/]/u;
const ENDS_AFTER_EXTENSION = /\.\w+(?:#[\w-]*|[.,;:])$/;

/** A quick test before a text is parsed. It also accepts a path in quotes, which the loader warns about. */
export function mayHaveAtWords(text: string): boolean {
  return text.includes("@") && /(?<!\S)@["'\w./]/.test(text);
}

/** Every `@word`, even those in code and comments. `isInert` says where a word cannot be a line of its own. */
export function atWords(text: string, isInert: (offset: number) => boolean = () => false): AtWord[] {
  return Array.from(text.matchAll(AT_WORD), ({ 0: match, 1: word = "", 2: lineEnd, index: start }) => {
    const fillsLine = lineEnd !== undefined && (start === 0 || text[start - 1] === "\n");
    if (fillsLine && !ENDS_AFTER_EXTENSION.test(word) && !isInert(start)) {
      return { start, end: start + match.length, written: word, isAlone: true };
    }
    const written = IN_SENTENCE.exec(word)?.[0] ?? word;
    return { start, end: start + 1 + written.length, written, isAlone: false };
  });
}

/** Whether every tool with imports takes the word for one. Some do not if it starts with a digit. */
export function isPortable(written: string): boolean {
  return !/^\d/.test(written);
}

/** Whether a word is surely meant as the import of a document, so that a missing file is an error. */
export function namesADocument(written: string): boolean {
  return /^\.\.?\/|\.(?:mdc?|markdown|txt|jsonc?|ya?ml|toml)$/i.test(written);
}

/** Any other ending is far more often a decorator, a domain or a package, and `@Next.js` is a name. */
const OTHER_FILE =
  /\.(?:mdx|rst|xml)$|^(?:[a-z]|.*\/).*\.(?:[cm]?[jt]sx?|py|rs|go|rb|java|sql|css|html)$|\/.*\.(?:sh|pdf|png|csv|prisma|graphql)$/;

/** Whether a word is likely to be meant as the import of any file, so that a missing file is worth a finding. */
export function looksLikeAFile(written: string): boolean {
  return !/[@*{<$(]/.test(written) && (namesADocument(written) || OTHER_FILE.test(written));
}

/** Whether an imported file is prose rather than code or data. */
export function isProseFile(path: string): boolean {
  return /(?:\.(?:md[cx]?|markdown|txt)|(?:^|\/)[^./]+)$/i.test(path);
}

/** A word in a sentence imports only ordinary files: not `.env`, and not a native file, which may be an output. */
export function mayBeMentioned(path: string): boolean {
  const isHidden = /(?:^|\/)\./.test(path.startsWith(`${SOURCE_FOLDER}/`) ? path.slice(SOURCE_FOLDER.length) : path);
  const name = posix.basename(path);
  const isNative = toolsNamed(DEFAULT_TARGETS).some(({ kinds }) => kinds.instructions?.nested?.includes(name));
  return !isHidden && !isNative && /\.\w+$/.test(path);
}

/** An imported file as Markdown: prose without its frontmatter, and anything else in a code block. */
export function importedDocument(file: TextFile): Document {
  if (isProseFile(file.path)) {
    const document = collect([], () => parseMarkdownDocument(file)) ?? plainDocument(file);
    return { ...document, body: `${document.body.trimEnd()}\n` };
  }
  const fence = "`".repeat(
    (file.text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3),
  );
  const body = `\`${file.path}\`:\n\n${fence}${posix.extname(file.path).slice(1)}\n${file.text.trimEnd()}\n${fence}\n`;
  return { ...plainDocument(file), body };
}
