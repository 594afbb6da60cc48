/** Starts programs and makes temporary folders, and cleans up after both, also when a signal ends agf. */
import { type ChildProcess, spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import spawn from "cross-spawn";
import { onExit } from "signal-exit";
import which from "which";
import type { Capabilities } from "../../capabilities/types.ts";

interface ProgramOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  /** The text for its stdin. */
  input?: string;
  /** Leaves stdin open. */
  interactive?: boolean;
  timeoutMs?: number;
  /** On Windows, passes the arguments without quoting them, as cmd needs. */
  isVerbatim?: boolean;
  /** Stops the program early. */
  stop?: AbortSignal;
  /**
   * Runs it as a shell would: it shares agf's terminal and gets Ctrl-C itself, and what it starts may keep running.
   * Its output is not collected. Its stdout goes to this descriptor of agf, and its stderr to agf's stderr.
   */
  foreground?: { stdout: 1 | 2 };
}

export interface ProgramResult {
  started: boolean;
  /** Null if it did not start, or if a signal ended it. */
  exitCode: number | null;
  signal?: NodeJS.Signals;
  timedOut: boolean;
  stdout: string;
  /** If it did not start, this holds the reason. */
  stderr: string;
}

/** Of longer output, only the end is kept. */
const MAX_OUTPUT = 1 << 20;
/** A longer delay makes a timer fire at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
/** How long a program's children, such as a `tee`, may go on writing to its output after it has ended. */
const DRAIN_MS = 1000;

const pendingCleanups = new Set<() => void>();
let stopListening: (() => void) | undefined;

/** Returns a function that runs `work` once. If nobody calls it, it runs when the process ends. */
function addCleanup(work: () => void): () => void {
  const cleanUp = (): void => {
    if (!pendingCleanups.delete(cleanUp)) return;
    work();
    if (pendingCleanups.size === 0) stopListening?.();
  };
  if (pendingCleanups.size === 0) {
    stopListening = onExit(() => {
      // Newest first, so that a program is stopped before its folder is deleted.
      for (const pending of [...pendingCleanups].reverse()) pending();
    });
  }
  pendingCleanups.add(cleanUp);
  return cleanUp;
}

/** Runs `work`, and then deletes `folder`. */
export async function deletingAfter<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const remove = addCleanup(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  try {
    return await work();
  } finally {
    remove();
  }
}

export function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "agf-probe-")));
  return deletingAfter(folder, () => work(folder));
}

/** Lists the running processes, one on each line, with these columns of `ps`. */
function processTable(...columns: string[]): string {
  const args = ["-A", "-ww", ...columns.flatMap((column) => ["-o", `${column}=`])];
  return spawnSync("ps", args, { encoding: "utf8", maxBuffer: 1 << 26 }).stdout ?? "";
}

/** Waits until no command line names one of the folders. This also finds a process whose parent has ended. */
export async function waitForProgramsIn(folders: string[], stop: AbortSignal): Promise<void> {
  // `ps` may mask what is not ASCII.
  const tails = folders.map((folder) => `${folder.replace(/^.*[^ -~]/, "")}/`);
  // A process has no command line while it calls `exec`, so two checks in a row must find nothing.
  for (let quiet = 0; quiet < 2 && !stop.aborted; await sleep(20)) {
    const table = processTable("args");
    quiet = tails.some((tail) => table.includes(tail)) ? 0 : quiet + 1;
  }
}

/** A process and its descendants. Clients start hooks and servers in new groups, so killing one group is not enough. */
function processTree(pid: number): number[] {
  const table = processTable("pid", "ppid");
  const pairs = table.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const tree = new Set([pid]);
  for (const member of tree) for (const [child, parent] of pairs) if (child && parent === member) tree.add(child);
  return [...tree];
}

function killGroups(pids: number[]): void {
  for (const id of pids.flatMap((pid) => [-pid, pid])) {
    try {
      process.kill(id, "SIGKILL");
    } catch {
      // It has already ended, or it is not the leader of a group.
    }
  }
}

function killTree({ pid, exitCode, signalCode }: ChildProcess): void {
  const isRunning = exitCode === null && signalCode === null;
  if (pid) killGroups(isRunning ? processTree(pid) : [pid]);
}

/** Runs a program to its end. Unless it runs in the foreground, every process that it has started is then stopped. */
export async function runProgram(program: string, args: string[], options: ProgramOptions): Promise<ProgramResult> {
  const { cwd, env, input, interactive, timeoutMs, stop, foreground } = options;
  const result: ProgramResult = { started: false, exitCode: null, timedOut: false, stdout: "", stderr: "" };
  let child: ChildProcess;
  try {
    // `detached` gives it a process group of its own. On Windows, it would open a console window instead.
    const detached = !foreground && process.platform !== "win32";
    child = spawn(program, args, {
      cwd,
      env,
      detached,
      windowsVerbatimArguments: options.isVerbatim,
      stdio: foreground ? ["pipe", foreground.stdout, 2] : "pipe",
    });
  } catch (failure) {
    // Node throws some reasons, such as an argument that is too long, and reports the others as an event.
    return { ...result, stderr: (failure as Error).message };
  }
  result.started = child.pid !== undefined;
  child.on("error", ({ message }) => Object.assign(result, { started: false, stderr: message }));
  // A program need not read its input.
  child.stdin?.on("error", () => undefined);
  if (!interactive) child.stdin?.end(input);
  for (const name of ["stdout", "stderr"] as const) {
    child[name]?.setEncoding("utf8").on("data", (text: string) => {
      result[name] = (result[name] + text).slice(-MAX_OUTPUT);
    });
  }

  const kill = (): void => killTree(child);
  const cleanUp = foreground ? undefined : addCleanup(kill);
  const onTimeout = (): void => {
    result.timedOut = true;
    kill();
  };
  let timer = timeoutMs === undefined ? undefined : setTimeout(onTimeout, Math.min(timeoutMs, MAX_TIMEOUT_MS));
  stop?.addEventListener("abort", kill);
  child.on("exit", () => {
    clearTimeout(timer);
    timer = setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe?.destroy()), DRAIN_MS);
  });
  await new Promise((resolve) => child.on("close", resolve));
  clearTimeout(timer);
  stop?.removeEventListener("abort", kill);
  cleanUp?.();
  return { ...result, exitCode: result.started ? child.exitCode : null, signal: child.signalCode ?? undefined };
}

/** The path of a tool's command, if that is on `PATH`. */
export function findClient({ cli }: Capabilities): string | undefined {
  return (cli && which.sync(cli.command, { nothrow: true })) ?? undefined;
}

/** Runs `program --version`. Returns undefined if that fails or takes too long. */
export async function askVersion(
  program: string,
  env: NodeJS.ProcessEnv,
  timeoutMs: number,
): Promise<ProgramResult | undefined> {
  const result = await runProgram(program, ["--version"], { cwd: env.TMPDIR ?? tmpdir(), env, timeoutMs });
  return result.exitCode === 0 ? result : undefined;
}
