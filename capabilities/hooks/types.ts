import type { Fields } from "../../src/syntax/data.ts";
import type { KindFacts } from "../types.ts";

export type HandlerType = "command" | "http" | "mcp_tool" | "prompt" | "agent";

export interface EventFacts {
  /** Values of the payload's `status` for which Claude Code would not have fired the event. */
  unlessStatus?: string[];
  /**
   * What a matcher is tested against: a tool's name, one of a fixed set of values, or other text. False: the event
   * ignores a matcher. Absent: nobody knows.
   */
  matcher?: "tool" | "text" | string[] | false;
  /** Where it differs from the tool's `handlers`. */
  handlers?: HandlerType[];
  /** Where it differs from the tool's. */
  defaultSeconds?: number;
  /** The Claude Code event that it stands for. A portable hook goes to the first event that names its own. */
  claude?: string;
  /** Set where it fires for one family of tools alone. It is then used where the general event knows too little. */
  only?: "shell" | "mcp";
  /** For an event that has no matcher of its own: the values of Claude Code's matcher that can occur. */
  values?: string[];
}

/** A trait that is named after a Claude Code event, or a type of hook, says how the tool falls short there. */
export interface HookFacts extends KindFacts {
  /**
   * The commands that its policy makes out, so that the generated hook must stop the others: each one that is not
   * behind an assignment or another program (`direct`), or only those in a line of literal words (`plain`).
   */
  policySees?: "direct" | "plain";
  /** The tool's own events, by name. */
  events: Record<string, EventFacts>;
  handlers: HandlerType[];
  timeoutUnit: "seconds" | "milliseconds";
  /** How long it waits for a hook that has no timeout. Absent: nobody knows. */
  defaultSeconds?: number;
  /** For a tool that counts in seconds, but takes a number from this one up for milliseconds. */
  millisecondsFrom?: number;
  /**
   * - `claude`: plain names joined by `|` are exact, and anything else is an unanchored regular expression.
   * - `unanchored`, `anchored`: always a regular expression.
   */
  matcherSyntax: "claude" | "unanchored" | "anchored";
  /** Each name that its tool events carry, with the Claude Code tools that it stands for. */
  tools: Record<string, string[]>;
  /** How those events name a tool of an MCP server. */
  mcpTool?: string;
  /**
   * Another tool whose hooks it runs as well, and a variable that is set only when it does. `onWindows` are keys that
   * make it skip such a handler where it has no POSIX shell, and that the handler's own tool ignores.
   */
  alsoRuns?: { target: string; variable: string; events?: string[]; onWindows?: Fields };
}
