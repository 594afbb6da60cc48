/** Tells from its path alone what a file is to the tools. */
import { posix } from "node:path";
import type { Target } from "../emit/target.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { compareText } from "../syntax/text.ts";
import { type Place, placesOf } from "./places.ts";
import { stepsTo, type Tree } from "./tree.ts";

export type NativeFile = Place & {
  path: string;
  /** The tools whose own place this is. `layout` is the first one's. */
  targets: [Target, ...Target[]];
  /** The project folder that it belongs to; empty at the root. */
  scope: string;
  /** Its path below the place, without the extension: `git/commit`. For a skill, that of its folder. */
  name: string;
  /** Why its tool does not load it, and where it would. */
  misplaced?: { reason: string; expected?: string };
  /** The right spelling of a name that loads only where letter case does not count, as on macOS and Windows. */
  miscased?: string;
  /** It lies among documentation, examples or test data, and is likely one of them. */
  example?: boolean;
  /** Git ignores it and does not track it. Only links, and files at fixed places of the root, are found so. */
  ignored?: boolean;
};

type Found = Pick<NativeFile, "scope" | "name" | "misplaced" | "miscased">;

export const SKILL_FILE = "SKILL.md";
const EXAMPLES = /(?:^|\/)_{0,2}(?:docs?|examples?|samples?|templates?|fixtures?|testdata|snapshots)_{0,2}(?:\/|$)/i;
const NOT_NATIVE = new RegExp(`(?:^|/)(?:\\${SOURCE_FOLDER}|\\.rulesync|\\.ruler)/`);
const IN_DOT_FOLDER = /(?:^|\/)\./;

/** In a monorepo, `apps/docs` is a package like any other. */
function isExample(scope: string): boolean {
  return EXAMPLES.test(scope.replace(/^(?:apps|packages|services|libs|crates)\/[^/]+/, ""));
}

function atFile(path: string, place: Place, target: Target): Found | undefined {
  const name = posix.basename(place.at);
  if (path === place.at) return { scope: "", name };
  if (place.kind === "instructions" && path.toLowerCase() === place.at.toLowerCase())
    return { scope: "", name, miscased: place.at };
  if (!path.endsWith(`/${place.at}`)) return undefined;
  const scope = path.slice(0, -place.at.length - 1);
  const tool = target.capabilities.name;
  if (IN_DOT_FOLDER.test(scope)) {
    const isStray = place.kind === "instructions" && /(?:^|\/)\.[^/]+$/.test(scope) && !/\.github$/.test(scope);
    const reason = `${name} is loaded from the folder that it describes, not from ${posix.basename(scope)}/`;
    return isStray ? { scope, name, misplaced: { reason, expected: place.at } } : undefined;
  }
  const nested = target.capabilities.kinds.instructions?.nested ?? [];
  const nests = place.kind !== "instructions" || place.personal || (!place.legacy && nested.length > 0);
  return { scope, name, misplaced: nests ? undefined : { reason: `${tool} reads ${name} only at the root` } };
}

function inSkills(inner: string, folder: string): Omit<Found, "scope"> | undefined {
  const [name, file] = [posix.dirname(inner), posix.basename(inner)];
  if (name === ".") {
    if (!file.endsWith(".md") || /^(?:readme|[A-Z_-]+)\.md$/.test(file.replace(SKILL_FILE, "s.md"))) return undefined;
    const expected = `${folder}/${file.slice(0, -3)}/${SKILL_FILE}`;
    return { name: file.slice(0, -3), misplaced: { reason: `a skill is a folder with a ${SKILL_FILE}`, expected } };
  }
  if (file.toLowerCase() !== SKILL_FILE.toLowerCase() || IN_DOT_FOLDER.test(name)) return undefined;
  return { name, miscased: file === SKILL_FILE ? undefined : `${folder}/${name}/${SKILL_FILE}` };
}

function inFolder(path: string, place: Place, target: Target): Found | undefined {
  const start = `/${path}`.indexOf(`/${place.at}/`);
  const scope = path.slice(0, Math.max(start - 1, 0));
  if (start < 0 || IN_DOT_FOLDER.test(scope)) return undefined;
  const [folder, inner] = [path.slice(0, start + place.at.length), path.slice(start + place.at.length + 1)];
  if (place.layout && "suffix" in place.layout) {
    return inner.endsWith(place.layout.suffix) ? { scope, name: inner } : undefined;
  }
  if (!place.layout || !("extension" in place.layout)) {
    const skill = inSkills(inner, folder);
    return skill && { scope, ...skill };
  }
  const { extension } = place.layout;
  if (/(?:^|\/)readme\.md$/i.test(inner) && place.kind !== "rule") return undefined;
  if (inner.endsWith(extension)) return { scope, name: inner.slice(0, -extension.length) };
  if (!/\.(?:mdc?|toml|markdown)$/i.test(inner) || /(?:^|\/)readme\.md$/i.test(inner)) return undefined;
  const name = inner.replace(/(?:\.(?:instruction|prompt|agent|chatmode)s?)?\.\w+$/i, "");
  const reason = `${target.capabilities.name} loads only ${extension} files from ${place.at}/`;
  return { scope, name, misplaced: { reason, expected: `${folder}/${name}${extension}` } };
}

/** A function from a path to its roles: none for most, and two for a file that holds both settings and servers. */
export function classifier(targets: readonly Target[]): (path: string) => NativeFile[] {
  const places = targets.flatMap((target) =>
    placesOf(target).map((place) => ({ target, place, at: place.at.toLowerCase() })),
  );
  const byFirstStep = groupBy(places, ({ at }) => at.split("/")[0]);
  return (path) => {
    const lower = path.toLowerCase();
    const near: typeof places = [];
    for (const step of new Set(lower.split("/")))
      for (const entry of byFirstStep.get(step) ?? []) if (lower.includes(entry.at)) near.push(entry);
    if (near.length === 0 || NOT_NATIVE.test(path)) return [];
    const matches = near.flatMap(({ target, place }): NativeFile[] => {
      const found = (place.layout && "folder" in place.layout ? inFolder : atFile)(path, place, target);
      if (!found) return [];
      // Spreading objects of so many shapes is several times slower.
      const own = { path, targets: [target] as [Target], example: isExample(found.scope) };
      return [Object.assign({}, place, found, own)];
    });
    if (matches.length <= 1) return matches;
    // One place may lie inside another, as a tool's commands in its rule folder.
    const inner = matches.filter(
      ({ at, kind }) =>
        kind !== "rule" || !near.some(({ place }) => place.at.startsWith(`${at}/`) && path.includes(`${place.at}/`)),
    );
    const loaded = inner.filter(({ misplaced }) => !misplaced);
    return [...groupBy(loaded.length > 0 ? loaded : inner, ({ kind }) => kind).values()].map((same) => {
      const [first] = same.sort((a, b) => b.at.length - a.at.length) as [NativeFile];
      const owners = unique(same.filter(({ at }) => at === first.at).flatMap(({ targets }) => targets));
      return Object.assign(first, { targets: owners });
    });
  };
}

/** Every native file of a tree, by path. What lies inside a skill's folder is that skill's, whatever its name. */
export function findNativeFiles(tree: Tree, targets: readonly Target[]): NativeFile[] {
  const classify = classifier(targets);
  const listed = tree.paths.flatMap(classify).filter(({ path }) => tree.links.has(path) || tree.has(path));
  const known = new Set(listed.map(({ path }) => path.toLowerCase()));
  const ignored = unique(targets.flatMap(placesOf).map(({ at }) => at))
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
