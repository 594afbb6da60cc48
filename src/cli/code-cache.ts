/**
 * Keeps V8's bytecode for each chunk of the code from one run to the next, since compiling it takes a third of a small run.
 *
 * V8 trusts bytecode: it crashes on a damaged file, and on one that another Node build with the same V8 version made.
 * So the cache is made on the user's machine, in a folder that only the user can open, and each file has a checksum
 * of the Node binary's identity, the chunk and the bytecode. A file that fails the check is ignored and replaced.
 */
import { createHash } from "node:crypto";
import { appendFileSync, lstatSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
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

/** A chunk that was compiled in this run. */
interface Compiled {
  script: Script;
  code: Buffer;
  cacheFile: string;
  /** The kind of each run that the bytecode has learned from. */
  learned: string[];
}

/** Compiles scripts with their cached bytecode, if there is any. A file holds: checksum, learned runs, bytecode. */
export class CodeCache {
  private readonly store: { folder: string | undefined; node: string } | undefined;
  private readonly compiled: Compiled[] = [];

  /** Each `variant` has its own cache files. */
  constructor(
    private readonly variant: string,
    isEnabled: boolean,
  ) {
    this.store = isEnabled ? orNothing(() => ({ folder: privateFolder(), node: nodeIdentity() })) : undefined;
  }

  /** `code` is ASCII. */
  compile(code: Buffer, filename: string): Script {
    const folder = this.store?.folder;
    // A new release or a new Node at the same path replaces the file, so the folder does not keep growing.
    const name = createHash("sha256").update(`${process.execPath} ${filename} ${this.variant}`).digest("hex");
    const cacheFile = folder && join(folder, `${name.slice(0, 32)}.v8`);
    const stored = cacheFile ? orNothing(() => this.read(cacheFile, code)) : undefined;
    const script = new Script(code.toString("latin1"), { filename, cachedData: stored?.bytecode });
    const learned = stored && !script.cachedDataRejected ? stored.learned : [];
    if (cacheFile) this.compiled.push({ script, code, cacheFile, learned });
    return script;
  }

  private checksum(...parts: Buffer[]): Buffer {
    return parts.reduce((hash, part) => hash.update(part), createHash("sha256").update(`${this.store?.node}`)).digest();
  }

  private read(cacheFile: string, code: Buffer): { learned: string[]; bytecode: Buffer } | undefined {
    const bytes = readFileSync(cacheFile);
    const content = bytes.subarray(CHECKSUM_BYTES);
    if (!this.checksum(code, content).equals(bytes.subarray(0, CHECKSUM_BYTES))) return undefined;
    const end = content.indexOf("\n");
    return { learned: JSON.parse(content.toString("utf8", 0, end)), bytecode: content.subarray(end + 1) };
  }

  /**
   * Saves each script's bytecode, unless it already covers this kind of run. With no kind, it saves only for a script
   * that has none yet. If two runs write one file at once, a mix of the two fails the checksum.
   */
  save(kindOfRun: string | undefined): void {
    for (const { script, code, cacheFile, learned } of this.compiled) {
      const isCovered =
        kindOfRun === undefined
          ? learned.length > 0
          : learned.filter((kind) => kind === kindOfRun).length >= RUNS_TO_LEARN;
      if (isCovered) continue;
      orNothing(() => {
        const header = Buffer.from(`${JSON.stringify([...learned, kindOfRun ?? "failed"])}\n`);
        const bytecode = script.createCachedData();
        // The run's memory is at its peak now, so the bytecode is not copied into one buffer with the rest.
        writeFileSync(cacheFile, Buffer.concat([this.checksum(code, header, bytecode), header]), { mode: 0o600 });
        appendFileSync(cacheFile, bytecode, { mode: 0o600 });
      });
    }
  }
}
