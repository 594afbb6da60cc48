/** The local layer's hooks and servers, which the tools keep as entries of files that the team writes to as well. */
import { describe, expect, test } from "vitest";
import { TARGET_IDS } from "../../capabilities/ids.ts";
import { FIVE, project, source } from "../support/project.ts";
import { local, problems, team } from "./support.ts";

const SHARED = {
  "mcps/db.yaml": "command: db\nargs: [team]\n",
  "mcps/wiki.yaml": "command: wiki\n",
  "hooks/check.yaml": "event: Stop\ncommand: team-check\n",
  "hooks/format.yaml": "event: Stop\ncommand: team-format\n",
};
const MINE = local({
  "mcps/db.yaml": "args: [my-db]\n",
  "mcps/wiki.yaml": "disabled: true\n",
  "mcps/notes.yaml": "command: my-notes\n",
  "hooks/check.yaml": "command: my-check\n",
  "hooks/format.yaml": "disabled: true\n",
});
const IGNORED = "gitignore: { enabled: true }\n";
const status = (app) => app.git("status", "--porcelain", "--untracked-files=all");
const GEMINI = ".gemini/settings.json";
const staged = (app) => {
  app.git("add", "-A");
  return app.git("diff", "--cached").match(/\bmy-\w+/g);
};
const outputs = (app) =>
  Object.fromEntries(Object.entries(app.tree()).filter(([path]) => !/\.history|\.sync-state|\.cache/.test(path)));

