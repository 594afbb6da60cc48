/** Lint rules for what each tool loads: broken imports, too much text at the start, and text that is loaded twice. */

import { posix } from "node:path";
import { toolSchema } from "../../../../capabilities/schemas.ts";
import type { Cap } from "../../../../capabilities/types.ts";
import { TARGETS } from "../../../../targets/index.ts";
import type { Target } from "../../../emit/target.ts";
import type { Contributor, FileOutput, Output } from "../../../ir/output.ts";
import {
  expandsImports,
  isFoundFromRoot,
  keepsBothCopies,
  mergesIdenticalFiles,
  replacementOf,
  whyRead,
} from "../../../read/discovery.ts";
import { importDepthOf, walkImports } from "../../../read/imports.ts";
import { filesSharingCap, sizeUnder } from "../../../read/loads.ts";
import { NativeProject } from "../../../read/project.ts";
import { isProseFile, looksLikeAFile } from "../../../source/imports.ts";
import { groupBy, valueAt } from "../../../syntax/data.ts";
import type { Document } from "../../../syntax/document.ts";
import { findFrontmatter } from "../../../syntax/frontmatter.ts";
import { type Span, wholeFile } from "../../../syntax/text.ts";
import { listWords } from "../../../syntax/words.ts";
import {
  type CheckedFile,
  checkedFilesByPath,
  memoize,
  memoizePerFile,
  type Project,
  toolName,
} from "../../project.ts";
import { asFlag, nameOf, textField, truncate } from "../../queries/fields.ts";
import { handlersOf } from "../../queries/hooks.ts";
import { exists, leavesProject, wouldBeIgnored } from "../../queries/paths.ts";
import { fileRule, INSTRUCTIONS, isRootText, type Problem, projectRule, TEXTS } from "../../rule.ts";
import { linesOf } from "./conflicts.ts";
import { isAlwaysOn, isAlwaysOnFor } from "./globs.ts";

/** The tools in use that read a native file and follow its imports. */
export function importersOf({ native, readers }: CheckedFile): Target[] {
  return readers.flatMap(({ target, inUse }) => (native && inUse && expandsImports(target, native) ? target : []));
}

/** The result of following a file's imports, for the one of those tools that follows them least deep. */
export const importsOfFile = memoizePerFile((checked, { tree }) => {
  const [importer] = importersOf(checked).sort((a, b) => importDepthOf(a) - importDepthOf(b));
  const none = { files: [], missing: [], dropped: [] };
  return {
    ...(importer ? walkImports(tree, importer, checked.document) : none),
    tool: toolName(importer ?? checked.tool),
  };
});

/** The loader checks the imports of the source. */
const brokenImport = fileRule("AGF307", INSTRUCTIONS, function* (checked, project) {
  const { missing, tool } = importsOfFile(checked, project);
  for (const { at, written, path } of missing) {
    if (
      !isProseFile(at.file.path) ||
      !looksLikeAFile(written) ||
      leavesProject(path) ||
      exists(project, path) ||
      wouldBeIgnored(project, path)
    )
      continue;
    yield {
      at,
      message: `the imported file \`${truncate(path)}\` does not exist, and ${tool} goes on without it`,
      help: "Correct the path, which starts at this file's folder; or put the word in backticks if it is not an import.",
    };
  }
});

const cycleOrDepth = fileRule("AGF308", INSTRUCTIONS, function* (checked, project) {
  const { dropped, tool } = importsOfFile(checked, project);
  for (const { at, chain, isCycle } of dropped) {
    const what = isCycle ? "form a cycle" : `go deeper than the ${chain.length - 2} hops that ${tool} follows`;
    yield {
      at,
      message: `imports ${what}: ${chain.join(" -> ")}`,
      help: isCycle ? "Remove this import." : `Import the file from \`${checked.path}\` directly.`,
    };
  }
});

const DEFAULT_WORD_BUDGET = 2000;

/** A file that a tool loads, written by hand or generated; `at` is where its text is edited. */
interface LoadedFile {
  path: string;
  body: string;
  text: string;
  at(): Span;
  checked?: CheckedFile;
}

/** Several tools load one text. */
const wordCounts = memoize((_project: Project) => new Map<string, number>());

function wordCount(project: Project, text: string): number {
  const known = wordCounts(project);
  const count = known.get(text) ?? text.match(/\S+/g)?.length ?? 0;
  known.set(text, count);
  return count;
}

