import { expect, test } from "vitest";
import { cloneOf, commit, skill, status } from "../checkout/support.ts";
import { project, source } from "../support/project.ts";
import { onWindows, toWindows, WINDOWS_GIT } from "./harness/wine.ts";

async function succeeds(app, ...args) {
  const run = await app.agf(...args);
  expect(run.code, `agf ${args.join(" ")}: ${run.stdout}${run.stderr}`).toBe(0);
  return run;
}

test("Windows writes what Linux writes, and carries a hand edit back", async () => {
  const [linux, windows] = [project(), onWindows(project())];
  for (const app of [linux, windows]) {
    await succeeds(app, "init", "--demo");
    await succeeds(app, "compile");
  }
  const committable = (app) =>
    Object.fromEntries(
      Object.entries(app.tree())
        .filter(([path]) => !/\.(?:history|cache|sync-state)/.test(path))
        .map(([path, text]) => [path.replace(/\*$/, ""), text]),
    );
  expect(committable(windows)).toEqual(committable(linux));

  await succeeds(windows, "lint");
  const { stdout } = await succeeds(windows, "explain", toWindows(windows.path("AGENTS.md")));
  expect(stdout).toBe(linux.agf("explain", "AGENTS.md").stdout);
  windows.write({ "AGENTS.md": windows.read("AGENTS.md").replace(/^# .*/m, "$&\n\nWritten by hand.") });
  expect((await windows.agf("compile")).stderr).toContain("AGF204");
  await succeeds(windows, "adopt", "--apply");
  expect(windows.read(".agnostic-ai/AGNOSTIC_AI.md")).toContain("Written by hand.");
  await succeeds(windows, "undo");
  expect(windows.read(".agnostic-ai/AGNOSTIC_AI.md")).not.toContain("Written by hand.");
});

test("`verify` starts a `.cmd` program", async () => {
  const files = source(["claude"], { "AGNOSTIC_AI.md": "Be brief.\n" }, "verify:\n  command: [./check, a]\n");
  const app = project({ ...files, "check.cmd": "@echo checked %1\r\n" });
  app.agf("compile");
  expect((await succeeds(onWindows(app), "verify")).stdout).toContain("checked");
});

test("a repository with links is adopted on Windows, and works there without them", async () => {
  const origin = project({
    "AGENTS.md": "Use tabs.\n",
    "CLAUDE.md": "-> AGENTS.md",
    ".agents/skills/a/SKILL.md": skill("a"),
    ".claude/skills": "-> ../.agents/skills",
    ".mcp.json": '{ "mcpServers": { "docs": { "command": "npx", "args": ["-y", "docs@1.0.0"] } } }\n',
    ".codex/config.toml": 'model = "m"\n',
  });
  origin.git("init", "-q");
  const windows = onWindows(cloneOf(commit(origin), ...WINDOWS_GIT));
  await succeeds(windows, "adopt", "--apply");
  expect(windows.read("CLAUDE.md")).toContain("Use tabs.");
  expect(windows.read(".claude/skills/a/SKILL.md")).toContain("Does a.");
  commit(windows);
  await succeeds(windows, "compile");
  expect(status(windows)).toBe("");
  const { servers } = (await succeeds(windows, "doctor", "mcp", "--json")).json();
  expect(servers).toMatchObject([{ status: "found", path: expect.stringMatching(/npx\.cmd$/i) }]);
  const linux = cloneOf(windows);
  expect(linux.tree()).toMatchObject({ "CLAUDE.md": "-> AGENTS.md", ".claude/skills": "-> ../.agents/skills" });
  await succeeds(linux, "compile", "--check");
});
