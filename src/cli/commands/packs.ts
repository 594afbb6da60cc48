import { requireRoot } from "../../modes/project.ts";
import { listPacks, type PackRequest } from "../../packs/plan.ts";
import { versionOf } from "../../report/packs.ts";
import { table } from "../../report/terminal.ts";
import { suggest } from "../../syntax/words.ts";
import { type Command, type Invocation, type Outcome, UsageError } from "../command.ts";
import { changePacks, REVIEW_OPTIONS } from "../pack-change.ts";
import { type AddFlags, addPacks, CHOICE_OPTIONS } from "../pack-choice.ts";

type Flags = AddFlags;

const ACTIONS = ["add", "install", "update", "remove", "list"];

function requestOf({ args: [action = "", ...names], flags }: Invocation<Flags>): PackRequest {
  const usage = (message: string): UsageError => new UsageError(message, "`agf packs --help` has examples.");
  if (action !== "install" && action !== "update" && action !== "remove") {
    throw new UsageError(
      `\`agf packs\` cannot \`${action}\``,
      suggest(action, ACTIONS, `It can ${ACTIONS.join(", ")}.`),
    );
  }
  const stray = (["name", "path", "skill", "plugin", "list"] as const).find((flag) => flags[flag] !== undefined);
  if (stray) throw usage(`\`--${stray}\` goes with \`packs add\``);
  if (action === "remove" && names.length === 0) throw usage("`agf packs remove` needs a pack's name");
  return { action, names };
}

function list(cwd: string): Outcome {
  const { packs, diagnostics } = listPacks(requireRoot(cwd));
  const rows = packs.map((pack) => [pack.name, [pack.source, pack.path].join(" ").trim(), versionOf(pack), pack.state]);
  const needsInstall = packs.some(({ state }) => state !== "installed");
  const first = packs.length === 0 && diagnostics.length === 0 && "No packs. `agf add <source>` adds one.";
  return {
    text: table(rows),
    json: { packs },
    diagnostics,
    hint: first || (needsInstall ? "Run `agf packs install`." : ""),
  };
}

export default {
  args: `[${ACTIONS.join("|")}] [...names]`,
  summary: "Share specs between projects: add, install, update, remove, list",
  options: [...CHOICE_OPTIONS, ...REVIEW_OPTIONS],
  examples: [
    ["agf packs add github.com/acme/rules@v1", "Like `agf add`, without the compile"],
    ["agf packs add ../shared --name team", "Add a folder"],
    ["agf packs install", "Fetch the locked packs, after a clone or a pull"],
    ["agf packs update rules@v2", "Move one pack to another ref"],
    ["agf packs remove rules", "Drop a pack"],
  ],
  emptyJson: { packs: [] },
  async run(invocation) {
    const [action = "list", ...rest] = invocation.args;
    if (action === "list") return list(invocation.cwd);
    return action === "add" ? addPacks({ ...invocation, args: rest }) : changePacks(invocation, requestOf(invocation));
  },
} satisfies Command<Flags>;
