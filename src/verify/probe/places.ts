/**
 * Puts the hand-written sources of a project with places into the probe's project. An instruction or rule file goes
 * there with a mark added. Any other item could run code, so a harmless substitute takes its place.
 */
import { posix } from "node:path";
import type { Build } from "../../driver/mode.ts";
import { emit } from "../../emit/index.ts";
import { mergeOutputs } from "../../emit/merge.ts";
import type { Target } from "../../emit/target.ts";
import type { FileOutput, Output } from "../../ir/output.ts";
import { type AnySpec, bodyText, byKind, type Source } from "../../ir/source.ts";
import type { Places } from "../../places/index.ts";
import { withBlock } from "../../plan/edit/block.ts";
import { importsOf } from "../../read/imports.ts";
import type { NativeItem } from "../../read/item.ts";
import { groupBy, unique } from "../../syntax/data.ts";
import { printYaml, withFrontmatter } from "../../syntax/frontmatter.ts";
import { type MarkedBuild, markedText, type TracedItem } from "./marked-build.ts";

function file(path: string, content: string, targets: string[]): FileOutput {
  return { type: "file", path, content, executable: false, targets, from: [] };
}

/** The hand-written versions of a traced item, with the one that goes to other tools first. */
function copiesOf({ versions }: Places): (traced: TracedItem) => NativeItem[] {
  const pairs = versions.flatMap(({ copies }) => copies.map((copy) => ({ copy, copies })));
  const byPath = groupBy(pairs, ({ copy }) => copy.file.path);
  return ({ item, spec }) => {
    const isIt = ({ copy }: (typeof pairs)[number]): boolean =>
      copy.entries.length === 0 || (copy.kind === item.kind && (copy.kind !== "mcp" || copy.name === item.name));
    const same = (byPath.get(item.path) ?? []).filter(isIt);
    const found = same.find(({ copy }) => copy.document.locate === spec?.origin.locate) ?? same[0];
    return found ? unique([found.copy, ...found.copies]) : [];
  };
}

/** The outputs for one hand-written copy of a skill, subagent, command, server or guard. */
function substitutesFor(source: Source, spec: AnySpec, copy: NativeItem, places: Places): Output[] {
  const { tree } = places.project;
  const [path, readers] = [tree.real(copy.file.path), spec.inPlace?.loadedBy ?? []];
  if (copy.kind === "skill") {
    const text = bodyText(spec);
    const header = printYaml({ name: posix.basename(posix.dirname(copy.file.path)), ...spec.fields });
    const sidecars = copy.file.targets.flatMap(({ skills }) => skills?.sidecar ?? []);
    const beside = (name: string): string => `${posix.dirname(path)}/${name}`;
    return [
      file(path, withFrontmatter(header, text), readers),
      ...sidecars
        .filter((sidecar) => tree.has(beside(sidecar.path)) && copy.fields["disable-model-invocation"])
        .map((sidecar) => file(beside(sidecar.path), printYaml(sidecar.manual), readers)),
    ];
  }
  const own = { ...spec, inPlace: undefined, except: [] } as AnySpec;
  const alone = { ...source, instructions: [], specs: byKind([own]), existing: undefined };
  const { outputs } = emit(alone, [copy.target], { markers: false });
  const isPage = (output: Output): boolean =>
    output.type === "file" && (spec.kind === "agent" || spec.kind === "command") && !copy.file.legacy;
  return outputs.map((output) =>
    isPage(output) ? { ...output, path, targets: readers } : { ...output, targets: readers },
  );
}

export interface PlacedFiles {
  outputs: Output[];
  /** Where each link leads, from the root. */
  links: Map<string, string>;
}

function textFiles(places: Places, traced: readonly TracedItem[], target: Target): FileOutput[] {
  const { project, items, loads } = places;
  const { tree } = project;
  const realOf = ({ file: { path } }: NativeItem): string => tree.real(path);
  const loaded = new Set(loads.get(target)?.map(({ item }) => realOf(item)));
  const [marks, copiesFor] = [new Map<string, string[]>(), copiesOf(places)];
  for (const each of traced.filter(({ item }) => item.kind === "instructions" || item.kind === "rule")) {
    const copies = copiesFor(each);
    const equal = copies.filter(({ original }) => original.body === copies[0]?.original.body);
    // A twin that differs stands for the item only in a tool that loads no other version.
    const isOwn = (copy: NativeItem): boolean =>
      loaded.has(realOf(copy)) &&
      importsOf(tree, copy.file.path, copy.document.body).every(
        ({ path }) => !copies.some((other) => other.file.path === path),
      );
    const twin = equal.some((copy) => loaded.has(realOf(copy))) ? undefined : copies.find(isOwn);
    for (const copy of twin ? [...equal, twin] : equal)
      marks.set(realOf(copy), [...(marks.get(realOf(copy)) ?? []), each.mark]);
  }
  const texts = items.filter(({ file: { kind } }) => kind === "instructions" || kind === "rule");
  return [...groupBy(texts, realOf)].map(([path, [item]]) =>
    file(path, markedText(item?.original.file.text ?? "", marks.get(path) ?? []), [target.id]),
  );
}

/** `outputs` with the hand-written files added, as one client is to see them. */
export function withPlaces(
  real: Build,
  { source, tracedItems }: MarkedBuild,
  outputs: readonly Output[],
  target: Target,
): PlacedFiles {
  const { places } = real;
  if (!places) return { outputs: [...outputs], links: new Map() };
  const { tree } = places.project;
  const copiesFor = copiesOf(places);
  const others = [...groupBy(tracedItems, ({ spec }) => spec)].flatMap(([spec, [traced]]) =>
    spec?.inPlace && traced && spec.kind !== "rule"
      ? copiesFor(traced).flatMap((copy) => substitutesFor(source, spec, copy, places))
      : [],
  );
  const blocks = new Map(
    outputs.flatMap((output) => (output.type === "block" ? [[tree.real(output.path), output] as const] : [])),
  );
  const texts = textFiles(places, tracedItems, target).map((text) => {
    const block = blocks.get(text.path);
    return block ? { ...text, content: withBlock(String(text.content), undefined, block) } : text;
  });
  const isInText = new Set(texts.map(({ path }) => blocks.get(path)));
  const paths = [...texts, ...others].map(({ path }) => path);
  const { links = {}, whole = [] } = real.source.existing ?? {};
  const linkedFiles = whole.filter((path) => tree.real(path) !== path);
  const leadsToSource = ([, behind]: readonly [string, string]): boolean =>
    paths.some((path) => `${path}/`.startsWith(`${behind}/`));
  const all = [...Object.entries(links), ...linkedFiles.map((path) => [path, tree.real(path)] as const)];
  const isBehindLink = (path: string): boolean => all.some(([link]) => path.startsWith(`${link}/`));
  return {
    outputs: mergeOutputs(
      [...outputs.filter((output) => output.type !== "block" || !isInText.has(output)), ...texts, ...others],
      [],
    ),
    links: new Map(all.filter((link) => leadsToSource(link) && !isBehindLink(link[0]))),
  };
}
