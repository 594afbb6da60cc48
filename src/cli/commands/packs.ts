import { hasErrors } from "../../ir/diagnostic.ts";
import { requireRoot } from "../../modes/project.ts";
import { outdatedPacks, withNewerReleases } from "../../packs/outdated.ts";
import { listPacks, type PackRequest } from "../../packs/plan.ts";
import { formatOutdated, newerReleasesText } from "../../report/outdated.ts";
import { versionOf } from "../../report/packs.ts";
import { table } from "../../report/terminal.ts";
import { suggest } from "../../syntax/words.ts";
import { type Command, type Invocation, type Outcome, UsageError } from "../command.ts";
import { changePacks, REVIEW_OPTIONS } from "../pack-change.ts";
import { type AddFlags, addPacks, CHOICE_OPTIONS } from "../pack-choice.ts";

interface Flags extends AddFlags {
  keep?: string;
}

const ACTIONS = ["add", "install", "update", "outdated", "remove", "list"];

function requestOf({ args: [action = "", ...names], flags }: Invocation<Flags>): PackRequest {
  const usage = (message: string): UsageError => new UsageError(message, "`agf packs --help` has examples.");
  if (action !== "install" && action !== "update" && action !== "remove") {
    throw new UsageError(
      `\`agf packs\` has no action \`${action}\``,
      suggest(action, ACTIONS, `It can ${ACTIONS.join(", ")}.`),
    );
  }
  const stray = (["name", "path", "skill", "plugin", "list", "fromLock"] as const).find(
    (flag) => flags[flag] !== undefined,
  );
  if (stray) throw usage(`\`--${stray.replace("Lock", "-lock")}\` can be used only with \`packs add\``);
  if (action === "remove" && names.length === 0) throw usage("`agf packs remove` needs a pack's name");
  const { keep } = flags;
  if (keep !== undefined && (action !== "update" || (keep !== "mine" && keep !== "pack")))
    throw usage("`--keep` can be used only with `packs update`, and must be `mine` or `pack`");
  return { action, names, prefer: keep };
}

function outdated(cwd: string, names: string[]): Outcome {
  const { packs, diagnostics } = outdatedPacks(requireRoot(cwd), names);
  if (packs.length === 0)
    return { text: hasErrors(diagnostics) ? "" : "The packs are up to date.\n", json: { packs }, diagnostics };
  const hint = packs.some(({ update }) => update) ? "Run `agf packs update`." : undefined;
  return { exitCode: 1, text: formatOutdated(packs) + newerReleasesText(packs), json: { packs }, diagnostics, hint };
}

/** An update stays within each pack's tag or range, so it names the releases beyond them. */
async function update(invocation: Invocation<Flags>): Promise<Outcome> {
  const outcome = await changePacks(invocation, requestOf(invocation));
  if (hasErrors(outcome.diagnostics ?? [])) return outcome;
  const newer = withNewerReleases(requireRoot(invocation.cwd), invocation.args.slice(1));
  return { ...outcome, text: (outcome.text ?? "") + newerReleasesText(newer), json: { ...outcome.json, newer } };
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
  summary: "Manage packs, which are specs from other repositories or folders",
  options: [
    ...CHOICE_OPTIONS,
    ...REVIEW_OPTIONS,
    ["--keep <side>", "For update: if your patch conflicts, keep your lines (`mine`) or the new ones (`pack`)"],
  ],
  examples: [
    ["agf packs add github.com/acme/rules@v1", "Add a pack, but do not compile"],
    ["agf packs add ../shared --name team", "Add a folder"],
    ["agf packs install", "Fetch the locked packs, after a clone or a pull"],
    ["agf packs update rules@v2", "Move one pack to another ref"],
    ["agf packs outdated", "In CI: fail if a pack has a newer version"],
    ["agf packs remove rules", "Remove a pack"],
  ],
  emptyJson: { packs: [] },
  async run(invocation) {
    const [action = "list", ...rest] = invocation.args;
    if (action === "list") return list(invocation.cwd);
    if (action === "outdated") return outdated(invocation.cwd, rest);
    if (action === "update") return update(invocation);
    return action === "add" ? addPacks({ ...invocation, args: rest }) : changePacks(invocation, requestOf(invocation));
  },
} satisfies Command<Flags>;
