/** Recognises and removes the text that rulesync, ruler and agnostic-ai add to the native files that they write. */
import { findMarker } from "../emit/marker.ts";

/** The source folders of other compilers. */
export const OTHER_SOURCE_FOLDERS = [".rulesync", ".ruler", ".agentsmesh"];

/** The programs whose marker can be in a file of any format. */
export const GENERATORS = ["agf", "agnostic-ai"];

export interface Unmarked {
  body: string;
  /** The program whose marker the text had. */
  generator?: string;
}

export interface InlinedRule {
  name: string;
  globs?: string[];
  body: string;
}

/** An instruction file, split into its own text and the rules that were inlined in it. */
export interface SplitInstructions {
  body: string;
  rules: InlinedRule[];
}

const RULER_PART = /^<!-- Source: (?:\S*\.ruler\/.+|AGENTS\.md) -->(?:\n+|$)/gm;
/** The block of rules is not among these, since `splitAgnosticAiRules` reads it. */
const ADDED_BLOCK =
  /^<!-- agnostic-ai:(reviews|local|target-overview|models|memory|builtin-skills|agents):start -->$[\s\S]*?^<!-- agnostic-ai:\1:end -->\n*/gm;
const BLOCK_EDGE = /^<!-- agnostic-ai:(?:import|global):(?:start|end)\b.*-->\n+/gm;

/** What rulesync puts before the root text, for a tool that has no rule files. */
const RULESYNC_INDEX =
  /^Please also reference the following (?:rules|documents) as needed\b.*\n+(?:(?:rules\[| |@|<).*\n+)*/;

/** The text after the marker of `program`, if it starts with one. */
export function afterMarker(text: string, program: string): string | undefined {
  const found = findMarker(text, program);
  return found && /^\n*$/.test(text.slice(0, found.start)) ? text.slice(found.end) : undefined;
}

/** Returns undefined if none of these programs wrote the Markdown text. */
export function unmarkOthers(text: string): Unmarked | undefined {
  if (RULESYNC_INDEX.test(text)) return { body: text.replace(RULESYNC_INDEX, ""), generator: "rulesync" };
  if (!text.includes("<!-- ")) return undefined;
  const afterRuler = afterMarker(text, "Ruler");
  if (afterRuler !== undefined || text.search(RULER_PART) >= 0) {
    return { body: (afterRuler ?? text).replace(RULER_PART, "").replace(/^\n+/, ""), generator: "ruler" };
  }
  const body = afterMarker(text, "agnostic-ai")?.replace(ADDED_BLOCK, "").replace(BLOCK_EDGE, "");
  return body === undefined ? undefined : { body, generator: "agnostic-ai" };
}

const RULES_BLOCK = /^<!-- agnostic-ai:rules:start -->$([\s\S]*?)^<!-- agnostic-ai:rules:end -->\n*/m;
const RULE_HEAD = /^### (.+)\n+<!-- source: (.*)-->\n(?:Applies to: (.*)\n)?/gm;

export function splitAgnosticAiRules(text: string): SplitInstructions {
  const block = RULES_BLOCK.exec(text);
  const inner = block?.[1] ?? "";
  const heads = [...inner.matchAll(RULE_HEAD)];
  if (!block || heads.length === 0) return { body: text, rules: [] };
  const rules = heads.map(({ 0: head, 1: name = "", 2: source = "", 3: globs, index }, at): InlinedRule => {
    const shift = Number(/headings: \+(\d)/.exec(source)?.[1] ?? 0);
    const body = inner.slice(index + head.length, heads[at + 1]?.index).replace(/^\n+/, "");
    return {
      name,
      globs: globs?.match(/[^`]+(?=`(?:,|$))/g) ?? undefined,
      body: `${body.replace(new RegExp(`^#{${shift}}(?=#+ )(?=#{${Math.max(4 - shift, 0)}})`, "gm"), "").trimEnd()}\n`,
    };
  });
  return { body: text.slice(0, block.index) + text.slice(block.index + block[0].length), rules };
}
