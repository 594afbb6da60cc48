import { expect, test } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { positionAt } from "../../src/syntax/text.ts";
import { project, source } from "../support/project.ts";

test.each([
  [".mcp.json", '{\n  // mine\n  "a": 1\n}\n', ["Claude Code:2", "GitHub Copilot:2"]],
  [".mcp.json", '\ufeff{ "a": 1 }\n', ["GitHub Copilot:1"]],
  [".gemini/settings.json", '{\n  // mine\n  "a": 1\n}\n', []],
  [".gemini/settings.json", '{\n  "a": [1,]\n}\n', ["Gemini CLI:2"]],
])("%s as %j is lost to %j, and each compile says so", async (path, text, expected) => {
  const app = project({ ...source(["claude", "gemini", "copilot"], { "mcps/a.yaml": "command: a\n" }), [path]: text });
  const warned = async () =>
    (await compile({ cwd: app.root })).diagnostics
      .filter(({ code }) => code === "AGF033")
      .map(({ message, at }) => `${message.split(" cannot")[0]}:${positionAt(at.file, at.start).line}`);
  expect([await warned(), await warned()]).toEqual([expected, expected]);
});
