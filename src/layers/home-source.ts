/** Fits a source to a place that has no project around it. */

import { activationOf } from "../emit/instructions/activation.ts";
import { type Diagnostic, error } from "../ir/diagnostic.ts";
import type { Source, Spec } from "../ir/source.ts";
import { type Fields, isFields, type Value } from "../syntax/data.ts";
import { quotesOf } from "../syntax/shell/parse.ts";
import type { Home } from "./home.ts";

const CONDITIONS = ["scope", "globs", "paths", "alwaysApply", "target", "targets", "target-exclude", "targets-exclude"];

function conditionalRule(rule: Spec<"rule">): Diagnostic | undefined {
  const blocks = [{}, ...Object.values(rule.native)];
  const isAlways = blocks.every((block) => activationOf({ ...rule.fields, ...block }, rule.scope).mode === "always");
  if (isAlways && !rule.only && rule.except.length === 0) return undefined;
  const key = CONDITIONS.find((name) => name in rule.origin.data && rule.origin.data[name] !== true);
  const cause = key ? `\`${key}\`` : rule.scope ? "its subfolder" : "an `x-<target>` block";
  const help = isAlways
    ? "Put the text in a `::target` fence instead."
    : "Take the condition away, or move the rule into a project's source.";
  const message = `a rule in the home source applies everywhere, but ${cause} limits this one`;
  return error("LINT010", rule.origin.locate(key ? [key] : []), message, help);
}

/** A path to a script, alone or after the project's root. Group 1 is that root's variable, and 2 the rest of the word. */
const SCRIPT =
  /(?:(\$\{?CLAUDE_PROJECT_DIR\}?"?\/)|(?<=^|[\s"'=;&|(])(?:\.\/)?)(\.(?:agnostic-ai\/scripts|(?:claude|codex|gemini)\/hooks)\/([^\s"'`;&|)<>]*))/g;

/** Hooks start in whatever project is open, so a script of the home source needs the home folder before it. */
function anchorScripts({ root }: Home, source: Source, hook: Spec<"hook">): Spec<"hook"> {
  const anchor = (text: string, isWord: boolean): string => {
    const quotes = quotesOf(text);
    return text.replace(SCRIPT, (written, variable: string | undefined, path: string, name: string, at: number) => {
      const isOwn = source.scripts.some((script) => `/${script.path}`.endsWith(`/${name}`));
      if (!isOwn && !path.startsWith(".agnostic-ai")) return written;
      const quote = isWord ? "'" : quotes[at];
      if (quote === "'") return `${root}/${path}`;
      return (variable?.replace("CLAUDE_PROJECT_DIR", "HOME") ?? (quote ? "${HOME}/" : '"${HOME}"/')) + path;
    });
  };
  const inValue = (value: Value | undefined, isWord: boolean): Value | undefined =>
    typeof value === "string"
      ? anchor(value, isWord)
      : Array.isArray(value)
        ? value.map((item) => inValue(item, isWord) ?? null)
        : value;
  const inFields = (fields: Fields): Fields => {
    const isProgram = fields.args !== undefined && !/\s/.test(String(fields.command));
    const isWord = { command: isProgram, args: true, commandWindows: true };
    const entries = Object.entries(isWord).flatMap(([key, word]) =>
      key in fields ? [[key, inValue(fields[key], word)]] : [],
    );
    return { ...fields, ...Object.fromEntries(entries) };
  };
  const native = Object.entries(hook.native).map(([id, block]) => [id, isFields(block) ? inFields(block) : block]);
  return { ...hook, fields: inFields(hook.fields as Fields), native: Object.fromEntries(native) };
}

/** The source as it is emitted. A rule that only a project could limit is an error, and is never widened. */
export function fitToHome(home: Home, source: Source, diagnostics: Diagnostic[]): Source {
  const rule = source.specs.rule.filter((spec) => {
    const problem = spec.fields.disabled ? undefined : conditionalRule(spec);
    if (problem) diagnostics.push(problem);
    return !problem;
  });
  const hook = source.specs.hook.map((spec) => anchorScripts(home, source, spec));
  return { ...source, specs: { ...source.specs, rule, hook } };
}
