/** A server's registered OAuth client, from the source's keys to a tool's, and back. */
import {
  type Fields,
  isFields,
  lookUp,
  mergeFields,
  type Value,
  valueAt,
  withoutUndefined,
} from "../../syntax/data.ts";
import type { Lose, OAuthLayout } from "../target.ts";
import { fieldsAt } from "./entries.ts";

const CLIENT_KEYS = ["clientId", "clientSecret", "scopes", "callbackPort", "redirectUri"];

function scopesOf(value: Value): string[] {
  return Array.isArray(value) ? value.map(String) : String(value).split(/\s+/).filter(Boolean);
}

function portOf(uri: Value | undefined): number | undefined {
  const port = /^http:\/\/(?:localhost|127\.0\.0\.1):(\d+)(?:\/|$)/.exec(String(uri))?.[1];
  return port === undefined ? undefined : Number(port);
}

function redirectAt({ redirectUri }: OAuthLayout, port: Value | undefined): string | undefined {
  return port === undefined ? undefined : redirectUri?.replace("PORT", String(port));
}

/** `isOwn`: the client was given for this tool by name, so its other keys are the tool's. */
export function writeOAuth(layout: OAuthLayout, client: Fields, isOwn: boolean, lose: Lose): Fields {
  const { keys } = layout;
  const given = { ...client };
  if (given.scopes) given.scopes = layout.scopesAsText ? scopesOf(given.scopes).join(" ") : scopesOf(given.scopes);
  // A tool refuses its whole file if the port is in quotes.
  if (/^\d+$/.test(String(given.callbackPort))) given.callbackPort = Number(given.callbackPort);
  if (!keys.redirectUri && keys.callbackPort) given.callbackPort ??= portOf(given.redirectUri);
  if (!keys.callbackPort && layout.redirectUri) {
    given.redirectUri ??= redirectAt(layout, given.callbackPort);
    given.callbackPort = undefined;
  }
  let native: Fields = {};
  for (const [key, value] of Object.entries(withoutUndefined(given))) {
    const passes = isOwn || (layout.takesOtherKeys && !CLIENT_KEYS.includes(key));
    const path = lookUp(keys, key)?.split(".") ?? (passes ? ["oauth", key] : undefined);
    if (path) native = mergeFields(native, fieldsAt(path, value));
    // A tool with no such switch signs in whenever the server asks.
    else if (key !== "enabled" || value !== true) lose("oauth-keys", key);
  }
  return native;
}

/** The client of a native entry, and the entry's keys that held it. Nothing if the source cannot say all of it. */
export function readOAuth(layout: OAuthLayout, server: Fields): { client: Fields; keys: string[] } | undefined {
  const paths = Object.entries(layout.keys).map(([key, path]) => ({ key, path, steps: path.split(".") }));
  const found = paths.filter(({ steps }) => valueAt(server, steps) !== undefined);
  const client: Fields = Object.fromEntries(found.map(({ key, steps }) => [key, valueAt(server, steps)]));
  const keys = [
    ...found.map(({ steps }) => steps[0] ?? ""),
    ...(layout.takesOtherKeys && isFields(server.oauth) ? ["oauth"] : []),
  ];
  for (const key of keys) {
    const holder = server[key];
    for (const [name, value] of Object.entries(isFields(holder) ? holder : {})) {
      if (paths.some(({ path }) => path === `${key}.${name}`)) continue;
      if (!layout.takesOtherKeys) return undefined;
      client[name] = value;
    }
  }
  if (client.scopes) client.scopes = scopesOf(client.scopes);
  const port = portOf(client.redirectUri);
  if (port && !layout.keys.callbackPort && client.redirectUri === redirectAt(layout, port))
    Object.assign(client, { callbackPort: port, redirectUri: undefined });
  return keys.length > 0 ? { client: withoutUndefined(client), keys } : undefined;
}
