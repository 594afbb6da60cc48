/** Reads the comments that silence findings: `agf-disable-line`, `agf-disable-next-line` and `agf-disable-file`. */
import type { Code } from "../ir/diagnostic.ts";
import { plainDocument } from "../syntax/frontmatter.ts";
import { lineStart, positionAt, type Span, type TextFile } from "../syntax/text.ts";
import { explainCode } from "./catalog.ts";
import { replace, textAt, wholeLines } from "./fixes/edits.ts";
import { memoize } from "./project.ts";
import { proseOf } from "./queries/prose.ts";
import type { Finding, Problem } from "./rule.ts";

export interface Suppression {
  at: Span;
  /** Absent: the whole file. */
  line?: number;
  /** The codes or rule names as they are written. None: every rule. */
  words: string[];
}

const COMMENT = /(?:<!--|\/\*|\/\/|#) ?agf-disable(-line|-next-line|-file)?(?![\w-])(.{0,500}?)(?:-->|\*\/|$)/gm;

export const suppressionsOf = memoize((file: TextFile): Suppression[] => {
  if (!file.text.includes("agf-disable")) return [];
  const prose = /\.(?:json|toml|ya?ml)$/.test(file.path) ? undefined : proseOf(plainDocument(file));
  return [...file.text.matchAll(COMMENT)].flatMap(({ 0: whole, 1: reach, 2: rest = "", index }): Suppression[] => {
    const zone = prose?.zoneAt(index);
    if (zone === "block" || zone === "span") return [];
    const { line } = positionAt(file, index);
    const words = (rest.split(" -- ")[0] ?? "").split(/[\s,:]+/).filter(Boolean);
    return [
      {
        at: { file, start: index, end: index + whole.length },
        line: { "-line": line, "-next-line": line + 1 }[reach ?? ""],
        words,
      },
    ];
  });
});

/** The first comment for each line and code; `*` stands for every line, or every code. */
const firstComments = memoize((file: TextFile) => {
  const keyed = suppressionsOf(file).flatMap((comment) => {
    const codes = comment.words.length > 0 ? comment.words.map((word) => explainCode(word)?.code) : ["*"];
    return codes.map((code) => [`${comment.line ?? "*"} ${code}`, comment] as const);
  });
  return new Map<string, Suppression>(keyed.reverse());
});

/** The narrowest comment that silences a finding. */
export function suppressionFor({ code, at }: Finding): Suppression | undefined {
  const [comments, { line }] = [firstComments(at.file), positionAt(at.file, at.start)];
  return [`${line} ${code}`, `${line} *`, `* ${code}`, "* *"].map((key) => comments.get(key)).find(Boolean);
}

/** Reports a comment that silenced nothing. Returns undefined if it names a rule that did not run. */
export function unusedSuppression({ at, words }: Suppression, ran: (code: Code) => boolean): Problem | undefined {
  const entries = words.map(explainCode);
  if (entries.some((entry) => entry && !ran(entry.code))) return undefined;
  const unknown = words.find((_, index) => !entries[index]);
  const from = lineStart(at.file.text, at.start);
  const before = at.file.text.slice(from, at.start);
  const isAlone = before.trim() === "" && /^\n?$/.test(at.file.text.slice(at.end, wholeLines(at).end));
  // The fix must not delete the author's reason, or only the first line of a longer comment.
  const isBare = !textAt(at).includes(" -- ") && /^(?:#|\/\/)|(?:-->|\*\/)$/.test(textAt(at));
  const removal = replace(isAlone ? wholeLines(at) : { ...at, start: from + before.trimEnd().length }, "");
  return {
    at,
    message: unknown
      ? `there is no rule \`${unknown}\`, so this comment silences nothing`
      : "this comment silences nothing",
    help: unknown ? "Name a code such as AGF302, and put a reason after ` -- `." : "Remove it.",
    fix: unknown || !isBare ? undefined : removal,
  };
}
