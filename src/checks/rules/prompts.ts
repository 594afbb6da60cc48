/** Lint rules for what skills, subagents and commands have in common: names, descriptions, tools and models. */

import { posix } from "node:path";
import { AGENT_SKILLS, fileSchema } from "../../../capabilities/schemas.ts";
import { TARGETS } from "../../../targets/index.ts";
import { POSITIONAL_ARGUMENT } from "../../emit/prompts/syntax.ts";
import type { Target } from "../../emit/target.ts";
import { mcpToolOf, parseToolRule, printToolRule } from "../../ir/tools.ts";
import { groupBy, isFields, type KeyPath, lookUp, valueAt } from "../../syntax/data.ts";
import { listWords, suggestion } from "../../syntax/words.ts";
import { combineFixes, replace, replacePart, textAt } from "../fixes/edits.ts";
import { type CheckedFile, memoize, type Project, toolName } from "../project.ts";
import {
  codeList,
  type Entry,
  entriesAt,
  fieldBlocksOf,
  findIgnoringCase,
  nameOf,
  textField,
  truncate,
} from "../queries/fields.ts";
import { lineAround, proseOf } from "../queries/prose.ts";
import { fileRule, INSTRUCTIONS, PROMPTS, projectRule } from "../rule.ts";

const duplicateName = projectRule("LINT003", "native", function* ({ subjects }) {
  const named = subjects.filter(({ kind, draft }) => !draft && (kind === "skill" || kind === "agent"));
  for (const [first, ...others] of groupBy(named, (each) =>
    [each.kind, each.scope, each.place, nameOf(each)].join("\n"),
  ).values()) {
    for (const { document, path } of others) {
      yield {
        at: document.locate(["name"]),
        message: `\`${first && nameOf(first)}\` is the name of both ${first?.path} and ${path}, so the tool cannot tell them apart`,
        related: first && [{ at: first.document.locate(["name"]), note: "the other one" }],
        help: "Rename one of them.",
      };
    }
  }
});

const longDescription = fileRule(
  "LINT012",
  ["skill", "agent"],
  function* ({ document, kind, draft, readers }, { config }) {
    const budget = config.lint?.["description-chars"] || AGENT_SKILLS.limits.description;
    const limit = kind === "skill" ? Math.min(budget, AGENT_SKILLS.limits.description) : budget;
    const blocks = Object.keys(draft ? document.data : {}).filter((key) => key.startsWith("x-"));
    for (const path of [["description"], ...blocks.map((key) => [key, "description"])]) {
      const { length } = [...(textField(document, ...path)?.trim() ?? "")];
      if (length <= limit) continue;
      const capped = readers.filter(
        ({ target }) => length > (target.capabilities.kinds[kind as "skill"]?.caps?.description?.limit ?? length),
      );
      const effect =
        capped.length > 0
          ? `; ${listWords(capped.map(({ target }) => toolName(target)))} will cut it or drop the skill`
          : "";
      const source =
        limit < budget || (kind === "skill" && limit === AGENT_SKILLS.limits.description)
          ? "the Agent Skills limit"
          : "`lint.description-chars`";
      yield {
        at: document.locate(path, "key"),
        // No tool limits a subagent's description, so only a budget that the team has set is more than advice.
        certainty: kind === "agent" && capped.length === 0 && !config.lint?.["description-chars"] ? "LOW" : undefined,
        message: `\`${path.join(".")}\` has ${length} characters, and ${source} is ${limit}${effect}`,
        help: "Say only what it does and when to use it, and move the rest into the body.",
      };
    }
  },
);

const emptyBody = fileRule("AGF015", [...INSTRUCTIONS, "skill", "command"], function* ({ document, layout }) {
  const key = layout && "bodyKey" in layout ? layout.bodyKey : undefined;
  if (document.body.trim() !== "" || (key && typeof document.data[key] !== "string")) return;
  const message = document.bodyStart > 0 ? "there is no text after the settings" : "this file is empty";
  yield {
    at: document.locate([]),
    message: `${message}, so the model is told nothing`,
    help: "Write the text, or delete the file.",
  };
});

