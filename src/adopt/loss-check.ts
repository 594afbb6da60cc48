/** The step that reads the planned files as the tools would, and decides what to do about each loss. */
import type { Target } from "../emit/target.ts";
import type { NativeItem } from "../read/item.ts";
import { type Load, loadsOf, versionsOf } from "../read/loads.ts";
import type { NativeProject } from "../read/project.ts";
import { groupBy } from "../syntax/data.ts";
import { describeLost, type ItemToLeave } from "./left-alone.ts";
import { findLosses, findTruncations, type Loss, type Truncation } from "./losses.ts";
import { plannedProject } from "./planned.ts";
import type { AdoptionInput, Decisions, FileNote, Proposal } from "./round.ts";
import { NO_CAP_FIXES, raiseCaps, settingToRaise, withholdRules } from "./size-caps.ts";

/** Returns a function that lists what a tool loads now and must still load afterwards. */
function requiredLoads(
  { project, loads, generated, options, ...input }: AdoptionInput,
  { specs }: Proposal,
): (tool: Target) => Load[] {
  const redundant = new Set(input.redundant);
  // `--prefer` drops versions on purpose. The preferred one is still checked if an existing spec could override it.
  const dropped = new Set(
    [...specs.values()].flatMap(({ differences, from, base }) =>
      differences?.settled ? from.filter(({ target }) => !base || target !== options.prefer) : [],
    ),
  );
  const isExempt = (item: NativeItem): boolean =>
    dropped.has(item) ||
    generated.has(item) ||
    (redundant.has(item) && (options.prefersForeign || item.kind === "hook"));
  const exemptFiles = new Set(
    project.files.filter((file) => project.items(file).some(isExempt)).map(({ path }) => path),
  );
  return (tool) =>
    versionsOf(tool, loads.get(tool) ?? []).filter(
      // A hook stays with the tool that it was written for, and a note says so.
      ({ item, via, why }) => !isExempt(item) && !exemptFiles.has(via ?? "") && (item.kind !== "hook" || why === "own"),
    );
}

/** Returns a function that finds the adopted item which must be left alone to prevent a loss. */
function originalFinder({
  taken,
}: Proposal): (lost: Load, required: readonly Load[]) => { item?: NativeItem; isImporter?: boolean } {
  const takenItems = new Set(taken);
  const takenAt = groupBy(taken, ({ file }) => file.path);
  const itemAt = (path = ""): NativeItem | undefined => takenAt.get(path)?.[0];
  return ({ item, via }, required) => {
    if (takenItems.has(item)) return { item };
    const importer = via && (itemAt(via) ?? itemAt(required.find((load) => load.item.file.path === via)?.via));
    if (importer) return { item: importer, isImporter: true };
    // A server that stays may get disabled because another tool's server of the same name is adopted.
    const servers = item.kind === "mcp" ? taken.filter(({ kind }) => kind === "mcp") : [];
    return { item: [...(takenAt.get(item.file.path) ?? []), ...servers].find(({ name }) => name === item.name) };
  };
}

/** The adopted item to leave alone so that a text is not truncated: the text's own original, or one that shares its cap. */
function causeOfTruncation({ taken, build, specs }: Proposal, loss: Truncation): ItemToLeave | undefined {
  const { path } = loss.load.item.file;
  const parts = build.outputs.flatMap((output) => (loss.cut.chain.includes(output.path) ? output.from : []));
  const item =
    taken.find(({ file }) => file.path === path) ?? parts.flatMap((part) => specs.get(part.path)?.from ?? [])[0];
  const elsewhere = item?.file.path === path ? undefined : "same-size-cap";
  return item && { item, reason: { code: "would-lose", loss, elsewhere }, remembered: true };
}

/** Either the decisions for another round, or the losses that no decision can prevent. */
type LossCheck = { retry: Decisions } | { losses: Loss[]; notes: FileNote[]; after: NativeProject };

export function checkForLoss(input: AdoptionInput, { left, capFixes }: Decisions, proposal: Proposal): LossCheck {
  const after = plannedProject(input.location, proposal);
  const [requiredOf, originalOf] = [requiredLoads(input, proposal), originalFinder(proposal)];
  const redundant = new Set(input.redundant);
  const toLeave: ItemToLeave[] = [];
  const truncations: Truncation[] = [];
  const losses: Loss[] = [];
  const notes: FileNote[] = [];
  for (const tool of input.targets) {
    const [required, loads] = [requiredOf(tool), loadsOf(after, tool)];
    const before = { project: input.project, loads: input.loads.get(tool) ?? [] };
    truncations.push(...findTruncations(tool, before, { project: after, loads }));
    for (const loss of findLosses(tool, required, loads)) {
      const { item, isImporter } = originalOf(loss.load, required);
      if (!item) {
        losses.push(loss);
      } else if (redundant.has(item) && loss.lost.code === "field") {
        // Another compiler adds its own fields to its outputs. Its source says what the user meant.
        notes.push({
          path: loss.load.item.file.path,
          text: `${describeLost(loss.lost)} differs from the source, and the source's value is used`,
        });
      } else {
        const elsewhere = isImporter ? "imported" : undefined;
        toLeave.push({
          item,
          reason: { code: "would-lose", loss, elsewhere, isCopy: redundant.has(item) },
          remembered: true,
        });
      }
    }
  }
  // Leaving an item alone changes the sizes of the outputs, so truncations wait for the next round.
  if (toLeave.length > 0) return { retry: { left: left.with(toLeave), capFixes } };

  const withheld = withholdRules(input, proposal, capFixes, truncations);
  if (withheld) return { retry: { left, capFixes: withheld } };

  // Once these items are left alone, the earlier fixes may be needless. So caps are raised only after that.
  const atFixedCaps = truncations.filter((loss) => !settingToRaise(input, capFixes, loss));
  const causes = atFixedCaps.flatMap((loss) => causeOfTruncation(proposal, loss) ?? []);
  if (causes.length > 0) return { retry: { left: left.with(causes), capFixes: NO_CAP_FIXES } };

  const raised = raiseCaps(input, capFixes, truncations);
  if (raised) return { retry: { left, capFixes: raised } };
  return { losses: [...losses, ...truncations], notes, after };
}
