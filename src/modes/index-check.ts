/** Finds what works on this disk and would break in another clone, since git's index has it differently. */

import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Checkout, EXECUTABLE_MODE, LINK_MODE, PLAIN_MODE } from "../disk/checkout.ts";
import { blobsOf, type IndexEntry, ifGitWorks, ignoredByGit, ignoreRulesOf, indexEntries } from "../disk/git.ts";
import { isSameEntry, projectPath } from "../disk/paths.ts";
import { followInside, readBytes, realPathIn, statOf } from "../disk/read.ts";
import { standInAt } from "../disk/stand-ins.ts";
import type { Build } from "../driver/mode.ts";
import { collect, type Diagnostic, error } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { writtenPath } from "../ir/output.ts";
import { allSpecs, type Source } from "../ir/source.ts";
import { MANIFEST } from "../plan/records.ts";
import { isScript } from "../plan/text-files.ts";
import { Changeset } from "../store/changeset.ts";
import { projectDestination } from "../store/destination.ts";
import { removeEntries, setEntries, stageFiles } from "../store/git-index.ts";
import { apply } from "../store/transaction.ts";
import { asList, unique } from "../syntax/data.ts";
import { composedName, foldName } from "../syntax/file-names.ts";
import { LIMITS } from "../syntax/limits.ts";
import { wholeFile } from "../syntax/text.ts";
import { isReadByTools } from "./link-copies.ts";

/** Faults of one kind, and what `agf doctor --fix` does about them. */
export interface Repair {
  diagnostics: Diagnostic[];
  apply(): void;
}

function repairOf(diagnostics: Diagnostic[], fix: () => void): Repair[] {
  return diagnostics.length > 0 ? [{ diagnostics, apply: fix }] : [];
}

/** Renames files to the composed form of their paths, unless another file has that path. */
function composeNames(root: string, paths: readonly string[]): void {
  const disk = new Changeset(projectDestination(root));
  for (const path of paths) {
    const old = disk.openLink(path);
    if (!old.content) continue;
    disk.remove(old);
    const place = disk.openLink(composedName(old.path));
    disk.put(place.content ? disk.openLink(path) : place, old.content);
  }
  apply(disk.place, disk.changes(), "doctor --fix");
}

/** Git on macOS composes each name, and leaves alone what the generated files say about it. */
export function decomposedNames(root: string, source: Source): Repair[] {
  const foreign = allSpecs(source).filter(({ layer }) => layer.startsWith("pack:") || layer === "local");
  const folders = foreign.map(({ origin }) => origin.file.path.replace(/[^/]*$/, ""));
  const paths = source.files.filter(
    (path) => composedName(path) !== path && ![...folders, "../"].some((folder) => path.startsWith(folder)),
  );
  const message = "this name is in decomposed Unicode (NFD), which git on macOS changes, so the check would fail there";
  const help = "Run `agf doctor --fix`, which gives it the composed form (NFC).";
  return repairOf(
    paths.map((path) => error("AGF095", wholeFile(path), message, help)),
    () => composeNames(root, paths),
  );
}

/** Compares a build with the index. Its paths start at the top of the repository, as the index's do. */
class IndexCheck {
  readonly #top: string;
  readonly #entries: Map<string, IndexEntry>;
  readonly #sources: string[];

  constructor(
    private readonly checkout: Checkout,
    private readonly build: Build,
  ) {
    this.#top = checkout.top;
    this.#entries = new Map(indexEntries(this.#top).map((entry) => [entry.path, entry]));
    this.#sources = build.source.files.flatMap((path) => this.#inGit(path));
  }

  /** The path as git should have it. A real path may have the disk's spelling, so it counts only behind a link. */
  #inGit(path: string): string[] {
    const { root } = this.build;
    const real = this.build.source.direct?.has(path) ? path : (collect([], () => realPathIn(root, path)) ?? path);
    const fromTop = projectPath(this.#top, join(root, foldName(real) === foldName(path) ? path : real));
    return fromTop.startsWith("../") ? [] : [fromTop];
  }

