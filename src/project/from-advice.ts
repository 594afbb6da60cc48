import { targetsNamed } from "../../targets/index.ts";
import type { Diagnostic } from "../ir/diagnostic.ts";
import { listWords } from "../syntax/words.ts";
import { parseTargets, type TargetFlag } from "./select.ts";

/** The usual ways out of AGF204 would end `--from`: `adopt` makes a source, and a bare `--force` deletes every output. */
export function adviseFrom(diagnostics: Diagnostic[], flags: { from?: TargetFlag; target?: TargetFlag }): Diagnostic[] {
  const from = parseTargets(flags.from);
  const tools = listWords(
    targetsNamed(from).map(({ capabilities }) => `${capabilities.name}'s`),
    "or",
  );
  const targets = flags.target === undefined ? "" : ` -t ${parseTargets(flags.target)}`;
  const help = `To keep this text, put it in ${tools} own file. \`agf compile --from ${from}${targets} --force\` then replaces it here, and \`agf undo\` brings it back. \`agf adopt\` makes a source instead, which ends \`--from\`.`;
  return diagnostics.map((found) => (found.code === "AGF204" ? { ...found, help } : found));
}
