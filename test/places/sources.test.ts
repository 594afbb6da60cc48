import { cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { TARGET_IDS } from "../../capabilities/ids.ts";
import { buildAt } from "../../src/modes/project.ts";
import { context, hooks, json, loads, page } from "../adopt/support.ts";
import { project } from "../support/project.ts";
import { added, compiled, config, drift, inPlace, run, said, skill } from "./support.ts";

const servers = (mcpServers) => json({ mcpServers });
const names = (p, id, kind) =>
  loads(p.root, id)
    .flatMap(({ item, skipped }) => (item.kind === kind && !skipped ? item.name : []))
    .sort();
const commit = (p) => {
  p.git("init", "-q");
  p.git("add", "-A");
  p.git("commit", "-qm", "change");
};

it("has version 2 in the config and the manifest only where there are places", async () => {
  const files = { ".claude/skills/a/SKILL.md": skill("a") };
  const p = inPlace(files, [".claude/skills"], ["codex"]);
  await compiled(p);
  expect(p.read(".agnostic-ai/manifest")).toMatch(/^# agf manifest 2:/);
  p.write({ "agnostic-ai.yaml": "places: [.claude/skills, .claude/skils]\n" });
  expect(said(await run(p))).toEqual(["AGF001 agnostic-ai.yaml", "AGF072 agnostic-ai.yaml"]);
});

it("shares servers both ways, and fails the check until a new one has spread", async () => {
  const files = {
    ".mcp.json": servers({ db: { command: "db" } }),
    ".cursor/mcp.json": servers({ wiki: { command: "wiki" } }),
  };
  const p = inPlace(files, [".mcp.json", ".cursor/mcp.json"], ["claude", "cursor", "codex"]);
  await compiled(p);
  for (const id of ["claude", "cursor", "codex"]) expect(names(p, id, "mcp")).toEqual(["db", "wiki"]);
  const { wiki } = JSON.parse(p.read(".mcp.json")).mcpServers;
  p.write({ ".mcp.json": servers({ wiki, docs: { command: "docs" } }) });
  expect(await drift(p)).toEqual([".codex/config.toml", ".cursor/mcp.json"]);
  await compiled(p);
  expect(names(p, "cursor", "mcp")).toEqual(["docs", "wiki"]);
  p.write({ ".mcp.json": p.read(".mcp.json").replace('"command": "wiki"', '"command": "edited"') });
  expect(said(await run(p))).toEqual(["AGF204 .mcp.json"]);
});

it("shares deny rules, never allow rules, and hooks only when asked", async () => {
  const permissions = { allow: ["Bash(ls *)"], deny: ["Bash(curl *)"] };
  const files = { ".claude/settings.json": json({ permissions, hooks: hooks("Stop", "echo finished") }) };
  const p = inPlace(files, [".claude/settings.json"]);
  const holding = (text) => added(p, files).filter((path) => !path.endsWith(".cjs") && p.read(path).includes(text));
  await compiled(p);
  expect([holding("curl").length > 2, holding("(ls"), holding("finished")]).toEqual([true, [], []]);
  p.write({ "agnostic-ai.yaml": config([".claude/settings.json"], undefined, "share-hooks: true\n") });
  await compiled(p);
  // Cursor and Copilot run the hand-written hook.
  expect(["claude", "codex", "cursor", "gemini", "copilot"].filter((id) => names(p, id, "hook").length > 0)).toEqual([
    "claude",
    "codex",
    "gemini",
  ]);
  expect(p.tree()).toMatchObject(files);
});

it("reports a tool that runs another tool's guard untranslated", async () => {
  const files = { ".claude/settings.json": json({ hooks: hooks("PreToolUse", "./guard.sh", "Bash") }) };
  const p = inPlace(files, [".claude/settings.json"], ["claude", "cursor"]);
  expect([await compiled(p), added(p, files)]).toEqual([["AGF202 cursor hook.in-place"], []]);
});

it("lets a literal travel only if it is committed or named", async () => {
  const entry = (env) => ({ command: "x", env });
  const files = {
    ".mcp.json": servers({ a: entry({ TENANT: "acme7internal22" }), b: entry({ API_TOKEN: "k3y9Zq81LmNp47Xw" }) }),
  };
  const p = inPlace(files, [".mcp.json"], ["claude", "cursor"]);
  expect([await compiled(p), names(p, "cursor", "mcp")]).toEqual([["AGF042 .mcp.json", "AGF042 .mcp.json"], []]);
  commit(p);
  expect([await compiled(p), names(p, "cursor", "mcp")]).toEqual([["AGF042 .mcp.json"], ["a"]]);
  p.write({ "agnostic-ai.yaml": config([".mcp.json"], ["claude", "cursor"], "share-literals: [b.env.API_TOKEN]\n") });
  await compiled(p);
  expect(names(p, "cursor", "mcp")).toEqual(["a", "b"]);
});

it("copies a secret to no file, whichever tools are targets", async () => {
  const secret = "ghp_k3y9Zq81LmNp47XwAb12Cd34Ef56Gh78Ij90";
  const files = {
    ".mcp.json": servers({ a: { command: "x", env: { TOKEN: secret, HOME_DIR: "${HOME}" } } }),
    "CLAUDE.md": `Use ${secret}.\n`,
    "web/CLAUDE.md": `Use ${secret}.\n`,
    ".claude/rules/all.md": `Use ${secret}.\n`,
    ".claude/skills/a/SKILL.md": skill("a"),
    ".claude/skills/a/key.txt": secret,
  };
  const p = inPlace(files, [".mcp.json", "CLAUDE.md", ".claude"], TARGET_IDS);
  await compiled(p);
  expect(added(p, files).filter((path) => p.read(path).includes(secret))).toEqual([]);
});

it("limits a place or an item to some tools", async () => {
  const files = {
    ".mcp.json": servers({ a: { command: "a" }, b: { command: "b" } }),
    ".claude/agents/r.md": page("name: r\ndescription: R"),
  };
  const places = [
    ".mcp.json",
    { path: ".mcp.json", items: ["b"], targets: ["codex"] },
    { path: ".claude/agents", targets: [] },
  ];
  const p = inPlace(files, places, ["claude", "codex", "gemini"]);
  expect(await compiled(p)).toEqual([]);
  expect([names(p, "codex", "mcp"), names(p, "gemini", "mcp"), names(p, "codex", "agent")]).toEqual([
    ["a", "b"],
    ["a"],
    [],
  ]);
});

const BOTH = {
  ".claude/skills/a/SKILL.md": skill("a"),
  ".claude/skills/a/x.txt": "x",
  ".agents/skills/b/SKILL.md": skill("b"),
};
const bothWays = () => inPlace(BOTH, [".agents/skills", ".claude/skills"], ["claude", "codex"]);

it("tells sources from outputs in one folder, and names a deleted source", async () => {
  const p = bothWays();
  await compiled(p);
  p.write({ ".claude/skills/c/SKILL.md": skill("c") });
  expect(await drift(p)).toEqual([".agents/skills/c/SKILL.md"]);
  p.remove(".claude/skills/a");
  expect(await compiled(p)).toEqual(["AGF071 .claude/skills/a/SKILL.md"]);
  expect([names(p, "claude", "skill"), names(p, "codex", "skill"), p.has(".agents/skills/a")]).toEqual([
    ["b", "c"],
    ["b", "c"],
    false,
  ]);
});

it("names the deleted source of an exact copy, which has no marker", async () => {
  const p = inPlace({ "CLAUDE.md": "Root.\n" }, ["CLAUDE.md"]);
  await compiled(p);
  expect(p.read("AGENTS.md")).toBe("Root.\n");
  p.remove("CLAUDE.md");
  expect([await compiled(p), p.has("AGENTS.md")]).toEqual([["AGF071 CLAUDE.md"], false]);
});

it("reports a name that a tool finds only on a disk that ignores letter case", async () => {
  const p = inPlace({ ".claude/skills/a/skill.md": skill("a") }, [".claude/skills"], ["claude", "codex"]);
  expect([await compiled(p), p.has(".agents/skills/a/SKILL.md")]).toEqual([["AGF202 claude skill.letter-case"], true]);
});

it("deletes no file of a skill that was moved onto its copy", async () => {
  const p = bothWays();
  await compiled(p);
  cpSync(join(p.root, ".claude/skills/a"), join(p.root, ".agents/skills/a"), { recursive: true });
  p.remove(".claude/skills/a");
  await run(p);
  expect([p.read(".agents/skills/a/SKILL.md"), p.read(".agents/skills/a/x.txt")]).toEqual([skill("a"), "x"]);
});

it("follows a package that was renamed, but keeps an edit of its output", async () => {
  const p = inPlace({ "web/.claude/skills/a/SKILL.md": skill("a") }, [".claude/skills"], ["claude", "codex"]);
  await compiled(p);
  renameSync(p.path("web"), p.path("app"));
  await compiled(p);
  const copy = ".agents/skills/a/SKILL.md";
  expect(p.read(`app/${copy}`)).toContain("from app/.claude/skills/a/SKILL.md");
  renameSync(p.path("app"), p.path("site"));
  p.write({ [`site/${copy}`]: `${p.read(`site/${copy}`)}Mine.\n` });
  expect(said(await run(p))).toContain(`AGF204 site/${copy}`);
});

it("recovers from a lost manifest, and stops at a doubt", async () => {
  const files = { ...BOTH, ".mcp.json": servers({ db: { command: "db" } }) };
  const p = inPlace(
    files,
    [".agents/skills", ".claude/skills", ".mcp.json", ".cursor/mcp.json"],
    ["claude", "codex", "cursor"],
  );
  await compiled(p);
  const manifest = p.read(".agnostic-ai/manifest");
  p.remove(".agnostic-ai");
  expect([await compiled(p), p.read(".agnostic-ai/manifest").match(/.*\t(?:file|key)\t.*/g)]).toEqual([
    ["AGF030 .agnostic-ai/manifest"],
    manifest.match(/.*\t(?:file|key)\t.*/g),
  ]);
  p.remove(".agnostic-ai");
  p.write({ ".mcp.json": servers({ db: { command: "other" } }) });
  const [tree, report] = [p.tree(), await run(p)];
  expect([said(report), report.written, p.tree()]).toEqual([
    expect.arrayContaining(["AGF030 .cursor/mcp.json"]),
    false,
    tree,
  ]);
});

it("refuses a hand-written file at an output's path that is in no place", async () => {
  const p = inPlace(
    { ...BOTH, ".agents/skills/a/SKILL.md": skill("a", "license: MIT\n") },
    [".claude/skills"],
    ["codex"],
  );
  expect(said(await run(p))).toEqual(["AGF204 .agents/skills/a/SKILL.md"]);
});

it.each([
  [{ ".mcp.json": '{\n"mcpServers": {,\n' }, ".mcp.json"],
  [{ ".claude/skills/gone": "-> ../../nowhere" }, ".claude/skills/gone"],
  [{ "CLAUDE.md": "-> nowhere.md" }, "CLAUDE.md"],
])("writes nothing while a place cannot be read: %j", async (broken, path) => {
  const p = inPlace({ ...BOTH, ...broken }, ["CLAUDE.md", ".claude/skills", ".mcp.json"], ["codex"]);
  const [tree, { diagnostics }] = [p.tree(), await run(p)];
  expect([diagnostics.filter(({ severity }) => severity === "error").map(({ at }) => at.file.path), p.tree()]).toEqual([
    [path],
    tree,
  ]);
});

it("takes nothing from what git ignores, not even through a link", async () => {
  const files = {
    ".gitignore": "mine/\n",
    ".claude/skills/mine/SKILL.md": skill("mine"),
    "mine/b/SKILL.md": skill("b"),
    ".claude/skills/b": "-> ../../mine/b",
    ".claude/skills/a/SKILL.md": skill("a"),
  };
  const p = inPlace(files, [".claude/skills"], ["gemini"]);
  commit(p);
  expect([await compiled(p), added(p, files)]).toEqual([[], [".agents/skills/a/SKILL.md"]]);
});

it("writes one copy where a link joins two tools' folders", async () => {
  const files = {
    ".agents/skills/b/SKILL.md": skill("b"),
    ".claude/skills": "-> ../.agents/skills",
    ".agnostic-ai/skills/c/SKILL.md": skill("c", "allowed-tools: Read\n"),
    ".claude/commands/go.md": page("description: Go"),
  };
  const p = inPlace(files, [".agents/skills", ".claude/commands"], ["claude", "codex"]);
  await compiled(p);
  expect([names(p, "claude", "skill"), names(p, "claude", "command"), names(p, "codex", "skill")]).toEqual([
    ["b", "c"],
    ["go"],
    ["b", "c", "go"],
  ]);
});

it("scopes a package's tool folders to it, under names of its own", async () => {
  const rule = (text) => page("alwaysApply: true", `${text}\n`);
  const files = {
    "api/.cursor/rules/test.mdc": rule("Api."),
    "web/.cursor/rules/test.mdc": rule("Web."),
    "web/.agents/skills/a/SKILL.md": skill("a"),
  };
  const p = inPlace(files, [".cursor/rules", ".agents/skills"], ["claude", "cursor"]);
  await compiled(p);
  expect(added(p, files)).toEqual([
    ".claude/rules/api-test.md",
    ".claude/rules/web-test.md",
    "web/.claude/skills/a/SKILL.md",
  ]);
  expect([context(p, "claude"), context(p, "claude", "web/a.ts")]).toEqual([[], ["Web."]]);
});

it("reports a manual-only skill that a tool loads in place and offers to the model", async () => {
  const files = { ".agents/skills/a/SKILL.md": skill("a", "disable-model-invocation: true\n") };
  const p = inPlace(files, [".agents/skills"], ["codex", "cursor"]);
  expect([await compiled(p), added(p, files)]).toEqual([["AGF202 codex skill.disable-model-invocation"], []]);
});

it("builds from a config that is not written yet, and checks the index", async () => {
  const p = project(BOTH);
  const text = config([".claude/skills"], ["gemini"]);
  const { outputs } = await buildAt(p.root, { pending: new Map([["agnostic-ai.yaml", text]]) });
  expect(outputs.map(({ path }) => path)).toEqual([".agents/skills/a/SKILL.md", ".agents/skills/a/x.txt"]);
  p.write({ "agnostic-ai.yaml": text });
  await compiled(p);
  commit(p);
  p.write({ ".claude/skills/c/SKILL.md": skill("c") });
  const staged = () => p.agf("compile", "--check", "--staged").code;
  expect(staged()).toBe(0);
  p.git("add", "-A");
  expect(staged()).toBe(1);
});

it("notices each change of a source with the cache on", () => {
  const p = bothWays();
  p.agf("compile");
  expect(p.agf("compile", "--check").code).toBe(0);
  p.write({ ".claude/skills/a/x.txt": "y" });
  expect([p.agf("compile", "--check").code, p.agf("compile").code, p.read(".agents/skills/a/x.txt")]).toEqual([
    1,
    0,
    "y",
  ]);
});
