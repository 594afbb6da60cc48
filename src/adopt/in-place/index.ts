/**
 * Plans an adoption that moves nothing: a config that names the hand-written places, and the files that tools lack.
 *
 * Each round compiles in memory and compares what the tools load. A round that finds a problem holds back its cause,
 * and the next round starts again with that decision.
 */
import { tracksAnyLink } from "../../disk/git.ts";
import type { Build } from "../../driver/mode.ts";
import { ADAPTER } from "../../emit/guards/adapter.ts";
import type { Target } from "../../emit/target.ts";
import type { Place } from "../../ir/config.ts";
import { type Diagnostic, hasErrors } from "../../ir/diagnostic.ts";
import { allSpecs, type Spec } from "../../ir/source.ts";
import { PlaceList } from "../../places/config.ts";
import { brokenLinks, unreadableFiles } from "../../read/broken.ts";
import type { NativeItem } from "../../read/item.ts";
import { loadsOf } from "../../read/loads.ts";
import { stepsTo } from "../../read/tree.ts";
import { Changeset } from "../../store/changeset.ts";
import { unique } from "../../syntax/data.ts";
import { unmanagedMatcher } from "../../syntax/globs.ts";
import { LeftAlone } from "../left-alone.ts";
import type { Loss } from "../losses.ts";
import { plannedProject, sharedFiles } from "../planned.ts";
import { type SourceWrites, writeText } from "../spec-file.ts";
import { type Adoption, emptyAdoption } from "../summary.ts";
import { handWrittenItems } from "../survey.ts";
import { SourceWriter } from "../writer.ts";
import { configText } from "./config.ts";
import { rankPlaces } from "./places.ts";
import { removalsOf, versionsToReplace } from "./prefer.ts";
import { causesOf, type Loaded, lossesOf, rulesTooLarge } from "./proof.ts";
import type { Decisions, HeldBack, InPlaceInput, InPlaceResult, Surveyed } from "./round.ts";
import { summarizeInPlace } from "./summary.ts";

/** The syntax errors and broken links in what would become a source. */
function findBroken({ project, reading, existing, generated }: InPlaceInput): Diagnostic[] {
  const isUnmanaged = unmanagedMatcher(existing?.build.source.config.sync?.unmanaged);
  const recorded = new Set(existing?.plan.ledger.records.map(({ path }) => path));
  const files = sharedFiles(project).files.filter(
    (file) =>
      !file.misplaced &&
      !file.example &&
      !generated.hasFile(file) &&
      file.targets.some((tool) => reading.includes(tool)),
  );
  const links = brokenLinks(project.tree, reading).filter(({ at }) => !recorded.has(at.file.path));
  const found = new Map(
    [...unreadableFiles(project, files), ...links].map((problem) => [problem.at.file.path, problem]),
  );
  return [...found].flatMap(([path, problem]) => (isUnmanaged(path) ? [] : problem));
}

function surveyPlaces(input: InPlaceInput): Surveyed {
  const { project, existing } = input;
  const source = existing?.build.source;
  const left = new LeftAlone(project.tree);
  const named = new PlaceList(project, source?.config.places ?? []);
  const carried = new Set(input.edits?.taken.map(keyOfItem));
  const items = handWrittenItems({ ...input, source }, left).filter((item) => !carried.has(keyOfItem(item)));
  const shared = sharedFiles(project);
  const loaded = new Map<Target, Loaded>();
  return {
    ...input,
    left,
    named,
    newItems: items.filter((item) => named.of(item.file).length === 0 && item.generator !== "agf"),
    makesLinks: !source?.config.places && source?.config.links === undefined && tracksAnyLink(project.tree.root),
    before(tool) {
      if (!loaded.has(tool)) loaded.set(tool, { project: shared, loads: loadsOf(shared, tool) });
      return loaded.get(tool) as Loaded;
    },
  };
}

