/** The deny rules and ignore patterns that the team keeps by hand in the tools' own files. */
import { targetsNamed } from "../../targets/index.ts";
import { collect } from "../ir/diagnostic.ts";
import { findBlock } from "../plan/edit/block.ts";
import { recordsOnDisk } from "../plan/records.ts";
import { hashOfValue } from "../plan/value-tree.ts";
import { type Denial, ignoreDenial, ruleDenials } from "../source/denied.ts";
import { type Pending, SourceFiles } from "../source/files.ts";
import { asList, type Value, valueAt } from "../syntax/data.ts";
import { parseJson } from "../syntax/json.ts";

/** What agf wrote there does not count, since the source may have dropped it since. */
export function nativeDenials(root: string, ids: string[], pending?: Pending): Denial[] {
  // These files are outputs too, so they must not be listed among the source's.
  const files = new SourceFiles(root, pending);
  const read = (path: string) => (files.kindOf(path) ? collect([], () => files.text(files.entry(path))) : undefined);
  const isGenerated = (path: string, rule: Value): boolean => {
    const records = recordsOnDisk(root);
    const hash = hashOfValue(rule);
    return records.some((record) => record.path === path && record.kind === "item" && record.hash === hash);
  };
  return targetsNamed(ids).flatMap(({ permissions, ignore }) => {
    const denials: Denial[] = [];
    const [lists, at] = [permissions?.lists, permissions?.lists?.at.deny];
    const settings = lists && at && read(lists.file);
    if (settings) {
      const rules = asList(
        valueAt(
          collect([], () => parseJson(settings).data),
          at,
        ),
      );
      for (const rule of rules) {
        const isStale = (): boolean => isGenerated(settings.path, rule);
        denials.push(...ruleDenials(root, settings.path, [rule]).map((denial) => ({ ...denial, isStale })));
      }
    }
    const list = ignore && read(ignore.file);
    if (list) {
      const { start = 0, end = 0 } = collect([], () => findBlock(list.path, list.text)) ?? {};
      denials.push(ignoreDenial(root, list.path, list.text.slice(0, start) + list.text.slice(end)));
    }
    return denials;
  });
}
