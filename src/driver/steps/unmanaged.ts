/** agf does not write a file under `sync.unmanaged`. This finds the specs that a tool lacks because of that. */
import { posix } from "node:path";
import { realPathIn } from "../../disk/read.ts";
import { gapDiagnostics } from "../../emit/gaps.ts";
import { findMarker } from "../../emit/marker.ts";
import type { Target } from "../../emit/target.ts";
import { textFor } from "../../emit/text.ts";
import { collect } from "../../ir/diagnostic.ts";
import type { Contributor, EntryOutput, Gap, Output } from "../../ir/output.ts";
import { allSpecs, type Item } from "../../ir/source.ts";
import { importedPaths } from "../../read/imports.ts";
import { type Pending, SourceFiles } from "../../source/files.ts";
import { asList, canonical, groupBy, type Value, valueAt } from "../../syntax/data.ts";
import { unmanagedMatcher } from "../../syntax/globs.ts";
import { parseJson } from "../../syntax/json.ts";
import { LIMITS } from "../../syntax/limits.ts";
import { collapseSpace } from "../../syntax/text.ts";
import { parseToml } from "../../syntax/toml.ts";
import type { Build } from "../mode.ts";

/** What the user has at an unmanaged path. */
interface OwnFile {
  bytes?: Buffer;
  /** Its text and that of the files that it imports, with each run of white space as one space. */
  text: string;
  /** The text without the imports, for a tool that follows none. */
  ownText: string;
  /** The file that a link leads to. */
  real: string;
  imports: string[];
  data?: Value;
}

function keyOf({ kind, name }: Contributor | Item): string {
  return `${kind} ${name}`;
}

function readOwnFile(files: SourceFiles, output: Output): OwnFile {
  const { path } = output;
  const textAt = (name: string) => collect([], () => files.text(files.entry(name)));
  const bytes = collect([], () => Buffer.from(files.bytes(files.entry(path), LIMITS.assetBytes).content));
  const file = textAt(path);
  const body = file?.text ?? "";
  const imports = importedPaths(path, body);
  const parse = output.type === "entry" && (output.format === "toml" ? parseToml : parseJson);
  return {
    bytes,
    text: collapseSpace([body, ...imports.map((name) => textAt(name)?.text ?? "")].join("\n")),
    ownText: collapseSpace(body),
    real: collect([], () => realPathIn(files.root, path)) ?? path,
    imports,
    data: file && parse ? collect([], () => parse(file).data) : undefined,
  };
}

function hasEntry(data: Value | undefined, { at, mode, value }: EntryOutput): boolean {
  let found = [data];
  for (const step of at) {
    found = found.flatMap((parent) =>
      typeof step === "string"
        ? [valueAt(parent, [step])]
        : asList(parent).filter((element) =>
            Object.entries(step.where).every(([key, wanted]) => (valueAt(element, [key]) ?? null) === wanted),
          ),
    );
  }
  const candidates = mode === "item" ? found.flatMap((list) => asList(list)) : found;
  return candidates.some((candidate) => candidate !== undefined && canonical(candidate) === canonical(value));
}

/** Whether the user's file has all that agf would write there. */
function hasOutput({ bytes, ownText, data }: OwnFile, output: Output): boolean {
  if (output.type === "entry") return output.mode === "default" || hasEntry(data, output);
  if (output.type === "block") return output.text.split("\n").every((line) => hasLine(bytes, line));
  if (typeof output.content !== "string") return bytes?.equals(output.content) ?? false;
  const { start = 0, end = 0 } = findMarker(output.content) ?? {};
  const parts = [output.content.slice(0, start), output.content.slice(end)];
  return bytes !== undefined && parts.every((part) => ownText.includes(collapseSpace(part)));
}

