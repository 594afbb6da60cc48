import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readTree } from "../support/project.ts";
import { home, problems, under, words } from "./support.ts";

const AGENT = "---\nname: scout\ndescription: Scouts\n---\nScout.\n";
const sourceOf = (me) =>
  Object.fromEntries(
    Object.entries(readTree(`${me.app.home}/.agnostic-ai`)).filter(([path]) => !/^(?:state\/|\.gitignore)/.test(path)),
  );

/** A home folder with tool files, and no source. */
function before(files) {
  const me = home([], {}, files);
  me.remove(".agnostic-ai");
  return me;
}

describe("adopt", () => {
  test("makes a source of the user-level files, leaves what it cannot hold, and can be undone", () => {
    const files = {
      ".claude/CLAUDE.md": "Be brief.\n",
      ".claude/agents/scout.md": AGENT,
      ".claude/rules/ts.md": "---\npaths: ['**/*.ts']\n---\nTypes.\n",
      ".claude.json": '{ "userID": "u", "mcpServers": { "db": { "command": "db" } } }',
      ".codex/AGENTS.md": "Be brief.\n",
      "code/app/CLAUDE.md": "A project's.\n",
    };
    const me = before(files);
    const run = me.agf("adopt", "--apply", "--json");
    expect([run.code, run.json().left.map(({ path }) => path)]).toEqual([0, ["~/.claude/rules/ts.md"]]);
    expect(Object.keys(sourceOf(me))).toEqual([
      "AGNOSTIC_AI.md",
      "agents/scout.md",
      "agnostic-ai.yaml",
      "mcps/db.yaml",
    ]);
    expect([words(me.read(".claude/CLAUDE.md")), me.read(".claude.json")]).toEqual([
      ["Be brief."],
      files[".claude.json"],
    ]);
    expect(me.agf("compile", "--check").code).toBe(0);
    expect([me.agf("undo").code, me.files()]).toEqual([0, files]);
  });

  test("keeps a dotfile manager's links", () => {
    const links = { ".claude": "-> ../dotfiles/claude", ".codex/AGENTS.md": "-> ../../dotfiles/codex.md" };
    const me = before(links);
    me.write(
      under("../dotfiles", {
        "claude/rules/tone.md": "Tone.\n",
        "claude/agents/scout.md": AGENT,
        "codex.md": "Be brief.\n",
      }),
    );
    const run = me.agf("adopt", "--apply", "--json");
    expect([run.code, run.json().left]).toEqual([0, []]);
    expect(Object.entries(me.files()).filter(([, text]) => text.startsWith("-> "))).toEqual(Object.entries(links));
    expect(words(me.read("../dotfiles/codex.md"))).toEqual(["Be brief.", "Tone."]);
    expect(me.agf("compile", "--check").code).toBe(0);
  });

  test("takes in an edit of the block, then the lines beside it and a new server", () => {
    const me = home(["claude"], { "AGNOSTIC_AI.md": "One.\n\nTwo.\n", "mcps/db.yaml": "command: db\n" });
    me.agf("compile");
    me.write({
      ".claude/CLAUDE.md": `${me.read(".claude/CLAUDE.md").replace("Two.", "Edited.")}\nBeside.\n`,
      ".claude.json": JSON.stringify({ mcpServers: { db: { command: "db" }, added: { command: "added" } } }),
    });
    expect(me.agf("adopt", "--apply").code).toBe(0);
    expect(words(me.read(".claude/CLAUDE.md"))).toEqual(["One.", "Edited.", "Beside."]);
    expect(me.agf("adopt", "--apply").code).toBe(0);
    expect(words(me.read(".claude/CLAUDE.md"))).toEqual(["One.", "Edited.", "Beside."]);
    expect(sourceOf(me)).toEqual({
      "AGNOSTIC_AI.md": "One.\n\nEdited.\n\nBeside.\n",
      "agnostic-ai.yaml": "targets: [claude]\n",
      "mcps/added.yaml": "command: added\n",
      "mcps/db.yaml": "command: db\n",
    });
  });

  test("adds a tool to the config, and keeps the rest of it", () => {
    const config = {
      "agnostic-ai.yaml": "# Mine\ntargets: [claude]\n",
      "local/agnostic-ai.yaml": "on-unsupported: silent\n",
    };
    const me = home([], config, { ".codex/AGENTS.md": "Be brief.\n" });
    expect(me.agf("adopt", "codex", "--apply").code).toBe(0);
    expect(sourceOf(me)).toEqual({
      ...config,
      "AGNOSTIC_AI.md": "Be brief.\n",
      "agnostic-ai.yaml": "# Mine\ntargets: [claude, codex]\n",
    });
  });
});

test("status and doctor see drift in the user-level files, and doctor mends it", () => {
  const me = home(["claude"], { "agents/scout.md": AGENT, "local/rules/a.md": "A.\n" });
  me.agf("compile");
  me.remove(".claude/agents");
  const { layers, drift_files } = me.agf("status", "--json").json();
  expect([layers, drift_files]).toEqual([
    [
      { name: "global", path: join(me.app.home, ".agnostic-ai") },
      { name: "global-local", path: `${join(me.app.home, ".agnostic-ai")}/local` },
    ],
    1,
  ]);
  expect(problems(me.agf("doctor", "--json"))).toEqual(["AGF020 ~/.claude/agents/scout.md:1"]);
  expect([me.agf("doctor", "--fix").code, me.agf("doctor").code]).toEqual([0, 0]);
});

describe.each(["validate", "lint"])("%s", (command) => {
  const found = (run) => {
    const { findings, diagnostics } = run.json();
    return (findings ?? diagnostics)
      .filter(({ severity }) => severity === "error")
      .map(({ code, path }) => `${code} ${path}`);
  };

  test("reports a conditional rule, and an effort that an enabled tool cannot take", () => {
    const me = home(["claude"], { "rules/a.md": "---\nglobs: '*.ts'\n---\nA.\n", "settings/a.yaml": "effort: max\n" });
    const run = me.agf(command, "--json");
    expect([run.code, found(run)]).toEqual([
      1,
      ["LINT010 ~/.agnostic-ai/rules/a.md", "LINT014 ~/.agnostic-ai/settings/a.yaml"],
    ]);
    me.remove(".agnostic-ai/rules");
    me.write({ ".agnostic-ai/agnostic-ai.yaml": "targets: [codex]\n" });
    expect(me.agf(command).code).toBe(0);
  });

  test("does not look for a project's files in the home folder", () => {
    const me = home(["claude"], {
      "AGNOSTIC_AI.md": "Read `docs/style.md` and [the guide](docs/guide.md), then run `npm run check`.\n",
    });
    me.write({ "AGENTS.md": "<open>\n" });
    const { findings, diagnostics } = me.agf(command, "--json").json();
    expect(findings ?? diagnostics).toEqual([]);
  });
});
