/** Lint rules for skills: their format, their files, and whether the model can choose the right one. */

import { posix } from "node:path";
import type { MetadataFault } from "../../../capabilities/schema-types.ts";
import { AGENT_SKILLS, fileSchema } from "../../../capabilities/schemas.ts";
import { TARGETS } from "../../../targets/index.ts";
import { startsAsBinary } from "../../disk/read.ts";
import { collect } from "../../ir/diagnostic.ts";
import { holds } from "../../read/item.ts";
import { pathsUnder, textOf } from "../../read/tree.ts";
import { printYaml } from "../../syntax/frontmatter.ts";
import { restOfLine, type TextFile } from "../../syntax/text.ts";
import { countOf, listWords } from "../../syntax/words.ts";
import { parseYaml } from "../../syntax/yaml.ts";
import { addKey, insert, setValue, valueSpan } from "../fixes/edits.ts";
import { type CheckedFile, type Project, type Reader, toolName } from "../project.ts";
import { asFlag, codeList, isBlank, kebabCase, nameOf, textField, truncate } from "../queries/fields.ts";
import { readIfText } from "../queries/paths.ts";
import { isEnglish, proseOf, wordsOf } from "../queries/prose.ts";
import { similarPairs } from "../queries/similarity.ts";
import { type Fix, fileRule, projectRule } from "../rule.ts";
import { keysKnownTo } from "./schema.ts";

const { limits } = AGENT_SKILLS;

interface Verdict {
  severity: "error" | "warning";
  /** The tools in use that are known to drop the skill. */
  droppedBy: string[];
}

/** A fault is an error if a tool in use drops the skill, or if none is known to load it. */
function verdictOn({ readers, owners, draft, plugin }: CheckedFile, faults: MetadataFault[]): Verdict {
  // A skill in no tool's folder or plugin can be installed into any tool.
  const used = draft || owners.length > 0 || plugin !== undefined ? readers.filter(({ inUse }) => inUse) : [];
  const judges = used.length > 0 ? used : readers.filter(({ target }) => owners.includes(target));
  const drops = ({ schema }: Reader): boolean => faults.some((fault) => schema.loadsWith?.[fault] === false);
  const isLoaded = judges.some((reader) => reader.schema.loadsWith && !drops(reader));
  const droppedBy = used.filter(drops).map(({ target }) => toolName(target));
  return { severity: isLoaded && droppedBy.length === 0 ? "warning" : "error", droppedBy };
}

function dropClause({ droppedBy }: Verdict): string | undefined {
  return droppedBy.length > 0 ? `${listWords(droppedBy)} drop${droppedBy.length > 1 ? "" : "s"} it` : undefined;
}

function hasFolder({ path }: CheckedFile): boolean {
  return /\/skill\.md$/i.test(path);
}

const invalidSkill = fileRule("AGF101", ["skill"], function* (checked) {
  const { document, name: folder } = checked;
  const name =
    isBlank(document.data.name) || typeof document.data.name === "object" ? undefined : String(document.data.name);
  const isValid = (word: string): boolean => word.length <= limits.name && AGENT_SKILLS.name.test(word);
  const differs = hasFolder(checked) && name !== folder;
  if (name !== undefined && (!isValid(name) || differs)) {
    const faults = [
      ...(isValid(name) ? [] : [`is not 1 to ${limits.name} lower-case letters and digits joined by single hyphens`]),
      ...(differs ? [`differs from its folder \`${folder}\``] : []),
    ];
    const meant = isValid(folder) ? folder : kebabCase(name).slice(0, limits.name);
    const verdict = verdictOn(checked, [name.length > limits.name ? "long-name" : "odd-name"]);
    // The compiler names each copy's folder after `name`, so the folder of a spec reaches no tool.
    const isHarmless = checked.draft !== undefined && isValid(name);
    yield {
      at: valueSpan(document, ["name"]),
      severity: isHarmless ? "warning" : verdict.severity,
      certainty: isHarmless ? "LOW" : undefined,
      message: `the skill's name \`${truncate(name)}\` ${faults.join(", and ")}, ${dropClause(verdict) ? `so ${dropClause(verdict)}` : "which the Agent Skills format forbids"}`,
      help:
        meant === folder
          ? `Write \`name: ${folder}\`, or rename the folder.`
          : `Name both the skill and its folder \`${meant}\`.`,
      fix: meant === folder ? setValue(document, ["name"], meant) : undefined,
    };
  }
  const { length } = textField(document, "compatibility") ?? "";
  if (length > limits.compatibility) {
    const message = `\`compatibility\` has ${length} characters, and the limit is ${limits.compatibility}`;
    yield {
      at: document.locate(["compatibility"], "key"),
      severity: verdictOn(checked, ["long-compatibility"]).severity,
      message,
      help: "Shorten it.",
    };
  }
});

