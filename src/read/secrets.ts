/** Decides which values may be copied out of a file: a secret goes nowhere new. */
import { blobsOf } from "../disk/git.ts";
import type { KeyPath, Value } from "../syntax/data.ts";
import { literalsIn } from "../syntax/secret-values.ts";
import type { Tree } from "./tree.ts";

/** The configuration of tools and of compilers: a data file in the root, or in one of the root's dot-folders. */
const CONFIGURATION = /^(?:\.[^/]+\/(?!.*skills\/).*|[^/]*)(?<!lock)\.(?:jsonc?|toml|ya?ml)$/;

const committedTexts = new WeakMap<Tree, Map<string, string>>();

/** Whether the last commit has this text in the file, or in other configuration. Without an answer from git, it has not. */
function isCommitted(tree: Tree, path: string, text: string): boolean {
  const texts = committedTexts.get(tree) ?? new Map<string, string>();
  const wanted = [tree.real(path), ...(texts.size > 0 ? [] : tree.paths.filter((other) => CONFIGURATION.test(other)))];
  const unread = wanted.filter((other) => !texts.has(other) && !other.includes("\n"));
  const blobs = blobsOf(
    tree.root,
    unread.map((other) => `HEAD:./${other}`),
  );
  for (const [index, other] of unread.entries()) texts.set(other, blobs[index]?.toString() ?? "");
  committedTexts.set(tree, texts);
  const escaped = JSON.stringify(text).slice(1, -1);
  return [...texts.values()].some((committed) => committed.includes(text) || committed.includes(escaped));
}

export interface ValueSource {
  tree: Tree;
  /** The file that the value was read from. */
  path: string;
  /** The keys down to the value. */
  at?: KeyPath;
  /** What the destination holds already. */
  known?: Value;
}

/**
 * Names what must stay behind, as in "a literal secret in `env.TOKEN`". That is a value which looks like a credential,
 * and any other value that could be one, unless the team has committed it.
 */
export function privateValueIn(value: Value | undefined, { tree, path, at, known }: ValueSource): string | undefined {
  const old = new Set(literalsIn(known).map(({ text }) => text));
  const literals = literalsIn(value, at).filter(({ text }) => !old.has(text));
  const secret = literals.find(({ likely }) => likely);
  if (secret) return `a literal secret in \`${secret.path.join(".")}\``;
  const possible = literals.find(({ text }) => !isCommitted(tree, path, text));
  return possible && `a possible secret in \`${possible.path.join(".")}\` (a literal value that is not committed)`;
}
