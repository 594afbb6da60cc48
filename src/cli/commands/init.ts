import type { TargetFlag } from "../../driver/target-flag.ts";
import { parseTargets } from "../../driver/target-flag.ts";
import { INSTRUCTIONS_FILE, SOURCE_FOLDER } from "../../ir/kinds.ts";
import { filesText } from "../../report/terminal.ts";
import { init } from "../../scaffold/index.ts";
import { listWords } from "../../syntax/words.ts";
import type { Command } from "../command.ts";
import { DRY_RUN_OPTION, TARGET_FLAG } from "../options.ts";

export default {
  summary: "Create a config and an instruction file in this folder",
  options: [
    [TARGET_FLAG, "The targets, separated by commas (default: the tools found, or else the five main tools)"],
    ["--demo", "Write a full example for the five main tools"],
    DRY_RUN_OPTION,
  ],
  examples: [
    ["agf init", "Create a config and an instruction file"],
    ["agf init -t claude,codex", "The same, for two tools"],
    ["agf init --demo", "Create one example of each common kind of spec"],
  ],
  async run({ cwd, flags: { demo, dryRun, target }, colors }) {
    const result = init(cwd, { demo, dryRun, targets: parseTargets(target) });
    const { files, targets, found } = result;
    const rows = files.map((path) => ({ word: dryRun ? "create" : "created", path }));
    const next =
      found.length > 0
        ? `Found ${listWords(found)}, and changed nothing there. Next: run \`agf adopt\` to add your tools' files to the source.`
        : `Next: ${demo ? "" : `write ${SOURCE_FOLDER}/${INSTRUCTIONS_FILE}, then `}run \`agf compile\`.`;
    return {
      text: `${filesText(rows, colors)}Targets: ${targets.join(", ")}\n`,
      hint: dryRun ? "Nothing was written." : next,
      json: result,
    };
  },
} satisfies Command<{ demo?: boolean; dryRun?: boolean; target?: TargetFlag }>;
