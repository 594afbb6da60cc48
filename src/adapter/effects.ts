/** What a tool call does, as far as its arguments show: the commands that it runs, and the files that it touches. */
import { basename, join, resolve } from "node:path";
import { type Command, readScript } from "../syntax/shell/commands.ts";
import { filesOf } from "./command-files.ts";
import type { JsonObject } from "./json.ts";
import { expand, isFolder, realPath } from "./paths.ts";
import { callsOfPatch, type Payload } from "./payload.ts";

export interface Effects {
  tools: string[];
  input: JsonObject;
  /** The shell line, or "" for another kind of call. */
  line: string;
  commands: Command[];
  /** Absolute paths. A link is listed along with the file that it leads to. */
  reads: string[];
  /** Includes `removes`. */
  writes: string[];
  removes: string[];
  /** False where the line could not be read in full, so that the lists may lack something. */
  isComplete: boolean;
}

/** Where a shell is. `last` is for `cd -`, `pushed` for `popd`, and `outer` for the end of a subshell. */
interface Place {
  folder: string;
  last?: string;
  pushed?: Place;
  outer?: Place;
}

/** What the tools call the folder in which a command is to run. */
const FOLDER_KEYS = ["dir_path", "working_directory", "workdir", "directory", "cwd", "Cwd"];

/** Each file is checked on every level of its path, so these limits keep the time linear. No real path reaches them. */
const MAX_LEVELS = 512;
const MAX_FOLDER_LENGTH = 4096;

function placeAfter({ program, args, statement }: Command, place: Place, root: string): Place {
  const { folder, last = root, pushed, outer } = place;
  if (statement.subshell === "start") return { ...place, outer: place };
  if (statement.subshell === "end") return outer ?? place;
  if (program === "popd") return { ...(pushed ?? place), last: folder, outer };
  if (program !== "cd" && program !== "pushd") return place;
  const word = args.find((arg) => !/^-./.test(arg)) ?? "~";
  const next = /^(?:-|\$OLDPWD)$/.test(word) ? last : (expand(`${word || "."}/`, folder, root)[0] ?? root);
  return { folder: next, last: folder, pushed: program === "pushd" ? place : pushed, outer };
}

function withLinks(files: string[]): string[] {
  return [...new Set(files)].flatMap((file) => [file, realPath(file)]);
}

export function effectsOf(payload: Payload, root: string): Effects {
  const { tool_name: tool = "", tools = [tool], tool_input: input = {}, cwd } = payload;
  const line = tools.includes("Bash") ? String(input.command ?? "") : "";
  const { commands, unreadLine } = readScript(line);
  let isComplete = unreadLine === undefined;

  const named = [input.file_path ?? (tools.includes("Grep") ? input.path : undefined), input.include].flat();
  const own = named.flatMap((path) => (typeof path === "string" ? expand(path, cwd, root) : []));
  const reads = tools.includes("Read") || tools.includes("Grep") ? [own] : [];
  const writes = tools.some((name) => /^(?:Edit|Write|Delete|MultiEdit|NotebookEdit)$/.test(name)) ? [own] : [];
  const removes: string[][] = [];

  const start = FOLDER_KEYS.map((key) => input[key]).find((path) => typeof path === "string") ?? ".";
  let place: Place = { folder: resolve(cwd, start) };
  const files = (words: string[] = []): string[] =>
    words.flatMap((word) => {
      if (word.split("/").length <= MAX_LEVELS) return expand(word, place.folder, root);
      isComplete = false;
      return [];
    });
  const patchedFolders = new Set<string>();
  for (const command of commands) {
    const { program, args, statement } = command;
    const { target, copies = [], ...use } = filesOf(program, args);
    const copied = files(target ? [target] : []).flatMap((path) =>
      copies.length > 0 && (isFolder(path) || target?.endsWith("/"))
        ? files(copies).map((file) => join(path, basename(file)))
        : path,
    );
    reads.push(files(statement.reads), files(use.reads));
    writes.push(files(statement.writes), files(use.writes), copied);
    removes.push(files(use.removes));
    if (program === "apply_patch" && !patchedFolders.has(place.folder)) {
      patchedFolders.add(place.folder);
      writes.push(files(callsOfPatch(line).map((call) => String(call.input.file_path))));
    }
    place = placeAfter(command, place, root);
    if (place.folder.length > MAX_FOLDER_LENGTH) {
      isComplete = false;
      break;
    }
  }
  return {
    tools,
    input,
    line,
    commands,
    reads: withLinks(reads.flat()),
    writes: withLinks([...writes, ...removes].flat()),
    removes: removes.flat(),
    isComplete,
  };
}
