/** Writes the guidance for a tool's code review, as a file of its own, as a rule, or as a section of the instruction file. */
import { posix } from "node:path";
import { goesTo } from "../../ir/source.ts";
import { groupBy } from "../../syntax/data.ts";
import { printYaml } from "../../syntax/frontmatter.ts";
import { folderGlob } from "../../syntax/globs.ts";
import { capped } from "../caps.ts";
import { type Emission, markerFor } from "../emission.ts";
import { addFile, addPage } from "../page.ts";
import type { Target } from "../target.ts";
import { expand, needsQuotedWords, textFor } from "../text.ts";
import { loseFrontmatter, type View, viewsOf } from "../view.ts";
import type { FolderFiles, TextPart } from "./parts.ts";
import { globFields } from "./rule-file.ts";

function addYamlFile(emission: Emission, target: Target, views: View<"review">[]): void {
  const layout = target.reviews;
  if (!layout || !("file" in layout) || !layout.fields) return;
  const reviews = views.map(({ spec, fields: { scope = spec.scope } }) => ({
    name: spec.name,
    globs: [scope ? folderGlob(scope) : "**"],
    text: expand(emission, spec, textFor(spec.body, target.id), [target]),
  }));
  const items = views.map(({ spec }) => spec);
  const folder = posix.dirname(items[0]?.origin.file.path ?? "");
  const marker = markerFor(emission, [target], folder, "hash");
  addFile(emission, layout.file, marker + printYaml(layout.fields(reviews)), [target], items);
}

function scopeOf({ fields, spec }: View<"review">): string | undefined {
  return fields.scope ?? spec.scope;
}

/** The reviews of one target and one folder, as one text. Returns a part if that belongs in the root's instructions. */
function addText(emission: Emission, folders: FolderFiles, views: View<"review">[]): TextPart[] {
  const [first] = views;
  const layout = first?.target.reviews;
  if (!first || !layout) return [];
  const { target, spec: item } = first;
  const scope = scopeOf(first);
  const specs = views.map(({ spec }) => spec);
  const quoted = "section" in layout && needsQuotedWords(emission.targets);
  const text = specs.map((spec) => expand(emission, spec, textFor(spec.body, target.id, quoted), [target])).join("\n");
  if ("asRule" in layout) {
    const { rules } = target;
    if (!rules) return [];
    const fields = { ...globFields(rules, [scope ? folderGlob(scope) : "**"]), ...layout.asRule };
    const path = posix.join(rules.folder, scope ?? "", `code-review.agf${rules.extension}`);
    addPage(emission, { item, others: specs.slice(1), targets: [target], path, layout: rules, fields, body: text });
    return [];
  }
  if ("file" in layout) {
    const marked = markerFor(emission, [target], item.origin.file.path) + text;
    const content = capped(emission, target, item, "review", "file", marked);
    addFile(emission, scope ? `${scope}/${layout.file}` : layout.file, content, [target], specs);
    return [];
  }
  const section = `## ${layout.section}\n\n${text}`;
  if (scope) {
    folders.push({ path: `${scope}/${target.instructions?.file}`, item, readers: [target], text: section });
    return [];
  }
  const allowed = emission.targets.filter(({ id }) => specs.every((spec) => goesTo(spec, id)));
  return [{ item, segment: { text: section, offset: 0 }, role: "text", needs: [target], allowed }];
}

/** Adds to `folders` what belongs in a subfolder's instruction file, and returns the parts for the root's. */
export function emitReviews(emission: Emission, folders: FolderFiles): TextPart[] {
  const views = emission.source.specs.review.flatMap((spec) => viewsOf(emission, spec));
  for (const view of views) loseFrontmatter(view, ["scope", "description"]);
  const inYaml = ({ target: { reviews } }: View<"review">): boolean => !!reviews && "fields" in reviews;
  for (const [target, own] of groupBy(views.filter(inYaml), (view) => view.target)) addYamlFile(emission, target, own);
  const inText = views.filter((view) => !inYaml(view));
  const groups = groupBy(inText, (view) => `${view.target.id} ${scopeOf(view)}`);
  return [...groups.values()].flatMap((group) => addText(emission, folders, group));
}
