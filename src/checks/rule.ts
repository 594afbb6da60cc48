/** What a lint rule is. A rule only reports problems. The engine decides on severity, suppression, order and fixes. */
import type { Certainty, Code, Diagnostic, Edit, Severity } from "../ir/diagnostic.ts";
import type { Output } from "../ir/output.ts";
import type { CheckedFile, FileKind, Project } from "./project.ts";

/** A change to the file that a finding is in. */
export interface Fix {
  edits?: Edit[];
  moveTo?: string;
  dropBom?: true;
  /** A new file, where none is yet. */
  create?: { path: string; text: string };
  /** Set if this fix may change what the author meant, though the rule's other fixes are safe. */
  unsafe?: boolean;
}

/** What a rule yields. The engine adds the code, and takes the default severity and certainty from the catalog. */
export interface Problem extends Omit<Diagnostic, "code" | "severity"> {
  severity?: Severity;
  certainty?: Certainty;
  fix?: Fix;
  /** The key that it is about, or `body` or `frontmatter`, where `at` does not show that. `agf audit` prints it. */
  field?: string;
  /** Problems with the same cause have one remedy, so `lint` shows them as one finding. */
  cause?: string;
}

export interface Finding extends Diagnostic, Pick<Problem, "fix" | "field" | "cause"> {
  certainty: Certainty;
}

/** Looks at one file. It may look things up in the project, and is run again whenever that file changes. */
export interface FileRule {
  code: Code;
  on: readonly FileKind[] | "all";
  check(checked: CheckedFile, project: Project): Iterable<Problem>;
}

/** Compares files, or looks for what is absent. */
export interface ProjectRule {
  code: Code;
  on: "project";
  /** Whether it could report on this file. The language server skips the rules that cannot report on an open file. */
  mayReport(checked: CheckedFile): boolean;
  check(project: Project): Iterable<Problem>;
}

export type Rule = FileRule | ProjectRule;

export function fileRule(code: Code, on: FileRule["on"], check: FileRule["check"]): FileRule {
  return { code, on, check };
}

/** `about` says which files it reports on: those of some kinds, all native files, or all files. */
export function projectRule(
  code: Code,
  about: readonly FileKind[] | "native" | "all",
  check: ProjectRule["check"],
): ProjectRule {
  const mayReport = ({ kind, draft }: CheckedFile): boolean =>
    about === "all" || (about === "native" ? !draft : about.includes(kind));
  return { code, on: "project", mayReport, check };
}

export const INSTRUCTIONS: readonly FileKind[] = ["instructions", "rule"];
export const PROMPTS: readonly FileKind[] = ["skill", "agent", "command"];
/** The kinds that a source compiles into the tools' root files and rule folders. */
export const ROOT_TEXTS: readonly FileKind[] = [...INSTRUCTIONS, "review"];
/** The kinds whose body a model reads. */
export const TEXTS: readonly FileKind[] = [...ROOT_TEXTS, ...PROMPTS];

export function isRootText({ from }: Output): boolean {
  return from.some(({ kind }) => ROOT_TEXTS.includes(kind));
}
