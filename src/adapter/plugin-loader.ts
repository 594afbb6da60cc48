/** Loads the adapter into a tool's plugin. */
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import type { Dispatcher } from "./dispatch.ts";
import type { JsonObject } from "./json.ts";

/** `gate` is the event before a tool call. If the project has rules and the adapter is broken, that call is refused. */
export async function runHooks<Reply extends { deny?: string }>(
  gate: string,
  event: string,
  payload: JsonObject,
): Promise<Reply> {
  const [adapter, tool] = ["__ADAPTER__", "__TOOL__"];
  try {
    const { dispatch }: Dispatcher<Reply> = createRequire(import.meta.url)(adapter);
    return await dispatch(tool, event, payload);
  } catch (error) {
    const hasRules = existsSync(new URL(`${tool}.rules.json`, new URL(adapter, import.meta.url)));
    const cause = `a file in .agents/agf is broken (${(error as Error).message.split("\n")[0]})`;
    if (event === gate && hasRules) return { deny: `The project's rules cannot be checked: ${cause}.` } as Reply;
    console.error(`The project's hooks did not run: ${cause}.`);
    return {} as Reply;
  }
}
