/** `compile --watch`: says what each run changed, and each diagnostic once. */
import type { Diagnostic } from "../ir/diagnostic.ts";
import { actionCounts, changesText } from "../report/plan.ts";
import { listWords } from "../syntax/words.ts";
import { watchSource } from "../watch/index.ts";
import type { Recompiled } from "../watch/recompiler.ts";
import { type Invocation, type Outcome, UsageError } from "./command.ts";
import type { CompileFlags } from "./commands/compile.ts";
import { printOutcome } from "./main.ts";

const RIVALS = ["check", "staged", "dryRun", "diff", "force", "global", "from", "json"];

/** A gap is the same gap while its count changes. */
function identityOf({ code, gap, at, message }: Diagnostic): string {
  return JSON.stringify(gap ? [code, gap.target, gap.feature] : [code, at.file.path, message]);
}

export async function watch({ cwd, flags, colors }: Invocation<CompileFlags>): Promise<Outcome> {
  const rival = Object.entries(flags).find(([name, value]) => value && RIVALS.includes(name))?.[0];
  if (rival) {
    const flag = rival.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`);
    throw new UsageError(`\`--watch\` does not go with \`--${flag}\``, "Leave out one of them.");
  }
  let said: Diagnostic[] = [];
  let [isFirst, wasRefused] = [true, false];
  const onRun = ({ targets, files, diagnostics, written }: Recompiled): void => {
    const known = new Set(said.map(identityOf));
    const fresh = diagnostics.filter((diagnostic) => !known.has(identityOf(diagnostic)));
    // A run that failed may not have come as far as some warnings, which are not new when they return.
    const kept = written ? [] : said.filter(({ severity }) => severity !== "error");
    said = [...new Map([...kept, ...diagnostics].map((each) => [identityOf(each), each])).values()];
    const changed = files.filter(({ action }) => action !== "none");
    const time = colors.dim(new Date().toTimeString().slice(0, 8));
    const counts = isFirst || changed.length > 0 ? actionCounts(isFirst ? files : changed, true) : "up to date";
    const summary = `${changesText(files, true, colors, flags.verbose)}${time} Compiled for ${listWords(targets)}: ${counts}.\n`;
    const hints = [
      !written && fresh.length > 0 && "Nothing was written.",
      isFirst && "Watching the source. Ctrl-C stops.",
    ];
    const text = written && (isFirst || wasRefused || changed.length > 0) ? summary : "";
    printOutcome("compile", { text, diagnostics: fresh, hint: hints.filter(Boolean).join("\n") }, flags);
    [isFirst, wasRefused] = [false, !written];
  };
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  await watchSource({ cwd, target: flags.target, signal: stop.signal, onRun });
  return {};
}
