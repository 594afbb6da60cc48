/** `agf hook test`: runs one hook of the source on a sample event for each target. It needs no compile first. */

import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, posix, resolve } from "node:path";
import { dialectHooks, ROOT_PLACEHOLDER, ROOT_VARIABLE } from "../../capabilities/dialect.ts";
import { supportOf, takesNameLists } from "../../capabilities/support.ts";
import { BLOCK, context, HALT, MESSAGE, nested, permission } from "../../targets/shapes.ts";
import { FAILURE_PREFIX } from "../adapter/dialect.ts";
import type { Payload } from "../adapter/payload.ts";
import { applies } from "../adapter/rules.ts";
import { findGitBash, inPowerShell } from "../adapter/shells.ts";
import { type Emission, newEmission } from "../emit/emission.ts";
import type { Host } from "../emit/guards/adapter.ts";
import { secondsOf } from "../emit/guards/handlers.ts";
import { formOf, type HookForm } from "../emit/guards/hook-form.ts";
import { commonFields, handlersOf, hostsOf } from "../emit/guards/hooks.ts";
import type { Answers } from "../emit/guards/layout.ts";
import { matches } from "../emit/guards/matcher.ts";
import { type Route, routesOf } from "../emit/guards/routes.ts";
import type { Target } from "../emit/target.ts";
import { viewOf, withVerbatim } from "../emit/view.ts";
import { goesTo, type Source, type Spec } from "../ir/source.ts";
import { mcpToolOf } from "../ir/tools.ts";
import {
  asList,
  type Fields,
  isFields,
  lookUp,
  mergeFields,
  type Value,
  valueAt,
  withoutUndefined,
} from "../syntax/data.ts";
import { deletingAfter, runProgram } from "./programs.ts";

/** What the user wants the event to be about. */
export interface Sample {
  bash?: string;
  edit?: string;
  read?: string;
  prompt?: string;
  /** Keys of Claude Code's payload, which win over the sample's. */
  payload?: Fields;
}

function toolInputs({ bash = "echo hello", edit, read }: Sample, root: string): Record<string, Fields> {
  const file_path = resolve(root, edit ?? read ?? "agf-sample.txt");
  return {
    Bash: { command: bash },
    Edit: { file_path, old_string: "old", new_string: "new" },
    Write: { file_path, content: "new\n" },
    Read: { file_path },
    WebFetch: { url: "https://example.com/", prompt: "Sum up https://example.com/" },
    WebSearch: { query: "example" },
    Grep: { pattern: "example" },
    Glob: { pattern: "*.txt" },
    Agent: { subagent_type: "general-purpose", prompt: "Look around." },
  };
}

function toolFor({ facts }: Host, { matcher, terms }: HookForm, sample: Sample, known: string[]): string {
  const asked = sample.bash ? ["Bash"] : sample.edit ? ["Edit", "Write"] : sample.read ? ["Read"] : undefined;
  const ownNames = (tool: string) =>
    Object.keys(facts.tools).filter((name) => terms === "own" && facts.tools[name]?.includes(tool));
  const fits = (tool: string) =>
    !matcher || matches(matcher, tool) || ownNames(tool).some((name) => matches(matcher, name, facts.matcherSyntax));
  const [, server = "server", tool = "tool"] = /mcp__([\w-]+?)__([\w-]+)?/.exec(matcher ?? "") ?? [];
  const others = [...known, ...Object.keys(dialectHooks().tools), `mcp__${server}__${tool}`];
  return (asked ?? others).find(fits) ?? asked?.[0] ?? "Bash";
}

function dialectPayload(host: Host, form: HookForm, route: Route, sample: Sample, root: string): Fields {
  const own = host.facts.events[route.event];
  const event = own?.claude ?? route.event;
  const tested = lookUp(dialectHooks().events, event)?.matcher ?? own?.matcher;
  const inputs = toolInputs(sample, root);
  const value = (fallback: string) => (form.matcher && /[\w-]+/.exec(form.matcher)?.[0]) || fallback;
  const tool = toolFor(host, form, sample, Object.keys(inputs));
  const byEvent: Record<string, Fields> = {
    UserPromptSubmit: { prompt: sample.prompt ?? "Say hello." },
    SessionStart: { source: value("startup") },
    SessionEnd: { reason: value("other") },
    PreCompact: { trigger: value("auto") },
    PostCompact: { trigger: value("auto") },
    Notification: { notification_type: value("permission_prompt"), message: "Permission is needed." },
    Stop: { stop_hook_active: false, last_assistant_message: "Done." },
    SubagentStart: { agent_type: value("general-purpose") },
    SubagentStop: { agent_type: value("general-purpose"), stop_hook_active: false },
    PostToolUse: { tool_response: "" },
    PostToolUseFailure: { error: "It failed." },
  };
  const call = tested === "tool" ? { tool_name: tool, tool_input: lookUp(inputs, tool) ?? {} } : {};
  // An event that only this tool has may be about a command or a file.
  const loose = own?.claude || tested === "tool" ? {} : { ...inputs.Bash, ...inputs.Read };
  const common = { session_id: "agf-hook-test", cwd: root, hook_event_name: event };
  return { ...common, ...call, ...loose, ...lookUp(byEvent, event), ...sample.payload };
}

