/** Turns a tool's event into the payloads that Claude Code would send for it. */
import { resolve } from "node:path";
import { asPath, carriedBy, folderIn, isReadingName, lineOf, textsIn } from "./arguments.ts";
import type { DialectFile, EventFile } from "./dialect.ts";
import { asObject, asText, type JsonObject, parseObject, valueAt } from "./json.ts";

/** What a script gets on stdin. */
export interface Payload extends JsonObject {
  cwd: string;
  hook_event_name?: string;
  tool_name?: string;
  tool_input?: JsonObject;
  /** Each of Claude Code's tools that the call stands for. Rules need them all; a script's JSON leaves this out. */
  tools?: string[];
  /** Set where the command is known to be PowerShell. A script's JSON leaves this out too. */
  isPowerShell?: boolean;
}

/** One tool call in Claude Code's terms. */
interface Call {
  names: string[];
  input: JsonObject;
  /** Set where Claude Code has no equal of the tool, so that its input stays as it is. */
  isForeign?: true;
}

/** Claude Code's keys that are passed on as they are. */
const KEYS = (
  "session_id transcript_path permission_mode model tool_use_id prompt source reason trigger message error agent_id " +
  "notification_type agent_type agent_transcript_path last_assistant_message custom_instructions"
).split(" ");

/** What a matcher is tested against, on events that are not about a tool. */
const MATCHED: Record<string, string> = {
  SessionStart: "source",
  SessionEnd: "reason",
  PreCompact: "trigger",
  PostCompact: "trigger",
  Notification: "notification_type",
  SubagentStart: "agent_type",
  SubagentStop: "agent_type",
};

const ALIASES = new Map([
  ["Agent", "Task"],
  ["Edit", "MultiEdit"],
]);

/** The value of one of Claude Code's keys in the tool's own event. */
function field(native: JsonObject, dialect: DialectFile, key: string): unknown {
  const paths = [...(dialect.fields?.[key] ?? []), key];
  return paths.map((path) => valueAt(native, path)).find((value) => value !== undefined);
}

export function toolNameOf(native: JsonObject, dialect: DialectFile): string | undefined {
  return asText(field(native, dialect, "tool_name"));
}

function inputOf(native: JsonObject, dialect: DialectFile): JsonObject {
  const input = field(native, dialect, "tool_input") ?? {};
  return (typeof input === "string" ? parseObject(input) : asObject(input)) ?? { input };
}

/** Claude Code's rule: plain names are exact, and anything else is a regular expression. */
function isMatch(matcher: string, name: string): boolean {
  if (/^[\w\s,|-]+$/.test(matcher)) return matcher.split(/\s*[,|]\s*/).includes(name);
  return new RegExp(matcher).test(name);
}

/** Whether a hook's matcher selects the payload. It may also name the tool by the tool's own name. */
export function matches(matcher: string | undefined, payload: Payload, nativeName: string | undefined): boolean {
  const { tool_name: tool, hook_event_name: event = "" } = payload;
  if (!matcher) return true;
  if (tool === undefined) {
    const key = MATCHED[event];
    return !key || isMatch(matcher, asText(payload[key]) ?? "");
  }
  const isNamed = nativeName !== undefined && matcher.split(/\s*[,|]\s*/).includes(nativeName);
  return isNamed || isMatch(matcher, tool) || isMatch(matcher, ALIASES.get(tool) ?? tool);
}

/** One call for each file of a patch. Once it is applied, a file that it removed is of no use to a script. */
export function callsOfPatch(patch: string, isApplied = false): Call[] {
  const parts = patch.replaceAll("\r\n", "\n").split(/^[ \t]*\*\*\* (Add|Update|Delete) File: (.*)$/m);
  const calls: Call[] = [];
  for (let at = 1; at < parts.length; at += 3) {
    const [action, name = "", body = ""] = parts.slice(at, at + 3);
    const file_path = name.trim();
    const side = (marks: string): string =>
      body
        .split("\n")
        .flatMap((line) => (line && marks.includes(line.charAt(0)) ? line.slice(1) : []))
        .join("\n");
    const edit = { old_string: side("- "), new_string: side("+ "), replace_all: false };
    const moved = /^[ \t]*\*\*\* Move to: (.*)$/m.exec(body)?.[1]?.trim();
    if (action === "Add") calls.push({ names: ["Write"], input: { file_path, content: `${side("+")}\n` } });
    else if (action === "Update" && !moved) calls.push({ names: ["Edit"], input: { file_path, ...edit } });
    else if (!isApplied) calls.push({ names: ["Edit", "Delete"], input: { file_path, ...edit } });
    if (moved) calls.push({ names: ["Edit", "Write"], input: { file_path: moved, ...edit } });
  }
  return calls;
}

