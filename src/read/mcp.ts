import { readOAuth } from "../emit/config/mcp-oauth.ts";
import type { McpLayout, Target, Transport } from "../emit/target.ts";
import { asList, type Fields, isFields, lookUp, type Value, valueAt } from "../syntax/data.ts";
import type { NativeFile } from "./classify.ts";
import { holds, type ItemParts, readKeys, without } from "./item.ts";

/** Second names that several tools accept. */
const TRANSPORTS: Record<string, Transport> = {
  stdio: "stdio",
  local: "stdio",
  http: "http",
  "streamable-http": "http",
  streamableHttp: "http",
  remote: "http",
  sse: "sse",
  ws: "ws",
};

function mapTexts(value: Value | undefined, change: (text: string) => string): Value | undefined {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change) ?? null);
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change)]));
}

function readVariables(text: string, { variable = "${NAME}", expandsBareDollar }: McpLayout): string {
  const own = new RegExp(variable.replace(/[${}()]/g, "\\$&").replace("NAME", "(\\w+)"), "g");
  // A value that is nothing but `$NAME` was meant as a variable, even where the tool does not expand it.
  const bare = expandsBareDollar ? /\$([A-Za-z_]\w*)/g : /(?<=^|^Bearer )\$([A-Z_][A-Z\d_]*)$/g;
  return text.replace(own, "${$1}").replace(bare, "${$1}");
}

function transportOf(layout: McpLayout, server: Fields, urlKey: string | undefined): Transport {
  const byKey = Object.entries(layout.urlKeys ?? {}).find(([, key]) => key === urlKey)?.[0] as Transport | undefined;
  if (urlKey === undefined) return "stdio";
  const stated = Object.entries(layout.transports).filter(
    ([, marks]) => Object.keys(marks).length > 0 && holds(server, marks),
  );
  const named = stated[0]?.[0] ?? lookUp(TRANSPORTS, String(server.type)) ?? byKey;
  const looksLikeSse = layout.transports.sse && /\/sse\/?$/.test(String(server[urlKey]));
  return (named as Transport | undefined) ?? (looksLikeSse ? "sse" : "http");
}

/** In a file that several tools share, a key goes with the tool that knows it, or else with the first. */
function isOwnKey({ targets }: NativeFile, target: Target, key: string): boolean {
  const knows = ({ capabilities: { kinds } }: Target): boolean =>
    [...(kinds.mcp?.otherKeys ?? []), ...Object.values(kinds.mcp?.keys ?? {})].includes(key);
  return knows(target) || (!targets.some(knows) && target === targets[0]);
}

function readServer(file: NativeFile, target: Target, layout: McpLayout, written: Fields): Omit<ItemParts, "name"> {
  const server = layout.dialect?.read(written) ?? written;
  const usualUrl = target.capabilities.kinds.mcp?.keys?.url ?? "url";
  const urlKeys = [...Object.values(layout.urlKeys ?? {}), "httpUrl", usualUrl];
  const urlKey = server.command ? undefined : urlKeys.find((key) => typeof server[key] === "string");
  const transport = transportOf(layout, server, urlKey);
  const marks = Object.values(layout.transports).flatMap((fields) => Object.keys(fields));
  const oauth = layout.oauth && readOAuth(layout.oauth, server);
  // Tools that share the entry are meant to sign in as the same client.
  const client = (oauth ?? file.targets.map(({ mcp }) => mcp?.oauth && readOAuth(mcp.oauth, server)).find(Boolean))
    ?.client;
  const rest = without(server, ["type", "disabled", "enabled", urlKey ?? "type", ...marks, ...(oauth?.keys ?? [])]);
  const isEmpty = (value: Value | undefined): boolean =>
    typeof value === "object" && Object.keys(value ?? {}).length === 0;
  const present = Object.entries(rest).filter(([key, value]) => !isEmpty(value) || !/^(?:args|env|headers)$/.test(key));
  const { fields, own } = readKeys("mcp", target, Object.fromEntries(present));
  if (client) fields.oauth = client;
  if (asList(fields.includeTools).includes("*")) fields.includeTools = undefined;
  if (asList(fields.excludeTools).length === 0) fields.excludeTools = undefined;
  if (layout.timeoutUnit === "seconds" && typeof fields.timeout === "number") fields.timeout *= 1000;
  const address = urlKey === undefined ? {} : { type: transport, url: server[urlKey] };
  return {
    fields: mapTexts({ ...address, command: fields.command, args: fields.args, ...fields }, (text) =>
      readVariables(text, layout),
    ) as Fields,
    own: Object.fromEntries(Object.entries(own).filter(([key]) => isOwnKey(file, target, key))),
    disabled: written.disabled === true || written.enabled === false,
  };
}

export function readServers(file: NativeFile, target: Target, layout: McpLayout, data: Fields): ItemParts[] {
  const servers = valueAt(data, layout.at);
  return Object.entries(isFields(servers) ? servers : {}).flatMap(([name, server]) => {
    if (!isFields(server)) return [];
    const parts = readServer(file, target, layout, server);
    const { disabled, ...lists } = layout.limits?.(data, name) ?? {};
    const fields = { ...parts.fields, ...lists };
    return { name, entries: [[...layout.at, name]], ...parts, fields, disabled: parts.disabled || disabled };
  });
}
