/** What a user does with git. Each operation is true if it changed something. */
import { isSource } from "./marks.ts";

/** The user keeps both sides of a Markdown spec and one side of a data file, and leaves generated text to agf. */
function resolveConflicts(world) {
  for (const path of world.gitPaths("diff", "--name-only", "--diff-filter=U")) {
    if (!world.app.has(path) || (!isSource(path) && /\.mdc?$/.test(path))) continue;
    const markers = path.endsWith(".md") ? /^(?:<{7} .*|={7}|>{7} .*)\n/gm : /^<{7} .*\n|^={7}\n[\s\S]*?^>{7} .*\n/gm;
    world.write(path, world.app.read(path).replace(markers, ""));
  }
}

/** Runs a command that joins two lines of work. A conflict leaves it unfinished until the next commit. */
function join(world, files, ...args) {
  if (!world.git(...args)) resolveConflicts(world);
  return JSON.stringify(world.read().files) !== JSON.stringify(files);
}

function publish(world, files) {
  for (const [, mark] of world.exposed(files)) world.marks.published.add(mark);
}

export const GIT_OPERATIONS = {
  "git commit"(world, files) {
    publish(world, files);
    world.git("add", "-A");
    if (!world.app.has(".git/rebase-merge")) return world.git("commit", "-qm", "change");
    return world.git("rebase", "--continue") || !world.git("rebase", "--abort");
  },
  "git branch": (world) => world.git("switch", "-qC", "topic"),
  "git switch": (world) => world.git("switch", "-q", "main"),
  "git switch back": (world) => world.git("switch", "-q", "topic"),
  "git merge": (world, files) => join(world, files, "merge", "--no-edit", "topic"),
  "git merge --squash": (world, files) => join(world, files, "merge", "--squash", "topic"),
  "git rebase": (world, files) => join(world, files, "rebase", "topic", "main"),
  "git cherry-pick": (world, files) => join(world, files, "cherry-pick", "topic"),
  "git stash": (world, files) => join(world, files, "stash", "-q"),
  "git stash pop": (world, files) => join(world, files, "stash", "pop", "-q"),
  "git clone --depth 1": (world) => world.askGit("rev-parse", "HEAD") !== undefined && world.cloneShallow(),
};
