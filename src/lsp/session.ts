/** A project that stays open in an editor. A change to one file runs only that file's rules and the comparisons. */
import { posix } from "node:path";
import { DEFAULT_TARGETS } from "../../capabilities/ids.ts";
import { toolsNamed } from "../../capabilities/index.ts";
import { buildReport, checkAcrossFiles, checkFiles, checkProject } from "../checks/engine.ts";
import { compatible } from "../checks/fixes/apply.ts";
import { applyEdits } from "../checks/fixes/edits.ts";
import type { OpenedProject } from "../checks/open/project.ts";
import { checkedSpec, openInput, projectInput, readCheckedFiles } from "../checks/open/project.ts";
import { nameOf } from "../checks/queries/fields.ts";
import { type Finding, isRootText, ROOT_TEXTS } from "../checks/rule.ts";
import type { FileBytes } from "../disk/read.ts";
import { buildMode } from "../driver/index.ts";
import { Memo } from "../driver/memo.ts";
import { kindFolders } from "../ir/config.ts";
import { type Diagnostic, diagnosticOf } from "../ir/diagnostic.ts";
import { LOCK_FILE, SOURCE_FOLDER, SPEC_KINDS, type SpecKind, specKinds } from "../ir/kinds.ts";
import type { Output } from "../ir/output.ts";
import { allSpecs, type Draft, type Source } from "../ir/source.ts";
import { editorMode, sourceAfter } from "../modes/editor.ts";
import { build } from "../modes/index.ts";
import { layOver } from "../read/tree.ts";
import type { Pending } from "../source/files.ts";
import { CONFIG_FILES, LOCAL_CONFIG_FILES } from "../source/root.ts";
import type { Subject } from "./vocabulary.ts";

/** A file whose path holds one of these may be a new part of the source. */
const SOURCE_NAMES = [SOURCE_FOLDER, LOCK_FILE, ...CONFIG_FILES, ...LOCAL_CONFIG_FILES];

const MAX_FIX_ROUNDS = 10;

/** The fixes that change only a file's text, and not its meaning. */
export function hasSafeEdits({ fix }: Finding): boolean {
  return fix?.edits !== undefined && !fix.unsafe && !fix.moveTo && !fix.create;
}

export class Session {
  /** The editor's contents, by project path. */
  readonly #unsaved = new Map<string, FileBytes>();
  readonly #memo = new Memo();
  #opened?: OpenedProject;
  /** The drafts as they last parsed. They give the kind and the name of a source file while it does not parse. */
  #drafts = new Map<string, Draft>();

  /** `root` is a real path. */
  constructor(readonly root: string) {}

  /** Sets the editor's text of a file, or with undefined goes back to the disk's. */
  setText(path: string, text: string | undefined, hasBom = false): void {
    if (text === undefined) this.#unsaved.delete(path);
    else this.#unsaved.set(path, { content: Buffer.from(hasBom ? `\ufeff${text}` : text), executable: false });
  }

  get isOpen(): boolean {
    return this.#opened !== undefined;
  }

  /** What a file is, for completion and hover. This never waits for a check, and works while the file does not parse. */
  subjectsOf(path: string): Subject[] {
    const { project, candidates = [] } = this.#opened ?? {};
    const tools = project?.tools.map(({ capabilities }) => capabilities) ?? toolsNamed(DEFAULT_TARGETS);
    if ([...CONFIG_FILES, ...LOCAL_CONFIG_FILES].includes(path)) return [{ kind: "config", tools }];
    const roles = candidates.filter((candidate) => candidate.path === path);
    if (roles.length > 0) return roles.map((native) => ({ native, tools }));
    // A new spec that has never parsed has no draft.
    const foldersOf = (kind: SpecKind) => kindFolders(project?.config ?? {}, SPEC_KINDS[kind].folder);
    const byFolder = specKinds.find(
      (each) =>
        foldersOf(each).some((folder) => path.startsWith(posix.join(folder, "/"))) &&
        (each !== "skill" || path.endsWith("/SKILL.md")),
    );
    const kind = this.#drafts.get(path)?.kind ?? byFolder;
    return kind && kind !== "instructions" ? [{ kind, tools }] : [];
  }

  /** What agf generates in a file. A file that was written by hand at the path of an output is not that output. */
  outputsAt(path: string): Output[] {
    const { project, candidates = [] } = this.#opened ?? {};
    const isByHand = candidates.some((candidate) => candidate.path === path);
    return project?.outputs.filter((output) => output.path === path && !(isByHand && output.type === "file")) ?? [];
  }

