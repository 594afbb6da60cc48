/** Decides which native files, items and values may be copied into a committed source, and says why the others may not. */

import { posix } from "node:path";
import { has } from "../../capabilities/support.ts";
import { blobsOf, ignoredByGit } from "../disk/git.ts";
import { statOf } from "../disk/read.ts";
import type { Target } from "../emit/target.ts";
import { collect } from "../ir/diagnostic.ts";
import { nounOf } from "../ir/kinds.ts";
import { groupBy, type KeyPath, unique, type Value } from "../syntax/data.ts";
import { findInexact } from "../syntax/exact.ts";
import { foldName } from "../syntax/file-names.ts";
import { findFrontmatter } from "../syntax/frontmatter.ts";
import { findSecrets, literalsIn, variablesInComment } from "../syntax/secrets.ts";
import { positionAt } from "../syntax/text.ts";
import { listWords } from "../syntax/words.ts";
import { locationsOf, type NativeFile } from "./classify.ts";
import { importsOf } from "./imports.ts";
import type { NativeItem } from "./item.ts";
import { whySwitchedOff } from "./mcp-switches.ts";
import type { NativeProject } from "./project.ts";
import { pathsUnder, type Tree } from "./tree.ts";

/** The configuration of tools and of compilers: a data file in the root, or in one of the root's dot-folders. */
const CONFIGURATION = /^(?:\.[^/]+\/(?!.*skills\/).*|[^/]*)(?<!lock)\.(?:jsonc?|toml|ya?ml)$/;

const committedTexts = new WeakMap<Tree, Map<string, string>>();

/** Whether the last commit has this text in the file, or in other configuration. False if git fails. */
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
 * Names a value that must not be copied, as in "a literal secret in `env.TOKEN`". That is a value which looks like a credential,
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

export interface Unusable {
  reason: string;
  /** It holds a literal credential. */
  secret?: true;
}

export const IGNORED = "git ignores it; to adopt it, first run `git add -f` on it";

/** The tools' folders of which no file is listed, because git ignores them. Each ends in a slash. */
export function ignoredFolders(tree: Tree, targets: readonly Target[]): string[] {
  const places = targets.flatMap(locationsOf).filter(({ personal }) => !personal);
  const folders = unique(places.map(({ at }) => at))
    .filter((at) => pathsUnder(tree, at).length === 0 && statOf(tree.root, at)?.isDirectory() && tree.real(at) === at)
    .map((at) => `${at}/`);
  return folders.length > 0 ? [...ignoredByGit(tree.root, folders)] : [];
}

export function whyNotFile(project: NativeProject, file: NativeFile): Unusable | undefined {
  const reason = (text: string): Unusable => ({ reason: text });
  if (file.personal) return reason("it is personal");
  if (file.ignored) return reason(IGNORED);
  if (file.misplaced) return reason(file.misplaced.reason);
  if (file.example) return reason("it is in a folder of documentation or examples");
  if (file.kind === "rule" && /(?:^|\/)readme$/i.test(file.name))
    return reason("a README describes its folder, and is not a rule");
  const { capabilities } = file.targets[0];
  const takesScope =
    ["instructions", "rule"].includes(file.kind) ||
    (file.kind === "skill" && file.targets.some((tool) => has(tool.capabilities, "skill.scope")));
  if (file.scope !== "" && !takesScope)
    return reason(`it loads only when ${capabilities.name} is started in ${file.scope}/`);
  const items = project.items(file);
  const problem = project.problems.get(file.path);
  if (problem) {
    const { at, message } = problem;
    const place =
      at.file.path !== file.path ? `${at.file.path}: ` : at.file.text && `line ${positionAt(at.file, at.start).line}: `;
    return reason(`it cannot be read (${place}${message})`);
  }
  if (file.kind === "agent" && file.layout.bodyKey && !items[0]?.document.body.trim())
    return reason(`it has no \`${file.layout.bodyKey}\`, so it is only settings`);
  const needsDescription =
    file.kind === "agent" && !file.legacy && !file.layout.bodyKey && file.layout.requires?.includes("description");
  if (needsDescription && !items[0]?.fields.description)
    return reason(`${capabilities.name} skips a subagent with no description`);
  return undefined;
}