/** Adds `name`, with frontmatter to hold it if there is none. */
export function addName({ document }: CheckedFile, name: string): Fix | undefined {
  if (document.bodyStart > 0 || document.file.path.endsWith(".toml"))
    return addKey(document, [], "name", name, "first");
  return document.body.startsWith("---") ? undefined : insert(document.file, 0, `---\n${printYaml({ name })}---\n\n`);
}

const missingSkillMetadata = fileRule("AGF102", ["skill"], function* (checked) {
  const { document, name, draft } = checked;
  const missing = ["name", "description"].filter((key) => isBlank(document.data[key]));
  if (missing.length === 0) return;
  // The compiler writes the folder's name into every copy.
  const isHarmless = draft !== undefined && !missing.includes("description");
  const faults = missing.flatMap((key): MetadataFault[] =>
    key === "description" ? ["no-description"] : draft ? [] : ["no-name"],
  );
  const verdict = verdictOn(checked, faults);
  const effect =
    dropClause(verdict) ??
    (verdict.severity === "warning"
      ? "other tools would drop it"
      : missing.includes("description")
        ? "tools drop it or cannot tell when to use it"
        : "it breaks the Agent Skills format, and some tools drop it");
  yield {
    at: document.locate(missing.slice(0, 1), "key"),
    severity: isHarmless ? "info" : verdict.severity,
    certainty: isHarmless ? "LOW" : undefined,
    message: `this skill has no ${document.bodyStart === 0 ? "frontmatter" : codeList(missing)}, so ${isHarmless ? "its name is taken from its path" : effect}`,
    help: `Add ${listWords(missing.map((key) => (key === "name" ? `\`name: ${name}\`` : "a `description` of what it does and when to use it")))}.`,
    fix: missing.includes("name") && AGENT_SKILLS.name.test(name) ? addName(checked, name) : undefined,
  };
});

const contextBloat = fileRule("AGF104", ["skill"], function* ({ document: { body, file, bodyStart } }) {
  const [lines, tokens] = [body.trimEnd().split("\n").length, Math.round(body.length / 4)];
  if (lines <= limits.lines && tokens <= limits.tokens) return;
  yield {
    at: restOfLine(file, bodyStart),
    message: `portability: the body has ${lines} lines and an estimated ${tokens} tokens; the Agent Skills format advises at most ${limits.lines} and ${limits.tokens}`,
    help: "Move reference material into files beside this one, and link to them.",
  };
});

/** Of a larger file, only the start is read to find out whether it is binary. */
const LARGE_BYTES = 32_768;

/** The other files in a skill's folder, named relative to it. `text` returns undefined for a binary file. */
export function skillAssets(
  checked: CheckedFile,
  { tree }: Project,
): { name: string; path: string; isLargeBinary(): boolean; text(): TextFile | undefined }[] {
  const folder = posix.dirname(checked.path);
  const paths =
    checked.draft?.assets.map(({ source }) => source) ?? (hasFolder(checked) ? pathsUnder(tree, folder) : []);
  return paths
    .filter((path) => path !== checked.path)
    .map((path) => {
      const isLargeBinary = (): boolean =>
        (tree.listedStats?.(path)?.size ?? 0) > LARGE_BYTES &&
        collect([], () => startsAsBinary(tree.root, path)) === true;
      const text = () => (isLargeBinary() ? undefined : collect([], () => textOf(tree, path)));
      return { name: path.slice(folder.length + 1), path, isLargeBinary, text };
    });
}

const NEEDS_NO_MENTION = /(?:^|\/)(?:\.|__|licen[cs]e|notice|copying|readme|changelog)/i;

const resourceLayout = fileRule("AGF105", ["skill"], function* (checked, project) {
  const prose = proseOf(checked.document);
  const deep = /(?<![\w/.-])(?:\.\/)?(?:references?|scripts|assets)(?:\/[\w.-]{1,80}){2,8}\.\w+/.exec(prose.text);
  if (deep) {
    const message = `\`${deep[0]}\` is more than one folder deep, where models tend to read only part of a file`;
    yield { at: prose.span(deep.index, deep[0].length), message, help: "Keep resources one folder below the skill." };
  }
  const sidecars = TARGETS.map(({ skills }) => skills?.sidecar?.path);
  const files = skillAssets(checked, project);
  const texts = files.length > 0 ? [checked.document.file.text, ...files.map(({ text }) => text()?.text ?? "")] : [];
  const named = new Set(texts.flatMap((text) => text.match(/[\w-]+(?:\.\w+)?\/?/g) ?? []));
  const isNamed = ({ name }: { name: string }): boolean =>
    [posix.basename(name), posix.parse(name).name].some((word) => named.has(word)) ||
    prose.text.includes(`${posix.dirname(name)}/\``);
  const unused = files.filter(
    (file) => !NEEDS_NO_MENTION.test(file.name) && !sidecars.includes(file.name) && !isNamed(file),
  );
  if (!unused[0]) return;
  yield {
    at: checked.document.locate([]),
    message: `nothing in this skill mentions \`${unused[0].name}\`${unused.length > 1 ? ` or ${countOf(unused.length - 1, "other file")}` : ""}, so the model will not open it`,
    help: "Link to it from the skill, or delete it.",
  };
});

