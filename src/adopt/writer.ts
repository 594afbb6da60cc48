/** Collects the pending writes to the source: new specs, additions to existing ones, scripts and the config. */

import { posix } from "node:path";
import { ignoredByGit } from "../disk/git.ts";
import { statOf, toTextFile } from "../disk/read.ts";
import { withHelpers } from "../emit/guards/scripts.ts";
import type { Config } from "../ir/config.ts";
import { kindFolders } from "../ir/config.ts";
import type { Diagnostic } from "../ir/diagnostic.ts";
import { overriddenField } from "../ir/fields.ts";
import { INSTRUCTIONS_FILE, type ItemKind, SPEC_KINDS, type SpecKind } from "../ir/kinds.ts";
import type { Asset, Draft } from "../ir/source.ts";
import { folderOf, SKILL_FILE } from "../read/classify.ts";
import { Lines } from "../read/lines.ts";
import { comparableValue, usesField } from "../read/merge/fields.ts";
import type { Merged } from "../read/merge/merged.ts";
import { pathsUnder, stepsTo, textOf, walkFiles } from "../read/tree.ts";
import { asList, isFields, unique, valueAt } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { foldName } from "../syntax/file-names.ts";
import { printYaml } from "../syntax/frontmatter.ts";
import { withoutJunk } from "../syntax/junk.ts";
import { ignoreLiteral } from "../syntax/quoting.ts";
import { findSecrets } from "../syntax/secrets.ts";
import type { TextFile } from "../syntax/text.ts";
import { collapseSpace } from "../syntax/text.ts";
import { type PlacedComment, withComments } from "./comments.ts";
import type { AdoptionLocation } from "./location.ts";
import { addSpec, editSpec, type KeyChange, type NewSpec, type SourceWrites, writeText } from "./spec-file.ts";

/** A spec may state these fields under another key. */
const OTHER_KEYS: Record<string, string> = { globs: "paths", tools: "can" };

/** Adds specs to a source, each under a name that is free. */
export class SourceWriter {
  readonly writes: SourceWrites;
  readonly #used: Set<string>;

  constructor(
    private readonly location: AdoptionLocation,
    private readonly config: Config = {},
    earlier: SourceWrites = new Map(),
  ) {
    this.writes = new Map(earlier);
    this.#used = new Set([...earlier.keys()].map(foldName));
  }

