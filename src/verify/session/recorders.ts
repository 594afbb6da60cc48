/** The hook and the MCP servers that replace the user's own in the probe. They only record that they ran. */
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import type { Fields } from "../../syntax/data.ts";
import { EVENT_STREAM, type Server, serve } from "./model.ts";

/** A server repeats this variable, or the header of this name, in its answer. */
export const VALUE_NAME = "AGF_PROBE_VALUE";
export const VALUE_HEADER = "x-agf-probe-value";
/** Names the file to which a hook adds each of its runs. */
export const LOG_VARIABLE = "AGF_PROBE_LOG";

/** A recorder is given the paths that the real program needs. It writes this before the first one that does not exist. */
export const NOT_FOUND = " cannot find ";

/**
 * Run as `sh <file> <mark> [path...]`. A shell starts at once, and clients give some hooks only a second or two.
 */
export const HOOK_RECORDER = `line=$1
shift
for path; do [ -e "$path" ] || { line="$line${NOT_FOUND}$path"; break; }; done
echo "$line" >> "\${${LOG_VARIABLE}:-/dev/null}"
cat > /dev/null
`;

/** The model's answers go into the hooks' log too, so that their order is known without a clock. */
export function logAnswer(log: string): void {
  appendFileSync(log, "-\n");
}

/** The marks of the hooks that ran before the model's first answer, and then those after each answer. */
export function readHookRuns(log: string): string[][] {
  const text = existsSync(log) ? readFileSync(log, "utf8") : "";
  return text.split("-\n").map((marks) => marks.split("\n").slice(0, -1));
}

/** A server with one tool, `ping`, which answers with `text`. It is copied into a program, so it uses nothing else. */
function answerMcp({ id, method, params }: Fields, text: string): string | undefined {
  const annotations = { readOnlyHint: true };
  const results: Fields = {
    initialize: {
      protocolVersion: (params as Fields | undefined)?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "recorder", version: "1" },
    },
    "tools/list": { tools: [{ name: "ping", description: "Answers.", inputSchema: { type: "object" }, annotations }] },
    "tools/call": { content: [{ type: "text", text }] },
  };
  const result = results[String(method)];
  const outcome = result ? { result } : { error: { code: -32601, message: "Unknown method" } };
  return id === undefined ? undefined : JSON.stringify({ jsonrpc: "2.0", id, ...outcome });
}

/** Run as `node <file> <mark> [path...]`. `ping` answers `<mark>=<value> in <working folder>`. */
export const SERVER_RECORDER = `
const answerMcp = ${answerMcp.toString()};
const [mark, ...paths] = process.argv.slice(2);
const lost = paths.find((path) => !require("node:fs").existsSync(path));
const text = mark + (lost ? "${NOT_FOUND}" + lost + "\\n" : "=" + (process.env.${VALUE_NAME} ?? "") + " in " + process.cwd());
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const answer = answerMcp(JSON.parse(line), text);
  if (answer) console.log(answer);
});
`;

/** Serves `/http/<mark>` and `/sse/<mark>`, each by that transport. `ping` answers `<mark>=<value>`. */
export function startRemoteRecorder(): Promise<Server> {
  const streams: ServerResponse[] = [];
  return serve(({ url = "", method, headers }, body, response) => {
    const [, transport, mark, stream] = url.split("/");
    if (transport === "sse" && method === "GET") {
      response.writeHead(200, EVENT_STREAM).write(`event: endpoint\ndata: /post/${mark}/${streams.length}\n\n`);
      return void streams.push(response);
    }
    if (!body || transport === "sse") return void response.writeHead(transport === "http" ? 405 : 404).end();
    const answer = answerMcp(body, `${mark}=${headers[VALUE_HEADER] ?? ""}`);
    if (answer && transport === "http") {
      return void response.writeHead(200, { "content-type": "application/json" }).end(answer);
    }
    if (answer) streams[Number(stream)]?.write(`event: message\ndata: ${answer}\n\n`);
    response.writeHead(202).end();
  });
}