const rootOutputs = memoize((outputs: readonly Output[]) =>
  outputs.filter(
    (output): output is Omit<FileOutput, "content"> & { content: string } =>
      output.type === "file" && typeof output.content === "string" && isRootText(output),
  ),
);

function generated(
  project: Project,
  { id }: Target,
  wanted: (path: string) => boolean,
  onlyAlways = false,
): LoadedFile[] {
  const subjects = checkedFilesByPath(project);
  const isOnAlways = ({ path }: Contributor): boolean =>
    !subjects.has(path) || isAlwaysOn(subjects.get(path) as CheckedFile);
  return rootOutputs(project.outputs)
    .filter(
      ({ targets, path, from }) => targets.includes(id) && wanted(path) && (!onlyAlways || from.every(isOnAlways)),
    )
    .map(({ path, content: text, from }) => {
      const start = /^---\n.*?\n---\n/s.test(text) ? findFrontmatter({ path, text })?.bodyStart : 0;
      const origin = (): CheckedFile | undefined => from.map((each) => subjects.get(each.path)).find(Boolean);
      return { path, text, body: text.slice(start), at: () => origin()?.document.locate([]) ?? wholeFile(path) };
    });
}

function isInRules({ rules }: Target, path: string): boolean {
  return rules !== undefined && path.startsWith(`${rules.folder}/`);
}

const nativeProjectOf = memoize(({ tree, natives }: Project) => new NativeProject(tree, TARGETS, natives));

function isLoadedBy(project: Project, target: Target, { readers, native }: CheckedFile): boolean {
  if (!readers.some((reader) => reader.target === target)) return false;
  return !native || (isFoundFromRoot(target, native) && !replacementOf(nativeProjectOf(project), target, native));
}

function handWritten(project: Project, target: Target, kind: string): LoadedFile[] {
  return project.subjects
    .filter(
      (checked) =>
        checked.kind === kind && !checked.draft && !checked.native?.example && isLoadedBy(project, target, checked),
    )
    .map((checked) => ({
      path: checked.path,
      body: checked.document.body,
      text: checked.document.file.text,
      at: () => checked.document.locate([]),
      checked,
    }));
}

function loadsAtStart(target: Target, checked: CheckedFile): boolean {
  return target !== checked.tool && checked.owners.includes(target)
    ? isAlwaysOnFor(target, checked)
    : isAlwaysOn(checked);
}

/** The files that a tool gets through the imports of this one. */
export function importedBy({ tree }: Project, target: Target, { native, document }: CheckedFile): Document[] {
  const expands = native && expandsImports(target, native);
  return expands ? walkImports(tree, target, document).files.map((imported) => imported.document) : [];
}

function startUp(project: Project, target: Target): { parts: [string, number][]; at?: () => Span } {
  const { instructions } = target;
  const atStart = (kind: string): LoadedFile[] =>
    handWritten(project, target, kind).filter(({ checked }) => checked && loadsAtStart(target, checked));
  const entries: LoadedFile[] = [
    ...generated(project, target, (path) => path === instructions?.file || path === instructions?.retreat?.file),
    ...atStart("instructions"),
  ];
  const always: LoadedFile[] = [
    ...generated(project, target, (path) => isInRules(target, path), true),
    ...atStart("rule"),
  ];
  const imports = [...entries, ...always].flatMap(({ checked }) =>
    checked ? importedBy(project, target, checked) : [],
  );
  const described = project.subjects.filter(
    (checked) =>
      (checked.kind === "skill" || checked.kind === "agent") &&
      checked.scope === "" &&
      isLoadedBy(project, target, checked) &&
      !asFlag(checked.document.data["disable-model-invocation"]),
  );
  const descriptions = new Map(
    described.map((checked) => [
      `${checked.kind}/${nameOf(checked)}`,
      { body: textField(checked.document, "description") ?? "" },
    ]),
  );
  // Identical files are loaded once, or reported as loaded twice.
  const counted = new Set<string>();
  const sum = (texts: Iterable<{ body: string }>): number =>
    [...texts].reduce((total, text) => total + wordCount(project, text.body), 0);
  const uncounted = <Text extends { body: string }>(texts: Text[]): Text[] =>
    texts.filter(({ body }) => !counted.has(body) && counted.add(body));
  const parts: [string, number][] = [
    ["instructions", sum(uncounted(entries))],
    ["always-on rules", sum(always)],
    ["imported files", sum(uncounted(imports))],
    ["descriptions", sum(descriptions.values())],
  ];
  const [largest] = [...entries, ...always].sort((a, b) => b.body.length - a.body.length);
  return {
    parts: parts.filter(([, count]) => count > 0),
    at: largest?.at ?? (described[0] && (() => described[0]?.document.locate([]) as Span)),
  };
}

