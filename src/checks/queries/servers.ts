/** Lists the MCP servers of a file in one shape, whichever tool's format the file has. */

import type { McpLayout } from "../../emit/target.ts";
import type { Code } from "../../ir/diagnostic.ts";
import { type Fields, isFields, type KeyPath, type Value, valueAt } from "../../syntax/data.ts";
import { type CheckedFile, memoize, memoizePerFile, type Project } from "../project.ts";
import { type FileRule, fileRule, type Problem } from "../rule.ts";

export interface Server {
  checked: CheckedFile;
  /** Absent for a spec. */
  layout?: McpLayout;
  name: string;
  path: KeyPath;
  entry: Value | undefined;
  /** The fields under the tool's own keys. `key` returns the tool's name for a field of the source. */
  fields: Fields;
  key(field: string): string;
  /** The key that holds its address, if one does. */
  urlKey?: string;
}

export function layoutOf({ layout, kind }: CheckedFile): McpLayout | undefined {
  return kind === "mcp" ? (layout as McpLayout | undefined) : undefined;
}

export function looksLikeServers(value: Value | undefined): boolean {
  return (
    isFields(value) && Object.values(value).some((entry) => isFields(entry) && ("command" in entry || "url" in entry))
  );
}

export function takesBareServers({ plugin, schema }: CheckedFile): boolean {
  return plugin !== undefined || schema.bareServers === true;
}

const plannedKeys = memoize(({ outputs }: Project) => {
  const keys = outputs.flatMap((output) =>
    output.type === "entry" && output.mode === "key" ? [[output.path, ...output.at]] : [],
  );
  return new Set(keys.map((key) => JSON.stringify(key)));
});

export const serversOf = memoizePerFile((checked, project): Server[] => {
  const { document, draft, tool, schema } = checked;
  const layout = layoutOf(checked);
  const key = (field: string): string => (draft ? field : (tool.capabilities.kinds.mcp?.keys?.[field] ?? field));
  const server = (name: string, path: KeyPath): Server => {
    const entry = valueAt(document.data, path);
    const written = isFields(entry) ? entry : {};
    // If no schema describes the tool's own format, the entry is first converted as agf's reader converts it.
    const fields = layout?.dialect && !schema.nativeShape ? layout.dialect.read(written) : written;
    const urlKey = [key("url"), ...Object.values(layout?.urlKeys ?? {}), ...(schema.urlKeys ?? [])].find(
      (each) => fields[each] != null,
    );
    return { checked, layout, name, path, entry, fields, key, urlKey };
  };
  if (!layout) return draft ? [server(checked.spec?.name ?? checked.name, [])] : [];
  const isBare =
    takesBareServers(checked) && valueAt(document.data, layout.at) === undefined && looksLikeServers(document.data);
  const root = isBare ? [] : layout.at;
  const servers = valueAt(document.data, root);
  return Object.keys(isFields(servers) ? servers : {})
    .filter((name) => name !== "$schema" && !plannedKeys(project).has(JSON.stringify([checked.path, ...root, name])))
    .map((name) => server(name, [...root, name]));
});

export function serverRule(code: Code, check: (server: Server, project: Project) => Iterable<Problem>): FileRule {
  return fileRule(code, ["mcp"], function* (checked, project) {
    for (const server of serversOf(checked, project)) yield* check(server, project);
  });
}
