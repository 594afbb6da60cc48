import { withStableRepositories } from "../../disk/repository.ts";
import type { Report } from "../../driver/index.ts";
import { hasErrors } from "../../ir/diagnostic.ts";
import { compile } from "../../modes/index.ts";
import { actionCounts, changesText, diffText, EMPTY_PLAN_JSON, planJson } from "../../report/plan.ts";
import { quieted } from "../../report/quiet.ts";
import { countOf, listWords } from "../../syntax/words.ts";
import { checked } from "../check.ts";
import { type Invocation, type Outcome, UsageError } from "../command.ts";
import type { CompileFlags } from "../options.ts";
import { DRY_RUN_OPTION, oneOf, TARGET_OPTION, withGlobal } from "../options.ts";

const FORMATS = ["text", "json", "github"];

function checkUsage(flags: Invocation<CompileFlags>["flags"]): void {
  const { from, watch, check, staged, global, force, format, json } = flags;
  if (staged && (!check || global))
    throw new UsageError(
      "`--staged` needs `--check`, and works only in a project",
      "Run `agf compile --check --staged`.",
    );
  if (from !== undefined && (global || watch || staged))
    throw new UsageError("`--from` cannot be used with `--global`, `--watch` or `--staged`", "Remove one of them.");
  if (flags.removeCopies && (check || watch || global || flags.dryRun || flags.diff))
    throw new UsageError("`--remove-copies` does not compile, so it takes no other option", "Use it alone.");
  if (check && force)
    throw new UsageError("`--check` writes nothing, so `--force` has no meaning with it", "Remove one of them.");
  // agnostic-ai's name for `text`, which its users have in their scripts.
  if (format !== undefined && format !== "human") oneOf("format", format, FORMATS);
  if (format === "github" && (json || !check))
    throw new UsageError(
      "`--format github` needs `--check`, and cannot be used with `--json`",
      "Run `agf compile --check --format github`.",
    );
}

/** Describes the result of a compile that was not a check. */
async function compiled(result: Report, { flags, colors }: Invocation<CompileFlags>): Promise<Outcome> {
  const { targets, files, diagnostics, written, plan } = result;
  const isFirst = written && !flags.global && plan?.ledger.manifest.health === "missing" && files.length > 0;
  const isPreview = Boolean(flags.dryRun || flags.diff);
  const isRefused = hasErrors(diagnostics) && !(isPreview && files.length > 0);
  if (flags.json) {
    const json = planJson(files, diagnostics, isRefused ? "refused" : "write");
    return { diagnostics, json: { command: isPreview ? "compile --dry-run" : "compile", ...json } };
  }
  const isIdle = !isPreview && files.every(({ action }) => action === "none");
  const { diagnostics: shown, gapCount, lines } = quieted(result, { verbose: flags.verbose, isIdle });
  if (isRefused) return { diagnostics: shown, hint: "Nothing was written." };
  const changes = flags.diff
    ? await diffText(files, colors)
    : changesText(files, written, colors, flags.verbose || isPreview);
  // With the count of gaps, the names of many tools would not fit on the line.
  const tools = gapCount && targets.length > 2 ? countOf(targets.length, "tool") : listWords(targets) || "no target";
  const summary = `${written ? "Compiled" : "Dry run"} for ${tools}: ${actionCounts(files, written)}.${gapCount}\n`;
  const overwrote = written && files.some(({ state }) => state === "edited" || state === "unowned");
  const hints = [
    ...lines,
    overwrote && "`agf undo` restores what --force overwrote.",
    isFirst &&
      "Commit `.agnostic-ai/` with the generated files. `agf doctor` lists what each tool asks you to approve.",
    // With sources in place, each tool may read all of them already.
    files.length === 0 &&
      !result.config.places?.length &&
      `The source is empty, so agf generated no files. ${flags.global ? "`agf adopt` imports your tools' existing files" : "`agf new rule <name>` adds a rule"}.`,
  ];
  return { diagnostics: shown, text: changes + summary, hint: hints.filter(Boolean).join("\n") };
}

export default withGlobal<CompileFlags>(
  {
    summary: "Generate each tool's files from the source",
    options: [
      TARGET_OPTION,
      ["--check", "Write nothing, and exit with code 1 if a generated file is out of date"],
      ["--staged", "With --check: check what git has staged, not the files on the disk"],
      ["--watch", "Compile again whenever the source changes"],
      ["--from <tools>", "Use these tools' files as the source, and never change them"],
      DRY_RUN_OPTION,
      ["--diff", "Show what would change as a diff, and write nothing"],
      ["--force", "Overwrite hand edits and files that agf did not write (`agf undo` restores them)"],
      ["--remove-copies", "In a checkout without links: only remove the copies that stand in for links"],
      ["--format <format>", "The output format: text, json or github (annotations in GitHub Actions; needs --check)"],
    ],
    examples: [
      ["agf compile", "Bring every tool's files up to date"],
      ["agf compile -t claude,codex", "Compile for these two tools only"],
      ["agf compile --from claude", "Generate the other tools' files from Claude Code's files"],
      ["agf compile --diff", "See the changes first"],
      ["agf compile --check --format github", "In CI: fail if a generated file is out of date"],
    ],
    emptyJson: EMPTY_PLAN_JSON,
    async run(invocation) {
      const { cwd, flags } = invocation;
      checkUsage(flags);
      if (flags.format === "json") flags.json = true;
      if (flags.removeCopies) return (await import("../remove-copies.ts")).removeLinkCopies(invocation);
      if (flags.watch) return (await import("../watch.ts")).watch(invocation);
      const { from, target, staged, force, check, dryRun, diff, global } = flags;
      const options = { cwd, global, from, target, staged, force, check };
      return withStableRepositories(async () => {
        const result = await compile({ ...options, personal: !check, dryRun: check || dryRun || diff, cache: true });
        return (check ? checked : compiled)(result, invocation);
      });
    },
  },
  ["agf compile --global", "Compile your personal specs for all projects"],
);
