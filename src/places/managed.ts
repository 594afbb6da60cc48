/** Recognises the files that another program has installed, and that agf therefore never changes. */
import { collect } from "../ir/diagnostic.ts";
import { stepsTo, type Tree, textOf } from "../read/tree.ts";

/** The lock files of programs that install agent files, and that check those files against a hash. */
const LOCK_FILES = ["skills-lock.json", "apm.lock.yaml"];

/** Returns a function that gives the lock file which names a path, a folder above it, or the skill that it is in. */
export function lockFinder(tree: Tree): (path: string) => string | undefined {
  const locks = LOCK_FILES.map((lock) => {
    const text = (tree.has(lock) && collect([], () => textOf(tree, lock).text)) || "";
    return { lock, words: new Set(text.split(/[\s"',:]+/).map((word) => word.replace(/\/$/, ""))) };
  });
  return (path) => {
    const skill = /(?:^|\/)skills\/([^/]+)\//.exec(path)?.slice(1) ?? [];
    const names = [...stepsTo(path).filter((step) => step === path || step.includes("/")), ...skill];
    return locks.find(({ words }) => names.some((name) => words.has(name)))?.lock;
  };
}
