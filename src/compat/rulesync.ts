/** Reads rulesync's source: its config, Markdown files with a block for each tool, and JSON files. */
import { posix } from "node:path";
import { KNOWN_IDS, TARGET_IDS } from "../../capabilities/ids.ts";
import { targetsNamed } from "../../targets/index.ts";
import type { Target } from "../emit/target.ts";
import { SPEC_FIELDS } from "../ir/fields.ts";
import type { SpecKind } from "../ir/kinds.ts";
import { checkedValue, type Reading, readKeys, without } from "../read/item.ts";
import { readAgent } from "../read/items.ts";
import { mergeBodies } from "../read/merge/body.ts";
import { mergeVersions } from "../read/merge/fields.ts";
import { escapeMarkers } from "../read/merge/source-text.ts";
import { canonicalGlobs, EVERYTHING, readRule } from "../read/rule.ts";
import type { Tree } from "../read/tree.ts";
import { asList, type Fields, isFields, lookUp, unique, type Value, withoutUndefined } from "../syntax/data.ts";
import { parseJson } from "../syntax/json.ts";
import { splitOutsideBrackets } from "../syntax/words.ts";
import {
  addServers,
  drop,
  dropOthers,
  emptySource,
  type ForeignCompiler,
  type ForeignSource,
  fieldsOf,
  type Page,
  pagesUnder,
  readFile,
  skillsUnder,
  textsOf,
} from "./foreign-source.ts";

const CONFIG = "rulesync.jsonc";
const OTHER_IDS: Record<string, string> = {
  claudecode: "claude",
  "claudecode-legacy": "claude",
  codexcli: "codex",
  geminicli: "gemini",
  copilotcli: "copilot",
  agentsmd: "codex",
  augmentcode: "augment",
  qwencode: "qwen",
  devin: "windsurf",
};
/** These keys only affect a run of rulesync, not what the tools get. */
const RUN_OPTIONS = ["$schema", "delete", "verbose", "silent", "dryRun", "check"];

function idOf(word: string): string | undefined {
  const id = lookUp(OTHER_IDS, word) ?? word;
  return TARGET_IDS.includes(id) ? id : undefined;
}

/** Sets the source's targets, and returns its folders. A later folder overrides an earlier one. */
function readConfig(source: ForeignSource, tree: Tree): string[] {
  const config = readFile(source, tree, CONFIG, parseJson)?.data ?? {};
  const words = isFields(config.targets) ? Object.keys(config.targets) : textsOf(config.targets);
  source.targets = unique(
    words.flatMap((word) => (word === "*" ? ["claude", "codex", "cursor", "copilot"] : (idOf(word) ?? []))),
  );
  for (const word of words.filter((name) => name !== "*" && !idOf(name))) {
    drop(source, "unknown-target", CONFIG, `targets: ${word}`);
  }
  if (isFields(config.targets) || (config.features && !textsOf(config.features).includes("*"))) {
    drop(source, "feature-list", CONFIG, "features");
  }
  const isRoot = (key: string): boolean => textsOf(config[key]).join() === ".";
  const defaults = ["baseDirs", "outputRoots"].filter(isRoot);
  dropOthers(source, CONFIG, config, ["targets", "features", "inputRoots", "inputRoot", ...RUN_OPTIONS, ...defaults]);
  if (tree.has("rulesync.local.jsonc")) drop(source, "personal", "rulesync.local.jsonc");
  const given = config.inputRoots ? textsOf(config.inputRoots) : [`${textsOf(config.inputRoot)[0] ?? "."}/.rulesync`];
  const folders = given.map((folder) => folder.replace(/^(?:\.\/)+|\/+$/g, ""));
  for (const path of folders.filter((folder) => folder.endsWith(".local"))) drop(source, "personal", path);
  return folders.filter((folder) => !folder.endsWith(".local"));
}

/** The keys that limit a spec as an item's `targets` does. A list of all the project's tools is no limit. */
function audienceOf({ targets }: ForeignSource, value: Value | undefined): Fields {
  const words = textsOf(value ?? "*");
  const ids = unique(words.flatMap((word) => idOf(word) ?? []));
  if (words.includes("*") || (ids.length > 0 && targets.length > 0 && targets.every((id) => ids.includes(id))))
    return {};
  return ids.length > 0 ? { targets: ids } : { disabled: true };
}

