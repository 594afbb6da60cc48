/** Shows how two texts or two entries differ, with secrets hidden. */
import { structuredPatch } from "diff";
import type { Value } from "../syntax/data.ts";
import { withoutSecrets } from "../syntax/mask.ts";
import { literalsIn, VARIABLE_MAP } from "../syntax/secrets.ts";

/** Past this, a diff takes seconds and tells nobody anything. */
const MAX_EDITS = 2000;

/**
 * The hunks of a unified diff, line by line. Line ends do not count. The real texts are compared, and the lines are
 * taken from what `show` makes of each, so a line whose secret has changed is listed with the secret hidden.
 */
export function hunksOf(from: Buffer | string, to: Buffer | string, context: number, show = withoutSecrets): string[] {
  const [a, b] = [from, to].map((content) => content.toString().replaceAll("\r\n", "\n")) as [string, string];
  if (a.includes("\0") || b.includes("\0")) return a === b ? [] : ["(binary content differs)"];
  const patch = structuredPatch("", "", a, b, "", "", { context, maxEditLength: MAX_EDITS });
  if (!patch) return [`(over ${MAX_EDITS} lines differ)`];
  const [oldText, newText] = [show(a).split("\n"), show(b).split("\n")];
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => {
    let [oldAt, newAt] = [oldStart - 1, newStart - 1];
    const shown = lines.map((line) => {
      if (line.startsWith("\\")) return line;
      const before = line.startsWith("+") ? undefined : oldText[oldAt++];
      const after = line.startsWith("-") ? undefined : newText[newAt++];
      return line.charAt(0) + (after ?? before);
    });
    return [`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`, ...shown];
  });
}

/** An entry's value as text for `hunksOf`. If only its keys show that it may be a secret, the last two are included. */
export function entryText(at: readonly unknown[], value: Value | undefined): string {
  const keys = at.filter((step) => typeof step === "string").slice(-2);
  const needsKeys =
    keys.some((key) => VARIABLE_MAP.test(key)) || literalsIn(value, keys).length > literalsIn(value).length;
  const shown = needsKeys ? keys.reduceRight<Value | undefined>((inner, key) => ({ [key]: inner }), value) : value;
  return `${JSON.stringify(shown, null, 2)}\n`;
}
