/**
 * Writes permission rules and ignore lists. Each goes into the tool's own settings if it can, and otherwise to the
 * generated hook. What neither can enforce is a gap.
 */
import { supportOf } from "../../../capabilities/support.ts";
import { looksIntoLine } from "../../adapter/dialect.ts";
import { goesTo, type Item, type Spec } from "../../ir/source.ts";
import { lookUp } from "../../syntax/data.ts";
import { gitignoreMatcher, isPlainRelativePath } from "../../syntax/globs.ts";
import { trimBlankLines } from "../../syntax/text.ts";
import { contributor, type Emission, uses } from "../emission.ts";
import type { Target } from "../target.ts";
import { reaches } from "../text.ts";
import { nativeFields, viewOf } from "../view.ts";
import { hostOf } from "./adapter.ts";
import type { PermissionRule, RuleLists } from "./layout.ts";
import { addEntry } from "./outputs.ts";
import { emitPolicies, type PolicyText } from "./policy.ts";
import { commandWords, type SourceRule, spell } from "./rules.ts";
import { canAsk, emitRulesHook, type HookRules, rulesHookRoutes } from "./rules-hook.ts";

/** Writes the rule in one of the tool's lists. Returns false if no list can hold it. */
function addToList(emission: Emission, target: Target, lists: RuleLists, rule: PermissionRule, item: Item): boolean {
  const at = lists.at[rule.decision];
  // Only a restriction needs each form that the pattern may take.
  const texts = spell(rule, lists.spelling).slice(0, rule.decision === "allow" ? 1 : undefined);
  if (!at || texts.length === 0) return false;
  const from = [contributor(item)];
  for (const text of [...(lists.replaces ?? []), ...texts]) addEntry(emission, target, lists, from, "item", at, text);
  if (lists.required)
    for (const list of Object.values(lists.at)) addEntry(emission, target, lists, from, "default", list, []);
  return true;
}

/** Whether the rule denies a tool that a setting turns off, so that no hook is needed. */
function switchOff(emission: Emission, target: Target, rule: SourceRule): boolean {
  const key = rule.decision === "deny" && rule.pattern === undefined && lookUp(target.permissions?.switches, rule.tool);
  if (!key || !target.settings) return false;
  addEntry(emission, target, target.settings, [contributor(rule.item)], "key", key.at, key.off);
  return true;
}

/** Writes the rule in the tool's own settings or policy. Returns false if the tool has no equal for it. */
function addNatively(
  emission: Emission,
  target: Target,
  rule: SourceRule,
  all: SourceRule[],
  policies: PolicyText[],
): boolean {
  const { lists, keys, policy } = target.permissions ?? {};
  if (lists && addToList(emission, target, lists, rule, rule.item)) return true;
  const from = contributor(rule.item);
  const at = keys?.write(rule, all);
  if (keys && at) {
    // A key has one decision, and an ask rule must not replace a deny rule.
    const isDenied = (other: SourceRule) => other.decision === "deny" && String(keys.write(other, all)) === String(at);
    if (rule.decision === "deny" || !all.some(isDenied))
      addEntry(emission, target, { ...keys, order: keys.orderOf(rule, at) }, [from], "key", at, rule.decision);
    return true;
  }
  const asked = policy?.own && emission.source.config.outputs?.[target.id]?.["exec-policies-from-permissions"];
  // A policy's allow rule is wider than Claude Code's, so it is written only on request.
  const text = (asked ?? rule.decision !== "allow") && policy?.write(rule, target.capabilities.kinds.hook?.tools ?? {});
  if (text) policies.push({ text, from });
  return Boolean(text);
}

/** Whether a restriction on the first tool may hold for a call of the second. */
function restricts(tool: string, allowed: string): boolean {
  // A rule on reading a file stops changes too, and one on changing it holds for every tool that does.
  if (/^(?:Read|Edit|Write)$/.test(tool) && /^(?:Edit|Write)$/.test(allowed)) return true;
  const covers = (wide: string, narrow: string): boolean =>
    wide.includes("*") ? narrow.startsWith(wide.slice(0, wide.indexOf("*"))) : `${narrow}__`.startsWith(`${wide}__`);
  return covers(tool, allowed) || covers(allowed, tool);
}

