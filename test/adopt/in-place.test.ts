import { symlinkSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { project, source } from "../support/project.ts";
import { adoptInPlace, context, errorsOf, hooks, json, loads, page, plan } from "./support.ts";

const FIVE = "claude,codex,cursor,gemini,copilot";
const skill = (name, body?) => page(`name: ${name}\ndescription: Use to ${name}.`, body);
const server = (name, entry = { command: name }) => json({ mcpServers: { [name]: entry } });
const numbered = (what, count) => Array.from({ length: count }, (_, at) => `${what} number ${at} is here.\n`).join("");
const preview = (p, options = {}) => plan(p, { move: false, ...options });
const link = (p, target, path) => symlinkSync(target, p.path(path));
const names = (p, id, kind) =>
  loads(p.root, id).flatMap(({ item, skipped }) => (item.kind === kind && !skipped ? item.name : []));

const FILES = {
  "AGENTS.md": "Use pnpm.\n",
  "web/AGENTS.md": "Use React.\n",
  ".claude/skills/ship/SKILL.md": skill("ship"),
  ".claude/agents/review.md": page("name: review\ndescription: Reviews.\ntools: Read, Grep"),
  ".cursor/rules/sql.mdc":
    "---\ndescription: SQL\nglobs: *.sql\nalwaysApply: false\n---\nWrite keywords in capitals.\n",
  ".mcp.json": server("db", { command: "db", args: ["serve"] }),
};

describe("the first adoption", () => {
  it("changes no hand-written file, and names their places", async () => {
    const p = project(FILES);
    const { places, specs, removed } = await adoptInPlace(p, { target: FIVE });
    const tree = p.tree();
    expect({ ...tree, "AGENTS.md": tree["AGENTS.md"].replace(/\n<!-- agf:start.*agf:end -->\n/s, "") }).toMatchObject(
      FILES,
    );
    expect([specs, removed]).toEqual([[], []]);
    expect(places).toEqual([
      { path: "AGENTS.md", items: { instructions: 2 } },
      { path: ".cursor/rules", items: { rule: 1 } },
      { path: ".claude/skills", items: { skill: 1 } },
      { path: ".claude/agents", items: { agent: 1 } },
      { path: ".mcp.json", items: { mcp: 1 } },
    ]);
    expect(p.read("agnostic-ai.yaml")).toMatch(
      /^version: 2\ntargets: \[claude, codex, [^\]]+\]\n\n#.*\nplaces:\n {2}- AGENTS.md\n/,
    );
    for (const id of FIVE.split(",")) {
      expect(
        context(p, id).filter((line) => line === "Use pnpm."),
        id,
      ).toHaveLength(1);
      expect(names(p, id, "skill"), id).toContain("ship");
      expect(names(p, id, "mcp"), id).toEqual(["db"]);
    }
  });

  it("states the size that git counts, and can be undone", () => {
    const p = project(FILES);
    p.git("init", "-q");
    p.git("add", "-A");
    const before = p.tree();
    const { files } = p.agf("adopt", "--apply", "--json", "-t", FIVE).json();
    p.git("add", "-N", ".");
    const counted = p
      .git("diff", "--numstat")
      .trim()
      .split("\n")
      .map((line) => line.split("\t"));
    expect(files.map(({ path, lines }) => `${path} ${lines}`).sort()).toEqual(
      counted.map(([added, , path]) => `${path} ${added}`).sort(),
    );
    const isFolded = (path) => p.git("check-attr", "linguist-generated", "--", path).trim().endsWith(": set");
    expect(files.filter(({ path, folded }) => folded !== isFolded(path))).toEqual([]);
    expect([p.agf("undo").code, p.tree()]).toEqual([0, before]);
  });

  it("prints a plan that fits one screen, with nothing before it", () => {
    const { stdout, stderr } = project(FILES).agf("adopt", "-t", FIVE);
    expect(stdout.split("\n").length).toBeLessThan(40);
    expect(stdout).toMatch(/^Source .*Added.*Size of the change.*gemini +0 B -> \d+ B/s);
    expect(stderr).toBe("Nothing was written. To apply this plan, run `agf adopt --apply`.\n");
  });

  it.each([true, false])("makes links only where git tracks one (%s)", async (isTracked) => {
    const p = project({ ...FILES, "docs/a.txt": "" });
    link(p, "a.txt", "docs/b.txt");
    p.git("init", "-q");
    p.git("add", ...(isTracked ? ["-A"] : ["AGENTS.md"]));
    const { files } = await adoptInPlace(p, { target: "claude,codex" });
    expect(p.read("agnostic-ai.yaml").includes("links: true")).toBe(isTracked);
    expect(files.some((file) => file.link)).toBe(isTracked);
    p.write({ ".claude/skills/extra/SKILL.md": skill("extra") });
    expect((await preview(p)).unshared).toMatchObject([{ name: "extra", targets: ["codex"] }]);
  });

  it("names the file behind a link, and keeps the link", async () => {
    const p = project({
      "AGENTS.md": "Use pnpm.\n",
      ".agents/skills/ship/SKILL.md": skill("ship"),
      ".claude/.keep": "",
    });
    link(p, "AGENTS.md", "CLAUDE.md");
    link(p, "../.agents/skills", ".claude/skills");
    const { places, files } = await adoptInPlace(p, { target: "claude,codex" });
    expect(places.map(({ path }) => path)).toEqual(["AGENTS.md", ".agents/skills"]);
    expect(files.filter(({ path }) => !path.includes("agnostic-ai"))).toEqual([]);
  });

  it("holds back the rule that fills a size limit, and not a longer one that adds only a line to the index", async () => {
    const p = project({
      "CLAUDE.md": numbered("Line", 1150),
      "web/AGENTS.md": numbered("Step", 100),
      ".claude/rules/always.md": numbered("Point", 150),
      ".claude/rules/sql.md": page('paths: ["*.sql"]', numbered("Hint", 300)),
    });
    const { left } = await adoptInPlace(p, { target: "claude,codex,opencode" });
    expect(left.map(({ path }) => path)).toEqual([".claude/rules/always.md"]);
    expect(p.read("AGENTS.md")).toContain("*.sql");
  });

  it("holds back a rule that two linked folders would need in two forms", async () => {
    const p = project({
      ".agents/rules/a.md": "Be brief.\n",
      ".claude/.keep": "",
      ".cursor/rules/sql.mdc": FILES[".cursor/rules/sql.mdc"],
    });
    link(p, "../.agents/rules", ".claude/rules");
    const { left } = await adoptInPlace(p, { target: "claude,cursor,antigravity" });
    expect(left.map(({ path }) => path)).toEqual([".cursor/rules/sql.mdc"]);
  });

  it.each([
    ["an ignore list", {}, {}, false],
    ["an ignore list and --share-hooks", {}, { shareHooks: true }, true],
    ["a deny rule", { ".claude/settings.json": json({ permissions: { deny: ["Read(.env)"] } }) }, {}, true],
  ])("adds the hook adapter only if more than an ignore list asks for it: %s", async (_, more, options, isAdded) => {
    const p = project({ "AGENTS.md": "Use pnpm.\n", ".cursorignore": "dist\n", ...more });
    const { left, notes } = await adoptInPlace(p, { target: FIVE, ...options });
    expect([p.has(".agents/agf/hook.cjs"), notes.some((note) => note.includes("hook.cjs"))]).toEqual([
      isAdded,
      isAdded,
    ]);
    expect(left.map(({ reason }) => reason)).toEqual(isAdded ? [] : [expect.stringContaining("from Codex and GitHub")]);
    expect([p.read(".geminiignore"), p.read(".claude/settings.json")]).toEqual([
      expect.stringContaining("dist"),
      expect.stringContaining("Read(dist)"),
    ]);
  });

  it("makes no copy of a command that a skill hides", async () => {
    const p = project({ ".claude/skills/ship/SKILL.md": skill("ship"), ".claude/commands/ship.md": "Other text.\n" });
    const { diagnostics } = await adoptInPlace(p, { target: FIVE });
    expect(Object.keys(p.tree()).filter((path) => path.includes("ship"))).toEqual([
      ".agents/skills/ship/SKILL.md",
      ".claude/commands/ship.md",
      ".claude/skills/ship/SKILL.md",
    ]);
    expect(diagnostics.filter(({ gap, severity }) => !gap && severity !== "info")).toEqual([]);
  });

  it("gives no other tool the README of a rule folder", async () => {
    const p = project({ "CLAUDE.md": "Use pnpm.\n", ".claude/rules/README.md": "One rule in each file.\n" });
    await adoptInPlace(p, { target: "claude,codex,cursor" });
    expect(Object.values(p.tree()).filter((text) => text.includes("One rule"))).toHaveLength(1);
  });

  it.each([false, true])("shares hooks only on request (%s), and never an allow rule", async (shareHooks) => {
    const permissions = { allow: ["Bash(ls:*)"] };
    const p = project({ ".claude/settings.json": json({ hooks: hooks("Stop", "./done.sh"), permissions }) });
    await adoptInPlace(p, { target: "claude,gemini", shareHooks });
    expect(names(p, "gemini", "hook").length > 0).toBe(shareHooks);
    expect(Object.values(p.tree()).filter((text) => /\bls:|\(ls\)|"ls"/.test(text))).toHaveLength(1);
  });

  it.each([
    [".mcp.json", '{\n  "mcpServers": {\n    "db": oops\n}\n', /\.mcp\.json:3:/],
    [".claude/agents/a.md", "---\nname: a\n", /agents\/a\.md:1:/],
    [".claude/skills/gone", { link: "../../nowhere" }, /leads to `..\/..\/nowhere`, which does not exist/],
    [".claude/skills/self", { link: "self" }, /points to itself/],
    [".claude/skills/up", { link: ".." }, /a folder that holds it/],
    ["CLAUDE.md", { link: "MISSING.md" }, /does not exist/],
  ])("names the broken %s, and writes nothing until it is fixed or unmanaged", async (path, content, message) => {
    const p = project({ "AGENTS.md": "Use pnpm.\n", ".claude/skills/ship/SKILL.md": skill("ship") });
    if (typeof content === "string") p.write({ [path]: content });
    else link(p, content.link, path);
    const { code, stderr } = p.agf("adopt", "--apply", "-t", "claude,codex");
    expect([code, p.has("agnostic-ai.yaml"), p.has(".agents")]).toEqual([1, false, false]);
    expect(stderr).toMatch(message);
    p.write({ "agnostic-ai.yaml": `sync:\n  unmanaged: [${path}]\n` });
    expect(errorsOf(await preview(p, { target: "claude,codex" }))).toEqual([]);
  });
});

