/** Reads ruler's source in `.ruler/`: plain Markdown rules, skills, subagents and MCP servers. */
import { posix } from "node:path";
import { DEFAULT_TARGETS } from "../../capabilities/ids.ts";
import { REGISTRY } from "../../capabilities/index.ts";
import { isInNestedProject } from "../read/project.ts";
import type { Tree } from "../read/tree.ts";
import { type Fields, unique, withoutUndefined } from "../syntax/data.ts";
import { plainDocument } from "../syntax/frontmatter.ts";
import { parseJson } from "../syntax/json.ts";
import { parseToml } from "../syntax/toml.ts";
import {
  addServers,
  drop,
  dropOthers,
  emptySource,
  type ForeignCompiler,
  type ForeignSource,
  fieldsOf,
  pagesUnder,
  readFile,
  skillsUnder,
  textsOf,
} from "./foreign-source.ts";

const CONFIG = ".ruler/ruler.toml";
const OTHER_IDS: Record<string, string> = { agentsmd: "codex", "gemini-cli": "gemini" };

/** ruler takes an id, or any part of a tool's name. */
function idOf(word: string): string | undefined {
  const typed = word.toLowerCase();
  const exact = REGISTRY.find(({ id }) => id === typed || id === OTHER_IDS[typed]);
  return (exact ?? REGISTRY.find(({ name }) => name.toLowerCase().includes(typed)))?.id;
}

function readConfig(source: ForeignSource, config: Fields): Map<string, Fields> {
  dropOthers(source, CONFIG, config, [
    "default_agents",
    "nested",
    "agents",
    "subagents",
    "mcp",
    "mcp_servers",
    "skills",
  ]);
  for (const key of ["mcp", "skills", "subagents"])
    dropOthers(source, CONFIG, fieldsOf(config[key]), ["enabled"], `${key}.`);
  const named = config.default_agents ? textsOf(config.default_agents) : DEFAULT_TARGETS;
  for (const word of named.filter((name) => !idOf(name))) {
    drop(source, "unknown-target", CONFIG, `default_agents: ${word}`);
  }
  const targets = new Set(named.flatMap((word) => idOf(word) ?? []));
  const servers = new Map<string, Fields>();
  for (const [word, value] of Object.entries(fieldsOf(config.agents))) {
    const [id, agent] = [idOf(word), fieldsOf(value)];
    if (word === "enabled") continue;
    if (!id || typeof value !== "object") {
      if (agent.enabled !== false) dropOthers(source, CONFIG, { [word]: value }, [], "agents.");
      continue;
    }
    if (agent.enabled === true) targets.add(id);
    if (agent.enabled === false) targets.delete(id);
    servers.set(id, fieldsOf(agent.mcp_servers));
    dropOthers(source, CONFIG, agent, ["enabled", "mcp_servers"], `agents.${word}.`);
  }
  source.targets = [...targets];
  return servers;
}

function readRules(source: ForeignSource, tree: Tree, folder: string): void {
  const scope = folder === ".ruler" ? undefined : posix.dirname(folder);
  const pages = pagesUnder(source, tree, folder, plainDocument, /^(?:skills|agents)\//);
  const main = pages.find(({ name }) => name === "AGENTS") ?? pages.find(({ name }) => name === "instructions");
  for (const page of pages) {
    const inFolder = page === main ? (scope ?? "") : page.name;
    const kind = page === main && !scope ? "instructions" : "rule";
    const taken = source.specs.some((spec) => spec.kind === "rule" && spec.name === inFolder);
    const name = kind === "rule" ? `${taken ? `${scope}/` : ""}${inFolder}`.replaceAll("/", "-") : kind;
    source.specs.push({ kind, name, data: { scope }, body: page.document.body, assets: [], from: [page.path] });
  }
}

function read(tree: Tree): ForeignSource {
  const source = emptySource("ruler");
  const config = readFile(source, tree, CONFIG, parseToml)?.data ?? {};
  const servers = readConfig(source, config);
  const folders = unique(tree.paths.flatMap((path) => /^(?:[^.][^/]*\/)*\.ruler(?=\/)/.exec(path)?.[0] ?? [])).filter(
    (folder) => !isInNestedProject(tree.root, posix.dirname(folder)),
  );
  for (const folder of folders) {
    if (folder !== ".ruler" && config.nested !== true) {
      drop(source, "nested-folder", folder);
      continue;
    }
    source.places.push(`${folder}/`);
    readRules(source, tree, folder);
    const [scope, inner] = folder === ".ruler" ? [] : [posix.dirname(folder), `${folder}/ruler.toml`];
    if (inner && tree.has(inner)) drop(source, "nested-config", inner);
    for (const { path, name, document, assets } of skillsUnder(source, tree, `${folder}/skills`)) {
      const data = { ...document.data, disabled: fieldsOf(config.skills).enabled === false || undefined };
      source.specs.push({
        kind: "skill",
        name,
        scope,
        data,
        body: document.body,
        assets,
        model: document,
        from: [path],
      });
    }
  }
  for (const { path, name, document } of pagesUnder(source, tree, ".ruler/agents")) {
    const { description, tools, model, readonly, is_background: background } = document.data;
    dropOthers(source, path, document.data, ["name", "description", "tools", "model", "readonly", "is_background"]);
    const data = withoutUndefined({ description, tools, model, readonly, background });
    source.specs.push({
      kind: "agent",
      name: posix.basename(name),
      data,
      body: document.body,
      assets: [],
      model: document,
      from: [path],
    });
  }
  const legacy = fieldsOf(readFile(source, tree, ".ruler/mcp.json", parseJson)?.data.mcpServers);
  const audience = { disabled: fieldsOf(config.mcp).enabled === false || undefined };
  addServers(source, CONFIG, { ...legacy, ...fieldsOf(config.mcp_servers) }, servers, () => audience);
  return source;
}

export const ruler: ForeignCompiler = {
  id: "ruler",
  isIn: ({ paths }) => paths.some((path) => path.startsWith(".ruler/")),
  read,
};
