/** One version of a repository or a folder, as a tree whose files are fetched when they are needed. */
import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import { fileURLToPath } from "node:url";
import { hasUncommittedChanges, ignoredByGit } from "../disk/git.ts";
import { type GitEntry, ScratchRepository } from "../disk/git-fetch.ts";
import { projectPath } from "../disk/paths.ts";
import { type FileBytes, readBytes, refuseFile, tooLarge } from "../disk/read.ts";
import { collect, type Diagnostic, type Refusal, warning } from "../ir/diagnostic.ts";
import { PACKS_FOLDER } from "../ir/kinds.ts";
import { pathsUnder, type Tree, treeOf, walkFiles } from "../read/tree.ts";
import { illegalInPath } from "../syntax/file-names.ts";
import { NEVER_LISTED } from "../syntax/junk.ts";
import { inMib, LIMITS } from "../syntax/limits.ts";
import { wholeFile } from "../syntax/text.ts";
import { suggestNames } from "../syntax/words.ts";
import { type Address, locationOf, notFetched } from "./address.ts";
import { refNames } from "./versions.ts";

export interface Snapshot {
  /** A link is replaced by what it leads to. One that is broken or leaves the source is refused when it is read. */
  tree: Tree;
  /** The commit. A plain folder has none. */
  sha?: string;
  /** Fetches these files in one request. Reading a file that is not loaded costs a request of its own. */
  load(paths: readonly string[]): void;
  /** Drops the files of a plain folder that git ignores. */
  shared(paths: readonly string[]): readonly string[];
  /** What the user would expect under this folder, and does not get. */
  warningsFor(folder: string): Diagnostic[];
}

type Location = ReturnType<typeof locationOf>;

const MAX_BYTES = 4 * LIMITS.assetBytes;
const TELL_AUTHOR = "Tell the pack's author.";

function oversized(source: string): Refusal {
  const limit = `${LIMITS.sourceFiles.toLocaleString("en")} files or ${inMib(MAX_BYTES)}`;
  return notFetched(`\`${source}\` has over ${limit}`, "Choose a part of it with `--skill`, `--plugin` or `--path`.");
}

/** The file behind each path, or why it cannot be read. */
type Resolved = Map<string, string | Refusal>;

function followLinks(source: string, files: readonly string[], links: ReadonlyMap<string, string>): Resolved {
  const listing = { paths: [...files, ...links.keys()].sort() };
  const isFile = new Set(files);
  const resolved: Resolved = new Map();
  /** Undefined for a path that leaves the source, or that has a loop of links. */
  const realOf = (path: string): string | undefined => {
    const [done, left]: [string[], string[]] = [[], path.split("/")];
    for (let hops = 0, step = left.shift(); step !== undefined; step = left.shift()) {
      if (step === ".git" || (step === ".." && done.pop() === undefined)) return undefined;
      if (step === ".." || step === "." || step === "") continue;
      const target = links.get([...done, step].join("/"));
      if (target === undefined) done.push(step);
      else if (++hops > LIMITS.nesting || isAbsolute(target)) return undefined;
      else left.unshift(...target.split("/"));
    }
    return done.join("/");
  };
  const add = (path: string, written: string, entered: readonly string[]): void => {
    if (resolved.size > LIMITS.sourceFiles + files.length) throw oversized(source);
    const real = links.has(written) ? realOf(written) : written;
    if (real !== undefined && isFile.has(real)) {
      resolved.set(path, real);
    } else if (real === undefined || real === "" || entered.includes(real) || written.startsWith(`${real}/`)) {
      const message = "this link leads out of the repository, into `.git` or back to itself, so agf will not read it";
      resolved.set(path, refuseFile("AGF024", path, message, TELL_AUTHOR));
    } else {
      const inside = pathsUnder(listing, real);
      if (inside.length === 0)
        resolved.set(path, refuseFile("AGF002", path, "this link leads to no file", TELL_AUTHOR));
      for (const inner of inside) add(path + inner.slice(real.length), inner, [...entered, real]);
    }
  };
  for (const path of listing.paths) add(path, path, []);
  return resolved;
}

