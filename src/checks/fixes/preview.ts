/** What a file would say after some edits. */
import { collect, type Edit } from "../../ir/diagnostic.ts";
import type { Document } from "../../syntax/document.ts";
import { parseMarkdownDocument } from "../../syntax/frontmatter.ts";
import { parseJson } from "../../syntax/json.ts";
import type { TextFile } from "../../syntax/text.ts";
import { parseToml } from "../../syntax/toml.ts";
import { parseYaml } from "../../syntax/yaml.ts";
import { applyEdits, formatOf } from "./edits.ts";

/** Gives nothing if the edited text does not parse. */
export function parseEdited(file: TextFile, edits: readonly Edit[]): Document | undefined {
  const parseRest = /\.ya?ml$/i.test(file.path) ? parseYaml : parseMarkdownDocument;
  const parse = { json: parseJson, toml: parseToml, yaml: parseRest }[formatOf(file)];
  return collect([], () => parse({ path: file.path, text: applyEdits(file.text, edits) }));
}
