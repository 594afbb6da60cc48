import { describe, expect, test } from "vitest";
import { SPEC_FIELDS } from "../../src/ir/fields.ts";
import { FIVE } from "../support/project.ts";
import { emitted } from "./support.ts";

const [CLAUDE, CODEX, CURSOR] = [".claude/settings.json", ".codex/hooks.json", ".cursor/hooks.json"];
const [GEMINI, COPILOT] = [".gemini/settings.json", ".github/hooks/agnostic-ai.json"];
const RUN = "node .agents/agf/hook.cjs";
const SEARCH = `node -e "module.filename='';require(require.resolve('../.agents/agf/hook.cjs',{paths:module.paths}))()"`;
const ASIDE = '[ -z "$CURSOR_PROJECT_DIR$COPILOT_PROJECT_DIR" ] && [ -n "$CLAUDE_PROJECT_DIR" ] || exit 0; ';
const TO_ROOT = 'cd -- "$CLAUDE_PROJECT_DIR" || exit; ';

const hook = (fields, targets = FIVE, more = {}) =>
  emitted(targets, { "hooks/h.yaml": { command: "./a.sh", ...fields }, ...more });
const handlers = (file) =>
  Object.values<object[]>(file?.hooks ?? {})
    .flat()
    .flatMap((entry) => entry.hooks ?? entry);
const routes = (file) =>
  Object.entries<object[]>(file?.hooks ?? {}).flatMap(([event, list]) =>
    list.map(({ matcher }) => [event, matcher ?? ""].join(" ").trim()),
  );

test("a shell guard gets each tool's event, matcher, shape and unit", async () => {
  const { files, gaps } = await hook({
    event: "PreToolUse",
    matcher: "Bash",
    command: '"$CLAUDE_PROJECT_DIR"/g.sh',
    timeout: 20,
  });
  const [plain, encoded] = ['command="$CLAUDE_PROJECT_DIR"/g.sh', "command=%22%24CLAUDE_PROJECT_DIR%22/g.sh"];
  const settings = "matcher=Bash timeout=20";
  const type = "command";
  expect(gaps).toEqual([]);
  expect([CLAUDE, CODEX, CURSOR, GEMINI, COPILOT].map((path) => files[path])).toEqual([
    {
      hooks: {
        PreToolUse: [
          {
            matcher: "Bash",
            hooks: [{ type, command: `${ASIDE}"$CLAUDE_PROJECT_DIR"/g.sh`, powershell: "exit 0", timeout: 20 }],
          },
        ],
      },
    },
    {
      hooks: {
        PreToolUse: [
          {
            matcher: "Bash",
            hooks: [
              {
                type,
                command: `${SEARCH} codex PreToolUse ${settings} '${plain}'`,
                commandWindows: `${SEARCH} codex PreToolUse ${settings} "${encoded}"`,
                timeout: 20,
              },
            ],
          },
        ],
      },
    },
    {
      version: 1,
      hooks: {
        preToolUse: [{ matcher: "^Shell$", command: `${RUN} cursor preToolUse ${settings} '${encoded}'`, timeout: 20 }],
      },
    },
    {
      hooks: {
        BeforeTool: [
          {
            matcher: "^run_shell_command$",
            hooks: [{ type, name: "h", command: `${RUN} gemini BeforeTool ${settings} '${encoded}'`, timeout: 20_000 }],
          },
        ],
      },
    },
    {
      version: 1,
      hooks: {
        preToolUse: [
          {
            type,
            matcher: "bash|powershell",
            bash: `${RUN} copilot preToolUse ${settings} '${plain}'`,
            powershell: `${RUN} copilot preToolUse ${settings} '${encoded}'`,
            timeoutSec: 20,
          },
        ],
      },
    },
  ]);
});

