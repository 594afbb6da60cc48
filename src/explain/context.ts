/** For `agf context`: what a tool has in its context at the start, and when it works on one file. It reads the disk, as the tool does. */

import { has } from "../../capabilities/support.ts";
import { TARGETS } from "../../targets/index.ts";
import type { Target } from "../emit/target.ts";
import { locationsOf } from "../read/classify.ts";
import { capOf, foreignHooksOf, type Load, loadsFor, loadsOf } from "../read/loads.ts";
import { NativeProject } from "../read/project.ts";
import { openTree, stepsTo } from "../read/tree.ts";
import { groupBy, unique } from "../syntax/data.ts";

export interface Part {
  /** `request`: only when the user or the model calls for it. `skipped`: found, but not used. */
  when: "start" | "path" | "request" | "skipped";
  kind: string;
  name: string;
  path: string;
  why: string;
  /** What it adds to the context at that time: the text, or for a skill or subagent its description. */
  bytes: number;
}

export interface Context {
  target: string;
  parts: Part[];
}

function reasonFor({ why, via, globs, skipped, when, item }: Load): string {
  if (skipped)
    return { identical: "identical to", shadowed: "hidden by", disabled: "turned off in" }[skipped.reason].concat(
      ` ${skipped.by}`,
    );
  if (why === "import") return `imported by ${via}`;
  const source = {
    own: "",
    "cross-read": "another tool's file",
    fallback: "the tool's own file does not exist",
    configured: "named in its settings",
  }[why];
  const condition = {
    start: "always on",
    path: `matches ${globs?.join(", ")}`,
    described: "only its description, until it is used",
    manual: "when you call it",
  }[when];
  return [
    item.kind === "instructions" || item.kind === "rule" || when !== "start" ? condition : "takes effect at the start",
    source,
  ]
    .filter(Boolean)
    .join("; ");
}

/** How many bytes of one instruction or rule file the tool takes. */
function limitOf(project: NativeProject, target: Target, kind: string): number {
  const cap = capOf(project, target, kind);
  return cap?.unit === "bytes" ? cap.limit : Number.POSITIVE_INFINITY;
}

export function contextOf(project: NativeProject, target: Target, path: string | undefined): Context {
  const loads = [...loadsOf(project, target), ...foreignHooksOf(project, target)];
  const active = new Set(loadsFor(loads, path));
  // An instruction file may hold several rules, but the tool loads it as one text.
  const byText = [
    ...groupBy(loads, (load) => (load.item.file.kind === "instructions" ? load.item.file.path : load)).values(),
  ];
  const parts = byText
    .flatMap(([load]) => load ?? [])
    .flatMap((load): Part[] => {
      const { name, file, fields, document, original } = load.item;
      const kind = file.kind === "instructions" ? file.kind : load.item.kind;
      const limit = limitOf(project, target, kind);
      const part = (when: Part["when"], text: string, reason = reasonFor(load)): Part[] => {
        const size = Buffer.byteLength(text);
        const why = size > limit ? `${reason}; its last ${size - limit} bytes are cut` : reason;
        return [{ when, kind, name, path: file.path, why, bytes: Math.min(size, limit) }];
      };
      if (load.skipped) return part("skipped", "");
      if (load.when === "described") return part("start", `${name}: ${fields.description ?? ""}`);
      if (load.when === "manual") return part("request", document.body);
      if (!active.has(load)) return [];
      const text = kind === "instructions" ? original.file.text : kind === "rule" ? document.body : "";
      if (load.when === "start") return part("start", text);
      const ignoresNestedFiles = kind === "instructions" && !has(target.capabilities, "rule.scope");
      return ignoresNestedFiles
        ? part("request", text, "only if it is started in that folder, or the model opens the file")
        : part("path", text);
    });
  return { target: target.id, parts };
}

/**
 * The tools' files at the root, and in each folder on the way to one of `paths`. A tool does not ask git, so the
 * folders that it reads are walked, with what git ignores in them.
 */
export function openToolFiles(root: string, paths: readonly string[]): NativeProject {
  const locations = unique(TARGETS.flatMap(locationsOf).map(({ at }) => at));
  const folders = ["", ...unique(paths.flatMap(stepsTo)).map((folder) => `${folder}/`)];
  const within = folders.flatMap((folder) => locations.map((at) => folder + at));
  return new NativeProject(openTree(root, within), TARGETS);
}
