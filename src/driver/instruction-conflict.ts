/** Stops a compile in a project that has no source, but has hand-written instruction files that differ. */
import { realpathSync } from "node:fs";
import { TARGETS } from "../../targets/index.ts";
import { readText } from "../disk/read.ts";
import { startsWithMarker } from "../emit/marker.ts";
import { collect, error, Refusal } from "../ir/diagnostic.ts";
import { unique } from "../syntax/data.ts";
import { wholeFile } from "../syntax/text.ts";
import { listWords } from "../syntax/words.ts";

/** With no source, each of two hand-written instruction files could only be rebuilt from the other. */
export function refuseConflictingInstructions(folder: string): void {
  const root = realpathSync.native(folder);
  const paths = unique(TARGETS.flatMap(({ instructions }) => instructions?.file ?? []));
  const files = paths.flatMap((path) => collect([], () => readText(root, path)) ?? []);
  // An import of another one, or a link checked out as text, has no text of its own.
  const isPointer = (text: string): boolean => text === "" || paths.includes(text.replace(/^@?(?:\.\/)?/, ""));
  const own = files.filter(({ text }) => !isPointer(text.trim()) && !startsWithMarker(text));
  if (unique(own.map(({ text }) => text.trim())).length < 2) return;
  const names = listWords(own.map(({ path }) => path));
  const message = `${names} are hand-written and differ, and there is no source, so a compile would generate each one from another`;
  const help = "Run `agf adopt`, which makes one source from them and loses nothing.";
  throw new Refusal(error("AGF205", wholeFile(own[0]?.path ?? ""), message, help));
}
