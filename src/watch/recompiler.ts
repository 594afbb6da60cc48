/** Compiles one project again and again. With its memo, a run parses and opens only the files that have changed. */

import { buildMode, type Report, runBuild } from "../driver/index.ts";
import { Memo, stampOf } from "../driver/memo.ts";
import type { Build } from "../driver/mode.ts";
import { recoverInterruptedRuns } from "../driver/recover.ts";
import type { TargetFlag } from "../driver/target-flag.ts";
import { type Diagnostic, diagnosticOf, error, Refusal } from "../ir/diagnostic.ts";
import { CONFIG_FILE, SOURCE_FOLDER } from "../ir/kinds.ts";
import { updateLinkCopies } from "../modes/checkout.ts";
import { projectMode, requireSource } from "../modes/project.ts";
import { CONFIG_FILES } from "../source/root.ts";
import { wholeFile } from "../syntax/text.ts";

export interface Rebuilt {
  /** Absent if the project could not be read at all. */
  build?: Build;
  diagnostics: Diagnostic[];
}

export type Recompiled = Pick<Report, "targets" | "files" | "diagnostics" | "written">;

function refusalOf(thrown: unknown): Diagnostic {
  const refusal = diagnosticOf(thrown);
  if (!refusal) throw thrown;
  return refusal;
}

export class Recompiler {
  readonly memo = new Memo();
  #hadConfig = false;

  constructor(
    readonly root: string,
    readonly target: TargetFlag,
  ) {}

  /** Reads the source. Another run may have been interrupted since the last time, so that is rolled back first. */
  async build(): Promise<Rebuilt> {
    try {
      const recovered = await recoverInterruptedRuns([this.root]);
      this.#requireConfig();
      const built = await buildMode(projectMode(this.root), { parsed: this.memo.parsed }).then(requireSource);
      const diagnostics = [...recovered, ...built.diagnostics];
      return { build: { ...built, diagnostics }, diagnostics };
    } catch (thrown) {
      return { diagnostics: [refusalOf(thrown)] };
    }
  }

  async write({ build, diagnostics }: Rebuilt): Promise<Recompiled> {
    const refused = { targets: [], files: [], written: false };
    if (!build) return { ...refused, diagnostics };
    try {
      const report = await runBuild(build, { command: "compile --watch", target: this.target, memo: this.memo });
      if (report.written) report.diagnostics.push(...(await updateLinkCopies(this.root)));
      return report;
    } catch (thrown) {
      return { ...refused, diagnostics: [...diagnostics, refusalOf(thrown)] };
    }
  }

  /** Without its config, the project would be compiled for the default targets. */
  #requireConfig(): void {
    const exists = (path: string): boolean => stampOf(this.root, path) !== "";
    const hasConfig = CONFIG_FILES.some(exists);
    if (!hasConfig && (this.#hadConfig || !exists(SOURCE_FOLDER))) {
      const help = "Restore it, or switch to a branch that has it.";
      throw new Refusal(error("AGF002", wholeFile(CONFIG_FILE), "the project's config no longer exists", help));
    }
    this.#hadConfig = hasConfig;
  }
}
