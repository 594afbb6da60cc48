/** Prints diagnostics as annotations for GitHub Actions. */
import type { Diagnostic } from "../ir/diagnostic.ts";
import { positionAt } from "../syntax/text.ts";
import { pathsInCheckout } from "./checkout.ts";
import { printable } from "./terminal.ts";

const LEVELS = { error: "error", warning: "warning", info: "notice" } as const;

function escaped(text: string, special: RegExp): string {
  return printable(text).replace(special, encodeURIComponent);
}

/** Workflow commands, which GitHub Actions shows on the lines that they name. */
export function formatGithub(diagnostics: readonly Diagnostic[], root: string): string {
  const inCheckout = pathsInCheckout(root);
  const lines = diagnostics.map(({ code, severity, at, message, help }) => {
    const { line, column } = positionAt(at.file, at.start);
    const file = escaped(inCheckout(at.file.path), /[%\n:,]/g);
    const place = at.file.path === "" ? "" : `file=${file},line=${line},col=${column},`;
    return `::${LEVELS[severity]} ${place}title=${code}::${escaped(`${message}\n${help}`, /[%\n]/g)}\n`;
  });
  return lines.join("");
}
