/** Says from its path alone what a file is to the tools. The locations come from the data of each target. */

import { posix } from "node:path";
import { OTHER_SOURCE_FOLDERS } from "../compat/generated-text.ts";
import { rulesFileOf } from "../emit/guards/rules-hook.ts";
import type {
  AgentLayout,
  CommandLayout,
  McpLayout,
  RuleLayout,
  SettingsLayout,
  SkillLayout,
  Target,
} from "../emit/target.ts";
import { SHARED_SKILLS } from "../emit/text.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { asList, groupBy, unique } from "../syntax/data.ts";
import { compareText } from "../syntax/text.ts";
import { stepsTo, type Tree } from "./tree.ts";

/** A file or folder in which a tool keeps one kind of item. */
export type NativeLocation = {
  /** The file or folder, from the project root. */
  at: string;
  /** An older or second location, which no emitter writes. */
  legacy?: boolean;
  /** One person's file, which is not shared. */
  personal?: boolean;
} & (
  | { kind: "instructions"; layout?: undefined }
  | { kind: "rule"; layout: RuleLayout }
  | { kind: "skill"; layout: SkillLayout }
  | { kind: "command"; layout: CommandLayout }
  | { kind: "agent"; layout: AgentLayout }
  | { kind: "mcp"; layout: McpLayout }
  | { kind: "settings"; layout: SettingsLayout }
  /** `hook` includes files of permission rules. */
  | {
      kind: "hook" | "ignore";
      layout: Pick<GuardFile, "format"> & ({ file: string } | { folder: string; suffix: string });
    }
);

function instructionLocations({ instructions }: Target): NativeLocation[] {
  // A second instruction file that the tool loads only through an import is not a location.
  const retreat = instructions?.retreat?.imported ? undefined : instructions?.retreat?.file;
  return [instructions?.file, retreat].flatMap((at): NativeLocation[] => (at ? [{ kind: "instructions", at }] : []));
}

function skillLocations({ skills, capabilities }: Target): NativeLocation[] {
  if (!skills) return [];
  const shared = capabilities.kinds.skill?.reads?.filter(({ path, partly }) => path === SHARED_SKILLS && !partly) ?? [];
  return unique([skills.folder, ...shared.map(({ path }) => path)]).map((at) => ({
    kind: "skill",
    at,
    layout: skills,
  }));
}

function legacyLocations({ legacy = [], agents }: Target): NativeLocation[] {
  return legacy.map((old): NativeLocation => {
    if (old.kind === "instructions") return { kind: old.kind, at: old.file, legacy: true, personal: old.personal };
    if (old.kind === "mcp") return { kind: old.kind, at: old.file, legacy: true, layout: old };
    const layout = old.kind === "agent" ? { ...agents, ...old } : old;
    return { kind: old.kind, at: old.folder, legacy: true, layout } as NativeLocation;
  });
}

export interface GuardFile {
  /** One that ends in `/` is a folder, whose files with `extension` count at any depth. */
  path: string;
  extension?: string;
  format: "json" | "toml" | "text";
}

export function guardFiles({ id, hooks, permissions, ignore }: Target): GuardFile[] {
  const { lists, keys, policy } = permissions ?? {};
  const others = asList(hooks?.otherFiles);
  const own = others.some((path) => hooks?.file.startsWith(path)) ? undefined : hooks?.file;
  const data = [own, ...others, lists?.file, keys?.file, hooks?.adapter && rulesFileOf(id)];
  return [
    ...unique(data.filter((path) => path !== undefined)).map((path): GuardFile => {
      return path.endsWith("/")
        ? { path, extension: ".json", format: "json" }
        : { path, format: path.endsWith(".toml") ? "toml" : "json" };
    }),
    ...asList(policy).map(({ file, format }) => ({
      path: `${posix.dirname(file)}/`,
      extension: posix.extname(file),
      format,
    })),
    ...asList(ignore).map(({ file }): GuardFile => ({ path: file, format: "text" })),
  ];
}

/** Whether a file may hold hooks. Other files of the kind `hook` hold only permission rules. */
export function mayHoldHooks({ at, targets: [{ hooks }] }: NativeFile): boolean {
  const teamFile = at.replace(".local.", ".");
  return [hooks?.file, ...asList(hooks?.otherFiles)].some((path) => path === teamFile || path === `${at}/`);
}

function guardLocations(target: Target): NativeLocation[] {
  return guardFiles(target).map(({ path, extension, format }): NativeLocation => {
    const at = path.replace(/\/$/, "");
    const layout = extension === undefined ? { format, file: at } : { format, folder: at, suffix: extension };
    return { kind: at === target.ignore?.file ? "ignore" : "hook", at, layout, personal: at.includes(".local.") };
  });
}

