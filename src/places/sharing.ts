/** Decides whether a hand-written item may be copied for other tools. */
import type { Config } from "../ir/config.ts";
import { type Diagnostic, warning } from "../ir/diagnostic.ts";
import { nounOf } from "../ir/kinds.ts";
import type { NativeItem } from "../read/item.ts";
import { whySwitchedOff } from "../read/mcp-switches.ts";
import type { NativeProject } from "../read/project.ts";
import { type Unusable, whyNotItem } from "../read/usable.ts";
import { type Fields, isFields, type Value } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";

/** `value` without the parts that `names` lists. `name` is its own dotted name. */
function withoutNamed(value: Value | undefined, name: string, names: ReadonlySet<string>): Value | undefined {
  if (names.has(name)) return "";
  if (Array.isArray(value)) return value.map((item, at) => withoutNamed(item, `${name}.${at}`, names) ?? null);
  if (!isFields(value)) return value;
  const members = Object.entries(value).map(([key, item]) => [key, withoutNamed(item, `${name}.${key}`, names)]);
  return Object.fromEntries(members);
}

/** The item without the literal values that the config allows agf to copy to other tools. */
function withoutSharedLiterals(item: NativeItem, literals: readonly string[]): NativeItem {
  const names = new Set(literals.filter((name) => name.startsWith(`${item.name}.`)));
  if (names.size === 0) return item;
  const [fields, own] = [item.fields, item.own].map((part) => withoutNamed(part, item.name, names)) as [Fields, Fields];
  return { ...item, fields, own, document: { ...item.document, data: { ...own, ...fields } } };
}

export interface Kept extends Unusable {
  item: NativeItem;
  /** The user has chosen this, so there is nothing to report. */
  isMeant?: true;
}

/** Why an item stays with the tools that load it, if it does. */
export function whyKept(project: NativeProject, item: NativeItem, config: Config): Kept | undefined {
  if (item.kind === "hook" && !config["share-hooks"])
    return { item, reason: "hooks go to other tools only with `share-hooks: true`", isMeant: true };
  if (item.disabled || whySwitchedOff(project.tree, item))
    return { item, reason: `this ${nounOf(item.kind)} is switched off`, isMeant: true };
  const checked = withoutSharedLiterals(item, config["share-literals"] ?? []);
  // A link copies nothing, so the files of a skill need not be read.
  const why = whyNotItem(project, config.links ? { ...checked, assets: [] } : checked);
  return why && { ...why, item };
}

/** The diagnostic names only the file, since the quoted line could show the secret. */
export function describeKept({ item, reason, secret }: Kept): Diagnostic {
  const { kind, name, file } = item;
  const what = kind === "instructions" ? "this file" : `the ${nounOf(kind)} \`${name}\``;
  const message = `${what} is not copied to other tools: ${reason}`;
  if (!secret) {
    const help = "Fix that cause. If it is only for its own tool, list it under `places` with `targets: []`.";
    return warning("AGF201", wholeFile(file.path), message, help);
  }
  const listed =
    kind === "mcp" ? ` If the value is not a secret, list its key in \`share-literals\`, as \`${name}.env.NAME\`.` : "";
  return warning("AGF042", wholeFile(file.path), message, `Replace it with a variable such as \`\${TOKEN}\`.${listed}`);
}
