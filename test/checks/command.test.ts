import { createRequire } from "node:module";
import Ajv from "ajv";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyEdits } from "../../src/checks/fixes/edits.ts";
import { lint } from "../../src/checks/lint.ts";
import { FIVE, project, source } from "../support/project.ts";
import { mdc, page, server, skill, skillAt, skillText } from "./harness.ts";

const brief = (run) => run.json().findings.map(({ code, path, line }) => `${code} ${path}:${line}`);
const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const MIXED = { "CLAUDE.md": "Be helpful.\nSee /home/dev/x.\n", ...skill("context: Fork") };

describe("faults that users have met", () => {
  test("a nested AGENTS.md that Claude Code never sees", () => {
    const { findings } = project({ "AGENTS.md": "One.\n", "CLAUDE.md": "Two.\n", "api/AGENTS.md": "Three.\n" })
      .agf("lint", "--json")
      .json();
    expect(findings.map(({ message }) => message)).toEqual([
      "Claude Code never sees `api/AGENTS.md`: `CLAUDE.md` turns off its reading of AGENTS.md",
    ]);
  });

  test("loosely written skills, with the line and the tool that drops each", async () => {
    const named = (name, more) => page(`name: ${name}\n${more}`);
    const { root } = project({
      ...skillAt(".agents/skills", named("colon", "description: Use when asked: tag and push"), "colon"),
      ...skillAt(".agents/skills", named("hint", "description: Use when tagging\nargument-hint: [tag]"), "hint"),
      ...skillAt(".agents/skills", `\ufeff${named("bom", "description: Use when marked")}`, "bom"),
      ...skillAt(".agents/skills", named("crlf", "description: Use when on Windows").replaceAll("\n", "\r\n"), "crlf"),
    });
    const { findings } = await lint({ cwd: root });
    expect(
      findings.map(
        ({ at, message }) =>
          `${at.file.path}:${at.file.text.slice(0, at.start).split("\n").length} ${message.split(",")[0]}`,
      ),
    ).toEqual([
      ".agents/skills/bom/SKILL.md:1 Codex drops this skill",
      ".agents/skills/colon/SKILL.md:3 GitHub Copilot drops this skill",
      ".agents/skills/hint/SKILL.md:4 GitHub Copilot drops this skill",
    ]);
  });

  test("bare globs in a Cursor rule are right, and are never quoted", () => {
    const made = project(mdc("globs: **/*.sql"));
    expect(brief(made.agf("lint", "--json", "--pedantic", "--fix-unsafe"))).toEqual([]);
    expect(made.tree()).toEqual(mdc("globs: **/*.sql"));
  });

  test("generics, annotations and a new tool fail nothing", () => {
    const run = project(
      skill("allowed-tools: Read, SomeNewTool", "Return List<Item>. Mark it @Entity. Mail a@example.com.\n"),
    ).agf("lint", "--json");
    expect([run.code, brief(run)]).toEqual([0, ["AGF110 .claude/skills/demo/SKILL.md:4"]]);
  });
});

