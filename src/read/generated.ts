/** Removes from a native text what a compiler added to it: the marker, the index of rules and the inlined rules. */

import { posix } from "node:path";
import {
  afterMarker,
  GENERATORS,
  type InlinedRule,
  type SplitInstructions,
  splitAgnosticAiRules,
  type Unmarked,
  unmarkOthers,
} from "../compat/generated-text.ts";
import {
  BARE_INSTRUCTIONS,
  INDEX_HEADING,
  INDEX_INTRO,
  RULE_COMMENT,
  ruleHeading,
  startsWithMarker,
} from "../emit/marker.ts";

/** For Markdown, in which a marker is an HTML comment. */
export function unmark(text: string): Unmarked {
  const body = /^\n*<!--/.test(text) ? afterMarker(text, "agf") : undefined;
  return body === undefined ? (unmarkOthers(text) ?? { body: text }) : { body, generator: "agf" };
}

/** The generator of a TOML, YAML or script file. */
export function generatorOf(text: string): string | undefined {
  const firstLine = /^(?:#!.*\n)?((?:#|\/\/).*)/.exec(text)?.[1] ?? "";
  return GENERATORS.find((program) => startsWithMarker(firstLine, program));
}

/** A formatter may have rewrapped the lines. */
const INDEX = new RegExp(
  `^${INDEX_HEADING}\\n\\n${INDEX_INTRO.replace(/\s/g, "\\s")}\\n\\n((?:[-*] (?:.|\\n +(?=\\S))*:\\s+\`[^\`\\n]+\`(?:\\n|$))+)\\n?`,
  "m",
);

/** The lines of agf's index of rules: when to read each file. An ejected project has them, with no marker. */
export function indexOf(text: string): { condition: string; path: string }[] {
  const lines = (INDEX.exec(text)?.[1] ?? "").replace(/\n +/g, " ").matchAll(/^[-*] +(.*): `([^`]+)`$/gm);
  return Array.from(lines, ([, condition = "", path = ""]) => ({ condition, path }));
}

function splitAgfRules(text: string): SplitInstructions {
  // Splitting at a pattern with one group puts each rule's source file at an odd index.
  const [body = "", ...rest] = text.split(RULE_COMMENT);
  const ended = (part: string): string => (part.trim() === "" ? "" : `${part.trimEnd()}\n`);
  const rules = rest.flatMap((path, at): InlinedRule[] => {
    const name = posix.basename(path, ".md");
    const section = rest[at + 1] ?? "";
    // Up to release 0.2.0, the heading was the rule's name.
    const heading = [ruleHeading(path), `## ${name}\n\n`].find((text) => text && section.startsWith(text)) ?? "";
    return at % 2 === 0 ? [{ name, body: ended(section.slice(heading.length)) }] : [];
  });
  return { body: body.trim() === BARE_INSTRUCTIONS ? "" : ended(body), rules };
}

/** Separates a generated instruction file's own text from the rules that were inlined in it. */
export function inlinedRules(text: string, generator: string | undefined): SplitInstructions {
  if (generator === "agf" || INDEX.test(text)) return splitAgfRules(text.replace(INDEX, ""));
  return splitAgnosticAiRules(text);
}
