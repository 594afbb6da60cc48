/** Quotes text for a shell, a `.gitignore` file and an `@` import. */

/** One word for a POSIX shell, quoted unless it is plain. */
export function shellWord(word: string): string {
  return /^[\w./:@%+,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A path as part of a gitignore pattern, in which it matches only itself. */
export function ignoreLiteral(path: string): string {
  return path.replace(/[\\*?[]| $/g, "\\$&");
}

/** A path as the word of an `@` import. */
export function escapePath(path: string): string {
  return path.replaceAll(" ", "\\ ");
}

/** The path that an import's word stands for. */
export function unescapePath(written: string): string {
  return written.replaceAll("\\ ", " ");
}
