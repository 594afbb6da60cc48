import type { TargetFlag } from "../../driver/target-flag.ts";
import { selectTargets } from "../../driver/target-flag.ts";
import { errorsExceptGaps } from "../../ir/diagnostic.ts";
import { allSpecs, goesTo } from "../../ir/source.ts";
import { build } from "../../modes/index.ts";
import { printable, table } from "../../report/terminal.ts";
import type { Command } from "../command.ts";
import { type GlobalFlag, TARGET_FLAG, withGlobal } from "../options.ts";
import { isTerminal } from "../streams.ts";

const command: Command<GlobalFlag & { target?: TargetFlag }> = {
  summary: "List the specs",
  options: [[TARGET_FLAG, "List only the specs for these targets, separated by commas"]],
  examples: [
    ["agf list", "Show each spec's kind, name and layer"],
    ["agf list --json", "With its file and its targets too"],
  ],
  emptyJson: { specs: [] },
  async run({ cwd, flags }) {
    const { source, diagnostics } = await build({ cwd, global: flags.global });
    const selected = selectTargets(flags.target, source.targets);
    const all = allSpecs(source).map((spec) => ({
      kind: spec.kind,
      name: spec.name,
      layer: spec.layer,
      path: spec.origin.file.path,
      targets: source.targets.filter((id) => goesTo(spec, id)),
    }));
    const specs = all.filter(({ targets }) => !flags.target || targets.some((id) => selected.includes(id)));
    const rows = specs.map(({ kind, name, layer }) => [kind, name, layer]);
    const hint = "The source has no specs yet. `agf new` creates one, and `agf adopt` adds your tools' existing files.";
    return {
      // Tabs for a program, columns for a person.
      text: isTerminal("stdout") ? table(rows) : rows.map((row) => `${printable(row.join("\t"))}\n`).join(""),
      hint: all.length === 0 ? hint : undefined,
      json: { specs },
      diagnostics: errorsExceptGaps(diagnostics),
    };
  },
};

export default withGlobal(command, ["agf list --global", "List the specs of your home source"]);
