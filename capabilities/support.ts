/** Answers what a tool does with a feature, and words the gap when the tool lacks it. */
import { type ItemKind, nounOf } from "../src/ir/kinds.ts";
import { lookUp } from "../src/syntax/data.ts";
import { listWords } from "../src/syntax/words.ts";
import type { Capabilities, HookFacts, Support } from "./types.ts";

const INDEXED = "it is told the rule's file and when to read it, and the model may not follow that";
const AS_TEXT = "so it reaches the model as plain text";

/** What agf does for a tool that lacks a trait. A tool's own entry wins over these. */
const WITHOUT: Record<string, { loss: string; help?: string; leftOut?: true }> = {
  "instructions.imports": {
    loss: "it has no `@path` imports, so it gets the line and not the file",
    help: "Remove `sync.resolve-imports`, so that imports are inlined.",
  },
  "instructions.outside-imports": {
    loss: "it cannot import a file from outside the project",
    help: "Copy the text into the source, or put the import in a `::target` fence.",
  },
  "rule.globs": { loss: `it has no rules for file patterns; ${INDEXED}` },
  "rule.scope": { loss: `it does not load a folder's rules by itself; ${INDEXED}` },
  "rule.described": { loss: `it has no rules that are chosen by description; ${INDEXED}` },
  "rule.manual": { loss: "it has no manual rules, so the rule is a command or a skill that only you can start" },
  "rule.manual-left-out": { loss: "it has nothing that only you can start", leftOut: true },
  "rule.negation": {
    loss: "it cannot exclude files with `!`, so the rule loads for them too and says that it is not for them",
    help: "List only the patterns that the rule is for.",
  },
  "rule.rules-file": {
    loss: "`rules-file` holds every rule, so a rule's scope is only a sentence in it",
    help: "Remove `rules-file` to have rules load where they apply.",
  },
  "skill.scope": { loss: "it finds a folder's skills only when it is started in that folder" },
  "skill.disable-model-invocation": { loss: "it cannot hide a skill from the model" },
  "skill.folder-variable": {
    loss: "it does not fill in the skill's folder in a plugin, so the model has to work it out",
    help: "Name the file by a relative path.",
  },
  "skill.argument-text": { loss: `it does not fill in \`$ARGUMENTS\`, ${AS_TEXT}` },
  "skill.shell-blocks": { loss: `it does not run !\`command\` blocks, ${AS_TEXT}` },
  "command.argument-text": { loss: `it does not fill in \`$ARGUMENTS\`, ${AS_TEXT}` },
  "command.positional-arguments": { loss: `it does not fill in \`$0\`, \`$1\` and so on, ${AS_TEXT}` },
  "command.shell-blocks": { loss: `it does not run !\`command\` blocks, ${AS_TEXT}` },
  "command.file-mentions": { loss: "it does not attach an `@file`, so the model has to read it" },
  "command.reserved-text": { loss: "text that it would take for its own syntax has a space put into it" },
  "command.shell-block-backticks": {
    loss: "it cannot run a command that has a backtick, so that one stays text",
    help: "Write `$(...)`, or move the command into a script.",
  },
  "agent.tools": { loss: "it has no tool list for a subagent, which can use every tool" },
  "agent.disallowedTools": { loss: "it cannot deny tools to a subagent" },
  "agent.readonly": { loss: "it cannot make a subagent read-only" },
  "agent.tool-patterns": {
    loss: "a subagent's tool list cannot hold a pattern, so the subagent gets the whole tool",
    help: "Put the limit under `permissions` in a settings spec.",
  },
  "agent.tool-names": { loss: "it has no equal for a tool in the list, so the subagent goes without it" },
  "agent.name": { loss: "it takes fewer characters in a name, so the subagent's name is changed" },
  "agent.reserved-text": { loss: "`${NAME}` in a prompt would stop the subagent, so it is written another way" },
  "environment.dev-command-keys": { loss: "it has no port or address for a dev command" },
  "settings.native-keys": { loss: "its settings file takes no other keys, so `x-<target>` is left out" },
  "mcp.sse": { loss: "it has no SSE transport", help: "Use `type: http` if the server offers it.", leftOut: true },
  "mcp.ws": { loss: "it has no WebSocket transport", help: "Use `type: http` if the server offers it.", leftOut: true },
  "mcp.name": { loss: "it drops a server whose name has such a character", help: "Rename it.", leftOut: true },
  "mcp.http": { loss: "it has no remote servers", leftOut: true },
  "mcp.variables": { loss: "it cannot fill in this `${VAR}`, so that `env` or `headers` entry is left out" },
  "mcp.address-variables": {
    loss: "it cannot fill in a `${VAR}` in `command`, `args` or `url`",
    help: "Pass the value through `env`, under the variable's own name.",
    leftOut: true,
  },
  "mcp.variable-defaults": { loss: "it has no `${VAR:-default}`, so the variable must be set" },
  "mcp.foreign-variables": {
    loss: "it has no such `${...}`, so that `env` or `headers` entry is left out",
    help: "Use an environment variable, written `${NAME}`.",
  },
  "mcp.foreign-address-variables": {
    loss: "it has no such `${...}` as the server's `command`, `args` or `url` holds",
    help: "Use an environment variable, written `${NAME}`.",
    leftOut: true,
  },
  "mcp.fixed-defaults": { loss: "it cannot fill in `${VAR:-default}`, so it always gets the default" },
  "mcp.workspace-folder": { loss: "it has no `${workspaceFolder}`, so the folder that it was started in is used" },
  "mcp.literal-dollar": {
    loss: "it takes a literal `$name` for a variable, and has no escape",
    help: "Keep the value in an environment variable, and write `${NAME}`.",
  },
  "mcp.includeTools": {
    loss: "it cannot limit a server to a list of tools, so it does not get the server",
    help: "Use `excludeTools`, or give it all the server's tools with `x-<target>: { includeTools: null }`.",
    leftOut: true,
  },
  "mcp.excludeTools": {
    loss: "its servers have no list of excluded tools, so it gets deny rules, or else goes without the server",
  },
  "mcp.unenforced-excludeTools": {
    loss: "it cannot deny the tools in `excludeTools`, so it does not get the server",
    help: "To give it all the server's tools, write `x-<target>: { excludeTools: null }`.",
    leftOut: true,
  },
  "mcp.oauth": { loss: "agf knows no way to give it a registered OAuth client, so it signs in as a client of its own" },
  "mcp.oauth-keys": { loss: "its OAuth client has no such key, so the key is left out" },
  "mcp.oauth-variables": { loss: "it cannot fill in a `${VAR}` in `oauth`, so that key is left out" },
  "mcp.agent-only": {
    loss: "it cannot give a server to one subagent alone",
    help: "Remove `agent-only` to give the server to every agent.",
    leftOut: true,
  },
};

