/** Where a tool stops reading its instruction and rule files. */
import { posix } from "node:path";
import type { Cap } from "../../capabilities/types.ts";
import type { Target } from "../emit/target.ts";
import { type Load, settingsOf } from "./loads.ts";
import type { NativeProject } from "./project.ts";
import { stepsTo } from "./tree.ts";

/** The cap on a tool's instruction or rule files, as the project's settings leave it. */
export function capOf(project: NativeProject, target: Target, kind: string): Cap | undefined {
  const cap = kind === "instructions" || kind === "rule" ? target.capabilities.kinds[kind]?.caps?.file : undefined;
  const raised = cap?.raisedBy && settingsOf(project, target)[cap.raisedBy];
  return cap && typeof raised === "number" ? { ...cap, limit: raised } : cap;
}

/** An instruction or rule file that a tool loads. */
export interface LoadedText {
  load: Load;
  text: string;
  /** Set if the tool stops before the end. */
  cut?: {
    cap: Cap;
    /** How much of `text` it takes. */
    at: number;
    /** The files that count towards the cap, from this one up to the root's, and by how much they pass it. */
    chain: string[];
    excess: number;
  };
}

export function loadedTexts(project: NativeProject, target: Target, loads: readonly Load[]): LoadedText[] {
  const texts = loads.filter(({ item: { file }, skipped }) => !skipped && ["instructions", "rule"].includes(file.kind));
  // An instruction file may hold several rules, and its own item is the first.
  const files = new Map(texts.toReversed().map((load) => [load.item.file.path, load]));
  return [...files].map(([path, load]) => {
    const { file, original } = load.item;
    const { text } = original.file;
    const cap = capOf(project, target, file.kind);
    if (!cap) return { load, text };
    const name = posix.basename(path);
    const isChained = file.kind === "instructions" && target.capabilities.kinds.instructions?.nested?.includes(name);
    const chain = isChained ? [...stepsTo(file.scope), ""].map((folder) => posix.join(folder, name)) : [path];
    const sizeOf = (own = ""): number => (cap.unit === "bytes" ? Buffer.byteLength(own) : own.length);
    const excess = chain.reduce((sum, step) => sum + sizeOf(files.get(step)?.item.original.file.text), -cap.limit);
    if (excess <= 0) return { load, text };
    const room = Math.max(sizeOf(text) - excess, 0);
    const at = cap.unit === "bytes" ? Buffer.from(text).toString("utf8", 0, room).length : room;
    return { load, text, cut: { cap, at, chain, excess } };
  });
}
