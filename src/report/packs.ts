/** The text and JSON of `agf packs`. */
import type { Pack } from "../packs/lock.ts";
import type { PackChange, PackFileChange } from "../packs/plan.ts";
import { hunksOf } from "../plan/diff.ts";
import { diffLine } from "./diff.ts";
import { type Colors, printable, table } from "./terminal.ts";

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
  return `${name}: ${(after ?? before)?.source} (${[...versions].join(" -> ")})`;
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

/** Lists the changed files. Those that need consent come last, with their text. With `diff`, all show their text. */
export function formatPackChanges(changes: readonly PackChange[], colors: Colors, diff: boolean): string {
  const sections = changes.map((change) => {
    const grants = new Map(change.grants.map(({ path, what }) => [path, what]));
    const line = (file: PackFileChange): string => {
      const what = grants.get(file.path);
      const row = table([[actionOf(file).padEnd(6), file.path, what ? `(${what})` : ""]], "  ");
      return what || diff ? row + textOf(file, colors) : row;
    };
    const lines = (needsYes: boolean): string =>
      change.files.flatMap((file) => (grants.has(file.path) === needsYes ? line(file) : [])).join("");
    const warning = colors.yellow("These can run programs, or change what an agent may do:");
    return `${colors.bold(printable(headingOf(change)))}\n${lines(false)}${grants.size > 0 ? `${warning}\n${lines(true)}` : ""}`;
  });
  return sections.join("\n");
}

export function packChangeJson({ before, after, files, grants }: PackChange): object {
  const changed = files.map((file) => ({ path: file.path, action: actionOf(file) }));
  return { ...(after ?? before), previousSha: before?.sha, files: changed, grants };
}
