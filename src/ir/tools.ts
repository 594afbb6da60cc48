/** The source names tools as Claude Code does (`Bash(git *)`), or by what they do (`shell(git *)`). */
import { lookUp } from "../syntax/data.ts";

/** One entry of a tool list or of a permission list, in Claude Code's names. */
export interface ToolRule {
  /** `Bash`, `Read`, `mcp__server`, `mcp__server__tool`. */
  tool: string;
  /** The text in the parentheses. */
  pattern?: string;
}

const CAPABILITIES: Record<string, string[]> = {
  read: ["Read"],
  edit: ["Edit"],
  write: ["Write"],
  delete: ["Delete"],
  shell: ["Bash"],
  web: ["WebFetch", "WebSearch"],
};

export const CAPABILITY_NAMES = Object.keys(CAPABILITIES);

/** The tools that change files. */
export const WRITING_TOOLS: readonly string[] = ["Write", "Edit", "MultiEdit", "NotebookEdit"];

/** The rules that one entry stands for, or undefined if it is malformed. */
export function parseToolRule(entry: string): ToolRule[] | undefined {
  const mcp = /^mcp:([^/\s()]+)(?:\/([^\s()]+))?$/.exec(entry);
  if (mcp) return [{ tool: ["mcp", mcp[1], mcp[2]].filter((part) => part && part !== "*").join("__") }];
  const [, name, pattern] = /^([^\s()]+)(?:\((.*)\))?$/s.exec(entry) ?? [];
  if (name === undefined || name.startsWith("mcp:")) return undefined;
  return (lookUp(CAPABILITIES, name) ?? [name]).map((tool) => (pattern === undefined ? { tool } : { tool, pattern }));
}

export function printToolRule({ tool, pattern }: ToolRule): string {
  return pattern === undefined ? tool : `${tool}(${pattern})`;
}

/** The parts of `mcp__server__tool`. `name` is absent for a whole server. */
export function mcpToolOf(tool: string): { server: string; name?: string } | undefined {
  const [, server, name] = /^mcp__(.+?)(?:__(.+))?$/.exec(tool) ?? [];
  return server === undefined ? undefined : { server, name: name === "*" ? undefined : name };
}
