import { describe, expect, test } from "vitest";
import { commandPrompt as gemini } from "../../targets/gemini/prompts.ts";
import { commandPrompt as opencode } from "../../targets/opencode/prompts.ts";
import { emitted, page } from "../support/emitted.ts";

function written(dialect, body) {
  const losses: string[] = [];
  return [dialect.write(body, (trait) => losses.push(trait)), ...losses];
}

describe("Gemini CLI's prompts", () => {
  test.each([
    ["`ship !` means yes, and `no` means no.", "`ship !` means yes, and `no` means no."],
    ["`a`, !`ls` `b`", "`a`, !{ls} `b`"],
    ["```!\nls\npwd\n```", "!{ls\npwd}"],
    ["\\$ARGUMENTS, \\$1 and \\!`ls`", "$ARGUMENTS, $1 and !`ls`"],
    ["Run `cat @a.md now`.", "Run `cat @a.md now`."],
    ["!`echo {{args}}`", "!{echo {{ args}}}", "reserved-text"],
  ])("are written from %j", (body, ...result) => {
    expect(written(gemini, body)).toEqual(result);
  });

  test.each([
    ["Say !`rm x` or $ARGUMENTS.", "Say \\!`rm x` or \\$ARGUMENTS."],
    ["!{awk '{print $1}'} {{args}}", "!`awk '{print \\$1}'` $ARGUMENTS"],
    ['!{awk "{print \\$1}"}', '!`awk "{print \\\\$1}"`'],
    ["branch=!{git branch}", "branch=```!git branch```"],
    ["On `the !{git branch}` now", "On `the ```!git branch```` now"],
    ["!{echo `date`}", "```!\necho `date`\n```"],
    ["!{ls\npwd}", "```!\nls\npwd\n```"],
  ])("are read from %j, and come back the same", (prompt, body) => {
    expect(gemini.read(prompt)).toBe(body);
    expect(written(gemini, body)).toEqual([prompt]);
  });
});

describe("OpenCode's prompts", () => {
  test.each([
    ["$0, $ARGUMENTS[1], $ARGUMENTS and !`ls`", "$1, $2, $ARGUMENTS and !`ls`"],
    ["Use `dbg!` or `x`.", "Use `dbg! ` or `x`.", "reserved-text"],
    ["It costs $100, or \\$1.", "It costs $ 100, or $ 1.", "reserved-text", "reserved-text"],
    ["```!\nls\n```", "!`ls`"],
  ])("are written from %j", (body, ...result) => {
    expect(written(opencode, body)).toEqual(result);
  });

  test.each([
    ["x=!`pwd` $1", "x=```!pwd``` $0"],
    ["Use `dbg!` or `x`.", "Use `dbg!` or `x`."],
  ])("are read from %j", (prompt, body) => {
    expect(opencode.read(prompt)).toBe(body);
  });
});

test("a manual rule that becomes a command stays prose", async () => {
  const rule = page("alwaysApply: false", "Never write !`rm x`, $1 or $ARGUMENTS.");
  const { files } = await emitted(["claude", "gemini"], { "rules/r.md": rule });
  expect(files[".claude/commands/r.md"]).toContain("Never write \\!`rm x`, \\$1 or \\$ARGUMENTS.");
  expect(files[".gemini/commands/r.toml"]).toContain("Never write !`rm x`, $1 or $ARGUMENTS.");
});

test("a command does not attach a denied file", async () => {
  const specs = {
    "commands/c.md": page("description: C", "Read @a.md but not @key.pem here."),
    "ignore/a.md": "*.pem\n",
  };
  const { files } = await emitted(["claude", "gemini"], specs);
  expect(files[".claude/commands/c.md"]).toContain("Read @a.md but not `@key.pem` here.");
  expect(files[".gemini/commands/c.toml"].match(/@\{.*\}/g)).toEqual(["@{a.md}"]);
});

test.each(["opencode", "kilo"])("%s gets no shell block from a code span", async (id) => {
  const { files, losses } = await emitted([id], { "commands/c.md": page("description: C", "Use `dbg!` or `x`.") });
  expect(files[`.${id}/commands/c.md`]).toContain("Use `dbg! ` or `x`.");
  expect(losses).toEqual([`AGF202 ${id} command.reserved-text`]);
});

test("prose that OpenCode would run in a skill is reported", async () => {
  const losses = async (body) => (await emitted(["opencode"], { "skills/s.md": page("description: S", body) })).losses;
  expect(await losses("Use `dbg!` or `x`.")).toEqual(["AGF202 opencode skill.reserved-text"]);
  expect(await losses("Use `x` or `dbg!`.")).toEqual([]);
});
