/** Reports the effects of tools that read each other's folders: a second copy of a spec, or a spec meant for others. */
import type { CrossRead } from "../../capabilities/types.ts";
import { type ItemKind, nounOf } from "../ir/kinds.ts";
import { hasInPlace, type Item } from "../ir/source.ts";
import type { Fields } from "../syntax/data.ts";
import { addGap, type Emission } from "./emission.ts";
import type { Target } from "./target.ts";

/** A folder or file that holds a copy of an item, and the targets that the copy was written for. */
interface Copy {
  place: string;
  targets: readonly Target[];
}

/** How `target` reads another tool's file or folder. It does not count if a setting can stop it: `stopCrossReads` sets that. */
export function crossRead(target: Target, kind: ItemKind, place: string | undefined): CrossRead | undefined {
  return target.capabilities.kinds[kind]?.reads?.find(({ path, offBy }) => path === place && !offBy);
}

/** Sets the keys that keep a tool from loading what was written for others. A value that the user has set stays. */
export function stopCrossReads({ targets, outputs }: Emission): void {
  for (const { id, capabilities, settings } of targets) {
    for (const { path: place, offBy } of Object.values(capabilities.kinds).flatMap(({ reads = [] }) => reads)) {
      const read = offBy && outputs.find(({ path }) => path === place || path.startsWith(`${place}/`));
      if (!read || !settings) continue;
      const entry = { at: offBy.split("."), mode: "default", value: false, from: read.from } as const;
      outputs.push({ type: "entry", path: settings.file, format: settings.format, targets: [id], ...entry });
    }
  }
}

/** The frontmatter that keeps the other enabled tools from loading a file in this folder. */
export function hidingFields({ targets }: Emission, kind: ItemKind, place: string): Fields {
  return Object.assign({}, ...targets.map((target) => crossRead(target, kind, place)?.unless));
}

export function reportLeak(emission: Emission, target: Target, item: Item, place: string): void {
  const loss = `it also reads \`${place}\`, so it gets what is meant for other tools`;
  const help =
    "agf cannot prevent this. Write the text so that it suits both tools, or remove one of them from `targets`.";
  addGap(emission, target, item, { code: "AGF208", feature: `${item.kind}.target`, loss, help });
}

export function reportSecondCopy(
  emission: Emission,
  target: Target,
  item: Item,
  place: string,
  copies: CrossRead["copies"],
): void {
  if (copies === "one") return;
  const outcome = copies === "both" ? "so it gets" : "and may get";
  const loss = `it also reads \`${place}\`, ${outcome} a second copy of the ${nounOf(item.kind)}`;
  const help = "Turn off its reading of other tools' files, if it has such a setting.";
  addGap(emission, target, item, {
    code: copies === "both" ? "AGF207" : "AGF203",
    feature: `${item.kind}.copies`,
    loss,
    help,
  });
}

/** `kind` is what the copies are to the tools: a command may have been written as a skill. */
export function checkCrossReads(
  emission: Emission,
  item: Item,
  kind: ItemKind,
  copies: readonly Copy[],
  isMeant: (id: string) => boolean,
): void {
  for (const target of emission.targets) {
    if (!target.capabilities.kinds[kind]?.reads) continue;
    for (const { place, targets } of copies) {
      const read = targets.includes(target) ? undefined : crossRead(target, kind, place);
      if (!read || read.unless) continue;
      if (!isMeant(target.id)) reportLeak(emission, target, item, place);
      else if (hasInPlace(item, target.id) || copies.some((copy) => copy.targets.includes(target)))
        reportSecondCopy(emission, target, item, place, read.copies);
      break;
    }
  }
}
