/** Follows a shell line, with its changes of folder and its variables, to the commands and the files that it is about. */
import { readFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { type Command, readScript } from "../syntax/shell/commands.ts";
import { type Dialect, POSIX, POWERSHELL, plainName } from "../syntax/shell/dialects.ts";
import type { Statement } from "../syntax/shell/parse.ts";
import { filesListedBy, filesOfGit } from "./git.ts";
import { expand, filesNamed, isFolder } from "./paths.ts";
import { callsOfPatch } from "./payload.ts";
import { type FileUse, filesInCode, filesOfProgram } from "./programs.ts";
import { commandsBehind } from "./subcommands.ts";
import { filesOfWindowsProgram } from "./windows-programs.ts";

export interface ShellEffects {
  commands: Command[];
  /** Absolute paths. */
  reads: string[];
  writes: string[];
  removes: string[];
  /** Files and folders in which git sets back the tracked files. */
  resets: string[];
  /** False where the line could not be read in full, so that the lists may lack something. */
  isComplete: boolean;
}

/** A shell's working folder. `last` is for `cd -`, `pushed` for `popd`, and `outer` for the end of a subshell. */
interface FolderState {
  folder: string;
  /** Set after a `cd` to a folder that cannot be worked out. The root then stands in, but not for a wildcard. */
  isUnknown?: boolean;
  last?: string;
  pushed?: FolderState;
  outer?: FolderState;
}

/** Each file is checked on every level of its path, so these limits keep the time linear. No real path reaches them. */
const MAX_LEVELS = 512;
const MAX_LENGTH = 4096;
const MAX_VALUES = 100;
const MAX_RUNNERS = 4;
const MAX_LISTINGS = 20;
const MAX_PATCH_BYTES = 1 << 24;

function useOf({ path, args, statement, dialect }: Command): FileUse {
  const program = plainName(path);
  if (program === "git") return filesOfGit(args);
  const isInline = /^(?:python[\d.]*|py|node|bun|deno)$/.test(program) || (program === "ruby" && args[0] === "-e");
  if (isInline) return filesInCode([...args, ...statement.documents].join("\n"));
  return (dialect === POWERSHELL && filesOfWindowsProgram(program, args)) || filesOfProgram(program, args);
}

/** The paths in a unified diff, without their `a/` and `b/`. */
function pathsInDiff(text: string): string[] {
  return [...text.matchAll(/^(?:---|\+\+\+|rename from|rename to) (?:[ab]\/)?([^\t\r\n]+)/gm)].map(
    ([, path = ""]) => path,
  );
}

function textOfPatch(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size < MAX_PATCH_BYTES ? readFileSync(file, "utf8") : "";
}

class Shell {
  readonly effects: ShellEffects = { commands: [], reads: [], writes: [], removes: [], resets: [], isComplete: true };
  /** The values that each variable may have: one after an assignment, and several in a loop. */
  private readonly variables = new Map<string, string[]>();
  /** For each statement that runs `find`, the files that it finds. They are listed only when a command uses them. */
  private readonly finds = new Map<Statement | undefined, () => string[]>();
  private readonly patchedFolders = new Set<string>();
  private readonly line: string;
  private readonly root: string;
  private state: FolderState;
  private dialect = POSIX;
  /** How often git was asked for a list of files. */
  private listings = 0;

  constructor(line: string, folder: string, root: string) {
    this.line = line;
    this.root = root;
    this.state = { folder };
  }

  run(dialect: Dialect): ShellEffects {
    const { commands, unreadLine } = readScript(this.line, dialect);
    for (const command of commands) {
      this.dialect = command.dialect;
      this.add(command, 0);
      this.assign(command);
      this.state = this.stateAfter(command);
      if (this.state.folder.length > MAX_LENGTH) return { ...this.effects, isComplete: false };
    }
    // The parser takes `[IO.File]::ReadAllText("a")` apart, so it is found in the line.
    if (dialect === POWERSHELL && this.line.includes("]::")) this.addFiles(filesInCode(this.line));
    return { ...this.effects, isComplete: this.effects.isComplete && unreadLine === undefined };
  }

  private add(command: Command, depth: number): void {
    const { path, args, statement } = command;
    const program = plainName(path);
    this.effects.commands.push(command);
    if (program === "find") this.addFind(command);
    const isFed = program !== "xargs" && statement.words.includes("xargs");
    const found = this.finds.get(isFed ? statement.pipedFrom : depth > 0 ? statement : undefined);
    const given = found ? [...args.filter((word) => word !== "{}"), "{}"] : args;
    const { patches, listedBy, ...use } = useOf({ ...command, args: isFed ? given : args });
    if (depth === 0) this.addFiles({ reads: statement.reads, writes: statement.writes });
    this.addFiles(use, found);
    if (listedBy) this.addListed(listedBy, use.folder);
    if (patches) {
      const piped = statement.pipedFrom?.words[0] === "cat" ? statement.pipedFrom : undefined;
      const files = this.files([...patches, ...statement.reads, ...(piped?.words.slice(1) ?? [])], use.folder);
      const texts = [...files.map(textOfPatch), ...statement.documents, ...(piped?.documents ?? [])];
      this.addFiles({ writes: texts.flatMap(pathsInDiff), folder: use.folder });
    }
    if (program === "apply_patch" && !this.patchedFolders.has(this.state.folder)) {
      this.patchedFolders.add(this.state.folder);
      this.addFiles({ writes: callsOfPatch(this.line).map((call) => String(call.input.file_path)) });
    }
    for (const [inner = "", ...rest] of depth < MAX_RUNNERS ? commandsBehind(command) : [])
      this.add({ ...command, path: inner, program: basename(inner), args: rest, isDirect: false }, depth + 1);
  }

  private addListed(args: string[], subfolder = "."): void {
    const folder = this.state.isUnknown ? undefined : this.folderAt(subfolder);
    if (folder === undefined) return;
    if (++this.listings > MAX_LISTINGS) this.effects.isComplete = false;
    else for (const file of filesListedBy(args, resolve(folder))) this.effects.removes.push(file);
  }

  private addFind({ args, statement }: Command): void {
    const end = args.findIndex((word) => /^[-!(]/.test(word));
    const starts = this.files(end === 0 ? ["."] : args.slice(0, end < 0 ? undefined : end));
    const names = args.filter(
      (_, at) => /^-i?name$/.test(args[at - 1] ?? "") && !/^(?:!|-not)$/.test(args[at - 2] ?? ""),
    );
    const isPicked = names.length > 0 && !args.includes("-prune");
    const found = (): string[] => (isPicked ? filesNamed(starts, names) : starts);
    this.finds.set(statement, found);
    if (args.includes("-delete")) this.addFiles({ writes: ["{}"] }, found);
  }

  /** `found` gives the files that `{}` stands for. */
  private addFiles({ target, copies = [], folder, ...use }: FileUse, found?: () => string[]): void {
    const files = (words: string[] = []): string[] => [
      ...this.files(words, folder),
      ...(found && words.includes("{}") ? found() : []),
    ];
    const add = (list: string[], paths: string[]): void => {
      for (const path of paths) list.push(path);
    };
    const { reads, writes, removes, resets } = this.effects;
    const copied = files(target ? [target] : []).flatMap((path) =>
      copies.length > 0 && (isFolder(path) || /[/\\]$/.test(target ?? ""))
        ? files(copies).map((file) => join(path, basename(file)))
        : path,
    );
    // What `find` finds in a folder is read, although the reader itself would skip the folder.
    add(reads, [...files(use.reads).filter((path) => found || !isFolder(path)), ...files(use.searches)]);
    add(writes, [...files(use.writes), ...copied]);
    // `find . -empty -exec rm {} +` does not remove the folder that it starts in.
    add(found ? writes : removes, files(use.removes));
    add(resets, files(use.resets));
  }

  /** The texts that a word may stand for, with the variables that the line itself has set. */
  private valuesOf(written: string): string[] {
    const word =
      this.dialect === POWERSHELL ? written.replaceAll("\\", "/").replace(/^(?:\$env:|%)userprofile%?/i, "~") : written;
    let values = [""];
    for (const [index, part] of word.split(/(\$\w+|\$\{\w+\})/).entries()) {
      const known = (index % 2 === 1 && this.variables.get(part.replace(/\W/g, ""))) || [part];
      values = values.flatMap((start) => known.map((value) => start + value)).slice(0, MAX_VALUES);
      if (values.some((value) => value.length > word.length + MAX_LENGTH)) return [word];
    }
    return values;
  }

  private files(words: string[], subfolder?: string): string[] {
    const { folder, isUnknown } = this.state;
    const start = subfolder === undefined ? folder : (this.folderAt(subfolder) ?? this.root);
    return words
      .flatMap((word) => this.valuesOf(word))
      .flatMap((word) => {
        if (word === "" || (isUnknown && /^(?:\.\/)?[*?[]|^\.$/.test(word))) return [];
        if (word.split("/").length <= MAX_LEVELS) return expand(word, start, this.root);
        this.effects.isComplete = false;
        return [];
      });
  }

  private folderAt(word: string): string | undefined {
    return expand(`${this.valuesOf(word)[0] || "."}/`, this.state.folder, this.root)[0];
  }

  private assign({ path, args, statement: { words } }: Command): void {
    const set = (name: string, values: string[]) =>
      this.variables.set(
        name,
        values.flatMap((value) => this.valuesOf(value)),
      );
    if (path === "for" && args[1] === "in") set(args[0] ?? "", args.slice(2));
    else if (words.length === 3 && words[1] === "=") set(String(words[0]).slice(1), words.slice(2));
    else if (/^(?:|export|local|declare|readonly)$/.test(path)) {
      for (const [, name, value = ""] of words.map((word) => /^(\w+)=(.*)$/s.exec(word) ?? []))
        if (name) set(name, [value]);
    }
  }

  private stateAfter({ path, args, statement }: Command): FolderState {
    const { state, root } = this;
    const { folder, last = root, pushed, outer } = state;
    if (statement.subshell === "start") return { ...state, outer: state };
    if (statement.subshell === "end") return outer ?? state;
    if (/^pop(?:d|-location)$/i.test(path)) return { ...(pushed ?? state), last: folder, outer };
    if (!/^(?:cd|chdir|sl|pushd|(?:set|push)-location)$/i.test(path)) return state;
    const word = args.find((arg) => !/^-.|^\/d$/i.test(arg)) ?? "~";
    const next = /^(?:-|\$OLDPWD)$/.test(word) ? last : this.folderAt(word);
    const isUnknown = next === undefined || (state.isUnknown && /^[\w.]/.test(word));
    return {
      folder: resolve(next ?? root),
      isUnknown,
      last: folder,
      pushed: /^push/i.test(path) ? state : pushed,
      outer,
    };
  }
}

export function shellEffectsOf(line: string, dialect: Dialect, folder: string, root: string): ShellEffects {
  return new Shell(line, folder, root).run(dialect);
}
