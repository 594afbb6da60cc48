import { describe, expect, test } from "vitest";
import { eject } from "../../src/eject/eject.ts";
import { compile } from "../../src/modes/index.ts";
import { FIVE, project, source } from "../support/project.ts";

const glob = (name) => `---\nglobs: "**/*.${name}"\n---\nKeep ${name} short.\n`;
const attribute = (p, name, path) => p.git("check-attr", name, "--", path).trim().split(": ").at(-1);
const isFolded = (p, path) => attribute(p, "linguist-generated", path) === "set";

async function compiled(specs, more = {}, config = "") {
  const p = project({ ...source(FIVE, specs, config), ...more });
  p.git("init", "-q", "-b", "main");
  expect((await compile({ cwd: p.root, cache: true })).written).toBe(true);
  return p;
}

describe("in review", () => {
  test("generated text is folded, and sources and files that run or grant are not", async () => {
    const p = await compiled(
      {
        "AGNOSTIC_AI.md": "A line.\n".repeat(30),
        "rules/my [sql] é.md": glob("sql"),
        "skills/ship/SKILL.md": "---\ndescription: Ship.\n---\nTag it.\n",
        "skills/ship/run.sh*": "#!/bin/sh\n",
        "agents/root.md": "---\ndescription: Root.\npermissionMode: bypassPermissions\n---\nGo.\n",
        "hooks/lint.yaml": "event: PreToolUse\nmatcher: Bash\ncommand: ./lint.sh\n",
        "mcps/db.yaml": "command: db\n",
      },
      { ".claude/rules/mine.md": "Mine.\n" },
    );
    const folded = [
      ".claude/rules/my [sql] é.md",
      ".agents/skills/ship/SKILL.md",
      "CLAUDE.md",
      ".claude/.gitattributes",
      ".agnostic-ai/manifest",
    ];
    const shown = [
      ".claude/rules/mine.md",
      ".agents/skills/ship/run.sh",
      ".claude/agents/root.md",
      ".agents/agf/hook.cjs",
      ".claude/settings.json",
      ".mcp.json",
      ".gitattributes",
    ];
    expect([...folded, ...shown].filter((path) => !p.has(path))).toEqual([]);
    expect([...folded, ...shown].filter((path) => isFolded(p, path))).toEqual(folded);
  });

  test("a subagent's copy is folded if the field that grants does not reach it", async () => {
    const p = await compiled({ "agents/root.md": "---\ndescription: Root.\npermissionMode: auto\n---\nGo.\n" });
    expect([".claude/agents/root.md", ".codex/agents/root.toml"].map((path) => isFolded(p, path))).toEqual([
      false,
      true,
    ]);
  });

  test.each([
    ["/rules/mine.md linguist-generated", 1],
    ['"/rules/my notes.md" linguist-generated', 1],
    ["/rules/* linguist-generated", 1],
    ["/rules/gone.md linguist-generated", 0],
  ])("a check fails for a line that hides a hand-written file: %s", async (line, count) => {
    const mine = { ".claude/rules/mine.md": "Mine.\n", ".claude/rules/my notes.md": "Notes.\n" };
    const p = await compiled({ "rules/sql.md": glob("sql") }, mine);
    const list = ".claude/.gitattributes";
    p.write({ [list]: p.read(list).replace("# agf:end", `${line}\n# agf:end`) });
    expect(p.agf("compile", "--check").code).toBe(count);
    await compile({ cwd: p.root, cache: true });
    expect([p.read(list).includes(line), p.agf("compile", "--check").code]).toEqual([false, 0]);
  });

  test("a team's own file is not changed, and a list that they add to no longer folds itself", async () => {
    const theirs = "\ufeff*.sh eol=lf\r\n";
    const specs = { "AGNOSTIC_AI.md": "A line.\n".repeat(30), "rules/sql.md": glob("sql") };
    const p = await compiled(specs, { ".claude/.gitattributes": theirs, ".gitattributes": theirs });
    expect([p.read(".claude/.gitattributes"), p.read(".gitattributes")]).toEqual([theirs, theirs]);
    p.write({
      ".cursor/.gitattributes": p.read(".cursor/.gitattributes").replace("# agf:end", "*.png binary\n# agf:end"),
    });
    await compile({ cwd: p.root, cache: true });
    expect(attribute(p, "merge", ".cursor/.gitattributes")).toBe("unspecified");
    await eject({ cwd: p.root });
    expect([p.read(".claude/.gitattributes"), p.read(".cursor/.gitattributes")]).toEqual([theirs, "*.png binary\n"]);
    expect(p.has(".github/.gitattributes")).toBe(false);
  });

  test("a list goes with its last file, and none is written for files that git ignores", async () => {
    const p = await compiled({ "AGNOSTIC_AI.md": "Hi.\n", "rules/sql.md": glob("sql") });
    p.remove(".agnostic-ai/rules");
    await compile({ cwd: p.root });
    expect(p.has(".cursor/.gitattributes")).toBe(false);
    const ignoring = await compiled({ "rules/sql.md": glob("sql") }, {}, "gitignore: { enabled: true }\n");
    expect(ignoring.has(".claude/.gitattributes")).toBe(false);
  });

  test.each([
    ["glob", glob],
    ["always-on", (name) => `Keep ${name} short.\n`],
    ["folder", (name) => `---\nscope: ${name}\n---\nKeep ${name} short.\n`],
  ])("two branches that each add a %s rule merge cleanly", async (_, rule) => {
    const p = await compiled({ "AGNOSTIC_AI.md": "Use pnpm.\n", "rules/css.md": rule("css") });
    const commit = () => [p.git("add", "-A"), p.git("commit", "-qm", "change")];
    commit();
    for (const name of ["sql", "tsx"]) {
      p.git("checkout", "-q", "-b", name, "main");
      await compile({ cwd: p.write({ [`.agnostic-ai/rules/${name}.md`]: rule(name) }).root });
      commit();
    }
    p.git("merge", "-q", "--no-edit", "sql");
    expect((await compile({ cwd: p.root })).written).toBe(true);
  });
});
