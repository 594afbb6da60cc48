/** For `agf gaps accept`: adds entries to `coverage.accept`, and keeps the rest of the config as it is. */
import { isMap, isScalar, isSeq, type Node, parseDocument } from "yaml";
import { placeOf } from "../driver/index.ts";
import type { Build } from "../driver/mode.ts";
import { KIND_ITSELF, partsOf, pluralOf } from "../emit/gaps.ts";
import { applySplices, lineEndOf } from "../plan/edit/splice.ts";
import { Changeset } from "../store/changeset.ts";
import { apply } from "../store/transaction.ts";
import type { Fields } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { printYaml } from "../syntax/frontmatter.ts";
import type { GapRow } from "./gaps.ts";

function entryOf({ feature, tools }: GapRow, reason: string | undefined): Fields {
  const { kind, field = KIND_ITSELF } = partsOf({ feature });
  return { target: tools.map(({ target }) => target), kind: pluralOf(kind), field, reason };
}

function printEntries(entries: readonly Fields[], indent: string): string {
  const print = ({ target, ...rest }: Fields): string =>
    `${indent}- target: [${(target as string[]).join(", ")}]\n${printYaml(rest, `${indent}  `)}`;
  return entries.map(print).join("");
}

function isBlock(node: unknown): node is Node {
  return (isMap(node) || isSeq(node)) && !node.flow;
}

/** The text with more entries. In block style they are inserted, so that no other byte changes. */
export function withAccepted(text: string, entries: readonly Fields[]): string {
  const tree = parseDocument(text, { uniqueKeys: false, logLevel: "silent" });
  const [coverage, list] = [tree.get("coverage", true), tree.getIn(["coverage", "accept"], true)];
  const indentOf = ({ range }: Node): string =>
    " ".repeat((range?.[0] ?? 0) - text.lastIndexOf("\n", (range?.[0] ?? 0) - 1) - 1);
  const insert = (after: number, lines: string): string => {
    const lineEnd = text.indexOf("\n", Math.max(after - 1, 0));
    const [head, tail] =
      lineEnd < 0 ? [text && `${text}\n`, ""] : [text.slice(0, lineEnd + 1), text.slice(lineEnd + 1)];
    return head + lines + tail;
  };
  if (isBlock(list) && isSeq(list)) return insert(list.range?.[1] ?? 0, printEntries(entries, indentOf(list)));
  if (isBlock(coverage) && list === undefined) {
    const indent = indentOf(coverage);
    return insert(coverage.range?.[1] ?? 0, `${indent}accept:\n${printEntries(entries, indent + indent)}`);
  }
  if (coverage === undefined && (tree.contents === null || isBlock(tree.contents)) && !tree.directives.docEnd)
    return insert(text.length, `coverage:\n  accept:\n${printEntries(entries, "    ")}`);

  // The config has flow style or an empty key there, so the library prints it again, with its comments.
  if (!isMap(coverage)) tree.set("coverage", keepingComment(coverage, tree.createNode({})));
  const accept = isSeq(list) ? list : keepingComment(list, tree.createNode(isMap(list) ? [list] : []));
  for (const entry of entries) accept.items.push(tree.createNode(entry, { flow: true }));
  if (!isSeq(list) || list.items.length === entries.length) accept.flow = false;
  tree.setIn(["coverage", "accept"], accept);
  return tree.toString({ lineWidth: 0, flowCollectionPadding: false });
}

function keepingComment<Next extends Node>(old: unknown, next: Next): Next {
  return isScalar(old) ? Object.assign(next, { commentBefore: old.comment ?? old.commentBefore }) : next;
}

/** The config's text, with its loose values in quotes, which the `yaml` package needs. */
function strictText({ file, repairs }: Document): string {
  return applySplices(
    file.text,
    repairs.map(({ at, strict }) => ({ ...at, text: strict })),
  );
}

/** Accepts these gaps in one run that `agf undo` can reverse. Returns the config's path. */
export function acceptGaps(
  build: Build,
  rows: readonly GapRow[],
  options: { reason?: string; dryRun?: boolean },
): string {
  const { configOrigin } = build.source;
  const disk = new Changeset(placeOf(build));
  const opened = disk.open(configOrigin.file.path);
  const old = opened.content?.bytes.toString() ?? "";
  const text = withAccepted(
    strictText(configOrigin),
    rows.map((row) => entryOf(row, options.reason)),
  );
  disk.write(opened, (old.startsWith("\ufeff") ? "\ufeff" : "") + text.replaceAll("\n", lineEndOf(old)));
  if (!options.dryRun) apply(disk.place, disk.changes(), "gaps accept");
  return configOrigin.file.path;
}
