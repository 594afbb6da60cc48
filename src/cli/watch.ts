/** `compile --watch`: prints what each run changed, and prints each diagnostic only once. */
import type { Diagnostic } from "../ir/diagnostic.ts";
import { actionCounts, changesText } from "../report/plan.ts";
import { listWords } from "../syntax/words.ts";
import { watchSource } from "../watch/index.ts";
import type { Recompiled } from "../watch/recompiler.ts";
import { type Invocation, type Outcome, UsageError } from "./command.ts";
import { printOutcome } from "./main.ts";
import type { CompileFlags } from "./options.ts";
import { stopProgress } from "./streams.ts";

const INCOMPATIBLE_FLAGS = ["check", "staged", "dryRun", "diff", "force", "global", "from", "json"];

/** A gap keeps its identity when only its count changes. */
function identityOf({ code, gap, at, message }: Diagnostic): string {
  return JSON.stringify(gap ? [code, gap.target, gap.feature] : [code, at.file.path, message]);
}

export async function watch({ cwd, flags, colors }: Invocation<CompileFlags>): Promise<Outcome> {
  const conflict = Object.entries(flags).find(([name, value]) => value && INCOMPATIBLE_FLAGS.includes(name))?.[0];
  if (conflict) {
    const flag = conflict.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`);
    throw new UsageError(`\`--watch\` cannot be used with \`--${flag}\``, "Remove one of them.");
  }
  let printed: Diagnostic[] = [];
  let [isFirst, wasRefused] = [true, false];
  const onRun = ({ targets, files, diagnostics, written }: Recompiled): void => {
    const known = new Set(printed.map(identityOf));
    const fresh = diagnostics.filter((diagnostic) => !known.has(identityOf(diagnostic)));
    // A failed run may stop before it finds some warnings. They are not new when a later run finds them again.
    const kept = written ? [] : printed.filter(({ severity }) => severity !== "error");
    printed = [...new Map([...kept, ...diagnostics].map((each) => [identityOf(each), each])).values()];
    const changed = files.filter(({ action }) => action !== "none");
    const time = colors.dim(new Date().toTimeString().slice(0, 8));
    const counts = isFirst || changed.length > 0 ? actionCounts(isFirst ? files : changed, true) : "up to date";
    const summary = `${changesText(files, true, colors, flags.verbose)}${time} Compiled for ${listWords(targets)}: ${counts}.\n`;
    const hints = [
      !written && fresh.length > 0 && "Nothing was written.",
      isFirst && "Watching the source. Ctrl-C stops.",
    ];
    const text = written && (isFirst || wasRefused || changed.length > 0) ? summary : "";
    // Waiting for a change is no work.
    stopProgress();
    printOutcome("compile", { text, diagnostics: fresh, hint: hints.filter(Boolean).join("\n") }, flags);
    [isFirst, wasRefused] = [false, !written];
  };
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stop.abort());
  await watchSource({ cwd, target: flags.target, signal: stop.signal, onRun });
  return {};
}
