/** `agf plugin build`, from a project's source. test/clients/plugins.test.ts installs the result. */
import { rmSync, symlinkSync } from "node:fs";
import Ajv from "ajv";
import { describe, expect, test } from "vitest";
import { page } from "../support/emitted.ts";
import { FIVE, project, readTree, source } from "../support/project.ts";

const ABOUT = "name: kit, version: 1.0.0, description: A kit, author: Team";
const skill = (more = "", body = "Body.") => page(`description: A skill${more}`, body);
const KIT = "dist/plugin/plugins/kit";

function author(specs, { keys = ABOUT, files = {}, config = "" } = {}) {
  return project({ ...source(["claude"], specs, `plugin: { ${keys} }\n${config}`), ...files });
}

function built(...args: Parameters<typeof author>) {
  const made = author(...args);
  const { code, stderr, json } = made.agf("plugin", "build", "--json");
  expect([code, stderr, json().errors]).toEqual([0, "", []]);
  const gaps = json().diagnostics.flatMap(({ message }) => message);
  return { ...made, gaps: gaps.join("\n"), paths: Object.keys(readTree(made.path("dist/plugin"))) };
}

/** Each error as `code file:line`. */
function refused(made, ...args) {
  const before = made.tree();
  const { code, stderr } = made.agf("plugin", "build", ...args);
  expect(code).toBe(1);
  expect(made.tree()).toEqual(before);
  return [...stderr.matchAll(/^error\[(\w+)\].*\n *--> ([^:\n]+(?::\d+)?)/gm)].map(([, id, at]) => `${id} ${at}`);
}

