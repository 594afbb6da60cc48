/** `@path` imports in the tools' own files. The loader checks those of the source. */
import { posix } from "node:path";
import { fileSchema } from "../../../../capabilities/schemas/index.ts";
import { has } from "../../../../capabilities/support.ts";
import type { Target } from "../../../emit/target.ts";
import type { Tree } from "../../../read/tree.ts";
import type { Document } from "../../../syntax/document.ts";
import { plainDocument } from "../../../syntax/frontmatter.ts";
import { LIMITS } from "../../../syntax/limits.ts";
import { unescapePath } from "../../../syntax/quoting.ts";
import type { Span } from "../../../syntax/text.ts";
import { fileRule, INSTRUCTIONS } from "../../rule.ts";
import { once, oncePerSubject, type Subject, toolName } from "../../subject.ts";
import { brief } from "../../views/fields.ts";
import { exists, leavesProject, readIfText, wouldBeIgnored } from "../../views/paths.ts";
import { proseOf } from "../../views/prose.ts";

const AT_WORD = /(?<!\S)@((?:\.{1,2}\/)*[\w.](?:\\ |[\w./-]){0,300})(?![\w./-]*[@(])/g;
/** Any other ending is far more often a decorator, a domain or a package, and `@Next.js` is a name. */
const NAMES_A_FILE =
  /^\.\.?\/|\.(?:mdc?|mdx|markdown|txt|rst|jsonc?|ya?ml|toml|xml)$|^(?:[a-z]|.*\/).*\.(?:[cm]?[jt]sx?|py|rs|go|rb|java|sql|css|html)$|\/.*\.(?:sh|pdf|png|csv|prisma|graphql)$|\.MD$/;

interface Import {
  at: Span;
  written: string;
  path: string;
}

const importsOf = once((document: Document): Import[] => {
  const prose = proseOf(document);
  return [...prose.find(AT_WORD, "prose")].map(({ 1: word = "", index }) => {
    const written = word.replace(/(?<=\w)[.-]+$/, "");
    return {
      at: prose.span(index, written.length + 1),
      written,
      path: posix.join(posix.dirname(document.file.path), unescapePath(written)),
    };
  });
});

const importedDocuments = once((_tree: Tree) => new Map<string, Document | undefined>());

function documentAt(tree: Tree, path: string): Document | undefined {
  const known = importedDocuments(tree);
  if (!known.has(path)) {
    const file = readIfText(tree, path);
    known.set(path, file && plainDocument(file));
  }
  return known.get(path);
}

interface Followed {
  /** Each file that is reached, once. */
  files: Document[];
  missing: Import[];
  /** With the chain of files that leads to the import. */
  faults: { at: Span; chain: string[]; isCycle: boolean }[];
}

/** A tool in use whose own file this is, and which expands its imports. */
export function importerOf({ kind, owners, readers }: Subject): Target | undefined {
  const expands = ({ capabilities }: Target): boolean =>
    kind === "rule" ? has(capabilities, "rule.imports") : capabilities.kinds.instructions?.imports !== undefined;
  return readers.find(({ target, inUse }) => inUse && owners.includes(target) && expands(target))?.target;
}

export const followImports = oncePerSubject((subject, { tree }): Followed => {
  const followed: Followed = { files: [], missing: [], faults: [] };
  const depth = fileSchema(subject.tool.id, "instructions").importDepth ?? LIMITS.importDepth;
  // Breadth first, so that a file is reached by its shortest route.
  const queue = [{ document: subject.document, chain: [subject.path] }];
  const seen = new Set([tree.real(subject.path)]);
  for (const { document, chain } of queue) {
    for (const found of /\.(?:mdc?|mdx|markdown|txt)$|(?:^|\/)[^./]+$/i.test(document.file.path)
      ? importsOf(document)
      : []) {
      const next = documentAt(tree, found.path);
      const isCycle = next !== undefined && chain.some((path) => tree.real(path) === tree.real(found.path));
      if (!next) followed.missing.push(found);
      else if (isCycle || (chain.length > depth && !seen.has(tree.real(found.path))))
        followed.faults.push({ at: found.at, chain: [...chain, found.path], isCycle });
      else if (!seen.has(tree.real(found.path))) {
        seen.add(tree.real(found.path));
        followed.files.push(next);
        queue.push({ document: next, chain: [...chain, found.path] });
      }
    }
  }
  return followed;
});

const brokenImport = fileRule("AGF307", INSTRUCTIONS, function* (subject, project) {
  for (const { at, written, path } of importerOf(subject) ? followImports(subject, project).missing : []) {
    if (!NAMES_A_FILE.test(written) || leavesProject(path) || exists(project, path) || wouldBeIgnored(project, path))
      continue;
    yield {
      at,
      message: `the imported file \`${brief(path)}\` does not exist, and ${toolName(importerOf(subject) ?? subject.tool)} goes on without it`,
      help: "Correct the path, which starts at this file's folder; or put the word in backticks if it is no import.",
    };
  }
});

const cycleOrDepth = fileRule("AGF308", INSTRUCTIONS, function* (subject, project) {
  for (const { at, chain, isCycle } of importerOf(subject) ? followImports(subject, project).faults : []) {
    const what = isCycle
      ? "form a cycle"
      : `go deeper than the ${chain.length - 2} hops that ${toolName(importerOf(subject) ?? subject.tool)} follows`;
    yield {
      at,
      message: `imports ${what}: ${chain.join(" -> ")}`,
      help: isCycle ? "Remove this import." : `Import the file from \`${subject.path}\` directly.`,
    };
  }
});

export const IMPORT_RULES = [brokenImport, cycleOrDepth];