describe("lint", () => {
  test("prints findings by certainty, and exits by severity", () => {
    const made = project(MIXED);
    const { code, stdout } = made.agf("lint", "--pedantic");
    expect([code, stdout.match(/^(?:\w+ certainty|\w+\[\w+\]|Checked.*)/gm)]).toEqual([
      1,
      [
        "HIGH certainty",
        "error[AGF001]",
        "MEDIUM certainty",
        "warning[AGF310]",
        "LOW certainty",
        "info[AGF315]",
        "Checked 2 files: 1 error, 1 warning, 1 note. 1 fixable with --fix.",
      ],
    ]);
    expect([made.agf("lint", "CLAUDE.md").code, made.agf("lint", "CLAUDE.md", "--strict").code]).toEqual([0, 1]);
    expect([made.agf("lint", "absent").code, made.agf("lint", "--format", "xml").code]).toEqual([1, 2]);
  });

  test("prints JSON, and workflow commands", () => {
    const made = project(MIXED);
    expect(made.agf("lint", "--format", "json", ".claude").json().findings).toEqual([
      {
        code: "AGF001",
        name: "invalid-configuration",
        severity: "error",
        certainty: "HIGH",
        path: ".claude/skills/demo/SKILL.md",
        line: 4,
        column: 10,
        message: "`context` must be `fork`, not `Fork`",
        help: "Write `fork`.",
        evidence: "context: Fork",
        fixable: "safe",
      },
    ]);
    expect(made.agf("lint", "--format", "github", ".claude").stdout).toBe(
      "::error file=.claude/skills/demo/SKILL.md,line=4,col=10,title=AGF001::`context` must be `fork`, not `Fork`%0AWrite `fork`.\n",
    );
  });

  test("prints SARIF that the 2.1.0 schema accepts", () => {
    const schema = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
    const validate = new Ajv({ schemaId: "auto", validateSchema: false, meta: false }).compile(schema);
    const log = project({ ...MIXED, "a b/CLAUDE.md": "", ...skillAt(".claude/skills", skillText(), "other") })
      .agf("lint", "--pedantic", "--format", "sarif")
      .json();
    expect([validate(log), validate.errors]).toEqual([true, null]);
    const [{ results, tool }] = log.runs;
    expect(results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id)).toEqual([
      "AGF001",
      "AGF101",
      "LINT003",
      "AGF015",
      "AGF310",
      "AGF315",
      "AGF313",
    ]);
    expect(validate({ ...log, runs: [{ results }] })).toBe(false);
  });

  test("never prints a secret, in any format", () => {
    const made = project({
      ...server({ command: "npx", args: ["a", "--token", "hunter3"], env: { A: TOKEN, DB_PASSWORD: "hunter2" } }),
      ".cursor/mcp.json": `{"DB_PASSWORD": "hunter2" "a": "${TOKEN}"`,
    });
    for (const args of [[], ["--json"], ["--format", "sarif"], ["--fix-unsafe", "--dry-run"]]) {
      const { stdout } = made.agf("lint", ...args);
      expect([stdout.includes("AGF504"), /a1B2|hunter/.test(stdout)]).toEqual([true, false]);
    }
  });

  test("follows the config's severities and ignore list, and counts what comments silence", () => {
    const specs = {
      "AGNOSTIC_AI.md": "Be helpful.\nSee /home/dev/x.\nSee /home/dev/y. <!-- agf-disable-line AGF310 -->\n",
      "rules/old/a.md": "/home/dev/z\n",
      "rules/b.md": "<a>\n",
    };
    const config =
      "lint:\n  rules:\n    non-portable-path: error\n    AGF315: warning\n    AGF011: off\n  ignore: [old]\n";
    const { findings, summary } = project(source(["claude"], specs, config))
      .agf("lint", "--json")
      .json();
    expect([findings.map(({ code, severity }) => `${code} ${severity}`), summary.suppressed]).toEqual([
      ["AGF310 error", "AGF315 warning"],
      1,
    ]);
  });

  test("reports generated text once, on the source, and the user's own entries where they stand", () => {
    const made = project(
      source(FIVE, {
        "AGNOSTIC_AI.md": "See /home/dev/x.\n",
        "mcps/a.yaml": "command: npx\nargs: [a]\n",
        "hooks/a.yaml": "event: Stop\ncommand: x\n",
      }),
    );
    made.agf("compile");
    made.write({ ".mcp.json": JSON.stringify({ mcpServers: { ...made.json(".mcp.json").mcpServers, mine: {} } }) });
    expect(brief(made.agf("lint", "--json"))).toEqual([
      "LINT008 .mcp.json:1",
      "AGF310 .agnostic-ai/AGNOSTIC_AI.md:1",
      "AGF503 .agnostic-ai/mcps/a.yaml:2",
    ]);
  });

  test("only counts what a target emulates, unless asked", () => {
    const made = project(source(["codex"], { "rules/a.md": page("globs: '*.ts'") }));
    expect(made.agf("lint", "--strict")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^info\[AGF202\]: 1 note/),
    });
    expect(brief(made.agf("lint", "--verbose", "--json"))).toEqual(["AGF202 .agnostic-ai/rules/a.md:2"]);
  });

  test("checks a named file wherever it lies, and says so when there is nothing", () => {
    const made = project({ "examples/demo/SKILL.md": "Text\n" });
    expect(made.agf("lint")).toMatchObject({
      code: 0,
      stdout: "Checked 0 files: no findings.\n",
      stderr: expect.stringContaining("agf init"),
    });
    expect(brief(made.agf("lint", "--json", "examples/demo"))).toEqual(["AGF102 examples/demo/SKILL.md:1"]);
  });
});

