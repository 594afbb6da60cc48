/** The IR: what the source says, as plain data. Every value can name its file and position through its `origin`. */
import { type Fields, groupBy } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import type { Config } from "./config.ts";
import type { SpecFields } from "./fields.ts";
import { type ItemKind, type SpecKind, specKinds } from "./kinds.ts";

/** A run of a Markdown body that one set of targets gets. */
export interface Segment {
  text: string;
  /** Where it starts in the spec's file. For imported text, where the import is. */
  offset: number;
  /** The targets that its fence names. Absent outside a fence. */
  only?: string[];
  /** `text` with each `@word` in backticks, if it has any: some tools take one for an import, and delete it. */
  quoted?: string;
  /** Set on text that an `@path` brought in: the file, from the project root. */
  imported?: string;
  /** Set where `sync.resolve-imports` keeps an import's line in place of the file's text. */
  reference?: true;
}

/** A file that is copied as it is. */
export interface Asset {
  /** Relative to the skill's folder, to `scripts/` or to `overlays/`. */
  path: string;
  /** Where it was read, from the project root. */
  source: string;
  content: Uint8Array;
  executable: boolean;
  /** Set if `content` is read only on first use, so that a link costs no reading. It changes whenever the file does. */
  stamp?: string;
}

/** A file of an installed plugin that some of its specs name. Its `path` is that of its copy, from the project root. */
export interface PluginFile extends Asset {
  /** The files of those specs. It is written only while one of them goes to some tool. */
  namedBy: string[];
}

/** A part of an installed plugin that does not arrive, such as a language server. It is a gap of the tools. */
export interface LeftOutPart {
  pack: string;
  /** The file or folder that has it. */
  path: string;
  /** As in a diagnostic. */
  message: string;
  help: string;
  /** The one tool that does get it. */
  except?: string;
}

/** The layer of the items that are read from the tools' own files. */
export const PLACE_LAYER = "place";

/** What a tool gets wrong in a hand-written file that it loads. */
export interface Misread {
  target: string;
  feature: string;
  subject?: string;
  loss: string;
  help: string;
}

/** What is known of an item whose source is a tool's own file. */
export interface InPlace {
  /** That file, with links resolved. */
  path: string;
  /** The files that hold a version of this item, that one among them. */
  copies?: string[];
  /** The tools that load this item, or a hand-written twin of it. They get no output. */
  loadedBy: string[];
  /** Those of them that load this very file, though it is not theirs alone. */
  borrowedBy: string[];
  /** The only tools that it may be given to, if it is limited. */
  only?: string[];
  /** It is the instruction file of a subfolder, and counts as a rule for that folder. */
  isFolderFile?: true;
  /** It holds a secret, for example. A tool may still be led to the file. */
  isNeverCopied?: true;
  misreads: Misread[];
}

/** A hand-written instruction file in the project's root. */
export interface ExistingInstructions {
  path: string;
  real: string;
  /** As it is on the disk, but without agf's block. */
  text: string;
  loadedBy: string[];
  /** Another program writes it, so agf adds no block. */
  isManaged: boolean;
}

/** The hand-written files in a project's places. */
export interface ExistingFiles {
  /** The files that no output may replace. */
  whole: string[];
  /** The files that may hold agf's entries or block too. */
  shared: string[];
  instructions: ExistingInstructions[];
  /** Where each of the user's links in the tools' folders leads. */
  links: Record<string, string>;
  /** The targets that load the root's `AGENTS.md`, or would if it existed. */
  commonReaders: string[];
  /** The targets whose hand-written settings list the names of instruction files. */
  withOwnNames: string[];
  /** The targets that have a hand-written file of their own, which shows that the team uses them. */
  inUse: string[];
}

/**
 * An item as it was found, before its values are checked. The source loader makes these from spec files, and the
 * readers from native files, with `document.data` in the source's own vocabulary.
 */
export interface Draft<Kind extends ItemKind = ItemKind> {
  kind: Kind;
  /** The name to use if `document.data` has none: the file's stem, or a skill's folder. */
  name: string;
  /** `project`, `local`, `pack:<name>`, `global` or `global-local`; for a native file, its tool's id. */
  layer: string;
  document: Document;
  /** For a kind that can have a scope: the folders between the kind's folder and the spec's file. */
  subfolder?: string;
  /** The project folder that the file's location limits it to. */
  scope?: string;
  /** The package whose own source has it. Its `scope` and its patterns start at that folder. */
  package?: string;
  assets: Asset[];
  inPlace?: InPlace;
}

