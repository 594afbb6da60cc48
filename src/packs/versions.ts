/** Chooses among the version tags of a pack's repository: the highest in a range, and any that is newer than the pin. */
import { posix } from "node:path";
import coerce from "semver/functions/coerce.js";
import compare from "semver/functions/compare.js";
import satisfies from "semver/functions/satisfies.js";
import validRange from "semver/ranges/valid.js";
import { ScratchRepository } from "../disk/git-fetch.ts";
import { listWords } from "../syntax/words.ts";
import { locationOf, notFetched } from "./address.ts";
import type { Pack } from "./lock.ts";

/** A tag such as `v1.2.0`, or `pdf@1.2.0` in a repository that releases several things. */
interface VersionTag {
  tag: string;
  /** The name before the version, or "". */
  family: string;
  /** As the tag has it. It may be short, such as `1` or `1.2`. */
  written: string;
  version: string;
}

const VERSION_TAG = /^(?:(.+?)(?:--|[-@/_]))??v?(\d+(?:\.\d+(?:\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?)?)?)$/i;

function parseTag(tag: string): VersionTag[] {
  const [, family = "", written] = VERSION_TAG.exec(tag) ?? [];
  const version = coerce(written, { includePrerelease: true, loose: true })?.version;
  return written && version ? [{ tag, family, written, version }] : [];
}

/** `^1` is a range, and `1.x` is a branch. A range has a character that a branch or tag cannot have, or rarely has. */
function isRange(ref: string): boolean {
  return /^[<>=]|[\^~*\s]/.test(ref);
}

/** Several packs may share a source. An answer is kept only until the work at hand is done. */
const listed = new Map<string, Map<string, string>>();

/** The commit of each ref of a source, by its full name, such as `refs/tags/v1`. */
function remoteRefs(root: string, source: string): Map<string, string> {
  const location = locationOf(root, source);
  const url = "url" in location ? location.url : location.folder;
  const { refs, reason } = listed.has(url) ? { refs: listed.get(url), reason: "" } : ScratchRepository.listRefs(url);
  if (!refs) {
    const help = "Check the address and your access. A range needs a git repository with version tags.";
    throw notFetched(`git could not list the tags of \`${source}\``, help, reason);
  }
  listed.set(url, refs);
  queueMicrotask(() => listed.clear());
  return refs;
}

/** The commit that a pack's ref names now, where that is known without a fetch. */
export function remoteCommit(root: string, { source, ref = "HEAD", sha }: Pack): string | undefined {
  const refs = remoteRefs(root, source);
  const named = [ref, `refs/tags/${ref}`, `refs/heads/${ref}`].map((name) => refs.get(name)).find(Boolean);
  return named ?? (sha?.startsWith(ref) ? sha : undefined);
}

/** The releases of this pack, lowest first. A tag such as `v1` is left out, since it moves from release to release. */
function releasesOf(root: string, { name, source, path = "", ref, marketplace }: Pack): VersionTag[] {
  const names = [...remoteRefs(root, source).keys()].flatMap((full) => /^refs\/tags\/(.+)/.exec(full)?.[1] ?? []);
  const tags = names.flatMap(parseTag).filter(({ written }) => written.includes("."));
  const current = ref && names.includes(ref) ? parseTag(ref)[0]?.family : undefined;
  const family = [current, marketplace?.plugin, path || undefined, posix.basename(path) || undefined, name].find(
    (candidate) => tags.some((tag) => tag.family === candidate),
  );
  return tags
    .filter((tag) => tag.family === (family ?? ""))
    .sort((a, b) => compare(a.version, b.version) || a.written.length - b.written.length);
}

/**
 * The pack with the ref to fetch. `asked` is a ref or a range that the user has typed, and it replaces both of the
 * pack's. For a range, the ref is the highest tag in it.
 */
export function withVersion(root: string, pack: Pack, asked?: string): Pack {
  if (asked !== undefined && !isRange(asked)) return { ...pack, range: undefined, ref: asked };
  const range = asked ?? (pack.ref && isRange(pack.ref) ? pack.ref : pack.range);
  if (range === undefined) return pack;
  if (!validRange(range))
    throw notFetched(`\`${range}\` is not a version range`, "Write it as in `@^1`, `@~1.2` or `@>=1.2 <3`.");
  const releases = releasesOf(root, pack);
  const best = releases.findLast(({ version }) => satisfies(version, range));
  if (best) return { ...pack, range, ref: best.tag };
  const newest = releases.slice(-5).map(({ tag }) => `\`${tag}\``);
  const help =
    newest.length > 0 ? `Its newest versions are ${listWords(newest)}.` : "It has no version tags. Name a branch.";
  throw notFetched(`\`${pack.source}\` has no version in the range \`${range}\``, help);
}

/** The newest release, if the pack is on a version tag and that release is newer than the tag can become. */
export function newerRelease(root: string, pack: Pack): { latest: string; latestRange: string } | undefined {
  // For a plugin in another repository, its marketplace chooses the version.
  const isOwnChoice = (pack.marketplace?.source ?? pack.source) === pack.source;
  const [current] = isOwnChoice && pack.sha && pack.ref ? parseTag(pack.ref) : [];
  if (!current || !remoteRefs(root, pack.source).has(`refs/tags/${current.tag}`)) return undefined;
  const isNewer = ({ family, version }: VersionTag): boolean =>
    family === current.family && satisfies(version, `>${current.written}`);
  const newest = releasesOf(root, pack).findLast(isNewer);
  return newest && { latest: newest.tag, latestRange: `^${newest.version}` };
}

/** The names of a source's branches and tags. */
export function refNames(root: string, source: string): string[] {
  return [...remoteRefs(root, source).keys()].flatMap((full) => /^refs\/(?:heads|tags)\/(.+)/.exec(full)?.[1] ?? []);
}
