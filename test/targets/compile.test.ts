import { describe, expect, test } from "vitest";
import { TARGET_IDS } from "../../capabilities/ids.ts";
import { build } from "../../src/modes/index.ts";
import { project, source } from "../support/project.ts";
import { OTHERS, outputsOf, sample } from "./support.ts";

/** The adapter's code is the same for every tool, and has tests of its own. */
const SHOWN_BY_NAME = /\.cjs$|\/agf\.[jt]s$|\/release-notes\/(?:references|scripts)\/|no-force-push\.sh/;

async function printed(app) {
  const { gaps } = await build({ cwd: app.root });
  const losses = gaps.flatMap(({ code, feature, item }) =>
    code === "AGF203" ? [] : `${code} ${feature}: ${item.name}`,
  );
  const files = Object.entries(outputsOf(app)).map(
    ([path, text]) => `==> ${path}\n${SHOWN_BY_NAME.test(path) ? "" : text}`,
  );
  return [...new Set(losses)].sort().concat("", files).join("\n");
}

function withoutSourceNames(tree) {
  return Object.fromEntries(
    Object.entries<string>(tree)
      .filter(([path]) => !path.endsWith(".gitattributes"))
      .map(([path, text]) => [path, text.replace(/\.agnostic-ai[\w/.-]*/g, "")]),
  );
}

describe.each(OTHERS)("%s", (id) => {
  test("compiles the sample alone, and adopts its own files again", async () => {
    const app = sample([id]);
    expect(app.agf("compile").code).toBe(0);
    await expect(await printed(app)).toMatchFileSnapshot(`../../fixtures/targets/${id}.txt`);

    const compiled = outputsOf(app);
    app.remove(".agnostic-ai");
    app.remove("agnostic-ai.yaml");
    const { code, stdout, stderr } = app.agf("adopt", "--move", id, "--apply");
    expect(code, stderr).toBe(0);
    expect(stdout).not.toContain("Left as it is");
    expect(withoutSourceNames(outputsOf(app))).toEqual(withoutSourceNames(compiled));
  });
});

test("all targets compile together, with no second copy and no leak", () => {
  const app = sample(TARGET_IDS);
  const { diagnostics } = app.agf("compile", "--json").json();
  expect(diagnostics.filter(({ code, severity }) => severity === "error" || /AGF20[78]/.test(code))).toEqual([]);
  expect(app.agf("compile", "--check").code).toBe(0);
});

test("turning every target off again leaves only the files of the one that stays", () => {
  const [app, alone] = [sample(TARGET_IDS), sample(["claude"])];
  app.agf("compile");
  app.write({ "agnostic-ai.yaml": "targets: [claude]\n" }).agf("compile");
  alone.agf("compile");
  expect(outputsOf(app)).toEqual(outputsOf(alone));
});

test.each([
  ["cline", { ".clinerules": "Use tabs.\n" }, "AGENTS.md"],
  ["qwen", { "QWEN.md": "Use tabs.\n" }, "AGENTS.md"],
  ["junie", { ".junie/AGENTS.md": "Use tabs.\n" }, "AGENTS.md"],
  ["zed", { ".rules": "Use tabs.\n" }, "AGENTS.md"],
  [
    "windsurf",
    { ".windsurf/rules/a.md": "---\ntrigger: glob\nglobs: a/*, b/*\n---\nUse tabs.\n" },
    ".devin/rules/a.md",
  ],
  ["antigravity", { ".agent/workflows/a.md": "Use tabs.\n" }, ".agents/workflows/a.md"],
  [
    "antigravity",
    { ".agents/agents/a/agent.md": "---\nname: a\ndescription: A\n---\nUse tabs.\n" },
    ".agents/agents/a.md",
  ],
  ["kilo", { ".kilocode/rules/a.md": "Use tabs.\n" }, ".kilo/rules/a.md"],
  [
    "opencode",
    { ".opencode/agent/a.md": "---\ndescription: A\nmode: primary\npermission:\n  bash: ask\n---\nUse tabs.\n" },
    ".opencode/agents/a.md",
  ],
])("adopt finds %s by %j, and moves it to today's place", (id, files, path) => {
  const app = project(files);
  const { code, stderr } = app.agf("adopt", "--move", "--apply");
  expect(code, stderr).toBe(0);
  expect(app.read("agnostic-ai.yaml")).toContain(`targets: [${id}]`);
  const holders = Object.entries(outputsOf(app)).filter(([, text]) => text.includes("Use tabs."));
  expect(holders.map(([name]) => name)).toEqual([path]);
});

test("adopt takes OpenCode's one decision for all commands, so that rules can stand beside it", () => {
  const app = project({ "opencode.json": '{ "permission": { "bash": "ask" } }\n' });
  app.agf("adopt", "--move", "--apply");
  app.write({ ".agnostic-ai/settings/team.yaml": "permissions:\n  deny: [Bash(rm *)]\n" }).agf("compile");
  expect(app.json("opencode.json").permission).toEqual({ bash: { "*": "ask", "rm *": "deny" } });
});

test("OpenCode's one `allow` for all commands is spelled out beside the rules, and comes back when they go", () => {
  const before = '{\n  "permission": { "bash": "allow" }\n}\n';
  const rules = (...deny) => ({ ".agnostic-ai/settings/team.yaml": JSON.stringify({ permissions: { deny } }) });
  const app = project({ ...source(["opencode"], {}), ...rules("Bash(rm *)"), "opencode.json": before });
  const compiled = () => [app.agf("compile").code, JSON.stringify(app.json("opencode.json").permission.bash)];
  expect(compiled()).toEqual([0, '{"*":"allow","rm *":"deny"}']);
  expect(app.agf("compile", "--check").code).toBe(0);
  app.write(rules("Bash(mv *)"));
  expect(compiled()).toEqual([0, '{"*":"allow","mv *":"deny"}']);
  app.remove(".agnostic-ai/settings");
  expect([app.agf("compile").code, app.read("opencode.json")]).toEqual([0, before]);
  // A rule for all commands would overwrite the user's decision.
  app.write(rules("Bash", "Bash(rm *)"));
  expect([app.agf("compile").code, app.read("opencode.json")]).toEqual([1, before]);
});
