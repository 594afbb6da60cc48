/**
 * Loads the command line's code through the code cache, and runs it. Loading takes time in proportion to the code, so
 * the build splits it into chunks: `main` has all that a plain `compile` needs, and the others are loaded on first use.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CodeCache } from "./code-cache.ts";
import { paceOf, tuneEngine } from "./engine.ts";
import type { main } from "./main.ts";

/** The folder of the chunks, inside `dist/`. */
export const CHUNK_FOLDER = "cli";

/** Runs of one kind use much the same code. Arguments and the values of options are left out: they may be private. */
function kindOfRun(argv: string[]): string {
  return argv.flatMap((word, at) => (at === 0 ? /^[a-z-]+$/ : /^--[a-z-]+/).exec(word) ?? []).join(" ");
}

export async function runCommandLine(
  dist: string,
  requireBuiltin: (id: string) => unknown,
  argv: string[],
): Promise<number> {
  const pace = paceOf(argv);
  if (pace) tuneEngine(pace, requireBuiltin);
  // Bytecode is valid only under the flags that it was saved with. `compile` has its own, which stays small.
  const variant = `${pace} ${argv[0] === "compile" ? "compile" : "other"}`;
  const cache = new CodeCache(variant, pace !== undefined && !process.env.NODE_DISABLE_COMPILE_CACHE);
  const chunks = new Map<string, object>();

  function load(id: string): unknown {
    if (!id.startsWith("./")) return requireBuiltin(id);
    const known = chunks.get(id);
    if (known) return known;
    const [file, exports] = [join(dist, CHUNK_FOLDER, id), {}];
    chunks.set(id, exports);
    cache.compile(readFileSync(file), file).runInThisContext()(exports, load, dist);
    return exports;
  }

  const exitCode = await (load("./main.js") as { main: typeof main }).main(argv);
  // The code for errors is rarely needed, and would make every later start slower.
  cache.save(exitCode === 0 ? kindOfRun(argv) : undefined);
  return exitCode;
}
