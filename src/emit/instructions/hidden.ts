/** Finds hand-written files that hide a generated one, in tools that load only the first instruction file they find. */
import { posix } from "node:path";
import { type Diagnostic, warning } from "../../ir/diagnostic.ts";
import type { Output } from "../../ir/output.ts";
import { wholeFile } from "../../syntax/text.ts";
import { startsWithMarker } from "../marker.ts";
import type { Target } from "../target.ts";

/** `textOf` gives a project file's text, if it exists. `isRecorded` tells whether an earlier compile wrote a file. */
export function hiddenInstructions(
  targets: readonly Target[],
  outputs: readonly Output[],
  textOf: (path: string) => string | undefined,
  isRecorded: (path: string) => boolean,
): Diagnostic[] {
  const isWritten = (file: string): boolean => outputs.some(({ path }) => path === file);
  // A file with the marker is a link to an output, comes from the local layer, or is about to be deleted.
  const isHandWritten = (file: string): boolean => {
    const text = textOf(file);
    return text !== undefined && !startsWithMarker(text) && !isRecorded(file);
  };
  return targets.flatMap(({ id, capabilities: { name, kinds } }) => {
    const describe = (hider: string, hidden: string | undefined, help: string): Diagnostic => {
      const message = `${name} loads this instead of \`${hidden}\`, so it does not get the source's instructions`;
      const gap = { target: id, feature: "instructions", count: 1 };
      return { ...warning("AGF201", wholeFile(hider), message, help), gap, isStanding: true as const };
    };
    const { firstOf = [], nested = [], overriddenBy } = kinds.instructions ?? {};
    const ours = firstOf.findIndex(isWritten);
    const first = firstOf.slice(0, Math.max(ours, 0)).find(isHandWritten);
    if (first) return describe(first, firstOf[ours], "Add it to the source with `agf adopt`, or delete it.");
    if (!overriddenBy) return [];
    return outputs.flatMap(({ path, from, targets: readers }) => {
      const isLoaded = nested.includes(posix.basename(path)) && readers.includes(id);
      if (!isLoaded || from.every(({ kind }) => kind === "skill")) return [];
      const override = posix.join(posix.dirname(path), overriddenBy);
      const help =
        "Move its text into the source, or into `.agnostic-ai/local/` if it is only for you. Then delete it.";
      return isHandWritten(override) ? describe(override, path, help) : [];
    });
  });
}