function patchOf({ file_path, content, old_string, new_string }: Fields): string {
  const lines = (mark: string, text: Value | undefined) => `${String(text).trimEnd().replace(/^/gm, mark)}\n`;
  const change =
    content === undefined ? `Update File: ${file_path}\n@@\n${lines("-", old_string)}` : `Add File: ${file_path}\n`;
  return `*** Begin Patch\n*** ${change}${lines("+", content ?? new_string)}*** End Patch\n`;
}

/** A tool call in the target's own format. Undefined if the target has no such call. */
function nativeCall({ facts, layout }: Host, route: Route, tool: string, input: Fields): Fields | undefined {
  const dialect = layout.adapter?.dialect;
  const only = facts.events[route.event]?.only;
  const mcp = mcpToolOf(tool);
  if (only === "shell") return tool === "Bash" ? input : undefined;
  if (mcp) {
    const name = only ? mcp.name : facts.mcpTool?.replace("TOOL", mcp.name ?? "").replace("SERVER", mcp.server);
    return name ? { tool_name: name, tool_input: input, mcp_server: only && mcp.server } : undefined;
  }
  const name = Object.keys(facts.tools).find((own) => facts.tools[own]?.includes(tool));
  if (!name || only) return undefined;
  if (dialect?.patchTools?.includes(name)) return { tool_name: name, tool_input: { command: patchOf(input) } };
  const keys = Object.entries(dialect?.inputs?.[tool] ?? {});
  const own = Object.entries(input).map(([key, value]) => [
    keys.find(([, claude]) => claude === key)?.[0] ?? key,
    value,
  ]);
  return { tool_name: name, tool_input: Object.fromEntries(own) };
}

function nativePayload(host: Host, route: Route, payload: Fields): Fields | undefined {
  const { dialect } = host.layout.adapter ?? {};
  if (dialect?.relay) return payload;
  const { tool_name: tool, tool_input: input, ...rest } = payload;
  const call = tool === undefined ? {} : nativeCall(host, route, String(tool), isFields(input) ? input : {});
  if (!call) return undefined;
  const keys = host.facts.events[route.event]?.claude ? dialect?.fields : undefined;
  const fields = Object.entries({ ...rest, hook_event_name: route.event, ...call }).map(([key, value]) => {
    const path = lookUp(keys, key)?.[0] ?? key;
    return path.split(".").reduceRight((inner: Value | undefined, step) => ({ [step]: inner }), value);
  });
  return (fields as Fields[]).reduce(mergeFields, {});
}

