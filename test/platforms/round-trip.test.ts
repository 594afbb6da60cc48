import { readdirSync, renameSync } from "node:fs";
import { expect, test } from "vitest";
import { cloneInto, cloneOf, codesOf, commit, committed, modeInGit, skill, status } from "../checkout/support.ts";
import { FIVE, source } from "../support/project.ts";
import { caseBlindProject } from "./harness/case-blind-disk.ts";
import { onWindows, WINDOWS_GIT } from "./harness/wine.ts";

const RULE = '---\nglobs: "*.md"\n---\nUse tabs.\n';
const SCRIPT = "#!/bin/sh\nexit 2\n";

test("Linux, Windows and a case-blind disk each commit, and the other two pass the check", async () => {
  const specs = { "AGNOSTIC_AI.md": "Be brief.\n", "rules/Style.md": RULE, "skills/a/SKILL.md": skill("a") };
  const linux = committed({ ...source(FIVE, specs, "links: true\n"), ".agnostic-ai/skills/a/run*": SCRIPT });
  const windows = onWindows(cloneOf(linux, ...WINDOWS_GIT));
  const blind = cloneInto(caseBlindProject(), linux);
  expect(blind.git("config", "core.ignorecase")).toBe("true\n");
  const othersPass = async (author) => {
    for (const app of [linux, windows, blind].filter((other) => other !== author)) {
      app.git("pull", "-q", "--ff-only", author.root, "main");
      const { code, stdout, stderr } = await app.agf("compile", "--check");
      expect(code, stdout + stderr).toBe(0);
      expect((await app.agf("compile")).code).toBe(0);
      expect(status(app)).toBe("");
    }
  };
  /** The check must fail where the damage is done, and the fix must end that. */
  const commitWithFix = async (app, code) => {
    await app.agf("compile");
    app.git("add", "-A");
    const check = await app.agf("compile", "--check", "--staged", "--json");
    expect([check.code, codesOf(check)[0]]).toEqual([1, code]);
    expect((await app.agf("doctor", "--fix")).code).toBe(0);
    commit(app);
  };
  await othersPass(linux);
  expect(windows.read(".claude/skills/a/SKILL.md")).toContain("Does a.");

  windows.write({
    ".agnostic-ai/skills/b/SKILL.md": skill("b").replaceAll("\n", "\r\n"),
    ".agnostic-ai/scripts/g.sh": SCRIPT,
    ".agnostic-ai/hooks/g.yaml": "event: PreToolUse\r\nmatcher: Bash\r\ncommand: .agnostic-ai/scripts/g.sh\r\n",
  });
  await commitWithFix(windows, "AGF094");
  await othersPass(windows);
  expect([".claude/skills/b", ".claude/hooks/g.sh"].map((path) => modeInGit(linux, path))).toEqual([
    "120000",
    "100755",
  ]);

  renameSync(blind.path(".agnostic-ai/rules/Style.md"), blind.path(".agnostic-ai/rules/style.md"));
  blind.write({ ".agnostic-ai/rules/cafe\u0301.md": RULE.replace("tabs", "accents") });
  await commitWithFix(blind, "AGF095");
  await othersPass(blind);
  expect(readdirSync(linux.path(".agnostic-ai/rules"))).toEqual(["caf\u00e9.md", "style.md"]);
});

test("a rename that changes only case reaches the outputs on a case-blind disk, and undo reverses it", () => {
  const specs = { "rules/Style.md": RULE, "skills/Deploy/SKILL.md": "---\ndescription: Deploys.\n---\nGo.\n" };
  const app = caseBlindProject().write(source(["claude"], specs));
  const names = () => ["rules", "skills"].flatMap((folder) => readdirSync(app.path(`.claude/${folder}`)));
  app.agf("compile");
  for (const path of [".agnostic-ai/rules/Style.md", ".agnostic-ai/skills/Deploy"])
    renameSync(app.path(path), app.path(path.toLowerCase()));
  expect([app.agf("compile").code, names()]).toEqual([0, ["style.md", "deploy"]]);
  expect([app.agf("undo").code, names()]).toEqual([0, ["Style.md", "Deploy"]]);
});
