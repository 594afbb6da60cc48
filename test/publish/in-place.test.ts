/** `agf adopt` and `agf plugin build` in a hand-written plugin or marketplace. */
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { page } from "../support/emitted.ts";
import { project } from "../support/project.ts";
import { SH } from "../support/system.ts";

const json = JSON.stringify;
const hook = (matcher) => [
  { matcher, hooks: [{ type: "command", command: 'python3 "${CLAUDE_PLUGIN_ROOT}/hooks/guard.py"' }] },
];
const PLUGIN = {
  ".claude-plugin/plugin.json": json({ name: "kit", version: "1.0.0", lspServers: { go: { command: "gopls" } } }),
  "skills/a/SKILL.md": page("name: a\ndescription: A\ntools: Read"),
  "commands/ship.md": page("description: Ships"),
  "hooks/hooks.json": json({ hooks: { PreToolUse: hook("mcp__plugin_kit_db__drop"), CwdChanged: hook(undefined) } }),
  "hooks/guard.py*": "from core import rules\n",
  "core/rules.py": "",
  "docs/notes.md": "",
  ".mcp.json": json({ mcpServers: { db: { command: "db" } } }),
};

function adopted(files, ...args) {
  const made = project(files);
  made.git("init", "-q");
  const before = made.tree();
  expect(made.agf("adopt", ...args).code).toBe(0);
  expect(made.tree()).toEqual(before);
  const { code, stdout } = made.agf("adopt", "--apply", ...args);
  expect(code).toBe(0);
  expect(made.tree()).toMatchObject(before);
  expect(made.agf("plugin", "build", "--check").code).toBe(0);
  const added = Object.keys(made.tree()).filter(
    (path) => !(path in before) && !/^\.ag(?:f-plugin|nostic-ai)\//.test(path),
  );
  return { ...made, before, added, stdout };
}

test("a plugin keeps its files, and gets what the other tools need", () => {
  const made = adopted(PLUGIN, "-t", "codex,copilot,gemini");
  expect(made.added).toEqual([
    ".claude-plugin/marketplace.json",
    ".codex-plugin/hooks.json",
    ".codex-plugin/mcp.json",
    ".codex-plugin/plugin.json",
    ".github/plugin/hooks.json",
    ".github/plugin/plugin.json",
    "agf/codex.json",
    "agf/copilot.json",
    "agf/hook.cjs",
    "agf/skills/codex-copilot/ship/SKILL.md",
    "agf/skills/codex-copilot/ship/agents/openai.yaml",
    "agnostic-ai.yaml",
    "gemini/agf/gemini.json",
    "gemini/agf/hook.cjs",
    "gemini/commands/ship.toml",
    "gemini/core/rules.py",
    "gemini/gemini-extension.json",
    "gemini/hooks/guard.py*",
    "gemini/hooks/hooks.json",
    "gemini/skills/a/SKILL.md",
  ]);
  expect(made.json(".codex-plugin/plugin.json").skills).toEqual(["./skills", "./agf/skills/codex-copilot"]);
  expect(made.read(".codex-plugin/hooks.json")).toContain("matcher=mcp__db__drop");
  expect(made.stdout).toMatch(/hook\.other-events[\s\S]*settings\.plugin-parts/);
  expect(made.agf("undo").code).toBe(0);
  expect(Object.keys(made.tree()).filter((path) => !path.startsWith(".agnostic-ai/"))).toEqual(
    Object.keys(made.before),
  );
});

test("the version is written once, and a deleted part goes from every tool", () => {
  const made = adopted(PLUGIN);
  made.write({ ".claude-plugin/plugin.json": json({ name: "kit", version: "2.0.0" }) });
  made.remove("commands");
  expect(made.agf("plugin", "build", "--check").code).toBe(1);
  expect(made.agf("plugin", "build").code).toBe(0);
  const manifests = [
    ".codex-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
    ".github/plugin/plugin.json",
    "gemini/gemini-extension.json",
  ];
  expect(manifests.map((path) => made.json(path).version)).toEqual(manifests.map(() => "2.0.0"));
  expect(Object.keys(made.tree()).filter((path) => /ship/.test(path))).toEqual([]);
});

test("a command with a skill's name is no second skill", () => {
  const made = adopted({ ...PLUGIN, "commands/a.md": page("description: Also A") });
  expect(made.added.filter((path) => path.endsWith("/a/SKILL.md"))).toEqual(["gemini/skills/a/SKILL.md"]);
  expect(made.stdout).toContain("command.name");
});