function keyOfItem({ file, name }: NativeItem): string {
  return `${file.path}\n${name}`;
}

function newPlaces({ project, newItems, location, targets, options }: Surveyed, { replaced }: Decisions): string[] {
  const gone = new Set(replaced?.map(keyOfItem));
  const files = unique(newItems.filter((item) => !gone.has(keyOfItem(item))).map(({ file }) => file));
  return rankPlaces(project, files, { tools: location.targets, targets, prefer: options.prefer });
}

/** The pending writes, with the config that these decisions give. */
function withConfig(input: Surveyed, decisions: Decisions, writes: SourceWrites, twins: string[][]): SourceWrites {
  const { location, existing, targets, formerTargets, options } = input;
  const { config = {}, configOrigin } = existing?.build.source ?? {};
  const ids = targets.map(({ id }) => id);
  const limits = decisions.heldBack.map(({ path, targets }): Place => ({ path, targets }));
  const places = [...newPlaces(input, decisions).map((path) => ({ path })), ...limits];
  const text = configText(configOrigin, config, {
    targets: ids.join() === formerTargets?.join() ? undefined : ids,
    places,
    twins,
    unmanaged: decisions.unmanaged,
    links: input.makesLinks && places.length > 0,
    shareHooks: options.shareHooks,
  });
  const writer = new SourceWriter(location, config, writes);
  if (configOrigin?.file.text.trim()) writer.rewrite(configOrigin.file, text);
  else writeText(writer.writes, location.configFile, text);
  return writer.writes;
}

/** Whether this run decides who gets the source at `path`. What the config named before is the user's decision. */
function isNewPlace({ project, named }: Surveyed, path: string): boolean {
  return project.at(path).every((file) => named.of(file).length === 0);
}

/** Why a source is held back. `targets` are the tools that may gain it all the same. */
type Cause = Omit<HeldBack, "targets"> & Partial<HeldBack>;

/** Keeps these sources from the tools that would gain them by this run. Returns nothing if that changes nothing. */
function holdBack(
  input: Surveyed,
  decisions: Decisions,
  { source, places }: Build,
  causes: readonly Cause[],
): Decisions | undefined {
  const inPlace = new Set([...source.instructions, ...allSpecs(source)].flatMap(({ inPlace }) => inPlace?.path ?? []));
  const held = new Map(decisions.heldBack.map((one) => [one.path, one]));
  const former = input.formerTargets ?? [];
  const { tree } = input.project;
  // If only one version were held back, the next would be shared in its place.
  const versions = new Map(
    places?.versions.flatMap(({ copies }) => {
      const paths = copies.flatMap(({ file, entries }) => (entries.length > 0 ? [] : tree.real(file.path)));
      return paths.map((path) => [path, paths] as const);
    }),
  );
  const withTwins = causes
    .map((cause) => ({ ...cause, path: tree.real(cause.path) }))
    .filter(({ path }) => inPlace.has(path))
    .flatMap((cause) => (versions.get(cause.path) ?? [cause.path]).map((path) => ({ ...cause, path })));
  for (const cause of withTwins) {
    const isNew = isNewPlace(input, cause.path);
    if (held.has(cause.path) || (!isNew && former.length === input.targets.length)) continue;
    held.set(cause.path, { ...cause, targets: unique([...(isNew ? [] : former), ...(cause.targets ?? [])]) });
  }
  return held.size > decisions.heldBack.length ? { ...decisions, heldBack: [...held.values()] } : undefined;
}

/** A file that its own tool loads may still be one that no spec can hold. It then stays with that tool. */
function withoutInvalid(input: Surveyed, decisions: Decisions, build: Build): Decisions | undefined {
  const invalid = build.diagnostics.flatMap((diagnostic) => {
    const { severity, at, related = [] } = diagnostic;
    const path = [at, ...related.map((other) => other.at)]
      .map(({ file }) => file.path)
      .find((own) => input.project.at(own).length > 0 && isNewPlace(input, own));
    return severity === "error" && path ? { path, reason: { code: "invalid-spec" as const, diagnostic } } : [];
  });
  const unmanaged = unique([...decisions.unmanaged, ...invalid.map(({ path }) => path)]);
  const more = unmanaged.length > decisions.unmanaged.length ? { ...decisions, unmanaged } : undefined;
  return holdBack(input, decisions, build, invalid) ?? more;
}