function* overWords(project: Project): Generator<Problem> {
  const budget = project.config.lint?.["instructions-words"] || DEFAULT_WORD_BUDGET;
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
      // The default budget is advice. One that the team has set is their own rule.
      certainty: project.config.lint?.["instructions-words"] ? undefined : "LOW",
      message: `${listWords(names)} load${names.length > 1 ? "" : "s"} ${total} words at start-up (${split.join(", ")}), and the budget \`lint.instructions-words\` is ${budget}`,
      help: "Move detail into skills or path-scoped rules, or raise the budget.",
    };
  }
}

/** A cap's limit, as the config, the planned settings or the settings on the disk raise it. */
function limitOf(
  { config, outputs, subjects }: Project,
  { settings }: Target,
  { limit, raisedBy, lintKey }: Cap,
): number {
  if (!raisedBy) return limit;
  const planned = outputs.find(
    (output) => output.type === "entry" && output.path === settings?.file && output.at[0] === raisedBy,
  );
  const raised =
    planned?.type === "entry"
      ? planned.value
      : valueAt(subjects.find(({ path }) => path === settings?.file)?.document.data, [raisedBy]);
  return (lintKey && config.lint?.[lintKey]) || (typeof raised === "number" && raised) || limit;
}

function describeSize({ path, text }: LoadedFile): string {
  const review = text.indexOf("\n## Code Review Rules");
  return `${path} ${Buffer.byteLength(text)}${review < 0 ? "" : `, of which review ${Buffer.byteLength(text.slice(review + 1))}`}`;
}

