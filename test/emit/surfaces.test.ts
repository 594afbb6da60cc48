/** What a compile writes and reports for VS Code. test/vscode has the same against the real editor. */
import { describe, expect, test } from "vitest";
import { page, yaml } from "../clients/claims/area.ts";
import { FIVE, project, source } from "../support/project.ts";

const SETTINGS = ".vscode/settings.json";
const SERVERS = ".vscode/mcp.json";
const RULES = "chat.instructionsFilesLocations";
const BOTH = ["claude", "copilot"];

const RULE = { "rules/typed.md": page({ globs: ["src/**"] }, "No any.") };
const AGENT = { "agents/reviewer.md": page({ description: "Reviews." }, "Review.") };
const FOLDER_RULE = { "rules/api.md": page({ scope: "api" }, "Check input.") };
const SERVER = { "mcps/db.yaml": yaml({ command: "db", env: { URL: "${URL}" } }) };
const PRIVATE_SERVER = { "mcps/own.yaml": yaml({ command: "own", targets: ["claude"] }) };

function repository(targets, specs, files = {}, config = "") {
  const app = project({ ...source(targets, specs, config), "api/a.txt": "", ...files });
  app.git("init", "-q");
  return app;
}

/** Compiles, and returns the diagnostics that name VS Code. */
function compile(app) {
  const { code, stdout, json } = app.agf("compile", "--json");
  expect(code, stdout).toBe(0);
  return json()
    .diagnostics.filter(({ message }) => message.includes("VS Code"))
    .map(({ code, message }) => `${code} ${message}`);
}

test.each([
  ["Copilot alone", ["copilot"], { ...RULE, ...AGENT, ...FOLDER_RULE }, ""],
  ["Claude Code alone", ["claude"], { ...RULE, ...AGENT, ...SERVER }, ""],
  ["only text and a plain server", FIVE, { "AGNOSTIC_AI.md": "Hi.\n", "mcps/a.yaml": "command: a\n" }, ""],
  ["a team that does not use it", BOTH, { ...RULE, ...SERVER }, "outputs: { copilot: { surfaces: [] } }\n"],
])("nothing is written or said for %s", (_, targets, specs, config) => {
  const app = repository(targets, specs, {}, config);
  expect(compile(app)).toEqual([]);
  expect(app.has(".vscode")).toBe(false);
});

