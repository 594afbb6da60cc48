/** The audit of the root `AGENTS.md`. Each criterion looks only at that file and at the files that it names. */

import { posix } from "node:path";
import { toString as plainText } from "mdast-util-to-string";
import { COMMON_INSTRUCTIONS_FILE } from "../../../capabilities/dialect.ts";
import { type Code, type Diagnostic, error, warning } from "../../ir/diagnostic.ts";
import { textOf } from "../../read/tree.ts";
import { unique } from "../../syntax/data.ts";
import type { Document } from "../../syntax/document.ts";
import { plainDocument } from "../../syntax/frontmatter.ts";
import { positionAt, wholeFile } from "../../syntax/text.ts";
import { listWords } from "../../syntax/words.ts";
import { entryOf } from "../catalog.ts";
import { masked } from "../mask.ts";
import { memoize, type Project } from "../project.ts";
import { leavesProject, readIfText } from "../queries/paths.ts";
import { proseOf, wordsOf } from "../queries/prose.ts";
import { nonPortablePaths, referencesOf, unresolved } from "../rules/instructions/references.ts";
import { tooLong } from "../rules/instructions/wording.ts";
import { unreadable } from "../rules/placement.ts";

interface AuditInput {
  project: Project;
  main: Document;
  /** The existing text files that it names by an explicit relative path. */
  named: Document[];
}

interface Assessment {
  status: "fulfilled" | "not-fulfilled" | "not-applicable";
  reason: string;
  /** Project paths, some with a line. */
  evidence: string[];
}

function assessment(holds: boolean, reason: string, evidence: string[]): Assessment {
  return { status: holds ? "fulfilled" : "not-fulfilled", reason, evidence };
}

interface Block {
  type: "heading" | "paragraph" | "item" | "code";
  text: string;
  depth: number;
}

/** A link counts as its text, and a badge as nothing. */
function shown(text: string): string {
  return text.replace(/!\[[^[\]]*\]\([^()]*\)/g, "").replace(/\[([^[\]]*)\]\([^()]*\)/g, "$1");
}

/** The blocks from `offset` on. Each is parsed only when it is asked for. */
function* markdownBlocks(document: Document, offset = 0): Generator<Block> {
  const prose = proseOf(document);
  let itemEnd = 0;
  for (const [node, [start, end]] of prose.nodes(offset)) {
    if (node.type === "listItem") itemEnd = Math.max(itemEnd, end);
    if (node.type !== "heading" && node.type !== "paragraph" && node.type !== "code") continue;
    if (end <= offset || prose.zoneAt(start) === "comment") continue;
    const type = node.type === "paragraph" && start < itemEnd ? "item" : node.type;
    yield { type, text: shown(plainText(node)), depth: node.type === "heading" ? node.depth : 0 };
  }
}