/**
 * Many ignore lists only keep a tool's index small. That is too little reason to add the adapter, which a reviewer must
 * read and which runs before each tool call. So if nothing else needs it, the lists go to the tools that need none.
 */
function withoutAdapter(input: Surveyed, decisions: Decisions, build: Build): Decisions | undefined {
  const adapter = build.outputs.find(({ path }) => path === ADAPTER);
  if (!adapter || input.options.shareHooks || input.location.tree.has(ADAPTER)) return undefined;
  const lists = new Set(build.source.specs.ignore.flatMap(({ inPlace, origin }) => (inPlace ? origin.file.path : [])));
  if (!adapter.from.every(({ path }) => lists.has(path))) return undefined;
  const targets = input.targets.flatMap(({ id }) => (adapter.targets.includes(id) ? [] : id));
  const tools = input.targets.filter(({ id }) => adapter.targets.includes(id));
  const causes = adapter.from.map(({ path }): Cause => ({ path, targets, reason: { code: "needs-adapter", tools } }));
  return holdBack(input, decisions, build, causes);
}

/** Compares what each target loads before and after. Returns other decisions if they would prevent a loss or a growth. */
function prove(input: Surveyed, result: InPlaceResult): InPlaceResult | { retry: Decisions } {
  const { location, targets, formerTargets, edits } = input;
  const { build, decisions, disk } = result;
  const project = plannedProject(location, result);
  const changed = new Set(disk.changes().map(({ path }) => path));
  const [replaced, edited] = [decisions.replaced ?? [], new Set(edits?.carried.flatMap(({ to }) => to))];
  const dropped = new Set(replaced.map(keyOfItem));
  const isExempt = (item: NativeItem): boolean =>
    input.generated.has(item) || edited.has(location.tree.real(item.file.path));
  const isDropped = ({ load: { item, via } }: Loss): boolean =>
    dropped.has(`${location.tree.real(item.file.path)}\n${item.name}`) ||
    replaced.some(({ file }) => file.path === via);
  const causes: Cause[] = [];
  const losses: Loss[] = [];
  for (const tool of targets) {
    const states: [Loaded, Loaded] = [input.before(tool), { project, loads: loadsOf(project, tool) }];
    const isNew = ({ inPlace }: Spec): boolean =>
      !!inPlace && (isNewPlace(input, inPlace.path) || !formerTargets?.includes(tool.id));
    for (const { origin } of rulesTooLarge(tool, states, build, build.source.specs.rule.filter(isNew)))
      causes.push({ path: origin.file.path, reason: { code: "multiplies-start-up" } });
    for (const loss of lossesOf(tool, states, changed, isExempt)) {
      // A version that `--prefer` drops may differ from the one that replaces it, but one of them must arrive.
      if (isDropped(loss) && loss.lost.code !== "item") continue;
      losses.push(loss);
      for (const path of causesOf(loss, states[1], build)) causes.push({ path, reason: { code: "causes-loss", loss } });
    }
  }
  const needed = new Set(losses.filter(isDropped).map(({ load }) => load.item.name));
  const fewer = replaced.filter(({ name }) => !needed.has(name));
  if (fewer.length < replaced.length) return { retry: { ...decisions, replaced: fewer } };
  const retry = holdBack(input, decisions, build, causes);
  return retry ? { retry } : { ...result, losses, after: project };
}

