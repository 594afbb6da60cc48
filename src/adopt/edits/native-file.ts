/** Sets values in a tool's own file, and keeps its comments and layout. */
import { editJson } from "../../plan/edit/json.ts";
import { applySplices, type ContainerEdit, insertion } from "../../plan/edit/splice.ts";
import { editToml } from "../../plan/edit/toml.ts";
import { type FileType, parseDataFile, parseLines, parseNativeText } from "../../read/parse.ts";
import { changedRuns } from "../../syntax/align.ts";
import { asList, canonical, type Fields, type Value, valueAt } from "../../syntax/data.ts";
import { isMarkdownPath } from "../../syntax/file-names.ts";
import { findFrontmatter } from "../../syntax/frontmatter.ts";
import type { TextFile } from "../../syntax/text.ts";
import { editSpec, type KeyChange } from "../spec-file.ts";

function containerEdit(data: Fields, [at, value]: KeyChange): ContainerEdit | undefined {
  const old = valueAt(data, at);
  const none = { removed: [], replaced: [], added: [] };
  if (canonical(old) === canonical(value)) return undefined;
  if (Array.isArray(old) && Array.isArray(value)) {
    const runs = changedRuns(old.map(canonical) as string[], value.map(canonical) as string[]);
    const byText = new Map(value.map((item) => [canonical(item), item]));
    return {
      ...none,
      path: at,
      removed: runs.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, step) => start + step)),
      added: runs.flatMap(({ end, added }) =>
        added.map((text) => ({ before: end < old.length ? end : undefined, value: byText.get(text) as Value })),
      ),
    };
  }
  const [path, member] = [at.slice(0, -1), at.at(-1) as string | number];
  if (value === undefined) return { ...none, path, removed: [member] };
  if (old !== undefined) return { ...none, path, replaced: [[member, value]] };
  if (valueAt(data, path) === undefined) return containerEdit(data, [path, { [member]: value }]);
  return { ...none, path, added: [{ key: String(member), value }] };
}

/** The text of a JSON or TOML file with these values set, one after the other. */
export function withValues({ path, text }: TextFile, changes: readonly KeyChange[]): string {
  return changes.reduce((current, change) => {
    const edit = containerEdit(parseDataFile({ path, text: current }).data, change);
    return edit ? (path.endsWith(".toml") ? editToml : editJson)(current, [edit]) : current;
  }, text);
}

/** For frontmatter that is not YAML, and has one plain `key: value` on each line. */
function withLines(file: TextFile, changes: readonly KeyChange[]): string {
  const { data, locate } = parseLines(file);
  const header = findFrontmatter(file);
  const splices = changes.map(([[key = ""], value]) => {
    const text =
      value === undefined ? "" : `${key}: ${asList(value).join(",").replaceAll("\n", " ")}`.trimEnd().concat("\n");
    if (!(key in data)) return insertion(header?.end ?? 0, text);
    return { start: locate([key], "key").start, end: file.text.indexOf("\n", locate([key]).end) + 1, text };
  });
  return header
    ? applySplices(file.text, splices)
    : `---\n${splices.map(({ text }) => text).join("")}---\n${file.text}`;
}

/** The text of any native file with these values set. */
export function withNativeValues(type: FileType, file: TextFile, changes: readonly KeyChange[]): string {
  if (!isMarkdownPath(file.path)) return withValues(file, changes);
  const hasLines = type.layout !== undefined && "format" in type.layout && type.layout.format === "lines";
  return hasLines ? withLines(file, changes) : editSpec(parseNativeText(type, file), changes);
}
