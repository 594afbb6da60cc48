/** Lint rules for permission rules that do not do what they seem to do. */

import type { PermissionFacts } from "../../../capabilities/schema-types.ts";
import { parseToolRule, type ToolRule } from "../../ir/tools.ts";
import { groupBy, lookUp, valueAt } from "../../syntax/data.ts";
import { nearest } from "../../syntax/words.ts";
import { type CheckedFile, memoizePerFile, type Project } from "../project.ts";
import { type Entry, entriesAt, fieldBlocksOf, truncate } from "../queries/fields.ts";
import { isPlannedItem } from "../queries/hooks.ts";
import { exists, isIgnored, wouldBeIgnored } from "../queries/paths.ts";
import { fileRule, PROMPTS, type Problem } from "../rule.ts";
import { inToolNames, knownTools, toolEntries } from "./prompts.ts";

type Decision = "allow" | "ask" | "deny";
type Permission = Entry & ToolRule & { decision: Decision };

function entriesOf(checked: CheckedFile, project: Project): (Entry & { decision: Decision })[] {
  const { schema, document, draft } = checked;
  const at = schema.permissions?.at;
  return (at ? fieldBlocksOf(checked) : []).flatMap((block) =>
    (["allow", "ask", "deny"] as const).flatMap((decision) =>
      entriesAt(document, [...block, at ?? "", decision], draft ? "," : "").flatMap((entry) =>
        isPlannedItem(project, checked, entry.text) ? [] : { ...entry, decision },
      ),
    ),
  );
}

/** Only the source has names in lower case, such as `shell(git *)`. */
function ruleOf({ draft }: CheckedFile, text: string): ToolRule | undefined {
  return draft || /^(?:[A-Z*]|mcp)/.test(text) ? parseToolRule(text)?.[0] : undefined;
}

const permissionsOf = memoizePerFile((checked, project): Permission[] =>
  entriesOf(checked, project).flatMap((entry) => {
    const rule = ruleOf(checked, entry.text);
    return rule ? { ...entry, ...rule } : [];
  }),
);

