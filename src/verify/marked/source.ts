/**
 * The source as the probe builds it: each item carries a mark, and nothing in it can run the user's code or name
 * another endpoint. So it is made from lists of what may stay, and a field that is added later stays out.
 */

import { contributor } from "../../emit/emission.ts";
import type { Config } from "../../ir/config.ts";
import { liftedField } from "../../ir/fields.ts";
import { type SpecKind, specKinds } from "../../ir/kinds.ts";
import type { Contributor } from "../../ir/output.ts";
import type { AnySpec, Item, Segment, Source, Spec } from "../../ir/source.ts";
import { parseToolRule } from "../../ir/tools.ts";
import { type Fields, groupBy } from "../../syntax/data.ts";
import { shellWord } from "../../syntax/quoting.ts";
import { VALUE_HEADER, VALUE_NAME } from "../session/recorders.ts";
import { PROBE_FOLDER } from "../trials/samples.ts";

/** One row of the probe's table. */
export interface Subject {
  item: Contributor;
  /** As marked. Absent for the instruction file, and where `untried` is set. */
  spec?: AnySpec;
  /** Which part of the item: a fence, or a kind of rule or setting. */
  part?: string;
  /** The targets that the source means it for. */
  audience: string[];
  mark: string;
  /** The text that the mark follows, as the source has it. */
  text?: string;
  /** Stands in the description. */
  listing?: string;
  /** Why it is not in the marked build. */
  untried?: string;
}

export interface Stand {
  hookRecorder: string;
  serverRecorder: string;
  remoteUrl: string;
  audienceOf(spec: AnySpec): string[];
  /** The targets that the real build leaves an item out for. A recorder in its place might not be. */
  leftOutFor(item: Contributor): string[];
  /** For a settings spec: a model for each target that the real build gives one from it. */
  modelsOf(item: Contributor): Record<string, string>;
}

const PROMPT_FIELDS = "description argument-hint disable-model-invocation";
const KEPT: Partial<Record<SpecKind, string>> = {
  rule: "description globs alwaysApply scope",
  skill: `${PROMPT_FIELDS} paths license compatibility`,
  command: PROMPT_FIELDS,
  agent: "description tools can disallowedTools readonly color",
  hook: "event matcher on match",
  mcp: "type",
  settings: "",
  ignore: "",
};

export function guardedPath({ mark }: Pick<Subject, "mark">): string {
  return `${PROBE_FOLDER}/guarded-${mark.replace(/\D/g, "")}`;
}

/** Every syntax with which a prompt runs a command has a `!`. Only the one of a comment stays. */
export function defused(text: string): string {
  return text.replace(/<!--|!/g, (found) => (found === "!" ? "." : found));
}

