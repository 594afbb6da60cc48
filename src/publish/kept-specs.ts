/** Prints the specs that a plugin has only stand-ins for, so that `agf add` can install them as they are. */
import { SPEC_KINDS } from "../ir/kinds.ts";
import type { Asset, Item, Source, Spec } from "../ir/source.ts";
import { type KeptKind, keptFolder } from "../packs/built-plugin.ts";
import { type Fields, withoutUndefined } from "../syntax/data.ts";
import { printYaml, withFrontmatter } from "../syntax/frontmatter.ts";

/** The body with its imports filled in, and with its fences. */
function bodyOf({ body }: Item): string {
  const escaped = (text: string): string => text.replace(/^(?=\\*::(?:target|end|parent))/gm, "\\");
  return body
    .map(({ text, only }) => (only ? `::target ${only.join(" ")}\n${escaped(text)}::end\n` : escaped(text)))
    .join("");
}

function fileOf(kind: KeptKind, item: Item, fields: Fields, name = item.name): Asset {
  const isYaml = SPEC_KINDS[kind].format === "yaml";
  const header = printYaml(withoutUndefined(fields));
  const content = Buffer.from(isYaml ? header : withFrontmatter(header, bodyOf(item)));
  const path = `${keptFolder(kind)}/${name}.${isYaml ? "yaml" : "md"}`;
  return { path, source: item.origin.file.path, content, executable: false };
}

function audienceOf({ only, except }: Spec): Fields {
  return { targets: only, "targets-exclude": except.length > 0 ? except : undefined };
}

export function keptSpecs({ instructions, specs }: Source): Asset[] {
  const enabled = <Some extends Spec>(all: Some[]): Some[] => all.filter(({ fields }) => !fields.disabled);
  const [first] = instructions;
  const text = first && { ...first, body: instructions.flatMap(({ body }) => body) };
  return [
    ...(text?.body.length ? [fileOf("rule", text, {}, "instructions")] : []),
    ...enabled(specs.rule).map((rule) => {
      const blocks = Object.fromEntries(Object.entries(rule.native).map(([id, block]) => [`x-${id}`, block]));
      return fileOf("rule", rule, { ...rule.fields, ...rule.extra, scope: rule.scope, ...audienceOf(rule), ...blocks });
    }),
    ...enabled(specs.ignore).map((list) => fileOf("ignore", list, { ...list.fields, ...audienceOf(list) })),
    // As in every tool, a plugin restricts, and grants nothing.
    ...enabled(specs.settings).flatMap((spec) => {
      const { permissions: { ask, deny } = {}, protected: paths, description } = spec.fields;
      const permissions = ask || deny ? withoutUndefined({ ask, deny }) : undefined;
      return permissions || paths
        ? fileOf("settings", spec, { description, permissions, protected: paths, ...audienceOf(spec) })
        : [];
    }),
  ];
}
