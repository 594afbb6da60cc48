/** How a shell spells its syntax. The parser has no spelling of its own, so another shell is another `Dialect`. */

/**
 * The named groups of a dialect's token patterns. One of them is set for each token.
 * - `redirect`: an operator such as `2>` or `<<`.
 * - `open`: the start of a substitution.
 * - `pipe`, `end`: what ends a command. `end` includes the parentheses of a subshell and a line break.
 * - `space`: what ends a word.
 * - `joiner`: an escaped line break, which stands for nothing.
 * - `quote`: a double quote, which opens or closes.
 * - `literal`, `coded`: the text in single quotes; without and with escape sequences.
 * - `escaped`: one character after the escape character.
 * - `text`: any other text.
 */
export type Token = Partial<
  Record<
    "redirect" | "open" | "pipe" | "end" | "space" | "joiner" | "quote" | "literal" | "coded" | "escaped" | "text",
    string
  >
>;

export interface Dialect {
  /** A sticky pattern that matches at every position outside double quotes. */
  token: RegExp;
  /** The same inside double quotes and here-documents. */
  quotedToken: RegExp;
  /** The keywords and assignments that may stand before a command's program. */
  prefix: RegExp;
}

export const POSIX: Dialect = {
  token: new RegExp(
    [
      /(?<redirect>\d*(?:<<<|<<-?|[<>]&|&>>?|>>|>\||[<>](?!\()))/,
      /(?<open>[$<>]\(|`)/,
      /(?<end>\|\||[;&()\n])/,
      /(?<pipe>\|&?)/,
      /(?<space>[^\S\n]+)/,
      /(?<joiner>\\\r?\n)/,
      /(?<quote>")/,
      /'(?<literal>[^']*)'/,
      /\$'(?<coded>[^'\\]*(?:\\.[^'\\]*)*)'/,
      /\\(?<escaped>.)/,
      /(?<text>[^\s;&|()`<>'"\\$]+|.)/,
    ]
      .map(({ source }) => source)
      .join("|"),
    "sy",
  ),
  quotedToken: /(?<open>\$\(|`)|(?<quote>")|(?<joiner>\\\n)|\\(?<escaped>[$`"\\])|(?<text>[^$`"\\]+|.)/sy,
  prefix: /^(?:\w+\+?=.*|[!{]|if|then|elif|else|while|until|do)$/s,
};