describe("the settings", () => {
  test("go beside the user's, and leave with their last reason", () => {
    const own = `{\n\t// Ours\n\t"editor.tabSize": 2,\n\t"${RULES}": { "docs": true },\n}\n`;
    const app = repository(BOTH, { ...RULE, ...AGENT }, { [SETTINGS]: own });
    expect(compile(app)).toEqual([]);
    expect(app.read(SETTINGS)).toMatch(/\/\/ Ours.*"docs": true.*"\.claude\/rules": false.*"\.claude\/agents": false/s);
    app.remove(".agnostic-ai/rules");
    compile(app);
    expect(app.read(SETTINGS)).not.toContain(".claude/rules");
    app.write({ "agnostic-ai.yaml": "targets: [claude]\n" });
    compile(app);
    expect(app.read(SETTINGS)).toBe(own);
  });

  test("keep each hand-written file of the team's on, also one that comes later", () => {
    const files = { ".gitignore": "mine.md\n", ".claude/rules/mine.md": "Mine.\n" };
    const app = repository(BOTH, { ...RULE, "rules/old.md": page({ globs: ["*.js"] }, "Old.") }, files);
    compile(app);
    app.write({ ".claude/rules/team/a.md": "Team.\n" });
    compile(app);
    app.remove(".agnostic-ai/rules/old.md");
    compile(app);
    expect(app.json(SETTINGS)).toEqual({ [RULES]: { ".claude/rules": false, ".claude/rules/team/a.md": true } });
    expect(app.agf("compile", "--check").code).toBe(0);
  });

  test("do not name a file that adopt has moved", () => {
    const app = project({ ".claude/rules/web/style.md": page({ paths: ["web/**"] }, "Style.") });
    expect(app.agf("adopt", "--move", "--apply", "-t", `${BOTH}`).code).toBe(0);
    expect(app.json(SETTINGS)).toEqual({ [RULES]: { ".claude/rules": false } });
    expect(app.agf("compile", "--check").code).toBe(0);
  });

  test("hide Claude Code's own instruction file", () => {
    const app = repository(FIVE, { "AGNOSTIC_AI.md": "All.\n\n::target codex cursor copilot\nSome.\n::end\n" });
    compile(app);
    expect(app.has(".claude/CLAUDE.md")).toBe(true);
    expect(app.json(SETTINGS)).toEqual({ "chat.useClaudeMdFile": false });
  });

  test("stay in git where the other outputs do not", () => {
    const app = repository(BOTH, { ...RULE, ...SERVER }, {}, "gitignore: { enabled: true }\n");
    compile(app);
    expect(compile(app)).toEqual([]);
    expect(app.git("status", "--porcelain", "-uall", ".vscode")).toBe(`?? ${SETTINGS}\n`);
  });

  test.each([
    ["your own value", { [SETTINGS]: JSON.stringify({ [RULES]: { ".claude/rules": true } }) }, ""],
    ["your own value", { [SETTINGS]: JSON.stringify({ [RULES]: ["docs"] }) }, ""],
    ["git ignores", { ".gitignore": ".vscode/\n" }, ""],
    ["sync.unmanaged", {}, "sync: { unmanaged: [.vscode/] }\n"],
  ])("are left alone, and the effect is reported: %s", (reason, files, config) => {
    const specs = { ...RULE, "rules/own.md": page({ targets: ["claude"] }, "Own.") };
    const app = repository(BOTH, specs, files, config);
    const found = compile(app).sort();
    expect(found).toEqual([expect.stringMatching(/^AGF207.*typed/), expect.stringMatching(/^AGF208.*own\)/)]);
    expect(found[0]).toContain(reason);
    expect(app.tree()[SETTINGS]).toBe(files[SETTINGS]);
  });

  test("are written in a tracked file that an ignore rule matches", () => {
    const app = repository(BOTH, RULE, { ".gitignore": ".vscode/\n", [SETTINGS]: "{}\n" });
    app.git("add", "-f", SETTINGS);
    expect(compile(app)).toEqual([]);
    expect(app.json(SETTINGS)).toEqual({ [RULES]: { ".claude/rules": false } });
  });
});

describe("a server", () => {
  test("gets an entry only if VS Code would misread it, or must not start it", () => {
    const more = {
      "mcps/plain.yaml": "command: plain\n",
      "mcps/few.yaml": yaml({ command: "a", includeTools: ["b"] }),
    };
    const app = repository(BOTH, { ...SERVER, ...PRIVATE_SERVER, ...more });
    expect(compile(app)).toEqual([expect.stringMatching(/^AGF201.*cannot limit a server.*few/)]);
    const standIn = { command: "true" };
    expect(app.json(SERVERS).servers).toEqual({
      db: { command: "db", env: { URL: "${env:URL}" } },
      few: standIn,
      own: standIn,
    });
  });

  test("that the user has written there stays, and agf's own follows the source", () => {
    const own = { command: "mine" };
    const specs = { ...SERVER, "mcps/mine.yaml": SERVER["mcps/db.yaml"] };
    const app = repository(BOTH, specs, { [SERVERS]: JSON.stringify({ servers: { mine: own } }) });
    compile(app);
    app.write({ ".agnostic-ai/mcps/db.yaml": yaml({ command: "db2", cwd: "api" }) });
    compile(app);
    expect(app.json(SERVERS).servers).toEqual({ mine: own, db: { command: "db2", cwd: "api" } });
  });
});

