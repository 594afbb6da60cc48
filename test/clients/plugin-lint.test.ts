/** Lint reports an error wherever `claude plugin validate` rejects a plugin or marketplace, and seldom elsewhere. */
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { lint } from "../../src/checks/lint.ts";
import { runProgram } from "../../src/verify/programs.ts";
import { project } from "../support/project.ts";
import { CLIENT_FOLDER } from "./support.ts";

const MANIFEST = ".claude-plugin/plugin.json";
const plugin = (fields = {}, files = {}) => ({
  [MANIFEST]: { name: "kit", version: "1.0.0", description: "A kit.", author: { name: "Acme" }, ...fields },
  ...files,
});
const marketplace = (fields = {}, entry = {}, files = {}) => ({
  ".claude-plugin/marketplace.json": {
    name: "acme",
    owner: { name: "Acme" },
    plugins: [{ name: "kit", source: "./kit", ...entry }],
    ...fields,
  },
  [`kit/${MANIFEST}`]: plugin()[MANIFEST],
  ...files,
});
const handler = (fields) => ({ Stop: [{ hooks: [{ type: "command", command: "true", ...fields }] }] });
const option = (fields) => ({ userConfig: { token: { type: "string", title: "T", description: "D", ...fields } } });
const lsp = (fields) => ({ go: { command: "gopls", extensionToLanguage: { ".go": "go" }, ...fields } });

const MANIFEST_FIELDS = [
  {},
  ...[undefined, "", "My Kit", "My_Kit", 7, null, "a/b", "a@b"].map((name) => ({ name })),
  ...["1", 1, null].map((version) => ({ version })),
  ...["Acme", {}, { name: "" }, { name: "A", email: 1 }, { name: "A", url: 1 }].map((author) => ({ author })),
  ...["acme.example", "https://acme.example", 1].map((homepage) => ({ homepage })),
  { description: ["A kit."] },
  { description: null },
  { displayName: 1 },
  { repository: { url: "https://acme.example" } },
  { license: 1 },
  { keywords: "a" },
  { keywords: [1] },
  { category: "tools" },
  ...["skills", "./gone", "../skills", "/skills", {}, [1], "./a/../.."].map((skills) => ({ skills })),
  ...["./gone.md", "./", 1].map((agents) => ({ agents })),
  ...["./gone", 1, { a: { content: "Hi." } }, { a: {} }, { a: "./a.md" }].map((commands) => ({ commands })),
  ...["./gone.json", "./", 1, {}, handler({}), { hooks: handler({}) }, { Stp: [] }].map((hooks) => ({ hooks })),
  ...[{ type: "shell" }, { command: undefined }, { timeout: "5" }].map((fields) => ({ hooks: handler(fields) })),
  ...["./gone.json", "./", 1, { a: { command: "a" } }, { a: {} }, { a: { command: "a", args: "b" } }].map(
    (mcpServers) => ({ mcpServers }),
  ),
  ...[{}, { command: undefined }, { extensionToLanguage: undefined }].map((fields) => ({ lspServers: lsp(fields) })),
  ...["./gone", {}].map((outputStyles) => ({ outputStyles })),
  ...[{}, { type: "text" }, { title: undefined }, { description: undefined }, { sensitive: "yes" }].map(option),
  { userConfig: [] },
  ...[["a"], [{ name: "a" }], "a", { a: "1" }, [{}]].map((dependencies) => ({ dependencies })),
  ...["a", [{}]].map((channels) => ({ channels })),
  { settings: 1 },
  { defaultEnabled: "yes" },
];

const PLUGIN_FILES = [
  { [MANIFEST]: "{" },
  { [MANIFEST]: "[]" },
  { [MANIFEST]: "" },
  { [MANIFEST]: '{ "name": "kit", }' },
  { [MANIFEST]: '\uFEFF{ "name": "kit" }' },
  ...["{", {}, handler({}), { hooks: [] }, { hooks: { Stp: [] } }, { hooks: { Stop: {} } }].map((hooks) => ({
    "hooks/hooks.json": hooks,
  })),
  { "hooks/hooks.json": { hooks: { Stop: [{ type: "command", command: "true" }] } } },
  ...[{}, { type: "shell" }, { type: undefined }, { command: undefined }, { timeout: "5" }, { timeout: 0 }].map(
    (fields) => ({ "hooks/hooks.json": { hooks: handler(fields) } }),
  ),
  ...["{", { mcpServers: { a: {} } }, { a: { command: "a" } }, { a: { url: "https://acme.example" } }].map(
    (servers) => ({ ".mcp.json": servers }),
  ),
  ...["skills/a/SKILL.md", "agents/a.md", "commands/a.md"].flatMap((path) =>
    [
      "description: Ship it: now",
      'description: "open',
      "description: [a, b]",
      "description: A.\nallowed-tools: 1",
      "- a",
    ].map((header) => ({ [path]: `---\n${header.startsWith("-") ? "" : "name: a\n"}${header}\n---\nText.\n` })),
  ),
];

