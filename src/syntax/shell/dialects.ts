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

/** Also serves for cmd, whose words, double quotes and `&` are alike. A backslash is part of a path. */
export const POWERSHELL: Dialect = {
  token: new RegExp(
    [
      /(?<redirect>[\d*]?(?:<<-?|>&|>>|[<>]))/,
      /(?<open>[$@]\()/,
      /(?<end>\|\||[;&(){}\n])/,
      /(?<pipe>\|)/,
      /(?<space>(?:[^\S\n]|,)+)/,
      /(?<joiner>`\r?\n)/,
      /(?<quote>")/,
      /@?'(?<literal>(?<=@')\r?\n.*?\n(?='@)|[^']*)'@?/,
      /`(?<escaped>.)/,
      /(?<text>\$\{[^}\n]*\}|[^\s;&|(){},`<>'"$@]+|.)/,
    ]
      .map(({ source }) => source)
      .join("|"),
    "sy",
  ),
  quotedToken: /(?<open>\$\()|(?<quote>")|`(?<escaped>.)|(?<text>[^$`"]+|.)/sy,
  prefix: /^(?:\$[\w:]+(?:\+?=)?|\+?=|!|-not|if|else|elseif|while|do|try|return|call)$/i,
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
  /** Set where all the words after that option are code. */
  takesRest?: true;
}

const SHELLS: Shell[] = [
  { names: /^(?:a|ba|z|da|k|fi)?sh$/, code: /^-[a-zA-Z]*c$/, dialect: POSIX },
  { names: /^(?:pwsh|powershell)$/, code: /^-(?:c|com|command)$/i, dialect: POWERSHELL, takesRest: true },
];

/** Git Bash needs `//c`. */
export const CMD: Shell = { names: /^cmd$/, code: /^\/\/?[ck]$/i, dialect: POWERSHELL, takesRest: true };

/** A program's name as Windows finds it: without its folder or its extension, and in lower case. */
export function plainName(path: string): string {
  return path.replace(/^.*[/\\]|\.(?:exe|cmd|bat|com|ps1)$/gis, "").toLowerCase();
}

export function shellNamed(program: string): Shell | undefined {
  const name = program.replace(/\.exe$/i, "").toLowerCase();
  return SHELLS.find(({ names }) => names.test(name));
}
