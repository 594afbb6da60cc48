/** A pack in memory. */
export interface PackFile {
  content: Uint8Array;
  executable: boolean;
}

/** The files of a pack, by their paths in it. */
export type PackFiles = Map<string, PackFile>;
