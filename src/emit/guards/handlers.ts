/** Builds what runs for one hook in one tool: a command that the tool runs itself, or settings for the adapter. */
import { PLUGIN_PLACEHOLDER, ROOT_PLACEHOLDER, ROOT_VARIABLE } from "../../../capabilities/dialect.ts";
import type { HookFacts } from "../../../capabilities/types.ts";
import { POWERSHELL_EXIT } from "../../adapter/dialect.ts";
import type { Source } from "../../ir/source.ts";
import { asList, type Fields, lookUp, withoutUndefined } from "../../syntax/data.ts";
import { shellWord } from "../../syntax/quoting.ts";
import { readScript } from "../../syntax/shell/commands.ts";
import { POSIX, POWERSHELL } from "../../syntax/shell/dialects.ts";
import { quotesOf } from "../../syntax/shell/parse.ts";
import type { View } from "../view.ts";
import type { Host } from "./adapter.ts";
import type { HookForm } from "./hook-form.ts";
import type { HookLayout } from "./layout.ts";
import { type PlaceScript, placeScripts, textIn } from "./scripts.ts";

/** Fields that the adapter carries out, whatever the tool has. */
export const ADAPTER_FIELDS = ["if", "decision", "failClosed", "cwd", "env", "shell", "commandWindows"] as const;

export type Run = { settings: Fields } | { command: string; args?: string[]; onWindows?: string };

export function needsAdapter(view: View<"hook">, { layout, facts }: Host, { terms, type }: HookForm): boolean {
  if (type !== "command" || !layout.adapter) return false;
  if (!layout.adapter.dialect.relay) return terms === "portable";
  const isLacking = (field: string) => !lookUp(facts.keys, field) && !view.own.has(field) && field !== "commandWindows";
  return ADAPTER_FIELDS.some((field) => view.fields[field] && isLacking(field));
}

export function secondsOf({ fields, own, verbatim }: View<"hook">, { facts }: Host): number | undefined {
  const native = verbatim[facts.keys?.timeout ?? "timeout"];
  if (typeof native === "number") return inSeconds(facts, native);
  return fields.timeout && (own.has("timeout") ? inSeconds(facts, fields.timeout) : fields.timeout);
}

/** Converts a timeout from the tool's own unit. */
export function inSeconds({ timeoutUnit, millisecondsFrom }: Host["facts"], timeout: number): number {
  return timeoutUnit === "milliseconds" || (millisecondsFrom && timeout >= millisecondsFrom) ? timeout / 1000 : timeout;
}

export function timeoutFields({ facts }: Host, seconds: number | undefined): Fields {
  const isLong = Math.ceil(seconds ?? 0) >= (facts.millisecondsFrom ?? Number.POSITIVE_INFINITY);
  const timeout =
    seconds && (facts.timeoutUnit === "milliseconds" || isLong ? Math.round(seconds * 1000) : Math.ceil(seconds));
  return { [facts.keys?.timeout ?? "timeout"]: timeout };
}

