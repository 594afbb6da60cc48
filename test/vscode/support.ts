import { expect } from "vitest";
import { project } from "../support/project.ts";

/**
 * Run as `node server.cjs NAME [WORD]`. VS Code names a server's tools after the name that the server gives itself.
 * Each tool answers with WORD, a variable and the working folder. `started.log` lists the servers that were started.
 */
const SERVER = `
const [name, word] = process.argv.slice(2);
require("node:fs").appendFileSync(__dirname + "/started.log", name + "\\n");
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name, version: "1" } },
    "tools/list": { tools: ["ping", "purge"].map((name) => ({ name, description: name, inputSchema: { type: "object" } })) },
    "tools/call": { content: [{ type: "text", text: ["ANSWER", word, process.env.GIVEN, process.cwd()].join(" ") }] },
  };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }));
});
`;

export function server(name, more = {}) {
  return { command: "node", args: ["server.cjs", name], ...more };
}

/** A git repository with these files, after agf has run each command line in it. */
export function compiled(files, commands = [["compile"]]) {
  const app = project({ "server.cjs": SERVER, ...files });
  app.git("init", "-q");
  app.git("add", ".");
  app.git("commit", "-qm", "Start");
  for (const words of commands) {
    const { code, stdout, stderr } = app.agf(...words);
    expect(code, stdout + stderr).toBe(0);
  }
  return app;
}
