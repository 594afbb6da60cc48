/** The pieces of shell that agf puts around a command, each with its inverse. */
import { shellWord } from "../../syntax/quoting.ts";
import { quotesOf } from "../../syntax/shell/parse.ts";
import type { HookLayout } from "./layout.ts";

const ROOT = /\$CLAUDE_PROJECT_DIR\b|\$\{CLAUDE_PROJECT_DIR\}/;

/** A program and its arguments as one line. Claude Code fills in the root's variable even there. */
export function joinWords(words: readonly string[]): string {
  const quoted = (word: string): string[] => word.split("${CLAUDE_PROJECT_DIR}").map((part) => part && shellWord(part));
  return words.map((word) => quoted(word).join('"$CLAUDE_PROJECT_DIR"') || "''").join(" ");
}

/** Ends a command at once when one of the variables shows that another tool is running it. */
export function stepAside(command: string, variables: readonly string[], shell?: string): string {
  if (variables.length === 0) return command;
  if (shell === "powershell")
    return `if ("${variables.map((name) => `$env:${name}`).join("")}") { exit 0 }; ${command}`;
  return `[ -z "${variables.map((name) => `$${name}`).join("")}" ] || exit 0; ${command}`;
}

const STEP_ASIDE = /^(?:\[ -z "(?:\$\w+_PROJECT_DIR)+" \] \|\| exit 0|if \("(?:\$env:\w+)+"\) \{ exit 0 \}); /;
const NAME_TARGET = /^export AGNOSTIC_AI_TARGET=[\w-]+; /;

export function withTargetName(command: string, id: string): string {
  return `export AGNOSTIC_AI_TARGET=${id}; ${command}`;
}

function exportRoot(find: string): string {
  return `export CLAUDE_PROJECT_DIR="$(${find})"; `;
}

/** Makes `$CLAUDE_PROJECT_DIR` work in a command that the tool runs by itself. */
export function withRoot(command: string, { root }: HookLayout, isNeeded: boolean): string {
  if (root?.find && (isNeeded || ROOT.test(command))) return exportRoot(root.find) + command;
  if (!root?.braces || !ROOT.test(command)) return command;
  const quotes = quotesOf(command);
  const braced = (variable: string, at: number): string => (quotes[at] ? `\${${variable.slice(1)}}` : variable);
  return command.replace(/\$CLAUDE_PROJECT_DIR\b/g, braced);
}

/** The command as the source has it. */
export function withoutPrefixes(command: string, { root }: HookLayout): string {
  const rest = command.replace(STEP_ASIDE, "").replace(NAME_TARGET, "");
  const prefix = root?.find ? exportRoot(root.find) : "";
  return rest.startsWith(prefix) ? rest.slice(prefix.length) : rest;
}
