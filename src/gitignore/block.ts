/** Builds the managed block of `.gitignore` that keeps generated files out of git, for `gitignore.enabled`. */
import { posix } from "node:path";
import { KNOWN_IDS } from "../../capabilities/ids.ts";
import { STATE_FILES } from "../compat/agnostic-ai-names.ts";
import type { Target } from "../emit/target.ts";
import { type Diagnostic, error, warning } from "../ir/diagnostic.ts";
import { type ItemKind, SOURCE_FOLDER, SPEC_KINDS, specKinds } from "../ir/kinds.ts";
import { type BlockOutput, type Output, writtenPath } from "../ir/output.ts";
import type { Source } from "../ir/source.ts";
import { targetHelp } from "../source/config.ts";
import { LOCAL_CONFIG_FILES } from "../source/root.ts";
import { unique } from "../syntax/data.ts";
import { illegalInPath } from "../syntax/file-names.ts";
import { gitignoreMatcher, unmanagedMatcher } from "../syntax/globs.ts";
import { ignoreLiteral } from "../syntax/quoting.ts";
import { suggestion } from "../syntax/words.ts";

const EXCLUDE_FILE = ".git/info/exclude";
/** The parts of the source that are not committed. A new worktree needs them in order to compile. */
const UNCOMMITTED_SOURCE = [`${SOURCE_FOLDER}/local/`, `${SOURCE_FOLDER}/packs/`, "agnostic-ai.local.yaml"];

/** The values that `gitignore.commit` accepts, and the kinds that each one stands for. */
const COMMIT_KINDS = new Map<string, ItemKind[]>([
  ...specKinds.map((kind): [string, ItemKind[]] => [SPEC_KINDS[kind].folder, [kind]]),
  ["instructions", ["instructions", "rule"]],
  ["ignores", ["ignore"]],
]);

interface GitignoreOutputs {
  outputs: BlockOutput[];
  /** The block's patterns, if `gitignore.path` sends them to `.git/info/exclude`. Otherwise it is empty. */
  excluded: string[];
  diagnostics: Diagnostic[];
}

type Settings = Pick<Source, "config" | "configOrigin" | "targets">;

function committedKindsMatcher(
  { config, configOrigin, targets }: Settings,
  diagnostics: Diagnostic[],
): (output: Output) => boolean {
  const tests = (config.gitignore?.commit ?? []).flatMap((entry, index) => {
    const at = configOrigin.locate(["gitignore", "commit", index]);
    const [, id, word = ""] = /^(?:([^:]*):)?(.*)$/s.exec(entry.toLowerCase()) ?? [];
    const kinds = COMMIT_KINDS.get(word.trim());
    if (!kinds) {
      const help = suggestion(word, COMMIT_KINDS.keys(), `The kinds are ${[...COMMIT_KINDS.keys()].join(", ")}.`);
      diagnostics.push(error("AGF001", at, `there is no kind \`${word}\``, help));
    } else if (id !== undefined && !KNOWN_IDS.has(id)) {
      diagnostics.push(error("AGF001", at, `there is no target \`${id}\``, targetHelp(id)));
    } else if (id !== undefined && !targets.includes(id)) {
      const help = `Add \`${id}\` to \`targets\`, or remove this entry.`;
      diagnostics.push(warning("LINT017", at, `the target \`${id}\` is not enabled, so this has no effect`, help));
    }
    return kinds ? [{ id, kinds }] : [];
  });
  return (output) =>
    tests.some(
      ({ id, kinds }) => (!id || output.targets.includes(id)) && output.from.some(({ kind }) => kinds.includes(kind)),
    );
}

