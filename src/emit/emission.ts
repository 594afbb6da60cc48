/** The state of one emit: its input, its results so far, and the functions that record gaps and word markers. */

import { supportOf } from "../../capabilities/support.ts";
import type { Diagnostic } from "../ir/diagnostic.ts";
import type { ItemKind } from "../ir/kinds.ts";
import type { Contributor, EntryOutput, Gap, Output } from "../ir/output.ts";
import type { Item, Source } from "../ir/source.ts";
import { type KeyPath, valueAt } from "../syntax/data.ts";
import { LINTER_OFF } from "./marker.ts";
import type { Target } from "./target.ts";

/** Why a path must not be written, in the words of the gap that reports it. */
export interface BlockedPath extends Pick<Gap, "loss" | "help" | "cause"> {
  /** The one kind of spec that may still be written there. */
  exceptFor?: ItemKind;
}

/** What a mode or a layer tells the emitters, besides the source and the targets. */
export interface EmitOptions {
  /** False for `eject`, whose files must not point back to a source. */
  markers?: boolean;
  /** Whether a symbolic link may take the place of a copy. */
  links?: boolean;
  /** How a marker names a source file and the command that compiles it, if not as in a project. */
  markerWording?: { command: string; showPath(path: string): string };
  /** Tools that get the same source in another way. A hook's event may be one of theirs. */
  otherTargets?: readonly Target[];
  /** Entries that the tools load already. They are not written a second time. */
  existingEntries?: readonly Pick<EntryOutput, "path" | "at" | "value">[];
  /** Says which paths must not be written. It is called once, with every path that the emitters have chosen. */
  findBlockedPaths?(paths: string[]): ReadonlyMap<string, BlockedPath>;
  /** Servers that a tool loads from a lower layer's file, and that its settings must turn off. */
  disabledServers?: readonly { target: Target; server: Item }[];
}

/** What the emitters of one run read, and the lists that they add to. */
export interface Emission extends EmitOptions {
  source: Source;
  targets: Target[];
  markers: boolean;
  outputs: Output[];
  gaps: Gap[];
  diagnostics: Diagnostic[];
}

export function newEmission(source: Source, targets: Target[], markers = true): Emission {
  return { source, targets, markers, outputs: [], gaps: [], diagnostics: [] };
}

/** Files without markers are handed over to the user, and must stay whole when the source is deleted. */
export function makesLinks({ links, markers }: Emission): boolean {
  return links === true && markers;
}

/** Whether a file in one of the project's places is at this path, so that no output can go there. */
export function isHandWritten({ source }: Emission, path: string): boolean {
  return source.existing?.whole.includes(path) === true;
}

const CODES = { unsupported: "AGF201", degraded: "AGF202", unverified: "AGF203" } as const;

export function contributor({ kind, name, origin }: Item): Contributor {
  return { kind, name, path: origin.file.path };
}

export function idsOf(targets: readonly Target[]): string[] {
  return targets.map(({ id }) => id);
}

interface GapLocation {
  /** The field to point to. Default: the one that the feature is named after. */
  field?: KeyPath;
  subject?: string;
}

/** Records a gap that the registry does not list, such as a size limit that is passed or a second copy. */
export function addGap(
  emission: Emission,
  target: Target,
  item: Item,
  gap: Pick<Gap, "code" | "feature" | "loss" | "help" | "cause"> & GapLocation,
): void {
  const { code, feature, loss, help, subject, cause } = gap;
  const at = () => {
    const field = gap.field ?? feature.split(".").slice(1);
    const own = [`x-${target.id}`, ...field];
    return item.origin.locate(field.length > 0 && valueAt(item.origin.data, own) !== undefined ? own : field, "key");
  };
  emission.gaps.push({ code, target: target.id, feature, item: contributor(item), at, loss, help, subject, cause });
}

/** Records that an item uses a feature. Unless the registry says that the target has it natively, that is a gap. */
export function uses(emission: Emission, target: Target, item: Item, feature: string, where: GapLocation = {}): void {
  const support = supportOf(target.capabilities, feature);
  if (support.level === "native") return;
  const { level, loss, help = "" } = support;
  addGap(emission, target, item, {
    code: CODES[level],
    feature,
    loss,
    help,
    cause: "cause" in support ? support.cause : undefined,
    field: where.field,
    subject: where.subject,
  });
}

/** Like `uses`, for a limitation that only a few tools have. A tool whose facts do not mention it has no gap. */
export function usesIfStated(emission: Emission, target: Target, item: Item, trait: string): void {
  if (target.capabilities.kinds[item.kind]?.traits?.[trait]) uses(emission, target, item, `${item.kind}.${trait}`);
}

/** A file that several tools read has no marker only if the config turns it off for all of them. */
function wantsMarker({ markers, source }: Emission, readers: readonly Target[]): boolean {
  return markers && readers.some(({ id }) => source.config.outputs?.[id]?.["provenance-header"] !== false);
}

/** A source path without the characters that could end a comment, or be read as an import or an argument. */
function pathInComment({ markerWording }: Emission, path: string): string {
  const safe = /[^\w./-]/.test(path) ? path.replace(/[\p{Cc}>$`]|(?<=\s)@/gu, "_") : path;
  return markerWording?.showPath(safe) ?? safe;
}

/** The marker of a file that these tools read, or "" if it is to have none. */
export function markerFor(
  emission: Emission,
  readers: readonly Target[],
  sourcePath: string,
  comment: "html" | "hash" = "html",
): string {
  if (!wantsMarker(emission, readers)) return "";
  const command = emission.markerWording?.command ?? "agf compile";
  const words = `Generated by agf from ${pathInComment(emission, sourcePath)}. Edit that, then run \`${command}\`.`;
  return comment === "hash" ? `# ${words}\n\n` : `<!-- ${words} --> ${LINTER_OFF}\n\n`;
}

/** The comment that names the source file of a rule inside a larger file. */
export function ruleCommentFor(emission: Emission, readers: readonly Target[], sourcePath: string): string {
  return wantsMarker(emission, readers) ? `<!-- rule: ${pathInComment(emission, sourcePath)} -->\n\n` : "";
}