test("a project for Claude Code alone gets plain entries and no adapter", async () => {
  const { files } = await hook({ on: "after-edit", command: ["fmt", "lint"], args: ["--fix"], async: true }, [
    "claude",
  ]);
  const hooks = ["fmt", "lint"].map((command) => ({ type: "command", command, args: ["--fix"], async: true }));
  expect(files).toEqual({
    [CLAUDE]: { hooks: { PostToolUse: [{ matcher: "Edit|MultiEdit|Write|NotebookEdit", hooks }] } },
  });
});

test.each([
  [["claude", "gemini"], { event: "Stop" }, `${TO_ROOT}./a.sh`],
  [["claude", "cursor"], { event: "Notification" }, `${TO_ROOT}./a.sh`],
  [
    ["claude", "copilot"],
    { event: "Stop", target: "claude" },
    `${ASIDE.replace("$CURSOR_PROJECT_DIR", "")}${TO_ROOT}./a.sh`,
  ],
  [FIVE, { event: "Stop", command: "my tool", args: [] }, `${ASIDE}my tool`],
  [
    FIVE,
    { event: "Stop", args: ["it's", "${CLAUDE_PROJECT_DIR}/b c"] },
    `${ASIDE}${TO_ROOT}./a.sh 'it'\\''s' "$CLAUDE_PROJECT_DIR"'/b c'`,
  ],
])("Claude Code's entry steps aside only for a tool that would run it: %j %j", async (targets, fields, command) => {
  const { files } = await hook(fields, targets);
  expect(handlers(files[CLAUDE]).map((handler) => [handler.command, handler.args])).toEqual([[command, undefined]]);
});

test.each([
  [{ event: "PreToolUse", matcher: "*" }, ["PreToolUse"], ["preToolUse"], ["BeforeTool"], ["preToolUse"], []],
  [
    { on: "after-edit" },
    ["PostToolUse apply_patch"],
    ["postToolUse ^Write$"],
    ["AfterTool ^(write_file|replace)$"],
    ["postToolUse create|apply_patch|edit"],
    [],
  ],
  [
    { on: "before-tool", match: "web" },
    [],
    ["preToolUse ^(Fetch|WebFetch|WebSearch)$"],
    ["BeforeTool ^(web_fetch|google_web_search)$"],
    ["preToolUse web_fetch|web_search"],
    ["AGF201 codex hook.dead-matcher WebFetch|WebSearch"],
  ],
  [
    { event: "PreToolUse", matcher: "Read, Task" },
    ["PreToolUse spawn_agent"],
    ["preToolUse ^(Read|Task)$"],
    ["BeforeTool ^(read_file|read_many_files|invoke_agent)$"],
    ["preToolUse view|task"],
    ["AGF202 codex hook.other-tools Read"],
  ],
  [
    { on: "before-tool", match: "mcp:my-db" },
    ["PreToolUse ^mcp__my[-_]db__.+$"],
    ["beforeMCPExecution"],
    ["BeforeTool ^mcp_my[-_]db_.+$"],
    ["preToolUse my[-_]db-.+"],
    [],
  ],
  [
    { event: "SessionStart", matcher: "compact" },
    ["SessionStart compact"],
    [],
    [],
    [],
    ["cursor", "gemini", "copilot"].map((id) => `AGF201 ${id} hook.dead-matcher compact`),
  ],
  [
    { event: "SubagentStop" },
    ["SubagentStop"],
    ["subagentStop"],
    [],
    ["subagentStop"],
    ["AGF201 gemini hook.other-events SubagentStop"],
  ],
  [{ event: "BeforeTool", matcher: "glob" }, [], [], ["BeforeTool glob"], [], []],
  [{ event: "PreToolUse", matcher: "apply_patch", target: "codex" }, ["PreToolUse apply_patch"], [], [], [], []],
  [{ event: "BeforeTool", target: "codex" }, [], [], [], [], ["AGF201 codex hook.other-events BeforeTool"]],
])("%j goes to the right events", async (fields, ...expected) => {
  const { files, gaps } = await hook(fields);
  expect([...[CODEX, CURSOR, GEMINI, COPILOT].map((path) => routes(files[path])), gaps]).toEqual(expected);
});