describe("start-up text", () => {
  const always = (body) => `---\nalwaysApply: true\n---\n${body}`;
  const files = {
    "CLAUDE.md": numbered("Note", 100),
    ".cursor/rules/long.mdc": always(numbered("Point", 400)),
    ".cursor/rules/short.mdc": always("Be brief.\n"),
  };

  it("is not multiplied, until the user shares the rule", async () => {
    const p = project(files);
    const { tools, left } = await adoptInPlace(p, { target: "claude,cursor" });
    expect(left.map(({ path }) => path)).toEqual([".cursor/rules/long.mdc"]);
    expect(tools[0].startUp.after).toBeLessThan(tools[0].startUp.before * 1.1);
    expect(context(p, "claude")).toContain("Be brief.");
    expect(context(p, "claude")).not.toContain("Point number 7 is here.");
    expect(context(p, "cursor")).toContain("Point number 7 is here.");
    expect(p.agf("adopt", "--check").code).toBe(0);

    p.write({ "agnostic-ai.yaml": p.read("agnostic-ai.yaml").replace(/.*long\.mdc.*\n/, "") });
    await compile({ cwd: p.root });
    expect(context(p, "claude")).toContain("Point number 7 is here.");
    expect((await preview(p)).changes).toEqual([]);
  });

  it("is not multiplied by a rule in a linked folder", async () => {
    const p = project({ "AGENTS.md": "Use pnpm.\n", ".agents/rules/long.md": numbered("Rule", 300), ".claude/a": "" });
    link(p, "../.agents/rules", ".claude/rules");
    const { left } = await adoptInPlace(p, { target: FIVE });
    expect([left.map(({ path }) => path), p.has(".cursor/rules/long.mdc")]).toEqual([[".agents/rules/long.md"], false]);
  });

  it("is not multiplied for a target that is added later", async () => {
    const p = project(files);
    await adoptInPlace(p, { target: "cursor" });
    await adoptInPlace(p, { target: "claude" });
    expect(context(p, "claude")).not.toContain("Point number 7 is here.");
  });
});

