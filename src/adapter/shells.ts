/** Finds and starts the shells that a hook's command may need on Windows. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { leadingWords } from "../syntax/shell/parse.ts";

/** The arguments that run a line in PowerShell. By default, Windows lets it run no script file. */
export function inPowerShell(line: string): string[] {
  const start = process.platform === "win32" ? ["powershell", "-ExecutionPolicy", "Bypass"] : ["pwsh"];
  return [...start, "-NoProfile", "-NonInteractive", "-Command", line];
}

/** A bash for Windows. The `bash.exe` in Windows' own folders starts Linux, where the project has another path. */
export function findGitBash(env = process.env): string | undefined {
  const path = (env.PATH ?? "").split(delimiter).filter((folder) => folder && !/system32|windowsapps/i.test(folder));
  const installs = [env.ProgramFiles, env["ProgramFiles(x86)"], env.LOCALAPPDATA && join(env.LOCALAPPDATA, "Programs")];
  const candidates = [
    env.CLAUDE_CODE_GIT_BASH_PATH,
    // Git for Windows puts only its `cmd` folder on PATH.
    ...path.map((folder) => existsSync(join(folder, "git.exe")) && join(folder, "../bin/bash.exe")),
    ...installs.map((folder) => folder && join(folder, "Git/bin/bash.exe")),
    ...path.map((folder) => join(folder, "bash.exe")),
  ];
  return candidates.find((file): file is string => Boolean(file && existsSync(file)));
}

/** A POSIX line as PowerShell, if it only starts one program that is no shell script, such as `node guard.js`. */
export function asPowerShell(line: string, root: string): string | undefined {
  const { words, isWhole } = leadingWords(line);
  const variables = /\$\{?(CLAUDE_PROJECT_DIR|HOME)\b\}?/g;
  const needsBash = /^(?:\w+=|(?:ba|z|da)?sh$|\S*\/[^./]+$|.*\.(?:ba)?sh$|(?:exit|\[|test|grep|sed|awk|true|false)$)/;
  if (!isWhole || needsBash.test(words[0] ?? "") || /[$`*]/.test(line.replace(variables, ""))) return undefined;
  const filled = words.map((word) => word.replace(variables, (_, name) => (name === "HOME" ? homedir() : root)));
  return powerShellCall(filled);
}

/** A PowerShell line that starts a program with these arguments. */
export function powerShellCall(words: readonly string[]): string {
  return `& ${words.map((word) => `'${word.replace(/['\u2018-\u201b]/g, "$&$&")}'`).join(" ")}`;
}

/** The batch file that Windows means by a program's name, as `npm.cmd` for `npm`. Only a shell can start one. */
export function findBatchFile(program: string, cwd: string): string | undefined {
  const folders = /[\\/]/.test(program) ? [""] : (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const names = /\.(?:exe|cmd|bat)$/i.test(program) ? [program] : [".exe", ".cmd", ".bat"].map((end) => program + end);
  const found = folders.flatMap((folder) => names.map((name) => resolve(cwd, folder, name))).find(existsSync);
  return found && /\.(?:cmd|bat)$/i.test(found) ? found : undefined;
}
