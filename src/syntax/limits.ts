/** The size limits on input. */

const MIB = 1024 * 1024;

/** Larger input is refused before it is read or expanded. docs/source.md lists them for users. */
export const LIMITS = {
  specBytes: 4 * MIB,
  assetBytes: 64 * MIB,
  /** A TOML file that agf edits, whose syntax tree takes a hundred times its size. */
  tomlBytes: MIB,
  sourceFiles: 100_000,
  nesting: 64,
  /** How many times its own size a YAML file may become through its aliases. */
  yamlExpansion: 20,
  globPatterns: 1000,
  importDepth: 16,
} as const;

export function inMib(bytes: number): string {
  return `${Math.round((bytes / MIB) * 10) / 10} MiB`;
}
