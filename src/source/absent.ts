/** Finds paths that the repository has and this checkout lacks. Treating them as deleted would lose specs. */

import { statSync } from "node:fs";
import { posix, resolve } from "node:path";
import { isUninitializedSubmodule, skippedBySparseCheckout } from "../disk/git.ts";
import { errorCode } from "../disk/paths.ts";
import { statOf } from "../disk/read.ts";
import { unfilledModuleFolders } from "../disk/repository.ts";
import { entryAt, throughStandIns } from "../disk/stand-ins.ts";
import { type Diagnostic, error } from "../ir/diagnostic.ts";
import { isJunk } from "../syntax/junk.ts";
import { shellWord } from "../syntax/quoting.ts";
import { wholeFile } from "../syntax/text.ts";

function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

function absence(path: string, reason: string, help: string): Diagnostic {
  return error("AGF062", wholeFile(path), `${reason}, so the result could differ from that of a full checkout`, help);
}

export function leftOutBySparseCheckout(path: string, folder = posix.dirname(path)): Diagnostic {
  const help = `Run \`git sparse-checkout add ${shellWord(folder === "." ? `/${path}` : folder)}\`.`;
  return absence(path, "the sparse checkout leaves this out", help);
}

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\noid sha256:[\da-f]{64}\r?\nsize \d+\s*$/;
const LFS_POINTER_BYTES = 160;

/** A checkout without Git LFS has a short note in place of the file's content. */
export function lfsPointer(path: string, content: Uint8Array): Diagnostic | undefined {
  if (content.length > LFS_POINTER_BYTES || !LFS_POINTER.test(Buffer.from(content).toString())) return undefined;
  return absence(path, "this is a Git LFS pointer, and not the file's content", "Run `git lfs pull`.");
}

export class AbsentPaths {
  #sparse?: { files: Set<string>; folders: Set<string> };
  #modules?: string[];
  readonly #isUninitialized = new Map<string, boolean>();

  constructor(private readonly root: string) {}

  get #skipped(): { files: Set<string>; folders: Set<string> } {
    if (this.#sparse) return this.#sparse;
    const [files, folders] = [new Set(skippedBySparseCheckout(this.root)), new Set<string>()];
    for (const file of files) {
      for (let path = posix.dirname(file); path !== "." && !folders.has(path); path = posix.dirname(path))
        folders.add(path);
    }
    this.#sparse = { files, folders };
    return this.#sparse;
  }

  /** Whether anything at all may be left out. */
  get isPartial(): boolean {
    return this.#skipped.files.size > 0 || this.#moduleFolders.length > 0;
  }

  get #moduleFolders(): string[] {
    this.#modules ??= unfilledModuleFolders(this.root);
    return this.#modules;
  }

  /** What a full checkout has at a path that this one lacks. */
  kindInGit(path: string): "file" | "folder" | undefined {
    const { files, folders } = this.#skipped;
    return files.has(path) ? "file" : folders.has(path) ? "folder" : undefined;
  }

  #submodule(concerns: (folder: string) => boolean): Diagnostic | undefined {
    const folder = this.#moduleFolders.filter(concerns).find((path) => {
      const answer = this.#isUninitialized.get(path) ?? isUninitializedSubmodule(this.root, path);
      this.#isUninitialized.set(path, answer);
      return answer;
    });
    if (!folder) return undefined;
    const help = `Run \`git submodule update --init ${shellWord(folder)}\`.`;
    return absence(folder, "this submodule is not checked out", help);
  }

  /** The submodule that `path` lies in, if it is not checked out. */
  submoduleAround(path: string): Diagnostic | undefined {
    return this.#submodule((folder) => isWithin(path, folder));
  }

  /** Why agf cannot tell whether `path` exists: it, or a folder above it, is a broken link or cannot be read. */
  obstacleAt(path: string): Diagnostic | undefined {
    for (let at = path; at !== "." && at !== "/"; at = posix.dirname(at)) {
      try {
        const absolute = resolve(this.root, at);
        if (!entryAt(absolute)) continue;
        if (statSync(throughStandIns(absolute), { throwIfNoEntry: false })) return undefined;
        const help = "Restore what it links to, or remove the link.";
        return error("AGF002", wholeFile(at), "what this link points to does not exist", help);
      } catch (thrown) {
        const code = errorCode(thrown);
        if (code === "ELOOP")
          return error("AGF024", wholeFile(at), "this link leads back to itself", "Remove the link.");
        if (code !== "EACCES" && code !== "EPERM" && code !== "EIO") continue;
        const help = "Check the owner and permissions of the folders above it.";
        return error("AGF026", wholeFile(at), `this cannot be read (${code})`, help);
      }
    }
    return undefined;
  }

  /** Why a folder lacks some of its files here, if it does. `isGiven` is true for a file that is not read from the disk. */
  missingPartOf(folder: string, isGiven: (path: string) => boolean): Diagnostic | undefined {
    const { files, folders } = this.#skipped;
    const isMissing = (path: string): boolean =>
      isWithin(path, folder) && !isJunk(path.slice(folder.length)) && !isGiven(path) && !statOf(this.root, path);
    const missing = folders.has(folder) ? [...files].find(isMissing) : undefined;
    if (missing) return leftOutBySparseCheckout(missing, folder);
    return this.#submodule((path) => isWithin(path, folder) || isWithin(folder, path));
  }
}
