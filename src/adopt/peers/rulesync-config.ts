/** rulesync's config, and its names for the tools. */
import { TARGET_IDS } from "../../../capabilities/index.ts";
import type { Tree } from "../../read/tree.ts";
import type { Fields, Value } from "../../syntax/data.ts";
import { isFields, lookUp, unique } from "../../syntax/data.ts";
import { parseJson } from "../../syntax/json.ts";
import { attempt } from "./pages.ts";
import type { PeerSource } from "./peer.ts";
import { dropOthers, textsOf } from "./peer.ts";

export const CONFIG = "rulesync.jsonc";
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
/** They say how a run behaves, and nothing about what the tools get. */
const STEERING = ["$schema", "delete", "verbose", "silent", "dryRun", "check"];

export function idOf(word: string): string | undefined {
  const id = lookUp(OTHER_IDS, word) ?? word;
  return TARGET_IDS.includes(id) ? id : undefined;
}

/** Sets the source's targets, and gives its folders, a later one overriding an earlier. */
export function readConfig(source: PeerSource, tree: Tree): string[] {
  const config = attempt(source, tree, CONFIG, parseJson)?.data ?? {};
  const words = isFields(config.targets) ? Object.keys(config.targets) : textsOf(config.targets);
  source.targets = unique(
    words.flatMap((word) => (word === "*" ? ["claude", "codex", "cursor", "copilot"] : (idOf(word) ?? []))),
  );
  for (const word of words.filter((name) => name !== "*" && !idOf(name))) {
    source.dropped.push({ path: CONFIG, key: `targets: ${word}`, reason: "there is no such target in agf" });
  }
  if (isFields(config.targets) || (config.features && !textsOf(config.features).includes("*"))) {
    source.dropped.push({ path: CONFIG, key: "features", reason: "agf compiles every kind that the source has" });
  }
  const isRoot = (key: string): boolean => textsOf(config[key]).join() === ".";
  const idle = ["baseDirs", "outputRoots"].filter(isRoot);
  dropOthers(source, CONFIG, config, ["targets", "features", "inputRoots", "inputRoot", ...STEERING, ...idle]);
  if (tree.has("rulesync.local.jsonc")) source.dropped.push({ path: "rulesync.local.jsonc", reason: "it is personal" });
  const given = config.inputRoots ? textsOf(config.inputRoots) : [`${textsOf(config.inputRoot)[0] ?? "."}/.rulesync`];
  const folders = given.map((folder) => folder.replace(/^(?:\.\/)+|\/+$/g, ""));
  for (const path of folders.filter((folder) => folder.endsWith(".local")))
    source.dropped.push({ path, reason: "it is personal" });
  return folders.filter((folder) => !folder.endsWith(".local"));
}

/** The keys that limit a spec as an item's `targets` does. A list of all the project's tools is no limit. */
export function audienceOf({ targets }: PeerSource, value: Value | undefined): Fields {
  const words = textsOf(value ?? "*");
  const ids = unique(words.flatMap((word) => idOf(word) ?? []));
  if (words.includes("*") || (ids.length > 0 && targets.length > 0 && targets.every((id) => ids.includes(id))))
    return {};
  return ids.length > 0 ? { targets: ids } : { disabled: true };
}

/** The blocks that are named after tools, by agf's ids. */
export function toolBlocks(data: Fields): Map<string, Fields> {
  const blocks = new Map<string, Fields>();
  for (const [word, block] of Object.entries(data)) {
    const id = word === "agentsmd" ? undefined : idOf(word);
    if (id && isFields(block)) blocks.set(id, { ...block, ...blocks.get(id) });
  }
  return blocks;
}
