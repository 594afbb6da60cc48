/** The rules that agf gave a tool by an index line and a rendered copy, in a project that no longer has their source. */
import { posix } from "node:path";
import { GUIDE_FOLDER } from "../emit/marker.ts";
import { collect } from "../ir/diagnostic.ts";
import type { NativeFile } from "../read/classify.ts";
import { indexOf, unmark } from "../read/generated.ts";
import type { NativeItem } from "../read/item.ts";
import { nativeItem } from "../read/item.ts";
import { Lines } from "../read/lines.ts";
import type { Tree } from "../read/tree.ts";
import { pathsUnder, textOf } from "../read/tree.ts";
import type { Fields } from "../syntax/data.ts";
import { groupBy } from "../syntax/data.ts";
import { plainDocument } from "../syntax/frontmatter.ts";

/** The inverse of `conditionOf`. */
function fieldsOf(condition: string): Fields {
  const quoted = Array.from(condition.matchAll(/`([^`]+)`/g), ([, text = ""]) => text);
  if (condition.startsWith("Work in ")) return { scope: quoted[0]?.replace(/\/$/, "") };
  if (condition.startsWith("Work on "))
    return { globs: quoted.map((glob) => (glob.includes("/") ? glob : `./${glob}`)) };
  return { description: /^When this fits: (.*)/.exec(condition)?.[1], alwaysApply: false };
}

/** `copies` only repeat a rule of `items`, and `rules` are the only form of theirs. */
export function readGuides(tree: Tree, items: readonly NativeItem[]): { rules: NativeItem[]; copies: NativeItem[] } {
  const texts = items.filter(({ kind }) => kind === "instructions");
  const index = new Map(
    texts.flatMap((item) =>
      indexOf(item.original.body).map(({ path, condition }) => [path, { item, condition }] as const),
    ),
  );
  const byName = groupBy(
    items.filter(({ kind }) => kind === "rule"),
    ({ name }) => name,
  );
  const [rules, copies]: [NativeItem[], NativeItem[]] = [[], []];
  for (const path of pathsUnder(tree, GUIDE_FOLDER)) {
    const { item = texts[0], condition } = index.get(path) ?? {};
    const text = collect([], () => textOf(tree, path));
    if (!item || !text) continue;
    const [name, { body }] = [posix.basename(path, ".md"), unmark(text.text)];
    const file = { ...item.file, path, at: GUIDE_FOLDER, name, scope: "" } as NativeFile;
    const guide = nativeItem(file, item.target, plainDocument(text), {
      kind: "rule",
      name,
      body,
      fields: fieldsOf(condition ?? ""),
    });
    const namesakes = byName.get(name) ?? byName.get(name.replace(/\.\w+$/, "")) ?? [];
    if (namesakes.length > 0 && new Lines(namesakes.map(({ document }) => document.body)).missing(body).length === 0)
      copies.push(guide);
    else if (condition) rules.push(guide);
  }
  return { rules, copies };
}
