/** Diagnostics, and the exception that carries one. */
import { SyntaxProblem } from "../syntax/document.ts";
import { compareText, type Span } from "../syntax/text.ts";
import type { Advice } from "../syntax/words.ts";

/** Codes are append-only: never renumbered, never reused. */
export type Code = `AGF${number}` | `LINT${number}`;
export type Severity = "error" | "warning" | "info";
export type Certainty = "HIGH" | "MEDIUM" | "LOW";

export interface Edit {
  at: Span;
  text: string;
}

/** Plain data. Text, JSON, SARIF and the editor are only different printers of it. */
export interface Diagnostic {
  code: Code;
  severity: Severity;
  at: Span;
  /** What is wrong, and what will happen. Starts in lower case, with no full stop. */
  message: string;
  /** One concrete fix, as a sentence. */
  help: string;
  /** The misspelled word inside `at`, and the word that was probably meant. */
  typo?: Advice["typo"];
  /** Printed as it is under the quoted line: a diff, or a list. */
  detail?: string;
  related?: { at: Span; note: string }[];
  /** For a gap: the tool, the feature that it lacks, and how many specs that concerns. */
  gap?: { target: string; feature: string; count: number };
  /** For a gap that a file on the disk causes, and no spec. It cannot be accepted, and every run shows it. */
  isStanding?: true;
}

export function error(code: Code, at: Span, message: string, help: string | Advice): Diagnostic {
  return { code, severity: "error", at, message, ...(typeof help === "string" ? { help } : help) };
}

export function warning(code: Code, at: Span, message: string, help: string | Advice): Diagnostic {
  return { ...error(code, at, message, help), severity: "warning" };
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === "error");
}

/** The errors, without the gaps that the config turns into errors. Those do not make the source unusable. */
export function errorsExceptGaps(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.filter(({ severity, gap }) => severity === "error" && !gap);
}

export function compareDiagnostics(a: Diagnostic, b: Diagnostic): number {
  return compareText(a.at.file.path, b.at.file.path) || a.at.start - b.at.start || compareText(a.code, b.code);
}

/** Bad input that ends one piece of work. `collect` turns it back into data, so that a run reports every problem. */
export class Refusal extends Error {
  constructor(readonly diagnostic: Diagnostic) {
    super(diagnostic.message);
  }
}

/** The diagnostic behind a refusal or a syntax problem. Anything else is a bug or failed I/O, and gives undefined. */
export function diagnosticOf(thrown: unknown): Diagnostic | undefined {
  if (thrown instanceof Refusal) return thrown.diagnostic;
  if (!(thrown instanceof SyntaxProblem)) return undefined;
  return error(thrown.reason === "unclosed-frontmatter" ? "LINT006" : "AGF003", thrown.at, thrown.message, thrown.help);
}

/** Runs `work`. If it refuses its input, this records the diagnostic and returns undefined. */
export function collect<T>(diagnostics: Diagnostic[], work: () => T): T | undefined {
  try {
    return work();
  } catch (thrown) {
    const diagnostic = diagnosticOf(thrown);
    if (!diagnostic) throw thrown;
    diagnostics.push(diagnostic);
    return undefined;
  }
}
