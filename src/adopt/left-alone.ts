/** What an adoption leaves as it is, and why. A reason is data until `describeReason` puts it into words. */
import { type DropReason, describeDrop } from "../compat/foreign-source.ts";
import type { Target } from "../emit/target.ts";
import { type ItemKind, nounOf } from "../ir/kinds.ts";
import type { NativeFile } from "../read/classify.ts";
import type { NativeItem } from "../read/item.ts";
import { describeConflict, type MergeConflict } from "../read/merge/merged.ts";
import type { Tree } from "../read/tree.ts";
import { IGNORED, type Unusable } from "../read/usable.ts";
import { maskMessage, withoutSecrets } from "../syntax/mask.ts";
import { countOf, listWords } from "../syntax/words.ts";
import type { Loss, LostPart } from "./losses.ts";

export type Reason =
  | DropReason
  | { code: "unusable"; why: Unusable }
  | { code: "unmanaged" }
  | { code: "ignored-folder" }
  | { code: "file-in-place-of-folder" }
  | { code: "not-a-target"; tool: Target }
  | { code: "unreadable-entry"; tool: Target }
  | { code: "named-by-stub" }
  | { code: "installed-by-manager"; lock: string }
  | { code: "declared-in-settings"; settings: string }
  | { code: "excluded-by-spec"; tool: Target; kind: ItemKind }
  | { code: "differs-from-source"; lost: LostPart }
  | { code: "ignored-output-differs"; compiler: string }
  | { code: "merge-conflict"; conflict: MergeConflict }
  | { code: "not-loaded"; tool: Target }
  | { code: "disabled" }
  | { code: "joined-by-link" }
  | { code: "multiplies-start-up" }
  | { code: "needs-adapter"; tools: readonly Target[] }
  | { code: "causes-loss"; loss: Loss }
  | { code: "hidden-by-same-name"; tool: Target }
  | { code: "restriction-restored"; spec: string; wasReplaced: boolean }
  | {
      code: "would-lose";
      loss: Loss;
      /** How the lost text relates to the file that is left, if it is in another file. */
      elsewhere?: "imported" | "same-size-cap";
      /** The file is a copy of a spec, such as another compiler's output. */
      isCopy?: boolean;
    };

function describeLines([first = "", ...rest]: readonly string[]): string {
  const quoted = `"${withoutSecrets(first.trim()).slice(0, 60)}"`;
  return rest.length === 0 ? `the line ${quoted}` : `${countOf(rest.length + 1, "line")}, from ${quoted} on`;
}

/** Completes the sentence "the tool would lose ...". */
export function describeLost(lost: LostPart): string {
  switch (lost.code) {
    case "item":
      return `this ${lost.kind === "settings" ? "setting" : nounOf(lost.kind)}`;
    case "name":
      return `the name ${lost.name}`;
    case "lines":
      return describeLines(lost.lines);
    case "truncated":
      return `${describeLines(lost.lines)}, which is over its limit of ${lost.cap.limit.toLocaleString("en")} ${lost.cap.unit}`;
    case "placeholder":
      return `the effect of ${withoutSecrets(lost.text).replace(/\s+/g, " ").slice(0, 60)}`;
    case "field":
      return `its \`${lost.field}\``;
    case "asset":
      return `its file ${lost.path}`;
  }
}

