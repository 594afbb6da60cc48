/** Runs the project's hooks on this tool's events. */

import type { JsonObject } from "../../src/adapter/json.ts";
import { runHooks } from "../../src/adapter/plugin-loader.ts";

interface Reply {
  deny?: string;
  ask?: string;
  input?: JsonObject;
  context?: string;
}

interface ThreadEvent {
  thread: { id: string };
}

interface AgentEvent extends ThreadEvent {
  message: string;
}

interface ToolEvent extends ThreadEvent {
  tool: string;
  input: JsonObject;
  toolUseID: string;
}

interface Events {
  "agent.start": AgentEvent;
  "agent.end": AgentEvent & { status: string };
  "tool.call": ToolEvent;
  "tool.result": ToolEvent & { status: string; output?: string | JsonObject | unknown[] };
}

interface Context {
  ui: { confirm(question: { title: string; message: string }): Promise<boolean> };
}

/** The part of Amp's plugin API that is used here. */
interface Amp {
  on<Name extends keyof Events>(
    name: Name,
    handler: (event: Events[Name], context: Context) => Promise<object | undefined>,
  ): void;
}

export default function (amp: Amp): void {
  const started = new Set<string>();
  // For each tool call, the context that a hook gave before it ran.
  const notes = new Map<string, string>();
  // For each thread, the text with which a hook has kept the agent going.
  const followUps = new Map<string, string | undefined>();

  const run = (event: string, { thread }: ThreadEvent, more?: JsonObject) =>
    runHooks<Reply>("tool.call", event, { session_id: thread.id, cwd: process.cwd(), ...more });
  const callOf = ({ tool, input, toolUseID }: ToolEvent) => ({
    tool_name: tool,
    tool_input: input,
    tool_use_id: toolUseID,
  });
  const isFollowUp = ({ thread, message }: AgentEvent) => followUps.get(thread.id) === message;
  const joined = (...texts: unknown[]) => texts.filter(Boolean).join("\n");

  amp.on("agent.start", async (event) => {
    if (isFollowUp(event)) return {};
    // Here, and not on the event itself, what a hook prints still reaches the first request.
    const isFirst = !started.has(event.thread.id);
    started.add(event.thread.id);
    const start = isFirst ? await run("session.start", event) : {};
    const content = joined(start.context, (await run("agent.start", event, { prompt: event.message })).context);
    return content ? { message: { content } } : {};
  });

  amp.on("tool.call", async (event, { ui }) => {
    const { deny, ask, input, context } = await run("tool.call", event, callOf(event));
    // Where nobody can be asked, the question fails, and that is a refusal.
    const isApproved = (message: string) => ui.confirm({ title: `Allow ${event.tool}?`, message }).catch(() => false);
    if (deny || (ask && !(await isApproved(ask)))) return { action: "reject-and-continue", message: deny ?? ask };
    if (context) notes.set(event.toolUseID, context);
    return input ? { action: "modify", input } : { action: "allow" };
  });

  amp.on("tool.result", async (event) => {
    const { status, output, toolUseID } = event;
    const note = notes.get(toolUseID);
    notes.delete(toolUseID);
    if (status !== "done") return undefined;
    const { context } = await run("tool.result", event, { ...callOf(event), tool_response: output });
    const text = joined(note, context);
    if (!text) return undefined;
    if (Array.isArray(output)) return { status, output: [...output, { type: "text", text }] };
    // The tool shows some results by their keys, so those must stay.
    if (output && typeof output === "object") return { status, output: { ...output, hookContext: text } };
    return { status, output: joined(output, text) };
  });

  amp.on("agent.end", async (event) => {
    if (event.status !== "done") return undefined;
    const { deny } = await run("agent.end", event, { stop_hook_active: isFollowUp(event) });
    followUps.set(event.thread.id, deny);
    return deny ? { action: "continue", userMessage: deny } : undefined;
  });
}
