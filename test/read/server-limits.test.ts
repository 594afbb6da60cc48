import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { TARGETS } from "../../targets/index.ts";
import { adopt, json, specsOf } from "../adopt/support.ts";
import { emitted } from "../support/emitted.ts";
import { project } from "../support/project.ts";

const db = (more = {}) => ({ mcpServers: { db: { command: "db", ...more } } });
const amp = (disable: string[]) => json({ "amp.mcpServers": db().mcpServers, "amp.tools.disable": disable });
const excluding = (exclude: string[], more = {}) => json({ ...db(more), tools: { exclude } });
const WITH_SERVERS = TARGETS.filter(({ mcp }) => mcp);

describe("a tool filter", () => {
  it.each([
    [".codex/config.toml", '[mcp_servers.db]\ncommand = "db"\ndisabled_tools = ["drop"]\n', "codex"],
    [".gemini/settings.json", json(db({ excludeTools: ["drop"] })), "gemini"],
    [".kiro/settings/mcp.json", json(db({ disabledTools: ["drop"] })), "kiro"],
    ["opencode.json", json({ mcp: { db: { type: "local", command: ["db"] } }, tools: { db_drop: false } }), "opencode"],
    [".amp/settings.json", amp(["mcp__db__drop", "mcp__other__read", "builtin:edit_file", "Bash"]), "amp"],
    [".amp/settings.json", amp(["mcp__*__drop"]), "amp"],
    [".amp/settings.json", amp(["drop"]), "amp"],
    [".gemini/settings.json", excluding(["mcp_db_drop", "mcp_other_read", "run_shell_command(rm)"]), "gemini"],
    [".gemini/settings.json", excluding(["drop", "write_file", "ShellTool"]), "gemini"],
    [".qwen/settings.json", excluding(["mcp__db__drop", "mcp__other", "read"]), "qwen"],
    [".qwen/settings.json", json({ ...db(), tools: { disabled: ["mcp__db__drop"] } }), "qwen"],
    [".rulesync/mcp.json", json(db({ disabledTools: ["drop"] })), "cursor"],
  ])("in %s limits the other tools too", async (path, text, id) => {
    const p = project({ [path]: text });
    await adopt(p, { target: `${id},claude,qwen` });
    expect(p.json(".qwen/settings.json").mcpServers.db.excludeTools).toEqual(["drop"]);
    expect(p.json(".claude/settings.json").permissions.deny).toEqual(["mcp__db__drop"]);
  });

  it.each(WITH_SERVERS.flatMap(({ id }) => ["includeTools", "excludeTools"].map((field) => [id, field])))(
    "reaches %s from %s, or the server is left out and reported",
    async (id, field) => {
      const { outputs, losses } = await emitted([id], { "mcps/db.yaml": `command: db-server\n${field}: [named]\n` });
      const written = JSON.stringify(outputs.map(({ value, content }) => value ?? content));
      if (written.includes("db-server")) expect(written).toMatch(/"named"|db(?:__|:)named/);
      else expect(losses).toEqual([expect.stringMatching(new RegExp(`^AGF201 ${id} mcp\\..*${field}`))]);
    },
  );

  it("switches the server off for a tool that shares the file and cannot take the list", async () => {
    const spec = "command: db\nincludeTools: [read, drop]\nexcludeTools: [drop]\n";
    const { entries } = await emitted(["claude", "copilot"], { "mcps/db.yaml": spec });
    expect(entries(".mcp.json")["mcpServers.db"].tools).toEqual(["read"]);
    expect(entries(".claude/settings.json").disabledMcpjsonServers).toEqual(["db"]);
  });

  it("in the settings adds to the lists in the server's entry", async () => {
    const lists = { includeTools: ["read", "wipe", "drop"], excludeTools: ["wipe"] };
    const p = project({ ".gemini/settings.json": excluding(["mcp_db_drop"], lists) });
    await adopt(p, { target: "gemini,qwen" });
    expect(p.json(".qwen/settings.json")).toEqual(db({ ...lists, excludeTools: ["wipe", "drop"] }));
    expect(p.json(".gemini/settings.json").tools).toEqual({ exclude: ["mcp_db_drop"] });
  });

  it("leaves a tool that had the whole server with all of it", async () => {
    const p = project({ ".mcp.json": json(db()), ".gemini/settings.json": json(db({ includeTools: ["read"] })) });
    await adopt(p, { target: "claude,gemini,codex" });
    expect(p.json(".mcp.json")).toEqual(db());
    expect(p.read(".codex/config.toml")).toContain('enabled_tools = ["read"]');
  });

  it("stays when another tool's version is preferred", async () => {
    const p = project({ ".mcp.json": json(db()), ".gemini/settings.json": json(db({ excludeTools: ["drop"] })) });
    await adopt(p, { prefer: "claude" });
    expect(p.json(".gemini/settings.json").mcpServers.db.excludeTools).toEqual(["drop"]);
  });

  it("that was added to another compiler's output is kept", async () => {
    const p = project({
      "rulesync.jsonc": json({ targets: ["qwencode"], features: ["mcp"] }),
      ".rulesync/mcp.json": json(db()),
      ".qwen/settings.json": json(db({ excludeTools: ["drop"] })),
    });
    await adopt(p);
    expect(p.json(".qwen/settings.json").mcpServers.db.excludeTools).toEqual(["drop"]);
  });
});

