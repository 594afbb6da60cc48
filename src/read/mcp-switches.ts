/** The lists in a tool's settings that turn servers off. */
import { collect, type Diagnostic } from "../ir/diagnostic.ts";
import { isFields, type Value, valueAt } from "../syntax/data.ts";
import { parseJson } from "../syntax/json.ts";
import type { NativeItem } from "./item.ts";
import { type Tree, textOf } from "./tree.ts";

/** An entry is a name, in which `*` stands for any text, or a mapping with a `serverName`. */
function names(entry: Value, server: string): boolean {
  const pattern = String(isFields(entry) ? entry.serverName : entry);
  return new RegExp(`^${pattern.replace(/\*+|\W/g, (text) => (text.startsWith("*") ? ".*" : `\\${text}`))}$`, "i").test(
    server,
  );
}

/** Why the tool's settings keep this server from starting, or may do so. */
export function whySwitchedOff(tree: Tree, { kind, name, target: { mcp, settings } }: NativeItem): string | undefined {
  const offLists = [mcp?.disabledList ?? [], mcp?.deniedList ?? []].flat();
  if (kind !== "mcp" || !settings || offLists.length === 0 || !tree.has(settings.file)) return undefined;
  const problems: Diagnostic[] = [];
  const data = collect(problems, () => parseJson(textOf(tree, settings.file)).data);
  if (problems.length > 0) return `${settings.file} cannot be read, and it may switch this MCP server off`;
  const isListed = (key = ""): boolean | undefined => {
    const list = valueAt(data, key.split("."));
    return Array.isArray(list) && list.length > 0 ? list.some((entry) => names(entry, name)) : undefined;
  };
  const key = offLists.find(isListed) ?? (isListed(mcp?.allowedList) === false ? mcp?.allowedList : undefined);
  return key && `this MCP server is switched off by \`${key}\` in ${settings.file}`;
}
