import { statSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { projectDestination } from "../../src/store/destination.ts";
import { recoverInterrupted } from "../../src/store/transaction.ts";
import { undo } from "../../src/store/undo.ts";
import { faults } from "../model/faults.ts";
import { project, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

const mount = vi.hoisted(() => ({ path: undefined }));

vi.mock("node:fs", async (original) => {
  const fs = (await import("../model/faults.ts")).killable(await original());
  const renameSync = (from, to) => {
    if (mount.path && from.startsWith(mount.path) !== to.startsWith(mount.path))
      throw Object.assign(new Error("cross-device link"), { code: "EXDEV" });
    fs.renameSync(from, to);
  };
  return { ...fs, renameSync };
});

afterEach(() => {
  mount.path = undefined;
  faults.kill = undefined;
});

const skill = (text) => `---\ndescription: d\n---\n${text}\n`;

test("a killed compile or undo leaves no personal text where git would add it", async () => {
  const app = project(source(["claude", "codex"], { "AGNOSTIC_AI.md": "Team.\n", "rules/team.md": "Team.\n" }));
  app.git("init", "-q");
  await compile({ cwd: app.root });
  const local = { "AGNOSTIC_AI.md": "PERSONAL\n", "rules/r.md": "PERSONAL\n", "skills/s/SKILL.md": skill("PERSONAL") };
  for (const [path, text] of Object.entries(local)) app.write({ [`.agnostic-ai/local/${path}`]: text });
  const place = projectDestination(app.root);
  const compileAll = () => compile({ cwd: app.root });
  for (const command of [compileAll, async () => undo(place)]) {
    let at = 0;
    do {
      recoverInterrupted(place);
      // An undo that was killed after its last change is complete.
      if (command !== compileAll) await compileAll();
      Object.assign(faults, { root: app.root, kill: { at: at++ }, killed: false });
      await command().catch(() => undefined);
      faults.kill = undefined;
      const added = app.git("ls-files", "-z", "--others", "--exclude-standard").split("\0").slice(0, -1);
      expect(added.filter((path) => app.read(path).includes("PERSONAL"))).toEqual([]);
    } while (faults.killed);
    expect(at).toBeGreaterThan(10);
  }
});

test.skipIf(IS_WINDOWS)("files and new folders reach a folder on another file system", async () => {
  const specs = { "rules/r.md": "Rule.\n", "skills/s/SKILL.md": skill("Do it."), "skills/s/run.sh*": "#!/bin/sh\n" };
  const app = project({ ...source(["claude"], specs), ".claude/rules/mine.md": "Mine.\n" });
  mount.path = app.path(".claude/");
  expect((await compile({ cwd: app.root })).written).toBe(true);
  expect(app.read(".claude/rules/r.md")).toContain("Rule.");
  expect(statSync(app.path(".claude/skills/s/run.sh")).mode & 0o100).toBe(0o100);
  expect(Object.keys(app.tree()).filter((path) => path.includes(".tmp"))).toEqual([]);
});
