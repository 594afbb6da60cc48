/** The text of `agf packs outdated`, and the note on newer releases that follows an update. */
import type { OutdatedPack } from "../packs/outdated.ts";
import { shellWord } from "../syntax/quoting.ts";
import { versionOf } from "./packs.ts";
import { printable, table } from "./terminal.ts";

export function formatOutdated(packs: readonly OutdatedPack[]): string {
  const rows = packs.map(({ update, latest, ...pack }) => [
    pack.name,
    pack.range ?? "-",
    versionOf(pack),
    update ? (update.sha ? versionOf({ ...pack, ...update }) : "changed") : "-",
    latest ?? "-",
  ]);
  return table([["Pack", "Range", "Locked", "Update", "Newer release"], ...rows]);
}

/** How to move each pack to a release beyond its tag or range. */
export function newerReleasesText(packs: readonly OutdatedPack[]): string {
  const lines = packs.flatMap(({ name, range, ref, latest, latestRange }) => {
    const word = shellWord(`${name}@${range ? latestRange : latest}`);
    return latest ? `${name} stays at ${range ?? ref}, and ${latest} is out: agf packs update ${word}\n` : [];
  });
  return lines.map(printable).join("");
}
