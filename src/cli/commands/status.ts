import { status } from "../../doctor/status.ts";
import { statusText } from "../../report/doctor.ts";
import type { Command } from "../command.ts";
import { type GlobalFlag, withGlobal } from "../options.ts";

const command: Command<GlobalFlag> = {
  summary: "Show the project's specs, targets, last compile and drift",
  examples: [
    ["agf status", "A summary; it exits 0 even on drift"],
    ["agf status --json", "The same for a script"],
  ],
  async run({ cwd, flags }) {
    const { status: found, diagnostics } = await status({ cwd, global: flags.global });
    return {
      json: found,
      text: statusText(found, !flags.global),
      diagnostics,
      hint: found.drift_files ? "`agf doctor` lists the drift, and says how to fix it." : undefined,
    };
  },
};

export default withGlobal(command, ["agf status --global", "The same for your home source"]);
