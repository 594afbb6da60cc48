/** What no plan may do, forced or not. */

import { refuseFile } from "../disk/read.ts";
import { collect, error, Refusal } from "../ir/diagnostic.ts";
import type { Output } from "../ir/output.ts";
import type { Changeset } from "../store/changeset.ts";
import { asBuffer, hashOf } from "../store/content.ts";
import { foldName, illegalInPath } from "../syntax/file-names.ts";
import { wholeFile } from "../syntax/text.ts";
import type { SourcePaths } from "./request.ts";
import { canonical } from "./slot.ts";

/** A path without its way out of the root, where the place admits that. */
export function belowRoot(disk: Changeset, path: string): string {
  const isAdmitted = path.startsWith("../") && disk.place.alsoWritable?.(disk.absolute(path));
  return isAdmitted ? path.replace(/^(?:\.\.\/)+/, "") : path;
}

/** `source` is the file that the name comes from. */
export function assertPlainPath(path: string, source = path): void {
  const problem = illegalInPath(path);
  if (problem) throw refuseFile("AGF024", source, `a name in the output \`${path}\` ${problem}`, "Rename it.");
}

/** Gives the source file or folder that a real path is, or lies in. */
export function sourceFinder(
  disk: Changeset,
  { files, direct, folders }: SourcePaths,
): (realPath: string) => string | undefined {
  const real = (path: string): string => foldName(collect([], () => disk.realPath(path)) ?? path);
  const byFile = new Map(files.map((path) => [direct?.has(path) ? foldName(path) : real(path), path]));
  const byFolder = folders.map((path) => ({ path, prefix: real(path).replace(/.$/, "$&/") }));
  return (realPath) => {
    const name = foldName(realPath);
    return byFile.get(name) ?? byFolder.find(({ prefix }) => name.startsWith(prefix))?.path;
  };
}

export function loop(path: string, source: string): Refusal {
  const message =
    path === source
      ? "this file is both a source and an output, so compiling would feed it into itself"
      : `this output would land on the source \`${source}\`, so compiling would feed it into itself`;
  const help = "Run `agf adopt`, or remove the link, `@` import or `sources` path that joins the two.";
  return new Refusal(error("AGF205", wholeFile(path), message, help));
}

export function sameContent(a: Output[], b: Output[]): boolean {
  const gist = (output: Output): string => {
    if (output.type === "file") return hashOf(asBuffer(output.content));
    return output.type === "block" ? output.text : JSON.stringify(output.at) + canonical(output.value);
  };
  return a.map(gist).join("\n") === b.map(gist).join("\n");
}

export function unequalTwins(path: string, other: string): Refusal {
  const message = `a link makes this the same file as \`${other}\`, and the two need different content`;
  return new Refusal(
    error("AGF032", wholeFile(path), message, "Remove the link, or run `agf adopt`, which replaces it."),
  );
}

export { unmanagedMatcher } from "../syntax/globs.ts"; // moved
export type { SourcePaths as Sources } from "./request.ts"; // moved
