/** The text and JSON of `agf packs`. */

import type { PackReview } from "../checks/pack-review.ts";
import { LOCK_FILE, nounOf } from "../ir/kinds.ts";
import type { Offer } from "../packs/contents.ts";
import type { Grant } from "../packs/grants.ts";
import type { Pack } from "../packs/lock.ts";
import type { PackChange, PackFileChange } from "../packs/plan.ts";
import { hunksOf } from "../plan/diff.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { countOf } from "../syntax/words.ts";
import { diffLine } from "./diff.ts";
import { type Colors, printable, sizeOf, table, wrapped } from "./terminal.ts";

export function versionOf({ ref, sha }: Pack): string {
  return sha
    ? [ref, sha.slice(0, 7)].filter((part) => part && !(part === ref && sha.startsWith(ref))).join(" ")
    : "folder";
}

function actionOf({ before, after }: PackFileChange): "add" | "change" | "remove" {
  return before ? (after ? "change" : "remove") : "add";
}

function headingOf({ name, before, after }: PackChange): string {
  const versions = new Set([before, after].flatMap((pack) => (pack ? versionOf(pack) : [])));
  const { source, path, format } = after ?? (before as Pack);
  return `${name}: ${format ? `${format} from ` : ""}${source}${format && path ? `, ${path}` : ""} (${[...versions].join(" -> ")})`;
}

/** The user is about to allow this text, so only what is surely a credential is masked. */
function textOf({ before = Buffer.alloc(0), after = Buffer.alloc(0) }: PackFileChange, colors: Colors): string {
  const [from, to] = [Buffer.from(before), Buffer.from(after)];
  const hunks = hunksOf(from, to, 3, String);
  // Text that needs consent is always shown. If it differs too much from the old text for a diff, it is shown whole.
  const isCut = hunks.length === 1 && !to.includes(0) && to.length > 0;
  const lines = isCut ? to.toString().replace(/^/gm, "+").split("\n") : hunks;
  return lines.map((line) => `      ${diffLine(line, colors)}\n`).join("");
}

const WIDTH = 110;
const FILES_SHOWN = 8;
const NAMES_SHOWN = 6;
const DETAILS_SHOWN = 4;

function some(names: readonly string[], most = NAMES_SHOWN): string {
  return names.length > most + 1
    ? `${names.slice(0, most).join(", ")} and ${names.length - most} more`
    : names.join(", ");
}

/** A few files are named one by one. Of more, a new pack shows its specs, and a changed one its folders. */
function contentLines({ before, files }: PackChange, review: PackReview | undefined): string {
  if (files.length <= FILES_SHOWN)
    return table(
      files.map((file) => [actionOf(file).padEnd(6), file.path]),
      "  ",
    );
  const byAction = [...groupBy(files, actionOf)].map(([action, same]) => {
    const places = unique(same.map(({ path }) => /^(?:[^/]+\/){2}/.exec(path)?.[0] ?? path));
    const size = sizeOf(same.reduce((sum, { after, before: old }) => sum + ((after ?? old)?.length ?? 0), 0));
    return `${action} ${countOf(same.length, "file")} (${size})${before ? `: ${some(places)}` : ""}`;
  });
  const specs = before ? [] : [...groupBy(review?.specs ?? [], ({ kind }) => kind)];
  const byKind = specs.map(
    ([kind, same]) => `${countOf(same.length, nounOf(kind))}: ${some(same.map(({ name }) => name))}`,
  );
  return [...byKind, ...byAction].map((line) => wrapped(line, WIDTH, "  ", "      ")).join("");
}

/** The line of a hook, a server or a permission is never cut. Prompts that allow or run the same are shown once. */
function grantLines(grants: readonly Grant[]): string {
  const groups = groupBy(grants, ({ what, details }) => (details?.length ? JSON.stringify([what, details]) : what));
  const lines = [...groups.values()].flatMap((same) => {
    const [{ what, details = [] }] = same as [Grant];
    const title = wrapped(
      `${what}: ${some(
        same.map(({ path }) => path),
        DETAILS_SHOWN,
      )}`,
      WIDTH,
      "  ",
      "      ",
    );
    return [title, ...unique(details).map((line) => `      ${printable(line)}\n`)];
  });
  return lines.join("");
}

function costLine(costs: PackReview["costs"]): string {
  const groups = [...groupBy(costs, ({ tokens }) => tokens)].sort(([a], [b]) => b - a);
  const parts = groups.map(
    ([tokens, same]) => `about ${tokens} tokens in ${same.map(({ target }) => target).join(", ")}`,
  );
  return costs.some(({ tokens }) => tokens > 0) ? wrapped(`Start-up cost: ${parts.join("; ")}.`, WIDTH, "", "  ") : "";
}

function lossLines({ gaps, leftOut }: PackReview): string {
  const byFeature = [...groupBy(gaps, ({ feature }) => feature)].map(
    ([feature, same]) => `${feature} (${some(unique(same.map(({ target }) => target)), 3)})`,
  );
  const lines = [
    ...leftOut.map(({ code, message, at }) => `Left out (${code}): ${inPack(at.file.path)}${message}.`),
    ...(byFeature.length > 0 ? [`Gaps, which \`agf gaps\` explains: ${some(byFeature, FILES_SHOWN)}.`] : []),
  ];
  return lines.map((line) => wrapped(line, WIDTH, "", "  ")).join("");
}

/** A marketplace's entry is stored in the lock, and is no file of the pack. */
function inPack(path: string): string {
  return path.endsWith(LOCK_FILE) ? "" : `${path.split("/").slice(3).join("/")}: `;
}

/** What each pack brings or changes, and what that may run. With `diff`, every file shows its text. */
export function formatPackChanges(
  changes: readonly PackChange[],
  reviews: ReadonlyMap<string, PackReview>,
  colors: Colors,
  diff: boolean,
): string {
  const sections = changes.map((change) => {
    const heading = `${colors.bold(printable(headingOf(change)))}\n`;
    if (change.files.length === 0) return `${heading}  No file changes.\n`;
    const review = reviews.get(change.name);
    const texts = change.files.map(
      (file) => table([[actionOf(file).padEnd(6), file.path]], "  ") + (diff ? textOf(file, colors) : ""),
    );
    return [
      heading,
      diff ? texts.join("") : contentLines(change, review),
      change.patched.length > 0 ? wrapped(`With your patches: ${some(change.patched)}`, WIDTH, "  ", "      ") : "",
      change.grants.length > 0 ? `${colors.yellow("These can run programs, or change what an agent may do:")}\n` : "",
      grantLines(change.grants),
      review ? costLine(review.costs) + lossLines(review) : "",
    ].join("");
  });
  return sections.join("\n");
}

export function formatOffers(offers: readonly Offer[], width: number, isNumbered = false): string {
  const rows = offers.map(({ kind, name, description = "" }, index) => [
    ...(isNumbered ? [`${index + 1}`] : []),
    kind,
    name,
    description.replace(/\s+/g, " "),
  ]);
  return table(rows).replace(new RegExp(`^(.{${Math.max(width - 4, 60)}}).{4,}$`, "gmu"), "$1...");
}

export function packChangeJson({ before, after, files, grants, patched }: PackChange, review?: PackReview): object {
  const changed = files.map((file) => ({ path: file.path, action: actionOf(file) }));
  const gaps = review?.gaps.map(({ target, feature, item, loss }) => ({ target, feature, name: item.name, loss }));
  return {
    ...(after ?? before),
    previousSha: before?.sha,
    files: changed,
    grants,
    patches: patched,
    specs: review?.specs,
    costs: review?.costs,
    gaps,
  };
}
