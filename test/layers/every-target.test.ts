import { afterEach, expect, test, vi } from "vitest";
import { TARGET_IDS } from "../../capabilities/ids.ts";
import { build } from "../../src/modes/index.ts";
import { USERS } from "../../targets/users.ts";
import { project, source } from "../support/project.ts";
import { home, local } from "./support.ts";

const ITEMS = {
  "AGNOSTIC_AI.md": "CANARY_instructions\n",
  "rules/a.md": "CANARY_rule\n",
  "skills/b/SKILL.md": "---\ndescription: B\n---\nCANARY_skill\n",
  "commands/c.md": "CANARY_command\n",
  "agents/d.md": "---\ndescription: D\n---\nCANARY_agent\n",
  "hooks/e.yaml": "event: Stop\ncommand: echo CANARY_hook\n",
  "mcps/f.yaml": "command: CANARY_mcp\n",
  "settings/g.yaml": "permissions: { deny: ['Bash(CANARY_settings *)'] }\n",
  "ignore/h.md": "CANARY_ignore\n",
  "reviews/i.md": "CANARY_review\n",
  "environments/j.yaml": "setup: CANARY_environment\n",
};
const KINDS = Object.values(ITEMS).map((text) => /CANARY_(\w+)/.exec(text)[1]);

/** Each tool alone, then all together. */
const SETS = [...TARGET_IDS, TARGET_IDS.join()];

/** The kinds that are neither in an output nor reported. */
function lost({ outputs, gaps, diagnostics }) {
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  const text = JSON.stringify(outputs);
  const reported = gaps.filter(({ code }) => code === "AGF201" || code === "AGF202").map(({ item }) => item.kind);
  return KINDS.filter((kind) => !text.includes(`CANARY_${kind}`) && !reported.includes(kind));
}

afterEach(() => vi.unstubAllEnvs());

test.each(SETS)("%s gets each local item in a file that the team cannot come to share, or a gap", async (ids) => {
  const built = await build({ cwd: project({ ...source([ids]), ...local(ITEMS) }).root });
  expect(lost(built)).toEqual([]);
  const otherNames = Object.entries(ITEMS).map(([path, text]) => [path.replace(/\/([a-j])\b/, "/team-$1"), text]);
  const team = await build({ cwd: project(source([ids], Object.fromEntries(otherNames))).root });
  expect(team.outputs.map(({ path }) => path).filter((path) => built.personal.paths.has(path))).toEqual([]);
});

test.each(SETS)("%s gets each item of the home source, or a gap", async (ids) => {
  const { app } = home([ids], ITEMS);
  const variables = Object.values(USERS).flatMap(({ user }) => Object.keys(user?.moves ?? {}));
  for (const name of ["AGNOSTIC_AI_HOME", ...variables]) vi.stubEnv(name, "");
  vi.stubEnv("HOME", app.home);
  expect(lost(await build({ cwd: app.root, global: true }))).toEqual([]);
});
