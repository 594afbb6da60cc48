/** Writes MCP servers in each tool's own format. A `${VAR}` is translated, and never expanded. */
import { has } from "../../../capabilities/support.ts";
import type { SpecFields } from "../../ir/fields.ts";
import { goesTo, type Spec } from "../../ir/source.ts";
import { type Fields, groupBy, isFields, lookUp, unique, withoutUndefined } from "../../syntax/data.ts";
import { inNamedValue } from "../../syntax/secrets.ts";
import { crossRead, reportLeak, reportSecondCopy } from "../cross-reads.ts";
import { addGap, contributor, type Emission } from "../emission.ts";
import type { Lose, Target, Transport } from "../target.ts";
import type { View } from "../view.ts";
import { nativeFields, viewOf, viewsOf, withVerbatim } from "../view.ts";
import { addSettings, fieldsAt } from "./entries.ts";
import { writeOAuth } from "./mcp-oauth.ts";
import { TOOL_FILTERS, toolFilterOf } from "./mcp-tools.ts";

const REFERENCE = /\$(\$\{[^{}]*\})|\$\{(?:env:)?([A-Za-z_]\w*)(?::-([^{}]*))?\}|\$\{[^{}]*\}|\$[A-Za-z_]\w*/g;

/** An editor's own variables, and a substitute for each in a tool that lacks them. */
const EDITOR_VARIABLES: Record<string, string> = {
  workspaceFolder: ".",
  userHome: "${HOME}",
  pathSeparator: "/",
  // It has no substitute. This is a reference that no tool can fill in, so it is reported as one.
  workspaceFolderBasename: "${?}",
};

/** Reduces the references that the target lacks to plain `${NAME}` or to text, where that keeps their meaning. */
export function simplifyVariables(text: string, target: Target, lose: Lose): string {
  const { capabilities } = target;
  return text.replace(REFERENCE, (written, _literal, name?: string, fallback?: string) => {
    if (name === undefined) return written;
    const substitute = has(capabilities, "mcp.workspace-folder") ? undefined : lookUp(EDITOR_VARIABLES, name);
    if (name === "workspaceFolder") lose("workspace-folder");
    if (substitute !== undefined) return substitute;
    if (fallback === undefined || has(capabilities, "mcp.variable-defaults")) return written;
    const shown = inNamedValue(name, fallback).length > 0 ? `\${${name}:-****}` : written;
    if (fallback !== "") lose(target.mcp?.variable ? "variable-defaults" : "fixed-defaults", shown);
    return target.mcp?.variable || fallback === "" ? `\${${name}}` : fallback;
  });
}

/** The text in the target's spelling, or nothing if it has a reference that the target cannot fill in here. */
function spellVariables(text: string, target: Target, expands: boolean, lose: Lose): string | undefined {
  const { variable, variableWithDefault = variable, expandsBareDollar } = target.mcp ?? {};
  let possible = true;
  const spelled = text.replace(REFERENCE, (written, literal?: string, name?: string, fallback?: string) => {
    if (literal !== undefined) {
      if (variable === "${NAME}") lose("literal-dollar");
      return literal;
    }
    if (!written.startsWith("${")) {
      if (expandsBareDollar) lose("literal-dollar");
      return written;
    }
    if (lookUp(EDITOR_VARIABLES, name ?? "") !== undefined) return written;
    possible &&= expands && name !== undefined;
    const [form, inner] =
      fallback === undefined ? [variable, `${name}`] : [variableWithDefault, `${name}:-${fallback}`];
    return form?.replace("NAME", () => inner) ?? "";
  });
  return possible ? spelled : undefined;
}

const ADDRESS_FIELDS = ["command", "args", "cwd", "url"];
const MAP_FIELDS = ["env", "headers"];

function transportOf({ type, url }: SpecFields<"mcp">): Transport {
  if (type === "sse" || type === "ws") return type;
  return url === undefined ? "stdio" : "http";
}

/** Applies `change` to each text that may hold a variable. An entry for which it returns undefined is left out. */
export function mapTexts(
  server: Fields,
  change: (text: string, field: string, key?: string) => string | undefined,
): Fields {
  const changed = { ...server };
  for (const field of [...ADDRESS_FIELDS, ...MAP_FIELDS]) {
    const value = server[field];
    if (typeof value === "string") changed[field] = change(value, field);
    else if (Array.isArray(value)) changed[field] = value.map((item) => change(String(item), field) ?? "");
    else if (isFields(value)) {
      const entries = withoutUndefined(
        Object.fromEntries(Object.entries(value).map(([key, item]) => [key, change(String(item), field, key)])),
      );
      changed[field] = Object.keys(entries).length > 0 ? entries : undefined;
    }
  }
  return changed;
}

/** The keys of a server's entry that hold its OAuth client. */
function oauthFor({ target, fields: { oauth }, own, lose }: View<"mcp">): Fields {
  const layout = target.mcp?.oauth;
  if (!layout || !oauth) return {};
  lose("oauth");
  const client: Fields = { ...oauth };
  for (const [key, value] of Object.entries(oauth)) {
    if (typeof value !== "string") continue;
    const expands = has(target.capabilities, "mcp.variables");
    client[key] = spellVariables(simplifyVariables(value, target, lose), target, expands, lose);
    if (client[key] === undefined) lose("oauth-variables", key);
  }
  // A secret without its client is an error to some tools.
  if (oauth.clientId !== undefined && client.clientId === undefined) client.clientSecret = undefined;
  return writeOAuth(layout, client, own.has("oauth"), lose);
}

