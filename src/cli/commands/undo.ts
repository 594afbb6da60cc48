import { posix } from "node:path";
import { projectPath } from "../../disk/paths.ts";
import { error, hasErrors } from "../../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../../ir/kinds.ts";
import { findHome, homePlace } from "../../layers/home.ts";
import { keepIgnoreFiles, personalExposed } from "../../layers/undo.ts";
import { updateLinkCopies } from "../../modes/checkout.ts";
import { noteUndoneRecords } from "../../plan/git-records.ts";
import { builtFolders } from "../../publish/output-folder.ts";
import { filesText, printable, table } from "../../report/terminal.ts";
import { projectRoot } from "../../source/root.ts";
import type { Changeset } from "../../store/changeset.ts";
import { type Destination, projectDestination } from "../../store/destination.ts";
import type { PastRun, Undone } from "../../store/undo.ts";
import { listRuns, undo } from "../../store/undo.ts";
import { wholeFile } from "../../syntax/text.ts";
import { countOf, listWords } from "../../syntax/words.ts";
import type { Command, Invocation, Outcome } from "../command.ts";
import { DRY_RUN_OPTION, type GlobalFlag, withGlobal } from "../options.ts";

type Flags = GlobalFlag & { list?: boolean; dryRun?: boolean; force?: boolean };

function listed(runs: PastRun[]): Outcome {
  const row = ({ time, command, paths, saved }: PastRun): string[] => {
    const names = saved.length > 3 ? [...saved.slice(0, 2), `${saved.length - 2} more`] : saved;
    return [
      time.replace(/\.\d+/, ""),
      command,
      countOf(paths.length, "file"),
      saved.length > 0 ? `holds your ${listWords(names)}` : "",
    ];
  };
  return { json: { history: runs }, text: table(runs.map(row)) || "The history is empty.\n" };
}

/** The runs of several histories, newest first. */
function runsIn(places: Destination[]): { place: Destination; run: PastRun }[] {
  const runs = places.flatMap((place) => listRuns(place).map((run) => ({ place, run })));
  return places.length > 1 ? runs.sort((a, b) => Date.parse(b.run.time) - Date.parse(a.run.time)) : runs;
}

/** The result with `folder` before each path. */
function seenFrom(folder: string, { run, changes, backups, diagnostics }: Undone): Undone {
  const moved = <Some extends { path: string }>(one: Some): Some => ({ ...one, path: posix.join(folder, one.path) });
  return {
    run,
    changes: changes.map(moved),
    backups: backups.map((path) => posix.join(folder, path)),
    diagnostics: diagnostics.map((one) => ({ ...one, at: { ...one.at, file: moved(one.at.file) } })),
  };
}

function undone({ run, changes, backups, diagnostics }: Undone, { flags, colors }: Invocation<Flags>): Outcome {
  if (hasErrors(diagnostics)) return { diagnostics, hint: "Nothing was written." };
  if (!run) {
    const help = flags.global
      ? "The history has only the changes that agf made to the user-level files on this machine."
      : "The history has only the runs in this checkout. To reverse a commit, use `git revert`.";
    return { diagnostics: [error("AGF002", wholeFile(""), "there is nothing to undo", help)] };
  }
  const files = changes
    .filter(({ worth }) => worth !== "state")
    .map(({ path, after }) => ({ path, action: backups.includes(path) ? "backup" : after ? "restore" : "remove" }))
    .reverse();
  const rows = files.map(({ action, path }) => ({
    word: flags.dryRun || action === "backup" ? action : `${action}d`,
    path,
  }));
  const summary = `${flags.dryRun ? "Dry run of undoing" : "Undid"} \`agf ${run.command}\`: ${countOf(files.length, "file")}.\n`;
  return {
    json: { undone: run, files },
    text: filesText(rows, colors, flags.verbose || flags.dryRun) + printable(summary),
  };
}

const command: Command<Flags> = {
  summary: "Reverse the last change that agf made",
  options: [
    ["--list", "Show the history, newest first"],
    DRY_RUN_OPTION,
    ["--force", "Also overwrite files that were edited later, and keep a .bak copy of each"],
  ],
  examples: [
    ["agf undo", "Restore the files that the last run changed"],
    ["agf undo --list", "See how far back you can go"],
  ],
  async run(invocation) {
    const { cwd, flags } = invocation;
    const main = flags.global ? homePlace(findHome()) : projectDestination(projectRoot(cwd));
    // A plugin's output folder has its own history.
    const built = flags.global ? [] : builtFolders(main.root, cwd);
    const runs = built.length > 0 || flags.list ? runsIn([main, ...built]) : [];
    if (flags.list) return listed(runs.map(({ run }) => run));
    const place = runs[0]?.place ?? main;
    if (place !== main) return undone(seenFrom(projectPath(main.root, place.root), undo(place, flags)), invocation);
    const amend = (disk: Changeset): void => {
      if (!flags.global) noteUndoneRecords(disk);
      keepIgnoreFiles(disk, flags.global ? findHome().folder : SOURCE_FOLDER);
    };
    const result = undo(place, { ...flags, amend, objections: flags.global ? undefined : personalExposed });
    const outcome = undone(result, invocation);
    if (!outcome.text || flags.global || flags.dryRun) return outcome;
    return { ...outcome, diagnostics: [...result.diagnostics, ...(await updateLinkCopies(place.root))] };
  },
};

export default withGlobal(command, ["agf undo --global", "The same for your user-level files"]);
