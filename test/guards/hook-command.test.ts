import { expect, test } from "vitest";
import { FIVE, project, source } from "../support/project.ts";

const SCRIPT = `#!/bin/sh
case "$(cat)" in
  *force*|*.lock*) echo "Not that." >&2; exit 2 ;;
  *push*) echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"Sure?"}}' ;;
  *crash*) exit 7 ;;
esac
`;

function app(hook = "event: PreToolUse\nmatcher: Bash|Edit") {
  return project(
    source(FIVE, {
      "hooks/guard.yaml": `${hook}\ncommand: .agnostic-ai/scripts/guard.sh\n`,
      "scripts/guard.sh*": SCRIPT,
    }),
  );
}

const verdicts = (run) => [run.code, ...run.json().results.map(({ verdict }) => verdict)].join(" ");

test("shows each tool's verdict, with nothing compiled and nothing written", () => {
  const before = app();
  const tree = before.tree();
  const { code, stdout } = before.agf("hook", "test", "guard", "--bash", "git push");
  expect([code, stdout.split("\n"), before.tree()]).toEqual([
    0,
    [
      "claude   PreToolUse  ask    Sure?",
      "codex    PreToolUse  block  Sure? (This needs the user's approval.)",
      "cursor   preToolUse  block  Sure? (This needs the user's approval.)",
      "gemini   BeforeTool  ask    Sure?",
      "copilot  preToolUse  ask    Sure?",
      "",
    ],
    tree,
  ]);
});

test.each([
  [undefined, ["--edit", "a.lock", "--expect", "block"], "0 block block block block block"],
  [undefined, ["--expect", "block", "-t", "codex"], "1 allow"],
  [undefined, ["--bash", "crash", "-t", "claude,copilot"], "1 error error"],
  [undefined, ["--read", "a.lock", "-t", "claude,gemini"], "1 skipped skipped"],
  ["on: prompt-submit", ["--prompt", "use force"], "0 block block block block block"],
  ["event: BeforeTool\nmatcher: shell", ["--bash", "force"], "0 skipped skipped skipped block skipped"],
  ["on: before-tool\nif: Bash(git *)", ["--bash", "npm force", "-t", "claude,codex"], "0 allow allow"],
])("%j with %j", (hook, flags, expected) => {
  expect(verdicts(app(hook).agf("hook", "test", "guard", "--json", ...flags))).toBe(expected);
});

test.each([
  ["that lacks its exec bit", { "scripts/a/guard.sh": "#!/bin/sh\nexit 2\n" }, "0 block block"],
  [
    "with a folder that it names",
    { "scripts/a/guard.sh*": '#!/bin/sh\n. "$(dirname "$0")"/checks.d/*\n', "scripts/a/checks.d/1.sh": "exit 2\n" },
    "0 block block",
  ],
  [
    "without a file that it does not name",
    { "scripts/a/guard.sh*": '#!/bin/sh\n[ -f "$(dirname "$0")"/y$((1+1)) ] && exit 2\nexit 0\n', "scripts/a/y2": "" },
    "0 allow allow",
  ],
  [
    "at its depth in the project",
    { "scripts/a/guard.sh*": '#!/bin/sh\n[ -f "$(dirname "$0")/../../../agnostic-ai.yaml" ] && exit 2\nexit 0\n' },
    "0 block allow",
  ],
])("judges the copy of a script %s", (_, scripts, expected) => {
  const hook = "on: before-tool\ncommand: .agnostic-ai/scripts/a/guard.sh\n";
  const run = project(source(["claude", "copilot"], { "hooks/guard.yaml": hook, ...scripts }));
  expect(verdicts(run.agf("hook", "test", "guard", "--json"))).toBe(expected);
});

test("takes a payload from a file", () => {
  const run = app("on: before-tool\nmatch: mcp:db").write({
    "p.json": '{"tool_name":"mcp__db__drop","tool_input":{"force":true}}',
  });
  expect(verdicts(run.agf("hook", "test", "guard", "--json", "--payload", "p.json"))).toBe(
    "0 block block block block block",
  );
});

test.each([
  [["test", "gaurd"], 1, "Did you mean `guard`?"],
  [["run", "guard"], 2, "Run `agf hook test <name>`."],
  [["test", "guard", "--expect", "deny"], 2, "Use allow, ask or block."],
])("refuses %j", (args, code, help) => {
  const run = app().agf("hook", ...args, "--json");
  expect([run.code, run.json().diagnostics.map((diagnostic) => diagnostic.help)]).toEqual([code, [help]]);
});

test.each([
  ["PreToolUse", { decision: "block", reason: "No." }, 1, "0 block block"],
  ["PreToolUse", { hookSpecificOutput: { permissionDecision: "defer" } }, 0, "0 ask block"],
  ["beforeReadFile", { permission: "deny" }, 0, "0 skipped block"],
])("reads on %s the reply %j with exit %i", (event, reply, code, expected) => {
  const hook = JSON.stringify({ event, command: `echo '${JSON.stringify(reply)}'; exit ${code}` });
  const run = project(source(["claude", "cursor"], { "hooks/h.yaml": hook })).agf("hook", "test", "h", "--json");
  expect(verdicts(run)).toBe(expected);
});

test("refuses two calls for one event", () => {
  expect(app().agf("hook", "test", "guard", "--bash", "a", "--edit", "b").code).toBe(2);
});
