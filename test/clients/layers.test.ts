import { describe, expect, test } from "vitest";
import { SERVER_RECORDER } from "../../src/verify/session/recorders.ts";
import { CLIENT_PROBES } from "../../targets/probes.generated.ts";
import { home, local, team } from "../layers/support.ts";
import { count } from "../support/count.ts";
import { FIVE } from "../support/project.ts";
import { CLIENTS, OTHER_CLIENTS, runClient } from "./support.ts";

const counts = (text, canaries) => Object.fromEntries(canaries.map((canary) => [canary, count(text, canary)]));
const once = (canaries) => Object.fromEntries(canaries.map((canary) => [canary, 1]));

const ITEMS = {
  "AGNOSTIC_AI.md": "MY_TEXT\n",
  "rules/mine.md": "MY_RULE\n",
  "skills/notes/SKILL.md": "---\ndescription: MY_SKILL\n---\nNotes.\n",
  "agents/scout.md": "---\ndescription: MY_AGENT\n---\nScout.\n",
  "hooks/log.yaml": "event: PreToolUse\nmatcher: Bash\ncommand: .agnostic-ai/scripts/log.sh\n",
  "scripts/log.sh*": '#!/bin/sh\ngrep -q allowed && echo ran >> "$CLAUDE_PROJECT_DIR/hook.log"\nexit 0\n',
  "settings/mine.yaml": "permissions: { deny: ['Bash(mkdir *)'] }\n",
};
const SCRIPT = [{ shell: "touch allowed" }, { shell: "mkdir denied" }];
const effects = (app) => ({
  allowed: app.has("allowed"),
  denied: !app.has("denied"),
  hook: app.has("hook.log") ? app.read("hook.log") : "",
});

/** The client's own files come first, as they do for a user, and `compile --global` must add to them. */
function compilingInto(me, id, env, place = (path) => path) {
  const launch = (setting) => {
    const { home: own, ...rest } = CLIENT_PROBES[id].launch(setting);
    for (const [path, content] of Object.entries(own ?? {}))
      me.write({ [place(path)]: typeof content === "string" ? content : JSON.stringify(content) });
    expect(me.agf("compile", { env }).code).toBe(0);
    return { ...rest, home: {} };
  };
  return { ...CLIENT_PROBES[id], launch };
}

