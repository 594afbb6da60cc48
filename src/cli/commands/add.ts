import { hasErrors } from "../../ir/diagnostic.ts";
import { LOCK_FILE } from "../../ir/kinds.ts";
import { compile } from "../../modes/index.ts";
import { ignoredOutputs } from "../../plan/ignored-outputs.ts";
import { actionCounts } from "../../report/plan.ts";
import { countOf, listWords } from "../../syntax/words.ts";
import type { Command } from "../command.ts";
import { REVIEW_OPTIONS } from "../pack-change.ts";
import { type AddFlags, addPacks, CHOICE_OPTIONS } from "../pack-choice.ts";

export default {
  args: "[...source]",
  summary: "Install a skill, a plugin or a pack for every tool",
  options: [...CHOICE_OPTIONS, ...REVIEW_OPTIONS],
  examples: [
    ["agf add anthropics/skills --skill pdf", "Add one skill from a repository"],
    ["agf add obra/superpowers", "Add a whole plugin"],
    ["agf add anthropics/claude-plugins-official --list", "See what a marketplace offers"],
    ["agf add github.com/acme/rules@^1", "Add the newest 1.x version of a pack"],
    ["agf add --from-lock", "Take over what `skills` or `apm` has installed"],
  ],
  emptyJson: { packs: [] },
  async run(invocation) {
    const { cwd, flags } = invocation;
    const { applied, ...added } = await addPacks(invocation);
    if (!applied) return added;
    const report = await compile({ cwd, personal: true, cache: true, continues: applied.entry });
    const { root, config, files, targets, written, build, diagnostics: compiled } = report;
    const isShared = (path: string): boolean =>
      written && !config.gitignore?.enabled && !build?.personal?.paths.has(path);
    const created = files.flatMap(({ action, path }) => (action === "create" && isShared(path) ? path : []));
    // The review has named the gaps.
    const shown = compiled.filter(
      ({ gap, severity }) => severity === "error" || flags.verbose || (!gap && severity !== "info"),
    );
    const diagnostics = [...(added.diagnostics ?? []), ...shown, ...ignoredOutputs(root, created)];
    const json = { ...added.json, compiled: !hasErrors(compiled) };
    if (hasErrors(compiled)) {
      const hint =
        "It is added, but the compile wrote nothing. Fix the error and run `agf compile`, or go back with `agf undo`.";
      return { text: added.text, json, diagnostics, hint };
    }
    const tools = targets.length > 5 ? countOf(targets.length, "tool") : listWords(targets) || "no target";
    const summary = `Compiled for ${tools}: ${actionCounts(files, written)}.\n`;
    return { text: added.text + summary, json, diagnostics, hint: `Commit \`${LOCK_FILE}\` with the generated files.` };
  },
} satisfies Command<AddFlags>;
