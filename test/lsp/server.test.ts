import { spawn } from "node:child_process";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { createProtocolConnection, StreamMessageReader, StreamMessageWriter } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { page, skill, skillText } from "../checks/harness.ts";
import { BIN, project, source } from "../support/project.ts";

/** An editor's side of the connection to the built CLI. */
async function editor(made) {
  const child = spawn(process.execPath, [BIN, "lsp", "--stdio"], { cwd: made.home, env: made.env });
  const exit = new Promise((resolve) => child.on("exit", resolve));
  onTestFinished(() => void child.kill());
  const connection = createProtocolConnection(
    new StreamMessageReader(child.stdout),
    new StreamMessageWriter(child.stdin),
  );
  const waiting = new Map();
  connection.onNotification("textDocument/publishDiagnostics", ({ uri, diagnostics }) => {
    waiting.get(uri)?.(diagnostics.map(({ code, range }) => `${code} ${range.start.line + 1}`));
  });
  connection.listen();
  const uriOf = (path) => pathToFileURL(made.path(path)).href;
  // Without this, a server that does not start would leave each request waiting.
  exit.then(() => connection.dispose());
  await connection.sendRequest("initialize", { processId: null, rootUri: uriOf(""), capabilities: {} });
  await connection.sendNotification("initialized", {});
  let version = 0;
  /** Sends a notification about one file, and gives what is next published for `watched`. */
  const tell = (method, path, { text, ...more } = {}, watched = path) =>
    new Promise((resolve) => {
      waiting.set(uriOf(watched), resolve);
      connection.sendNotification(`textDocument/${method}`, {
        textDocument: { uri: uriOf(path), version: ++version, languageId: "markdown", text },
        ...more,
      });
    });
  return {
    tell,
    open: (path) => tell("didOpen", path, { text: made.read(path) }),
    type: (path, text) => tell("didChange", path, { contentChanges: [{ text }] }),
    /** The file's text after each action that is offered on a line. */
    async actions(path, text, line) {
      const range = { start: { line: line - 1, character: 0 }, end: { line: line - 1, character: 1 } };
      const actions = await connection.sendRequest("textDocument/codeAction", {
        textDocument: { uri: uriOf(path) },
        range,
        context: { diagnostics: [] },
      });
      return actions.map(({ edit }) =>
        TextDocument.applyEdits(TextDocument.create("a", "markdown", 1, text), edit.changes[uriOf(path)]),
      );
    },
    async quit() {
      await connection.sendRequest("shutdown");
      await connection.sendNotification("exit");
      return exit;
    },
  };
}

test("a tool's file: findings as you type, a quick fix, a suppression, and a clean exit", async () => {
  const path = ".claude/skills/demo/SKILL.md";
  const client = await editor(project(skill()));
  expect(await client.open(path)).toEqual([]);
  const typed = skillText("context: Fork");
  expect(await client.type(path, typed)).toEqual(["AGF001 4"]);
  const results = await client.actions(path, typed, 4);
  expect(results).toEqual([skillText("context: fork"), skillText("# agf-disable-next-line AGF001\ncontext: Fork")]);
  for (const text of results) expect(await client.type(path, text)).toEqual([]);
  expect(await client.quit()).toBe(0);
});

test("the source: the loader's, the emitters' and the comparisons' findings follow unsaved text", async () => {
  const line = "Always run the whole test suite first.\n";
  const made = project(
    source(
      ["claude"],
      {
        "rules/a.md": line,
        "rules/b.md": "Text.\n",
        "hooks/a.yaml": "event: Stop\ncommand: x\ntimeout: 5\n",
      },
      "lint:\n  pedantic: true\n",
    ),
  );
  const client = await editor(made);
  const [rule, hook] = [".agnostic-ai/rules/b.md", ".agnostic-ai/hooks/a.yaml"];
  expect([await client.open(rule), await client.open(hook), await client.open("agnostic-ai.yaml")]).toEqual([
    [],
    [],
    [],
  ]);
  expect(await client.type(rule, "---\nglobs: 3\n")).toEqual(["LINT006 1"]);
  expect(await client.type(rule, page("name: a\nglobs: 3", line))).toEqual(["LINT003 2", "LINT013 3", "AGF302 5"]);
  expect(await client.type(hook, "event: Never\ncommand: x\ntimeout: 5\n")).toEqual(["AGF701 1"]);
  expect(await client.tell("didClose", rule)).toEqual([]);
  expect(await client.type("agnostic-ai.yaml", "targets: [clod]\n")).toEqual(["AGF001 1"]);
});

test("gaps and word totals follow typing, in the file that is typed in", async () => {
  const specs = { "rules/a.md": "Text.\n" };
  const client = await editor(
    project(source(["claude", "codex"], specs, "lint:\n  rules: { AGF202: warning, LINT011: warning }\n")),
  );
  const rule = ".agnostic-ai/rules/a.md";
  expect(await client.open(rule)).toEqual([]);
  expect(await client.type(rule, "word ".repeat(2100))).toEqual(["LINT011 1", "LINT011 1"]);
  expect(await client.type(rule, page("globs: '*.ts'", "word ".repeat(2100)))).toEqual(["AGF202 2"]);
  expect(await client.type(rule, "Text.\n")).toEqual([]);
});

test("saving one file updates the others", async () => {
  const made = project({ "AGENTS.md": "Run npm install.\n", "CLAUDE.md": "Run pnpm install.\n" });
  const client = await editor(made);
  expect([await client.open("CLAUDE.md"), await client.open("AGENTS.md")]).toEqual([["AGF301 1"], []]);
  await client.type("AGENTS.md", "Run pnpm install.\n");
  expect(await client.tell("didSave", "AGENTS.md", {}, "CLAUDE.md")).toEqual([]);
});