test("tools share a skill's copy, and each manifest names only the folders that are for its tool", () => {
  const made = built({
    "skills/all/SKILL.md": skill("", "Run ${CLAUDE_SKILL_DIR}/go.sh."),
    "skills/all/go.sh*": "true\n",
    "skills/some/SKILL.md": skill("\ntargets: [codex, copilot]"),
    "commands/ship.md": skill(),
  });
  expect(made.paths.filter((path) => /SKILL|ship\.|go\.sh/.test(path)).sort()).toEqual([
    "gemini/commands/ship.toml",
    "gemini/skills/all/SKILL.md",
    "gemini/skills/all/go.sh*",
    "plugins/kit/agf/skills/codex-copilot/some/SKILL.md",
    "plugins/kit/agf/skills/codex-cursor-copilot/ship/SKILL.md",
    "plugins/kit/commands/ship.md",
    "plugins/kit/skills/all/SKILL.md",
    "plugins/kit/skills/all/go.sh*",
  ]);
  const about = { name: "kit", version: "1.0.0", description: "A kit", author: { name: "Team" } };
  expect(made.json(`${KIT}/.claude-plugin/plugin.json`)).toEqual(about);
  expect(made.json(`${KIT}/.cursor-plugin/plugin.json`)).toMatchObject({
    skills: ["./skills", "./agf/skills/codex-cursor-copilot"],
    commands: [],
  });
  expect(made.read(`${KIT}/skills/all/SKILL.md`)).toContain("${CLAUDE_SKILL_DIR}/go.sh");
  expect(made.gaps).toMatch(/Codex does not fill in the skill's folder/);
});

test("a script is called from the plugin's folder, however the source names it", () => {
  const forms = ["", "./", '"$CLAUDE_PROJECT_DIR"/', "${CLAUDE_PROJECT_DIR}/"].map(
    (start) => `${start}.agnostic-ai/scripts/g.sh`,
  );
  forms.push("sh '.agnostic-ai/scripts/g.sh'", '"${CLAUDE_PLUGIN_ROOT}"/scripts/g.sh');
  const made = built({
    "hooks/g.yaml": JSON.stringify({ event: "Stop", command: forms.map((form, index) => `${form} ${index}`) }),
    "scripts/g.sh*": '. "$(dirname "$0")/lib.sh"\n',
    "scripts/lib.sh": "true\n",
    "scripts/db.js": "",
    "scripts/unused.sh": "",
    "mcps/db.yaml": "command: node\nargs: [./.agnostic-ai/scripts/db.js]\n",
  });
  expect(
    made.json(`${KIT}/hooks/hooks.json`).hooks.Stop[0].hooks.map(({ command }) => command.replaceAll(/["']/g, "")),
  ).toEqual(["", "", "", "", "sh ", ""].map((start, index) => `${start}\${CLAUDE_PLUGIN_ROOT}/scripts/g.sh ${index}`));
  expect(Object.keys(readTree(made.path(`${KIT}/scripts`)))).toEqual(["db.js", "g.sh*", "lib.sh"]);
  const files = [
    ".mcp.json",
    ".codex-plugin/mcp.json",
    ".cursor-plugin/mcp.json",
    "../../gemini/gemini-extension.json",
  ];
  expect(files.map((file) => made.json(`${KIT}/${file}`).mcpServers.db).map(({ args, cwd }) => [...args, cwd])).toEqual(
    [
      ["${CLAUDE_PLUGIN_ROOT}/scripts/db.js", undefined],
      ["./scripts/db.js", "."],
      ["${CURSOR_PLUGIN_ROOT}/scripts/db.js", undefined],
      ["${extensionPath}/scripts/db.js", undefined],
    ],
  );
});

test("guards name a server as Claude Code does in a plugin, and a plugin grants nothing", () => {
  const made = built({
    "mcps/db.yaml": "command: db\nexcludeTools: [wipe]\n",
    "hooks/g.yaml": "event: PreToolUse\nmatcher: mcp__db__.*\ncommand: check\n",
    "settings/s.yaml": "permissions: { allow: [Bash(ls *)], deny: [mcp__db__drop, mcp__other__drop] }\n",
  });
  const denied = (id) => made.json(`${KIT}/agf/${id}.rules.json`).deny.map(({ rule }) => rule);
  expect(denied("claude")).toEqual(["mcp__plugin_kit_db__drop", "mcp__other__drop", "mcp__plugin_kit_db__wipe"]);
  expect(denied("codex")).toEqual(["mcp__db__drop", "mcp__other__drop"]);
  expect(made.json(`${KIT}/hooks/hooks.json`).hooks.PreToolUse[0].matcher).toBe("mcp__plugin_kit_db__.*");
  expect(JSON.stringify(readTree(made.path("dist/plugin")))).not.toContain("ls *");
  expect(made.gaps).toMatch(/Claude Code loads no allow rules from a plugin/);
});

test("what no tool takes from a plugin is reported", () => {
  const { gaps, read } = built({
    "reviews/r.md": "Be kind.\n",
    "overlays/claude.settings.json": '{ "env": { "A": "1" } }',
    "agents/a.md": page("description: A\npermissionMode: plan"),
    "hooks/h.yaml": "event: CwdChanged\ncommand: x\n",
    "AGNOSTIC_AI.md": "A long text. ".repeat(900),
  });
  for (const words of [
    "no reviews",
    "no settings from",
    "ignores this in a plugin",
    "no subagents",
    "CwdChanged",
    "only the start",
  ])
    expect(gaps).toContain(words);
  expect(read(`${KIT}/.codex-plugin/hooks.json`)).toContain("additionalContextLimit");
});

test("personal specs, ignored files and packs that the config does not name stay out", () => {
  const packs = project({ "a/skills/from-a/SKILL.md": skill(), "b/skills/from-b/SKILL.md": skill() });
  const specs = { "skills/own/SKILL.md": skill(), "skills/own/notes.txt": "x", "local/skills/mine/SKILL.md": skill() };
  const made = author(specs, { keys: `${ABOUT}, packs: [a]`, files: { ".gitignore": "notes.txt\n" } });
  made.git("init", "-q");
  for (const name of ["a", "b"]) expect(made.agf("packs", "add", packs.path(name), "--yes").code).toBe(0);
  expect(made.agf("plugin", "build").code).toBe(0);
  expect(Object.keys(readTree(made.path(`${KIT}/skills`)))).toEqual(["from-a/SKILL.md", "own/SKILL.md"]);
});

test.each([false, true])("no personal file goes in by a link, an import or a skill's folder (git: %s)", (hasGit) => {
  const specs = {
    "AGNOSTIC_AI.md": "Shared\n\n@../private.md\n",
    "skills/a/SKILL.md": skill(),
    "skills/a/key.secret": "PERSONAL",
    "skills/a/.env.production": "PERSONAL",
    "skills/a/.env.example": "A=",
    "rules/ignored.md": "PERSONAL\n",
    "local/rules/mine.md": "PERSONAL\n",
    "hooks/h.yaml": "event: Stop\ncommand: sh .agnostic-ai/scripts/s.sh\n",
    "scripts/s.sh": '. "$(dirname "$0")/.env"\n',
    "scripts/.env": "PERSONAL",
  };
  const files = { ".gitignore": "*.secret\nignored.md\nprivate.md\n", "private.md": "PERSONAL\n" };
  const made = author(specs, { files, config: "sync: { resolve-imports: inline }\n" });
  for (const [link, target] of [
    ["rules/linked.md", "../local/rules/mine.md"],
    ["skills/a/linked.md", "../../local/rules/mine.md"],
  ])
    symlinkSync(target, made.path(`.agnostic-ai/${link}`));
  if (hasGit) made.git("init", "-q");
  const { code, stderr } = made.agf("plugin", "build");
  expect([code, stderr]).toEqual([0, expect.stringContaining("left out of the plugin")]);
  expect(JSON.stringify(readTree(made.path("dist/plugin")))).not.toContain("PERSONAL");
  expect(Object.keys(readTree(made.path(`${KIT}/skills/a`)))).toEqual([".env.example", "SKILL.md"]);
  expect(made.read("dist/plugin/gemini/context.md")).toContain("Shared");
});

test("undo reverses builds and compiles, newest first", () => {
  const made = built({ "skills/a/SKILL.md": skill() });
  expect(made.agf("compile").code).toBe(0);
  made.write({ ".agnostic-ai/skills/a/SKILL.md": skill("", "Newer.") });
  expect(made.agf("plugin", "build").code).toBe(0);
  const { history } = made.agf("undo", "--list", "--json").json();
  expect(history.map(({ command }) => command)).toEqual(["plugin build", "compile", "plugin build"]);
  expect(made.agf("undo").stdout).toContain(`${KIT}/skills/a/SKILL.md`);
  expect([made.read(`${KIT}/skills/a/SKILL.md`), made.has(".claude")]).toEqual([
    expect.stringContaining("Body."),
    true,
  ]);
  expect(made.agf("undo").stdout).toContain("agf compile");
  expect(made.agf("undo").code).toBe(0);
  expect(made.has(KIT)).toBe(false);

  const other = project({ "README.md": "Mine\n" });
  expect(made.agf("plugin", "build", "--out", other.root).code).toBe(0);
  expect(other.agf("undo").code).toBe(0);
  expect([other.has("plugins"), other.read("README.md")]).toEqual([false, "Mine\n"]);
});

test("the files of a removed spec go, but not one that was edited", () => {
  const made = built({ "skills/a/SKILL.md": skill(), "skills/b/SKILL.md": skill() });
  made.write({ "dist/plugin/gemini/skills/b/SKILL.md": "Edited\n" });
  rmSync(made.path(".agnostic-ai/skills/b"), { recursive: true });
  expect(made.agf("plugin", "build").stderr).toContain("Delete it, or move it into the source.");
  expect([made.has(`${KIT}/skills/b`), made.read("dist/plugin/gemini/skills/b/SKILL.md")]).toEqual([false, "Edited\n"]);
});

test("a plugin that is installed as a pack brings its files", () => {
  const other = project({
    ".claude-plugin/plugin.json": '{ "name": "other" }',
    "hooks/hooks.json": JSON.stringify({
      hooks: { Stop: [{ hooks: [{ type: "command", command: 'sh "${CLAUDE_PLUGIN_ROOT}/bin/x.sh"' }] }] },
    }),
    "bin/x.sh": "true\n",
  });
  const made = author({}, { keys: `${ABOUT}, packs: [other]` });
  expect(made.agf("add", other.root, "--name", "other", "--yes").code).toBe(0);
  expect(made.agf("plugin", "build").code).toBe(0);
  const { command } = made.json(`${KIT}/hooks/hooks.json`).hooks.Stop[0].hooks[0];
  expect(made.read(command.replace(/^sh "\$\{CLAUDE_PLUGIN_ROOT\}(.*)"$/, `${KIT}$1`))).toBe("true\n");
});

test("several plugins share a marketplace, and one that is removed goes whole", () => {
  const entry = (name) => `{ name: ${name}, include: [.agnostic-ai/skills/${name}] }`;
  const specs = { "skills/a/SKILL.md": skill(), "skills/b/SKILL.md": skill() };
  const made = built(specs, { keys: `${ABOUT}, plugins: [${entry("a")}, ${entry("b")}]` });
  expect(made.json("dist/plugin/.claude-plugin/marketplace.json")).toMatchObject({
    name: "kit",
    plugins: [{ source: "./plugins/a" }, { source: "./plugins/b" }],
  });
  const skills = ["gemini/a/skills/a", "gemini/b/skills/b", "plugins/a/skills/a", "plugins/b/skills/b"];
  expect(made.paths.filter((path) => path.endsWith("SKILL.md"))).toEqual(skills.map((path) => `${path}/SKILL.md`));
  made.write(source(FIVE, {}, `plugin: { ${ABOUT}, plugins: [${entry("a")}] }`));
  expect(made.agf("plugin", "build").code).toBe(0);
  expect(["plugins/a", "plugins/b", "gemini/b"].filter((path) => made.has(`dist/plugin/${path}`))).toEqual([
    "plugins/a",
  ]);
});

// The facts are those of the schemas in https://github.com/cursor/plugins/tree/main/schemas, which allow no other keys.
test("Cursor's manifest and marketplace have only the keys and types that its schemas allow", () => {
  const closed = (properties, ...required) => ({ type: "object", properties, required, additionalProperties: false });
  const all = (keys, type) => Object.fromEntries(keys.split(" ").map((key) => [key, type]));
  const text = { type: "string" };
  const name = { ...text, pattern: "^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$" };
  const person = closed({ name: { ...text, minLength: 1 }, email: { ...text, format: "email" } }, "name");
  const manifest = closed(
    {
      name,
      author: person,
      ...all("description version license", text),
      ...all("homepage repository", { ...text, format: "uri" }),
      keywords: { type: "array", items: text },
      ...all("commands agents skills rules", { type: ["string", "array"], items: text }),
      ...all("hooks mcpServers", { type: ["string", "object"] }),
    },
    "name",
  );
  const plugins = { type: "array", items: closed({ name, source: text, description: text }, "name", "source") };
  const marketplace = closed({ name: text, owner: person, metadata: { type: "object" }, plugins }, "name", "plugins");

  const full =
    "name: kit, version: 1.0.0, description: A, license: MIT, keywords: [a], homepage: 'https://a.example', " +
    "repository: 'https://a.example/kit', author: { name: A, email: a@a.example, url: 'https://a.example' }";
  const everyKind = {
    "skills/a/SKILL.md": skill(),
    "agents/b.md": skill(),
    "commands/c.md": skill(),
    "rules/d.md": "Text\n",
    "hooks/e.yaml": "event: Stop\ncommand: x\n",
    "mcps/f.yaml": "command: x\n",
  };
  const ajv = new Ajv({ allErrors: true });
  for (const made of [
    built(everyKind, { keys: full }),
    built({}, { keys: ABOUT.replace("Team", '{ name: A, email: "" }') }),
  ]) {
    for (const [schema, path] of [
      [manifest, `${KIT}/.cursor-plugin/plugin.json`],
      [marketplace, "dist/plugin/.cursor-plugin/marketplace.json"],
    ])
      expect(ajv.validate(schema, made.json(path)), ajv.errorsText()).toBe(true);
  }
});

test("the Agent Plugins package is a folder apart, so it turns off no hooks", () => {
  const specs = {
    "skills/a/SKILL.md": skill(),
    "rules/r.md": "Text\n",
    "mcps/db.yaml": "command: .agnostic-ai/scripts/db\n",
    "scripts/db*": "",
  };
  const made = built(specs, { keys: `${ABOUT}, targets: [codex, agents-md]` });
  expect(Object.keys(readTree(made.path("dist/plugin/agent-plugins")))).toEqual([
    "mcp.json",
    "plugin.json",
    "scripts/db*",
    "skills/a/SKILL.md",
  ]);
  expect(made.json("dist/plugin/agent-plugins/mcp.json")).toEqual({
    $schema: "https://agent-plugins.org/schemas/1.0.0/mcp.schema.json",
    mcpServers: { db: { type: "stdio", command: "./scripts/db" } },
  });
  expect(made.has(`${KIT}/plugin.json`)).toBe(false);
  expect(made.gaps).toMatch(/AGENTS.md loads no rules/);
});

test("--check finds drift, a build keeps the author's own keys and files, and a hand edit stops it", () => {
  const made = built({ "skills/a/SKILL.md": skill() });
  const manifest = `${KIT}/.codex-plugin/plugin.json`;
  made.write({
    [manifest]: JSON.stringify({ ...made.json(manifest), interface: { logo: "x.png" } }),
    [`${KIT}/README.md`]: "Mine\n",
  });
  expect(made.agf("plugin", "build", "--check").code).toBe(0);
  made.write({ "agnostic-ai.yaml": made.read("agnostic-ai.yaml").replace("1.0.0", "1.1.0") });
  expect(made.agf("plugin", "build", "--check")).toMatchObject({ code: 1, stdout: expect.stringContaining("5 of") });
  expect(made.agf("plugin", "build").code).toBe(0);
  expect(made.json(manifest)).toMatchObject({ version: "1.1.0", interface: { logo: "x.png" } });
  expect(made.read(`${KIT}/README.md`)).toBe("Mine\n");
  made.write({ [`${KIT}/skills/a/SKILL.md`]: "Edited\n" });
  expect(refused(made)).toEqual([`AGF204 ${KIT}/skills/a/SKILL.md:1`]);
});

test("a build into the project's root and a compile leave each other alone", () => {
  const made = author({ "skills/a/SKILL.md": skill(), "AGNOSTIC_AI.md": "Text\n" }, { keys: `${ABOUT}, out: .` });
  for (const line of ["plugin build", "compile", "plugin build --check", "compile --check", "gaps --as-plugin accept"])
    expect(made.agf(...line.split(" ")).code, line).toBe(0);
  expect(made.has(".claude-plugin/marketplace.json")).toBe(true);
  expect(made.agf("plugin", "build").stdout).not.toContain("gap");
});

describe("nothing is written after", () => {
  const config = (lines) => project(source(FIVE, {}, `plugin:\n${lines.map((line) => `  ${line}\n`).join("")}`));

  test("bad keys", () => {
    const lines = [
      "name: My Kit",
      "version: 1.0",
      "description: x",
      "author: x",
      "targets: [zed]",
      "packs: [a]",
      "include: [x]",
    ];
    expect(refused(config(lines)).sort()).toEqual([3, 4, 7, 8, 9].map((line) => `AGF096 agnostic-ai.yaml:${line}`));
    expect(refused(config(["name: kit"]))).toEqual(["AGF096 agnostic-ai.yaml:3"]);
    expect(refused(project(source(FIVE)))).toEqual(["AGF096 agnostic-ai.yaml"]);
  });

  test("values that a tool refuses", () => {
    const lines = ["name: agent-skills", "version: 1.0.0", 'description: " "', "author: A"];
    expect(refused(config(lines)).sort()).toEqual([3, 3].map((line) => `AGF096 agnostic-ai.yaml:${line}`));
    expect(refused(author({}, { keys: `${ABOUT}, plugins: []` }))).toEqual(["AGF096 agnostic-ai.yaml:2"]);
  });

  test("an `--out` that is a file, in `.git` or empty", () => {
    for (const out of ["agnostic-ai.yaml", ".git/kit"])
      expect(refused(author({}), "--out", out)).toEqual([`AGF024 ${out}`]);
    expect(author({}).agf("plugin", "build", "--out", "").code).toBe(2);
  });

  test("a folder that leaves the project, or lies in the source", () => {
    expect(refused(author({}, { keys: `${ABOUT}, out: ../elsewhere` }))).toEqual(["AGF024 agnostic-ai.yaml:2"]);
    expect(refused(author({}), "--out", ".agnostic-ai/skills")).toEqual(["AGF024 .agnostic-ai/skills"]);
  });

  test("a file outside the plugin", () => {
    const specs = {
      "hooks/a.yaml": 'event: Stop\ncommand: sh "$CLAUDE_PROJECT_DIR"/tools/a.sh package.json\n',
      "hooks/theirs.yaml": "event: Stop\ncommand: $PWD/tools/a.sh\n",
      "mcps/b.yaml": "command: node\nargs:\n  - .agnostic-ai/scripts/gone.js\n",
      "skills/c/SKILL.md": skill("", "See [it](../../../docs/api.md)."),
    };
    const files = { "tools/a.sh": "", "package.json": "{}", "docs/api.md": "" };
    const places = ["hooks/a.yaml:2", "mcps/b.yaml:3", "skills/c/SKILL.md:5"];
    expect(refused(author(specs, { files })).sort()).toEqual(places.map((at) => `AGF097 .agnostic-ai/${at}`));
  });

  test("a credential, even if git ignores the output", () => {
    const token = `ghp_${"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"}`;
    const made = author(
      { "mcps/a.yaml": `command: a\nenv:\n  TOKEN: ${token}\n` },
      { files: { ".gitignore": "dist\n" } },
    );
    made.git("init", "-q");
    expect(refused(made)).toEqual(["AGF504 .agnostic-ai/mcps/a.yaml:3"]);
    expect(made.agf("plugin", "build").stderr).not.toContain(token);
  });
});

test("the tools' own files go in, if they are sources that may be shared", () => {
  const files = {
    ".claude/skills/a/SKILL.md": skill("\nname: a"),
    ".claude/settings.json": JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: "mine" }] }] } }),
  };
  const made = built({}, { files, config: "version: 2\nplaces: [.claude/skills, .claude/settings.json]\n" });
  expect(made.paths.filter((path) => /SKILL|hooks/.test(path))).toEqual([
    "gemini/skills/a/SKILL.md",
    "plugins/kit/skills/a/SKILL.md",
  ]);
  expect(made.gaps).toMatch(/not shared with other tools/);
});
