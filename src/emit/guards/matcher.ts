/** Translates a hook's matcher to a tool's own names. The adapter tests the original again. */

import { dialectHooks } from "../../../capabilities/dialect.ts";
import { takesNameLists } from "../../../capabilities/support.ts";
import type { HookFacts } from "../../../capabilities/types.ts";
import { lookUp, unique } from "../../syntax/data.ts";
import { splitOutsideBrackets } from "../../syntax/words.ts";

/** Tools that are only another form of one, so that a tool which lacks them loses nothing. */
const FORM_OF: Record<string, string> = { Task: "Agent", MultiEdit: "Edit", NotebookEdit: "Edit", PowerShell: "Bash" };
const ALIASES = ["Task", "MultiEdit"];

export function matchesAll(matcher: string | undefined): boolean {
  return matcher === undefined || /^(?:\*?|\^?\.[*+]\$?)$/.test(matcher.trim());
}

function isNameList(matcher: string): boolean {
  return /^[\w\s,|-]+$/.test(matcher);
}

export function isValidMatcher(matcher: string): boolean {
  try {
    return matchesAll(matcher) || Boolean(new RegExp(matcher));
  } catch {
    return false;
  }
}

function testFor(matcher: string, syntax: HookFacts["matcherSyntax"] = "names-or-regex"): (name: string) => boolean {
  if (syntax === "names-or-regex" && isNameList(matcher)) {
    const names = splitOutsideBrackets(matcher, ",|");
    return (name) => names.includes(name);
  }
  const pattern = new RegExp(syntax === "anchored" ? `^(?:${matcher})$` : matcher);
  return (name) => pattern.test(name);
}

export function matches(matcher: string, name: string, syntax: HookFacts["matcherSyntax"] = "names-or-regex"): boolean {
  return testFor(matcher, syntax)(name);
}

export interface ToolMatch {
  /** The tool's own names. */
  names: string[];
  /** Patterns for the MCP servers whose tools may match. */
  servers: string[];
  /** Claude Code's tools that it has no equal for. */
  missing: string[];
}

export function toolsFor(matcher: string, facts: HookFacts): ToolMatch {
  const known = Object.keys(dialectHooks().tools);
  const parts = splitOutsideBrackets(
    matcher.replace(/^\^\((?:\?:)?([^()]*)\)\$$/, "$1"),
    isNameList(matcher) ? ",|" : "|",
  );
  const others = parts.filter((part) => isNameList(part) && !known.includes(part) && !part.startsWith("mcp__"));
  const matched = known.filter(testFor(matcher));
  const wanted = [...matched, ...others];
  const namesOf = (tool: string): string[] => {
    const same = ALIASES.includes(tool) ? (FORM_OF[tool] ?? tool) : tool;
    return Object.keys(facts.tools).filter((name) => name === tool || facts.tools[name]?.includes(same));
  };
  const lacks = wanted.filter((tool) => namesOf(tool).length === 0);
  const servers = parts.flatMap((part) => {
    const server = /^\^?mcp__([\w-]+?)__/.exec(part)?.[1];
    if (server) return server.replace(/[-_]/g, "[-_]");
    const isOpen = !isNameList(part) && (/mcp|^\^?\.[*+]/.test(part) || matched.length === 0);
    return isOpen ? ".+" : [];
  });
  return {
    names: unique(wanted.flatMap(namesOf)),
    servers: facts.mcpTool ? unique(servers) : [],
    missing: lacks.filter((tool) => !wanted.includes(lookUp(FORM_OF, tool) ?? "")),
  };
}

/** A matcher for every tool but these, and but the tools of MCP servers if `skipsMcp` is set. None selects every tool. */
export function printAllBut(names: string[], skipsMcp: boolean, facts: HookFacts): string | undefined {
  const mcp = skipsMcp && facts.mcpTool ? [facts.mcpTool.replace(/TOOL|SERVER/g, ".+")] : [];
  return facts.matcherLooksAhead ? `^(?!(?:${[...names, ...mcp].join("|")})$).*` : undefined;
}

export function printMatcher({ names, servers }: Omit<ToolMatch, "missing">, facts: HookFacts): string {
  const mcp = servers.map((server) => (facts.mcpTool ?? "").replace("TOOL", ".+").replace("SERVER", server));
  const all = unique([...names, ...mcp]);
  if (facts.matcherSyntax === "anchored" || (takesNameLists(facts) && mcp.length === 0)) return all.join("|");
  return all.length === 1 ? `^${all[0]}$` : `^(${all.join("|")})$`;
}
