/** Loads the bundle that a command line needs, through the code cache, and runs it. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CachedScript } from "./code-cache.ts";
import { type Pace, setPace, tuneEngine } from "./engine.ts";
import type { main } from "./main.ts";

export type BundleName = "cli" | "compile" | "markdown";

/**
 * Loading takes time in proportion to the code and its bytecode. So a plain `compile`, which runs on every save, has a
 * bundle without the other commands; the Markdown parser, which few compiles need, has its own; and the two large
 * families of commands have their own bytecode.
 */
const BUNDLE_OF = { compile: "compile", markdown: "markdown", cli: "cli", lint: "cli", adopt: "cli" } as const;
type Part = keyof typeof BUNDLE_OF;

/** What a bundle calls another by. */
export const BUNDLE_PREFIX = "agf:";

function partFor([command = "", ...options]: string[]): Part {
  if (command === "lint" || command === "audit") return "lint";
  if (command === "adopt" || command === "import") return "adopt";
  const needsMore = process.env.AGF_DEBUG || options.some((word) => /^--(?:from|global|staged|watch)/.test(word));
  return (command === "compile" || command === "sync") && !needsMore ? "compile" : "cli";
}

/** Runs of one kind use much the same code. Arguments and the values of options are left out: they may be private. */
function kindOfRun(argv: string[]): string {
  return argv.flatMap((word, at) => (at === 0 ? /^[a-z-]+$/ : /^--[a-z-]+/).exec(word) ?? []).join(" ");
}

export class Bundles {
  private readonly loaded = new Map<Part, { cached: CachedScript; exports: unknown }>();

  constructor(
    private readonly folder: string,
    private readonly requireBuiltin: (id: string) => unknown,
    private readonly pace: Pace | undefined,
  ) {
    if (pace) tuneEngine(requireBuiltin);
  }

  private load(part: Part): unknown {
    const known = this.loaded.get(part);
    if (known) return known.exports;
    const file = join(this.folder, `${BUNDLE_OF[part]}.js`);
    // Bytecode is valid only under the flags that it was saved with.
    if (this.pace) setPace("usual");
    const usesCache = this.pace !== undefined && !process.env.NODE_DISABLE_COMPILE_CACHE;
    const cached = new CachedScript(readFileSync(file), `${file}#${part}`, usesCache);
    if (this.pace === "short" && (part === "compile" || part === "cli")) setPace("short");
    const requireAny = (id: string): unknown =>
      id.startsWith(BUNDLE_PREFIX) ? this.load(id.slice(BUNDLE_PREFIX.length) as Part) : this.requireBuiltin(id);
    const module = { exports: {} };
    cached.script.runInThisContext()(module, requireAny, this.folder);
    this.loaded.set(part, { cached, exports: module.exports });
    return module.exports;
  }

  async run(argv: string[]): Promise<number> {
    const exitCode = await (this.load(partFor(argv)) as { main: typeof main }).main(argv);
    if (this.pace) setPace("usual");
    // The code for errors is rarely needed, and would make every later start slower.
    for (const { cached } of this.loaded.values())
      if (exitCode === 0 || cached.isEmpty) cached.save(exitCode === 0 ? kindOfRun(argv) : "failed");
    return exitCode;
  }
}
