/** Finds the comments that an adoption has no place for, so that the plan can name them. */
import { toTextFile } from "../disk/read.ts";
import { collect } from "../ir/diagnostic.ts";
import { textOf } from "../read/tree.ts";
import type { Content } from "../store/content.ts";
import { unique } from "../syntax/data.ts";
import type { TextFile } from "../syntax/text.ts";
import { positionAt } from "../syntax/text.ts";
import { listWords } from "../syntax/words.ts";
import { writtenComments } from "./comments.ts";
import type { Attempt, Ground } from "./ground.ts";

const MAY_HAVE_COMMENTS = /\.(?:mdc?|toml|jsonc?|ya?ml)$/i;
const LINES_NAMED = 8;

function asText(path: string, content: Content | undefined): TextFile[] {
  if (content?.type !== "file" || !MAY_HAVE_COMMENTS.test(path)) return [];
  return collect([], () => [toTextFile(path, content.bytes)]) ?? [];
}

/** A note gives line numbers and no text, since a comment may be left behind because it holds a secret. */
export function lostCommentNotes({ site: { tree }, project, peers }: Ground, { disk, build }: Attempt): string[] {
  const changes = disk.changes();
  const read = (path: string): TextFile[] =>
    (MAY_HAVE_COMMENTS.test(path) && tree.has(path) && collect([], () => [textOf(tree, path)])) || [];
  const originals = [
    ...changes.flatMap(({ path, before }) => (project.at(path).length > 0 ? asText(path, before) : [])),
    ...peers.flatMap(({ opened, dropped }) =>
      [...opened].filter((path) => !dropped.some((left) => left.path === path && !left.key)).flatMap(read),
    ),
  ].flatMap((file) => {
    const comments = writtenComments(file);
    return comments.length > 0 ? { file, comments } : [];
  });
  if (originals.length === 0) return [];
  const changed = new Set(changes.map(({ path }) => path));
  const staying = [
    ...changes.flatMap(({ path, after }) => asText(path, after)),
    ...build.source.files.filter((path) => !changed.has(path)).flatMap(read),
  ];
  const kept = new Set(staying.flatMap((file) => writtenComments(file).map(({ text }) => text)));
  // What a strict parser takes for a comment may have been read as a part of a value, or as text.
  const sourceText = staying.map(({ text }) => text).join("\n");
  return originals.flatMap(({ file, comments }) => {
    const isKept = (text: string): boolean =>
      kept.has(text) || (/\.mdc?$/i.test(file.path) && ["#", "# "].some((sign) => sourceText.includes(sign + text)));
    const lines = unique(
      comments.flatMap(({ text, start }) => (isKept(text) ? [] : `${positionAt(file, start).line}`)),
    );
    if (lines.length === 0) return [];
    const rest = lines.length > LINES_NAMED ? [`${lines.length - LINES_NAMED} more`] : [];
    const which = lines.length > 1 ? "the comments on lines" : "the comment on line";
    return `${file.path}: the source has no place for ${which} ${listWords([...lines.slice(0, LINES_NAMED), ...rest])}. Copy what you still need.`;
  });
}
