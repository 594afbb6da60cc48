/**
 * Builds the copy of the project that the probe gives to a client. Each item in it carries a mark, a unique word that
 * the probe looks for. The copy must not run the user's code or name another endpoint, so only listed fields are kept.
 */

import { mkdirSync, symlinkSync } from "node:fs";
import { join, posix } from "node:path";
import { CLIENT_PROBES } from "../../../targets/probes.generated.ts";
import type { Build } from "../../driver/mode.ts";
import { contributor } from "../../emit/emission.ts";
import { emit } from "../../emit/index.ts";
import type { Target } from "../../emit/target.ts";
import type { Config } from "../../ir/config.ts";
import { type Diagnostic, Refusal } from "../../ir/diagnostic.ts";
import { overriddenField } from "../../ir/fields.ts";
import { type SpecKind, specKinds } from "../../ir/kinds.ts";
import type { Contributor, Gap, Output } from "../../ir/output.ts";
import {
  type AnySpec,
  type ExistingFiles,
  goesTo,
  hasInPlace,
  type Item,
  lacks,
  type Segment,
  type Source,
  type Spec,
} from "../../ir/source.ts";
import { parseToolRule } from "../../ir/tools.ts";
import { planOutputs } from "../../plan/plan.ts";
import { NO_PATHS } from "../../plan/request.ts";
import { Changeset } from "../../store/changeset.ts";
import { projectDestination } from "../../store/destination.ts";
import { apply } from "../../store/transaction.ts";
import { type Fields, groupBy } from "../../syntax/data.ts";
import { shellWord } from "../../syntax/quoting.ts";
import { configuredModel, hookFormFor } from "../build-queries.ts";
import { HOOK_RECORDER, SERVER_RECORDER, VALUE_HEADER, VALUE_NAME } from "../session/recorders.ts";
import { putFile } from "../session/session.ts";

/** The folder for the probe's own files in the temporary project. */
export const PROBE_FOLDER = "agf-probe";

/** An item, or a part of one, that the probe follows by its mark. It is one row of the probe's table. */
export interface TracedItem {
  item: Contributor;
  /** The spec with its marks. Absent for the instructions, and where `skipReason` is set. */
  spec?: AnySpec;
  /** Which part of the item: a fence, or a kind of rule or setting. */
  part?: string;
  /** The targets that the source includes for it. */
  audience: string[];
  mark: string;
  /** The text that the mark follows, as the source has it. */
  text?: string;
  /** A second mark, which is put in the description. */
  listing?: string;
  /** Why it is not in the marked build. */
  skipReason?: string;
}

export interface Recorders {
  hookRecorder: string;
  serverRecorder: string;
  remoteUrl: string;
}

export function writeRecorders(folder: string, remoteUrl: string): Recorders {
  const [hookRecorder, serverRecorder] = [join(folder, "hook.sh"), join(folder, "server.cjs")];
  putFile(hookRecorder, HOOK_RECORDER);
  putFile(serverRecorder, SERVER_RECORDER);
  return { hookRecorder, serverRecorder, remoteUrl };
}

interface MarkingContext extends Recorders {
  audienceOf(spec: AnySpec): string[];
  /** The targets for which the real build drops an item. They must not get its recorder either. */
  leftOutFor(item: Contributor): string[];
  /** The probe's model for each target that gets its model from this settings spec. */
  modelsOf(item: Contributor): Record<string, string>;
}

const PROMPT_FIELDS = "description argument-hint disable-model-invocation";
const KEPT_FIELDS: Partial<Record<SpecKind, string>> = {
  rule: "description globs alwaysApply scope",
  skill: `${PROMPT_FIELDS} paths license compatibility`,
  command: PROMPT_FIELDS,
  agent: "description tools can disallowedTools readonly color",
  hook: "event matcher on match",
  mcp: "type",
  settings: "",
  ignore: "",
};

/** The marks in a text. */
export function marksIn(text: unknown): Set<string> {
  return new Set(String(text).match(/AGFMARK\d+Z/g));
}

/** The path that the probe's own deny rule for an item protects. */
export function guardedPath({ mark }: Pick<TracedItem, "mark">): string {
  return `${PROBE_FOLDER}/guarded-${mark.replace(/\D/g, "")}`;
}

/** Every syntax for running a command from a prompt has a `!`, so each `!` is replaced, except in `<!--`. */
export function withoutShellSyntax(text: string): string {
  return text.replace(/<!--|!/g, (found) => (found === "!" ? "." : found));
}

export function markedText(text: string, marks: readonly string[]): string {
  return withoutShellSyntax(text) + marks.map((mark) => `\n\n${mark}\n`).join("");
}

