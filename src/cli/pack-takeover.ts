/** `agf add --from-lock`: installs as packs the skills that another manager has installed. */
import { requireRoot } from "../modes/project.ts";
import { planTakeover } from "../packs/from-lock.ts";
import { Snapshots } from "../packs/snapshot.ts";
import { APM_LOCK, SKILLS_LOCK } from "../read/managed.ts";
import { type Invocation, UsageError } from "./command.ts";
import { changePacks, type ReviewFlags } from "./pack-change.ts";

const NOTES: Record<string, string> = {
  [SKILLS_LOCK]: "That lock file records no commits, so each skill is pinned at the newest commit of its ref.",
  [APM_LOCK]: "Remove them from `apm.yml` too, or `apm install` brings them back.",
};

export async function addFromLock(invocation: Invocation<ReviewFlags>): ReturnType<typeof changePacks> {
  const { args, flags, cwd } = invocation;
  if (args.length > 0 || ["skill", "plugin", "list", "path", "name"].some((flag) => flag in flags))
    throw new UsageError(
      "`--from-lock` cannot be used with a repository, a folder or an option that selects from one",
      "Run `agf add --from-lock` alone.",
    );
  const snapshots = new Snapshots(requireRoot(cwd));
  try {
    const { packs, diagnostics, locks, removeOriginals } = planTakeover(snapshots, flags.force === true);
    if (packs.length === 0) {
      const text = "There is no skill to take over.\n";
      return { exitCode: Number(diagnostics.length > 0), text, json: { applied: false, packs: [] }, diagnostics };
    }
    const added = await changePacks(invocation, { action: "add", packs, replaces: removeOriginals }, snapshots);
    const notes = locks.map((lock) => `The packs replace their entries in ${lock}, and those files. ${NOTES[lock]}\n`);
    const text = added.text && added.text + notes.join("");
    return { ...added, text, diagnostics: [...diagnostics, ...(added.diagnostics ?? [])] };
  } finally {
    snapshots.close();
  }
}
