import { expect, test } from "vitest";
import { TARGET_IDS } from "../../capabilities/ids.ts";
import { withAccepted } from "../../src/doctor/accept.ts";
import { gapTableText } from "../../src/report/gaps.ts";
import { ProgressLine } from "../../src/report/progress.ts";
import { colorsFor } from "../../src/report/terminal.ts";
import { parseYaml } from "../../src/syntax/yaml.ts";
import { FIVE, project, source } from "../support/project.ts";

const agent = (more = "") => `---\ndescription: Reviews\ncolor: red\n${more}---\n\nReview.\n`;
const SPECS = { "agents/one.md": agent(), "agents/two.md": agent() };
const linesOf = ({ stdout, stderr }) => (stdout + stderr).trimEnd().split("\n");

function compiled(specs: object = SPECS, config = "") {
  const app = project(source(FIVE, specs, config));
  app.git("init", "-q");
  expect(app.agf("compile").stderr).toContain("warning[AGF202]");
  app.git("add", "-A");
  app.git("commit", "-qm", "Compile");
  return app;
}

test("a gap is shown once, also to a clone, and again when its spec changes", () => {
  const clone = project();
  clone.git("clone", "-q", compiled().root, ".");
  expect(linesOf(clone.agf("compile"))).toEqual([expect.stringMatching(/unchanged\. 1 known gap \(`agf gaps`\)\.$/)]);
  expect(clone.git("status", "--porcelain")).toBe("");
  expect(clone.agf("compile", "--verbose").stderr).toContain("color");
  expect(clone.agf("compile", "--json").json().warnings).toHaveLength(4);

  const { stderr } = clone.write({ ".agnostic-ai/agents/two.md": `${agent()}More.\n` }).agf("compile");
  expect([stderr.includes("1 subagent: two"), stderr.includes("one.md")]).toEqual([true, false]);
  expect(linesOf(clone.agf("compile"))).toHaveLength(1);
});

test("a run for some targets leaves the others' gaps new", () => {
  const app = project(source(FIVE, SPECS));
  app.agf("compile", "-t", "codex");
  const { stderr } = app.agf("compile");
  expect([stderr.includes("Gemini"), stderr.includes("Codex")]).toEqual([true, false]);
});

test("the local layer's gaps are shown once, and stay out of the manifest", () => {
  const app = compiled().write({ ".agnostic-ai/local/agents/mine.md": agent() });
  expect(app.agf("compile").stderr).toContain("mine");
  expect([app.agf("compile").stderr, app.git("status", "--porcelain")]).toEqual(["", ""]);
});

test("a file that hides the instructions from a tool is named on every run", () => {
  const app = project({ ...source(["codex"], { "AGNOSTIC_AI.md": "Ours.\n" }), "AGENTS.override.md": "Mine.\n" });
  for (const run of [app.agf("compile"), app.agf("compile")]) expect(run.stderr).toContain("AGENTS.override.md");
});

test("hooks that a tool misses below the git root are a gap like any other", () => {
  const files = Object.entries(source(FIVE, { "hooks/stop.yaml": "event: Stop\ncommand: ./stop.sh\n" }));
  const app = project(Object.fromEntries(files.map(([path, text]) => [`app/${path}`, text])));
  app.git("init", "-q");
  expect(app.agf("compile", { cwd: "app" }).stderr).toContain("warning[AGF20");
  expect(app.agf("gaps", { cwd: "app" }).stdout).toContain("hook.below-git-root");
});

test("`on-unsupported: error` shows every gap each time", () => {
  expect(compiled(SPECS, "on-unsupported: error\n").agf("compile").stderr).toContain("color");
});

test("restrictions keep a line until they are accepted, and warnings fit into the third", () => {
  const prompts = ["a", "b"].flatMap((name) => [`commands/${name}.md`, `skills/${name}/SKILL.md`]);
  const others = Object.fromEntries(prompts.map((path) => [path, "---\ndescription: Do\n---\n\nDo.\n"]));
  const app = compiled({ ...others, "agents/one.md": agent("tools: [Read]\n") });
  expect(linesOf(app.agf("compile")).slice(1)).toEqual([
    "1 restriction is not enforced in codex and cursor; see `agf gaps`.",
    expect.stringMatching(/^warning\[AGF202\]: .*and 1 more/),
  ]);
  app.agf("gaps", "accept", "agent.tools");
  expect(app.agf("compile").stderr).not.toContain("restriction");
});

test("one fact about four tools is one row", () => {
  const app = project(source(FIVE, SPECS));
  expect(app.agf("gaps").stdout).toMatch(
    /^feature +claude +codex +cursor +gemini +copilot\nagent\.color +· +2 +2 +2 +2\n\n/,
  );
  expect(app.agf("gaps", "agent.color").stdout).toContain("--> .agnostic-ai/agents/two.md");
  expect(app.agf("gaps", "agent.colour")).toMatchObject({ code: 2, stderr: expect.stringContaining("`agent.color`") });
});