/** The hook that a call is translated for. */
interface Hook {
  matcher?: string;
  /** Set for the hook that checks rules. It has the names of the MCP tools in those rules. */
  ruleNames?: string[];
}

/** A tool's name for an MCP tool may not show where the server's name ends, so known servers are tried first. */
function mcpNames(name: string, native: JsonObject, dialect: DialectFile, hook: Hook): string[] {
  const server = field(native, dialect, "mcp_server");
  if (server) return [`mcp__${server}__${field(native, dialect, "mcp_tool") ?? name}`];
  const wanted = [hook.matcher ?? "", ...(hook.ruleNames ?? [])].join(" ");
  const named = wanted.match(/(?<=mcp__)[\w-]+?(?=__|\s|$)/g) ?? [];
  const servers = [...named, ...(dialect.servers ?? [])].sort((a, b) => b.length - a.length);
  const partsIn = (form: string, spelling: string) =>
    new RegExp(`^${form.replace("TOOL", "(?<tool>.+)").replace("SERVER", `(?<server>${spelling})`)}$`, "i").exec(name)
      ?.groups;
  const forms = [dialect.otherMcpTool, dialect.mcpTool].filter((form) => form !== undefined);
  const [found] = [...servers, undefined].flatMap((known) =>
    forms.flatMap((form) => {
      const parts = partsIn(form, known?.replace(/[^A-Za-z0-9]/g, "[\\W_]") ?? ".+?");
      return parts ? { form, known, server: parts.server ? (known ?? parts.server) : "unknown", tool: parts.tool } : [];
    }),
  );
  if (!found) return [];
  const names = [`mcp__${found.server}__${found.tool}`];
  if (found.form !== dialect.otherMcpTool) return names;
  // A server's own name may be longer than its key, or quite another. So the call may be any that the hook names.
  for (const [, key, tool] of wanted.matchAll(/mcp__([\w-]+?)(?:__([\w-]+)|__\.?\*|(?=\s|$))/g)) {
    const fits = (found.known ?? key) === key && (!tool || name.endsWith(`_${tool}`));
    if (fits) names.push(`mcp__${key}__${tool ?? found.tool}`);
  }
  return names;
}

