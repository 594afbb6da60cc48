/** A block of personal lines in one of git's ignore files. */
import type { Changeset, Opened } from "../store/changeset.ts";
import type { FileContent } from "../store/content.ts";

const START = "# >>> agf: personal files in ";
const END = "# <<< agf: personal files in ";

/** The user's lines may be in any encoding, and keep their bytes: each is held as Latin-1. */
const asStored = (line: string): string => Buffer.from(line).toString("latin1");
const asText = (line: string): string => Buffer.from(line, "latin1").toString().replace(/\r$/, "");

/** An ignore file, whose blocks are told apart by a label. */
export class IgnoreFile {
  readonly #lines: string[];

  constructor(readonly opened: Opened<FileContent>) {
    this.#lines = (opened.content?.bytes.toString("latin1") ?? "").split("\n");
  }

  get labels(): string[] {
    return this.#lines.flatMap((line) => (line.startsWith(START) ? asText(line).slice(START.length) : []));
  }

  linesOf(label: string): string[] {
    const range = this.#find(label);
    return range ? this.#lines.slice(range[0] + 1, range[1]).map(asText) : [];
  }

  hasLinesOutside(label: string): boolean {
    const [first, last] = this.#find(label) ?? [-1, -1];
    return this.#lines.some((line, at) => (at < first || at > last) && line.trim() !== "");
  }

  /** With no lines, the block goes. */
  set(label: string, lines: readonly string[]): void {
    const block = lines.length > 0 ? [START + label, ...lines, END + label].map(asStored) : [];
    const range = this.#find(label);
    if (range) this.#lines.splice(range[0], range[1] - range[0] + 1, ...block);
    else if (block.length > 0) this.#lines.splice(this.#lines.at(-1) === "" ? -1 : this.#lines.length, 1, ...block, "");
  }

  get bytes(): Buffer {
    return Buffer.from(this.#lines.join("\n"), "latin1");
  }

  get isChanged(): boolean {
    return !this.bytes.equals(this.opened.content?.bytes ?? Buffer.alloc(0));
  }

  save(disk: Changeset): void {
    if (this.isChanged) disk.write(this.opened, this.bytes, { worth: "generated" });
  }

  #find(label: string): [first: number, last: number] | undefined {
    const lines = this.#lines.map(asText);
    const [first, last] = [lines.lastIndexOf(START + label), lines.lastIndexOf(END + label)];
    return first >= 0 && last > first ? [first, last] : undefined;
  }
}

/** The paths that these lines name after `start`. */
export function pathsAfter(start: string, lines: readonly string[]): string[] {
  return lines.flatMap((line) => (line.startsWith(start) ? line.slice(start.length).replace(/\\(.)/g, "$1") : []));
}
