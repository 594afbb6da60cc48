import { describe, expect, it } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { adopt, errorsOf, hooks, json, page, plan, specsOf } from "../adopt/support.ts";
import { emitted } from "../support/emitted.ts";
import { project, source } from "../support/project.ts";

/** No pattern could tell this from a setting. */
const SECRET = "swordfish";
const TOKEN = `ghp_${"aB3dE5gH7jK9".repeat(3)}`;

const servers = (server) => json({ mcpServers: { db: { command: "db", ...server }, docs: { command: "docs" } } });
const filesWith = (p, text) =>
  Object.entries<string>(p.tree()).flatMap(([path, content]) => (content.includes(text) ? path : []));

function committed(files) {
  const p = project(files);
  p.git("init", "-q");
  p.git("add", "-A");
  p.git("commit", "-qm", "Start");
  return p;
}

describe("a value that could be a secret", () => {
  const files = { ".mcp.json": servers({ env: { UNLOCK: SECRET } }) };

  it.each([
    ["outside a repository", () => project(files)],
    ["in an untracked file", () => committed({ "README.md": "Hi.\n" }).write(files)],
    ["in an uncommitted edit", () => committed({ ".mcp.json": servers({}) }).write(files)],
  ])("stays behind %s, and travels as a variable", async (_, make) => {
    const p = make();
    const { diagnostics } = await adopt(p, { target: "claude,cursor" });
    expect(diagnostics.map(({ code }) => code)).toContain("AGF042");
    expect(filesWith(p, SECRET).filter((path) => !path.includes(".history"))).toEqual([".mcp.json"]);
    p.write({ ".mcp.json": p.read(".mcp.json").replace(SECRET, "${UNLOCK}") });
    await adopt(p);
    expect(p.json(".cursor/mcp.json").mcpServers.db.env).toEqual({ UNLOCK: "${env:UNLOCK}" });
  });

  it("travels once the team has committed it", async () => {
    const p = committed(files);
    await adopt(p, { target: "claude,cursor" });
    expect(specsOf(p)["mcps/db.yaml"]).toContain(SECRET);
  });

  it.each([
    [".claude/settings.json", json({ hooks: hooks("Stop", `UNLOCK=${SECRET} ./done.sh`) })],
    [".claude/agents/a.md", page(`name: a\ndescription: A\nmcpServers:\n  - db: {command: db, env: {X: ${SECRET}}}`)],
    [".rulesync/mcp.json", servers({ env: { UNLOCK: SECRET } })],
    [".ruler/ruler.toml", `[mcp_servers.db]\ncommand = "db"\nenv = { UNLOCK = "${SECRET}" }\n`],
  ])("stays in an uncommitted %s", async (path, text) => {
    const p = project({ "CLAUDE.md": "Hi.\n", [path]: text });
    const { diagnostics } = await adopt(p);
    expect(diagnostics.map(({ code }) => code)).toContain("AGF042");
    expect(filesWith(p, SECRET).filter((other) => !other.includes(".history"))).toEqual([path]);
  });

  it.each([
    [".codex/config.toml", `[mcp_servers.a]\n# env = { DB_PASS = "${SECRET}" }\ncommand = "a"\n`],
    [".codex/config.toml", `[mcp_servers.a]\n# args = ["--key", "${SECRET}"]\ncommand = "a"\n`],
    [".gemini/settings.json", `{"mcpServers": {"a": {\n// "UNLOCK": "${SECRET}",\n"command": "a"}}}`],
    [".ruler/ruler.toml", `[mcp_servers.a]\n# DB_PASS = "${SECRET}"\ncommand = "a"\n`],
    [".claude/agents/a.md", page(`name: a\n# DB_PASS: ${SECRET}\ndescription: A`)],
  ])("stays in %s when it is commented out", async (path, text) => {
    const p = project({ "CLAUDE.md": "Hi.\n", [path]: text });
    await adopt(p);
    expect(filesWith(p, SECRET).filter((other) => !other.includes(".history"))).toEqual([path]);
  });

  it("stays in an uncommitted allow rule, which the plan lists without it", async () => {
    const allow = [`Bash(PGPASSWORD=${SECRET} psql:*)`, "Bash(ls:*)"];
    const { left } = await plan(project({ ".claude/settings.json": json({ permissions: { allow } }) }));
    expect(left.map(({ entry }) => entry)).toEqual(["allow Bash(PGPASSWORD=********* psql *)"]);
  });

  it("keeps working in a tool that also reads another tool's server of that name", async () => {
    const own = servers({ env: { UNLOCK: SECRET } });
    const p = project({ ".mcp.json": servers({}), ".qwen/settings.json": own });
    await adopt(p);
    expect(p.json(".qwen/settings.json")).toEqual(JSON.parse(own));
  });

  it("does not travel with --from", async () => {
    const p = project(files);
    await compile({ cwd: p.root, from: "claude", target: "cursor" });
    expect(Object.keys(p.json(".cursor/mcp.json").mcpServers)).toEqual(["docs"]);
  });

  it.each([
    [".mcp.json", "mcps/db.yaml", "command: db\nenv: {UNLOCK: '${UNLOCK}'}\n"],
    [".claude/settings.json", "overlays/claude.settings.json", json({ env: { UNLOCK: "${UNLOCK}" } })],
    [".claude/more.json", "overlays/claude/more.json", json({ env: { UNLOCK: "${UNLOCK}" } })],
  ])("is neither carried back from %s nor printed", async (output, spec, text) => {
    const p = project(source(["claude"], { [spec]: text }));
    await compile({ cwd: p.root });
    p.write({ [output]: p.read(output).replace("${UNLOCK}", SECRET) });
    expect(errorsOf(await plan(p))).toContain(`AGF040 ${output}`);
    for (const args of [["compile"], ["compile", "--json"], ["compile", "--check", "--diff"], ["adopt"]]) {
      const { stdout, stderr } = p.agf(...args);
      expect(stdout + stderr).toContain(output);
      expect(stdout + stderr).not.toContain(SECRET);
    }
  });

  it("is not printed with the permission rule that holds it", () => {
    const rule = `Bash(PGPASSWORD=${SECRET} psql:*)`;
    const p = project(source(["claude", "gemini"], { "settings/a.yaml": `permissions: {allow: ["${rule}"]}\n` }));
    for (const args of [["compile"], ["compile", "--verbose"], ["compile", "--json"]]) {
      const { stdout, stderr } = p.agf(...args);
      expect(stdout + stderr).toContain("PGPASSWORD=");
      expect(stdout + stderr).not.toContain(SECRET);
    }
  });

  it.each([{}, { ".mcp.json": servers({ env: { UNLOCK: "${UNLOCK}" } }) }])(
    "is not switched off in a tool that would also read another compiler's server of that name",
    async (generated) => {
      const own = servers({ env: { UNLOCK: SECRET } });
      const p = committed({
        "rulesync.jsonc": json({ targets: ["claudecode", "qwencode"], features: ["mcp"] }),
        ".rulesync/mcp.json": servers({ env: { UNLOCK: "${UNLOCK}" } }),
        ...generated,
      }).write({ ".qwen/settings.json": own });
      await adopt(p);
      expect(p.json(".qwen/settings.json")).toEqual(JSON.parse(own));
      if (".mcp.json" in generated) expect(p.json(".mcp.json").mcpServers.db.env).toEqual({ UNLOCK: "${UNLOCK}" });
    },
  );

  it("keeps its tool out of another compiler's server of that name", async () => {
    const p = committed({
      "rulesync.jsonc": json({ targets: ["claudecode", "cursor"], features: ["mcp"] }),
      ".rulesync/mcp.json": servers({ env: { UNLOCK: "${UNLOCK}" } }),
    }).write(files);
    await adopt(p);
    expect(p.json(".mcp.json").mcpServers.db.env.UNLOCK).toBe(SECRET);
    expect(p.json(".cursor/mcp.json").mcpServers.db.env.UNLOCK).toBe("${env:UNLOCK}");
  });
});

