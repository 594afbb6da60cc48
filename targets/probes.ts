/** How to run each real client against a scripted model. Nothing on the compile path imports this. */
import type { Fields } from "../src/syntax/data.ts";
import { claude } from "./claude/probe.ts";
import { cline } from "./cline/probe.ts";
import { codex } from "./codex/probe.ts";
import { copilot } from "./copilot/probe.ts";
import { gemini } from "./gemini/probe.ts";
import { kilo } from "./kilo/probe.ts";
import { opencode } from "./opencode/probe.ts";
import { qwen } from "./qwen/probe.ts";

/** One tool call, as the model sends it. */
export interface Call {
  name: string;
  /** Text for a tool that takes a bare patch. */
  input: Fields | string;
  /** Keys to set on the call beside the protocol's own. */
  envelope?: Fields;
}

/** The calls that each action stands for. Paths are absolute. */
export interface Tools {
  read(path: string): Call;
  shell(command: string): Call;
  write(path: string, content: string): Call;
  edit(path: string, from: string, to: string): Call;
  /** Creates several files in one call, in a client that can. */
  patch?(files: [path: string, content: string][]): Call;
  fetch?(url: string): Call;
  mcp(server: string, tool: string, input: Fields): Call;
  subagent(name: string, prompt: string): Call;
  /** Absent where the model just reads the skill's file. */
  skill?(name: string): Call;
}

export interface Setting {
  /** The project's real path. */
  root: string;
  /** The scripted model's address. */
  url: string;
  prompt: string;
  /** Whether `prompt` starts a command. */
  isCommand: boolean;
  /** The model to use unless the project names one. */
  model: string;
  /** False: only what the project's own rules allow may run. */
  approveAll: boolean;
  /** The MCP servers that the script calls. */
  servers?: string[];
  /** A folder in which a client may keep what it unpacks, from one run to the next. */
  cache: string;
  /** The bound on the session. A client that would go on without a slow server is told to wait this long. */
  timeoutMs: number;
  /** The contents of the files in a folder of the project. */
  filesIn(folder: string): Buffer[];
}

export interface Launch {
  args: string[];
  env: Record<string, string>;
  /** Files of the scratch home folder; a mapping is written as JSON. */
  home: Record<string, string | Fields>;
  /** Set for a session that needs a terminal, and that does not end by itself. */
  interactive?: boolean;
}

export interface Driver {
  protocol: "anthropic-messages" | "openai-responses" | "openai-chat" | "gemini";
  /** Two models with the same tools. The second shows that a project's choice took effect. */
  models: [usual: string, other: string];
  launch(setting: Setting): Launch;
  tools(model: string): Tools;
  /** What a user types to start a command, or a skill by hand. */
  command(name: string, args: string): string;
  /**
   * By settings file, the dotted keys with which a project hides instructions or turns items off. The probe copies the
   * project's values, so none of them may be able to name a program or an address.
   */
  switches?: Record<string, string[]>;
  /** Whether one prompt can start several of them. */
  joinsCommands?: true;
  /** Whether it goes on, or ends, while a hook that it has started is running. The session then waits for the hook. */
  detachesHooks?: true;
  /** Claude Code's events that it fires only in an interactive session. */
  interactiveEvents?: string[];
  /** Whether a refused call ends the session. */
  endsOnRefusal?: true;
  /** Whether a skill hides a command of its name, so that typing the name only asks the model for the skill. */
  skillHidesCommand?: true;
  /** A first turn, without which the client keeps tools from the model. */
  prelude?: Call[];
  /** Where starting a subagent does not wait for it: the calls that do, from the request that follows the start. */
  awaitSubagents?(request: string): Call[];
  /** The call with which a subagent has to end. */
  endSubagent?: Call;
}

export const DRIVERS: Readonly<Record<string, Driver>> = {
  claude,
  codex,
  gemini,
  copilot,
  opencode,
  cline,
  kilo,
  qwen,
};
