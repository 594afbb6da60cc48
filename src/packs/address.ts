/** Reads the address of a pack as a user types it, and checks it before it reaches git. */
import { existsSync } from "node:fs";
import { isAbsolute, posix, resolve } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { DEFAULT_GIT_HOST } from "../../capabilities/plugins.ts";
import { projectPath } from "../disk/paths.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import { wholeFile } from "../syntax/text.ts";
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

export type Address = Pick<Pack, "source" | "path" | "ref">;

/** `owner/repo`, or `owner/repo/folder`. An owner has no dot, and a host has one. */
const SHORTHAND = /^(\w[\w-]*\/[\w.-]+)(?:\/(.*))?$/;
/** The page of a folder or a file on GitHub, GitLab, Gitea or Bitbucket. The rest is a ref and then a path. */
const BROWSER_URL =
  /^((?:https?:\/\/)?[^/]+\/(?:.+?(?=\/-\/)|[^/]+\/[^/]+))\/(?:-\/)?(?:tree|blob|raw|src(?:\/(?:branch|tag|commit))?)\/(.+)$/;
const RAW_URL = /^https:\/\/raw\.githubusercontent\.com\/([^/]+\/[^/]+)\/(?:refs\/(?:heads|tags)\/)?(.+)$/;

/** A subfolder in one spelling, or undefined for the top. A skill's file stands for its folder. */
export function subfolder(...parts: (string | undefined)[]): string | undefined {
  const path = posix.join(...parts.map((part) => part?.replaceAll("\\", "/") ?? "."));
  const folder = path.replace(/(?:^|\/)skill\.md$|\/$/i, "");
  return folder === "." || folder === "" ? undefined : folder;
}

/** A ref may have slashes, so only the repository's refs can tell where the path starts. */
function browserAddress(source: string, rest: string, refsOf: (source: string) => string[]): Address {
  const written = unescapeUrl(rest.replace(/[?#].*/, ""));
  const [first = ""] = written.split("/");
  const isStart = (ref: string): boolean => `${written}/`.startsWith(`${ref}/`);
  const needsRefs = written.includes("/") && !/^(?:main|master|HEAD|[\da-f]{40})$/.test(first);
  const ref = (needsRefs && refsOf(source).find(isStart)) || first;
  return { source, ref: ref === "HEAD" ? undefined : ref, path: subfolder(written.slice(ref.length + 1)) };
}

/**
 * The user types a folder relative to `cwd`. The lock stores it relative to the project root, so every clone finds it.
 * `refsOf` lists the branches and tags of a source.
 */
export function parseAddress(
  root: string,
  cwd: string,
  address: string,
  refsOf: (source: string) => string[],
): Address {
  const [source, ref] = existsSync(resolve(cwd, address)) ? [address] : splitRef(address);
  if (existsSync(resolve(cwd, source))) {
    const path = projectPath(root, resolve(cwd, source.replace(/(?<![^/\\])skill\.md$/i, "")));
    return { source: isPath(path) ? path : `./${path}`, ref };
  }
  const [, repository, folder] = SHORTHAND.exec(source) ?? [];
  if (repository) return { source: `${DEFAULT_GIT_HOST}/${repository}`, ref, path: subfolder(folder) };
  const url = address.replace(RAW_URL, `https://${DEFAULT_GIT_HOST}/$1/raw/$2`);
  const [, page, rest] =
    ((/^https?:/.test(url) || BARE_HOST.test(url)) && !/\.git\/?$/.test(source) && BROWSER_URL.exec(url)) || [];
  return page && rest ? browserAddress(page, rest, refsOf) : { source, ref };
}

export function defaultName({ source, path }: Pick<Pack, "source" | "path">): string {
  const last = posix.basename(path ?? source.replace(/\/?\.git\/*$/, "").replaceAll(":", "/"));
  return last.replace(/[^\w.-]+/g, "-").replace(/^[.-]+/, "");
}

/** Resolves a pack's address. Only these forms are passed to git, which reads others as options or as programs to run. */
export function locationOf(root: string, source: string): { url: string } | { folder: string } {
  if (/^https?:\/\/[^/]*@|^\w+:\/\/[^/@]*:[^/]*@/i.test(source)) {
    const help = "Leave it out: git gets it from your credential helper or your SSH key.";
    throw notFetched("the pack's URL contains a user name or password, and the lock file gets committed", help);
  }
  if (!isPath(source) && (URL_FORM.test(source) || SCP_FORM.test(source))) return { url: source };
  if (!isPath(source) && BARE_HOST.test(source)) return { url: `https://${source}` };
  if (existsSync(resolve(root, source))) return { folder: resolve(root, source) };
  const help =
    "Give `owner/repo`, a folder, a URL (https, ssh, git or file), `git@host:owner/repo` or `host/owner/repo`.";
  throw notFetched(`\`${source}\` is neither a folder nor a git URL`, help);
}

/** Whether a source is on this machine. */
export function isLocal(source: string): boolean {
  return isPath(source) || /^file:/i.test(source) || ![URL_FORM, SCP_FORM, BARE_HOST].some((form) => form.test(source));
}