/** Rules for the same tool are assumed to overlap, unless they name different hosts. */
function mayOverlap(allow: PermissionRule, restriction: PermissionRule): boolean {
  const isHost = ({ pattern = "" }: PermissionRule): boolean => /^domain:[^*]+$/.test(pattern);
  const areApart =
    isHost(allow) && isHost(restriction) && allow.pattern?.toLowerCase() !== restriction.pattern?.toLowerCase();
  return !areApart && restricts(restriction.tool, allow.tool);
}

/** The allow rules that a later `!` rule may narrow. A list in a tool's own spelling has no such exceptions. */
function narrowedAllows(rules: SourceRule[]): Set<SourceRule> {
  const narrowed = new Set<SourceRule>();
  const tools = new Set<string>();
  for (const rule of rules.filter(({ decision }) => decision === "allow").reverse()) {
    if (rule.pattern?.startsWith("!")) tools.add(rule.tool);
    else if (rule.pattern !== undefined && tools.has(rule.tool)) narrowed.add(rule);
  }
  return narrowed;
}

function emitDefaultMode(emission: Emission, target: Target): void {
  const spec = emission.source.specs.settings.findLast(
    (s) => goesTo(s, target.id) && s.fields.permissions?.["default-mode"],
  );
  const mode = spec?.fields.permissions?.["default-mode"];
  if (!spec || !mode) return;
  const lists = target.permissions?.lists;
  if (lists?.defaultMode) addEntry(emission, target, lists, [contributor(spec)], "key", lists.defaultMode, mode);
  uses(emission, target, spec, "settings.default-mode", { field: ["permissions", "default-mode"] });
}

/** `ignore` is what the generated hook must hide as well. */
export function emitPermissions(
  emission: Emission,
  target: Target,
  rules: SourceRule[],
  ignore: HookRules["ignore"],
): void {
  const host = hostOf(target);
  const { lists, policy, leaky } = target.permissions ?? {};
  const byHook: HookRules = { rules: [], ignore };
  const policies: PolicyText[] = [];
  // `emit` reports a whole spec that the tool has no place for.
  const hasSettings = supportOf(target.capabilities, "settings").level !== "unsupported";
  const unenforced: SourceRule[] = [];
  const narrowed = narrowedAllows(lists?.spelling ? rules : []);
  const allowsLast = rules.toSorted((a, b) => Number(a.decision === "allow") - Number(b.decision === "allow"));
  for (const rule of hasSettings ? allowsLast : []) {
    if (switchOff(emission, target, rule)) continue;
    const { decision, item, field, written } = rule;
    const report = (trait: string) => uses(emission, target, item, `settings.${trait}`, { field, subject: written });
    // A restriction beats an allow rule, so where the restriction is lost, the allow rule would approve more.
    const widens = decision === "allow" && (narrowed.has(rule) || unenforced.some((other) => mayOverlap(rule, other)));
    const isNative = !widens && addNatively(emission, target, rule, rules, policies);
    const unless = isNative && decision === "ask" && commandWords(rule) ? host?.facts.policySees : undefined;
    const leaks = leaky === "commands" ? looksIntoLine(rule) : leaky && decision === "deny";
    const needsHook = decision !== "allow" && (!isNative || unless || leaks);
    const routes = needsHook ? rulesHookRoutes(host, [rule]) : [];
    if (routes.length > 0) byHook.rules.push({ ...rule, unless });
    else if (needsHook && !isNative) unenforced.push(rule);
    if (isNative) report(decision);
    else if (decision !== "allow" && rule.pattern?.startsWith("!") && lists?.spelling?.read && lists.at[decision])
      report("no-exception");
    else if (decision === "allow") report("inexact-allow");
    else if (!host || routes.length === 0) report("unenforced");
    else report(decision === "deny" ? "deny-by-hook" : canAsk(host, routes) ? "ask-by-hook" : "ask-as-deny");

    if (!isNative || (routes.length > 0 && leaky !== "commands")) continue;
    if (lists && rule.reason) report("protected-reason");
    if (lists && rule.tool === "Write" && rule.pattern !== undefined && decision !== "allow") {
      addToList(emission, target, lists, { ...rule, tool: "Edit" }, item);
      report("write-pattern");
    }
  }
  if (hasSettings) emitDefaultMode(emission, target);
  if (policy) emitPolicies(emission, target, policy, policies);
  if (host) emitRulesHook(emission, host, byHook);
}

