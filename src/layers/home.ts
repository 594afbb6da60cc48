/** Loads the home source: `$AGNOSTIC_AI_HOME` and its `local/`. Its paths, and those of its outputs, start at the home folder. */
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, parse, resolve } from "node:path";
import { ROOT_VARIABLE, SCRIPT_FOLDER_TARGETS } from "../../capabilities/dialect.ts";
import { projectPath, realPathOf } from "../disk/paths.ts";
import { onFile } from "../disk/read.ts";
import { lossInWords } from "../emit/gaps.ts";
import { activationOf } from "../emit/instructions/activation.ts";
import { type Diagnostic, error, warning } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import type { Gap } from "../ir/output.ts";
import type { Source, Spec } from "../ir/source.ts";
import { checkConfig, readConfig } from "../source/config.ts";
import { type Pending, SourceFiles } from "../source/files.ts";
import { assembleSource, type Loaded } from "../source/index.ts";
import { type Layer, readLayer } from "../source/layer.ts";
import { CONFIG_FILES } from "../source/root.ts";
import type { Destination } from "../store/destination.ts";
import { type Fields, isFields, type Value } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { quotesOf } from "../syntax/shell/parse.ts";
import { mergeConfigs, mergeLayer, mergeOverlays, withoutRepeats } from "./merge.ts";

export interface Home {
  /** The home folder's real path. */
  root: string;
  /** The source's folder. */
  folder: string;
}

/** The keys that only a project has a use for. */
const PROJECT_KEYS = ["sources", "outputs", "gitignore", "verify"];

/** The folder that an environment variable names, from the home folder. It may lie outside it. */
export function folderNamedBy(variable: string, root: string): string | undefined {
  const value = process.env[variable];
  if (!value) return undefined;
  const path = resolve(value.replace(/^~(?=$|[/\\])/, () => root));
  const parent = onFile(`$${variable}`, () => realPathOf(dirname(path)));
  return projectPath(root, join(parent, basename(path))) || ".";
}

export function findHome(): Home {
  const root = onFile("$HOME", () => realpathSync.native(homedir()));
  return { root, folder: folderNamedBy("AGNOSTIC_AI_HOME", root) ?? SOURCE_FOLDER };
}

/** Links in the home folder may lead anywhere but into `.git`, since a dotfile manager keeps the real files elsewhere. */
export function homePlace({ root, folder }: Home): Destination {
  const records = onFile(folder, () => realPathOf(resolve(root, folder, "state")));
  return { root, records, alsoWritable: (path) => !/[/\\]\.git(?:[/\\]|$)/i.test(path) };
}

/** A path as people write it: with `~/`, or absolute. */
export function spelledOut({ root }: Home, path: string): string {
  return path.startsWith("../") ? resolve(root, path) : `~/${path}`;
}

function readHomeConfig(files: SourceFiles, folder: string): Document {
  const document = readConfig(
    files,
    CONFIG_FILES.map((name) => `${folder}/${name}`),
  );
  const data = { ...document.data };
  for (const key of PROJECT_KEYS.filter((name) => name in data)) {
    const message = `\`${key}\` works only in a project, so it has no effect here`;
    files.diagnostics.push(warning("AGF203", document.locate([key], "key"), message, "Remove it."));
    delete data[key];
  }
  return { ...document, data };
}

/** In a project, a rule's subfolder may be its scope. Here every subfolder counts as one, so that `fitToHome` reports it. */
function readHomeLayer(files: SourceFiles, layer: string, folder: string): Layer {
  const read = readLayer(files, { layer, folder });
  for (const draft of read.drafts) {
    const above = dirname(draft.document.file.path).slice(`${folder}/rules/`.length);
    draft.scope = (draft.kind === "rule" && above) || undefined;
  }
  return read;
}

export async function loadHome({ root, folder }: Home, pending?: Pending): Promise<Loaded> {
  const files = new SourceFiles(root, pending);
  files.allow(parse(root).root);
  const diagnostics: Diagnostic[] = files.diagnostics;
  const { configOrigin } = checkConfig(readHomeConfig(files, folder), diagnostics);
  const merged = mergeConfigs(configOrigin, readHomeConfig(files, `${folder}/local`), diagnostics);
  const base = readHomeLayer(files, "global", folder);
  const local = readHomeLayer(files, "global-local", `${folder}/local`);
  const source = await mergeLayer(files, merged, await assembleSource(files, merged, base), local);
  return {
    source: { ...source, overlays: mergeOverlays(base.overlays, local.overlays) },
    drafts: [...base.drafts, ...local.drafts],
    diagnostics: withoutRepeats(diagnostics),
  };
}

const CONDITIONS = ["scope", "globs", "paths", "alwaysApply", "target", "targets", "target-exclude", "targets-exclude"];

