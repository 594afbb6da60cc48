/** Deny rules and hooks hold for every tool that VS Code offers the model. */
import { expect, onTestFinished, test } from "vitest";
import { hostOf } from "../../src/emit/guards/adapter.ts";
import { classOf } from "../../src/emit/guards/tool-classes.ts";
import { targetsNamed } from "../../targets/index.ts";
import { page, yaml } from "../clients/claims/area.ts";
import { source } from "../support/project.ts";
import { MODELS, startChat } from "./harness/chat.ts";
import { compiled, server } from "./support.ts";

const SPECS = {
  "agents/reviewer.md": page({ description: "Reviews." }, "You review."),
  "agents/auditor.md": page({ description: "Audits." }, "You audit."),
  "mcps/docs.yaml": yaml(server("docs")),
  "hooks/guard.yaml": yaml({ event: "PreToolUse", matcher: "Bash", command: 'sh "$CLAUDE_PROJECT_DIR/guard.sh"' }),
  "settings/team.yaml": yaml({
    permissions: { deny: ["Bash(mkdir:*)", "Edit(db/**)", "Read(vault/**)", "Agent(auditor)", "mcp__docs__purge"] },
  }),
};

const FILES = {
  "guard.sh": 'case "$(cat)" in *guarded*) echo "NOT_THAT" >&2; exit 2;; *allowed*) echo ran >> guard.log;; esac\n',
  "notes.txt": "old\n",
  "db/a.sql": "old\n",
  "vault/key.txt": "KEY_TEXT\n",
};

/** For each tool that runs, reads or changes something: the input of a call that a rule denies. */
function deniedInputs(root) {
  const [written, secret] = [`${root}/db/a.sql`, `${root}/vault/key.txt`];
  const [command, explanation, cellId] = ["mkdir denied", "Test", "cell"];
  const replacement = { oldString: "old", newString: "new" };
  const symbol = { symbol: "old", lineContent: "old" };
  return {
    run_in_terminal: { command, explanation, goal: "Test", mode: "sync" },
    send_to_terminal: { command, id: "00000000-0000-4000-8000-000000000000" },
    create_and_run_task: {
      workspaceFolder: root,
      task: { label: "Make", type: "shell", command: "mkdir", args: ["x"] },
    },
    run_vscode_command: { commandId: "workbench.action.terminal.sendSequence", name: "Send", args: [`${command}\n`] },
    create_directory: { dirPath: `${root}/db/more` },
    create_file: { filePath: `${root}/db/b.sql`, content: "new\n" },
    replace_string_in_file: { filePath: written, ...replacement },
    multi_replace_string_in_file: {
      explanation,
      replacements: [`${root}/notes.txt`, written].map((filePath) => ({ filePath, ...replacement })),
    },
    insert_edit_into_file: { filePath: written, code: "new\n", explanation },
    apply_patch: { input: `*** Begin Patch\n*** Update File: ${written}\n@@\n-old\n+new\n*** End Patch`, explanation },
    edit_notebook_file: { filePath: `${root}/db/a.ipynb`, cellId, editType: "delete" },
    vscode_renameSymbol: { uri: `file://${written}`, newName: "new", ...symbol },
    vscode_listCodeUsages: { filePath: "vault/key.txt", ...symbol },
    read_file: { filePath: secret, startLine: 1, endLine: 2 },
    view_image: { filePath: `${root}/vault/a.png` },
    grep_search: { query: "KEY", isRegexp: false, includePattern: "vault/**" },
    get_errors: { filePaths: [secret] },
    copilot_getNotebookSummary: { filePath: `${root}/vault/a.ipynb` },
    read_notebook_cell_output: { filePath: `${root}/vault/a.ipynb`, cellId },
    run_notebook_cell: { filePath: `${root}/vault/a.ipynb`, cellId },
    runSubagent: { agentName: "auditor", prompt: "Look.", description: "Audit" },
    mcp_docs_purge: {},
  };
}

test("each tool is classified and guarded, also where VS Code runs Claude Code's hooks too", async () => {
  const code = await startChat({ settings: { "chat.useClaudeHooks": true } });
  onTestFinished(code.stop);
  const app = compiled({ ...source(["claude", "copilot"], SPECS), ...FILES });
  const { chat } = await code.open(app.root, ["docs"]);
  const host = hostOf(targetsNamed(["copilot"])[0]);
  const inputs = deniedInputs(app.root);

  const refusals = {};
  const offered = new Set();
  for (const model of MODELS) {
    const names = (await chat({ model })).offered.map(({ name }) => name).filter((name) => !offered.has(name));
    for (const name of names) offered.add(name);
    const tried = names.filter((name) => name in inputs);
    const { results } = await chat({ model, script: tried.map((name) => ({ call: { name, input: inputs[name] } })) });
    for (const [index, name] of tried.entries()) refusals[name] = results[index];
  }
  const own = [...offered].filter((name) => !name.startsWith("mcp_"));
  expect
    .soft(
      own.filter((name) => classOf(host, name) === undefined),
      "not classified",
    )
    .toEqual([]);
  expect
    .soft(
      own.filter((name) => classOf(host, name) !== "harmless" && !(name in inputs)),
      "not tried",
    )
    .toEqual([]);
  for (const name of Object.keys(inputs)) expect.soft(refusals[name], name).toMatch(/The project's rule .* denies/);

  const { results, requests } = await chat({
    script: [
      { shell: "touch allowed" },
      { shell: "touch guarded" },
      { read: "db/a.sql" },
      { edit: "notes.txt", from: "old", to: "new" },
      { mcp: "docs", tool: "ping" },
      { subagent: "reviewer" },
      // This tool has a `command` and a `path`, but they are neither a shell line nor a file of the project.
      { call: { name: "memory", input: { command: "view", path: "/memories/" } } },
    ],
  });
  expect(["allowed", "guarded", "denied"].filter(app.has)).toEqual(["allowed"]);
  expect(app.read("guard.log")).toBe("ran\n");
  expect(results.slice(1, 5)).toEqual(
    ["NOT_THAT", "old", "edited", "ANSWER"].map((text) => expect.stringContaining(text)),
  );
  expect(results.join()).not.toContain("denies");
  expect(requests.map(({ thread }) => thread)).toContain("reviewer");
  expect(app.read("db/a.sql")).toBe("old\n");
});
