import { expect, test } from "vitest";
import { build, compile } from "../../src/modes/index.ts";
import { project, source } from "../support/project.ts";

const [FORCE, PUSH] = ["git push --force *", "git push *"];
const ASK = { ask: [`Bash(${PUSH})`] };
const BOTH = { ...ASK, deny: [`Bash(${FORCE})`] };

const settings = (permissions) => ({ ".agnostic-ai/settings/team.yaml": JSON.stringify({ permissions }) });
const config = (permission) => `${JSON.stringify({ permission }, null, 2)}\n`;

/** The map's text after a compile, which must leave nothing for the next one. */
async function compiled(app, file = "opencode.json") {
  const { written } = await compile({ cwd: app.root });
  const { files } = await compile({ cwd: app.root, dryRun: true });
  expect([written, files.filter(({ state }) => state !== "current")]).toEqual([true, []]);
  return JSON.stringify(app.json(file).permission);
}

test.each([
  ["opencode", "opencode.json"],
  ["kilo", ".kilo/kilo.jsonc"],
])("%s gets a question before the denial that it would beat", async (id, file) => {
  const app = project({ ...source([id], {}), ...settings(BOTH) });
  expect(await compiled(app, file)).toBe(JSON.stringify({ bash: { [PUSH]: "ask", [FORCE]: "deny" } }));
  app.write(settings({ deny: ["Bash(git push:*)", "WebFetch"], ask: [...ASK.ask, "WebFetch"] }));
  expect(await compiled(app, file)).toBe(JSON.stringify({ bash: { [PUSH]: "deny" }, webfetch: "deny" }));
});

const CASES = [
  [ASK, { bash: { [FORCE]: "deny" } }, { bash: { [PUSH]: "ask", [FORCE]: "deny" } }],
  [ASK, { bash: { "*--force*": "deny" } }, { bash: { [PUSH]: "ask", "*--force*": "deny" } }],
  [ASK, { bash: { "rm *": "deny" } }, { bash: { "rm *": "deny", [PUSH]: "ask" } }],
  [
    ASK,
    { bash: { "*": "deny", "git *": "allow", [FORCE]: "deny" } },
    { bash: { "*": "deny", "git *": "allow", [PUSH]: "ask", [FORCE]: "deny" } },
  ],
  [BOTH, { bash: "allow" }, { bash: { "*": "allow", [PUSH]: "ask", [FORCE]: "deny" } }],
  [{ ask: ["WebFetch"] }, { "*": "deny" }, { webfetch: "ask", "*": "deny" }],
  [ASK, { "*": "deny" }, { "*": "deny" }],
  [ASK, { "*": "deny", bash: { ls: "allow" } }, { "*": "deny", bash: { ls: "allow" } }],
  [ASK, { "*": "deny", bash: { "git *": "allow" } }, { "*": "deny", bash: { "git *": "allow", [PUSH]: "ask" } }],
  [{ allow: ["Bash(git *)", "WebFetch"] }, { "*": "deny" }, { "*": "deny" }],
];

test.each(CASES)("%j beside the user's %j, which is as before once the rules go", async (rules, own, expected) => {
  const app = project({ ...source(["opencode"], {}), ...settings(rules), "opencode.json": config(own) });
  expect(await compiled(app)).toBe(JSON.stringify(expected));
  app.write(settings({}));
  expect(await compiled(app)).toBe(JSON.stringify(own));
});

test.each(CASES.filter(([, own]) => own.bash !== "allow"))(
  "%j beside an overlay's %j",
  async (rules, own, expected) => {
    const app = project({ ...source(["opencode"], { "overlays/opencode.json": config(own) }), ...settings(rules) });
    expect(await compiled(app)).toBe(JSON.stringify(expected));
  },
);

test("a question that has come to stand after a denial is stale, and moves", async () => {
  const app = project({ ...source(["opencode"], {}), ...settings(ASK) });
  await compiled(app);
  const bash = { ls: "allow", [FORCE]: "deny", [PUSH]: "ask" };
  app.write({ "opencode.json": JSON.stringify({ ...app.json("opencode.json"), permission: { bash } }) });
  expect(app.agf("compile", "--check").code).toBe(1);
  expect(await compiled(app)).toBe(JSON.stringify({ bash: { ls: "allow", [PUSH]: "ask", [FORCE]: "deny" } }));
});

test("the user's own question stays where it is", async () => {
  const own = { bash: { [FORCE]: "deny", [PUSH]: "ask" } };
  const app = project({ ...source(["opencode"], {}), ...settings(ASK), "opencode.json": config(own) });
  expect(await compiled(app)).toBe(JSON.stringify(own));
});

test("a subagent's denial of a tool comes after its approval of the server", async () => {
  const page = "---\ndescription: A\ntools: [mcp__db__drop, mcp__db]\ndisallowedTools: [mcp__db__drop]\n---\nGo.\n";
  const app = project(source(["opencode"], { "agents/a.md": page }));
  await compile({ cwd: app.root });
  expect(
    app
      .read(".opencode/agents/a.md")
      .match(/db_.*/g)
      .map((line) => line.replace(/["']/g, "")),
  ).toEqual(["db_*: allow", "db_drop: deny"]);
});

test("a question that is left out is named, also when there is nothing else to do", () => {
  const app = project({ ...source(["opencode"], {}), ...settings(ASK), "opencode.json": config({ "*": "deny" }) });
  const leftOut = () =>
    app
      .agf("compile", "--json")
      .json()
      .diagnostics.filter(({ path }) => path === "opencode.json");
  const named = [{ code: "AGF202", message: expect.stringContaining(PUSH) }];
  expect([leftOut(), leftOut(), leftOut()]).toMatchObject([named, named, named]);
  app.write({ "opencode.json": config({}) });
  expect(leftOut()).toEqual([]);
});

test("what can beat a denial in the user's own config is reported", async () => {
  const agents = { "agents/a.md": "---\ndescription: A\ntools: [Read, mcp__db__drop]\n---\nGo.\n" };
  const app = project({ ...source(["opencode"], agents), ...settings(BOTH) });
  const { gaps } = await build({ cwd: app.root });
  expect(gaps.map(({ code, feature, subject }) => `${code} ${feature} ${subject}`).sort()).toEqual([
    "AGF202 agent.approved-mcp-tools db_drop",
    `AGF202 settings.ask Bash(${PUSH})`,
  ]);
});
