/** The lists in a tool's settings that turn servers off. */
import type { Target } from "../emit/target.ts";
import { collect, type Diagnostic } from "../ir/diagnostic.ts";
import { asList, isFields, type Value, valueAt } from "../syntax/data.ts";
import { parseJson } from "../syntax/json.ts";
import type { NativeItem } from "./item.ts";
import { type Tree, textOf } from "./tree.ts";

/** In a pattern, `*` stands for any text. */
function matches(pattern: string, text: string): boolean {
  return new RegExp(`^${pattern.replace(/\*+|\W/g, (sign) => (sign.startsWith("*") ? ".*" : `\\${sign}`))}$`, "i").test(
    text,
  );
}

/** An entry is a name, or a mapping that gives a server's name, its whole command or its URL. */
function names(entry: Value, { name, fields: { command, args, url } }: NativeItem): boolean {
  if (!isFields(entry)) return matches(String(entry), name);
  if (entry.serverCommand) return JSON.stringify(entry.serverCommand) === JSON.stringify([command, ...asList(args)]);
  if (entry.serverUrl) return typeof url === "string" && matches(String(entry.serverUrl), url);
  return matches(String(entry.serverName), name);
}

/** Why the settings of a tool that reads this server keep it from starting, or may do so. */
export function whySwitchedOff(tree: Tree, item: NativeItem): string | undefined {
  if (item.kind !== "mcp") return undefined;
  return item.file.targets.map((tool) => whySwitchedOffIn(tree, item, tool)).find(Boolean);
}

function whySwitchedOffIn(tree: Tree, item: NativeItem, { mcp, settings }: Target): string | undefined {
  const offLists = [mcp?.disabledList ?? [], mcp?.deniedList ?? []].flat();
  if (!settings || offLists.length === 0 || !tree.has(settings.file)) return undefined;
  const problems: Diagnostic[] = [];
  const data = collect(problems, () => parseJson(textOf(tree, settings.file)).data);
  if (problems.length > 0) return `${settings.file} cannot be read, and it may switch this MCP server off`;
  const isListed = (key = ""): boolean | undefined => {
    const list = valueAt(data, key.split("."));
    return Array.isArray(list) && list.length > 0 ? list.some((entry) => names(entry, item)) : undefined;
  };
  const key = offLists.find(isListed) ?? (isListed(mcp?.allowedList) === false ? mcp?.allowedList : undefined);
  return key && `this MCP server is switched off by \`${key}\` in ${settings.file}`;
}
