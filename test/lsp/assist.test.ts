import { realpathSync } from "node:fs";
import { expect, test } from "vitest";
import { TextDocument } from "vscode-languageserver-textdocument";
import { DESCRIPTIONS, FRONTMATTER_DESCRIPTIONS } from "../../src/ir/descriptions.ts";
import { SPEC_FIELDS } from "../../src/ir/fields.ts";
import { complete, hover } from "../../src/lsp/assist.ts";
import { actionsOf, uriOf } from "../../src/lsp/convert.ts";
import { noticesOf, sourceLinks } from "../../src/lsp/notices.ts";
import { Session } from "../../src/lsp/session.ts";
import { project, source } from "../support/project.ts";

const [RULE, AGENT, HOOK, SETTINGS] = ["rules/a.md", "agents/a.md", "hooks/a.yaml", "settings/a.yaml"].map(
  (path) => `.agnostic-ai/${path}`,
);
const [CONFIG, SKILL, OWN_SETTINGS] = ["agnostic-ai.yaml", ".claude/skills/own/SKILL.md", ".claude/settings.json"];

async function opened(files = {}) {
  const app = project({ ...source(["claude", "codex", "gemini"], { "AGNOSTIC_AI.md": "Text.\n" }), ...files });
  const session = new Session(realpathSync(app.root));
  return { app, session, findings: await session.checkAll() };
}

/** `‸` marks the cursor. */
async function ask(answer, path, marked) {
  const { session } = await opened({
    [SKILL]: "---\ndescription: Own.\n---\nText.\n",
    [OWN_SETTINGS]: '{ "hooks": {} }',
  });
  const document = TextDocument.create(uriOf(session.root, path), "", 1, marked.replace("‸", ""));
  return { document, result: answer(document, document.positionAt(marked.indexOf("‸")), session.subjectsOf(path)) };
}

test.each([
  [RULE, "---\ngl‸\n---\n", "globs", "---\nglobs: \n---\n"],
  [RULE, "---\r\nname: a\r\n‸", "alwaysApply", "---\r\nname: a\r\nalwaysApply: "],
  [RULE, "---\ntargets: [claude, co‸]\n---\n", "codex", "---\ntargets: [claude, codex]\n---\n"],
  [RULE, "---\ntargets-exclude:\n- ‸\n---\n", "cursor", "---\ntargets-exclude:\n- cursor\n---\n"],
  [RULE, "---\nx-copilot:\n  ‸\n---\n", "applyTo", "---\nx-copilot:\n  applyTo: \n---\n"],
  [AGENT, "---\ntools: Read, Ba‸\n---\n", "Bash", "---\ntools: Read, Bash\n---\n"],
  [AGENT, "---\nmemory: ‸\n---\n", "project", "---\nmemory: project\n---\n"],
  [AGENT, "---\nmodel: { claude: opus, ‸ }\n---\n", "codex", "---\nmodel: { claude: opus, codex:  }\n---\n"],
  [HOOK, "event: Pre‸", "PreToolUse", "event: PreToolUse"],
  [HOOK, "on: ‸\n", "after-edit", "on: after-edit\n"],
  [HOOK, "matcher: Edit|W‸\n", "Write", "matcher: Edit|Write\n"],
  [SETTINGS, "permissions:\n  deny:\n    - We‸", "WebFetch", "permissions:\n  deny:\n    - WebFetch"],
  [CONFIG, "targets: [‸]", "gemini", "targets: [gemini]"],
  [CONFIG, "outputs:\n  claude:\n    rul‸: a", "rules-file", "outputs:\n  claude:\n    rules-file: a"],
  [CONFIG, "coverage:\n  accept:\n    - ‸", "reason", "coverage:\n  accept:\n    - reason: "],
  [SKILL, "---\nargu‸\n---\n", "argument-hint", "---\nargument-hint: \n---\n"],
  [SKILL, "---\nallowed-tools: ‸\n---\n", "Grep", "---\nallowed-tools: Grep\n---\n"],
  [OWN_SETTINGS, '{ "hooks": { "St‸": [] } }', "Stop", '{ "hooks": { "Stop": [] } }'],
  [OWN_SETTINGS, '{ "permissions": { "deny": ["‸"] } }', "Bash", '{ "permissions": { "deny": ["Bash"] } }'],
])("completes in %s: %j", async (path, marked, label, expected) => {
  const { document, result } = await ask(complete, path, marked);
  const edits = result.filter((item) => item.label === label).map(({ textEdit }) => textEdit);
  expect(TextDocument.applyEdits(document, edits)).toBe(expected);
});

test.each([
  [RULE, "---\nglobs: a\n---\ngl‸"],
  [RULE, "---\ndescription: Use ‸\n---\n"],
  [RULE, "---\ndescription: |\n  ‸\n---\n"],
  [HOOK, "# event: ‸"],
  [SETTINGS, "permissions:\n  deny: [Bash(npm ‸)]"],
  ["README.md", "---\n‸\n---\n"],
])("offers nothing in %s: %j", async (path, marked) => {
  expect((await ask(complete, path, marked)).result).toEqual([]);
});

test("does not offer a key that is there", async () => {
  const { result } = await ask(complete, RULE, "---\nglobs: a\n‸\nscope: b\n---\n");
  expect(result.map(({ label }) => label).filter((label) => /^(?:globs|scope|name)$/.test(label))).toEqual(["name"]);
});

