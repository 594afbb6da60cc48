import { validate } from "../../checks/validate.ts";
import { hasErrors } from "../../ir/diagnostic.ts";
import { findingJson, formatChanges, formatFixed } from "../../report/findings.ts";
import { countOf } from "../../syntax/words.ts";
import type { Command } from "../command.ts";

import { type GlobalFlag, withGlobal } from "../options.ts";

const NO_SPECS = "The source has no specs yet. `agf new` creates one, and `agf adopt` adds your tools' existing files.";
const EXAMPLES = " For examples, run `agf init --demo` in an empty folder.";

const command: Command<GlobalFlag & { fix?: boolean; dryRun?: boolean }> = {
  summary: "Check that the config and every spec can be loaded",
  options: [
    ["--fix", "Fix simple mistakes in the source files"],
    ["--dry-run", "Show the fixes as a diff, and write nothing"],
  ],
  examples: [
    ["agf validate", "Check that the source loads"],
    ["agf validate --fix", "Fix it first; comments and layout are kept"],
  ],
  emptyJson: { entries: 0, ok: false },
  async run({ flags: { fix, dryRun, global }, cwd }) {
    const result = await validate({ cwd, fix: fix || dryRun ? "safe" : undefined, dryRun, global });
    const { entries, findings, fixed } = result;
    const ok = !hasErrors([...findings, ...(dryRun ? fixed : [])]);
    const errors = findings.filter(({ severity }) => severity === "error").length;
    const status = ok ? "ok" : errors > 0 ? countOf(errors, "error") : "`--fix` repairs it";
    return {
      exitCode: ok ? 0 : 1,
      diagnostics: findings,
      text: `${dryRun ? formatChanges(result) : ""}${formatFixed(result, dryRun)}loaded ${countOf(entries, "entry", "entries")}. ${status}.\n`,
      hint: result.isEmpty && ok ? NO_SPECS + (global ? "" : EXAMPLES) : undefined,
      json: { entries, ok, fixed: fixed.map(findingJson) },
    };
  },
};

export default withGlobal(command, ["agf validate --global", "Check that your home source loads"]);
