/**
 * Limits the text that is read a second time or made anew: nested code, wrapped commands and expanded braces.
 * The limit grows with the length of the code, so the time to read any code is linear.
 */
export class Budget {
  /** In characters. */
  private left: number;
  /** Where the first line starts that was not read in full. */
  unreadLine: number | undefined;

  constructor(code: string) {
    this.left = 100_000 + 16 * code.length;
  }

  /** Whether that many more characters may be read, for the line that starts at `line`. */
  spend(characters: number, line: number): boolean {
    this.left -= characters;
    if (this.left < 0) this.unreadLine ??= line;
    return this.left >= 0;
  }
}
