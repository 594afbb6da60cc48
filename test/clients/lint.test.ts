/** Lint calls a file an error exactly when the real client refuses it. */
import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { lint } from "../../src/checks/lint.ts";
import { page } from "../support/emitted.ts";
import { project } from "../support/project.ts";
import { CLIENT_FOLDER, runClient } from "./support.ts";

const errorsIn = async ({ root }) =>
  (await lint({ cwd: root })).findings.filter(({ severity }) => severity === "error");

/** Runs a command of a client that needs no model, with a home of its own. */
function accepts(made, [program, ...args], home = {}) {
  const env = { HOME: project(home).root, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
  return spawnSync(join(CLIENT_FOLDER, program), args, { cwd: made.root, env, timeout: 60_000 }).status === 0;
}

const SKILLS = {
  plain: "name: plain\ndescription: mark",
  under_score: "name: under_score\ndescription: mark",
  differs: "name: other\ndescription: mark",
  nameless: "description: mark",
  undescribed: "name: undescribed",
  long: `name: ${"n".repeat(65)}\ndescription: mark`,
};

test.each([
  ["codex", ".codex/skills"],
  ["gemini", ".gemini/skills"],
  ["copilot", ".github/skills"],
])("%s drops the skills that lint says it drops", async (id, folder) => {
  const pathOf = (name) => `${folder}/${name}/SKILL.md`;
  const files = Object.entries(SKILLS).map(([name, header]) => [
    pathOf(name),
    page(header.replace("mark", `${name}-mark`), `${name}-mark`),
  ]);
  const made = project(Object.fromEntries(files));
  const refused = new Set((await errorsIn(made)).map(({ at }) => at.file.path));
  const { last } = await runClient(id, made, { script: [] });
  const isListed = (name) => last.includes(`${name}-mark`) || (id === "codex" && last.includes(`${name}/SKILL.md`));
  const names = Object.keys(SKILLS);
  expect(names.filter((name) => !isListed(name))).toEqual(names.filter((name) => refused.has(pathOf(name))));
});

test.each([
  'approval_policy = "on-request"',
  'approval_policy = "untrusted"',
  '[features]\nhooks = "true"',
  '[mcp_servers.a]\ncommand = "true"\nstartup_timeout_sec = 9',
  '[mcp_servers.a]\ncommand = "true"\nstartup_timeout_sec = "9"',
  '[mcp_servers.a]\ncommand = "true"\nbearer_token_env_var = "A"',
  '[mcp_servers.a]\nurl = "http://127.0.0.1:1/"\nenv = { A = "b" }',
])("Codex and lint agree on %j", async (text) => {
  const made = project({ ".codex/config.toml": `${text}\n` });
  made.git("init", "-q");
  const trust = { ".codex/config.toml": `[projects.${JSON.stringify(made.root)}]\ntrust_level = "trusted"\n` };
  expect((await errorsIn(made)).length === 0).toBe(accepts(made, ["codex", "mcp", "list"], trust));
});

test.each([
  [{ source: "github", repo: "acme/kit" }],
  [{ source: "git", url: "https://example.com/kit.git" }],
  [{ source: "git-subdir", url: "https://example.com/kit.git" }],
  ["github:acme/kit"],
  ["./kit"],
  ["kit"],
])("Claude Code and lint agree on the source %j", async (source) => {
  const marketplace = { name: "acme", owner: { name: "Acme" }, plugins: [{ name: "kit", source }] };
  const made = project({ ".claude-plugin/marketplace.json": JSON.stringify(marketplace) });
  expect((await errorsIn(made)).length === 0).toBe(accepts(made, ["claude", "plugin", "validate", "."]));
});
