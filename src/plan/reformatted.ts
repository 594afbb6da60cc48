/** Remembers which outputs a formatter has changed, so that each version of a file is compared by meaning only once. */
import type { Changeset } from "../store/changeset.ts";
import { readCacheFile, writeCacheFile } from "./cache-folder.ts";
import { CACHE_FILES, type ManifestRecord } from "./records.ts";

/** The hash of a file or block as it was found, and the hash of agf's text that has the same meaning. */
type Pair = [found: string, generated: string];

export class Reformatted {
  #pairs?: Map<string, Pair>;
  #hasNews = false;

  constructor(private readonly disk: Changeset) {}

  /** The file is read only once some bytes differ. */
  get #byPath(): Map<string, Pair> {
    this.#pairs ??= new Map(readCacheFile<[string, Pair][]>(this.disk, CACHE_FILES.reformatted));
    return this.#pairs;
  }

  /** If `found` is the hash of a reformatted output, returns the hash of the text that agf generated. */
  originalOf(path: string, found: string): string | undefined {
    const pair = this.#byPath.get(path);
    return pair?.[0] === found ? pair[1] : undefined;
  }

  add(path: string, found: string, generated: string): void {
    this.#byPath.set(path, [found, generated]);
    this.#hasNews = true;
  }

  /** Adds what is new to the run's changes, and forgets the paths that have no record. */
  save(records: readonly ManifestRecord[]): void {
    if (!this.#hasNews) return;
    const paths = new Set(records.map(({ path }) => path));
    const kept = [...this.#byPath].filter(([path]) => paths.has(path));
    writeCacheFile(this.disk, CACHE_FILES.reformatted, kept);
  }
}