test("a hook that sees which tool runs it, and answers in that tool's keys, still works", () => {
  const answer = (reply) => [{ hooks: [{ type: "command", command: `echo '${json(reply)}'` }] }];
  const hooks = {
    SessionStart: answer({ additionalContext: "Hello" }),
    PreToolUse: answer({ permissionDecision: "deny", permissionDecisionReason: "No" }),
  };
  const made = adopted({ ...PLUGIN, "hooks/hooks.json": json({ hooks }) }, "-t", "copilot");
  const run = (event) => {
    const [{ bash }] = made.json(".github/plugin/hooks.json").hooks[event];
    const env = { ...made.env, CLAUDE_PLUGIN_ROOT: made.root };
    return JSON.parse(
      execFileSync(SH, ["-c", bash], {
        env,
        input: json({ toolName: "bash", toolArgs: { command: "ls" } }),
        encoding: "utf8",
      }),
    );
  };
  expect(run("sessionStart")).toMatchObject({ additionalContext: "Hello" });
  expect(run("preToolUse")).toMatchObject({ permissionDecision: "deny", permissionDecisionReason: "No" });
});

test("a server in `dist/` is copied, but not a file that git ignores, even through a link", () => {
  const made = adopted({
    ...PLUGIN,
    ".mcp.json": json({ db: { command: "node", args: ["${CLAUDE_PLUGIN_ROOT}/dist/db.js"] } }),
    ".gitignore": "*.key\n",
    "dist/db.js": "",
    "dist/own.key": "private",
    "dist/linked": "-> own.key",
  });
  expect(made.added.filter((path) => path.includes("dist/"))).toEqual(["gemini/dist/db.js"]);
});

test("a marketplace that only lists other repositories is adopted as a project", () => {
  const plugins = [{ name: "far", source: { source: "github", repo: "acme/far" } }];
  const made = project({ ".claude-plugin/marketplace.json": json({ name: "shop", plugins }), "CLAUDE.md": "Text\n" });
  expect(made.agf("adopt", "--apply").code).toBe(0);
  expect(made.read("agnostic-ai.yaml")).not.toContain("plugin");
});

test("a tool with a hand-written manifest gets nothing", () => {
  const own = json({ name: "kit", version: "1.0.0" });
  const made = adopted({ ...PLUGIN, ".codex-plugin/plugin.json": own, "gemini-extension.json": own });
  expect(made.added.filter((path) => /codex|gemini/.test(path))).toEqual([]);
  expect(made.added).toContain(".cursor-plugin/plugin.json");
});

test("each plugin that a marketplace keeps is built in its own folder", () => {
  const inFolder = Object.entries(PLUGIN).map(([path, text]) => [`plugins/kit/${path}`, text]);
  const plugins = [
    { name: "kit", source: "./plugins/kit" },
    { name: "bare", source: "./bare", description: "No manifest" },
    { name: "far", source: { source: "github", repo: "acme/far" } },
  ];
  const made = adopted({
    ...Object.fromEntries(inFolder),
    "bare/skills/b/SKILL.md": page("name: b\ndescription: B"),
    ".claude-plugin/marketplace.json": json({ name: "shop", owner: { name: "Acme" }, plugins }),
  });
  expect(made.json(".cursor-plugin/marketplace.json").plugins.map(({ source }) => source)).toEqual([
    "./plugins/kit",
    "./bare",
  ]);
  expect(made.json("bare/.codex-plugin/plugin.json")).toMatchObject({ name: "bare", description: "No manifest" });
  expect(made.added).toContain("gemini/bare/skills/b/SKILL.md");
});

test("a repository with a set-up of its own is adopted as a project, unless `--as-plugin` is given", () => {
  const files = { ...PLUGIN, ".claude/commands/release.md": "Release.\n" };
  expect(project(files).agf("adopt").stdout).toContain("`agf adopt --as-plugin`");
  expect(adopted(files, "--as-plugin").added.join()).not.toContain("release");
});

test("a bad version or a broken file is an error with its line, and nothing is written", () => {
  for (const [path, text] of [
    [".claude-plugin/plugin.json", '{\n"name": "kit",\n"version": "one"\n}'],
    ["hooks/hooks.json", '{\n"hooks":\n}'],
  ]) {
    const made = project({ ...PLUGIN, [path]: text });
    const before = made.tree();
    expect(made.agf("adopt", "--apply")).toMatchObject({ code: 1, stderr: expect.stringContaining(`${path}:3`) });
    expect(made.tree()).toEqual(before);
  }
});

test("a credential that the plugin has published already gets a warning, and does not stop the adoption", () => {
  const token = `ghp_${"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"}`;
  const made = project({ ...PLUGIN, "skills/a/example.md": `Example: ${token}\n` });
  expect(made.agf("adopt", "--apply")).toMatchObject({ code: 0, stderr: expect.stringContaining("warning[AGF504]") });
});

test("adopt says which tools and plugins it adds nothing to", () => {
  const own = project({ ...PLUGIN, "gemini-extension.json": json({ name: "kit", version: "1.0.0" }) });
  expect(own.agf("adopt").stdout).toContain("hand-written manifest: gemini.");
  const plugins = ["a", "b"].map((name) => ({ name, source: "./", skills: [`./skills/${name}`] }));
  const shared = project({
    ".claude-plugin/marketplace.json": json({ name: "acme", owner: { name: "Acme" }, plugins }),
    "skills/a/SKILL.md": page("description: A"),
    "skills/b/SKILL.md": page("description: B"),
  });
  expect(shared.agf("adopt", "--as-plugin").stderr).toContain("shares its folder");
});
