/** Compiles one project again and again. A run parses only the specs, and opens only the outputs, that have changed. */
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { type Diagnostic, diagnosticOf, error, hasErrors, Refusal } from "../ir/diagnostic.ts";
import { CONFIG_FILE, SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Output } from "../ir/output.ts";
import { CONFIG_FILES } from "../source/root.ts";
import { groupBy, unique } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { wholeFile } from "../syntax/text.ts";
import { type Build, build, requireSource } from "./build.ts";
import { type Compiled, carryOut, narrow, placeOf, planBuild } from "./compile.ts";
import { recoverInterruptedRuns } from "./recover.ts";
import type { TargetFlag } from "./select.ts";

export interface Rebuilt {
  /** Absent if the project could not be read at all. */
  build?: Build;
  diagnostics: Diagnostic[];
}

/** After the first run, `files` are only those that may have changed. */
export type Recompiled = Pick<Compiled, "targets" | "files" | "diagnostics" | "written">;

function isSameOutput(a: Output, b: Output | undefined): boolean {
  if (a.type !== "file" || b?.type !== "file") return JSON.stringify(a) === JSON.stringify(b);
  if (a.executable !== b.executable || a.targets.join() !== b.targets.join()) return false;
  if (typeof a.content === "string" || typeof b.content === "string") return a.content === b.content;
  return Buffer.compare(a.content, b.content) === 0;
}

function refusalOf(thrown: unknown): Diagnostic {
  const refusal = diagnosticOf(thrown);
  if (!refusal) throw thrown;
  return refusal;
}

export class Recompiler {
  readonly #parsed = new Map<string, Document>();
  /** What the last run that succeeded left behind. */
  #last?: { outputs: Map<string, Output[]>; setting: string };
  #stamps = new Map<string, string>();
  /** The outputs that something else has changed, and those that a run has just planned. */
  #touched = new Set<string>();
  #planned: ReadonlySet<string> | undefined;
  #hadConfig = false;

  constructor(
    readonly root: string,
    readonly target: TargetFlag,
  ) {}

  /** Reads the source. Another run may have been interrupted since the last time, so that is rolled back first. */
  async build(): Promise<Rebuilt> {
    try {
      const recovered = await recoverInterruptedRuns([this.root]);
      const built = await this.#build();
      const diagnostics = [...recovered, ...built.diagnostics];
      return { build: { ...built, diagnostics }, diagnostics };
    } catch (thrown) {
      return { diagnostics: [refusalOf(thrown)] };
    }
  }

  #build(): Promise<Build> {
    const hasConfig = CONFIG_FILES.some((name) => this.#stamp(name) !== "");
    // Without its config the project would be compiled for the default targets, or taken for the one around it.
    if (!hasConfig && (this.#hadConfig || this.#stamp(SOURCE_FOLDER) === "")) {
      const help = "Bring it back, or switch to a branch that has it.";
      throw new Refusal(error("AGF002", wholeFile(CONFIG_FILE), "the project's config has gone", help));
    }
    this.#hadConfig = hasConfig;
    return build({ cwd: this.root, parsed: this.#parsed }).then(requireSource);
  }

  async write({ build: built, diagnostics }: Rebuilt): Promise<Recompiled> {
    const refused = { targets: [], files: [], written: false };
    try {
      return built ? await this.#write(built) : { ...refused, diagnostics };
    } catch (thrown) {
      return { ...refused, diagnostics: [...diagnostics, refusalOf(thrown)] };
    }
  }

  /** After a run that has written: whether it passed over an output that was deleted or edited meanwhile. */
  findTouched(): boolean {
    const stamps = new Map([...(this.#last?.outputs.keys() ?? [])].map((path) => [path, this.#stamp(path)]));
    const isTouched = (path: string): boolean =>
      this.#planned?.has(path) === false && stamps.get(path) !== this.#stamps.get(path);
    this.#touched = new Set([...stamps.keys()].filter(isTouched));
    this.#stamps = stamps;
    return this.#touched.size > 0;
  }

  async #write(built: Build): Promise<Recompiled> {
    const { targets, diagnostics, only } = narrow(built, this.target);
    if (hasErrors(diagnostics)) return { targets, files: [], diagnostics, written: false };
    const outputs = groupBy(built.outputs, ({ path }) => path);
    // A change of one of these, as by a checkout or another run, can change the state of any file.
    const setting = (): string =>
      JSON.stringify([
        built.source.config,
        targets,
        [...(built.personal?.paths ?? [])],
        ["manifest", ".sync-state"].map((name) => this.#stamp(`${SOURCE_FOLDER}/${name}`)),
      ]);
    const changed = this.#last?.setting === setting() ? this.#changedPaths(this.#last.outputs, outputs) : undefined;
    const planned = await carryOut(placeOf(built), "compile --watch", (disk) =>
      planBuild(disk, built, { targets: only, only: changed }),
    );
    const written = !hasErrors(planned.diagnostics);
    if (written) [this.#last, this.#planned] = [{ outputs, setting: setting() }, changed];
    return { targets, files: planned.files, diagnostics: [...diagnostics, ...planned.diagnostics], written };
  }

  #changedPaths(before: Map<string, Output[]>, after: Map<string, Output[]>): Set<string> {
    const differs = (path: string): boolean => {
      const [old = [], next = []] = [before.get(path), after.get(path)];
      return old.length !== next.length || old.some((output, index) => !isSameOutput(output, next[index]));
    };
    return new Set([...unique([...before.keys(), ...after.keys()]).filter(differs), ...this.#touched]);
  }

  #stamp(path: string): string {
    try {
      const { ino, size, ctimeMs } = lstatSync(join(this.root, path));
      return `${ino} ${size} ${ctimeMs}`;
    } catch {
      return "";
    }
  }
}