function conditionalRule(rule: Spec<"rule">): Diagnostic | undefined {
  const blocks = [{}, ...Object.values(rule.native)];
  const isAlways = blocks.every((block) => activationOf({ ...rule.fields, ...block }, rule.scope).mode === "always");
  if (isAlways && !rule.only && rule.except.length === 0) return undefined;
  const key = CONDITIONS.find((name) => name in rule.origin.data && rule.origin.data[name] !== true);
  const cause = key ? `\`${key}\`` : rule.scope ? "its subfolder" : "an `x-<target>` block";
  const help = isAlways
    ? "Put the text in a `::target` fence instead."
    : "Remove the condition, or move the rule into a project's source.";
  const message = `a rule in the home source applies everywhere, but ${cause} limits this one`;
  return error("LINT010", rule.origin.locate(key ? [key] : []), message, help);
}

/** A path to a script, alone or after the project's root. Group 1 is that root's variable, and 2 the rest of the word. */
const SCRIPT = new RegExp(
  String.raw`(?:(\$\{?${ROOT_VARIABLE}\}?"?/)|(?<=^|[\s"'=;&|(])(?:\./)?)` +
    String.raw`((?:\.agnostic-ai/scripts|\.(?:${SCRIPT_FOLDER_TARGETS.join("|")})/hooks)/([^\s"'\x60;&|)<>]*))`,
  "g",
);

/** Hooks start in whatever project is open, so a script of the home source needs the home folder before it. */
function anchorScripts({ root }: Home, source: Source, hook: Spec<"hook">): Spec<"hook"> {
  const anchor = (text: string, isWord: boolean, isPowerShell: boolean): string => {
    const quotes = quotesOf(text);
    return text.replace(SCRIPT, (written, variable: string | undefined, path: string, name: string, at: number) => {
      const isOwn = source.scripts.some((script) => `/${script.path}`.endsWith(`/${name}`));
      if (!isOwn && !path.startsWith(SOURCE_FOLDER)) return written;
      const quote = isWord ? "'" : quotes[at];
      if (quote === "'") return `${root}/${path}`;
      // PowerShell ends a word at its closing quote, and needs `&` to run a quoted path.
      if (isPowerShell && !quote && !variable)
        return `${/(?:^|[;|({])\s*$/.test(text.slice(0, at)) ? "& " : ""}"\${HOME}/${path}"`;
      return (variable?.replace(ROOT_VARIABLE, "HOME") ?? (quote ? "${HOME}/" : '"${HOME}"/')) + path;
    });
  };
  const inValue = (value: Value | undefined, isWord: boolean, isPowerShell: boolean): Value | undefined =>
    typeof value === "string"
      ? anchor(value, isWord, isPowerShell)
      : Array.isArray(value)
        ? value.map((item) => inValue(item, isWord, isPowerShell) ?? null)
        : value;
  const inFields = (fields: Fields): Fields => {
    const isProgram = fields.args !== undefined && !/\s/.test(String(fields.command));
    const isWord = { command: isProgram, args: true, commandWindows: false };
    const isPowerShell = (key: string) =>
      key === "commandWindows" || (key === "command" && fields.shell === "powershell");
    const entries = Object.entries(isWord).flatMap(([key, word]) =>
      key in fields ? [[key, inValue(fields[key], word, isPowerShell(key))]] : [],
    );
    return { ...fields, ...Object.fromEntries(entries) };
  };
  const native = Object.entries(hook.native).map(([id, block]) => [id, isFields(block) ? inFields(block) : block]);
  return { ...hook, fields: inFields(hook.fields as Fields), native: Object.fromEntries(native) };
}

/** Adapts a source to having no project around it. A rule with a condition is an error, and is not made unconditional. */
export function fitToHome(home: Home, source: Source, diagnostics: Diagnostic[]): Source {
  const rule = source.specs.rule.filter((spec) => {
    const problem = spec.fields.disabled ? undefined : conditionalRule(spec);
    if (problem) diagnostics.push(problem);
    return !problem;
  });
  const hook = source.specs.hook.map((spec) => anchorScripts(home, source, spec));
  return { ...source, specs: { ...source.specs, rule, hook } };
}

/** A compile leaves out an effort that a tool's settings cannot take. For `validate` and `lint` it is an error. */
export function rejectedEfforts(gaps: readonly Gap[]): Diagnostic[] {
  return gaps
    .filter(({ feature }) => feature === "settings.effort-value")
    .map((gap) => {
      const help = `Name an effort for each tool, as in \`effort: { ${gap.target}: high, default: ${gap.subject} }\`.`;
      return error("LINT014", gap.at(), `\`${gap.subject}\`: ${lossInWords(gap)}`, help);
    });
}
