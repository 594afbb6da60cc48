/** Merges a local layer into the source below it. A spec of the same name is merged field by field, not replaced. */
import { posix } from "node:path";
import type { Diagnostic } from "../ir/diagnostic.ts";
import { type AnySpec, allSpecs, type Draft, type Overlay, type Segment, type Source } from "../ir/source.ts";
import { type Configuration, checkConfig } from "../source/config.ts";
import type { SourceFiles } from "../source/files.ts";
import { assembleSource, identityOf } from "../source/index.ts";
import type { Layer } from "../source/layer.ts";
import { qualifiedName, writtenName } from "../source/rule-names.ts";
import { type Fields, isFields, lookUp, mergeFields, valueAt } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { foldName } from "../syntax/file-names.ts";

/** Two spellings of one field. The upper layer's takes the place of either. */
const SPELLINGS = [
  ["globs", "paths"],
  ["target", "targets"],
  ["tools", "can"],
];

/** `over` with the merged data. A diagnostic for a value points into the file that the value came from. */
function layered(base: Document, over: Document, data: Fields): Document {
  const holder = (path: Parameters<Document["locate"]>[0]): Document => {
    for (let length = path.length; length > 0; length--) {
      const found = [over, base].find((document) => valueAt(document.data, path.slice(0, length)) != null);
      if (found) return found;
    }
    return over;
  };
  return { ...over, data, locate: (path, part) => holder(path).locate(path, part) };
}

/** A local skill keeps the shared one's files, unless it has a whole text and files of its own and names none of those. */
function mergedAssets(shared: AnySpec, { assets, document }: Draft, data: Fields): Draft["assets"] {
  const own = new Set(assets.map(({ path }) => foldName(path)));
  const inherited = shared.assets.filter(({ path }) => !own.has(foldName(path)));
  const text = document.body + JSON.stringify(data);
  const extendsShared = document.body.trim() === "" || /^::parent\s*$/im.test(document.body);
  const needsShared = inherited.some(({ path }) => text.includes(posix.basename(path)));
  if (assets.length > 0 && !extendsShared && !needsShared) return assets;
  return [...inherited, ...assets];
}

function mergedDraft(shared: AnySpec, draft: Draft): Draft {
  const [base, over] = [{ ...shared.origin.data }, draft.document.data];
  for (const names of SPELLINGS.filter((pair) => pair.some((name) => name in over))) {
    for (const name of names) if (!(name in over)) delete base[name];
  }
  for (const key of draft.kind === "settings" ? ["model", "effort"] : []) {
    const value = base[key];
    if (isFields(over[key]) && value != null && !isFields(value)) base[key] = { default: value };
  }
  const document = layered(shared.origin, draft.document, mergeFields(base, over));
  // The shared spec may have its scope from its folder, which the local one need not repeat.
  const scope = draft.scope ?? ("scope" in base || "scope" in over ? undefined : shared.scope);
  return { ...draft, document, scope, assets: mergedAssets(shared, draft, document.data) };
}

export function byIdentity(source: Source): Map<string, AnySpec> {
  return new Map(allSpecs(source).map((spec) => [identityOf(spec), spec]));
}

/** `below` with the layer merged in. Its overlays are the layer's alone. */
export function mergeLayer(
  files: SourceFiles,
  configuration: Configuration,
  below: Source,
  layer: Layer,
): Promise<Source> {
  const specs = byIdentity(below);
  const parents = new Map(
    layer.drafts.map((draft): [Draft, Segment[]] => {
      const shared = [...(draft.kind === "rule" ? [qualifiedName(draft)] : []), writtenName(draft)]
        .map((name) => specs.get(identityOf({ ...draft, name })))
        .find(Boolean);
      return shared ? [mergedDraft(shared, draft), shared.body] : [draft, []];
    }),
  );
  return assembleSource(files, configuration, { ...layer, drafts: [...parents.keys()], parents }, below);
}

/** A local settings overlay is merged into the one of its name, key by key. Any other file replaces its namesake. */
export function mergeOverlays(below: readonly Overlay[], above: readonly Overlay[]): Overlay[] {
  const merged = new Map(below.map((overlay) => [overlay.path, overlay]));
  for (const overlay of above) {
    const [base, over] = [merged.get(overlay.path)?.document, overlay.document];
    const merges = base && over && isFields(base.data) && isFields(over.data);
    merged.set(
      overlay.path,
      merges ? { ...overlay, document: layered(base, over, mergeFields(base.data, over.data)) } : overlay,
    );
  }
  return [...merged.values()];
}

/** Unlike in a spec, an empty value leaves a mapping as it is, `{}` clears one, and a model tier is one value. */
function mergeConfig(base: Fields, over: Fields, areTiers = false): Fields {
  const changed = Object.entries(over).map(([key, value]) => {
    const below = lookUp(base, key);
    if (!isFields(below) || value == null) return [key, isFields(below) ? below : value];
    const merges = !areTiers && isFields(value) && Object.keys(value).length > 0;
    return [key, merges ? mergeConfig(below, value, key === "models") : value];
  });
  return { ...base, ...Object.fromEntries(changed) };
}

/** One config over another. Only the problems of `over` are recorded, and the origin is still the file of `base`. */
export function mergeConfigs(base: Document, over: Document, diagnostics: Diagnostic[]): Configuration {
  const found: Diagnostic[] = [];
  const configuration = checkConfig(layered(base, over, mergeConfig(base.data, over.data)), found);
  diagnostics.push(...found.filter(({ at }) => at.file.path === over.file.path));
  return { ...configuration, configOrigin: { ...base, locate: configuration.configOrigin.locate } };
}

/** Removes duplicates. They arise because a merged spec is checked again, with the values that it takes from the team's. */
export function withoutRepeats(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const keyOf = ({ code, at, message }: Diagnostic): string => `${code} ${at.file.path} ${at.start} ${message}`;
  return [...new Map(diagnostics.map((diagnostic) => [keyOf(diagnostic), diagnostic])).values()];
}
