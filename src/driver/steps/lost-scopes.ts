/**
 * Finds the specs whose scope is gone. A spec in `rules/packages/api/` is limited to `packages/api/` only while the
 * project has that folder. After the folder is renamed or deleted, the spec would apply to the whole project. The
 * outputs of the last compile show that it was limited.
 */
import { posix } from "node:path";
import { ifGitWorks, latestCommits } from "../../disk/git.ts";
import { readText, statOf } from "../../disk/read.ts";
import { repositoryOf } from "../../disk/repository.ts";
import { conditionOf } from "../../emit/instructions/activation.ts";
import { collect, type Diagnostic, error } from "../../ir/diagnostic.ts";
import { nounOf } from "../../ir/kinds.ts";
import type { Draft } from "../../ir/source.ts";
import { recordsOnDisk } from "../../plan/records.ts";
import { asBuffer, hashOf } from "../../store/content.ts";
import { groupBy, unique } from "../../syntax/data.ts";
import { folderGlob } from "../../syntax/globs.ts";
import { wholeFile } from "../../syntax/text.ts";
import type { Build } from "../mode.ts";

/** Whether a generated text limits something to the folder: by a pattern, a line of the index or a description. */
function limitsTo(text: string, folder: string): boolean {
  const signs = [folderGlob(folder), conditionOf({ mode: "glob", globs: [], excluded: [], folder }), `In ${folder}/: `];
  // A match does not count if it is the end of a longer path.
  return signs.some((sign) => text.split(sign).some((part, at, all) => at < all.length - 1 && !/[\w./*-]$/.test(part)));
}

function stemOf(path: string): string {
  return posix.basename(path).replace(/\..*/, "");
}

/** `drafts` are the specs in a subfolder whose name is not a folder of the project. */
export function lostScopes({ root, outputs, targets }: Build, drafts: Draft[]): Diagnostic[] {
  const records = recordsOnDisk(root);
  const recorded = unique(records.flatMap(({ path, kind }) => (kind === "file" ? path : [])));
  const byStem = groupBy(recorded, stemOf);
  const fresh = new Map(outputs.flatMap((file) => (file.type === "file" ? [[file.path, file.content]] : [])));
  const instructionFiles = targets.flatMap(({ instructions }) => instructions ?? []);
  const indexes = instructionFiles.flatMap(({ file, retreat }) => [file, retreat?.file ?? file]);
  const outputsOf = groupBy(
    outputs.flatMap(({ path, from }) => from.map((item) => ({ path, spec: item.path }))),
    ({ spec }) => spec,
  );
  const texts = new Map<string, string>();
  const oldText = (path: string): string => {
    const text = texts.get(path) ?? collect([], () => readText(root, path).text) ?? "";
    texts.set(path, text);
    return text;
  };

  const hashes = new Map(records.map(({ path, hash }) => [path, hash]));
  /** A fresh clone has no ignored outputs to read. There, it is enough that the output changes and git had the folder. */
  const absentOutputChanges = (path: string, folder: string): boolean =>
    !statOf(root, path) &&
    hashes.get(path) !== hashOf(asBuffer(fresh.get(path) ?? "")) &&
    Boolean(repositoryOf(root) && ifGitWorks(() => latestCommits(root, "HEAD", [`${folder}/`], 1).length > 0));
  const wasLimited = (path: string, folder: string): boolean =>
    !limitsTo(String(fresh.get(path) ?? ""), folder) &&
    (limitsTo(oldText(path), folder) || absentOutputChanges(path, folder));
  return [...groupBy(drafts, ({ subfolder = "" }) => subfolder)].flatMap(([folder, group]) => {
    const hadFiles = recorded.some((path) => path.startsWith(`${folder}/`) && !fresh.has(path));
    const wasIndexed = unique(indexes).some((path) => recorded.includes(path) && wasLimited(path, folder));
    const hadOwnFile = ({ name, document }: Draft): boolean =>
      (byStem.get(stemOf(String(document.data.name ?? name))) ?? []).some((path) => wasLimited(path, folder)) &&
      !outputsOf.get(document.file.path)?.some(({ path }) => limitsTo(String(fresh.get(path) ?? ""), folder));
    return group
      .filter((draft) => hadFiles || wasIndexed || hadOwnFile(draft))
      .map(({ kind, document }) => {
        const noun = nounOf(kind);
        const message = `this ${noun} was only for \`${folder}/\`, which is gone, so it would no longer be limited to a folder`;
        const help = `Move the ${noun} to the subfolder with the folder's new name, or delete it. If it is for the whole project, move it out of \`${folder}/\`.`;
        return error("AGF062", wholeFile(document.file.path), message, help);
      });
  });
}