const MARKETPLACE_FIELDS = [
  {},
  ...[undefined, "", "My Market", "claude-plugins-official", "inline", "builtin", "a/b"].map((name) => ({ name })),
  ...[undefined, "Acme", {}, { name: "" }, { name: 1 }, { name: "A", email: 1 }].map((owner) => ({ owner })),
  ...[undefined, [], {}, ["./kit"]].map((plugins) => ({ plugins })),
  { plugins: [0, 1].map(() => ({ name: "kit", source: "./kit" })) },
  ...["a", { description: 1 }, { version: 1 }, { pluginRoot: 1 }].map((metadata) => ({ metadata })),
  { description: 1 },
  { version: 1 },
];

const ENTRY_FIELDS = [
  ...[undefined, "", "My Kit", "other"].map((name) => ({ name })),
  ...[undefined, "./gone", "../kit", "/kit", "kit", "github:acme/kit", 1, null].map((source) => ({ source })),
  ...[
    { source: "github", repo: "acme/kit" },
    { source: "github", repo: "acme/kit", sha: "abc" },
    { source: "github", repo: "acme/kit", ref: 1 },
    { source: "github" },
    { source: "git", url: "https://example.com/kit.git" },
    { source: "git-subdir", url: "https://example.com/kit.git" },
    { source: "npm", package: "kit" },
    { source: "local", path: "./kit" },
  ].map((source) => ({ source })),
  ...[{ version: "2.0.0" }, { version: 2 }, { description: 1 }, { author: "Acme" }, { author: {} }],
  ...[{ homepage: "acme" }, { repository: {} }, { license: 1 }, { tags: "a" }, { strict: "no" }, { category: [] }],
  ...[{ skills: "skills" }, { skills: ["../a"] }, { agents: "./agents" }, { hooks: 1 }, { lspServers: lsp({}) }],
  { lspServers: lsp({ command: undefined }) },
];

const shown = (value) => JSON.stringify(value, (_, each) => (each === undefined ? "(absent)" : each));

/** The validator passes these, but such a hook never runs, and such a name cannot be installed. */
const LINT_IS_STRICTER = /^(?:manifest|files) .*"(?:Stp|Stop)"|^manifest \{"name":"a[/@]b"/;

test.each([
  ...MANIFEST_FIELDS.map((fields) => [`manifest ${shown(fields)}`, plugin(fields)]),
  ...PLUGIN_FILES.map((files) => [`files ${shown(files)}`, plugin({}, files)]),
  ...MARKETPLACE_FIELDS.map((fields) => [`marketplace ${shown(fields)}`, marketplace(fields)]),
  ...ENTRY_FIELDS.map((entry) => [`entry ${shown(entry)}`, marketplace({}, entry)]),
  ["a listed plugin's manifest", marketplace({}, {}, { [`kit/${MANIFEST}`]: { name: "kit", author: "Acme" } })],
])("%s", async (label, files) => {
  const texts = Object.entries(files).map(([path, each]) => [
    path,
    typeof each === "string" ? each : JSON.stringify(each),
  ]);
  const { root } = project(Object.fromEntries(texts));
  const env = { HOME: project({}).root, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
  const said = runProgram(join(CLIENT_FOLDER, "claude"), ["plugin", "validate", "."], { cwd: root, env });
  const errors = (await lint({ cwd: root })).findings.filter(({ severity }) => severity === "error");
  const { exitCode, stdout } = await said;
  expect([0, 1]).toContain(exitCode);
  if (exitCode === 1) expect(errors, stdout).not.toEqual([]);
  else if (!LINT_IS_STRICTER.test(label)) expect(errors.map(({ message }) => message)).toEqual([]);
});