/** For each of the tools' files that has any: the commands and arguments above that it holds. */
function wordsIn(app) {
  const files = Object.entries(outputs(app)).filter(([path]) => !/^\.(?:agnostic-ai|agents)\//.test(path));
  const found = files.map(([path, text]) => [
    path,
    [...new Set(text.match(/\b(?:team|my)-\w+|"(?:team|wiki)"/g))].sort(),
  ]);
  return Object.fromEntries(found.filter(([, words]) => words.length > 0));
}

describe("where the team commits its files", () => {
  test("a shared server is turned off for the tools that have a personal list, and the rest is reported", () => {
    const app = team(FIVE, SHARED).write(local({ "mcps/wiki.yaml": "disabled: true\n" }));
    expect([problems(app.agf("compile", "--json")), status(app)]).toEqual([
      ["codex", "cursor", "gemini"].map((id) => `AGF202 ${id} mcp.override`),
      "",
    ]);
    expect([app.json(".claude/settings.local.json"), app.json(".github/copilot/settings.local.json")]).toEqual([
      { disabledMcpjsonServers: ["wiki"] },
      { disabledMcpServers: ["wiki"] },
    ]);
  });

  test("a changed hook does not run beside the team's", () => {
    const app = team(FIVE, SHARED);
    const before = wordsIn(app);
    app.write(local({ "hooks/check.yaml": "command: my-check\n" }));
    expect([problems(app.agf("compile", "--json")), wordsIn(app), status(app)]).toEqual([
      FIVE.map((id) => `AGF202 ${id} hook.override`),
      before,
      "",
    ]);
  });

  test("personal subagents and hooks know the team's servers", () => {
    const app = team(["claude", "copilot"], { "mcps/db.yaml": "command: db\nagent-only: true\n" }).write(
      local({
        "agents/dba.md": "---\ndescription: Queries\nmcpServers: [db, notes]\n---\nQuery.\n",
        "mcps/notes.yaml": "command: notes\nagent-only: true\ntarget: claude\n",
        "hooks/log.yaml": "event: PreToolUse\ncommand: log\n",
      }),
    );
    expect(problems(app.agf("compile", "--json")).filter((line) => line.includes("claude"))).toEqual([]);
    expect(/^mcpServers:\n(?: .*\n)*/m.exec(app.read(".claude/agents/dba.md"))[0]).toBe(
      "mcpServers:\n  - db:\n      command: db\n  - notes:\n      command: notes\n",
    );
    expect(app.json(".agents/agf.local/copilot.json").servers).toEqual(["db"]);
  });
});

describe("where the team keeps its files out of git", () => {
  test("each tool gets the merged hooks and servers in place of the team's", () => {
    const app = team(FIVE, SHARED, IGNORED);
    const [before, check] = [outputs(app), app.agf("compile", "--check", "--json")];
    expect([problems(app.write(MINE).agf("compile", "--json")), status(app)]).toEqual([[], ""]);
    const servers = ["my-db", "my-notes"];
    expect(wordsIn(app)).toEqual({
      ".mcp.json": servers,
      ".claude/settings.local.json": ["my-check"],
      ".codex/config.toml": servers,
      ".codex/hooks.json": ["my-check"],
      ".cursor/mcp.json": servers,
      ".cursor/hooks.json": ["my-check"],
      ".gemini/settings.json": ["my-check", ...servers],
      ".github/hooks/agnostic-ai.local.json": ["my-check"],
    });
    const again = app.agf("compile", "--json");
    expect([again.json().writes, problems(again), app.agf("compile", "--check").code]).toEqual([[], [], check.code]);

    const fresh = project({ ...source(FIVE, SHARED, IGNORED), ...MINE });
    fresh.git("init", "-q");
    fresh.agf("compile");
    expect(outputs(fresh)).toEqual(outputs(app));

    app.remove(".agnostic-ai/local");
    expect([problems(app.agf("compile", "--json")), outputs(app), status(app)]).toEqual([[], before, ""]);
  });

  test("one ignored file is enough for the tools that read it, and the user's own entries stay", () => {
    const own = '{\n  "mcpServers": {\n    "own": { "command": "own" }\n  }\n}\n';
    const app = team(["claude", "codex"], SHARED, "", { ".gitignore": ".mcp.json\n", ".mcp.json": own });
    const before = outputs(app);
    app.write(local({ "mcps/db.yaml": "args: [my-db]\n", "mcps/notes.yaml": "command: my-notes\n" }));
    expect([problems(app.agf("compile", "--json")), status(app)]).toEqual([
      ["AGF202 codex mcp.personal", "AGF202 codex mcp.override"],
      "",
    ]);
    expect(app.json(".mcp.json").mcpServers).toEqual({
      own: { command: "own" },
      db: { command: "db", args: ["my-db"] },
      wiki: { command: "wiki" },
      notes: { command: "my-notes" },
    });
    app.remove(".agnostic-ai/local");
    app.agf("compile");
    expect(outputs(app)).toEqual(before);
  });

  test("nothing personal reaches git through adopt, eject, or a team that starts to commit the files", () => {
    for (const run of [
      (app) => app.agf("adopt", "--apply"),
      (app) => app.agf("eject"),
      (app) => app.write(source(FIVE)).agf("compile"),
    ]) {
      const app = team(FIVE, SHARED, IGNORED).write(MINE);
      app.agf("compile");
      expect([run(app).code, staged(app)]).toEqual([0, null]);
    }
  });

  test.each([
    ["-t", (app) => app.agf("compile", "-t", "claude")],
    ["a local `targets`", (app) => app.write({ "agnostic-ai.local.yaml": "targets: [claude]\n" }).agf("compile")],
    ["a hand edit", (app) => app.write({ [GEMINI]: app.read(GEMINI).replace("my-notes", "my-own") }).agf("compile")],
    ["`sync.unmanaged`", (app) => app.write(source(FIVE, {}, `sync: { unmanaged: [${GEMINI}] }\n`)).agf("compile")],
  ])("a file that the team starts to commit stays hidden while %s keeps personal entries in it", (_, run) => {
    const app = team(FIVE, SHARED, IGNORED).write(MINE);
    app.agf("compile");
    app.write(source(FIVE));
    expect([run(app).code, staged(app), app.agf("compile").code, staged(app)]).toEqual([0, null, 0, null]);
  });

  test("personal entries are known again after the state file is lost", () => {
    const app = team(FIVE, SHARED, IGNORED).write(MINE);
    app.agf("compile");
    app.remove(".agnostic-ai/.sync-state");
    app.agf("compile");
    expect([app.write(source(FIVE)).agf("compile").code, staged(app)]).toEqual([0, null]);
  });

  test("git sees a file of the team once a compile has taken the personal entries out", () => {
    const app = team(FIVE, SHARED, IGNORED).write(MINE);
    app.agf("compile");
    app.write(source(FIVE)).agf("compile", "-t", "claude");
    app.agf("compile");
    expect([staged(app), app.git("ls-files", GEMINI), app.agf("compile", "--check", "--staged").code]).toEqual([
      null,
      `${GEMINI}\n`,
      0,
    ]);
  });

  test("the git hook stops a personal file that was added by force, and a compile takes it out", () => {
    const app = team(["claude"], { "AGNOSTIC_AI.md": "Ours.\n" }, "", { ".gitignore": ".mcp.json\n" });
    app.write(local({ "mcps/notes.yaml": "command: my-notes\n" })).agf("compile");
    const check = () => problems(app.agf("compile", "--check", "--staged", "--json"));
    expect(check()).toEqual([]);
    app.git("add", "-f", ".mcp.json");
    expect(check()).toEqual(["AGF021 .mcp.json:1"]);
    expect([app.agf("compile").code, check()]).toEqual([0, ["AGF021 .mcp.json:1"]]);
    expect([staged(app), check()]).toEqual([null, []]);
  });

  test("with every target on, git sees no change, and removing the layer leaves no trace", () => {
    const app = team(TARGET_IDS, SHARED, IGNORED);
    const before = outputs(app);
    app.write({ ...MINE, ...local({ "settings/mine.yaml": "permissions: { deny: ['Bash(curl *)'] }\n" }) });
    expect([app.agf("compile").code, status(app), app.agf("compile", "--json").json().writes]).toEqual([0, "", []]);
    app.remove(".agnostic-ai/local");
    expect([app.agf("compile").code, outputs(app)]).toEqual([0, before]);
  });
});

describe("what is personal stays out of git", () => {
  const SERVER = local({ "mcps/notes.yaml": "command: my-notes\n" });

  test.each([[["doctor", "--fix", "--backup"]], [["undo", "--force"]]])("when %j backs it up", (command) => {
    const app = team(["claude"], SHARED);
    app.write(local({ "AGNOSTIC_AI.md": "Use my-words.\n" })).agf("compile");
    app.write({ "CLAUDE.local.md": "Use my-edit.\n" });
    expect(app.agf(...command).code).toBe(0);
    expect([app.read(".agnostic-ai/.history/backups/CLAUDE.local.md.bak"), staged(app)]).toEqual([
      "Use my-edit.\n",
      null,
    ]);
  });

  test("when undo would bring it back to a file that the team now shares", () => {
    const app = team(["claude"], SHARED, "", { ".gitignore": ".mcp.json\n" });
    app.write(SERVER).agf("compile");
    app.write({ ".gitignore": "" }).agf("compile");
    app.git("add", "-A");
    app.git("commit", "-qm", "Share the servers");
    const { code, json } = app.agf("undo", "--json");
    expect([code, json().diagnostics, staged(app)]).toMatchObject([1, [{ code: "AGF021", path: ".mcp.json" }], null]);
    expect([app.agf("undo", "--force").code, app.read(".mcp.json").includes("my-notes")]).toEqual([0, true]);
  });

  test("and undo brings a personal file back with the line that hides it", () => {
    const app = team(["claude"], SHARED);
    app.write(local({ "AGNOSTIC_AI.md": "Use my-words.\n" })).agf("compile");
    app.remove(".agnostic-ai/local");
    app.agf("compile");
    expect([app.agf("undo").code, app.has("CLAUDE.local.md"), staged(app)]).toEqual([0, true, null]);
  });
});
