/** The text of `doctor`. */
import { nameOfUnshared, type Unshared } from "../adopt/unshared.ts";
import type { Blocks, DoctorReport } from "../doctor/index.ts";
import type { ClientCheck, ServerCheck } from "../doctor/programs.ts";
import { untrackCommand } from "../doctor/project-checks.ts";
import type { Diagnostic } from "../ir/diagnostic.ts";
import { type Fields, groupBy } from "../syntax/data.ts";
import { actionCounts, changesText, driftText, planJson } from "./plan.ts";
import { type Colors, filesText, table } from "./terminal.ts";

/** Lists the drift. After a fix, lists the written files and the orphans, which a fix does not delete. */
export function examinationText(report: DoctorReport, colors: Colors, verbose = false): string {
  const { files, fixed, backups, repaired = [] } = report;
  const repairs = repaired.map(({ at }) => ({ word: "repaired", path: at.file.path }));
  if (!fixed) return driftText(files, colors, verbose);
  const copies = [...backups.values()].map((path) => ({ word: "backup", path }));
  const orphans = files.filter(({ state }) => state === "orphaned");
  return [
    changesText(files, true, colors, verbose),
    filesText(copies, colors, true),
    filesText(repairs, colors, true),
    `Fixed: ${actionCounts(files, true)}.\n`,
    repairs.length > 0 ? "Commit the repairs, so that other clones get them.\n" : "",
    orphans.length > 0 ? driftText(orphans, colors, true) : "",
  ].join("");
}

export function examinationJson(
  { files, fixed, backups, references, blocks, repaired }: DoctorReport,
  all: Diagnostic[],
): object {
  const report = planJson(files, all, fixed ? "write" : "check");
  const writes = (report.writes as Fields[]).map((write) => ({ ...write, backup: backups.get(String(write.path)) }));
  const repairs = repaired?.length ? repaired.map(({ code, at }) => ({ code, path: at.file.path })) : undefined;
  return { ...report, writes, repairs, references, servers: blocks?.servers, approvals: blocks?.approvals };
}

export function serverRows(servers: readonly ServerCheck[]): string[][] {
  return servers.map(({ name, command, status, path, hint }) => {
    const detail =
      path ?? (hint ? `${command}: ${hint}` : command ? "its command has a variable" : "it is a remote server");
    return [status, name, detail];
  });
}

export function clientRows(clients: readonly ClientCheck[]): string[][] {
  return clients.map(({ name, command, path, hint }) => [path ? "found" : "missing", name, path ?? hint ?? command]);
}

/** Prints the sections that are not empty. */
export function blocksText(
  { tracked, servers, divergent, unmanaged, userOwned, approvals }: Blocks,
  unshared: readonly Unshared[],
  colors: Colors,
): string {
  const adoptable = [...groupBy(unmanaged, ({ target }) => target)].flatMap(([target, files]) => [
    [`agf adopt ${target}`],
    ...files.map(({ path }) => [`  ${path}`]),
  ]);
  const blocks: [title: string, rows: string[][]][] = [
    ["Tracked by git, but also ignored (AGF021)", tracked.length > 0 ? [[untrackCommand(tracked)]] : []],
    [`MCP servers${servers.some(({ status }) => status === "missing") ? " (AGF805)" : ""}`, serverRows(servers)],
    ["Scripts that differ between tools (AGF022)", divergent.map(({ message, help }) => [`${message}. ${help}`])],
    [
      "Hand-written, and missing from other tools (AGF075)",
      unshared.map((item) => [
        item.path,
        nameOfUnshared(item),
        `\`agf ${item.fix}\` gives it to ${item.targets.join(", ")}`,
      ]),
    ],
    ["Not generated from the source (AGF023)", adoptable],
    ["Never changed by agf (sync.unmanaged)", userOwned.map((pattern) => [pattern])],
    ["To do in each tool", approvals.map(({ target, step }) => [target, step])],
  ];
  return blocks
    .map(([title, rows]) => (rows.length > 0 ? `\n${colors.bold(`${title}:`)}\n${table(rows, "  ")}` : ""))
    .join("");
}
