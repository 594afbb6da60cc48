/** The lint rule for the list of plugins in a marketplace. */

import type { MarketplaceFacts } from "../../../capabilities/schema-types.ts";
import { type Fields, isFields, type KeyPath, lookUp, type Value, valueAt } from "../../syntax/data.ts";
import { setValue, valueSpan } from "../fixes/edits.ts";
import { toolName } from "../project.ts";
import { codeList, isBlank, kebabCase, pathsOf, textField, truncate } from "../queries/fields.ts";
import { fileRule } from "../rule.ts";

interface Rejection {
  why: string;
  help: string;
  meant?: string;
}

function rejectedPath(source: string, hasRoot: boolean): Rejection | undefined {
  if (source.split(/[/\\]/).includes(".."))
    return { why: "it has `..`", help: "Write `./` and the path from the marketplace's root." };
  if (source === "." || source.startsWith("./") || (hasRoot && /^[\w.-]+$/.test(source))) return undefined;
  const why = "a source that is text must start with `./`";
  const repo = /^github:(.+)$/.exec(source)?.[1];
  if (repo) return { why, help: `Write \`{ "source": "github", "repo": "${truncate(repo)}" }\`.` };
  if (/[:@]/.test(source)) return { why, help: 'Write `{ "source": "url", "url": "..." }` for a git repository.' };
  const meant = `./${source.replace(/^\//, "")}`;
  return { why, help: `Write \`${truncate(meant)}\`.`, meant };
}

function rejectedRemote(source: Fields, { sources = {} }: MarketplaceFacts): Rejection | undefined {
  const needed = lookUp(sources, String(source.source));
  if (!needed) {
    const why = isBlank(source.source) ? "it names no kind" : `there is no kind \`${truncate(String(source.source))}\``;
    return { why, help: `Set its \`source\` to ${codeList(Object.keys(sources))}.` };
  }
  const missing = codeList(
    needed.filter((key) => isBlank(source[key])),
    "and",
  );
  return missing ? { why: `the kind \`${source.source}\` needs ${missing}`, help: `Add ${missing}.` } : undefined;
}

function rejectedSource(source: Value | undefined, facts: MarketplaceFacts, hasRoot: boolean): Rejection | undefined {
  if (typeof source === "string") return rejectedPath(source, hasRoot);
  if (isFields(source)) return rejectedRemote(source, facts);
  return source === undefined
    ? undefined
    : { why: "it is neither text nor a mapping", help: "Write `./` and the plugin's folder." };
}

const invalidMarketplace = fileRule("AGF906", ["other"], function* ({ document, schema, tool }) {
  const { marketplace: facts } = schema;
  if (!facts) return;
  const sources = pathsOf(document.data, "plugins.*.source");
  const names: KeyPath[] = [["name"], ...sources.map((path) => [...path.slice(0, -1), "name"])];
  const taken = new Set<string>();
  for (const path of names) {
    const name = textField(document, ...path);
    if (name === undefined) continue;
    if (!facts.name.test(name)) {
      const meant = kebabCase(name);
      yield {
        at: valueSpan(document, path),
        message: `${toolName(tool)} rejects the name \`${truncate(name)}\`: it takes only letters, digits, \`.\`, \`_\` and \`-\``,
        help: `Write \`${meant || "my-plugins"}\`.`,
        fix: meant ? setValue(document, path, meant) : undefined,
      };
    } else if (path.length === 1 && facts.reservedNames?.includes(name)) {
      const message = `${toolName(tool)} reserves the name \`${name}\``;
      yield { at: valueSpan(document, path), message, help: "Choose another name." };
    } else if (taken.has(name)) {
      const message = `two plugins in this marketplace are named \`${truncate(name)}\``;
      yield { at: valueSpan(document, path), message, help: "Rename or remove one of them." };
    }
    if (path.length > 1) taken.add(name);
  }
  const hasRoot = !isBlank(valueAt(document.data, (facts.rootKey ?? "").split(".")));
  for (const path of facts.sources ? sources : []) {
    const rejection = rejectedSource(valueAt(document.data, path), facts, hasRoot);
    if (!rejection) continue;
    yield {
      at: valueSpan(document, path),
      message: `${toolName(tool)} rejects this source: ${rejection.why}`,
      help: rejection.help,
      fix: rejection.meant ? setValue(document, path, rejection.meant) : undefined,
    };
  }
});

export const MARKETPLACE_RULES = [invalidMarketplace];
