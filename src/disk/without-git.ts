/** What the repository's files say for certain when git is absent or refuses it, as it does in many containers. */
import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { collect } from "../ir/diagnostic.ts";
import { LIMITS } from "../syntax/limits.ts";
import { repositoryOf } from "./git-process.ts";
import { projectPath } from "./paths.ts";
import { onFile, readBytes } from "./read.ts";

function textAt(path: string): string {
  return collect([], () => readBytes(path, path, LIMITS.specBytes).content.toString()) ?? "";
}

function rulesOf(files: string[]): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(files.map(textAt).join("\n"));
}

function gitFolderOf(top: string): string {
  return resolve(top, /^gitdir: (.+)/.exec(textAt(join(top, ".git")))?.[1] ?? ".git");
}

/** The user's own ignore file and the repository's `info/exclude`, the weaker first. */
function machineIgnoreFiles(top: string): string[] {
  const own = gitFolderOf(top);
  const common = resolve(own, textAt(join(own, "commondir")).trim());
  const user = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git");
  const global = process.env.GIT_CONFIG_GLOBAL ?? [join(user, "config"), join(homedir(), ".gitconfig")];
  const config = [global, join(common, "config")].flat().map(textAt).join("\n");
  const named = [...config.matchAll(/^\s*excludesfile\s*=\s*"?([^"#;\r\n]+)/gim)].at(-1)?.[1]?.trim();
  const userFile = named ? resolve(top, named.replace(/^~(?=\/)/, homedir)) : join(user, "ignore");
  return [userFile, join(common, "info", "exclude")];
}

/** Those of `paths` that an ignore rule matches. Whether git tracks them cannot be known. */
export function matchedByIgnoreFiles(root: string, paths: readonly string[]): string[] {
  const top = repositoryOf(root) ?? root;
  const known = new Map<string, Ignore>();
  const rulesIn = (folder: string): Ignore => {
    const rules =
      known.get(folder) ?? rulesOf([...(folder === top ? machineIgnoreFiles(top) : []), join(folder, ".gitignore")]);
    known.set(folder, rules);
    return rules;
  };
  return paths.filter((path) => {
    const absolute = join(root, path);
    for (let folder = dirname(absolute); folder.length >= top.length; folder = dirname(folder)) {
      const { ignored, unignored } = rulesIn(folder).test(projectPath(folder, absolute));
      if (ignored || unignored || folder === top) return ignored;
    }
    return false;
  });
}

/** The index, if it is sound and spells out each path: version 4 shortens them, and a split index has a second file. */
function plainIndex(top: string): Buffer | undefined {
  const folder = gitFolderOf(top);
  const names = onFile(folder, () => readdirSync(folder));
  if (!names.includes("index")) return Buffer.alloc(0);
  const { content } = readBytes(join(folder, "index"), "index", 1 << 30);
  const isSound = createHash("sha1").update(content.subarray(0, -20)).digest().equals(content.subarray(-20));
  const isSplit = names.some((name) => name.startsWith("sharedindex."));
  return isSound && !isSplit && content.readUInt32BE(4) < 4 ? content : undefined;
}

/** The first of `paths` that git may track. One that the index does not mention is certainly untracked. */
export function firstPossiblyTracked(root: string, paths: readonly string[]): string | undefined {
  const indexes = new Map<string, Buffer | undefined>();
  return paths.find((path) => {
    const absolute = join(root, path);
    const top = repositoryOf(dirname(absolute)) ?? root;
    if (!indexes.has(top))
      indexes.set(
        top,
        collect([], () => plainIndex(top)),
      );
    return indexes.get(top)?.includes(projectPath(top, absolute) + (path.endsWith("/") ? "/" : "\0")) ?? true;
  });
}
