/** `agf eject`: hands the generated files over to the user, or removes them. */
import { posix } from "node:path";
import { couldProduce } from "../../targets/index.ts";
import { USERS } from "../../targets/users.ts";
import { previewBuild, runBuild } from "../driver/index.ts";
import type { Build, RequestParts } from "../driver/mode.ts";
import { findMarker, withoutMarker } from "../emit/marker.ts";
import { findHook, noteHook } from "../git-hook/index.ts";
import { collect, type Diagnostic, hasErrors, warning } from "../ir/diagnostic.ts";
import { LOCK_FILE, SOURCE_FOLDER } from "../ir/kinds.ts";
import type { FileOutput, Output } from "../ir/output.ts";
import { findHome, spelledOut } from "../layers/home.ts";
import { withLinkCopies } from "../modes/checkout.ts";
import { build } from "../modes/index.ts";
import { hasNoSpecs } from "../modes/project.ts";
import { withoutBlockMarkers } from "../plan/edit/block.ts";
import type { Plan } from "../plan/plan.ts";
import { isPersonalRecord, type ManifestRecord, readRecords, writeRecords } from "../plan/records.ts";
import type { PlannedFile } from "../plan/states.ts";
import type { Changeset } from "../store/changeset.ts";
import { asBuffer } from "../store/content.ts";
import { projectDestination } from "../store/destination.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf, listWords } from "../syntax/words.ts";

export interface EjectOptions {
  cwd: string;
  global?: boolean;
  /** Remove what agf wrote, instead of leaving it without markers. */
  clean?: boolean;
  dryRun?: boolean;
  /** Overwrite hand edits. With `clean` they stay in any case. */
  force?: boolean;
}

export interface Ejected {
  files: PlannedFile[];
  diagnostics: Diagnostic[];
  /** What the user can now delete: the config, the pack lock, and then the source's folder. */
  source: string[];
  /** The outputs in which the user's own text names the source folder, as a hook that runs a script there does. */
  dependents: string[];
  /** Whether the tools' own files are sources. Those stay, whatever else is removed. */
  hasPlaces?: boolean;
  /** The git hook that the check was taken out of. */
  unhooked?: string;
}

function mentions(output: Output, folder: string): boolean {
  if (output.type === "entry") return JSON.stringify(output.value).includes(folder);
  return output.type === "file" && asBuffer(output.content).includes(folder);
}

const RULE_COMMENTS = /^<!-- rule: .+\/.+\.(?:mdc?|markdown) -->(?:\r?\n)+/gim;

function withoutMarkers(found: string, records: readonly ManifestRecord[]): string {
  const text = records.some(({ kind }) => kind === "block") ? withoutBlockMarkers(found) : found;
  // A file without a marker is a copy of the user's own file, and has no rule comments either.
  return findMarker(text) ? withoutMarker(text).replace(RULE_COMMENTS, "") : text;
}

/** Each recorded file that is still there, with its hand edits and without its markers. */
function outputsFromDisk(disk: Changeset, records: readonly ManifestRecord[]): FileOutput[] {
  return [...groupBy(records, ({ path }) => path)].flatMap(([path, own]): FileOutput[] => {
    const found = collect([], () => disk.open(path))?.content;
    if (!found) return [];
    // Latin-1 gives every other byte back as it was.
    const content = Buffer.from(withoutMarkers(found.bytes.toString("latin1"), own), "latin1");
    const targets = unique(own.flatMap((record) => record.targets));
    return [{ type: "file", path, content, executable: (found.mode & 0o100) !== 0, targets, from: [] }];
  });
}

/** A file that the source does not generate stays as it is: another profile's file, and every file if there are no specs. */
function handOver(disk: Changeset, built: Build): RequestParts {
  const isBlank = hasNoSpecs(built);
  const stays = (record: ManifestRecord): boolean =>
    built.place
      ? isBlank || built.request?.keeps?.(record) === true
      : isBlank && !isPersonalRecord(record) && couldProduce(record.path);
  const rewritten = new Set(built.outputs.flatMap(({ type, path }) => (type === "entry" ? [] : path)));
  const records = readRecords(disk).records.filter((record) => stays(record) && !rewritten.has(record.path));
  const kept = outputsFromDisk(disk, records);
  const paths = new Set(kept.map(({ path }) => path));
  return {
    wanted: { outputs: [...built.outputs.filter(({ path }) => !paths.has(path)), ...kept] },
    known: { claims: kept.map(({ path }) => ({ path })) },
    keeps: ({ path }) => paths.has(path),
  };
}

