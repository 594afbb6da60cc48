/** Finds and parses the files of one source folder. Values are checked later, once layers have been merged. */

import { posix } from "node:path";
import { INSTRUCTIONS_HEADER } from "../compat/agnostic-ai-names.ts";
import { statOf } from "../disk/read.ts";
import { isExecutable } from "../disk/stand-ins.ts";
import { type Config, kindFolders } from "../ir/config.ts";
import { collect, error, warning } from "../ir/diagnostic.ts";
import { INSTRUCTIONS_FILE, SOURCE_FOLDER, SPEC_KINDS, type SpecKind, specKinds } from "../ir/kinds.ts";
import type { Asset, Draft, Overlay, Segment } from "../ir/source.ts";
import { groupBy, unique } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { illegalInPath } from "../syntax/file-names.ts";
import { parseMarkdownDocument, plainDocument } from "../syntax/frontmatter.ts";
import { LIMITS } from "../syntax/limits.ts";
import { type TextFile, wholeFile } from "../syntax/text.ts";
import { parseYaml } from "../syntax/yaml.ts";
import { lfsPointer } from "./absent.ts";
import { configuredPath, type Entry, type SourceFiles } from "./files.ts";
import { warnOfLateFrontmatter, warnOfMisspelledTargetFolders, warnOfStrayEntries } from "./mistakes.ts";
import { readOverlay } from "./overlays.ts";
import { IgnoredFiles, neededLeftovers } from "./skipped-files.ts";

export interface Layer {
  drafts: Draft[];
  scripts: Asset[];
  overlays: Overlay[];
  /** In a layer that merges: for each draft, the body that its `::parent` stands for. */
  parents?: Map<Draft, Segment[]>;
}

/** Whether a layer is personal, so that nothing made from it gets committed. */
export function isPersonalLayer(layer: string): boolean {
  return layer === "local" || layer.startsWith("global");
}

interface LayerLocation {
  /** Its label: `project`, `local`, `pack:<name>`. */
  layer: string;
  folder: string;
  /** The packages whose own sources are a part of this layer. */
  packages?: readonly string[];
  /** Whether skills may be linked. Their files are then read only if a tool needs a copy. */
  links?: boolean;
  /** The config's `sources`, which move the folders of some kinds, and the config file. */
  moved?: { sources: Config["sources"]; origin: Document };
}

/** A spec's file, and for a skill the other files of its folder. */
interface SpecFiles {
  kind: SpecKind;
  entry: Entry;
  name: string;
  /** The folders between the kind's folder and the spec. */
  above: string;
  /** The package whose source has it. */
  owner?: string;
  assets: Entry[];
}

const EXTENSIONS = { markdown: /\.(?:md|markdown)$/i, yaml: /\.ya?ml$/i };
const LOOKS_LIKE_A_SPEC = /(?<!readme)\.(?:mdc?|ya?ml|jsonc?|toml|txt)$/i;
const SCOPED_KINDS: readonly SpecKind[] = ["rule", "skill", "review"];
const SKILL_FILE = /\/skill\.md$/i;

function foldersOfKind(files: SourceFiles, kind: SpecKind, { folder, moved }: LayerLocation): string[] {
  const key = SPEC_KINDS[kind].folder;
  if (moved?.sources?.[key] === undefined) return [`${folder}/${key}`];
  const paths = kindFolders(moved, key, folder).map((configured, index) => {
    const path = configuredPath(files.root, configured);
    // The usual folder may be absent, whether or not the config names it.
    if (path === `${folder}/${key}` || !files.requireWhole(path)) return path;
    if (files.kindOf(path) === "folder") {
      files.allow(path);
    } else {
      const message = `\`sources.${key}\` names \`${configured}\`, which is not a folder, so the tools would lose its ${key}`;
      const help = "Restore the folder, correct the path, or remove the key.";
      files.diagnostics.push(error("AGF009", moved.origin.locate(["sources", key, index]), message, help));
    }
    return path;
  });
  // A folder inside another one is read with that one.
  return unique(paths).filter((path) => !paths.some((other) => path.startsWith(`${other}/`)));
}