describe("two versions of one item", () => {
  const files = {
    ".claude/skills/ship/SKILL.md": skill("ship", "Tag it.\n"),
    ".agents/skills/ship/SKILL.md": skill("ship", "Push it.\n"),
    ".mcp.json": server("db"),
    ".cursor/mcp.json": json({ mcpServers: { db: { command: "old" }, web: { command: "web" } } }),
  };

  it("both stay, and the plan offers --prefer", async () => {
    const p = project(files);
    const { notes } = await adoptInPlace(p, { target: "claude,codex,cursor" });
    expect(p.read(".agents/skills/ship/SKILL.md")).toContain("Push it.");
    expect(p.read(".cursor/mcp.json")).toBe(files[".cursor/mcp.json"]);
    expect(notes.join()).toMatch(/2 specs have several hand-written versions.*--prefer/);
  });

  it.each([false, true])("--prefer keeps one (after a first adoption: %s)", async (isLater) => {
    const p = project(files);
    if (isLater) await adoptInPlace(p, { target: "claude,codex,cursor" });
    const before = p.tree();
    await adoptInPlace(p, { target: "claude,codex,cursor", prefer: "claude" });
    expect(p.read(".agents/skills/ship/SKILL.md")).toContain("Tag it.");
    expect(JSON.parse(p.read(".cursor/mcp.json")).mcpServers).toMatchObject({ db: { command: "db" }, web: {} });
    expect([p.agf("undo").code, p.tree()]).toEqual([0, before]);
  });

  it("--prefer leaves a skill that another manager has installed", async () => {
    const p = project({ ...files, "skills-lock.json": json({ version: 1, skills: { ship: { source: "a/b" } } }) });
    await adoptInPlace(p, { target: "claude,codex", prefer: "claude" });
    expect(p.read(".agents/skills/ship/SKILL.md")).toContain("Push it.");
  });

  it("equal ones fail the check once they differ", async () => {
    const p = project({ "AGENTS.md": "Use pnpm.\n", "CLAUDE.md": "Use pnpm.\n" });
    await adoptInPlace(p, { target: "claude,codex" });
    expect(p.write({ "CLAUDE.md": "Use npm.\n" }).agf("compile", "--check").code).toBe(1);
  });
});