/** The blocks that are named after tools, by agf's ids. */
function toolBlocks(data: Fields): Map<string, Fields> {
  const blocks = new Map<string, Fields>();
  for (const [word, block] of Object.entries(data)) {
    const id = word === "agentsmd" ? undefined : idOf(word);
    if (id && isFields(block)) blocks.set(id, { ...block, ...blocks.get(id) });
  }
  return blocks;
}

/** The events that have the same name in agf's source, apart from the first letter. */
const PORTABLE =
  "sessionStart sessionEnd preToolUse postToolUse postToolUseFailure stop subagentStart subagentStop preCompact postCompact permissionRequest notification setup worktreeCreate worktreeRemove".split(
    " ",
  );
const RENAMED: Record<string, Fields> = {
  beforeSubmitPrompt: { event: "UserPromptSubmit" },
  afterFileEdit: { event: "PostToolUse", matcher: "Edit|Write" },
};

function eventOf(name: string): Fields | undefined {
  return PORTABLE.includes(name)
    ? { event: name.replace(/^./, (first) => first.toUpperCase()) }
    : lookUp(RENAMED, name);
}

function dropUnknownBlocks(source: ForeignSource, path: string, data: Fields, own: string): void {
  dropOthers(source, path, data, ["$schema", "version", own, ...Object.keys(data).filter(idOf)]);
}

