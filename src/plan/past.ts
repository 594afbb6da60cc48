/** What git's history has of some generated files, and of the source that they came from. */
import { blobsOf, queryGit } from "../disk/git.ts";

/** A file's last few changes are enough: the version that the manifest names is one of the latest. */
const COMMITS = 20;
/** Git has the others only while it merges, rebases or picks. */
const TIPS = ["HEAD", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"];

export function linesIn(bytes: Buffer | undefined): string[] {
  return bytes?.toString().split(/\r?\n/) ?? [];
}

export class Past {
  readonly #commits: string[];

  constructor(
    private readonly root: string,
    private readonly sourceFolder: string,
    paths: readonly string[],
  ) {
    const query = ["--literal-pathspecs", "rev-list", `-${COMMITS}`, "--ignore-missing", ...TIPS, "--stdin"];
    const listed = paths.length > 0 ? queryGit(root, query, `--\n${paths.join("\n")}\n`) : undefined;
    this.#commits = linesIn(listed).filter(Boolean);
  }

  /** Newest first. */
  versionsOf(path: string): Buffer[] {
    const names = this.#commits.map((commit) => `${commit}:./${path}`);
    return blobsOf(this.root, names).filter((bytes) => bytes !== undefined);
  }

  /** The lines of the source, at any of those commits, that hold one of these texts. */
  sourceLinesWith(texts: readonly string[]): string[] {
    if (texts.length === 0 || this.#commits.length === 0) return [];
    const plain = ["--no-color", "--no-line-number", "--no-column", "-h", "-I"];
    const query = ["grep", ...plain, "--fixed-strings", "-f", "-", ...this.#commits, "--", this.sourceFolder];
    return linesIn(queryGit(this.root, query, texts.join("\n")));
  }
}
