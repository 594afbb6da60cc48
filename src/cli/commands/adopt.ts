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
  plugin?: boolean;
}

const ALSO_PLUGIN = "This repository is a plugin too. `agf adopt --plugin` gives that to the other tools.\n";

export default withGlobal<AdoptFlags>(
  {
    args: "[...tools]",
    summary: "Make the tools' own files the source, and keep hand edits",
    options: [
      ["--apply", "Carry the plan out; `agf undo` reverses it"],
      ["--dry-run", "Only print the plan, and do not ask"],
      ["--check", "Exit with 1 if a hand-written item or a hand edit has not reached the other targets"],
      ["--diff", "Show what would change as a diff, and write nothing"],
      [
        "-t, --target <targets>",
        "Targets to add, separated by commas; a new source gets only these (default: the tools found)",
      ],
      ["--prefer <tool>", "Where versions differ, give every tool this one's"],
      ["--share-hooks", "Give every target the hooks that only some had"],
      ["--move", "Gather everything under `.agnostic-ai/`, and replace the originals with generated files"],
      ["--plugin", "Adopt the repository's plugin or marketplace, and not its own set-up"],
    ],
    examples: [
      ["agf adopt", "See the plan"],
      ["agf adopt --apply", "Write the config, and generate what each tool lacks"],
      ["agf adopt claude -t claude,codex --apply", "Read only Claude Code's files, and add Codex"],
      ["agf adopt --check", "In CI: fail if a tool lacks something that was written for another"],
      ["agf adopt --prefer claude --apply", "End the differences between copies"],
    ],
    emptyJson: { applied: false, ...emptyLists() },
    async run(invocation) {
      const { args, flags, cwd, colors } = invocation;
      const preview = flags.check ? "--check" : flags.diff ? "--diff" : flags.dryRun && "--dry-run";
      if (flags.apply && preview)
        throw new UsageError(`\`--apply\` and \`${preview}\` exclude each other`, "Leave out one of them.");
      const location = flags.global
        ? await (await import("../../adopt/home.ts")).homeLocation()
        : projectLocation(projectRoot(cwd));
      const asks =
        !flags.apply && !preview && !flags.json && !flags.quiet && isTerminal("stdin") && isTerminal("stdout");
      const isForProject =
        args.length > 0 || flags.global || flags.check || flags.move || flags.prefer || flags.shareHooks;
      if (flags.plugin && isForProject)
        throw new UsageError("`--plugin` goes only with `--apply`, `--diff` and `-t`", "Leave out the rest.");
      const plugin = isForProject ? undefined : pluginToAdopt(location);
      if (flags.plugin || plugin === "only") {
        const outcome = await (await import("../plugin-adopt.ts")).adoptPlugin(location, invocation, asks);
        if (outcome || flags.plugin)
          return outcome ?? { text: "Nothing to adopt: no tool lacks a part of a plugin here.\n" };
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
      const countsGaps = plan.places.length > 0 && !flags.verbose && !flags.json;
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
        return { ...shown, hint: "Nothing was written. `agf adopt --apply` carries out the plan." };
      }
      applyAdoption(location, adoption);
      const copies = flags.global ? [] : await updateLinkCopies(adoption.root);
      const next =
        plan.places.length > 0
          ? "Commit the new files. After you edit a source, run `agf compile`."
          : `Review the source${flags.global ? "" : " and commit it with the generated files"}.`;
      return {
        diagnostics: [...(asks ? [] : outcome.diagnostics), ...copies],
        text: `Adopted, and compiled for ${listWords(plan.targets)}.\n`,
        json: { ...plan, applied: true },
        hint: `${next} \`agf undo\` puts everything back.`,
      };
    },
  },
  ["agf adopt --global", "Make a home source of your user-level files"],
);
