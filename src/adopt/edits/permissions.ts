/**
 * Moves hand edits of permission lists into the source. A rule has no key, so an edit shows only as one rule that is
 * missing and perhaps one that was added.
 */
import { toTextFile } from "../../disk/read.ts";
import type { Build } from "../../driver/mode.ts";
import { rulesOf, type SourceRule, spell, unspell } from "../../emit/guards/rules.ts";
import type { Target } from "../../emit/target.ts";
import { goesTo, type Spec } from "../../ir/source.ts";
import { parseToolRule, printToolRule, type ToolRule } from "../../ir/tools.ts";
import type { Plan } from "../../plan/plan.ts";
import type { PlannedFile } from "../../plan/states.ts";
import { hashOfValue } from "../../plan/value-tree.ts";
import { permissionName, permissionOf } from "../../read/guards.ts";
import type { NativeItem } from "../../read/item.ts";
import { readItems } from "../../read/items.ts";
import { parseNativeText } from "../../read/parse.ts";
import type { NativeProject } from "../../read/project.ts";
import { whyNotItem } from "../../read/usable.ts";
import { asList, groupBy, type KeyPath, unique, type Value, valueAt } from "../../syntax/data.ts";
import type { Left } from "../left-alone.ts";
import type { KeyChange } from "../spec-file.ts";
import { type Edit, settingEdits } from "./reader.ts";

interface NativeRule extends ToolRule {
  list: string;
  text: string;
  item: NativeItem;
}

/** A rule of the source that is missing from a tool's file, and the one that takes its place in the spec. */
interface RuleChange {
  from: string;
  rule: SourceRule;
  next?: NativeRule;
}

function rulesIn(items: readonly NativeItem[]): NativeRule[] {
  return items.flatMap((item) => {
    const [list = "", text = ""] = permissionOf(item) ?? [];
    const [rule] = list === "default-mode" ? [] : (parseToolRule(text) ?? []);
    return rule ? [{ ...rule, list, text, item }] : [];
  });
}

/** The rules that agf wrote to a file and that it lacks now, and those in it that the source does not account for. */
function compare(project: NativeProject, { path, after, entries = [] }: PlannedFile, { ledger }: Plan) {
  const file = project.at(path).find(({ kind, ignored }) => kind === "hook" && !ignored);
  if (!file || !after || !entries.some(({ state }) => state === "missing" || state === "edited")) return undefined;
  const recorded = new Set(
    ledger.records.flatMap(({ only, hash, at, ...record }) => (record.path === path && !only ? `${hash} ${at}` : [])),
  );
  const planned = parseNativeText(file, toTextFile(path, after));
  const wasWritten = (entry: KeyPath): boolean =>
    recorded.has(`${hashOfValue(valueAt(planned.data, entry) as Value)} ${entry.filter((step) => step === `${step}`)}`);
  const [wanted, found] = [
    rulesIn(readItems(project.tree, file, file.targets[0], planned)),
    rulesIn(project.items(file)),
  ];
  const names = new Set(found.map(({ item }) => item.name));
  const missing = wanted.filter(({ item }) => !names.has(item.name) && item.entries.some(wasWritten));
  return { missing, found };
}

/** The names under which a tool's reader finds a rule of the source. */
function namesOf(rule: SourceRule, { permissions }: Target): string[] {
  const spelling = permissions?.lists?.spelling;
  const forms = spell(rule, spelling).flatMap((text) => unspell(text, spelling, rule.decision) ?? []);
  return [rule, ...forms].map((form) => permissionName(rule.decision, printToolRule(form)));
}

/** Finds the rule that replaces `old`: the same rule in another list, or the most similar rule in the same list. */
function successorOf(old: NativeRule, added: readonly NativeRule[]): NativeRule | undefined {
  const sharedStart = ({ text }: NativeRule): number => [...`${text}\0`].findIndex((char, at) => char !== old.text[at]);
  const firstWord = ({ pattern = "" }: NativeRule): string | undefined => /\w+/.exec(pattern)?.[0];
  // Only a rule about the same subject replaces a restriction. Otherwise any new rule could remove a deleted one.
  const isSameSubject = (rule: NativeRule): boolean =>
    rule.tool === old.tool && (old.list === "allow" || firstWord(rule) === firstWord(old));
  const isAlike = (rule: NativeRule): boolean =>
    rule.list === old.list && (isSameSubject(rule) || isNarrower(rule, old) || isNarrower(old, rule));
  const moved = added.find(({ text }) => permissionName("", text) === permissionName("", old.text));
  return moved ?? added.filter(isAlike).sort((a, b) => sharedStart(b) - sharedStart(a))[0];
}