const skillPortability = fileRule("AGF106", ["skill"], function* ({ document, readers, owners, draft, tool }) {
  const defines = (target: (typeof TARGETS)[number], key: string): boolean =>
    keysKnownTo(target, "skill", fileSchema(target.id, "skill")).includes(key) ||
    target.capabilities.kinds.skill?.traits?.[key] !== undefined;
  const loaders = readers
    .filter(({ target, inUse }) => draft || inUse || owners.includes(target))
    .map(({ target }) => target);
  const keys = Object.keys(draft || owners.length > 0 ? document.data : {});
  const foreign = keys.filter(
    (key) => !loaders.some((target) => defines(target, key)) && TARGETS.some((target) => defines(target, key)),
  );
  if (foreign[0] && loaders.length > 0) {
    const whose = TARGETS.filter((target) => defines(target, foreign[0] ?? "")).map(toolName);
    yield {
      at: document.locate([foreign[0]], "key"),
      message: `portability: ${codeList(foreign, "and")} ${foreign.length > 1 ? "are keys" : "is a key"} of ${whose[0]}, and no tool that loads this skill reads ${foreign.length > 1 ? "them" : "it"}`,
      help: `Remove ${foreign.length > 1 ? "them" : "it"}, or keep the skill where ${whose[0]} finds it.`,
    };
  }
  const cap = tool.capabilities.kinds.skill?.caps?.description;
  const extra = defines(tool, "when_to_use") ? textField(document, "when_to_use") : undefined;
  const length = (textField(document, "description")?.length ?? 0) + (extra?.length ?? 0);
  if (cap && extra && length > cap.limit) {
    const message = `portability: \`description\` and \`when_to_use\` have ${length} characters, and ${toolName(tool)} lists only ${cap.limit}`;
    yield { at: document.locate(["when_to_use"], "key"), message, help: "Shorten them, and put the main use first." };
  }
});

/** "Run it for ..." says when to use a skill, and "Run checks for ..." what it does. */
const SAYS_WHEN =
  /\bwhen(?:ever)?\b|\btrigger|\b(?:(?:use[ds]?|invoked?|activate[ds]?|consult)\b[^.\n]{0,40}|(?:apply|run|load|call|read) (?:(?:this|it)\b[^.\n]{0,40})?)\b(?:for|if|before|after|during|while|on|at|to|as|in|with|once|proactively)\b|\b(?:before|after) (?:\w+ing|any|each|every)\b|\bif (?:the user|you)\b/i;

function isModelInvoked({ document }: CheckedFile): boolean {
  return asFlag(document.data["disable-model-invocation"]) !== true;
}

