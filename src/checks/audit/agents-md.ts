/** The report on the root `AGENTS.md`. */
import { posix } from "node:path";
import { type Code, type Diagnostic, error, warning } from "../../ir/diagnostic.ts";
import { textOf } from "../../read/tree.ts";
import { unique } from "../../syntax/data.ts";
import { plainDocument } from "../../syntax/frontmatter.ts";
import { wholeFile } from "../../syntax/text.ts";
import { entryOf } from "../catalog/index.ts";
import { masked } from "../mask.ts";
import { unreadable } from "../rules/files/skipped.ts";
import { referencesOf, unresolved } from "../rules/instructions/references.ts";
import type { Project } from "../subject.ts";
import { leavesProject, readIfText } from "../views/paths.ts";
import { CRITERIA, type Verdict } from "./criteria.ts";

const FILE = "AGENTS.md";
const MAX_FIXES = 5;

export interface AgentsMdAudit {
  root: string;
  file: string;
  /** Why the audit stopped, if it did. */
  failure?: Diagnostic;
  /** The files that were read. */
  read: string[];
  criteria: (Verdict & { code: Code; name: string })[];
  warnings: Diagnostic[];
  fixes: string[];
}

export function auditAgentsMd(project: Project): AgentsMdAudit {
  const { tree } = project;
  const report = { root: tree.root, file: FILE, read: [], criteria: [], warnings: [], fixes: [] };
  if (!tree.has(FILE)) {
    const { remedy } = entryOf("AGF320");
    return {
      ...report,
      failure: error("AGF320", wholeFile(FILE), `there is no \`${FILE}\` at the project's root`, remedy),
      fixes: [remedy],
    };
  }
  const main = plainDocument(textOf(tree, FILE));
  const linked = referencesOf(main, "").flatMap(({ paths, isThere }) => (isThere() ? paths : []));
  const written =
    main.body.match(/(?<![\w/.:-])(?:\.\/)?[\w.-]{1,100}(?:\/[\w.-]{1,100}){0,10}\.(?:md|sql|prisma)\b/g) ?? [];
  const paths = unique([...linked, ...written.map((path) => posix.normalize(path))]).filter((path) => path !== FILE);
  const named = paths.flatMap((path) => readIfText(tree, path) ?? []).map(plainDocument);
  const criteria = CRITERIA.map(([code, judge]) => ({
    code,
    name: entryOf(code).name,
    ...judge({ project, main, named }),
  }));
  const unread = paths
    .filter((path) => !leavesProject(path) && tree.has(path))
    .flatMap((path) => [...unreadable(tree, path)]);
  const warnings = [
    ...[...unresolved(main, "", project)].map(({ at, message, help }) => warning("AGF309", at, message, help)),
    ...unread.map(({ at, message, help }) => warning("AGF006", at, message, help)),
  ].map((problem) => masked(problem));
  const fixes = criteria.filter(({ status }) => status === "not-fulfilled").map(({ code }) => entryOf(code).remedy);
  return {
    ...report,
    read: [FILE, ...named.map(({ file }) => file.path)],
    criteria,
    warnings,
    fixes: fixes.slice(0, MAX_FIXES),
  };
}
