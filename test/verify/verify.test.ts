import { describe, expect, test } from "vitest";
import { FIVE, project, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

const VERIFIER = `
const input = require("node:fs").readFileSync(0, "utf8");
process.stdout.write(input);
console.error(JSON.stringify([process.cwd(), ...process.argv.slice(2)]));
process.exitCode = JSON.parse(input).target === process.env.FAIL_FOR ? 7 : 0;
`;
const CONFIG = "verify:\n  command: [node, check.cjs, '$HOME; x']\n";

function compiled(targets, specs = {}, files = {}) {
  const app = project({
    ...source(targets, { "AGNOSTIC_AI.md": "Be brief.\n", ...specs }, CONFIG),
    "check.cjs": VERIFIER,
    ...files,
  });
  app.write({ "bin/node": `-> ${process.execPath}` });
  app.env.PATH = app.path("bin");
  expect(app.agf("compile").code).toBe(0);
  return app;
}

const inputs = ({ stdout }) =>
  stdout
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
const digest = expect.stringMatching(/^sha256:[0-9a-f]{64}$/);

describe("verify", () => {
  test.skipIf(IS_WINDOWS)("runs the command once for each target, in the root and with no shell", () => {
    const app = compiled(
      ["claude", "codex", "gemini"],
      { "settings/team.yaml": "model: { codex: gpt-5.5, gemini: gemini-2.5-pro }\n" },
      {
        "bin/codex*": "#!/bin/sh\necho codex 1.2.3\necho beta >&2\n",
        "bin/gemini*": "#!/bin/sh\nexit 1\n",
        "sub/a": "",
      },
    );
    const run = app.agf("verify", { cwd: "sub" });
    expect([run.code, run.stderr]).toEqual([0, `${JSON.stringify([app.root, "$HOME; x"])}\n`.repeat(3)]);
    expect(inputs(run)).toEqual([
      { version: 1, target: "claude", harness_fingerprint: digest },
      {
        version: 1,
        target: "codex",
        configured_model: "gpt-5.5",
        cli: { command: "codex", path: app.path("bin/codex"), version: "codex 1.2.3\nbeta" },
        harness_fingerprint: digest,
      },
      {
        version: 1,
        target: "gemini",
        configured_model: "gemini-2.5-pro",
        cli: { command: "gemini", path: app.path("bin/gemini") },
        harness_fingerprint: digest,
      },
    ]);
  });

  test("stops at the first failure, and exits with its code", () => {
    const app = compiled(["claude", "codex", "gemini"]);
    const env = { FAIL_FOR: "codex" };
    const run = app.agf("verify", { env });
    expect([run.code, inputs(run).map(({ target }) => target)]).toEqual([7, ["claude", "codex"]]);
    const asJson = app.agf("verify", "--json", "-t", "codex", { env });
    expect([asJson.code, asJson.json().runs]).toEqual([
      7,
      [{ target: "codex", harness_fingerprint: digest, exit_code: 7 }],
    ]);
  });

  test("stops on drift in the selected targets, before the verifier runs", () => {
    const app = compiled(["claude", "codex"], { "agents/helper.md": "---\ndescription: Helps.\n---\nHelp.\n" });
    app.remove(".codex/agents/helper.toml");
    const run = app.agf("verify");
    expect(run.code).toBe(1);
    expect(run.stdout + run.stderr).toContain(".codex/agents/helper.toml");
    expect(run.stdout).not.toContain("harness_fingerprint");
    expect(app.agf("verify", "-t", "claude").code).toBe(0);
  });

  test("points to the probe when there is no command", () => {
    const run = project(source(["claude"])).agf("verify", "--json");
    expect([run.code, run.json().diagnostics]).toMatchObject([
      1,
      [{ code: "AGF001", help: expect.stringContaining("--probe") }],
    ]);
  });

  test("names the line of a command that does not start", () => {
    const app = project(source(["claude"], {}, "verify:\n  command: [no-such-program]\n"));
    app.agf("compile");
    const run = app.agf("verify", "--json");
    expect([run.code, run.json().diagnostics]).toMatchObject([
      1,
      [{ code: "AGF026", path: "agnostic-ai.yaml", line: 3 }],
    ]);
  });
});

describe("the fingerprint", () => {
  const specs = {
    "AGNOSTIC_AI.md": "Be brief.\n\n::target claude\nThink.\n::end\n",
    "skills/ship/SKILL.md": "---\ndescription: Ships.\n---\nRun it.\n",
    "skills/ship/run.sh": "echo one\necho two\n",
    "agents/helper.md": "---\ndescription: Helps.\nmodel: { claude: haiku, codex: gpt-5.5 }\n---\nHelp.\n",
    "hooks/guard.yaml": "event: PreToolUse\nmatcher: Bash\ncommand: ./guard.sh\n",
  };
  const fingerprints = (files) => inputs(compiled(FIVE, files).agf("verify")).map((input) => input.harness_fingerprint);
  let usual: string[];
  const changedBy = (more) => {
    usual ??= fingerprints(specs);
    const now = fingerprints({ ...specs, ...more });
    return FIVE.filter((_, index) => now[index] !== usual[index]);
  };

  test("is the same in another folder, and with other line endings", () => {
    const crlf = Object.entries(specs).map(([path, text]) => [path, text.replaceAll("\n", "\r\n")]);
    expect(changedBy(Object.fromEntries(crlf))).toEqual([]);
    expect(new Set(usual).size).toBe(FIVE.length);
  });

  test.each([
    ["an asset", { "skills/ship/run.sh": "echo three\n" }, FIVE],
    ["a fence", { "AGNOSTIC_AI.md": specs["AGNOSTIC_AI.md"].replace("Think", "Plan") }, ["claude"]],
    ["one tool's model", { "agents/helper.md": specs["agents/helper.md"].replace("haiku", "opus") }, ["claude"]],
    ["one tool's server", { "mcps/db.yaml": "target: gemini\ncommand: db\n" }, ["gemini"]],
    ["one tool's hook", { "hooks/own.yaml": "target: codex\nevent: Stop\ncommand: ./stop.sh\n" }, ["codex"]],
    ["the local layer", { "local/rules/mine.md": "Mine.\n" }, []],
    ["a comment", { "hooks/guard.yaml": `# Why\n${specs["hooks/guard.yaml"]}` }, []],
  ])("follows a change to %s", (_, more, targets) => {
    expect(changedBy(more)).toEqual(targets);
  });
});
