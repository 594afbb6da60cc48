/** Lint rules for subagents. */

import { posix } from "node:path";
import { restOfLine, type Span } from "../../syntax/text.ts";
import { listWords, splitOutsideBrackets } from "../../syntax/words.ts";
import { narrowSpan, replace, setValue, textAt, valueSpan } from "../fixes/edits.ts";
import { type CheckedFile, checkedFilesByPath, type Project, toolName } from "../project.ts";
import { codeList, entriesAt, isBlank, kebabCase, nameOf, pathsOf, textField, truncate } from "../queries/fields.ts";
import { isEnglish, proseOf } from "../queries/prose.ts";
import { fileRule } from "../rule.ts";
import { addName } from "./skills.ts";

const DESCRIPTION_CHARACTERS = 200;

function isDeclared({ schema, tool, path, scope }: CheckedFile, project: Project): boolean {
  const file = posix.join(scope, tool.settings?.file ?? "");
  const settings = schema.declaredAt ? checkedFilesByPath(project).get(file)?.document : undefined;
  const named = settings
    ? pathsOf(settings.data, schema.declaredAt ?? "").map((at) => textField(settings, ...at) ?? "")
    : [];
  return named.some((each) => posix.join(posix.dirname(file), each) === path);
}

const missingMetadata = fileRule("AGF120", ["agent"], function* (checked, project) {
  const { document, layout, draft, tool } = checked;
  const required = (layout && "requires" in layout ? layout.requires : tool.agents?.requires) ?? [];
  const missing = required.filter((key) => isBlank(document.data[key]));
  if (missing.length === 0 || isDeclared(checked, project)) return;
  const name = kebabCase(checked.name);
  // The compiler writes the file's name into every copy, also as the description, so each tool loads a spec.
  const isHarmless = draft !== undefined && !missing.includes("description");
  const effect = draft ? "no tool can tell when to delegate to it" : `${toolName(tool)} skips it silently`;
  const hasHeader = document.bodyStart > 0 || Object.keys(document.data).length > 0;
  yield {
    at: document.locate(missing.slice(0, 1), "key"),
    field: hasHeader ? missing[0] : "frontmatter",
    severity: isHarmless ? "info" : draft ? "warning" : undefined,
    certainty: isHarmless ? "LOW" : undefined,
    message: `this subagent has no ${hasHeader ? codeList(missing) : "frontmatter"}, so ${isHarmless ? "its name is taken from its path" : effect}`,
    help: `Add ${listWords(missing.map((key) => (key === "name" ? `\`name: ${name}\`` : `a \`${key}\` of when to delegate to it`)))}.`,
    fix:
      missing.includes("name") && name !== "" && (!draft || name === checked.name) ? addName(checked, name) : undefined,
  };
});

const invalidName = fileRule("AGF121", ["agent"], function* ({ document, schema, draft }) {
  const name = textField(document, "name");
  if (!name?.trim() || !schema.name || schema.name.test(name)) return;
  const meant = kebabCase(name);
  yield {
    at: valueSpan(document, ["name"]),
    severity: schema.loadsWith?.["odd-name"] && !draft ? "warning" : undefined,
    message: `the subagent's name \`${truncate(name)}\` must be lower-case letters, digits and hyphens, with no hyphen first`,
    help: `Write \`name: ${meant || "code-reviewer"}\`, and update everything that calls it.`,
    // Letters outside ASCII would be dropped from the name.
    fix: meant === "" || /[^ -~]/.test(name) ? undefined : setValue(document, ["name"], meant),
  };
});

