/** One try at adopting: merge, compile in memory, read the result back, and find what would be lost. */
import { ADAPTER_FOLDER } from "../emit/guards/adapter.ts";
import { MARKER } from "../emit/marker.ts";
import { hasErrors } from "../ir/diagnostic.ts";
import { allSpecs } from "../ir/source.ts";
import type { Claim } from "../plan/plan.ts";
import type { PlannedFile } from "../plan/states.ts";
import type { Build } from "../project/build.ts";
import { folderOf } from "../read/classify.ts";
import { generatorOf, unmark } from "../read/generated.ts";
import type { NativeItem } from "../read/item.ts";
import { Lines } from "../read/lines.ts";
import type { Merged } from "../read/merge/merged.ts";
import { isOwnLayer, keyOf } from "../read/merge/merged.ts";
import { isInNestedProject } from "../read/shared.ts";
import { stepsTo } from "../read/tree.ts";
import { Changeset } from "../store/changeset.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { commentsOfItem, commentsToCarry } from "./comments.ts";
import { writeRemedies } from "./cuts.ts";
import type { Attempt, Ground } from "./ground.ts";
import { merge } from "./merging.ts";
import {
  claimsOf,
  filesOf,
  linkedTwins,
  namingClaims,
  obstaclesTo,
  removeHusks,
  removeOriginals,
} from "./originals.ts";
import { fitPeerServers } from "./peers/native-servers.ts";
import { readBack } from "./read-back.ts";
import { refusedSpecs } from "./refusals.ts";
import type { Site } from "./site.ts";
import { SourceWriter } from "./writer.ts";

/** A file that says no more than its spec is not merged, but it may have comments that the spec lacks. */
function keepCommentsOfCopies({ start, redundant, leaving }: Ground, writer: SourceWriter): void {
  const specs = new Map(
    (start ? allSpecs(start.source) : [])
      .filter(isOwnLayer)
      .map((spec) => [keyOf({ ...spec, scope: spec.kind === "skill" ? spec.scope : undefined }), spec]),
  );
  for (const item of redundant.filter((copy) => copy.file.kind !== "instructions" && !leaving.has(copy))) {
    const spec =
      specs.get(keyOf(item)) ?? specs.get(keyOf({ ...item, kind: item.kind === "skill" ? "command" : item.kind }));
    if (spec) writer.addComments(spec.origin.file, commentsToCarry([commentsOfItem(item)]));
  }
}

function write(
  ground: Ground,
  merged: readonly Merged[],
): { writer: SourceWriter; specs: Attempt["specs"]; scripts: string[] } {
  const { site, start, targets } = ground;
  const { prefer, shareHooks } = ground.wishes;
  const writer = new SourceWriter(site, start?.source.config, ground.writes);
  const specs = new Map<string, Merged>();
  const scripts: string[] = [];
  for (const spec of merged.filter(
    ({ kind, body, data }) => body.trim() !== "" || (kind !== "instructions" && !(kind === "rule" && data.scope)),
  )) {
    const [model] = spec.from;
    const forAll = spec.from.some(({ target }) => target === prefer) || targets.every((tool) => tool === model?.target);
    // An instruction file is text from its first line on, so all of it is in the body.
    const comments = commentsToCarry(spec.from.filter(({ file }) => file.kind !== "instructions").map(commentsOfItem));
    const path = spec.base
      ? writer.extend({ ...spec, comments }, spec.base, forAll)
      : writer.add({ ...spec, comments, model: model?.original });
    if (path) specs.set(path, spec);
    if (spec.kind === "hook") scripts.push(...writer.addScripts(spec, shareHooks || spec.from.length > 1));
  }
  keepCommentsOfCopies(ground, writer);
  writer.unignore();
  return { writer, specs, scripts: unique(scripts) };
}

/** For a file that was not read, and that stands where an output goes. It may go if it says no more than the output. */
function mayReplace({ hasSource }: Site, { path, before, after }: PlannedFile, isListed: boolean): boolean {
  const text = before?.toString() ?? "";
  if (path.startsWith(ADAPTER_FOLDER)) return true;
  // A file that git ignores is personal, unless a compiler wrote it.
  if (!isListed && !(hasSource && (unmark(text).generator ?? generatorOf(text)))) return false;
  return new Lines([after?.toString() ?? ""]).missing(unmark(text).body.replace(MARKER, "")).length === 0;
}

