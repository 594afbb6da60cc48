/** Reads the lock files of other programs that install agent files. agf never changes the files that they list. */
import { collect } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { asList, type Fields, isFields, type KeyPath, type Value } from "../syntax/data.ts";
import type { Document } from "../syntax/document.ts";
import { parseJson } from "../syntax/json.ts";
import { parseYaml } from "../syntax/yaml.ts";
import { stepsTo, type Tree, textOf } from "./tree.ts";

export const SKILLS_LOCK = "skills-lock.json";
export const APM_LOCK = "apm.lock.yaml";
export const MANAGER_LOCKS = [SKILLS_LOCK, APM_LOCK];

/** One thing that another program has installed. */
export interface LockEntry {
  at: KeyPath;
  fields: Fields;
  /** `skills-lock.json` names a skill, which may lie in any tool's folder. */
  skill?: string;
  /** `apm.lock.yaml` names files and folders. */
  paths: string[];
}

function pathsIn(value: Value | undefined): string[] {
  return asList(value ?? undefined).map((path) => String(path).replaceAll("\\", "/").replace(/\/$/, ""));
}

/** Refuses a lock that does not parse. */
export function readManagerLock(tree: Tree, lock: string): { document: Document; entries: LockEntry[] } {
  const document = lock === SKILLS_LOCK ? parseJson(textOf(tree, lock)) : parseYaml(textOf(tree, lock));
  const { skills, dependencies } = document.data;
  const entries =
    lock === SKILLS_LOCK
      ? Object.entries(isFields(skills) ? skills : {}).flatMap(([skill, fields]): LockEntry[] =>
          isFields(fields) ? [{ at: ["skills", skill], fields, skill, paths: [] }] : [],
        )
      : asList(dependencies).flatMap((fields, index): LockEntry[] =>
          isFields(fields) ? [{ at: ["dependencies", index], fields, paths: pathsIn(fields.deployed_files) }] : [],
        );
  return { document, entries };
}

/** The folder that `skills` makes for a name. */
export function skillFolderName(skill: string): string {
  return skill
    .toLowerCase()
    .replace(/[^a-z\d._]+/g, "-")
    .replace(/^[.-]+|[.-]+$/g, "");
}

/** The skills and paths that a lock lists. A broken lock, as in the middle of a merge, may list any word in it. */
function namesIn(tree: Tree, lock: string): Set<string> {
  const read = collect([], () => readManagerLock(tree, lock));
  if (!read) return new Set(pathsIn(collect([], () => textOf(tree, lock).text.split(/[\s"',:]+/))));
  const listed = read.entries.flatMap(({ skill, paths }) => (skill ? [skill, skillFolderName(skill)] : paths));
  return new Set([...listed, ...pathsIn(read.document.data.local_deployed_files)]);
}

/** Returns a function that gives the lock file which names a path, a folder above it, or the skill that it is in. */
export function lockFinder(tree: Tree): (path: string) => string | undefined {
  const locks = MANAGER_LOCKS.filter((lock) => tree.has(lock)).map((lock) => ({ lock, listed: namesIn(tree, lock) }));
  return (path) => {
    if (locks.length === 0 || path.startsWith(`${SOURCE_FOLDER}/`)) return undefined;
    const skill = /^(?:[^/]+\/){0,2}skills\/([^/]+)\//.exec(path)?.slice(1) ?? [];
    const names = [...stepsTo(path).filter((step) => step === path || step.includes("/")), ...skill];
    return locks.find(({ listed }) => names.some((name) => listed.has(name)))?.lock;
  };
}
