/** For every field of the IR and every target: adding the field changes what the target gets, or adds a gap. */
import { describe, expect, test } from "vitest";
import { emit } from "../../src/emit/index.ts";
import { SPEC_FIELDS } from "../../src/ir/fields.ts";
import { SPEC_KINDS } from "../../src/ir/kinds.ts";
import { loadSource } from "../../src/source/index.ts";
import { printYaml } from "../../src/syntax/frontmatter.ts";
import { TARGETS } from "../../targets/index.ts";
import { scratch } from "../support/project.ts";

const hookOfType = (type, fields) => ({ command: undefined, type, ...fields });
const http = hookOfType("http", { url: "https://example.com" });
const mcpTool = hookOfType("mcp_tool", { server: "s", tool: "t" });
const remote = { command: undefined, url: "https://example.com" };
const portable = { event: undefined, on: "before-tool" };

const prompt = {
  description: "Other",
  model: "some-model",
  effort: "high",
  "argument-hint": "<x>",
  "allowed-tools": ["Read"],
  "disallowed-tools": ["Bash"],
  "user-invocable": false,
  when_to_use: "Often",
  arguments: ["x"],
  context: "fork",
  agent: "Explore",
  background: true,
  shell: "bash",
  hooks: { Stop: [] },
};

/** For each kind: the smallest spec, then a value for each field. `[with, value]` first adds what the field needs. */
const SAMPLES = {
  rule: [
    {},
    { description: [{ alwaysApply: false }, "When"], globs: "a/*", paths: "a/*", alwaysApply: false, scope: "api" },
  ],
  skill: [
    {},
    {
      ...prompt,
      "disable-model-invocation": true,
      paths: "a/*",
      license: "MIT",
      compatibility: "any",
      metadata: { a: "b" },
      workspaces: "api",
    },
  ],
  command: [{}, prompt],
  agent: [
    {},
    {
      description: "Other",
      model: "some-model",
      effort: "high",
      tools: "Read",
      can: "read",
      disallowedTools: "Bash",
      readonly: true,
      color: "red",
      memory: "user",
      mcpServers: "s",
      maxTurns: 3,
      background: true,
      permissionMode: "plan",
      isolation: "worktree",
      hooks: { Stop: [] },
      skills: "s",
    },
  ],
  hook: [
    { event: "PreToolUse", command: "x" },
    {
      event: "SessionStart",
      matcher: "Bash",
      on: [portable, "session-start"],
      match: [portable, "shell"],
      decision: [portable, "stdout"],
      type: [{ prompt: "Fine?" }, "prompt"],
      command: "y",
      args: ["a"],
      commandWindows: "w",
      timeout: 7,
      url: [http, "https://example.org"],
      headers: [http, { A: "b" }],
      allowedEnvVars: [http, ["A"]],
      server: [mcpTool, "s2"],
      tool: [mcpTool, "t2"],
      input: [mcpTool, { a: 1 }],
      prompt: [hookOfType("prompt", { prompt: "A?" }), "B?"],
      model: [hookOfType("prompt", { prompt: "A?" }), "haiku"],
      statusMessage: "Wait",
      async: true,
      asyncRewake: true,
      shell: "powershell",
      if: "Bash(git *)",
      once: true,
      continueOnBlock: true,
      additionalContextLimit: 5,
      loop_limit: 2,
      failClosed: true,
      cwd: "api",
      env: { A: "b" },
    },
  ],
  mcp: [
    { command: "x" },
    {
      type: [remote, "ws"],
      command: "y",
      args: ["a"],
      env: { A: "b" },
      cwd: "api",
      url: [remote, "https://example.org"],
      headers: [remote, { A: "b" }],
      timeout: 5000,
      includeTools: ["read"],
      excludeTools: ["drop"],
      oauth: [remote, { clientId: "a" }],
      roots: [{ uri: "file:///a" }],
      "agent-only": true,
    },
  ],
  settings: [
    {},
    { model: "some-model", effort: "high", permissions: { deny: ["Bash(curl:*)"] }, protected: { paths: ["a"] } },
  ],
  ignore: [{}, {}],
  review: [{}, { scope: "api" }],
  environment: [
    {},
    {
      setup: "a",
      "setup-windows": "a",
      cleanup: "a",
      "dev-commands": [{ name: "a", command: "b" }],
      install: "a",
      terminals: [{ command: "a" }],
    },
  ],
};

/** Notes for people, and a key that only restates what every command is in a tool that lacks it. */
const NO_LOSS = ["description", "disabled", "command.disable-model-invocation"];

async function resultFor(root, target, kind, fields) {
  const { folder, format } = SPEC_KINDS[kind];
  const text = format === "yaml" ? printYaml(fields) : `---\n${printYaml(fields)}---\nbody\n`;
  const pending = new Map([
    ["agnostic-ai.yaml", `targets: [${target.id}]`],
    [`.agnostic-ai/${folder}/a.${format === "yaml" ? "yaml" : "md"}`, text],
  ]);
  const { source, diagnostics } = await loadSource(root, { pending });
  const { outputs, gaps, diagnostics: more } = emit(source, [target]);
  expect([...diagnostics, ...more].map(({ message }) => message)).toEqual([]);
  return {
    outputs: JSON.stringify(outputs),
    gaps: gaps.map(({ code, feature, subject }) => `${code} ${feature} ${subject}`),
  };
}

describe.each(Object.entries(SAMPLES))("%s", (kind, [smallest, samples]) => {
  test("every field has a sample", () => {
    const missing = Object.keys(SPEC_FIELDS[kind]).filter(
      (field) => !(field in samples) && !NO_LOSS.includes(field) && !NO_LOSS.includes(`${kind}.${field}`),
    );
    expect(missing).toEqual([]);
  });

  test.each(TARGETS.map((target) => [target.id, target]))("%s emits or reports each field", async (_, target) => {
    const root = scratch();
    const silent = [];
    for (const [field, sample] of Object.entries({ ...samples, "a key that agf does not know": "x" })) {
      const [needs, value] = Array.isArray(sample) && sample.length === 2 ? sample : [{}, sample];
      const before = await resultFor(root, target, kind, { ...smallest, ...needs });
      const after = await resultFor(root, target, kind, { ...smallest, ...needs, [field]: value });
      const isLeftOut = after.outputs === "[]" && after.gaps.some((gap) => gap.startsWith("AGF201"));
      const isReported = after.gaps.some((gap) => !before.gaps.includes(gap));
      if (after.outputs === before.outputs && !isReported && !isLeftOut) silent.push(field);
    }
    expect(silent).toEqual([]);
  });

  test.each(TARGETS.map((target) => [target.id, target]))("%s gets nothing of a disabled spec", async (_, target) => {
    expect(await resultFor(scratch(), target, kind, { ...smallest, disabled: true })).toEqual({
      outputs: "[]",
      gaps: [],
    });
  });
});