const cachedLocations = new WeakMap<Target, readonly NativeLocation[]>();

export function locationsOf(target: Target): readonly NativeLocation[] {
  const locations = cachedLocations.get(target) ?? listLocations(target);
  cachedLocations.set(target, locations);
  return locations;
}

function listLocations(target: Target): NativeLocation[] {
  const { rules, commands, agents, mcp, settings } = target;
  const locations = [...instructionLocations(target), ...skillLocations(target)];
  if (rules) locations.push({ kind: "rule", at: rules.folder, layout: rules });
  if (commands) locations.push({ kind: "command", at: commands.folder, layout: commands });
  if (agents) locations.push({ kind: "agent", at: agents.folder, layout: agents });
  if (mcp) locations.push({ kind: "mcp", at: mcp.file, layout: mcp });
  if (settings) {
    const local = settings.file.replace(/settings\.json$/, "settings.local.json");
    locations.push({ kind: "settings", at: settings.file, layout: settings });
    if (local !== settings.file) locations.push({ kind: "settings", at: local, layout: settings, personal: true });
  }
  return [...locations, ...legacyLocations(target), ...guardLocations(target)];
}

export type NativeFile = NativeLocation & {
  path: string;
  /** The tools whose own location this is. `layout` is the first one's. */
  targets: [Target, ...Target[]];
  /** The project folder that it belongs to; empty at the root. */
  scope: string;
  /** Its path below the location, without the extension: `git/commit`. For a skill, that of its folder. */
  name: string;
  /** Why its tool does not load it, and where it would. */
  misplaced?: { reason: string; expected?: string };
  /** The right spelling of a name that loads only where letter case does not count, as on macOS and Windows. */
  miscased?: string;
  /** It is in a folder of documentation, examples or test data, so it is probably not meant for a tool. */
  example?: boolean;
  /** Git ignores it and does not track it. Only links, and files at fixed locations of the root, are found so. */
  ignored?: boolean;
};

type PathMatch = Pick<NativeFile, "scope" | "name" | "misplaced" | "miscased">;

export const SKILL_FILE = "SKILL.md";
const EXAMPLES = /(?:^|\/)_{0,2}(?:docs?|examples?|samples?|templates?|fixtures?|testdata|snapshots)_{0,2}(?:\/|$)/i;
const IN_DOT_FOLDER = /(?:^|\/)\./;

/** In a monorepo, `apps/docs` is a package like any other. */
function isExample(scope: string): boolean {
  return EXAMPLES.test(scope.replace(/^(?:apps|packages|services|libs|crates)\/[^/]+/, ""));
}

/** Whether a file is in the source folder of agf or of another compiler. */
export function isInSourceFolder(path: string): boolean {
  return [SOURCE_FOLDER, ...OTHER_SOURCE_FOLDERS].some((folder) => `/${path}`.includes(`/${folder}/`));
}

function atFile(
  path: string,
  location: NativeLocation,
  target: Target,
  targets: readonly Target[],
): PathMatch | undefined {
  const name = posix.basename(location.at);
  if (path === location.at) return { scope: "", name };
  if (location.kind === "instructions" && path.toLowerCase() === location.at.toLowerCase())
    return { scope: "", name, miscased: location.at };
  if (!path.endsWith(`/${location.at}`)) return undefined;
  const scope = path.slice(0, -location.at.length - 1);
  const tool = target.capabilities.name;
  if (IN_DOT_FOLDER.test(scope)) {
    const folder = posix.basename(scope);
    // A folder such as `.github` holds files of the project too, which an instruction file may describe.
    const isProjectFolder = targets.some(({ home, capabilities }) => home === folder && capabilities.sharesFolder);
    const isStray = location.kind === "instructions" && folder.startsWith(".") && !isProjectFolder;
    const reason = `${name} is loaded from the folder that it describes, not from ${folder}/`;
    return isStray ? { scope, name, misplaced: { reason, expected: location.at } } : undefined;
  }
  const nested = target.capabilities.kinds.instructions?.nested ?? [];
  const nests = location.kind !== "instructions" || location.personal || (!location.legacy && nested.length > 0);
  return { scope, name, misplaced: nests ? undefined : { reason: `${tool} reads ${name} only at the root` } };
}

function inSkills(inner: string, folder: string): Omit<PathMatch, "scope"> | undefined {
  const [name, file] = [posix.dirname(inner), posix.basename(inner)];
  if (name === ".") {
    if (!file.endsWith(".md") || /^(?:readme|[A-Z_-]+)\.md$/.test(file.replace(SKILL_FILE, "s.md"))) return undefined;
    const expected = `${folder}/${file.slice(0, -3)}/${SKILL_FILE}`;
    return { name: file.slice(0, -3), misplaced: { reason: `a skill is a folder with a ${SKILL_FILE}`, expected } };
  }
  if (file.toLowerCase() !== SKILL_FILE.toLowerCase() || IN_DOT_FOLDER.test(name)) return undefined;
  return { name, miscased: file === SKILL_FILE ? undefined : `${folder}/${name}/${SKILL_FILE}` };
}