/** The paths that are to be listed under `sync.unmanaged`: what is left alone, and stands where an output goes. */
function inTheWay(ground: Ground, { outputs }: Build, going: ReadonlySet<string>): string[] {
  const { project, leaving, ignoredOutputs } = ground;
  const leftSkills = project.files.filter(
    ({ kind, path, misplaced }) => kind === "skill" && !misplaced && leaving.hasFile(path),
  );
  const folders = new Set(leftSkills.map(folderOf));
  const skillOf = (path: string): string | undefined => stepsTo(path).find((step) => folders.has(step));
  const listed = new Set(project.tree.paths);
  const blocked = outputs.filter(
    ({ path, type }) =>
      !going.has(path) &&
      ((listed.has(path) && leaving.hasFile(path)) || (type === "file" && folders.size > 0 && skillOf(path))),
  );
  const remembered = leaving.all.filter(({ remembered, entry }) => remembered && !entry);
  const written = new Set(outputs.flatMap(({ path }) => [path, `${folderOf({ path })}/`]));
  const ignored = ignoredOutputs.kept.filter(({ path }) => written.has(path));
  return unique([...blocked, ...remembered, ...ignored].map(({ path }) => skillOf(path)?.concat("/") ?? path));
}

/** The outputs that would be new to this source, and that lie in the folder of another agf project. */
function inNestedProjects({ site, existing }: Ground, { outputs }: Build): string[] {
  const ours = new Set(existing?.plan.ledger.records.map(({ path }) => path));
  const paths = unique(outputs.map(({ path }) => path)).filter((path) => !ours.has(path) && !path.startsWith("."));
  return [...groupBy(paths, (path) => folderOf({ path }))].flatMap(([folder, own]) =>
    isInNestedProject(site.tree.root, folder) ? own : [],
  );
}

/** What is to become of the project, but for the outputs. */
interface Changes {
  writer: SourceWriter;
  /** The files that go, and the entries and files that are agf's from now on. */
  going: string[];
  claims: Claim[];
  /** The links that become copies. */
  unlinked: string[];
  unmanaged: string[];
}

function isIdle({ writer, going, claims }: Changes): boolean {
  return writer.writes.size + going.length + claims.length === 0;
}

function configure(
  { site, start, targets, formerTargets }: Ground,
  { writer, unmanaged }: Pick<Changes, "writer" | "unmanaged">,
): void {
  const ids = targets.map(({ id }) => id);
  const origin = site.hasSource ? start?.source.configOrigin : undefined;
  writer.configure(origin, ids.join() === formerTargets?.join() ? undefined : ids, unmanaged);
}

async function plan(
  ground: Ground,
  build: Build,
  changes: Changes,
): Promise<Pick<Attempt, "disk" | "removed" | "files" | "diagnostics">> {
  const { site, existing } = ground;
  const { writer, going, claims } = changes;
  configure(ground, changes);
  const disk = new Changeset(site.place);
  if (isIdle(changes) && existing?.plan.files.every(({ state }) => state !== "unowned"))
    return { disk, removed: [], files: [], diagnostics: [] };
  const removed = removeOriginals(disk, site.tree, unique(going), changes.unlinked);
  for (const [path, { content, executable }] of writer.writes) disk.write(disk.open(path), content, { executable });
  if (hasErrors(build.diagnostics)) return { disk, removed, files: [], diagnostics: build.diagnostics };
  const unmanaged = [...(build.source.config.sync?.unmanaged ?? []), ...changes.unmanaged];
  const { files, diagnostics } = await site.plan(disk, build, { claims, unmanaged });
  const written = new Set(build.outputs.map(({ path }) => path));
  const husks = removeHusks(disk, unique(claims.flatMap(({ path, at }) => (at && !written.has(path) ? path : []))));
  return { disk, removed: [...removed, ...husks], files, diagnostics: [...build.diagnostics, ...diagnostics] };
}

