/**
 * Folds generated files in code review. Each tool folder gets a `.gitattributes` that lists them by name, since a glob
 * would hide hand-written files too. The lists follow from the records, so they have no records of their own.
 */
import { posix } from "node:path";
import { collect } from "../ir/diagnostic.ts";
import type { ItemKind } from "../ir/kinds.ts";
import type { FileOutput, Output } from "../ir/output.ts";
import type { Source } from "../ir/source.ts";
import type { Changeset } from "../store/changeset.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { illegalInPath } from "../syntax/file-names.ts";
import { ignoreLiteral } from "../syntax/quoting.ts";
import { findBlock, withBlock } from "./edit/block.ts";
import type { ManifestRecord } from "./records.ts";

export const ATTRIBUTES_FILE = ".gitattributes";
const FOLD = "linguist-generated";
const UNION = "merge=union";
const OWN_LINE = `/${ATTRIBUTES_FILE} ${FOLD} ${UNION}`;
const GENERATED_LINE = /^"?\/.* linguist-generated(?: merge=union)?$|^(?:<{7}|={7}|>{7}|\|{7})/;

/** The outputs of every other kind run or grant something, so a reviewer must see them. */
const TEXT_KINDS: readonly ItemKind[] = ["instructions", "rule", "skill", "agent", "command", "review"];
/** With one of these fields, a skill or a subagent runs or grants something too. */
const GRANTING_FIELDS = ["hooks", "mcpServers", "permissionMode"];
/** Outside a tool folder, a file of fewer lines is not worth one more file that folds it. */
const LEAST_LINES = 20;

/** The tool folder that a path lies in, such as `.claude` or `web/.agents`. */
function toolFolderOf(path: string): string | undefined {
  return /^(?:[^.][^/]*\/)*\.[^/]+(?=\/)/.exec(path)?.[0];
}

function attributesFileFor(path: string): string {
  return posix.join(toolFolderOf(path) ?? posix.dirname(path), ATTRIBUTES_FILE);
}

/** Two branches that each add a rule both add lines to such a file, so git must keep the lines of both. */
function gathersRules({ path, from }: FileOutput): boolean {
  return (
    from.length > 1 && from.some(({ kind }) => kind === "rule") && path.endsWith(".md") && !path.endsWith("/SKILL.md")
  );
}

/** The outputs that are folded in review. */
export function foldedOutputs({ source, outputs }: { source: Source; outputs: readonly Output[] }): FileOutput[] {
  const { skill, agent, command } = source.specs;
  const granting = new Set(
    [...skill, ...agent, ...command]
      .filter((spec) => [spec.fields, spec.extra, ...Object.values(spec.native)].some(hasGrantingField))
      .map(({ origin }) => origin.file.path),
  );
  return outputs.filter((output): output is FileOutput => {
    if (output.type !== "file" || output.link || output.executable || output.from.length === 0) return false;
    if (!output.from.every(({ kind, path }) => TEXT_KINDS.includes(kind) && !granting.has(path))) return false;
    if (toolFolderOf(output.path) || gathersRules(output)) return true;
    return String(output.content).split("\n", LEAST_LINES + 1).length > LEAST_LINES;
  });
}

function hasGrantingField(fields: object): boolean {
  return GRANTING_FIELDS.some((key) => key in fields);
}

/** A pattern with a space needs C-style quotes in this file. */
function patternFor(path: string): string {
  const pattern = `/${ignoreLiteral(path)}`;
  return /[\s"]/.test(pattern) ? `"${pattern.replace(/["\\]/g, "\\$&")}"` : pattern;
}

/** Puts `lines` in agf's block of one file. Every other line stays, also one that somebody has put inside the block. */
function writeList(disk: Changeset, path: string, lines: string[]): void {
  const opened = disk.openLink(path);
  // Git does not read a `.gitattributes` that is a link.
  if (opened.content ? opened.content.type !== "file" : lines.length === 0) return;
  // Latin-1 gives each of the team's bytes back as it was.
  const text = opened.content?.type === "file" ? opened.content.bytes.toString("latin1") : "";
  const bom = text.startsWith("\xef\xbb\xbf") ? text.slice(0, 3) : "";
  const whole = text.slice(bom.length);
  const found = findBlock(path, whole);
  const listed = found?.text.split("\n").slice(0, -1) ?? [];
  const foreign = listed.filter((line) => line.trim() !== "" && !GENERATED_LINE.test(line));
  const isOnlyOurs = foreign.length === 0 && withBlock(whole, found, undefined).trim() === "";
  // If a team edits the file too, a reviewer must see their changes, and git must report their conflicts.
  const own = isOnlyOurs && lines.length > 0 && toolFolderOf(path) ? [OWN_LINE] : [];
  const wanted = [...own, ...lines.map((line) => Buffer.from(line).toString("latin1")).sort(), ...foreign];
  // A union merge may have changed the order, and that is no reason for a change.
  if (wanted.toSorted().join("\n") === listed.toSorted().join("\n")) return;
  // The block goes first, so that the team's own lines win.
  const block = { comment: "hash", position: "start", text: `${wanted.join("\n")}\n` } as const;
  const next = withBlock(whole, found, wanted.length > 0 ? block : undefined, lines.length > 0);
  if (next === "") disk.remove(opened, "generated");
  else disk.write(opened, Buffer.from(bom + next, "latin1"), { worth: "generated", flush: !isOnlyOurs });
}

/**
 * Notes the changes that make each list name just these files. `before` are the records of the last run, whose lists
 * may have to go. Returns the paths of the lists that stay.
 */
export function foldInReview(
  disk: Changeset,
  files: readonly FileOutput[],
  before: readonly ManifestRecord[],
): string[] {
  // Git matches the path at which it stores a file, and a link to a folder can make that another one.
  const stored = (path: string): string =>
    posix.join(collect([], () => disk.realPath(posix.dirname(path))) ?? "..", posix.basename(path));
  const entries = files.flatMap((file) => {
    const path = stored(file.path);
    const list = attributesFileFor(path);
    const pattern = patternFor(posix.relative(posix.dirname(list), path));
    return path.startsWith("../") ? [] : { list, line: `${pattern} ${FOLD}${gathersRules(file) ? ` ${UNION}` : ""}` };
  });
  const lists = groupBy(entries, ({ list }) => list);
  const earlier = before.flatMap(({ kind, path }) =>
    kind === "file" && !illegalInPath(path) ? attributesFileFor(stored(path)) : [],
  );
  for (const path of new Set([...lists.keys(), ...earlier])) {
    const lines = unique((lists.get(path) ?? []).map(({ line }) => line));
    // A list that cannot be written costs only the folding, so it must not stop a compile.
    collect([], () => writeList(disk, path, lines));
  }
  return [...lists.keys()];
}
