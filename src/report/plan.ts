/** A plan in words and as JSON: what a run does, and what has drifted. */
import { masked } from "../checks/mask.ts";
import { ownersOf } from "../explain/owners.ts";
import type { Diagnostic } from "../ir/diagnostic.ts";
import { isDrift, type PlannedFile } from "../plan/states.ts";
import { type Fields, groupBy } from "../syntax/data.ts";
import { countOf } from "../syntax/words.ts";
import type { Colors } from "./terminal.ts";
import { type FileRow, filesText } from "./terminal.ts";

const PAST = { create: "created", update: "updated", delete: "deleted", none: "unchanged" } as const;
/** The `target` in JSON for a file or message that belongs to no target. */
const NO_TARGET = "agf";

export const EMPTY_PLAN_JSON = { writes: [], skipped: [], errors: [], warnings: [], notes: [] };

/** "2 created, 1 unchanged", or for a dry run "2 to create, 1 unchanged". */
export function actionCounts(files: PlannedFile[], done: boolean): string {
  const byAction = groupBy(
    files.filter(({ state }) => state !== "unmanaged"),
    ({ action }) => action,
  );
  const counts = (["create", "update", "delete", "none"] as const).flatMap((action) => {
    const count = byAction.get(action)?.length;
    return count ? `${count} ${done || action === "none" ? PAST[action] : `to ${action}`}` : [];
  });
  return counts.join(", ") || "no files";
}

function rowOf(word: string, file: PlannedFile): FileRow {
  return { word, path: file.path, targets: ownersOf(file) };
}

export function changesText(files: PlannedFile[], done: boolean, colors: Colors, all = false): string {
  const changed = files.filter(({ action }) => action !== "none");
  const rows = changed.map((file) => rowOf(done ? PAST[file.action] : file.action, file));
  return filesText(rows, colors, all);
}

export function driftText(files: PlannedFile[], colors: Colors, all = false): string {
  const drifted = files.filter(isDrift);
  const count = files.filter(({ state }) => state !== "unmanaged").length;
  if (drifted.length === 0) return `${countOf(count, "generated file")}, all up to date.\n`;
  const states = [...groupBy(drifted, ({ state }) => state)].map(([state, { length }]) => `${length} ${state}`);
  const summary = `${drifted.length} of ${countOf(count, "generated file")} out of date: ${states.join(", ")}.\n`;
  const rows = drifted.map((file) => rowOf(file.state, file));
  return filesText(rows, colors, all) + summary;
}

/** A unified diff from the disk to the plan. */
export async function diffText(files: PlannedFile[], colors: Colors): Promise<string> {
  const { diffOf } = await import("./diff.ts");
  return files.map((file) => (file.action === "none" ? "" : diffOf(file, colors))).join("");
}

/** `check` lists drift as `writes`; `refused` lists no writes, since none was made. */
export function planJson(files: PlannedFile[], diagnostics: Diagnostic[], mode: "check" | "write" | "refused"): Fields {
  const rows = (chosen: PlannedFile[], action: (file: PlannedFile) => string): Fields[] =>
    chosen.flatMap((file) =>
      (file.targets.length > 0 ? file.targets : [NO_TARGET]).map((target) => ({
        target,
        path: file.path,
        action: action(file),
        bytes: file.size,
      })),
    );
  const stateWord = ({ state }: PlannedFile): string =>
    ({ orphaned: "orphan", current: "skip" })[state as string] ?? state;
  const changed = mode === "write" ? files.filter(({ action }) => action !== "none") : [];
  const unchanged = mode === "write" ? files.filter(({ action }) => action === "none") : [];
  const targetsAt = new Map(files.map(({ path, targets }) => [path, targets[0]]));
  const messages = (severity: Diagnostic["severity"]): Fields[] =>
    diagnostics
      .filter((diagnostic) => diagnostic.severity === severity)
      .map(masked)
      .map(({ gap, at, code, message }) => ({
        target: gap?.target ?? targetsAt.get(at.file.path) ?? NO_TARGET,
        ...(severity === "error" ? {} : { kind: gap?.feature.split(".")[0] ?? code, count: gap?.count ?? 1 }),
        message: gap || at.file.path === "" ? message : `${at.file.path}: ${message}`,
      }));
  return {
    writes: mode === "check" ? rows(files.filter(isDrift), stateWord) : rows(changed, ({ action }) => action),
    skipped: rows(unchanged, stateWord),
    errors: messages("error"),
    warnings: messages("warning"),
    notes: messages("info"),
  };
}
