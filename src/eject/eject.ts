/** `agf eject`: hands the generated files over to the user, or removes them. */
import { posix } from "node:path";
import { couldProduce } from "../../targets/index.ts";
import { USERS } from "../../targets/users.ts";
import { findMarker, withoutMarker } from "../emit/marker.ts";
import { collect, type Diagnostic, hasErrors, warning } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { FileOutput, Output } from "../ir/output.ts";
import { findHome, spelledOut } from "../layers/home.ts";
import { withoutBlockMarkers } from "../plan/edit/block.ts";
import type { Plan, PlanOptions } from "../plan/plan.ts";
import { isPersonalRecord, type ManifestRecord, readRecords, writeRecords } from "../plan/records.ts";
import type { PlannedFile } from "../plan/states.ts";
import { type Build, type BuildOptions, build, hasNoSpecs } from "../project/build.ts";
import { carryOut, placeOf, planBuild } from "../project/compile.ts";
import { findHook, noteHook } from "../project/git-hook.ts";
import { Changeset } from "../store/changeset.ts";
import { asBuffer } from "../store/content.ts";
import { projectWorkspace } from "../store/workspace.ts";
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
  /** What is needed no more: the config, and last the source's folder. */
  source: string[];
  /** The outputs in which the user's own text names the source folder, as a hook that runs a script there does. */
  dependents: string[];
  /** The git hook that the check was taken out of. */
  unhooked?: string;
}

function names(output: Output, folder: string): boolean {
  if (output.type === "entry") return JSON.stringify(output.value).includes(folder);
  return output.type === "file" && asBuffer(output.content).includes(folder);
}

/** Beside a plan without markers, the markers would look like a part of each edit; so `compile` words the refusal. */
async function refusalOf(options: BuildOptions, own: Diagnostic[]): Promise<Diagnostic[]> {
  const built = await build(options);
  const { diagnostics } = await planBuild(new Changeset(placeOf(built)), built);
  return hasErrors(diagnostics) ? diagnostics : own;
}

const RULE_COMMENTS = /^<!-- rule: .+\/.+\.(?:mdc?|markdown) -->(?:\r?\n)+/gim;

function withoutMarkers(found: string, records: readonly ManifestRecord[]): string {
  const text = records.some(({ kind }) => kind === "block") ? withoutBlockMarkers(found) : found;
  // A file without a marker is a copy of the user's own file, and has no rule comments either.
  return findMarker(text) ? withoutMarker(text).replace(RULE_COMMENTS, "") : text;
}

/** Each recorded file that is still there, with its hand edits and without its markers. */
export function outputsFromDisk(disk: Changeset, records: readonly ManifestRecord[]): FileOutput[] {
  return [...groupBy(records, ({ path }) => path)].flatMap(([path, own]): FileOutput[] => {
    const found = collect([], () => disk.open(path))?.content;
    if (!found) return [];
    // Latin-1 gives every other byte back as it was.
    const content = Buffer.from(withoutMarkers(found.bytes.toString("latin1"), own), "latin1");
    const targets = unique(own.flatMap((record) => record.targets));
    return [{ type: "file", path, content, executable: (found.mode & 0o100) !== 0, targets, from: [] }];
  });
}

/** What the source cannot give stays as it is: another profile's files, and all files if there are no specs. */
function handOver(disk: Changeset, built: Build): { outputs: Output[] } & Pick<PlanOptions, "claims" | "keeps"> {
  const isBlank = hasNoSpecs(built);
  const stays = (record: ManifestRecord): boolean =>
    built.place
      ? isBlank || built.planning?.keeps?.(record) === true
      : isBlank && !isPersonalRecord(record) && couldProduce(record.path);
  const rewritten = new Set(built.outputs.flatMap(({ type, path }) => (type === "entry" ? [] : path)));
  const records = readRecords(disk).records.filter((record) => stays(record) && !rewritten.has(record.path));
  const kept = outputsFromDisk(disk, records);
  const paths = new Set(kept.map(({ path }) => path));
  return {
    outputs: [...built.outputs.filter(({ path }) => !paths.has(path)), ...kept],
    claims: kept.map(({ path }) => ({ path })),
    keeps: ({ path }) => paths.has(path),
  };
}

/** A record alone cannot make agf delete outside the tools' folders, so another profile's are kept for a run of its own. */
function keepOtherProfiles(disk: Changeset, { planning }: Build, { ledger }: Plan): Diagnostic[] {
  const isThere = ({ path }: ManifestRecord): boolean => collect([], () => disk.open(path))?.content !== undefined;
  const records = ledger.records.filter((record) => planning?.keeps?.(record) && isThere(record));
  const [first, ...rest] = unique(records.map(({ path }) => path));
  if (!first) return [];
  writeRecords(disk, readRecords(disk), records, 0);
  const ids = records.flatMap(({ targets }) => targets);
  const variables = unique(ids.flatMap((id) => Object.keys(USERS[id]?.user?.moves ?? {}))).map((name) => `\`${name}\``);
  const others = rest.length > 0 ? ` (and ${countOf(rest.length, "other")})` : "";
  const message = `this file${others} was written for another profile, so it stays, and so does its record`;
  const help = `Run \`agf eject --clean\` again, with ${listWords(variables, "or")} as it was for that profile.`;
  return [warning("AGF020", wholeFile(spelledOut(findHome(), first)), message, help)];
}

/** Hands the tools' files over to the user, or removes them. The source stays, and `undo` reverses either. */
export async function eject({ cwd, global, clean, dryRun, force }: EjectOptions): Promise<Ejected> {
  const built = await build({ cwd, global, markers: false });
  const folder = global ? findHome().folder : SOURCE_FOLDER;
  const source = [...(global ? [] : [built.source.configOrigin.file.path]), `${folder}/`];
  // Cleaning goes by the records, so it works on a source that no longer compiles.
  const errors = clean ? [] : built.diagnostics.filter(({ severity }) => severity === "error");
  if (hasErrors(errors)) return { files: [], diagnostics: errors, source, dependents: [] };

  const wanted = clean ? { source: built.source, place: built.place, planning: built.planning } : built;
  // The check would refuse the very commit that leaves agf.
  const hook = global ? undefined : collect([], () => findHook(built.root));
  const makePlan = async (disk: Changeset): Promise<Plan & Pick<Ejected, "unhooked" | "dependents">> => {
    const { outputs, ...sparing } = clean ? { outputs: [] } : handOver(disk, built);
    const overwrite = force ? (["edited", "unowned"] as const) : [];
    const planned = await planBuild(disk, { ...wanted, outputs }, { ...sparing, leaving: true, overwrite });
    if (clean && global) planned.diagnostics.push(...keepOtherProfiles(disk, built, planned));
    const dependents = unique(
      outputs.filter((output) => names(output, `${posix.basename(folder)}/`)).map(({ path }) => path),
    );
    const change = hook && collect([], () => noteHook(disk, hook, true));
    return { ...planned, dependents, unhooked: change?.action === "removed" ? change.path : undefined };
  };
  const place = hook ? projectWorkspace(built.root, [hook.file]) : placeOf(built);
  const planned = await (dryRun
    ? makePlan(new Changeset(place))
    : carryOut(place, clean ? "eject --clean" : "eject", makePlan));

  const isRefused = planned.diagnostics.some(({ code, severity }) => code === "AGF204" && severity === "error");
  const diagnostics = isRefused ? await refusalOf({ cwd, global }, planned.diagnostics) : planned.diagnostics;
  return { ...planned, diagnostics, source };
}
