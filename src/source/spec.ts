/** Checks a draft's values, and makes it a spec. */
import { RULE_CONDITION_KEYS } from "../../capabilities/common.ts";
import { KNOWN_IDS, toolsNamed } from "../../capabilities/index.ts";
import { error, warning } from "../ir/diagnostic.ts";
import type { FieldTable } from "../ir/field-types.ts";
import { IDENTITY_FIELDS, liftedField, SPEC_FIELDS } from "../ir/fields.ts";
import type { SpecKind } from "../ir/kinds.ts";
import type { AnySpec, Draft, Segment } from "../ir/source.ts";
import { type Fields, isFields, lookUp } from "../syntax/data.ts";
import { nearest } from "../syntax/words.ts";
import { checkTargetId } from "./config.ts";
import type { SourceFiles } from "./files.ts";
import { checkMeaning } from "./meaning.ts";
import { type Checking, checkValue, checkVerbatim } from "./values.ts";

function checkNativeBlock(checking: Checking, kind: SpecKind, key: string, block: Fields): Fields {
  const checked = Object.entries(block).map(([field, value]) => {
    const type = liftedField(kind, field);
    return [
      field,
      type && value !== null && value !== undefined
        ? checkValue(checking, type, value, [key, field])
        : checkVerbatim(checking, value, [key, field]),
    ];
  });
  return Object.fromEntries(checked);
}

function bare(key: string): string {
  return key.replace(/[-_]/g, "").toLowerCase();
}

function singular(key: string): string {
  return bare(key).replace(/s$/, "");
}

/** The known key that `key` is a slip for: the same but for case, `-` and `_`, or a letter or two away. */
export function nearMiss(key: string, known: readonly string[]): string | undefined {
  return known.find((name) => bare(name) === bare(key)) ?? nearest(key, known, key.length > 9 ? 2 : 1);
}

function warnOfSecondKey({ document, diagnostics }: Checking, ignored: string, read: string): void {
  const message = `agf reads \`${read}\`, and ignores \`${ignored}\` beside it`;
  diagnostics.push(warning("LINT007", document.locate([ignored], "key"), message, "Join the two under one key."));
}

/** A rule that was copied from a tool's folder may keep that tool's key for when it loads. */
function warnOfNativeCondition({ document, diagnostics }: Checking, key: string): void {
  const always = RULE_CONDITION_KEYS.get(key);
  const hasCondition = ["globs", "paths", "scope", "alwaysApply"].some((known) => known in document.data);
  if (!always || hasCondition || always.includes(document.data[key])) return;
  const message = `agf does not read \`${key}\`, so this rule is not limited by it`;
  const help = "Use `globs` for a rule about some files, or `alwaysApply: false` for one that loads on demand.";
  diagnostics.push(warning("LINT007", document.locate([key], "key"), message, help));
}

function warnOfNearMiss(checking: Checking, kind: SpecKind, key: string, targets: string[]): void {
  const { document, diagnostics } = checking;
  const isNative = toolsNamed(targets).some(({ kinds }) => kinds[kind]?.otherKeys?.includes(key));
  if (isNative) return;
  const known = [...Object.keys(IDENTITY_FIELDS), ...Object.keys(SPEC_FIELDS[kind])];
  const meant = nearMiss(key, known);
  if (!meant) return;
  if (meant in document.data) {
    // Beside the known key, a similar word is more likely another key: `mode` and `model`.
    if (singular(key) === singular(meant)) warnOfSecondKey(checking, key, meant);
    return;
  }
  if (kind === "settings" || kind === "environment") return;
  const help = `Rename it to \`${meant}\`, or move it under \`x-<target>\` if it is a tool's own key.`;
  diagnostics.push(
    warning("LINT007", document.locate([key], "key"), `agf does not read \`${key}\`, so the setting is lost`, help),
  );
}