interface HookOutput {
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

/** What a tool would do with a hook's output. The keys are those of `--json`. */
interface HookDecision {
  verdict: "allow" | "ask" | "block" | "error";
  reason?: string;
  context?: string;
  /** The call as the hook rewrote it, in the tool's terms. */
  input?: Value;
  /** What the user is shown. */
  message?: string;
}

/** Every form of answer that a hook can give in the source's dialect. */
const DIALECT_ANSWERS: Answers[] = [
  {
    deny: nested("", permission("deny")),
    ask: nested("", permission("ask")),
    input: nested("", { updatedInput: "$" }),
    ...context(""),
    ...HALT,
    ...MESSAGE,
  },
  BLOCK,
  { ask: nested("", permission("defer")) },
  { deny: nested("", { decision: { behavior: "deny", message: "$" } }) },
];

/** The value that the reply has where the template has "$", provided that it matches the rest of the template. */
function valueFor(template: Value | undefined, reply: Value | undefined): Value | undefined {
  if (Array.isArray(template) && Array.isArray(reply)) return valueFor(template[0], reply[0]);
  if (!isFields(template) || !isFields(reply)) return undefined;
  const entries = Object.entries(template).filter(([key]) => key !== "hookEventName");
  const inner = entries.map(([key, part]) => valueFor(part, reply[key])).find((value) => value !== undefined);
  const fixed = entries.filter(([, part]) => part !== "$" && typeof part !== "object");
  const agrees = fixed.every(([key, part]) => reply[key] === part || (part === "block" && reply[key] === "deny"));
  const value = reply[entries.find(([, part]) => part === "$")?.[0] ?? ""];
  return (agrees ? (value ?? (fixed.length > 0 ? "" : undefined)) : undefined) ?? inner;
}

function parseReply(stdout: string): Fields | undefined {
  try {
    const reply: unknown = JSON.parse(stdout);
    return isFields(reply) ? reply : undefined;
  } catch {
    return undefined;
  }
}

function decisionOf({ layout, facts }: Host, event: string, { exitCode, stdout, stderr }: HookOutput): HookDecision {
  const dialect = layout.adapter?.dialect;
  const errorText = stderr.trim() || undefined;
  const isAfter = dialect?.relay && event.startsWith("PostToolUse");
  const block = (reason?: string): HookDecision =>
    isAfter ? { verdict: "allow", context: reason } : { verdict: "block", reason };
  const reply = exitCode === 0 || (dialect?.relay && exitCode !== null) ? parseReply(stdout) : undefined;
  // For an event that only this tool has, the answer formats of its other events apply.
  const own = dialect?.events?.[event];
  const alike = own || facts.events[event]?.claude ? asList(own) : Object.values(dialect?.events ?? {});
  const forms = dialect?.relay ? DIALECT_ANSWERS : alike.flatMap(({ answers }) => answers ?? []);
  const find = (kind: keyof Answers) =>
    forms.map((form) => valueFor(form[kind], reply)).find((value) => value !== undefined);
  const text = (kind: keyof Answers) => find(kind)?.toString();
  if (exitCode === 2) return block(text("deny") || errorText);
  if (
    exitCode !== 0 &&
    (["deny", "ask", "input", "context", "halt"] as const).every((kind) => find(kind) === undefined)
  )
    return { verdict: "error", message: errorText ?? (exitCode === null ? "timed out" : `exit ${exitCode}`) };
  const isContext = dialect?.relay && !reply && /^(?:SessionStart|UserPromptSubmit)$/.test(event);
  const rest = { context: isContext ? stdout.trim() || undefined : text("context"), input: find("input") };
  const message = text("message") ?? (dialect?.relay ? undefined : errorText);
  const denied = text("deny") ?? (isAfter || event.endsWith("Stop") ? undefined : text("halt"));
  if (denied !== undefined) return { ...rest, message, ...block(denied) };
  if (message?.startsWith(FAILURE_PREFIX)) return { verdict: "error", message };
  return { verdict: text("ask") === undefined ? "allow" : "ask", reason: text("ask"), ...rest, message };
}

const DEFAULT_SECONDS = 60;
const NOT_RUN: HookOutput = { exitCode: 0, stdout: "", stderr: "" };

export type HookTestResult =
  | { target: string; verdict: "skipped"; reason: string }
  | ({ target: string; event: string; payload: Fields } & HookDecision & HookOutput);

interface TestSetup {
  emission: Emission;
  root: string;
  /** The name of a folder in the root, for the copies of the adapter and the scripts. */
  copies: string;
  sample: Sample;
}

/** The tool, with its files in the test's folder. They keep their depth in the project, since a script may use `../`. */
function withFilesIn(copies: string, { target, layout, facts }: Host): Host {
  const scripts = posix.join(copies, target.id, ...layout.scripts.split("/").slice(2));
  const adapter = layout.adapter && { ...layout.adapter, folder: `${copies}/agf/`, searches: undefined };
  // The project may have no hooks file yet, so the root cannot be found by that file.
  const root = layout.root && { ...layout.root, find: layout.root.find && "pwd" };
  const hooks = { ...layout, scripts, adapter, root };
  return { target: { ...target, hooks }, layout: hooks, facts };
}

function writeFiles({ emission, root, copies }: TestSetup): void {
  for (const output of emission.outputs) {
    if (output.type !== "file") continue;
    mkdirSync(dirname(join(root, output.path)), { recursive: true });
    writeFileSync(join(root, copies, ".gitignore"), "*\n");
    writeFileSync(join(root, output.path), output.content, { mode: output.executable ? 0o755 : 0o644 });
  }
}

/** How the tool would start a handler on this system: the line that it would take, in the shell that it would use. */
function programOf(handler: Fields, { layout, facts }: Host, root: string): string[] {
  const isWindows = process.platform === "win32";
  const line = String((isWindows && handler[facts.keys?.commandWindows ?? ""]) || handler[layout.commandKeys[0]]);
  if (Array.isArray(handler.args))
    return [line, ...handler.args].map((word) => String(word).replaceAll(ROOT_PLACEHOLDER, () => root));
  if (handler.shell === "powershell") return inPowerShell(line);
  const { posix = "sh", windows = "powershell" } = layout.shells ?? {};
  if (!isWindows) return [posix === "user" ? process.env.SHELL || "sh" : posix, "-c", line];
  if (windows === "cmd") return ["cmd.exe", "/d", "/s", "/c", `"${line}"`];
  const bash = windows === "git-bash" && findGitBash();
  return bash ? [bash, "-c", line] : inPowerShell(line);
}

/** Whether the tool would start the hook for this event at all. */
function wouldRun(host: Host, { matcher, event }: Route, payload: Fields, native: Fields): boolean {
  const key = host.layout.adapter?.dialect.fields?.tool_name?.[0] ?? "tool_name";
  const name = valueAt(native, key.split("."));
  if (!matcher || host.facts.events[event]?.matcher !== "tool") return true;
  const names = takesNameLists(host.facts) ? [name, payload.tool_name] : [name];
  return names.some((candidate) => matches(matcher, String(candidate), host.facts.matcherSyntax));
}

async function testForTarget(setup: TestSetup, spec: Spec<"hook">, target: Target): Promise<HookTestResult[]> {
  const { emission, root, sample } = setup;
  const skipped = (reason: string): HookTestResult[] => [{ target: target.id, verdict: "skipped", reason }];
  const hosts = hostsOf(emission);
  const own = hosts.find((candidate) => candidate.target === target);
  const host = own && withFilesIn(setup.copies, own);
  if (!goesTo(spec, target.id))
    return skipped(spec.fields.disabled ? "the hook has `disabled: true`" : "the hook is not meant for it");
  if (!host) return skipped("it has no hooks");
  const view = viewOf(emission, spec, target);
  const form = formOf(view, host, hosts);
  if (form.type !== "command")
    return skipped(`only a command hook can be tested, and this hook's type is \`${form.type}\``);
  let lost = "";
  const routes = routesOf(host, form, (trait) => {
    const support = supportOf(target.capabilities, `hook.${trait}`);
    if (support.level !== "native") lost = support.loss;
  });
  if (routes.length === 0) return skipped(lost);

  const env = {
    ...process.env,
    ...(lookUp(host.facts.keys, "env") && view.fields.env),
    [ROOT_VARIABLE]: root,
    [`${target.id.toUpperCase()}_PROJECT_DIR`]: root,
  };
  const results: HookTestResult[] = [];
  for (const route of routes) {
    const original = dialectPayload(host, form, route, sample, root);
    const payload = nativePayload(host, route, original);
    if (!payload || !wouldRun(host, route, original, payload)) continue;

    const usual = host.facts.events[route.event]?.defaultSeconds ?? host.facts.defaultSeconds ?? DEFAULT_SECONDS;
    const timeoutMs = Math.ceil((secondsOf(view, host) ?? usual) * 1000);
    const input = JSON.stringify(payload);
    // Some tools test a hook's `if` themselves. No tool runs here, so the adapter's test stands in.
    const rule = lookUp(host.facts.keys, "if") && view.fields.if;
    const isFiltered = rule && !applies(rule, original as Payload, root);
    for (const fields of handlersOf(emission, view, host, form, route)) {
      writeFiles(setup);
      const handler = withVerbatim({ ...fields, ...withoutUndefined(commonFields(emission, view, host, form)) }, view);
      const [program = "", ...args] = programOf(handler, host, root);
      const options = { cwd: root, env, input, timeoutMs, isVerbatim: program === "cmd.exe" };
      const { exitCode, stdout, stderr } = isFiltered ? NOT_RUN : await runProgram(program, args, options);
      const output = { exitCode, stdout, stderr };
      results.push({
        target: target.id,
        event: route.event,
        ...decisionOf(host, route.event, handler.failClosed && exitCode !== 0 ? { ...output, exitCode: 2 } : output),
        payload,
        ...output,
      });
    }
  }
  return results.length > 0 ? results : skipped("the hook would not run for this call");
}

/** `targets` are all enabled targets, and `wanted` are those to test. */
export function testHook(
  { root, source, targets }: { root: string; source: Source; targets: Target[] },
  spec: Spec<"hook">,
  wanted: Target[],
  sample: Sample,
): Promise<HookTestResult[]> {
  const emission = newEmission(source, targets, false);
  const copies = `.agf-probe-${randomBytes(4).toString("hex")}`;
  return deletingAfter(join(root, copies), async () => {
    const results: HookTestResult[] = [];
    // One at a time, since the runs share the project's files.
    for (const target of wanted)
      results.push(...(await testForTarget({ emission, root, copies, sample }, spec, target)));
    return results;
  });
}
