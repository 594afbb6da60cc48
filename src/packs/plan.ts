/** Plans `packs add`, `install`, `update` and `remove`. The command shows the plan, and then applies or drops it. */
import { collect, type Diagnostic, error, hasErrors, Refusal, warning } from "../ir/diagnostic.ts";
import { LOCK_FILE, nounOf, packFolder } from "../ir/kinds.ts";
import type { Draft } from "../ir/source.ts";
import type { Pending } from "../source/files.ts";
import { SourceFiles } from "../source/files.ts";
import { Changeset } from "../store/changeset.ts";
import { asFileBytes } from "../store/content.ts";
import { projectDestination } from "../store/destination.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { foldName } from "../syntax/file-names.ts";
import { isJunk } from "../syntax/junk.ts";
import { wholeFile } from "../syntax/text.ts";
import { suggest } from "../syntax/words.ts";
import { notFetched, splitRef } from "./address.ts";
import { latestOf } from "./contents.ts";
import { assertOwnFolder, copyOf, noteCopy, noteIgnoreFile, possibleEdits } from "./copy.ts";
import { lockedVersion, removePatches, withEdits } from "./edits.ts";
import { fetchPack } from "./fetch.ts";
import { type Grant, grantsAmong, grantsOf, withEntry } from "./grants.ts";
import { hashOfPack, KEEP_EDIT, type PackFiles, type PackState, stateOf } from "./installed.ts";
import { isPackName, type Pack, plainPack, printLock, readLock } from "./lock.ts";
import { mergedLock } from "./lock-merge.ts";
import type { Preference } from "./merge.ts";
import { Snapshots } from "./snapshot.ts";

export type PackRequest =
  /** A pack with a `sha` is fetched at that commit. `replaces` notes the removal of what the packs replace. */
  | { action: "add"; packs: Pack[]; replaces?(disk: Changeset): void }
  /** For `update`, a name may end in `@ref`. No names means all packs. */
  | { action: "install" | "update" | "remove"; names: string[]; prefer?: Preference };

interface PackProject {
  root: string;
  /** What this command has fetched already. */
  snapshots?: Snapshots;
  /** Builds the project as if these files were on the disk. The driver imports this folder, so the caller passes it in. */
  build(pending: Pending): Promise<{ diagnostics: Diagnostic[]; drafts: Draft[] }>;
}

export interface PackFileChange {
  path: string;
  before?: Uint8Array;
  after?: Uint8Array;
}

export interface PackChange {
  /** `before` is absent for a new pack, and `after` for a removed one. */
  before?: Pack;
  after?: Pack;
  name: string;
  files: PackFileChange[];
  /** The files that the user must approve. */
  grants: Grant[];
  /** The files that the project's patches change. */
  patched: string[];
}

interface PackPlan {
  /** Holds the changes. They must not be applied if a diagnostic is an error. */
  disk: Changeset;
  changes: PackChange[];
  diagnostics: Diagnostic[];
  /** Whether to replace or remove a copy that may hold hand edits. */
  force: boolean;
  prefer?: Preference;
  /** The lock has a merge conflict, which the changes resolve. */
  isMerge?: boolean;
  snapshots: Snapshots;
}

function conflict(message: string, help: string): Refusal {
  return new Refusal(error("AGF057", wholeFile(""), message, help));
}

export function lockedNamed(locked: Pack[], name: string): Pack {
  const pack = locked.find((known) => known.name === name);
  if (pack) return pack;
  const names = locked.map((known) => known.name);
  throw conflict(`the project has no pack \`${name}\``, suggest(name, names, "`agf packs list` shows its packs."));
}

function checkNewName({ name }: Pack, locked: readonly Pack[]): void {
  if (!isPackName(name)) {
    throw conflict(`\`${name}\` cannot be a pack's name`, "Give `--name` a name of letters, digits, `-`, `_` and `.`.");
  }
  if (locked.some((known) => foldName(known.name) === foldName(name))) {
    const help = `\`agf packs update ${name}[@ref]\` moves it to another version, and \`--name\` adds a second pack.`;
    throw conflict(`the project already has a pack \`${name}\``, help);
  }
}

function differences(before: PackFiles, after: PackFiles): PackFileChange[] {
  return unique([...before.keys(), ...after.keys()])
    .sort()
    .flatMap((path) => {
      const [old, next] = [before.get(path), after.get(path)];
      const isSame = old && next && old.executable === next.executable && !Buffer.compare(old.content, next.content);
      return isSame ? [] : { path, before: old?.content, after: next?.content };
    });
}