function inFolder(path: string, location: NativeLocation, target: Target): PathMatch | undefined {
  const start = `/${path}`.indexOf(`/${location.at}/`);
  const scope = path.slice(0, Math.max(start - 1, 0));
  if (start < 0 || IN_DOT_FOLDER.test(scope)) return undefined;
  const [folder, inner] = [path.slice(0, start + location.at.length), path.slice(start + location.at.length + 1)];
  if (location.layout && "suffix" in location.layout) {
    return inner.endsWith(location.layout.suffix) ? { scope, name: inner } : undefined;
  }
  if (!location.layout || !("extension" in location.layout)) {
    const skill = inSkills(inner, folder);
    return skill && { scope, ...skill };
  }
  const { extension } = location.layout;
  if (/(?:^|\/)readme\.md$/i.test(inner) && location.kind !== "rule") return undefined;
  if (inner.endsWith(extension)) return { scope, name: inner.slice(0, -extension.length) };
  if (!/\.(?:mdc?|toml|markdown)$/i.test(inner) || /(?:^|\/)readme\.md$/i.test(inner)) return undefined;
  const name = inner.replace(/(?:\.(?:instruction|prompt|agent|chatmode)s?)?\.\w+$/i, "");
  const reason = `${target.capabilities.name} loads only ${extension} files from ${location.at}/`;
  return { scope, name, misplaced: { reason, expected: `${folder}/${name}${extension}` } };
}

/** A function from a path to its roles: none for most, and two for a file that holds both settings and servers. */
export function classifier(targets: readonly Target[]): (path: string) => NativeFile[] {
  const locations = targets.flatMap((target) =>
    locationsOf(target).map((location) => ({ target, location, at: location.at.toLowerCase() })),
  );
  const byFirstStep = groupBy(locations, ({ at }) => at.split("/")[0]);
  return (path) => {
    const lower = path.toLowerCase();
    const near: typeof locations = [];
    for (const step of new Set(lower.split("/")))
      for (const entry of byFirstStep.get(step) ?? []) if (lower.includes(entry.at)) near.push(entry);
    if (near.length === 0 || isInSourceFolder(path)) return [];
    const matches = near.flatMap(({ target, location }): NativeFile[] => {
      const isFolder = location.layout && "folder" in location.layout;
      const found = isFolder ? inFolder(path, location, target) : atFile(path, location, target, targets);
      if (!found) return [];
      // Spreading objects of so many shapes is several times slower.
      const own = { path, targets: [target] as [Target], example: isExample(found.scope) };
      return [Object.assign({}, location, found, own)];
    });
    if (matches.length <= 1) return matches;
    // One location may be inside another: some tools keep their commands in their rule folder.
    const inner = matches.filter(
      ({ at, kind }) =>
        kind !== "rule" ||
        !near.some(({ location }) => location.at.startsWith(`${at}/`) && path.includes(`${location.at}/`)),
    );
    const loaded = inner.filter(({ misplaced }) => !misplaced);
    return [...groupBy(loaded.length > 0 ? loaded : inner, ({ kind }) => kind).values()].map((same) => {
      const [first] = same.sort((a, b) => b.at.length - a.at.length) as [NativeFile];
      const owners = unique(same.filter(({ at }) => at === first.at).flatMap(({ targets }) => targets));
      return Object.assign(first, { targets: owners });
    });
  };
}

/** Every native file of a tree, by path. A file inside a skill's folder belongs to that skill, whatever its name. */
export function findNativeFiles(tree: Tree, targets: readonly Target[]): NativeFile[] {
  const classify = classifier(targets);
  const listed = tree.paths.flatMap(classify).filter(({ path }) => tree.links.has(path) || tree.has(path));
  const known = new Set(listed.map(({ path }) => path.toLowerCase()));
  const ignored = unique(targets.flatMap(locationsOf).map(({ at }) => at))
    .filter((path) => !known.has(path.toLowerCase()) && tree.has(path))
    .flatMap(classify)
    .map((file) => ({ ...file, ignored: true }));
  const skills = new Set(listed.filter((file) => file.kind === "skill" && !file.misplaced).map(folderOf));
  const isInSkill = ({ kind, path }: NativeFile): boolean =>
    stepsTo(path).some((step, up) => up > Number(kind === "skill") && skills.has(step));
  return [...listed, ...ignored].filter((file) => !isInSkill(file)).sort((a, b) => compareText(a.path, b.path));
}

export function folderOf({ path }: { path: string }): string {
  return posix.dirname(path);
}
