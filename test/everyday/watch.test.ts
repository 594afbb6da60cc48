import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, renameSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { BIN, project, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

const RULE = ".agnostic-ai/rules/style.md";
const OUTPUT = ".claude/rules/style.md";
const rule = (text) => `---\nglobs: "**/*.ts"\n---\n${text}\n`;
const soon = (read) => expect.poll(read, { timeout: 20_000, interval: 20 });

async function watching(app) {
  const child = spawn(process.execPath, [BIN, "compile", "--watch"], { cwd: app.root, env: app.env });
  onTestFinished(() => void child.kill());
  const said = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (text) => (said[stream] += text));
  await soon(() => said.stderr).toMatch(/Watching/);
  const lastLine = (path) => soon(() => (app.has(path) ? app.read(path).trimEnd().split("\n").at(-1) : null));
  return { child, said, lastLine };
}

const start = (specs = {}) => project(source(["claude"], { "rules/style.md": rule("One."), ...specs }));

test("it follows saves, renames, new folders, imports, the config and the local layer", async () => {
  const app = start().write({ "docs/more.md": "Imported.\n" });
  const { lastLine, child } = await watching(app);
  app.write({ [RULE]: rule("Two.") });
  await lastLine(OUTPUT).toBe("Two.");
  for (const text of ["Three.", "Four."]) {
    renameSync(app.write({ "saved.tmp": rule(text) }).path("saved.tmp"), app.path(RULE));
    await lastLine(OUTPUT).toBe(text);
  }
  app.remove(".agnostic-ai/rules");
  await lastLine(OUTPUT).toBe(null);
  app.write({ [RULE]: rule("@docs/more.md") });
  await lastLine(OUTPUT).toBe("Imported.");
  app.write({ "docs/more.md": "Imported again.\n" });
  await lastLine(OUTPUT).toBe("Imported again.");
  for (const text of ["Ship.", "Ship now."]) {
    app.write({ ".agnostic-ai/skills/ship/SKILL.md": `---\ndescription: Ships.\n---\n${text}\n` });
    await lastLine(".claude/skills/ship/SKILL.md").toBe(text);
  }
  app.write(source(["claude", "cursor"]));
  await lastLine(".cursor/rules/style.mdc").toBe("Imported again.");
  app.write({ ".agnostic-ai/local/AGNOSTIC_AI.md": "Mine.\n" });
  await soon(() => app.tree()["CLAUDE.local.md"]).toMatch(/^Mine\.$/m);
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual(IS_WINDOWS ? [null, "SIGINT"] : [0, null]);
  expect(app.agf("compile").stdout).toMatch(/^Compiled for claude and cursor: \d+ unchanged/);
});

test("it notices a new package, also one whose folder was empty at first", async () => {
  const config = "version: 2\ntargets: [claude, cursor]\nplaces: [.cursor/rules]\n";
  const app = project({ "agnostic-ai.yaml": config, ".cursor/rules/a.mdc": rule("One.") });
  const { lastLine } = await watching(app);
  app.write({ "packages/web/.cursor/rules/b.mdc": rule("Two.") });
  await lastLine(".claude/rules/packages-web-b.md").toBe("Two.");
  mkdirSync(app.path("apps/api"), { recursive: true });
  await sleep(300);
  app.write({ "apps/api/.agnostic-ai/rules/c.md": rule("Three.") });
  await soon(() =>
    Object.entries(app.tree()).some(([path, text]) => path.startsWith(".claude/") && text.endsWith("Three.\n")),
  ).toBe(true);
});

test("a broken save is reported once and keeps the outputs; its own writes start nothing", async () => {
  const app = start();
  const { said, lastLine } = await watching(app);
  app.write({ [RULE]: "---\nglobs: a\n" });
  await soon(() => said.stderr).toMatch(/LINT006/);
  await sleep(2300);
  expect([said.stderr.match(/LINT006/g).length, app.read(OUTPUT).endsWith("One.\n")]).toEqual([1, true]);
  for (let count = 1; count <= 20; count++) app.write({ [RULE]: rule(`Save ${count}.`) });
  await lastLine(OUTPUT).toBe("Save 20.");
  await sleep(400);
  expect(said.stdout.match(/(?<=Compiled for claude: ).*/g)).toEqual(["1 created.", "1 updated."]);
});

test("a deleted output comes back, and a hand edit is never overwritten", async () => {
  const app = start({ "rules/other.md": rule("Other.") });
  const { said, lastLine } = await watching(app);
  app.remove(".claude/rules/other.md");
  app.write({ [RULE]: rule("Two.") });
  await lastLine(".claude/rules/other.md").toBe("Other.");
  app.write({ [OUTPUT]: "By hand.\n", [RULE]: rule("Three.") });
  await soon(() => said.stderr).toMatch(/AGF204/);
  expect(app.read(OUTPUT)).toBe("By hand.\n");
  app.remove(OUTPUT);
  await lastLine(OUTPUT).toBe("Three.");
});

test("branch switches leave the checkout clean, even to a branch with no source", async () => {
  const app = start();
  const commit = () => [app.agf("compile"), app.git("add", "-A"), app.git("commit", "-qm", "change")];
  app.git("init", "-q", "-b", "bare");
  app.git("commit", "-q", "--allow-empty", "-m", "start");
  app.git("checkout", "-qb", "one");
  commit();
  app.git("checkout", "-qb", "two");
  app.remove(".agnostic-ai/rules");
  app.write({ ".agnostic-ai/AGNOSTIC_AI.md": "Second branch.\n" });
  commit();
  const { said, lastLine } = await watching(app);
  for (const branch of ["one", "two", "bare", "one"]) {
    app.git("checkout", "-q", branch);
    await sleep(400);
    expect(app.git("status", "--short", "-uno")).toBe("");
  }
  app.write({ [RULE]: rule("After.") });
  await lastLine(OUTPUT).toBe("After.");
  expect([said.stderr.match(/AGF204/), app.has("AGENTS.md")]).toEqual([null, false]);
});

test.each(["--check", "--dry-run", "--force", "--global", "--json"])("it does not go with %s", (flag) => {
  expect(start().agf("compile", "--watch", flag).code).toBe(2);
});