/** `fetch` gives the contents of real files, and refuses too many bytes. */
function lazyTree(
  root: string,
  source: string,
  resolved: Resolved,
  fetch: (paths: string[]) => FileBytes[],
): Pick<Snapshot, "tree" | "load"> {
  const loaded = new Map<string, FileBytes>();
  const load = (paths: readonly string[]): void => {
    if (paths.length > LIMITS.sourceFiles) throw oversized(source);
    const reals = paths.map((path) => resolved.get(path)).filter((real) => typeof real === "string");
    const wanted = [...new Set(reals)].filter((real) => !loaded.has(real));
    if (wanted.length > 0) for (const [index, file] of fetch(wanted).entries()) loaded.set(`${wanted[index]}`, file);
    // Links can repeat one file many times.
    if (reals.reduce((sum, real) => sum + (loaded.get(real)?.content.length ?? 0), 0) > MAX_BYTES)
      throw oversized(source);
  };
  const listed = [...resolved.keys()].filter((path) => !path.split("/").some((name) => NEVER_LISTED.test(name)));
  const tree = treeOf(root, listed, (path) => {
    const real = resolved.get(path) as string | Refusal;
    if (typeof real !== "string") throw real;
    if (!loaded.has(real)) load([path]);
    return loaded.get(real) as FileBytes;
  });
  return { tree, load };
}

function checkSizes(source: string, paths: readonly string[], sizes: readonly number[]): void {
  const large = sizes.findIndex((size) => size > LIMITS.assetBytes);
  if (large >= 0) throw tooLarge(`${paths[large]}`, sizes[large] ?? 0, LIMITS.assetBytes, TELL_AUTHOR);
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_BYTES) throw oversized(source);
}

/** Installed packages count only inside a skill or among scripts, where a pack may keep them on purpose. */
const NOT_WALKED = /(?:^|\/)\.git\/$|^(?!(?:.*\/)?(?:skills|scripts)\/)(?:.*\/)?node_modules\/$/;

/** `top` is a real path. */
function folderSnapshot(top: string, source: string): Snapshot {
  const paths = walkFiles(top, "", (folder) => NOT_WALKED.test(folder) || folder.endsWith(`${PACKS_FOLDER}/`));
  const stats = new Map(paths.map((path) => [path, lstatSync(join(top, path))]));
  const targetOf = (path: string): string => {
    const target = readlinkSync(join(top, path));
    return isAbsolute(target) ? projectPath(join(top, posix.dirname(path)), target) : target.replaceAll("\\", "/");
  };
  const links = new Map(
    paths.filter((path) => stats.get(path)?.isSymbolicLink()).map((path) => [path, targetOf(path)]),
  );
  const resolved = followLinks(
    source,
    paths.filter((path) => !links.has(path)),
    links,
  );
  const fetch = (wanted: string[]): FileBytes[] => {
    checkSizes(
      source,
      wanted,
      wanted.map((path) => stats.get(path)?.size ?? 0),
    );
    return wanted.map((path) => readBytes(join(top, path), path, LIMITS.assetBytes));
  };
  const shared = (wanted: readonly string[]): readonly string[] => {
    const realOf = (path: string): string[] => [resolved.get(path)].filter((real) => typeof real === "string");
    const ignored = ignoredByGit(top, wanted.flatMap(realOf));
    const kept = wanted.filter((path) => !realOf(path).some((real) => ignored.has(real)));
    // A pack that is ignored whole, as under node_modules, has no personal files to tell apart.
    return kept.length > 0 ? kept : wanted;
  };
  return { ...lazyTree(top, source, resolved, fetch), shared, warningsFor: () => [] };
}

function isRepository(folder: string): boolean {
  const holds = (name: string): boolean => existsSync(join(folder, name));
  return holds(".git") || (holds("HEAD") && holds("objects"));
}