  /** A file's text with all its safe fixes, which can take several rounds. The session keeps the text that it had. */
  async fixedText(path: string, findings: Finding[]): Promise<string | undefined> {
    const original = this.#unsaved.get(path);
    if (!original) return undefined;
    const check = async () =>
      (await this.checkOne(path)) ?? (await this.checkAll()).filter(({ at }) => at.file.path === path);
    let text = original.content.toString();
    for (let round = 0; round < MAX_FIX_ROUNDS && findings.some(hasSafeEdits); round++) {
      const edits = compatible(findings.filter(hasSafeEdits)).flatMap(({ fix }) => fix?.edits ?? []);
      const next = applyEdits(text, edits);
      this.setText(path, next);
      findings = await check();
      // A fix must never leave a file that does not parse.
      if (findings.some(({ code }) => code === "AGF003" || code === "LINT006")) break;
      text = next;
    }
    if (this.#unsaved.get(path) === original) return undefined;
    this.#unsaved.set(path, original);
    await check();
    return text.replace(/^\ufeff/, "");
  }

  /** Reads the whole project again, and gives every file's findings. */
  async checkAll(): Promise<Finding[]> {
    const input = projectInput(this.root);
    const load = (pending: Pending) => build({ cwd: this.root, pending, parsed: this.#memo.parsed, tree: input.tree });
    const opened = await openInput({ ...input, load: input.load && load }, this.#unsaved);
    const { project, diagnostics } = opened;
    this.#opened = opened;
    const drafts = project.subjects.flatMap(({ path, draft }) => (draft ? [[path, draft] as const] : []));
    this.#drafts = new Map([...this.#drafts, ...drafts]);
    return checkProject(project, diagnostics, {}).findings;
  }

  /** For a file that `checkOne` cannot check: whether a change to it could change any finding. */
  mayConcern(path: string, isJustOpened: boolean): boolean {
    const project = this.#opened?.project;
    if (!project || SOURCE_NAMES.some((name) => path.includes(name)) || project.source?.files.includes(path))
      return true;
    return isJustOpened && !project.tree.paths.includes(path);
  }

  /** Returns the findings of one changed file, or undefined if it needs `checkAll`, as the config and a new file do. */
  async checkOne(path: string): Promise<Finding[] | undefined> {
    const [opened, file, draft] = [this.#opened, this.#unsaved.get(path), this.#drafts.get(path)];
    const roles = opened?.candidates.filter((candidate) => candidate.path === path) ?? [];
    if (!opened || !file || (draft ? draft.layer !== "project" : roles.length === 0)) return undefined;
    const { source, subjects: before } = opened.project;
    const tree = layOver(opened.project.tree, new Map([[path, file]]));
    const diagnostics: Diagnostic[] = [];
    const built = draft && source && (await this.#rebuild(source, draft, diagnostics));
    const fresh = draft ? (built?.subjects ?? []) : readCheckedFiles(tree, roles, diagnostics);
    const at = before.findIndex((subject) => subject.path === path);
    const subjects = before
      .filter((subject) => subject.path !== path)
      .toSpliced(at < 0 ? before.length : at, 0, ...fresh);
    const kept = { ...opened.project, subjects, ...built?.compiled };
    // The tree is not kept, since each change would then add one more overlay to it.
    this.#opened = { ...opened, project: kept };
    const project = { ...kept, tree };
    const found = [...checkFiles(fresh, project, {}), ...checkAcrossFiles(project, {}, draft && fresh)];
    return buildReport(project, diagnostics, found, { reports: (other) => other === path }).findings;
  }

  /** Builds the source with one changed file. Returns undefined, and adds the reason, if that file does not parse. */
  async #rebuild(source: Source, old: Draft, diagnostics: Diagnostic[]) {
    const edit = { source, draft: old, namesakesOf: (draft: Draft) => this.#namesakesOf(draft) };
    const options = { pending: this.#unsaved, parsed: this.#memo.parsed };
    const built = await buildMode(editorMode(this.root, edit), options).catch((thrown) => {
      const refusal = diagnosticOf(thrown);
      if (!refusal) throw thrown;
      diagnostics.push(refusal);
    });
    if (!built) return undefined;
    for (const diagnostic of built.diagnostics) diagnostics.push(diagnostic);
    const draft = built.drafts.at(-1) as Draft;
    const spec = allSpecs(built.source).find(({ origin }) => origin === draft.document);
    // Only texts count towards the budgets. The other outputs tell which entries on the disk are generated.
    const before = this.#opened?.project.outputs ?? [];
    const outputs = ROOT_TEXTS.includes(draft.kind)
      ? [...before.filter((output) => !isRootText(output)), ...built.outputs.filter(isRootText)]
      : before;
    return { subjects: [checkedSpec(built, draft, spec)], compiled: { source: sourceAfter(edit, built), outputs } };
  }

  #namesakesOf(draft: Draft): Draft[] {
    const [name, { path }] = [nameOf(draft).toLowerCase(), draft.document.file];
    return (this.#opened?.project.subjects ?? [])
      .filter((other) => other.kind === draft.kind && other.path !== path && nameOf(other).toLowerCase() === name)
      .flatMap((other) => other.draft ?? []);
  }
}
