/** An option means the same in every command that has it. */
import { expect, test } from "vitest";
import { COMMAND_NAMES, loadCommand } from "../../src/cli/commands.ts";
import { groupBy, unique } from "../../src/syntax/data.ts";
import { page } from "../support/emitted.ts";
import { project, readTree, source } from "../support/project.ts";

test("an option has one spelling in all commands", async () => {
  const commands = await Promise.all(COMMAND_NAMES.map(loadCommand));
  const usages = unique(commands.flatMap(({ options = [] }) => options.map(([usage]) => usage)));
  const byName = groupBy(usages, (usage) => /--[\w-]+/.exec(usage)[0]);
  expect([...byName.values()].filter((spellings) => spellings.length > 1)).toEqual([]);
});

test.each([[["init"]], [["init", "--demo"]], [["new", "--global", "rule", "a"]]])(
  "%j --dry-run names the files of the real run, and writes nothing",
  (args) => {
    const made = project();
    const planned = made.agf(...args, "--dry-run");
    expect([made.tree(), readTree(made.home)]).toEqual([{}, {}]);
    expect(planned.stdout.replaceAll("  create  ", "  created  ")).toBe(made.agf(...args).stdout);
  },
);

test("list -t leaves out what is meant for other tools", () => {
  const specs = { "rules/a.md": "A.\n", "rules/b.md": page("target: codex") };
  expect(project(source(["claude", "codex"], specs)).agf("list", "-t", "claude").stdout).toBe("rule\ta\tproject\n");
});

test("a home source is started, explained and left with --global, and each hint keeps the flag", () => {
  const made = project({ "../home/.claude/CLAUDE.md": "Mine.\n" });
  const run = (...args) => made.agf(...args, "--global");
  const claude = () => readTree(made.home)[".claude/CLAUDE.md"];
  expect(run("list").stderr).toBe(
    "The source has no specs yet. `agf new --global` creates one, and `agf adopt --global` adds your tools' existing files.\n",
  );
  expect(run("undo").stderr).not.toContain("checkout");
  expect(run("new", "rule", "tone")).toMatchObject({
    stdout: "  created  ~/.agnostic-ai/rules/tone.md\n",
    stderr: "Next: edit it, then run `agf compile --global`.\n",
  });
  run("compile");
  expect(run("explain", "tone", "--json").json().contributions[0].path).toBe("~/.claude/CLAUDE.md");

  const compiled = claude();
  expect(run("eject").stderr).toBe(
    "You may now delete `~/.agnostic-ai/`.\nUntil then, `agf undo --global` reverses this.\n",
  );
  expect(claude()).toBe("Mine.\n\n# tone\n\nTODO: write the rule.\n");
  run("undo");
  expect(claude()).toBe(compiled);
  run("eject", "--clean");
  const outside = Object.entries(readTree(made.home)).filter(([path]) => !path.startsWith(".agnostic-ai/"));
  expect([outside, made.tree()]).toEqual([[[".claude/CLAUDE.md", "Mine.\n"]], {}]);
});

test("eject names the config as the project spells it", () => {
  const made = project({ "agnostic-ai.yml": "targets: [claude]\n", ".agnostic-ai/AGNOSTIC_AI.md": "Hi.\n" });
  made.agf("compile");
  expect(made.agf("eject").stderr).toMatch(/^You may now delete `agnostic-ai.yml` and `.agnostic-ai\/`/);
});

test("eject --clean says that the source is the only copy, and never that it may go", () => {
  const made = project({ "CLAUDE.md": "Mine.\n" });
  made.agf("adopt", "--move", "--apply");
  expect(made.agf("eject", "--clean").stderr).toBe(
    "The removed text, including the text that you adopted, now exists only in `.agnostic-ai/`.\n" +
      "`agf undo` reverses this; `agf eject` without `--clean` then leaves you working files.\n",
  );
});

test("doctor --fix --dry-run reports what doctor does, and writes nothing", () => {
  const made = project(source(["claude"], { "AGNOSTIC_AI.md": "Hi.\n" }));
  const [before, plain, dry] = [made.tree(), made.agf("doctor"), made.agf("doctor", "--fix", "--dry-run")];
  expect([dry.code, dry.stdout, made.tree()]).toEqual([1, plain.stdout, before]);
});

test("an unknown letter is not taken for a slip of another", () => {
  const made = project();
  expect(made.agf("status", "-t").stderr).toContain("help: `agf status --help` shows its usage.");
  expect(made.agf("status", "--jsno").stderr).toContain("help: Did you mean `--json`?");
});
