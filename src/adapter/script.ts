/** A hook's settings, and the run of its script. */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { POWERSHELL_EXIT } from "./dialect.ts";
import type { Payload } from "./payload.ts";
import { asPowerShell, findBatchFile, findGitBash, inPowerShell, powerShellCall } from "./shells.ts";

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

/** The program and its arguments. Undefined if the command needs bash, and this Windows has none. */
function programOf(
  { command = "", args, shell, commandWindows, env, cwd }: Settings,
  root: string,
): string[] | undefined {
  const withPlugin = (text: string, folder = env.CLAUDE_PLUGIN_ROOT): string =>
    text.replaceAll("${CLAUDE_PLUGIN_ROOT}", (written) => folder ?? written);
  const powerShell = (line: string) => inPowerShell(withPlugin(line, "${env:CLAUDE_PLUGIN_ROOT}") + POWERSHELL_EXIT);
  if (process.platform === "win32" && commandWindows) return powerShell(commandWindows);
  if (args.length > 0) {
    const [program = "", ...rest] = [command, ...args].map((word) =>
      withPlugin(word).replaceAll("${CLAUDE_PROJECT_DIR}", () => root),
    );
    const batch = process.platform === "win32" && findBatchFile(program, resolve(root, cwd ?? "."));
    return batch ? inPowerShell(powerShellCall([batch, ...rest]) + POWERSHELL_EXIT) : [program, ...rest];
  }
  if (shell === "powershell") return powerShell(command);
  if (process.platform !== "win32") return ["/bin/sh", "-c", command];
  const bash = findGitBash();
  if (bash) return [bash, "-c", command];
  const line = asPowerShell(withPlugin(command), root);
  return line ? inPowerShell(line + POWERSHELL_EXIT) : undefined;
}

const NO_BASH =
  "it needs bash, and none was found. Install Git for Windows, set CLAUDE_CODE_GIT_BASH_PATH, or give the hook a `commandWindows`.";

export function runScript(settings: Settings, payload: Payload, root: string, tool: string): ScriptResult {
  const { spawn, spawnSync } = childProcess();
  const [program = "", ...args] = programOf(settings, root) ?? [];
  if (!program) {
    // A guard that can never start on this machine must not look as if it had approved the call.
    const isGuard = !settings.async && /^(?:PreToolUse|PermissionRequest)$/.test(payload.hook_event_name ?? "");
    return {
      status: isGuard ? 2 : 1,
      stdout: "",
      stderr: isGuard ? `A hook cannot check this call: ${NO_BASH}` : NO_BASH,
    };
  }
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
