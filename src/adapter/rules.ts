/** Tests a call against permission rules in Claude Code's syntax, for tools that have no such rules. */
import { existsSync } from "node:fs";
import { join, relative, sep } from "node:path";
import type { Command } from "../syntax/shell/commands.ts";
import { POWERSHELL, plainName, shellNamed } from "../syntax/shell/dialects.ts";
import { looksIntoLine } from "./dialect.ts";
import { type Effects, effectsOf } from "./effects.ts";
import type { Outcome } from "./outcome.ts";
import { findCovered } from "./paths.ts";
import type { Payload } from "./payload.ts";
import { withoutLeadingOptions } from "./subcommands.ts";
import { windowsNamesOf } from "./windows-programs.ts";

export interface RuleEntry {
  rule: string;
  reason?: string;
  /** Set on an ask rule that the tool's own policy enforces too. It says which commands that policy recognises. */
  unless?: "direct" | "plain";
}

/** The content of `<tool>.rules.json`. */
export interface RulesFile {
  deny?: RuleEntry[];
  ask?: RuleEntry[];
  ignore?: string[];
}

interface Rule {
  tool: string;
  pattern?: string;
}

const FILE_TOOLS = ["Read", "Edit", "Write"];

const RUN_PLAINLY =
  "To ask, run the command by itself, with no redirection or variable, no option before its subcommand, and with special characters in quotes.";
const TOO_COMPLEX =
  "This command nests or expands too much to be checked against the project's rules. Split it into simpler commands.";
const OPENS_SHELL =
  "What is typed into an open shell cannot be checked against the project's rules. Run each command by itself.";