const invalidTools = fileRule("AGF122", ["agent"], function* ({ document, schema, draft }) {
  const key = schema.toolLists?.allowed ?? "";
  const value = document.data[key];
  if (isBlank(value)) return;
  const at = (): Span => valueSpan(document, [key]);
  const names = entriesAt(document, [key]).map(({ text }) => text);
  const help = `Write \`${key}: [${names.length > 0 ? names.join(", ") : "Read, Grep"}]\`.`;
  if (![value].flat().every((item) => typeof item === "string")) {
    if (!draft)
      yield { at: at(), message: `\`${key}\` must be a list of strings, or one comma-separated string`, help };
  } else if (typeof value === "string") {
    if (names.length < 2 || !/^["']/.test(textAt(at()))) return;
    const message = `\`${key}\` is one quoted string; this works, but a list is safer`;
    yield { at: at(), severity: "info", certainty: "LOW", message, help, fix: setValue(document, [key], names) };
  } else {
    const index = (value as string[]).findIndex((item) => splitOutsideBrackets(item, ",").length > 1);
    if (index < 0) return;
    const message = `one item of \`${key}\` contains several tools, so it is read as one name that matches no tool`;
    const fix = textAt(at()).startsWith("[") ? setValue(document, [key], names) : asBlockItems(document, [key, index]);
    yield { at: valueSpan(document, [key, index]), message, help, fix };
  }
});

function asBlockItems(document: CheckedFile["document"], path: (string | number)[]): ReturnType<typeof replace> {
  const at = valueSpan(document, path);
  const dash = document.file.text.slice(document.file.text.lastIndexOf("\n", at.start), at.start);
  const items = entriesAt(document, path).map(({ text }) => (/^\w+$/.test(text) ? text : JSON.stringify(text)));
  return replace(at, items.join(dash));
}

const longDescription = fileRule("AGF123", ["agent"], function* ({ document }) {
  const { length } = textField(document, "description")?.trim() ?? "";
  if (length <= DESCRIPTION_CHARACTERS) return;
  yield {
    at: document.locate(["description"], "key"),
    message: `the description has ${length} characters, and is sent with every message; ${DESCRIPTION_CHARACTERS} are enough for the model to choose a subagent`,
    help: "Shorten it to one or two sentences that say when to use the subagent, and move the rest into the body.",
  };
});

const examplesInDescription = fileRule("AGF124", ["agent"], function* ({ document }) {
  if (!/<examples?>/i.test(textField(document, "description") ?? "")) return;
  yield {
    at: narrowSpan(valueSpan(document, ["description"]), "<example>"),
    message: "the description contains an `<example>` block, which is sent with every message",
    help: "Move the examples into the body; one or two sentences that say when to use the subagent are enough.",
  };
});

const missingPrompt = fileRule("AGF125", ["agent"], function* (checked) {
  const { document, layout } = checked;
  if (document.body.trim() !== "" || document.data.kind === "remote") return;
  const key = layout && "bodyKey" in layout ? layout.bodyKey : undefined;
  yield {
    at: document.locate(key ? [key] : [], "key"),
    field: "body",
    message: `the subagent \`${truncate(nameOf(checked))}\` has no system prompt`,
    help: `Write its role, its steps and what it reports ${key ? `in \`${key}\`` : "below the frontmatter"}.`,
  };
});

const voice = fileRule("AGF126", ["agent"], function* ({ document }) {
  const prose = proseOf(document);
  if (prose.text.trim() === "" || !isEnglish(prose.text) || !prose.find(/\byour?\b/gi, "prose").next().done) return;
  yield {
    at: restOfLine(document.file, document.bodyStart),
    field: "body",
    message: 'the system prompt never says "you" or "your"',
    help: 'Address the subagent directly, as in "You review diffs for ...".',
  };
});

const costlyModel = fileRule("AGF127", ["agent"], function* ({ document, schema }) {
  const model = textField(document, "model");
  if (!model || model !== schema.models?.costly) return;
  const message = `this subagent always runs on \`${model}\`, which costs the most`;
  yield {
    at: document.locate(["model"]),
    message,
    help: "Use `inherit` or a smaller model, unless the task needs it.",
  };
});

export const AGENT_RULES = [
  missingMetadata,
  invalidName,
  invalidTools,
  longDescription,
  examplesInDescription,
  missingPrompt,
  voice,
  costlyModel,
];