function* overInstructionCap(project: Project, target: Target, cap: Cap): Generator<Problem> {
  const isInstructions = (path: string): boolean =>
    path === target.instructions?.file ||
    (target.capabilities.kinds.instructions?.nested ?? []).includes(posix.basename(path));
  const loaded = [...generated(project, target, isInstructions), ...handWritten(project, target, "instructions")];
  const files = new Map(loaded.map((file) => [file.path, file]));
  const limit = limitOf(project, target, cap);
  for (const { path, text, at } of files.values()) {
    const chain = filesSharingCap(target, path)
      .flatMap((each) => files.get(each) ?? [])
      .reverse();
    const total = chain.reduce((sum, each) => sum + sizeUnder(cap, each.text), 0);
    // Only the file that passes the limit is reported, and not those below it.
    if (total <= limit || total - sizeUnder(cap, text) > limit) continue;
    const folder = path === target.instructions?.file ? "." : posix.dirname(path);
    const key = cap.lintKey ? ` (\`lint.${cap.lintKey}\`)` : "";
    yield {
      at: at(),
      certainty: "HIGH",
      message: `in ${folder === "." ? "the root" : `\`${folder}\``}, ${toolName(target)} has ${total} ${cap.unit} of instructions (${chain.map(describeSize).join("; ")}), and the limit is ${limit}${key}: ${cap.loss}`,
      help: `Move text into skills${cap.raisedBy ? `, or raise \`${cap.raisedBy}\`` : ""}.`,
    };
  }
}

function* overRuleCap(project: Project, target: Target, cap: Cap): Generator<Problem> {
  const planned = generated(project, target, (path) => isInRules(target, path));
  for (const { text, at } of [...planned, ...handWritten(project, target, "rule")]) {
    const size = sizeUnder(cap, text);
    if (size <= cap.limit) continue;
    const message = `this rule has ${size} ${cap.unit}, and ${toolName(target)} takes ${cap.limit}: ${cap.loss}`;
    yield { at: at(), certainty: "HIGH", message, help: "Split it into several rules." };
  }
}

const sessionBudget = projectRule("LINT011", TEXTS, function* (project) {
  yield* overWords(project);
  for (const target of project.tools) {
    const { instructions, rule } = target.capabilities.kinds;
    if (instructions?.caps?.file) yield* overInstructionCap(project, target, instructions.caps.file);
    if (rule?.caps?.file) yield* overRuleCap(project, target, rule.caps.file);
  }
});

function twice(target: Target, at: Span, other: Span, what: string, help: string): Problem {
  return {
    at,
    message: `${toolName(target)} ${what} twice: here, and from ${other.file.path}`,
    related: [{ at: other, note: "the other copy" }],
    help,
  };
}

/** Whether most of the shorter text's lines are in the other. */
function overlap(a: CheckedFile, b: CheckedFile): boolean {
  const [first, second] = [a, b].map(({ document }) => new Set(linesOf(document).map(({ key }) => key))) as [
    Set<string>,
    Set<string>,
  ];
  const shared = [...first].filter((key) => second.has(key)).length;
  return a.document.body.trim() === b.document.body.trim()
    ? a.document.body.trim() !== ""
    : shared >= 3 && shared * 2 > Math.min(first.size, second.size);
}

function* doubledTexts(project: Project, target: Target, loaded: CheckedFile[]): Generator<Problem> {
  const { reads = [] } = target.capabilities.kinds.instructions ?? {};
  const groupKey = ({ kind, scope, name }: CheckedFile): string => (kind === "rule" ? `${scope}\n${name}` : scope);
  for (const group of groupBy(
    loaded.filter(({ kind, native }) => INSTRUCTIONS.includes(kind) && !native?.personal),
    groupKey,
  ).values()) {
    for (const [index, checked] of group.entries()) {
      const { kind, scope, document } = checked;
      const merges = kind === "instructions" && mergesIdenticalFiles(target, scope);
      const earlier = group.slice(0, index);
      if (merges && earlier.some((other) => other.document.file.text === document.file.text)) continue;
      const copy = earlier.find((other) => overlap(other, checked));
      const paths = kind === "instructions" ? importedBy(project, target, checked).map(({ file }) => file.path) : [];
      // A tool that reads only its own files notices that it has the imported one already.
      const loadsAgain = ({ native }: CheckedFile): boolean =>
        reads.length > 0 ||
        (native !== undefined && whyRead(nativeProjectOf(project), target, native) === "configured");
      const imported = group.find((other) => paths.includes(other.path) && loadsAgain(other));
      if (imported) {
        yield twice(
          target,
          document.locate([]),
          imported.document.locate([]),
          "loads the imported text",
          "Replace the import with a symbolic link, or with an identical copy.",
        );
      } else if (copy) {
        const help = merges
          ? "Make the two files identical, byte for byte; it then loads one."
          : "Keep one copy, or run `agf adopt` to manage both.";
        const cause = [kind, scope, checked.place, copy.place].join("\n");
        yield { ...twice(target, document.locate([]), copy.document.locate([]), "loads this text", help), cause };
      }
    }
  }
}

const deliveredTwice = projectRule("AGF207", "native", function* (project) {
  for (const target of project.tools) {
    // Skills and hooks in a package count too, since a tool that is started there loads them.
    const loaded = project.subjects.filter(
      ({ draft, readers, native }) => !draft && !native?.example && readers.some((reader) => reader.target === target),
    );
    yield* doubledTexts(
      project,
      target,
      loaded.filter((checked) => isLoadedBy(project, target, checked)),
    );
    const skills = loaded.filter(({ kind, native }) => kind === "skill" && native && keepsBothCopies(target, native));
    for (const [first, ...others] of groupBy(skills, (skill) => `${skill.scope}\n${nameOf(skill)}`).values()) {
      const second = others.find(({ place }) => place !== first?.place);
      if (first && second)
        yield {
          ...twice(
            target,
            second.document.locate(["name"]),
            first.document.locate(["name"]),
            "lists this skill",
            "Keep it in one folder.",
          ),
          cause: [target.id, first.scope, first.place, second.place].join("\n"),
        };
    }
    const runs = loaded.filter(
      ({ kind }) =>
        kind === "hook" &&
        target.capabilities.kinds.hook?.alsoRuns &&
        !toolSchema(target.id).files.hook?.mergesCommands,
    );
    const commands = runs.flatMap((checked) =>
      handlersOf(checked, project).flatMap(({ commands: [command], known, event }) =>
        command ? [{ checked, command, key: `${checked.scope}\n${known[0]?.claude ?? event}\n${command.text}` }] : [],
      ),
    );
    for (const [first, ...others] of groupBy(commands, ({ key }) => key).values()) {
      const second = others.find(({ checked }) => checked.tool !== first?.checked.tool);
      if (!first || !second) continue;
      const [at, other] = [second, first].map(({ checked, command }) => checked.document.locate(command.path)) as [
        Span,
        Span,
      ];
      yield twice(target, at, other, "runs this hook", "Keep it in one file, or run `agf adopt` to manage both.");
    }
  }
});

export const LOADING_RULES = [brokenImport, cycleOrDepth, sessionBudget, deliveredTwice];
