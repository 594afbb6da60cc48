/** Finds the commands and the paths in the arguments of a tool call, by the usual names of such arguments. */
import { fileURLToPath } from "node:url";
import { asObject, type JsonObject } from "./json.ts";

/** The keys are compared in lower case, without `_` and `-`. */
const COMMAND_KEY = /^(?:shell|terminal|bash)?(?:commands?|cmd|commandline|cmdline|script)$/;
const PATH_KEY =
  /(?:paths?|(?<!pro)files?|filenames?|uris?|dirs?|directory|folder)$|^(?:source|src|dest|destination|target)$/;
const FOLDER_KEY = /^(?:cwd|workdir|workingdir(?:ectory)?|workspacefolder|dirpath|directory)$/;
const MAX_DEPTH = 6;

function plainKey(key: string): string {
  return key.toLowerCase().replace(/[_-]/g, "");
}

function quoted(word: unknown): string {
  return /^[\w./:=@%+,-]+$/.test(String(word)) ? String(word) : `'${String(word).replaceAll("'", "'\\''")}'`;
}

/** The path that a text stands for, which may be a `file:` URL. */
export function asPath(text: string): string {
  return /^file:\/\/\//.test(text) ? fileURLToPath(text) : text;
}

/** The folder in which a call is to run, if its arguments name one. */
export function folderIn(input: JsonObject): string | undefined {
  const entries = [...Object.entries(asObject(input.options) ?? {}), ...Object.entries(input)];
  const folder = entries.find(([key, value]) => FOLDER_KEY.test(plainKey(key)) && typeof value === "string")?.[1];
  return folder ? asPath(String(folder)) : undefined;
}

/** A command as one shell line. A tool may give it as a list of words, or give its arguments under `args`. */
export function lineOf(command: unknown, args: unknown): string {
  const start = Array.isArray(command) ? command.map(quoted).join(" ") : String(command);
  return [start, ...(Array.isArray(args) ? args.map(quoted) : [])].join(" ");
}

export interface Carried {
  commands: { command: string; cwd?: string }[];
  paths: string[];
}

/** Also looks into lists and inner objects. */
export function carriedBy(input: JsonObject): Carried {
  const found: Carried = { commands: [], paths: [] };
  const visit = (object: JsonObject, outerFolder: string | undefined, depth: number): void => {
    const cwd = folderIn(object) ?? outerFolder;
    const hasCommand = Object.keys(object).some((key) => COMMAND_KEY.test(plainKey(key)));
    for (const [written, value] of Object.entries(object)) {
      const key = plainKey(written);
      const items = [value].flat();
      const texts = items.filter((item) => typeof item === "string");
      if (COMMAND_KEY.test(key) && texts.length > 0) {
        const lines = key.endsWith("s") ? texts : [lineOf(value, object.args)];
        for (const command of lines) found.commands.push({ command, cwd });
      } else if (PATH_KEY.test(key) && !FOLDER_KEY.test(hasCommand || key.startsWith("work") ? key : "")) {
        for (const text of texts) if (text !== "" && !/^(?!file:)\w+:\/\//.test(text)) found.paths.push(asPath(text));
      }
      for (const item of depth < MAX_DEPTH ? items : []) visit(asObject(item) ?? {}, cwd, depth + 1);
    }
  };
  visit(input, undefined, 0);
  return found;
}

/** Every text in a value, at any depth. */
export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** Whether a tool's name says that it only reads, as `read_text_file` and `getErrors` do. */
export function isReadingName(name: string): boolean {
  const words = name.replace(/[a-z](?=[A-Z])/g, "$& ").replace(/[\W_]+/g, " ");
  const reads = /\b(?:read|get|list|view|show|search|find|grep|glob|stat|tree|fetch|query)\b/i;
  return reads.test(words) && !/\b(?:write|edit|replace|update|set|delete|remove|create|move|save|and)\b/i.test(words);
}
