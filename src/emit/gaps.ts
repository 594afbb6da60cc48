/** Turns gaps into diagnostics: one for each target and feature, however many specs it concerns. */
import { TARGET_IDS, type TargetId } from "../../capabilities/ids.ts";
import { toolsNamed } from "../../capabilities/index.ts";
import type { Config } from "../ir/config.ts";
import type { Diagnostic, Severity } from "../ir/diagnostic.ts";
import { type ItemKind, nounOf, SPEC_KINDS } from "../ir/kinds.ts";
import type { Gap } from "../ir/output.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { countOf } from "../syntax/words.ts";

const NAMES_SHOWN = 3;

/** As the `field` of an entry in `coverage.accept`, it means the gap of the kind itself, and none of its fields. */
export const KIND_ITSELF = "self";

/** With one of these gaps, a tool lets an agent do something that the source forbids. */
const RESTRICTIONS = [
  "hook",
  "hook.unread-file",
  "ignore",
  "settings.unenforced",
  "agent.tools",
  "agent.disallowedTools",
  "agent.tool-patterns",
  "agent.readonly",
  "agent.hooks",
  "skill.hooks",
  "skill.disable-model-invocation",
  "mcp.includeTools",
  "mcp.excludeTools",
];

/** Whether a restriction does not hold. A guard that is left out never does. */
export function isRestriction({ code, feature }: Pick<Diagnostic, "code"> & Pick<Gap, "feature">): boolean {
  const isGuard = ["hook", "ignore", "settings"].includes(partsOf({ feature }).kind);
  const isGrant = ["settings.inexact-allow", "settings.allow", "settings.plugin-parts"].includes(feature);
  return code !== "AGF203" && (RESTRICTIONS.includes(feature) || (code === "AGF201" && isGuard && !isGrant));
}

export function partsOf({ feature }: Pick<Gap, "feature">): { kind: ItemKind; field?: string } {
  const [kind, ...rest] = feature.split(".");
  return { kind: kind as ItemKind, field: rest.join(".") || undefined };
}

export function pluralOf(kind: ItemKind): string {
  return kind === "instructions" ? kind : SPEC_KINDS[kind].folder;
}

/** An entry with no `field` accepts every gap of its kind. */
export function isAccepted(gap: Gap, { coverage }: Config): boolean {
  const { kind, field } = partsOf(gap);
  return (coverage?.accept ?? []).some(
    (entry) =>
      (entry.target?.includes(gap.target) ?? true) &&
      [kind, `${kind}s`, pluralOf(kind)].includes(entry.kind ?? kind) &&
      (entry.field === undefined || [field ?? KIND_ITSELF, gap.subject, gap.file].includes(entry.field)),
  );
}

/** The item of `coverage.accept` that silences a gap. */
export function acceptEntry(gap: Pick<Gap, "target" | "feature">): string {
  const { kind, field } = partsOf(gap);
  return `{ target: ${gap.target}, kind: ${pluralOf(kind)}${field ? `, field: ${field}` : ""} }`;
}

export function severityOf({ code }: Gap, config: Config): Severity | undefined {
  if (code === "AGF203") return "info";
  const policy = code === "AGF201" ? config["on-unsupported"] : undefined;
  if (policy === "silent") return undefined;
  return policy === "error" || config.coverage?.["fail-on-notes"] ? "error" : "warning";
}

function firstFew(words: string[]): string {
  return (
    words.slice(0, NAMES_SHOWN).join(", ") +
    (words.length > NAMES_SHOWN ? `, and ${words.length - NAMES_SHOWN} more` : "")
  );
}

/** A loss in the registry calls the tool "it". This puts in the tool's name. */
export function lossInWords({ target, loss }: Pick<Gap, "target" | "loss">): string {
  const name = toolsNamed([target])[0]?.name ?? target;
  const named = loss.replace(/^it(s?) /, (_, owns) => (owns ? `${name}'s ` : `${name} `));
  return named === loss ? `for ${name}, ${loss}` : named;
}

function describe(gaps: [Gap, ...Gap[]], severity: Severity): Diagnostic {
  const [first] = gaps;
  const { code, target, feature, item } = first;
  const items = [...groupBy(gaps, (gap) => gap.item.path + gap.item.name).values()].map(
    ([gap]) => gap?.item.name ?? "",
  );
  const subjects = unique(gaps.flatMap(({ subject }) => subject ?? []));
  const counted =
    item.kind === "instructions"
      ? "the instructions"
      : `${countOf(items.length, nounOf(item.kind))}: ${firstFew(items)}`;
  const parts = subjects.length > 0 ? `${firstFew(subjects.map((subject) => `\`${subject}\``))} in ` : "";
  const files = unique(gaps.flatMap(({ file }) => (file ? `\`${file}\`` : [])));
  const unwritten = files.length > 0 ? `; not written: ${firstFew(files)}` : "";
  return {
    code,
    severity,
    at: first.at(),
    message: `${lossInWords(first)} (${code === "AGF201" ? "left out: " : ""}${parts}${counted}${unwritten})`,
    help: first.help || `If that is fine, add \`${acceptEntry(first)}\` to \`coverage.accept\`.`,
    gap: { target, feature, count: items.length },
  };
}

export function gapDiagnostics(gaps: readonly Gap[], config: Config): Diagnostic[] {
  const open = config.coverage?.accept ? gaps.filter((gap) => !isAccepted(gap, config)) : gaps;
  const groups = groupBy(open, ({ target, code, feature, loss }) => `${target} ${code} ${feature} ${loss}`);
  const order = ([gap]: Gap[]): number => TARGET_IDS.indexOf(gap?.target as TargetId);
  return ([...groups.values()] as [Gap, ...Gap[]][])
    .sort((a, b) => order(a) - order(b))
    .flatMap((group) => {
      const severity = severityOf(group[0], config);
      return severity ? [describe(group, severity)] : [];
    });
}