function hasLine(bytes: Buffer | undefined, line: string): boolean {
  const lines = bytes?.toString().split("\n") ?? [];
  return /^\s*(?:#|$)/.test(line) || lines.some((other) => other.trim() === line.trim());
}

function isInstructionFile({ instructions, capabilities }: Target, path: string): boolean {
  const names = capabilities.kinds.instructions?.nested ?? [];
  const isNested = path.includes("/") && !path.startsWith(".") && names.includes(posix.basename(path));
  return path === instructions?.file || path === instructions?.retreat?.file || isNested;
}

/** The other tools' files and folders from which this tool always loads what `output` holds. */
function otherPlaces(target: Target, output: Output, kind: Item["kind"], own: OwnFile): string[] {
  const { kinds } = target.capabilities;
  const isRootFile = output.path === target.instructions?.file;
  const readAs = isRootFile ? "instructions" : output.path.includes("/skills/") ? "skill" : kind;
  const reads = (kinds[readAs]?.reads ?? []).filter(({ partly, unless, offBy }) => !partly && !unless && !offBy);
  const fallback = isRootFile && own.ownText === "" ? (kinds.instructions?.fallback ?? []) : [];
  // If two skills, subagents or servers have one name, a tool may prefer the user's.
  const isShadowed = !isRootFile && own.bytes !== undefined && output.type === "file";
  return isShadowed ? [] : [...reads.map(({ path }) => path), ...fallback];
}

/** Adds a gap for each spec that a tool would get through an unmanaged file, and gets no other way. */
export async function withUnmanagedGaps(built: Build, pending?: Pending): Promise<Build> {
  const { root, source, targets, outputs } = built;
  const isUnmanaged = await unmanagedMatcher(source.config.sync?.unmanaged);
  const files = new SourceFiles(root, pending);
  const items = new Map([...source.instructions, ...allSpecs(source)].map((item) => [keyOf(item), item]));
  const written = groupBy(
    outputs.flatMap(({ path, from }) => (isUnmanaged(path) ? [] : from.map((item) => ({ path, key: keyOf(item) })))),
    ({ key }) => key,
  );

  const arrives = (output: Output, own: OwnFile, target: Target, item: Contributor): boolean => {
    const copies = (written.get(keyOf(item)) ?? []).map(({ path }) => path);
    const follows = target.capabilities.kinds.instructions?.imports !== undefined;
    const places = [own.real, ...(follows ? own.imports : []), ...otherPlaces(target, output, item.kind, own)];
    if (copies.some((path) => places.some((place) => `${path}/`.startsWith(`${place}/`)))) return true;
    if (!isInstructionFile(target, output.path)) return false;
    // An instruction file holds many items, so the user's may have some of them: their text, or a line of the index.
    const text = follows ? own.text : own.ownText;
    const body = collapseSpace(textFor(items.get(keyOf(item))?.body ?? [], target.id));
    const isIndexed = (path: string): boolean =>
      output.type === "file" && String(output.content).includes(`\`${path}\``) && text.includes(path);
    return (items.has(keyOf(item)) && text.includes(body)) || copies.some(isIndexed);
  };
  /** An instruction file lists every tool that shares the instructions, but each tool reads only some of these files. */
  const reads = (target: Target, { path }: Output): boolean =>
    path === target.instructions?.file || !targets.some(({ instructions }) => instructions?.file === path);

  const gaps = new Map<string, Gap>();
  const unmanaged = outputs.filter(({ path }) => isUnmanaged(path));
  for (const [file, wanted] of groupBy(unmanaged, ({ path }) => path)) {
    const own = readOwnFile(files, wanted[0] as Output);
    for (const output of wanted.filter((one) => !hasOutput(own, one))) {
      for (const target of targets.filter((one) => output.targets.includes(one.id) && reads(one, output))) {
        for (const item of output.from.filter((one) => !arrives(output, own, target, one))) {
          gaps.set(`${target.id} ${keyOf(item)} ${file}`, {
            code: "AGF201",
            target: target.id,
            feature: `${item.kind}.unmanaged`,
            item: { ...item, path: items.get(keyOf(item))?.origin.file.path ?? item.path },
            file,
            at: () => source.configOrigin.locate(["sync", "unmanaged"], "key"),
            loss: "it does not get specs whose output file is listed under `sync.unmanaged`",
            help: "",
          });
        }
      }
    }
  }
  return {
    ...built,
    gaps: [...built.gaps, ...gaps.values()],
    diagnostics: [...built.diagnostics, ...gapDiagnostics([...gaps.values()], source.config)],
    consulted: [...(built.consulted ?? []), ...files.seen],
  };
}