/** Checks native files only, since the compiler already rejects a malformed rule in a source. */
const malformedRule = fileRule("AGF506", ["settings"], function* (checked, project) {
  const facts = checked.schema.permissions;
  const known = knownTools(checked.tool);
  for (const { text, at } of facts && !checked.draft ? entriesOf(checked, project) : []) {
    const [rule, name] = [ruleOf(checked, text), text.split("(", 1)[0] ?? ""];
    const server = /^(mcp__[\w-]+?)(?:__)?:[\w*-]*$/.exec(text)?.[1];
    if (server) {
      const meant = server.split("__").length > 2 ? server : `${server}__${text.split(":")[1] || "*"}`;
      const message = `\`${truncate(text)}\` never matches: the name of an MCP tool has no colon`;
      yield { at: at(), message, help: `Write \`${truncate(meant)}\`.` };
      continue;
    }
    // JSON has no comments, so people use an entry as the heading of a group of rules.
    if (/^(?:\/\/|#|[-=_]{2})/.test(text) || (rule && known.includes(name))) continue;
    const meant = known.includes(name) ? undefined : nearest(name, known, 1);
    if (rule && !meant) continue;
    yield {
      at: at(),
      message: `\`${truncate(text)}\` ${meant ? "names no tool" : "is not `Tool` or `Tool(pattern)`"}, so it never matches`,
      typo: meant ? { written: name, meant } : undefined,
      help: meant ? `Write \`${meant}\`.` : `Write a tool's name and a pattern, as in \`${facts?.shell}(npm test *)\`.`,
    };
  }
});

function hasEarlyColonStar({ pattern = "" }: ToolRule): boolean {
  return pattern.slice(0, -1).includes(":*") && !/:\*[/*]/.test(pattern);
}

function hasMidWildcard(rule: Permission, { shell }: PermissionFacts): boolean {
  return rule.tool === shell && rule.decision !== "ask" && /\*[^*]/.test(rule.pattern ?? "");
}

const midWildcard = fileRule("LINT009", ["settings"], function* (checked, project) {
  const facts = checked.schema.permissions;
  for (const rule of permissionsOf(checked, project)) {
    if (!facts || !hasMidWildcard(rule, facts) || hasEarlyColonStar(rule)) continue;
    const effect =
      rule.decision === "allow"
        ? "approves any arguments in that place, a force flag among them"
        : "is easy to get past with another order of arguments";
    const message = `\`${truncate(rule.text)}\` has a \`*\` before its end, and ${effect}`;
    yield { at: rule.at(), message, help: "Write the exact command, or keep the only `*` at the end." };
  }
});

/** The literal start of a pattern that ends in its only wildcard. */
function prefixOf(pattern: string | undefined): string | undefined {
  return pattern === undefined || pattern === "*" ? "" : /^([^*]*?)[ :]\*$/.exec(pattern)?.[1];
}

const MACHINE_FOLDER = /^\/(?:Users|home|root|etc|tmp|private|var|opt|usr|mnt|Volumes)\//;

/** A path that is read in another way than it was meant, with the right spelling. */
function deadPath(project: Project, pattern: string): { why: string; meant: string } | undefined {
  const folder = MACHINE_FOLDER.exec(pattern)?.[0];
  // A project may have, or generate, its own `tmp` or `var`.
  if (folder && !exists(project, folder.slice(1, -1)) && !wouldBeIgnored(project, folder.slice(1)))
    return { why: "one leading `/` means the project's root", meant: `/${pattern}` };
  const home = pattern.replace(/^(?:\$HOME|\$\{HOME\})\//, "~/");
  const meant = home.replace(/^\$\{?\w+_PROJECT_DIR\}?\//, "/");
  return meant === pattern ? undefined : { why: "variables are not expanded in a rule", meant };
}

/** Why a rule's tool or pattern can never match what it names, with the rule that was meant. */
function deadRule(
  project: Project,
  rule: Permission,
  facts: PermissionFacts,
): { why: string; meant: string } | undefined {
  const { tool, pattern = "" } = rule;
  const path = facts.pathTools.includes(tool) ? deadPath(project, pattern) : undefined;
  if (path) return { ...path, meant: `${tool}(${path.meant})` };
  const prefix = lookUp(facts.prefixes, tool);
  const address = prefix && pattern.startsWith(prefix) ? pattern.slice(prefix.length) : "";
  const host = address.replace(/^\w+:\/\//, "").split("/", 1)[0];
  return host === address ? undefined : { why: "only the host's name is compared", meant: `${tool}(${prefix}${host})` };
}

function problemOf(
  rule: Permission,
  facts: PermissionFacts,
  overruling: (rule: Permission) => Permission | undefined,
): Omit<Problem, "at"> | undefined {
  const { tool, pattern, decision } = rule;
  const [shown, isShell, allows] = [`\`${truncate(rule.text)}\``, tool === facts.shell, decision === "allow"];
  if (isShell && hasEarlyColonStar(rule)) {
    return {
      severity: "error",
      message: `${shown} has \`:*\` before its end, where the colon is plain text, so it never matches`,
      help: "Put `:*` at the end, or write a space and `*`.",
    };
  }
  if (hasMidWildcard(rule, facts)) return undefined;
  const prefix = lookUp(facts.prefixes, tool);
  if (prefix && pattern && pattern !== "*" && !pattern.startsWith(prefix))
    return {
      message: `${shown} never matches: a pattern for \`${tool}\` starts with \`${prefix}\``,
      help: `Write \`${tool}(${prefix}${truncate(pattern.replace(/^\w+:\/\//, "").split("/", 1)[0] ?? "")})\`.`,
    };
  const instead = lookUp(facts.pathless, tool);
  if (instead && pattern && !/^\*+$/.test(pattern))
    return {
      message: `${shown} has no effect: paths work only in \`${instead}\` rules`,
      help: `Write \`${instead}(${truncate(pattern)})\`.`,
    };
  if (!allows) return undefined;
  if (/^(?:mcp__)?\*$/.test(tool))
    return {
      message: `${shown} is skipped: an allow rule must name a tool or a server`,
      help: "List the tools, or write `mcp__server__*` for each server.",
    };
  const broader = overruling(rule);
  if (broader) {
    const related = [{ at: broader.at(), note: "this one wins" }];
    return {
      message: `${shown} has no effect, because the ${broader.decision} rule \`${truncate(broader.text)}\` covers it`,
      related,
      help: "Remove it, or narrow the other rule.",
    };
  }
  if (!isShell || !pattern?.endsWith("*")) return undefined;
  const [program = ""] = pattern.split(/[ :*]/, 1);
  if (/^[\w-]+\*$/.test(pattern))
    return {
      message: `${shown} also approves every program whose name starts with \`${program}\``,
      help: `Write \`${tool}(${program} *)\`.`,
    };
  if (/^gh api\b/.test(pattern))
    return {
      message: `${shown} approves writes too, since \`-X\` and \`-f\` may follow`,
      help: "Allow the read-only commands, such as `gh pr view *`, and let `gh api` ask.",
    };
  return facts.unapprovable.includes(program)
    ? {
        message: `a prefix rule cannot approve \`${program}\`, which runs other commands`,
        help: "Write the exact command.",
      }
    : undefined;
}

const ruleProblem = fileRule("AGF506", ["settings"], function* (checked, project) {
  const { document, schema, native, draft } = checked;
  const facts = schema.permissions;
  if (!facts) return;
  const rules = permissionsOf(checked, project);
  const stricter = groupBy(
    rules.filter(({ decision }) => decision !== "allow"),
    ({ tool, pattern }) =>
      `${tool}(${tool === facts.shell && prefixOf(pattern) !== undefined ? `${prefixOf(pattern)} *` : (pattern ?? " *")})`,
  );
  const overruling = ({ tool, pattern }: Permission): Permission | undefined => {
    const words = tool === facts.shell ? (prefixOf(pattern) ?? pattern ?? "").split(" ", 20) : [];
    const covering = [pattern, " *", ...words.map((_, at) => `${words.slice(0, at + 1).join(" ")} *`)];
    return covering.map((each) => stricter.get(`${tool}(${each})`)?.[0]).find(Boolean);
  };
  for (const rule of rules) {
    const dead = deadRule(project, rule, facts);
    const problem = dead
      ? {
          message: `\`${truncate(rule.text)}\` never matches what it names: ${dead.why}`,
          help: `Write \`${truncate(dead.meant)}\`.`,
        }
      : problemOf(rule, facts, overruling);
    // For a spec, the compiler adds the rule that the tool does use.
    if (problem && !(draft && lookUp(facts.pathless, rule.tool))) yield { ...problem, at: rule.at() };
  }
  const [key, value] = facts.bypass;
  for (const path of fieldBlocksOf(checked).flatMap((block) =>
    [key, "default-mode"].map((name) => [...block, facts.at, name]),
  )) {
    if (
      valueAt(document.data, path) !== value ||
      native?.personal ||
      project.global ||
      isIgnored(project, checked.path)
    )
      continue;
    const message = `\`${value}\` in a shared file asks to turn off every prompt for everyone, and current versions ignore it there`;
    yield {
      at: document.locate(path),
      severity: "error",
      message,
      help: "Remove it; pass the mode on the command line when you want it.",
    };
  }
});

const unrestrictedShell = fileRule("AGF507", [...PROMPTS, "settings"], function* (checked, project) {
  const allowed = permissionsOf(checked, project).filter(({ decision }) => decision === "allow");
  const approves = checked.kind === "settings" || checked.schema.toolLists?.approves;
  for (const { text, at } of [...allowed, ...toolEntries(checked, "allowed")]) {
    if (!inToolNames(checked, text).some((entry) => /^Bash(?:\(:?\*\))?$/.test(entry))) continue;
    yield {
      at: at(),
      severity: approves ? undefined : "info",
      certainty: approves ? undefined : "LOW",
      message: `safety policy: \`${text}\` ${approves ? "approves every shell command in advance" : "gives this subagent the whole shell, subject to the usual prompts"}`,
      help: approves ? "List the commands, as in `Bash(git status *)`." : "Remove it if the subagent needs no shell.",
    };
  }
});

export const PERMISSION_RULES = [midWildcard, malformedRule, ruleProblem, unrestrictedShell];