describe("fixes", () => {
  const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;

  test("keep CRLF, BOM and comments, wait for consent where unsafe, and can be undone", () => {
    const before = skillAt(
      ".claude/skills",
      windows(page("# ours\ndescription: Use when asked.\ncontext: Fork # why", "See a\\guide.md\n")),
    );
    const made = project(before);
    const dry = made.agf("lint", "--fix", "--dry-run");
    expect([dry.code, dry.stdout.match(/^[-+]\w.*/gm), made.tree()]).toEqual([
      1,
      ["+name: demo", "-context: Fork # why", "+context: fork # why"],
      before,
    ]);
    const header = "# ours\nname: demo\ndescription: Use when asked.\ncontext: fork # why";
    expect([made.agf("lint", "--fix").code, made.read(".claude/skills/demo/SKILL.md")]).toEqual([
      0,
      windows(page(header, "See a\\guide.md\n")),
    ]);
    made.agf("lint", "--fix-unsafe");
    expect(made.read(".claude/skills/demo/SKILL.md")).toBe(windows(page(header, "See a/guide.md\n")));
    made.agf("undo");
    made.agf("undo");
    expect(made.read(".claude/skills/demo/SKILL.md")).toBe(Object.values(before)[0]);
  });

  test("move a file, then check it again; and never move it over another", () => {
    const made = project({
      ".cursor/rules/a.md": page('globs: "*.ts"'),
      ".cursor/rules/b.md": "Mine\n",
      ".cursor/rules/b.mdc": page("description: x"),
    });
    expect(brief(made.agf("lint", "--fix-unsafe", "--json"))).toEqual(["AGF016 .cursor/rules/b.md:1"]);
    expect([
      made.has(".cursor/rules/a.md"),
      made.read(".cursor/rules/a.mdc"),
      made.read(".cursor/rules/b.mdc"),
    ]).toEqual([false, page("globs: *.ts"), page("description: x")]);
  });

  test("do not make a repository pass for one with a source, and so with five tools", () => {
    const made = project({ "AGENTS.md": "One.\n", "CLAUDE.md": "@AGENTS.md\n", ...skill("context: Fork") });
    made.agf("lint", "--fix");
    expect(brief(made.agf("lint", "--json"))).toEqual([]);
  });

  test("an edit does the same to a Windows file as to a clean one", () => {
    const text = fc.stringOf(fc.constantFrom("a", "é", "\n"));
    const property = fc.property(text, text, text, text, (a, b, c, replacement) => {
      const [start, old] = [a.length + 1, `\n${a}${b}${c}`];
      expect(applyEdits(windows(old), [{ at: { start, end: start + b.length }, text: replacement }])).toBe(
        windows(`\n${a}${replacement}${c}`),
      );
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("validate", () => {
  test("counts the specs, and suggests a start when there are none", () => {
    expect(
      project(source(FIVE, { "rules/a.md": page("globs: '*.ts'"), "hooks/a.yaml": "event: Stop\ncommand: x\n" })).agf(
        "validate",
      ),
    ).toMatchObject({ code: 0, stdout: "loaded 2 entries. ok.\n", stderr: "" });
    expect(project(source(FIVE)).agf("validate")).toMatchObject({
      code: 0,
      stdout: "loaded 0 entries. ok.\n",
      stderr: expect.stringContaining("agf init"),
    });
    expect(
      project()
        .agf("validate", "--json")
        .json()
        .diagnostics.map(({ code }) => code),
    ).toEqual(["AGF002"]);
  });

  test("refuses what compile refuses, whatever the config says of lint", () => {
    const made = project(
      source(
        ["gemini"],
        { "rules/a.md": page("globs: 3"), "hooks/a.yaml": "event: Never\ncommand: x\n", "reviews/a.md": "x\n" },
        "lint:\n  rules:\n    LINT013: off\n",
      ),
    );
    const run = made.agf("validate", "--json");
    expect([run.code, run.json().diagnostics.map(({ code }) => code)]).toEqual([1, ["LINT013", "AGF701", "LINT004"]]);
  });

  test("--global checks and fixes the home source, wherever that lies", () => {
    const made = project({
      "mine/rules/a.md": page("globs: '*.ts'"),
      "mine/settings/a.yaml": "effort: max\n",
      "mine/hooks/a.yaml": "event: stoP\ncommand: ./absent.sh\ntimeout: 5\n",
      "mine/agnostic-ai.yaml": "targets: [claude]\n",
    });
    const options = { env: { AGNOSTIC_AI_HOME: made.path("mine") } };
    const codes = (list) => list.map(({ code }) => code).sort();
    expect(codes(made.agf("validate", "--global", "--json", options).json().diagnostics)).toEqual([
      "AGF701",
      "LINT010",
      "LINT014",
    ]);
    expect(codes(made.agf("lint", "--global", "--fix-unsafe", "--json", options).json().findings)).toEqual([
      "LINT010",
      "LINT014",
    ]);
    expect(made.read("mine/hooks/a.yaml")).toBe("event: Stop\ncommand: ./absent.sh\ntimeout: 5\n");
  });

  test("--fix repairs the source, and nothing else", () => {
    const made = project({
      ...source(["claude"], { "hooks/a.yaml": '# ours\nevent: Stop\ncommand: x\ntimeout: "5"\n' }),
      ...skill("context: Fork"),
    });
    expect(made.agf("validate", "--fix").code).toBe(0);
    expect([made.read(".agnostic-ai/hooks/a.yaml"), made.read(".claude/skills/demo/SKILL.md")]).toEqual([
      "# ours\nevent: Stop\ncommand: x\ntimeout: 5\n",
      skillText("context: Fork"),
    ]);
  });
});
