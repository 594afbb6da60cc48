/** `agf plugin build`: runs the build, and says what it wrote and how to install it. */
import { posix, resolve } from "node:path";
import { limitedCheckout } from "../disk/checkout.ts";
import { projectPath } from "../disk/paths.ts";
import { gapRows, isOpen } from "../doctor/gaps.ts";
import { compileMode, type Report } from "../driver/index.ts";
import { type Diagnostic, hasErrors } from "../ir/diagnostic.ts";
import { type PluginBuild, type PluginInput, pluginMode } from "../modes/plugin.ts";
import { requireRoot } from "../modes/project.ts";
import { driftDiagnostics, isDrift } from "../plan/states.ts";
import { packagingOf } from "../publish/targets.ts";
import { gapTableText } from "../report/gaps.ts";
import { actionCounts, changesText, driftText, planJson } from "../report/plan.ts";
import { type Colors, printable, table } from "../report/terminal.ts";
import { shellWord } from "../syntax/quoting.ts";
import { countOf, listWords } from "../syntax/words.ts";
import { type Invocation, type Outcome, UsageError } from "./command.ts";
import { terminalWidth } from "./streams.ts";

export interface BuildFlags {
  out?: string | number;
  check?: boolean;
  dryRun?: boolean;
}

/** For each tool, how a user installs the first plugin. `out` starts at the working folder. */
function installText({ marketplace, units }: PluginInput, out: string): string {
  const rows = units
    .filter(({ plugin }) => plugin === marketplace.plugins[0])
    .flatMap(({ plugin, folder, targets }) =>
      targets.map((target) => {
        const { install, apart } = packagingOf(target);
        const path = posix.join(out, apart ? folder : "").replace(/^(?!\.\.\/|\/)(?:\.$)?/, "./");
        const parts: Record<string, string> = {
          DIR: shellWord(path),
          PLUGIN: plugin.name,
          MARKETPLACE: String(marketplace.about.name),
        };
        return [target.id, install.replace(/DIR|PLUGIN|MARKETPLACE/g, (part) => parts[part] ?? part)];
      }),
    );
  return `\nTo try it:\n${table(rows, "  ")}`;
}

export function summaryOf({ marketplace, source }: PluginInput): string {
  const plugins = marketplace.plugins.filter(({ targets }) => targets.length > 0);
  const [first] = plugins;
  const what =
    plugins.length === 1 && first
      ? [first.name, first.about.version].join(" ").trim()
      : countOf(plugins.length, "plugin");
  const tools = source.targets.map((id) => (packagingOf({ id }).isUnverified ? `${id} (unverified)` : id));
  return `${printable(what)} for ${listWords(tools) || "no tool"}`;
}

/** A plugin has a gap for most kinds in most tools, so new gaps are one table, and known ones are a count. */
export function gapsOf(
  { build, diagnostics, targets, newGaps }: Report,
  { verbose, json }: { verbose?: boolean; json?: boolean },
  colors: Colors,
): { diagnostics: Diagnostic[]; table: string; count: string } {
  if (verbose || json || !build) return { diagnostics, table: "", count: "" };
  const rows = gapRows(build, targets).filter(({ tools }) => tools.some(isOpen));
  const others = diagnostics.filter(({ gap, severity }) => !gap || severity === "error");
  if (!newGaps?.().some(({ severity }) => severity === "warning")) {
    const count = rows.length > 0 ? ` ${countOf(rows.length, "known gap")} (\`agf gaps --as-plugin\`).` : "";
    return { diagnostics: others, table: "", count };
  }
  const advice = "`agf gaps --as-plugin <feature>` explains a row, and `agf gaps --as-plugin accept` accepts them all.";
  return {
    diagnostics: others,
    table: `\n${gapTableText(rows, targets, colors, terminalWidth())}${advice}\n\n`,
    count: "",
  };
}

/** Where git ignores the disk's exec bits, a build stages those of the plugin's scripts, and a check fails without them. */
async function stageExecBits({ build, plan, written }: Report, check = false): Promise<Diagnostic[]> {
  const checkout = plan && build?.place && limitedCheckout(build.place.root);
  if (!checkout || !(written || check)) return [];
  const [repair] = (await import("../modes/index-check.ts")).execBitRepairs(checkout, build);
  if (!repair) return [];
  if (check) return repair.diagnostics.map((one) => ({ ...one, help: "Run `agf plugin build`, which stages it." }));
  repair.apply();
  const message = "git does not see exec bits on this disk, so agf has staged this file with the right one";
  return repair.diagnostics.map((one) => ({ ...one, severity: "info", message, help: "Commit it with the plugin." }));
}

export async function buildPlugin({ args, flags, cwd, colors }: Invocation<BuildFlags>): Promise<Outcome> {
  if (args.length > 0) throw new UsageError("`agf plugin build` takes no arguments", "Name the folder with `--out`.");
  if (flags.out === "") throw new UsageError("`--out` is empty", "Name a folder. `--out .` is the working folder.");
  const { check, verbose } = flags;
  const mode = pluginMode(requireRoot(cwd), flags.out === undefined ? undefined : resolve(cwd, String(flags.out)));
  const request = { goal: check ? "check" : "compile" } as const;
  const report = await compileMode(mode, { command: "plugin build", dryRun: check || flags.dryRun, request });
  report.diagnostics.push(...(await stageExecBits(report, check)));
  const { diagnostics, written, plan } = report;
  const out = projectPath(cwd, mode.place?.root ?? cwd);
  const files = report.files.map((file) => ({ ...file, path: posix.join(out, file.path) }));
  const isRefused = hasErrors(diagnostics);
  const exitCode = isRefused || (check && files.some(isDrift)) ? 1 : 0;
  const drift = check ? driftDiagnostics(files).map((one) => ({ ...one, help: "Run `agf plugin build`." })) : [];
  if (flags.json || flags.quiet) {
    const json = {
      command: "plugin build",
      ...planJson(files, diagnostics, check ? "check" : isRefused ? "refused" : "write"),
    };
    return { exitCode, json, diagnostics: [...diagnostics, ...drift] };
  }
  const { diagnostics: others, table: gaps, count } = gapsOf(report, flags, colors);
  if (isRefused) return { diagnostics: others, hint: check ? undefined : "Nothing was written." };
  const shown = {
    exitCode,
    diagnostics: others,
    hint: exitCode === 1 ? "Run `agf plugin build`, and commit the result." : undefined,
  };
  if (check) return { ...shown, text: driftText(files, colors, verbose) };
  const build = report.build as PluginBuild;
  const summary = `${gaps}${written ? "Built" : "Dry run of"} ${summaryOf(build)}: ${actionCounts(files, written)}.${count}\n`;
  const isFirst = written && plan?.ledger.manifest.health === "missing";
  const text =
    changesText(files, written, colors, verbose || flags.dryRun) + summary + (isFirst ? installText(build, out) : "");
  return { ...shown, text };
}
