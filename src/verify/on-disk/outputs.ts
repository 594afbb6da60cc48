/**
 * Skills, subagents, commands, hooks, servers and settings can run code, so a client gets stand-ins for them. What it
 * does with a stand-in counts only if the project's own files hold that item as the source has it.
 */
import { fileSchema } from "../../../capabilities/schemas/index.ts";
import type { Target } from "../../emit/target.ts";
import { collect } from "../../ir/diagnostic.ts";
import type { BlockOutput, EntryOutput, FileOutput, Output } from "../../ir/output.ts";
import { describeLooseJson } from "../../plan/loose-json.ts";
import { formatOf, parseShared } from "../../plan/shared-file.ts";
import { canonical, Slot } from "../../plan/slot.ts";
import type { PlannedFile } from "../../plan/states.ts";
import type { Build } from "../../project/build.ts";
import type { Load } from "../../read/loads.ts";
import type { Tree } from "../../read/tree.ts";
import { type Fields, groupBy } from "../../syntax/data.ts";
import { configuredModel, withLineFeeds } from "../harness.ts";
import { keyOf, type MarkedBuild } from "../marked/build.ts";
import type { Subject } from "../marked/source.ts";
import type { FileFault } from "../verdict.ts";
import { lineSearch, linesOf } from "./lines.ts";
import { isTextFile } from "./texts.ts";

export function readSharedFile(tree: Tree, path: string): Fields | undefined {
  return collect([], () => parseShared(formatOf(path), path, tree.bytes(path).content).data);
}

function holdsEntry(root: Slot, { at, mode, value }: EntryOutput): boolean {
  const slots = root.find(at);
  const values = mode === "item" ? slots.flatMap(({ members }) => members) : slots;
  return values.some((slot) => mode === "default" || canonical(slot.value) === canonical(value));
}

/** The first part of a Markdown file: its frontmatter, or else its first line. */
function headerOf(text: string): string | undefined {
  return /^(?:---\n.*?\n---\n|[^\n]*)/s.exec(text)?.[0];
}

/** Compares one target's outputs with the project's files. */
export class OutputCheck {
  readonly #outputs: Map<string, { output: Output }[]>;
  readonly #planned: Set<string>;
  readonly #marked: Map<string, string>;
  readonly #skipped: Map<string, Load[]>;
  readonly #shared = new Map<string, Slot | string>();

  constructor(
    private readonly real: Build,
    marked: MarkedBuild,
    private readonly target: Target,
    private readonly tree: Tree,
    loads: readonly Load[],
  ) {
    const own = real.outputs.filter((output) => output.targets.includes(target.id) && !isTextFile(output));
    const pairs = own.flatMap((output) => output.from.map((item) => ({ item, output })));
    this.#outputs = groupBy(pairs, ({ item }) => keyOf(item));
    this.#planned = new Set(real.outputs.map(({ path }) => path));
    this.#marked = new Map(
      marked.outputs.flatMap((each) => (each.type === "file" ? [[each.path, `${each.content}`]] : [])),
    );
    this.#skipped = groupBy(
      loads.filter(({ skipped }) => skipped && skipped.reason !== "identical"),
      ({ item }) => item.file.path,
    );
  }

  /** Why the project's files do not give the client this subject, or may not. */
  faultOf(subject: Subject): FileFault | undefined {
    const model = subject.item.kind === "settings" ? configuredModel(this.real.outputs, this.target)?.entry : undefined;
    const outputs = (this.#outputs.get(keyOf(subject.item)) ?? []).map(({ output }) => output);
    const faults = outputs
      .filter((output) => (output === model) === (subject.part === "model"))
      .flatMap((output) => this.#difference(subject, output) ?? this.#hider(subject, output, outputs) ?? []);
    return faults.find(({ isCertain }) => isCertain) ?? faults[0];
  }

  #difference(subject: Subject, output: Output): FileFault | undefined {
    const { path } = output;
    if (output.type === "entry") {
      const root = this.#sharedFile(path);
      if (typeof root === "string") return { path, note: root, isCertain: true };
      if (holdsEntry(root, output)) return undefined;
      const key = output.at.filter((step) => typeof step === "string").join(".");
      return { path, note: `\`${key}\` in \`${path}\` is not as the source has it`, isCertain: true };
    }
    // The other files of a skill or a hook do not hold the item itself.
    const isMain = output.type === "block" || this.#marked.get(path)?.includes(subject.mark) === true;
    const file = collect([], () => this.tree.bytes(path));
    if (!file) return { path, note: this.#whyUnread(path), isCertain: isMain || subject.item.kind !== "skill" };
    const differs = this.#compare(output, withLineFeeds(file.content), isMain);
    if (differs) return differs;
    if (output.type === "file" && output.executable && !file.executable)
      return { path, note: `\`${path}\` is not executable`, isCertain: false };
    const dropsLinks = isMain && fileSchema(this.target.id, subject.item.kind).flaws?.["linked-file"];
    return dropsLinks && this.tree.links.has(path)
      ? { path, note: `\`${path}\` is a symbolic link, which the client skips`, isCertain: true }
      : undefined;
  }

  #compare(output: FileOutput | BlockOutput, found: string, isMain: boolean): FileFault | undefined {
    const { path, type, from } = output;
    const wanted = withLineFeeds(type === "file" ? output.content : output.text);
    if (found === wanted) return undefined;
    const hasText = lineSearch(found)(linesOf(wanted)) !== undefined;
    // Lines that were added to a prompt, or around a block, take nothing away.
    if (hasText && (type === "block" || (path.endsWith(".md") && headerOf(found) === headerOf(wanted))))
      return undefined;
    return {
      path,
      note: `\`${path}\` is not as the source has it`,
      isCertain: isMain && !hasText && from.length === 1,
    };
  }

  /** A file that is not among the outputs may take the item's name, or a setting may turn the item off. */
  #hider({ item }: Subject, { path, type }: Output, own: Output[]): FileFault | undefined {
    for (const { skipped, item: loaded } of this.#skipped.get(path) ?? []) {
      const isSame = type === "file" || (loaded.kind === item.kind && loaded.name === item.name);
      if (!skipped || !isSame) continue;
      const { reason, by } = skipped;
      if (reason === "disabled") return { path: by, note: `\`${by}\` turns it off`, isCertain: true };
      const isOurs = type === "file" ? this.#planned.has(by) : own.some((output) => output.path === by);
      if (!isOurs) return { path: by, note: `the client takes the one in \`${by}\` instead`, isCertain: true };
    }
    return undefined;
  }

  #whyUnread(path: string): string {
    return `\`${path}\` ${this.tree.has(path) ? "cannot be read" : "does not exist"}`;
  }

  /** The file's values, or why the client gets none of them. */
  #sharedFile(path: string): Slot | string {
    const root = this.#shared.get(path) ?? this.#openShared(path);
    this.#shared.set(path, root);
    return root;
  }

  #openShared(path: string): Slot | string {
    const data = readSharedFile(this.tree, path);
    if (!data) return this.#whyUnread(path);
    const { content: before } = this.tree.bytes(path);
    const file = {
      path,
      targets: [this.target.id],
      before,
      state: "current",
      action: "none",
      size: 0,
    } satisfies PlannedFile;
    const [refusal] = formatOf(path) === "json" ? describeLooseJson(file) : [];
    return refusal ? `\`${path}\`: ${refusal.message}` : new Slot(data);
  }
}
