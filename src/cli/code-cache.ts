/**
 * Keeps V8's bytecode for a bundle from one run to the next, since compiling it takes a third of a small run.
 *
 * V8 trusts bytecode: it crashes on a damaged file, and on one that another Node build with the same V8 version made.
 * So the cache is made on the user's machine, in a folder that only the user can open, and each file has a checksum
 * of the Node binary's identity, the bundle and the bytecode. A file that fails the check is ignored and replaced.
 */
import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Script } from "node:vm";

/**
 * V8 compiles a function when it is first called, so the bytecode covers only what has run. It is saved again after
 * this many runs of each kind: for `compile`, that usually covers a full run and one with nothing to do.
 */
const RUNS_TO_LEARN = 2;
const CHECKSUM_BYTES = 32;

/** The cache only saves time, so no failure of it may fail a command. */
function orNothing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** The cache folder. Returns undefined if another user could have written to it, since its files run as code. */
function privateFolder(): string | undefined {
  const user = process.getuid?.();
  const folder = join(tmpdir(), `agf-code-cache-${user ?? "user"}`);
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  if (!stats) {
    mkdirSync(folder, { mode: 0o700 });
    // The temporary folder may be set to one inside a repository.
    writeFileSync(join(folder, ".gitignore"), "*\n", { mode: 0o600 });
    return folder;
  }
  // Windows has no user ids here, and gives each user a temporary folder of their own.
  const isPrivate = user === undefined || (stats.uid === user && (stats.mode & 0o077) === 0);
  return stats.isDirectory() && isPrivate ? folder : undefined;
}

function nodeIdentity(): string {
  const { dev, ino, size, mtimeMs, ctimeMs } = statSync(process.execPath);
  return [process.version, process.arch, dev, ino, size, mtimeMs, ctimeMs].join(" ");
}

/** A script that is compiled with its cached bytecode, if there is any. A file holds: checksum, learned runs, bytecode. */
export class CachedScript {
  readonly script: Script;
  private readonly file: string | undefined;
  /** The kind of each run that the bytecode has learned from. */
  private learned: string[] = [];

  /** `code` is ASCII. Each `filename` has its own cache file. */
  constructor(
    private readonly code: Buffer,
    filename: string,
    isEnabled: boolean,
  ) {
    const folder = isEnabled ? orNothing(privateFolder) : undefined;
    // A new release or a new Node at the same path replaces the file, so the folder does not keep growing.
    const name = createHash("sha256").update(`${process.execPath} ${filename}`).digest("hex").slice(0, 32);
    this.file = folder && join(folder, `${name}.v8`);
    const stored = orNothing(() => this.read());
    this.script = new Script(code.toString("latin1"), { filename, cachedData: stored?.bytecode });
    if (stored && !this.script.cachedDataRejected) this.learned = stored.learned;
  }

  get isEmpty(): boolean {
    return this.learned.length === 0;
  }

  private checksum(content: Buffer): Buffer {
    return createHash("sha256").update(nodeIdentity()).update(this.code).update(content).digest();
  }

  private read(): { learned: string[]; bytecode: Buffer } | undefined {
    if (!this.file) return undefined;
    const bytes = readFileSync(this.file);
    const content = bytes.subarray(CHECKSUM_BYTES);
    if (!this.checksum(content).equals(bytes.subarray(0, CHECKSUM_BYTES))) return undefined;
    const end = content.indexOf("\n");
    return { learned: JSON.parse(content.toString("utf8", 0, end)), bytecode: content.subarray(end + 1) };
  }

  /** Saves the bytecode, unless it already covers this kind of run. Of two writes at once, a mix fails the checksum. */
  save(kindOfRun: string): void {
    const { file, learned } = this;
    if (!file || learned.filter((kind) => kind === kindOfRun).length >= RUNS_TO_LEARN) return;
    orNothing(() => {
      const header = Buffer.from(`${JSON.stringify([...learned, kindOfRun])}\n`);
      const content = Buffer.concat([header, this.script.createCachedData()]);
      writeFileSync(file, Buffer.concat([this.checksum(content), content]), { mode: 0o600 });
    });
  }
}
