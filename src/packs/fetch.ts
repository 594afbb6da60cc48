/** Fetches a pack from a git URL or a folder into memory. It runs nothing of the pack, and reads nothing outside it. */

import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join, posix, resolve } from "node:path";
import { hasUncommittedChanges } from "../disk/git.ts";
import { ScratchRepository } from "../disk/git-fetch.ts";
import { projectPath } from "../disk/paths.ts";
import { type Diagnostic, error, hasErrors, Refusal, warning } from "../ir/diagnostic.ts";
import { INSTRUCTIONS_FILE, SOURCE_FOLDER, SPEC_FOLDERS } from "../ir/kinds.ts";
import { SourceFiles } from "../source/files.ts";
import { illegalInPath } from "../syntax/file-names.ts";
import { inMib, LIMITS } from "../syntax/limits.ts";
import { wholeFile } from "../syntax/text.ts";
import { listPack, type PackFiles, readPack } from "./installed.ts";
import type { Pack } from "./lock.ts";

const URL_FORM = /^(?:https?|ssh|git|file):\/\/[^-]/i;
/** `git@example.com:team/rules`. One letter before the colon is a drive. */
const SCP_FORM = /^(?:\w[\w.-]*@)?\w[\w.-]+:(?![:/]|\d+\/)/;
const BARE_HOST = /^[a-z\d][a-z\d-]*(?:\.[a-z\d-]+)+(?::\d+)?\/[^/]/i;

export function notFetched(message: string, help: string, detail?: string): Refusal {
  return new Refusal({ ...error("AGF056", wholeFile(""), message, help), detail });
}

/** A ref follows the last `@`, unless that belongs to a user name or starts a name such as `@scope`. */
export function splitRef(address: string): [source: string, ref?: string] {
  const start = /^\w+:\/\/[^/]*|^[^/@]+@[^/:]+:/.exec(address)?.[0].length ?? 0;
  const at = address.lastIndexOf("@");
  return at > start && !/[/\\]/.test(address.charAt(at - 1))
    ? [address.slice(0, at), address.slice(at + 1)]
    : [address];
}

function isPath(source: string): boolean {
  return isAbsolute(source) || /^\.\.?(?:[/\\]|$)/.test(source);
}

/** The user types a folder relative to `cwd`. The lock stores it relative to the project root, so every clone finds it. */
export function parseAddress(root: string, cwd: string, address: string): Pick<Pack, "source" | "ref"> {
  const [source, ref] = existsSync(resolve(cwd, address)) ? [address] : splitRef(address);
  if (!existsSync(resolve(cwd, source))) return { source, ref };
  const path = projectPath(root, resolve(cwd, source));
  return { source: isPath(path) ? path : `./${path}`, ref };
}

