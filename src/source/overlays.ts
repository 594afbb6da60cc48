/** Reads the files under `overlays/`, and the policy files that the config names. */
import { toTextFile } from "../disk/read.ts";
import { collect, type Diagnostic, error } from "../ir/diagnostic.ts";
import type { Asset, Overlay } from "../ir/source.ts";
import type { Document } from "../syntax/document.ts";
import { parseJson } from "../syntax/json.ts";
import { LIMITS } from "../syntax/limits.ts";
import type { TextFile } from "../syntax/text.ts";
import { parseToml } from "../syntax/toml.ts";
import { parseYamlOrList } from "../syntax/yaml.ts";
import type { Configuration } from "./config.ts";
import { configuredPath, type SourceFiles } from "./files.ts";
import { checkVerbatim } from "./values.ts";

const PARSERS: [RegExp, (file: TextFile) => Document][] = [
  [/^[^/]+\.json$/i, parseJson],
  [/^[^/]+\.toml$/i, parseToml],
  [/^[^/]+\.ya?ml$|^exec-policies-file:/i, parseYamlOrList],
];

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels < 0 || Object.values(value).some((item) => nestsDeeper(item, levels - 1));
}

/** A file directly in `overlays/` is merged into a tool's own, so it is parsed. One in a subfolder is only copied. */
export function readOverlay(asset: Asset, diagnostics: Diagnostic[]): Overlay {
  const parse = PARSERS.find(([name]) => name.test(asset.path))?.[1];
  const document = parse && collect(diagnostics, () => parse(toTextFile(asset.source, asset.content)));
  if (!document) return asset;
  if (nestsDeeper(document.data, LIMITS.nesting)) {
    const message = `values nest over ${LIMITS.nesting} levels deep`;
    diagnostics.push(error("AGF025", document.locate([]), message, "Flatten them."));
    return asset;
  }
  return { ...asset, document: { ...document, data: checkVerbatim({ document, diagnostics }, document.data, []) } };
}

/** The files that `outputs.<target>.exec-policies-file` name, each as an overlay `exec-policies-file:<target>`. */
export function readPolicyFiles(files: SourceFiles, { config, configOrigin }: Configuration): Overlay[] {
  return Object.entries(config.outputs ?? {}).flatMap(([id, { "exec-policies-file": named }]) => {
    if (named === undefined) return [];
    const source = configuredPath(files.root, named);
    if (files.kindOf(source) !== "file") {
      const at = configOrigin.locate(["outputs", id, "exec-policies-file"]);
      files.diagnostics.push(error("AGF002", at, `\`${named}\` does not exist`, "Create it, or remove the key."));
      return [];
    }
    const bytes = collect(files.diagnostics, () => files.bytes(files.entry(source), LIMITS.specBytes));
    return bytes ? [readOverlay({ path: `exec-policies-file:${id}`, source, ...bytes }, files.diagnostics)] : [];
  });
}