export interface Item<Kind extends ItemKind = ItemKind> {
  kind: Kind;
  name: string;
  layer: string;
  origin: Document;
  body: Segment[];
  /** What the relative links in the body lead to, from the project root, by their targets as they are written. */
  linkedPaths?: Record<string, string>;
  inPlace?: InPlace;
}

export interface Spec<Kind extends SpecKind = SpecKind> extends Item<Kind> {
  /** The targets that it is limited to, if it is. */
  only?: string[];
  except: string[];
  fields: SpecFields<Kind>;
  /** Top-level keys that agf does not know. They pass through where a tool has or tolerates them. */
  extra: Fields;
  /** The `x-<target>` blocks, by target id. Keys that are fields of the kind have been checked like those. */
  native: Record<string, Fields>;
  scope?: string;
  /** The package whose own source has it. */
  package?: string;
  assets: Asset[];
}

export type AnySpec = { [Kind in SpecKind]: Spec<Kind> }[SpecKind];

/** A file under `overlays/`. A JSON, TOML or YAML file that a target merges has a `document`; the rest are copied. */
export interface Overlay extends Asset {
  document?: Document;
}

export interface Source {
  config: Config;
  configOrigin: Document;
  /** The enabled targets' ids, in the registry's order. */
  targets: string[];
  instructions: Item<"instructions">[];
  /** In load order. Specs with `disabled: true` are here too; `goesTo` leaves them out. */
  specs: { [Kind in SpecKind]: Spec<Kind>[] };
  /** In the local layer's part of a source: the servers that the tools get from the team's files. */
  teamServers?: Spec<"mcp">[];
  scripts: Asset[];
  pluginFiles?: PluginFile[];
  leftOut?: LeftOutPart[];
  overlays: Overlay[];
  /** The folders whose own `.agnostic-ai/` is a part of this source. */
  packages?: string[];
  /** The folders that are projects of their own. */
  subprojects?: string[];
  /** Every file that was read to make this, from the project root. None of them may be an output. */
  files: string[];
  /** The `files` that are known not to be reached through a link. */
  direct?: ReadonlySet<string>;
  /** Set in a project with places. */
  existing?: ExistingFiles;
}

export function allSpecs(source: Source): AnySpec[] {
  return Object.values(source.specs).flat();
}

/** The servers that a subagent or a hook may name. If two have the same name, the later one wins. */
export function serversOf({ specs, teamServers = [] }: Source): Spec<"mcp">[] {
  return [...teamServers, ...specs.mcp];
}

/** Puts specs under their kinds, in order. */
export function byKind(specs: Iterable<AnySpec>): Source["specs"] {
  const groups = groupBy(specs, ({ kind }) => kind);
  return Object.fromEntries(specKinds.map((kind) => [kind, groups.get(kind) ?? []])) as Source["specs"];
}

/** Whether this spec is enabled for this target. */
export function goesTo(
  spec: Pick<Spec, "only" | "except" | "native" | "inPlace"> & { fields: { disabled?: boolean } },
  target: string,
): boolean {
  const disabled = spec.native[target]?.disabled ?? spec.fields.disabled;
  const isInReach = hasInPlace(spec, target) || lacks(spec, target);
  return !disabled && isInReach && !spec.except.includes(target) && (spec.only?.includes(target) ?? true);
}

/** Whether a tool loads this item from a hand-written file. */
export function hasInPlace({ inPlace }: Pick<Item, "inPlace">, target: string): boolean {
  return inPlace?.loadedBy.includes(target) === true;
}

/** Whether a tool does not load this item by itself, and its place lets agf give it to that tool. */
export function lacks({ inPlace }: Pick<Item, "inPlace">, target: string): boolean {
  return !inPlace || (!inPlace.loadedBy.includes(target) && (inPlace.only?.includes(target) ?? true));
}

/** The text of all segments of a body, whichever targets they are for. */
export function bodyText({ body }: Pick<Item, "body">): string {
  return body.map(({ text }) => text).join("");
}
