/**
 * Links in a checkout that has none. A copy takes the link's place, so that the tools find the content, and git is told
 * to skip it. Copies are not in the history, since they can be made again: a copy with an edit is never changed.
 */
import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Checkout, type Copies, LINK_MODE, readCheckout, readCopies } from "../disk/checkout.ts";
import { ignoredByGit, indexEntries } from "../disk/git.ts";
import { projectPath } from "../disk/paths.ts";
import { type FileBytes, statOf } from "../disk/read.ts";
import { standInAt } from "../disk/stand-ins.ts";
import { type Diagnostic, error, Refusal } from "../ir/diagnostic.ts";
import { isJunk } from "../syntax/junk.ts";
import { wholeFile } from "../syntax/text.ts";
import { hashOf } from "./content.ts";
import { removeEntries, setEntries, setSkipped, storeTarget } from "./git-index.ts";
import { retryWhileBlocked } from "./retry.ts";
import type { FileStep } from "./steps.ts";

/** The files of one copy, by what follows the link in their paths. */
export type CopyFiles = ReadonlyMap<string, FileBytes>;

/** Comes first in a folder's copy, and hides all of it from git. */
export const IGNORE_ALL: [string, FileBytes] = [
  "/.gitignore",
  { content: Buffer.from("# agf made this copy, since this checkout has no links.\n*\n"), executable: false },
];

/** Junk in a copy is deleted with it. These names may hold somebody's work, and count as edits. */
const MAY_HOLD_WORK = /^\.(?:git|hg|svn)$|\.(?:orig|rej|bak)$/;

/** The hash of each file in a link's place. A real link, and the file that git wrote for the link, hold nothing. */
function hashesAt(absolute: string, rest = "", found = new Map<string, string>()): Map<string, string> {
  const stats = lstatSync(absolute + rest, { throwIfNoEntry: false });
  if (stats?.isDirectory()) {
    const names = readdirSync(absolute + rest).filter((name) => !isJunk(name) || MAY_HOLD_WORK.test(name));
    for (const name of names) hashesAt(absolute, `${rest}/${name}`, found);
  } else if (stats?.isFile()) {
    const bytes = readFileSync(absolute + rest);
    if (rest || bytes.toString() !== standInAt(absolute)) found.set(rest, hashOf(bytes));
  } else if (stats && rest) {
    found.set(rest, "");
  }
  return found;
}

function remove(path: string): void {
  retryWhileBlocked(() => rmSync(path, { recursive: true, force: true }));
}

/** Windows must be told whether a link leads to a folder. `place` is where the link will be. */
export function makeLink(path: string, target: string, place = path): void {
  const isFolder = statOf(dirname(place), target)?.isDirectory() ?? !/[^/.]\.\w+$/.test(target);
  symlinkSync(target, path, isFolder ? "dir" : "file");
}

/** The copies of one checkout. A link is named by its absolute path. */
export class LinkCopies {
  readonly #copies: Copies;

  constructor(private readonly checkout: Checkout) {
    this.#copies = readCopies(checkout);
  }

  get links(): string[] {
    return Object.keys(this.#copies).map((path) => join(this.checkout.top, path));
  }

  #name(link: string): string {
    return projectPath(this.checkout.top, link);
  }

  /** Whether the copy is as wanted, and which of its files somebody else has written. */
  compare(link: string, wanted: CopyFiles = new Map()): { isCurrent: boolean; edited: string[] } {
    const found = hashesAt(link);
    const differing = [...found].filter(([rest, hash]) => {
      const file = wanted.get(rest);
      return !file || hashOf(file.content) !== hash;
    });
    const recorded = this.#copies[this.#name(link)]?.files;
    const isRecorded = [...found].every(([rest, hash]) => recorded?.[rest] === hash);
    return {
      isCurrent: isRecorded && differing.length === 0 && found.size === wanted.size,
      edited: differing.flatMap(([rest, hash]) => (recorded?.[rest] === hash ? [] : rest)),
    };
  }

