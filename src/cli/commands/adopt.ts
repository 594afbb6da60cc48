import { applyAdoption, planAdoption } from "../../adopt/index.ts";
import { projectLocation } from "../../adopt/location.ts";
import { pluginToAdopt } from "../../adopt/plugin.ts";
import { checkFindings, emptyLists } from "../../adopt/summary.ts";
import type { TargetFlag } from "../../driver/target-flag.ts";
import { hasErrors } from "../../ir/diagnostic.ts";
import { updateLinkCopies } from "../../modes/checkout.ts";
import { adoptionDiff, adoptionText, gapsText } from "../../report/adopt.ts";
import { projectRoot } from "../../source/root.ts";
import { listWords } from "../../syntax/words.ts";
import { UsageError } from "../command.ts";
import { printOutcome } from "../main.ts";
import type { GlobalFlag } from "../options.ts";
import { withGlobal } from "../options.ts";
import { confirm, isTerminal } from "../streams.ts";

interface AdoptFlags extends GlobalFlag {
  apply?: boolean;
  dryRun?: boolean;
  check?: boolean;
  diff?: boolean;
  target?: TargetFlag;
  prefer?: string;
  shareHooks?: boolean;
  move?: boolean;
  asPlugin?: boolean;
}

const ALSO_PLUGIN = "This repository is also a plugin. `agf adopt --as-plugin` builds it for the other tools.\n";

export default withGlobal<AdoptFlags>(
  {
    args: "[...tools]",
    summary: "Use your tools' existing files as the source, or move hand edits into it",
    options: [
      ["--apply", "Apply the plan (`agf undo` reverses it)"],
      ["--dry-run", "Only print the plan, and do not ask"],
      ["--check", "Exit with code 1 if a hand-written spec or a hand edit is missing from other targets"],
      ["--diff", "Show what would change as a diff, and write nothing"],
      [
        "-t, --target <targets>",
        "The targets to add, separated by commas. A new source gets only these (default: the tools found)",
      ],
      ["--prefer <tool>", "If a spec has several versions, keep only this tool's version"],
      ["--share-hooks", "Give each hook to every target, not only to the tool that has it now"],
      ["--move", "Move all specs to `.agnostic-ai/`, and replace the original files with generated ones"],
      ["--as-plugin", "Adopt the plugin or marketplace that this repository publishes"],
    ],
    examples: [
      ["agf adopt", "Show the plan"],
      ["agf adopt --apply", "Write the config, and generate the files that each tool is missing"],
      ["agf adopt claude -t claude,codex --apply", "Read only Claude Code's files, and add Codex"],
      ["agf adopt --check", "In CI: fail if a spec for one tool is missing from the others"],
      ["agf adopt --prefer claude --apply", "Keep Claude Code's version of each spec"],
    ],
    emptyJson: { applied: false, ...emptyLists() },
    async run(invocation) {
      const { args, flags, cwd, colors } = invocation;
      const preview = flags.check ? "--check" : flags.diff ? "--diff" : flags.dryRun && "--dry-run";
      if (flags.apply && preview)
        throw new UsageError(`\`--apply\` and \`${preview}\` cannot be used together`, "Remove one of them.");
      const location = flags.global
        ? await (await import("../../adopt/home.ts")).homeLocation()
        : projectLocation(projectRoot(cwd));
      const asks =
        !flags.apply && !preview && !flags.json && !flags.quiet && isTerminal("stdin") && isTerminal("stdout");
      const isForProject =
        args.length > 0 || flags.global || flags.check || flags.move || flags.prefer || flags.shareHooks;
      if (flags.asPlugin && isForProject)
        throw new UsageError(
          "`--as-plugin` can be used only with `--apply`, `--diff` and `-t`",
          "Remove the other arguments.",
        );
      const plugin = isForProject ? undefined : pluginToAdopt(location);
      if (flags.asPlugin || plugin === "only") {
        const outcome = await (await import("../plugin-adopt.ts")).adoptPlugin(location, invocation, asks);
        if (outcome) return outcome;
      }
      const adoption = await planAdoption(location, {
        ...flags,
        tools: args.flatMap((word) => word.toLowerCase().split(",")),
      });
      const { changes, diagnostics, root: _, ...plan } = adoption;
      if (flags.check) {
        const findings = checkFindings(adoption);
        const text = findings.length === 0 ? "No hand-written item is missing from a target.\n" : "";
        return { diagnostics: findings, text, json: { applied: false, ...plan } };
      }
      const diff = flags.diff && !flags.json ? await adoptionDiff(adoption, colors) : "";
      // The gaps of a whole repository would push the plan off the screen, so it only counts them.
      const countsGaps = !flags.verbose && !flags.json;
      const gaps = countsGaps ? diagnostics.filter(({ gap, severity }) => gap && severity !== "error") : [];
      const text =
        diff +
        adoptionText(adoption, colors, flags.verbose) +
        gapsText(gaps, colors) +
        (plugin === "also" && !location.hasSource ? ALSO_PLUGIN : "");
      // The plan comes first, and the diagnostics follow it.
      if (!flags.json) printOutcome("adopt", { text }, flags);
      const outcome = {
        diagnostics: diagnostics.filter((found) => !gaps.includes(found)),
        json: { applied: false, ...plan },
      };
      if (hasErrors(diagnostics)) return { ...outcome, hint: "Nothing was written." };
      if (changes.length === 0) {
        return {
          ...outcome,
          text: "Nothing to adopt.\n",
          hint: location.hasSource || flags.global ? undefined : "`agf init` starts a new source.",
        };
      }
      if (asks) printOutcome("adopt", outcome, flags);
      const shown = asks ? {} : outcome;
      if (!flags.apply && !(asks && (await confirm("Apply this plan?")))) {
        return { ...shown, hint: "Nothing was written. To apply this plan, run `agf adopt --apply`." };
      }
      applyAdoption(location, adoption);
      const copies = flags.global ? [] : await updateLinkCopies(adoption.root);
      const next =
        plan.places.length > 0
          ? "Commit the changes. After you edit a source file, run `agf compile`."
          : `Review the source${flags.global ? "" : " and commit it with the generated files"}.`;
      return {
        diagnostics: [...(asks ? [] : outcome.diagnostics), ...copies],
        text: `Adopted, and compiled for ${listWords(plan.targets)}.\n`,
        json: { ...plan, applied: true },
        hint: `${next} \`agf undo\` reverses this.`,
      };
    },
  },
  ["agf adopt --global", "Create a home source from your user-level files"],
);