export function defaultName({ source, path }: Pick<Pack, "source" | "path">): string {
  const last = posix.basename(path ?? source.replace(/\/?\.git\/*$/, "").replaceAll(":", "/"));
  return last.replace(/[^\w.-]+/g, "-").replace(/^[.-]+/, "");
}

/** Resolves a pack's address. Only these forms are passed to git, which reads others as options or as programs to run. */
export function locationOf(root: string, source: string): { url: string } | { folder: string } {
  if (/^https?:\/\/[^/]*@|^\w+:\/\/[^/@]*:[^/]*@/i.test(source)) {
    const help = "Leave it out: git gets it from your credential helper or your SSH key.";
    throw notFetched("the pack's URL holds a user name or password, and the lock file gets committed", help);
  }
  if (!isPath(source) && (URL_FORM.test(source) || SCP_FORM.test(source))) return { url: source };
  if (!isPath(source) && BARE_HOST.test(source)) return { url: `https://${source}` };
  if (existsSync(resolve(root, source))) return { folder: resolve(root, source) };
  const help = "Give a folder, a URL (https, ssh, git or file), `git@host:owner/repo` or `host/owner/repo`.";
  throw notFetched(`\`${source}\` is neither a folder nor a git URL`, help);
}

const MAX_BYTES = 4 * LIMITS.assetBytes;

/**
 * Fills the empty `folder` with the files under `path` at `ref`, as they were committed, and returns the commit's id.
 * It uses the user's own git, so that their credentials, proxies and URL rewrites apply.
 */
function checkOut(folder: string, url: string, ref: string, path: string): string {
  if (!/^\w[^\s:~^?*[\\\p{Cc}]*$/u.test(ref)) {
    throw notFetched(`\`${ref}\` is not the name of a branch, tag or commit`, "Write `<source>@<ref>`, as in `@v1.2`.");
  }
  const repository = ScratchRepository.create(folder);
  if (!repository) throw notFetched("git is not installed", "Install git, or add it to PATH.");
  const { commit: sha, reason } = repository.fetch(url, ref);
  if (!sha) {
    const help = "Check the address, the ref and your access; `git ls-remote <address>` lists the refs.";
    throw notFetched(`git could not fetch \`${ref}\` from \`${url}\``, help, reason);
  }

  const sizes = repository.fileSizes(sha, path);
  if (!sizes || sizes.length > LIMITS.sourceFiles || sizes.reduce((sum, size) => sum + size, 0) > MAX_BYTES) {
    const limit = `${LIMITS.sourceFiles.toLocaleString("en")} files or ${inMib(MAX_BYTES)}`;
    throw notFetched(`\`${url}\` has over ${limit}`, "Name the pack's own subfolder with `--path`.");
  }
  const written = sizes.length > 0 ? repository.checkOut(sha, path) : undefined;
  if (written?.ok === false) {
    throw notFetched(`git could not check out \`${url}\``, "Tell the pack's author.", written.reason);
  }
  return sha;
}

interface Fetched {
  files: PackFiles;
  sha?: string;
  diagnostics: Diagnostic[];
}

const LEFT_OUT = {
  [INSTRUCTIONS_FILE]: "A pack shares instructions as a rule without globs.",
  overlays: "A pack shares settings as a spec in `settings/`.",
};

/** `top` is a real path, and links may not leave it. `isWorkingCopy`: it may hold files that git ignores. */
function readFrom(top: string, { source, path = "." }: Pack, isWorkingCopy: boolean): Omit<Fetched, "sha"> {
  const reader = new SourceFiles(top);
  const asProject = posix.join(path, SOURCE_FOLDER);
  const folder = reader.kindOf(asProject) === "folder" ? asProject : path;
  const entries = listPack(reader, folder);
  const isIgnored = isWorkingCopy ? reader.ignoredAmong(entries) : undefined;
  const shared = entries.filter((entry) => !isIgnored?.(entry));
  // A pack that is ignored whole, as under node_modules, has no personal files to tell apart.
  const files = readPack(reader, folder, shared.length > 0 ? shared : entries);
  for (const [name, help] of Object.entries(LEFT_OUT).filter(([name]) => reader.kindOf(`${folder}/${name}`))) {
    const message = "this is not part of a pack, and is left out";
    reader.diagnostics.push(warning("AGF016", wholeFile(`${folder}/${name}`), message, help));
  }
  for (const name of files.keys()) {
    const problem = illegalInPath(name);
    if (problem) throw notFetched(`the name of the pack's file \`${name}\` ${problem}`, "Tell the pack's author.");
  }
  if (files.size === 0 && !hasErrors(reader.diagnostics)) {
    const help = `A pack has some of the folders ${SPEC_FOLDERS.join(", ")}. \`--path\` names a subfolder that does.`;
    throw notFetched(`there are no specs in \`${source}\`${path === "." ? "" : ` under \`${path}\``}`, help);
  }
  const inSource = (diagnostic: Diagnostic): Diagnostic => ({
    ...diagnostic,
    at: wholeFile(`${source}/${posix.normalize(diagnostic.at.file.path)}`),
  });
  return { files, diagnostics: reader.diagnostics.map(inSource) };
}

function isRepository(folder: string): boolean {
  const holds = (name: string): boolean => existsSync(join(folder, name));
  return holds(".git") || (holds("HEAD") && holds("objects"));
}

function uncommitted(folder: string, { source, path = "." }: Pack): Diagnostic[] {
  if (!existsSync(join(folder, ".git")) || !hasUncommittedChanges(folder, path)) return [];
  const message = "this repository has uncommitted changes, and a pack is pinned to a commit, so they are not taken";
  return [warning("AGF056", wholeFile(source), message, "Commit them, then run `agf packs update`.")];
}

/** The pack at `revision`; without one, at the head of its default branch, or the current files of a plain folder. */
export function fetchPack(root: string, pack: Pack, revision: string | undefined): Fetched {
  const problem = pack.path === undefined ? undefined : illegalInPath(pack.path);
  if (problem) throw notFetched(`\`${pack.path}\` is not a subfolder of the source`, "Write it as in `packs/web`.");
  const location = locationOf(root, pack.source);
  if ("folder" in location && !revision && !isRepository(location.folder)) {
    return readFrom(realpathSync.native(location.folder), pack, true);
  }
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), "agf-pack-")));
  try {
    const url = "url" in location ? location.url : location.folder;
    const sha = checkOut(scratch, url, revision || "HEAD", pack.path ?? ".");
    const { files, diagnostics } = readFrom(scratch, pack, false);
    const warnings = "folder" in location && !revision ? uncommitted(location.folder, pack) : [];
    return { files, sha, diagnostics: [...diagnostics, ...warnings] };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
