/** Prints a spec's body for a target: picks the text of its fences, and fills in its path variables and references. */
import { PLUGIN_PLACEHOLDER } from "../../capabilities/dialect.ts";
import type { Item, Segment } from "../ir/source.ts";
import { trimBlankLines } from "../syntax/text.ts";
import { type Emission, uses } from "./emission.ts";
import type { Target } from "./target.ts";

export const SHARED_SKILLS = ".agents/skills";

export function readsSkillsIn(target: Target, folder: string): boolean {
  return (
    target.skills?.folder === folder ||
    (target.capabilities.kinds.skill?.reads?.some(({ path, partly }) => path === folder && !partly) ?? false)
  );
}

export function pathInText({ base = "" }: Target, path: string): string {
  return base + path;
}

/** Whether one of these tools deletes an `@word` that is not in backticks. */
export function needsQuotedWords(targets: readonly Target[]): boolean {
  return targets.some(({ capabilities }) => capabilities.kinds.instructions?.imports === "greedy");
}

export function reaches({ only }: Segment, id: string): boolean {
  return only?.includes(id) ?? true;
}

/** Joins segments of text. Where a fence was removed between two of them, their blank lines do not add up. */
export function joinSegments(segments: readonly string[]): string {
  const kept: string[] = [];
  let breaks = 0;
  for (const run of segments) {
    const text = breaks >= 2 ? run.replace(/^\n+/, "") : run;
    const trailing = text.endsWith("\n\n") ? 2 : Number(text.endsWith("\n"));
    breaks = trailing === text.length ? breaks + trailing : trailing;
    kept.push(text);
  }
  const text = trimBlankLines(kept.join(""));
  return text === "" ? "" : `${text}\n`;
}

/** The body for one target, with a final line break unless it is empty. */
export function textFor(body: readonly Segment[], id: string, quoted = false): string {
  return joinSegments(
    body.filter((segment) => reaches(segment, id)).map((segment) => (quoted && segment.quoted) || segment.text),
  );
}

const PLACES: Record<string, (target: Target) => string | undefined> = {
  SKILLS_DIR: (target) => (readsSkillsIn(target, SHARED_SKILLS) ? SHARED_SKILLS : target.skills?.folder),
  AGENTS_DIR: (target) => target.agents?.folder,
  COMMANDS_DIR: (target) => target.commands?.folder,
  RULES_DIR: (target) => target.rules?.folder,
  MCP_FILE: (target) => target.mcp?.file,
};
const VARIABLE = new RegExp(String.raw`\{\{\$(?:(${Object.keys(PLACES).join("|")})|(AGENT|SKILL):([^\s{}]+))\}\}`, "g");

/** Fills in `{{$SKILLS_DIR}}`, `{{$AGENT:name}}` and their like, for all the readers of one file. */
export function expand(emission: Emission, item: Item, text: string, readers: readonly Target[]): string {
  return withPluginRoot(emission, item, withVariables(emission, item, text, readers), readers);
}

/** A plugin's folder is known only after it is installed, so a text names it by a variable, which some tools lack. */
export function withPluginRoot(emission: Emission, item: Item, text: string, readers: readonly Target[]): string {
  if (!readers[0]?.pluginRoot || !text.includes(PLUGIN_PLACEHOLDER)) return text;
  const spellings = readers.map(({ pluginRoot }) => pluginRoot?.[item.kind]);
  for (const reader of readers.filter((_, index) => !spellings[index]))
    uses(emission, reader, item, `${item.kind}.plugin-root`, { field: [] });
  return text.replaceAll(PLUGIN_PLACEHOLDER, (written) => spellings.find(Boolean) ?? written);
}

function withVariables(emission: Emission, item: Item, text: string, readers: readonly Target[]): string {
  if (!text.includes("{{$")) return text;
  const agreed = (pick: (target: Target) => string | undefined): string | undefined => {
    const values = new Set(readers.map(pick));
    return values.size === 1 ? [...values][0] : undefined;
  };
  return text.replace(VARIABLE, (written, place: string | undefined, kind: string, name: string) => {
    if (place === undefined) {
      const noun = kind === "AGENT" ? "agent" : "skill";
      return (agreed(({ capabilities }) => capabilities.mentions?.[noun]) ?? `the NAME ${noun}`).replace(
        "NAME",
        () => name,
      );
    }
    const path = agreed((target) => {
      const own = PLACES[place]?.(target);
      return own && pathInText(target, own);
    });
    for (const reader of path ? [] : readers)
      uses(emission, reader, item, `${item.kind}.path-variables`, { subject: written });
    return path ?? written;
  });
}

/** A description for an item that has none: without it, a tool would use the marker as the description, or drop the item. */
export function summaryOf(text: string, name: string): string {
  const line = /[\p{L}\p{N}].*/u.exec(text.slice(0, 2000).replace(/<!--.*?-->/gs, ""))?.[0];
  return line?.slice(0, 200).trim() ?? name;
}
