/** Notes the changes that make `.agnostic-ai/packs/<name>/` hold exactly some files. */
import { readdirSync } from "node:fs";
import { refuseFile } from "../disk/read.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Changeset, Opened } from "../store/changeset.ts";
import { NEVER_LISTED } from "../syntax/junk.ts";
import { type PackFiles, withoutLeftovers } from "./content.ts";
import { PACKS_FOLDER, packFolder } from "./index.ts";
import { noteReceipt } from "./receipt.ts";

/** No link is followed, since a cloned repository may have put one here that leads to the user's own files. */
function held(disk: Changeset, path: string): Opened[] {
  const opened = disk.openLink(path);
  if (opened.content?.type !== "folder") return opened.content ? [opened] : [];
  const names = readdirSync(disk.absolute(opened.path)).filter((name) => name !== ".git");
  return names.flatMap((name) => held(disk, `${path}/${name}`));
}

export function assertOwnFolder(disk: Changeset): void {
  if (disk.realPath(PACKS_FOLDER) === `${disk.realPath(SOURCE_FOLDER)}/packs`) return;
  throw refuseFile("AGF024", PACKS_FOLDER, "this is a link, and agf keeps its packs here", "Remove the link.");
}

/** What the copy holds, by path in the pack. */
function entriesOf(disk: Changeset, name: string): Map<string, Opened> {
  const start = `${disk.realPath(PACKS_FOLDER)}/${name}/`.length;
  return new Map(held(disk, packFolder(name)).map((opened) => [opened.path.slice(start), opened]));
}

function isListed(path: string): boolean {
  return !path.split("/").some((name) => NEVER_LISTED.test(name));
}

/** The regular files of the installed copy, as a pack's hash counts them. */
export function copyOf(disk: Changeset, name: string): PackFiles {
  return new Map(
    [...entriesOf(disk, name)].flatMap(([path, { content }]) =>
      content?.type === "file" && isListed(path)
        ? [[path, { content: content.bytes, executable: (content.mode & 0o100) !== 0 }]]
        : [],
    ),
  );
}

/** The links in the copy. agf writes none. */
export function linksIn(disk: Changeset, name: string): string[] {
  return [...withoutLeftovers(entriesOf(disk, name))].flatMap(([path, { content }]) =>
    path && content?.type === "link" ? path : [],
  );
}

/**
 * The history keeps the `edited` files for good. Leftovers, such as an editor's backup, go only with the whole pack, or
 * if the pack has leftovers of its own: its hash then counts all of them.
 */
export function noteCopy(disk: Changeset, name: string, files: PackFiles, edited: ReadonlySet<string>): void {
  const entries = entriesOf(disk, name);
  const content = withoutLeftovers(entries);
  const keepsLeftovers = files.size > 0 && withoutLeftovers(files).size === files.size;
  const worthOf = (path: string) =>
    edited.has(path) || (entries.has(path) && !content.has(path)) ? "precious" : "generated";
  for (const [path, opened] of keepsLeftovers ? content : entries) {
    if (opened.content?.type !== "file" || !files.has(path)) disk.remove(opened, worthOf(path));
  }
  for (const [path, { content: bytes, executable }] of files) {
    disk.write(disk.open(`${packFolder(name)}/${path}`), bytes, { executable, worth: worthOf(path) });
  }
  noteReceipt(disk, name, files);
}

/** The folder ignores itself, so that it stays out of git before the first compile too. */
export function noteIgnoreFile(disk: Changeset, hasPacks: boolean): void {
  const opened = disk.openLink(`${PACKS_FOLDER}/.gitignore`);
  if (hasPacks && !opened.content) disk.write(opened, "*\n", { worth: "generated" });
  if (!hasPacks && opened.content?.type === "file" && opened.content.bytes.toString() === "*\n") {
    disk.remove(opened, "generated");
  }
}