/** The root's hand-written instruction files get their marks too, since an output may be an exact copy of one. */
function markedExisting(existing: ExistingFiles, traced: readonly TracedItem[]): ExistingFiles {
  const root = traced.filter(({ item }) => item.kind === "instructions");
  const textAt = (path: string) => existing.instructions.find((other) => other.path === path)?.text;
  const instructions = existing.instructions.map((file) => {
    const marks = root.flatMap(({ item, mark }) => (textAt(item.path) === file.text ? mark : []));
    return { ...file, text: markedText(file.text, marks) };
  });
  return { ...existing, instructions };
}

function keptFields(kind: SpecKind, fields: Fields, listing: string): Fields {
  const names = ["disabled", ...(KEPT_FIELDS[kind] ?? "").split(" ")];
  const result = Object.fromEntries(Object.entries(fields).filter(([name]) => names.includes(name)));
  // The mark goes first, since clients cut long descriptions.
  if (typeof result.description === "string")
    result.description = `${listing}${withoutShellSyntax(result.description)}`;
  return result;
}

function markedConfig({ targets, sync, outputs = {} }: Config): Config {
  const safe = Object.entries(outputs).map(([id, output]) => {
    const file = output["rules-file"];
    const isText = file?.endsWith(".md") && !/(?:^|\/)(?:agents|commands|skills)\//i.test(file);
    return [id, { "rules-file": isText ? file : undefined, "provenance-header": output["provenance-header"] }];
  });
  return { targets, sync: { "resolve-imports": sync?.["resolve-imports"] }, outputs: Object.fromEntries(safe) };
}

/** Marks one item. */
class ItemMarker {
  constructor(
    private readonly context: MarkingContext,
    /** The traced items so far. This class adds to the list. */
    private readonly tracedItems: TracedItem[],
    private readonly audience: string[],
  ) {}

  private add(item: Item, more: Partial<TracedItem> = {}): TracedItem {
    const mark = `AGFMARK${this.tracedItems.length}Z`;
    const traced = { item: contributor(item), audience: this.audience, mark, ...more };
    this.tracedItems.push(traced);
    return traced;
  }

  /** Adds one mark for each fence. It goes at the end of the text, so that truncated text counts as missing. */
  body(item: Item, more: Partial<TracedItem> = {}): Segment[] {
    const isPrompt = item.kind !== "instructions" && item.kind !== "rule";
    const texts = item.body.filter(({ text }) => text.trim() !== "");
    const groups = groupBy(texts, ({ only }) => only?.join(" "));
    const lasts = [...groups.values()].map((group) => group.at(-1));
    const markFor = ({ only, offset }: Pick<Segment, "only" | "offset">): Segment => {
      const audience = this.audience.filter((target) => only?.includes(target) ?? true);
      // `::targets-exclude` stands for every other tool that agf knows.
      const named = only && audience.length > 0 ? audience : only;
      const text = (groups.get(only?.join(" ")) ?? []).map((segment) => segment.text).join("");
      const { mark } = this.add(item, { ...more, audience, text, part: named && `::target ${named.join(" ")}` });
      return { text: `\n\n${mark}\n`, offset, only };
    };
    const body = item.body.flatMap((segment) => [
      {
        ...segment,
        text: withoutShellSyntax(segment.text),
        quoted: segment.quoted && withoutShellSyntax(segment.quoted),
      },
      ...(lasts.includes(segment) ? [markFor(segment)] : []),
    ]);
    return isPrompt && texts.every(({ only }) => only) ? [...body, markFor({ offset: 0 })] : body;
  }

  spec(real: AnySpec): AnySpec[] {
    const skipReason = skipReasonOf(real);
    if (skipReason) {
      this.add(real, { skipReason });
      return [];
    }
    const { kind } = real;
    const listing = kind === "rule" ? "" : `AGFLIST${this.tracedItems.length}Z `;
    const described = { ...(kind !== "rule" && { description: "" }), ...real.fields } as Fields;
    const native = Object.entries(real.native).map(([id, block]) => {
      const lifted = Object.entries(block).filter(([key]) => overriddenField(kind, key));
      return [id, keptFields(kind, Object.fromEntries(lifted), listing)];
    });
    const fields = keptFields(kind, described, listing);
    const spec = { ...real, fields, native: Object.fromEntries(native), extra: {}, assets: [], body: [] } as AnySpec;
    if (spec.kind === "hook" || spec.kind === "mcp") {
      const { mark, item } = this.add(spec, { spec });
      spec.except = [...real.except, ...this.context.leftOutFor(item)];
      Object.assign(fields, spec.kind === "hook" ? this.hook(mark) : this.server(real as Spec<"mcp">, mark));
    } else if (spec.kind === "settings") {
      Object.assign(fields, this.settings(real as Spec<"settings">, spec));
    } else if (spec.kind === "ignore") {
      spec.body = [{ text: `${guardedPath(this.add(spec, { spec }))}\n`, offset: 0 }];
    } else {
      // The tools of MCP servers are gone, and a subagent that is left with none does not start.
      for (const key of ["tools", "can"]) if (Array.isArray(fields[key])) fields[key] = [...fields[key], "read"];
      spec.body = this.body(real, { spec, listing: listing.trim() || undefined });
    }
    return [spec];
  }

