/**
 * Tells which entries grant something. An overlay or a tool's own keys in a spec can hold any setting, so this
 * looks at the words that the tools use in such keys. A wrong "yes" costs little: agf asks before it restores the key.
 */
import type { EntryOutput } from "../ir/output.ts";
import { isFields, type Value } from "../syntax/data.ts";

/** Matched against a key in lower case, with spaces between its words. */
const GRANTING_KEY =
  /\b(?:allow(?:ed|list)?|approv(?:e|ed|al)|trust(?:ed)?|auto accept|yolo|bypass|dangerous(?:ly)?|writable|network access|(?:default|sandbox|permission) mode|(?:additional|include) directories|excluded commands|enabled? (?:all|mcpjson|plugins|weaker))\b/;
const SANDBOX_SWITCH = /\bsandbox(?: enabled)?$/;
const RESTRICTING: readonly Value[] = [false, null, "deny", "ask", "prompt", "plan", "read-only", "untrusted"];

function wordsOf(keys: readonly string[]): string {
  return keys
    .join(" ")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[-_.]/g, " ")
    .toLowerCase();
}

function grants(keys: readonly string[], value: Value | undefined): boolean {
  if (Array.isArray(value)) return value.some((item) => grants(keys, item));
  if (isFields(value)) return Object.entries(value).some(([key, member]) => grants([...keys, key], member));
  if (value === undefined) return false;
  if (value === false) return SANDBOX_SWITCH.test(wordsOf(keys));
  return value === "allow" || (!RESTRICTING.includes(value) && GRANTING_KEY.test(wordsOf(keys)));
}

/** Whether an entry lets a tool do something that it would otherwise refuse or ask about. */
export function isGrant(output: EntryOutput): boolean {
  if (output.mode === "default") return false;
  return grants(
    output.at.filter((step) => typeof step === "string"),
    output.value,
  );
}
