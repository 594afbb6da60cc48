/** `agf status`: the source, the last compile, the drift, and what each tool gets. */
import { basename, dirname } from "node:path";
import { statOf } from "../disk/read.ts";
import { placeOf, previewBuild } from "../driver/index.ts";
import type { Build } from "../driver/mode.ts";
import { textFor } from "../emit/text.ts";
import { contextOf, openToolFiles } from "../explain/context.ts";
import { type Diagnostic, diagnosticOf, errorsExceptGaps, hasErrors } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER, SPEC_KINDS, specKinds } from "../ir/kinds.ts";
import type { Contributor, Gap } from "../ir/output.ts";
import { allSpecs, goesTo, type Item, type Spec } from "../ir/source.ts";
import { build, type ModeOptions } from "../modes/index.ts";
import { stalePersonalFiles } from "../modes/local-check.ts";
import { requireSource } from "../modes/project.ts";
import { isDrift, type PlannedFile } from "../plan/states.ts";
import { unique } from "../syntax/data.ts";
import { gapRows, isOpen, isOpenRestriction } from "./gaps.ts";
import { approvals } from "./project-checks.ts";

/** The keys are those of `status --json`. */
export interface Status {
  project: string;
  layers: { name: string; path: string }[];
  /** By each kind's folder. */
  specs: Record<string, number>;
  targets: string[];
  last_sync: string | null;
  files_changed_last_sync: number | null;
  /** Null if the source has an error, so that there is no plan. */
  drift_files: number | null;
  /** Empty if the source has an error. */
  tools: ToolStatus[];
}

export interface ToolStatus {
  target: string;
  name: string;
  instructions: boolean;
  /** How many specs reach it, fully or in part, by each kind's folder. */
  specs: Record<string, number>;
  /** What it loads at the start of a session, from the files on the disk. Null for the home source. */
  startup_bytes: number | null;
  /** The features with a gap that the team has not accepted, and those of them that are restrictions. */
  gaps: number;
  restrictions: number;
  approvals: string[];
}

function toolStatuses(built: Build): ToolStatus[] {
  const { root, source, targets, place } = built;
  const project = place ? undefined : openToolFiles(root, []);
  const cells = gapRows(built, source.targets).flatMap(({ tools }) => tools);
  const steps = place ? [] : approvals(built, source.targets);
  const keyOf = (target: string, { kind, name }: Pick<Contributor, "kind" | "name">): string =>
    `${target} ${kind} ${name}`;
  const isWholeLoss = ({ code, subject }: Gap): boolean => code === "AGF201" && subject === undefined;
  const leftOut = new Set(built.gaps.filter(isWholeLoss).map(({ target, item }) => keyOf(target, item)));
  return targets.map((target) => {
    const { id } = target;
    const arrives = (item: Item): boolean => !leftOut.has(keyOf(id, item));
    const count = (specs: readonly Spec[]): number => specs.filter((spec) => goesTo(spec, id) && arrives(spec)).length;
    const parts = project && contextOf(project, target, undefined).parts.filter(({ when }) => when === "start");
    const own = cells.filter((cell) => cell.target === id);
    return {
      target: id,
      name: target.capabilities.name,
      instructions: source.instructions.some((item) => arrives(item) && textFor(item.body, id) !== ""),
      specs: Object.fromEntries(specKinds.map((kind) => [SPEC_KINDS[kind].folder, count(source.specs[kind])])),
      startup_bytes: parts?.reduce((sum, { bytes }) => sum + bytes, 0) ?? null,
      gaps: own.filter(isOpen).length,
      restrictions: own.filter(isOpenRestriction).length,
      approvals: steps.flatMap(({ target: tool, step, isDone }) => (tool === id && !isDone ? step : [])),
    };
  });
}

/** Lowest first, after the packs. */
const LAYERS = ["global", "global-local", "project", "local"];

function layerPath(layer: string, folder: string): string {
  if (layer.startsWith("pack:")) return `${folder}/packs/${layer.slice("pack:".length)}`;
  return layer.endsWith("local") ? `${folder}/local` : folder;
}

function newestTime(root: string, files: readonly PlannedFile[]): number {
  const generated = files.filter(({ state }) => state !== "unowned" && state !== "unmanaged");
  return generated.reduce((newest, { path }) => Math.max(newest, statOf(root, path)?.mtimeMs ?? 0), 0);
}

/** Its diagnostics are the errors that keep it from being complete, and a warning for each stale personal file. */
export async function status(options: ModeOptions): Promise<{ status: Status; diagnostics: Diagnostic[] }> {
  const built = await build(options).then(requireSource);
  const place = placeOf(built);
  const { root, source } = built;
  const diagnostics = built.diagnostics.filter(({ severity }) => severity === "error");
  const planned = await previewBuild(built, { goal: options.global ? "compile" : "check" }).catch((thrown) => {
    const refusal = diagnosticOf(thrown);
    if (!refusal) throw thrown;
    if (!diagnostics.some(({ code }) => code === refusal.code)) diagnostics.push(refusal);
  });
  const files = planned?.files ?? [];
  // A file that cannot be planned, such as a settings file that does not parse, has drifted too.
  const unplanned =
    planned?.diagnostics.filter(
      ({ code, severity }) => severity === "error" && code !== "AGF204" && code !== "AGF020",
    ) ?? [];
  const drifted = unique([
    ...files.filter(isDrift).map(({ path }) => path),
    ...unplanned.map(({ at }) => at.file.path),
  ]);
  const { synced_at: syncedAt, files_changed: changed } = planned?.ledger.stateData ?? {};
  const time = Date.parse(String(syncedAt)) || newestTime(root, files);
  const layers = unique([...source.instructions, ...allSpecs(source)].map(({ layer }) => layer));
  if (!hasErrors(diagnostics)) diagnostics.push(...stalePersonalFiles(built, files));
  return {
    diagnostics,
    status: {
      project: basename(root),
      layers: unique([...layers, options.global ? "global" : "project"])
        .sort((a, b) => LAYERS.indexOf(a) - LAYERS.indexOf(b))
        .map((name) => ({ name, path: layerPath(name, options.global ? dirname(place.records) : SOURCE_FOLDER) })),
      specs: Object.fromEntries(specKinds.map((kind) => [SPEC_KINDS[kind].folder, source.specs[kind].length])),
      targets: source.targets,
      last_sync: time ? new Date(time).toISOString().replace(/\.\d+/, "") : null,
      files_changed_last_sync: typeof changed === "number" ? changed : null,
      drift_files: hasErrors(diagnostics) ? null : drifted.length,
      tools: errorsExceptGaps(diagnostics).length > 0 ? [] : toolStatuses(built),
    },
  };
}
