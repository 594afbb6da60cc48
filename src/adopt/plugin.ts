/** Adopts a hand-written plugin or marketplace: writes the config, and builds what the other tools need. */
import { DIALECT_TARGET } from "../../capabilities/dialect.ts";
import { targetsNamed } from "../../targets/index.ts";
import { buildMode, type Report, runBuild } from "../driver/index.ts";
import { parseTargets, type TargetFlag } from "../driver/target-flag.ts";
import { pluginMode } from "../modes/plugin.ts";
import { lineEndOf } from "../plan/edit/splice.ts";
import { isPluginFolder } from "../publish/in-place.ts";
import { pathsUnder } from "../read/tree.ts";
import { readConfig } from "../source/config.ts";
import { SourceFiles } from "../source/files.ts";
import { Changeset } from "../store/changeset.ts";
import { apply } from "../store/transaction.ts";
import type { AdoptionLocation } from "./location.ts";

/**
 * Whether the repository is a plugin that has not been adopted. `also` says that it is a project too, with a source
 * or with a set-up of its own for the tool.
 */
export function pluginToAdopt({ tree, hasSource }: AdoptionLocation): "only" | "also" | undefined {
  if (!isPluginFolder(tree) || readConfig(new SourceFiles(tree.root)).data.plugin) return undefined;
  const hasSetUp = targetsNamed([DIALECT_TARGET]).some(({ home = "" }) => pathsUnder(tree, home).length > 0);
  return hasSource || hasSetUp ? "also" : "only";
}

export interface PluginAdoption {
  report: Report;
  /** Absent if the config describes a plugin already. */
  config?: { path: string; isNew: boolean };
  /** Writes the config and the build as one run, which `agf undo` reverses. */
  apply(): void;
}

export async function planPluginAdoption(
  { tree, workspace }: AdoptionLocation,
  target?: TargetFlag,
): Promise<PluginAdoption> {
  const { file, data } = readConfig(new SourceFiles(tree.root));
  const disk = new Changeset(workspace);
  const opened = disk.open(file.path);
  const old = opened.content?.bytes.toString() ?? "";
  const targets = target === undefined ? [] : [`  targets: [${parseTargets(target).join(", ")}]`];
  const lines = [
    ...(old === "" ? ["version: 1"] : /\n$/.test(old) ? [] : [""]),
    "plugin:",
    "  in-place: true",
    ...targets,
    "",
  ];
  const text = data.plugin ? old : old + lines.join(lineEndOf(old));
  if (text !== old) disk.write(opened, text);
  const build = await buildMode(pluginMode(tree.root, undefined, new Map([[file.path, text]])));
  const report = await runBuild(build, { command: "adopt", dryRun: true });
  return {
    report,
    config: text === old ? undefined : { path: file.path, isNew: old === "" },
    apply: () => void apply(workspace, [...disk.changes(), ...(report.disk?.changes() ?? [])], "adopt"),
  };
}
