/** The mode of `compile --check --staged`: the project as git's index has it, which is what a commit would hold. */
import { couldProduce } from "../../targets/index.ts";
import { gitFolders, ignoredByGit, ignoreRulesOf, unstagedFiles } from "../disk/git.ts";
import type { Build, Mode, Step } from "../driver/mode.ts";
import { collect, type Diagnostic, error, Refusal } from "../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../ir/kinds.ts";
import { personalInIndex } from "../plan/git-records.ts";
import type { Plan } from "../plan/plan.ts";
import { isDrift, type PlannedFile } from "../plan/states.ts";
import { LOCAL_FOLDER } from "../source/root.ts";
import { Changeset } from "../store/changeset.ts";
import { projectDestination } from "../store/destination.ts";
import { shellWord } from "../syntax/quoting.ts";
import { wholeFile } from "../syntax/text.ts";
import { buildAt, hasNoSpecs, planProject, projectMode, requireSource } from "./project.ts";

type Unstaged = NonNullable<ReturnType<typeof unstagedFiles>>;

/** Reports a generated file that only a rule of this machine ignores, for example a rule from another worktree. */
function ignoredOnlyHere({ root, excluded = [] }: Build, disk: Changeset, files: PlannedFile[]): Diagnostic[] {
  const manifest = disk.realPath(`${SOURCE_FOLDER}/manifest`);
  const paths = files.filter(({ state }) => state === "current").map(({ path }) => disk.realPath(path));
  const rules = ignoreRulesOf(root, [...ignoredByGit(root, [manifest, ...paths])]);
  // A user who ignores the manifest, or has asked for exclude lines, does not want to commit generated files.
  if (excluded.length > 0 || rules.has(manifest)) return [];
  return [...rules].flatMap(([path, { isShared }]) => {
    const message = "git ignores this generated file only on this machine, so it is missing from the commit";
    const help = `Run \`git add -f ${shellWord(path)}\`, or list it in \`.gitignore\`.`;
    return isShared ? [] : error("AGF021", wholeFile(path), message, help);
  });
}

/** Reports a personal file that `git add -f` has staged. A file that the team's source also gives counts as the team's. */
function stagedPersonalFiles({ root, outputs }: Build, { ledger }: Plan): Diagnostic[] {
  const paths = new Set(outputs.map(({ path }) => path));
  const records = ledger.records.filter(({ path }) => !paths.has(path));
  return personalInIndex(root, records).map((path) => {
    const message = "this file is staged, and contains text from your local layer";
    const help = `Run \`git rm --cached ${shellWord(path)}\`. To share a spec, move it out of \`${LOCAL_FOLDER}/\`.`;
    return error("AGF021", wholeFile(path), message, help);
  });
}

/** The disk with git's version of each file that the plan could look at. */
function indexDisk({ root, outputs }: Build, unstaged: Unstaged): Changeset {
  const disk = new Changeset(projectDestination(root));
  const paths = new Set(outputs.map(({ path }) => path));
  for (const [path, file] of unstaged) {
    if (!paths.has(path) && !couldProduce(path) && !path.startsWith(`${SOURCE_FOLDER}/`)) continue;
    // The plan reports a file that cannot be opened, if it needs that file.
    collect([], () => (file ? disk.write(disk.openLink(path), file.content, file) : disk.remove(disk.openLink(path))));
  }
  return disk;
}

const planIndex: typeof planProject = async (disk, build, request, stored) => {
  const planned = await planProject(disk, build, request, stored);
  // A file that git ignores is not part of a commit.
  const drifted = new Map(planned.files.filter(isDrift).map(({ path }) => [path, disk.realPath(path)]));
  const ignored = ignoredByGit(build.root, [...drifted.values()]);
  const counts = (path: string): boolean => !ignored.has(drifted.get(path) ?? "");
  return {
    ...planned,
    files: planned.files.filter(({ path }) => counts(path)),
    diagnostics: [
      ...planned.diagnostics.filter(({ at }) => counts(at.file.path)),
      ...ignoredOnlyHere(build, disk, planned.files),
      ...stagedPersonalFiles(build, planned),
    ],
  };
};

/** Refuses a project that is compiled with `--from`. The specs may only be unstaged, so the real disk decides. */
const requireSourceOnDisk: Step = async (build) => {
  if (hasNoSpecs(build)) await buildAt(build.root, {}).then(requireSource);
  return build;
};

/** For dry runs only. */
export function stagedMode(root: string): Mode {
  const unstaged = gitFolders(root) && unstagedFiles(root);
  if (!unstaged)
    throw new Refusal(error("AGF027", wholeFile(""), "`--staged` needs a git repository", "Leave it out."));
  const project = projectMode(root);
  return {
    ...project,
    options: { pending: unstaged, personal: false },
    steps: [...project.steps, requireSourceOnDisk],
    openDisk: (build) => indexDisk(build, unstaged),
    plan: planIndex,
  };
}
