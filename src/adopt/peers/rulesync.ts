/** Reads `.rulesync/`: Markdown items with a block for each tool, and JSON files of servers, hooks and permissions. */
import { posix } from "node:path";
import { KNOWN_IDS } from "../../../capabilities/index.ts";
import { targetsNamed } from "../../../targets/index.ts";
import type { Target } from "../../emit/target.ts";
import type { SpecKind } from "../../ir/kinds.ts";
import { readAgent } from "../../read/agent.ts";
import type { Reading } from "../../read/item.ts";
import { readKeys, without } from "../../read/item.ts";
import { mergeBodies } from "../../read/merge/body.ts";
import { mergeVersions } from "../../read/merge/fields.ts";
import { escapeMarkers } from "../../read/merge/source-text.ts";
import { canonicalGlobs, EVERYTHING, readRule } from "../../read/rule.ts";
import type { Tree } from "../../read/tree.ts";
import type { Fields } from "../../syntax/data.ts";
import { isFields, unique, withoutUndefined } from "../../syntax/data.ts";
import { parseJson } from "../../syntax/json.ts";
import { splitOutsideBrackets } from "../../syntax/words.ts";
import type { Page } from "./pages.ts";
import { attempt, pagesUnder, skillsUnder } from "./pages.ts";
import type { Peer, PeerSource } from "./peer.ts";
import { dropOthers, fieldsOf, textsOf } from "./peer.ts";
import { audienceOf, CONFIG, idOf, readConfig, toolBlocks } from "./rulesync-config.ts";
import { readHooks, readPermissions } from "./rulesync-guards.ts";
import { addServers } from "./servers.ts";

/** Its Cursor import cuts `*.{ts,tsx}` at the comma, so the list is joined and cut again. */
function globsOf(value: Fields[string]): string[] {
  return splitOutsideBrackets(textsOf(value).join(","), ",");
}

/** One spec of the common keys and each tool's block, which `readBlock` reads as that tool's own frontmatter. */
function addPage(
  source: PeerSource,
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

function readRoots(source: PeerSource, roots: Page[]): void {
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

function readRules(source: PeerSource, pages: Page[]): void {
  for (const { path } of pages.filter(({ document }) => document.data.localRoot === true))
    source.dropped.push({ path, reason: "it is personal" });
  const shared = pages.filter(({ document }) => document.data.localRoot !== true);
  readRoots(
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

function readPrompts(source: PeerSource, pagesIn: (folder: string) => Page[]): void {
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

function read(tree: Tree): PeerSource {
  const source: PeerSource = { id: "rulesync", places: [], targets: [], specs: [], opened: new Set(), dropped: [] };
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
  const withJson = (name: string, use: (source: PeerSource, path: string, data: Fields) => void): void => {
    const path = lastOf(`${name}.jsonc`, `${name}.json`, `.${name}.json`);
    const data = attempt(source, tree, path, parseJson)?.data;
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
  const lines = attempt(source, tree, path, ({ text }) => text.split("\n")) ?? [];
  const isRule = (line: string): boolean => /^[A-Z]\w+\(.*\)$/.test(line);
  for (const key of lines.filter(isRule))
    source.dropped.push({ path, key, reason: "it is a permission rule, and no path" });
  const body = lines.filter((line) => !isRule(line)).join("\n");
  if (body.trim() !== "")
    source.specs.push({ kind: "ignore", name: "ignore", data: {}, body, assets: [], from: [path] });
  return source;
}

export const rulesync: Peer = {
  id: "rulesync",
  isIn: (tree) => tree.has(CONFIG) || tree.paths.some((path) => path.startsWith(".rulesync/")),
  read,
};
