/** The packed extension, installed in real VS Code. */
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fs from "fs-extra";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { BIN, project, REPOSITORY, source } from "../support/project.ts";
import { runProgram, startVsCode, until } from "./harness/editor.ts";

const RULE = ".agnostic-ai/rules/sql.md";
const SOURCE = source(["claude", "codex"], { "rules/sql.md": "---\nglobs: db/**\n---\nNo joins.\n" });
const folder = mkdtempSync(join(tmpdir(), "agf-extension-"));
const vsix = join(folder, "agf.vsix");
let code: Awaited<ReturnType<typeof startVsCode>>;

/** A program that notes in the project that it was the one that ran, and then is agf. */
function launcher(name) {
  return `#!${process.execPath}\nrequire("fs").writeFileSync("ran", "${name}");\nimport(${JSON.stringify(BIN)});\n`;
}

async function start(options = {}) {
  return startVsCode({ vsix: [vsix], env: { PATH: `${folder}/bin:/usr/bin:/bin` }, ...options });
}

beforeAll(async () => {
  await runProgram(process.execPath, ["--import", "tsx", "scripts/pack-vscode.ts", vsix], { cwd: REPOSITORY });
  fs.outputFileSync(join(folder, "bin/agf"), launcher("PATH"), { mode: 0o755 });
  code = await start();
  // VS Code takes the PATH of extensions from a login shell, which may replace the one that it was given.
  fs.outputFileSync(join(code.home, ".profile"), `PATH="${folder}/bin:$PATH"\n`);
});

afterAll(async () => {
  await code?.stop();
  fs.removeSync(folder);
});

/** Shows a file, replaces its text if `text` is given, and returns its diagnostics once it has one with this code. */
async function show(window, path, wanted, text) {
  await window.run(
    async (vscode, path, text) => {
      const editor = await vscode.window.showTextDocument(vscode.Uri.file(path));
      if (text) await editor.edit((edit) => edit.replace(new vscode.Range(0, 0, editor.document.lineCount, 0), text));
    },
    join(window.root, path),
    text,
  );
  const read = (vscode) =>
    vscode.languages
      .getDiagnostics(vscode.window.activeTextEditor.document.uri)
      .map(({ code, relatedInformation }) => ({ code, link: relatedInformation?.[0]?.location.uri.path }));
  return until(async () => (await window.run(read)).find(({ code }) => code === wanted), 60_000);
}

const shownText = (window) => window.run((vscode) => vscode.window.activeTextEditor.document.getText());

test("with the project's agf: findings, a correction, completion, hover, fix-all and a link to the source", async () => {
  const app = project({ ...SOURCE, "db/a.sql": "", "node_modules/agf/dist/agf.cjs": launcher("project") });
  app.agf("compile");
  const window = await code.open(app.root);
  onTestFinished(window.close);

  await show(window, RULE, "AGF001", "---\ntargets: [claud]\ndescription: x\n---\nNo joins.\n");
  expect(app.read("ran")).toBe("project");
  const seen = await window.run(async (vscode) => {
    const ask = (what, ...args) =>
      vscode.commands.executeCommand(
        `vscode.execute${what}Provider`,
        vscode.window.activeTextEditor.document.uri,
        ...args,
      );
    const { items } = await ask("CompletionItem", new vscode.Position(1, 11));
    const actions = await ask("CodeAction", new vscode.Range(1, 11, 1, 11));
    await vscode.workspace.applyEdit(actions.find(({ isPreferred }) => isPreferred).edit);
    const hovers = await ask("Hover", new vscode.Position(1, 11));
    return { labels: items.map(({ label }) => label), hover: hovers.map(({ contents }) => contents[0].value).join() };
  });
  expect(seen.labels).toEqual(expect.arrayContaining(["claude", "codex"]));
  expect(seen.hover).toContain("Claude Code");
  expect(await shownText(window)).toContain("targets: [claude]");

  await show(window, RULE, "AGF005", "<!-- agf-disable-next-line LINT003 -->\nNo joins.\n");
  await window.command("editor.action.fixAll");
  await until(async () => (await shownText(window)) === "No joins.\n", 20_000);
  await window.command("workbench.action.files.revert");

  expect((await show(window, ".claude/rules/sql.md", "AGF089")).link).toBe(app.path(RULE));
});

test("without one, it runs the agf on PATH, also on a skill, which VS Code does not call Markdown", async () => {
  const skill = ".claude/skills/demo/SKILL.md";
  const app = project({ [skill]: "---\nname: demo\ndescription: Use for demos.\ncontext: Fork\n---\nShow it.\n" });
  const window = await code.open(app.root);
  onTestFinished(window.close);
  await until(() => window.run((vscode) => vscode.extensions.getExtension("agf.agf").isActive), 30_000);
  expect(await window.run(() => process.env.PATH)).toContain(`${folder}/bin`);
  await show(window, skill, "AGF001");
  expect(app.read("ran")).toBe("PATH");
});

test("in a workspace that is not trusted, it does not run the project's agf", async () => {
  const restricted = await start({ trusts: false, settings: { "security.workspace.trust.startupPrompt": "never" } });
  onTestFinished(restricted.stop);
  const app = project({ ...SOURCE, "node_modules/agf/dist/agf.cjs": launcher("project") });
  const window = await restricted.open(app.root);
  const state = await window.run((vscode) => [vscode.workspace.isTrusted, !!vscode.extensions.getExtension("agf.agf")]);
  expect([...state, app.has("ran")]).toEqual([false, false, false]);
});
