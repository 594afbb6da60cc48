/** The keys of `agnostic-ai.yaml`. */
import { UNIMPLEMENTED_KEYS } from "../compat/agnostic-ai-names.ts";
import {
  anything,
  type FieldsOf,
  type FieldTable,
  flag,
  list,
  listOf,
  listOfLists,
  mapOf,
  mapping,
  mappingList,
  oneOf,
  section,
  size,
  text,
  textMap,
  textOrList,
  textOrMap,
  wordList,
} from "./field-types.ts";
import { SOURCE_FOLDER, SPEC_FOLDERS } from "./kinds.ts";

type Folder = (typeof SPEC_FOLDERS)[number];
const sources = Object.fromEntries(SPEC_FOLDERS.map((folder) => [folder, textOrList]));

/** A key that agnostic-ai documents and agf does not act on. Setting it gives one AGF203 warning. */
export const notImplemented = Object.create(anything) as typeof anything;

function unimplemented(keys: string): FieldTable {
  return Object.fromEntries(keys.split(" ").map((key) => [key, notImplemented]));
}

const output = section({
  ...unimplemented(UNIMPLEMENTED_KEYS.outputs),
  "rules-file": text,
  "provenance-header": flag,
  /** The tool's other clients that agf plans for, such as `vscode`. Default: all. */
  surfaces: wordList,
  settings: mapping,
  config: mapping,
  "exec-policies": mappingList,
  "exec-policies-file": text,
  "exec-policies-from-permissions": flag,
});

/** A tool's own file or folder that is a source. A tool's usual location, such as `AGENTS.md`, counts at any depth. */
const place = section({
  path: text,
  /** The only tools that agf gives it to. The tools that load it by themselves go on loading it. */
  targets: wordList,
  /** The names of the items that this entry is about. Default: all in the place. */
  items: list,
});

/** What a manifest says about a plugin, and what goes into the plugin. */
const PLUGIN_FIELDS = {
  name: text,
  version: text,
  description: text,
  /** A name, or a mapping with `name`, `email` and `url`. */
  author: textOrMap,
  homepage: text,
  repository: text,
  license: text,
  keywords: list,
  /** Default: claude, codex, cursor, gemini and copilot. */
  targets: wordList,
  /** Globs of the source files whose specs go in. Default: all. */
  include: list,
  /** The installed packs whose specs go in. */
  packs: list,
} as const;

const plugin = section({
  ...PLUGIN_FIELDS,
  /** The folder to build into. */
  out: text,
  /** Set where the project itself is a hand-written plugin or marketplace, which is then the source. */
  "in-place": flag,
  /** For several plugins. The keys above then describe the marketplace, and are each plugin's defaults. */
  plugins: listOf(section(PLUGIN_FIELDS)),
});

/** The format of a config with `places`, and of its manifest. A release that knows no places refuses it. */
export const PLACES_VERSION = 2;

export const CONFIG_FIELDS = {
  ...unimplemented(UNIMPLEMENTED_KEYS.top),
  version: size,
  /** A constraint on agnostic-ai's own release, so it says nothing about agf. */
  requires: text,
  targets: wordList,
  sources: section(sources as Record<Folder, typeof textOrList>),
  places: listOf(place, "path"),
  "share-hooks": flag,
  "share-literals": list,
  twins: listOfLists,
  links: flag,
  plugin,
  outputs: mapOf(output),
  "on-unsupported": oneOf("warn", "error", "silent"),
  models: mapping,
  gitignore: section({
    enabled: flag,
    path: text,
    allow: list,
    commit: list,
    "worktree-include": flag,
    "ignore-worktree-include": flag,
  }),
  sync: section({
    ...unimplemented(UNIMPLEMENTED_KEYS.sync),
    "collision-policy": oneOf("prompt", "fail", "prefer-spec"),
    "resolve-imports": oneOf("inline", "passthrough", "strip"),
    unmanaged: list,
  }),
  lint: section({
    pedantic: flag,
    "instructions-words": size,
    "description-chars": size,
    "codex-chain-bytes": size,
    /** Rule code or name to `error`, `warning`, `info` or `off`. */
    rules: textMap,
    /** Globs of files that lint leaves out. */
    ignore: list,
  }),
  verify: section({ command: list }),
  doctor: section({ "check-references": section({ ignore: list }) }),
  coverage: section({
    "fail-on-notes": flag,
    accept: listOf(section({ target: wordList, kind: text, field: text, via: text, surface: text, reason: text })),
  }),
} as const;

export type Config = FieldsOf<typeof CONFIG_FIELDS>;
export type Place = NonNullable<Config["places"]>[number];

/** The folders that hold one kind of spec, as the config spells them. A new spec goes into the first. */
export function kindFolders({ sources }: Config, key: Folder, top = SOURCE_FOLDER): [string, ...string[]] {
  const [first = `${top}/${key}`, ...rest] = [sources?.[key] ?? []].flat();
  return [first, ...rest];
}
