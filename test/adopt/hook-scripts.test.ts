import { expect, it } from "vitest";
import { project } from "../support/project.ts";
import { json } from "./support.ts";

it("shares a hook's script with the helpers that it loads", () => {
  const hooks = { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: ".claude/hooks/guard.sh" }] }] };
  const scripts = {
    ".claude/hooks/guard.sh*": '#!/bin/sh\n. "$(dirname "$0")/lib/common.sh"\n',
    ".claude/hooks/lib/common.sh": "exit 2\n",
    ".claude/hooks/other.sh": "true\n",
  };
  const p = project({ ".claude/settings.json": json({ hooks }), ...scripts });
  expect(p.agf("adopt", "--share-hooks", "--apply", "-t", "claude,gemini").code).toBe(0);
  expect(p.tree()).toMatchObject(scripts);
  expect(Object.keys(p.tree()).filter((path) => path.startsWith(".gemini/hooks/"))).toEqual([
    ".gemini/hooks/guard.sh*",
    ".gemini/hooks/lib/common.sh",
  ]);
  expect(p.agf("compile", "--check").code).toBe(0);
});
