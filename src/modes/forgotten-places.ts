/** Stops a plain compile of a project that needs `--from`. */
import { TARGETS } from "../../targets/index.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import type { Output } from "../ir/output.ts";
import { isPersonalRecord, readRecords } from "../plan/records.ts";
import { findNativeFiles } from "../read/classify.ts";
import { openTree } from "../read/tree.ts";
import { toolsFound } from "../read/usable.ts";
import { Changeset } from "../store/changeset.ts";
import { projectDestination } from "../store/destination.ts";
import { wholeFile } from "../syntax/text.ts";

/**
 * Refuses a project with no specs that looks as `compile --from` leaves one: it has outputs for some tools, and
 * hand-written files of a tool with no outputs. `wanted` are the outputs of the config and the local layer.
 */
export function refuseForgottenFrom(root: string, wanted: readonly Output[]): void {
  const { records } = readRecords(new Changeset(projectDestination(root)));
  if (records.every((record) => isPersonalRecord(record) || wanted.some(({ path }) => path === record.path))) return;
  const written = new Set(records.flatMap(({ path, targets }) => [path, ...targets]));
  const byHand = findNativeFiles(openTree(root), TARGETS).filter(({ path }) => !written.has(path));
  const from = toolsFound(byHand, TARGETS).flatMap(({ id }) => (written.has(id) ? [] : id));
  if (from.length === 0) return;
  const message = "this project has generated files and no specs, so only `compile --from` can update them";
  const help = `Run \`agf compile --from ${from.join(",")}\`; with \`--check\` it only looks for drift. \`agf adopt\` makes a source, and \`agf compile --force\` deletes the generated files.`;
  throw new Refusal(error("AGF002", wholeFile(""), message, help));
}
