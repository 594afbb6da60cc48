import type { NativeFile } from "../read/classify.ts";
import type { NativeItem } from "../read/item.ts";
import type { Tree } from "../read/tree.ts";
import type { Unusable } from "../read/usable.ts";
import { maskMessage } from "../syntax/mask.ts";

/** Something that is not adopted, and stays as it is. */
export interface Left extends Unusable {
  path: string;
  /** The entry, in a file that holds other things too. */
  entry?: string;
  /** Only the proof shows why, so the config must remember it. */
  remembered?: true;
}

/** Whether each item of a file is one entry, and not the whole of it. */
export function hasEntries({ kind }: NativeFile): boolean {
  return kind === "mcp" || kind === "settings" || kind === "hook";
}

/** What is left alone. A file is left under each of its names, if links give it several. */
export class Leaving {
  readonly #left = new Map<string, Left>();

  constructor(private readonly tree: Tree) {}

  get size(): number {
    return this.#left.size;
  }

  get all(): Left[] {
    return [...this.#left.values()];
  }

  #keyOf(item: NativeItem): string {
    return `${item.file.path}\n${item.kind} ${item.name} ${item.entries.join()}`;
  }

  hasFile(path: string): boolean {
    return this.#left.has(this.tree.real(path));
  }

  has(item: NativeItem): boolean {
    return (
      this.size > 0 && (this.hasFile(item.file.path) || (hasEntries(item.file) && this.#left.has(this.#keyOf(item))))
    );
  }

  addFile(path: string, why: Omit<Left, "path">): void {
    if (!this.hasFile(path)) this.#left.set(this.tree.real(path), { path, ...why });
  }

  /** For a name that is left though the file behind it need not be. */
  addName(path: string, why: Unusable): void {
    if (this.tree.real(path) === path) this.addFile(path, why);
    else this.#left.set(`${path}\n`, { path, ...why });
  }

  add(item: NativeItem, why: Omit<Left, "path">): void {
    if (!hasEntries(item.file)) this.addFile(item.file.path, why);
    else if (!this.has(item))
      this.#left.set(this.#keyOf(item), { path: item.file.path, entry: maskMessage(item.name), ...why });
  }
}
