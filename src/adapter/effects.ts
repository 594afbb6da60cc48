/** Works out from a tool call's arguments which commands it runs, and which files it reads or changes. */
import { basename, join, resolve } from "node:path";
import { type Command, readScript } from "../syntax/shell/commands.ts";
import { folderIn } from "./arguments.ts";
import type { JsonObject } from "./json.ts";
import { expand, isFolder, realPath } from "./paths.ts";
import { callsOfPatch, type Payload } from "./payload.ts";

/** The files that a common program reads or changes, as its arguments name them. */
interface FileUse {
  reads?: string[];
  writes?: string[];
  removes?: string[];
  /** The files that go to `target`, or into it if that is a folder. */
  copies?: string[];
  target?: string;
}

const READERS =
  /^(?:cat|tac|head|tail|less|more|bat|nl|od|xxd|hexdump|strings|base64|cut|sort|uniq|wc|diff|source|\.|type|Get-Content)$/;
/** Readers whose first operand is a pattern or a program, unless an option gives that. */
const FILTERS = /^(?:[ef]?grep|rg|sed|awk|perl|jq|yq)$/;
const COPIERS = /^(?:cp|mv|install|rsync)$/;
const REMOVERS = /^(?:rm|unlink|shred|Remove-Item)$/;
const WRITERS = /^(?:tee|touch|truncate|Set-Content|Add-Content|Out-File)$/;

/** The options that take a value: the letters of each program, and the long names of all. */
const VALUED = new Map(
  Object.entries({ grep: "ABCDdefm", rg: "ABCEMTdefgjmrt", sed: "ef", awk: "Ffv", perl: "EIMe", cp: "t", mv: "t" }),
);
const VALUED_LONG =
  /^--(?:regexp|expression|file|(?:ex|in)clude(?:-dir)?|i?glob|type(?:-not)?|(?:\w+-)?context|max-\w+|target-directory)$/;

interface Arguments {
  operands: string[];
  /** Only those that have a value. */
  options: { name: string; value: string }[];
}

function parseArguments(program: string, args: string[]): Arguments {
  const letters = VALUED.get(program.replace(/^[ef]grep$/, "grep"));
  const short = letters ? new RegExp(`^-\\w*?([${letters}])(.*)`, "s") : undefined;
  const { operands, options }: Arguments = { operands: [], options: [] };
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? "";
    const [, name = "", value] = /^(--[\w-]+)=?(.*)/s.exec(word) ?? short?.exec(word) ?? [];
    if (word === "--") return { operands: [...operands, ...args.slice(at + 1)], options };
    if (!word.startsWith("-")) operands.push(word);
    else if (/^--arg(?:json)?$/.test(word)) at += 2;
    else if (name.length === 1 || VALUED_LONG.test(name)) options.push({ name, value: value || (args[++at] ?? "") });
  }
  return { operands, options };
}

function filesOf(program: string, args: string[]): FileUse {
  const [verb = ""] = args;
  if (program === "git" && /^(?:rm|mv)$/.test(verb) && !args.includes("--cached")) return filesOf(verb, args.slice(1));
  const { operands, options } = parseArguments(program, args);
  const values = (names: RegExp): string[] => options.flatMap(({ name, value }) => (names.test(name) ? value : []));
  if (READERS.test(program)) return { reads: operands };
  if (WRITERS.test(program)) return { writes: operands };
  if (REMOVERS.test(program)) return { removes: operands };
  if (COPIERS.test(program)) {
    const target = values(/^(?:t|--target-directory)$/)[0] ?? operands.pop();
    return { [program === "mv" ? "removes" : "reads"]: operands, copies: operands, target };
  }
  if (!FILTERS.test(program) || (program === "rg" && args.includes("--files"))) return {};
  const files = operands.slice(values(/^(?:[ef]|--regexp|--expression|--file)$/).length > 0 ? 0 : 1);
  const inPlace = /^(?:sed|perl|yq)$/.test(program) && args.some((word) => /^-[a-zE\d]*i|^--in-?state/.test(word));
  const globs = values(/^(?:g|--include|--i?glob)$/).filter((glob) => !glob.startsWith("!") && /\w/.test(glob));
  const picked = (files.length > 0 ? files : ["."]).flatMap((folder) => globs.map((glob) => `${folder}/${glob}`));
  return { reads: [...files, ...picked, ...values(/^(?:f|--file)$/)], writes: inPlace ? files : [] };
}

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

/** A shell's working folder. `last` is for `cd -`, `pushed` for `popd`, and `outer` for the end of a subshell. */
interface FolderState {
  folder: string;
  last?: string;
  pushed?: FolderState;
  outer?: FolderState;
}

/** Each file is checked on every level of its path, so these limits keep the time linear. No real path reaches them. */
const MAX_LEVELS = 512;
const MAX_FOLDER_LENGTH = 4096;

function folderStateAfter({ program, args, statement }: Command, state: FolderState, root: string): FolderState {
  const { folder, last = root, pushed, outer } = state;
  if (statement.subshell === "start") return { ...state, outer: state };
  if (statement.subshell === "end") return outer ?? state;
  if (program === "popd") return { ...(pushed ?? state), last: folder, outer };
  if (program !== "cd" && program !== "pushd") return state;
  const word = args.find((arg) => !/^-./.test(arg)) ?? "~";
  const next = /^(?:-|\$OLDPWD)$/.test(word) ? last : (expand(`${word || "."}/`, folder, root)[0] ?? root);
  return { folder: next, last: folder, pushed: program === "pushd" ? state : pushed, outer };
}

function withLinks(files: string[]): string[] {
  return [...new Set(files)].flatMap((file) => [file, realPath(file)]);
}

export function effectsOf(payload: Payload, root: string): Effects {
  const { tool_name: tool = "", tools = [tool], tool_input: input = {}, cwd } = payload;
  const line = tools.includes("Bash") ? String(input.command ?? "") : "";
  const { commands, unreadLine } = readScript(line);
  let isComplete = unreadLine === undefined;

  const named = [
    input.file_path,
    input.notebook_path,
    input.include,
    tools.includes("Grep") ? [input.path, input.glob] : [],
  ].flat(2);
  const own = named.flatMap((path) => (typeof path === "string" ? expand(path, cwd, root) : []));
  const reads = tools.includes("Read") || tools.includes("Grep") ? [own] : [];
  const writes = tools.some((name) => /^(?:Edit|Write|Delete|MultiEdit|NotebookEdit)$/.test(name)) ? [own] : [];
  const removes: string[][] = [];

  const start = folderIn(input) ?? ".";
  let state: FolderState = { folder: resolve(cwd, start) };
  const files = (words: string[] = []): string[] =>
    words.flatMap((word) => {
      if (word.split("/").length <= MAX_LEVELS) return expand(word, state.folder, root);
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
    if (program === "apply_patch" && !patchedFolders.has(state.folder)) {
      patchedFolders.add(state.folder);
      writes.push(files(callsOfPatch(line).map((call) => String(call.input.file_path))));
    }
    state = folderStateAfter(command, state, root);
    if (state.folder.length > MAX_FOLDER_LENGTH) {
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
