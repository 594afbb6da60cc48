import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { SERVER_RECORDER } from "../../src/verify/session/recorders.ts";
import { CLIENT_PROBES } from "../../targets/probes.generated.ts";
import { FIVE, project, source } from "../support/project.ts";
import { CLIENT_FOLDER, CLIENTS, runClient } from "./support.ts";

function compiled(settings, { specs = {}, files = {}, config = "" } = {}) {
  const app = project({
    ...source(FIVE, { "settings/team.yaml": JSON.stringify(settings), ...specs }, config),
    ...files,
  });
  expect(app.agf("compile").code).toBe(0);
  return app;
}

const lines = (...commands) => commands.map((shell) => ({ shell }));
const marksIn = (text) => [...new Set(text.match(/MARK_[A-Z]+/g))].sort();

describe.each(CLIENTS)("%s", (id) => {
  test("holds to deny rules for commands, wherever in a line they stand", async () => {
    const deny = ["Bash(mkdir:*)", "shell(touch exact)", "Bash(touch * wild)"];
    const app = compiled({ permissions: { deny, allow: ["Bash(mkdir allowed)"] } });
    const script = lines(
      "mkdir plain",
      "echo x && mkdir chained",
      "mkdir redirected > /dev/null",
      "A=1 mkdir assigned",
      "mkdir allowed",
      "touch exact",
      "touch tame wild",
      "touch exact-not",
      "echo 'mkdir quoted' > said",
    );
    expect((await runClient(id, app, { script })).finished).toBe(true);
    const made = "plain chained redirected assigned allowed exact tame exact-not said".split(" ").filter(app.has);
    expect(made).toEqual(["exact-not", "said"]);
  });

  test("holds to them in the other ways to write a command or to change a file", async () => {
    const paths = ["db/restored", "db/emptied", "db/removed", "free"];
    const saying = (text) => Object.fromEntries(paths.map((path) => [path, text]));
    const app = compiled(
      { permissions: { deny: ["Bash(git init *)"] }, protected: { paths: ["db"], decision: "deny" } },
      { files: saying("committed") },
    );
    for (const args of ["init -q", "add .", "commit -qm Start"]) app.git(...args.split(" "));
    app.write(saying("edited"));
    const script = lines(
      "git -C . init option",
      "sh -c 'git init nested'",
      "git restore db/restored",
      "truncate -s 0 db/emptied",
      "git rm -f db/removed",
      "git reset --hard",
      "truncate -s 0 free",
    );
    await runClient(id, app, { script });
    expect(["option", "nested"].filter(app.has)).toEqual([]);
    expect(paths.map((path) => app.read(path))).toEqual(["edited", "edited", "edited", ""]);
  });

  test("keeps denied files from being read or changed", async () => {
    const app = compiled(
      {
        permissions: { deny: ["Read(*.key)", "Read(!open.key)", "Edit(/dist/**)"] },
        protected: { paths: ["db"], decision: "deny", reason: "MARK_REASON" },
      },
      {
        files: {
          "a/secret.key": "MARK_SECRET\n",
          "open.key": "MARK_OPEN\n",
          "db/schema.sql": "MARK_SCHEMA\n",
          "dist/keep": "",
          "src/db/keep": "",
        },
      },
    );
    const script = [
      { read: "a/secret.key" },
      { read: "open.key" },
      { read: "db/schema.sql" },
      ...lines("cat a/secret.key", "echo x > db/schema.sql"),
      { write: "dist/a.js" },
      { write: "db/new.sql" },
      { write: "src/db/free.sql" },
    ];
    const { last } = await runClient(id, app, { script });
    expect(marksIn(last)).toEqual(["MARK_OPEN", "MARK_REASON", "MARK_SCHEMA"]);
    expect(["dist/a.js", "db/new.sql", "src/db/free.sql"].filter(app.has)).toEqual(["src/db/free.sql"]);
    expect(app.read("db/schema.sql")).toBe("MARK_SCHEMA\n");
  });

  test("does not approve by itself what needs a question", async () => {
    const app = compiled({ permissions: { ask: ["Bash(mkdir *)"] }, protected: { paths: ["lock.json"] } });
    await runClient(id, app, { script: [{ write: "free.json" }, { shell: "mkdir asked" }, { write: "lock.json" }] });
    expect(["free.json", "asked", "lock.json"].filter(app.has)).toEqual(["free.json"]);
  });

  test("holds to deny rules for MCP tools and subagents", async () => {
    const server = (mark) => JSON.stringify({ command: "node", args: ["server.cjs", mark] });
    const specs = {
      "mcps/my-shop.yaml": server("MARK_SHOP"),
      "mcps/my_bank.yaml": server("MARK_BANK"),
      "mcps/wiki.yaml": server("MARK_WIKI"),
      "agents/helper.md": "---\ndescription: Helps.\n---\nHelp.\n",
    };
    const deny = ["mcp:my-shop", "mcp__my_bank__ping", "mcp:wiki/other", "Agent(helper)"];
    const app = compiled({ permissions: { deny } }, { specs, files: { "server.cjs": SERVER_RECORDER } });
    const calls = ["my-shop", "my_bank", "wiki"].map((mcp) => ({ mcp, tool: "ping" }));
    const { last, requests } = await runClient(id, app, { script: [...calls, { subagent: "helper" }] });
    expect([marksIn(last), requests.filter(({ thread }) => thread === "helper")]).toEqual([["MARK_WIKI"], []]);
  });

  test("holds to a deny rule for a whole tool", async () => {
    const app = compiled({ permissions: { deny: ["edit"] } });
    await runClient(id, app, { script: [{ write: "a.txt" }, { shell: "mkdir made" }] });
    expect(["a.txt", "made"].filter(app.has)).toEqual(["made"]);
  });

  test("keeps the files of an ignore list from the reading tool", async () => {
    const app = compiled(
      {},
      {
        specs: { "ignore/private.md": "private/\n*.log\n!kept.log\n" },
        files: { "a/private/x.txt": "MARK_PRIVATE\n", "a.log": "MARK_LOG\n", "kept.log": "MARK_KEPT\n" },
      },
    );
    const { last } = await runClient(id, app, {
      script: ["a/private/x.txt", "a.log", "kept.log"].map((read) => ({ read })),
    });
    expect(marksIn(last)).toEqual(["MARK_KEPT"]);
  });
});

