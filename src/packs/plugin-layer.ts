/** Turns the installed copy of a plugin or a skill into specs that work without the plugin: names, paths and variables. */
import { ROOT_PLACEHOLDER } from "../../capabilities/dialect.ts";
import { PLUGIN_IGNORED_AGENT_KEYS, PLUGIN_SERVER_PREFIX, USER_VALUE } from "../../capabilities/plugins.ts";
import { PLUGIN_FILES_FOLDER } from "../emit/plugin-files.ts";
import { collect, type Diagnostic } from "../ir/diagnostic.ts";
import { packFolder } from "../ir/kinds.ts";
import type { Asset, Draft, LeftOutPart, PluginFile } from "../ir/source.ts";
import { without } from "../read/item.ts";
import { mapTexts } from "../read/items.ts";
import { treeOf } from "../read/tree.ts";
import type { SourceFiles } from "../source/files.ts";
import type { PackLayer } from "../source/index.ts";
import { withUnixLineEnds } from "../source/layer.ts";
import { asBuffer } from "../store/content.ts";
import { asList, type Fields, groupBy, isFields, unique, type Value } from "../syntax/data.ts";
import { foldName } from "../syntax/file-names.ts";
import { quotesOf } from "../syntax/shell/parse.ts";
import { type Span, wholeFile } from "../syntax/text.ts";
import type { Pack } from "./lock.ts";
import {
  draftsOf,
  filesBehind,
  isProgram,
  openPlugin,
  type Plugin,
  variablePattern,
  withRoot,
  withTexts,
} from "./plugin-files.ts";

type Note = Omit<LeftOutPart, "pack">;

function leftOut(
  at: Span,
  message: string,
  help = "If you need it, install the plugin with its own tool instead.",
): Note {
  return { path: at.file.path, message, help };
}

function withData(draft: Draft, data: Fields): Draft {
  return { ...draft, document: { ...draft.document, data } };
}

/** The keys are removed at the top, and from each tool's own block. */
function withoutKeys(draft: Draft, keys: readonly string[]): Draft {
  const entries = Object.entries(without(draft.document.data, keys)).flatMap(([key, value]) => {
    if (!key.startsWith("x-") || !isFields(value)) return [[key, value]];
    const block = without(value, keys);
    return Object.keys(block).length > 0 ? [[key, block]] : [];
  });
  return withData(draft, Object.fromEntries(entries));
}

function valuesOf({ document: { data } }: Draft, key: string): Value[] {
  const blocks = Object.entries(data).flatMap(([name, block]) =>
    name.startsWith("x-") && isFields(block) ? [block] : [],
  );
  return [data, ...blocks].flatMap<Value>((block) => asList(block[key] ?? undefined));
}

export function isSlug(name: unknown): name is string {
  return typeof name === "string" && /^[a-z\d][a-z\d-]{0,63}$/.test(name);
}

/** `plugin:name`, or the start of the name of a server's tool. */
const MENTION = /(?<![\w-])(?:mcp__[\w-]+?(?=__|[^\w-]|$)|[\w-]+(?::[\w-]+)+)/g;

/**
 * A command is called `<plugin>:<name>`, as where the plugin is installed whole. Any other spec keeps its name, unless
 * an earlier pack has it. The texts that name a spec through the plugin's name are changed to match.
 */
function withNames(drafts: readonly Draft[], pack: Pack, plugin: string, earlier: readonly Draft[]): Draft[] {
  const keyOf = (kind: string, name: string): string => `${kind}/${foldName(name)}`;
  const taken = new Set(earlier.map(({ kind, name }) => keyOf(kind, name)));
  const prefix = pack.name.toLowerCase().replace(/[^a-z\d]+/g, "-");
  const mentions = new Map<string, string>();
  const named = drafts.map((draft): Draft => {
    const { kind } = draft;
    const stated = kind === "skill" || kind === "agent" ? valuesOf(draft, "name").find(isSlug) : undefined;
    const own = pack.format === "skill" ? pack.name : (stated ?? draft.name);
    const isTaken = pack.format === "plugin" && taken.has(keyOf(kind, own));
    const isPrefixed = kind === "hook" || own === "instructions" || isTaken;
    const name = kind === "command" ? `${prefix}:${own}` : isPrefixed ? `${prefix}-${own}` : own;
    taken.add(keyOf(kind, name));
    if (kind === "mcp")
      mentions.set(PLUGIN_SERVER_PREFIX.replace("PLUGIN", plugin).replace("SERVER", own), `mcp__${name}`);
    else if (kind !== "hook" && kind !== "rule") mentions.set(`${plugin}:${own}`, name);
    return { ...(stated || name !== own ? withoutKeys(draft, ["name"]) : draft), name };
  });
  const rename = (text: string): string =>
    text.includes(plugin) ? text.replace(MENTION, (word) => mentions.get(word) ?? word) : text;
  return pack.format === "plugin" ? named.map((draft) => withTexts(draft, rename)) : named;
}

