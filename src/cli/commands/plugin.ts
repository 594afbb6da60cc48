import { suggest } from "../../syntax/words.ts";
import { type Command, type Invocation, type Outcome, UsageError } from "../command.ts";
import { DRY_RUN_OPTION } from "../options.ts";
import type { BuildFlags } from "../plugin-build.ts";

type Flags = BuildFlags;

/** Each gets the arguments after its own name. */
const ACTIONS: Record<string, (invocation: Invocation<Flags>) => Promise<Outcome>> = {
  build: async (invocation) => (await import("../plugin-build.ts")).buildPlugin(invocation),
};
const NAMES = Object.keys(ACTIONS);

export default {
  args: `<${NAMES.join("|")}> [...args]`,
  summary: "Publish the source as a plugin for every tool",
  options: [
    ["--out <folder>", "For build: where to write (default: `plugin.out`, or dist/plugin)"],
    ["--check", "For build: write nothing, and exit 1 if the plugin is out of date"],
    DRY_RUN_OPTION,
  ],
  examples: [
    ["agf plugin build", "Write a marketplace with the plugin that `plugin:` in the config describes"],
    ["agf plugin build --out ../my-plugin", "Write it into another repository"],
    ["agf plugin build --check", "Fail a CI job if the committed plugin is out of date"],
  ],
  run(invocation) {
    const [action = "", ...args] = invocation.args;
    const run = NAMES.includes(action) ? ACTIONS[action] : undefined;
    if (run) return run({ ...invocation, args });
    throw new UsageError(
      `\`agf plugin\` cannot \`${action}\``,
      suggest(action, NAMES, `It can ${NAMES.join(" and ")}.`),
    );
  },
} satisfies Command<Flags>;
