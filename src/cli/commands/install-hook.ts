import { installHook } from "../../git-hook/index.ts";
import { build } from "../../modes/index.ts";
import { requireSource } from "../../modes/project.ts";
import { printable } from "../../report/terminal.ts";
import type { Command } from "../command.ts";
import { DRY_RUN_OPTION } from "../options.ts";

export default {
  summary: "Add a git pre-commit hook that fails if generated files are out of date",
  options: [["--remove", "Remove the check from the pre-commit hook"], DRY_RUN_OPTION],
  examples: [
    ["agf install-hook", "Add the check, and keep the rest of the pre-commit hook"],
    ["agf install-hook --remove", "Remove the check"],
  ],
  async run({ cwd, flags }) {
    if (!flags.remove) await build({ cwd }).then(requireSource);
    const { path, action, manager } = installHook(cwd, flags);
    const say = (done: string, planned: string): string => (flags.dryRun ? `Dry run: this would ${planned}` : done);
    const text = {
      created: `${say("Created", "create")} ${path} with the check.`,
      updated: `${say("Added", "add")} the check to ${path}; the rest of it stays.`,
      removed: `${say("Removed", "remove")} the check from ${path}.`,
      unchanged: flags.remove ? `There is no check in ${path}.` : `The check is already in ${path}.`,
    }[action];
    const isOff = manager && !manager.isActive && !flags.remove;
    const next = isOff ? ` It runs only after \`${manager.install}\`, since ${manager.name} has no hook here yet.` : "";
    return { text: printable(`${text}${next}\n`), json: { path, action, manager: manager?.name } };
  },
} satisfies Command<{ remove?: boolean; dryRun?: boolean }>;
