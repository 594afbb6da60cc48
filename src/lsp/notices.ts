/** Tells the reader of a generated file, or of a generated part of a file, where its source is. */
import { type Diagnostic, DiagnosticSeverity, type DocumentLink } from "vscode-languageserver/node";
import { findMarker, RULE_COMMENT } from "../emit/marker.ts";
import { collect } from "../ir/diagnostic.ts";
import type { EntryOutput, Output } from "../ir/output.ts";
import { findBlock } from "../plan/edit/block.ts";
import { parseDataFile } from "../read/parse.ts";
import { canonical, groupBy, type KeyPath, unique, type Value, valueAt } from "../syntax/data.ts";
import { restOfLine, type Span, type TextFile } from "../syntax/text.ts";
import { rangeOf, uriOf } from "./convert.ts";

const NOTICE = "AGF089";
const START = { line: 0, character: 0 };

/** The path of an entry in the file's data. Undefined if the file does not have it. */
function pathOf({ at, mode, value }: EntryOutput, data: Value): KeyPath | undefined {
  const path: (string | number)[] = [];
  const indexOf = (test: (item: Value) => boolean): number => {
    const list = valueAt(data, path);
    return Array.isArray(list) ? list.findIndex(test) : -1;
  };
  for (const step of at) {
    const isChosen = (item: Value): boolean =>
      typeof step !== "string" &&
      Object.entries(step.where).every(([key, wanted]) => (valueAt(item, [key]) ?? null) === wanted);
    path.push(typeof step === "string" ? step : indexOf(isChosen));
  }
  if (mode === "item") path.push(indexOf((item) => canonical(item) === canonical(value)));
  return mode === "default" || valueAt(data, path) === undefined ? undefined : path;
}

function spansIn(file: TextFile, outputs: readonly Output[]): [Span, Output][] {
  const document = outputs.some(({ type }) => type === "entry") ? collect([], () => parseDataFile(file)) : undefined;
  return outputs.flatMap((output): [Span, Output][] => {
    if (output.type === "entry") {
      const path = document && pathOf(output, document.data);
      return path ? [[restOfLine(file, document.locate(path, "key").start), output]] : [];
    }
    const start =
      output.type === "file"
        ? (findMarker(file.text)?.start ?? 0)
        : collect([], () => findBlock(file.path, file.text))?.start;
    return start === undefined ? [] : [[restOfLine(file, start), output]];
  });
}

/** `outputs` are those of this file. A file has many entries, so their notices are hints, which editors do not list. */
export function noticesOf(root: string, file: TextFile, outputs: readonly Output[]): Diagnostic[] {
  const byPlace = groupBy(spansIn(file, outputs), ([{ start }]) => start);
  return [...byPlace.values()].flatMap((group) => {
    const sources = unique(group.flatMap(([, { from }]) => from.map(({ path }) => path)));
    const [[at, { type }] = [undefined, { type: undefined }]] = group;
    if (!at || !type || sources.length === 0) return [];
    const more = sources.length > 1 ? ` and ${sources.length - 1} more` : "";
    return {
      source: "agf",
      code: NOTICE,
      severity: type === "entry" ? DiagnosticSeverity.Hint : DiagnosticSeverity.Information,
      range: rangeOf(at),
      message: `agf generates this ${type} from ${sources[0]}${more}\nEdit the source, then run \`agf compile\`. \`agf adopt\` moves an edit from here into the source.`,
      relatedInformation: sources.map((path) => ({
        location: { uri: uriOf(root, path), range: { start: START, end: START } },
        message: "the source",
      })),
    };
  });
}

/** Makes a link of each source's path in agf's own comments. */
export function sourceLinks(root: string, file: TextFile, outputs: readonly Output[]): DocumentLink[] {
  const sources = unique(outputs.flatMap(({ from }) => from.map(({ path }) => path)));
  const starts = [
    findMarker(file.text)?.start ?? [],
    [...file.text.matchAll(RULE_COMMENT)].map(({ index }) => index),
  ].flat();
  return starts.flatMap((offset) => {
    const line = file.text.slice(offset, restOfLine(file, offset).end);
    const path = sources.find((each) => line.includes(` ${each}`));
    if (!path) return [];
    const start = offset + line.indexOf(path);
    return {
      range: rangeOf({ file, start, end: start + path.length }),
      target: uriOf(root, path),
      tooltip: "Open the source",
    };
  });
}
