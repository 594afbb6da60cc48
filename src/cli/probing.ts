/** What `agf verify --probe` and `agf plugin probe` share on the command line. */
import type { ProbeOptions } from "../verify/probe.ts";
import { UsageError } from "./command.ts";
import { isTerminal, write } from "./streams.ts";

/** `--timeout` in milliseconds. `command` is the one to show in the example. */
export function timeoutOf(timeout: string | undefined, command: string): number | undefined {
  if (timeout === undefined) return undefined;
  const seconds = Number(timeout);
  if (seconds > 0 && seconds <= 86_400) return seconds * 1000;
  throw new UsageError("`--timeout` takes a number of seconds", `Try \`${command} --timeout 120\`.`);
}

/** Shows in a terminal how many sessions of each client are done, until `work` ends. */
export function withProgress<T>(
  quiet: boolean | undefined,
  work: (onProgress: ProbeOptions["onProgress"]) => Promise<T>,
): Promise<T> {
  const showsProgress = isTerminal("stderr") && !quiet;
  const show = (line: string): void => write("stderr", showsProgress ? `\r\u001b[K${line}` : "");
  const progress = new Map<string, string>();
  return work((target, done, total) => {
    progress.set(target, `${target} ${done}/${total}`);
    show(`Probing ${[...progress.values()].join(", ")}`);
  }).finally(() => show(""));
}
