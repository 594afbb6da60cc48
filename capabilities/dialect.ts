/**
 * The source's dialect: the names that it borrows from one tool. A source writes hook events, tool names, variables
 * and prompts as Claude Code does, and the emitters translate them for the other targets.
 */
import { toolsNamed } from "./index.ts";
import type { Capabilities, HookFacts } from "./types.ts";

/** The target whose dialect the source uses. Plugins, and files in no tool's folder, use it too. */
export const DIALECT_TARGET = "claude";

/** The variable that holds the project's root in a hook's command. */
export const ROOT_VARIABLE = "CLAUDE_PROJECT_DIR";

/** That variable with braces. This form is also replaced in a hook's `args`, which no shell reads. */
export const ROOT_PLACEHOLDER = `\${${ROOT_VARIABLE}}`;

/** In a plugin's hooks, servers and prompts, this stands for the folder that the plugin is installed in. */
export const PLUGIN_VARIABLE = "CLAUDE_PLUGIN_ROOT";
export const PLUGIN_PLACEHOLDER = `\${${PLUGIN_VARIABLE}}`;

/** In a skill's text, this is replaced with the skill's folder. */
export const SKILL_FOLDER_PLACEHOLDER = "${CLAUDE_SKILL_DIR}";

/** The instruction file that most tools load. */
export const COMMON_INSTRUCTIONS_FILE = "AGENTS.md";

/** A hook's command may call a file of the source's `scripts/` folder by the path `.<target>/hooks/NAME` too. */
export const SCRIPT_FOLDER_TARGETS: readonly string[] = ["claude", "codex", "gemini"];

/** Keys by which tools' own rule files say when a rule loads, each with the values that mean "always". */
export const RULE_CONDITION_KEYS = new Map<string, unknown[]>([
  ["applyTo", ["**", "**/*", "*"]],
  ["fileMatchPattern", ["**", "**/*", "*"]],
  ["inclusion", ["always"]],
  ["trigger", ["always_on"]],
]);

function dialectFacts(): Capabilities {
  return toolsNamed([DIALECT_TARGET])[0] as Capabilities;
}

/** The hook events, handler types and tool names that a portable hook can use. */
export function dialectHooks(): HookFacts {
  return dialectFacts().kinds.hook as HookFacts;
}

/** The tool names that a subagent's tool list and a permission rule can use. */
export function dialectTools(): string[] {
  return Object.keys(dialectFacts().tools ?? {});
}

/** Cursor writes a link in a rule as `[text](mdc:path)`, with a path from the workspace root. No other tool follows it. */
export const WORKSPACE_LINK = { prefix: "mdc:", extension: ".mdc" };
