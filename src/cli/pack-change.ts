/** Shows a change of the packs, gets the user's consent where it needs that, and applies it. */
import { entryOf } from "../checks/catalog.ts";
import type { PackReview } from "../checks/pack-review.ts";
import type { Build } from "../driver/mode.ts";
import { type Diagnostic, error, hasErrors } from "../ir/diagnostic.ts";
import { LOCK_FILE } from "../ir/kinds.ts";
import { build } from "../modes/index.ts";
import { requireRoot } from "../modes/project.ts";
import { type PackChange, type PackRequest, planPacks } from "../packs/plan.ts";
import type { Snapshots } from "../packs/snapshot.ts";
import { placeOf } from "../report/diagnostics.ts";
import { formatPackChanges, packChangeJson } from "../report/packs.ts";
import { printable } from "../report/terminal.ts";
import type { Pending } from "../source/files.ts";
import { apply } from "../store/transaction.ts";
import { unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";
import type { Invocation, Outcome } from "./command.ts";
import { canAsk, confirm, write } from "./streams.ts";

export interface ReviewFlags {
  yes?: boolean;
  accept?: string | string[];
  force?: boolean;
  dryRun?: boolean;
  diff?: boolean;
}

export const REVIEW_OPTIONS: [flag: string, description: string][] = [
  ["-y, --yes", "Allow the hooks, MCP servers, permissions and scripts that it adds"],
  ["--accept <codes>", "Continue despite these security errors, such as AGF505"],
  ["--force", "Overwrite or remove a pack that was edited by hand (`agf undo` restores it)"],
  ["--dry-run", "Show what would change, and write nothing"],
  ["--diff", "Show the text of every change"],
];

/** The values of a flag that may be repeated, and may have several between commas. */
export function listed(flag: unknown): string[] {
  return [flag ?? []]
    .flat()
    .flatMap((value) => String(value).split(","))
    .map((word) => word.trim())
    .filter(Boolean);
}

async function reviewsOf(built: Build | undefined, changes: readonly PackChange[]): Promise<Map<string, PackReview>> {
  if (!built) return new Map();
  const { reviewPack } = await import("../checks/pack-review.ts");
  return new Map(changes.flatMap((change) => (change.after ? [[change.name, reviewPack(built, change)]] : [])));
}

/** An accepted error stays visible, as a warning. The user cannot edit the pack, so the help says what they can do. */
function withAccepted(findings: readonly Diagnostic[], accept: ReviewFlags["accept"]): Diagnostic[] {
  const accepted = listed(accept).map((word) => word.toLowerCase());
  return findings.map((finding) => {
    const { code, severity } = finding;
    const isAccepted = accepted.includes(code.toLowerCase()) || accepted.includes(entryOf(code).name);
    if (severity !== "error" || isAccepted)
      return { ...finding, severity: "warning", help: "Read this before you use the pack." };
    return { ...finding, help: `Read this file. To install the pack anyway, add \`--accept ${code}\`.` };
  });
}

/** If the change is applied, `applied.entry` is its name in the history. */
export async function changePacks(
  invocation: Invocation<ReviewFlags>,
  request: PackRequest,
  snapshots?: Snapshots,
): Promise<Outcome & { applied?: { entry?: string } }> {
  const { cwd, flags, colors } = invocation;
  const root = requireRoot(cwd);
  let built: Build | undefined;
  const buildWith = async (pending: Pending): Promise<Build> => {
    built = await build({ cwd: root, pending });
    return built;
  };
  const {
    disk,
    changes,
    isMerge,
    diagnostics: planned,
  } = await planPacks({ root, snapshots, build: buildWith }, request, flags.force);
  snapshots?.close();
  const reviews = await reviewsOf(hasErrors(planned) ? undefined : built, changes);
  const json = { applied: false, packs: changes.map((change) => packChangeJson(change, reviews.get(change.name))) };
  const findings = withAccepted(
    [...reviews.values()].flatMap((review) => review.findings),
    flags.accept,
  );
  // The review has a line for each part that is left out.
  const diagnostics = [
    ...planned,
    ...(flags.json ? [...reviews.values()].flatMap(({ leftOut }) => leftOut) : []),
    ...findings,
  ];
  if (hasErrors(planned)) return { json, diagnostics, hint: "Nothing was changed." };
  const merged = isMerge ? `${LOCK_FILE} gets the changes of both branches.\n` : "";
  let text = formatPackChanges(changes, reviews, colors, flags.diff === true) + merged || "The packs are up to date.\n";
  if (hasErrors(findings)) return { text, json, diagnostics, hint: "Nothing was changed." };
  if (flags.dryRun) return { text, json, diagnostics };

  const grants = changes.flatMap((pack) => pack.grants);
  if (grants.length > 0 && !flags.yes) {
    const asks = !flags.json && canAsk();
    if (asks) {
      const notes = findings.map(({ code, at, message }) =>
        printable(`warning[${code}]: ${placeOf(at)}: ${message}\n`),
      );
      write("stdout", text + unique(notes).join(""));
      text = "";
    }
    if (!asks || !(await confirm("Allow these?"))) {
      const message = `${countOf(grants.length, "file")} of the pack can run programs or change what an agent may do`;
      const refused = error(
        "AGF058",
        wholeFile(""),
        message,
        "`--diff` shows their text. To allow them, run this again with `--yes`.",
      );
      return { text, json, diagnostics: [...diagnostics, refused], hint: "Nothing was changed." };
    }
  }
  const entry = apply(disk.place, disk.changes(), `packs ${request.action}`);
  const commit = request.action === "install" ? "" : `, and commit \`${LOCK_FILE}\` with what it writes`;
  const replaced = changes.some(({ files }) => files.some(({ before }) => before));
  const undo = replaced && flags.force ? " If you had edited one of these files, `agf undo` restores it." : "";
  const hint = changes.length > 0 || isMerge ? `Run \`agf compile\`${commit}.${undo}` : undefined;
  return { text, json: { ...json, applied: true }, diagnostics, hint, applied: { entry } };
}
