/** Keeps hand edits of packs as patches: edits of an installed copy, and edits of the outputs that are made from one. */

import { DIALECT_TARGET } from "../../../capabilities/dialect.ts";
import { ignoredByGit } from "../../disk/git.ts";
import { toTextFile } from "../../disk/read.ts";
import { collect, type Diagnostic } from "../../ir/diagnostic.ts";
import { LOCK_FILE, packFolder, SOURCE_FOLDER } from "../../ir/kinds.ts";
import { fetchLocked, unignorePatches } from "../../packs/edits.ts";
import type { PackFile, PackFiles } from "../../packs/files.ts";
import {
  intactCopy,
  printReceipt,
  readCopy,
  readReceipt,
  receiptPath,
  withoutLeftovers,
} from "../../packs/installed.ts";
import { type Pack, printLock, readLock } from "../../packs/lock.ts";
import { changedPaths, isSameFile, patchPath, printPatches, readPatches, withPatches } from "../../packs/patches.ts";
import { Snapshots } from "../../packs/snapshot.ts";
import type { Tree } from "../../read/tree.ts";
import { SourceFiles } from "../../source/files.ts";
import { asBuffer, hashOf } from "../../store/content.ts";
import { isFields, unique } from "../../syntax/data.ts";
import { isMarkdownPath } from "../../syntax/file-names.ts";
import { parseByExtension } from "../comments.ts";
import type { AdoptionLocation } from "../location.ts";
import type { KeyChange, SourceWrites } from "../spec-file.ts";
import type { CarriedEdits } from "./index.ts";
import { type Edit, editConflict, refuseNewSecrets } from "./reader.ts";

/** New contents by project path. Null removes a file. */
type Changes = Map<string, PackFile | null>;

/** A pack as it was fetched, as it is installed, and as it is to be. */
interface EditedPack {
  pack: Pack;
  original: PackFiles;
  copy: PackFiles;
  files: PackFiles;
}

function plainFile(text: string): PackFile {
  return { content: Buffer.from(text), executable: false };
}

/** The changes to the copies, their receipts, the patches and the lock. */
function changesFor(reader: SourceFiles, locked: Pack[], edited: EditedPack[], diagnostics: Diagnostic[]): Changes {
  const changes: Changes = new Map();
  const patched = new Map<string, boolean>();
  for (const { pack, original, copy, files } of edited) {
    const { name } = pack;
    const patches = collect(diagnostics, () => printPatches(name, original, files, readPatches(reader, name))) ?? [];
    const written = [...patches].flatMap(([path, patch]) => (patch ? path : []));
    for (const [path, file] of [...patches, ...unignorePatches(reader.root, written)]) changes.set(path, file);
    for (const path of changedPaths(copy, files)) changes.set(`${packFolder(name)}/${path}`, files.get(path) ?? null);
    changes.set(receiptPath(name), plainFile(printReceipt(files)));
    patched.set(name, written.length > 0);
  }
  const lock = printLock(locked.map((pack) => ({ ...pack, patched: patched.get(pack.name) ?? pack.patched })));
  if (lock !== printLock(locked)) changes.set(LOCK_FILE, plainFile(lock));
  return changes;
}

function hashOfFile(file: PackFile | undefined): string | undefined {
  return file && hashOf(asBuffer(file.content));
}

/** The copy is git-ignored and a patch is committed, so nothing private may pass from one to the other. */
function refusePrivate(tree: Tree, path: string, inPack: string, before: PackFile | undefined, after: PackFile): void {
  if (!before && ignoredByGit(tree.root, [`${SOURCE_FOLDER}/${inPack}`]).size > 0) {
    const message = "git ignores files of this name, so it does not go into a committed patch";
    throw editConflict(path, message, undefined, "Move it out of the pack.");
  }
  const dataOf = (content: Buffer) =>
    /\.(?:jsonc?|toml|ya?ml)$/.test(path)
      ? collect([], () => parseByExtension(toTextFile(path, content)).data)
      : undefined;
  refuseNewSecrets(tree, path, asBuffer(before?.content ?? ""), asBuffer(after.content), dataOf);
}

/** The receipt tells which files were edited. The locked version is fetched, since the copy no longer has their text. */
function editedCopy(
  tree: Tree,
  reader: SourceFiles,
  snapshots: Snapshots,
  pack: Pack,
): (EditedPack & { edits: string[] }) | undefined {
  const folder = packFolder(pack.name);
  const receipt = readReceipt(tree.root, pack.name);
  if (!receipt || intactCopy(reader, pack)) return undefined;
  const whole = readCopy(reader, pack);
  const content = withoutLeftovers(whole);
  const copy = new Map([...whole].filter(([path]) => content.has(path) || receipt.has(path.normalize("NFC"))));
  const present = new Set([...copy.keys()].map((path) => path.normalize("NFC")));
  const isEdited = (path: string): boolean => hashOfFile(copy.get(path)) !== receipt.get(path.normalize("NFC"));
  const touched = [...copy.keys(), ...[...receipt.keys()].filter((path) => !present.has(path))].filter(isEdited);
  if (copy.size === 0 || touched.length === 0) return undefined;

  const again = "Keep a copy of your text, and run `agf packs install --force`. Then make the edit again.";
  const original = fetchLocked(snapshots, pack);
  if (!original) {
    const message = `\`${pack.source}\` no longer holds the locked version, which the edit must be compared with`;
    throw editConflict(`${folder}/${touched[0]}`, message, undefined, again.replace("install", `update ${pack.name}`));
  }
  const files = withPatches(original, readPatches(reader, pack.name));
  const edits = unique(touched).filter((path) => !isSameFile(copy.get(path), files.get(path)));
  for (const path of edits) {
    const [before, after] = [files.get(path), copy.get(path)];
    if (hashOfFile(before) !== receipt.get(path.normalize("NFC"))) {
      const message = "this was edited by hand, and the lock or a patch has changed the same file since";
      throw editConflict(`${folder}/${path}`, message, undefined, again);
    }
    if (after) refusePrivate(tree, `${folder}/${path}`, path, before, after);
    if (after) files.set(path, after);
    else files.delete(path);
  }
  return { pack, original, copy, files, edits };
}