describe("a literal credential in the source", () => {
  it.each([
    ["mcps/db.yaml", "command: db\nenv: {DB_PASS: hunter2}\n"],
    ["hooks/done.yaml", `event: Stop\ncommand: notify ${TOKEN}\n`],
    ["rules/a.md", `Use ${TOKEN}.\n`],
    ["AGNOSTIC_AI.md", `Use ${TOKEN}.\n`],
    ["skills/a/key.txt", TOKEN],
    ["settings/a.yaml", "x-claude: {env: {DB_PASS: hunter2}}\n"],
    ["overlays/claude.settings.json", json({ env: { DB_PASS: "hunter2" } })],
  ])("is reported in %s", async (path, text) => {
    const { problems } = await emitted(["claude"], { "skills/a/SKILL.md": page("description: A"), [path]: text });
    expect(problems).toEqual([expect.stringContaining(`AGF504 ${path}:`)]);
  });

  it("is reported however long it is", async () => {
    const long = TOKEN + "aB3".repeat(30_000);
    const { problems } = await emitted(["claude"], { "rules/a.md": `Use ${TOKEN} or ${long}.\n` });
    expect(problems).toEqual(Array(2).fill(expect.stringContaining("AGF504 rules/a.md:")));
  });

  it.each([
    ["the local layer", "local/mcps/db.yaml", {}],
    ["an output that git ignores", "mcps/db.yaml", { ".gitignore": ".mcp.json\n" }],
  ])("is fine in %s", async (_, path, more) => {
    const { problems } = await emitted(
      ["claude"],
      { [path]: `command: db\nenv: {T: ${TOKEN}}\n` },
      { more, git: true },
    );
    expect(problems).toEqual([]);
  });
});
