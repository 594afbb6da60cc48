/** Runs the hooks of a tool that has no file for them. The tool's plugin or script calls this on each event. */
import { resolve } from "node:path";
import { DISPATCHER_SECONDS, type DialectFile } from "./dialect.ts";
import { asObject, asText, type JsonObject, parseObject, readData } from "./json.ts";
import { NO_REASON } from "./outcome.ts";
import { toolNameOf } from "./payload.ts";
import { childProcess, MAX_OUTPUT } from "./script.ts";

interface Handler {
  command: string;
  matcher?: string;
  /** In seconds. */
  timeout?: number;
}

/** The content of `<tool>.hooks.json`. */
interface HooksFile {
  hooks: Record<string, Handler[]>;
}

/** The adapter, as a plugin loads it. `Reply` has the keys of the answers in the tool's dialect. */
export interface Dispatcher<Reply> {
  dispatch(tool: string, event: string, payload: JsonObject): Promise<Reply>;
}

/** The hook's answer. `refusal` is the tool's way to block the event, with "$" for the reason. */
function runHandler(
  { command, timeout = DISPATCHER_SECONDS }: Handler,
  payload: JsonObject,
  cwd: string | undefined,
  refusal: JsonObject = {},
): Promise<JsonObject> {
  const options = { cwd, timeout: timeout * 1000, maxBuffer: MAX_OUTPUT, windowsHide: true };
  return new Promise((done) => {
    const child = childProcess().exec(command, options, (error, stdout, stderr) => {
      const reason = stderr.trim() || NO_REASON;
      const refused = Object.entries(refusal).map(([key, value]) => [key, value === "$" ? reason : value]);
      // Rules that cannot be checked, as when Node is missing, must not let a call through.
      const blocks = error?.code === 2 || (error && /\s(?:rules|failClosed)=/.test(command));
      done(blocks ? Object.fromEntries(refused) : (parseObject(stdout) ?? {}));
    });
    // A hook need not read its input.
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });
}

/** Runs the event's hooks side by side, and gives one answer with every text in it. */
export async function dispatch(folder: string, tool: string, event: string, payload: JsonObject): Promise<JsonObject> {
  const dialect = readData<DialectFile>(folder, `${tool}.json`);
  const name = toolNameOf(payload, dialect);
  const handlers = (readData<HooksFile>(folder, `${tool}.hooks.json`).hooks[event] ?? []).filter(
    ({ matcher }) => !matcher || name === undefined || new RegExp(matcher).test(name),
  );
  const root = dialect.userLevel ? asText(payload.cwd) : resolve(folder, "../..");
  const refusal = asObject(dialect.events[event]?.answers.deny);
  const replies = await Promise.all(handlers.map((handler) => runHandler(handler, payload, root, refusal)));
  const merged: JsonObject = {};
  for (const [key, value] of replies.flatMap(Object.entries)) {
    merged[key] = typeof merged[key] === "string" ? `${merged[key]}\n${value}` : merged[key] || value;
  }
  return merged;
}
