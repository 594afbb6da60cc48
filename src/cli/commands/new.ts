import { SPEC_KINDS, specKinds } from "../../ir/kinds.ts";
import { filesText } from "../../report/terminal.ts";
import { addSpec } from "../../scaffold/index.ts";
import type { Command } from "../command.ts";
import { DRY_RUN_OPTION, type GlobalFlag, oneOf, withGlobal } from "../options.ts";

const command: Command<GlobalFlag & { dryRun?: boolean }> = {
  args: "<kind> <name>",
  summary: "Create a spec: a rule, a skill, a hook or another kind",
  options: [DRY_RUN_OPTION],
  examples: [
    ["agf new rule api-style", "Create a rule"],
    ["agf new skill release", "Create a skill in its own folder"],
    ["agf new mcp wiki", `The kinds are ${specKinds.join(", ")}`],
  ],
  async run({ cwd, args: [word = "", name = ""], flags, colors }) {
    const typed = word.toLowerCase();
    const meant = specKinds.find((known) => SPEC_KINDS[known].folder === typed || SPEC_KINDS[known].noun === typed);
    const kind = meant ?? oneOf("kind", typed, specKinds);
    const path = await addSpec(kind, name, { ...flags, cwd });
    return {
      text: filesText([{ word: flags.dryRun ? "create" : "created", path }], colors),
      hint: flags.dryRun ? "Nothing was written." : "Next: edit it, then run `agf compile`.",
      json: { kind, name, path },
    };
  },
};

export default withGlobal(command, ["agf new --global rule tone", "Create a personal rule for all your projects"]);
