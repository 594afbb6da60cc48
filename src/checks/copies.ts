/** Makes one finding of those that repeat each other in the copies of a file. */

import { type CheckedFile, checkedFilesByPath, memoize, type Project } from "./project.ts";
import { lineAround } from "./queries/prose.ts";
import type { Finding } from "./rule.ts";

/** How much text on each side of a finding must be equal, for files of different names to count as copies. */
const CONTEXT = 80;

/** A short stand-in for each distinct text, so that keys stay small. */
const textNumbers = memoize((_project: Project) => new Map<string, number>());

function numberOf(project: Project, text: string): number {
  const numbers = textNumbers(project);
  if (!numbers.has(text)) numbers.set(text, numbers.size);
  return numbers.get(text) as number;
}

/** What a copy of the finding's file would share with it: the item's name, the whole text, or the passage. */
function signsOfCopy(project: Project, { at: { file, start } }: Finding, checked: CheckedFile | undefined): string[] {
  const bodyStart = checked?.document.bodyStart ?? 0;
  const body = (checked?.document.body || file.text).trim();
  const isWhole = start >= bodyStart + CONTEXT;
  return [
    checked ? `item ${checked.kind} ${checked.scope} ${checked.kind === "instructions" ? "" : checked.name}` : [],
    body === "" ? [] : `text ${numberOf(project, body)}`,
    isWhole ? `passage ${file.text.slice(start - CONTEXT, start + CONTEXT).trimEnd()}` : [],
  ].flat();
}

function keysOf(project: Project, finding: Finding): string[] {
  const { code, severity, message, cause, at } = finding;
  if (cause) return [`${code}\n${cause}`];
  const { before, after } = lineAround(at.file.text, at.start);
  const signs = signsOfCopy(project, finding, checkedFilesByPath(project).get(at.file.path));
  return signs.map((sign) => [code, severity, message, before + after, sign].join("\n"));
}

/** The first finding stays, and names the places of the others under `related`. */
export function foldCopies(project: Project, findings: readonly Finding[]): Finding[] {
  const [firsts, counts] = [new Map<string, Finding>(), new Map<string, number>()];
  const copies = new Map<Finding, Finding[]>();
  for (const finding of findings) {
    // The second of two equal findings in one file belongs with the second in the copy.
    const keys = keysOf(project, finding).map((key) => {
      if (finding.cause) return key;
      const inFile = `${finding.at.file.path}\n${key}`;
      counts.set(inFile, (counts.get(inFile) ?? 0) + 1);
      return `${counts.get(inFile)}\n${key}`;
    });
    const first = keys.map((key) => firsts.get(key)).find(Boolean) ?? finding;
    for (const key of keys) if (!firsts.has(key)) firsts.set(key, first);
    if (first === finding) copies.set(finding, []);
    else copies.get(first)?.push(finding);
  }
  return [...copies].map(([first, others]) => {
    const note = first.cause ? "for the same reason" : "the same in this copy";
    const notes = others.map(({ at, message }) => ({ at, note: message === first.message ? note : message }));
    const related = [...(first.related ?? []), ...notes];
    return others.length === 0 ? first : { ...first, related };
  });
}