function parseRule(rule: string): Rule {
  const [, tool = rule, pattern] = /^([^(]*)(?:\((.*)\))?$/s.exec(rule) ?? [];
  return { tool: tool === "Task" ? "Agent" : tool, pattern };
}

/** `*` stands for any text. A regular expression is not used, since it could backtrack on every star. */
function isLike(pattern: string, text: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return pattern === text;
  let at = first.length;
  for (const part of middle) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && text.length - last.length >= at;
}

/** The ways in which a rule may name a command: with or without its folder, its extension and its leading options. */
function spellingsOf({ path, program, args, dialect }: Command): string[] {
  const name = plainName(path);
  const names = new Set([path, program, name, ...(dialect === POWERSHELL ? windowsNamesOf(name) : [])]);
  const forms = new Set([args.join(" "), withoutLeadingOptions(name, args).join(" ")]);
  return [...names].flatMap((first) => [...forms].map((rest) => `${first} ${rest}`.trimEnd()));
}

/** For `-rf`, this gives `-r` and `-f`. A longer word is taken for one option, as `-delete` is. */
function singleOptions(word: string): string[] {
  return /^-[a-z]{2,4}$/i.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [word];
}

/** For a pattern that ends in options, such as `git push --force *`: whether a command has them, in any place. */
function hasOptionsOf(pattern: string, { path, args }: Command): boolean {
  const [, start, options = ""] = /^(\w[\w.-]*(?: \w[\w.-]*)*)((?: -[\w-]+)+) \*$/.exec(pattern) ?? [];
  if (start === undefined) return false;
  const words = [plainName(path), ...withoutLeadingOptions(plainName(path), args)];
  if (!`${words.join(" ")} `.startsWith(`${start} `)) return false;
  const given = words.slice(0, words.includes("--") ? words.indexOf("--") : undefined).flatMap(singleOptions);
  const wanted = options.trim().split(" ").flatMap(singleOptions);
  return wanted.every((option) => given.includes(option));
}

function coversCommand(written: string, { line, commands }: Effects): boolean {
  const pattern = written.replace(/:\*$/, " *").replace(/\s+/g, " ");
  const patterns = [pattern, pattern.replace(/ \*$/, "")]
    .flatMap((text) => [text, text.replace(/['"]/g, "")])
    .flatMap((text) => [text, text.replace(/^\S+/, (name) => name.toLowerCase())]);
  // Only a pattern with an operator or an assignment can be about more than one command's words.
  const texts = [...(/[|&;<>=$(`]/.test(pattern) ? [line.trim()] : []), ...commands.flatMap(spellingsOf)];
  const isWritten = texts.some((text) => patterns.some((form) => isLike(form, text)));
  return isWritten || commands.some((command) => hasOptionsOf(pattern, command));
}

/** For a rule that has no path. */
function coversCall({ tool, pattern }: Rule, effects: Effects): boolean {
  const { tools, input } = effects;
  const isTool = (name: string): boolean =>
    isLike(tool, name) || (tool.startsWith("mcp__") && name.startsWith(`${tool}__`));
  if (!tools.some(isTool)) return false;
  if (pattern === undefined) return true;
  if (tool === "Bash") return coversCommand(pattern, effects);
  if (tool !== "WebFetch") return isLike(pattern, String(input.subagent_type ?? input.skill ?? input.file_path));
  const url = /^\w+:\/\//.test(String(input.url)) ? String(input.url) : `https://${input.url}`;
  return URL.canParse(url) && isLike(pattern.toLowerCase(), `domain:${new URL(url).hostname.replace(/\.$/, "")}`);
}

/** As in Claude Code, what may not be read may not be changed either. */
function filesFor(tool: string, { reads, writes }: Effects): string[] {
  return tool === "Read" ? [...reads, ...writes] : writes;
}

/** The files that patterns name outright, below a folder that is removed, moved or set back. */
function removedWith(tool: string, effects: Effects, patterns: string[], root: string): string[] {
  // Git does not track a secret, so `git restore .` leaves it alone.
  const removes = tool === "Read" ? effects.removes : [...effects.removes, ...effects.resets];
  if (removes.length === 0) return [];
  const named = patterns.map((pattern) => join(root, pattern.replace(/[^/]*[*?[].*/s, "")));
  return named.filter((file) => removes.some((folder) => file.startsWith(folder + sep)) && existsSync(file));
}

/** The first of `entries` that covers the call. */
function firstRule(entries: RuleEntry[], effects: Effects, root: string): RuleEntry | undefined {
  const rules = entries.map((entry) => ({ ...entry, ...parseRule(entry.rule) }));
  for (const tool of FILE_TOOLS) {
    const own = rules.filter((rule) => rule.tool === tool);
    const patterns = own.flatMap(({ pattern }) => pattern ?? []);
    const covered = findCovered(
      patterns,
      [...filesFor(tool, effects), ...removedWith(tool, effects, patterns, root)],
      root,
    );
    if (covered) return own.find(({ pattern }) => pattern === covered.pattern);
  }
  return rules.find((rule) => !(rule.pattern && FILE_TOOLS.includes(rule.tool)) && coversCall(rule, effects));
}

/** Whether a hook's `if` holds for a call. In doubt it does, so that the hook can decide. */
export function applies(rule: string, payload: Payload, root: string): boolean {
  if (!payload.tool_name) return false;
  const { tool, pattern } = parseRule(rule);
  const effects = effectsOf(payload, root);
  const tools = tool === "Edit" && pattern ? ["Edit", "Write"] : [tool];
  if (!tools.some((name) => coversCall({ tool: name }, effects))) return false;
  return !effects.isComplete || firstRule([{ rule }], effects, root) !== undefined;
}

/** Whether a line has only literal words, joined by `&&`, `||`, `;` or `|`. Some policies read no other lines. */
function isPlain(line: string): boolean {
  const bare = line.trim().replace(/'[^']*'|"[^"$`\\]*"|&&/g, "x");
  return /^[\w \t./:=@%+,;|-]*$/.test(bare) && !/(?:^|[;|&])\s*(?:\w+=|(?:if|for|while|until)\s)/.test(line);
}

/** Whether a line ends in a shell that waits for input. Some tools run no hook for what the model then types. */
function opensShell({ commands }: Effects): boolean {
  const last = commands.findLast(({ path, isGuess }) => path !== "" && !isGuess);
  if (!last || !shellNamed(plainName(last.path))) return false;
  const { pipedFrom, reads, documents, words } = last.statement;
  const hasInput = pipedFrom || reads.length + documents.length > 0 || words.includes("xargs");
  return !hasInput && last.args.every((word) => /^(?:-[ils]+|--?(?:login|norc|noprofile|nologo))$/i.test(word));
}

function explain(decision: Outcome["decision"], verb: string, { rule, reason = "" }: RuleEntry): Outcome {
  return { decision, reason: `The project's rule ${rule} ${verb} this call. ${reason}`.trim() };
}

/** The MCP servers and tools that the rules name. */
export function namesInRules({ deny = [], ask = [] }: RulesFile): string[] {
  return [...deny, ...ask].flatMap(({ rule }) => (rule.startsWith("mcp__") ? rule : []));
}

/** Checks a call against the rules and the ignore list. */
export function checkRules({ deny = [], ask = [], ignore = [] }: RulesFile, payload: Payload, root: string): Outcome {
  const effects = effectsOf(payload, root);
  const denied = firstRule(deny, effects, root);
  if (denied) return explain("deny", "denies", denied);

  // In an ignore list, unlike in a rule, `a/**` starts at the root.
  const patterns = ignore.map((pattern) => pattern.replace(/^(!?)(?=[^!/].*\/.)/, "$1/"));
  const ignored = findCovered(patterns, filesFor("Read", effects), root);
  if (ignored) return { decision: "deny", reason: `${relative(root, ignored.file)} is on the project's ignore list.` };

  const checksLines = ignore.length > 0 || [...deny, ...ask].some(({ rule }) => looksIntoLine(parseRule(rule)));
  if (checksLines && !effects.isComplete) return { decision: "deny", reason: TOO_COMPLEX };
  if (checksLines && opensShell(effects)) return { decision: "deny", reason: OPENS_SHELL };

  // The tool's policy asks about the commands that it recognises. If the hook asked, it could override the user's own deny rule.
  const asks = (sees: RuleEntry["unless"]): RuleEntry[] => ask.filter(({ unless }) => unless === sees);
  const isSeen = ({ isDirect, path, args }: Command): boolean =>
    isDirect && path === plainName(path) && withoutLeadingOptions(path, args).length === args.length;
  const hidden = { ...effects, line: "", commands: effects.commands.filter((command) => !isSeen(command)) };
  const missed =
    firstRule(asks("direct"), hidden, root) ?? firstRule(asks("plain"), isPlain(effects.line) ? hidden : effects, root);
  if (missed) return explain("deny", "needs the user's approval for", { ...missed, reason: RUN_PLAINLY });
  const asked = firstRule(asks(undefined), effects, root);
  return asked ? explain("ask", "holds back", asked) : {};
}