/** Removes the keys that a tool ignores in a plugin's subagent. In a project's own subagent they would take effect. */
function withoutIgnoredKeys(draft: Draft, notes: Note[]): Draft {
  const keys = draft.kind === "agent" ? PLUGIN_IGNORED_AGENT_KEYS.filter((key) => valuesOf(draft, key).length > 0) : [];
  for (const key of keys) {
    const message = `a plugin's subagent may not set \`${key}\`, so that key is left out`;
    notes.push(
      leftOut(draft.document.locate([key], "key"), message, "To allow it, copy the subagent into your source."),
    );
  }
  return keys.length > 0 ? withoutKeys(draft, keys) : draft;
}

/** No tool asks for a value on behalf of a project's file, so a hook or a server takes it from the environment. */
function withUserValues(draft: Draft, notes: Note[]): Draft {
  const names = new Set<string>();
  const changed = withTexts(draft, (text) =>
    text.replace(USER_VALUE, (written, name: string) => {
      names.add(name);
      return isProgram(draft) ? `\${${name.toUpperCase()}}` : written;
    }),
  );
  for (const name of names) {
    const result = isProgram(draft)
      ? `it is read from the variable \`${name.toUpperCase()}\``
      : "this text does not get it";
    notes.push(leftOut(draft.document.locate([]), `no tool will ask you for \`${name}\`, so ${result}`));
  }
  return changed;
}

/** A project's folder may have spaces, where the folder that a tool keeps plugins in has none. */
function withQuotedRoot(draft: Draft, root: string): Draft {
  const { data } = draft.document;
  if (draft.kind !== "hook" || typeof data.command !== "string" || data.args || data.shell === "powershell")
    return draft;
  const quotes = quotesOf(data.command);
  const quoted = (_: string, at: number): string => {
    const quote = quotes[at] ?? "";
    return quote === '"' ? root : `${quote}"${ROOT_PLACEHOLDER}"${quote}${root.slice(ROOT_PLACEHOLDER.length)}`;
  };
  return withData(draft, { ...data, command: data.command.replaceAll(root, quoted) });
}

/** A hook gets the variables in its shell line, and a server in its `env`. */
function withVariables(draft: Draft, variables: Record<string, string>): Draft {
  const { data } = draft.document;
  if (Object.keys(variables).length === 0 || typeof data.command !== "string") return draft;
  if (draft.kind === "hook" && data.args === undefined && data.shell !== "powershell") {
    const assignments = Object.entries(variables).map(([name, value]) => `${name}="${value}"`);
    return withData(draft, { ...data, command: `export ${assignments.join(" ")}; ${data.command}` });
  }
  // Nothing is filled in within a hook's `env`, and its script starts at the root.
  const env = draft.kind === "hook" ? mapTexts(variables, (path) => path.replace(ROOT_PLACEHOLDER, ".")) : variables;
  return withData(draft, { ...data, env: { ...(env as Fields), ...(isFields(data.env) && data.env) } });
}

/** The project's root, as a spec of this kind can name it. A model reads a prompt's paths from the root. */
const ROOTS: Record<string, string> = { hook: `${ROOT_PLACEHOLDER}/`, mcp: "${workspaceFolder}/" };
const DATA_FOLDER = ".data";

interface Placed {
  draft: Draft;
  /** The plugin's files that it needs. */
  files: string[];
  keepsData?: boolean;
  /** The paths that a hook or a server names, and that the plugin lacks. */
  missing?: string[];
}

/** Points a spec at `copy`, the folder with the committed copy of the plugin's files. */
function placed(written: Draft, plugin: Plugin, copy: string, behind: (named: string[]) => string[]): Placed {
  const { rootVariables, dataVariables = [] } = plugin.manifest.format;
  const root = (ROOTS[written.kind] ?? "") + copy;
  const resolved = withRoot(written, plugin, root);
  const files = behind(unique(resolved.references.map(({ path }) => path)).sort());
  const [dataVariable, dataFolder] = [new RegExp(variablePattern(dataVariables), "g"), `${root}/${DATA_FOLDER}`];
  let keepsData = false;
  let draft = withTexts(resolved.draft, (text) =>
    text.replace(dataVariable, () => {
      keepsData = true;
      return dataFolder;
    }),
  );
  if (!isProgram(written)) return { draft, files, keepsData };
  const { cwd, ...others } = draft.document.data;
  // The paths in the command start at the project's root, so the server must start there too.
  const namesRoot = [others.command, ...asList(others.args)].some((word) => String(word).includes(root));
  if (namesRoot && [root, ".", "./"].includes(String(cwd))) draft = withData(draft, others);
  const scripts = files.filter((path) => !/\.(?:json|md)$/.test(path)).map((path) => plugin.tree.bytes(path).content);
  const isRead = (name: string): boolean =>
    scripts.some((script) => script.includes(name) && new RegExp(`\\b${name}\\b`).test(`${script}`));
  const data = dataVariables.filter(isRead).map((name) => [name, dataFolder]);
  const variables = [...rootVariables.filter(isRead).map((name) => [name, root]), ...data];
  return {
    draft: withVariables(withQuotedRoot(draft, root), Object.fromEntries(variables)),
    files,
    keepsData: keepsData || data.length > 0,
    missing: resolved.references.flatMap(({ written, path }) => (written === path ? [] : written)),
  };
}