function findSpecs(files: SourceFiles, kind: SpecKind, folder: string, layer: string): SpecFiles[] {
  const entries = files.list(folder);
  const skillFiles =
    kind === "skill" ? entries.filter(({ path }) => SKILL_FILE.test(path.slice(folder.length + 1))) : [];
  const skillFolders = new Map(skillFiles.toReversed().map((entry) => [posix.dirname(entry.path), entry]));
  // A skill's folder is the outermost one that has a SKILL.md.
  const specPathOf = ({ path }: Entry): string => {
    for (let at = path.indexOf("/", folder.length + 1); at >= 0; at = path.indexOf("/", at + 1)) {
      if (skillFolders.has(path.slice(0, at))) return path.slice(0, at);
    }
    return path;
  };
  const extension = EXTENSIONS[SPEC_KINDS[kind].format];
  return [...groupBy(entries, specPathOf)].flatMap(([specPath, group]): SpecFiles[] => {
    const skill = skillFolders.get(specPath);
    const entry = skill ?? (group[0] as Entry);
    const [base, above] = [posix.basename(specPath), posix.dirname(specPath).slice(folder.length + 1)];
    if (skill) {
      const assets = [...group.filter((other) => other !== skill), ...neededLeftovers(files, specPath, group, layer)];
      return [{ kind, entry, name: base, above, assets }];
    }
    if (base.startsWith(".") || (kind !== "rule" && /^readme\.md$/i.test(base))) return [];
    if (extension.test(base)) return [{ kind, entry, name: base.replace(extension, ""), above, assets: [] }];
    if (LOOKS_LIKE_A_SPEC.test(base)) {
      const wanted = SPEC_KINDS[kind].format === "yaml" ? ".yaml" : ".md";
      const message = `this file is not loaded: each ${SPEC_KINDS[kind].noun} is a \`${wanted}\` file`;
      files.diagnostics.push(
        warning("AGF016", wholeFile(specPath), message, "Rename it, or move it out of the source."),
      );
    }
    return [];
  });
}

