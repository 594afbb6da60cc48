/**
 * `agf validate`: reports the errors and warnings of loading the source. It loads the lint rules only when it
 * needs them.
 */
import type { Code } from "../ir/diagnostic.ts";
import { allSpecs } from "../ir/source.ts";
import { requireRoot } from "../modes/project.ts";
import type { FixOptions, FixResult } from "./lint.ts";
import { masked } from "./mask.ts";
import { homeInput, openInput, projectInput } from "./open/project.ts";
import type { Project } from "./project.ts";
import type { Finding } from "./rule.ts";
import { deadSpec } from "./rules/specs.ts";
import { asFindings } from "./source-findings.ts";

export interface Validation extends FixResult {
  findings: Finding[];
  /** How many specs the source has. */
  entries: number;
  /** Whether it has no instructions or overlays either. */
  isEmpty: boolean;
}

async function deadSpecs(project: Project): Promise<Finding[]> {
  if ([...deadSpec.check(project)].length === 0) return [];
  const { checkProject } = await import("./engine.ts");
  return checkProject(project, [], { only: (code: Code) => code === deadSpec.code }).findings;
}

/** With `fix`, it applies all of lint's safe fixes to the source. */
export async function validate(options: FixOptions & { cwd: string; global?: boolean }): Promise<Validation> {
  const { cwd, fix, global } = options;
  // Only the lint rules look at files outside the source, so those are listed only with `fix`.
  const input = global ? await homeInput(cwd) : projectInput(requireRoot(cwd), fix ? undefined : []);
  const openOptions = { sourceOnly: true };
  const { project, diagnostics, fixed, changes } = fix
    ? await (await import("./lint.ts")).checkAndFix(input, options, openOptions, { pedantic: true }, "validate --fix")
    : { ...(await openInput(input, new Map(), openOptions)), fixed: [], changes: [] };
  const loading = asFindings(diagnostics, project).filter(({ gap, severity }) => !gap || severity === "error");
  const findings = [...loading.map(masked), ...(await deadSpecs(project))];
  const { source } = project;
  const entries = source ? allSpecs(source).length : 0;
  const isEmpty = entries === 0 && !source?.instructions.length && !source?.overlays.length;
  return { findings, fixed, changes, entries, isEmpty };
}
