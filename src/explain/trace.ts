/** For `agf explain`: which outputs a spec contributes to, and which specs an output comes from. */

import { typedPath } from "../disk/paths.ts";
import type { Build } from "../driver/mode.ts";
import { lossInWords } from "../emit/gaps.ts";
import { ADAPTER_FOLDER } from "../emit/guards/adapter.ts";
import { rulesFileOf } from "../emit/guards/rules-hook.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import { SPEC_KINDS } from "../ir/kinds.ts";
import { type Contributor, isDefaultEntry, type Output } from "../ir/output.ts";
import { type Asset, allSpecs, goesTo, hasInPlace, type Item } from "../ir/source.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { listWords, suggest } from "../syntax/words.ts";
import { ownersOf } from "./owners.ts";

export interface Contribution {
  target: string;
  path: string;
  /** The whole file, a section of a file that other specs feed too, or a key of a shared settings file. */
  mode: "full" | "section" | "key";
  section?: string;
}

export interface SpecTrace {
  spec: Contributor;
  contributions: Contribution[];
  losses: { target: string; code: string; feature: string; message: string; subject?: string }[];
  /** The enabled targets that the spec itself leaves out. */
  excluded: string[];
  /** The enabled targets that load it from a hand-written file, and so need no output. */
  inPlace?: string[];
}

export interface FileTrace {
  path: string;
  targets: string[];
  /** For a shared file, each with the key that it gives; for a copy, with the file that it is a copy of. */
  sources: (Contributor & { section?: string; original?: string })[];
}

function keyOf(output: Output): string | undefined {
  if (output.type !== "entry") return undefined;
  const inList = output.at.findIndex((step) => typeof step !== "string");
  return (inList < 0 ? output.at : output.at.slice(0, inList)).join(".");
}

function distinct<T>(values: T[]): T[] {
  return [...groupBy(values, (value) => JSON.stringify(value)).values()].flatMap((same) => same.slice(0, 1));
}

/** The words that name an item: its file, a skill's folder, its name, and `kind/name`. */
function namesOf({ kind, name, origin: { file } }: Item): string[] {
  const plural = kind === "instructions" ? kind : SPEC_KINDS[kind].folder;
  return [
    file.path,
    file.path.replace(/\/skill\.md$/i, ""),
    name,
    `${kind}/${name}`,
    `${kind}:${name}`,
    `${plural}/${name}`,
  ];
}

function itemsOf({ source }: Build): Item[] {
  return [...source.instructions, ...allSpecs(source)];
}

/** The adapter is the same whatever the specs say. Only its lists of rules come from them. */
function isAdapter({ path, targets }: Output): boolean {
  return (
    path.startsWith(ADAPTER_FOLDER) &&
    !targets.some((id) => path === rulesFileOf(id) || path.endsWith(`/${id}.hooks.json`))
  );
}

function assetsOf({ source }: Build): Asset[] {
  return [
    ...source.scripts,
    ...source.overlays,
    ...(source.pluginFiles ?? []),
    ...allSpecs(source).flatMap(({ assets }) => assets),
  ];
}

function isCopyOf(output: Output, asset: Asset): boolean {
  return (
    output.type === "file" &&
    (output.link
      ? asset.source.startsWith(`${output.link.target}/`)
      : typeof output.content !== "string" && output.content === asset.content)
  );
}

/** The items that use a source file which is no spec: a script, an asset or an imported text. */
function usersOf(built: Build, path: string): Item[] {
  const asset = assetsOf(built).find(({ source }) => source === path);
  const users = built.outputs.flatMap((output) => (asset && isCopyOf(output, asset) ? output.from : []));
  return itemsOf(built).filter(
    (item) => users.some((from) => isFrom(item, from)) || item.body.some(({ imported }) => imported === path),
  );
}

function isFrom({ kind, name, origin, inPlace }: Item, from: Contributor): boolean {
  // A tool's own file may hold several items.
  return (from.path === origin.file.path && !inPlace) || (from.kind === kind && from.name === name);
}

