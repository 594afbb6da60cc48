/** Rewrites an outcome for `--global`: paths start at the home folder, and the next command needs the flag too. */
import { USERS } from "../../targets/users.ts";
import { type Diagnostic, diagnosticOf } from "../ir/diagnostic.ts";
import { findHome, type Home, spelledOut } from "../layers/home.ts";
import { moverOf } from "../layers/user-targets.ts";
import { unique } from "../syntax/data.ts";
import type { Span } from "../syntax/text.ts";
import type { Outcome } from "./command.ts";

const COMMAND = /(?<=`agf (?:compile|adopt|new|undo|eject|doctor|lint|validate|status|list))(?=[ `])(?! --global)/g;

/** Matches a word that starts with a folder or file that `--global` reads or writes. */
function pathPattern(home: Home): RegExp {
  const paths = Object.values(USERS).flatMap(({ user = {} }) =>
    Object.values(user)
      .filter((path) => typeof path === "string")
      .map(moverOf(home, user)),
  );
  const tops = unique([home.folder, ".agents", ...paths].map((path) => path.split("/")[0] ?? ""));
  const names = tops.map((name) => name.replace(/\W/g, "\\$&")).join("|");
  return new RegExp(`(?<=^|[\\s\`(])(?:${names})(?:/[^\\s\`]*|(?<=\\.json))`, "g");
}

/** With `showsFiles`, the text quotes the user's files, and stays as it is. */
export async function inHomeTerms(run: () => Promise<Outcome>, showsFiles: boolean): Promise<Outcome> {
  const home = findHome();
  const pattern = pathPattern(home);
  const words = (text: string): string =>
    text.replace(pattern, (path) => spelledOut(home, path)).replace(COMMAND, " --global");
  const span = (at: Span): Span => ({ ...at, file: { ...at.file, path: words(at.file.path) } });
  const reworded = ({ at, message, help, related, ...rest }: Diagnostic): Diagnostic => ({
    ...rest,
    at: span(at),
    message: words(message),
    help: words(help),
    related: related?.map((other) => ({ ...other, at: span(other.at) })),
  });
  const outcome = await run().catch((thrown): Outcome => {
    const diagnostic = diagnosticOf(thrown);
    if (!diagnostic || diagnostic.code === "AGF027") throw thrown;
    return { diagnostics: [diagnostic] };
  });
  const { text, hint, json, diagnostics } = outcome;
  const inJson = (_: string, value: unknown): unknown => (typeof value === "string" ? words(value) : value);
  return {
    ...outcome,
    text: text && !showsFiles ? words(text) : text,
    hint: hint && words(hint),
    json: json && JSON.parse(JSON.stringify(json, inJson)),
    diagnostics: diagnostics?.map(reworded),
  };
}
