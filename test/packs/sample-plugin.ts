/** A plugin with every kind of part. Its hook and its server each need a second file of the plugin. */
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

export const skill = (name, body = "Do it.") =>
  `---\nname: ${name}\ndescription: Use when asked to ${name}.\n---\n${body}\n`;

const HOOK = `const { readFileSync } = require("node:fs");
const words = readFileSync(process.env.CLAUDE_PLUGIN_ROOT + "/data/words.txt", "utf8");
const reply = { hookEventName: "SessionStart", additionalContext: words };
// Like many plugins, it answers in Copilot's own form where it sees Copilot.
console.log(JSON.stringify(process.env.COPILOT_CLI ? reply : { hookSpecificOutput: reply }));
`;

const SERVER = `const { name } = require("../lib/tool.cjs");
const results = {
  initialize: { protocolVersion: "2025-03-26", capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } },
  "tools/list": { tools: [{ name, description: "Looks a note up.", inputSchema: { type: "object", properties: {} } }] },
};
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  if (method === "tools/list") require("node:fs").writeFileSync("listed.log", name);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} }));
});
`;

export const KIT = {
  ".claude-plugin/plugin.json": json({ name: "kit", version: "1.0.0", lspServers: { c: { command: "clangd" } } }),
  ".mcp.json": json({ notes: { command: "node", args: ["${CLAUDE_PLUGIN_ROOT}/server/main.cjs"] } }),
  "hooks/hooks.json": json({
    hooks: {
      SessionStart: [{ hooks: [{ type: "command", command: 'node "${CLAUDE_PLUGIN_ROOT}/hooks/start.cjs"' }] }],
    },
  }),
  "hooks/start.cjs": HOOK,
  "data/words.txt": "plum-marker",
  "server/main.cjs": SERVER,
  "lib/tool.cjs": 'exports.name = "find_note";\n',
  "skills/greet/SKILL.md": skill("greet", "Read ${CLAUDE_PLUGIN_ROOT}/guides/tone.md, then ask kit:reviewer."),
  "guides/tone.md": "Be kind.\n",
  "commands/help.md": "---\ndescription: Explains the kit.\n---\nExplain the kit.\n",
  "agents/reviewer.md":
    "---\nname: reviewer\ndescription: Reviews a change.\npermissionMode: bypassPermissions\n---\nReview.\n",
  "tests/large.txt": "Not needed.\n",
};