test("a hook on an event that VS Code lacks is reported", () => {
  const hook = (event) => yaml({ event, command: "./a.sh" });
  const app = repository(BOTH, { "hooks/ask.yaml": hook("PermissionRequest"), "hooks/stop.yaml": hook("Stop") });
  expect(compile(app)).toEqual([expect.stringMatching(/^AGF202.*this event.*1 hook: ask\)/)]);
});

describe("the files for VS Code", () => {
  const specs = { "AGNOSTIC_AI.md": "Hi.\n", ...FOLDER_RULE, ...SERVER, ...PRIVATE_SERVER };

  test("are no second copy to lint or to context", () => {
    const app = repository(FIVE, specs);
    compile(app);
    expect(app.read(".github/instructions/api.instructions.md")).toContain("excludeAgent: cloud-agent");
    expect(
      app
        .agf("lint", "--json")
        .json()
        .diagnostics.filter(({ gap }) => !gap),
    ).toEqual([]);
    const { stdout } = app.agf("context", "api/a.txt", "-t", "copilot");
    expect(stdout).toContain("api/AGENTS.md");
    expect(stdout).not.toContain("api.instructions.md");
  });

  test("add nothing to the source after eject and adopt", () => {
    const app = repository(FIVE, specs);
    compile(app);
    const before = app.json(SERVERS);
    expect(app.agf("eject").code).toBe(0);
    app.remove(".agnostic-ai");
    app.remove("agnostic-ai.yaml");
    const { code, stdout, stderr } = app.agf("adopt", "--move", "--apply");
    expect(code, stdout + stderr).toBe(0);
    expect(["db", "own"].filter((name) => app.has(`.agnostic-ai/mcps/${name}.yaml`))).toEqual(["db"]);
    expect(app.read(".agnostic-ai/rules/api.md")).not.toContain("excludeAgent");
    expect(app.json(SERVERS)).toEqual(before);
  });
});

describe("with sources in place", () => {
  const inPlace = (files, config = "") => {
    const places = Object.keys(files).map((path) => path.replace(/^api\//, ""));
    const app = repository(BOTH, {}, files, `version: 2\nplaces: [${places}]\n${config}`);
    app.git("add", ".");
    return app;
  };
  const servers = (db) => ({ ".mcp.json": JSON.stringify({ mcpServers: { db: { command: "db", ...db } } }) });
  const hooks = { hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "./guard.sh" }] }] } };

  test("files that VS Code reads as they are need nothing", () => {
    const app = inPlace({ "AGENTS.md": "Hi.\n", ".claude/rules/a.md": "A.\n", ...servers({}) });
    expect(compile(app)).toEqual([]);
    expect(app.has(".vscode")).toBe(false);
  });

  test("a server with a secret is not copied", () => {
    const app = inPlace(servers({ env: { URL: "${URL}", API_TOKEN: `ghp_${"a1B2c3D4e".repeat(4)}` } }));
    expect(compile(app)).toEqual([expect.stringMatching(/^AGF202.*variables.*does not copy this spec/)]);
    expect(app.has(SERVERS)).toBe(false);
  });

  test("a hook in Claude Code's settings is reported", () => {
    const app = inPlace({ ".claude/settings.json": JSON.stringify(hooks) }, "share-hooks: true\n");
    expect(compile(app)).toEqual([expect.stringMatching(/^AGF202.*does not read `.claude.settings.json`.*1 hook/)]);
    const { stdout, stderr } = app.agf("compile");
    expect(stdout + stderr).toContain("1 restriction is not enforced in copilot");
  });

  test.each([
    [{ "GEMINI.md": "Hi.\n" }, /does not read `GEMINI.md`/],
    [{ "AGENTS.md": "@docs.md\n", "docs.md": "More.\n" }, /does not follow `@path`/],
  ])("instructions that VS Code misses are reported: %j", (files, message) => {
    const [place] = Object.keys(files);
    const app = repository(BOTH, {}, files, `version: 2\nplaces: [${place}]\n`);
    expect(compile(app)).toEqual([expect.stringMatching(message)]);
  });
});
