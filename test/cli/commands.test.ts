import { execSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { DEFAULT_TARGETS } from "../../capabilities/ids.ts";
import { REGISTRY } from "../../capabilities/index.ts";
import { parseArguments } from "../../src/cli/arguments.ts";
import { COMMAND_NAMES } from "../../src/cli/commands.ts";
import { specKinds } from "../../src/ir/kinds.ts";
import { supportPage } from "../../src/report/support.ts";
import { commandReference } from "../support/command-reference.ts";
import { page } from "../support/emitted.ts";
import { BIN, FIVE, project, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

describe("the command line", () => {
  test.each([
    [["complie"], "Did you mean `compile`?"],
    [["compile", "--chek"], "Did you mean `--check`?"],
    [["compile", "-t", "cluade"], "Did you mean `claude`?"],
    [["compile", "-t", "gemini-cli"], "Did you mean `gemini`?"],
    [["new", "skil", "a"], "Did you mean `skill`?"],
    [["new", "rule"], "`agf new --help` shows its usage."],
    [["compile", "extra"], "`agf compile --help` shows its usage."],
    [["compile", "--target"], "`agf compile --help` shows its usage."],
  ])("%j is wrong usage", (args, help) => {
    const run = project(source(FIVE)).agf(...args, "--json");
    expect([run.code, run.json().diagnostics.map((diagnostic) => diagnostic.help)]).toEqual([2, [help]]);
  });

  test("every command has help with an example that calls it", () => {
    const made = project();
    const overview = made.agf("--help").stdout;
    for (const name of COMMAND_NAMES) {
      expect(overview).toMatch(new RegExp(`^  ${name} `, "m"));
      expect(made.agf(name, "--help").stdout).toMatch(new RegExp(`Examples:\\n.*agf ${name}`));
    }
  });

  test("bad input gives its file, line and fix, with nothing written and no control character", () => {
    const made = project(
      source(FIVE, { "AGNOSTIC_AI.md": "Fine.\n", "rules/a.md": page('alwaysApply: "\\e[2J" # \u001b[2J') }),
    );
    const before = made.tree();
    expect(made.agf("compile")).toMatchObject({
      code: 1,
      stdout: "",
      stderr: [
        'error[AGF001]: `alwaysApply` must be `true` or `false`, but is `"\\u001b[2J"`',
        "  --> .agnostic-ai/rules/a.md:2:14",
        '   2 | alwaysApply: "\\e[2J" # \\u001b[2J',
        "     |              ^^^^^^^",
        "     = help: Write `true` or `false` there.",
        "",
        "Nothing was written.\n",
      ].join("\n"),
    });
    expect(made.tree()).toEqual(before);
  });

  test("an option's value stays the text that was typed", () => {
    const command = {
      args: "[...words]",
      options: [
        ["--name <name>", ""],
        ["--also <text>", ""],
      ],
    };
    expect(parseArguments("x", command, ["1.10", "--name", "007", "--also=1e3"])).toEqual({
      args: ["1.10"],
      flags: { name: "007", also: "1e3" },
    });
  });

  test("a diff does not show a secret that stands beside the change", () => {
    const settings = '{\n  "env": { "API_KEY": "k3y-0f-the-user-9f8e7d" }\n}\n';
    const made = project({
      ...source(["claude"], { "settings/a.yaml": "model: sonnet\n" }),
      ".claude/settings.json": settings,
    });
    const { stdout } = made.agf("compile", "--diff");
    expect([stdout.includes("API_KEY"), stdout.includes("user-9f8e7d")]).toEqual([true, false]);
  });

  test.runIf(existsSync("/dev/full"))("a full disk under stdout is an error without a stack trace", () => {
    const { status, stderr } = spawnSync(`"${process.execPath}" "${BIN}" targets >/dev/full`, { shell: true });
    expect([status, stderr.toString().split("\n")[0]]).toEqual([
      1,
      "error[AGF026]: ENOSPC: no space left on device, write",
    ]);
  });

  test.skipIf(IS_WINDOWS)("a closed pipe is no error", () => {
    const output = execSync(`set -o pipefail; "${process.execPath}" "${BIN}" targets --json | head -c 1`, {
      shell: "bash",
      encoding: "utf8",
    });
    expect(output).toBe("{");
  });
});

describe("init and new", () => {
  test("the demo compiles for the five tools, and passes the strict linter", () => {
    const made = project();
    expect(made.agf("init", "--demo").code).toBe(0);
    expect(
      new Set(
        made
          .agf("compile", "--json")
          .json()
          .writes.map(({ target }) => target),
      ),
    ).toEqual(new Set(FIVE));
    expect(
      made
        .agf("lint", "--json")
        .json()
        .findings.filter(({ code }) => !code.startsWith("AGF2")),
    ).toEqual([]);
  });

  test("init finds the tools in use, leaves their files, and points to adopt", () => {
    const files = { "CLAUDE.md": "Mine.\n", ".cursor/rules/a.mdc": "Mine too.\n" };
    const made = project(files);
    const run = made.agf("init");
    expect(run.stderr).toBe(
      "Found CLAUDE.md and .cursor, and changed nothing there. Next: run `agf adopt` to add your tools' files to the source.\n",
    );
    expect(made.read("agnostic-ai.yaml")).toBe(
      "# yaml-language-server: $schema=.agnostic-ai/schemas/config.schema.json\nversion: 1\ntargets: [claude, cursor]\n",
    );
    expect(made.tree()).toMatchObject(files);
    expect(made.agf("init").code).toBe(1);
  });

  test("each kind's template compiles, and is listed", () => {
    const made = project(source(FIVE));
    for (const kind of specKinds) expect(made.agf("new", kind, `my-${kind}`).code).toBe(0);
    expect(made.agf("compile").code).toBe(0);
    expect(made.agf("list").stdout).toBe(specKinds.map((kind) => `${kind}\tmy-${kind}\tproject\n`).join(""));
  });

  test("new puts a command in a group", () => {
    const made = project(source(["claude"]));
    expect(made.agf("new", "command", "git:commit").stdout).toBe("  created  .agnostic-ai/commands/git-commit.md\n");
    expect([made.agf("compile").code, made.has(".claude/commands/git/commit.md")]).toEqual([0, true]);
  });

  test("new refuses a name that is taken or unsafe", () => {
    const made = project(source(FIVE, { "rules/deep/a.md": "Mine.\n" }));
    const before = made.tree();
    expect([made.agf("new", "rule", "a").code, made.agf("new", "rule", "../b").code]).toEqual([1, 2]);
    expect(made.tree()).toEqual(before);
  });
});

test("docs/support.md is what the registry says", async () => {
  const main = REGISTRY.filter(({ id }) => DEFAULT_TARGETS.includes(id));
  await expect(supportPage(REGISTRY, main)).toMatchFileSnapshot("../../docs/support.md");
});

test("docs/commands.md is what the commands say", async () => {
  await expect(await commandReference()).toMatchFileSnapshot("../../docs/commands.md");
});
