/** What the scripted model does, in terms that hold for every client. */
import { resolve } from "node:path";
import type { Call, ClientProbe, Tools } from "../../../targets/types.ts";
import { asList, type Fields } from "../../syntax/data.ts";

/** Paths are relative to the project root. */
export type Action =
  | { read: string }
  | { shell: string }
  | { write: string; content?: string }
  /** `from` is a whole line of the file, which some clients must have read before. */
  | { edit: string; from: string; to: string }
  /** New files, by path: one call where the client has patches, else one call each. */
  | { patch: Record<string, string> }
  | { fetch: string }
  | { mcp: string; tool: string; input?: Fields }
  | { subagent: string; script?: Script }
  /** `file` is read by a client that has no tool for skills. */
  | { skill: string; file?: string }
  | { call: Call };

/** One entry for each turn of the model. A list is several calls in one turn. */
export type Script = (Action | Action[])[];

/** The thread of the session itself. A subagent's thread has that subagent's name. */
export const MAIN = "(main)";
export const PROMPT = "AGF_SCRIPTED_RUN";

interface Thread {
  name: string;
  /** A unique word in the thread's prompt, which identifies its requests. */
  token: string;
  turns: { step: number; calls(request: string): Call[] }[];
}

export interface Player {
  /**
   * Returns the request's thread, if it has one, with the model's next calls and their index in that thread's
   * script.
   */
  next(request: string, offersTools: boolean): { thread?: string; step?: number; calls: Call[] };
}

export function callsOf(action: Exclude<Action, { subagent: string }>, tools: Tools, root: string): Call[] {
  const at = (path: string): string => resolve(root, path);
  if ("read" in action) return [tools.read(at(action.read))];
  if ("shell" in action) return [tools.shell(action.shell)];
  if ("write" in action) return [tools.write(at(action.write), action.content ?? "written\n")];
  if ("edit" in action) return [tools.edit(at(action.edit), action.from, action.to)];
  if ("fetch" in action) return asList(tools.fetch?.(action.fetch));
  if ("mcp" in action) return [tools.mcp(action.mcp, action.tool, action.input ?? {})];
  if ("call" in action) return [action.call];
  if ("skill" in action) {
    return [tools.skill?.(action.skill) ?? tools.read(at(action.file ?? `.agents/skills/${action.skill}/SKILL.md`))];
  }
  const files = Object.entries(action.patch).map(([path, content]): [string, string] => [at(path), content]);
  return tools.patch ? [tools.patch(files)] : files.map((file) => tools.write(...file));
}

/** `token` is a word of the first prompt. */
export function play(
  script: Script,
  clientProbe: ClientProbe,
  setting: { root: string; model: string; token: string },
): Player {
  const tools = clientProbe.tools(setting.model);
  const threads: Thread[] = [];

  function addThread(name: string, token: string, steps: Script, first: Call[], last: Call[]): void {
    const turns: Thread["turns"] = [{ step: -1, calls: () => first }];
    // A parent's requests quote its children's prompts, so it has to be listed before them.
    threads.push({ name, token, turns });
    for (const [step, actions] of steps.map(asList<Action>).entries()) {
      const calls = actions.flatMap((action) => {
        if (!("subagent" in action)) return callsOf(action, tools, setting.root);
        const prompt = `AGF_SUBAGENT_${threads.length}_RUN`;
        addThread(action.subagent, prompt, action.script ?? [], [], asList(clientProbe.endSubagent));
        return [tools.subagent(action.subagent, prompt)];
      });
      turns.push({ step, calls: () => calls });
      if (clientProbe.awaitSubagents && actions.some((action) => "subagent" in action)) {
        turns.push({ step, calls: clientProbe.awaitSubagents });
      }
    }
    turns.push({ step: steps.length, calls: () => last });
  }
  addThread(MAIN, setting.token, script, clientProbe.prelude ?? [], []);

  return {
    next(request, offersTools) {
      const thread = threads.find(({ token }) => request.includes(token));
      // A request without tools that quotes the prompt asks for a title or a summary.
      if (!thread || (thread.name === MAIN && !offersTools)) return { calls: [] };
      for (let turn = thread.turns.shift(); turn; turn = thread.turns.shift()) {
        const calls = turn.calls(request);
        if (calls.length > 0) return { thread: thread.name, step: turn.step, calls };
      }
      return { thread: thread.name, calls: [] };
    },
  };
}
