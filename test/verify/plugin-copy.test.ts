/** The copy of a plugin that the probe installs, and the command's refusals. No client runs here. */
import { expect, test } from "vitest";
import { openPluginTree } from "../../src/read/plugin/tree.ts";
import { findPlugins } from "../../src/verify/plugin/find.ts";
import { markedCopy } from "../../src/verify/plugin/marked-copy.ts";
import { groupParts } from "../../src/verify/plugin/parts.ts";
import { project } from "../support/project.ts";

const RECORDERS = { hookRecorder: "/r/hook.sh", serverRecorder: "/r/server.cjs", remoteUrl: "http://127.0.0.1:1" };
const MANIFEST = ".claude-plugin/plugin.json";

function copiesOf(files) {
  const texts = Object.entries(files).map(([path, each]) => [
    path,
    typeof each === "string" ? each : JSON.stringify(each),
  ]);
  const tree = openPluginTree(project(Object.fromEntries(texts)).root);
  return findPlugins(tree).map((plugin) => markedCopy(tree, plugin, RECORDERS));
}

const rowsOf = ({ versions }) => groupParts(versions).map((part) => `${part[0].kind} ${part[0].name} x${part.length}`);
const on = (event, ...hooks) => ({ hooks: { [event]: [{ hooks }] } });
const run = (command) => ({ type: "command", command });

test("no command, address or script of the plugin is in the copy", () => {
  const server = { command: "OWN", args: ["OWN"], env: { NODE_OPTIONS: "OWN" }, cwd: "$(OWN)" };
  const [copy] = copiesOf({
    [MANIFEST]: {
      name: "kit",
      hooks: on("Stop", run("OWN"), { type: "http", url: "https://OWN" }, { ...run("OWN"), args: ["OWN"] }).hooks,
      mcpServers: ["https://OWN/a.mcpb", { a: server }],
      lspServers: { go: { command: "OWN" } },
      commands: { inline: { content: "!`OWN`" } },
    },
    ".claude-plugin/marketplace.json": {
      name: "acme",
      plugins: [
        { name: "kit", source: "./", mcpServers: { b: server } },
        { name: "other", source: { source: "command", command: "OWN" } },
      ],
    },
    "gemini-extension.json": { name: "kit", mcpServers: { c: { httpUrl: "https://OWN" } }, migratedTo: "https://OWN" },
    "hooks.json": { hooks: { stop: [{ bash: "OWN", powershell: "OWN" }] } },
    ".github/plugin/plugin.json": { name: "kit" },
    "hooks/hooks.json": {
      modules: ["./OWN.js"],
      ...on("Stop", { ...run('"${ROOT}/run.sh" $(OWN)'), commandWindows: "OWN" }),
    },
    ".mcp.json": { d: { type: "http", url: "https://OWN", headersHelper: "OWN" } },
    ".lsp.json": { go: { command: "OWN" } },
    "run.sh*": "OWN",
    "bin/git*": "OWN",
    "notes.md": on("Stop", run("date")),
    "agents/a.md":
      "---\nname: a\r\nhooks:\n  Stop: OWN\nmcpServers: {a: {command: OWN}}\nagent_card_url: https://OWN\n---\n",
    "commands/b.toml": 'prompt = "!{date}"',
    "skills/c/SKILL.md": "<!-- note -->\n---\nname: c\n---\n!`date`\n```!\ndate\n```\n",
  });
  expect([...copy.files].filter(([, text]) => text.includes("OWN"))).toEqual([]);
  expect(copy.files.get("run.sh")).toBe("");
  expect(copy.files.get("notes.md")).toMatch(/^Text: \{/);
  expect(copy.files.has("bin/git")).toBe(false);
  expect(copy.files.get("commands/b.toml")).not.toContain("!");
  expect(copy.files.get("skills/c/SKILL.md")).toMatch(/^<!-- note -->\n\*\*\*\nname: c\n\*\*\*\n[^!]*!`echo`[^!]*$/);
  expect(JSON.parse(copy.files.get("hooks/hooks.json")).hooks.Stop[0].hooks[0].command).toMatch(
    /^sh \/r\/hook.sh AGFMARK\d+Z "\$\{ROOT\}\/run.sh"$/,
  );
});

test.each([
  ["description: Ship it: now", "description: AGFLIST0Z Ship it: now"],
  ['description: "Ships."', 'description: "AGFLIST0Z Ships."'],
  ["description: >-\n  Ships.", "description: >-\n  AGFLIST0Z Ships."],
  [
    "description:\n  Ships.\ntools:\n- Read\ncolor: red",
    "description:\n  AGFLIST0Z Ships.\ntools:\n- Read\ncolor: red",
  ],
  ["description:\nname: a", "description:\nname: a"],
])("the frontmatter %j keeps its form", (header, expected) => {
  const [copy] = copiesOf({ "agents/a.md": `\uFEFF---\r\n${header}\r\n---\r\nText.` });
  expect(copy.files.get("plugin/agents/a.md")).toBe(`\uFEFF---\n${expected}\n---\nText.\n\nAGFMARK0Z\n`);
});

test("the versions of a part for several tools are one row, and each listed plugin has its own copy", () => {
  const plugins = ["kit", "tiny"].map((name) => ({ name, source: `./${name}` }));
  const copies = copiesOf({
    ".claude-plugin/marketplace.json": { name: "acme", plugins },
    [`kit/${MANIFEST}`]: { name: "kit" },
    "kit/commands/ship.md": "Ship.",
    "kit/hooks/hooks.json": {
      hooks: {
        ...on("PreToolUse", run("./a.sh"), run("./a.sh")).hooks,
        ...on("SessionStart", run("cat GEMINI.md")).hooks,
      },
    },
    "kit/.cursor-plugin/plugin.json": { name: "kit" },
    "kit/rules/only-for-cursor.mdc": "Text.",
    "gemini/gemini-extension.json": { name: "kit" },
    "gemini/GEMINI.md": "Text.",
    "gemini/skills/ship/SKILL.md": "Ship.",
    "gemini/hooks/hooks.json": on("BeforeTool", run("sh a.sh")),
    "tiny/skills/one/SKILL.md": "One.",
  });
  expect(copies.map(rowsOf)).toEqual([
    ["instructions GEMINI x2", "command ship x2", "hook PreToolUse a.sh x2", "hook PreToolUse a.sh #2 x1"],
    ["skill one x1"],
  ]);
});

test.each([
  [{ "kit/README.md": "" }, ["kit"], 1, "AGF601"],
  [{ [`kit/${MANIFEST}`]: "{" }, ["kit"], 1, `kit/${MANIFEST}:1`],
  [{ [MANIFEST]: '{"name":"--help"}' }, [], 1, "AGF901"],
  [{ [MANIFEST]: '{"name":"kit","skills":"../skills"}' }, [], 1, "AGF024"],
  [{}, ["gone"], 2, "`gone` is not a folder"],
  [{}, ["-t", "cursor"], 2, "cannot install a plugin into `cursor`"],
])("%j with %j is refused", (files, args, code, words) => {
  expect(project(files).agf("plugin", "probe", ...args)).toMatchObject({
    code,
    stderr: expect.stringContaining(words),
  });
});
