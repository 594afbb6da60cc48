/** The text of `agf status`. */
import type { Status, ToolStatus } from "../doctor/status.ts";
import { SPEC_KINDS } from "../ir/kinds.ts";
import { countOf } from "../syntax/words.ts";
import { type Colors, sizeOf, wrapped } from "./terminal.ts";

const BAR_WIDTH = 30;

/** Each phrase stays on one line. */
function phrases(label: string, items: readonly string[], width: number): string {
  const text = items.map((item) => item.replaceAll(" ", "\u00a0")).join(", ");
  return wrapped(text, width, label, " ".repeat(label.length)).replaceAll("\u00a0", " ");
}

function specCounts(specs: Record<string, number>): string[] {
  return Object.values(SPEC_KINDS).flatMap(({ folder, noun }) => (specs[folder] ? countOf(specs[folder], noun) : []));
}

function projectText(status: Status, isProject: boolean, width: number): string {
  const { files_changed_last_sync: changed, drift_files: drift } = status;
  const lastSync = (status.last_sync ?? "unknown") + (changed === null ? "" : ` (${countOf(changed, "file")} changed)`);
  const rows: [label: string, items: string[]][] = [
    ["Project:", [status.project]],
    ["Layers:", status.layers.map(({ name, path }) => `${name} (${path})`)],
    ["Specs:", specCounts(status.specs)],
    ["Targets:", status.targets],
    ["Compiled:", [lastSync]],
    ["Drift:", [drift === null ? "unknown" : drift === 0 ? "none" : countOf(drift, "file")]],
  ];
  return rows
    .slice(isProject ? 0 : 1)
    .map(([label, items]) => phrases(label.padEnd(12), items.length > 0 ? items : ["none"], width))
    .join("");
}

function toolText(tool: ToolStatus, largest: number, colors: Colors, width: number): string {
  const { name, instructions, specs, startup_bytes: bytes, gaps, restrictions, approvals } = tool;
  const label = (word: string): string => `  ${word.padEnd(10)}`;
  const gets = [...(instructions ? ["instructions"] : []), ...specCounts(specs)];
  const room = Math.max(Math.min(BAR_WIDTH, width - 24), 1);
  const filled = Math.ceil(((bytes ?? 0) / largest) * room);
  const bar = colors.cyan("█".repeat(filled)) + colors.dim("░".repeat(room - filled));
  const unheld =
    restrictions > 0
      ? [`including ${countOf(restrictions, "restriction")} that ${restrictions === 1 ? "is" : "are"} not enforced`]
      : [];
  return [
    `\n${colors.bold(name)}\n`,
    phrases(label("Gets"), gets.length > 0 ? gets : ["nothing"], width),
    bytes === null ? "" : `${label("Start-up")}${bar} ${sizeOf(bytes)}\n`,
    gaps > 0 ? phrases(label("Gaps"), [String(gaps), ...unheld], width) : "",
    ...approvals.map((step, at) => wrapped(`- ${step}`, width, label(at === 0 ? "To do" : ""), label("").concat("  "))),
  ].join("");
}

export function statusText(status: Status, isProject: boolean, colors: Colors, width: number): string {
  const largest = Math.max(1, ...status.tools.map(({ startup_bytes: bytes }) => bytes ?? 0));
  return (
    projectText(status, isProject, width) + status.tools.map((tool) => toolText(tool, largest, colors, width)).join("")
  );
}
