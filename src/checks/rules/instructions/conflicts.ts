/** Instruction files that cover one path, and what they say against each other. */
import { posix } from "node:path";
import { COMMON_DIALECT } from "../../../../capabilities/schemas/index.ts";
import { targetsNamed } from "../../../../targets/index.ts";
import { groupBy } from "../../../syntax/data.ts";
import type { Document } from "../../../syntax/document.ts";
import type { Span } from "../../../syntax/text.ts";
import { INSTRUCTIONS, projectRule } from "../../rule.ts";
import { once, type Project, type Subject } from "../../subject.ts";
import { foldersUp } from "../../views/paths.ts";
import { lineAround, proseOf } from "../../views/prose.ts";
import { instructionFiles } from "./duplicates.ts";
import { globsOf } from "./globs.ts";

/** One thing that a file prescribes: `install` by `pnpm`, or the tool `Bash` as `granted`. */
interface Stance {
  topic: string;
  choice: string;
  at: Span;
}

const MANAGER =
  /\b(npm|pnpm|yarn|bun) (?:run )?(install|i|ci|add|build|test)(?![\w:-])|\b(?:[Uu]se|[Ii]nstall(?: dependencies| packages)? with|[Pp]ackage [Mm]anager(?: is|\*{0,2}:\*{0,2})) \*{0,2}`?(npm|pnpm|yarn|bun)\b(?!`? (?:run|install|i|ci|add|build|test|audit|publish|link)\b)/g;
const NEGATED = /\b(?:never|not|no|avoid|instead of|rather than|forbidden|wrong|bad)\b|n't|❌|✗/i;
const LOCKFILES = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"];
const TOOLS = Object.keys(targetsNamed([COMMON_DIALECT])[0]?.capabilities.tools ?? {}).join("|");
const TOOL_STANCE = new RegExp(
  `(?:([Nn]ever use|[Dd]o not use|[Dd]on't use|must not use|[Dd]isallowed[- ]tools:)|([Yy]ou (?:may|can) use|[Aa]lways use|\\b[Aa]llowed[- ]tools:)) (?:the )?((?:\`?(?:${TOOLS})\\b\`?(?:,? (?:and |or )?)?){1,12})(?:tools?)?(.?)`,
  "g",
);

