/** A hook's settings, and the run of its script. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Payload } from "./payload.ts";

/** The `key=value` words of the command line. Most are fields of the hook. */
export interface Settings {
  command?: string;
  commandWindows?: string;
  args: string[];
  shell?: string;
  cwd?: string;
  env: Record<string, string>;
  matcher?: string;
  if?: string;
  /** In seconds. */
  timeout?: string;
  async?: string;
  failClosed?: string;
  decision?: string;
  /** The name of a file of rules, which are checked in place of running a script. */
  rules?: string;
}

export interface ScriptResult {
  status: number;
  stdout: string;
  stderr: string;
}

export const MAX_OUTPUT = 1 << 26;

/** Loading this module takes some milliseconds, and a check of rules does not need it. */
export function childProcess(): typeof import("node:child_process") {
  return require("node:child_process");
}

export function parseSettings(words: string[]): Settings {
  const args: string[] = [];
  const env: Record<string, string> = {};
  const others: Record<string, string> = {};
  for (const word of words) {
    const key = word.slice(0, word.indexOf("="));
    const value = decodeURIComponent(word.slice(key.length + 1));
    if (key === "args") args.push(value);
    else if (key.startsWith("env.")) env[key.slice("env.".length)] = value;
    else others[key] = value;
  }
  return { ...others, args, env };
}

function inPowerShell(line: string): string[] {
  return [process.platform === "win32" ? "powershell" : "pwsh", "-NoProfile", "-Command", line];
}

function programOf({ command = "", args, shell, commandWindows }: Settings, root: string): string[] {
  if (process.platform === "win32" && commandWindows) return inPowerShell(commandWindows);
  if (args.length > 0) return [command, ...args].map((word) => word.replaceAll("${CLAUDE_PROJECT_DIR}", () => root));
  if (shell === "powershell") return inPowerShell(command);
  if (process.platform !== "win32") return ["/bin/sh", "-c", command];
  const bash = process.env.CLAUDE_CODE_GIT_BASH_PATH ?? `${process.env.ProgramFiles}\\Git\\bin\\bash.exe`;
  return existsSync(bash) ? [bash, "-c", command] : inPowerShell(command);
}

export function runScript(settings: Settings, payload: Payload, root: string, tool: string): ScriptResult {
  const { spawn, spawnSync } = childProcess();
  const [program = "", ...args] = programOf(settings, root);
  const env = { ...process.env, CLAUDE_PROJECT_DIR: root, AGNOSTIC_AI_TARGET: tool, ...settings.env };
  const options = { cwd: resolve(root, settings.cwd ?? "."), env, windowsHide: true };
  if (!existsSync(options.cwd)) return { status: 1, stdout: "", stderr: `its folder ${options.cwd} does not exist` };
  const input = `${JSON.stringify(payload)}\n`;
  if (settings.async) {
    const child = spawn(program, args, { ...options, detached: true, stdio: ["pipe", "ignore", "ignore"] });
    child.on("error", (error) => console.error(error.message)).unref();
    // A script need not read its input.
    child.stdin.on("error", () => {}).end(input);
    return { status: 0, stdout: "", stderr: "" };
  }
  // The tool's own clock would stop this process and leave the script running, so this one runs out just before.
  const secondsLeft = Number(settings.timeout) * 0.9 - process.uptime();
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    ...options,
    timeout: settings.timeout ? Math.max(1, Math.round(secondsLeft * 1000)) : undefined,
    killSignal: "SIGKILL",
    maxBuffer: MAX_OUTPUT,
    input,
    encoding: "utf8",
  });
  // A script that has ended has answered, even if a program that it left running holds its output open.
  if (status !== null) return { status, stdout, stderr };
  const isTimeout = error && "code" in error && error.code === "ETIMEDOUT";
  return { status: 1, stdout: "", stderr: isTimeout ? "timed out" : (error?.message ?? stderr) };
}
