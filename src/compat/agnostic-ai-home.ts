/** Finds the block that agnostic-ai writes into a tool's user-level instruction file. */
import { type Diagnostic, warning } from "../ir/diagnostic.ts";
import { restOfLine, type TextFile } from "../syntax/text.ts";

/** A warning if the file has that block. `tool` is the name of the tool that loads the file. */
export function globalBlockWarnings(file: TextFile, tool: string): Diagnostic[] {
  const start = file.text.indexOf("<!-- agnostic-ai:global:start -->");
  const message = `agnostic-ai wrote this block, so ${tool} gets its text in addition to agf's`;
  return start < 0 ? [] : [warning("AGF207", restOfLine(file, start), message, "Delete the block.")];
}
