/**
 * Fetches one commit into a scratch folder. It uses the user's own git, so their credentials, proxies and URL rewrites
 * apply.
 */
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { tick } from "../syntax/progress.ts";
import { errorCode } from "./paths.ts";

/** Inside a git hook these name the user's repository, which must not be the one that is fetched into. */
const REPOSITORY_VARIABLES =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|SHALLOW_FILE|(?:ALTERNATE_)?OBJECT_DIRECTOR(?:Y|IES))$/;

interface GitRun {
  ok: boolean;
  stdout: string;
  stderr: string;
}

export class ScratchRepository {
  private constructor(private readonly folder: string) {}

  /** Makes a repository in an empty folder. Returns undefined if git is not installed. */
  static create(folder: string): ScratchRepository | undefined {
    const repository = new ScratchRepository(folder);
    if (repository.#git("init", "--quiet", "--template=").isMissing) return undefined;
    // The fetched attributes could start a filter program, or change bytes from one system to the next.
    mkdirSync(join(folder, ".git/info"), { recursive: true });
    writeFileSync(join(folder, ".git/info/attributes"), "* -text -filter -ident -working-tree-encoding\n");
    return repository;
  }

  /** Fetches a branch, tag or commit, and gives the commit's id. Without an id, `reason` is what git printed. */
  fetch(url: string, ref: string): { commit?: string; reason: string } {
    const fetch = (...args: string[]): GitRun =>
      this.#git("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", ...args);
    const shallow = fetch("--depth=1", "--", url, ref);
    // Git cannot fetch a short id, and some servers refuse a shallow fetch.
    const needsHistory = !shallow.ok && (/^[\da-f]{7,}$/i.test(ref) || /shallow/.test(shallow.stderr));
    if (needsHistory) fetch("--", url, "+HEAD:refs/all/HEAD", "+refs/heads/*:refs/all/*", "+refs/tags/*:refs/tags/*");
    const commit = (shallow.ok ? ["FETCH_HEAD"] : needsHistory ? [ref, `refs/all/${ref}`] : [])
      .map((name) => this.#git("rev-parse", "--verify", "--quiet", `${name}^{commit}`).stdout)
      .find(Boolean);
    return { commit, reason: shallow.stderr };
  }

  /** The size of each file under `path` in a commit. Returns undefined if git cannot list them all. */
  fileSizes(commit: string, path: string): number[] | undefined {
    const { ok, stdout } = this.#git("--literal-pathspecs", "ls-tree", "-r", "-l", commit, "--", path);
    return ok ? [...stdout.matchAll(/^\d+ blob \w+ +(\d+)/gm)].map(([, size]) => Number(size)) : undefined;
  }

  /**
   * Writes the files under `path` into the folder, as they were committed. After a failure, `reason` is what git
   * printed.
   */
  checkOut(commit: string, path: string): { ok: boolean; reason: string } {
    const { ok, stderr } = this.#git("--literal-pathspecs", "checkout", "--quiet", commit, "--", path);
    return { ok, reason: stderr };
  }

  /** The commit of each ref at a URL, by its full name. Without `refs`, `reason` is what git printed. */
  static listRefs(url: string): { refs?: Map<string, string>; reason: string } {
    const { ok, stdout, stderr } = new ScratchRepository(tmpdir()).#git(`--git-dir=${devNull}`, "ls-remote", "--", url);
    // An annotated tag has a second line, `name^{}`, with its commit.
    const lines = [...stdout.matchAll(/^([\da-f]+)\t(.+?)(?:\^\{\})?$/gm)];
    return { refs: ok ? new Map(lines.map(([, id = "", name = ""]) => [name, id])) : undefined, reason: stderr };
  }

  #git(...args: string[]): GitRun & { isMissing: boolean } {
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name)));
    const hooks = `core.hooksPath=${join(this.folder, ".git/no-hooks")}`;
    const settings = [hooks, "core.fsmonitor=false", "maintenance.auto=false"].flatMap((setting) => ["-c", setting]);
    tick("waiting for git", true);
    const run = spawnSync("git", [...settings, ...args], {
      cwd: this.folder,
      env,
      encoding: "utf8",
      maxBuffer: 32 << 20,
    });
    const [stdout, stderr] = [run.stdout?.trim() ?? "", run.stderr?.trim() ?? ""];
    return { ok: run.status === 0, stdout, stderr, isMissing: errorCode(run.error) === "ENOENT" };
  }
}
