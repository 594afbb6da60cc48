/** For `compile --check`: checks the folders that are projects of their own. Their files are never written from here. */
import { join } from "node:path";
import type { Report } from "../driver/index.ts";
import { type Diagnostic, diagnosticOf, error } from "../ir/diagnostic.ts";
import { isDrift } from "../plan/states.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";

type Result = Pick<Report, "files" | "diagnostics">;

function refused(thrown: unknown): Result {
  const diagnostic = diagnosticOf(thrown);
  if (!diagnostic) throw thrown;
  return { files: [], diagnostics: [diagnostic] };
}

/** An error for each of `folders` whose own check fails. `check` runs it in an absolute folder. */
export async function staleSubprojects(
  root: string,
  folders: readonly string[],
  check: (cwd: string) => Promise<Result>,
): Promise<Diagnostic[]> {
  const found: Diagnostic[] = [];
  for (const folder of folders) {
    const { files, diagnostics } = await check(join(root, folder)).catch(refused);
    const drifted = files.filter(isDrift).map(({ path }) => `${folder}/${path}`);
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    if (drifted.length + errors.length === 0) continue;
    const fault =
      errors.length > 0
        ? `has ${countOf(errors.length, "error")}`
        : `has ${countOf(drifted.length, "generated file")} out of date`;
    const help = `Run \`agf compile\` in \`${folder}\`. To leave it out of this check, add \`${folder}/\` to \`sync.unmanaged\`.`;
    const lines =
      errors.length > 0 ? errors.map(({ at, message }) => `${folder}/${at.file.path}: ${message}`) : drifted;
    const message = `\`${folder}\` is a project of its own, and it ${fault}`;
    found.push({ ...error("AGF081", wholeFile(folder), message, help), detail: lines.slice(0, 10).join("\n") });
  }
  return found;
}