describe.each([
  ["claude", { ".mcp.json": json(db()), ".claude/settings.json": json({ disabledMcpjsonServers: ["db"] }) }],
  ["claude", { ".mcp.json": json(db()), ".claude/settings.json": json({ deniedMcpServers: [{ serverName: "db" }] }) }],
  ...[{ deniedMcpServers: [{ serverCommand: ["db"] }] }, { allowedMcpServers: [{ serverName: "other" }] }].map(
    (settings) => ["claude", { ".mcp.json": json(db()), ".claude/settings.json": json(settings) }],
  ),
  [
    "claude",
    {
      ".mcp.json": json({ mcpServers: { db: { type: "http", url: "https://db.test/mcp" } } }),
      ".claude/settings.json": json({ deniedMcpServers: [{ serverUrl: "https://db.test/*" }] }),
    },
  ],
  ["copilot", { ".mcp.json": json(db()), ".github/copilot/settings.json": json({ disabledMcpServers: ["db"] }) }],
  ["gemini", { ".gemini/settings.json": json({ ...db(), mcp: { excluded: ["db"] } }) }],
  ["qwen", { ".qwen/settings.json": json({ ...db(), mcp: { allowed: ["other"] } }) }],
  ["amp", { ".amp/settings.json": amp(["mcp__db__*"]) }],
  ["amp", { ".amp/settings.json": amp(["*"]) }],
  ["gemini", { ".gemini/settings.json": excluding(["mcp_db_*"]) }],
  ["qwen", { ".qwen/settings.json": excluding(["mcp__db"]) }],
  ["opencode", { "opencode.json": json({ mcp: { db: { type: "local", command: ["db"] } }, tools: { "db*": false } }) }],
])("a server that the settings of %s switch off", (id, files) => {
  it("is not adopted, and the plan says why", async () => {
    const p = project({ "AGENTS.md": "Hi.\n", ...files });
    const { left } = await adopt(p, { target: `${id},codex` });
    expect(left).toContainEqual(
      expect.objectContaining({ entry: "db", reason: expect.stringMatching(/switched off/) }),
    );
    expect(specsOf(p)["mcps/db.yaml"]).toBeUndefined();
  });

  it("goes to no other tool with --from", async () => {
    const p = project(files);
    await compile({ cwd: p.root, from: id, target: "codex" });
    expect(p.has(".codex/config.toml")).toBe(false);
  });
});

describe("an OAuth client", () => {
  const spec =
    "url: https://a.test/mcp\noauth: {clientId: abc, clientSecret: '${S}', scopes: [r, w], callbackPort: 81}\n";
  const redirectUri = "http://localhost:81/oauth/callback";

  it.each([
    ["claude", { oauth: { clientId: "abc", scopes: "r w", callbackPort: 81 } }, ["oauth-keys"]],
    ["codex", { oauth: { client_id: "abc", callback_port: 81 }, scopes: ["r", "w"] }, ["oauth-variables"]],
    ["copilot", { oauthClientId: "abc", oauthScopes: ["r", "w"], auth: { redirectPort: 81 } }, ["oauth-keys"]],
    ["cursor", { auth: { CLIENT_ID: "abc", CLIENT_SECRET: "${env:S}", scopes: ["r", "w"] } }, ["oauth-keys"]],
    ["gemini", { oauth: { clientId: "abc", clientSecret: "${S}", scopes: ["r", "w"], redirectUri } }, []],
    ["opencode", { oauth: { clientId: "abc", clientSecret: "{env:S}", scope: "r w", callbackPort: 81 } }, []],
  ])("is written for %s, and read back", async (id, native, lost) => {
    const { outputs, losses, root } = await emitted([id], { "mcps/chat.yaml": spec });
    const entry = outputs.find(({ at }) => at?.at(-1) === "chat");
    expect(entry.value).toMatchObject(native);
    expect(losses).toEqual(lost.map((trait) => `AGF202 ${id} mcp.${trait}`));

    await compile({ cwd: root });
    const p = project({ [entry.path]: readFileSync(join(root, entry.path)) });
    await adopt(p, { target: `${id},qwen` });
    expect(p.json(".qwen/settings.json").mcpServers.chat.oauth).toMatchObject({ clientId: "abc", scopes: ["r", "w"] });
  });

  it("gets its port as a number, also if the source quotes it", async () => {
    const { outputs } = await emitted(["codex"], { "mcps/chat.yaml": spec.replace("81", '"81"') });
    expect(outputs.find(({ at }) => at?.at(-1) === "chat").value.oauth.callback_port).toBe(81);
  });

  it("is reported for a tool that takes none", async () => {
    expect((await emitted(["trae"], { "mcps/chat.yaml": spec })).losses).toEqual(["AGF202 trae mcp.oauth"]);
  });
});

it("adopts a rulesync server beside the Codex entry that has its `headers`", async () => {
  const p = project({
    ".rulesync/mcp.json": json({ mcpServers: { docs: { url: "https://a.test/mcp", headers: { "X-Team": "blue" } } } }),
    ".codex/config.toml": '[mcp_servers.docs]\nurl = "https://a.test/mcp"\nheaders = { X-Team = "blue" }\n',
  });
  await adopt(p);
  expect(p.read(".codex/config.toml")).toMatch(/http_headers[^X]*X-Team = "blue"/);
});