test("a hook in a tool's own terms is not translated", async () => {
  const command = 'sh "$CLAUDE_PROJECT_DIR/a.sh" $CLAUDE_PROJECT_DIR';
  const { files } = await hook({
    event: "BeforeTool",
    command,
    "x-gemini": { timeout: 1500, sequential: true, name: "mine" },
  });
  const handler = {
    type: "command",
    command: 'sh "${CLAUDE_PROJECT_DIR}/a.sh" $CLAUDE_PROJECT_DIR',
    timeout: 1500,
    name: "mine",
  };
  expect(files).toEqual({ [GEMINI]: { hooks: { BeforeTool: [{ sequential: true, hooks: [handler] }] } } });
});

test("a field that only the adapter carries out is reported for a hook in a tool's own terms", async () => {
  const { gaps } = await hook({ event: "BeforeTool", if: "Bash(git *)", env: { A: "b" } });
  expect(gaps).toEqual(["AGF202 gemini hook.without-adapter if"]);
});

test("a hook that cannot step aside reaches Copilot once, or is reported", async () => {
  const http = { event: "Stop", type: "http", url: "https://example.com/", command: undefined };
  const [both, excluded] = [
    await hook(http, ["claude", "copilot"]),
    await hook({ ...http, target: "claude" }, ["claude", "copilot"]),
  ];
  expect([Object.keys(both.files), both.gaps, excluded.gaps]).toEqual([
    [CLAUDE],
    ["AGF203 copilot hook.http", "AGF202 copilot hook.http"],
    ["AGF208 copilot hook.type"],
  ]);
});

describe("every field of a command hook changes the entry or is reported", () => {
  const values = {
    args: ["x"],
    timeout: 7,
    additionalContextLimit: 7,
    loop_limit: 7,
    env: { A: "b" },
    headers: { A: "b" },
    input: { a: 1 },
    allowedEnvVars: ["A"],
    decision: "stdout",
  };
  const flags = ["async", "asyncRewake", "once", "continueOnBlock", "failClosed"];
  const skipped = ["description", "disabled", "event", "matcher", "on", "match", "type", "command"];
  const paths = { claude: CLAUDE, codex: CODEX, cursor: CURSOR, gemini: GEMINI, copilot: COPILOT };
  test.each(Object.keys(SPEC_FIELDS.hook).filter((field) => !skipped.includes(field)))("%s", async (field) => {
    const bare = await hook({ on: "before-tool" });
    const { files, gaps } = await hook({
      on: "before-tool",
      [field]: values[field] ?? (flags.includes(field) || "word"),
    });
    const isSame = (id) => JSON.stringify(files[paths[id]]) === JSON.stringify(bare.files[paths[id]]);
    expect(
      FIVE.filter((id) => isSame(id) && !gaps.some((gap) => gap.startsWith(`AGF202 ${id} `) && gap.endsWith(field))),
    ).toEqual([]);
  });
});

