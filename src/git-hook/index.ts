/** Adds agf's check to git's pre-commit hook, or to the config of the manager that writes that hook; or removes it. */
import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { gitFolders } from "../disk/git.ts";
import { isConfined, packagePath, projectPath, realPathOf } from "../disk/paths.ts";
import { textIn } from "../disk/repository.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import { requireRoot } from "../modes/project.ts";
import { type FoundBlock, findBlock, withBlock } from "../plan/edit/block.ts";
import { Changeset } from "../store/changeset.ts";
import { projectDestination } from "../store/destination.ts";
import { apply } from "../store/transaction.ts";
import { unique } from "../syntax/data.ts";
import { shellWord } from "../syntax/quoting.ts";
import { wholeFile } from "../syntax/text.ts";
import { entryUnder, withCommand, withoutCommand } from "./config-edit.ts";
import { type FoundManager, findManager } from "./managers.ts";

const CHECK = "compile --check --staged";
const NOT_INSTALLED = "agf is not installed, so the generated files were not checked.";
const SHEBANG = "#!/bin/sh\n";
const IS_SHELL = /^#!.*\b(?:ba|da|k|z|a)?sh\b/;

interface HookChange {
  /** From the project root. */
  path: string;
  action: "created" | "updated" | "removed" | "unchanged";
  /** Set if `path` is the config of a hook manager. */
  manager?: Pick<FoundManager, "name" | "install" | "isActive">;
}

interface HookFile {
  /** The absolute path, with links resolved. */
  file: string;
  /** The project's folder in the repository: empty, or with a slash at its end. */
  prefix: string;
  /** Whether the hook is in the working tree, so that it can be committed and run on other machines. */
  isShared: boolean;
  /** Husky runs its hooks with `sh`, so they need no `#!` line and no exec bit. */
  isHusky: boolean;
  /** The manager that rewrites the hook, with the absolute path of its config. */
  manager?: FoundManager & { file: string };
  /** The files that adding or removing the check may change. */
  writable: string[];
}

function notInstalled(path: string, message: string, help: string): Refusal {
  return new Refusal(error("AGF059", wholeFile(path), message, help));
}

export function findHook(root: string): HookFile {
  const folders = gitFolders(root);
  if (!folders) throw notInstalled("", "this project is not in a git repository", "Run `git init` first.");
  const { top, prefix, common, hooks } = folders;
  // Husky rewrites the folder `_` on each install. The hooks in it call the ones in `.husky/`.
  const isHusky = hooks.endsWith(join(".husky", "_"));
  const file = realPathOf(join(hooks, isHusky ? ".." : "", "pre-commit"));
  const isShared = isConfined(realpathSync.native(top), file);
  if (!isShared && !isConfined(realpathSync.native(common), file)) {
    const message = "the hook is outside this repository, so other repositories may run it too";
    throw notInstalled(file, message, `Add \`agf ${CHECK}\` to it yourself, or unset \`core.hooksPath\`.`);
  }
  const found = findManager(top, textIn(dirname(file), basename(file)));
  // A hook that the team commits is not replaced by a manager whose config is only there too.
  const manager =
    found && (found.isActive || !isShared) ? { ...found, file: realPathOf(join(top, found.config)) } : undefined;
  const isInside = manager && isConfined(realpathSync.native(top), manager.file);
  return { file, prefix, isShared, isHusky, manager, writable: isInside ? [file, manager.file] : [file] };
}

/** Editors and git clients often run hooks with a short PATH, so a private hook also knows where this agf is. */
function checkFunction(isShared: boolean): string {
  const self = [process.execPath, packagePath("dist", "agf.cjs")].map(shellWord);
  const fallback = `  [ -x ${self[0]} ] && [ -f ${self[1]} ] && exec ${self.join(" ")} ${CHECK}\n`;
  return `agf_check() (
  unset GIT_DIR
  [ -d "$1.agnostic-ai" ] || [ -f "$1agnostic-ai.yaml" ] || exit 0
  PATH="$PWD/$1node_modules/.bin:$PWD/node_modules/.bin:$PATH"
  cd "./$1" || exit 1
  command -v agf >/dev/null && command -v node >/dev/null && exec agf ${CHECK}
${isShared ? "" : fallback}  echo "${NOT_INSTALLED}" >&2
)
`;
}

/**
 * The block goes first, since a hook often ends in `exit` or `exec`. Its lines always end in LF, because
 * `sh` reads a CR as part of the last word.
 */
function withCheck(body: string, found: FoundBlock | undefined, text: string): string {
  const block = withBlock("", undefined, { comment: "hash", position: "start", text });
  if (found) return body.slice(0, found.start) + block.trimEnd() + body.slice(found.end);
  return body === "" ? block : `${block}\n${body}`;
}

