/** Merges the fields of several versions: the most common value is shared, and the others go under `x-<target>`. */
import { REGISTRY } from "../../../capabilities/index.ts";
import { TOOL_FILTERS } from "../../emit/config/mcp-tools.ts";
import type { Target } from "../../emit/target.ts";
import { overriddenField } from "../../ir/fields.ts";
import type { SpecKind } from "../../ir/kinds.ts";
import { WRITING_TOOLS } from "../../ir/tools.ts";
import { asList, type Fields, groupBy, isFields, lookUp, unique, type Value } from "../../syntax/data.ts";
import { collapseSpace } from "../../syntax/text.ts";
import { checkedValue, holds, type Reading, without } from "../item.ts";
import { MANUAL, readToolNames } from "../items.ts";
import { reachOf } from "../rule.ts";

/** One tool's fields for an item. */
export type Version = Reading & { target: Target };

const REACH = ["globs", "alwaysApply", "scope"];
const RESTRICTIONS = ["tools", "disallowedTools", "readonly", MANUAL];
/** One vendor's names mean nothing to another, so each tool keeps its own. */
const PER_TOOL = ["model", "effort"];

/** A normal form of a field's value: two values with the same meaning give the same string. */
export function comparableValue(kind: SpecKind, field: string, value: Value | undefined): string | undefined {
  const sorted = (inner: Value | undefined): unknown =>
    isFields(inner)
      ? Object.entries(inner)
          .sort()
          .map(([key, member]) => [key, sorted(member)])
      : inner;
  const checked = checkedValue(kind, field, value) ?? value;
  if (checked === undefined || (checked === false && field !== "user-invocable" && field !== "alwaysApply"))
    return undefined;
  if (Array.isArray(checked) && field !== "args")
    return JSON.stringify(checked.map((item) => JSON.stringify(sorted(item))).sort());
  return typeof checked === "string" ? collapseSpace(checked) : JSON.stringify(sorted(checked));
}

/** Whether a field at the top of a spec would change what this tool gets. */
export function usesField({ capabilities }: Target, kind: SpecKind, field: string): boolean {
  const facts = capabilities.kinds[kind];
  if (kind === "mcp" && (field === "type" || TOOL_FILTERS.includes(field))) return true;
  return lookUp(facts?.keys, field) !== undefined || lookUp(facts?.traits, field) !== undefined;
}

/** Whether the tool would get its own version from this shared value. */
function agrees(kind: SpecKind, field: string, { target, fields }: Version, shared: Value | undefined): boolean {
  const { capabilities } = target;
  const names =
    kind === "agent" && field === "tools" ? (checkedValue(kind, field, shared) as string[] | undefined) : undefined;
  const written = names?.flatMap((name) => lookUp(capabilities.tools, name) ?? []);
  const isExact = names?.every((name) => !name.startsWith("mcp__") && !name.includes("("));
  const seen = written && isExact && capabilities.tools ? readToolNames(capabilities, written).tools : undefined;
  return [shared, seen ?? shared].some(
    (value) => comparableValue(kind, field, value) === comparableValue(kind, field, fields[field]),
  );
}

/** A tool without tool lists treats a list that forbids writing as `readonly`. */
function turnsReadonly({ target, fields }: Version, field: string, value: Value | undefined): boolean {
  if (!target.agents?.readonly || fields.readonly || (field !== "tools" && field !== "disallowedTools")) return false;
  const names = asList(checkedValue("agent", field, value)).map(String);
  const writes = names.some((name) => WRITING_TOOLS.includes(name));
  return field === "tools" ? !writes && !names.some((name) => /^(?:Bash|mcp__|\*)/.test(name)) : writes;
}

class FieldMerge {
  readonly top: Fields = {};
  readonly blocks = new Map<string, Fields>();
  readonly differing: string[] = [];

  /** `others` counts the tools that have no version, and so get the top-level fields. */
  constructor(
    readonly kind: SpecKind,
    readonly versions: readonly Version[],
    readonly others: number,
  ) {}

  keep(item: Version, fields: Fields): void {
    this.blocks.set(item.target.id, { ...this.blocks.get(item.target.id), ...fields });
  }

  /** Records the tool's own value of a field, or a null that removes the shared value. */
  override(item: Version, field: string): void {
    const value = item.fields[field];
    const isLifted = value === undefined || overriddenField(this.kind, field) !== undefined;
    this.keep(item, (!isLifted && lookUp(item.spelled, field)) || { [field]: value ?? null });
    this.differing.push(field);
  }