/**
 * Plans to replace a pack's copy with `files`. Without `force`, it is an error if that could lose a hand edit.
 * Returns the files with such edits.
 */
function replaceCopy(plan: PackPlan, name: string, locked: Pack | undefined, files: PackFiles): Set<string> {
  const { disk, diagnostics, force, snapshots } = plan;
  const lockedFiles = () =>
    locked && collect([], () => fetchPack(disk.place.root, locked, locked.sha ?? locked.ref, snapshots).files);
  const unchanged = new Set(files.keys());
  for (const { path } of differences(copyOf(disk, name), files)) unchanged.delete(path);
  const lost = possibleEdits(disk, locked ?? { name }, lockedFiles).filter((path) => !unchanged.has(path));
  if (lost.length > 0 && !force) {
    const message = "these files may have been edited or added by hand, and would be replaced or removed";
    const help = `${KEEP_EDIT} \`--force\` drops it, and \`agf undo\` restores the files.`;
    diagnostics.push({ ...error("AGF204", wholeFile(`${packFolder(name)}/`), message, help), detail: lost.join("\n") });
  }
  noteCopy(disk, name, files, new Set(lost));
  return new Set(lost);
}

/** With `isPinned`, it installs exactly the locked content. That needs no approval: the person who locked it gave it. */
function planInstall(plan: PackPlan, before: Pack | undefined, wanted: Pack, isPinned: boolean): PackChange {
  const { disk, diagnostics } = plan;
  const { root } = disk.place;
  const fetched = fetchPack(root, wanted, wanted.sha ?? wanted.ref, plan.snapshots);
  diagnostics.push(...fetched.diagnostics);
  const { name } = wanted;
  const hash = hashOfPack(fetched.files);
  if (isPinned && wanted.hash && wanted.hash !== hash && !hasErrors(fetched.diagnostics)) {
    const help = `\`agf packs update ${name}\` shows its current content, and updates the lock file.`;
    throw notFetched(`\`${wanted.source}\` does not match the lock file's entry for \`${name}\``, help);
  }
  // The locked version was approved, so only what differs from it is shown, also where it is not installed.
  const hasSameEntry = JSON.stringify(before?.parts) === JSON.stringify(wanted.parts);
  const isApproved = isPinned || (hash === before?.hash && hasSameEntry);
  const locked = isApproved || !before ? undefined : lockedVersion(plan.snapshots, before);
  const { files: installed, patched } = withEdits(plan, name, fetched.files, locked);
  const after = { ...wanted, sha: fetched.sha, hash, files: fetched.taken, patched: patched.length > 0 };
  const [approved, offered] = [locked ? withEntry(locked, before) : new Map(), withEntry(fetched.files, after)];
  const unseen = isApproved ? [] : differences(approved, offered);
  const paths = unseen.map(({ path }) => path);
  const grants =
    paths.length > 0 ? grantsAmong(paths, grantsOf(root, approved, before), grantsOf(root, offered, after)) : [];
  const onDisk = differences(copyOf(disk, name), installed).filter(({ path }) => installed.has(path) || !isJunk(path));
  const lost = replaceCopy(plan, name, before, installed);
  const files = locked
    ? [...onDisk.filter(({ path }) => lost.has(path)), ...unseen]
    : [...onDisk, ...unseen.filter(({ path }) => grants.some((grant) => grant.path === path))];
  const shown = new Map(files.map((file) => [file.path, file]));
  return { name, before, after, files: [...shown.values()], grants, patched };
}

function changeOf(plan: PackPlan, action: "install" | "update" | "remove", word: string, locked: Pack[]): PackChange[] {
  const [name, ref] = action === "update" ? splitRef(word) : [word];
  const pack = lockedNamed(locked, name);
  if (action === "update") return [planInstall(plan, pack, latestOf(plan.snapshots, pack, ref), false)];
  if (action === "remove") {
    const files = differences(copyOf(plan.disk, name), new Map());
    replaceCopy(plan, name, pack, new Map());
    removePatches(plan, name);
    return [{ name, before: pack, files, grants: [], patched: [] }];
  }
  const isInstalled = pack.hash && stateOf(new SourceFiles(plan.disk.place.root), pack) === "installed";
  return isInstalled ? [] : [planInstall(plan, pack, pack, Boolean(pack.sha ?? pack.hash))];
}

