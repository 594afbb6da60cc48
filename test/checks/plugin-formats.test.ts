/** The manifests and marketplaces of each tool. test/clients/plugin-lint.test.ts compares Claude Code's with its validator. */
import { rule } from "./harness.ts";

const json = (path, data) => ({ [path]: JSON.stringify(data) });
const kit = { name: "kit", version: "1.0.0", description: "A kit." };
const PORTABLE = { $schema: "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", ...kit };
const MANIFESTS = [".codex-plugin", ".cursor-plugin", ".plugin", ".github/plugin"].map((at) => `${at}/plugin.json`);
const LISTS = [".agents/plugins", ".cursor-plugin", ".plugin", ".github/plugin"].map((at) => `${at}/marketplace.json`);
const list = (...plugins) => ({ name: "acme", owner: { name: "Acme" }, plugins });
const entry = { name: "kit", source: "./kit" };
const claude = (more) => json(".claude-plugin/plugin.json", { ...kit, ...more });

rule("AGF001", {
  fires: [
    ...MANIFESTS.map((path) => [json(path, { ...kit, keywords: "a" }), "1 error"]),
    ...LISTS.map((path) => [json(path, list({ name: "kit" })), "1 error"]),
    [json("plugin.json", { ...PORTABLE, extensions: [] }), "1 error"],
    [json("plugin.json", { ...kit, agents: [], keywords: "a" }), "1 error"],
    [json("marketplace.json", list({ name: "kit" })), "1 error"],
    [claude({ description: null }), "1 error"],
    [claude({ commands: { a: "./a.md" } }), "1 error"],
    [claude({ lspServers: { go: { command: "gopls" } } }), "1 error"],
    [{ ...claude({}), "commands/a.md": "---\ndescription: [a, b]\n---\nText.\n" }, "2 error"],
  ],
  quiet: [
    ...MANIFESTS.map((path) => json(path, kit)),
    ...LISTS.map((path) => json(path, list(entry))),
    json(LISTS[0], list({ name: "kit", source: { source: "local", path: "./kit" } })),
    json("plugin.json", { id: "another program's", keywords: 1 }),
    json("plugin.json", { $schema: "https://a.example/schema.json", skills: 1 }),
    json(".other-plugin/plugin.json", { skills: 1 }),
    json("marketplace.json", { plugins: 1 }),
    json("marketplace.json", list(entry)),
  ],
});

rule("AGF007", {
  fires: [
    [json("plugin.json", { ...PORTABLE, skills: "./skills" }), "1 warning"],
    [json(MANIFESTS[1], { ...kit, interface: {} }), "1 warning"],
  ],
  quiet: [json("plugin.json", PORTABLE), json(MANIFESTS[0], { ...kit, interface: {} })],
});

rule("AGF904", {
  fires: [
    ...MANIFESTS.map((path) => [json(path, { ...kit, skills: "../skills" }), "1 error"]),
    [claude({ hooks: "./hooks" }), "1 error"],
    [json(".claude-plugin/marketplace.json", list({ ...entry, agents: "./agents" })), "1 error"],
  ],
  quiet: [json(MANIFESTS[1], { ...kit, skills: "skills" }), claude({ mcpServers: "https://a.example/a.mcpb" })],
});

rule("AGF906", {
  fires: LISTS.map((path) => [json(path, list(entry, entry)), "1 error"]),
  quiet: LISTS.map((path) => json(path, list(entry))),
});
