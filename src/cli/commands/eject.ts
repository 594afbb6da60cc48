import type { EjectOptions } from "../../eject/eject.ts";
import { eject } from "../../eject/eject.ts";
import { hasErrors } from "../../ir/diagnostic.ts";
import { actionCounts, changesText, EMPTY_PLAN_JSON, planJson } from "../../report/plan.ts";
import { printable } from "../../report/terminal.ts";
import { listWords } from "../../syntax/words.ts";
import type { Command } from "../command.ts";
import { DRY_RUN_OPTION, withGlobal } from "../options.ts";

const command: Command<Omit<EjectOptions, "cwd">> = {
  summary: "Stop using agf, and keep the generated files as your own",
  options: [
    ["--clean", "Remove all generated files and entries, also those that replaced your original files"],
    DRY_RUN_OPTION,
    ["--force", "Overwrite hand edits of generated files (`agf undo` restores them)"],
  ],
  examples: [
    ["agf eject", "Keep the tools' files as your own"],
    ["agf eject --clean --dry-run", "List what --clean would remove"],
  ],
  emptyJson: EMPTY_PLAN_JSON,
  async run({ cwd, flags, colors }) {
    const { files, diagnostics, source, dependents, hasPlaces, unhooked } = await eject({ cwd, ...flags });
    if (hasErrors(diagnostics))
      return { diagnostics, json: planJson(files, diagnostics, "refused"), hint: "Nothing was written." };
    const done = !flags.dryRun;
    const summary = `${done ? (flags.clean ? "Cleaned" : "Ejected") : "Dry run"}: ${actionCounts(files, done)}.\n`;
    const first =
      dependents.length > 0
        ? `First update the files that still refer to that folder: ${listWords(dependents)}.\n`
        : "";
    const hook = unhooked ? printable(`${done ? "Removed" : "This would remove"} the check from ${unhooked}.\n`) : "";
    const sourcePaths = listWords(source.map((path) => `\`${path}\``));
    const remains = hasPlaces
      ? `Your own files are as you wrote them. The other specs now exist only in \`${source.at(-1)}\`.`
      : `The removed text, including the text that you adopted, now exists only in \`${source.at(-1)}\`.`;
    const next = flags.clean
      ? `${remains}\n\`agf undo\` reverses this; \`agf eject\` without \`--clean\` then leaves you working files.`
      : `You may now delete ${sourcePaths}.\n${first}Until then, \`agf undo\` reverses this.`;
    return {
      diagnostics,
      json: planJson(files, diagnostics, "write"),
      text: changesText(files, done, colors, flags.verbose || !done) + hook + summary,
      hint: done ? next : undefined,
    };
  },
};

export default withGlobal(command, ["agf eject --global", "The same for your user-level files"]);