function secretIn(tree: Tree, { kind, fields, own, original, document, assets, file }: NativeItem): string | undefined {
  const value = privateValueIn(
    { ...fields, ...own, description: undefined, metadata: undefined },
    { tree, path: file.path },
  );
  if (value) return value;
  const isWhole = kind !== "mcp" && kind !== "hook" && kind !== "settings";
  const frontmatter = isWhole ? collect([], () => findFrontmatter(original.file)) : undefined;
  const header = frontmatter ? original.file.text.slice(frontmatter.start, frontmatter.end) : "";
  const comments = variablesInComment(header.match(/^[ \t]*#.*/gm)?.join("\n") ?? "");
  if (privateValueIn({ env: comments }, { tree, path: file.path })) return "a possible secret in a comment";
  const texts = [
    ["", isWhole ? original.file.text : JSON.stringify(document.data)],
    ...assets.map(({ path, content }) => [` in ${path}`, Buffer.from(content).toString("latin1")]),
  ];
  for (const [place, text = ""] of texts) {
    const [secret] = findSecrets(text);
    if (secret) return `${secret.what} (${secret.masked})${place}`;
  }
  return undefined;
}

/** Whether a command is of a tool that gets skills in their place, in which its own keys may not count. */
export function becomesSkill({ file, target }: NativeItem): boolean {
  return file.kind === "command" && !target.commands;
}

export function whyNotItem({ tree }: NativeProject, item: NativeItem): Unusable | undefined {
  const { kind, file, document } = item;
  const secret = secretIn(tree, item);
  if (secret) return { reason: `it contains ${secret}, which agf never copies`, secret: true };
  const inexact = findInexact({ ...item.fields, ...item.own });
  if (inexact) return { reason: `its \`${inexact.path.join(".")}\` is ${inexact.what}, which a source cannot hold` };
  const names = groupBy(item.assets, ({ path }) => foldName(path));
  const twins = [...names.values()].find((same) => same.length > 1)?.map(({ path }) => path);
  if (twins) return { reason: `its ${listWords(twins)} would be one file on macOS and Windows` };
  if (item.disabled) return { reason: `this ${nounOf(kind)} is switched off` };
  const switchedOff = whySwitchedOff(tree, item);
  if (switchedOff) return { reason: switchedOff };
  const [key] = kind === "command" && becomesSkill(item) && document.body.trim() === "" ? Object.keys(item.own) : [];
  if (key) return { reason: `it has no text, and its \`${key}\` would have no effect in a skill` };
  const input = kind === "mcp" && /\$\{input:[^}]*\}/.exec(JSON.stringify(document.data));
  if (input) return { reason: `only the editor can ask for \`${input[0]}\`` };
  const imports = kind === "instructions" || kind === "rule" ? importsOf(tree, file.path, document.body) : [];
  const outside = imports.find(
    ({ written, alone }) =>
      alone && /^(?:\/|\.\.\/)/.test(written.startsWith("/") ? written : posix.join(posix.dirname(file.path), written)),
  );
  if (outside) return { reason: `it imports ${outside.written}, which is outside the project` };
  for (const { path } of imports) {
    const [inner] = path ? findSecrets(collect([], () => tree.bytes(path))?.content.toString("latin1") ?? "") : [];
    if (inner)
      return {
        reason: `it imports ${path}, which holds ${inner.what} (${inner.masked}), and agf never copies one`,
        secret: true,
      };
  }
  return undefined;
}

/** The tools that these files show to be in use. A file that several share counts for the first, unless another is in use. */
export function toolsFound(files: readonly NativeFile[], targets: readonly Target[]): Target[] {
  const shared = files.filter(({ personal, ignored, example }) => !personal && !ignored && !example);
  const shows = ({ path, scope }: NativeFile, sign: string): boolean =>
    `${path.slice(scope === "" ? 0 : scope.length + 1)}/`.startsWith(`${sign}/`);
  const found = targets.filter((target) =>
    shared.some((file) => file.targets.includes(target) && target.signs.some((sign) => shows(file, sign))),
  );
  for (const { targets: owners, misplaced } of shared) {
    if (!misplaced && !owners.some((owner) => found.includes(owner))) found.push(owners[0]);
  }
  return targets.filter((target) => found.includes(target));
}
