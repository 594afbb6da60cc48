/** Loads the source files into the IR. It collects every problem, and no problem stops it from reading the other files. */

import { type Diagnostic, error } from "../ir/diagnostic.ts";
import { nounOf, SOURCE_FOLDER, type SpecKind } from "../ir/kinds.ts";
import {
  type AnySpec,
  type Asset,
  allSpecs,
  byKind,
  type Draft,
  type ExistingFiles,
  type Item,
  lacks,
  type Segment,
  type Source,
} from "../ir/source.ts";
import type { Document } from "../syntax/document.ts";
import { foldName } from "../syntax/file-names.ts";
import { conflictOffset } from "../syntax/text.ts";
import { type Configuration, checkConfig, newerVersion, readConfig } from "./config.ts";
import { type Denial, type DeniedBy, deniedFiles, mentionsDenied, withoutDeniedLinks } from "./denied.ts";
import { type Pending, SourceFiles } from "./files.ts";
import { mayHaveAtWords } from "./imports.ts";
import { type Layer, readLayer } from "./layer.ts";
import { warnOfSharedNames } from "./mistakes.ts";
import { readPolicyFiles } from "./overlays.ts";
import { findPackages } from "./packages.ts";
import { linkedPathsOf } from "./relative-links.ts";
import { qualifiedName, rulesToQualify } from "./rule-names.ts";
import { buildSpec } from "./spec.ts";

export interface Loaded {
  source: Source;
  /** The parsed files, before their values were checked. */
  drafts: Draft[];
  diagnostics: Diagnostic[];
}

function mayHaveMarkers(body: string): boolean {
  return (body.includes("::") && /^[ \t\\]*::(?:target|end|parent)| ::end$/im.test(body)) || conflictOffset(body) >= 0;
}

async function bodyOf(
  files: SourceFiles,
  draft: Draft,
  { config }: Configuration,
  parent: Segment[] | undefined,
  deniedBy: DeniedBy,
): Promise<Segment[]> {
  const { body, bodyStart } = draft.document;
  if (parent && body.trim() === "") return parent;
  const imports = draft.kind === "instructions" || draft.kind === "rule" || draft.kind === "review";
  const isPrompt = draft.kind === "command" || draft.kind === "skill";
  // A tool attaches the files that a prompt mentions, so only the mention of a denied file has to change.
  const words = imports ? mayHaveAtWords(body) : isPrompt && body.includes("@") && mentionsDenied(body, deniedBy);
  if (!mayHaveMarkers(body) && !words) {
    return body === "" ? [] : [{ text: body, offset: bodyStart }];
  }
  const inline = draft.kind !== "instructions" || (config.sync?.["resolve-imports"] ?? "inline") === "inline";
  return (await import("./body.ts")).cutBody(files, draft, { words, imports, inline, parent, deniedBy });
}

function nameClash(first: AnySpec, second: AnySpec): Diagnostic {
  const noun = nounOf(second.kind);
  const message =
    first.name === second.name
      ? `two ${noun}s are named \`${second.name}\`: ${first.origin.file.path} and ${second.origin.file.path}`
      : `the ${noun}s \`${first.name}\` and \`${second.name}\` would be one file on macOS and Windows`;
  const related = [{ at: first.origin.locate(["name"]), note: "the other one" }];
  return { ...error("LINT003", second.origin.locate(["name"]), message, "Rename one of them."), related };
}

function mergeScripts(lower: readonly Asset[], upper: readonly Asset[]): Asset[] {
  return [...new Map([...lower, ...upper].map((script) => [script.path, script])).values()];
}

/** A key that is unique among the specs of one source. */
export function identityOf({ kind, name, scope }: Pick<Draft, "kind" | "name" | "scope">): string {
  // Two skills of one name in two packages of a monorepo do not conflict.
  return `${kind}/${kind === "skill" ? (scope ?? "") : ""}/${foldName(name)}`;
}

/**
 * A tool's own file was not written for agf, so a value that agf cannot translate does not stop the run. The item then
 * stays with the tools that load it. `found` are the diagnostics of checking it.
 */
function checkedInPlace<Some extends Item>(
  item: Some,
  found: Diagnostic[],
  { targets }: Configuration,
  files: SourceFiles,
): Some {
  const [problem] = found.filter(({ severity }) => severity === "error");
  if (!item.inPlace || !targets.some((id) => lacks(item, id))) return item;
  if (!problem) {
    // The other warnings are about the source's own keys, which a tool's file need not have.
    files.diagnostics.push(...found.filter(({ code }) => code !== "LINT007"));
    return item;
  }
  const message = `this ${nounOf(item.kind)} is not copied to other tools: ${problem.message}`;
  files.diagnostics.push({ ...problem, code: "AGF201", severity: "warning", message });
  return {
    ...item,
    inPlace: { ...item.inPlace, isNeverCopied: true, only: item.kind === "instructions" ? item.inPlace.only : [] },
  };
}