  private hook(mark: string): Fields {
    // Without a timeout of its own, a hook at a session's end gets about a second.
    return { command: ["sh", this.context.hookRecorder, mark].map(shellWord).join(" "), timeout: 60 };
  }

  private server({ fields: { type, url } }: Spec<"mcp">, mark: string): Fields {
    const value = `\${${VALUE_NAME}}`;
    if (!url) return { command: "node", args: [this.context.serverRecorder, mark], env: { [VALUE_NAME]: value } };
    const transport = type === "sse" ? type : "http";
    return { url: `${this.context.remoteUrl}/${transport}/${mark}`, headers: { [VALUE_HEADER]: value } };
  }

  /**
   * The user's rules could block the probe's calls, so each kind of deny rule is replaced with one of the
   * probe's own.
   */
  private settings(real: Spec<"settings">, spec: AnySpec): Fields {
    const { permissions, model, protected: guarded } = real.fields;
    const denied = (permissions?.deny ?? []).flatMap((entry) => parseToolRule(entry) ?? []).map(({ tool }) => tool);
    const pathFor = (part: string): string => guardedPath(this.add(spec, { spec, part }));
    const before = this.tracedItems.length;
    const deny = [
      ...(denied.includes("Bash") ? [`Bash(mkdir ${pathFor("deny Bash")}:*)`] : []),
      ...(denied.includes("Read") ? [`Read(/${pathFor("deny Read")})`] : []),
      ...(denied.includes("Edit") || denied.includes("Write") ? [`Edit(/${pathFor("deny Edit")})`] : []),
    ];
    const fields: Fields = deny.length > 0 ? { permissions: { deny } } : {};
    if (guarded?.decision === "deny") fields.protected = { paths: [pathFor("protected")], decision: "deny" };
    if (model) fields.model = this.context.modelsOf(this.add(spec, { spec, part: "model" }).item);
    const hasMore = permissions?.allow || permissions?.ask || (guarded && !fields.protected);
    if (hasMore || this.tracedItems.length === before) {
      const skipReason = "only deny rules and the model are tested";
      this.add(spec, { part: this.tracedItems.length > before ? "the rest" : undefined, skipReason });
    }
    return fields;
  }
}

function skipReasonOf(spec: AnySpec): string | undefined {
  if (KEPT_FIELDS[spec.kind] === undefined) return "no command-line client uses it in a session";
  if (spec.kind === "mcp" && spec.fields.type === "ws") return "the probe has no WebSocket server";
  if (spec.kind === "mcp" && spec.fields["agent-only"]) return "it is named in a subagent's frontmatter";
  // A skill's path is put into its prompt before shell blocks are run.
  return `${spec.scope}/${spec.name}`.includes("`") ? "its name could be read as a shell block" : undefined;
}

function markSource(real: Source, context: MarkingContext): { source: Source; tracedItems: TracedItem[] } {
  const tracedItems: TracedItem[] = [];
  const instructions = real.instructions.map((item) => ({
    ...item,
    body: new ItemMarker(
      context,
      tracedItems,
      real.targets.filter((id) => hasInPlace(item, id) || lacks(item, id)),
    ).body(item),
  }));
  const marked = (spec: AnySpec): AnySpec[] => {
    const audience = context.audienceOf(spec);
    return audience.length > 0 ? new ItemMarker(context, tracedItems, audience).spec(spec) : [];
  };
  const specs = specKinds.map((kind) => [kind, (real.specs[kind] as AnySpec[]).flatMap(marked)]);
  const source: Source = {
    config: markedConfig(real.config),
    configOrigin: real.configOrigin,
    targets: real.targets,
    instructions,
    specs: Object.fromEntries(specs),
    scripts: [],
    overlays: [],
    files: [],
    existing: real.existing && markedExisting(real.existing, tracedItems),
  };
  return { source, tracedItems };
}