describe("scripts", () => {
  const scripts = {
    "scripts/a.sh*": ". lib.sh\n",
    "scripts/lib.sh": "shared\n",
    "scripts/gemini/a.sh": "own\n",
    "scripts/unused.sh": "",
    "scripts/tool*": Buffer.from([0xff, 0xfe]),
  };
  const copies = (files) => Object.fromEntries(Object.entries(files).filter(([path]) => path.includes("/hooks/")));

  test("are copied, able to start, with the files that they name, a tool's own first", async () => {
    const { files } = await hook(
      { event: "Stop", command: "./.agnostic-ai/scripts/a.sh -v" },
      ["claude", "gemini"],
      scripts,
    );
    expect(copies(files)).toEqual({
      ".claude/hooks/a.sh*": ". lib.sh\n",
      ".claude/hooks/lib.sh": "shared\n",
      ".gemini/hooks/a.sh*": "own\n",
    });
    expect([...handlers(files[CLAUDE]), ...handlers(files[GEMINI])].map(({ command }) => command)).toEqual([
      '"$CLAUDE_PROJECT_DIR"/.claude/hooks/a.sh -v',
      `${RUN} gemini AfterAgent 'command=./.gemini/hooks/a.sh -v'`,
    ]);
  });

  test.each([
    ['sh "$CLAUDE_PROJECT_DIR/.gemini/hooks/a.sh"', 'sh "$CLAUDE_PROJECT_DIR/.claude/hooks/a.sh"', ["own\n"]],
    ["sh -c '.codex/hooks/lib.sh'", `${TO_ROOT}sh -c '.claude/hooks/lib.sh'`, ["shared\n"]],
    ['sh ".agnostic-ai/scripts/lib.sh"', 'sh "${CLAUDE_PROJECT_DIR}/.claude/hooks/lib.sh"', ["shared\n"]],
    [".agnostic-ai/scripts/tool", '"$CLAUDE_PROJECT_DIR"/.claude/hooks/tool', ["\ufffd\ufffd"]],
    [".codex/hooks/mine.sh", `${TO_ROOT}.codex/hooks/mine.sh`, []],
    [
      'sh "$HOME/.claude/hooks/lib.sh" ~/.codex/hooks/lib.sh',
      'sh "$HOME/.claude/hooks/lib.sh" ~/.codex/hooks/lib.sh',
      [],
    ],
  ])("%s", async (command, expected, contents) => {
    const { files } = await hook({ event: "Stop", command }, ["claude"], scripts);
    expect([handlers(files[CLAUDE])[0].command, Object.values(copies(files))]).toEqual([expected, contents]);
  });
});

test.each([
  ["command: a", "AGF701 line 1"],
  ["command: a\nevent: pretooluse", "AGF701 line 2"],
  ["command: a\nevent: constructor", "AGF701 line 2"],
  ["command: a\non: stop\nevent: Stop", "LINT032 line 2"],
  ["command: a\non: before-tool\nmatcher: Bash", "LINT032 line 2"],
  ["command: a\non: before-tol", "LINT032 line 2"],
  ["command: a\non: before-tool\nmatch: bash", "LINT032 line 3"],
  ["command: a\non: stop\nmatch: shell", "LINT032 line 3"],
  ["command: a\non: stop\ndecision: stdout", "LINT032 line 3"],
  ["event: Stop", "LINT052 line 1"],
  ["event: Stop\ncommand: ' '", "AGF703 line 2"],
  ["event: Stop\ntype: http", "AGF703 line 1"],
  ["event: SessionStart\ntype: prompt\nprompt: Hi", "AGF704 line 2"],
  ["event: Stop\ntype: http\nurl: https://a.example\ntarget: codex", "AGF704 line 2"],
  ["command: a\nevent: PreToolUse\nmatcher: '*.ts'", "AGF708 line 3"],
  ["event: Stop\ncommand: .agnostic-ai/scripts/absent.sh", "AGF004 line 2"],
])("%j is refused once", async (text, error) => {
  const { errors, files } = await emitted(FIVE, { "hooks/h.yaml": text });
  expect([errors, files]).toEqual([[error], {}]);
});

test("a hook that is off, or is for a tool that is, gives nothing", async () => {
  const off = await hook({ event: "Stop", disabled: true });
  const elsewhere = await hook({ event: "BeforeTool", target: "gemini" }, ["claude"]);
  expect([off, elsewhere].map(({ files, errors, gaps }) => [files, errors, gaps])).toEqual([
    [{}, [], []],
    [{}, [], []],
  ]);
});

test("a relative script in a hook for Codex alone starts from any folder", async () => {
  const app = await hook({ event: "PreToolUse", targets: ["codex"], command: "sh tools/g.sh" }, ["codex"]);
  const [{ command, commandWindows }] = handlers(app.files[CODEX]);
  app.write({ "tools/g.sh": "echo '{\"ran\":true}'\n" });
  expect([app.run(`cd tools; ${command}`, "").reply, commandWindows]).toEqual([{ ran: true }, "sh tools/g.sh"]);
});
