/** Takes each rule to the tool's own means, else to the generated hook, and reports what neither can do. */
import { supportOf } from "../../../capabilities/support.ts";
import { goesTo, type Item } from "../../ir/source.ts";
import { lookUp } from "../../syntax/data.ts";
import { contributor, type Emission, uses } from "../emission.ts";
import type { Target } from "../target.ts";
import { hostOf } from "./adapter.ts";
import { canAsk, emitGuard, type Guard, guardRoutes } from "./guard.ts";
import type { PermissionRule, RuleLists } from "./layout.ts";
import { addEntry } from "./outputs.ts";
import { emitPolicies, type PolicyText } from "./policy.ts";
import { commandWords, type SourceRule } from "./rules.ts";
import { spell } from "./spelling.ts";

/** Whether the rule went into one of the tool's lists. */
export function addToList(
  emission: Emission,
  target: Target,
  lists: RuleLists,
  rule: PermissionRule,
  item: Item,
): boolean {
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

/** Whether the rule denies a tool that a setting turns off, which leaves nothing to get round. */
function switchOff(emission: Emission, target: Target, rule: SourceRule): boolean {
  const key = rule.decision === "deny" && rule.pattern === undefined && lookUp(target.permissions?.switches, rule.tool);
  if (!key || !target.settings) return false;
  addEntry(emission, target, target.settings, [contributor(rule.item)], "key", key.at, key.off);
  return true;
}

/** Whether one of the tool's own means took the rule. */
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
    // A key has one decision, and a question must not take the place of a denial.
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

/** Only two hosts can be told apart without doubt. */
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
  ignore: Guard["ignore"],
): void {
  const host = hostOf(target);
  const { lists, policy, leaky } = target.permissions ?? {};
  const guard: Guard = { rules: [], ignore };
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
    const needsHook = decision !== "allow" && (!isNative || unless || (leaky && decision === "deny"));
    const routes = needsHook ? guardRoutes(host, [rule]) : [];
    if (routes.length > 0) guard.rules.push({ ...rule, unless });
    else if (needsHook && !isNative) unenforced.push(rule);
    if (isNative) report(decision);
    else if (decision !== "allow" && rule.pattern?.startsWith("!") && lists?.spelling?.read && lists.at[decision])
      report("no-exception");
    else if (decision === "allow") report("inexact-allow");
    else if (!host || routes.length === 0) report("unenforced");
    else report(decision === "deny" ? "deny-by-hook" : canAsk(host, routes) ? "ask-by-hook" : "ask-as-deny");

    if (!isNative || routes.length > 0) continue;
    if (lists && rule.reason) report("protected-reason");
    if (lists && rule.tool === "Write" && rule.pattern !== undefined && decision !== "allow") {
      addToList(emission, target, lists, { ...rule, tool: "Edit" }, item);
      report("write-pattern");
    }
  }
  if (hasSettings) emitDefaultMode(emission, target);
  if (policy) emitPolicies(emission, target, policy, policies);
  if (host) emitGuard(emission, host, guard);
}
