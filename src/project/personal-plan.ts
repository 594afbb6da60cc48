/** What a plan needs where there are, or have been, personal files. */
import { TARGETS } from "../../targets/index.ts";
import { type Diagnostic, warning } from "../ir/diagnostic.ts";
import { noteExcluded } from "../layers/git-exclude.ts";
import { exposedToGit } from "../layers/git-view.ts";
import { personalPathsOf, teamFiles } from "../layers/personal-targets.ts";
import { personalInIndex } from "../plan/committed.ts";
import type { Ledger } from "../plan/ledger.ts";
import { type Plan, type PlanOptions, plan } from "../plan/plan.ts";
import { isPersonalContent, isPersonalRecord, NO_HASH, type Owned } from "../plan/records.ts";
import { unmanagedMatcher } from "../plan/refusals.ts";
import { isDrift, type PlannedFile } from "../plan/states.ts";
import { LOCAL_FOLDER } from "../source/root.ts";
import type { Changeset } from "../store/changeset.ts";
import { listRuns } from "../store/undo.ts";
import { unique } from "../syntax/data.ts";
import { illegalInPath } from "../syntax/file-names.ts";
import { ignoreLiteral } from "../syntax/quoting.ts";
import { wholeFile } from "../syntax/text.ts";
import { countOf } from "../syntax/words.ts";
import type { Build } from "./build.ts";

/** Makes the next run look at the exclude file, even if by then nothing else is personal. */
const EXCLUDING: Owned = { path: ".git/info/exclude", kind: "created", hash: NO_HASH, targets: [], only: "personal" };

/** `adopt` leaves personal files alone, since it writes to the team's source. */
function withoutAdopt(diagnostic: Diagnostic): Diagnostic {
  const keep = `To keep your text, copy it into \`${LOCAL_FOLDER}/\`.`;
  if (diagnostic.code === "AGF020") return { ...diagnostic, help: `${keep} Then delete it here.` };
  const help = `${keep} \`agf compile --force\` then replaces it here, and \`agf undo\` brings it back.`;
  return diagnostic.code === "AGF204" ? { ...diagnostic, help } : diagnostic;
}

/** Whether this checkout has compiled before, and its state is gone. */
export function hasLostState({ place }: Changeset, { stateData }: Ledger): boolean {
  return !stateData.agf && listRuns(place).some(({ command }) => command.startsWith("compile"));
}

export async function planPersonal(
  disk: Changeset,
  { outputs, personal, excluded = [] }: Pick<Build, "outputs" | "personal" | "excluded">,
  options: PlanOptions,
  ledger: Ledger,
): Promise<Plan> {
  const { root } = disk.place;
  const isPersonalPath = personalPathsOf(TARGETS);
  const own = personal?.paths ?? new Set<string>();
  const recorded = unique(ledger.records.filter(isPersonalRecord).map(({ path }) => path));
  const former = recorded.filter((path) => !own.has(path) && !illegalInPath(path));
  const exposed = exposedToGit(root, former);
  const tracked = ledger.records.filter((record) => isPersonalRecord(record) && exposed.get(record.path) === "tracked");
  const staged = new Set(personalInIndex(root, tracked));
  const paths = outputs.map(({ path }) => path);
  const planned = await plan(
    disk,
    outputs,
    {
      ...options,
      couldProduce: (path) => options.couldProduce(path) || isPersonalPath(path),
      // A personal file that has been committed since is the team's now.
      keeps: (record) =>
        options.keeps?.(record) ||
        (isPersonalRecord(record) && exposed.get(record.path) === "tracked" && !staged.has(record.path)),
      records: [
        ...(options.records ?? []),
        ...(personal || excluded.length > 0 ? [EXCLUDING] : []),
        // The git hook knows by these that the index still has what this run takes off the disk.
        ...tracked.filter((record) => staged.has(record.path) && !paths.includes(record.path)),
      ],
      hasLostState: hasLostState(disk, ledger),
    },
    ledger,
  );
  // A file that is the team's again stays hidden until all that is personal has left it.
  const uncleared = new Set([
    ...(planned.records ?? []).filter(isPersonalContent).map(({ path }) => path),
    ...paths.filter(await unmanagedMatcher(options.unmanaged)),
  ]);
  const shared = paths.filter((path) => !own.has(path) && !uncleared.has(path));
  const teams = new Set([...teamFiles(TARGETS), ...(options.records ?? []).map(({ path }) => path)]);
  // A line that `gitignore.path` sends to the exclude file does not move with the project.
  for (const path of own) if (excluded.includes(`/${ignoreLiteral(path)}`)) teams.delete(path);
  const unhidden = noteExcluded(disk, {
    personal: [...own].filter((path) => !teams.has(path)),
    borrowed: [...own].filter((path) => teams.has(path)),
    former,
    shared,
    patterns: excluded,
  });
  const mine = new Set([...own, ...recorded]);
  const diagnostics = planned.diagnostics.map((found) => (mine.has(found.at.file.path) ? withoutAdopt(found) : found));
  const created = planned.files.find(({ path, action }) => action === "create" && unhidden.includes(path));
  if (created) {
    const message = "there is no git repository here, so nothing keeps this personal file out of one";
    const help = "After `git init`, run `agf compile` before `git add`.";
    diagnostics.push(warning("AGF202", wholeFile(created.path), message, help));
  }
  return { ...planned, diagnostics };
}

/** A local `targets` leaves the other tools' files as they are, but CI checks them all. `files` are planned for those. */
export function leftBehind({ source, personal }: Build, files: readonly PlannedFile[]): Diagnostic[] {
  const isLeft = ({ path, targets }: PlannedFile): boolean =>
    !personal?.paths.has(path) && !targets.some((id) => personal?.only?.includes(id));
  const stale = source.config.gitignore?.enabled ? [] : files.filter(isDrift).filter(isLeft);
  if (stale.length === 0) return [];
  const message = `this leaves ${countOf(stale.length, "shared file")} of other tools out of date, so \`agf compile --check\` fails`;
  const help = `Before you commit, run \`agf compile -t ${unique(stale.flatMap(({ targets }) => targets))}\`.`;
  return [warning("AGF051", source.configOrigin.locate(["targets"]), message, help)];
}
