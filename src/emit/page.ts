/** Adds whole files to an emission: plain text, or a page (the fields and the Markdown body of one spec). */
import { posix } from "node:path";
import type { FileOutput } from "../ir/output.ts";
import type { Item } from "../ir/source.ts";
import { type Fields, withoutUndefined } from "../syntax/data.ts";
import { printYaml, withFrontmatter } from "../syntax/frontmatter.ts";
import { printTomlPairs } from "../syntax/toml.ts";
import { contributor, type Emission, idsOf, markerFor, uses } from "./emission.ts";
import { rebased } from "./relative-links.ts";
import type { PageLayout, Target } from "./target.ts";

/** A formatter may wrap a line that is longer than this, or respell one with quotes or brackets. */
const SAFE_LINE = /^[^"'[{]{0,40}$/;

/**
 * Frontmatter for a parser that has no quoting, and that ends the frontmatter at any `---`. Formatters take the
 * frontmatter of a `.md` file for YAML, so there a comment keeps them off a line. The parser skips a line with no colon.
 */
function printLines(fields: Fields, isFormatted: boolean): string {
  const line = ([key, value]: [string, Fields[string]]): string => {
    if (value === undefined) return "";
    const text = typeof value === "object" && !Array.isArray(value) ? JSON.stringify(value) : String(value);
    const printed = `${key}: ${text}`.replace(/\s+/g, " ").replace(/-{3,}/g, "--").trim();
    return `${isFormatted && !SAFE_LINE.test(printed) ? "# prettier-ignore\n" : ""}${printed}\n`;
  };
  return Object.entries(fields).map(line).join("");
}

export function addFile(
  emission: Emission,
  path: string,
  content: string,
  targets: readonly Target[],
  from: readonly Item[],
): FileOutput {
  const output: FileOutput = {
    type: "file",
    path,
    content,
    executable: false,
    targets: idsOf(targets),
    from: from.map(contributor),
  };
  emission.outputs.push(output);
  return output;
}

interface Page {
  item: Item;
  /** More specs whose text is in the body. */
  others?: readonly Item[];
  targets: readonly Target[];
  path: string;
  layout?: Pick<PageLayout, "format" | "bodyKey">;
  fields: Fields;
  body: string;
}

export function addPage(
  emission: Emission,
  { item, others = [], targets, path, layout = {}, fields, body: text }: Page,
): string {
  const body = rebased(item, text, posix.dirname(path), posix.extname(path));
  const { format = "yaml", bodyKey = "" } = layout;
  const marker = markerFor(emission, targets, item.origin.file.path, format === "toml" ? "hash" : "html");
  for (const key of format === "none" ? Object.keys(withoutUndefined(fields)) : []) {
    for (const target of targets)
      uses(emission, target, item, `${item.kind}.other-keys`, { subject: key, field: [key] });
  }
  const header =
    format === "yaml"
      ? printYaml(fields)
      : format === "lines"
        ? printLines(fields, marker !== "" && path.endsWith(".md"))
        : "";
  const content =
    format === "toml"
      ? marker + printTomlPairs({ ...fields, [bodyKey]: body })
      : withFrontmatter(header, body === "" ? marker.slice(0, -1) : marker + body);
  const output = addFile(emission, path, content, targets, [item, ...others]);
  if (format === "lines") output.syntax = { hasPlainHeader: true };
  if (format === "toml") output.syntax = { bodyKey };
  return content;
}