/** The ids that these keys list. `*` is no id, but stands for all. */
function listedTargets({ document, diagnostics }: Checking, identity: Fields, keys: string[]): string[] {
  return keys.flatMap((key) =>
    ((identity[key] ?? []) as string[])
      .map((id) => id.toLowerCase())
      .filter((id, index) => id === "*" || checkTargetId(id, () => document.locate([key, index]), diagnostics)),
  );
}

/** Of the two keys `target` counts, as in agnostic-ai. */
function onlyTargets(checking: Checking, identity: Fields): string[] {
  const [one = [], many = []] = ["target", "targets"].map((key) => listedTargets(checking, identity, [key]));
  if (one.length === 0) return many;
  if (many.some((id) => !one.includes(id))) warnOfSecondKey(checking, "targets", "target");
  return one;
}

/** The known key that `written` is in another letter case, unless the spec has that too; else `written`. */
function keyMeant(written: string, table: FieldTable, data: Fields): string {
  if (Object.hasOwn(table, written) || Object.hasOwn(IDENTITY_FIELDS, written)) return written;
  const isMeant = (name: string): boolean => name.toLowerCase() === written.toLowerCase() && !(name in data);
  return Object.keys({ ...IDENTITY_FIELDS, ...table }).find(isMeant) ?? written;
}

export function buildSpec(files: SourceFiles, draft: Draft<SpecKind>, body: Segment[], targets: string[]): AnySpec {
  const { kind, document } = draft;
  const checking = { document, diagnostics: files.diagnostics };
  const table: FieldTable = SPEC_FIELDS[kind];
  const [identity, fields, extra]: [Fields, Fields, Fields] = [{}, {}, {}];
  const native: Record<string, Fields> = {};
  for (const [written, value] of Object.entries(document.data)) {
    if (value === null || value === undefined) continue;
    const key = keyMeant(written, table, document.data);
    const type = lookUp(table, key) ?? lookUp<FieldTable[string]>(IDENTITY_FIELDS, key);
    const id = /^x-(.+)$/i.exec(key)?.[1]?.toLowerCase();
    if (type) {
      const checked = checkValue(checking, type, value, [written]);
      if (checked !== undefined) (Object.hasOwn(table, key) ? fields : identity)[key] = checked;
    } else if (id && KNOWN_IDS.has(id) && isFields(value)) {
      // `x-Claude` and `x-claude` are one block.
      native[id] = { ...native[id], ...checkNativeBlock(checking, kind, key, value) };
    } else if (id && KNOWN_IDS.has(id)) {
      const help = "Write `key: value` lines under it.";
      files.diagnostics.push(error("AGF001", document.locate([key]), `\`${key}\` must be a mapping`, help));
    } else if (id && isFields(value) && nearest(id, KNOWN_IDS)) {
      checkTargetId(id, () => document.locate([key], "key"), files.diagnostics);
    } else if (key !== "$schema" && key !== "__proto__") {
      extra[key] = checkVerbatim(checking, value, [written]);
      warnOfNearMiss(checking, kind, key, targets);
      if (kind === "rule") warnOfNativeCondition(checking, key);
    }
  }
  for (const key of ["model", "effort"]) {
    const ids = Object.keys(isFields(fields[key]) ? fields[key] : {}).filter((id) => id !== "default");
    for (const id of ids) checkTargetId(id, () => document.locate([key, id], "key"), files.diagnostics);
  }

  const only = onlyTargets(checking, identity);
  const except = listedTargets(checking, identity, ["target-exclude", "targets-exclude"]);
  const spec = {
    kind,
    name: typeof identity.name === "string" && identity.name !== "" ? identity.name : draft.name,
    layer: draft.layer,
    origin: document,
    body,
    only: only.length > 0 && !only.includes("*") ? only : undefined,
    except: except.includes("*") ? [...KNOWN_IDS] : except,
    fields,
    extra,
    native,
    scope: draft.scope,
    assets: draft.assets,
  } as AnySpec;
  checkMeaning(files, spec);
  return spec;
}