  #placeOf = (kind: ItemKind): string => {
    if (kind === "instructions") return `${this.location.sourceFolder}/${INSTRUCTIONS_FILE}`;
    const { folder } = SPEC_KINDS[kind];
    return posix.normalize(kindFolders(this.config, folder, this.location.sourceFolder)[0]);
  };

  #isFree = (path: string): boolean =>
    !this.#used.has(foldName(path)) &&
    [path, path.replace(/\.yaml$/, ".yml")].every((name) => !statOf(this.location.tree.root, name));

  /** There is only one instruction file, so new instructions are appended to it. */
  #addInstructions({ body }: NewSpec): string {
    const { tree } = this.location;
    const path = this.#placeOf("instructions");
    const pending = this.writes.get(path);
    const old = pending ? toTextFile(path, Buffer.from(pending.content)) : tree.has(path) && textOf(tree, path);
    if (!old || old.text.trim() === "") writeText(this.writes, path, body);
    else if (new Lines([old.text]).missing(body).length > 0) this.rewrite(old, `${old.text.trimEnd()}\n\n${body}`);
    return path;
  }

  add(spec: NewSpec): string {
    if (spec.kind === "instructions") return this.#addInstructions(spec);
    const path = addSpec(this.writes, { ...spec, kind: spec.kind }, this.#placeOf, this.#isFree);
    this.#used.add(foldName(path));
    return path;
  }

  /** Changes a source file, and keeps its line endings. Returns false if the text is the same as before. */
  rewrite({ path, text: old }: Document["file"], text: string): boolean {
    if (text === old) return false;
    const { tree } = this.location;
    const onDisk = !this.writes.has(path) && tree.has(path) ? tree.bytes(path) : undefined;
    const content = Buffer.from(onDisk?.content.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
    this.writes.set(path, { content, executable: onDisk?.executable ?? false });
    return true;
  }

  /**
   * Adds native versions to an existing spec, and returns its path if it changed. The spec keeps all its values and
   * files. If a version then cannot reach its tool, the loss check finds that.
   */
  extend(merged: Merged & { comments: PlacedComment[] }, base: Draft, forAll: boolean): string | undefined {
    const { document } = base;
    const isSameText = collapseSpace(merged.body) === collapseSpace(document.body);
    const edited = editSpec(document, settingsFor(merged, document, forAll), isSameText ? document.body : merged.body);
    const text =
      merged.kind === "instructions" ? edited : withComments({ ...document.file, text: edited }, merged.comments);
    const added = merged.assets
      .map((asset) => [`${posix.dirname(document.file.path)}/${asset.path}`, asset] as const)
      .filter(([path]) => this.#isFree(path) && !this.writes.has(path));
    for (const [path, asset] of added) this.writes.set(path, asset);
    return this.rewrite(document.file, text) || added.length > 0 ? document.file.path : undefined;
  }

  /** Adds to a spec those of these comments that it lacks. */
  addComments(file: TextFile, comments: readonly PlacedComment[]): void {
    const pending = this.writes.get(file.path);
    const current = pending ? toTextFile(file.path, Buffer.from(pending.content)) : file;
    this.rewrite(current, withComments(current, comments));
  }

  /** Copies the scripts that a hook runs from its tool's hook folder into the source. Returns their original paths. */
  addScripts({ from, data }: Merged, isShared: boolean): string[] {
    const { tree, sourceFolder } = this.location;
    const { id, hooks } = from[0]?.target ?? {};
    const inFolder = hooks?.scripts === `.${id}/hooks` ? pathsUnder(tree, hooks.scripts) : [];
    const command = `${[...asList(data.command), ...asList(data.args)].join(" ")} `;
    const isNamed = (path: string): boolean =>
      command
        .split(path)
        .slice(1)
        .some((rest) => /^[\s"';&|)]/.test(rest));
    const isPlain = (path: string): boolean =>
      tree.has(path) && tree.real(path) === path && findSecrets(tree.bytes(path).content.toString()).length === 0;
    // A copy for another tool needs the files that the script loads. If any cannot be copied, nothing is.
    const needed = (path: string): string[] => {
      if (!isShared) return [path];
      const hasIgnored = withoutJunk(walkFiles(tree.root, `${hooks?.scripts}/`)).some(
        (other) => !inFolder.includes(other),
      );
      if (hasIgnored || inFolder.some((other) => !other.endsWith(".sh") || !isPlain(other))) return [];
      const assets = new Map(inFolder.map((name) => [name, { path: name, source: name, ...tree.bytes(name) }]));
      return withHelpers({ name: path, asset: assets.get(path) as Asset }, assets).map(({ name }) => name);
    };
    const named = unique(inFolder.filter(isNamed).filter(isPlain).flatMap(needed));
    const scripts = named.map(
      (path) => [path, `${sourceFolder}/scripts/${id}/${path.slice(`.${id}/hooks/`.length)}`] as const,
    );
    const free = scripts.filter(([, copy]) => !tree.has(copy));
    for (const [path, copy] of free) this.writes.set(copy, tree.bytes(path));
    return free.map(([path]) => path);
  }

  /** Sets the targets and the unmanaged paths in the config. `origin` is the existing config, if there is one. */
  configure(origin: Document | undefined, targets: readonly string[] | undefined, unmanaged: readonly string[]): void {
    const kept = unique([...(this.config.sync?.unmanaged ?? []), ...unmanaged]);
    if (origin && origin.file.text.trim() !== "") {
      const settings: KeyChange[] = targets ? [[["targets"], [...targets]]] : [];
      if (unmanaged.length > 0) settings.push([["sync", "unmanaged"], kept]);
      this.rewrite(origin.file, editSpec(origin, settings));
    } else if (targets || kept.length > 0) {
      const sync =
        kept.length > 0 ? `\n# Files that agf leaves as they are.\n${printYaml({ sync: { unmanaged: kept } })}` : "";
      writeText(
        this.writes,
        this.location.configFile,
        `version: 1\n${targets ? `targets: [${targets.join(", ")}]\n` : ""}${sync}`,
      );
    }
  }

  /** A project's `build/` or `*.log` pattern must not hide a part of the source that git has been tracking. */
  unignore(): void {
    const { tree, sourceFolder } = this.location;
    const skills = `${sourceFolder}/skills`;
    const inner = [...this.writes.keys()].filter((path) => path.startsWith(`${skills}/`) && !tree.has(path));
    const hidden = inner.length > 0 ? ignoredByGit(tree.root, [`${skills}/`, ...inner]) : new Set<string>();
    if (hidden.size === 0 || hidden.has(`${skills}/`)) return;
    const steps = unique([...hidden].flatMap((path) => stepsTo(path).reverse())).filter((step) =>
      step.startsWith(`${skills}/`),
    );
    const ignored = ignoredByGit(
      tree.root,
      steps.map((step) => (hidden.has(step) ? step : `${step}/`)),
    );
    const lines = [...ignored].map((path) => `!${ignoreLiteral(path.slice(skills.length))}\n`);
    const file = `${skills}/.gitignore`;
    const old = tree.has(file)
      ? `${tree.bytes(file).content.toString().trimEnd()}\n`
      : "# These belong to skills, whatever the project's own patterns say.\n";
    writeText(this.writes, file, old + lines.join(""));
  }
}

/**
 * The keys to add to an existing spec so that each tool gets the fields of its version. A field goes at the top level
 * if its version is for all tools and the spec does not set it. Otherwise it goes under `x-<target>`.
 */
function settingsFor({ kind, from, data: merged }: Merged, { data }: Document, forAll: boolean): KeyChange[] {
  if (kind === "instructions") return [];
  const isUnset = ([at]: KeyChange): boolean => valueAt(data, at) === undefined;
  if (isFields(merged.permissions)) {
    return Object.entries(merged.permissions).flatMap(([list, added]): KeyChange[] => {
      const at = ["permissions", list];
      if (Array.isArray(added)) return [[at, [...asList(valueAt(data, at) ?? undefined), ...added]]];
      return [[at, added] as KeyChange].filter(isUnset);
    });
  }
  const settings = (forAll ? from.slice(0, 1) : from).flatMap(({ target, fields, own, spelled }): KeyChange[] => {
    const block = `x-${target.id}`;
    const stated = Object.keys(fields).flatMap((field): KeyChange[] => {
      const shared = valueAt(data, [block, field]) ?? data[field] ?? data[OTHER_KEYS[field] ?? field];
      const has = isFields(shared) && (field === "model" || field === "effort") ? shared[target.id] : shared;
      const counts = field === "description" || usesField(target, kind as SpecKind, field);
      const isSame =
        (field === "type" && !has) || comparableValue(kind, field, has) === comparableValue(kind, field, fields[field]);
      if (!counts || isSame) return [];
      if (forAll && shared === undefined) return [[[field], fields[field]]];
      const native = (!overriddenField(kind, field) && spelled[field]) || { [field]: fields[field] };
      return Object.entries(native).map(([key, value]): KeyChange => [[block, key], value]);
    });
    return [...stated, ...Object.entries(own).map(([key, value]): KeyChange => [[block, key], value])];
  });
  return settings.filter(isUnset);
}

/** The new specs that have an error, each with its first one. `specs` are keyed by their paths. */
export function specsWithErrors<Spec>(
  specs: ReadonlyMap<string, Spec>,
  diagnostics: readonly Diagnostic[],
): Map<Spec, Diagnostic> {
  const ownerOf = (path: string): Spec | undefined =>
    [path, ...stepsTo(folderOf({ path })).map((folder) => `${folder}/${SKILL_FILE}`)]
      .map((owner) => specs.get(owner))
      .find(Boolean);
  const invalid = new Map<Spec, Diagnostic>();
  for (const diagnostic of diagnostics.filter(({ severity }) => severity === "error")) {
    const { at, related = [] } = diagnostic;
    const spec = [at, ...related.map((other) => other.at)].map(({ file }) => ownerOf(file.path)).find(Boolean);
    if (spec && !invalid.has(spec)) invalid.set(spec, diagnostic);
  }
  return invalid;
}
