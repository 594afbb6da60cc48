/** The subagent report: lint's findings on subagents, file by file, in three levels. */

import { kindFolders } from "../../ir/config.ts";
import type { Code, Severity } from "../../ir/diagnostic.ts";
import { SPEC_KINDS } from "../../ir/kinds.ts";
import { groupBy, unique } from "../../syntax/data.ts";
import { compareText, positionAt } from "../../syntax/text.ts";
import { entryOf } from "../catalog.ts";
import { checkProject } from "../engine.ts";
import type { OpenedProject } from "../open/project.ts";
import type { CheckedFile } from "../project.ts";
import type { Finding } from "../rule.ts";

const LEVELS = { error: "CRITICAL", warning: "IMPORTANT", info: "NICE-TO-HAVE" } as const satisfies Record<
  Severity,
  string
>;
/** The rules on a subagent's definition. The rules on the prose of its prompt are not part of this audit. */
const DEFINITION_CODES = /^(?:AGF(?:001|003|006|019|03[34]|109|11[0-3]|12\d|50[48])|LINT0(?:01|03|06|07|12|36))$/;

interface AgentFinding {
  severity: (typeof LEVELS)[Severity];
  source: "official docs" | "recommendation";
  code: Code;
  file: string;
  line: number;
  field: string;
  issue: string;
  suggested_fix: string;
}

export interface AgentAudit {
  file: string;
  passing: boolean;
  findings: AgentFinding[];
}

function fieldOf({ at, field }: Finding, checked: CheckedFile | undefined): string {
  if (field || !checked) return field ?? "frontmatter";
  const keys = Object.keys(checked.document.data).filter(
    (key) => checked.document.locate([key], "key").start <= at.start,
  );
  const isInBody = at.start >= checked.document.bodyStart && !checked.path.endsWith(".toml");
  return isInBody ? "body" : (keys.at(-1) ?? "frontmatter");
}

export function auditSubagents({ project, candidates, diagnostics }: OpenedProject): AgentAudit[] {
  const agents = new Map(
    project.subjects.flatMap((checked) => (checked.kind === "agent" ? [[checked.path, checked] as const] : [])),
  );
  const [folder] = kindFolders(project.config, SPEC_KINDS.agent.folder);
  const located = new Set(candidates.flatMap(({ kind, path }) => (kind === "agent" ? path : [])));
  // A file that does not parse is not among the checked files, but it must be in the report.
  const isAgent = (path: string): boolean => agents.has(path) || located.has(path) || path.startsWith(`${folder}/`);
  const { findings } = checkProject(project, diagnostics, {
    pedantic: true,
    only: (code) => DEFINITION_CODES.test(code),
    reports: isAgent,
  });
  const byFile = groupBy(findings, ({ at }) => at.file.path);
  const rank = ({ severity, source }: AgentFinding): number =>
    Object.values(LEVELS).indexOf(severity) * 2 + Number(source === "recommendation");
  return unique([...agents.keys(), ...byFile.keys()])
    .sort(compareText)
    .map((file) => {
      const own = (byFile.get(file) ?? []).map(
        (finding): AgentFinding => ({
          severity: LEVELS[finding.severity],
          source: entryOf(finding.code).basis === "docs" ? "official docs" : "recommendation",
          code: finding.code,
          file,
          line: positionAt(finding.at.file, finding.at.start).line,
          field: fieldOf(finding, agents.get(file)),
          issue: finding.message,
          suggested_fix: finding.help,
        }),
      );
      return { file, passing: own.length === 0, findings: own.sort((a, b) => rank(a) - rank(b)) };
    });
}
