/** MCP servers as rulesync and ruler write them: a superset of the usual keys. */
import { TARGETS, targetsNamed } from "../../../targets/index.ts";
import { canExclude } from "../../emit/config/mcp-tools.ts";
import { checkedValue } from "../../read/item.ts";
import type { Fields } from "../../syntax/data.ts";
import { lookUp, withoutUndefined } from "../../syntax/data.ts";
import type { PeerSource } from "./peer.ts";
import { dropOthers, fieldsOf, textsOf } from "./peer.ts";

const COMMON = ["description", "cwd", "env", "headers", "timeout", "oauth"];
const OTHER_SPELLINGS: Record<string, string> = {
  envVars: "env_vars",
  experimentalEnvironment: "experimental_environment",
};

const FILTER_KEYS = {
  includeTools: ["enabledTools", "enabled_tools", "includeTools"],
  excludeTools: ["disabledTools", "disabled_tools", "excludeTools"],
};

/** A tool that the other compiler gave the whole server, for want of such a list, keeps it; the plan says so. */
function addFilters(source: PeerSource, path: string, name: string, server: Fields, data: Fields): void {
  for (const [field, keys] of Object.entries(FILTER_KEYS)) {
    const key = keys.find((spelling) => textsOf(server[spelling]).length > 0);
    if (!key) continue;
    const tools = textsOf(server[key]);
    data[field] = tools;
    const unable = targetsNamed(source.targets).filter(
      (target) =>
        target.mcp &&
        (field === "includeTools"
          ? !target.capabilities.kinds.mcp?.keys?.includeTools
          : !tools.every((tool) => canExclude(target, name, tool))),
    );
    for (const { id } of unable) {
      data[`x-${id}`] = { ...fieldsOf(data[`x-${id}`]), [field]: null };
      const reason = "this tool cannot take the list, and still has all of the server's tools";
      source.dropped.push({ path, key: `${name}.${key} (for ${id})`, reason });
    }
  }
}

/** `audience` holds the keys that limit it to some tools. */
function addServer(source: PeerSource, path: string, name: string, server: Fields, audience: Fields): void {
  const url = server.httpUrl ?? server.url;
  const [command, ...args] = [...textsOf(server.command), ...textsOf(server.args)];
  const stated = server.type ?? server.transport;
  const data: Fields = url
    ? { type: stated === "sse" || stated === "ws" ? stated : "http", url }
    : { command, args: args.length > 0 ? args : undefined };
  const known = [
    "type",
    "transport",
    "url",
    "httpUrl",
    "targets",
    "enabled",
    "disabled",
    ...Object.values(FILTER_KEYS).flat(),
    ...(url ? [] : ["command", "args"]),
  ];
  for (const [key, value] of Object.entries(server)) {
    const fits = url ? key !== "env" && key !== "cwd" : key !== "headers";
    if (COMMON.includes(key) && fits && checkedValue("mcp", key, value) !== undefined) {
      if (typeof value !== "object" || Object.keys(value ?? {}).length > 0) data[key] = value;
      known.push(key);
    }
    const native = lookUp(OTHER_SPELLINGS, key) ?? key;
    const takers = TARGETS.filter(
      ({ id, capabilities }) => source.targets.includes(id) && capabilities.kinds.mcp?.otherKeys?.includes(native),
    );
    for (const { id } of known.includes(key) ? [] : takers)
      data[`x-${id}`] = { ...fieldsOf(data[`x-${id}`]), [native]: value };
    if (takers.length > 0) known.push(key);
  }
  addFilters(source, path, name, server, data);
  dropOthers(source, path, server, known, `${name}.`);
  const disabled = server.enabled === false || server.disabled === true || undefined;
  source.specs.push({
    kind: "mcp",
    name,
    data: withoutUndefined({ ...data, disabled, ...audience }),
    body: "",
    assets: [],
    from: [path],
  });
}

/** Adds the shared servers, and those that some tools have in their place; null takes one away from a tool. */
export function addServers(
  source: PeerSource,
  path: string,
  shared: Fields,
  byTool: ReadonlyMap<string, Fields>,
  audienceOf: (server: Fields) => Fields = () => ({}),
): void {
  for (const name of new Set([...Object.keys(shared), ...[...byTool.values()].flatMap(Object.keys)])) {
    const own = [...byTool].filter(([, servers]) => Object.hasOwn(servers, name));
    const model = lookUp(shared, name) ?? own.map(([, servers]) => servers[name]).find(Boolean);
    if (name === "$schema" || !model) continue;
    const same = own.filter(([, servers]) => JSON.stringify(servers[name]) === JSON.stringify(model)).map(([id]) => id);
    const others = own.filter(([id]) => !same.includes(id));
    for (const [id] of others.filter(([, servers]) => servers[name] !== null)) {
      source.dropped.push({
        path,
        key: `${name} (for ${id})`,
        reason: "a server has one definition; this tool's stays in its own file",
      });
    }
    const except = others.length > 0 ? others.map(([id]) => id) : undefined;
    const audience = Object.hasOwn(shared, name)
      ? { ...audienceOf(fieldsOf(model)), "targets-exclude": except }
      : { targets: same };
    addServer(source, path, name, fieldsOf(model), audience);
  }
}