  /** Like `#inGit`, for a generated file. A plugin has a folder of its own. */
  #outputInGit(path: string): string[] {
    const { root, place } = this.build;
    return this.#inGit(place ? projectPath(root, join(place.root, path)) : path);
  }

  #error(code: "AGF093" | "AGF094" | "AGF095", path: string, message: string, fix: string): Diagnostic {
    const at = wholeFile(projectPath(this.build.root, join(this.#top, path)));
    return error(code, at, message, `Run \`agf doctor --fix\`, which ${fix}.`);
  }

  /** Where a file has replaced a link's stand-in, git still takes it for a link. */
  textAsLinks(): Repair[] {
    const top = this.#top;
    const isOurs = (path: string): boolean =>
      this.#sources.includes(path) || isReadByTools(projectPath(this.build.root, join(top, path)));
    const holdsText = (file: string): boolean =>
      standInAt(file) === undefined &&
      lstatSync(file, { throwIfNoEntry: false })?.isFile() === true &&
      readFileSync(file).includes("\n");
    const links = this.checkout.hasLinks ? [] : [...this.#entries.values()].filter(({ mode }) => mode === LINK_MODE);
    const paths = links.map(({ path }) => path).filter((path) => isOurs(path) && holdsText(join(top, path)));
    const message = "git has this as a symbolic link, so other clones would get its text as the link's target";
    return repairOf(
      paths.map((path) => this.#error("AGF093", path, message, "stages it as a file")),
      () => {
        removeEntries(top, paths);
        stageFiles(top, paths, false);
      },
    );
  }

  /** Where case does not count, the line `MANIFEST` of a Python project's `.gitignore` also hides the manifest. */
  hiddenManifest(): Repair[] {
    const top = this.#top;
    const [path] = this.#inGit(`${SOURCE_FOLDER}/${MANIFEST}`);
    if (!path || this.#entries.has(path) || !statOf(top, path)) return [];
    const rule = ignoreRulesOf(top, [path]).get(path);
    if (!rule?.ignores || !rule.pattern.endsWith(MANIFEST.toUpperCase())) return [];
    const message = `git ignores letter case here, so the ignore line \`${rule.pattern}\` keeps the manifest out of your commit`;
    return repairOf([this.#error("AGF095", path, message, "stages it")], () => stageFiles(top, [path], false));
  }

  /** Git does not notice a rename that changes only letter case or Unicode form. */
  spellings(): Repair[] {
    const outputs = this.build.outputs.flatMap((output) => this.#outputInGit(writtenPath(output)));
    const unknown = unique([...this.#sources, ...outputs]).filter((path) => !this.#entries.has(path));
    if (unknown.length === 0) return [];
    const byFolded = new Map([...this.#entries].map(([path, entry]) => [foldName(path), entry]));
    const renames = unknown.flatMap((path) => {
      const entry = byFolded.get(foldName(path));
      return entry && isSameEntry(join(this.#top, entry.path), join(this.#top, path)) ? { entry, path } : [];
    });
    const describe = ({ entry, path }: (typeof renames)[number]): Diagnostic => {
      const difference = composedName(entry.path) === composedName(path) ? "Unicode form" : "letter case";
      const message = `git has this as \`${entry.path}\`, in another ${difference}, so a clone on Linux would not find it`;
      return this.#error("AGF095", path, message, "stages the rename");
    };
    return repairOf(renames.map(describe), () => {
      const old = renames.map(({ entry }) => entry.path);
      const renamed = renames.map(({ entry, path }) => ({ ...entry, path }));
      removeEntries(this.#top, old);
      setEntries(this.#top, renamed);
      // A git that does not compose names would add the disk's form again.
      const { root } = this.build;
      const decomposed = old.filter((path) => composedName(path) !== path);
      composeNames(
        root,
        decomposed.map((path) => projectPath(root, join(this.#top, path))),
      );
    });
  }

  /** The uncommitted scripts in the source, or named by a hook. A committed script's exec bit is taken to be right. */
  #newScripts(): string[] {
    const top = this.#top;
    const commands = this.build.source.specs.hook.flatMap(({ fields }) => asList(fields.command));
    const named = commands.flatMap((command) => command.match(/(?<![\w$.{-])[\w.-]+(?:\/[\w.-]+)+/g) ?? []);
    const startsAsScript = (path: string): boolean | undefined =>
      collect([], () => isScript(readBytes(followInside([top], path), path, LIMITS.assetBytes).content));
    const generated = new Set(this.build.outputs.map(({ path }) => path));
    const handWritten = named.filter((path) => !generated.has(path)).flatMap((path) => this.#inGit(path));
    const scripts = unique([...this.#sources, ...handWritten]).filter(
      (path) => !/\.(?:md|ya?ml|json)$/.test(path) && startsAsScript(path),
    );
    return this.#uncommitted(scripts);
  }

  #uncommitted(paths: readonly string[]): string[] {
    const names = paths.map((path) => `HEAD:${path}`);
    const committed = blobsOf(this.#top, names);
    return paths.filter((_, at) => !committed[at]);
  }

  /** A file that git has already keeps its staged content, which may exist nowhere else. */
  #stageMode(paths: readonly string[], mode: string): void {
    const known = paths.flatMap((path) => this.#entries.get(path) ?? []).map((entry) => ({ ...entry, mode }));
    setEntries(this.#top, known);
    const untracked = paths.filter((path) => !this.#entries.has(path));
    stageFiles(this.#top, untracked, mode === EXECUTABLE_MODE);
  }

  /** With `core.filemode` off, git adds each file without the exec bit, and never changes that. */
  execBits(): Repair[] {
    if (this.checkout.hasModes) return [];
    const top = this.#top;
    const files = this.build.outputs.flatMap((output) => (output.type === "file" && !output.link ? output : []));
    const modeOf = (path: string): string => this.#entries.get(path)?.mode ?? PLAIN_MODE;
    // For an untracked source, such as a pack, the exec bit is only a guess on this disk. So the committed bit stays.
    const isKnown = ({ path }: { path: string }): boolean => this.#inGit(path).some((own) => this.#entries.has(own));
    const programsWhere = (isSure: boolean): string[] =>
      files.flatMap(({ path, executable, from }) =>
        executable && from.every(isKnown) === isSure ? this.#outputInGit(path) : [],
      );
    const programs = [...programsWhere(true), ...this.#uncommitted(programsWhere(false))];
    const lacking = unique([...programs, ...this.#newScripts()]).filter(
      (path) => modeOf(path) === PLAIN_MODE && statOf(top, path)?.isFile(),
    );
    const ignored = ignoredByGit(top, lacking);
    const toSet = lacking.filter((path) => !ignored.has(path));
    const toClear = files
      .filter(({ executable, from }) => !executable && from.every(isKnown))
      .map(({ path }) => projectPath(top, join((this.build.place ?? this.build).root, path)))
      .filter((path) => modeOf(path) === EXECUTABLE_MODE);
    const lacks = "git has no exec bit for this script, so it would not start in a clone on Linux or macOS";
    const has = "git has the exec bit for this file but not for its source, so the check would fail on Linux or macOS";
    return repairOf(
      [
        ...toSet.map((path) => this.#error("AGF094", path, lacks, "stages it with the bit")),
        ...toClear.map((path) => this.#error("AGF094", path, has, "stages it without the bit")),
      ],
      () => {
        this.#stageMode(toSet, EXECUTABLE_MODE);
        this.#stageMode(toClear, PLAIN_MODE);
      },
    );
  }
}

/** For a build with a folder of its own, which has no links. */
export function execBitRepairs(checkout: Checkout, build: Build): Repair[] {
  return ifGitWorks(() => new IndexCheck(checkout, build))?.execBits() ?? [];
}

/** Apply only the first, and then look again: a repair can change what the later ones find. */
export function indexRepairs(checkout: Checkout, build: Build): Repair[] {
  const check = ifGitWorks(() => new IndexCheck(checkout, build));
  return check ? [...check.textAsLinks(), ...check.spellings(), ...check.hiddenManifest(), ...check.execBits()] : [];
}
