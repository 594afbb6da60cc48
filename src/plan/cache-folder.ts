/** The files in the cache's folder. They only save time, and count only in the checkout that wrote them. */
import { hash } from "node:crypto";
import { accessSync, constants, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Changeset } from "../store/changeset.ts";
import { IGNORE_ALL, openCache } from "./records.ts";

/** Nobody can predict a folder's inode and birth time, so a file that came with a clone has the wrong checksum. */
function checksumOf({ place }: Changeset, stamp: string, text: string): string {
  const { ino, birthtimeMs } = statSync(place.root);
  return hash("sha256", `${stamp} ${ino} ${birthtimeMs} ${text}`, "base64");
}

/** A run in a container may have made the cache's folder as another user, and that must not fail a compile. */
function isLocked(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return false;
  } catch {
    return statSync(folder, { throwIfNoEntry: false }) !== undefined;
  }
}

/** The data that `writeCacheFile` stored with the same `stamp`. */
export function readCacheFile<Data>(disk: Changeset, name: string, stamp = ""): Data | undefined {
  const [checksum, text] = openCache(disk, name)?.content?.bytes.toString().split("\n") ?? [];
  return text !== undefined && checksum === checksumOf(disk, stamp, text) ? JSON.parse(text) : undefined;
}

export function writeCacheFile(disk: Changeset, name: string, data: object, stamp = ""): void {
  const opened = openCache(disk, name);
  // On a branch that has no source, nothing else would keep the cache out of git.
  const ignore = opened && openCache(disk, ".gitignore");
  if (!opened || !ignore || (ignore.content && isLocked(dirname(disk.absolute(ignore.path))))) return;
  if (!ignore.content) disk.write(ignore, IGNORE_ALL, { worth: "state" });
  const text = JSON.stringify(data);
  disk.write(opened, `${checksumOf(disk, stamp, text)}\n${text}`, { worth: "state" });
}
