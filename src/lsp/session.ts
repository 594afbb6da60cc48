/** A project that stays open in an editor. A change to one file costs that file's rules, the comparisons, and an emit of the specs like it. */

import { checkAcrossFiles, checkFiles, checkProject, settle } from "../checks/engine.ts";
import { groundAt, openGround } from "../checks/open/ground.ts";
import { type Opened, readSubjects, specSubject } from "../checks/open/project.ts";
import { type Finding, isRootText, PROMPTS, ROOT_TEXTS, TEXTS } from "../checks/rule.ts";
import { nameOf } from "../checks/views/fields.ts";
import type { FileBytes } from "../disk/read.ts";
import { toTextFile } from "../disk/read.ts";
import { collect, type Diagnostic } from "../ir/diagnostic.ts";
import { type ItemKind, SPEC_KINDS, specKinds } from "../ir/kinds.ts";
import { type AnySpec, allSpecs, type Draft, type Source } from "../ir/source.ts";
import { buildLoaded } from "../project/build.ts";
import { layOver } from "../read/tree.ts";
import { SourceFiles } from "../source/files.ts";
import { assembleSource } from "../source/index.ts";
import { warnOfLateFrontmatter } from "../source/slips.ts";
import { parseMarkdownDocument, plainDocument } from "../syntax/frontmatter.ts";
import { parseYaml } from "../syntax/yaml.ts";

export class Session {
  /** The editor's contents, by project path. */
  readonly #unsaved = new Map<string, FileBytes>();
  #opened?: Opened;
  /** The drafts as they last parsed, which say what a source file is while it is broken. */
  #drafts = new Map<string, Draft>();

  /** `root` is a real path. */
  constructor(readonly root: string) {}

  hold(path: string, text: string | undefined, hasBom = false): void {
    if (text === undefined) this.#unsaved.delete(path);
    else this.#unsaved.set(path, { content: Buffer.from(hasBom ? `\ufeff${text}` : text), executable: false });
  }

  /** Reads the whole project again, and gives every file's findings. */
  async checkAll(): Promise<Finding[]> {
    const opened = await openGround(groundAt(this.root), this.#unsaved);
    const { project, diagnostics } = opened;
    this.#opened = opened;
    const drafts = project.subjects.flatMap(({ path, draft }) => (draft ? [[path, draft] as const] : []));
    this.#drafts = new Map([...this.#drafts, ...drafts]);
    return checkProject(project, diagnostics, {}).findings;
  }

  /** Whether a change to a file that `checkOne` cannot take could change the findings. */
  mayConcern(path: string, isJustOpened: boolean): boolean {
    const project = this.#opened?.project;
    if (!project || path.includes("agnostic-ai") || project.source?.files.includes(path)) return true;
    return isJustOpened && !project.tree.paths.includes(path);
  }

  /** The findings of one changed file, or nothing if only `checkAll` can tell: for the config, and for a new file. */
  async checkOne(path: string): Promise<Finding[] | undefined> {
    const [opened, file, draft] = [this.#opened, this.#unsaved.get(path), this.#drafts.get(path)];
    const roles = opened?.candidates.filter((candidate) => candidate.path === path) ?? [];
    if (!opened || !file || (draft ? draft.layer !== "project" : roles.length === 0)) return undefined;
    const { source, subjects: before } = opened.project;
    const tree = layOver(opened.project.tree, new Map([[path, file]]));
    const diagnostics: Diagnostic[] = [];
    const built = draft && source && (await this.#rebuild(source, draft, file, diagnostics));
    const fresh = draft ? (built?.subjects ?? []) : readSubjects(tree, roles, diagnostics);
    const at = before.findIndex((subject) => subject.path === path);
    const subjects = before
      .filter((subject) => subject.path !== path)
      .toSpliced(at < 0 ? before.length : at, 0, ...fresh);
    const kept = { ...opened.project, subjects, ...built?.compiled };
    // The tree is not kept, or each change would lay one more over the last.
    this.#opened = { ...opened, project: kept };
    const project = { ...kept, tree };
    const found = [...checkFiles(fresh, project, {}), ...checkAcrossFiles(project, {}, draft && fresh)];
    return settle(project, diagnostics, found, { reports: (other) => other === path }).findings;
  }

  /** Loads one spec again, beside those that it could clash with, and emits the source with it in its place. */
  async #rebuild(source: Source, old: Draft, { content }: FileBytes, diagnostics: Diagnostic[]) {
    const { kind } = old;
    const { path } = old.document.file;
    const parse =
      kind === "instructions" ? plainDocument : SPEC_KINDS[kind].format === "yaml" ? parseYaml : parseMarkdownDocument;
    const document = collect(diagnostics, () => parse(toTextFile(path, content)));
    if (!document) return undefined;
    const draft = { ...old, document };
    const name = nameOf({ document, name: old.name }).toLowerCase();
    const twins = (this.#opened?.project.subjects ?? []).filter(
      (other) => other.kind === kind && other.path !== path && nameOf(other).toLowerCase() === name,
    );
    const files = new SourceFiles(this.root, this.#unsaved);
    if (kind !== "instructions") warnOfLateFrontmatter(files, document);
    const drafts = [...twins.flatMap((twin) => twin.draft ?? []), draft];
    const alone = await assembleSource(files, source, { drafts, scripts: source.scripts, overlays: [] });
    const spec = allSpecs(alone).find(({ origin }) => origin === document);
    const changed = spec
      ? { ...source, specs: { ...source.specs, [spec.kind]: withItem<AnySpec>(source.specs[spec.kind], spec) } }
      : { ...source, instructions: alone.instructions.reduce(withItem, source.instructions) };
    const built = buildLoaded(this.root, { source: around(changed, kind), drafts, diagnostics: files.diagnostics });
    for (const diagnostic of built.diagnostics) diagnostics.push(diagnostic);
    // Only texts count towards the budgets. The other outputs tell which entries on the disk are generated.
    const before = this.#opened?.project.outputs ?? [];
    const outputs = ROOT_TEXTS.includes(kind)
      ? [...before.filter((output) => !isRootText(output)), ...built.outputs.filter(isRootText)]
      : before;
    return { subjects: [specSubject(built, draft, spec)], compiled: { source: changed, outputs } };
  }
}

/** The source less the many specs that have no bearing on where one of this kind goes. */
function around(source: Source, kind: ItemKind): Source {
  const family = [ROOT_TEXTS, PROMPTS].find((kinds) => kinds.includes(kind));
  const isNear = (other: ItemKind): boolean =>
    other === "settings" || (family?.includes(other) ?? !TEXTS.includes(other));
  const specs = Object.fromEntries(specKinds.map((each) => [each, isNear(each) ? source.specs[each] : []]));
  return { ...source, specs: specs as Source["specs"] };
}

/** The items with this one in the place of its file's last version. */
function withItem<Item extends Pick<AnySpec, "origin">>(items: readonly Item[], item: Item): Item[] {
  const at = items.findIndex(({ origin }) => origin.file.path === item.origin.file.path);
  return at < 0 ? [...items, item] : items.with(at, item);
}
