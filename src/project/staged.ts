/** Plans a compile of the project as git's index has it, which is what a commit would hold. */
import { couldProduce } from "../../targets/index.ts";
import { gitFolders, ignoredByGit, ignoreRulesOf } from "../disk/git.ts";
import { collect, type Diagnostic, error, hasErrors, Refusal } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { personalInIndex } from "../plan/committed.ts";
import type { Plan } from "../plan/plan.ts";
import { isDrift, type PlannedFile } from "../plan/states.ts";
import { LOCAL_FOLDER } from "../source/root.ts";
import { Changeset } from "../store/changeset.ts";
import { shellWord } from "../syntax/quoting.ts";
import { wholeFile } from "../syntax/text.ts";
import { type Build, build, requireRoot } from "./build.ts";
import { type Compiled, narrow, placeOf, planBuild } from "./compile.ts";
import { unstagedFiles } from "./past.ts";
import type { TargetFlag } from "./select.ts";

/** Such a file is fine on this disk and missing from the commit, as when another worktree has a personal one there. */
function hiddenHere({ root, excluded = [] }: Build, disk: Changeset, files: PlannedFile[]): Diagnostic[] {
  const manifest = disk.realPath(`${SOURCE_FOLDER}/manifest`);
  const paths = files.filter(({ state }) => state === "current").map(({ path }) => disk.realPath(path));
  const rules = ignoreRulesOf(root, [...ignoredByGit(root, [manifest, ...paths])]);
  // Whoever keeps all of agf out of git, or has asked for exclude lines, means to commit none of them.
  if (excluded.length > 0 || rules.has(manifest)) return [];
  return [...rules].flatMap(([path, { isShared }]) => {
    const message = "git ignores this generated file on this machine alone, so the commit lacks it";
    const help = `Run \`git add -f ${shellWord(path)}\`, or list it in \`.gitignore\`.`;
    return isShared ? [] : error("AGF021", wholeFile(path), message, help);
  });
}

/** `git add -f` takes a file of the local layer whatever agf excludes. One that the team has too is judged as theirs. */
function personalStaged(root: string, { ledger }: Plan, outputs: ReadonlySet<string>): Diagnostic[] {
  const records = ledger.records.filter(({ path }) => !outputs.has(path));
  return personalInIndex(root, records).map((path) => {
    const message = "this is staged, and holds what your local layer put there";
    const help = `Run \`git rm --cached ${shellWord(path)}\`. To share a spec, move it out of \`${LOCAL_FOLDER}/\`.`;
    return error("AGF021", wholeFile(path), message, help);
  });
}

export async function planStaged(cwd: string, target: TargetFlag): Promise<Compiled> {
  const root = requireRoot(cwd);
  const pending = gitFolders(root) && unstagedFiles(root);
  if (!pending) throw new Refusal(error("AGF027", wholeFile(""), "`--staged` needs a git repository", "Leave it out."));
  const built = await build({ cwd, pending, personal: false });
  const { targets, diagnostics, only } = narrow(built, target);
  const result = { build: built, targets, files: [], diagnostics, written: false, isFirst: false };
  if (hasErrors(diagnostics)) return result;

  const disk = new Changeset(placeOf(built));
  const outputs = new Set(built.outputs.map(({ path }) => path));
  for (const [path, file] of pending) {
    if (!outputs.has(path) && !couldProduce(path) && !path.startsWith(`${SOURCE_FOLDER}/`)) continue;
    // What cannot be opened is refused by the plan, if it matters.
    collect([], () => (file ? disk.write(disk.openLink(path), file.content, file) : disk.remove(disk.openLink(path))));
  }
  const planned = await planBuild(disk, built, { targets: only, checksManifest: true });
  // A file that git ignores is no part of a commit.
  const drifted = new Map(planned.files.filter(isDrift).map(({ path }) => [path, disk.realPath(path)]));
  const ignored = ignoredByGit(built.root, [...drifted.values()]);
  const counts = (path: string): boolean => !ignored.has(drifted.get(path) ?? "");
  return {
    ...result,
    files: planned.files.filter(({ path }) => counts(path)),
    diagnostics: [
      ...diagnostics,
      ...planned.diagnostics.filter(({ at }) => counts(at.file.path)),
      ...hiddenHere(built, disk, planned.files),
      ...personalStaged(built.root, planned, outputs),
    ],
  };
}
