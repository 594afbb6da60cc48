import { lint } from "../../checks/lint.ts";
import { findingJson, formatChanges, formatFindings, formatFixed, summaryOf } from "../../report/findings.ts";
import { formatGithub } from "../../report/github.ts";
import { sarifOf } from "../../report/sarif.ts";
import { printable } from "../../report/terminal.ts";
import { type Command, UsageError } from "../command.ts";

import { type GlobalFlag, oneOf, withGlobal } from "../options.ts";

interface Flags extends GlobalFlag {
  strict?: boolean;
  pedantic?: boolean;
  fix?: boolean;
  fixUnsafe?: boolean;
  dryRun?: boolean;
  format?: string;
}

const FORMATS = ["text", "json", "sarif", "github"];

const command: Command<Flags> = {
  args: "[...paths]",
  summary: "Find mistakes that make a tool ignore or misread a file",
  options: [
    ["--strict", "Exit with code 1 on warnings too"],
    ["--pedantic", "Add advice on style, wording and length"],
    ["--fix", "Apply the safe fixes"],
    ["--fix-unsafe", "Also apply the fixes that may change the meaning; review them afterwards"],
    ["--dry-run", "Show the fixes as a diff, and write nothing"],
    ["--format <format>", "The output format: text, json, sarif or github"],
  ],
  examples: [
    ["agf lint", "Check this project, with or without a source"],
    ["agf lint .claude/skills --strict", "Report on one folder, and fail on warnings"],
    ["agf lint --fix --dry-run", "See what would be fixed"],
    ["agf lint --format sarif > agf.sarif", "Write a report for code scanning"],
  ],
  emptyJson: { findings: [] },
  async run({ args, flags, cwd, colors }) {
    const { format = "text", strict, pedantic, dryRun, verbose, quiet } = flags;
    oneOf("format", String(format), FORMATS);
    if (flags.json && format !== "text" && format !== "json")
      throw new UsageError(`\`--json\` and \`--format ${format}\` cannot be used together`, "Keep one of them.");
    // `main` chooses how to print by `flags.json`.
    if (format === "json") flags.json = true;
    const fix = flags.fixUnsafe ? "unsafe" : flags.fix || dryRun ? "safe" : undefined;
    const result = await lint({ cwd, paths: args, pedantic, verbose, fix, dryRun, global: flags.global });
    const { findings } = result;
    const fails = [...findings, ...(dryRun ? result.fixed : [])].some(
      ({ severity }) => severity === "error" || (strict && severity === "warning"),
    );
    const exitCode = fails ? 1 : 0;
    const diff = dryRun ? formatChanges(result) : undefined;
    if (flags.json)
      return {
        exitCode,
        json: {
          findings: findings.map(findingJson),
          fixed: result.fixed.map(findingJson),
          diff,
          summary: summaryOf(result),
        },
      };
    if (quiet) return { exitCode, diagnostics: findings };
    if (format === "sarif")
      return { exitCode, text: `${printable(JSON.stringify(sarifOf(findings, result.root), null, 2))}\n` };
    if (format === "github") return { exitCode, text: formatGithub(findings, result.root) };
    const nothing =
      args.length > 0
        ? "No tool reads a file at this path, so nothing was checked. docs/lint.md lists the files that agf checks."
        : "There is nothing to check here. `agf init` starts a source, and `agf adopt` makes one from native files.";
    const hint = result.files === 0 ? nothing : undefined;
    return {
      exitCode,
      hint,
      text: `${diff ?? ""}${formatFixed(result, dryRun)}${formatFindings(result, colors, verbose)}`,
    };
  },
};

export default withGlobal(command, ["agf lint --global", "Check your home source"]);
