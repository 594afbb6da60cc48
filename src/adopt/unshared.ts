/** For `adopt --check` and `doctor`: the hand-written items that some targets lack, and that a plan would give them. */
import { ADAPTER } from "../emit/guards/adapter.ts";
import { type Diagnostic, error } from "../ir/diagnostic.ts";
import { type ItemKind, nounOf } from "../ir/kinds.ts";
import type { Contributor, Output } from "../ir/output.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { listWords } from "../syntax/words.ts";

export interface Unshared {
  /** The hand-written file. */
  path: string;
  kind: ItemKind;
  name: string;
  /** The targets that lack it. */
  targets: string[];
  /** The command that gives it to them: `compile` if the config names its place already. */
  fix: "adopt" | "compile";
}

/** A hand-written item, and the targets that load it as it is. */
export type HandWritten = Omit<Unshared, "targets"> & { loadedBy: readonly string[] };

/** `originOf` gives the hand-written item behind a part of an output, unless the disk has that part already. */
export function findUnshared(
  outputs: readonly Output[],
  originOf: (part: Contributor, output: Output) => HandWritten | undefined,
): Unshared[] {
  // One adapter serves all tools, so it also names the items that only the others get.
  const found = outputs
    .filter(({ path }) => path !== ADAPTER)
    .flatMap((output) =>
      output.from.flatMap((part) => {
        const origin = originOf(part, output);
        return origin ? output.targets.flatMap((id) => (origin.loadedBy.includes(id) ? [] : { origin, id })) : [];
      }),
    );
  return [...groupBy(found, ({ origin }) => `${origin.path}\n${origin.kind}\n${origin.name}`).values()].map((same) => {
    const { path, kind, name, fix } = (same[0] as (typeof found)[number]).origin;
    return { path, kind, name, fix, targets: unique(same.map(({ id }) => id)) };
  });
}

export function nameOfUnshared({ kind, name }: Unshared): string {
  if (kind === "settings") return "some of these settings";
  return kind === "instructions" ? "these instructions" : `the ${nounOf(kind)} \`${name}\``;
}

export function unsharedDiagnostic(item: Unshared): Diagnostic {
  const { path, targets, fix } = item;
  const message = `${listWords(targets)} ${targets.length === 1 ? "lacks" : "lack"} ${nameOfUnshared(item)}`;
  const help =
    fix === "compile"
      ? "Run `agf compile`, and commit the result."
      : "Run `agf adopt --apply`. If it is only for this tool, list the file under `sync.unmanaged`.";
  return error("AGF075", wholeFile(path), message, help);
}