/** A repository on this machine is read where it is, since git would copy all of its files for a fetch. */
function openRepository(location: Location): ScratchRepository {
  if ("folder" in location) return ScratchRepository.inPlace(location.folder);
  const folder = location.url.startsWith("file:///") && !/[%?#]/.test(location.url) && fileURLToPath(location.url);
  return folder && isRepository(folder) ? ScratchRepository.inPlace(folder) : ScratchRepository.forUrl(location.url);
}

function uncommitted(location: Location, source: string, folder: string): Diagnostic[] {
  const isCheckout = "folder" in location && existsSync(join(location.folder, ".git"));
  if (!isCheckout || !hasUncommittedChanges(location.folder, folder || ".")) return [];
  const message =
    "this repository has uncommitted changes, and a pack is pinned to a commit, so they are not installed";
  return [warning("AGF056", wholeFile(source), message, "Commit them, then run `agf packs update`.")];
}

/** The snapshots of one command. Each is fetched once, however many packs come from it. */
export class Snapshots {
  readonly #known = new Map<string, Snapshot>();
  readonly #repositories: ScratchRepository[] = [];

  /** Runs `work`, and then removes what was fetched for it. */
  static during<T>(root: string, work: (snapshots: Snapshots) => T): T {
    const snapshots = new Snapshots(root);
    try {
      return work(snapshots);
    } finally {
      snapshots.close();
    }
  }

  constructor(readonly root: string) {}

  close(): void {
    for (const repository of this.#repositories.splice(0)) repository.close();
  }

  /** Without a ref, the head of the default branch, or the current files of a plain folder. */
  open({ source, ref, path }: Address): Snapshot {
    if (path !== undefined && illegalInPath(path))
      throw notFetched(`\`${path}\` is not a subfolder of the source`, "Write it as in `packs/web`.");
    const key = `${source}\0${ref}`;
    const known = this.#known.get(key) ?? this.#known.get(`${key}\0${path}`);
    if (known) return known;
    const location = locationOf(this.root, source);
    const { snapshot, isPart } =
      "folder" in location && !ref && !isRepository(location.folder)
        ? { snapshot: folderSnapshot(realpathSync.native(location.folder), source), isPart: false }
        : this.#commit(location, { source, ref, path });
    this.#known.set(isPart ? `${key}\0${path}` : key, snapshot);
    return snapshot;
  }

  #fetch(location: Location, source: string, ref: string, whole: boolean): [ScratchRepository, string] {
    if (!/^\w[^\s:~^?*[\\\p{Cc}]*$/u.test(ref)) {
      throw notFetched(
        `\`${ref}\` is not the name of a branch, tag or commit`,
        "Write `<source>@<ref>`, as in `@v1.2`.",
      );
    }
    const repository = openRepository(location);
    this.#repositories.push(repository);
    const { commit, reason } = repository.fetch(ref, whole);
    if (commit) return [repository, commit];
    const refs = (ref !== "HEAD" && collect([], () => refNames(this.root, source))) || [];
    if (refs.length > 0 && !refs.includes(ref))
      throw notFetched(`\`${source}\` has no branch, tag or commit \`${ref}\``, suggestNames(ref, refs));
    throw notFetched(`git could not fetch \`${ref}\` from \`${source}\``, "Check the address and your access.", reason);
  }

  /** `isPart`: the repository is too large to list, so the snapshot has only the files under `path`. */
  #commit(location: Location, { source, ref, path }: Address): { snapshot: Snapshot; isPart: boolean } {
    let [repository, sha] = this.#fetch(location, source, ref || "HEAD", false);
    const all = repository.list(sha, ".");
    const entries = all ?? (path && repository.list(sha, path));
    if (!entries) throw oversized(source);
    const byPath = new Map(entries.map((entry) => [entry.path, entry]));
    const fetch = (paths: string[]): FileBytes[] => {
      const files = paths.map((wanted) => byPath.get(wanted) as GitEntry);
      const ids = files.map(({ id }) => id);
      let sizes = repository.sizesOf(ids);
      if (!sizes && "url" in location) {
        // Some servers leave the contents out, and then refuse to send single files.
        [repository] = this.#fetch(location, source, sha, true);
        sizes = repository.sizesOf(ids);
      }
      if (sizes) checkSizes(source, paths, sizes);
      const contents = sizes && repository.read(ids, sizes);
      if (!contents)
        throw notFetched(`git could not get the files of \`${source}\``, "Check your access, and try again.");
      return contents.map((content, index) => ({ content, executable: files[index]?.type === "executable" }));
    };
    const pathsOf = (...types: GitEntry["type"][]): string[] =>
      entries.flatMap((entry) => (types.includes(entry.type) ? entry.path : []));
    const linked = pathsOf("link");
    const links = new Map(
      (linked.length > 0 ? fetch(linked) : []).map(({ content }, index) => [`${linked[index]}`, `${content}`]),
    );
    const warningsFor = (folder: string): Diagnostic[] => [
      ...pathsUnder({ paths: pathsOf("submodule").sort() }, folder).map((inner) =>
        warning(
          "AGF056",
          wholeFile(`${source}/${inner}`),
          "this is a submodule, and agf does not fetch it",
          "Add its own repository.",
        ),
      ),
      ...(ref ? [] : uncommitted(location, source, folder)),
    ];
    const files = lazyTree(this.root, source, followLinks(source, pathsOf("file", "executable"), links), fetch);
    return { snapshot: { ...files, sha, shared: (paths) => paths, warningsFor }, isPart: !all };
  }
}
