/** Prints new specs, and edits existing ones without losing their comments or layout. */
import { isMap, isScalar, isSeq, type Node, parseDocument } from "yaml";
import { SPEC_KINDS, type SpecKind } from "../ir/kinds.ts";
import { applySplices } from "../plan/edit/splice.ts";
import type { Merged } from "../read/merge/merged.ts";
import {
  canonical,
  type Fields,
  isFields,
  type KeyPath,
  unique,
  type Value,
  valueAt,
  withoutUndefined,
} from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { illegalInName } from "../syntax/file-names.ts";
import { findFrontmatter, printYaml, withFrontmatter } from "../syntax/frontmatter.ts";
import { type PlacedComment, placedComments, withComments } from "./comments.ts";

export interface NewSpec extends Pick<Merged, "kind" | "name" | "scope" | "data" | "body" | "assets"> {
  /** A Markdown file whose frontmatter, with its comments and layout, is kept if it says the same. */
  model?: Document;
  /** The comments of its originals. */
  comments?: PlacedComment[];
}

/** Source files by path, as they are to be written. */
export type SourceWrites = Map<string, { content: Uint8Array; executable: boolean }>;

export function writeText(writes: SourceWrites, path: string, text: string): void {
  writes.set(path, { content: Buffer.from(text), executable: false });
}

function keptHeader({ model }: NewSpec, name: string, data: Fields): string | undefined {
  if (!model || model.repairs.length > 0 || model.bodyStart === 0 || !model.file.text.startsWith("---\n"))
    return undefined;
  const says = (fields: Fields): string => canonical({ name, ...fields });
  return says(model.data) === says(data) ? model.file.text.slice(0, model.bodyStart) : undefined;
}

/** Outside a code fence, a formatter takes patterns for prose: it joins their lines, and respells `*`. */
function inCodeFence(patterns: string): string {
  if (/^ *(?:```|~~~|::)/m.test(patterns)) return patterns;
  return `# Files that agents must not read\n\n\`\`\`gitignore\n${patterns.replace(/\n*$/, "\n")}\`\`\`\n`;
}

/** Adds a spec's files at a path that `isFree` accepts, and returns that path. */
export function addSpec(
  writes: SourceWrites,
  spec: NewSpec & { kind: SpecKind },
  placeOf: (kind: SpecKind) => string,
  isFree: (path: string) => boolean,
): string {
  const { kind, name, scope } = spec;
  const body = kind === "ignore" ? inCodeFence(spec.body) : spec.body;
  const isYaml = SPEC_KINDS[kind].format === "yaml";
  const plain =
    illegalInName(name) || /^(?:\.|readme$)/i.test(name)
      ? `${name.replace(/[^\w-]+/g, "-").replace(/^-|-$/g, "")}`
      : name;
  const wanted = illegalInName(plain) || /^readme$/i.test(plain) ? `${plain}-${kind}` : plain;
  const pathOf = (stem: string): string =>
    `${placeOf(kind)}/${kind === "skill" ? `${scope ? `${scope}/` : ""}${stem}/SKILL.md` : stem + (isYaml ? ".yaml" : ".md")}`;
  let stem = wanted;
  for (let count = 2; !isFree(pathOf(stem)); count++) stem = `${wanted}-${count}`;
  // Tools see the name of these kinds only. A rule, a hook or a list takes its name from its file.
  const statesName = kind === "skill" || (stem !== name && !["rule", "hook", "settings", "ignore"].includes(kind));
  const data = withoutUndefined({
    name: statesName ? name : undefined,
    description: spec.data.description,
    ...spec.data,
  });
  const header = isYaml ? undefined : keptHeader(spec, stem, data);
  const path = pathOf(stem);
  const text = isYaml ? printYaml(data) : header ? header + body : withFrontmatter(printYaml(data), body);
  writeText(writes, path, withComments({ path, text }, spec.comments ?? []));
  for (const { path: inner, content, executable } of spec.assets) {
    writes.set(
      path.replace(/SKILL\.md$/, () => inner),
      { content, executable },
    );
  }
  return path;
}

/** A key and its new value. An undefined value removes the key. */
export type KeyChange = [at: KeyPath, value: Value | undefined];

/** Only the keys that differ are set, so that the others keep their comments. */
export function changedKeys(at: KeyPath, was: Value | undefined, now: Value | undefined): KeyChange[] {
  if (canonical(was) === canonical(now)) return [];
  if (!isFields(was) || !isFields(now)) return [[at, now]];
  return unique([...Object.keys(was), ...Object.keys(now)]).flatMap((key) =>
    changedKeys([...at, key], was[key], now[key]),
  );
}

/** Updates a list. An item that stays keeps its comment and quotes, and a replacement takes over the old comment. */
function changedItems(old: readonly unknown[], values: readonly Value[], create: (value: Value) => Node): unknown[] {
  const nodes = new Map(old.map((node) => [isScalar(node) ? node.value : node, node]));
  const wanted = new Set<unknown>(values);
  return values.map((value, at) => {
    const replaced = old[at];
    if (nodes.has(value)) return nodes.get(value);
    if (!isScalar(replaced) || wanted.has(replaced.value)) return create(value);
    return Object.assign(create(value), { comment: replaced.comment, commentBefore: replaced.commentBefore });
  });
}

function editYaml(text: string, settings: readonly KeyChange[]): string {
  const tree = parseDocument(text, { uniqueKeys: false, logLevel: "silent" });
  for (const [at, value] of settings) {
    // A key with an empty value cannot be descended into.
    for (let depth = 1; depth < at.length; depth++) {
      const parent = at.slice(0, depth);
      if (tree.hasIn(parent) && !isMap(tree.getIn(parent)) && !isSeq(tree.getIn(parent))) tree.deleteIn(parent);
    }
    const old = tree.getIn(at, true);
    if (value === undefined) {
      if (tree.hasIn(at)) tree.deleteIn(at);
    } else if (isSeq(old) && Array.isArray(value)) {
      old.items = changedItems(old.items, value, (item) => tree.createNode(item));
    } else {
      tree.setIn(at, value);
    }
  }
  const printed = tree.toString({ lineWidth: 0, flowCollectionPadding: false, indentSeq: !/^- /m.test(text) });
  return printed === "{}\n" ? "" : printed;
}

function withSettings({ file, bodyStart, repairs }: Document, changes: readonly KeyChange[], body: string): string {
  const strict = applySplices(
    file.text.slice(0, bodyStart),
    repairs.map(({ at, strict }) => ({ ...at, text: strict })),
  );
  if (/\.ya?ml$/i.test(file.path)) return editYaml(strict, changes);
  const block = findFrontmatter({ path: file.path, text: strict });
  if (!block) return withFrontmatter(editYaml("", changes), body);
  const header = editYaml(strict.slice(block.start, block.end), changes);
  return strict.slice(0, block.start) + header + strict.slice(block.end) + body;
}

/** Returns a source file's text with these keys set, and this body. All other keys and all comments stay. */
export function editSpec(document: Document, settings: readonly KeyChange[], body = document.body): string {
  const { file, bodyStart, data } = document;
  const changes = settings.filter(([at, value]) => canonical(valueAt(data, at)) !== canonical(value));
  if (changes.length === 0) return file.text.slice(0, bodyStart) + body;
  // A value that is removed takes its comments with it, so they are put back.
  return withComments({ ...file, text: withSettings(document, changes, body) }, placedComments(document));
}
