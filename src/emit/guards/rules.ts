/** Checks the source's permission rules and protected paths, and translates a rule to a tool's list syntax and back. */
import { type Diagnostic, error } from "../../ir/diagnostic.ts";
import type { Item, Spec } from "../../ir/source.ts";
import { CAPABILITY_NAMES, mcpToolOf, parseToolRule, printToolRule, type ToolRule } from "../../ir/tools.ts";
import { asList, type KeyPath, valueAt } from "../../syntax/data.ts";
import { type Advice, splitOutsideBrackets, suggestion } from "../../syntax/words.ts";
import type { Decision, PermissionRule, RuleSpelling } from "./layout.ts";

export const DECISIONS: readonly Decision[] = ["deny", "ask", "allow"];

export interface SourceRule extends PermissionRule {
  item: Item;
  field: KeyPath;
  /** As the source has it. */
  written: string;
}

/** Finds the key path of each entry of a list. An item, or the whole list, may have been written as one text with commas. */
function keyPathsIn(spec: Spec<"settings">, list: string[]): (entry: string) => KeyPath {
  const written = valueAt(spec.origin.data, list);
  const keyPaths = new Map<string, KeyPath>();
  for (const [index, item] of (Array.isArray(written) ? written : []).entries()) {
    for (const entry of splitOutsideBrackets(String(item), ",\n")) {
      if (!keyPaths.has(entry)) keyPaths.set(entry, [...list, index]);
    }
  }
  return (entry) => keyPaths.get(entry) ?? list;
}

function problemOf(entry: string, rules: ToolRule[] | undefined): [message: string, help: string | Advice] | undefined {
  const [rule] = rules ?? [];
  if (!rule)
    return [`\`${entry}\` is not a permission rule`, "Write `Tool` or `Tool(pattern)`, as in `Bash(git push *)`."];
  if (rule.pattern?.trim() === "")
    return [`\`${entry}\` has an empty pattern`, "To match every call, remove the parentheses."];
  if (/^(?:write|web)\(/.test(entry)) {
    return [`\`${entry}\` takes no pattern`, "Write `edit(path)` for a file, or `WebFetch(domain:host)` for a host."];
  }
  if (/^(?:[A-Z]|mcp__|\*)/.test(rule.tool)) return undefined;
  const help = `Start a tool's name with a capital, as in \`Bash\`, or use ${CAPABILITY_NAMES.join(", ")} or \`mcp:<server>\`.`;
  return [
    `\`${rule.tool}\` is neither a tool nor a capability`,
    suggestion(rule.tool, [...CAPABILITY_NAMES, "Bash"], help),
  ];
}

function listedRules(spec: Spec<"settings">, diagnostics: Diagnostic[]): SourceRule[] {
  return DECISIONS.flatMap((decision) => {
    const keyPathOf = keyPathsIn(spec, ["permissions", decision]);
    return asList(spec.fields.permissions?.[decision]).flatMap((written) => {
      const field = keyPathOf(written);
      // With no path, Claude Code's `Edit` is one tool, and would leave the agent free to overwrite the file.
      const rules =
        written === "edit" && decision !== "allow" ? [{ tool: "Edit" }, { tool: "Write" }] : parseToolRule(written);
      const problem = problemOf(written, rules);
      if (problem) diagnostics.push(error("LINT036", spec.origin.locate(field), ...problem));
      return problem ? [] : asList(rules).map((rule) => ({ ...rule, decision, item: spec, field, written }));
    });
  });
}

function protectedRules(spec: Spec<"settings">, diagnostics: Diagnostic[]): SourceRule[] {
  if (!spec.fields.protected) return [];
  const { paths = [], decision = "ask", reason } = spec.fields.protected;
  if (paths.length === 0) {
    const at = spec.origin.locate(["protected"], "key");
    diagnostics.push(error("LINT023", at, "`protected` lists no path", "Add `paths`, as in `paths: [db/schema.sql]`."));
  }
  const keyPathOf = keyPathsIn(spec, ["protected", "paths"]);
  return paths.flatMap((written) => {
    const field = keyPathOf(written);
    const path = written.replace(/^\.?\//, "").replace(/\/$/, "");
    if (path !== "" && !/^[!~/]|[[\]{}\\]|(?:^|\/)\.\.?(?:\/|$)/.test(path)) {
      return [{ tool: "Edit", pattern: `/${path}`, decision, reason, item: spec, field, written }];
    }
    const help = "Write a path from the project root, with no pattern other than `*`, `?` and `**`.";
    diagnostics.push(error("LINT023", spec.origin.locate(field), `\`${written}\` cannot be a protected path`, help));
    return [];
  });
}

export function rulesOf(spec: Spec<"settings">, diagnostics: Diagnostic[]): SourceRule[] {
  return [...listedRules(spec, diagnostics), ...protectedRules(spec, diagnostics)];
}

/** The words of a `Bash` rule that has no shell syntax, and no `*` but a last one that matches any further words. */
export function commandWords({ tool, pattern = "" }: ToolRule): { words: string[]; isPrefix: boolean } | undefined {
  const text = pattern.replace(/[: ]\*$/, "").trim();
  if (tool !== "Bash" || !/^[\w./@+-][\w ./:=@%+,-]*$/.test(text) || /^\w+=/.test(text)) return undefined;
  return { words: text.split(/ +/), isPrefix: pattern.endsWith("*") };
}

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

/** A rule in a tool's list syntax. The result is empty if the tool has no exact equal. */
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

/** The inverse of `spell`. */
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