/** A server's entry in the target's format. If the target cannot start the server, this reports a gap and returns undefined. */
export function serverFor(view: View<"mcp">): Fields | undefined {
  const { target, fields, lose } = view;
  const layout = target.mcp;
  const transport = transportOf(fields);
  if (transport !== "stdio") lose(transport);
  if (!layout?.transports[transport]) return undefined;
  if (layout.illegalInName?.test(view.spec.name)) {
    lose("name");
    return undefined;
  }
  const filter = toolFilterOf(view);
  if (filter.unenforced) {
    lose(filter.unenforced === "includeTools" ? "includeTools" : "unenforced-excludeTools");
    return undefined;
  }

  const unfiltered = Object.fromEntries(TOOL_FILTERS.map((field) => [field, undefined]));
  const simple = mapTexts({ ...(fields as Fields), ...unfiltered, ...filter.lists }, (text) =>
    simplifyVariables(text, target, lose),
  );
  const { rest, native } = layout.dialect?.write?.(simple) ?? { rest: simple, native: {} };
  let startable = true;
  const spelled = mapTexts(rest, (text, field, key) => {
    const trait = key === undefined ? "address-variables" : "variables";
    const result = spellVariables(text, target, has(target.capabilities, `mcp.${trait}`), lose);
    if (result !== undefined) return result;
    startable &&= key !== undefined;
    // Only the entry's name is shown, since its value may hold a secret beside the variable.
    lose(has(target.capabilities, `mcp.${trait}`) ? `foreign-${trait}` : trait, key ?? field);
    return undefined;
  });
  if (!startable) return undefined;
  if (layout.timeoutUnit && fields.timeout) spelled.timeout = fields.timeout / 1000;

  const urlKey = layout.urlKeys?.[transport];
  const handled = ["type", "agent-only", "description", ...(urlKey ? ["url"] : []), ...(layout.oauth ? ["oauth"] : [])];
  const carried = { ...nativeFields(view, handled, spelled), ...oauthFor(view) };
  const server: Fields = { ...layout.transports[transport], ...(urlKey ? { [urlKey]: spelled.url } : {}), ...carried };
  for (const [key, value] of Object.entries(withoutUndefined(native))) {
    const given = server[key];
    server[key] = Array.isArray(given) && Array.isArray(value) ? unique([...given, ...value]) : (given ?? value);
  }
  return withoutUndefined(withVerbatim(layout.dialect?.finish?.(server) ?? server, view));
}

/** Tools that share an MCP file share the entry. Each ignores the other's keys; where they disagree, the first wins. */
function addSharedEntry(emission: Emission, spec: Spec<"mcp">, served: [Target, Fields][]): void {
  const layout = served[0]?.[0].mcp;
  if (!layout) return;
  const value: Fields = {};
  for (const [target, server] of served) {
    for (const [key, item] of Object.entries(server)) {
      value[key] ??= item;
      if (JSON.stringify(value[key]) === JSON.stringify(item)) continue;
      const loss = `it shares \`${layout.file}\` with another tool, and gets that tool's value`;
      addGap(emission, target, spec, {
        code: "AGF202",
        feature: `mcp.${key}`,
        loss,
        help: "Write a server for each tool, with `target`.",
      });
    }
  }
  const [targets, from] = [served.map(([{ id }]) => id), [contributor(spec)]];
  emission.outputs.push({
    type: "entry",
    path: layout.file,
    format: layout.format,
    at: [...layout.at, spec.name],
    mode: "key",
    value,
    targets,
    from,
  });
  for (const other of emission.targets) {
    const [list, read] = [other.mcp?.disabledList, crossRead(other, "mcp", layout.file)];
    if (other.mcp?.file !== layout.file && !read) continue;
    if (goesTo(spec, other.id) && !toolFilterOf(viewOf(emission, spec, other)).unenforced) continue;
    if (list) addSettings(emission, other, spec, fieldsAt(list.split("."), [spec.name]));
    else reportLeak(emission, other, spec, layout.file);
  }
}

/** A tool may load another's entry beside its own, or in its place. */
function reportOtherEntries(emission: Emission, spec: Spec<"mcp">, served: [Target, Fields][]): void {
  for (const [target, own] of served) {
    for (const [{ mcp }, other] of served) {
      const read = crossRead(target, "mcp", mcp?.file);
      if (read) reportSecondCopy(emission, target, spec, read.path, read.copies);
      if (!read?.wins || JSON.stringify(own) === JSON.stringify(other)) continue;
      const loss = `it prefers the entry in \`${read.path}\` to its own, so it gets another tool's version`;
      const help = "Write a server for each tool, with `target` and a name of its own.";
      addGap(emission, target, spec, { code: "AGF202", feature: "mcp.copies", loss, help });
    }
  }
}

export function emitServers(emission: Emission): void {
  for (const spec of emission.source.specs.mcp) {
    const served = viewsOf(emission, spec).flatMap((view): [Target, Fields][] => {
      if (view.fields["agent-only"]) view.lose("agent-only");
      const server = view.fields["agent-only"] ? undefined : serverFor(view);
      return server ? [[view.target, server]] : [];
    });
    for (const own of groupBy(served, ([{ mcp }]) => mcp?.file).values()) addSharedEntry(emission, spec, own);
    reportOtherEntries(emission, spec, served);
  }
}
