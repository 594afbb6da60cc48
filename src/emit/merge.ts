/** Makes the outputs unique: one for each file, and one for each entry of a shared file. */
import { type Diagnostic, error } from "../ir/diagnostic.ts";
import type { EntryOutput, FileOutput, Output } from "../ir/output.ts";
import { groupBy, isFields, mergeFields, unique } from "../syntax/data.ts";
import { foldName } from "../syntax/file-names.ts";
import { compareText, wholeFile } from "../syntax/text.ts";
import { fieldsAt } from "./config/entries.ts";

/** Returns `kept` with the targets and the contributors of `others` added. */
function joined<Kind extends Output>(kept: Kind, others: readonly Output[]): Kind {
  if (others.length === 0) return kept;
  const all = [kept, ...others];
  const known = new Set(kept.from.map(({ path }) => path));
  const added = others.flatMap(({ from }) => from).filter(({ path }) => !known.has(path) && known.add(path));
  return { ...kept, targets: unique(all.flatMap(({ targets }) => targets)), from: [...kept.from, ...added] };
}

function collision(first: Output, second: Output): Diagnostic {
  const [a, b] = [first.from[0]?.path ?? first.path, second.from[0]?.path ?? second.path];
  const where =
    first.path === second.path
      ? `\`${first.path}\``
      : `\`${first.path}\` and \`${second.path}\`, which clash on macOS or Windows`;
  const who =
    a === b
      ? `${first.targets[0]} and ${second.targets[0]} need different contents for`
      : `${a} and ${b} would both write`;
  return error("AGF050", wholeFile(b), `${who} ${where}`, "Rename one of them, or limit one to other targets.");
}

function sameFile(a: FileOutput, b: Output): boolean {
  return (
    b.type === "file" &&
    a.path === b.path &&
    a.executable === b.executable &&
    Buffer.from(a.content).equals(Buffer.from(b.content))
  );
}

/** The later of two values for one key wins, and a key below another entry's goes into that entry's value. */
function mergeEntries(entries: EntryOutput[]): EntryOutput[] {
  const merged = new Map<string, EntryOutput>();
  for (const [key, same] of groupBy(entries, ({ mode, at, value }) =>
    JSON.stringify(mode === "item" ? [at, value] : at),
  )) {
    const kept = same.findLast(({ mode }) => mode !== "default") ?? (same[0] as EntryOutput);
    merged.set(key, joined(kept, same.filter((entry) => entry !== kept).reverse()));
  }
  for (const [key, entry] of merged) {
    for (let length = 1; entry.mode === "key" && length < entry.at.length; length++) {
      const parentKey = JSON.stringify(entry.at.slice(0, length));
      const parent = merged.get(parentKey);
      if (parent?.mode !== "key") continue;
      const below = fieldsAt(entry.at.slice(length).map(String), entry.value);
      const value = mergeFields(isFields(parent.value) ? parent.value : {}, below);
      merged.set(parentKey, { ...joined(parent, [entry]), value });
      merged.delete(key);
      break;
    }
  }
  return [...merged.values()];
}

/** Sorted by path; within a shared file, in the order in which they were emitted. */
export function mergeOutputs(outputs: Output[], diagnostics: Diagnostic[]): Output[] {
  const byPath = groupBy(outputs, ({ path }) => foldName(path));
  const merged = [...byPath.values()].flatMap((group): Output[] => {
    if (group.length === 1) return group;
    const [first, ...rest] = group as [Output, ...Output[]];
    const clash = rest.find((other) =>
      first.type === "file" ? !sameFile(first, other) : other.type !== first.type || other.path !== first.path,
    );
    if (clash) diagnostics.push(collision(first, clash));
    if (first.type === "entry" && !clash) return mergeEntries(group as EntryOutput[]);
    if (first.type === "block" && !clash) {
      const text = unique(group.map((block) => (block.type === "block" ? block.text : ""))).join("");
      return [{ ...joined(first, rest), text } as Output];
    }
    return [joined(first, rest)];
  });
  return merged.sort((a, b) => compareText(a.path, b.path));
}
