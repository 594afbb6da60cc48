import { type GapRow, gapRows, isOpen } from "../../doctor/gaps.ts";
import { buildMode } from "../../driver/index.ts";
import { selectTargets, type TargetFlag } from "../../driver/target-flag.ts";
import { errorsExceptGaps } from "../../ir/diagnostic.ts";
import { build } from "../../modes/index.ts";
import { requireRoot, requireSource } from "../../modes/project.ts";
import { acceptedText, gapDetailText, gapTableText } from "../../report/gaps.ts";
import { unique } from "../../syntax/data.ts";
import { suggest } from "../../syntax/words.ts";
import { UsageError } from "../command.ts";
import { DRY_RUN_OPTION, type GlobalFlag, TARGET_OPTION, withGlobal } from "../options.ts";
import { terminalWidth } from "../streams.ts";

interface Flags extends GlobalFlag {
  target?: TargetFlag;
  from?: TargetFlag;
  asPlugin?: boolean;
  reason?: string;
  dryRun?: boolean;
}

/** The rows of the named features. The name of a kind stands for all its features, unless it is a feature itself. */
function rowsNamed(rows: readonly GapRow[], names: readonly string[]): GapRow[] {
  const features = rows.map(({ feature }) => feature);
  const named = names.flatMap((name) => {
    const found = rows.filter(({ feature }) =>
      features.includes(name) ? feature === name : feature.startsWith(`${name}.`),
    );
    if (found.length > 0) return found;
    const help = suggest(name, ["accept", ...features], "Run `agf gaps` to list the features that have a gap.");
    throw new UsageError(`there is no gap in \`${name}\``, help);
  });
  return unique(named);
}

export default withGlobal<Flags>(
  {
    args: "[accept] [...features]",
    summary: "Show or accept gaps: features of your specs that a tool does not support",
    options: [
      TARGET_OPTION,
      ["--from <tools>", "Use these tools' files as the source"],
      ["--as-plugin", "Show the gaps of `agf plugin build`"],
      ["--reason <text>", "With accept: why the team accepts these gaps"],
      DRY_RUN_OPTION,
    ],
    examples: [
      ["agf gaps", "Show a table of the gaps, by feature and tool"],
      ["agf gaps agent.tools", "Show what each tool does with one feature"],
      ["agf gaps accept", "Accept all gaps: add them to `coverage.accept` in the config"],
      ["agf gaps accept ignore -t codex", "Accept one gap of one tool"],
    ],
    emptyJson: { gaps: [] },
    async run({ cwd, args, flags, colors }) {
      const accepts = args[0] === "accept";
      const names = args.slice(Number(accepts));
      if (!accepts && (flags.reason !== undefined || flags.dryRun))
        throw new UsageError("`--reason` and `--dry-run` can be used only with `accept`", "Run `agf gaps accept`.");
      // The config is the team's, so it never names a gap of the local layer.
      const { global, from, target } = flags;
      if (flags.asPlugin && (global || from !== undefined))
        throw new UsageError("`--as-plugin` cannot be used with `--global` or `--from`", "Remove one of them.");
      const built = flags.asPlugin
        ? // The config that accepts a gap is the project's, wherever the plugin is built.
          {
            ...(await buildMode((await import("../../modes/plugin.ts")).pluginMode(requireRoot(cwd)))),
            place: undefined,
          }
        : from === undefined
          ? await build({ cwd, global, personal: !accepts }).then(requireSource)
          : await buildMode(await (await import("../../modes/given-places.ts")).givenPlacesMode(cwd, from, target));
      const diagnostics = errorsExceptGaps(built.diagnostics);
      if (diagnostics.length > 0) return { diagnostics };
      const targets = selectTargets(target, built.source.targets);
      const all = gapRows(built, targets);
      const rows = names.length > 0 ? rowsNamed(all, names) : all;
      const width = terminalWidth();
      if (accepts) {
        const open = rows
          .map((row) => ({
            ...row,
            tools: row.tools.filter((cell) => (names.length > 0 ? !cell.accepted : isOpen(cell))),
          }))
          .filter(({ tools }) => tools.length > 0);
        const { acceptGaps } = await import("../../doctor/accept.ts");
        const reason = flags.reason === undefined ? undefined : String(flags.reason);
        const path = open.length > 0 ? acceptGaps(built, open, { reason, dryRun: flags.dryRun }) : "";
        return {
          json: { gaps: open, written: path !== "" && !flags.dryRun },
          text: acceptedText(open, path, !flags.dryRun, width),
        };
      }
      const parts = [
        names.length === 0 && gapTableText(rows, targets, colors, width),
        (names.length > 0 || flags.verbose) && gapDetailText(rows, colors, width, flags.verbose === true),
      ];
      const first = names.length === 0 && rows.find(({ tools }) => tools.some(isOpen))?.feature;
      const command = flags.asPlugin ? "agf gaps --as-plugin" : "agf gaps";
      const hint = first ? `\`${command} ${first}\` explains a row. \`${command} accept\` accepts them.` : undefined;
      return { json: { targets, gaps: rows }, text: parts.filter(Boolean).join("\n"), hint };
    },
  },
  ["agf gaps --global", "The same for your home source"],
);