/** The hook's text with a check for this project, or without one. Other projects of the repository keep theirs. */
function editedHook(path: string, text: string, { prefix, isShared }: HookFile, wanted: boolean): string {
  const shebang = /^#!.*(?:\n|$)/.exec(text)?.[0] ?? "";
  const body = text.slice(shebang.length);
  const found = findBlock(path, body);
  const own = `agf_check ${shellWord(prefix)} || exit 1\n`;
  const present = found?.text.match(/^agf_check .*\n/gm) ?? [];
  const calls = wanted ? unique([...present, own]) : present.filter((call) => call !== own);
  const lines = checkFunction(isShared) + calls.join("");
  const next = calls.length > 0 ? withCheck(body, found, lines) : withBlock(body, found, undefined);
  return (next === body ? shebang : shebang.replace(/[^\n]$/, "$&\n")) + next;
}

function noteScript(disk: Changeset, hook: HookFile, remove: boolean): HookChange {
  const path = projectPath(disk.place.root, hook.file);
  const opened = disk.open(path);
  const bytes = opened.content?.bytes ?? Buffer.from(SHEBANG);
  const text = bytes.toString();
  const isScript = Buffer.from(text).equals(bytes) && !text.includes("\0");
  if (!isScript || (text.startsWith("#!") && !IS_SHELL.test(text))) {
    if (remove) return { path, action: "unchanged" };
    const help = `Edit the hook so that it runs \`agf ${CHECK}\`, and fails if that command fails.`;
    throw notInstalled(path, "this hook is not a shell script, so agf cannot add to it", help);
  }
  const isOff = opened.content && !(opened.content.mode & 0o100) && !hook.isHusky && process.platform !== "win32";
  if (isOff && !remove) {
    const message = "this hook is not executable, and adding the check would also turn on the rest of it";
    throw notInstalled(path, message, "Make it executable with `chmod +x`, or move it away.");
  }

  const next = editedHook(path, text, hook, !remove);
  if (next === text) return { path, action: "unchanged" };
  if (remove && next === SHEBANG) disk.remove(opened);
  else disk.write(opened, next, { executable: opened.content ? undefined : true });
  return { path, action: remove ? "removed" : opened.content ? "updated" : "created" };
}

/** The check as one line, for a manager's config. Managers run it at the top of the repository. */
function checkLine(prefix: string): string {
  const folder = prefix && shellWord(prefix);
  const programs = unique([folder, ""]).map((each) => `$PWD/${each}node_modules/.bin:`);
  const run = prefix ? `unset GIT_DIR; cd ./${folder} && agf ${CHECK}` : `agf ${CHECK}`;
  return `PATH=${programs.join("")}$PATH; if command -v agf >/dev/null; then ${run}; else echo ${NOT_INSTALLED}; fi`;
}

function noteConfig(
  disk: Changeset,
  manager: NonNullable<HookFile["manager"]>,
  prefix: string,
  remove: boolean,
): HookChange {
  const { name, install, isActive } = manager;
  const path = projectPath(disk.place.root, manager.file);
  const opened = disk.open(path);
  const bytes = opened.content?.bytes ?? Buffer.alloc(0);
  const text = bytes.toString();
  const layout = /\.ya?ml$/.test(path) && Buffer.from(text).equals(bytes) ? manager.layout : undefined;
  const [id, command] = [`agf-check${`-${prefix}`.slice(0, -1).replaceAll("/", "-")}`, checkLine(prefix)];
  const next =
    layout && (remove ? withoutCommand(path, text, layout, id) : withCommand(path, text, layout, id, command));
  const change = { path, manager: { name, install, isActive } };
  const hasCheck = text.includes(`agf ${CHECK}`) && text.includes(prefix.slice(0, -1));
  if (next === text || (!layout && hasCheck !== remove)) return { ...change, action: "unchanged" };
  if (next === undefined && remove)
    throw notInstalled(
      path,
      "agf cannot remove the check from this file",
      `Delete the command \`agf ${CHECK}\` from it.`,
    );
  if (next === undefined) {
    const message = `${name} rewrites git's pre-commit hook, so the check belongs in this file, which agf cannot edit`;
    const run = `${prefix && `cd ${shellWord(prefix)} && `}agf ${CHECK}`;
    const refusal = notInstalled(path, message, `Add \`${run}\` to its pre-commit commands, then run \`${install}\`.`);
    refusal.diagnostic.detail = layout && entryUnder(layout.at, layout.entry(id, command)).trimEnd();
    throw refusal;
  }
  disk.write(opened, next);
  return { ...change, action: remove ? "removed" : "updated" };
}

/** Records in `disk` the changes that add the check or remove it. */
export function noteHook(disk: Changeset, hook: HookFile, remove: boolean): HookChange {
  const { manager, prefix } = hook;
  if (!manager) return noteScript(disk, hook, remove);
  const inConfig = noteConfig(disk, manager, prefix, remove);
  // The hook itself may have a check from the time before the manager. With both, it would run twice.
  const inScript = remove || manager.isActive ? noteScript(disk, hook, true) : undefined;
  return remove && inConfig.action === "unchanged" && inScript?.action === "removed" ? inScript : inConfig;
}

export function installHook(cwd: string, { remove = false, dryRun = false }): HookChange {
  const root = requireRoot(cwd);
  const hook = findHook(root);
  const disk = new Changeset(projectDestination(root, hook.writable));
  const change = noteHook(disk, hook, remove);
  if (!dryRun && disk.changes().length > 0)
    apply(disk.place, disk.changes(), remove ? "install-hook --remove" : "install-hook");
  return change;
}