function partsLeftOut(plugin: Plugin, pack: Pack, drafts: readonly Draft[], problems: readonly Diagnostic[]): Note[] {
  const variable = new RegExp(`${variablePattern(plugin.manifest.format.rootVariables)}/`);
  const needsPlugin = drafts.filter(({ document }) => pack.format === "skill" && variable.test(document.body));
  const forOneTool = drafts.filter(({ kind, document }) => kind === "hook" && document.data.target !== undefined);
  return [
    // A file that does not parse costs a plugin that part only, as in the tools.
    ...[...plugin.parts.diagnostics, ...problems].map((problem) => {
      const message = problem.code === "AGF227" ? problem.message : `this file is left out: ${problem.message}`;
      return leftOut(problem.at, message, problem.help);
    }),
    ...plugin.parts.untranslated.map(({ noun, at }) =>
      leftOut(at, `the plugin has ${noun}, which agf cannot give to any tool`),
    ),
    ...needsPlugin.map(({ document }) =>
      leftOut(
        wholeFile(document.file.path),
        "this skill names files of its plugin, which are not installed with it",
        "Add the whole plugin, with `--plugin`.",
      ),
    ),
    ...forOneTool.slice(0, 1).map(({ document }) => {
      const { id, capabilities } = plugin.manifest.tool;
      const message = `the hooks are written for ${capabilities.name}, so no other tool gets them`;
      return { ...leftOut(wholeFile(document.file.path), message), except: id };
    }),
  ];
}

/** `earlier` are the specs of the packs before it in the lock. Problems go to `diagnostics`. */
export function pluginLayer(
  { root, diagnostics }: Pick<SourceFiles, "root" | "diagnostics">,
  pack: Pack,
  copy: ReadonlyMap<string, Pick<Asset, "content" | "executable">>,
  earlier: readonly Draft[],
): PackLayer {
  const folder = packFolder(pack.name);
  const tree = treeOf(
    root,
    [...copy.keys()].map((path) => `${folder}/${path}`),
    (path) => {
      const { content, executable } = copy.get(path.slice(folder.length + 1)) as Asset;
      return { content: asBuffer(withUnixLineEnds(content)), executable };
    },
  );
  const plugin = collect(diagnostics, () => openPlugin(tree, folder, pack.parts));
  if (!plugin) return { drafts: [], scripts: [], overlays: [] };
  const problems: Diagnostic[] = [];
  const read = draftsOf(plugin, `pack:${pack.name}`, problems);
  // A plugin loses only its broken part. A skill has just one part, so its problems are reported as they are.
  if (pack.format === "skill") diagnostics.push(...problems);
  const notes = partsLeftOut(plugin, pack, read, problems);

  const target = PLUGIN_FILES_FOLDER + pack.name;
  const known = new Map<string, string[]>();
  const behind = (named: string[]): string[] => {
    const key = JSON.stringify(named);
    if (!known.has(key)) known.set(key, filesBehind(plugin, named));
    return known.get(key) as string[];
  };
  const ownName = String(plugin.manifest.document?.data.name ?? pack.marketplace?.plugin ?? pack.name);
  const specs = withNames(read, pack, ownName, earlier).map((draft): Placed => {
    const allowed = withoutIgnoredKeys(draft, notes);
    return pack.format === "skill"
      ? { draft: allowed, files: [] }
      : placed(withUserValues(allowed, notes), plugin, target, behind);
  });
  for (const { draft, missing = [] } of specs) {
    for (const path of unique(missing)) {
      const message = `this names \`${path}\`, which is not in the plugin's repository, so it may not start`;
      notes.push(leftOut(draft.document.locate([]), message));
    }
  }
  const uses = specs.flatMap(({ draft, files }) => files.map((source) => ({ source, by: draft.document.file.path })));
  const pluginFiles = [...groupBy(uses, ({ source }) => source)].map(([source, users]): PluginFile => {
    const path = target + source.slice(folder.length);
    return { path, source, ...tree.bytes(source), namedBy: unique(users.map(({ by }) => by)) };
  });
  const keepers = unique(specs.flatMap(({ draft, keepsData }) => (keepsData ? draft.document.file.path : [])));
  // This file makes the folder exist in every clone, and keeps what the plugin writes there out of git.
  const ignore = {
    path: `${target}/${DATA_FOLDER}/.gitignore`,
    content: Buffer.from("*\n!.gitignore\n"),
    executable: false,
  };
  if (keepers[0]) pluginFiles.push({ ...ignore, source: keepers[0], namedBy: keepers });
  return {
    drafts: specs.map(({ draft }) => draft),
    scripts: [],
    overlays: [],
    pluginFiles,
    leftOut: notes.map((note) => ({ pack: pack.name, ...note })),
  };
}