/** Where the first heading that matches starts, if there is one. */
function headingAt(document: Document, title: RegExp): number | undefined {
  const prose = proseOf(document);
  for (const { 0: line, index } of prose.text.matchAll(/^ {0,3}#{1,6}[ \t].*|^\w.*(?=\n(?:=+|-+) *$)/gm))
    if (title.test(line) && !prose.isHidden(index)) return index;
  return undefined;
}

/** The blocks under the heading at `offset`. */
function* section(document: Document, offset: number): Generator<Block> {
  let level: number | undefined;
  for (const block of markdownBlocks(document, offset)) {
    if (level === undefined) level = block.depth;
    else if (block.type === "heading" && block.depth <= level) return;
    else yield block;
  }
}

/** Whether at least `count` items pass the test. It stops early, so that later blocks are not parsed. */
function hasAtLeast<Item>(count: number, items: Iterable<Item>, test: (item: Item) => boolean): boolean {
  let found = 0;
  for (const item of items) if (test(item) && ++found === count) return true;
  return false;
}

const pathOf = ({ file }: Document): string => file.path;

function portablePaths({ main }: AuditInput): Assessment {
  const places = [...nonPortablePaths(main, [""])].map(
    ({ at }) => `${at.file.path}:${positionAt(at.file, at.start).line}`,
  );
  if (places.length === 0)
    return assessment(true, "no path is absolute, leaves the project or has backslashes", [pathOf(main)]);
  return assessment(false, "some paths are absolute, leave the project or have backslashes", unique(places));
}

const NO_DESCRIPTION =
  /^(?:todo|tbd|\[.*\]$|this (?:file|document) (?:provides|contains|gives)|(?:instructions|guidance|guidelines) for (?:ai|coding))/i;

const OPENING = /\b(?:overview|about|introduction|description|summary|purpose|what)\b|^project$/i;
const MIN_WORDS = 8;

/** The words of the paragraphs that stand before the first section, or in one that introduces the project. */
function* openingWords(document: Document): Generator<string> {
  let [blocks, sections] = [0, 0];
  for (const { type, text, depth } of markdownBlocks(document)) {
    const isTitle = blocks++ === 0 && depth === 1;
    if (type === "heading" && !isTitle && (sections++ > 0 || !OPENING.test(text))) return;
    if (type === "paragraph" && !NO_DESCRIPTION.test(text.trim())) yield* wordsOf(text);
  }
}

function description({ main }: AuditInput): Assessment {
  const holds = hasAtLeast(MIN_WORDS, openingWords(main), () => true);
  return assessment(
    holds,
    holds ? "it opens with a description of the project" : "it does not open by saying what the project does",
    [pathOf(main)],
  );
}

const DOCUMENT_SET =
  /^((?:[^/.][^/]*\/){0,2}(?:specs?|specifications?|design|design-docs|adrs?|decisions|rfcs?|test-?plans?))\/[^/]+\.md$/i;

function structure({ main, named, project }: AuditInput): Assessment {
  const heading = headingAt(
    main,
    /\b(?:structure|layout)\b|\b(?:repo(?:sitory)?|project|code(?:base)?) (?:map|organi[sz]ation)\b/i,
  );
  if (heading === undefined) return assessment(false, "there is no section on the project's structure", [pathOf(main)]);
  const explains = (line: string): boolean =>
    wordsOf(line.slice(0, 500).replace(/\S*[/.]\w*\S*(?<![a-z]{2}\.)/g, "")).length >= 2;
  if (!hasAtLeast(1, section(main, heading), ({ text }) => text.split("\n").some(explains)))
    return assessment(false, "the structure section only lists folders, and does not say what they hold", [
      pathOf(main),
    ]);
  const sets = unique(project.tree.paths.flatMap((path) => DOCUMENT_SET.exec(path)?.[1] ?? []));
  const unnamed = sets.filter((folder) => !named.some(({ file }) => file.path.startsWith(`${folder}/`)));
  if (unnamed.length > 0)
    return assessment(
      false,
      `no index or entry document is named for ${listWords(unnamed.map((folder) => `${folder}/`))}`,
      unnamed,
    );
  return assessment(true, "a section explains the structure", [pathOf(main), ...sets]);
}

const INSTRUCTING_ITEM = /^[ \t]*(?:[-*+]|\d+[.)]) .*?\b(?:must|always|never|do not|don't|use|run)\b/gim;

function workingRules({ main, named }: AuditInput): Assessment {
  const holders = [main, ...named].filter(
    (document) =>
      headingAt(document, /\b(?:rules|conventions?|guidelines|workflows?)\b/i) !== undefined ||
      hasAtLeast(3, document.body.matchAll(INSTRUCTING_ITEM), ({ index }) => !proseOf(document).isHidden(index)),
  );
  if (holders.length === 0)
    return assessment(false, "neither it nor a file that it names has rules, conventions or a workflow", [
      pathOf(main),
    ]);
  return assessment(true, "working rules are stated", holders.map(pathOf));
}

function designReference({ main, named }: AuditInput): Assessment {
  if (!/(?<![\w.-])DESIGN\.md\b/.test(main.body))
    return assessment(false, "it does not refer to a DESIGN.md", [pathOf(main)]);
  return assessment(true, "it refers to a DESIGN.md", [
    pathOf(main),
    ...named.map(pathOf).filter((path) => posix.basename(path) === "DESIGN.md"),
  ]);
}

const MANIFEST =
  /(?:^|\/)(?:package\.json|pyproject\.toml|requirements[\w-]*\.txt|go\.mod|Cargo\.toml|Gemfile|composer\.json|pom\.xml|build\.gradle(?:\.kts)?|[^/]+\.csproj)$/;
const SQL_PACKAGE =
  /"(?:pg|postgres|mysql2?|sqlite3|better-sqlite3|knex|sequelize|typeorm|drizzle-orm|kysely)"|\b(?:sqlalchemy|psycopg2?|asyncpg|sqlmodel|gorm\.io|pgx|lib\/pq|sqlx|diesel|rusqlite|activerecord|doctrine\/(?:orm|dbal)|hibernate|data-jpa|EntityFrameworkCore|Npgsql)\b/i;
const WEB_SERVER =
  /"(express|fastify|koa|hono|next)"|\b(django|flask|fastapi|gin-gonic|actix|axum|rails|laravel|spring)\b/i;

const manifestsOf = memoize(({ tree }: Project) =>
  tree.files
    .filter((path) => MANIFEST.test(path) && !/(?:^|\/)\./.test(path))
    .sort()
    .flatMap((path) => readIfText(tree, path) ?? []),
);

function schemaReference({ main, named, project }: AuditInput): Assessment {
  const { tree } = project;
  const isRelational = (path: string): boolean =>
    /(?:^|\/)(?:migrations?|migrate)\/.*\.sql$/.test(path) ||
    (path.endsWith(".prisma") && !readIfText(tree, path)?.text.includes('"mongodb"'));
  const signs = [
    ...tree.files.filter(isRelational).sort(),
    ...manifestsOf(project).flatMap(({ path, text }) => (SQL_PACKAGE.test(text) ? path : [])),
  ];
  if (signs.length === 0)
    return {
      status: "not-applicable",
      reason: "nothing shows that the project uses a relational database",
      evidence: [],
    };
  const holders = named.filter(
    ({ body, file }) =>
      /\.prisma$/.test(file.path) ||
      (/\btables?\b/i.test(body) && /\b(?:index(?:es)?|indices|columns?|views?)\b/i.test(body)),
  );
  if (holders.length > 0) return assessment(true, "a file that it names documents the database", holders.map(pathOf));
  return assessment(
    false,
    "the project uses a relational database, and no named file documents its tables, indexes and views",
    [pathOf(main), ...signs.slice(0, 3)],
  );
}

const STACK: Record<string, RegExp> = {
  language:
    /\b(?:TypeScript|JavaScript|Python|Rust|Go|Golang|Java|Kotlin|Swift|Ruby|PHP|Scala|Elixir|Dart|Haskell|Clojure|Zig|Bash|Node\.js)\b|\bC(?:#|\+\+|\d\d\b)|[Ll]anguages?\W{1,6}\w/,
  "build system":
    /\b(?:npm|pnpm|yarn|bun|vite|webpack|esbuild|tsc|cargo|gradlew?|maven|mvn|cmake|makefile|bazel|poetry|uv|pip|hatch|composer|bundler|dotnet|msbuild|mix|sbt|go (?:build|mod(?:ules)?))\b|`make\b|\bbuild(?: system| tool)?\*{0,2}:/i,
  "test framework":
    /\b(?:jest|vitest|mocha|playwright|cypress|pytest|unittest|junit|kotest|rspec|minitest|phpunit|[xn]unit|exunit|xctest|(?:go|cargo|bun|deno) test|node:test|bats)\b|\btest(?:s|ing| framework)?\*{0,2}:/i,
};

function techStack({ main, named, project }: AuditInput): Assessment {
  const documents = [main, ...named.filter(({ file }) => /stack|architecture|design/i.test(file.path))];
  const text = documents.map(({ body }) => body).join("\n");
  const server = manifestsOf(project)
    .map(({ text }) => WEB_SERVER.exec(text))
    .find(Boolean);
  const name = (server?.[1] ?? server?.[2])?.replace("-gonic", "");
  const missing = Object.keys(STACK).filter((part) => !STACK[part]?.test(text));
  if (name && !text.toLowerCase().includes(name.toLowerCase())) missing.push(`web server (${name})`);
  if (missing.length > 0) return assessment(false, `not stated: the ${listWords(missing)}`, documents.map(pathOf));
  const versions = /[A-Za-z+#] v?\d+(?:\.\d+|\+|\b)/.test(text) ? "" : ", though no versions are";
  return assessment(true, `the language, build system and test framework are stated${versions}`, documents.map(pathOf));
}

function length({ main }: AuditInput): Assessment {
  const [problem] = tooLong(main);
  return assessment(!problem, problem?.message ?? "it has under 250 lines", [pathOf(main)]);
}

const CRITERIA: [Code, (input: AuditInput) => Assessment][] = [
  ["AGF310", portablePaths],
  ["AGF321", description],
  ["AGF322", structure],
  ["AGF323", workingRules],
  ["AGF324", designReference],
  ["AGF325", schemaReference],
  ["AGF326", techStack],
  ["AGF402", length],
];

const MAX_FIXES = 5;

export interface AgentsMdAudit {
  root: string;
  file: string;
  /** Why the audit stopped, if it did. */
  failure?: Diagnostic;
  /** The files that were read. */
  read: string[];
  criteria: (Assessment & { code: Code; name: string })[];
  warnings: Diagnostic[];
  fixes: string[];
}

export function auditAgentsMd(project: Project): AgentsMdAudit {
  const { tree } = project;
  const report = { root: tree.root, file: COMMON_INSTRUCTIONS_FILE, read: [], criteria: [], warnings: [], fixes: [] };
  if (!tree.has(COMMON_INSTRUCTIONS_FILE)) {
    const { remedy } = entryOf("AGF320");
    return {
      ...report,
      failure: error(
        "AGF320",
        wholeFile(COMMON_INSTRUCTIONS_FILE),
        `there is no \`${COMMON_INSTRUCTIONS_FILE}\` at the project's root`,
        remedy,
      ),
      fixes: [remedy],
    };
  }
  const main = plainDocument(textOf(tree, COMMON_INSTRUCTIONS_FILE));
  const linked = referencesOf(main, "").flatMap(({ paths, isThere }) => (isThere() ? paths : []));
  const written =
    main.body.match(/(?<![\w/.:-])(?:\.\/)?[\w.-]{1,100}(?:\/[\w.-]{1,100}){0,10}\.(?:md|sql|prisma)\b/g) ?? [];
  const paths = unique([...linked, ...written.map((path) => posix.normalize(path))]).filter(
    (path) => path !== COMMON_INSTRUCTIONS_FILE,
  );
  const named = paths.flatMap((path) => readIfText(tree, path) ?? []).map(plainDocument);
  const criteria = CRITERIA.map(([code, judge]) => ({
    code,
    name: entryOf(code).name,
    ...judge({ project, main, named }),
  }));
  const unread = paths
    .filter((path) => !leavesProject(path) && tree.has(path))
    .flatMap((path) => [...unreadable(tree, path)]);
  const warnings = [
    ...[...unresolved(main, "", project)].map(({ at, message, help }) => warning("AGF309", at, message, help)),
    ...unread.map(({ at, message, help }) => warning("AGF006", at, message, help)),
  ].map((problem) => masked(problem));
  const fixes = criteria.filter(({ status }) => status === "not-fulfilled").map(({ code }) => entryOf(code).remedy);
  return {
    ...report,
    read: [COMMON_INSTRUCTIONS_FILE, ...named.map(({ file }) => file.path)],
    criteria,
    warnings,
    fixes: fixes.slice(0, MAX_FIXES),
  };
}
