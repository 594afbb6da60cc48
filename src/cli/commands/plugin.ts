import { suggest } from "../../syntax/words.ts";
import { type Command, type Invocation, type Outcome, UsageError } from "../command.ts";
import { DRY_RUN_OPTION, TARGET_FLAG } from "../options.ts";
import type { BuildFlags } from "../plugin-build.ts";
import type { ProbeFlags } from "../plugin-probe.ts";

type Flags = BuildFlags & ProbeFlags;

/** Each gets the arguments after its own name. */
const ACTIONS: Record<string, (invocation: Invocation<Flags>) => Promise<Outcome>> = {
  build: async (invocation) => (await import("../plugin-build.ts")).buildPlugin(invocation),
  probe: async (invocation) => (await import("../plugin-probe.ts")).probePlugin(invocation),
};
const NAMES = Object.keys(ACTIONS);

export default {
  args: `<${NAMES.join("|")}> [...args]`,
  summary: "Build a plugin from the source, or test a plugin in the real clients",
  options: [
    ["--out <folder>", "For build: where to write (default: `plugin.out`, or dist/plugin)"],
    ["--check", "For build: write nothing, and exit with code 1 if the plugin is out of date"],
    DRY_RUN_OPTION,
    [TARGET_FLAG, "For probe: only these clients, separated by commas"],
    ["--timeout <seconds>", "For probe: the time limit for each session (default: 60)"],
  ],
  examples: [
    ["agf plugin build", "Write a marketplace with the plugin that `plugin:` in the config describes"],
    ["agf plugin build --out ../my-plugin", "Write it into another repository"],
    ["agf plugin build --check", "Fail a CI job if the committed plugin is out of date"],
    ["agf plugin probe dist/plugin", "Install any plugin into the real clients, and show which parts arrive"],
  ],
  run(invocation) {
    const [action = "", ...args] = invocation.args;
    const run = NAMES.includes(action) ? ACTIONS[action] : undefined;
    if (run) return run({ ...invocation, args });
    throw new UsageError(
      `\`agf plugin\` has no action \`${action}\``,
      suggest(action, NAMES, `It can ${NAMES.join(" and ")}.`),
    );
  },
} satisfies Command<Flags>;
