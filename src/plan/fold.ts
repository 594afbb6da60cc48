/**
 * Folds generated files in code review. Each tool folder gets a `.gitattributes` that lists them by name, since a glob
 * would hide hand-written files too. The lists follow from the records, so they have no records of their own.
 */
import { posix } from "node:path";
import { toolsNamed } from "../../capabilities/index.ts";
import { has } from "../../capabilities/support.ts";
import { collect, type Diagnostic, error } from "../ir/diagnostic.ts";
import type { ItemKind } from "../ir/kinds.ts";
import type { Contributor, FileOutput, Output } from "../ir/output.ts";
import type { Source } from "../ir/source.ts";
import type { Changeset } from "../store/changeset.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { illegalInPath } from "../syntax/file-names.ts";
import { ignoreLiteral } from "../syntax/quoting.ts";
import { wholeFile } from "../syntax/text.ts";
import { findBlock, withBlock } from "./edit/block.ts";
import type { ManifestRecord } from "./records.ts";

const ATTRIBUTES_FILE = ".gitattributes";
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
/** The marker, a blank line and the import. */
const LINES_OF_ONE_IMPORT = 3;

/** The tool folder that a path lies in, such as `.claude` or `web/.agents`. */
function toolFolderOf(path: string): string | undefined {
  return /^(?:[^.][^/]*\/)*\.[^/]+(?=\/)/.exec(path)?.[0];
}

/** Two branches that each add a rule both add lines to such a file, so git must keep the lines of both. */
function gathersRules(file: FileOutput): boolean {
  const { path, from } = file;
  const hasRules = from.length > 1 && from.some(({ kind }) => kind === "rule");
  return hasRules && path.endsWith(".md") && !path.endsWith("/SKILL.md") && isLongerThan(file, LINES_OF_ONE_IMPORT);
}

function isLongerThan({ content }: FileOutput, lines: number): boolean {
  return (
    String(content)
      .trimEnd()
      .split("\n", lines + 1).length > lines
  );
}

/** The outputs that are folded in review. */
export function foldedOutputs({ source, outputs }: { source: Source; outputs: readonly Output[] }): FileOutput[] {
  const { skill, agent, command } = source.specs;
  const granting = new Map(
    [...skill, ...agent, ...command].map((spec) => {
      const parts = [spec.fields, spec.extra, ...Object.values(spec.native)];
      return [spec.origin.file.path, GRANTING_FIELDS.filter((key) => parts.some((fields) => key in fields))];
    }),
  );
  return outputs.filter((output): output is FileOutput => {
    if (output.type !== "file" || output.link || output.executable || output.from.length === 0) return false;
    const isText = ({ kind, path }: Contributor): boolean =>
      TEXT_KINDS.includes(kind) && !granting.get(path)?.some((key) => carries(output, kind, key));
    if (!output.from.every(isText)) return false;
    return toolFolderOf(output.path) !== undefined || gathersRules(output) || isLongerThan(output, LEAST_LINES - 1);
  });
}

/** Whether a field of the source reaches this file, under its own name or under the tool's. */
function carries({ targets, content }: FileOutput, kind: ItemKind, key: string): boolean {
  return toolsNamed(targets).some((tool) => has(tool, `${kind}.${key}`)) || String(content).includes(key);
}

