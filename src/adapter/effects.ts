/** Works out from a tool call's arguments which commands it runs, and which files it reads or changes. */
import { resolve } from "node:path";
import { POSIX, POWERSHELL } from "../syntax/shell/dialects.ts";
import { folderIn } from "./arguments.ts";
import type { JsonObject } from "./json.ts";
import { expand, isFolder, realPath } from "./paths.ts";
import type { Payload } from "./payload.ts";
import { type ShellEffects, shellEffectsOf } from "./shell-effects.ts";
import { isWindowsProgram } from "./windows-programs.ts";

/** In `reads` and `writes`, a link is listed along with the file that it leads to. `writes` includes the removals and resets. */
export interface Effects extends ShellEffects {
  tools: string[];
  input: JsonObject;
  /** The shell line, or "" for another kind of call. */
  line: string;
}

function withLinks(files: string[]): string[] {
  return [...new Set(files)].flatMap((file) => [file, realPath(file)]);
}

/** Most tools do not say which shell runs a line. So a line that may be for Windows is read in both ways. */
function readingsOf(line: string, { isPowerShell }: Payload, folder: string, root: string): ShellEffects[] {
  if (line === "") return [];
  const first = shellEffectsOf(line, isPowerShell ? POWERSHELL : POSIX, folder, root);
  const isUnsure = process.platform === "win32" || first.commands.some(({ path }) => isWindowsProgram(path));
  return isUnsure && !isPowerShell ? [first, shellEffectsOf(line, POWERSHELL, folder, root)] : [first];
}

function texts(...values: unknown[]): string[] {
  return values.flat().filter((value) => typeof value === "string");
}

/** The folders and files of a search, and those that its glob picks in them. */
function searchedBy(input: JsonObject, cwd: string, root: string): string[] {
  const places = texts(input.path);
  const globs = texts(input.glob, input.include).filter((glob) => /\w/.test(glob) && !glob.startsWith("!"));
  const picked = (places.length > 0 ? places : ["."]).flatMap((place) =>
    globs.flatMap((glob) =>
      expand(glob, resolve(cwd, place), root).filter((path) => !/^\*/.test(glob) || !isFolder(path)),
    ),
  );
  return [...places.flatMap((place) => expand(place, cwd, root)), ...picked];
}

export function effectsOf(payload: Payload, root: string): Effects {
  const { tool_name: tool = "", tools = [tool], tool_input: input = {}, cwd } = payload;
  const line = tools.includes("Bash") ? String(input.command ?? "") : "";
  const readings = readingsOf(line, payload, resolve(cwd, (line && folderIn(input)) || "."), root);
  const all = (key: "reads" | "writes" | "removes" | "resets"): string[] => readings.flatMap((reading) => reading[key]);

  const isSearch = tools.includes("Grep");
  const named = texts(input.file_path, input.notebook_path, isSearch ? [] : input.include);
  const own = [...named.flatMap((path) => expand(path, cwd, root)), ...(isSearch ? searchedBy(input, cwd, root) : [])];
  const changes = tools.some((name) => /^(?:Edit|Write|Delete|MultiEdit|NotebookEdit)$/.test(name));
  const removes = [...all("removes"), ...(tools[0] === "Delete" ? own : [])];
  return {
    tools,
    input,
    line,
    commands: readings.flatMap(({ commands }) => commands),
    reads: withLinks([...(isSearch || tools.includes("Read") ? own : []), ...all("reads")]),
    writes: withLinks([...(changes ? own : []), ...all("writes"), ...removes, ...all("resets")]),
    removes,
    resets: all("resets"),
    isComplete: readings.every(({ isComplete }) => isComplete),
  };
}