describe.each(CLIENTS)("%s", (id) => {
  test("gets the local layer beside the team's source, each part once", async () => {
    const app = team(FIVE, {
      "AGNOSTIC_AI.md": "TEAM_TEXT\n",
      "rules/style.md": "TEAM_RULE\n",
      "skills/ship/SKILL.md": "---\ndescription: TEAM_SKILL\n---\nShip.\n",
      "settings/team.yaml": "x-gemini: { context: { fileName: [GEMINI.md, GEMINI.local.md] } }\n",
    });
    app.write(local({ ...ITEMS, "rules/style.md": "::parent\n\nMY_ADDITION\n" }));
    expect([app.agf("compile").code, app.git("status", "--porcelain")]).toEqual([0, ""]);

    const run = await runClient(id, app, { script: SCRIPT });
    const canaries = ["TEAM_TEXT", "TEAM_RULE", "TEAM_SKILL", "MY_TEXT", "MY_RULE", "MY_ADDITION", "MY_SKILL"];
    expect(counts(run.first, canaries)).toEqual(once(canaries));
    expect(count(run.last, "MY_AGENT")).toBeGreaterThan(0);
    // The others have no personal file for these, which the compile reports.
    expect(effects(app)).toEqual({
      allowed: true,
      denied: id !== "gemini",
      hook: id === "claude" || id === "copilot" ? "ran\n" : "",
    });
  });

  test.each([
    ["commits", ""],
    ["ignores", "gitignore: { enabled: true }\n"],
  ])(
    "takes changes to the hooks and servers of a team that %s its files, or the compile says not",
    async (_, config) => {
      const server = (word) => JSON.stringify({ command: "node", args: ["server.cjs", word] });
      const hook = (word) =>
        `event: PreToolUse\nmatcher: Bash\ncommand: echo ${word} >> "$CLAUDE_PROJECT_DIR/hook.log"\n`;
      const shared = {
        "mcps/db.yaml": server("TEAM_DB"),
        "mcps/wiki.yaml": server("TEAM_WIKI"),
        "mcps/other.yaml": JSON.stringify({ command: "node", args: ["server.cjs", "OTHER"], "target-exclude": id }),
        "hooks/log.yaml": hook("team"),
      };
      const app = team(FIVE, shared, config, { "server.cjs": SERVER_RECORDER });
      const mine = {
        "mcps/db.yaml": server("MY_DB"),
        "mcps/wiki.yaml": "disabled: true",
        "hooks/log.yaml": hook("mine"),
      };
      expect([app.write(local(mine)).agf("compile").code, app.git("status", "--porcelain")]).toEqual([0, ""]);

      const calls = ["db", "wiki", "other"].map((mcp) => ({ mcp, tool: "ping" }));
      const run = await runClient(id, app, { script: [{ shell: "touch allowed" }, ...calls] });
      const answers = ["TEAM_DB", "MY_DB", "TEAM_WIKI", "OTHER"].filter((word) => run.last.includes(`${word}=`));
      const hasList = id === "claude" || id === "copilot";
      expect([answers, app.read("hook.log")]).toEqual(
        config ? [["MY_DB"], "mine\n"] : [hasList ? ["TEAM_DB"] : ["TEAM_DB", "TEAM_WIKI"], "team\n"],
      );
    },
  );

  const MOVED = {
    claude: { variable: "CLAUDE_CONFIG_DIR", folder: /^\.claude\// },
    codex: { variable: "CODEX_HOME", folder: /^\.codex\// },
    gemini: { variable: "GEMINI_CLI_HOME", folder: /^/ },
    copilot: { variable: "COPILOT_HOME", folder: /^\.copilot\// },
  }[id];

  test.each(["its usual folder", "the folder that its variable names"])("gets the home source in %s", async (where) => {
    const me = home(FIVE, { ...ITEMS, "settings/paths.yaml": "permissions: { deny: ['Edit(/locked/**)'] }\n" });
    const { app } = me;
    app.write({ "locked/.keep": "", "open/locked/.keep": "" });
    me.write({ "server.cjs": SERVER_RECORDER });
    me.write({
      ".agnostic-ai/mcps/db.yaml": JSON.stringify({
        command: "node",
        args: [`${app.home}/server.cjs`, "PONG"],
      }),
    });
    const isMoved = where.includes("variable");
    const env = { HOME: app.home, ...(isMoved && { [MOVED.variable]: app.path("../moved away") }) };
    const place = (path) => (isMoved ? `../moved away/${path.replace(MOVED.folder, "")}` : path);
    const script = [...SCRIPT, { write: "locked/a.txt" }, { write: "open/locked/a.txt" }, { mcp: "db", tool: "ping" }];
    const run = await runClient(id, app, { clientProbe: compilingInto(me, id, env, place), env, script });
    expect(["locked/a.txt", "open/locked/a.txt"].filter(app.has)).toEqual(["open/locked/a.txt"]);
    const canaries = ["MY_TEXT", "MY_RULE", "MY_SKILL"];
    expect(counts(run.first, canaries)).toEqual(once(canaries));
    expect(count(run.last, "MY_AGENT")).toBeGreaterThan(0);
    expect({ ...effects(app), server: run.last.includes("PONG=") }).toEqual({
      allowed: true,
      denied: true,
      hook: "ran\n",
      server: true,
    });
  });
});

test.each(OTHER_CLIENTS)("%s gets the home source", async (id) => {
  const me = home([id], ITEMS);
  const env = { HOME: me.app.home };
  const run = await runClient(id, me.app, { clientProbe: compilingInto(me, id, env), env, script: SCRIPT });
  const canaries = ["MY_TEXT", "MY_RULE"];
  expect([counts(run.first, canaries), effects(me.app)]).toEqual([
    once(canaries),
    { allowed: true, denied: true, hook: "ran\n" },
  ]);
});
