/** What a plan costs: the lines that a reviewer gets, and the text that each tool loads at the start. */
import type { Target } from "../emit/target.ts";
import { contextOf } from "../explain/context.ts";
import { PACKS_FOLDER } from "../ir/kinds.ts";
import { foldedBy } from "../plan/fold.ts";
import type { NativeProject } from "../read/project.ts";
import type { Change, Changeset } from "../store/changeset.ts";
import type { Content } from "../store/content.ts";
import { matchLines } from "../syntax/align.ts";

/** A file or link that a plan adds, changes or removes. */
export interface FileChange {
  path: string;
  action: "create" | "update" | "delete";
  /** The lines that are added and removed, as git counts them. */
  lines: number;
  /** A review shows it collapsed, as generated. */
  folded: boolean;
  link: boolean;
}

function linesOf(content: Content | undefined): string[] {
  if (content?.type === "link") return [content.target];
  if (content?.type !== "file" || content.bytes.length === 0 || content.bytes.includes(0)) return [];
  return content.bytes.toString("latin1").replace(/\n$/, "").split("\n");
}

/** A reviewer sees neither this checkout's state nor its copies of packs. */
export function isReviewed({ path, worth }: Change): boolean {
  return worth !== "state" && !path.startsWith(`${PACKS_FOLDER}/`);
}

export function fileChanges(disk: Changeset): FileChange[] {
  const isFolded = foldedBy(disk);
  return disk
    .changes()
    .filter(isReviewed)
    .map(({ path, before, after }) => {
      const [old, now] = [linesOf(before), linesOf(after)];
      const same = before && after ? matchLines(old, now).length : 0;
      return {
        path,
        action: !before ? "create" : after ? "update" : "delete",
        lines: old.length + now.length - 2 * same,
        folded: isFolded(path),
        link: after?.type === "link",
      };
    });
}

/** The bytes that a tool has in its context before any work, as `agf context` counts them. */
export function startUpBytes(project: NativeProject, tool: Target): number {
  const { parts } = contextOf(project, tool, undefined);
  return parts.reduce((sum, { when, bytes }) => sum + (when === "start" ? bytes : 0), 0);
}
