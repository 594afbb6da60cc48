/** A rule in a tool's own list syntax, and back. Both give nothing where there is no exact equal. */
import { mcpToolOf, parseToolRule, printToolRule, type ToolRule } from "../../ir/tools.ts";
import type { Decision, RuleSpelling } from "./layout.ts";
import { commandWords } from "./rules.ts";

type Spelled = ToolRule & { decision?: Decision };
type Parts = Record<string, string | undefined>;

const SLOT = /WORDS?|GLOB|HOST|SERVER|TOOL/g;

/** A path pattern of Claude Code's, which is like one in `.gitignore`, as globs from the root. */
function globsOf(pattern: string, allows: boolean): string[] {
  // Claude Code takes braces and parentheses for text, and `..` matches nothing there. As a glob, each would allow more.
  if (/^[!~]/.test(pattern) || (allows && /[{(]|(?:^|\/)\.\.(?:\/|$)/.test(pattern))) return [];
  const path = pattern.replace(/^\.?\//, "").replace(/\/$/, "/**");
  const isAnchored =
    pattern.startsWith("/") ||
    // An allow rule for `src/**` or `./src` is about the one in the root.
    (allows && (pattern.endsWith("/**") || pattern.startsWith("./"))) ||
    path.replace(/\/\*\*$/, "").includes("/") ||
    path.startsWith("**");
  const glob = isAnchored ? path : `**/${path}`;
  // A pattern that names a folder covers all that is in it.
  return /\*\*$|[^/]\.\w+\*?$/.test(glob) ? [glob] : [glob, `${glob}/**`];
}

function formsOf(rule: Spelled): [keyof RuleSpelling, Parts[]][] {
  const { tool, pattern } = rule;
  const command = commandWords(rule);
  const mcp = pattern === undefined && mcpToolOf(tool);
  if (command?.isPrefix) {
    const words = command.words.join(" ");
    return [
      ["prefix", [{ WORDS: words }]],
      // In the form for one program, a colon starts a pattern for its arguments.
      ["program", /[ :]/.test(words) ? [] : [{ WORD: words }]],
    ];
  }
  // In Claude Code, an allow rule must name its server.
  if (mcp && rule.decision === "allow" && mcp.server.includes("*")) return [];
  if (mcp) return [["mcp", [{ SERVER: mcp.server, TOOL: mcp.name ?? "*" }]]];
  if (tool === "WebFetch") {
    const host = pattern === undefined ? "*" : /^domain:(.+)$/.exec(pattern)?.[1];
    return host ? [["host", [{ HOST: host }]]] : [];
  }
  // `Edit` is about every change to a file only when it has a path.
  if (tool !== "Read" && (tool !== "Edit" || pattern === undefined)) return [];
  return [
    [
      tool === "Read" ? "read" : "edit",
      globsOf(pattern ?? "**", rule.decision === "allow").map((glob) => ({ GLOB: glob })),
    ],
  ];
}

export function spell(rule: Spelled, spelling: RuleSpelling | undefined): string[] {
  if (!spelling) return rule.tool === "Delete" ? [] : [printToolRule(rule)];
  const [form, parts = []] = formsOf(rule).find(([name]) => spelling[name]) ?? [];
  const template = form && spelling[form];
  return template ? parts.map((part) => template.replace(SLOT, (slot) => part[slot] ?? "")) : [];
}

function patternOf(glob: string, decision: Decision | undefined): string {
  if (decision === "allow" && glob.startsWith("**/") && glob.endsWith("/**")) return glob;
  if (glob.startsWith("**")) return glob.replace(/^\*\*\/(?=[^/]+(?:\/\*\*)?$)/, "");
  return `/${glob.replace(/^\.\//, "")}`;
}

export function unspell(text: string, spelling: RuleSpelling | undefined, decision?: Decision): ToolRule | undefined {
  if (!spelling) return /^(?:[A-Z]|mcp__)(?!.*\(\s*\)$)/.test(text) ? parseToolRule(text)?.[0] : undefined;
  for (const [form, template] of Object.entries(spelling)) {
    const expression = template.replace(/[()*]/g, "\\$&").replace(SLOT, "(?<$&>.+?)");
    const {
      WORD,
      WORDS = WORD?.replace(/:\*$/, ""),
      GLOB,
      HOST,
      SERVER,
      TOOL,
    }: Parts = new RegExp(`^${expression}$`).exec(text)?.groups ?? {};
    const shell = { tool: "Bash", pattern: `${WORDS} *` };

    if (WORDS) return commandWords(shell) && spell(shell, spelling).length > 0 ? shell : undefined;
    if (GLOB) return { tool: form === "read" ? "Read" : "Edit", pattern: patternOf(GLOB, decision) };
    if (HOST) return HOST === "*" ? { tool: "WebFetch" } : { tool: "WebFetch", pattern: `domain:${HOST}` };
    if (SERVER)
      return SERVER === "*" ? undefined : { tool: TOOL === "*" ? `mcp__${SERVER}` : `mcp__${SERVER}__${TOOL}` };
  }
  return undefined;
}
