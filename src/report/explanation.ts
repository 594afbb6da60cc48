/** The text of `explain` and `context`. */
import type { CodeEntry } from "../checks/catalog.ts";
import type { Context, Part } from "../explain/context.ts";
import type { FileTrace, SpecTrace } from "../explain/trace.ts";
import { nounOf } from "../ir/kinds.ts";
import type { Contributor } from "../ir/output.ts";
import { groupBy } from "../syntax/data.ts";
import { type Colors, printable, sizeOf, table } from "./terminal.ts";

const BAR_WIDTH = 24;

export function codeText({ code, name, severity, certainty, fix, meaning, remedy }: CodeEntry, colors: Colors): string {
  const fixing = { safe: "; `agf lint --fix` fixes it", unsafe: "; `agf lint --fix-unsafe` fixes it", none: "" }[fix];
  return `${colors.bold(`${code} ${name}`)} (${severity}, ${certainty} certainty${fixing})\n\n${meaning}\n\n${remedy}\n`;
}

/** Empty for a file that has no name other than its path. */
function labelOf({ kind, name, path }: Contributor): string {
  return kind === "instructions" || name === path ? "" : `${nounOf(kind)} \`${name}\``;
}

export function specText(
  { spec, contributions, losses, excluded, inPlace }: SpecTrace,
  targets: readonly string[],
  colors: Colors,
): string {
  const title = `${labelOf(spec) ? `The ${labelOf(spec)}, from ${spec.path},` : spec.path} goes to:`;
  const blocks = targets.map((id) => {
    const files = contributions
      .filter(({ target }) => target === id)
      .map(({ path, mode, section }) => [path, section ?? (mode === "section" ? "a part of it" : "")]);
    const lost = losses
      .filter(({ target }) => target === id)
      .map(({ code, message, subject }) => [code, subject ? `${message} (${subject})` : message]);
    const nothing = inPlace?.includes(id)
      ? "  nothing: it loads the hand-written file\n"
      : excluded.includes(id)
        ? "  nothing: the spec excludes this tool\n"
        : "  nothing\n";
    return `${colors.bold(id)}\n${table(files, "  ") || nothing}${lost.length > 0 ? colors.yellow(table(lost, "  ")) : ""}`;
  });
  return `${printable(title)}\n\n${blocks.join("")}`;
}

export function fileText({ path, targets, sources }: FileTrace): string {
  const rows = sources.map((from) => [from.original ?? from.path, labelOf(from), from.section ?? ""]);
  const rest = sources.some(({ section }) => section) ? "\nAll other keys of the file are yours.\n" : "";
  return `${printable(path)} is generated for ${targets.join(", ")}, from:\n\n${table(rows, "  ")}${rest}`;
}

const UNSIZED: Record<string, string> = { hook: "hook", mcp: "MCP server", settings: "setting", ignore: "ignore list" };

/** A settings file may hold hundreds of rules, none of which is text for the model, so it gets one row. */
function merged(parts: Part[]): Part[] {
  const files = groupBy(parts, (part) => (part.kind in UNSIZED && part.when === "start" ? part.path : part));
  return [...files].flatMap(([key, same]) => {
    const counts = [...groupBy(same, ({ kind }) => kind)].map(
      ([kind, { length }]) => `${length} ${UNSIZED[kind]}${length === 1 ? "" : "s"}`,
    );
    return same.slice(0, 1).map((part) => (typeof key === "string" ? { ...part, why: counts.join(", ") } : part));
  });
}

export function contextText(context: Context, name: string, path: string | undefined, colors: Colors): string {
  const parts = merged(context.parts).sort((a, b) => Number(b.bytes > 0) - Number(a.bytes > 0));
  const largest = parts.reduce((most, { bytes }) => Math.max(most, bytes), 1);
  const row = ({ path: file, kind, name: item, bytes, why, when }: Part): string[] => [
    kind in UNSIZED && when !== "start" ? `${file} (${item})` : file,
    (bytes > 0 ? sizeOf(bytes) : "").padStart(8),
    "█".repeat(Math.ceil((bytes / largest) * BAR_WIDTH)),
    why,
  ];
  const titles = {
    start: "At the start",
    path: `For ${path}, also`,
    request: "On request",
    skipped: "Found, but not used",
  };
  const lines = table(parts.map(row), "  ").split("\n");
  const sections = Object.entries(titles).flatMap(([when, title]) => {
    const own = parts.flatMap((part, index) => (part.when === when ? [{ ...part, line: `${lines[index]}\n` }] : []));
    if (own.length === 0 && when !== "start" && (when !== "path" || path === undefined)) return [];
    const bytes = own.reduce((sum, part) => sum + part.bytes, 0);
    const total = bytes > 0 ? `: ${sizeOf(bytes)}, roughly ${Math.ceil(bytes / 4)} tokens` : "";
    return `${printable(title)}${total}\n${own.map(({ line }) => line).join("") || "  nothing\n"}`;
  });
  return `${colors.bold(name)}\n\n${sections.join("\n")}`;
}
