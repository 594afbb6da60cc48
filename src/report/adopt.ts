/** Prints the plan of an adoption. */
import type { Adoption, Counts } from "../adopt/summary.ts";
import { type ItemKind, nounOf } from "../ir/kinds.ts";
import type { Content } from "../store/content.ts";
import { groupBy, unique } from "../syntax/data.ts";
import { countOf, listWords } from "../syntax/words.ts";
import { type Colors, printable, table } from "./terminal.ts";

/** A longer list is cut, unless `--verbose` is given. */
const SHOWN = 8;

function countsText(counts: Counts): string {
  const parts = Object.entries(counts).map(([kind, count]) =>
    kind === "instructions" ? "instructions" : countOf(count, nounOf(kind as ItemKind)),
  );
  return parts.join(", ");
}

/** Several files of one tool's folder are named by that folder. */
function placesText(paths: readonly string[]): string {
  const byFolder = groupBy(unique(paths), (path) => /^\.[^/]+\/[^/]+\//.exec(path)?.[0] ?? path);
  const names = [...byFolder].map(([folder, own]) => (own.length > 1 ? folder : (own[0] ?? "")));
  return names.length > 6 ? `${names.slice(0, 5).join(", ")} and ${names.length - 5} more` : names.join(", ");
}

function specRows({ specs }: Adoption, verbose: boolean): string[][] {
  return [...groupBy(specs, ({ kind }) => kind)].flatMap(([kind, own]) => {
    if (verbose || own.length <= 3)
      return own.map(({ path, action, from }) => [
        path,
        `${action === "update" ? "takes in" : "from"} ${placesText(from)}`,
      ]);
    const folder = /^(?:[^/]+\/){1,2}/.exec(own[0]?.path ?? "")?.[0];
    return [
      [`${folder} (${countOf(own.length, nounOf(kind))})`, `from ${placesText(own.flatMap(({ from }) => from))}`],
    ];
  });
}

function leftLines({ left }: Adoption, verbose: boolean): string {
  const nameOf = ({ path, entry }: Adoption["left"][number]): string => (entry ? `${path} (${entry})` : path);
  return [...groupBy(left, ({ reason }) => reason)]
    .map(([reason, own]) => {
      const shown = verbose || own.length <= 4 ? own : own.slice(0, 3);
      const rest = own.length > shown.length ? [`and ${own.length - shown.length} more`] : [];
      if (own.length === 1) return `  ${shown.map(nameOf)}: ${reason}\n`;
      return `  ${reason.replace(/^./, (first) => first.toUpperCase())}:\n${[...shown.map(nameOf), ...rest].map((name) => `    ${name}\n`).join("")}`;
    })
    .map(printable)
    .join("");
}

/** A unified diff from the disk to the plan, with a blank line after it. */
export async function adoptionDiff({ changes }: Adoption, colors: Colors): Promise<string> {
  const { diffOf } = await import("./diff.ts");
  const textOf = (content?: Content): Buffer | string | undefined =>
    content?.type === "file" ? content.bytes : content?.type === "link" ? `link to ${content.target}\n` : undefined;
  const diffs = changes
    .filter(({ worth }) => worth !== "state")
    .map(({ path, before, after }) => diffOf({ path, before: textOf(before), after: textOf(after) }, colors));
  return diffs.length > 0 ? `${diffs.join("")}\n` : "";
}

export function adoptionText(adoption: Adoption, colors: Colors, verbose = false): string {
  const { edits, differences, tools, notes, replaced, removed } = adoption;
  const cut = (rows: string[][]): string =>
    verbose || rows.length <= SHOWN + 1
      ? table(rows, "  ")
      : `${table(rows.slice(0, SHOWN), "  ")}  and ${rows.length - SHOWN} more (--verbose lists them)\n`;
  const differing = (settled: boolean): string =>
    cut(
      differences
        .filter((one) => one.settled === settled)
        .map(({ path, parts, tools: ids }) => [path, `${listWords(parts)} (${ids.join(", ")})`]),
    );
  const originals = [
    ["replaced by outputs", replaced],
    ["removed", removed],
  ] as const;
  const sections: [heading: string, body: string][] = [
    ["Source", table(specRows(adoption, verbose), "  ")],
    [
      "Hand edits",
      table(
        edits.map(({ path, to }) => [path, `goes to ${to.join(", ")}`]),
        "  ",
      ),
    ],
    [
      "Originals",
      table(
        originals.flatMap(([what, paths]) =>
          verbose
            ? paths.map((path) => [what, path])
            : paths.length > 0
              ? [[`${paths.length} ${what}`, placesText(paths)]]
              : [],
        ),
        "  ",
      ),
    ],
    ["Differences: each tool keeps its own version, unless `--prefer <tool>` picks one", differing(false)],
    ["Differences that `--prefer` settles: the other versions are dropped", differing(true)],
    [
      "What each tool gets",
      table(
        tools.flatMap(({ target, kept, gained }) =>
          Object.entries({ keeps: countsText(kept), gains: countsText(gained) })
            .filter(([, counts]) => counts !== "")
            .map((row, at) => [at === 0 ? target : "", ...row]),
        ),
        "  ",
      ),
    ],
    ["Left as it is", leftLines(adoption, verbose)],
    ["Notes", notes.map((note) => `  ${printable(note)}\n`).join("")],
  ];
  return sections.flatMap(([heading, body]) => (body === "" ? [] : `${colors.bold(heading)}\n${body}\n`)).join("");
}