export function describeReason(reason: Reason): string {
  const tool = "tool" in reason ? reason.tool.capabilities.name : "";
  switch (reason.code) {
    case "unusable":
      return reason.why.reason;
    case "unmanaged":
      return "it is listed under `sync.unmanaged`";
    case "ignored-folder":
      return IGNORED;
    case "file-in-place-of-folder":
      return "a tool looks for a folder here, so it does not load this file";
    case "not-a-target":
      return `${tool} is not a target; \`agf adopt ${reason.tool.id}\` adds it`;
    case "unreadable-entry":
      return `${tool} ignores it (\`agf lint\` says why), or agf cannot convert it`;
    case "named-by-stub":
      return "other tools' files refer to it by this path";
    case "installed-by-manager":
      return `${reason.lock} lists it; another \`agf adopt\` shares it from here, and \`agf add --from-lock\` makes it a pack`;
    case "declared-in-settings":
      return `a part of this subagent is in ${reason.settings}; give the file a \`name\` and a \`description\``;
    case "excluded-by-spec":
      return `the source's ${nounOf(reason.kind)} of this name is not for ${tool}`;
    case "differs-from-source":
      return `it differs from the source, which lacks ${describeLost(reason.lost)}`;
    case "ignored-output-differs":
      return `git ignores it, and it has content that ${reason.compiler}'s source lacks; \`--prefer ${reason.compiler}\` replaces it`;
    case "merge-conflict":
      return describeConflict(reason.conflict);
    case "not-loaded":
      return `${tool} does not load it from there`;
    case "multiplies-start-up":
      return "it is held back, because it always loads and would make another tool's start-up text much larger";
    case "needs-adapter":
      return `it is held back from ${listWords(reason.tools.map(({ capabilities }) => capabilities.name))}, where only a generated hook can enforce it`;
    case "causes-loss":
      return reason.loss.lost.code === "truncated"
        ? `it is held back, because ${reason.loss.tool.capabilities.name} would cut off text at its size limit`
        : `it is held back, because ${reason.loss.tool.capabilities.name} would load a copy instead of its own file`;
    case "joined-by-link":
      return "it is held back, because two tools share a folder through a link and need different copies of it";
    case "disabled":
      return "it is switched off";
    case "hidden-by-same-name":
      return `${tool} already has a different one with this name`;
    case "restriction-restored":
      return `a restriction that ${reason.wasReplaced ? "other tools share" : "is only deleted"} is written again; remove it in ${reason.spec}`;
    case "would-lose": {
      const { loss, elsewhere, isCopy } = reason;
      const { path } = loss.load.item.file;
      const where = elsewhere === "imported" ? ` of ${path}, which it imports` : elsewhere ? `, in ${path}` : "";
      return `${isCopy ? "it differs from the source: " : ""}${loss.tool.capabilities.name} would lose ${describeLost(loss.lost)}${where}`;
    }
    default:
      return describeDrop(reason);
  }
}

/** Whether the reason is a literal credential. */
export function isSecret(reason: Reason): boolean {
  return reason.code === "secret" || (reason.code === "unusable" && reason.why.secret === true);
}

/** A file or an entry that is not adopted, and stays as it is. */
export interface Left {
  path: string;
  /** The entry, in a file that holds other things too. */
  entry?: string;
  reason: Reason;
  /** A later run could not find this reason again, so the file is listed under `sync.unmanaged`. */
  remembered?: true;
}

/** A step's decision to leave an item alone. */
export interface ItemToLeave extends Pick<Left, "reason" | "remembered"> {
  item: NativeItem;
}

/** Whether the items of a file are entries in it, and not the whole file. */
export function hasEntries({ kind }: NativeFile): boolean {
  return kind === "mcp" || kind === "settings" || kind === "hook";
}

function entryKey({ file, kind, name, entries }: NativeItem): string {
  return `${file.path}\n${kind} ${name} ${entries.join()}`;
}

/** The files and entries that are left alone. A file that is left is also left under every link to it. */
export class LeftAlone {
  constructor(
    private readonly tree: Tree,
    private readonly byKey = new Map<string, Left>(),
  ) {}

  get all(): Left[] {
    return [...this.byKey.values()];
  }

  hasFile(path: string): boolean {
    return this.byKey.has(this.tree.real(path));
  }

  has(item: NativeItem): boolean {
    if (this.byKey.size === 0) return false;
    return this.hasFile(item.file.path) || (hasEntries(item.file) && this.byKey.has(entryKey(item)));
  }

  /** Leaves one path. If the path is a link, the file behind it can still be adopted. */
  addPath(path: string, reason: Reason): void {
    if (this.tree.real(path) !== path) this.byKey.set(`${path}\n`, { path, reason });
    else if (!this.hasFile(path)) this.byKey.set(path, { path, reason });
  }

  /** Leaves an item. If it is left already, the first reason stays. */
  add({ item, ...why }: ItemToLeave): void {
    if (this.has(item)) return;
    const { path } = item.file;
    if (hasEntries(item.file)) this.byKey.set(entryKey(item), { path, entry: maskMessage(item.name), ...why });
    else this.byKey.set(this.tree.real(path), { path, ...why });
  }

  /** A copy that also has these items. */
  with(items: readonly ItemToLeave[]): LeftAlone {
    const copy = new LeftAlone(this.tree, new Map(this.byKey));
    for (const item of items) copy.add(item);
    return copy;
  }
}
