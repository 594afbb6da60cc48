/** Answers what a tool does with a feature, and words the gap when the tool lacks it. */
import { type ItemKind, nounOf } from "../src/ir/kinds.ts";
import { lookUp } from "../src/syntax/data.ts";
import { listWords } from "../src/syntax/words.ts";
import type { Capabilities, HookFacts, Support } from "./types.ts";

const INDEXED = "it gets a pointer to the rule's file instead, which the model may not follow";
const AS_TEXT = "so the model gets it as plain text";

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
  "rule.described": { loss: `it cannot choose a rule by its description; ${INDEXED}` },
  "rule.manual": { loss: "it has no manual rules, so the rule becomes a command or a skill that only you can start" },
  "rule.manual-left-out": { loss: "it has no commands or skills that only you can start", leftOut: true },
  "rule.negation": {
    loss: "it cannot exclude files with `!`, so the rule also loads for those files, with a note that it does not apply to them",
    help: "List only the patterns that the rule is for.",
  },
  "rule.rules-file": {
    loss: "it gets every rule in the one `rules-file`, so all rules always load, each with a sentence that states its scope",
    help: "Remove `rules-file`, so that each rule loads only where it applies.",
  },
  "skill.scope": { loss: "it finds a folder's skills only when it is started in that folder" },
  "skill.disable-model-invocation": { loss: "it cannot hide a skill from the model" },
  "skill.folder-variable": {
    loss: "it does not fill in the skill's folder in a plugin, so the model has to find it",
    help: "Name the file by a relative path.",
  },
  "skill.argument-text": { loss: `it does not fill in \`$ARGUMENTS\`, ${AS_TEXT}` },
  "skill.shell-blocks": { loss: `it does not run !\`command\` blocks, ${AS_TEXT}` },
  "command.argument-text": { loss: `it does not fill in \`$ARGUMENTS\`, ${AS_TEXT}` },
  "command.positional-arguments": { loss: `it does not fill in \`$0\`, \`$1\` and so on, ${AS_TEXT}` },
  "command.shell-blocks": { loss: `it does not run !\`command\` blocks, ${AS_TEXT}` },
  "command.file-mentions": { loss: "it does not attach an `@file`, so the model has to read it" },
  "command.reserved-text": { loss: "it would read some of the text as its own syntax, so agf inserts a space there" },
  "command.shell-block-backticks": {
    loss: "it cannot run a command that has a backtick, so the model gets the command as text",
    help: "Write `$(...)`, or move the command into a script.",
  },
  "agent.tools": { loss: "it has no tool list for subagents, so the subagent can use every tool" },
  "agent.disallowedTools": { loss: "it cannot deny tools to a subagent" },
  "agent.readonly": { loss: "it cannot make a subagent read-only" },
  "agent.tool-patterns": {
    loss: "it does not support patterns in a subagent's tool list, so the subagent gets the whole tool",
    help: "Put the limit under `permissions` in a settings spec.",
  },
  "agent.tool-names": { loss: "it has no equivalent of a tool in the list, so the subagent does not get that tool" },
  "agent.name": { loss: "it does not accept this name, so the subagent is renamed" },
  "agent.reserved-text": {
    loss: "it fails on `${NAME}` in a subagent's prompt, so agf writes that text in another form",
  },
  "environment.dev-command-keys": { loss: "it has no port or address for a dev command" },
  "settings.native-keys": { loss: "its settings file accepts no other keys, so `x-<target>` is left out" },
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
    loss: "it does not support this `${...}` variable, so that `env` or `headers` entry is left out",
    help: "Use an environment variable, written `${NAME}`.",
  },
  "mcp.foreign-address-variables": {
    loss: "it does not support the `${...}` variable in the server's `command`, `args` or `url`",
    help: "Use an environment variable, written `${NAME}`.",
    leftOut: true,
  },
  "mcp.fixed-defaults": { loss: "it cannot fill in `${VAR:-default}`, so it always gets the default" },
  "mcp.workspace-folder": { loss: "it has no `${workspaceFolder}`, so the folder that it was started in is used" },
  "mcp.literal-dollar": {
    loss: "it treats a literal `$name` as a variable, and has no way to escape it",
    help: "Keep the value in an environment variable, and write `${NAME}`.",
  },
  "mcp.includeTools": {
    loss: "it cannot limit a server to a list of tools, so it does not get the server",
    help: "Use `excludeTools`, or give it all the server's tools with `x-<target>: { includeTools: null }`.",
    leftOut: true,
  },
  "mcp.excludeTools": {
    loss: "it cannot exclude a server's tools, so it gets deny rules; if it has none, it does not get the server",
  },
  "mcp.unenforced-excludeTools": {
    loss: "it cannot deny the tools in `excludeTools`, so it does not get the server",
    help: "To give it all the server's tools, write `x-<target>: { excludeTools: null }`.",
    leftOut: true,
  },
  "mcp.oauth": { loss: "it has no known setting for a registered OAuth client, so it signs in with its own client" },
  "mcp.oauth-keys": { loss: "its OAuth client has no such key, so the key is left out" },
  "mcp.oauth-variables": { loss: "it cannot fill in a `${VAR}` in `oauth`, so that key is left out" },
  "mcp.agent-only": {
    loss: "it cannot give a server to only one subagent",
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
  "shared-folder": { loss: "it shares its only skills folder with other tools, so it gets their version" },
  "other-keys": {
    loss: "it does not support this key, so the key has no effect",
    help: "Move the key under `x-<target>`.",
  },
  "foreign-model": {
    loss: "it cannot use another vendor's model, so it uses its default model",
    help: "Name a model for each tool, as in `model: { claude: sonnet, codex: gpt-5.5 }`.",
  },
  "effort-value": {
    loss: "it does not support this effort level, so it uses its default",
    help: "Name an effort for each tool.",
  },
  "plugin-root": {
    loss: "it does not fill in the plugin's folder in this text, so the model has to find the file",
    help: "Keep the file in a skill's folder, and name it by a relative path.",
  },
  "path-variables": {
    loss: "it has no path for this variable, or shares the file with a tool that has another path, so the variable is not replaced",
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