/** Returns one run for each of the hook's commands. With `asLine`, `args` become part of the command. */
export function runsOf(
  source: Source,
  view: View<"hook">,
  host: Host,
  form: HookForm,
  { place, asLine }: { place: PlaceScript; asLine: boolean },
): Run[] {
  const { fields } = view;
  const { layout, facts, target } = host;
  const adapted = needsAdapter(view, host, form);
  return asList(fields.command).map((written) => {
    let texts = written;
    const placeAndRead: PlaceScript = (script) => {
      texts += textIn(script.asset);
      return place(script);
    };
    const placed = (text: string, isWord: boolean): string => {
      const anchor = adapted ? fields.cwd !== undefined : layout.root?.moves === true && fields.shell !== "powershell";
      return placeScripts(view, source.scripts, text, { place: placeAndRead, anchor, isWord });
    };
    const args = fields.args?.length ? fields.args.map((word) => placed(word, true)) : undefined;
    // With `args` the command is one program, unless it is clearly a shell line, to which they are then added.
    const isProgram = fields.args !== undefined && !/^["']|^[^/\s]+\s/.test(written);
    const command = placed(written, isProgram);
    const line = isProgram
      ? joinWords([command, ...(args ?? [])])
      : [command, ...(args ? [joinWords(args)] : [])].join(" ");
    const direct = isProgram && args ? { command, args } : { command: line };
    if (adapted) {
      const own = Object.fromEntries(ADAPTER_FIELDS.map((field) => [field, fields[field]]));
      if (fields.commandWindows) own.commandWindows = placed(fields.commandWindows, true);
      const async = lookUp(facts.keys, "async") ? undefined : fields.async;
      return {
        settings: withoutUndefined({ matcher: form.matcher, ...own, async, timeout: secondsOf(view, host), ...direct }),
      };
    }
    const isNamed = texts.includes("AGNOSTIC_AI_TARGET");
    // The tool starts a hook in the session's folder, which need not be the root. A search for the root needs a POSIX
    // shell, so it is used only where Windows can get a line of its own.
    const searches = layout.root?.find !== undefined;
    const moves = layout.root?.moves === true && (!searches || lookUp(facts.keys, "commandWindows") !== undefined);
    if (direct.args && lookUp(facts.keys, "args") && !asLine && !isNamed) {
      const [program = "", ...words] = [command, ...direct.args].map((word, index) =>
        moves && isRelativeScript(word, index === 0) ? `${ROOT_PLACEHOLDER}/${word.replace(/^\.\//, "")}` : word,
      );
      return { command: program, args: words };
    }
    const isPowerShell = fields.shell === "powershell" && lookUp(facts.keys, "shell") !== undefined;
    const needsRoot = moves && runsRelativeScript(line, isPowerShell);
    if (isPowerShell) return { command: (needsRoot ? POWERSHELL_GO_TO_ROOT : "") + line + POWERSHELL_EXIT };
    const spelled = line.replaceAll(PLUGIN_PLACEHOLDER, (written) => layout.pluginRoot ?? written);
    const rooted = withRoot((needsRoot ? GO_TO_ROOT : "") + spelled, layout, texts.includes(ROOT_VARIABLE));
    const onWindows = needsRoot && searches ? spelled : undefined;
    return { command: isNamed ? withTargetName(rooted, target.id) : rooted, onWindows };
  });
}

const BARE_ROOT = new RegExp(String.raw`\$${ROOT_VARIABLE}\b`, "g");

function namesRoot(command: string): boolean {
  return command.includes(ROOT_PLACEHOLDER) || command.search(BARE_ROOT) >= 0;
}

/** A program and its arguments as one line. Claude Code fills in the folders' variables even there. */
function joinWords(words: readonly string[]): string {
  const quoted = (text: string): string =>
    text
      .split(PLUGIN_PLACEHOLDER)
      .map((part) => part && shellWord(part))
      .join(`"${PLUGIN_PLACEHOLDER}"`);
  return words.map((word) => word.split(ROOT_PLACEHOLDER).map(quoted).join(`"$${ROOT_VARIABLE}"`) || "''").join(" ");
}

/** Ends a command at once when the variables show that one of the other tools is running it. */
export function skipInOtherTools(
  command: string,
  readers: NonNullable<HookFacts["alsoRuns"]>[],
  shell?: string,
): string {
  if (readers.length === 0) return command;
  const needsRoot = readers.some(({ omitsRoot }) => omitsRoot);
  const values = (sign: string): string => readers.map(({ variable }) => sign + variable).join("");
  if (shell === "powershell")
    return `if ("${values("$env:")}"${needsRoot ? ` -or -not $env:${ROOT_VARIABLE}` : ""}) { exit 0 }; ${command}`;
  return `[ -z "${values("$")}" ] ${needsRoot ? `&& [ -n "$${ROOT_VARIABLE}" ] ` : ""}|| exit 0; ${command}`;
}

const SKIP_IN_OTHER_TOOLS =
  /^(?:\[ -z "(?:\$\w+_PROJECT_DIR)+" \] (?:&& \[ -n "\$\w+" \] )?\|\| exit 0|if \("(?:\$env:\w+)+"(?: -or -not \S+)?\) \{ exit 0 \}); /;
const GO_TO_ROOT = `cd -- "$${ROOT_VARIABLE}" || exit; `;
const POWERSHELL_GO_TO_ROOT = `Set-Location -LiteralPath $env:${ROOT_VARIABLE}; `;

export const SCRIPT_ENDING = /\.(?:sh|bash|zsh|py|rb|pl|php|lua|ps1|[cm]?[jt]s|jar|awk|jq)$/;

/** Whether a word names a script by a path that depends on the working folder. */
function isRelativeScript(word: string, isProgram: boolean): boolean {
  if (!/^[\w.][\w./\\ @+-]*$/.test(word)) return false;
  return isProgram ? /[/\\]/.test(word) : SCRIPT_ENDING.test(word);
}

/** Whether a line runs such a script before it changes the folder by itself. */
function runsRelativeScript(line: string, isPowerShell: boolean): boolean {
  if (!/[./\\]/.test(line)) return false;
  const { commands } = readScript(line, isPowerShell ? POWERSHELL : POSIX);
  const cd = commands.findIndex(({ program, args }) => /^(?:cd|pushd)$/.test(program) && /^[/$~]/.test(args[0] ?? ""));
  return commands
    .slice(0, cd < 0 ? undefined : cd)
    .some(({ path, args }) => isRelativeScript(path, true) || args.some((word) => isRelativeScript(word, false)));
}

const NAME_TARGET = /^export AGNOSTIC_AI_TARGET=[\w-]+; /;

function withTargetName(command: string, id: string): string {
  return `export AGNOSTIC_AI_TARGET=${id}; ${command}`;
}

function exportRoot(find: string): string {
  return `export ${ROOT_VARIABLE}="$(${find})"; `;
}

/** Makes the root's variable work in a command that the tool runs by itself. */
function withRoot(command: string, { root }: HookLayout, isNeeded: boolean): string {
  if (root?.find && (isNeeded || namesRoot(command))) return exportRoot(root.find) + command;
  if (!root?.braces || !namesRoot(command)) return command;
  const quotes = quotesOf(command);
  const braced = (variable: string, at: number): string => (quotes[at] ? `\${${variable.slice(1)}}` : variable);
  return command.replace(BARE_ROOT, braced);
}

/** Removes what agf puts around a command, and so returns the command as the source has it. */
export function withoutPrefixes(command: string, { root }: HookLayout): string {
  const rest = command.replace(SKIP_IN_OTHER_TOOLS, "").replace(NAME_TARGET, "");
  const prefixes = [root?.find ? exportRoot(root.find) : "", GO_TO_ROOT, POWERSHELL_GO_TO_ROOT];
  const bare = prefixes.reduce((text, prefix) => (text.startsWith(prefix) ? text.slice(prefix.length) : text), rest);
  return bare.endsWith(POWERSHELL_EXIT) ? bare.slice(0, -POWERSHELL_EXIT.length) : bare;
}
