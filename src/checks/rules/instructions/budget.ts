/** How much each tool loads at start-up. */
import { posix } from "node:path";
import type { Target } from "../../../emit/target.ts";
import type { Contributor, FileOutput, Output } from "../../../ir/output.ts";
import { groupBy, valueAt } from "../../../syntax/data.ts";
import { findFrontmatter } from "../../../syntax/frontmatter.ts";
import { type Span, wholeFile } from "../../../syntax/text.ts";
import { listWords } from "../../../syntax/words.ts";
import { isRootText, type Problem, projectRule, TEXTS } from "../../rule.ts";
import { once, type Project, type Subject, subjectsByPath, toolName } from "../../subject.ts";
import { asFlag, nameOf, textField } from "../../views/fields.ts";
import { foldersUp } from "../../views/paths.ts";
import { isAlwaysOn } from "./globs.ts";
import { followImports } from "./imports.ts";

const WORDS = 2000;

/** A file that a tool loads, written by hand or generated; `at` is where its text is edited. */
interface Loaded {
  path: string;
  body: string;
  text: string;
  at(): Span;
  subject?: Subject;
}

/** Several tools load one text. */
const wordCounts = once((_project: Project) => new Map<string, number>());

function wordCount(project: Project, text: string): number {
  const known = wordCounts(project);
  const count = known.get(text) ?? text.match(/\S+/g)?.length ?? 0;
  known.set(text, count);
  return count;
}

const rootOutputs = once((outputs: readonly Output[]) =>
  outputs.filter(
    (output): output is Omit<FileOutput, "content"> & { content: string } =>
      output.type === "file" && typeof output.content === "string" && isRootText(output),
  ),
);

function generated(project: Project, { id }: Target, wanted: (path: string) => boolean, onlyAlways = false): Loaded[] {
  const subjects = subjectsByPath(project);
  const isOnAlways = ({ path }: Contributor): boolean =>
    !subjects.has(path) || isAlwaysOn(subjects.get(path) as Subject);
  return rootOutputs(project.outputs)
    .filter(
      ({ targets, path, from }) => targets.includes(id) && wanted(path) && (!onlyAlways || from.every(isOnAlways)),
    )
    .map(({ path, content: text, from }) => {
      const start = /^---\n.*?\n---\n/s.test(text) ? findFrontmatter({ path, text })?.bodyStart : 0;
      const origin = (): Subject | undefined => from.map((each) => subjects.get(each.path)).find(Boolean);
      return { path, text, body: text.slice(start), at: () => origin()?.document.locate([]) ?? wholeFile(path) };
    });
}

function isInRules({ rules }: Target, path: string): boolean {
  return rules !== undefined && path.startsWith(`${rules.folder}/`);
}

function isReadBy(target: Target, { readers }: Subject): boolean {
  return readers.some((reader) => reader.target === target);
}

function handWritten({ subjects }: Project, target: Target, kind: string): Loaded[] {
  return subjects
    .filter(
      (subject) => subject.kind === kind && !subject.draft && !subject.native?.example && isReadBy(target, subject),
    )
    .map((subject) => ({
      path: subject.path,
      body: subject.document.body,
      text: subject.document.file.text,
      at: () => subject.document.locate([]),
      subject,
    }));
}

function startUp(project: Project, target: Target): { parts: [string, number][]; at?: () => Span } {
  const { instructions, capabilities } = target;
  const atStart = (kind: string): Loaded[] =>
    handWritten(project, target, kind).filter(({ subject }) => subject && isAlwaysOn(subject));
  const entries: Loaded[] = [
    ...generated(project, target, (path) => path === instructions?.file || path === instructions?.retreat?.file),
    ...atStart("instructions"),
  ];
  const always: Loaded[] = [...generated(project, target, (path) => isInRules(target, path), true), ...atStart("rule")];
  const imports = capabilities.kinds.instructions?.imports
    ? entries.flatMap(({ subject }) => (subject ? followImports(subject, project).files : []))
    : [];
  const described = project.subjects.filter(
    (subject) =>
      (subject.kind === "skill" || subject.kind === "agent") &&
      subject.scope === "" &&
      isReadBy(target, subject) &&
      !asFlag(subject.document.data["disable-model-invocation"]),
  );
  const descriptions = new Map(
    described.map((subject) => [
      `${subject.kind}/${nameOf(subject)}`,
      { body: textField(subject.document, "description") ?? "" },
    ]),
  );
  // Identical files are loaded once, or reported as loaded twice.
  const counted = new Set<string>();
  const sum = (texts: Iterable<{ body: string }>): number =>
    [...texts].reduce((total, text) => total + wordCount(project, text.body), 0);
  const fresh = <Text extends { body: string }>(texts: Text[]): Text[] =>
    texts.filter(({ body }) => !counted.has(body) && counted.add(body));
  const parts: [string, number][] = [
    ["instructions", sum(fresh(entries))],
    ["always-on rules", sum(always)],
    ["imported files", sum(fresh(imports))],
    ["descriptions", sum(descriptions.values())],
  ];
  const [largest] = [...entries, ...always].sort((a, b) => b.body.length - a.body.length);
  return {
    parts: parts.filter(([, count]) => count > 0),
    at: largest?.at ?? (described[0] && (() => described[0]?.document.locate([]) as Span)),
  };
}