test("gaps and status fit into 80 columns with every target", () => {
  const app = project();
  app.agf("init", "--demo");
  app.write({ "agnostic-ai.yaml": `targets: [${TARGET_IDS}]\n` }).agf("compile");
  for (const args of [["gaps"], ["gaps", "--verbose"], ["status"]]) {
    const run = app.agf(...args);
    expect([run.code, linesOf(run).filter((line) => line.length > 80)]).toEqual([0, []]);
  }
});

test("the tools move closer together before the table is split", () => {
  const tools = ["one", "two"].map((target) => ({ target, level: "partly", count: 1 }));
  const heads = (width) =>
    gapTableText([{ feature: "a", tools }] as never, ["one", "two"], colorsFor({}, {}), width).match(/^feature.*/gm);
  expect([17, 15, 14].map(heads)).toEqual([
    ["feature  one  two"],
    ["feature one two"],
    ["feature  one", "feature  two"],
  ]);
});

test("accept keeps the config's bytes, accepts no more than it lists, and can be undone", () => {
  const config = "\ufeff# Our tools.\r\ntargets:   [codex] # One.\r\n";
  const command = (text) => ({ ".agnostic-ai/commands/go.md": `---\ndescription: Go\n---\n\n${text}\n` });
  const app = project({ "agnostic-ai.yaml": config, ...command("Go.") });
  expect([app.agf("gaps", "accept", "--dry-run").code, app.read("agnostic-ai.yaml")]).toEqual([0, config]);
  app.agf("gaps", "accept", "--reason", "It works: a skill");
  expect(app.read("agnostic-ai.yaml").startsWith(`${config}coverage:\r\n`)).toBe(true);
  expect(app.agf("validate", "--json").json().diagnostics).toEqual([]);
  expect(app.agf("gaps", "accept").stdout).toBe("There is no gap left to accept.\n");
  expect(app.write(command("Go to $ARGUMENTS.")).agf("compile", "--dry-run").stderr).toContain("$ARGUMENTS");
  app.agf("undo");
  expect(app.read("agnostic-ai.yaml")).toBe(config);
});

test.each([
  "# Why.",
  "coverage: # Why.\ntargets: [codex]\n",
  "coverage:\n    fail-on-notes: true # Why.\ntargets: [codex]\n",
  "coverage:\n  accept: # Why.\n",
  "coverage:\n  accept: [] # Why.\n",
  "coverage:\n  accept:\n  - kind: hooks # Why.\n\n# Next.\ntargets: [codex]",
  "coverage:\n  accept:\n    - { kind: hooks } # Why.",
  "coverage: { accept: [{ kind: hooks }] } # Why.\n",
  "{ targets: [codex] } # Why.\n",
])("accept adds to %j", (text) => {
  const entry = { target: ["codex"], kind: "agents", field: "color" };
  const [before, after] = [text, withAccepted(text, [entry])].map((each) => parseYaml({ path: "", text: each }));
  const coverage = before.data.coverage as { accept?: object[] };
  expect(after.data).toEqual({
    ...before.data,
    coverage: { ...coverage, accept: [...(coverage?.accept ?? []), entry] },
  });
  expect(after.file.text).toContain("# Why.");
});

test("status shows what each tool gets, its start-up size and what it asks to approve", () => {
  const app = compiled({ ...SPECS, "rules/long.md": `---\ntargets: [claude]\n---\n\n${"Word. ".repeat(500)}\n` });
  const [claude, codex] = app.agf("status", "--json").json().tools;
  expect(claude).toMatchObject({ specs: { rules: 1, agents: 2 }, gaps: 0, approvals: [] });
  expect(codex).toMatchObject({
    specs: { rules: 0, agents: 2 },
    gaps: 1,
    approvals: [expect.stringContaining("trust")],
  });
  expect(claude.startup_bytes).toBeGreaterThan(3000);
  expect(app.agf("status").stdout).toMatch(
    /Claude Code\n {2}Gets +1 rule, 2 subagents\n {2}Start-up +█{30} 3\.\d kB\n/,
  );
});

test("progress appears after a second, fits the line, and is erased", () => {
  let [now, screen] = [0, [] as string[]];
  const line = new ProgressLine("agf lint", { columns: () => 30, write: (text) => screen.push(text), now: () => now });
  for (now of [500, 999]) line.update("a.md");
  expect(screen).toEqual([]);
  for (now of [1000, 1010]) line.update(`${"long/".repeat(20)}\u001b.md`);
  line.clear();
  expect(screen).toEqual(["\r\u001b[K⠋ agf lint 1s …long/\\u001b.md", "\r\u001b[K"]);
});