/** Warns of pack specs that a later layer replaces. This is reported once, when the pack is added or updated. */
function replacements(drafts: Draft[], layers: string[]): Diagnostic[] {
  const shared = drafts.filter(({ layer }) => layer !== "local");
  const byName = groupBy(shared, ({ kind, name, document }) => `${kind}/${document.data.name ?? name}`);
  return [...byName.values()].flatMap((group) => {
    const [lost, winner] = [group.at(-2), group.at(-1)];
    if (!lost || !winner || lost.layer === winner.layer || !group.some(({ layer }) => layers.includes(layer)))
      return [];
    const message = `\`${winner.document.file.path}\` has the same name, and replaces this ${nounOf(lost.kind)}`;
    return warning("AGF057", wholeFile(lost.document.file.path), message, "To have both, rename one of them.");
  });
}

/** The diagnostics that a compile would give for the changed packs, without those for the rest of the project. */
async function problemsOf({ disk, changes }: PackPlan, build: PackProject["build"]): Promise<Diagnostic[]> {
  const pending = new Map(
    disk.changes().map(({ path, after }) => {
      const file = after?.type === "file" ? asFileBytes(after) : null;
      return [path, file];
    }),
  );
  const { diagnostics, drafts } = await build(pending);
  const names = changes.map(({ name }) => name);
  const isPackError = ({ at, severity }: Diagnostic): boolean =>
    severity === "error" && names.some((name) => at.file.path.startsWith(`${packFolder(name)}/`));
  const layers = names.map((name) => `pack:${name}`);
  return [...diagnostics.filter(isPackError), ...replacements(drafts, layers)];
}

/** Fetches what the request needs, and writes nothing in the project. */
export async function planPacks(project: PackProject, request: PackRequest, force = false): Promise<PackPlan> {
  const { root, snapshots, build } = project;
  const planWith = (given: Snapshots): PackPlan => planChanges(given, request, force);
  const plan = snapshots ? planWith(snapshots) : Snapshots.during(root, planWith);
  const isNew = (request.action === "add" || request.action === "update") && plan.changes.length > 0;
  if (isNew && !hasErrors(plan.diagnostics)) plan.diagnostics.push(...(await problemsOf(plan, build)));
  return plan;
}

function planChanges(snapshots: Snapshots, request: PackRequest, force: boolean): PackPlan {
  const { root } = snapshots;
  const place = projectDestination(root);
  const prefer = request.action === "add" ? undefined : request.prefer;
  const reader = new SourceFiles(root);
  const plan: PackPlan = {
    disk: new Changeset(place),
    changes: [],
    diagnostics: reader.diagnostics,
    force,
    snapshots,
    prefer,
  };
  const lockFile = plan.disk.open(LOCK_FILE);
  const merged = request.action === "install" ? mergedLock(reader) : undefined;
  const locked = merged ?? readLock(reader).map(plainPack);
  if (hasErrors(plan.diagnostics)) return plan;
  assertOwnFolder(plan.disk);

  if (request.action === "add") {
    request.replaces?.(plan.disk);
    for (const [index, pack] of request.packs.entries()) {
      collect(plan.diagnostics, () => {
        checkNewName(pack, [...locked, ...request.packs.slice(0, index)]);
        plan.changes.push(planInstall(plan, undefined, pack, false));
      });
    }
  } else {
    for (const word of request.names.length > 0 ? unique(request.names) : locked.map(({ name }) => name)) {
      plan.changes.push(...(collect(plan.diagnostics, () => changeOf(plan, request.action, word, locked)) ?? []));
    }
  }
  const byName = new Map<string, Pack | undefined>(locked.map((pack) => [pack.name, pack]));
  for (const { name, after } of plan.changes) byName.set(name, after);
  const packs = [...byName.values()].filter((pack) => pack !== undefined);
  plan.isMerge = merged !== undefined;
  if (plan.isMerge || printLock(packs) !== printLock(locked)) {
    if (packs.length > 0) plan.disk.write(lockFile, printLock(packs));
    else plan.disk.remove(lockFile);
  }
  noteIgnoreFile(plan.disk, packs.length > 0);

  const isChange = ({ files, before, after }: PackChange): boolean =>
    files.length > 0 || !before || !after || printLock([before]) !== printLock([after]);
  plan.changes = plan.changes.filter(isChange);
  return plan;
}

export function listPacks(root: string): { packs: (Pack & { state: PackState })[]; diagnostics: Diagnostic[] } {
  const reader = new SourceFiles(root);
  const withState = (pack: Pack) => ({ ...plainPack(pack), state: stateOf(reader, pack) });
  return { packs: readLock(reader).map(withState), diagnostics: reader.diagnostics };
}
