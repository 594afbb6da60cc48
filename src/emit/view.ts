/** Builds the view of a spec for one target: its `x-<target>` block is applied, and its model and effort are chosen. */
import { REGISTRY } from "../../capabilities/index.ts";
import { supportOf } from "../../capabilities/support.ts";
import type { SpecFields } from "../ir/fields.ts";
import { overriddenField, SPEC_FIELDS } from "../ir/fields.ts";
import type { SpecKind } from "../ir/kinds.ts";
import { goesTo, lacks, type Spec } from "../ir/source.ts";
import { type Fields, isFields, lookUp, type Value } from "../syntax/data.ts";
import { type Emission, uses } from "./emission.ts";
import type { Lose, Target } from "./target.ts";

export interface View<Kind extends SpecKind = SpecKind> {
  spec: Spec<Kind>;
  target: Target;
  fields: SpecFields<Kind>;
  /** The fields that were given for this target by name, and are therefore in its own terms. */
  own: ReadonlySet<string>;
  /** The keys of `x-<target>` that are no fields of the source. They are written as they are; null removes a key. */
  verbatim: Fields;
  lose: Lose;
}

const NO_KEYS: ReadonlySet<string> = new Set();

function forTarget(value: Value | undefined, id: string): { value?: string; own: boolean } {
  if (!isFields(value)) return { value: value === undefined || value === null ? undefined : String(value), own: false };
  const named = lookUp(value, id);
  return { value: forTarget(named ?? value.default, id).value, own: named !== undefined };
}

/** Replaces `model` and `effort` by this target's, through a tier if the model names one. */
function chooseModel(emission: Emission, target: Target, fields: Fields, lose: Lose): void {
  const { id, models } = target.capabilities;
  let model = forTarget(fields.model, id);
  let effort = forTarget(fields.effort, id);
  const tier = model.own ? undefined : lookUp(emission.source.config.models, model.value ?? "");
  if (isFields(tier)) {
    model = forTarget(tier, id);
    if (effort.value === undefined) effort = forTarget(tier.effort, id);
  }
  const name = model.value;
  const isShared = name !== undefined && !model.own;
  const isForeign = (given: string): boolean =>
    models?.takes
      ? !models.takes.test(given)
      : !models?.own?.test(given) && REGISTRY.some((other) => other.models?.own?.test(given));
  const foreign = isShared && isForeign(name);
  // Every tool's default for a subagent is to inherit, so leaving that word out loses nothing.
  if (foreign && name !== "inherit") lose("foreign-model", name);
  fields.model = foreign ? undefined : (lookUp(models?.aliases, name ?? "") ?? name);
  fields.effort = effort.value;
}

export function viewOf<Kind extends SpecKind>(emission: Emission, spec: Spec<Kind>, target: Target): View<Kind> {
  const lose: Lose = (trait, subject) => {
    const field = [trait === "foreign-model" ? "model" : trait === "other-keys" ? (subject ?? "") : trait];
    uses(emission, target, spec, `${spec.kind}.${trait}`, { subject, field });
  };
  const block = spec.native[target.id];
  const hasModel = spec.kind !== "hook" && ("model" in spec.fields || "effort" in spec.fields);
  if (!block && !hasModel) return { spec, target, fields: spec.fields, own: NO_KEYS, verbatim: {}, lose };

  const fields = { ...spec.fields } as Fields;
  const [own, verbatim] = [new Set<string>(), {} as Fields];
  for (const [key, value] of Object.entries(block ?? {})) {
    const isField = overriddenField(spec.kind, key) !== undefined;
    if (!isField || value === null) verbatim[key] = value;
    if (!Object.hasOwn(SPEC_FIELDS[spec.kind], key) || (spec.kind === "settings" && key !== "model")) continue;
    // A key that is written as it is takes the place of the shared field, which is then no loss.
    fields[key] = isField ? (value ?? undefined) : undefined;
    own.add(key);
  }
  if (spec.kind !== "hook") chooseModel(emission, target, fields, lose);
  return { spec, target, fields: fields as SpecFields<Kind>, own, verbatim, lose };
}

/** The views of a spec for the targets that should get it and have its kind. `emit` reports those that lack the kind. */
export function viewsOf<Kind extends SpecKind>(emission: Emission, spec: Spec<Kind>): View<Kind>[] {
  return emission.targets
    .filter(({ id }) => goesTo(spec, id) && lacks(spec, id))
    .filter((target) => supportOf(target.capabilities, spec.kind).level !== "unsupported")
    .map((target) => viewOf(emission, spec, target));
}

export function targetsOf(views: readonly { target: Target }[]): Target[] {
  return views.map(({ target }) => target);
}

/**
 * Maps each field to its native key, and reports each field that has none, so that none is dropped silently. `handled`
 * names those that the caller deals with. A description is for people, and is no loss where a tool has none.
 */
export function nativeFields(view: View, handled: readonly string[] = [], fields = view.fields as Fields): Fields {
  const { spec, target, own, lose } = view;
  const facts = target.capabilities.kinds[spec.kind];
  const efforts = target.capabilities.models?.[spec.kind === "settings" ? "settingsEfforts" : "efforts"];
  const native: Fields = {};
  for (const [field, value] of Object.entries(fields)) {
    if (value === undefined || field === "disabled" || handled.includes(field)) continue;
    const key = lookUp(facts?.keys, field) ?? (own.has(field) ? field : undefined);
    if (field === "effort" && key && efforts && !own.has(field) && !efforts.includes(String(value))) {
      lose("effort-value", String(value));
      continue;
    }
    if (key) native[key] = value;
    const stated = lookUp(facts?.traits, field) !== undefined;
    if (field !== "description" && !own.has(field) && (!key || stated)) lose(field);
  }
  for (const [key, value] of Object.entries(spec.extra)) {
    if (facts?.toleratesKeys || facts?.otherKeys?.includes(key)) native[key] = value;
    else if (view.verbatim[key] === undefined) lose("other-keys", key);
  }
  return native;
}

/** For a spec that gets no file of its own: reports each field that its frontmatter would have held. */
export function loseFrontmatter(view: View, handled: readonly string[]): void {
  for (const key of Object.keys({ ...nativeFields(view, handled), ...view.verbatim })) view.lose("other-keys", key);
}

/** Applies the keys of `x-<target>` on top of the generated fields. */
export function withVerbatim(native: Fields, { verbatim }: Pick<View, "verbatim">): Fields {
  const result = { ...native };
  for (const [key, value] of Object.entries(verbatim)) result[key] = value ?? undefined;
  return result;
}
