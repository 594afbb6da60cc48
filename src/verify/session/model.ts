/** A fake model on the loopback interface. It answers from a script, and keeps every request. */

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Call, ClientProbe } from "../../../targets/types.ts";
import { type Fields, isFields, type Value } from "../../syntax/data.ts";
import { MAIN, type Player } from "./script.ts";

export interface Server {
  url: string;
  close(): void;
}

export const EVENT_STREAM = { "content-type": "text/event-stream" };

/** An HTTP server on a free port of loopback. It refuses to be a proxy. `body` is absent unless it is a JSON object. */
export async function serve(
  handle: (request: IncomingMessage, body: Fields | undefined, response: ServerResponse) => void,
): Promise<Server> {
  const server = createServer(async (request, response) => {
    if (!request.url?.startsWith("/")) return void response.writeHead(403).end();
    const body = await json(request).catch(() => undefined);
    handle(request, isFields(body) ? body : undefined, response);
  });
  // Without an answer, a client may try again at once, and never end.
  server.on("connect", (_, socket) => socket.on("error", () => undefined).end("HTTP/1.1 403 Forbidden\r\n\r\n"));
  // A busy client that finds its connection closed waits for seconds before it tries again.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** With no calls, the model says `FINAL_TEXT` and ends its turn. `id` is unique within a run. */
type Protocol = (calls: Call[], id: string) => string;

const FINAL_TEXT = "Done.";

function stream(events: Fields[]): string {
  return events
    .map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`)
    .join("");
}

const anthropicMessages: Protocol = (calls, id) => {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const uses = calls.map(({ name, input }, index): [Fields, Fields] => [
    { type: "tool_use", id: `toolu_${id}_${index}`, name, input: {} },
    { type: "input_json_delta", partial_json: JSON.stringify(input) },
  ]);
  const text: [Fields, Fields] = [
    { type: "text", text: "" },
    { type: "text_delta", text: FINAL_TEXT },
  ];
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage };
  return stream([
    { type: "message_start", message },
    ...(calls.length > 0 ? uses : [text]).flatMap(([content_block, delta], index) => [
      { type: "content_block_start", index, content_block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]);
};

const openaiResponses: Protocol = (calls, id) => {
  const items = calls.map(({ name, input, envelope }, index) => ({
    call_id: `call_${id}_${index}`,
    name,
    ...(typeof input === "string"
      ? { type: "custom_tool_call", input }
      : { type: "function_call", arguments: JSON.stringify(input) }),
    ...envelope,
  }));
  const content = [{ type: "output_text", text: FINAL_TEXT }];
  const message = { type: "message", role: "assistant", id: `msg_${id}`, content };
  return stream([
    ...(calls.length > 0 ? items : [message]).map((item) => ({ type: "response.output_item.done", item })),
    { type: "response.completed", response: { id: `resp_${id}` } },
  ]);
};

const openaiChat: Protocol = (calls, id) => {
  const tool_calls = calls.map(({ name, input }, index) => ({
    index,
    id: `call_${id}_${index}`,
    ...(typeof input === "string"
      ? { type: "custom", custom: { name, input } }
      : { type: "function", function: { name, arguments: JSON.stringify(input) } }),
  }));
  const chunk = (delta: Fields, finish_reason: string | null): Fields => ({
    id: `chat_${id}`,
    object: "chat.completion.chunk",
    created: 1,
    model: "scripted",
    choices: [{ index: 0, delta, finish_reason }],
  });
  const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
  return `${stream([
    chunk({ role: "assistant", ...(calls.length > 0 ? { tool_calls } : { content: FINAL_TEXT }) }, null),
    { ...chunk({}, calls.length > 0 ? "tool_calls" : "stop"), usage },
  ])}data: [DONE]\n\n`;
};

const gemini: Protocol = (calls) => {
  const uses = calls.map(({ name, input }) => ({ functionCall: { name, args: input } }));
  const parts = calls.length > 0 ? uses : [{ text: FINAL_TEXT }];
  // Without a count of its own, the client estimates one, and asks for a summary of a long session.
  const usageMetadata = { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 };
  return stream([{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata }]);
};

const PROTOCOLS: Record<ClientProbe["protocol"], Protocol> = {
  "anthropic-messages": anthropicMessages,
  "openai-responses": openaiResponses,
  "openai-chat": openaiChat,
  gemini,
};

export interface ModelRequest {
  /** `MAIN` or a subagent's name. Absent for a background request. */
  thread?: string;
  /** The index in the thread's script of what the model answered. Absent once the script is over. */
  step?: number;
  model: string;
  /** Every string of the body, each on its own line. A client sends the whole history each time. */
  text: string;
  body: Fields;
  /** When it came, as `performance.now()`. */
  time: number;
}

interface Model extends Server {
  requests: ModelRequest[];
}

function stringsOf(value: Value | undefined): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsOf) : [];
}

/** Each answer waits for `beforeAnswer`. `onEnd` is called when the script has no turn left. */
export async function startModel(
  protocol: ClientProbe["protocol"],
  player: Player,
  { beforeAnswer, onEnd }: { beforeAnswer(thread?: string): Promise<void>; onEnd(): void },
): Promise<Model> {
  const requests: ModelRequest[] = [];
  const server = await serve(async (request, body, response) => {
    if (!body) return void response.writeHead(404).end();
    const text = stringsOf(body).join("\n");
    const offersTools = /"type":"additional_tools"|"tools":\[\{/.test(JSON.stringify(body));
    const { thread, step, calls } = player.next(text, offersTools);
    const model = String(body.model ?? /models\/([^:]+)/.exec(request.url ?? "")?.[1]);
    const id = requests.push({ thread, step, model, text, body, time: performance.now() });
    await beforeAnswer(thread);
    response.writeHead(200, EVENT_STREAM);
    response.end(PROTOCOLS[protocol](calls, String(id)));
    if (thread === MAIN && calls.length === 0) onEnd();
  });
  return { ...server, requests };
}