/** A record cannot make agf delete outside the tools' folders, so another profile's records are kept for a later run. */
function keepOtherProfiles(disk: Changeset, { request }: Build, { ledger }: Plan): Diagnostic[] {
  const isThere = ({ path }: ManifestRecord): boolean => collect([], () => disk.open(path))?.content !== undefined;
  const records = ledger.records.filter((record) => request?.keeps?.(record) && isThere(record));
  const [first, ...rest] = unique(records.map(({ path }) => path));
  if (!first) return [];
  writeRecords(disk, readRecords(disk), records, 0);
  const ids = records.flatMap(({ targets }) => targets);
  const variables = unique(ids.flatMap((id) => Object.keys(USERS[id]?.user?.moves ?? {}))).map((name) => `\`${name}\``);
  const others = rest.length > 0 ? ` (and ${countOf(rest.length, "other")})` : "";
  const message = `this file${others} was written for another profile, so agf keeps it and its record`;
  const help = `Run \`agf eject --clean\` again, with ${listWords(variables, "or")} set as it was for that profile.`;
  return [warning("AGF020", wholeFile(spelledOut(findHome(), first)), message, help)];
}

/** Hands the tools' files over to the user, or removes them. The source stays, and `undo` reverses either. */
export async function eject({ cwd, global, clean, dryRun, force }: EjectOptions): Promise<Ejected> {
  const built = await build({ cwd, global, markers: false });
  const folder = global ? findHome().folder : SOURCE_FOLDER;
  const lock = built.drafts.some(({ layer }) => layer.startsWith("pack:")) ? [LOCK_FILE] : [];
  const source = [...(global ? [] : [built.source.configOrigin.file.path, ...lock]), `${folder}/`];
  // Cleaning needs only the records, so it works on a source that no longer compiles.
  const errors = clean ? [] : built.diagnostics.filter(({ severity }) => severity === "error");
  if (hasErrors(errors)) return { files: [], diagnostics: errors, source, dependents: [] };

  // The hook's check would refuse the commit that removes agf.
  const hook = global ? undefined : collect([], () => findHook(built.root));
  const wanted = clean ? { ...built, outputs: [], personal: undefined, excluded: undefined } : built;
  let [dependents, unhooked]: [string[], string?] = [[]];
  const { files, diagnostics } = await runBuild(
    { ...wanted, diagnostics: [] },
    {
      command: clean ? "eject --clean" : "eject",
      // All targets, whatever the local config selects.
      target: [],
      dryRun,
      place: hook && projectDestination(built.root, hook.writable),
      request(disk) {
        const parts = clean ? {} : handOver(disk, built);
        const naming = parts.wanted?.outputs?.filter((output) => mentions(output, `${posix.basename(folder)}/`));
        dependents = unique((naming ?? []).map(({ path }) => path));
        return { ...parts, goal: "eject", scope: { overwrite: force ? "all" : undefined } };
      },
      afterPlan(disk, plan) {
        if (clean && global) plan.diagnostics.push(...keepOtherProfiles(disk, built, plan));
        const change = hook && collect([], () => noteHook(disk, hook, true));
        unhooked = change?.action === "removed" ? change.path : undefined;
      },
    },
  );
  if (!(global || dryRun || hasErrors(diagnostics)))
    diagnostics.push(...((await withLinkCopies(built.root, (code, at) => code.ejectCopies(at, built.root))) ?? []));
  const result = { files, diagnostics, source, dependents, hasPlaces: built.places !== undefined, unhooked };
  if (!diagnostics.some(({ code, severity }) => code === "AGF204" && severity === "error")) return result;
  // Compared with outputs that have no markers, each marker would look like a part of the hand edit.
  const compiled = await previewBuild(await build({ cwd, global }));
  return hasErrors(compiled.diagnostics) ? { ...result, diagnostics: compiled.diagnostics } : result;
}