function traceOf(built: Build, spec: Contributor, isIt: (from: Contributor) => boolean, excluded: string[]): SpecTrace {
  const contributions = built.outputs
    .filter((output) => output.from.some(isIt) && !isDefaultEntry(output) && !isAdapter(output))
    .flatMap((output) => {
      const mode =
        output.type === "entry" ? "key" : output.type === "file" && output.from.every(isIt) ? "full" : "section";
      return ownersOf(output).map(
        (target): Contribution => ({ target, path: output.path, mode, section: keyOf(output) }),
      );
    });
  const losses = built.gaps
    .filter((gap) => isIt(gap.item))
    .map((gap) => ({
      target: gap.target,
      code: gap.code,
      feature: gap.feature,
      message: lossInWords(gap),
      subject: gap.subject,
    }));
  return { spec, contributions: distinct(contributions), losses: distinct(losses), excluded };
}

function traceSpec(built: Build, item: Item): SpecTrace {
  const { kind, name, origin } = item;
  const spec = allSpecs(built.source).find((candidate) => candidate === item);
  const excluded = built.source.targets.filter((id) => spec && !goesTo(spec, id) && !hasInPlace(item, id));
  const inPlace = item.inPlace && built.source.targets.filter((id) => hasInPlace(item, id));
  return { ...traceOf(built, { kind, name, path: origin.file.path }, (from) => isFrom(item, from), excluded), inPlace };
}

/** For a file that feeds outputs without being a spec, as an overlay does. */
function traceInput(built: Build, path: string): SpecTrace | undefined {
  const isIt = (from: Contributor): boolean => from.path === path;
  const input = built.outputs.flatMap(({ from }) => from).find(isIt);
  return input && traceOf(built, input, isIt, []);
}

/** `path` is a generated file, or a folder that holds some. */
function traceFile(built: Build, path: string): FileTrace | undefined {
  const own = built.outputs.filter((output) => output.path === path || output.path.startsWith(`${path}/`));
  if (own.length === 0) return undefined;
  const assets = assetsOf(built);
  const sources = own
    .filter((output) => !isDefaultEntry(output))
    .flatMap((output) => {
      if (output.path !== path) return output.from;
      const original = assets.find((asset) => isCopyOf(output, asset))?.source;
      return output.from.map((from) => ({ ...from, section: keyOf(output), original }));
    });
  return { path, targets: distinct(own.flatMap(ownersOf)), sources: distinct(sources) };
}

/** Finds the spec or the output that a word on the command line means. `others` are more words to suggest for a typo. */
export function traceWord(built: Build, cwd: string, word: string, others: string[]): SpecTrace | FileTrace {
  const spellings = [typedPath(built.root, cwd, word), word];
  const named = itemsOf(built).filter((candidate) => namesOf(candidate).some((name) => spellings.includes(name)));
  // A folder rule is often named after its folder, which then holds generated files too.
  const isFile = built.outputs.some(({ path }) => spellings.includes(path));
  const file = (isFile || named.length === 0) && spellings.map((path) => traceFile(built, path)).find(Boolean);
  if (file) return file;

  const items = named.length > 0 ? named : unique(spellings.flatMap((path) => usersOf(built, path)));
  if (items.length > 1) {
    const message = `\`${word}\` ${named.length > 0 ? "names" : "is used by"} several specs`;
    const names = items.map(({ kind, name }) => `\`${kind}/${name}\``);
    throw new Refusal(error("AGF027", wholeFile(""), message, `Write ${listWords(names, "or")}.`));
  }
  const trace = items[0] ? traceSpec(built, items[0]) : spellings.map((path) => traceInput(built, path)).find(Boolean);
  if (trace) return trace;

  const known = [...itemsOf(built).flatMap(namesOf), ...built.outputs.map(({ path }) => path), ...others];
  const otherwise = "`agf list` shows the specs. `agf adopt` adds a hand-written native file to the source.";
  const message = `\`${word}\` is not a diagnostic code, a spec or a generated file`;
  throw new Refusal(error("AGF002", wholeFile(""), message, suggest(word, known, otherwise)));
}
