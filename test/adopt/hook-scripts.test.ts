import { expect, it } from "vitest";
import { project, source } from "../support/project.ts";
import { json } from "./support.ts";

it("shares a hook's script with the helpers that it loads", () => {
  const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: ".claude/hooks/guard.sh" }] }] };
  const scripts = {
    ".claude/hooks/guard.sh*": '#!/bin/sh\n. "$(dirname "$0")/lib/common.sh"\n',
    ".claude/hooks/lib/common.sh": "exit 2\n",
    ".claude/hooks/other.sh": "true\n",
  };
  const p = project({ ".claude/settings.json": json({ hooks }), ...scripts });
  expect(p.agf("adopt", "--move", "--share-hooks", "--apply", "-t", "claude,gemini").code).toBe(0);
  expect(p.tree()).toMatchObject(scripts);
  expect(Object.keys(p.tree()).filter((path) => path.startsWith(".gemini/hooks/"))).toEqual([
    ".gemini/hooks/guard.sh*",
    ".gemini/hooks/lib/common.sh",
  ]);
  expect(p.agf("compile", "--check").code).toBe(0);
});

it("leaves a shared hook's script where it is if git ignores a file beside it", () => {
  const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: ".claude/hooks/guard.sh" }] }] };
  const p = project({
    ".claude/settings.json": json({ hooks }),
    ".claude/hooks/guard.sh*": '#!/bin/sh\n. "$(dirname "$0")/env.local.sh"\n',
    ".claude/hooks/env.local.sh": "exit 2\n",
    ".gitignore": "*.local.sh\n",
  });
  p.git("init", "-q");
  expect(p.agf("adopt", "--move", "--share-hooks", "--apply", "-t", "claude,gemini").code).toBe(0);
  expect([p.has(".gemini/hooks"), p.read(".gemini/settings.json").includes(".claude/hooks/guard.sh")]).toEqual([
    false,
    true,
  ]);
});

it("does not take back the hooks and rules that the source has changed since the last compile", () => {
  const specs = (word) =>
    source(["claude", "codex", "gemini"], {
      "hooks/done.yaml": `event: Stop\ncommand: make ${word}\n`,
      "settings/team.yaml": `permissions: { deny: ["Bash(${word} *)"] }\n`,
    });
  const [p, compiled] = [project(specs("old")), project(specs("new"))];
  for (const each of [p, compiled]) each.agf("compile");
  expect(p.write(specs("new")).agf("adopt", "--move", "--apply").code).toBe(0);
  p.agf("compile");
  const files = (app) => Object.entries(app.tree()).filter(([path]) => !/\.(?:history|cache|sync-state)/.test(path));
  expect(files(p)).toEqual(files(compiled));
});