/** A script with a BOM or CRLF in its `#!` line cannot start on Unix, and a guard that cannot start blocks nothing. */
export function withUnixLineEnds(content: Uint8Array): Uint8Array {
  if (!content.includes(13) && content[0] !== 0xef) return content;
  const start = String.fromCharCode(...content.subarray(0, 256));
  // PowerShell needs its byte order mark, and a NUL means that an archive is appended to the script.
  if (!/^(?:\xef\xbb\xbf#!(?!.*pwsh)|#![^\n]*\r\n)/.test(start) || content.includes(0)) return content;
  const text = Buffer.from(content.subarray(start.indexOf("#"))).toString("latin1");
  return Buffer.from(text.replaceAll("\r\n", "\n"), "latin1");
}

/** A smaller file may be a Git LFS pointer, which only its content shows. */
const LEAST_LAZY_BYTES = 1024;

function lazyAsset(files: SourceFiles, entry: Entry, path: string): Asset | undefined {
  const stats = files.statToReadLater(entry);
  if (!stats?.isFile() || stats.size < LEAST_LAZY_BYTES || stats.size > LIMITS.assetBytes) return undefined;
  let content: Uint8Array | undefined;
  return {
    path,
    source: entry.path,
    executable: isExecutable(entry.real, stats.mode),
    stamp: `${stats.ino} ${stats.size} ${stats.ctimeMs}`,
    get content() {
      content ??= withUnixLineEnds(files.bytes(entry, LIMITS.assetBytes).content);
      return content;
    },
  };
}

function readAssets(files: SourceFiles, entries: Entry[], folder: string, isLazy = false): Asset[] {
  return entries.flatMap((entry) => {
    const path = entry.path.slice(folder.length + 1);
    const problem = illegalInPath(path);
    if (problem)
      files.diagnostics.push(error("AGF024", wholeFile(entry.path), `this file's name ${problem}`, "Rename it."));
    const lazy = isLazy && lazyAsset(files, entry, path);
    if (lazy) return [lazy];
    const bytes = collect(files.diagnostics, () => files.bytes(entry, LIMITS.assetBytes));
    // Only a warning: where the copy is in Git LFS too, the same pointer is the right output.
    const pointer = bytes && lfsPointer(entry.path, bytes.content);
    if (pointer) files.diagnostics.push({ ...pointer, severity: "warning" });
    return bytes
      ? [{ path, source: entry.path, content: withUnixLineEnds(bytes.content), executable: bytes.executable }]
      : [];
  });
}

function findInstructions(files: SourceFiles, { folder }: LayerLocation): Entry[] {
  const [path, ...others] = [INSTRUCTIONS_FILE, INSTRUCTIONS_FILE.toLowerCase(), INSTRUCTIONS_FILE.toUpperCase()]
    .map((name) => `${folder}/${name}`)
    .filter((candidate) => files.kindOf(candidate));
  // On a case-insensitive disk, all three names lead to one file.
  const inode = (name = ""): number | undefined => statOf(files.root, name)?.ino;
  for (const other of others.filter((name) => inode(name) !== inode(path))) {
    const message = `\`${path}\` exists too, so this file is not read`;
    files.diagnostics.push(warning("AGF016", wholeFile(other), message, "Merge the two files into one."));
  }
  return (path && collect(files.diagnostics, () => [files.entry(path)])) || [];
}

function readInstructions(files: SourceFiles, entry: Entry, { layer }: LayerLocation): Draft[] {
  const file = collect(files.diagnostics, () => files.text(entry));
  if (!file) return [];
  const bodyStart = INSTRUCTIONS_HEADER.exec(file.text)?.[0].length ?? 0;
  const document = { ...plainDocument(file), body: file.text.slice(bodyStart), bodyStart };
  return [{ kind: "instructions", name: "instructions", layer, document, assets: [] }];
}

/** The subfolder that is the spec's scope, if the project has a folder of that name. */
function subfolderOf({ kind, above, owner = "" }: SpecFiles): string | undefined {
  return above !== "" && SCOPED_KINDS.includes(kind) ? posix.join(owner, above) : undefined;
}

function scopeEntry(files: SourceFiles, path: string): Entry[] {
  return (statOf(files.root, path)?.isDirectory() && collect([], () => [files.entry(path)])) || [];
}

/** The parser for the file of a spec of this kind. */
export function specParser(kind: SpecKind): (file: TextFile) => Document {
  return SPEC_KINDS[kind].format === "yaml" ? parseYaml : parseMarkdownDocument;
}

function readSpec(files: SourceFiles, found: SpecFiles, location: LayerLocation, ignored: IgnoredFiles): Draft[] {
  const { layer, links } = location;
  const { kind, entry, name, owner } = found;
  const document = collect(files.diagnostics, () => files.document(entry, specParser(kind)));
  if (!document) return [];
  warnOfLateFrontmatter(files, document);
  const subfolder = subfolderOf(found);
  const scopes = subfolder !== undefined && files.requireKnown(subfolder) === "folder";
  if (scopes && !document.data.scope) ignored.warnOfScope(entry, scopeEntry(files, subfolder)[0]);
  const assets = readAssets(files, ignored.copiesOf(found.assets, entry), posix.dirname(entry.path), links);
  warnOfMisspelledTargetFolders(files, assets);
  return [{ kind, name, layer, document, subfolder, scope: scopes ? subfolder : owner, package: owner, assets }];
}

/** Lists a package's source. Every tool takes the other kinds only for a whole project, so those are reported. */
function findInPackage(
  files: SourceFiles,
  owner: string,
  layer: string,
): { owner: string; instructions: Entry[]; specs: SpecFiles[] } {
  const folder = `${owner}/${SOURCE_FOLDER}`;
  if (!files.requireWhole(folder)) return { owner, instructions: [], specs: [] };
  const names = new Set(files.namesIn(folder).map((name) => name.toLowerCase()));
  const others = specKinds.filter((kind) => !SCOPED_KINDS.includes(kind)).map((kind) => SPEC_KINDS[kind].folder);
  for (const name of [...others, "scripts", "overlays", "local"].filter((other) => names.has(other))) {
    const message = "this folder is not loaded: a package has only instructions, rules, skills and reviews";
    const help = `Move it to the root's \`${SOURCE_FOLDER}/\`, or give \`${owner}\` a config, which makes it a project of its own.`;
    files.diagnostics.push(warning("AGF080", wholeFile(`${folder}/${name}`), message, help));
  }
  warnOfStrayEntries(files, folder, []);
  const specs = SCOPED_KINDS.filter((kind) => names.has(SPEC_KINDS[kind].folder)).flatMap((kind) =>
    findSpecs(files, kind, `${folder}/${SPEC_KINDS[kind].folder}`, layer).map((spec) => ({ ...spec, owner })),
  );
  const hasInstructions = names.has(INSTRUCTIONS_FILE.toLowerCase());
  return { owner, specs, instructions: hasInstructions ? findInstructions(files, { folder, layer }) : [] };
}

export function readLayer(files: SourceFiles, location: LayerLocation): Layer {
  if (!files.requireWhole(location.folder)) return { drafts: [], scripts: [], overlays: [] };
  const folders = specKinds.flatMap((kind) => foldersOfKind(files, kind, location).map((path) => ({ kind, path })));
  const packages = (location.packages ?? []).map((owner) => findInPackage(files, owner, location.layer));
  const found = [
    ...folders.flatMap(({ kind, path }) => findSpecs(files, kind, path, location.layer)),
    ...packages.flatMap(({ specs }) => specs),
  ];
  const [scriptFolder, overlayFolder] = [`${location.folder}/scripts`, `${location.folder}/overlays`];
  const [scripts, overlays] = [files.list(scriptFolder), files.list(overlayFolder)];
  scripts.push(...neededLeftovers(files, scriptFolder, scripts, location.layer));
  const instructions = findInstructions(files, location);

  const specs = [...instructions, ...packages.flatMap((own) => own.instructions), ...found.map(({ entry }) => entry)];
  const scopes = unique(found.flatMap((spec) => subfolderOf(spec) ?? [])).flatMap((path) => scopeEntry(files, path));
  const all = [...specs, ...found.flatMap(({ assets }) => assets), ...scripts, ...overlays, ...scopes];
  // Only the project layer is filtered. A personal layer feeds no committed file, and a pack was filtered when fetched.
  const isIgnored = files.ignoredAmong(location.layer === "project" ? all : []);
  const ignored = new IgnoredFiles(files.diagnostics, location.folder, specs, isIgnored);

  const drafts = found.flatMap((spec) =>
    ignored.leavesOut(spec.entry) ? [] : readSpec(files, spec, location, ignored),
  );
  warnOfStrayEntries(
    files,
    location.folder,
    folders.map(({ path }) => path),
  );
  const text = instructions.flatMap((entry) =>
    ignored.leavesOut(entry) ? [] : readInstructions(files, entry, location),
  );
  // To the tools, a package's instructions are a rule for its folder.
  const packageText = packages.flatMap(({ owner, instructions }) =>
    instructions
      .flatMap((entry) => (ignored.leavesOut(entry) ? [] : readInstructions(files, entry, location)))
      .map((draft): Draft => ({ ...draft, kind: "rule", scope: owner, package: owner })),
  );
  const copies = (entries: Entry[], folder: string): Asset[] => readAssets(files, ignored.copiesOf(entries), folder);
  return {
    drafts: [...text, ...packageText, ...drafts],
    scripts: copies(scripts, scriptFolder),
    overlays: copies(overlays, overlayFolder).map((asset) => readOverlay(asset, files.diagnostics)),
  };
}