async function runRound(input: Surveyed, decisions: Decisions): Promise<InPlaceResult | { retry: Decisions }> {
  const { location, existing, options, formerTargets, edits } = input;

  // 1. Compile with the new config, the hand edits, and without the versions that `--prefer` replaces.
  const removals = removalsOf(location.tree, decisions.replaced ?? [], input.writes);
  const sourceWrites = new Map([...input.writes, ...removals.writes]);
  const writes = withConfig(input, decisions, sourceWrites, []);
  const pending = new Map([...writes, ...removals.paths.map((path) => [path, null] as const)]);
  const build = existing && pending.size === 0 ? existing.build : await location.build({ pending });
  const disk = new Changeset(location.workspace);
  const places = newPlaces(input, decisions);
  const base = { build, disk, decisions, places, removed: removals.paths, files: [], losses: [], isEmpty: false };
  if (hasErrors(build.diagnostics)) {
    const retry = withoutInvalid(input, decisions, build);
    return retry ? { retry } : { ...base, diagnostics: build.diagnostics };
  }
  const lighter = withoutAdapter(input, decisions, build);
  if (lighter) return { retry: lighter };
  if (options.prefer && !decisions.replaced && build.places)
    return { retry: { ...decisions, replaced: versionsToReplace(build.places, options.prefer) } };

  // 2. Plan the changes to the disk. Equal copies are recorded when their place is first named.
  const isNewTwin = (name: string): boolean =>
    places.some((place) => stepsTo(name.replace(/#.*/, "")).some((step) => `/${step}`.endsWith(`/${place}`)));
  const twins = places.length > 0 ? (build.places?.equalTwins.filter((names) => names.some(isNewTwin)) ?? []) : [];
  for (const path of removals.paths) disk.remove(disk.openLink(path));
  for (const [path, { content, executable }] of withConfig(input, decisions, sourceWrites, twins))
    disk.write(disk.open(path), content, { executable });
  const claims = [...(existing?.ejected ?? []), ...(edits?.claims ?? [])];
  const isEmpty = pending.size + claims.length === 0;
  const { files, diagnostics } =
    existing && isEmpty ? existing.plan : await location.plan(disk, build, { known: { claims } });

  // 3. A file that is no source, such as one that git ignores, may be where an output would go.
  const blocked = files.flatMap(({ path, state, entries }) => (state === "unowned" && !entries ? path : []));
  const unmanaged = unique([...decisions.unmanaged, ...blocked]);
  if (unmanaged.length > decisions.unmanaged.length) return { retry: { ...decisions, unmanaged } };

  // 4. A link may join two tools' folders, in which one item would need two different files.
  const joined = new Set(diagnostics.flatMap(({ code, at }) => (code === "AGF032" ? at.file.path : [])));
  const clashes = build.outputs.flatMap(({ path, from }) =>
    joined.has(path) ? from.map((part) => ({ path: part.path, reason: { code: "joined-by-link" as const } })) : [],
  );
  const withoutClashes = clashes.length > 0 && holdBack(input, decisions, build, clashes);
  if (withoutClashes) return { retry: withoutClashes };

  // 5. Hand edits alone need no proof: they add no file that could hide one.
  const result = { ...base, files, isEmpty, diagnostics: [...build.diagnostics, ...diagnostics] };
  const addsTarget = input.targets.length !== formerTargets?.length;
  const mayLose = addsTarget || places.length + removals.paths.length + removals.writes.size > 0;
  return mayLose && !hasErrors(diagnostics) ? prove(input, result) : result;
}

/** Works out the whole change, and writes nothing. */
export async function planInPlace(given: InPlaceInput): Promise<Adoption> {
  const broken = findBroken(given);
  if (broken.length > 0) return emptyAdoption(given.location, broken);
  const input = surveyPlaces(given);
  // Each retry holds back one more file, or replaces fewer. Both are finite, so the loop ends.
  let round = await runRound(input, { heldBack: [], unmanaged: [] });
  while ("retry" in round) round = await runRound(input, round.retry);
  return summarizeInPlace(input, round);
}
