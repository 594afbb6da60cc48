import { claimsOf } from "../../../capabilities/features.ts";
import { REGISTRY } from "../../../capabilities/index.ts";
import { parseTargets } from "../../driver/target-flag.ts";
import { overviewText, toolText } from "../../report/support.ts";
import type { Command } from "../command.ts";

export default {
  args: "[...targets]",
  summary: "Show what each tool supports",
  examples: [
    ["agf targets", "Show which kinds of spec each tool supports"],
    ["agf targets codex", "Show each field for one tool, with its gaps"],
  ],
  async run({ args }) {
    const ids = parseTargets(args);
    const tools = REGISTRY.filter(({ id }) => ids.length === 0 || ids.includes(id));
    return {
      text: ids.length > 0 ? tools.map((tool) => toolText(tool, REGISTRY)).join("\n") : overviewText(tools),
      hint: ids.length > 0 ? undefined : "`agf targets <target>` shows one tool, field by field.",
      json: {
        targets: tools.map((tool) => ({
          id: tool.id,
          name: tool.name,
          features: claimsOf(tool, REGISTRY),
          surfaces: tool.surfaces?.map(({ id, name, claims }) => ({ id, name, features: claims })),
        })),
      },
    };
  },
} satisfies Command;
