import { status } from "../../doctor/status.ts";
import { statusText } from "../../report/status.ts";
import type { Command } from "../command.ts";
import { type GlobalFlag, withGlobal } from "../options.ts";
import { terminalWidth } from "../streams.ts";

const command: Command<GlobalFlag> = {
  summary: "Show what each tool gets, what you must approve, and what is out of date",
  examples: [
    ["agf status", "Show a summary; the exit code is 0 even if files are out of date"],
    ["agf status --json", "The same for a script"],
  ],
  async run({ cwd, flags, colors }) {
    const { status: found, diagnostics } = await status({ cwd, global: flags.global });
    return {
      json: found,
      text: statusText(found, !flags.global, colors, terminalWidth()),
      diagnostics,
      hint: found.drift_files ? "`agf doctor` lists the drift, and says how to fix it." : undefined,
    };
  },
};

export default withGlobal(command, ["agf status --global", "The same for your home source"]);