/** A key of a spec, as a file in the source's dialect has it. Undefined if the value is for another tool alone. */
function inDialect([at, value]: KeyChange): KeyChange | undefined {
  const [key, ...rest] = at;
  if (String(key).startsWith("x-")) return key === `x-${DIALECT_TARGET}` ? [rest, value] : undefined;
  if (key !== "model" && key !== "effort") return [at, value];
  if (rest.length > 0) return rest[0] === DIALECT_TARGET ? [[key], value] : undefined;
  if (!isFields(value)) return [at, value];
  return DIALECT_TARGET in value ? [[key], value[DIALECT_TARGET]] : undefined;
}

/** What an adoption does to packs. `location` shows the project with all changes that are known so far. */
export class PackEdits {
  readonly conflicts: Diagnostic[] = [];
  /** The edited files of the copies, each with its patch. */
  readonly #carried: { path: string; to: string[] }[] = [];
  readonly location: AdoptionLocation;
  readonly #changes: Changes = new Map();
  readonly #pluginFolders: string[];

  constructor(private readonly given: AdoptionLocation) {
    const { tree } = given;
    const reader = new SourceFiles(tree.root);
    const locked = readLock(reader);
    this.#pluginFolders = locked.flatMap(({ name, format }) => (format ? `${packFolder(name)}/` : []));
    const edited = Snapshots.during(tree.root, (snapshots) =>
      locked.flatMap((pack) => collect(this.conflicts, () => editedCopy(tree, reader, snapshots, pack)) ?? []),
    );
    this.#note(changesFor(reader, locked, edited, this.conflicts));
    for (const { pack, edits } of edited)
      this.#carried.push(
        ...edits.map((path) => ({ path: `${packFolder(pack.name)}/${path}`, to: [patchPath(pack.name, path)] })),
      );
    this.location = {
      ...given,
      build: (options) => given.build({ ...options, pending: new Map([...this.#changes, ...(options.pending ?? [])]) }),
      plan: (disk, build, request) => {
        for (const [path, file] of this.#changes) if (!file) disk.remove(disk.openLink(path));
        return given.plan(disk, build, request);
      },
    };
  }

  /** A skill or a plugin is in its tool's format, so its files cannot take every key of a spec. */
  inPluginTerms = (edit: Edit): Edit => {
    if ("copy" in edit || !this.#pluginFolders.some((folder) => edit.to.startsWith(folder))) return edit;
    if ("lines" in edit && isMarkdownPath(edit.to)) return edit;
    if ("setting" in edit && edit.to.endsWith(".md")) {
      const setting = inDialect(edit.setting);
      if (setting) return { ...edit, setting };
    }
    const help = `Make the edit in that file, and revert it here. Then run \`agf adopt\` again.`;
    throw editConflict(edit.from, `agf cannot write this edit in the format of ${edit.to}`, undefined, help);
  };

  #note(changes: Changes): void {
    for (const [path, file] of changes) this.#changes.set(path, file);
  }

  /**
   * `writes` has the edits of outputs, and some may be for files of packs. This adds all changes of packs to it.
   */
  complete(edits: CarriedEdits, writes: SourceWrites): CarriedEdits {
    const reader = new SourceFiles(this.given.tree.root, new Map(this.#changes));
    const locked = readLock(reader);
    const patches = new Map<string, string>();
    const edited = locked.flatMap((pack): EditedPack[] => {
      const prefix = `${packFolder(pack.name)}/`;
      const own = [...writes].flatMap(([path, file]) =>
        path.startsWith(prefix) ? [[path.slice(prefix.length), file] as const] : [],
      );
      if (own.length > 0 && !pack.hash) {
        const message = `the lock has no hash of the pack \`${pack.name}\`, so its copy cannot be the base of a patch`;
        this.conflicts.push(editConflict(LOCK_FILE, message, undefined, "Run `agf packs install`.").diagnostic);
      }
      const intact = own.length > 0 && intactCopy(reader, pack);
      if (!intact) return [];
      for (const [path] of own) patches.set(prefix + path, patchPath(pack.name, path));
      return [{ pack, ...intact, files: new Map([...intact.copy, ...own]) }];
    });
    this.#note(changesFor(reader, locked, edited, this.conflicts));
    for (const [path, file] of this.#changes) if (file) writes.set(path, file);
    const carried = edits.carried.map(({ path, to }) => ({ path, to: to.map((file) => patches.get(file) ?? file) }));
    return { ...edits, carried: [...this.#carried, ...carried], conflicts: [...edits.conflicts, ...this.conflicts] };
  }
}
