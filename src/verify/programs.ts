/** Starts programs and makes temporary folders. Neither outlives agf, however it ends. */

import { spawn, spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import which from "which";
import type { Capabilities } from "../../capabilities/types.ts";

export interface ProgramResult {
  /** Null if it was stopped. */
  exitCode: number | null;
  started: boolean;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

export interface Bounds {
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  stop?: AbortSignal;
  /** Leaves stdin open. */
  interactive?: boolean;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const KEPT_OUTPUT = 1 << 20;
const pending = new Set<() => void>();

/** Newest first, so that a program is stopped before its folder goes. */
function cleanAll(): void {
  for (const clean of [...pending].reverse()) clean();
}

function onSignal(signal: NodeJS.Signals): void {
  cleanAll();
  process.kill(process.pid, signal);
}

function listen(how: "on" | "off"): void {
  process[how]("exit", cleanAll);
  for (const signal of SIGNALS) process[how](signal, onSignal);
}

/** Gives a function that does `work` once. If nobody calls it, the end of the process does. */
function atTheLatestOnExit(work: () => void): () => void {
  const clean = (): void => {
    if (!pending.delete(clean)) return;
    work();
    if (pending.size === 0) listen("off");
  };
  if (pending.size === 0) listen("on");
  pending.add(clean);
  return clean;
}

export async function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "agf-probe-")));
  const remove = atTheLatestOnExit(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  try {
    return await work(folder);
  } finally {
    remove();
  }
}

/** These columns of each running program, a line each. */
function processTable(...columns: string[]): string {
  const args = ["-A", "-ww", ...columns.flatMap((column) => ["-o", `${column}=`])];
  return spawnSync("ps", args, { encoding: "utf8", maxBuffer: 1 << 26 }).stdout ?? "";
}

/** Waits for the programs whose command line names one of the folders. They need not be anyone's children any more. */
export async function waitForProgramsIn(folders: string[], stop: AbortSignal): Promise<void> {
  // `ps` may mask what is not ASCII.
  const tails = folders.map((folder) => `${folder.replace(/^.*[^ -~]/, "")}/`);
  // A program has no command line for the moment in which it turns into another, so one look is not enough.
  for (let quiet = 0; quiet < 2 && !stop.aborted; await sleep(20)) {
    const table = processTable("args");
    quiet = tails.some((tail) => table.includes(tail)) ? 0 : quiet + 1;
  }
}

/** Clients start hooks, servers and terminals in process groups of their own, so one group is not enough. */
function familyOf(pid: number): number[] {
  const table = processTable("pid", "ppid");
  const pairs = table.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const family = new Set([pid]);
  for (const member of family) for (const [child, parent] of pairs) if (child && parent === member) family.add(child);
  return [...family];
}

function killGroups(pids: number[]): void {
  for (const id of pids.flatMap((pid) => [-pid, pid])) {
    try {
      process.kill(id, "SIGKILL");
    } catch {
      // It has ended by itself, or leads no group.
    }
  }
}

/** Runs a program for a bounded time, and then stops whatever it has started. */
export async function runProgram(program: string, args: string[], bounds: Bounds): Promise<ProgramResult> {
  const { cwd, env, timeoutMs, stop, interactive } = bounds;
  const child = spawn(program, args, { cwd, env, detached: true });
  if (!interactive) child.stdin.end();
  const result: ProgramResult = {
    exitCode: null,
    started: child.pid !== undefined,
    timedOut: false,
    stdout: "",
    stderr: "",
  };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      result[name] = (result[name] + text).slice(-KEPT_OUTPUT);
    });
  }
  const kill = atTheLatestOnExit(() => {
    const isRunning = child.exitCode === null && child.signalCode === null;
    if (child.pid) killGroups(isRunning ? familyOf(child.pid) : [child.pid]);
  });
  const timer = setTimeout(() => {
    result.timedOut = true;
    kill();
  }, timeoutMs);
  stop?.addEventListener("abort", kill);
  child.on("error", ({ message }) => {
    result.stderr = message;
  });
  child.on("exit", () => {
    kill();
    // A program that has left the family may still hold the pipes.
    setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe.destroy()), 1000).unref();
  });
  return new Promise((resolve) => {
    child.on("close", (exitCode) => {
      clearTimeout(timer);
      kill();
      resolve({ ...result, exitCode });
    });
  });
}

/** Where a tool's command is on `PATH`, if it is. */
export function findClient({ cli }: Capabilities): string | undefined {
  return (cli && which.sync(cli.command, { nothrow: true })) ?? undefined;
}

/** What `--version` prints, unless it fails or takes too long. */
export async function askVersion(
  program: string,
  env: NodeJS.ProcessEnv,
  timeoutMs: number,
): Promise<{ stdout: string; stderr: string } | undefined> {
  const bounds = { cwd: env.TMPDIR ?? tmpdir(), env, timeoutMs };
  // Node refuses outright to start a Windows `.cmd` file without a shell.
  const result = await runProgram(program, ["--version"], bounds).catch(() => undefined);
  return result?.exitCode === 0 ? result : undefined;
}
