/** Checks that a file name is valid on every system, and compares names as each system does. */
import { HAS_CONTROL } from "./text.ts";

const RESERVED = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;
/** `.git`, and what Windows and macOS resolve to it. */
const GIT_FOLDER = /^(?:\.git|git~1)$/i;
/** Leaves room for the longest extension and for a temporary suffix within the usual 255 bytes. */
const MAX_BYTES = 200;

/** A quick test for an unusual character, a long name, or a name that may be reserved. Other paths need no check. */
const MAY_BE_ILLEGAL =
  /[^\w./@+-]|(?:^|\/|\.)(?:\/|$)|(?:^|\/)(?:[^/]{50}|(?:\.git|con|prn|aux|nul|com\d|lpt\d)(?:[./]|$))/i;

/** Why some system refuses this file name, as words that follow "the name". Undefined if the name is valid. */
export function illegalInName(name: string): string | undefined {
  if (!MAY_BE_ILLEGAL.test(name) && !name.includes("/")) return undefined;
  if (name === "" || name === "." || name === "..") return "is not a file name";
  if (/[/\\]/.test(name)) return "has a slash, and must be one part of a path";
  if (GIT_FOLDER.test(name.replace(/\p{Cf}/gu, ""))) return "is reserved for git's own folder";
  if (HAS_CONTROL.test(name)) return "has a control character";
  const character = /[<>:"|?*]/.exec(name)?.[0];
  if (character) return `has \`${character}\`, which Windows does not allow`;
  if (/[. ]$/.test(name)) return "ends in a dot or a space, which Windows does not allow";
  if (RESERVED.test(name)) return "is reserved on Windows";
  return name.length > MAX_BYTES / 4 && Buffer.byteLength(name) > MAX_BYTES
    ? `is over ${MAX_BYTES} bytes long`
    : undefined;
}

export function illegalInPath(path: string): string | undefined {
  if (!MAY_BE_ILLEGAL.test(path)) return undefined;
  for (const name of path.split("/")) {
    const problem = illegalInName(name);
    if (problem) return problem;
  }
  return undefined;
}

/** A name in Unicode's composed form (NFC), in which `é` is one character. */
export function composedName(name: string): string {
  return /[^ -~]/.test(name) ? name.normalize("NFC") : name;
}

/** Two paths with the same folded form are one file on macOS or Windows. */
export function foldName(name: string): string {
  return composedName(name).toLowerCase();
}

/** Whether agf can compare two layouts of such a file by their meaning. */
export function isFormattable(path: string): boolean {
  return /\.(?:mdc?|jsonc?|ya?ml|toml|[cm]?[jt]s|[jt]sx|s?css|html)$/i.test(path);
}

export function isMarkdownPath(path: string): boolean {
  return /\.mdc?$/i.test(path);
}
