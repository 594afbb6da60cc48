/** Replaces the installed copy of a pack, and finds the hand edits that this would lose. */
import { readdirSync } from "node:fs";
import { blobsOf, ifGitWorks, latestCommits } from "../disk/git.ts";
import { refuseFile } from "../disk/read.ts";
import { LOCK_FILE, PACKS_FOLDER, packFolder, SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Changeset, Opened } from "../store/changeset.ts";
import { asBuffer, asFileBytes, hashOf } from "../store/content.ts";
import { unique } from "../syntax/data.ts";
import { NEVER_LISTED } from "../syntax/junk.ts";
import { editedFiles, hashOfPack, isPackContent, noteReceipt, type PackFiles, withoutLeftovers } from "./installed.ts";
import type { Pack } from "./lock.ts";

/** No link is followed, since a cloned repository may have put one here that leads to the user's own files. */
function filesUnder(disk: Changeset, path: string): Opened[] {
  const opened = disk.openLink(path);
  if (opened.content?.type !== "folder") return opened.content ? [opened] : [];
  const names = readdirSync(disk.absolute(opened.path)).filter((name) => name !== ".git");
  return names.flatMap((name) => filesUnder(disk, `${path}/${name}`));
}

export function assertOwnFolder(disk: Changeset): void {
  if (disk.realPath(PACKS_FOLDER) === `${disk.realPath(SOURCE_FOLDER)}/packs`) return;
  throw refuseFile("AGF024", PACKS_FOLDER, "this is a link, and agf keeps its packs here", "Remove the link.");
}

/** What the copy holds, by path in the pack. */
function entriesOf(disk: Changeset, name: string): Map<string, Opened> {
  const start = `${disk.realPath(PACKS_FOLDER)}/${name}/`.length;
  return new Map(filesUnder(disk, packFolder(name)).map((opened) => [opened.path.slice(start), opened]));
}

function isListed(path: string): boolean {
  return !path.split("/").some((name) => NEVER_LISTED.test(name));
}

/** The regular files of the installed copy, as a pack's hash counts them. */
export function copyOf(disk: Changeset, name: string): PackFiles {
  return new Map(
    [...entriesOf(disk, name)].flatMap(([path, { content }]) =>
      content?.type === "file" && isListed(path) ? [[path, asFileBytes(content)]] : [],
    ),
  );
}

/** The links in the copy. agf writes none. */
function linksIn(disk: Changeset, name: string): string[] {
  return [...withoutLeftovers(entriesOf(disk, name))].flatMap(([path, { content }]) =>
    path && content?.type === "link" ? path : [],
  );
}

/**
 * The history keeps the `edited` files permanently. Leftovers, such as an editor's backup, are deleted only in two
 * cases: the whole pack is removed, or the pack has leftovers of its own, so that its hash counts all of them.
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

const LOCK_VERSIONS = 100;

function wasLocked(root: string, hash: string): boolean {
  const locks = ifGitWorks(() => {
    const commits = latestCommits(root, "--all", [LOCK_FILE], LOCK_VERSIONS);
    return blobsOf(
      root,
      commits.map((commit) => `${commit}:./${LOCK_FILE}`),
    );
  });
  return locks?.some((lock) => lock?.includes(hash)) === true;
}

/**
 * The files of a copy that may have been edited by hand. It compares them with the receipt. Without a receipt it
 * tries the hash in this lock and in earlier ones, and then `lockedFiles`, which fetches the locked version.
 */
export function possibleEdits(
  disk: Changeset,
  { name, hash, format }: Pick<Pack, "name" | "hash" | "format">,
  lockedFiles: () => PackFiles | undefined,
): string[] {
  const { root } = disk.place;
  const whole = copyOf(disk, name);
  const copy = withoutLeftovers(whole);
  const withoutReceipt = (): string[] => {
    const content: PackFiles = new Map([...copy].filter(([path]) => isPackContent(path, format)));
    const withLeftovers: PackFiles = new Map([...whole].filter(([path]) => isPackContent(path, format)));
    const found = unique([content, withLeftovers].map(hashOfPack));
    if (content.size === 0 || found.some((one) => one === hash || wasLocked(root, one)))
      return [...copy.keys()].filter((path) => !content.has(path));
    const locked = lockedFiles();
    const isAsLocked = (path: string, bytes: Uint8Array): boolean => {
      const file = locked?.get(path);
      return file !== undefined && hashOf(asBuffer(file.content)) === hashOf(asBuffer(bytes));
    };
    return [...copy].flatMap(([path, file]) => (isAsLocked(path, file.content) ? [] : path));
  };
  return [...(editedFiles(root, name, copy) ?? withoutReceipt()), ...linksIn(disk, name)];
}