/** A code fence, open or closed. The Markdown parser is too slow to load for a small compile. */
const FENCED = /^( *)(`{3,}|~{3,}).*((?:\n(?! *\2[`~]* *$).*)*)(?:\n.*)?/gm;

/** The lines of the body's code fences if it has any, else the whole body. */
function textOf(spec: Spec<"ignore">, id: string): string {
  const body = spec.body.map((segment) => (reaches(segment, id) ? segment.text : "")).join("");
  const blocks = [...body.matchAll(FENCED)].map(([, indent, , text = ""]) => text.replaceAll(`\n${indent}`, "\n"));
  if (blocks.length === 0) return trimBlankLines(body);
  // A pattern that is appended to the file lands after the last fence, and must not be taken for prose.
  const appended =
    body
      .split(FENCED)
      .at(-1)
      ?.match(/\n(?![#<-])\S+$/gm) ?? [];
  return trimBlankLines([...blocks, ...appended].join(""));
}

function patternsOf(text: string): string[] {
  const lines = text.split("\n").map((line) => (line.endsWith("\\ ") ? line : line.trimEnd()));
  return lines.filter((line) => line !== "" && !line.startsWith("#"));
}

/** A pattern with a slash in it starts at the root, wherever the tool is started. */
function asRulePattern(pattern: string): string {
  return /^[^!/*].*\/./.test(pattern) ? `/${pattern}` : pattern;
}

/** In one list with the deny rules, a `!` pattern could exempt a file from one of those rules. */
function undoesRule(pattern: string, rules: SourceRule[]): boolean {
  const path = pattern.replace(/^!\/?/, "");
  if (!pattern.startsWith("!") || !isPlainRelativePath(path)) return false;
  const denied = rules.flatMap((rule) =>
    rule.decision === "deny" && rule.tool === "Read" ? (rule.pattern ?? []) : [],
  );
  const patterns = denied.map((text) => text.replace(/^\.\//, ""));
  return gitignoreMatcher(patterns).ignores(path) || patterns.some(gitignoreMatcher(path).ignores);
}

/** Writes the ignore file, or `Read` deny rules. Returns the patterns that the generated hook must enforce. */
export function emitIgnore(emission: Emission, target: Target, rules: SourceRule[]): HookRules["ignore"] {
  if (supportOf(target.capabilities, "ignore").level === "unsupported") return [];
  const lists = emission.source.specs.ignore.flatMap((item) => {
    const text = goesTo(item, target.id) ? textOf(item, target.id).trimEnd() : "";
    if (text === "") return [];
    uses(emission, target, item, "ignore");
    nativeFields(viewOf(emission, item, target));
    return [{ item, text }];
  });
  if (lists.length === 0) return [];
  if (target.ignore) {
    const placed = { path: target.ignore.file, targets: [target.id], from: lists.map(({ item }) => contributor(item)) };
    const text = lists.map((list) => `${list.text}\n`).join("");
    emission.outputs.push({ type: "block", ...placed, comment: "hash", position: "start", text });
    if (!target.ignore.leaky) return [];
  }
  const native = target.permissions?.lists;
  return lists
    .flatMap(({ item, text }) => patternsOf(text).map((pattern) => ({ pattern, item })))
    .filter(({ pattern, item }) => {
      if (!native) return true;
      const rule = { tool: "Read", pattern: asRulePattern(pattern), decision: "deny" } as const;
      return !undoesRule(pattern, rules) && !addToList(emission, target, native, rule, item);
    });
}