function kept(kind: SpecKind, fields: Fields, listing: string): Fields {
  const names = ["disabled", ...(KEPT[kind] ?? "").split(" ")];
  const result = Object.fromEntries(Object.entries(fields).filter(([name]) => names.includes(name)));
  // The mark goes first, since clients cut long descriptions.
  if (typeof result.description === "string") result.description = `${listing}${defused(result.description)}`;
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
class Marker {
  constructor(
    private readonly stand: Stand,
    /** The subjects so far, of all items. */
    private readonly subjects: Subject[],
    private readonly audience: string[],
  ) {}

  private add(item: Item, more: Partial<Subject> = {}): Subject {
    const mark = `AGFMARK${this.subjects.length}Z`;
    const subject = { item: contributor(item), audience: this.audience, mark, ...more };
    this.subjects.push(subject);
    return subject;
  }

  /** One mark at the end of the text that each fence's targets get, so that text which is cut short is missed. */
  body(item: Item, more: Partial<Subject> = {}): Segment[] {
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
      { ...segment, text: defused(segment.text), quoted: segment.quoted && defused(segment.quoted) },
      ...(lasts.includes(segment) ? [markFor(segment)] : []),
    ]);
    return isPrompt && texts.every(({ only }) => only) ? [...body, markFor({ offset: 0 })] : body;
  }

  spec(real: AnySpec): AnySpec[] {
    const untried = whyUntried(real);
    if (untried) {
      this.add(real, { untried });
      return [];
    }
    const { kind } = real;
    const listing = kind === "rule" ? "" : `AGFLIST${this.subjects.length}Z `;
    const described = { ...(kind !== "rule" && { description: "" }), ...real.fields } as Fields;
    const native = Object.entries(real.native).map(([id, block]) => {
      const lifted = Object.entries(block).filter(([key]) => liftedField(kind, key));
      return [id, kept(kind, Object.fromEntries(lifted), listing)];
    });
    const fields = kept(kind, described, listing);
    const spec = { ...real, fields, native: Object.fromEntries(native), extra: {}, assets: [], body: [] } as AnySpec;
    if (spec.kind === "hook" || spec.kind === "mcp") {
      const { mark, item } = this.add(spec, { spec });
      spec.except = [...real.except, ...this.stand.leftOutFor(item)];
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
    return { command: ["sh", this.stand.hookRecorder, mark].map(shellWord).join(" "), timeout: 60 };
  }

  private server({ fields: { type, url } }: Spec<"mcp">, mark: string): Fields {
    const value = `\${${VALUE_NAME}}`;
    if (!url) return { command: "node", args: [this.stand.serverRecorder, mark], env: { [VALUE_NAME]: value } };
    const transport = type === "sse" ? type : "http";
    return { url: `${this.stand.remoteUrl}/${transport}/${mark}`, headers: { [VALUE_HEADER]: value } };
  }

  /** The user's own rules could stop the probe's calls, so each kind of denial is tried with one rule of its own. */
  private settings(real: Spec<"settings">, spec: AnySpec): Fields {
    const { permissions, model, protected: guarded } = real.fields;
    const denied = (permissions?.deny ?? []).flatMap((entry) => parseToolRule(entry) ?? []).map(({ tool }) => tool);
    const pathFor = (part: string): string => guardedPath(this.add(spec, { spec, part }));
    const before = this.subjects.length;
    const deny = [
      ...(denied.includes("Bash") ? [`Bash(mkdir ${pathFor("deny Bash")}:*)`] : []),
      ...(denied.includes("Read") ? [`Read(/${pathFor("deny Read")})`] : []),
      ...(denied.includes("Edit") || denied.includes("Write") ? [`Edit(/${pathFor("deny Edit")})`] : []),
    ];
    const fields: Fields = deny.length > 0 ? { permissions: { deny } } : {};
    if (guarded?.decision === "deny") fields.protected = { paths: [pathFor("protected")], decision: "deny" };
    if (model) fields.model = this.stand.modelsOf(this.add(spec, { spec, part: "model" }).item);
    const hasMore = permissions?.allow || permissions?.ask || (guarded && !fields.protected);
    if (hasMore || this.subjects.length === before) {
      const untried = "only deny rules and the model are tried";
      this.add(spec, { part: this.subjects.length > before ? "the rest" : undefined, untried });
    }
    return fields;
  }
}

function whyUntried(spec: AnySpec): string | undefined {
  if (KEPT[spec.kind] === undefined) return "no command-line client uses it in a session";
  if (spec.kind === "mcp" && spec.fields.type === "ws") return "the probe has no WebSocket server";
  if (spec.kind === "mcp" && spec.fields["agent-only"]) return "it is named in a subagent's frontmatter";
  // A skill's path is put into its prompt before shell blocks are run.
  return `${spec.scope}/${spec.name}`.includes("`") ? "its name could be taken for a shell block" : undefined;
}

export function markSource(real: Source, stand: Stand): { source: Source; subjects: Subject[] } {
  const subjects: Subject[] = [];
  const instructions = real.instructions.map((item) => ({
    ...item,
    body: new Marker(stand, subjects, real.targets).body(item),
  }));
  const marked = (spec: AnySpec): AnySpec[] => {
    const audience = stand.audienceOf(spec);
    return audience.length > 0 ? new Marker(stand, subjects, audience).spec(spec) : [];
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
  };
  return { source, subjects };
}
