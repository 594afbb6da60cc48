/** A git repository in which a user edits files, and runs git and agf. It logs each action as a line of shell. */

import { spawnSync } from "node:child_process";
import { renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { vi } from "vitest";
import { main } from "../../src/cli/main.ts";
import { without } from "../plan/support.ts";
import { project } from "../support/project.ts";
import { faults, terminal } from "./faults.ts";
import { Marks } from "./marks.ts";

const HISTORY = ".agnostic-ai/.history/";
const PRIVATE_RECORDS = /^\.agnostic-ai\/\.(?:history\/|cache\/|sync-state$)/;
/** No system gives out this process number. */
const DEAD_PROCESS = 99_999_999;

/** Fixed names and dates give the same commits in each run. */
const GIT_ENVIRONMENT = Object.fromEntries([
  ["GIT_CONFIG_NOSYSTEM", "1"],
  ["GIT_EDITOR", "true"],
  ...["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "test"],
    [`GIT_${role}_EMAIL`, "test@example.com"],
  ]),
]);

const BROKEN_GIT = {
  absent: { PATH: "/nonexistent" },
  // Git refuses a repository of another owner, as in many containers.
  refusing: { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" },
};

const quoted = (text) => `'${text.replaceAll("\\", "\\\\").replaceAll("\n", "\\n").replaceAll("'", "'\\''")}'`;

export class World {
  app = project();
  marks = new Marks();
  log = [`w() { mkdir -p "$(dirname "$1")"; printf %b "$2" > "$1"; }`];
  /** The lines of each text that the project began with, as marks. Only these are deleted by hand. */
  firstLines = [];
  /** For each entry of the undo history: the files before and after its run. */
  runs = new Map();
  /** The killed command that no later command has recovered from yet. */
  interrupted;
  clock = 1_700_000_000;

  /** The working tree, without agf's private records; the undo history; and the names of all files. */
  read() {
    const tree = this.app.tree();
    const inHistory = Object.entries(tree).filter(([path]) => path.startsWith(HISTORY));
    const history = Object.fromEntries(inHistory.map(([path, text]) => [path.slice(HISTORY.length), text]));
    return { files: without(tree, PRIVATE_RECORDS), history, paths: Object.keys(tree) };
  }

  write(path, text) {
    this.log.push(`w ${path} ${quoted(text)}`);
    this.app.write({ [path]: text });
    return true;
  }

  remove(path) {
    this.log.push(`rm -r ${path}`);
    this.app.remove(path);
    return true;
  }

  /** What git printed, or nothing if it failed. A query is not logged. */
  askGit(...args) {
    const date = `${this.clock++} +0000`;
    const env = { ...this.app.env, ...GIT_ENVIRONMENT, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    const options = { cwd: this.app.root, env, encoding: "utf8" };
    const { status, stdout } = spawnSync("git", ["-c", "maintenance.auto=false", ...args], options);
    return status === 0 ? stdout : undefined;
  }

  git(...args) {
    this.log.push(`git ${args.join(" ")}`);
    return this.askGit(...args) !== undefined;
  }

  gitPaths(command, ...args) {
    return this.askGit(command, "-z", ...args)
      .split("\0")
      .slice(0, -1);
  }

  /** Each private mark in a file that git tracks or would add, as `[path, mark]`. */
  exposed(files) {
    const found = Object.keys(files).flatMap((path) => this.marks.privateIn(files[path]).map((mark) => [path, mark]));
    if (found.length === 0) return [];
    const visible = this.gitPaths("ls-files", "--cached", "--others", "--exclude-standard");
    return found.filter(([path]) => visible.includes(path));
  }

  /** Runs a command line in this process. `kill` and `git` name the faults that it meets. */
  async agf(args, { kill, git } = {}) {
    const broken = BROKEN_GIT[git] ?? {};
    const env = { HOME: this.app.home, AGNOSTIC_AI_HOME: undefined, XDG_CONFIG_HOME: undefined, ...broken };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    const start = process.cwd();
    process.chdir(this.app.root);
    Object.assign(faults, { root: this.app.root, kill: kill && { ...kill }, killed: false, gitFailed: false });
    terminal.printed = "";
    const code = await main(args).finally(() => {
      faults.kill = undefined;
      process.chdir(start);
      vi.unstubAllEnvs();
    });
    const { killed, gitFailed } = faults;
    const variables = Object.entries(broken).map((pair) => pair.join("="));
    const end = killed ? `killed at ${kill.onRename ? "rename" : "write"} ${kill.at}` : `exit ${code}`;
    this.log.push(`${[...variables, "agf", ...args].join(" ")}  # ${end}`);
    if (killed) this.#orphanLock();
    return { code, printed: terminal.printed, killed, gitFailed };
  }

  /** The lock of a killed command names this process, which still lives. */
  #orphanLock() {
    const lock = Object.keys(this.read().history).find((name) => name.startsWith(`lock-${process.pid}-`));
    const path = (name) => this.app.path(HISTORY + name);
    if (lock) renameSync(path(lock), path(lock.replace(/\d+/, DEAD_PROCESS)));
  }

  /** Goes on in a new clone that has only the last commit. */
  cloneShallow() {
    const [root, name] = [this.app.root, `copy${this.clock}`];
    const clone = join(dirname(root), name);
    this.log.push(`git clone -q --depth=1 "file://$PWD" ../${name}; cd ../${name}`);
    this.askGit("clone", "-q", "--depth=1", pathToFileURL(root).href, clone);
    this.app.remove(".");
    renameSync(clone, root);
    this.runs.clear();
    return true;
  }
}