function* overWords(project: Project): Generator<Problem> {
  const budget = project.config.lint?.["instructions-words"] || WORDS;
  const loads = project.tools.map((target) => ({ target, ...startUp(project, target) }));
  for (const same of groupBy(loads, ({ parts }) => parts.join()).values()) {
    const [{ parts, at }] = same as [(typeof same)[number]];
    const total = parts.reduce((sum, [, count]) => sum + count, 0);
    if (total <= budget || !at) continue;
    const [names, split] = [
      same.map(({ target }) => toolName(target)),
      parts.map(([name, count]) => `${name} ${count}`),
    ];
    yield {
      at: at(),
      message: `${listWords(names)} load${names.length > 1 ? "" : "s"} ${total} words at start-up (${split.join(", ")}), and the budget \`lint.instructions-words\` is ${budget}`,
      help: "Move detail into skills or path-scoped rules, or raise the budget.",
    };
  }
}

function chainLimit({ config, outputs, subjects }: Project, { settings }: Target, key = ""): number | undefined {
  const planned = outputs.find(
    (output) => output.type === "entry" && output.path === settings?.file && output.at[0] === key,
  );
  const raised =
    planned?.type === "entry"
      ? planned.value
      : valueAt(subjects.find(({ path }) => path === settings?.file)?.document.data, [key]);
  return config.lint?.["codex-chain-bytes"] || (typeof raised === "number" ? raised : undefined);
}

function sizeOf({ path, text }: Loaded): string {
  const review = text.indexOf("\n## Code Review Rules");
  return `${path} ${Buffer.byteLength(text)}${review < 0 ? "" : `, of which review ${Buffer.byteLength(text.slice(review + 1))}`}`;
}

function* overBytes(project: Project, target: Target): Generator<Problem> {
  const { instructions, rule } = target.capabilities.kinds;

  const cap = instructions?.caps?.file;
  const isLink = (path: string): boolean =>
    path === target.instructions?.file || (instructions?.nested ?? []).includes(posix.basename(path));
  const files = cap
    ? [
        ...generated(project, target, isLink),
        ...handWritten(project, target, "instructions").filter(({ path }) => isLink(path)),
      ]
    : [];
  const byFolder = new Map(
    files.map((file) => [file.path === target.instructions?.file ? "" : posix.dirname(file.path), file]),
  );
  const limit = (cap?.raisedBy && chainLimit(project, target, cap.raisedBy)) || (cap?.limit ?? 0);
  for (const [folder, file] of byFolder) {
    const chain = foldersUp(folder)
      .flatMap((each) => byFolder.get(each) ?? [])
      .reverse();
    const total = chain.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
    if (total <= limit || total - Buffer.byteLength(file.text) > limit) continue;
    const key = cap?.raisedBy ? " (`lint.codex-chain-bytes`)" : "";
    yield {
      at: file.at(),
      certainty: "HIGH",
      message: `in ${folder ? `\`${folder}\`` : "the root"}, ${toolName(target)} has ${total} bytes of instructions (${chain.map(sizeOf).join("; ")}), and the limit is ${limit}${key}: ${cap?.loss}`,
      help: `Move text into skills${cap?.raisedBy ? `, or raise \`${cap.raisedBy}\`` : ""}.`,
    };
  }
  const ruleCap = rule?.caps?.file;
  const inFolder = ruleCap ? generated(project, target, (path) => isInRules(target, path)) : [];
  for (const { text, at } of ruleCap ? [...inFolder, ...handWritten(project, target, "rule")] : []) {
    const size = ruleCap?.unit === "bytes" ? Buffer.byteLength(text) : text.length;
    if (!ruleCap || size <= ruleCap.limit) continue;
    const message = `this rule has ${size} ${ruleCap.unit}, and ${toolName(target)} takes ${ruleCap.limit}: ${ruleCap.loss}`;
    yield { at: at(), certainty: "HIGH", message, help: "Split it into several rules." };
  }
}

const sessionBudget = projectRule("LINT011", TEXTS, function* (project) {
  yield* overWords(project);
  for (const target of project.tools) yield* overBytes(project, target);
});

export const BUDGET_RULES = [sessionBudget];
