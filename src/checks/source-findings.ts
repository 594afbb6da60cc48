/** Turns the diagnostics of the loader and the emitters into findings, and adds fixes to some of them. */
import type { Diagnostic } from "../ir/diagnostic.ts";
import { IDENTITY_FIELDS, SPEC_FIELDS } from "../ir/fields.ts";
import { nearMiss } from "../source/spec.ts";
import { entryOf } from "./catalog.ts";
import { renameKey, setValue, textAt } from "./fixes/edits.ts";
import { type CheckedFile, checkedFilesByPath, type Project } from "./project.ts";
import { findIgnoringCase, textField } from "./queries/fields.ts";
import type { Finding, Fix } from "./rule.ts";

function fixFor({ code, at }: Diagnostic, { document, spec, readers, tool }: CheckedFile): Fix | undefined {
  if (spec && code === "LINT007") {
    const meant = nearMiss(textAt(at), Object.keys({ ...IDENTITY_FIELDS, ...SPEC_FIELDS[spec.kind] }));
    return meant ? renameKey(document, [textAt(at)], meant) : undefined;
  }
  const event = code === "AGF701" ? textField(document, "event") : undefined;
  const known = [tool, ...readers.map(({ target }) => target)].flatMap(({ capabilities }) =>
    Object.keys(capabilities.kinds.hook?.events ?? {}),
  );
  const meant = event && findIgnoringCase(event, known);
  return meant && meant !== event ? setValue(document, ["event"], meant) : undefined;
}

export function asFindings(diagnostics: readonly Diagnostic[], project: Project): Finding[] {
  // Lint reports the size of instructions and rules as LINT011, and not as AGF206.
  const kept = diagnostics.filter(
    ({ code, gap }) => code !== "AGF206" || !/^(?:instructions|rule)\./.test(gap?.feature ?? ""),
  );
  return kept.map((diagnostic) => {
    const checked = checkedFilesByPath(project).get(diagnostic.at.file.path);
    return {
      ...diagnostic,
      certainty: entryOf(diagnostic.code).certainty,
      fix: checked?.draft && fixFor(diagnostic, checked),
    };
  });
}