export interface MarkedBuild {
  source: Source;
  tracedItems: TracedItem[];
  outputs: Output[];
  /** The gaps that predict what happens to an item in a target. */
  gapsOf(traced: TracedItem, target: string): Gap[];
}

export function itemKey({ path, name }: Contributor): string {
  return `${path}\n${name}`;
}

/** Whether the gap means that the item does not arrive. For the row of a model, a foreign model has that effect. */
export function dropsItem({ code, feature }: Gap): boolean {
  return code === "AGF201" || /\.(?:reserved-name|foreign-model)$/.test(feature);
}

function indexOf(gaps: readonly Gap[]): (item: Contributor) => Gap[] {
  const groups = groupBy(gaps, ({ item }) => itemKey(item));
  return (item) => groups.get(itemKey(item)) ?? [];
}

function refuseErrors(diagnostics: Diagnostic[]): void {
  const found = diagnostics.find(({ severity }) => severity === "error");
  if (found) throw new Refusal(found);
}

/** Marks the source of a build and emits it again. The recorders are written to `folder`. */
export function markedBuild(real: Build, folder: string, remoteUrl: string): MarkedBuild {
  const realLosses = indexOf(real.gaps.filter(dropsItem));
  const { source, tracedItems } = markSource(real.source, {
    ...writeRecorders(folder, remoteUrl),
    audienceOf(spec) {
      // A hook on an event that only one tool has is for that tool alone, unless a gap reports it for another tool.
      const isForeign = (target: Target): boolean =>
        spec.kind === "hook" &&
        hookFormFor(real, spec, target)?.terms === "foreign" &&
        !realLosses(contributor(spec)).some((gap) => gap.target === target.id);
      return real.targets
        .filter((target) => hasInPlace(spec, target.id) || (goesTo(spec, target.id) && !isForeign(target)))
        .map(({ id }) => id);
    },
    leftOutFor: (item) => realLosses(item).map(({ target }) => target),
    modelsOf(item) {
      const models = real.targets.flatMap((target) => {
        const isIts = configuredModel(real.outputs, target)?.entry.from.some((from) => itemKey(from) === itemKey(item));
        const model = CLIENT_PROBES[target.id]?.models[1];
        return isIts && model ? [[target.id, model]] : [];
      });
      return Object.fromEntries(models);
    },
  });
  const { outputs, gaps, diagnostics } = emit(source, real.targets);
  refuseErrors(diagnostics);

  const marked = indexOf(gaps);
  // This gap names one item, but the size limit cuts off whichever items come last in the file.
  const cuts = gaps.filter(({ code, feature }) => code === "AGF206" && feature === "instructions.file");
  function concerning(traced: TracedItem): Gap[] {
    const { item, part, skipReason } = traced;
    if (item.kind === "instructions" || item.kind === "rule") return [...marked(item), ...cuts];
    if (item.kind !== "settings") {
      const isSwapped = skipReason !== undefined || item.kind === "hook" || item.kind === "mcp";
      return [...marked(item), ...(isSwapped ? realLosses(item) : [])];
    }
    if (part === "model") return realLosses(item).filter(({ feature }) => feature === "settings.foreign-model");
    return marked(item).filter((gap) => gap.feature === "settings" || gap.subject?.includes(guardedPath(traced)));
  }
  return {
    source,
    tracedItems,
    outputs,
    gapsOf: (traced, id) => concerning(traced).filter(({ target }) => target === id),
  };
}

/** Clients look for a repository's root. `git init` is not used, since it would copy the user's git templates. */
export function initRepository(root: string): void {
  putFile(join(root, ".git/HEAD"), "ref: refs/heads/main\n");
  for (const folder of ["objects", "refs"]) mkdirSync(join(root, ".git", folder));
}

export async function writeProject(
  root: string,
  outputs: Output[],
  samples: Map<string, string>,
  links: ReadonlyMap<string, string> = new Map(),
): Promise<void> {
  initRepository(root);
  // The links come first, since an output may go through one. A link to a folder needs that folder.
  for (const [path, behind] of links) {
    const isFolder = !outputs.some((output) => output.path === behind);
    for (const folder of [posix.dirname(path), isFolder ? behind : "."])
      mkdirSync(join(root, folder), { recursive: true });
    symlinkSync(posix.relative(posix.dirname(path), behind), join(root, path));
  }
  const disk = new Changeset(projectDestination(root));
  refuseErrors((await planOutputs(disk, { wanted: { outputs }, scope: { outputPaths: NO_PATHS } })).diagnostics);
  apply(disk.place, disk.changes(), "verify");
  for (const [path, content] of samples) putFile(join(root, path), content);
}
