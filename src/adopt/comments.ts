/** Copies the comments of an original into its spec, each above the value that it was written for. */
import { collect } from "../ir/diagnostic.ts";
import { generatorOf } from "../read/generated.ts";
import { type Comment, commentsOf } from "../syntax/comments.ts";
import { canonical, groupBy, type KeyPath, type Value, valueAt } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { findFrontmatter, parseMarkdownDocument } from "../syntax/frontmatter.ts";
import { parseJson } from "../syntax/json.ts";
import { withoutSecrets } from "../syntax/mask.ts";
import { findSecrets, literalsIn, variablesInComment } from "../syntax/secrets.ts";
import { lineStart, restOfLine, type TextFile } from "../syntax/text.ts";
import { parseToml } from "../syntax/toml.ts";
import { parseYaml } from "../syntax/yaml.ts";

/** A scalar or an empty collection, with its key path. */
interface Leaf {
  path: KeyPath;
  value: Value | undefined;
}

/** A comment, with the value that follows it or is on its line. */
export interface PlacedComment extends Comment {
  about?: Leaf;
}

function leavesOf(value: Value | undefined, path: KeyPath = []): Leaf[] {
  const members = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (members.length === 0) return path.length > 0 ? [{ path, value }] : [];
  return members.flatMap(([key, member]) => leavesOf(member, [...path, Array.isArray(value) ? Number(key) : key]));
}

/** The comments that a person wrote in a file. */
export function writtenComments(file: TextFile): Comment[] {
  return (collect([], () => commentsOf(file)) ?? []).filter(({ text }) => !generatorOf(`# ${text}`));
}

const known = new WeakMap<Document, PlacedComment[]>();

export function placedComments(document: Document): PlacedComment[] {
  let placed = known.get(document);
  if (placed) return placed;
  const comments = writtenComments(document.file);
  const leaves = (comments.length > 0 ? leavesOf(document.data) : [])
    .map((leaf) => ({ leaf, end: restOfLine(document.file, document.locate(leaf.path).end).end }))
    .sort((a, b) => a.end - b.end);
  let next = 0;
  placed = comments.flatMap((comment) => {
    while ((leaves[next]?.end ?? Number.POSITIVE_INFINITY) < comment.start) next++;
    const about = leaves[next]?.leaf;
    // Loose frontmatter is read as the author meant it, so `description: Fixes #12` has no comment.
    const isValue = String(about?.value).includes(restOfText(document.file, comment.start));
    return isValue ? [] : { ...comment, about };
  });
  known.set(document, placed);
  return placed;
}

function restOfText(file: TextFile, start: number): string {
  return file.text.slice(start, restOfLine(file, start).end).trimEnd();
}

