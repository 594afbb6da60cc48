import { describe, expect, test } from "vitest";
import { build } from "../../src/modes/index.ts";
import { positionAt } from "../../src/syntax/text.ts";
import { project, source } from "../support/project.ts";
import { home, local } from "./support.ts";

function merged(shared, mine, config = "", files = {}) {
  return build({ cwd: project({ ...source(["claude", "codex"], shared, config), ...local(mine), ...files }).root });
}

const faults = ({ diagnostics }) =>
  diagnostics
    .filter(({ gap }) => !gap)
    .map(({ code, at }) => `${code} ${at.file.path}:${positionAt(at.file, at.start).line}`);

describe("fields", () => {
  test.each([
    ["a mapping merges", "env: { A: a, B: b }", "env: { B: c }", { env: { A: "a", B: "c" } }],
    ["a list replaces", "args: [a, b]", "args: [c]", { args: ["c"] }],
    ["null removes a key", "cwd: x\nenv: { A: a, B: b }", "cwd: null\nenv: { A: null }", { env: { B: "b" } }],
  ])("%s", async (_, shared, mine, fields) => {
    const { source } = await merged({ "mcps/db.yaml": `command: db\n${shared}` }, { "mcps/db.yaml": mine });
    expect(source.specs.mcp.map((spec) => [spec.layer, spec.fields])).toEqual([
      ["local", { command: "db", ...fields }],
    ]);
  });

  test("a model for one tool takes the shared model as its default", async () => {
    const built = await merged({ "settings/a.yaml": "model: sonnet" }, { "settings/a.yaml": "model: { codex: o3 }" });
    expect(built.source.specs.settings[0].fields).toEqual({ model: { default: "sonnet", codex: "o3" } });
  });

  test("one spelling of a field takes the place of the other", async () => {
    const built = await merged(
      { "rules/a.md": "---\npaths: a/*.c\n---\nA" },
      { "rules/a.md": "---\nglobs: b/*.c\n---\n" },
    );
    expect([faults(built), built.source.specs.rule[0].fields.globs]).toEqual([[], ["b/*.c"]]);
  });

  test("a spec is known by its name, and keeps its position", async () => {
    const { source } = await merged(
      { "rules/1.md": "---\nname: z\n---\nZ", "rules/b.md": "B" },
      { "rules/a.md": "A", "rules/z.md": "Mine" },
    );
    expect(source.specs.rule.map(({ name, layer }) => `${name} ${layer}`)).toEqual(["z local", "b project", "a local"]);
  });

  test.each([
    ["Mine.", [], ["shared.txt"]],
    ["", ["mine.txt"], ["shared.txt", "local/mine.txt"]],
    ["::parent\r\n\r\nMine.", ["mine.txt"], ["shared.txt", "local/mine.txt"]],
    ["::parent", ["shared.txt"], ["local/shared.txt"]],
    ["Read shared.txt.", ["mine.txt"], ["shared.txt", "local/mine.txt"]],
    ["Mine.", ["mine.txt"], ["local/mine.txt"]],
  ])("a skill with the body %j and the files %j gets %j", async (body, own, expected) => {
    const shared = { "skills/s/SKILL.md": "S", "skills/s/shared.txt": "" };
    const files = Object.fromEntries(own.map((name) => [`skills/s/${name}`, ""]));
    const { assets } = (await merged(shared, { "skills/s/SKILL.md": body, ...files })).source.specs.skill[0];
    expect(assets.map((asset) => asset.source.replace(/\.agnostic-ai\/|skills\/s\//g, ""))).toEqual(expected);
  });

  test("a rule keeps the scope that the shared one has from its folder", async () => {
    const built = await merged({ "rules/web/a.md": "A" }, { "rules/a.md": "::parent\n\nMine" }, "", { "web/x.ts": "" });
    expect(built.source.specs.rule.map(({ layer, scope }) => [layer, scope])).toEqual([["local", "web"]]);
  });

  test("a local overlay of the home source keeps the shared overlay's other keys", () => {
    const me = home(["claude"], {
      "overlays/claude.settings.json": '{ "env": { "A": "a", "B": "b" } }',
      "local/overlays/claude.settings.json": '{ "env": { "B": "c" } }',
    });
    me.agf("compile");
    expect(me.json(".claude/settings.json").env).toEqual({ A: "a", B: "c" });
  });

  test("each fault is reported once, in the file that holds the value", async () => {
    const built = await merged(
      { "agents/a.md": "---\ndescription: A\ncolor: red\nmaxTurns: many\n---\nA" },
      { "agents/a.md": "---\nreadonly: perhaps\n---\n" },
    );
    expect(faults(built)).toEqual(["AGF001 .agnostic-ai/agents/a.md:4", "AGF001 .agnostic-ai/local/agents/a.md:2"]);
  });
});

test.each([
  ["an empty body keeps the shared one", "Shared", "", "Shared"],
  ["any other replaces it", "Shared", "Mine\n", "Mine\n"],
  ["::parent stands for it", "Shared", "Before\n::parent\nAfter\n", "Before\nShared\nAfter\n"],
  ["also with a BOM and CRLF", "Shared\n", "\ufeff::parent \r\nAfter\r\n", "Shared\nAfter\n"],
  ["but not in a code block", "Shared\n", "```\n::parent\n```\n", "```\n::parent\n```\n"],
  ["a fence limits it", "Shared\n", "::target codex\n::parent\n::end\nMine\n", "Mine\n"],
  ["with no shared rule it is dropped", undefined, "::parent\nMine\n", "Mine\n"],
])("%s", async (_, shared, mine, text) => {
  const { source } = await merged(shared ? { "rules/a.md": shared } : {}, { "rules/a.md": mine });
  const forClaude = source.specs.rule[0].body.filter(({ only }) => only?.includes("claude") ?? true);
  expect(forClaude.map((segment) => segment.text).join("")).toBe(text);
});

describe("the local config", () => {
  const shared = "lint: { ignore: [a], description-chars: 9 }\nmodels: { fast: { claude: haiku, codex: o3 } }\n";
  const configOf = (mine) => merged({}, {}, shared, { "agnostic-ai.local.yaml": mine });

  test.each([
    ["lint: { ignore: [b] }", "lint", { ignore: ["b"], "description-chars": 9 }],
    ["lint: { ignore: null }", "lint", { "description-chars": 9 }],
    ["lint:", "lint", { ignore: ["a"], "description-chars": 9 }],
    ["lint: {}", "lint", {}],
    ["models: { fast: { claude: opus } }", "models", { fast: { claude: "opus" } }],
  ])("%s", async (mine, key, value) => {
    expect((await configOf(mine)).source.config[key]).toEqual(value);
  });

  test.each([
    ["\ntargts: [claude]", "AGF001 agnostic-ai.local.yaml:2"],
    ["targets: [claude, gemini]", "AGF051 agnostic-ai.local.yaml:1"],
    ["sources: { rules: mine }", "AGF202 agnostic-ai.local.yaml:1"],
    ["outputs: { codex: { rules-file: x.md } }", "AGF202 agnostic-ai.local.yaml:1"],
    ["targets: [", "AGF003 agnostic-ai.local.yaml:1"],
  ])("%j gives %s", async (mine, fault) => {
    expect(faults(await configOf(mine))).toEqual([fault]);
  });
});
