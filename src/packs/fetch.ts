/** Fetches the files of a pack into memory. It runs nothing of the pack, and reads nothing outside its source. */
import { posix } from "node:path";
import { collect, type Diagnostic, diagnosticOf, hasErrors, Refusal, warning } from "../ir/diagnostic.ts";
import { INSTRUCTIONS_FILE, SOURCE_FOLDER, SPEC_FOLDERS } from "../ir/kinds.ts";
import { inFolder, skillsUnder } from "../read/plugin/manifest.ts";
import { pathsUnder, type Tree } from "../read/tree.ts";
import { unique } from "../syntax/data.ts";
import { illegalInPath } from "../syntax/file-names.ts";
import { wholeFile } from "../syntax/text.ts";
import { notFetched } from "./address.ts";
import { isPackContent, type PackFiles } from "./installed.ts";
import type { Pack } from "./lock.ts";
import { neededPaths } from "./plugin-files.ts";
import { type Snapshot, Snapshots } from "./snapshot.ts";

interface Fetched {
  files: PackFiles;
  sha?: string;
  /** For a plugin: the lock's `files`. */
  taken?: string[];
  diagnostics: Diagnostic[];
}

const LEFT_OUT = {
  [INSTRUCTIONS_FILE]: "A pack shares instructions as a rule without globs.",
  overlays: "A pack shares settings as a spec in `settings/`.",
};

/** The path of a file below `folder`, which may be empty. */
function below(folder: string, path: string): string {
  return folder === "" ? path : path.slice(folder.length + 1);
}

/** The files of a pack in the source format, which lie at the top of `path` or in its source folder. */
export function specsUnder(tree: Tree, path: string): { folder: string; paths: string[] } {
  const asProject = inFolder(path, SOURCE_FOLDER);
  const folder = pathsUnder(tree, asProject).length > 0 ? asProject : path;
  return { folder, paths: pathsUnder(tree, folder).filter((file) => isPackContent(below(folder, file))) };
}

/** The folders above a path, each with a slash at its end, and then the path: `a/`, `a/b/`, `a/b/c.md`. */
function namesOf(path: string): string[] {
  return [...Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1)), path];
}

/** A short list for `paths`, in which a folder stands for its files, unless one of them is among `others`. */
function shortList(paths: readonly string[], others: readonly string[]): string[] {
  const partial = new Set(others.flatMap(namesOf));
  return unique(paths.flatMap((path) => namesOf(path).find((name) => !partial.has(name)) ?? [])).sort();
}

/** The files to take, and the place of each in the pack. */
function choose(
  snapshot: Snapshot,
  pack: Pack,
  diagnostics: Diagnostic[],
): [paths: string[], placeOf: (path: string) => string] {
  const { tree } = snapshot;
  const { source, path = "", name, format } = pack;
  const where = `\`${source}\`${path === "" ? "" : ` under \`${path}\``}`;
  const gone = `\`agf add ${source} --list\` shows what it contains.`;
  if (format === "plugin") {
    if (pathsUnder(tree, path).length === 0) throw notFetched(`there is no plugin in ${where}`, gone);
    const locked = new Set(pack.files);
    const isLocked = (file: string): boolean => namesOf(below(path, file)).some((name) => locked.has(name));
    const paths = pack.files ? pathsUnder(tree, path).filter(isLocked) : neededPaths(snapshot, pack);
    return [paths, (file) => below(path, file)];
  }
  if (format === "skill") {
    if (!skillsUnder(tree, path).some((skill) => posix.dirname(skill.path) === (path || ".")))
      throw notFetched(`there is no skill in ${where}`, gone);
    return [pathsUnder(tree, path), (file) => `skills/${name}/${below(path, file)}`];
  }
  const { folder, paths } = specsUnder(tree, path);
  // A link that cannot be followed is listed as a file. Reading it gives the reason.
  for (const kind of [...SPEC_FOLDERS, "scripts"].map((inner) => inFolder(folder, inner)))
    if (tree.has(kind)) tree.bytes(kind);
  for (const [left, help] of Object.entries(LEFT_OUT)) {
    const at = inFolder(folder, left);
    if (tree.has(at) || pathsUnder(tree, at).length > 0)
      diagnostics.push(warning("AGF016", wholeFile(at), "this is not part of a pack, and is left out", help));
  }
  const help = `A pack has some of the folders ${SPEC_FOLDERS.join(", ")}. \`--path\` names a subfolder that does.`;
  if (paths.length === 0) throw notFetched(`there are no specs in ${where}`, help);
  return [paths, (file) => below(folder, file)];
}

/** Makes a diagnostic about a file of a source say which source that is. */
export function inSource(source: string, diagnostic: Diagnostic): Diagnostic {
  const { at } = diagnostic;
  return at.file.path === ""
    ? diagnostic
    : { ...diagnostic, at: { ...at, file: { ...at.file, path: `${source}/${at.file.path}` } } };
}

/** Runs `work`, which reads the files of `source`, and names that source in its refusal. */
export function readingFrom<T>(source: string, work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    const diagnostic = diagnosticOf(thrown);
    throw diagnostic ? new Refusal(inSource(source, diagnostic)) : thrown;
  }
}

/** The pack at `revision`; without one, at the head of its default branch, or the current files of a plain folder. */
export function fetchPack(root: string, pack: Pack, revision: string | undefined, snapshots?: Snapshots): Fetched {
  if (!snapshots) return Snapshots.during(root, (own) => fetchPack(root, pack, revision, own));
  const snapshot = snapshots.open({ ...pack, ref: revision });
  const [files, diagnostics]: [PackFiles, Diagnostic[]] = [new Map(), []];
  const taken = readingFrom(pack.source, () => {
    const [chosen, placeOf] = choose(snapshot, pack, diagnostics);
    const paths = snapshot.shared(chosen);
    snapshot.load(paths);
    for (const path of paths) {
      const problem = illegalInPath(placeOf(path));
      if (problem) throw notFetched(`the name of the pack's file \`${path}\` ${problem}`, "Tell the pack's author.");
      const file = collect(diagnostics, () => snapshot.tree.bytes(path));
      if (file) files.set(placeOf(path), file);
    }
    if (pack.format !== "plugin") return undefined;
    const isChosen = new Set(chosen);
    const others = pathsUnder(snapshot.tree, pack.path ?? "").filter((path) => !isChosen.has(path));
    return pack.files ?? shortList(paths.map(placeOf), others.map(placeOf));
  });
  const warnings = hasErrors(diagnostics) ? [] : snapshot.warningsFor(pack.path ?? "");
  return {
    files,
    taken,
    sha: snapshot.sha,
    diagnostics: [...diagnostics.map((one) => inSource(pack.source, one)), ...warnings],
  };
}