/** Some tools keep the switch for a manual skill in a file beside it. */
function isManualBySidecar({ tool, path, draft }: CheckedFile, { tree }: Project): boolean {
  const sidecar = draft ? undefined : tool.skills?.sidecar;
  const file = sidecar && readIfText(tree, posix.join(posix.dirname(path), sidecar.path));
  const data = file && collect([], () => parseYaml(file).data);
  return sidecar !== undefined && data !== undefined && holds(data, sidecar.manual);
}

const noRouting = fileRule("AGF103", ["skill"], function* (checked, project) {
  const { document } = checked;
  const description = textField(document, "description")?.trim();
  if (!description || !isModelInvoked(checked) || !isBlank(document.data.when_to_use)) return;
  if (SAYS_WHEN.test(description) || !isEnglish(description) || isManualBySidecar(checked, project)) return;
  yield {
    at: document.locate(["description"], "key"),
    certainty: "LOW",
    message: `missing guard: the description of \`${truncate(nameOf(checked))}\` never says when to use the skill, so the model may not pick it`,
    help: 'Add a sentence that starts with "Use when".',
  };
});

const sameRouting = projectRule("AGF103", ["skill"], function* ({ subjects }) {
  const skills = subjects.filter((checked) => checked.kind === "skill" && isModelInvoked(checked));
  const words = (skill: CheckedFile): string[] => wordsOf(textField(skill.document, "description") ?? "");
  const compete = (a: CheckedFile, b: CheckedFile): boolean =>
    a.place === b.place && a.scope === b.scope && nameOf(a) !== nameOf(b);
  const reported = new Set<CheckedFile>();
  for (const [first, second] of similarPairs(skills, words, 0.9, compete)) {
    if (reported.has(second)) continue;
    reported.add(second);
    yield {
      at: second.document.locate(["description"], "key"),
      message: `conflict: \`${nameOf(second)}\` and \`${nameOf(first)}\` have nearly the same description, so the model cannot choose between them`,
      related: [{ at: first.document.locate(["description"], "key"), note: "the other one" }],
      help: "Say in each description how the skill differs from the other.",
    };
  }
});

const unreachable = fileRule("AGF107", ["skill", "command"], function* (checked) {
  const { document } = checked;
  if (asFlag(document.data["user-invocable"]) !== false || isModelInvoked(checked)) return;
  yield {
    at: document.locate(["user-invocable"], "key"),
    message: `neither you nor the model can start \`${truncate(nameOf(checked))}\``,
    related: [{ at: document.locate(["disable-model-invocation"], "key"), note: "hidden from the model here" }],
    help: "Remove `user-invocable: false` to keep it as a slash command.",
  };
});

const NAMES_A_TEXT =
  /-(?:notes?|docs|guide|checklist|description|summary|announcement|changelog|text|post|plan|review)s?$/;
const WRITES_TEXT = /\b(?:draft|summari[sz]|describ|explain|proofread|writ)\w*/i;

/** Whether the name, or a description with no command in the body, shows that the skill only writes text. */
function onlyWritesText(checked: CheckedFile, name: string): boolean {
  const { document } = checked;
  const runsSomething = /`|\b(?:run|execute|push|upload|publish|deploy|delete)\b/i.test(document.body);
  return NAMES_A_TEXT.test(name) || (WRITES_TEXT.test(textField(document, "description") ?? "") && !runsSomething);
}

const autoInvoked = fileRule("AGF108", ["skill"], function* (checked) {
  const name = kebabCase(nameOf(checked));
  if (!/^(?:deploy|ship|publish|release|delete|drop)(?:-|$)/.test(name) || onlyWritesText(checked, name)) return;
  if (!isModelInvoked(checked) || asFlag(checked.document.data["user-invocable"]) === false) return;
  yield {
    at: checked.document.locate(["name"]),
    message: `safety policy: \`${truncate(nameOf(checked))}\` seems to have side effects, and the model can start it without a request from you`,
    help: "Add `disable-model-invocation: true`, so that only you can start it.",
    fix: addKey(checked.document, [], "disable-model-invocation", true, "last"),
  };
});

export const SKILL_RULES = [
  invalidSkill,
  missingSkillMetadata,
  contextBloat,
  resourceLayout,
  skillPortability,
  noRouting,
  sameRouting,
  unreachable,
  autoInvoked,
];