function readHooks(source: ForeignSource, path: string, data: Fields): void {
  dropUnknownBlocks(source, path, data, "hooks");
  for (const [tool, block] of [[undefined, data] as const, ...toolBlocks(data)]) {
    for (const [event, entries] of Object.entries(fieldsOf(block.hooks))) {
      const portable = eventOf(event);
      for (const hook of asList(entries).map(fieldsOf)) {
        const key = `hooks.${event}`;
        const fits = ([field, value]: [string, Fields[string]]): boolean =>
          Object.hasOwn(SPEC_FIELDS.hook, field) && checkedValue("hook", field, value) !== undefined;
        const fields = Object.fromEntries(Object.entries(hook).filter(fits));
        dropOthers(source, path, hook, [...Object.keys(fields), "name", "enabled"], `${key}.`);
        const script = /([\w-]+)\.\w+["']?(?:\s|$)/.exec(String(hook.command))?.[1];
        const name = String(hook.name ?? script ?? event.replace(/[A-Z]/g, "-$&").toLowerCase());
        const type = fields.type === "command" ? undefined : fields.type;
        const spec = {
          ...(portable ?? { event }),
          ...fields,
          type,
          target: tool,
          disabled: hook.enabled === false || undefined,
        };
        source.specs.push({ kind: "hook", name, data: withoutUndefined(spec), body: "", assets: [], from: [path] });
      }
    }
  }
}

const TOOLS = "Bash Read Edit Write WebFetch WebSearch Grep Glob NotebookEdit Agent".split(" ");

function listsOf(source: ForeignSource, path: string, permission: Fields): Record<string, string[]> {
  const lists: Record<string, string[]> = {};
  for (const [category, patterns] of Object.entries(permission)) {
    const tool = category.startsWith("mcp__") ? category : TOOLS.find((name) => name.toLowerCase() === category);
    for (const [pattern, decision] of Object.entries(fieldsOf(patterns))) {
      if (tool && (decision === "allow" || decision === "ask" || decision === "deny")) {
        lists[decision] = [...(lists[decision] ?? []), pattern === "*" ? tool : `${tool}(${pattern})`];
      } else {
        drop(source, "unsupported-permission", path, `permission.${category}.${pattern}`);
      }
    }
  }
  return lists;
}

function readPermissions(source: ForeignSource, path: string, data: Fields): void {
  dropUnknownBlocks(source, path, data, "permission");
  const add = (name: string, permission: Fields, audience: Fields): void => {
    const permissions = listsOf(source, path, permission);
    if (Object.keys(permissions).length === 0) return;
    source.specs.push({
      kind: "settings",
      name,
      data: { ...audience, permissions },
      body: "",
      assets: [],
      from: [path],
    });
  };
  const own = [...toolBlocks(data)];
  for (const [id, block] of own) dropOthers(source, path, block, ["permission"], `${id}.`);
  // A tool's block replaces whole categories, so that tool gets a full list of its own.
  const replacing = own.filter(([, block]) => block.permission);
  add(
    "permissions",
    fieldsOf(data.permission),
    replacing.length > 0 ? { "targets-exclude": replacing.map(([id]) => id) } : {},
  );
  for (const [id, block] of replacing)
    add(`permissions-${id}`, { ...fieldsOf(data.permission), ...fieldsOf(block.permission) }, { target: id });
}

/** rulesync's Cursor import splits `*.{ts,tsx}` at the comma, so the list is joined and split again. */
function globsOf(value: Fields[string]): string[] {
  return splitOutsideBrackets(textsOf(value).join(","), ",");
}

/** Makes one spec from the common keys and the tools' blocks. `readBlock` reads a block as that tool's frontmatter. */
function addPage(
  source: ForeignSource,
  { path, document, assets }: Page,
  [kind, name]: [SpecKind, string],
  known: string[],
  common: Fields,
  readBlock: (target: Target, block: Fields) => Reading | undefined,
): void {
  const { data, body } = document;
  dropOthers(source, path, data, [...known, "targets", ...Object.keys(data).filter(idOf)]);
  const [audience, blocks] = [audienceOf(source, data.targets), toolBlocks(data)];
  const tools = targetsNamed(textsOf(audience.targets ?? unique([...source.targets, ...blocks.keys()])));
  const versions = tools.map((target) => {
    const block = blocks.get(target.id);
    const reading = block && readBlock(target, block);
    if (block && !reading) dropOthers(source, path, block, [], `${target.id}.`);
    const fields = withoutUndefined(kind === "rule" && reading ? reading.fields : { ...common, ...reading?.fields });
    return { target, own: {}, spelled: {}, ...reading, fields };
  });
  const merged = versions.length > 0 ? mergeVersions(kind, versions, 0).data : common;
  source.specs.push({ kind, name, data: { ...merged, ...audience }, body, assets, from: [path] });
}

function readRootRules(source: ForeignSource, roots: Page[]): void {
  const partsFor = (id: string): Page[] =>
    roots.filter(({ document }) => {
      const audience = audienceOf(source, document.data.targets);
      return !audience.disabled && textsOf(audience.targets ?? id).includes(id);
    });
  const joined = (parts: Page[]): string =>
    parts.map(({ document }) => `${escapeMarkers(document.body).trimEnd()}\n`).join("\n");
  const body = mergeBodies(Array.from(KNOWN_IDS, (id) => ({ text: joined(partsFor(id)), tools: [id] })));
  for (const { path, document } of roots) dropOthers(source, path, document.data, ["root", "targets", "globs"]);
  if (roots.length > 0)
    source.specs.push({
      kind: "instructions",
      name: "instructions",
      data: {},
      body,
      assets: [],
      isFenced: true,
      from: roots.map(({ path }) => path),
    });
}

function readRules(source: ForeignSource, pages: Page[]): void {
  for (const { path } of pages.filter(({ document }) => document.data.localRoot === true))
    drop(source, "personal", path);
  const shared = pages.filter(({ document }) => document.data.localRoot !== true);
  readRootRules(
    source,
    shared.filter(({ document }) => document.data.root === true),
  );
  for (const page of shared.filter(({ document }) => document.data.root !== true)) {
    const { description, globs: written, agentsmd } = page.document.data;
    const globs = globsOf(written);
    const folder = textsOf(fieldsOf(agentsmd).subprojectPath).find((path) => path !== "auto" && path !== "");
    const isLimited = globs.length > 0 && !canonicalGlobs(globs).includes(EVERYTHING);
    const isFolder = folder !== undefined && (!isLimited || canonicalGlobs(globs).join() === `${folder}/${EVERYTHING}`);
    const common = {
      description,
      scope: isFolder ? folder : undefined,
      globs: isLimited && !isFolder ? globs : undefined,
    };
    const stem = posix.basename(page.name);
    const name = pages.some((other) => other !== page && posix.basename(other.name) === stem)
      ? page.name.replaceAll("/", "-")
      : stem;
    addPage(source, page, ["rule", name], ["root", "localRoot", "description", "globs"], common, (target, block) => {
      const key = target.rules?.globs?.key;
      const stated = key ? { [key]: globsOf(block[key] ?? written) } : {};
      return target.rules && readRule(target, target.rules, { description, ...block, ...stated }, "");
    });
  }
}

function readPrompts(source: ForeignSource, pagesIn: (folder: string) => Page[]): void {
  for (const page of pagesIn("commands")) {
    const { description } = page.document.data;
    const name = page.name.replaceAll("/", ":");
    addPage(source, page, ["command", name], ["description"], { description }, (target, block) =>
      readKeys("command", target, block),
    );
  }
  for (const page of pagesIn("subagents")) {
    const { description, name = page.name } = page.document.data;
    const read = (target: Target, block: Fields) => target.agents && readAgent(target, target.agents, block);
    addPage(source, page, ["agent", String(name)], ["name", "description"], { description }, read);
  }
  for (const page of pagesIn("skills")) {
    const { data } = page.document;
    // A skill may have keys of its own; any other mapping is the block of a tool.
    const keys = Object.keys(data).filter(
      (key) => key === "metadata" || (!isFields(data[key]) && key !== "targets" && key !== "name"),
    );
    const common = Object.fromEntries(keys.map((key) => [key, data[key]]));
    const read = (target: Target, block: Fields) => readKeys("skill", target, without(block, ["name"]));
    addPage(source, page, ["skill", page.name], ["name", ...keys], common, read);
  }
  for (const page of pagesIn("checks")) {
    const { description } = page.document.data;
    addPage(
      source,
      page,
      ["review", page.name.replaceAll("/", "-")],
      ["description"],
      { description },
      () => undefined,
    );
  }
}

function read(tree: Tree): ForeignSource {
  const source = emptySource("rulesync");
  const folders = readConfig(source, tree);
  source.places = [...(tree.has(CONFIG) ? [CONFIG] : []), ...folders.map((folder) => `${folder}/`)];
  const pagesIn = (kind: string): Page[] => {
    const pages = folders.flatMap((folder) =>
      (kind === "skills" ? skillsUnder : pagesUnder)(source, tree, `${folder}/${kind}`),
    );
    // A later folder's page replaces the one at the same path in an earlier folder.
    return [...new Map(pages.map((page) => [page.path.slice(page.path.indexOf(`/${kind}/`)), page])).values()];
  };
  const lastOf = (...names: string[]): string =>
    folders
      .toReversed()
      .flatMap((folder) => names.map((name) => `${folder}/${name}`))
      .find(tree.has) ?? "";
  const withJson = (name: string, use: (source: ForeignSource, path: string, data: Fields) => void): void => {
    const path = lastOf(`${name}.jsonc`, `${name}.json`, `.${name}.json`);
    const data = readFile(source, tree, path, parseJson)?.data;
    if (data) use(source, path, data);
  };
  // Its first releases kept the rules at the top of the folder.
  const rules = pagesIn("rules");
  readRules(
    source,
    rules.length > 0 ? rules : folders.flatMap((folder) => pagesUnder(source, tree, folder, undefined, /\/|^readme$/i)),
  );
  readPrompts(source, pagesIn);
  withJson("hooks", readHooks);
  withJson("permissions", readPermissions);
  withJson("mcp", (_, path, data) => {
    dropOthers(source, path, data, ["$schema", "mcpServers", ...Object.keys(data).filter(idOf)]);
    const byTool = new Map([...toolBlocks(data)].map(([id, block]) => [id, fieldsOf(block.mcpServers)]));
    addServers(source, path, fieldsOf(data.mcpServers), byTool, (server) => audienceOf(source, server.targets));
  });
  const path = lastOf(".aiignore") || ".rulesyncignore";
  const lines = readFile(source, tree, path, ({ text }) => text.split("\n")) ?? [];
  const isRule = (line: string): boolean => /^[A-Z]\w+\(.*\)$/.test(line);
  for (const key of lines.filter(isRule)) drop(source, "rule-in-ignore-list", path, key);
  const body = lines.filter((line) => !isRule(line)).join("\n");
  if (body.trim() !== "")
    source.specs.push({ kind: "ignore", name: "ignore", data: {}, body, assets: [], from: [path] });
  return source;
}

export const rulesync: ForeignCompiler = {
  id: "rulesync",
  isIn: (tree) => tree.has(CONFIG) || tree.paths.some((path) => path.startsWith(".rulesync/")),
  read,
};
