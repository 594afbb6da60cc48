import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { emitted } from "./support.ts";

const deny = ["Bash(git push *)", "Read(.env)", "Edit(/db)", "mcp__docs__purge"];
const SPECS = { "settings/s.yaml": { permissions: { deny } } };

test("the rules hook judges an unknown tool by its arguments", async () => {
  const app = await emitted(["copilot"], SPECS);
  const [{ bash }] = app.files[".github/hooks/agnostic-ai.json"].hooks.preToolUse;
  const isDenied = ([tool_name, tool_input]) => app.run(bash, { tool_name, tool_input }).reply !== undefined;
  const denied = [
    ["new_shell", { cmd: "git push" }],
    ["new_shell", { command: ["git", "push"] }],
    ["new_task", { steps: [{ command: "rm", args: ["a.sql"], cwd: "db" }] }],
    ["new_editor", { edits: [{ target_file: "db/a.sql" }] }],
    ["new_editor", { uri: pathToFileURL(app.path("db/a.sql")).href }],
    ["new_editor", { input: "*** Begin Patch\n*** Delete File: db/a.sql\n*** End Patch" }],
    ["files-read_many", { paths: ["a", ".env"] }],
    ["multi_replace_string_in_file", { replacements: [{ filePath: "a" }, { filePath: "db/a.sql" }] }],
    ["create_and_run_task", { workspaceFolder: app.path("db"), task: { command: "rm", args: ["a.sql"] } }],
    ["run_vscode_command", { commandId: "send", args: [{ text: "git push\n" }] }],
    ["grep", { pattern: "KEY", paths: ["src", ".env"] }],
    ["mcp_docs_server_purge", {}],
  ];
  const passed = [
    ["new_shell", { cmd: "git status", cwd: "db" }],
    ["new_chat", { text: "git push", title: ".env" }],
    ["files-read_many", { paths: ["db/a.sql"] }],
    ["new_browser", { uri: "https://example.com/.env" }],
    ["memory", { command: "view", path: ".env" }],
    ["mcp_docs_search", {}],
  ];
  expect([...denied, ...passed].filter(isDenied)).toEqual(denied);
});

test("its matcher selects an unknown tool, and skips a known one that no rule is about", async () => {
  const { files } = await emitted(["gemini"], { "settings/s.yaml": { permissions: { deny: ["Bash(git push *)"] } } });
  const matcher = new RegExp(files[".gemini/settings.json"].hooks.BeforeTool[0].matcher);
  const selected = ["run_shell_command", "new_shell", "mcp_box_run"];
  expect([...selected, "read_file", "glob"].filter((name) => matcher.test(name))).toEqual(selected);
});

test("a shell guard that is given an unknown tool sees its command as Bash", async () => {
  const hook = { on: "before-tool", match: "shell", command: "cat >&2; exit 2" };
  const app = await emitted(["copilot"], { "hooks/h.yaml": hook });
  const [{ bash }] = app.files[".github/hooks/agnostic-ai.json"].hooks.preToolUse;
  const { reply } = app.run(bash, { tool_name: "new_shell", tool_input: { commandLine: "ls" } });
  expect(JSON.parse(reply.permissionDecisionReason)).toMatchObject({
    tool_name: "Bash",
    tool_input: { command: "ls" },
  });
});
