/** What a plan costs: the lines that a reviewer gets, and the text that each tool loads at the start. */
import type { Build } from "../driver/mode.ts";
import type { Target } from "../emit/target.ts";
import { contextOf } from "../explain/context.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { ATTRIBUTES_FILE, foldedOutputs } from "../plan/fold.ts";
import { MANIFEST } from "../plan/records.ts";
import type { NativeProject } from "../read/project.ts";
import type { Change } from "../store/changeset.ts";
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

export function fileChanges(changes: readonly Change[], build: Build): FileChange[] {
  const folded = new Set([`${SOURCE_FOLDER}/${MANIFEST}`, ...foldedOutputs(build).map(({ path }) => path)]);
  const foldsItself = (path: string, content: Content | undefined): boolean =>
    path.endsWith(`/${ATTRIBUTES_FILE}`) && linesOf(content).some((line) => line.startsWith(`/${ATTRIBUTES_FILE} `));
  return changes
    .filter(({ worth }) => worth !== "state")
    .map(({ path, before, after }) => {
      const [old, now] = [linesOf(before), linesOf(after)];
      const same = before && after ? matchLines(old, now).length : 0;
      return {
        path,
        action: !before ? "create" : after ? "update" : "delete",
        lines: old.length + now.length - 2 * same,
        folded: folded.has(path) || foldsItself(path, after),
        link: after?.type === "link",
      };
    });
}

/** The bytes that a tool has in its context before any work, as `agf context` counts them. */
export function startUpBytes(project: NativeProject, tool: Target): number {
  const { parts } = contextOf(project, tool, undefined);
  return parts.reduce((sum, { when, bytes }) => sum + (when === "start" ? bytes : 0), 0);
}