const vagueName = fileRule("AGF109", ["skill", "agent"], function* (checked) {
  const name = nameOf(checked);
  if (!/^(?:(?:helper|util|utility|tool|handler|agent|skill)s?|utilities|misc)$/i.test(name)) return;
  const message = `the name \`${name}\` says nothing about what it does`;
  yield { at: checked.document.locate(["name"]), message, help: "Name it for its task, such as `review-migrations`." };
});

export function toolEntries(checked: CheckedFile, list: "allowed" | "denied"): Entry[] {
  const { document, schema, kind, draft } = checked;
  const key = schema.toolLists?.[list];
  if (!key) return [];
  const keys = draft && key === "tools" ? [key, "can"] : [key];
  const separators = kind === "agent" && !draft ? ",\n" : ", \n";
  return fieldBlocksOf(checked).flatMap((block) =>
    keys.flatMap((each) => entriesAt(document, [...block, each], separators)),
  );
}

/** Translates an entry to the tool's own names. Only the source has neutral names, such as `shell(git *)`. */
export function inToolNames({ draft }: CheckedFile, entry: string): string[] {
  return (draft && parseToolRule(entry)?.map(printToolRule)) || [entry];
}

/** A spec that is limited to other targets may use their tool names instead. */
function usesSourceToolNames({ draft, readers, tool, spec }: CheckedFile): boolean {
  return !draft || !spec?.only || readers.some(({ target }) => target === tool);
}

export function knownTools({ id, capabilities }: Target): string[] {
  return [...Object.keys(capabilities.tools ?? {}), ...(fileSchema(id, "agent").otherTools ?? [])];
}

const unknownTool = fileRule("AGF110", PROMPTS, function* (checked) {
  const known = knownTools(checked.tool);
  for (const { text, at } of usesSourceToolNames(checked)
    ? [...toolEntries(checked, "allowed"), ...toolEntries(checked, "denied")]
    : []) {
    const name = text.split("(", 1)[0] ?? "";
    if (!checked.draft && text.includes("(") && !text.includes(")")) {
      const message = `portability: the parenthesis in \`${truncate(text)}\` is never closed, so it names no tool`;
      yield { at: at(), message, help: "Add `)` after the pattern." };
      continue;
    }
    if (known.includes(name) || name === "*" || mcpToolOf(name) || inToolNames(checked, text)[0] !== text) continue;
    const recased = findIgnoringCase(name, known);
    yield {
      at: at(),
      message: `portability: ${toolName(checked.tool)} has no tool \`${truncate(name)}\` that agf knows of, and skips a name that it does not have`,
      ...suggestion(name, known, "Check the name. An MCP tool is written `mcp__server__tool`."),
      fix: recased ? replacePart(at(), name, recased) : undefined,
    };
  }
});

const allowedAndDenied = fileRule("AGF111", PROMPTS, function* (checked) {
  const allowed = new Map(toolEntries(checked, "allowed").map((entry) => [entry.text, entry]));
  for (const { text, at } of toolEntries(checked, "denied")) {
    const grant = allowed.get(text);
    if (!grant) continue;
    const related = [{ at: grant.at(), note: "allowed here" }];
    yield {
      at: at(),
      message: `\`${truncate(text)}\` is both allowed and denied`,
      related,
      help: "Remove it from one of the two lists.",
    };
  }
});

const unknownModel = fileRule("AGF112", PROMPTS, function* (checked, { config }) {
  const { document, schema, tool, draft, readers } = checked;
  const own = tool.capabilities.models?.own;
  if (!schema.models || !own) return;
  const isElsewhere = (model: string): boolean =>
    lookUp(config.models, model) !== undefined ||
    readers.some(({ target }) => target !== tool && target.capabilities.models?.own?.test(model));
  const paths = fieldBlocksOf(checked).map(
    (block): KeyPath => [
      ...block,
      "model",
      ...(draft && isFields(valueAt(document.data, [...block, "model"])) ? [tool.id] : []),
    ],
  );
  for (const path of paths) {
    const model = textField(document, ...path)?.trim();
    const isShared = draft && path.length === 1;
    if (!model || own.test(model) || model.startsWith("arn:")) continue;
    if (isShared && (isElsewhere(model) || !readers.some(({ target }) => target === tool))) continue;
    yield {
      at: document.locate(path),
      message: `portability: \`${truncate(model)}\` is not a known model of ${toolName(tool)}`,
      ...suggestion(model, schema.models.examples, `Write ${codeList(schema.models.examples)}, or a full model id.`),
    };
  }
});