/** Whether `wide` surely covers every call that `rule` does. */
function isNarrower(rule: ToolRule, wide: ToolRule): boolean {
  if (wide.pattern === undefined) return `${rule.tool}__`.startsWith(`${wide.tool}__`);
  const start = (wide.tool === "Bash" ? /^([^*]*?)[: ]\*$/ : /^([^*]*\/)\*\*$/).exec(wide.pattern)?.[1];
  const rest = start !== undefined && rule.pattern?.startsWith(start) ? rule.pattern.slice(start.length) : undefined;
  return (
    rule.tool === wide.tool && rest !== undefined && (wide.tool === "Bash" ? /^(?:$| )/ : /^(?!.*\.\.)/).test(rest)
  );
}

/** A permission that one tool was given by hand must not reach the spec's other tools. */
function mayReplace(next: NativeRule, rule: SourceRule): boolean {
  const isPrivate = (rule.item as Spec).only?.length === 1;
  return next.list !== "allow" || isPrivate || (rule.decision === "allow" && isNarrower(next, rule));
}

/** A spec's lists with all of its changes made. A rule that is changed keeps its place. */
function editsOf(build: Build, spec: Spec<"settings">, changes: readonly RuleChange[]): Edit[] {
  const lists = unique(changes.flatMap(({ rule, next }) => [rule.decision, ...asList(next?.list)]));
  const rules = rulesOf(spec, []).filter(({ field }) => field[0] === "permissions");
  const keyOf = (rule: SourceRule): string => `${rule.decision} ${rule.written} ${printToolRule(rule)}`;
  const byRule = groupBy(changes, ({ rule }) => keyOf(rule));
  return lists.flatMap((list) => {
    const successors = (own: readonly RuleChange[]): string[] =>
      own.flatMap(({ next }) => (next?.list === list ? next.text : []));
    const entries = groupBy(
      rules.filter(({ decision }) => decision === list),
      ({ written }) => written,
    );
    // One entry, such as `web`, may stand for several rules.
    const kept = [...entries].flatMap(([written, parts]) => {
      if (!parts.some((part) => byRule.has(keyOf(part)))) return [written];
      return parts.flatMap((part) =>
        byRule.has(keyOf(part)) ? successors(byRule.get(keyOf(part)) ?? []) : printToolRule(part),
      );
    });
    const value = unique([...kept, ...successors(changes)]);
    const setting: KeyChange = [["permissions", list], value.length > 0 ? value : undefined];
    return unique(changes.map(({ from }) => from)).flatMap((from) => settingEdits(build, from, spec, setting));
  });
}

interface RuleEdits {
  edits: Edit[];
  /** The native rules that went into a spec. */
  taken: NativeItem[];
  left: Left[];
}

export function ruleEdits(project: NativeProject, build: Build, plan: Plan): RuleEdits {
  const { source } = build;
  const [changes, left]: [RuleChange[], Left[]] = [[], []];
  for (const file of plan.files) {
    const { missing: [first, ...rest] = [], found = [] } = compare(project, file, plan) ?? {};
    if (!first) continue;
    const { target } = first.item;
    const rules = source.specs.settings.filter((spec) => goesTo(spec, target.id)).flatMap((spec) => rulesOf(spec, []));
    const byName = groupBy(
      rules.flatMap((rule) => unique(namesOf(rule, target)).map((name) => ({ name, rule }))),
      ({ name }) => name,
    );
    let added = found.filter(({ item }) => !byName.has(item.name));
    for (const old of [first, ...rest]) {
      const own = (byName.get(old.item.name) ?? []).map(({ rule }) => rule);
      const next = successorOf(old, added);
      const isUsable = next !== undefined && !whyNotItem(project, next.item);
      added = added.filter((rule) => rule !== next);
      // A file that was reset or overwritten must not remove a restriction from every tool.
      const isReplaced = isUsable && own.every((rule) => mayReplace(next, rule));
      const isCarried = (old.list === "allow" || isReplaced) && own.every(({ field }) => field[0] === "permissions");
      for (const rule of isCarried ? own : [])
        changes.push({ from: file.path, rule, next: isUsable && mayReplace(next, rule) ? next : undefined });
      const spec = own[0]?.item.origin.file.path;
      if (!isCarried && spec)
        left.push({
          path: file.path,
          entry: old.item.name,
          reason: { code: "restriction-restored", spec, wasReplaced: isUsable },
        });
    }
  }
  const bySpec = groupBy(changes, ({ rule }) => rule.item as Spec<"settings">);
  return {
    edits: [...bySpec].flatMap(([spec, own]) => editsOf(build, spec, own)),
    taken: changes.flatMap(({ next }) => next?.item ?? []),
    left,
  };
}
