/** The programs that start other commands: wrappers and shells. */
import { type Dialect, POSIX } from "./dialects.ts";

/** A program that runs the command in its arguments. */
export interface Wrapper {
  /** The options whose value is the next word. */
  valued?: RegExp;
  /** How many operands stand before the command. */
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
