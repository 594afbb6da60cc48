import { error, hasErrors } from "../../ir/diagnostic.ts";
import { LOCK_FILE } from "../../ir/kinds.ts";
import { build } from "../../modes/index.ts";
import { requireRoot } from "../../modes/project.ts";
import { listPacks, type PackRequest, planPacks } from "../../packs/plan.ts";
import { formatPackChanges, packChangeJson, versionOf } from "../../report/packs.ts";
import { table } from "../../report/terminal.ts";
import type { Pending } from "../../source/files.ts";
import { apply } from "../../store/transaction.ts";
import { wholeFile } from "../../syntax/text.ts";
import { countOf, suggest } from "../../syntax/words.ts";
import { type Command, type Invocation, type Outcome, UsageError } from "../command.ts";
import { confirm, isTerminal, write } from "../streams.ts";

interface Flags {
  name?: string | number;
  path?: string | number;
  yes?: boolean;
  force?: boolean;
  dryRun?: boolean;
  diff?: boolean;
}

const ACTIONS = ["add", "install", "update", "remove", "list"];

function requestOf({ args: [action = "", ...names], flags }: Invocation<Flags>): PackRequest {
  const usage = (message: string): UsageError => new UsageError(message, "`agf packs --help` has examples.");
  if (action === "add") {
    if (!names[0] || names.length > 1) throw usage("`agf packs add` takes one git URL or folder");
    return { action, address: names[0], name: flags.name?.toString(), path: flags.path?.toString() };
  }
  if (action !== "install" && action !== "update" && action !== "remove") {
    throw new UsageError(
      `\`agf packs\` cannot \`${action}\``,
      suggest(action, ACTIONS, `It can ${ACTIONS.join(", ")}.`),
    );
  }
  if (flags.name !== undefined || flags.path !== undefined) throw usage("`--name` and `--path` go with `packs add`");
  if (action === "remove" && names.length === 0) throw usage("`agf packs remove` needs a pack's name");
  return { action, names };
}

function list(cwd: string): Outcome {
  const { packs, diagnostics } = listPacks(requireRoot(cwd));
  const rows = packs.map((pack) => [pack.name, [pack.source, pack.path].join(" ").trim(), versionOf(pack), pack.state]);
  const needsInstall = packs.some(({ state }) => state !== "installed");
  const first =
    packs.length === 0 && diagnostics.length === 0 && "No packs. `agf packs add <git URL or folder>` adds one.";
  return {
    text: table(rows),
    json: { packs },
    diagnostics,
    hint: first || (needsInstall ? "Run `agf packs install`." : ""),
  };
}

async function change(invocation: Invocation<Flags>): Promise<Outcome> {
  const { cwd, flags, colors } = invocation;
  const request = requestOf(invocation);
  const root = requireRoot(cwd);
  const project = { root, cwd, build: (pending: Pending) => build({ cwd: root, pending }) };
  const { disk, changes, diagnostics } = await planPacks(project, request, flags.force);
  const json = { applied: false, packs: changes.map(packChangeJson) };
  if (hasErrors(diagnostics)) return { json, diagnostics, hint: "Nothing was changed." };
  let text = formatPackChanges(changes, colors, flags.diff === true) || "The packs are up to date.\n";
  if (flags.dryRun) return { text, json, diagnostics };

  const grants = changes.flatMap((pack) => pack.grants);
  if (grants.length > 0 && !flags.yes) {
    const canAsk = !flags.json && (["stdin", "stdout", "stderr"] as const).every(isTerminal);
    if (canAsk) {
      write("stdout", text);
      text = "";
    }
    if (!canAsk || !(await confirm("Allow these?"))) {
      const message = `${countOf(grants.length, "file")} of the pack can run programs or change what an agent may do`;
      const refused = error("AGF058", wholeFile(""), message, "Read them. To allow them, run this again with `--yes`.");
      return { text, json, diagnostics: [...diagnostics, refused], hint: "Nothing was changed." };
    }
  }
  apply(disk.place, disk.changes(), `packs ${request.action}`);
  const commit = request.action === "install" ? "" : `, and commit \`${LOCK_FILE}\` with what it writes`;
  const replaced = changes.some(({ files }) => files.some(({ before }) => before));
  const undo = replaced && flags.force ? " If you had edited a file above, `agf undo` brings it back." : "";
  const hint = changes.length > 0 ? `Run \`agf compile\`${commit}.${undo}` : undefined;
  return { text, json: { ...json, applied: true }, diagnostics, hint };
}

export default {
  args: `[${ACTIONS.join("|")}] [...names]`,
  summary: "Share specs between projects: add, install, update, remove, list",
  options: [
    ["--name <name>", "For add: the pack's name (default: the last part of its source)"],
    ["--path <folder>", "For add: the subfolder of the source that holds the specs"],
    ["-y, --yes", "Allow the hooks, MCP servers, permissions and scripts that the pack adds"],
    ["--force", "Replace or remove a copy that was edited by hand; `agf undo` brings it back"],
    ["--dry-run", "Show what would change, and write nothing"],
    ["--diff", "Show the text of every change"],
  ],
  examples: [
    ["agf packs add github.com/acme/rules@v1", "Add a pack, pinned to the commit that v1 names"],
    ["agf packs add ../shared --name team", "Add a folder"],
    ["agf packs install", "Fetch the locked packs, after a clone or a pull"],
    ["agf packs update rules@v2", "Move one pack to another ref"],
    ["agf packs remove rules", "Drop a pack"],
  ],
  emptyJson: { packs: [] },
  run: async (invocation) => ((invocation.args[0] ?? "list") === "list" ? list(invocation.cwd) : change(invocation)),
} satisfies Command<Flags>;
