/** `compile --check`: the drift, and what to do about it. */
import { possiblyIgnored } from "../disk/git.ts";
import type { Report } from "../driver/index.ts";
import { parseTargets } from "../driver/target-flag.ts";
import { type Diagnostic, hasErrors } from "../ir/diagnostic.ts";
import { driftDiagnostics, isDrift } from "../plan/states.ts";
import { diffText, driftText, planJson } from "../report/plan.ts";
import { quieted } from "../report/quiet.ts";
import type { Invocation, Outcome } from "./command.ts";
import type { CompileFlags } from "./options.ts";

/** Says how to fix the drift. */
function nextStep({ root, files, diagnostics }: Report, { from, target, global, staged }: CompileFlags): string {
  const named = Object.entries({ "--from": from, "-t": target }).flatMap(([flag, ids]) =>
    ids === undefined ? [] : [flag, parseTargets(ids).join(",")],
  );
  const command = `\`${["agf compile", ...named].join(" ")}\``;
  const run = hasErrors(diagnostics) ? `Fix the errors above, then run ${command}` : `Run ${command}`;
  if (global) return `${run}.`;
  const missing = files.flatMap(({ path, state }) => (state === "missing" ? path : []));
  const ignored = possiblyIgnored(root, missing).size;
  if (ignored === 0) return `${run}, and ${staged ? "stage" : "commit"} the result.`;
  return `${run}. git ignores ${ignored} of the missing files, so a new clone does not have them. In CI, use \`--check --staged\` to check only the files in git.`;
}

/** Personal files that are out of date are only warnings, so that the exit code is the same as in CI. */
async function personalWarnings({ root, diagnostics }: Report, flags: CompileFlags): Promise<Diagnostic[]> {
  if (flags.global || flags.staged || flags.from !== undefined || hasErrors(diagnostics)) return [];
  return (await import("../modes/local-check.ts")).checkPersonalFiles(root, flags.target);
}

export async function checked(report: Report, { flags, colors }: Invocation<CompileFlags>): Promise<Outcome> {
  const { root, files } = report;
  const diagnostics = [...report.diagnostics, ...(await personalWarnings(report, flags))];
  const drift = driftDiagnostics(files);
  const exitCode = hasErrors(diagnostics) || files.some(isDrift) ? 1 : 0;
  if (flags.json) {
    const json = { command: "compile --check", ...planJson(files, diagnostics, "check") };
    return { exitCode, json, diagnostics: [...diagnostics, ...drift] };
  }
  if (flags.format === "github") {
    const { formatGithub } = await import("../report/github.ts");
    const shown = quieted({ ...report, diagnostics }, { verbose: flags.verbose, isIdle: false }).diagnostics.filter(
      ({ severity }) => flags.verbose || severity !== "info",
    );
    return { exitCode, text: formatGithub([...drift, ...shown], root) };
  }
  // There is no table of drift then, so each file is an error of its own.
  if (flags.quiet) return { exitCode, diagnostics: [...diagnostics, ...drift] };

  const quiet = quieted({ ...report, diagnostics }, { verbose: flags.verbose, isIdle: exitCode === 0 });
  const hints = [...quiet.lines, drift.length > 0 && nextStep(report, flags)];
  // "All up to date" beside an error would contradict it.
  const summary = exitCode === 0 || files.some(isDrift) ? driftText(files, colors, flags.verbose) : "";
  return {
    exitCode,
    text: (flags.diff ? await diffText(files, colors) : "") + summary.replace(/\n$/, () => `${quiet.gapCount}\n`),
    diagnostics: quiet.diagnostics,
    hint: hints.filter(Boolean).join("\n"),
  };
}
