/** Adds agf's check to git's pre-commit hook as a marked block, or removes it. */
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { gitFolders } from "../disk/git.ts";
import { isConfined, packagePath, projectPath, realPathOf } from "../disk/paths.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import { requireRoot } from "../modes/project.ts";
import { type FoundBlock, findBlock, withBlock } from "../plan/edit/block.ts";
import { Changeset } from "../store/changeset.ts";
import { projectDestination } from "../store/destination.ts";
import { apply } from "../store/transaction.ts";
import { unique } from "../syntax/data.ts";
import { shellWord } from "../syntax/quoting.ts";
import { wholeFile } from "../syntax/text.ts";

const CHECK = "compile --check --staged";
const SHEBANG = "#!/bin/sh\n";
const IS_SHELL = /^#!.*\b(?:ba|da|k|z|a)?sh\b/;

interface HookChange {
  /** From the project root. */
  path: string;
  action: "created" | "updated" | "removed" | "unchanged";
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
}

function notInstalled(path: string, message: string, help: string): Refusal {
  return new Refusal(error("AGF059", wholeFile(path), message, help));
}

export function findHook(root: string): HookFile {
  const folders = gitFolders(root);
  if (!folders) throw notInstalled("", "this project is in no git repository", "Run `git init` first.");
  const { top, prefix, common, hooks } = folders;
  // Husky rewrites the folder `_` on each install. The hooks in it call the ones in `.husky/`.
  const isHusky = hooks.endsWith(join(".husky", "_"));
  const file = realPathOf(join(hooks, isHusky ? ".." : "", "pre-commit"));
  const isShared = isConfined(realpathSync.native(top), file);
  if (!isShared && !isConfined(realpathSync.native(common), file)) {
    const message = "the hook lies outside this repository, so other repositories may run it too";
    throw notInstalled(file, message, `Add \`agf ${CHECK}\` to it yourself, or unset \`core.hooksPath\`.`);
  }
  return { file, prefix, isShared, isHusky };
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
${isShared ? "" : fallback}  echo "agf is not installed, so the generated files were not checked." >&2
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

/** Records in `disk` the change that adds the check to the hook, or removes it. */
export function noteHook(disk: Changeset, hook: HookFile, remove: boolean): HookChange {
  const path = projectPath(disk.place.root, hook.file);
  const opened = disk.open(path);
  const bytes = opened.content?.bytes ?? Buffer.from(SHEBANG);
  const text = bytes.toString();
  const isScript = Buffer.from(text).equals(bytes) && !text.includes("\0");
  if (!isScript || (text.startsWith("#!") && !IS_SHELL.test(text))) {
    if (remove) return { path, action: "unchanged" };
    const help = `Have it run \`agf ${CHECK}\`, and fail if that does.`;
    throw notInstalled(path, "this hook is not a shell script, so agf cannot add to it", help);
  }
  const isOff = opened.content && !(opened.content.mode & 0o100) && !hook.isHusky && process.platform !== "win32";
  if (isOff && !remove) {
    const message = "this hook is not executable, and adding a check would switch all of it on";
    throw notInstalled(path, message, "Make it executable with `chmod +x`, or move it away.");
  }

  const next = editedHook(path, text, hook, !remove);
  if (next === text) return { path, action: "unchanged" };
  if (remove && next === SHEBANG) disk.remove(opened);
  else disk.write(opened, next, { executable: opened.content ? undefined : true });
  return { path, action: remove ? "removed" : opened.content ? "updated" : "created" };
}

export function installHook(cwd: string, { remove = false, dryRun = false }): HookChange {
  const root = requireRoot(cwd);
  const hook = findHook(root);
  const disk = new Changeset(projectDestination(root, [hook.file]));
  const change = noteHook(disk, hook, remove);
  if (!dryRun && change.action !== "unchanged")
    apply(disk.place, disk.changes(), remove ? "install-hook --remove" : "install-hook");
  return change;
}
