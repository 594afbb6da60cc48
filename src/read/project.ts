/** The native files of a project, with their parsed documents and their items. */

import { posix } from "node:path";
import { statOf } from "../disk/read.ts";
import type { Target } from "../emit/target.ts";
import { collect, type Diagnostic } from "../ir/diagnostic.ts";
import { PROJECT_SIGNS } from "../source/root.ts";
import { groupBy } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { isMarkdownPath } from "../syntax/file-names.ts";
import { findNativeFiles, type NativeFile } from "./classify.ts";
import type { NativeItem } from "./item.ts";
import { readItems } from "./items.ts";
import { parseNativeText } from "./parse.ts";
import { ignoredAmong, layOver, stepsTo, type Tree, textOf } from "./tree.ts";

/** The native files of a tree. Each is parsed and read once, when it is first asked for. */
export class NativeProject {
  files: readonly NativeFile[];
  private byPath?: Map<string, NativeFile[]>;
  /** Why a file could not be read, by path. It fills as files are asked for. */
  readonly problems = new Map<string, Diagnostic>();
  private readonly documents = new Map<string, Document | undefined>();
  private readonly readings = new Map<NativeFile, Map<Target, NativeItem[]>>();

  /** `targets` should be all tools, since one reads another's files. `files` is a filter, or the list if it is known. */
  constructor(
    readonly tree: Tree,
    targets: readonly Target[],
    files: readonly NativeFile[] | ((file: NativeFile) => boolean) = () => true,
  ) {
    this.files = typeof files === "function" ? findNativeFiles(tree, targets).filter(files) : files;
  }

  /** The same project with fewer files. What has been read is shared. */
  only(keeps: (file: NativeFile) => boolean): NativeProject {
    return Object.assign(Object.create(this) as NativeProject, { files: this.files.filter(keeps), byPath: undefined });
  }

  /** The roles of one path. */
  at(path: string | undefined): NativeFile[] {
    this.byPath ??= groupBy(this.files, (file) => file.path);
    return this.byPath.get(path ?? "") ?? [];
  }

  document(file: NativeFile): Document | undefined {
    if (!this.documents.has(file.path)) {
      this.documents.set(
        file.path,
        this.attempt(file, () => parseNativeText(file, textOf(this.tree, file.path))),
      );
    }
    return this.documents.get(file.path);
  }

  /** The items of a file as `reader` reads them. For another tool's file, they are the items as its owner reads them. */
  items(file: NativeFile, reader: Target = file.targets[0]): NativeItem[] {
    const target = file.targets.includes(reader) ? reader : file.targets[0];
    const readings = this.readings.get(file) ?? new Map<Target, NativeItem[]>();
    let items = readings.get(target);
    if (!items) {
      const document = this.document(file);
      items = (document && this.attempt(file, () => readItems(this.tree, file, target, document))) ?? [];
      this.readings.set(file, readings.set(target, items));
    }
    return items;
  }

  private attempt<T>({ path }: NativeFile, work: () => T): T | undefined {
    const diagnostics: Diagnostic[] = [];
    const result = collect(diagnostics, work);
    if (diagnostics[0]) this.problems.set(path, diagnostics[0]);
    return result;
  }
}

/** Whether a folder, which need not exist, is or lies in another agf project below `root`. */
export function isInNestedProject(root: string, folder: string): boolean {
  return (
    folder !== "." && stepsTo(folder).some((step) => PROJECT_SIGNS.some((sign) => statOf(root, `${step}/${sign}`)))
  );
}

/**
 * The native files of a tree, without those of nested projects. A link to a file that git ignores counts as ignored.
 * Refuses a tree that git failed to list, since it may hold what git ignores.
 */
export function readableProject(tree: Tree, targets: readonly Target[]): NativeProject {
  if (tree.gitFailure) throw tree.gitFailure;
  const all = new NativeProject(tree, targets);
  const scopes = [...new Set(all.files.map(({ scope }) => scope))];
  const nested = new Set(scopes.filter((scope) => isInNestedProject(tree.root, scope)));
  const project = all.only(({ scope }) => !nested.has(scope));
  const links = project.files.flatMap(({ path }) => (tree.real(path) === path ? [] : path));
  const listed = new Set(links.length > 0 ? tree.paths : []);
  const ignored = new Set(ignoredAmong(tree, links, (path) => listed.has(path)));
  for (const file of project.files) if (ignored.has(file.path)) file.ignored = true;
  return project;
}

/** Git on Windows checks a link out as a file that holds the link's path. This is that path, if the file could be one. */
export function linkedByText(tree: Tree, path: string): string | undefined {
  const content = tree.has(path) && tree.real(path) === path && collect([], () => tree.bytes(path).content);
  const text = content && content.length < 300 ? content.toString().trim() : "";
  const behind = posix.join(posix.dirname(path), text);
  return /^[\w./-]+$/.test(text) && behind !== path && !behind.startsWith("../") ? behind : undefined;
}

/** The project in which each link that git checked out as text has the content of the Markdown file that it names. */
export function withTextLinks(
  project: NativeProject,
  targets: readonly Target[],
  skips: (file: NativeFile) => boolean,
): NativeProject {
  const { tree } = project;
  const links = project.files.flatMap((file) => {
    const { path } = file;
    const behind =
      (file.kind === "instructions" || isMarkdownPath(path)) && !skips(file) ? linkedByText(tree, path) : undefined;
    const isLink =
      behind !== undefined && isMarkdownPath(behind) && tree.has(behind) && ignoredAmong(tree, [behind]).length === 0;
    return isLink ? (collect([], () => [[path, tree.bytes(behind)] as const]) ?? []) : [];
  });
  return links.length > 0 ? readableProject(layOver(tree, new Map(links)), targets) : project;
}
