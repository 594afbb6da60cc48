import { error, Refusal } from "../../ir/diagnostic.ts";
import type { TextFile } from "../../syntax/text.ts";
import { wholeFile } from "../../syntax/text.ts";
import type { Setting } from "../spec-file.ts";
import type { LineEdit } from "./lines.ts";

/** One change to one source file, and the generated file that it was made in. */
export type Edit = { from: string; to: string } & (
  | { lines: LineEdit }
  | { setting: Setting; file: TextFile }
  | { copy: { content: Uint8Array; executable: boolean } }
);

const BY_HAND = "Make the change in the source by hand, then run `agf compile --force`.";

export function clash(path: string, message: string, detail?: string, help = BY_HAND): Refusal {
  return new Refusal({ ...error("AGF040", wholeFile(path), message, help), detail });
}