/** A pattern with a space needs C-style quotes in this file. */
function patternFor(path: string): string {
  const pattern = `/${ignoreLiteral(path)}`;
  return /[\s"]/.test(pattern) ? `"${pattern.replace(/["\\]/g, "\\$&")}"` : pattern;
}

/** The `.gitattributes` that lists a folder's files, and the relative path from it to that folder. */
function listFor(disk: Changeset, folder: string): { list: string; way: string } | undefined {
  // Git matches the path at which it stores a file, and a link to a folder can make that another one.
  const real = collect([], () => disk.realPath(folder)) ?? "..";
  const path = real === "" ? "" : `${real}/`;
  if (path.startsWith("../")) return undefined;
  const toolFolder = toolFolderOf(path);
  const home = toolFolder === undefined ? path : `${toolFolder}/`;
  return { list: home + ATTRIBUTES_FILE, way: path.slice(home.length) };
}

/** Makes a function that gives the line of a list that folds a path, without the attributes after the first. */
function entryFinder(disk: Changeset): (output: string) => { list: string; line: string } | undefined {
  const lists = new Map<string, ReturnType<typeof listFor>>();
  return (output) => {
    const folder = output.slice(0, output.lastIndexOf("/") + 1);
    if (!lists.has(folder)) lists.set(folder, listFor(disk, folder.slice(0, -1) || "."));
    const found = lists.get(folder);
    return found && { list: found.list, line: `${patternFor(found.way + output.slice(folder.length))} ${FOLD}` };
  };
}

/** Returns a function that says whether agf's lists fold a file, after the changes in `disk`. */
export function foldedBy(disk: Changeset): (path: string) => boolean {
  const changed = new Map(disk.changes().map(({ path, after }) => [path, after]));
  const read = new Map<string, Set<string>>();
  const linesOf = (list: string): Set<string> => {
    const content = changed.has(list) ? changed.get(list) : collect([], () => disk.openLink(list).content);
    const text = content?.type === "file" ? content.bytes.toString() : "";
    return new Set(text.replaceAll(` ${UNION}`, "").split(/\r?\n/));
  };
  const entryFor = entryFinder(disk);
  return (path) => {
    const entry = entryFor(path);
    if (!entry) return false;
    if (!read.has(entry.list)) read.set(entry.list, linesOf(entry.list));
    return read.get(entry.list)?.has(entry.line) === true;
  };
}

/**
 * Puts `lines` in agf's block of one file. Every other line stays, also one that somebody has put inside the block.
 * Returns the generated lines that it takes out.
 */
function writeList(disk: Changeset, path: string, lines: string[]): string[] {
  const opened = disk.openLink(path);
  // Git does not read a `.gitattributes` that is a link.
  if (opened.content ? opened.content.type !== "file" : lines.length === 0) return [];
  // Latin-1 gives each of the team's bytes back as it was.
  const text = opened.content?.type === "file" ? opened.content.bytes.toString("latin1") : "";
  const bom = text.startsWith("\xef\xbb\xbf") ? text.slice(0, 3) : "";
  const whole = text.slice(bom.length);
  const found = findBlock(path, whole);
  // Folding is not worth a change to a hand-written file.
  if (opened.content && !found) return [];
  const listed = found?.text.split("\n").slice(0, -1) ?? [];
  const foreign = listed.filter((line) => line.trim() !== "" && !GENERATED_LINE.test(line));
  const isOnlyOurs = foreign.length === 0 && withBlock(whole, found, undefined).trim() === "";
  // If a team edits the file too, a reviewer must see their changes, and git must report their conflicts.
  const own = isOnlyOurs && lines.length > 0 && toolFolderOf(path) ? [OWN_LINE] : [];
  const added = lines.length > 0 ? Buffer.from(lines.join("\n")).toString("latin1").split("\n") : [];
  const wanted = [...own, ...added.sort(), ...foreign];
  // A union merge may have changed the order, and that is no reason for a change.
  if (wanted.toSorted().join("\n") === listed.toSorted().join("\n")) return [];
  // The block goes first, so that the team's own lines win.
  const block = { comment: "hash", position: "start", text: `${wanted.join("\n")}\n` } as const;
  const next = withBlock(whole, found, wanted.length > 0 ? block : undefined, lines.length > 0);
  if (next === "") disk.remove(opened, "generated");
  else disk.write(opened, Buffer.from(bom + next, "latin1"), { worth: "generated", flush: !isOnlyOurs });
  const kept = new Set(listed.length > 0 ? wanted.map(patternOf) : []);
  return listed.filter((line) => !kept.has(patternOf(line))).map((line) => Buffer.from(line, "latin1").toString());
}

function patternOf(line: string): string {
  return line.slice(0, Math.max(line.lastIndexOf(` ${FOLD}`), 0));
}

/** A line that agf would not write may hide a hand-written file from review. One that names no file does no harm. */
function wronglyFolded(disk: Changeset, list: string, line: string): Diagnostic[] {
  const given = patternOf(line);
  const pattern = given.startsWith('"') ? given.slice(1, -1).replace(/\\(.)/g, "$1") : given;
  const isGlob = /[*?[]/.test(pattern.replace(/\\./g, ""));
  const path = posix.join(posix.dirname(list), pattern.replace(/\\(.)/g, "$1"));
  if (pattern === "" || !(isGlob || collect([], () => disk.openLink(path).content))) return [];
  const message = `this list collapses \`${path}\` in a pull request, but a reviewer must see that file`;
  return [error("AGF020", wholeFile(list), message, "Run `agf compile`, and commit the list.")];
}

/**
 * Notes the changes that make each list name just these files. `before` are the records of the last run, whose lists
 * may have to go. Returns the paths of the lists that stay, and what a check must say about the lists as they were.
 */
export function foldInReview(
  disk: Changeset,
  files: readonly FileOutput[],
  before: readonly ManifestRecord[],
): { lists: string[]; drift: Diagnostic[] } {
  const entryFor = entryFinder(disk);
  const entries = files.flatMap((file) => {
    const entry = entryFor(file.path);
    return entry && gathersRules(file) ? { ...entry, line: `${entry.line} ${UNION}` } : (entry ?? []);
  });
  const lists = groupBy(entries, ({ list }) => list);
  const listed = new Set(files.map(({ path }) => path));
  const earlier = before
    .filter(({ kind, path }) => kind === "file" && !listed.has(path) && !illegalInPath(path))
    .flatMap(({ path }) => entryFor(path)?.list ?? []);
  const drift = unique([...lists.keys(), ...earlier]).flatMap((path) => {
    const lines = unique((lists.get(path) ?? []).map(({ line }) => line));
    // A list that cannot be written costs only the folding, so it must not stop a compile.
    const removed = collect([], () => writeList(disk, path, lines)) ?? [];
    return removed.flatMap((line) => wronglyFolded(disk, path, line));
  });
  return { lists: [...lists.keys()], drift };
}
