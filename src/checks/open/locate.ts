/** Finds the files that lint checks, with their kinds and the tools that read them. */

import { posix } from "node:path";
import { DIALECT_TARGET } from "../../../capabilities/dialect.ts";
import type { SchemaKind } from "../../../capabilities/schema-types.ts";
import { fileSchema, toolSchema } from "../../../capabilities/schemas.ts";
import { TARGETS } from "../../../targets/index.ts";
import type { Target } from "../../emit/target.ts";
import { SOURCE_FOLDER } from "../../ir/kinds.ts";
import { classifier, mayHoldHooks, type NativeFile } from "../../read/classify.ts";
import { alsoRunsHooksOf, replacementOf, whyRead } from "../../read/discovery.ts";
import type { NativeProject } from "../../read/project.ts";
import { isVendored, pathsUnder, type Tree, walkFiles } from "../../read/tree.ts";
import { groupBy, unique } from "../../syntax/data.ts";
import { isMarkdownPath } from "../../syntax/file-names.ts";
import { globMatcher } from "../../syntax/globs.ts";
import type { LocatedFile, Reader } from "../project.ts";
import { foldersUp, readIfText } from "../queries/paths.ts";
import { declaredRoles, hookDialect, listedPlugins, looseRoles, type Role } from "./loose.ts";

/** The tool whose formats the source uses. */
export const DIALECT_TOOL = TARGETS.find(({ id }) => id === DIALECT_TARGET) as Target;

export interface Search {
  tree: Tree;
  /** All native files, since one file can decide whether a tool reads another. */
  project: NativeProject;
  /** The tools that the project uses. */
  tools: Target[];
  /** The files and folders that the user named. */
  named: readonly string[];
}

export interface Candidate extends LocatedFile {
  /** Set for a path that other programs use too: the file counts only if it has one of these keys. */
  needsKey?: string[];
  format?: "json" | "toml" | "yaml" | "text";
}

/** Whether a tool reads a native file when it is started at the root or in the file's package. */
function reads({ project }: Search, target: Target, file: NativeFile): boolean {
  if (file.targets.includes(target) || alsoRunsHooksOf(target, file)) return true;
  return whyRead(project, target, file) !== undefined && replacementOf(project, target, file) === undefined;
}

function located(
  search: Search,
  file: Omit<LocatedFile, "readers" | "tool" | "schema"> & { kind: SchemaKind },
): LocatedFile {
  const { tools } = search;
  const { kind, owners, place, native } = file;
  const tool = owners.find((owner) => tools.includes(owner)) ?? owners[0] ?? DIALECT_TOOL;
  const inRole = native && (kind === native.kind ? native : ({ ...native, kind } as NativeFile));
  // A skill in no tool's folder can be installed into any tool.
  const isReader = (target: Target): boolean =>
    inRole
      ? reads(search, target, inRole)
      : target === tool || (owners.length === 0 && kind === "skill" && target.skills !== undefined);
  const readers = TARGETS.filter(isReader).map(
    (target): Reader => ({
      target,
      schema: fileSchema(target.id, kind, place),
      inUse:
        owners.length === 0
          ? target === tool
          : tools.includes(target) || (target === tool && (owners.length === 1 || kind !== "skill")),
    }),
  );
  return { ...file, tool, schema: fileSchema(tool.id, kind, place), readers };
}

function fromNative(search: Search, native: NativeFile): Candidate[] {
  const { kind, path, name, scope, targets: owners, at: place, layout } = native;
  if (kind === "ignore" || native.misplaced) return [];
  const file = {
    kind,
    path,
    name: kind === "skill" ? posix.basename(name) : name,
    scope,
    owners,
    place,
    layout,
    native,
  };
  const [{ hooks, settings, capabilities }] = owners;
  // The hooks in a settings file are added below, for the team's file and for the personal one.
  if (kind === "hook") return mayHoldHooks(native) && place !== settings?.file ? [located(search, file)] : [];
  if (kind !== "settings" || !mayHoldHooks(native)) return [located(search, file)];
  const needsKey = [...(hooks?.at.slice(0, 1) ?? []), ...Object.keys(capabilities.kinds.hook?.events ?? {})];
  return [{ ...located(search, { ...file, kind: "hook" }), needsKey }, located(search, file)];
}

/** The files that only lint looks at, such as plugin manifests. */
const EXTRA_FILES = TARGETS.flatMap((target) =>
  (toolSchema(target.id).extraFiles ?? []).map((extra) => ({
    ...extra,
    target,
    matches: globMatcher(`**/${extra.path}`),
  })),
);

function fromExtra(search: Search, path: string): Candidate[] {
  // In a dot folder, a file with a common name is for the tool that the folder belongs to.
  const fits = (holds: RegExp): boolean =>
    !posix.basename(posix.dirname(`/${path}`)).startsWith(".") && holds.test(readIfText(search.tree, path)?.text ?? "");
  const named = EXTRA_FILES.filter(({ matches }) => matches(path));
  const extra = named.find(({ holds }) => !holds) ?? named.find(({ holds }) => holds && fits(holds));
  if (!extra) return [];
  const { kind, format, target } = extra;
  const scope = path.slice(0, Math.max(path.lastIndexOf(extra.path.split("*")[0] ?? "") - 1, 0));
  const file = { kind, path, name: posix.basename(path), scope, owners: [target], place: extra.schema ?? extra.path };
  return [{ ...located(search, file), format, plugin: kind === "plugin" ? scope : undefined }];
}

/** A plugin, with the roles that its manifest gives to files. */
interface Plugin {
  tool: Target;
  rolesOf?(path: string): Role[];
}

