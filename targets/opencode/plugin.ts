/** Runs the project's hooks on this tool's events. */

import type { JsonObject } from "../../src/adapter/json.ts";
import { runHooks } from "../../src/adapter/plugin-loader.ts";

interface Reply {
  deny?: string;
  input?: JsonObject;
  context?: string;
}

type SessionEvent =
  | { type: "session.created"; properties: { info: { id: string; parentID?: string } } }
  | { type: "session.idle"; properties: { sessionID: string } };

interface Part {
  id?: string;
  type: string;
  text?: string;
  synthetic?: boolean;
}

interface ToolCall {
  tool: string;
  sessionID: string;
  callID: string;
}

/** The part of OpenCode's plugin API that is used here. */
interface Hooks {
  event(input: { event: SessionEvent }): Promise<void>;
  dispose(): Promise<unknown> | undefined;
  "chat.message"(input: { sessionID: string }, output: { parts: Part[] }): Promise<void>;
  "tool.execute.before"(call: ToolCall, output: { args: JsonObject }): Promise<void>;
  "tool.execute.after"(
    call: ToolCall & { args: JsonObject },
    result: { output?: string; content?: Part[] },
  ): Promise<void>;
}

async function server({ directory }: { directory: string }): Promise<Hooks> {
  const subagents = new Set<string>();
  // The sessions that have had no message yet.
  const fresh = new Set<string>();
  // For each tool call, the context that a hook gave before it ran.
  const notes = new Map<string, string>();
  let stopping: Promise<Reply> | undefined;

  const run = (event: string, session_id: string, more?: JsonObject) =>
    runHooks<Reply>("tool.execute.before", event, { session_id, cwd: directory, ...more });

  return {
    async event({ event: { type, properties } }) {
      if (type === "session.created") (properties.info.parentID ? subagents : fresh).add(properties.info.id);
      if (type === "session.idle" && !subagents.has(properties.sessionID)) stopping = run(type, properties.sessionID);
    },

    // The tool waits for no event, so without this a short run would end before its last hooks.
    dispose: () => stopping,

    async "chat.message"({ sessionID }, { parts }) {
      if (subagents.has(sessionID)) return;
      const texts = parts.filter(({ type, synthetic }) => type === "text" && !synthetic);
      // Here, and not on the event itself, what a hook prints still reaches the first request.
      const start = fresh.delete(sessionID) ? await run("session.created", sessionID) : {};
      const { deny, context } = await run("chat.message", sessionID, {
        prompt: texts.map(({ text }) => text).join("\n"),
      });
      if (deny) throw new Error(deny);
      const text = [start.context, context].filter(Boolean).join("\n");
      const last = texts.at(-1);
      if (text && last) parts.push({ ...last, id: `${last.id}h`, text, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const { deny, input, context } = await run("tool.execute.before", sessionID, call);
      if (deny) throw new Error(deny);
      if (context) notes.set(callID, context);
      Object.assign(args, input);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const tool_response = result.output ?? result.content;
      const { context } = await run("tool.execute.after", sessionID, { ...call, tool_response });
      const text = [notes.get(callID), context].filter(Boolean).join("\n");
      notes.delete(callID);
      // The result of an MCP tool is a list of parts.
      if (text && result.content) result.content.push({ type: "text", text });
      else if (text) result.output += `\n\n${text}`;
    },
  };
}

export default { id: "agf", server };
