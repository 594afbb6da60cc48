/** The Markdown files of another compiler's source. */
import { posix } from "node:path";
import type { Diagnostic } from "../../ir/diagnostic.ts";
import { collect } from "../../ir/diagnostic.ts";
import type { Asset } from "../../ir/source.ts";
import { readAssets } from "../../read/skill.ts";
import type { Tree } from "../../read/tree.ts";
import { pathsUnder, stepsTo, textOf } from "../../read/tree.ts";
import type { Document } from "../../syntax/document.ts";
import { parseMarkdownDocument } from "../../syntax/frontmatter.ts";
import { findSecrets } from "../../syntax/secrets.ts";
import type { TextFile } from "../../syntax/text.ts";
import type { PeerSource } from "./peer.ts";

/** Nothing for a file that is absent; one that cannot be read is reported. */
export function attempt<T>(source: PeerSource, tree: Tree, path: string, read: (file: TextFile) => T): T | undefined {
  const problems: Diagnostic[] = [];
  source.opened.add(path);
  const result = tree.has(path) ? collect(problems, () => read(textOf(tree, path))) : undefined;
  if (problems[0]) source.dropped.push({ path, reason: problems[0].message });
  return result;
}

function holdsSecret(source: PeerSource, path: string, texts: readonly string[]): boolean {
  const secret = texts.flatMap(findSecrets)[0];
  if (secret)
    source.dropped.push({
      path,
      reason: `it holds ${secret.what} (${secret.masked}), which agf never copies`,
      secret: true,
    });
  return secret !== undefined;
}

export interface Page {
  path: string;
  /** Its path below the folder, without the extension. */
  name: string;
  document: Document;
  assets: Asset[];
}

export function pagesUnder(
  source: PeerSource,
  tree: Tree,
  folder: string,
  parse = parseMarkdownDocument,
  skips = /^$/,
): Page[] {
  return pathsUnder(tree, folder).flatMap((path): Page[] => {
    const name = path.slice(folder.length + 1, -".md".length);
    const document = path.endsWith(".md") && !skips.test(name) ? attempt(source, tree, path, parse) : undefined;
    return document && !holdsSecret(source, path, [document.file.text]) ? [{ path, name, document, assets: [] }] : [];
  });
}

export function skillsUnder(source: PeerSource, tree: Tree, folder: string): Page[] {
  const files = pathsUnder(tree, folder).filter((path) => /\/skill\.md$/i.test(path));
  const folders = new Set(files.map(posix.dirname));
  const outermost = files.filter(
    (path) =>
      posix.dirname(path) !== folder &&
      !stepsTo(path).some((step, up) => up > 1 && step !== folder && folders.has(step)),
  );
  return outermost.flatMap((path): Page[] => {
    const page = attempt(source, tree, path, (file) => ({
      document: parseMarkdownDocument(file),
      assets: readAssets(tree, path),
    }));
    const texts = page
      ? [page.document.file.text, ...page.assets.map(({ content }) => Buffer.from(content).toString())]
      : [];
    return page && !holdsSecret(source, path, texts)
      ? [{ path, name: posix.basename(posix.dirname(path)), ...page }]
      : [];
  });
}