/** The part of a path before this pattern is one collection, in which names must differ. */
const COLLECTION_ITEM = /(?:^|\/)(?:skills\/.+\/SKILL\.md|[^/]+\/SKILL\.md|agents\/[^/]+\.md)$/;

function fromLoose(search: Search, path: string, plugins: Map<string, Plugin>, named: Set<string>): Candidate[] {
  const { tree, tools } = search;
  const above = foldersUp(posix.dirname(path));
  const [parent = ""] = above;
  const inKindFolder = named.has(parent) && /(?:^|\/)(?:agents|commands)$/.test(parent);
  const [root, asked] = [above.find((folder) => plugins.has(folder)), above.find((folder) => named.has(folder))];
  const [plugin, scope] = [root === undefined ? undefined : plugins.get(root), root ?? asked ?? ""];
  // The parts of another tool's plugin use that tool's formats.
  const dialect = plugin?.tool ?? DIALECT_TOOL;
  const declared = plugin?.rolesOf?.(path) ?? [];
  const roles =
    declared.length > 0
      ? declared
      : looseRoles({
          inner: path.slice(scope.length).replace(/^\//, ""),
          folder: posix.basename(posix.join(tree.root, parent)),
          tool: dialect,
          isNamed: named.has(path) || inKindFolder,
          inPlugin: plugin !== undefined,
          // A folder with no native files is a collection of skills or the like, so these files are not just examples.
          atAnyDepth: Boolean(asked) || (tools.length === 0 && !plugin),
        });
  // A plugin for several tools keeps the hooks of the others in files that its own manifest does not name.
  const isOwnFormat = plugin && (declared.length > 0 || !/^\./.test(posix.relative(`/${scope}`, `/${path}`)));
  return roles.map(({ tool: own, needsKey, ...role }) => {
    const tool = own ?? (role.kind === "hook" && !isOwnFormat ? hookDialect(tree, path, dialect) : dialect);
    const [owners, place] = [tool === DIALECT_TOOL ? [] : [tool], `${role.kind}s`];
    const home = !plugin && COLLECTION_ITEM.test(path) ? path.replace(COLLECTION_ITEM, "") : scope;
    const file = { ...role, path, scope: home, owners, place, plugin: role.kind === "plugin" ? parent : root };
    return { ...located(search, file), needsKey };
  });
}

/** Paths that lead to one file are one file, with the readers of all. */
function mergeLinked({ real }: Tree, candidates: Candidate[]): Candidate[] {
  return [...groupBy(candidates, ({ kind, path }) => `${kind}\n${real(path)}`).values()].map((same) => {
    const main = same.find(({ path }) => real(path) === path) ?? (same[0] as Candidate);
    if (same.length === 1) return main;
    const readers = [
      ...groupBy(
        same.flatMap((each) => each.readers),
        ({ target }) => target,
      ).values(),
    ];
    const owners = unique([main, ...same].flatMap((each) => each.owners));
    const { native } = main;
    return {
      ...main,
      owners,
      native: native && { ...native, targets: owners as NativeFile["targets"] },
      readers: readers.map((all) => all.find(({ inUse }) => inUse) ?? (all[0] as Reader)),
    };
  });
}

/** The named files that the tree does not list, because git ignores them or their folder is skipped by default. */
function unlistedPaths({ tree, named }: Search, listed: Set<string>): string[] {
  const asked = named.flatMap((path) => {
    if (tree.has(path)) return [path];
    const isSkipped = path !== "" && pathsUnder(tree, path).length === 0;
    return isSkipped ? walkFiles(tree.root, `${path}/`, (folder) => isVendored(folder.slice(path.length + 1))) : [];
  });
  return unique(asked).filter((path) => !listed.has(path));
}

/** `natives` are the hand-written ones. */
export function locateFiles(
  search: Search,
  natives: readonly NativeFile[],
  skips: (path: string) => boolean,
): Candidate[] {
  const { tree, named } = search;
  const listed = new Set([...tree.paths, ...natives.map(({ path }) => path)]);
  const unlisted = unlistedPaths(search, listed);
  const classify = classifier(TARGETS);
  const native = [...natives, ...unlisted.flatMap(classify)].flatMap((file) => fromNative(search, file));
  const taken = new Set(native.map(({ path }) => path));
  const rest = [...tree.paths, ...unlisted].filter(
    (path) => !taken.has(path) && !path.includes(`${SOURCE_FOLDER}/`) && !skips(path),
  );
  const extras = rest.flatMap((path) => (/\.(?:json|toml|ya?ml|rules)$/.test(path) ? fromExtra(search, path) : []));
  for (const { path, kind } of extras) if (kind !== "plugin") taken.add(path);
  const manifests = extras.filter(({ kind }) => kind === "plugin").reverse();
  const plugins = new Map<string, Plugin>([
    ...extras.flatMap((file) => listedPlugins(tree, file).map((root) => [root, { tool: file.tool }] as const)),
    ...manifests
      .filter(({ schema }) => schema.plugin?.decidesFormats)
      .map((file) => [file.scope, { tool: file.tool, rolesOf: declaredRoles(tree, file) }] as const),
  ]);
  const roots = new Set(named);
  const generic = rest
    .flatMap((path) =>
      !taken.has(path) && (path.endsWith(".json") || isMarkdownPath(path))
        ? fromLoose(search, path, plugins, roots)
        : [],
    )
    .filter(({ kind, path }) => kind !== "plugin" || !manifests.some((manifest) => manifest.path === path));
  const inPlugins = native.map((file) =>
    file.kind === "mcp" && plugins.has(file.scope) ? { ...file, plugin: file.scope } : file,
  );
  const all = [...inPlugins, ...extras, ...generic].filter(
    ({ path }) => !tree.real(path).startsWith(`${SOURCE_FOLDER}/`),
  );
  return mergeLinked(tree, all);
}
