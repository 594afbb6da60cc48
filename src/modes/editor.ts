/** The mode of one keystroke in an editor: one file is loaded again, and only the specs that it can affect are emitted. */
import { targetsNamed } from "../../targets/index.ts";
import type { Build, Mode } from "../driver/mode.ts";
import { type ItemKind, specKinds } from "../ir/kinds.ts";
import { type AnySpec, allSpecs, type Draft, type Source } from "../ir/source.ts";
import { SourceFiles } from "../source/files.ts";
import { assembleSource } from "../source/index.ts";
import { specParser } from "../source/layer.ts";
import { warnOfLateFrontmatter } from "../source/mistakes.ts";
import { plainDocument } from "../syntax/frontmatter.ts";

/** The kinds of one group can be written to the same files or folders. All other kinds form one more group. */
const GROUPS: readonly (readonly ItemKind[])[] = [
  ["instructions", "rule", "review"],
  ["skill", "agent", "command"],
];

export interface Edit {
  /** The whole source, before the edit. */
  source: Source;
  /** The edited file, as it last parsed. */
  draft: Draft;
  /** Finds the other files whose spec has the name that this one now has. */
  namesakesOf(draft: Draft): Draft[];
}

/** The source without the specs that cannot change where a spec of this kind is written. */
function relatedTo(kind: ItemKind, source: Source): Source {
  const groupOf = (each: ItemKind) => GROUPS.find((kinds) => kinds.includes(each));
  const isRelated = (other: ItemKind): boolean => other === "settings" || groupOf(other) === groupOf(kind);
  const specs = Object.fromEntries(specKinds.map((each) => [each, isRelated(each) ? source.specs[each] : []]));
  return { ...source, specs: specs as Source["specs"] };
}

/** The items, with this one in the place of its file's last version. */
function withItem<Item extends Pick<AnySpec, "origin">>(items: readonly Item[], item: Item): Item[] {
  const at = items.findIndex(({ origin }) => origin.file.path === item.origin.file.path);
  return at < 0 ? [...items, item] : items.with(at, item);
}

/** The edited file is the last of the build's drafts. Loading throws if that file does not parse. */
export function editorMode(root: string, { source, draft: old, namesakesOf }: Edit): Mode {
  const { kind } = old;
  const parse = kind === "instructions" ? plainDocument : specParser(kind);
  return {
    root,
    async load({ pending, parsed }) {
      const files = new SourceFiles(root, pending, parsed);
      const document = files.document(files.entry(old.document.file.path), parse);
      if (kind !== "instructions") warnOfLateFrontmatter(files, document);
      const draft = { ...old, document };
      const drafts = [...namesakesOf(draft), draft];
      const alone = await assembleSource(files, source, { drafts, scripts: source.scripts, overlays: [] });
      const spec = allSpecs(alone).find(({ origin }) => origin === document);
      const edited = spec
        ? { ...source, specs: { ...source.specs, [spec.kind]: withItem<AnySpec>(source.specs[spec.kind], spec) } }
        : { ...source, instructions: alone.instructions.reduce(withItem, source.instructions) };
      const targets = targetsNamed(source.targets);
      return { source: relatedTo(kind, edited), drafts, diagnostics: files.diagnostics, targets };
    },
    steps: [],
  };
}

/** The whole source after an edit, given the build of that edit. */
export function sourceAfter({ source, draft: { kind } }: Edit, { source: part }: Build): Source {
  return { ...part, specs: kind === "instructions" ? source.specs : { ...source.specs, [kind]: part.specs[kind] } };
}
