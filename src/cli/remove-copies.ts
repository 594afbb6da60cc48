/** `agf compile --remove-copies`: lets git change links that have copies in their places. It needs no valid source. */
import { hasErrors } from "../ir/diagnostic.ts";
import { withLinkCopies } from "../modes/checkout.ts";
import { projectRoot } from "../source/root.ts";
import { countOf } from "../syntax/words.ts";
import type { Invocation, Outcome } from "./command.ts";
import type { CompileFlags } from "./options.ts";

export async function removeLinkCopies({ cwd }: Invocation<CompileFlags>): Promise<Outcome> {
  const root = projectRoot(cwd);
  const removed = await withLinkCopies(root, (code, checkout) => code.removeCopies(checkout, root, "repository"));
  const { paths = [], diagnostics = [] } = removed ?? {};
  const next = paths.length > 0 && !hasErrors(diagnostics);
  return {
    diagnostics,
    json: { command: "compile --remove-copies", removed: paths },
    text: `Removed the copies of ${countOf(paths.length, "link")}.\n`,
    hint: next ? "Run your git command. Then `agf compile` makes the copies again." : undefined,
  };
}