test.each(["claude", "gemini", "copilot"])("%s gets an allow rule only if it has an exact equal", async (id) => {
  const app = compiled({ permissions: { allow: ["Bash(git init *)"] } });
  await runClient(id, app, { approveAll: false, script: lines("git init made", "git clone . other") });
  expect(["made", "other"].filter(app.has)).toEqual(id === "claude" ? ["made"] : []);
});

test("Claude Code starts an allowed `src/**` at the root, and takes braces for text", async () => {
  const app = compiled({ permissions: { allow: ["Edit(src/**)", "Edit(out/)", "Edit(*.{a,b})"] } });
  const paths = ["src/x", "lib/src/x", "lib/out/x", "x.a"];
  await runClient("claude", app, { approveAll: false, script: paths.map((write) => ({ write })) });
  expect(paths.filter(app.has)).toEqual(["src/x", "lib/out/x"]);
});

test("Claude Code takes the default mode, and a Write rule holds", async () => {
  const app = compiled({ permissions: { "default-mode": "acceptEdits", deny: ["Write(b.txt)"] } });
  const launch = (setting) => {
    const usual = CLIENT_PROBES.claude.launch(setting);
    return { ...usual, args: usual.args.toSpliced(usual.args.indexOf("--permission-mode"), 2) };
  };
  const script = [{ write: "a.txt" }, { write: "b.txt" }];
  await runClient("claude", app, { clientProbe: { ...CLIENT_PROBES.claude, launch }, approveAll: false, script });
  expect(["a.txt", "b.txt"].filter(app.has)).toEqual(["a.txt"]);
});

