/** Codex's exec policy: `prefix_rule(...)` calls in Starlark. A file with one mistake stops Codex from starting. */
import type { Decision, PolicyLayout } from "../../src/emit/guards/layout.ts";
import { commandWords } from "../../src/emit/guards/rules.ts";
import { asList, type Fields, type Value, withoutUndefined } from "../../src/syntax/data.ts";
import { leadingWords } from "../../src/syntax/shell/parse.ts";

const DECISIONS: Record<Decision, string> = { allow: "allow", ask: "prompt", deny: "forbidden" };
const KEYS = ["pattern", "decision", "justification", "match", "not_match"];

function print(policy: Fields): string {
  const value = (item: Value | undefined): string =>
    Array.isArray(item) ? `[${item.map(value).join(", ")}]` : JSON.stringify(String(item));
  const lines = Object.entries(withoutUndefined(policy)).map(([key, item]) => `    ${key} = ${value(item)},\n`);
  return `prefix_rule(\n${lines.join("")})\n`;
}

function isWord(value: Value): boolean {
  return typeof value !== "object" && String(value).trim() !== "";
}

function isWords(value: Value | undefined, isItem = isWord): value is Value[] {
  return Array.isArray(value) && value.length > 0 && value.every(isItem);
}

function writeOwn(policy: Fields): string | { key: string; expected: string } {
  const { pattern, decision, justification } = policy;
  const isEntry = (entry: Value) => isWord(entry) || isWords(entry);
  const unknown = Object.keys(policy).find((key) => !KEYS.includes(key));
  if (unknown) return { key: unknown, expected: `one of the keys ${KEYS.join(", ")}` };
  if (!isWords(pattern, isEntry)) return { key: "pattern", expected: "a list of words, as in `[git, push]`" };
  if (!Object.values(DECISIONS).includes(String(decision))) {
    return { key: "decision", expected: "`allow`, `prompt` or `forbidden`" };
  }
  if (justification && !isWord(justification)) return { key: "justification", expected: "text" };
  const fits = (example: Value): boolean => {
    const texts = Array.isArray(example) ? example.map(String) : leadingWords(String(example)).words;
    return pattern.every((choices, at) => asList(choices).some((choice) => String(choice) === texts[at]));
  };
  const examples = (key: string) => (policy[key] ? asList(policy[key]) : undefined);
  for (const key of ["match", "not_match"]) {
    if (examples(key)?.every((example) => isEntry(example) && fits(example) === (key === "match")) !== false) continue;
    return { key, expected: `a list of commands that the pattern ${key === "match" ? "matches" : "does not match"}` };
  }
  const rest = {
    justification: justification || undefined,
    match: examples("match"),
    not_match: examples("not_match"),
  };
  return print({ pattern, decision, ...rest });
}

export const execPolicy: PolicyLayout = {
  // Codex adds the commands that a user approves to `default.rules`, so the rules that agf derives keep out of it.
  file: ".codex/rules/agf.rules",
  format: "text",
  write(rule) {
    const command = commandWords(rule);
    // A prefix is wider than one exact command. That is harmless only for a question.
    if (!command || !(command.isPrefix || rule.decision === "ask")) return undefined;
    return print({ pattern: command.words, decision: DECISIONS[rule.decision] });
  },
  read({ text }) {
    const call = /^prefix_rule\(\s*pattern\s*=\s*\[([^[\]]*)\]\s*,\s*decision\s*=\s*["'](forbidden|prompt)["']/gm;
    return [...text.matchAll(call)].flatMap(({ 1: list = "", 2: word, index }) => {
      const words = [...list.matchAll(/["']([^"']*)["']/g)].map((match) => match[1]);
      const rule = {
        tool: "Bash",
        pattern: `${words.join(" ")} *`,
        decision: word === "prompt" ? "ask" : "deny",
      } as const;
      return commandWords(rule)?.words.length === words.length ? [{ rule, at: index }] : [];
    });
  },
  own: {
    file: ".codex/rules/default.rules",
    overlay: "codex.exec-policies.yaml",
    headerOverlay: "codex.exec-policies-header.txt",
    write: writeOwn,
  },
};