  perTool(field: string): void {
    const having = this.versions.filter(({ fields }) => fields[field] !== undefined);
    const values = unique(having.map(({ fields }) => String(fields[field])));
    const isForeign = ({ target }: Version): boolean =>
      REGISTRY.some(({ models }) => models?.own?.test(values[0] ?? "")) &&
      !target.capabilities.models?.own?.test(values[0] ?? "");
    const lacking = this.versions.filter((item) => !having.includes(item) && usesField(item.target, this.kind, field));
    const isCommon = values.length === 1 && lacking.length + this.others === 0 && !having.some(isForeign);
    const isPlain = isCommon || values.join() === "inherit";
    this.top[field] = isPlain
      ? values[0]
      : Object.fromEntries(having.map(({ target, fields }) => [target.id, fields[field]]));
  }

  shared(field: string): void {
    // A version that keeps the key in its `x-<target>` block needs no shared value, which would only be approximate.
    const open = this.versions.filter(
      ({ own, spelled }) => !Object.hasOwn(own, field) && !(field === "readonly" && own.tools && spelled.tools),
    );
    const having = open.filter(({ fields }) => fields[field] !== undefined);
    const alike = [...groupBy(having, ({ fields }) => comparableValue(this.kind, field, fields[field])).values()];
    const [model] = alike.sort((a, b) => b.length - a.length)[0] ?? [];
    const approximate = this.others > 0 ? this.versions.find(({ fields }) => fields[field] !== undefined) : undefined;
    const value = (model ?? approximate)?.fields[field];
    const isAffected = (item: Version): boolean =>
      item.fields[field] !== undefined ||
      (field !== "description" && usesField(item.target, this.kind, field)) ||
      (this.kind === "agent" && turnsReadonly(item, field, value));
    const differing = open.filter((item) => isAffected(item) && !agrees(this.kind, field, item, value));
    const lacking = differing.filter(({ fields }) => fields[field] === undefined);
    const served = (alike[0]?.length ?? 0) + this.others;
    if (lacking.length < served || TOOL_FILTERS.includes(field) || (this.others > 0 && RESTRICTIONS.includes(field))) {
      this.top[field] = value;
      for (const item of differing) this.override(item, field);
    } else {
      for (const item of having) this.override(item, field);
    }
  }

  /** Tools with no version get the narrowest reach that any tool has, so that nothing becomes always-on. */
  reach(): void {
    const reachKey = ({ fields }: Version): string => JSON.stringify(reachOf(fields));
    const narrow = this.versions.filter(({ fields }) => reachOf(fields).when !== "start");
    const model = narrow.find(({ fields }) => fields.scope) ?? narrow[0] ?? this.versions[0];
    if (!model) return;
    const { when } = reachOf(model.fields);
    for (const field of REACH) this.top[field] = model.fields[field];
    for (const item of this.versions) {
      const own = reachOf(item.fields).when;
      if (own === "manual" && this.top.description) this.keep(item, { description: null });
      if (reachKey(item) === reachKey(model)) continue;
      const stated: Fields = { ...item.fields, alwaysApply: own === "start" ? true : item.fields.alwaysApply };
      const changed = REACH.filter((field) => JSON.stringify(stated[field]) !== JSON.stringify(this.top[field]));
      const needed = changed.filter((field) => own !== "start" || field !== "globs");
      this.keep(item, Object.fromEntries(needed.map((field) => [field, stated[field] ?? null])));
      this.differing.push(when === "path" && own === "path" ? "globs" : "when it applies");
    }
  }
}

/** `versions` has one item for each tool, the preferred one first. */
export function mergeVersions(
  kind: SpecKind,
  versions: readonly Version[],
  others: number,
): { data: Fields; differing: string[] } {
  const merge = new FieldMerge(kind, versions, others);
  for (const field of unique(versions.flatMap(({ fields }) => Object.keys(fields)))) {
    if (PER_TOOL.includes(field)) merge.perTool(field);
    else if (kind !== "rule" || !REACH.includes(field)) merge.shared(field);
  }
  if (kind === "rule") merge.reach();
  // Leave out the keys that hide one tool's copy from another tool, since the emitter adds them.
  const hiding = versions.flatMap(({ target }) => target.capabilities.kinds[kind]?.reads ?? []);
  for (const item of versions) {
    const implied = hiding.filter(
      ({ path, unless }) => unless && path === item.target.rules?.folder && holds(item.own, unless),
    );
    const own = without(
      item.own,
      implied.flatMap(({ unless = {} }) => Object.keys(unless)),
    );
    if (Object.keys(own).length > 0) merge.keep(item, own);
  }
  const blocks = versions.flatMap(({ target: { id } }) =>
    asList(merge.blocks.get(id)).map((block) => [`x-${id}`, block]),
  );
  return { data: { ...merge.top, ...Object.fromEntries(blocks) }, differing: unique(merge.differing) };
}