  /** Makes or updates copies that have no edit. */
  write(wanted: ReadonlyMap<string, CopyFiles>): void {
    const tracked = [...wanted.keys()].map((link) => this.#name(link)).filter((path) => !this.#copies[path]?.target);
    setSkipped(this.checkout.top, tracked, true);
    for (const [link, files] of wanted) {
      const found = hashesAt(link);
      if (files.has("") || !lstatSync(link, { throwIfNoEntry: false })?.isDirectory()) remove(link);
      for (const rest of found.keys()) if (rest && !files.has(rest)) remove(link + rest);
      const hashes: Record<string, string> = {};
      for (const [rest, { content, executable }] of files) {
        hashes[rest] = hashOf(content);
        if (rest && found.get(rest) === hashes[rest]) continue;
        remove(link + rest);
        mkdirSync(dirname(link + rest), { recursive: true });
        writeFileSync(link + rest, content, { flag: "wx", mode: executable ? 0o777 : 0o666 });
      }
      this.#copies[this.#name(link)] = { ...this.#copies[this.#name(link)], files: hashes };
    }
    this.#save();
  }

  /** Puts back what git would have in the place of copies that have no edit: a link, its text, or nothing. */
  takeBack(links: readonly string[]): void {
    if (links.length === 0) return;
    const { top, hasLinks } = this.checkout;
    const names = new Set(links.map((link) => this.#name(link)));
    const skipped = indexEntries(top).flatMap(({ path, isSkipped }) => (isSkipped && names.has(path) ? path : []));
    for (const link of links) {
      const [path, target] = [this.#name(link), standInAt(link)];
      if (target !== undefined || this.isLeftBehind(link)) remove(link);
      if (target !== undefined) {
        mkdirSync(dirname(link), { recursive: true });
        if (hasLinks) makeLink(link, target);
        else writeFileSync(link, target);
      }
      const own = this.#copies[path];
      if (own?.target && !hasLinks) own.files = {};
      else delete this.#copies[path];
    }
    setSkipped(top, skipped, false);
    this.#save();
  }

  /** Whether a folder's copy is still here. Git does not remove it with its link. */
  isLeftBehind(link: string): boolean {
    const [rest, { content }] = IGNORE_ALL;
    return hashesAt(link).get(rest) === hashOf(content);
  }

  /** Removes the copies that have no edit, of links that have left the index, as new ones do in `git reset`. */
  removeUnstaged(): void {
    const former = this.links.filter((link) => standInAt(link) === undefined);
    if (former.length === 0) return;
    const tracked = new Set(indexEntries(this.checkout.top).map(({ path }) => path));
    for (const link of former) {
      const isCopy = this.isLeftBehind(link) || hashesAt(link).has("");
      if (!isCopy || tracked.has(this.#name(link)) || this.compare(link).edited.length > 0) continue;
      remove(link);
      delete this.#copies[this.#name(link)];
    }
    this.#save();
  }

  /** Before a transaction: takes back the copy of each link that it changes. */
  prepare(steps: readonly FileStep[], root: string): void {
    const links = steps.filter(({ absolute, before }) => before?.type === "link" && standInAt(absolute) !== undefined);
    for (const { absolute } of links) {
      const [rest] = this.compare(absolute).edited;
      if (rest !== undefined) throw new Refusal(editedCopy(root, absolute, rest));
    }
    this.takeBack(links.map(({ absolute }) => absolute));
    for (const { absolute } of links) delete this.#copies[this.#name(absolute)];
    this.#save();
  }

  /** After a transaction: tells git which paths are links now, since the disk cannot. */
  stage(steps: readonly FileStep[]): void {
    const { top } = this.checkout;
    const gone = steps.flatMap(({ absolute, before }) => (before?.type === "link" ? this.#name(absolute) : []));
    const made = steps.flatMap(({ absolute, after }) =>
      after?.type === "link" ? { path: this.#name(absolute), target: after.target } : [],
    );
    const paths = made.map(({ path }) => path);
    const ignored = ignoredByGit(top, paths);
    for (const { path, target } of made) if (ignored.has(path)) this.#copies[path] = { files: {}, target };
    const entries = made
      .filter(({ path }) => !ignored.has(path))
      .map(({ path, target }) => ({ path, mode: LINK_MODE, id: storeTarget(top, target) }));
    removeEntries(top, gone);
    setEntries(top, entries);
    this.#save();
  }

  #save(): void {
    const { top, copiesFile } = this.checkout;
    if (Object.keys(this.#copies).length > 0) writeFileSync(copiesFile, JSON.stringify(this.#copies));
    else remove(copiesFile);
    readCheckout(top);
  }
}

/** `rest` follows the link in the path of the edited file. */
export function editedCopy(root: string, link: string, rest: string): Diagnostic {
  const target = standInAt(link);
  const place = target === undefined ? "the source" : `\`${projectPath(root, resolve(dirname(link), target))}${rest}\``;
  const message = "this was changed in a copy that replaces a link, where git does not see it";
  const help = `Move your change to ${place}, delete this file, and run \`agf compile\`.`;
  return error("AGF092", wholeFile(projectPath(root, link) + rest), message, help);
}