test.each([
  [RULE, "---\nglo‸bs: a\n---\n", /match these patterns.*Claude Code\*\*: yes\n.*Codex[^\n]*: in part: /s],
  [HOOK, "event: PreTool‸Use", /Claude Code\*\*: yes\n.*Gemini CLI\*\*: yes, as `BeforeTool`/s],
  [HOOK, "event: Teammate‸Idle", /Gemini CLI\*\*: no: /],
  [AGENT, "---\ntools: [Ba‸sh(ls)]\n---\n", /Gemini CLI\*\*: yes, as `run_shell_command`/],
  [CONFIG, "targets: [am‸p]", /^Amp.*subagents\*\*: no: /s],
])("explains in %s: %j", async (path, marked, expected) => {
  expect((await ask(hover, path, marked)).result.contents.value).toMatch(expected);
});

test("every field of a spec has a description", () => {
  const all = { ...DESCRIPTIONS, ...FRONTMATTER_DESCRIPTIONS };
  const missing = Object.entries(SPEC_FIELDS).flatMap(([kind, fields]) =>
    Object.keys(fields).flatMap((key) => (all[kind][key] ? [] : `${kind}.${key}`)),
  );
  expect(missing).toEqual([]);
});

test.each([
  [CONFIG, "targets: [claude, Cursro]\n", "Cursro", "cursor"],
  [CONFIG, "gitignore: { enabeld: true }\n", "enabeld", "enabled"],
  [CONFIG, "lint:\n  rules: { empty-spce: off }\n", "empty-spce", "empty-spec"],
  [RULE, "---\nx-claud: { a: b }\n---\nText.\n", "x-claud", "x-claude"],
  [RULE, "::target claud\nText.\n::end\n", "claud", "claude"],
  [HOOK, "event: PreToolUze\r\ncommand: x\r\n", "PreToolUze", "PreToolUse"],
  [HOOK, "on: befor-tool\ncommand: x\n", "befor-tool", "before-tool"],
  [AGENT, "---\ndescription: Helps.\nmemory: projcet\n---\nText.\n", "projcet", "project"],
  [AGENT, "---\ndescription: Helps.\ntools: Read, Grpe\n---\nText.\n", "Grpe", "Grep"],
  [SETTINGS, "permissions:\n  deny: [shel(rm *)]\n", "shel(", "shell("],
  [OWN_SETTINGS, '{ "hooks": { "Stpo": [] } }', "Stpo", "Stop"],
])("corrects a misspelled word in %s: %j", async (path, text, written, meant) => {
  const { session, findings } = await opened({ [path]: text });
  const uri = uriOf(session.root, path);
  const fixes = findings.flatMap((finding) => actionsOf(finding, uri, session.root)).filter((each) => each.isPreferred);
  const document = TextDocument.create(uri, "", 1, text);
  expect(fixes.map(({ edit }) => TextDocument.applyEdits(document, edit.changes[uri]))).toEqual([
    text.replace(written, meant),
  ]);
});

test("fix-all applies the safe fixes alone, and leaves the session as it was", async () => {
  const unused = "<!-- agf-disable-next-line LINT003 -->\r\n";
  const text = `---\r\nglob: a\r\n---\r\n${unused}One.\r\n${unused}Two.\r\n`;
  const { session, findings } = await opened({ [RULE]: text });
  session.setText(RULE, text);
  expect(await session.fixedText(RULE, findings)).toBe(text.replaceAll(unused, ""));
  expect((await session.checkOne(RULE)).map(({ code }) => code)).toEqual(findings.map(({ code }) => code));
});

test("a generated file, and a generated entry among the user's own, lead to their source", async () => {
  const { app, session } = await opened({
    [RULE]: "---\nglobs: a/**\n---\nText.\n",
    [SETTINGS]: "permissions:\n  deny: [Bash(rm *)]\n",
    [OWN_SETTINGS]: '{\n  "permissions": {\n    "deny": [\n      "WebSearch"\n    ]\n  }\n}\n',
  });
  app.agf("compile");
  await session.checkAll();
  const about = (path) => [session.root, { path, text: app.read(path) }, session.outputsAt(path)];
  const notices = (path) =>
    noticesOf(...about(path)).map(({ range, relatedInformation }) => [
      app.read(path).split("\n")[range.start.line].trim().slice(0, 14),
      ...relatedInformation.map(({ location }) => location.uri),
    ]);
  expect(notices(".claude/rules/a.md")).toEqual([["<!-- Generated", uriOf(session.root, RULE)]]);
  expect(sourceLinks(...about(".claude/rules/a.md"))).toMatchObject([{ target: uriOf(session.root, RULE) }]);
  // The second entry is the hook that checks each command against the rule.
  expect(notices(OWN_SETTINGS)).toEqual([
    ['"Bash(rm *)"', uriOf(session.root, SETTINGS)],
    ["{", uriOf(session.root, SETTINGS)],
  ]);
  expect(notices(RULE)).toEqual([]);
});

test("a fix that needs a new file creates it, and then writes its text", async () => {
  const at = { file: { path: "a.json", text: "{}" }, start: 0, end: 2 };
  const finding = { code: "AGF001", at, help: "Add it.", fix: { create: { path: "b.md", text: "B.\n" } } };
  const [create, write] = actionsOf(finding, uriOf("/p", "a.json"), "/p")[0].edit.documentChanges;
  expect([create, write.edits[0].newText]).toEqual([{ kind: "create", uri: uriOf("/p", "b.md") }, "B.\n"]);
});