describe("a hand edit of an output", () => {
  const GEMINI_COMMAND = '# Ours.\ndescription = "Go"\nprompt = """\nGo on with {{args}}.\nThen stop.\n"""\n';
  const SETTINGS = json({ permissions: { deny: ["Bash(rm -rf:*)", "Bash(sudo:*)"] } });

  it.each([
    [
      ".agents/skills/ship/SKILL.md",
      "Do it.",
      "Do it twice.\n::end",
      ".claude/skills/ship/SKILL.md",
      "Do it.",
      "Do it twice.\n::end",
    ],
    [".claude/rules/sql.md", "capitals", "lower case", ".cursor/rules/sql.mdc", "capitals", "lower case"],
    [".claude/rules/sql.md", "*.sql", "*.psql", ".cursor/rules/sql.mdc", "*.sql", "**/*.psql"],
    [".codex/agents/review.toml", "Reviews.", "Reviews code.", ".claude/agents/review.md", "Reviews.", "Reviews code."],
    [".codex/config.toml", '"serve"', '"start"', ".mcp.json", '"serve"', '"start"'],
    [".cursor/mcp.json", '"command": "db"', '"command": "pg"', ".mcp.json", '"command": "db"', '"command": "pg"'],
    [
      ".cursor/mcp.json",
      '"command": "wiki"',
      '"command": "notes"',
      ".codex/config.toml",
      'command = "wiki"',
      'command = "notes"',
    ],
    [".claude/commands/go.md", "Then stop.", 'Say "a\\b".', ".gemini/commands/go.toml", undefined, undefined],
  ])("in %s (%s) goes to its source", async (output, old, edited, origin, was, now) => {
    const p = project({
      ...FILES,
      ".gemini/commands/go.toml": GEMINI_COMMAND,
      ".codex/config.toml": '# Ours.\n[mcp_servers.wiki]\ncommand = "wiki" # The wiki.\n',
    });
    await adoptInPlace(p, { target: FIVE });
    const before = p.read(origin);
    expect(p.read(output)).toContain(old);
    p.write({ [output]: p.read(output).replace(old, () => edited) });
    expect(p.agf("adopt", "--check").code).toBe(1);
    expect((await adoptInPlace(p)).edits).toEqual([{ path: output, to: [origin] }]);
    expect(p.read(output)).toContain(edited);
    if (was) expect(p.read(origin)).toBe(before.replace(was, now));
    else expect(p.read(origin)).toMatch(/^# Ours.\n.*\{\{args\}\}/s);
  });

  it("in a list of deny rules goes to its source", async () => {
    const p = project({ ".claude/settings.json": SETTINGS });
    await adoptInPlace(p, { target: "claude,qwen" });
    p.write({ ".qwen/settings.json": p.read(".qwen/settings.json").replaceAll("-rf", "-r") });
    await adoptInPlace(p);
    expect(p.read(".claude/settings.json")).toContain("Bash(rm -r *)");
    expect(p.read("agnostic-ai.yaml")).not.toContain(".qwen");
    expect(p.read(".claude/settings.json")).not.toContain("-rf");
  });

  it("in agf's block of AGENTS.md goes to its source", async () => {
    const p = project({
      "AGENTS.md": "Use pnpm.\n",
      "CLAUDE.md": "Use npm.\n",
      ".claude/rules/tone.md": "Be brief.\n",
    });
    await adoptInPlace(p, { target: "claude,codex" });
    p.write({ "AGENTS.md": p.read("AGENTS.md").replace("Be brief.", "Be kind.") });
    await adoptInPlace(p);
    expect(p.read(".claude/rules/tone.md")).toBe("Be kind.\n");
  });

  it("is refused if another manager has installed the source", async () => {
    const p = project({ ...FILES, "skills-lock.json": json({ version: 1, skills: { ship: { source: "a/b" } } }) });
    await adoptInPlace(p, { target: "claude,codex" });
    const path = ".agents/skills/ship/SKILL.md";
    expect(errorsOf(await preview(p.write({ [path]: `${p.read(path)}More.\n` })))).toEqual([`AGF040 ${path}`]);
  });

  it("is refused if the source's tool has no such key", async () => {
    const p = project(FILES);
    await adoptInPlace(p, { target: FIVE });
    p.write({ ".codex/agents/review.toml": `nickname_candidates = ["a"]\n${p.read(".codex/agents/review.toml")}` });
    expect(errorsOf(await preview(p))).toEqual(["AGF040 .codex/agents/review.toml"]);
  });
});

describe("later on", () => {
  it.each([
    [
      "a server in a named place",
      { ".mcp.json": json({ mcpServers: { db: { command: "db", args: ["serve"] }, extra: { command: "x" } } }) },
      "compile",
    ],
    ["a skill in a named place", { ".claude/skills/extra/SKILL.md": skill("extra") }, "compile"],
    ["a command in a new place", { ".cursor/commands/extra.md": "Do more.\n" }, "adopt"],
  ])("adopt --check and doctor name %s", async (_, files, fix) => {
    const p = project(FILES);
    await adoptInPlace(p, { target: FIVE });
    const before = p.write(files).tree();
    expect(p.agf("adopt", "--check")).toMatchObject({ code: 1, stderr: expect.stringMatching(/AGF075.*`extra`/) });
    expect(p.agf("doctor").stdout).toMatch(new RegExp(`\`extra\` +\`agf ${fix}\``));
    expect(p.tree()).toEqual(before);
    p.agf(...(fix === "adopt" ? ["adopt", "--apply"] : ["compile"]));
    expect([p.agf("adopt", "--check").code, p.agf("doctor").stdout]).toEqual([
      0,
      expect.not.stringMatching(/AGF0(?:75|23)/),
    ]);
  });

  it("a hand-written file at an output's path becomes a source", async () => {
    const p = project(FILES);
    await adoptInPlace(p, { target: FIVE });
    const files = { ".claude/agents/plan.md": skill("plan"), ".gemini/agents/plan.md": skill("plan", "Mine.\n") };
    expect(p.write(files).agf("compile").stderr).toContain("AGF204");
    await adoptInPlace(p);
    expect(p.tree()).toMatchObject(files);
  });

  it("doctor reports a CLAUDE.local.md that turns the fallback off", async () => {
    const p = project({ "AGENTS.md": "Use pnpm.\n", ".claude/skills/ship/SKILL.md": skill("ship") });
    await adoptInPlace(p, { target: "claude,codex" });
    expect(p.agf("doctor").stderr).not.toContain("AGF076");
    expect(p.write({ "CLAUDE.local.md": "Mine.\n" }).agf("doctor").stderr).toMatch(
      /AGF076.*AGENTS\.md.*CLAUDE\.local\.md/s,
    );
  });

  it("eject leaves the old files, and plain ones beside them", async () => {
    const p = project(FILES);
    await adoptInPlace(p, { target: FIVE });
    const had = FIVE.split(",").map((id) => [names(p, id, "skill"), names(p, id, "mcp")]);
    expect(p.agf("eject").code).toBe(0);
    p.remove("agnostic-ai.yaml");
    p.remove(".agnostic-ai");
    expect(p.tree()).toMatchObject({ ...FILES, "AGENTS.md": expect.stringMatching(/^Use pnpm.\n/) });
    expect(Object.entries(p.tree()).filter(([, text]) => /Generated by agf|agf:start|linguist/.test(text))).toEqual([]);
    expect(FIVE.split(",").map((id) => [names(p, id, "skill"), names(p, id, "mcp")])).toEqual(had);
  });

  it("an ejected project that has lost its config gains nothing", async () => {
    const p = project({ ...FILES, ".claude/rules/css.md": page('paths: ["**/*.css"]', "No IDs.\n") });
    await adoptInPlace(p, { target: FIVE });
    expect(p.agf("eject").code).toBe(0);
    for (const path of [".agnostic-ai", "agnostic-ai.yaml"]) p.remove(path);
    const { files, diagnostics } = await preview(p, { target: FIVE });
    expect(p.has(".codex/skills/rule-css/SKILL.md")).toBe(true);
    expect(files.map(({ path }) => path).filter((path) => !path.includes("agnostic-ai"))).toEqual([]);
    expect(diagnostics.filter(({ code }) => code === "AGF201")).toEqual([]);
  });

  it("eject --clean leaves the old files alone", async () => {
    const p = project(FILES);
    await adoptInPlace(p, { target: FIVE });
    p.agf("eject", "--clean");
    p.remove("agnostic-ai.yaml");
    p.remove(".agnostic-ai");
    expect(p.tree()).toEqual(FILES);
  });

  it("--move gathers the sources in one folder", async () => {
    const p = project(FILES);
    await adoptInPlace(p, { target: FIVE });
    expect(p.agf("adopt", "--move", "--apply").code).toBe(0);
    expect(p.read("agnostic-ai.yaml")).not.toContain("places");
    expect(p.read(".agnostic-ai/AGNOSTIC_AI.md")).toBe("Use pnpm.\n");
    expect([p.has(".agnostic-ai/skills/ship/SKILL.md"), p.agf("compile", "--check").code]).toEqual([true, 0]);
  });

  it("a project that has specs goes on moving", async () => {
    const p = project({
      ...source(["claude", "codex"], { "AGNOSTIC_AI.md": "Use pnpm.\n" }),
      ".mcp.json": server("db"),
    });
    expect((await adoptInPlace(p)).specs.map(({ path }) => path)).toEqual([".agnostic-ai/mcps/db.yaml"]);
  });
});

it("says why an ejected project whose hooks run the adapter gets a source folder again", async () => {
  const p = project({
    "agnostic-ai.yaml": "targets: [claude, gemini]\n",
    ".agnostic-ai/hooks/guard.yaml": "event: PreToolUse\nmatcher: Bash\ncommand: sh guard.sh\n",
  });
  expect([p.agf("compile").code, p.agf("eject").code]).toEqual([0, 0]);
  for (const path of [".agnostic-ai", "agnostic-ai.yaml"]) p.remove(path);
  const reason = "The files move into the source folder";
  expect(p.agf("adopt").stdout).toContain(reason);
  expect(p.agf("adopt", "--move").stdout).not.toContain(reason);
});
