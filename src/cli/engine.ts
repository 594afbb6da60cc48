/**
 * V8's defaults suit a server. In a run of a few hundred milliseconds, optimising code costs more than it saves, and
 * a young generation that grows to its full size takes a third of the memory. None of this can change a result.
 */
import { existsSync, readdirSync } from "node:fs";
import { setFlagsFromString } from "node:v8";

/** A `short` run keeps to the interpreter, for code and for regular expressions. */
export type Pace = "short" | "usual";

const NODE_20 = ["11.3."];

/** V8 renames its flags now and then, and complains of one that it does not know. */
function setFlag(flag: string, versions = ["11.", "12.", "13."]): void {
  if (versions.some((version) => process.versions.v8.startsWith(version))) setFlagsFromString(flag);
}

/** Node's own modules have stored bytecode too, which V8 refuses once a flag has changed; so these load first. */
const BUILTINS = ["node:child_process", "node:crypto", "node:os"];

export function tuneEngine(pace: Pace, requireBuiltin: (id: string) => unknown): void {
  for (const id of BUILTINS) requireBuiltin(id);
  setFlag("--interrupt-budget=2000000", NODE_20);
  setFlag("--interrupt-budget-for-feedback-allocation=4000", NODE_20);
  setFlag("--no-reset-interrupt-on-ic-update", NODE_20);
  setFlag("--no-parallel-scavenge");
  setFlag("--semi-space-growth-factor=1");
  if (pace !== "short") return;
  setFlag("--baseline-batch-compilation-threshold=1000000");
  setFlag("--regexp-tier-up-ticks=200");
  setFlag("--max-bytecode-size-for-early-opt=0", NODE_20);
  setFlag("--no-regexp-peephole-optimization", NODE_20);
  setFlag("--no-concurrent-array-buffer-sweeping", NODE_20);
  setFlag("--no-allocation-site-pretenuring", NODE_20);
}

/** Up to about this many specs, even V8's quickest machine code does not pay for its making. */
const FEW_SPECS = 60;

/** A guess from the usual folders, made before any of the source is read. */
function looksSmall(): boolean {
  try {
    const folders = ["rules", "skills", "agents"].map((name) => `.agnostic-ai/${name}`).filter(existsSync);
    return folders.length > 0 && folders.flatMap((folder) => readdirSync(folder)).length <= FEW_SPECS;
  } catch {
    return false;
  }
}

export function keepsRunning(argv: string[]): boolean {
  return argv.find((word) => !word.startsWith("-")) === "lsp" || argv.includes("--watch");
}

/** Nothing for a command that runs for hours, which V8's defaults serve better than stored bytecode does. */
export function paceOf(argv: string[]): Pace | undefined {
  if (keepsRunning(argv)) return undefined;
  return argv[0] === "compile" && looksSmall() ? "short" : "usual";
}