function allowLines({ config, configOrigin }: Settings, diagnostics: Diagnostic[]): string[] {
  return (config.gitignore?.allow ?? []).flatMap((glob, index) => {
    const pattern = glob.trim().replace(/^!/, "").replace(/^\.\//, "/");
    if (/^\P{Cc}+$/u.test(pattern)) return `!${pattern}`;
    const at = configOrigin.locate(["gitignore", "allow", index]);
    diagnostics.push(error("AGF001", at, "a pattern must be one line of text", "Give each pattern its own item."));
    return [];
  });
}

function blockPath({ config, configOrigin }: Settings, outputs: readonly Output[], diagnostics: Diagnostic[]): string {
  const path = posix.normalize((config.gitignore?.path ?? ".gitignore").replaceAll("\\", "/"));
  const problem = illegalInPath(path)
    ? "must be a file in the project"
    : path.endsWith("/.gitignore")
      ? "is in a subfolder, whose patterns cannot reach the generated files"
      : outputs.some((output) => output.path === path) && "names a generated file";
  if (!problem || path === EXCLUDE_FILE) return path;
  const help = `Write \`.gitignore\` or \`${EXCLUDE_FILE}\`.`;
  diagnostics.push(error("AGF001", configOrigin.locate(["gitignore", "path"]), `\`gitignore.path\` ${problem}`, help));
  return ".gitignore";
}

/** The kinds whose entries in a shared file name scripts, the adapter or a policy file. */
const KINDS_WITH_SCRIPTS: readonly ItemKind[] = ["hook", "settings", "ignore", "environment"];

/** The files that the committed outputs refer to. Without them, a clone's hooks would fail or refuse every call. */
function neededBy(committed: readonly Output[], outputs: readonly Output[]): Output[] {
  const keysOf = ({ from, targets }: Output): string[] =>
    from
      .filter(({ kind }) => KINDS_WITH_SCRIPTS.includes(kind))
      .flatMap(({ path }) => targets.map((id) => `${id} ${path}`));
  const wanted = new Set(committed.flatMap(keysOf));
  return outputs.filter((output) => output.type === "file" && keysOf(output).some((key) => wanted.has(key)));
}

/**
 * Each generated file gets a line of its own. A line for its folder would also hide the user's files there from git,
 * and no `!` line could bring one back. Without `markers` (the project is leaving agf) the generated files are not
 * listed, since they are about to become the only copy.
 */
export function gitignoreOutputs(
  settings: Settings,
  targets: readonly Pick<Target, "id" | "checkout" | "surfaces">[],
  outputs: readonly Output[],
  { markers = true }: { markers?: boolean } = {},
): GitignoreOutputs {
  const { gitignore = {}, sync } = settings.config;
  const diagnostics: Diagnostic[] = [];
  const isCommitted = committedKindsMatcher(settings, diagnostics);
  const isUnmanaged = unmanagedMatcher(sync?.unmanaged);
  const allowed = allowLines(settings, diagnostics);
  const isAllowed = gitignoreMatcher(allowed).unignores;
  const listed = new Set(outputs.filter(isCommitted).map(({ path }) => path));
  const inGit = ({ path }: Output): boolean => listed.has(path) || isAllowed(path);
  const committed = new Set([...listed, ...neededBy(outputs.filter(inGit), outputs).map(({ path }) => path)]);
  for (const { settings } of targets.flatMap(({ surfaces = {} }) => Object.values(surfaces)))
    committed.add(settings.file);
  const generated = markers
    ? outputs
        .filter(({ path }) => !committed.has(path))
        .map(writtenPath)
        .filter((path) => !isUnmanaged(path))
    : [];
  // A pattern such as `*.yaml` is meant for generated files, and must not bring the local config into git.
  const personal = LOCAL_CONFIG_FILES.filter(isAllowed).map((path) => `/${path}`);
  const linesOf = (more: string[]): string[] => [
    ...unique([...generated, ...UNCOMMITTED_SOURCE, ...more])
      .map((path) => `/${ignoreLiteral(path)}`)
      .sort(),
    ...allowed,
    ...personal,
  ];
  const block = (path: string, ids: string[], lines: string[]): BlockOutput => {
    const from = [{ kind: "settings", name: "gitignore", path: settings.configOrigin.file.path } as const];
    return {
      type: "block",
      path,
      targets: ids,
      from,
      comment: "hash",
      position: "start",
      text: `${lines.join("\n")}\n`,
    };
  };

  const ids = targets.map(({ id }) => id);
  const path = blockPath(settings, outputs, diagnostics);
  const mirrors = targets.flatMap(({ id, checkout }) => {
    const file = gitignore["worktree-include"] !== false && markers && checkout?.worktreeInclude;
    return file && file !== path ? block(file, [id], linesOf([])) : [];
  });
  const lines = linesOf([
    // This block replaces agnostic-ai's, which lists them.
    ...STATE_FILES,
    ...targets.flatMap(({ checkout }) => checkout?.state ?? []),
    ...(gitignore["ignore-worktree-include"] ? mirrors.map((mirror) => mirror.path) : []),
  ]);
  return path === EXCLUDE_FILE
    ? { outputs: mirrors, excluded: lines, diagnostics }
    : { outputs: [block(path, ids, lines), ...mirrors], excluded: [], diagnostics };
}
