import { findGitBash } from "../../src/adapter/shells.ts";

/** Windows has no file modes, user ids, signals or FIFOs, so a test of those is skipped there. */
export const IS_WINDOWS = process.platform === "win32";

/** The shell for a line that agf writes for a POSIX shell. On Windows that is Git Bash, as it is for the tools. */
export const SH = (IS_WINDOWS && findGitBash(process.env)) || "sh";
