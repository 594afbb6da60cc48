/** Compiles whenever the source changes. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gitFolders, ifGitWorks } from "../disk/git.ts";
import { sourceFolders } from "../driver/source-paths.ts";
import { parseTargets, type TargetFlag } from "../driver/target-flag.ts";
import { INSTRUCTIONS_FILE, LOCK_FILE, SOURCE_FOLDER } from "../ir/kinds.ts";
import { requireRoot } from "../modes/project.ts";
import { CONFIG_FILES, LOCAL_CONFIG_FILES } from "../source/root.ts";
import { HISTORY_FOLDER } from "../store/history.ts";
import { SourceWatcher, type Watched } from "./folders.ts";
import { watchedPlaces } from "./places.ts";
import { type Recompiled, Recompiler } from "./recompiler.ts";

/** Reading starts when the source has not changed for this long. Writing waits for `WRITE_AFTER_MS`. */
const READ_AFTER_MS = 5;
const WRITE_AFTER_MS = 50;
/** Between two commits of a rebase, a changed file would make git stop. */
const REBASE_PAUSE_MS = 1000;
/** An older `index.lock` belongs to a git command that waits for an editor, or was left by a crash. */
const GIT_LOCK_TIMEOUT_MS = 10_000;
/** An error may be fixed where nothing is watched: in a generated file, or by a missing import that appears. */
const RETRY_MS = 2000;

const FIXED_FILES = [...CONFIG_FILES, ...LOCAL_CONFIG_FILES, LOCK_FILE, `${SOURCE_FOLDER}/${INSTRUCTIONS_FILE}`];

function isSpecFolder(folder: string): boolean {
  return folder !== `${SOURCE_FOLDER}/${HISTORY_FOLDER}`;
}

export interface WatchOptions {
  cwd: string;
  target?: TargetFlag;
  /** Ends the watch. A run that is writing finishes first. */
  signal: AbortSignal;
  /** Called after each run. When it is first called, the source is being watched. */
  onRun(run: Recompiled): void;
}

/** Returns a function that says how much longer to wait for git to finish, if the last change was `quiet` ms ago. */
function gitDelay(root: string): (quiet: number) => number {
  const folder = ifGitWorks(() => gitFolders(root))?.own;
  const has = (name: string): boolean => folder !== undefined && existsSync(join(folder, name));
  return (quiet) => {
    if (has("index.lock") && quiet < GIT_LOCK_TIMEOUT_MS) return WRITE_AFTER_MS;
    return has("rebase-merge") || has("rebase-apply") ? REBASE_PAUSE_MS - quiet : 0;
  };
}

export async function watchSource({ cwd, target, signal, onRun }: WatchOptions): Promise<void> {
  const root = requireRoot(cwd);
  parseTargets(target);
  const compiler = new Recompiler(root, target);
  const delayForGit = gitDelay(root);
  let [changedAt, isDirty, wake] = [Number.NEGATIVE_INFINITY, false, (): void => undefined];
  const watcher = new SourceWatcher(root, () => {
    [changedAt, isDirty] = [performance.now(), true];
    wake();
  });
  signal.addEventListener("abort", () => wake());

  const waitForQuiet = async (pause: number): Promise<void> => {
    // The first wait delivers the events that arrived while the process was busy.
    for (let wait = 1; wait > 0 && !signal.aborted; ) {
      await sleep(wait);
      const quiet = performance.now() - changedAt;
      wait = Math.max(pause - quiet, delayForGit(quiet));
    }
  };
  const nextChange = (timeout: number | undefined): Promise<void> =>
    new Promise((resolve) => {
      const timer = timeout === undefined ? undefined : setTimeout(resolve, timeout);
      wake = () => resolve(clearTimeout(timer));
    });

  try {
    let watched: Watched = { files: FIXED_FILES, folders: [] };
    while (!signal.aborted) {
      await waitForQuiet(READ_AFTER_MS);
      isDirty = false;
      const rebuilt = await compiler.build();
      await waitForQuiet(WRITE_AFTER_MS);
      if (isDirty || signal.aborted) continue;
      const run = await compiler.write(rebuilt);
      const source = rebuilt.build?.source;
      if (source) {
        const places = watchedPlaces(source, rebuilt.build?.places);
        watched = {
          files: [...FIXED_FILES, ...source.files, ...places.files],
          folders: [...sourceFolders(source).filter(isSpecFolder), ...places.folders],
          inNewFolders: [SOURCE_FOLDER, ...(source.config.places ?? []).flatMap(({ path }) => path ?? [])],
        };
      }
      const isBehind = [watcher.follow(watched), run.written && compiler.memo.forgetTouchedFiles(root)].includes(true);
      onRun(run);
      if (!isBehind && !isDirty && !signal.aborted) await nextChange(run.written ? undefined : RETRY_MS);
    }
  } finally {
    watcher.close();
  }
}