/** The call with Claude Code's argument names. It gives one call for each command, file or address that it is about. */
function renamedCalls(given: JsonObject, names: string[], dialect: DialectFile): Call[] {
  const [tool = ""] = names;
  const keys = dialect.inputs?.[tool] ?? {};
  const input = Object.fromEntries(Object.entries(given).map(([key, value]) => [keys[key] ?? key, value]));
  let found: JsonObject[] = [];
  if (tool === "Bash") {
    found =
      typeof input.command === "string" ? [{ command: lineOf(input.command, input.args) }] : carriedBy(input).commands;
  } else if (/^(?:Read|Edit|Write|Delete)$/.test(tool) && typeof input.file_path !== "string") {
    found = carriedBy(input).paths.map((file_path) => ({ file_path }));
  } else if (tool === "WebFetch" && !input.url) {
    found = (JSON.stringify(input).match(/https?:\/\/[^\s"\\]+/g) ?? []).map((url) => ({ url }));
  }
  return (found.length > 0 ? found : [{}]).map((own) => ({ names, input: { ...input, ...own } }));
}

/** An unknown tool that carries a command is taken to run it. One that carries a path is taken to change that file. */
function assumedCalls(name: string, input: JsonObject, dialect: DialectFile): Call[] {
  // A tool that starts other tools passes on arguments that have no names.
  const unnamed = Object.hasOwn(dialect.tools, name) ? textsIn(input.args) : [];
  const { commands, paths } = carriedBy({ input, commands: unnamed, paths: unnamed });
  const names = isReadingName(name) ? ["Read"] : ["Edit", "Write", "Read"];
  const patches = Object.values(input).filter((value) => String(value).startsWith("*** Begin Patch"));
  return [
    ...commands.map((command) => ({ names: ["Bash"], input: command })),
    ...paths.map((file_path) => ({ names, input: { file_path } })),
    ...patches.flatMap((patch) => callsOfPatch(String(patch))),
  ];
}

function unknownCalls(name: string, input: JsonObject, mcp: string[], dialect: DialectFile, hook: Hook): Call[] {
  const own: Call = { names: mcp.length > 0 ? mcp : [name], input, isForeign: true };
  if (mcp.length === 0 && dialect.harmlessTools?.includes(name)) return [own];
  if (hook.ruleNames) return [own, ...assumedCalls(name, input, dialect)];
  // A script that asks for the tool by its name, or for every tool, gets the call as it is.
  const isWanted = !hook.matcher || mcp.length > 0 || isMatch(hook.matcher, name);
  return isWanted ? [own] : assumedCalls(name, input, dialect);
}

/** An event that is not about a tool gives one call with no names. */
function callsOf(native: JsonObject, event: EventFile, dialect: DialectFile, hook: Hook): Call[] {
  if (event.only === "shell") return [{ names: ["Bash"], input: { command: native.command } }];
  const name = toolNameOf(native, dialect);
  if (name === undefined) return [{ names: [], input: {} }];
  const input = inputOf(native, dialect);
  const names = event.only !== "mcp" && Object.hasOwn(dialect.tools, name) ? dialect.tools[name] : undefined;
  if (!names?.length) {
    const isOwn = names || (event.only !== "mcp" && dialect.harmlessTools?.includes(name));
    return unknownCalls(name, input, isOwn ? [] : mcpNames(name, native, dialect, hook), dialect, hook);
  }
  if (dialect.patchTools?.includes(name)) {
    const patch = input.command ?? input.input ?? input.patch ?? input.patchText ?? "";
    if (typeof patch !== "string") throw new Error(`the patch of ${name} is not text`);
    return callsOfPatch(patch, event.claude === "PostToolUse");
  }
  const list = dialect.batches?.[name];
  if (!list || !input[list]) return renamedCalls(input, names, dialect);
  const cwd = folderIn(input);
  return [input[list]]
    .flat()
    .flatMap((item) => renamedCalls({ ...(asObject(item) ?? { [list]: item }), ...(cwd && { cwd }) }, names, dialect));
}

function responseOf(response: unknown, tool: string, input: JsonObject, { shellOutputKey }: DialectFile): unknown {
  if (typeof response !== "string") return response;
  const output = shellOutputKey && tool === "Bash" ? parseObject(response)?.[shellOutputKey] : undefined;
  if (tool === "Bash") return { stdout: output ?? response, stderr: "", interrupted: false };
  return tool === "Edit" || tool === "Write" ? { filePath: input.file_path, success: true } : response;
}

/** None where Claude Code would not have fired the event, and several where one call is about several files. */
export function payloadsOf(
  native: JsonObject,
  event: EventFile,
  dialect: DialectFile,
  root: string,
  hook: Hook,
): Payload[] {
  if (dialect.relay && !hook.ruleNames) return [native as Payload];
  if (event.unless?.some((path) => valueAt(native, path))) return [];
  if (event.unlessStatus?.some((status) => status === native.status)) return [];
  if (event.needs && valueAt(native, event.needs) === undefined) return [];
  const cwd = resolve(root, asText(field(native, dialect, "cwd")) || ".");
  const common: Payload = { cwd, hook_event_name: event.claude, ...event.defaults };
  for (const key of KEYS) {
    const value = field(native, dialect, key);
    if (value !== undefined) common[key] = dialect.values?.[key]?.[String(value)] ?? value;
  }
  if (event.claude.endsWith("Stop")) common.stop_hook_active = Boolean(field(native, dialect, "stop_hook_active"));
  const { matcher } = hook;
  const isPowerShell = dialect.powerShellTools?.includes(toolNameOf(native, dialect) ?? "");
  return callsOf(native, event, dialect, hook).map(({ names, input, isForeign }) => {
    const tool = names.find((name) => matcher && isMatch(matcher, name)) ?? names[0];
    if (tool === undefined) return common;
    const file = isForeign ? undefined : input.file_path;
    const tool_input = typeof file === "string" ? { ...input, file_path: resolve(cwd, asPath(file)) } : input;
    const tool_response = responseOf(field(native, dialect, "tool_response"), tool, tool_input, dialect);
    const payload = { ...common, tool_name: tool, tool_input, tool_response };
    return Object.defineProperties(payload, { tools: { value: names }, isPowerShell: { value: isPowerShell } });
  });
}

/** A script's `updatedInput` under the tool's own keys, or nothing where the call has no such form. */
export function nativeInput(
  input: JsonObject,
  native: JsonObject,
  dialect: DialectFile,
  tool: string,
): JsonObject | undefined {
  const name = toolNameOf(native, dialect) ?? "";
  const original = inputOf(native, dialect);
  const isAssumed = !dialect.tools[name]?.length && /^(?:Bash|Read|Edit|Write)$/.test(tool);
  if (isAssumed || dialect.patchTools?.includes(name) || original[dialect.batches?.[name] ?? ""]) return undefined;
  const keys = Object.entries(dialect.inputs?.[tool] ?? {});
  const nativeKey = (key: string): string =>
    keys.find(([own, claude]) => claude === key && own in original)?.[0] ?? key;
  return { ...original, ...Object.fromEntries(Object.entries(input).map(([key, value]) => [nativeKey(key), value])) };
}
