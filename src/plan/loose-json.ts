/** Warns where a tool cannot read a shared file because it is not strict JSON. Loaded only for such a file. */
import { visit } from "jsonc-parser";
import { REGISTRY } from "../../capabilities/index.ts";
import type { Flaw } from "../../capabilities/schema-types.ts";
import { fileSchema } from "../../capabilities/schemas.ts";
import { toTextFile } from "../disk/read.ts";
import { type Diagnostic, warning } from "../ir/diagnostic.ts";
import { restOfLine } from "../syntax/text.ts";
import type { PlannedFile } from "./states.ts";

const CAUSES = {
  bom: "byte order mark",
  "json-comment": "comment",
  "trailing-comma": "trailing comma",
} satisfies Partial<Record<Flaw, string>>;

/** AGF033 for each tool that agf's entries in this file will not reach. */
export function describeLooseJson({ path, targets, before, after }: PlannedFile): Diagnostic[] {
  const bytes = after ?? before;
  const kind = (["settings", "mcp", "hook"] as const).find((word) => path.includes(word));
  if (!bytes || !kind) return [];
  const file = toTextFile(path, bytes);
  const found = new Map<keyof typeof CAUSES, number>(bytes[0] === 0xef ? [["bom", 0]] : []);
  const note = (flaw: keyof typeof CAUSES, offset: number): void => void found.set(flaw, found.get(flaw) ?? offset);
  // The file has been parsed with trailing commas allowed, so they are the only errors left.
  visit(file.text, {
    onComment: (offset) => note("json-comment", offset),
    onError: (_, offset) => note("trailing-comma", file.text.lastIndexOf(",", offset)),
  });
  return REGISTRY.filter(({ id }) => targets.includes(id)).flatMap(({ id, name }) => {
    const [flaw, offset = 0] = [...found].find(([one]) => fileSchema(id, kind).flaws?.[one]) ?? [];
    if (!flaw) return [];
    const message = `${name} cannot read a file with a ${CAUSES[flaw]}, so it gets none of the entries here`;
    return warning(
      "AGF033",
      restOfLine(file, offset),
      message,
      `Remove the ${CAUSES[flaw]}; agf keeps it, since it is yours.`,
    );
  });
}