/** Nothing if it has left more alone or found a remedy for a cut, and must be made again. */
export async function attempt(ground: Ground): Promise<Attempt | undefined> {
  const { site, project, leaving, withheld, raised, targets } = ground;
  const { merged, notes } = merge(ground);
  const { writer, specs, scripts } = write(ground, merged);
  const isRefitted = fitPeerServers(ground, writer);
  const [leftBefore, remedies] = [leaving.size, withheld.size + raised.size];
  configure(ground, { writer, unmanaged: [] });
  // With nothing to add, the source is the one that has been built.
  const isBuilt =
    !isRefitted &&
    specs.size + scripts.length === 0 &&
    targets.map(({ id }) => id).join() === ground.formerTargets?.join();
  let build = isBuilt && ground.start ? ground.start : await site.build({ pending: writer.writes });
  for (const [{ from }, reason] of refusedSpecs(specs, build.diagnostics))
    for (const item of from) leaving.add(item, { reason });
  if (leaving.size > leftBefore) return undefined;
  if (remedies > 0) {
    writeRemedies(ground, build, writer);
    build = await site.build({ pending: writer.writes });
  }

  const isEnabled = ({ file }: NativeItem): boolean => file.targets.some((tool) => targets.includes(tool));
  const taken = [...ground.items, ...ground.redundant].filter((item) => !leaving.has(item) && isEnabled(item));
  const written = new Set(build.outputs.map(({ path }) => path));
  const obstacles = obstaclesTo(site.tree, taken.length + specs.size + ground.peerSpecs.size > 0 ? build.outputs : []);
  const going = [
    ...taken.flatMap((item) => filesOf(project.tree, item)),
    ...scripts.filter((path) => written.has(path)),
    ...ground.ignoredOutputs.replaced,
    ...obstacles.dead,
  ];
  const blocking = [
    ...obstacles.files.filter((path) => !going.includes(path)).map((path) => `${path}/`),
    ...obstacles.folders,
  ];
  // A copy of a file with a secret in it would be a new place for the secret.
  const secrets = new Set(leaving.all.flatMap(({ path, secret }) => (secret ? site.tree.real(path) : [])));
  const twins = taken.length > 0 ? linkedTwins(project, build.outputs) : [];
  const keptLinks = twins.filter((path) => secrets.has(site.tree.real(path)));
  const naming = namingClaims(project, targets, taken);
  for (const { path } of naming)
    notes.push({ path, text: "it no longer names another tool's instruction file, which would now load twice" });
  const earlier = [...(ground.existing?.ejected ?? []), ...(ground.edits?.claims ?? [])];
  const claims = [...earlier, ...claimsOf(taken), ...naming];
  const known = build.source.config.sync?.unmanaged ?? [];
  const replaced = new Set([...going, ...earlier.map(({ path }) => path)]);
  const unmanaged = [
    ...inTheWay(ground, build, replaced),
    ...inNestedProjects(ground, build),
    ...blocking,
    ...keptLinks,
  ].filter((path) => !known.includes(path));

  const changes = { writer, going, claims, unlinked: twins.filter((path) => !keptLinks.includes(path)), unmanaged };
  let planned = await plan(ground, build, changes);
  const unowned = planned.files.filter(({ state, entries }) => state === "unowned" && !entries);
  const listed = new Set(project.tree.paths);
  for (const file of unowned) (mayReplace(site, file, listed.has(file.path)) ? going : unmanaged).push(file.path);
  if (unowned.length > 0) planned = await plan(ground, build, changes);
  const isEmpty = isIdle(changes);
  const result = { ...planned, specs, taken, unmanaged, isEmpty, build, notes };
  // Hand edits alone take no original away, and put no new file before one.
  const isRisky =
    taken.length + ground.peerSpecs.size > 0 || targets.some(({ id }) => !ground.formerTargets?.includes(id));
  const losses = isRisky && !isEmpty && !hasErrors(result.diagnostics) ? readBack(ground, result) : [];
  if (leaving.size > leftBefore || withheld.size + raised.size > remedies) return undefined;
  if (unmanaged.length === 0 || isEmpty || hasErrors(result.diagnostics)) return { ...result, losses };
  // Only a build with the final config tells what the tools lack because a file is now unmanaged.
  const final = await site.build({ pending: writer.writes });
  const ofPlan = result.diagnostics.filter((diagnostic) => !build.diagnostics.includes(diagnostic));
  return { ...result, losses, build: final, diagnostics: [...final.diagnostics, ...ofPlan] };
}
