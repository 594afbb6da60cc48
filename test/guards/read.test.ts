import { expect, test } from "vitest";
import { guardFiles } from "../../src/read/classify.ts";
import { readGuards, readGuardText } from "../../src/read/guards.ts";
import { parseJson } from "../../src/syntax/json.ts";
import { parseToml } from "../../src/syntax/toml.ts";
import { targetsNamed } from "../../targets/index.ts";
import { FIVE } from "../support/project.ts";
import { emitted } from "./support.ts";

/** The drafts of one tool, from a tree of its files. */
function read(id, files) {
  const [target] = targetsNamed([id]);
  return guardFiles(target).flatMap(({ path: place, extension, format }) =>
    Object.entries(files).flatMap(([path, content]) => {
      if (extension ? !path.startsWith(place) || !path.endsWith(extension) : path !== place) return [];
      const file = { path, text: typeof content === "string" ? content : JSON.stringify(content) };
      return format === "text"
        ? readGuardText(target, file)
        : readGuards(target, (format === "toml" ? parseToml : parseJson)(file));
    }),
  );
}

const dataOf = (found) => found.map(({ draft }) => draft.document.data);

test.each([
  { event: "PreToolUse", matcher: "Edit|Write", command: `sh "$CLAUDE_PROJECT_DIR/it's.sh" 100%`, timeout: 20 },
  { event: "Stop", command: "./a.sh", args: ["a b"], cwd: "sub", env: { A: "b=c" }, failClosed: true },
  { on: "before-tool", match: "mcp:db", decision: "stdout", command: "./a.sh" },
])("each tool's generated entry reads back as %j", async (hook) => {
  const { files } = await emitted(FIVE, { "hooks/h.yaml": hook });
  for (const id of FIVE) {
    expect(read(id, files).map(({ draft, generated }) => [draft.document.data, generated])).toEqual([[hook, true]]);
  }
});

test.each([
  [
    "claude",
    ".claude/settings.json",
    {
      hooks: {
        PreToolUse: [
          {
            matcher: "Bash",
            hooks: [
              { type: "command", command: "a", if: "Bash(git *)", env: { A: "b" }, note: 1 },
              { type: "prompt", prompt: "Safe?" },
            ],
          },
        ],
      },
    },
  ],
  [
    "codex",
    ".codex/hooks.json",
    {
      hooks: {
        PostToolUse: [
          { matcher: "apply_patch", hooks: [{ type: "command", command: "a", timeout: 5, onFailure: "block" }] },
        ],
      },
    },
  ],
  [
    "gemini",
    ".gemini/settings.json",
    {
      hooks: {
        BeforeTool: [
          {
            matcher: "glob",
            sequential: true,
            hooks: [{ type: "command", name: "mine", command: "a", timeout: 1100 }],
          },
        ],
      },
    },
  ],
  [
    "cursor",
    ".cursor/hooks.json",
    {
      version: 1,
      hooks: { afterFileEdit: [{ command: "a", failClosed: true }], stop: [{ command: "b", loop_limit: 2 }] },
    },
  ],
  [
    "copilot",
    ".github/hooks/agnostic-ai.json",
    {
      version: 1,
      hooks: {
        preToolUse: [{ type: "command", bash: "a", powershell: "b ; exit $LASTEXITCODE", cwd: "c", timeoutSec: 5 }],
      },
    },
  ],
  [
    "claude",
    ".claude/settings.json",
    {
      permissions: { deny: ["Read(./.env)"], ask: ["Bash(git push:*)"], allow: ["mcp__db"], defaultMode: "plan" },
      hooks: {
        PreToolUse: [
          {
            matcher: "^(Bash|PowerShell|Monitor|mcp__.+__.+)$",
            hooks: [
              {
                type: "command",
                command: 'node "$CLAUDE_PROJECT_DIR/.agents/agf/hook.cjs" claude PreToolUse rules=claude.rules.json',
                timeout: 30,
              },
            ],
          },
        ],
      },
    },
  ],
  [
    "cursor",
    ".cursor/cli.json",
    {
      permissions: {
        allow: ["Shell(ls)", "Read(src/**)", "WebFetch(*.a.example)", "Mcp(db:*)"],
        deny: ["Write(**/*.key)"],
      },
    },
  ],
])("what is read from %s's %s compiles to the same again", async (id, path, native) => {
  const specs = read(id, { [path]: native }).map(({ draft }, index) => [
    `${draft.kind === "hook" ? "hooks" : "settings"}/${index}.yaml`,
    draft.document.data,
  ]);
  const { files, errors } = await emitted([id], Object.fromEntries(specs));
  expect([files[path], errors]).toEqual([native, []]);
});

test("a draft names its entry and its place, and what has no form in the source stays behind", () => {
  const hooks = [
    { command: "" },
    { command: "a", timeout: "soon" },
    { type: "agent" },
    { command: "tools/Check_It.sh" },
  ];
  const settings = {
    hooks: {
      Stop: [null, { matcher: "", hooks }],
      Nonsense: [{ hooks }],
      PreToolUse: [{ matcher: "(", hooks }],
      SessionEnd: "a",
    },
    permissions: { deny: [7, "bash", 'Bash(echo ")", a)', "Bash(rm *)"] },
  };
  const found = read("claude", { ".claude/settings.json": settings });
  expect(found.map(({ draft, entries }) => [draft.name, draft.document.data, entries])).toEqual([
    ["check-it", { event: "Stop", command: "tools/Check_It.sh" }, [["hooks", "Stop", 1, "hooks", 3]]],
    ["permissions", { permissions: { deny: ["Bash(rm *)"] } }, [["permissions", "deny", 3]]],
  ]);
  const quoted = ({ file, start, end }) => file.text.slice(start, end);
  const places = [
    found[0].draft.document.locate(["command"]),
    found[1].draft.document.locate(["permissions", "deny", 0]),
  ];
  expect(places.map(quoted)).toEqual(['"tools/Check_It.sh"', '"Bash(rm *)"']);
});

test("generated rules read back from each tool", async () => {
  const permissions = { deny: ["Bash(git push *)"], ask: ["Bash(rm *)"] };
  const { files } = await emitted(FIVE, { "settings/s.yaml": { permissions } });
  for (const id of FIVE) {
    const listed = (key) => [...new Set(dataOf(read(id, files)).flatMap((data) => data.permissions[key] ?? []))];
    expect({ deny: listed("deny"), ask: listed("ask") }).toEqual(permissions);
  }
});

test("a policy that is wider or narrower than any rule is not read", () => {
  const rules =
    'prefix_rule(pattern = ["a"], decision = "allow")\nprefix_rule(pattern = ["b", ["c", "d"]], decision = "forbidden")\n# prefix_rule(pattern = ["e"], decision = "forbidden")\n';
  const policy =
    '[[rule]]\ntoolName = "read_file"\nargsPattern = "env"\ndecision = "deny"\n[[rule]]\ntoolName = "glob"\ndecision = "allow"\n';
  expect([
    read("codex", { ".codex/rules/a.rules": rules }),
    read("gemini", { ".gemini/policies/a.toml": policy }),
  ]).toEqual([[], []]);
});

test("an ignore file stays with its tool", () => {
  const [{ draft }] = read("cursor", { ".cursorignore": "\n# build\ndist/\n\n" });
  expect([draft.kind, draft.document.data, draft.document.body]).toEqual([
    "ignore",
    { target: "cursor" },
    "# build\ndist/\n",
  ]);
});
