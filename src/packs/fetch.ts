/** Reads a pack from its source into memory. Nothing of the pack is run, and nothing outside it is read. */
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { hasUncommittedChanges } from "../disk/git.ts";
import { type Diagnostic, hasErrors, warning } from "../ir/diagnostic.ts";
import { INSTRUCTIONS_FILE, SOURCE_FOLDER, SPEC_FOLDERS } from "../ir/kinds.ts";
import { SourceFiles } from "../source/files.ts";
import { illegalInPath } from "../syntax/file-names.ts";
import { wholeFile } from "../syntax/text.ts";
import { locationOf, notFetched } from "./address.ts";
import { checkOut } from "./checkout.ts";
import { listPack, type PackFiles, readPack } from "./content.ts";
import type { Pack } from "./lock.ts";

export interface Fetched {
  files: PackFiles;
  sha?: string;
  diagnostics: Diagnostic[];
}

const LEFT_OUT = {
  [INSTRUCTIONS_FILE]: "A pack shares instructions as a rule without globs.",
  overlays: "A pack shares settings as a spec in `settings/`.",
};

/** `top` is a real path, and links may not leave it. `isWorkingCopy`: it may hold files that git ignores. */
function readFrom(top: string, { source, path = "." }: Pack, isWorkingCopy: boolean): Omit<Fetched, "sha"> {
  const reader = new SourceFiles(top);
  const asProject = posix.join(path, SOURCE_FOLDER);
  const folder = reader.kindOf(asProject) === "folder" ? asProject : path;
  const entries = listPack(reader, folder);
  const isIgnored = isWorkingCopy ? reader.ignoredAmong(entries) : undefined;
  const shared = entries.filter((entry) => !isIgnored?.(entry));
  // A pack that is ignored whole, as under node_modules, has no personal files to tell apart.
  const files = readPack(reader, folder, shared.length > 0 ? shared : entries);
  for (const [name, help] of Object.entries(LEFT_OUT).filter(([name]) => reader.kindOf(`${folder}/${name}`))) {
    const message = "this is no part of a pack, and is left out";
    reader.diagnostics.push(warning("AGF016", wholeFile(`${folder}/${name}`), message, help));
  }
  for (const name of files.keys()) {
    const problem = illegalInPath(name);
    if (problem) throw notFetched(`the name of the pack's file \`${name}\` ${problem}`, "Tell the pack's author.");
  }
  if (files.size === 0 && !hasErrors(reader.diagnostics)) {
    const help = `A pack has some of the folders ${SPEC_FOLDERS.join(", ")}. \`--path\` names a subfolder that does.`;
    throw notFetched(`there are no specs in \`${source}\`${path === "." ? "" : ` under \`${path}\``}`, help);
  }
  const inSource = (diagnostic: Diagnostic): Diagnostic => ({
    ...diagnostic,
    at: wholeFile(`${source}/${posix.normalize(diagnostic.at.file.path)}`),
  });
  return { files, diagnostics: reader.diagnostics.map(inSource) };
}

function isRepository(folder: string): boolean {
  const holds = (name: string): boolean => existsSync(join(folder, name));
  return holds(".git") || (holds("HEAD") && holds("objects"));
}

function uncommitted(folder: string, { source, path = "." }: Pack): Diagnostic[] {
  if (!existsSync(join(folder, ".git")) || !hasUncommittedChanges(folder, path)) return [];
  const message = "this repository has uncommitted changes, and a pack is pinned to a commit, so they are not taken";
  return [warning("AGF056", wholeFile(source), message, "Commit them, then run `agf packs update`.")];
}

/** The pack at `revision`; without one, at the head of its default branch, or as a plain folder now is. */
export function fetchPack(root: string, pack: Pack, revision: string | undefined): Fetched {
  const problem = pack.path === undefined ? undefined : illegalInPath(pack.path);
  if (problem) throw notFetched(`\`${pack.path}\` is no subfolder of the source`, "Write it as in `packs/web`.");
  const location = locationOf(root, pack.source);
  if ("folder" in location && !revision && !isRepository(location.folder)) {
    return readFrom(realpathSync.native(location.folder), pack, true);
  }
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), "agf-pack-")));
  try {
    const url = "url" in location ? location.url : location.folder;
    const sha = checkOut(scratch, url, revision || "HEAD", pack.path ?? ".");
    const { files, diagnostics } = readFrom(scratch, pack, false);
    const passedOver = "folder" in location && !revision ? uncommitted(location.folder, pack) : [];
    return { files, sha, diagnostics: [...diagnostics, ...passedOver] };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