/** A setting that was commented out, and that may hold a credential. */
const CREDENTIAL = /(?:token|key|secret|passw|pwd|auth|credential)[\w-]*["']?\s*[:=]\s*(?!["']?\$)\S|:\/\/[^\s/]+@/i;

function mayHoldCredential({ text }: Comment): boolean {
  return (
    CREDENTIAL.test(text) || withoutSecrets(text) !== text || literalsIn({ env: variablesInComment(text) }).length > 0
  );
}

/** The comments inside an entry and on the lines directly above it, except those that may hold a credential. */
export function commentsOfEntry(document: Document, entry: KeyPath): PlacedComment[] {
  const comments = placedComments(document);
  if (comments.length === 0) return [];
  const { file, data, locate } = document;
  const paths = [entry, ...leavesOf(valueAt(data, entry), entry).map(({ path }) => path)];
  const { end } = restOfLine(
    file,
    paths.reduce((last, path) => Math.max(last, locate(path).end), 0),
  );
  const first = lineStart(file.text, locate(entry, "key").start);
  let start = first;
  while (start > 0 && /^\s*(?:#|\/[/*]|\*)/.test(restOfText(file, lineStart(file.text, start - 1))))
    start = lineStart(file.text, start - 1);
  const isScalar = typeof valueAt(data, entry) !== "object";
  return comments
    .filter((comment) => comment.start >= start && comment.start <= end && !mayHoldCredential(comment))
    .map((comment) => (!isScalar && comment.start < first ? { ...comment, about: undefined } : comment));
}

/** Parses a file that is not a native file: a spec, or a file of another compiler. The extension gives the format. */
export function parseByExtension(file: TextFile): Document {
  if (/\.jsonc?$/.test(file.path)) return parseJson(file);
  if (file.path.endsWith(".toml")) return parseToml(file);
  return /\.ya?ml$/i.test(file.path) ? parseYaml(file) : parseMarkdownDocument(file);
}

/** Returns a function that finds a value of an original in a spec, where its key may have another name. */
function counterpartIn({ data }: Document): (leaf: Leaf) => KeyPath | undefined {
  const nameOf = ({ path }: Leaf): unknown => path.findLast((step) => typeof step === "string");
  const leaves = leavesOf(data);
  const [byName, byValue] = [groupBy(leaves, nameOf), groupBy(leaves, ({ value }) => value)];
  return (leaf) => {
    const equal = byValue.get(leaf.value) ?? [];
    const renamed = typeof leaf.value === "string" ? equal[0] : undefined;
    return (equal.find((other) => nameOf(other) === nameOf(leaf)) ?? renamed ?? byName.get(nameOf(leaf))?.[0])?.path;
  };
}

/** Adds the comments that a spec lacks, and returns its text. A comment whose value is missing goes to the top. */
export function withComments(spec: TextFile, comments: readonly PlacedComment[]): string {
  if (comments.length === 0) return spec.text;
  const present = new Set(writtenComments(spec).map(({ text }) => text));
  const missing = comments.filter(({ text }) => !present.has(text));
  const isYaml = /\.ya?ml$/i.test(spec.path);
  if (spec.path.endsWith(".toml")) return missing.map(({ text }) => `# ${text}\n`).join("") + spec.text;
  const hasHeader = isYaml || collect([], () => findFrontmatter(spec)) !== undefined;
  const file = hasHeader ? spec : { ...spec, text: `---\n---\n\n${spec.text}` };
  const document = missing.length > 0 && collect([], () => parseByExtension(file));
  if (!document) return spec.text;
  const top = isYaml ? 0 : (findFrontmatter(file)?.start ?? 0);
  const counterpart = counterpartIn(document);
  const insert = (placeOf: (comment: PlacedComment) => number): string => {
    const places = [...groupBy(missing, placeOf)].sort(([a], [b]) => a - b);
    const parts = places.map(([at, own], index) => {
      const indent = /^ */.exec(restOfText(file, at))?.[0];
      const lines = own.map(({ text }) => `${indent}# ${text}\n`).join("");
      return lines + file.text.slice(at, places[index + 1]?.[0]);
    });
    return file.text.slice(0, places[0]?.[0]) + parts.join("");
  };
  const text = insert(({ about }) => {
    const path = about && counterpart(about);
    return path ? Math.max(lineStart(file.text, document.locate(path, "key").start), top) : top;
  });
  // A line may start inside a value that has several lines.
  const isSame = canonical(collect([], () => parseByExtension({ ...file, text }).data)) === canonical(document.data);
  return isSame ? text : insert(() => top);
}

/** The comments of several originals, without duplicates and without those that hold a secret. */
export function commentsToCarry(lists: readonly (readonly PlacedComment[])[]): PlacedComment[] {
  const seen = new Set<string>();
  return lists.flatMap((comments) => {
    const own = comments.filter((comment) => !seen.has(comment.text) && findSecrets(comment.text).length === 0);
    for (const { text } of own) seen.add(text);
    return own;
  });
}

/** The comments of an item: those of its whole file, or of its entries in a shared file. */
export function commentsOfItem({ original, entries }: { original: Document; entries: KeyPath[] }): PlacedComment[] {
  return entries.length > 0 ? entries.flatMap((entry) => commentsOfEntry(original, entry)) : placedComments(original);
}
