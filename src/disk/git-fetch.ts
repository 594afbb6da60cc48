/**
 * Reads the files of one commit of another repository. It uses the user's own git, so their credentials, proxies and
 * URL rewrites apply. Nothing is checked out, so no hook or filter runs and the bytes are the committed ones.
 */
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { tick } from "../syntax/progress.ts";
import { errorCode } from "./paths.ts";

/** In a git hook, these variables name the user's repository. A fetch must not write into that repository. */
const REPOSITORY_VARIABLES =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|SHALLOW_FILE|(?:ALTERNATE_)?OBJECT_DIRECTOR(?:Y|IES))$/;

interface GitRun {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

interface GitOptions {
  input?: string[];
  maxBuffer?: number;
  env?: NodeJS.ProcessEnv;
}

function git(gitFolder: string, args: string[], { input, maxBuffer = 32 << 20, env }: GitOptions = {}): GitRun {
  const kept = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  const settings = [`core.hooksPath=${devNull}`, "core.fsmonitor=false", "maintenance.auto=false"];
  tick("waiting for git", true);
  const run = spawnSync(
    "git",
    [`--git-dir=${gitFolder}`, "--no-replace-objects", ...settings.flatMap((one) => ["-c", one]), ...args],
    {
      cwd: tmpdir(),
      env: { ...Object.fromEntries(kept), ...env },
      input: input?.map((line) => `${line}\n`).join(""),
      maxBuffer,
    },
  );
  const stderr = errorCode(run.error) === "ENOENT" ? "git is not installed, or not on PATH" : `${run.stderr}`.trim();
  return { ok: run.status === 0, stdout: run.stdout ?? Buffer.alloc(0), stderr };
}

export interface GitEntry {
  path: string;
  id: string;
  type: "file" | "executable" | "link" | "submodule";
}

const TYPES: Record<string, GitEntry["type"]> = { "100755": "executable", "120000": "link", "160000": "submodule" };

export class ScratchRepository {
  /** The files that the server has not sent yet. */
  #absent = new Set<string>();

  /** Without `url`, `gitFolder` is a repository on this machine, which is only read. */
  private constructor(
    private readonly gitFolder: string,
    private readonly url?: string,
  ) {}

  static inPlace(folder: string): ScratchRepository {
    return new ScratchRepository(existsSync(join(folder, ".git")) ? join(folder, ".git") : folder);
  }

  /** An empty repository in a temporary folder, which `close` removes. */
  static forUrl(url: string): ScratchRepository {
    const repository = new ScratchRepository(mkdtempSync(join(tmpdir(), "agf-pack-")), url);
    repository.#git(["init", "--quiet", "--bare", "--template="]);
    return repository;
  }

  /** The commit of each ref at a URL, by its full name. Without `refs`, `reason` is what git printed. */
  static listRefs(url: string): { refs?: Map<string, string>; reason: string } {
    const { ok, stdout, stderr } = git(devNull, ["ls-remote", "--", url]);
    // An annotated tag has a second line, `name^{}`, with its commit.
    const lines = [...`${stdout}`.matchAll(/^([\da-f]+)\t(.+?)(?:\^\{\})?$/gm)];
    return { refs: ok ? new Map(lines.map(([, id = "", name = ""]) => [name, id])) : undefined, reason: stderr };
  }

  close(): void {
    if (this.url) rmSync(this.gitFolder, { recursive: true, force: true });
  }

  /**
   * Gives the commit of a branch, tag or id. It fetches the names of the files, and their contents only with `whole` or
   * from a server that cannot leave them out. Without a commit, `reason` is what git printed.
   */
  fetch(ref: string, whole = false): { commit?: string; reason: string } {
    const parse = (name: string): GitRun => this.#git(["rev-parse", "--verify", `${name}^{commit}`]);
    const idOf = ({ ok, stdout }: GitRun): string | undefined => (ok ? `${stdout}`.trim() : undefined);
    if (!this.url) {
      const run = parse(ref);
      return { commit: idOf(run), reason: run.stderr };
    }
    const shallow = this.#fetch(["--depth=1", ...(whole ? [] : ["--filter=blob:none"]), "origin", ref]);
    // Git cannot fetch a short id, and some servers refuse a shallow fetch.
    const needsHistory = !shallow.ok && (/^[\da-f]{7,}$/i.test(ref) || /shallow/.test(shallow.stderr));
    if (needsHistory)
      this.#fetch(["origin", "+HEAD:refs/all/HEAD", "+refs/heads/*:refs/all/*", "+refs/tags/*:refs/tags/*"]);
    const names = shallow.ok ? ["FETCH_HEAD"] : needsHistory ? [ref, `refs/all/${ref}`] : [];
    const commit = names.map((name) => idOf(parse(name))).find(Boolean);
    const objects = commit && this.#git(["rev-list", "--objects", "--quiet", "--missing=print", `${commit}^{tree}`]);
    this.#absent = new Set(objects ? `${objects.stdout}`.match(/(?<=^\?)[\da-f]+/gm) : []);
    return { commit, reason: shallow.stderr };
  }

  /** Everything under `path` in a commit. Returns undefined if git cannot list it all. */
  list(commit: string, path: string): GitEntry[] | undefined {
    const { ok, stdout } = this.#git(["--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", commit, "--", path]);
    const entries = [...`${stdout}`.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)];
    return ok
      ? entries.map(([, mode = "", id = "", name = ""]) => ({ path: name, id, type: TYPES[mode] ?? "file" }))
      : undefined;
  }

  /** Fetches those of these files that are not here yet, and gives the size of each. Undefined if one cannot be had. */
  sizesOf(ids: string[]): number[] | undefined {
    const wanted = ids.filter((id) => this.#absent.delete(id));
    if (wanted.length > 0) this.#fetch(["--filter=blob:none", "--stdin", "origin"], wanted);
    const { ok, stdout } = this.#git(["cat-file", "--batch-check=%(objectsize)"], { input: ids });
    const sizes = `${stdout}`.split("\n", ids.length).map(Number);
    return ok && sizes.every(Number.isInteger) ? sizes : undefined;
  }

  /** The contents of files whose sizes `sizesOf` has given. */
  read(ids: string[], sizes: number[]): Buffer[] | undefined {
    const maxBuffer = sizes.reduce((sum, size) => sum + size + 3, 1 << 16);
    const { ok, stdout } = this.#git(["cat-file", "--batch=-"], { input: ids, maxBuffer });
    let start = 0;
    // Each content stands between `-\n` and `\n`.
    const next = (size: number): Buffer => {
      start += size + 3;
      return stdout.subarray(start - size - 1, start - 1);
    };
    return ok ? sizes.map(next) : undefined;
  }

  #fetch(args: string[], input?: string[]): GitRun {
    const settings = ["-c", `remote.origin.url=${this.url}`, "-c", "fetch.negotiationAlgorithm=noop"];
    return git(this.gitFolder, [...settings, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", ...args], {
      input,
    });
  }

  /** With no protocol allowed, git cannot fetch a missing file by itself, from wherever the repository's config says. */
  #git(args: string[], options: GitOptions = {}): GitRun {
    return git(this.gitFolder, args, { ...options, env: { GIT_ALLOW_PROTOCOL: "none" } });
  }
}
