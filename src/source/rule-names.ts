/** Gives a package's rules names of their own, since the tools keep all of a project's rules in one folder. */
import type { Draft } from "../ir/source.ts";
import { groupBy } from "../syntax/data.ts";
import { foldName } from "../syntax/file-names.ts";

export function writtenName({ document, name }: Draft): string {
  return String(document.data.name || name);
}

function folderOf({ document, scope, package: owner }: Draft): string | undefined {
  return scope ?? owner ?? (typeof document.data.scope === "string" ? document.data.scope : undefined);
}

/** The name of a rule with its folder before it, as in `packages-api-testing`. */
export function qualifiedName(draft: Draft): string {
  const folders = (folderOf(draft) ?? "").split(/[/\\]/).map((name) => name.replace(/^[.@]+/, ""));
  return [...folders.filter(Boolean), writtenName(draft)].join("-");
}

/** The rules that get their qualified name: those in a package's source, and those whose name another folder has too. */
export function rulesToQualify(drafts: readonly Draft[]): Set<Draft> {
  const rules = drafts.filter(({ kind }) => kind === "rule");
  const namesakes = groupBy(
    rules.filter((draft) => !draft.package),
    (draft) => `${draft.layer}/${foldName(writtenName(draft))}`,
  );
  const shared = [...namesakes.values()].filter((same) => new Set(same.map(folderOf)).size > 1);
  return new Set([...rules.filter((draft) => draft.package), ...shared.flat()]);
}