/** Traits that every kind has. */
const WITHOUT_FOR_ANY_KIND: typeof WITHOUT = {
  "reserved-name": {
    loss: "it has a built-in command of this name, so typing the name does not start yours",
    help: "Rename it.",
  },
  "shared-folder": { loss: "it has only the skills folder that other tools read too, and gets their version" },
  "other-keys": { loss: "it does not have this key, which has no effect", help: "Move the key under `x-<target>`." },
  "foreign-model": {
    loss: "the model is another vendor's, so this tool uses its default",
    help: "Name a model for each tool, as in `model: { claude: sonnet, codex: gpt-5.5 }`.",
  },
  "effort-value": {
    loss: "it does not have this effort, so it uses its default",
    help: "Name an effort for each tool.",
  },
  "plugin-root": {
    loss: "it does not fill in the plugin's folder in this text, so the model has to find the file",
    help: "Keep the file in a skill's folder, and name it by a relative path.",
  },
  "path-variables": {
    loss: "it has no such place, or shares the file with a tool whose place differs, so the variable stays as written",
    help: "Put the sentence in a `::target` fence.",
  },
};

/** Words the gap for fields that a tool does not have. `fields` are already formatted, as in "`color`". */
export function missingFieldLoss(kind: ItemKind, fields: string[]): string {
  const article = /^(?:[aeiou]|MCP)/.test(nounOf(kind)) ? "an" : "a";
  const subject = fields.length > 1 ? "those fields have" : "that field has";
  return `it has no ${listWords(fields, "or")} for ${article} ${nounOf(kind)}, so ${subject} no effect`;
}

/** What a tool does with a feature: a kind (`hook`), or a kind and a field or trait (`agent.tools`). */
export function supportOf(tool: Capabilities, feature: string): Support {
  const dot = feature.indexOf(".");
  const kind = (dot < 0 ? feature : feature.slice(0, dot)) as ItemKind;
  const facts = tool.kinds[kind];
  if (!facts) return { level: "unsupported", loss: `it has no ${nounOf(kind)}s`, evidence: tool.evidence };
  if (dot < 0 || facts.support.level === "unsupported") return facts.support;
  const trait = feature.slice(dot + 1);
  const stated = lookUp(facts.traits, trait);
  if (stated) return stated;
  if (lookUp(facts.keys, trait) !== undefined) {
    return facts.support.level === "unverified" ? facts.support : { level: "native", evidence: facts.support.evidence };
  }
  const without = lookUp(WITHOUT, feature) ?? lookUp(WITHOUT_FOR_ANY_KIND, trait);
  const loss = without?.loss ?? missingFieldLoss(kind, [`\`${trait}\``]);
  return { level: without?.leftOut ? "unsupported" : "degraded", loss, help: without?.help, evidence: tool.evidence };
}

/** Whether the tool takes the feature as it is, as far as anybody knows. */
export function has(tool: Capabilities, feature: string): boolean {
  const { level } = supportOf(tool, feature);
  return level === "native" || level === "unverified";
}

/** Whether a matcher of plain names, such as `Edit|Write`, is a list of exact names and not a regular expression. */
export function takesNameLists({ matcherSyntax }: HookFacts): boolean {
  return matcherSyntax === "names-or-regex";
}