function managerStances(document: Document): Stance[] {
  const prose = proseOf(document);
  return [...prose.text.matchAll(MANAGER)].flatMap(
    ({ 0: words, 1: manager, 2: verb, 3: choice = manager ?? "", index }) => {
      const { before, after } = lineAround(prose.text, index);
      const clause = before.split(/[.;] /).at(-1) ?? "";
      if (NEGATED.test(clause) || /^[^`.;]*\s(?:-g|--global)\b/.test(after)) return [];
      const topics =
        verb === undefined ? ["install", "build", "test"] : [verb === "build" || verb === "test" ? verb : "install"];
      return topics.map((topic) => ({ topic, choice, at: prose.span(index, words.length) }));
    },
  );
}

function toolStances(document: Document): Stance[] {
  const prose = proseOf(document);
  return [...prose.find(TOOL_STANCE, "prose")].flatMap(
    ({ 0: words, 1: forbids, 3: list = "", 4: next = "", index }) => {
      // "Never use Bash to edit files" forbids one use, and not the tool.
      if (forbids && !/^[.!;*]?$/.test(next)) return [];
      const [choice, at] = [forbids ? "forbids" : "grants", prose.span(index, words.length)];
      return (list.match(/[A-Z]\w+/g) ?? []).map((topic) => ({ topic, choice, at }));
    },
  );
}

/** A file that names several choices on one topic lists alternatives, and prescribes none. */
const stancesOf = once((document: Document): Stance[] =>
  [...groupBy([...managerStances(document), ...toolStances(document)], ({ topic }) => topic).values()].flatMap(
    (same) => (same.every(({ choice }) => choice === same[0]?.choice) ? same.slice(0, 1) : []),
  ),
);

/** The deepest folder that holds all that a file applies to. */
function folderOf(subject: Subject): string {
  const { scope, spec, kind } = subject;
  const fixed = (kind === "rule" ? globsOf(subject) : []).map(({ text }) =>
    posix.dirname(text.replace(/[*?[{].*/s, "x")).replace(/^\.?\/|^\.$/, ""),
  );
  const common =
    foldersUp(fixed[0] ?? "").find((folder) => fixed.every((each) => foldersUp(each).includes(folder))) ?? "";
  return (spec?.kind === "rule" && spec.fields.scope) || [scope, common].filter(Boolean).join("/");
}

function statesOverride({ document }: Subject): boolean {
  return /\b(?:overrides?|takes? precedence|supersedes?|unlike the (?:root|rest|parent))\b/i.test(document.body);
}

function hasOwnLockfile({ tree }: Project, inner: string, outer: string): boolean {
  const between = foldersUp(inner).filter((folder) => folder.length > outer.length);
  return between.some((folder) => LOCKFILES.some((name) => tree.has(`${folder}/${name}`)));
}

const conflicting = projectRule("AGF301", INSTRUCTIONS, function* (project) {
  const files = instructionFiles(project)
    .filter(({ document }) => stancesOf(document).length > 0)
    .map((subject) => ({ subject, folder: folderOf(subject) }))
    .sort((a, b) => a.folder.length - b.folder.length);
  const firsts = new Map<string, Stance & { subject: Subject; folder: string }>();
  for (const { subject, folder } of files) {
    const reported = new Set<Subject>();
    for (const stance of stancesOf(subject.document)) {
      const { topic, choice, at } = stance;
      const other = foldersUp(folder)
        .map((above) => firsts.get(`${above}\n${topic}`))
        .find(Boolean);
      if (!firsts.has(`${folder}\n${topic}`)) firsts.set(`${folder}\n${topic}`, { ...stance, subject, folder });
      if (!other || other.choice === choice || reported.has(other.subject)) continue;
      const isTool = /^[A-Z]/.test(topic);
      if (statesOverride(subject) || (other.folder === folder && statesOverride(other.subject))) continue;
      if (!isTool && hasOwnLockfile(project, folder, other.folder)) continue;
      reported.add(other.subject);
      yield {
        at,
        message: isTool
          ? `conflict: this file ${choice} the tool \`${topic}\`, and ${other.subject.path} ${other.choice} it`
          : `conflict: this file says to ${topic} with ${choice}, and ${other.subject.path} with ${other.choice}`,
        related: [{ at: other.at, note: "the other instruction" }],
        help: "Make the two agree, or say here that this file overrides the other.",
      };
    }
  }
});

const nestedLayer = projectRule("AGF313", INSTRUCTIONS, function* (project) {
  const entries = new Map(
    instructionFiles(project).flatMap((subject) =>
      subject.kind === "instructions" ? [[subject.path, subject] as const] : [],
    ),
  );
  for (const subject of entries.values()) {
    const name = posix.basename(subject.path);
    const parents = foldersUp(subject.scope)
      .slice(1)
      .flatMap((folder) => entries.get(posix.join(folder, name)) ?? []);
    const mentionsParent = /\b(?:root|parent|top-level)\b[^.\n]{0,40}\b[A-Z]+\.md|\.\.\/[A-Z]+\.md/.test(
      subject.document.body,
    );
    if (
      parents.length === 0 ||
      mentionsParent ||
      parents.some(({ document, scope }) => document.body.includes(posix.relative(scope, subject.path)))
    )
      continue;
    yield {
      at: subject.document.locate([]),
      message: `this file loads on top of others: ${[...parents.toReversed(), subject].map(({ path }) => path).join(" -> ")}`,
      help: `If that is meant, say here what it adds to the root ${name}.`,
    };
  }
});

export const CONFLICT_RULES = [conflicting, nestedLayer];
