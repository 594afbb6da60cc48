/** Reads a setting that turns tools off by name, such as `tools.exclude`, as limits on each MCP server. */
import type { Capabilities } from "../capabilities/types.ts";
import type { McpLayout } from "../src/emit/target.ts";
import { asList, unique, valueAt } from "../src/syntax/data.ts";

interface ExcludedTools {
  /** The keys down to each list of names. */
  lists: string[][];
  /** The keys down to the map of servers, where an entry may have `excludeTools` of its own. */
  servers?: string[];
  /** Set where a name without a server turns off that tool of every server. `except` matches built-in tools. */
  bareNames?: { except: RegExp };
}

/** Tools replace the punctuation in a server's name in different ways, so it is not compared. */
function startsWith(text: string, start: string): boolean {
  const fold = (name: string): string => name.replace(/[^A-Za-z0-9*]/g, "_");
  return fold(text).startsWith(fold(start));
}

/**
 * The tools of one server that a name covers, or `*` for all. `prefix` is what their full names start with, such as
 * `mcp__db__`. A pattern that cannot be translated exactly becomes a wider one, so that no other tool gains anything.
 */
function toolOf(name: string, prefix: string): string | undefined {
  if (startsWith(name, prefix)) return name.slice(prefix.length) || "*";
  if (name.length === prefix.length - 2 && startsWith(`${name}__`, prefix)) return "*";
  const star = name.indexOf("*");
  if (star < 0 || !startsWith(prefix, name.slice(0, star))) return undefined;
  // As in `mcp__*__drop`, the star may stand for the server.
  const rest = name.slice(star + 1);
  return rest.startsWith("__") ? rest.slice(2) : `*${rest}`;
}

export function excludedTools({ kinds }: Capabilities, setting: ExcludedTools): NonNullable<McpLayout["limits"]> {
  const { lists, servers, bareNames } = setting;
  const { mcpTool = "", tools = {} } = kinds.hook ?? {};
  const isBare = (name: string): boolean =>
    bareNames !== undefined &&
    /^[\w*.-]+$/.test(name) &&
    !name.startsWith(mcpTool.slice(0, mcpTool.indexOf("SERVER"))) &&
    !Object.hasOwn(tools, name) &&
    !bareNames.except.test(name);
  return (data, server) => {
    const prefix = mcpTool.replace("TOOL", "").replace("SERVER", () => server);
    const names = lists.flatMap((at) => asList(valueAt(data, at))).filter((name) => typeof name === "string");
    const excluded = names.flatMap((name) => toolOf(name, prefix) ?? (isBare(name) ? name : []));
    if (excluded.length === 0 || excluded.includes("*")) return { disabled: excluded.length > 0 };
    const own = servers ? asList(valueAt(data, [...servers, server, "excludeTools"])).map(String) : [];
    return { disabled: false, excludeTools: unique([...own, ...excluded]) };
  };
}