/** Checks drafts and makes them the IR. A later layer's spec replaces one of the same name, and takes its position. */
export async function assembleSource(
  files: SourceFiles,
  configuration: Configuration,
  layer: Layer,
  below?: Source,
  nativeDenials?: () => Denial[],
): Promise<Source> {
  const instructions: Item<"instructions">[] = [...(below?.instructions ?? [])];
  const byName = new Map((below ? allSpecs(below) : []).map((spec) => [identityOf(spec), spec]));
  const overlays = [...layer.overlays, ...readPolicyFiles(files, configuration)];
  const allOverlays = [...(below?.overlays ?? []), ...overlays];
  const deniedBy = deniedFiles(
    files.root,
    () => byName.values(),
    { ...configuration, overlays: allOverlays },
    nativeDenials,
  );
  const qualified = rulesToQualify(layer.drafts);
  // The specs that deny files come first, since the others must not bring those files in.
  const isLater = ({ kind }: Draft): number => Number(kind !== "settings" && kind !== "ignore");
  for (const draft of layer.drafts.toSorted((a, b) => isLater(a) - isLater(b))) {
    const { kind, name, document: origin, inPlace } = draft;
    const known = files.diagnostics.length;
    const checked = <Some extends Item>(item: Some): Some =>
      inPlace ? checkedInPlace({ ...item, inPlace }, files.diagnostics.splice(known), configuration, files) : item;
    const body = await bodyOf(files, draft, configuration, layer.parents?.get(draft), deniedBy);
    const linkedPaths = linkedPathsOf(files, draft, body);
    if (kind === "instructions") {
      instructions.push(checked({ kind, name, layer: draft.layer, origin, body, linkedPaths }));
      continue;
    }
    const spec = checked(buildSpec(files, draft as Draft<SpecKind>, body, configuration.targets));
    spec.assets = withoutDeniedLinks(files, spec.assets, deniedBy);
    const longName = draft.kind === "rule" ? qualifiedName(draft) : spec.name;
    // An upper layer names a rule of a lower one by the same folder and name.
    if (qualified.has(draft) || (below && byName.has(identityOf({ ...spec, name: longName })))) spec.name = longName;
    spec.linkedPaths = linkedPaths;
    const key = identityOf(spec);
    const other = byName.get(key);
    if (other && (other.layer === spec.layer || other.name !== spec.name))
      files.diagnostics.push(nameClash(other, spec));
    // A spec in the source folder outranks its hand-written twin, which stays for the tools that load it.
    if (other?.inPlace && !below)
      spec.inPlace ??= { path: origin.file.path, loadedBy: other.inPlace.loadedBy, borrowedBy: [], misreads: [] };
    byName.set(key, spec);
  }
  const specs = byKind(byName.values());
  if (!below) warnOfSharedNames(files, { specs, targets: configuration.targets });
  return {
    ...configuration,
    instructions,
    specs,
    scripts: mergeScripts(below?.scripts ?? [], withoutDeniedLinks(files, layer.scripts, deniedBy)),
    overlays,
    files: [...(below?.files ?? []), ...files.seen],
    direct: files.direct,
    existing: below?.existing,
  };
}

/** The items in the tools' own files. */
export interface PlaceLayer {
  drafts: Draft[];
  existing: ExistingFiles;
}

/** The specs of packs, with the files that their plugins name. */
export type PackLayer = Layer & Pick<Source, "pluginFiles" | "leftOut">;

export interface LoadOptions {
  /** File contents to use in place of those on the disk. */
  pending?: Pending;
  /** The documents of earlier loads, by path. This load adds to them. */
  parsed?: Map<string, Document>;
  /** Reads the layer under the project's, whose specs and scripts the project's replace. */
  readBelow?(files: SourceFiles): Promise<PackLayer>;
  /** Changes the config after it is checked. */
  configure?(configuration: Configuration): Configuration;
  /** Reads the config's `places`. Their items replace those of the layer below, and the project's replace theirs. */
  readPlaces?(files: SourceFiles, configuration: Configuration): Promise<PlaceLayer>;
  /** Reads what the files of these targets deny. */
  readDenials?(targets: string[]): Denial[];
}

/** `root` is a real path. */
export async function loadSource(
  root: string,
  { pending, parsed, configure, readBelow, readPlaces, readDenials }: LoadOptions = {},
): Promise<Loaded> {
  const files = new SourceFiles(root, pending, parsed);
  const written = checkConfig(readConfig(files), files.diagnostics);
  const configuration = configure?.(written) ?? written;
  const moved = { sources: configuration.config.sources, origin: configuration.configOrigin };
  const { packages, projects } = findPackages(files, configuration.config.sync?.unmanaged);
  const own = readLayer(files, {
    packages,
    layer: "project",
    folder: SOURCE_FOLDER,
    moved,
    links: configuration.config.links,
  });
  const { drafts = [], scripts = [], pluginFiles, leftOut } = (await readBelow?.(files)) ?? {};
  const placed = configuration.config.places?.length ? await readPlaces?.(files, configuration) : undefined;
  const layer = {
    ...own,
    drafts: [...drafts, ...(placed?.drafts ?? []), ...own.drafts],
    scripts: mergeScripts(scripts, own.scripts),
  };
  const source = await assembleSource(
    files,
    configuration,
    layer,
    undefined,
    () => readDenials?.(configuration.targets) ?? [],
  );
  Object.assign(source, { pluginFiles, leftOut, packages, subprojects: projects, existing: placed?.existing });
  const newer = newerVersion(configuration.configOrigin, "source");
  return { source, drafts: layer.drafts, diagnostics: newer ? [newer] : files.diagnostics };
}