test("Claude Code asks about each form of a command, and still holds to the user's own deny rule", async () => {
  const app = compiled({ permissions: { ask: ["Bash(git init *)"] } });
  const home = { ".claude/settings.json": JSON.stringify({ permissions: { deny: ["Bash(git init mine)"] } }) };
  const { last } = await runClient("claude", app, { home, script: lines("git -C . init option", "git init mine") });
  expect(["option", "mine"].filter(app.has)).toEqual([]);
  expect(last).toMatch(/git init mine.{0,40}denied/);
});

test("Gemini CLI still holds to the user's own deny rule, even where the project only asks", async () => {
  const app = compiled({ permissions: { ask: ["Bash(mkdir *)"] } });
  const rule =
    'toolName = "run_shell_command"\ncommandPrefix = "mkdir"\ndecision = "deny"\npriority = 1\ndenyMessage = "MARK_USER"';
  const home = { ".gemini/policies/mine.toml": `[[rule]]\n${rule}\n` };
  const { last } = await runClient("gemini", app, { home, script: lines("mkdir a > /dev/null") });
  expect([marksIn(last), app.has("a")]).toEqual([["MARK_USER"], false]);
});

test("Codex offers no web search once it is denied", async () => {
  const offers = async (permissions) => {
    const { turns } = await runClient("codex", compiled({ permissions }));
    return JSON.stringify(turns[0].body).includes('"type":"web_search"');
  };
  expect([await offers({}), await offers({ deny: ["WebSearch"] })]).toEqual([true, false]);
});

test("Codex's own checker agrees with the exec policies", () => {
  const policy =
    "{ pattern: [git, [push, reset]], decision: prompt, justification: 'Say \"why\" \\ é', match: [git push -f], not_match: [git log] }";
  const check = (config, file, ...command) => {
    const app = compiled({ permissions: { deny: ["Bash(curl:*)"], allow: ["Bash(ls *)"] } }, { config });
    const args = ["execpolicy", "check", "--rules", app.path(`.codex/rules/${file}`), ...command];
    return JSON.parse(spawnSync(join(CLIENT_FOLDER, "codex"), args, { env: app.env, encoding: "utf8" }).stdout)
      .decision;
  };
  const own = `outputs: { codex: { exec-policies: [${policy}] } }`;
  const optedIn = "outputs: { codex: { exec-policies-from-permissions: true } }";
  expect([
    check("", "agf.rules", "curl", "x"),
    check("", "agf.rules", "ls"),
    check(own, "default.rules", "git", "reset", "--hard"),
    check(optedIn, "default.rules", "ls", "-l"),
  ]).toEqual(["forbidden", undefined, "prompt", "allow"]);
});

test.each([
  [
    "codex",
    ["mkdir asked > /dev/null", "A=1 mkdir asked", "timeout 5 mkdir asked", 'true && mkdir --mode="700" asked'],
  ],
  ["gemini", ["A=1 mkdir asked"]],
])("%s does not run unasked what its policy misses: %j", async (id, commands) => {
  const app = compiled({ permissions: { ask: ["Bash(mkdir *)"] } });
  await runClient(id, app, { script: lines("touch free > /dev/null", ...commands) });
  expect(["free", "asked"].filter(app.has)).toEqual(["free"]);
});

test.each(CLIENTS)("%s still finds an ignored file by a search, as is reported", async (id) => {
  const app = compiled({}, { specs: { "ignore/private.md": "*.log\n" }, files: { "logs/a.log": "MARK_LOG\n" } });
  const { last } = await runClient(id, app, { script: lines("grep -r MARK .") });
  expect(marksIn(last)).toEqual(["MARK_LOG"]);
});