const namesInProject = memoize(({ subjects, natives }: Project) => {
  const entries = [...natives, ...subjects].map(({ kind, name }) => `${kind}/${posix.basename(name)}`);
  return new Set([...entries, ...subjects.map((checked) => `${checked.kind}/${nameOf(checked)}`)]);
});

const unknownReference = fileRule("AGF113", PROMPTS, function* ({ document, schema, kind }, project) {
  if (!schema.toolLists) return;
  const [key, kinds, noun] =
    kind === "agent" ? ["skills", ["skill", "command"], "skill"] : ["agent", ["agent"], "subagent"];
  for (const { text, at } of entriesAt(document, [key])) {
    const exists = kinds.some((each) => namesInProject(project).has(`${each}/${text}`));
    if (exists || text.includes(":") || schema.builtInAgents?.includes(text)) continue;
    yield {
      at: at(),
      message: `portability: this project has no ${noun} \`${truncate(text)}\`, though a user may have one installed`,
      help: `Correct the name, or add the ${noun} to the project.`,
    };
  }
});

const foreignPlaceholder = fileRule("AGF140", ["command"], function* ({ document, schema, tool }) {
  const [prose, own] = [proseOf(document), schema.placeholder];
  if (!own || prose.text.includes(own)) return;
  for (const other of TARGETS.flatMap(({ id }) => fileSchema(id, "command").placeholder ?? [])) {
    const uses = [...prose.find(new RegExp(other.replace(/\W/g, "\\$&"), "g"), "prose", "span")];
    const spans = uses.map(({ index }) => prose.span(index, other.length));
    if (!spans[0]) continue;
    // A use in a code block, or with an index, cannot be converted safely. The fix converts all uses or none.
    const isEveryUse = prose.text.split(other).length - 1 === uses.length && !prose.text.includes(`${other}[`);
    yield {
      at: spans[0],
      message: `portability: \`${other}\` is another tool's placeholder, which ${toolName(tool)} passes on as plain text`,
      help: `Write \`${own}\`.`,
      fix: prose.isVerbatim && isEveryUse ? combineFixes(...spans.map((at) => replace(at, own))) : undefined,
    };
  }
});

/** Text on the same line that shows a `$1` to be part of a program, a query or a price. */
const OWN_DOLLAR = {
  before:
    /\b(?:g?awk|sed|perl)\b[^']*'[^']*$|\b(?:WHERE|VALUES|LIMIT)\b|\.replace(?:All)?\(|\b(?:local \w+=|dirname |basename )"?$|\b(?:costs?|price[ds]?|pay|budget|under|about)\b[^.$]{0,12}$/,
  after: /^\$\d(?:\/(?:mo|month|year|day|hour|user|1?[MK])\b| (?:per|each|a (?:month|year|day))\b)/,
};

const accidentalPlaceholder = fileRule("AGF141", ["skill", "command"], function* (checked) {
  const { document, schema, tool } = checked;
  if (!schema.positionalArguments) return;
  const prose = proseOf(document);
  const spans = [...prose.text.matchAll(POSITIONAL_ARGUMENT)].flatMap(({ 0: written, 1: digit, index }) => {
    const { before, after } = lineAround(prose.text, index);
    const isOwn = digit && (OWN_DOLLAR.before.test(before) || OWN_DOLLAR.after.test(after));
    return isOwn ? prose.span(index, written.length) : [];
  });
  if (!spans[0]) return;
  const written = prose.isVerbatim ? textAt(spans[0]) : "$1";
  yield {
    at: spans[0],
    message: `${toolName(tool)} treats \`${written}\` as a placeholder, and replaces it when there are that many arguments${spans.length > 1 ? ` (${spans.length} places)` : ""}`,
    help: `Write \`\\${written}\`, or move the code into a script.`,
    fix: prose.isVerbatim ? { edits: spans.map((at) => ({ at, text: `\\${textAt(at)}` })) } : undefined,
  };
});

export const PROMPT_RULES = [
  duplicateName,
  longDescription,
  emptyBody,
  vagueName,
  unknownTool,
  allowedAndDenied,
  unknownModel,
  unknownReference,
  foreignPlaceholder,
  accidentalPlaceholder,
];
