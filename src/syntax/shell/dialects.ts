/** Facts about shells, and about the programs that start other commands. */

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

/** How a shell spells its syntax. The parser has no spelling of its own, so another shell is another `Dialect`. */
export interface Dialect {
  /** A sticky pattern that matches at every position outside double quotes. */
  token: RegExp;
  /** The same inside double quotes and here-documents. */
  quotedToken: RegExp;
  /** The keywords and assignments that may come before a command's program. */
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

/** A program that runs the command in its arguments. */
export interface Wrapper {
  /** The options whose value is the next word. */
  valued?: RegExp;
  /** How many operands come before the command. */
  operands?: number;
  /** The options whose value is shell code. */
  code?: RegExp;
  /** The options with which it runs nothing. */
  inert?: RegExp;
}

const TIMEOUT: Wrapper = { valued: /^(?:-[ks]|--kill-after|--signal)$/, operands: 1 };

export const WRAPPERS: ReadonlyMap<string, Wrapper> = new Map(
  Object.entries<Wrapper>({
    builtin: {},
    busybox: {},
    caffeinate: { valued: /^-[tw]$/ },
    chrt: { operands: 1 },
    command: { inert: /^-[vV]$/ },
    doas: { valued: /^-[Cu]$/ },
    env: { valued: /^(?:-i?[CPu]|--chdir|--unset)$/, code: /^(?:-S|--split-string)$/ },
    exec: { valued: /^-a$/ },
    flock: { valued: /^(?:-[Ew]|--conflict-exit-code|--timeout)$/, operands: 1, code: /^(?:-c|--command)$/ },
    gtimeout: TIMEOUT,
    ionice: { valued: /^(?:-[cn]|--class|--classdata)$/ },
    nice: { valued: /^(?:-n|--adjustment)$/ },
    nohup: {},
    setsid: {},
    stdbuf: { valued: /^(?:-[eio]|--error|--input|--output)$/ },
    sudo: { valued: /^(?:-[AEHSbikns]*[CDRTUgprtu]|--(?:chdir|chroot|group|host|prompt|role|type|user))$/ },
    taskset: { operands: 1 },
    time: { valued: /^(?:-[fo]|--format|--output)$/ },
    timeout: TIMEOUT,
    unbuffer: {},
    xargs: { valued: /^(?:-[0oprtx]*[EIJLPRSadns]|--(?:arg-file|delimiter|max-args|max-chars|max-procs))$/ },
  }),
);

/** A program that runs code from an argument, or from its input. */
export interface Shell {
  names: RegExp;
  /** The option that the code follows. */
  code: RegExp;
  dialect: Dialect;
}

const SHELLS: Shell[] = [
  { names: /^(?:a|ba|z|da|k|fi)?sh$/, code: /^-[a-zA-Z]*c$/, dialect: POSIX },
  // PowerShell's simple commands, pipes and quotes are close enough to those of a POSIX shell.
  { names: /^(?:pwsh|powershell)$/, code: /^-(?:[a-z]*c|[Cc]ommand)$/, dialect: POSIX },
];

export function shellNamed(program: string): Shell | undefined {
  return SHELLS.find(({ names }) => names.test(program));
}
