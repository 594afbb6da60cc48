/** The text and JSON of `agf audit`. */
import type { AgentsMdAudit } from "../checks/audit/agents-md.ts";
import type { AgentAudit } from "../checks/audit/subagents.ts";
import { countOf } from "../syntax/words.ts";
import { diagnosticJson, placeOf } from "./diagnostics.ts";
import { type Colors, printable, table } from "./terminal.ts";

function countsOf({ criteria, warnings }: AgentsMdAudit): Record<string, number> {
  const count = (wanted: string): number => criteria.filter(({ status }) => status === wanted).length;
  return {
    fulfilled: count("fulfilled"),
    not_fulfilled: count("not-fulfilled"),
    not_applicable: count("not-applicable"),
    reference_warnings: warnings.length,
  };
}

export function agentsMdJson(audit: AgentsMdAudit): object {
  const { root, file, failure, read, criteria, warnings, fixes } = audit;
  return {
    target: { root, file },
    preflight: { status: failure ? "failed" : "passed", read },
    criteria,
    reference_warnings: warnings.map(diagnosticJson),
    summary: { ...countsOf(audit), fixes },
  };
}

function lines(texts: string[]): string {
  return texts.map((text) => `  ${printable(text)}\n`).join("");
}

export function formatAgentsMd(audit: AgentsMdAudit, colors: Colors): string {
  const { root, file, failure, read, criteria, warnings, fixes } = audit;
  const counts = Object.entries(countsOf(audit)).map(
    ([key, count]) => `${key.replace("not_", "not-").replace("_", " ")}: ${count}`,
  );
  const parts: [string, string][] = [
    [
      "Target",
      table(
        [
          ["root", root],
          ["file", file],
        ],
        "  ",
      ),
    ],
    [
      "Preflight",
      lines([
        failure
          ? `failed: ${failure.message} (${failure.code}), so the audit stops here`
          : `passed; read ${read.join(", ")}`,
      ]),
    ],
    [
      "Criteria",
      table(
        criteria.map(({ status, code, name, reason, evidence }) => [
          status,
          `${code} ${name}`,
          `${reason}${evidence.length > 0 ? ` (${evidence.join(", ")})` : ""}`,
        ]),
        "  ",
      ),
    ],
    [
      "Reference warnings",
      lines([
        ...warnings.map(({ code, at, message }) => `${code} ${placeOf(at)}: ${message}`),
        `${warnings.length === 0 ? "None. " : ""}These never fail the audit.`,
      ]),
    ],
    ["Summary", lines([counts.join(", "), ...fixes.map((fix, at) => `${at + 1}. ${fix}`)])],
  ];
  return parts
    .slice(0, failure ? 2 : undefined)
    .map(([title, text]) => `${colors.bold(title)}\n${text}`)
    .join("\n");
}

export function formatSubagents(agents: readonly AgentAudit[], colors: Colors): string {
  const paint = { CRITICAL: colors.red, IMPORTANT: colors.yellow, "NICE-TO-HAVE": colors.cyan };
  const files = agents.map(({ file, passing, findings }) => {
    const rows = findings.map(
      ({ severity, source, code, line, field, issue, suggested_fix }) =>
        `    ${paint[severity](severity)} ${code} (${source}), ${printable(`line ${line}, ${field}: ${issue}\n      fix: ${suggested_fix}`)}\n`,
    );
    return `  ${printable(file)}: ${passing ? "passing" : countOf(findings.length, "finding")}\n${rows.join("")}`;
  });
  const passing = agents.filter((agent) => agent.passing).length;
  return `${colors.bold("Subagents")}\n${files.join("")}  ${countOf(agents.length, "subagent")}, ${passing} passing\n`;
}
