/** `agf plugin build`: runs the build, and says what it wrote and how to install it. */
import { posix, resolve } from "node:path";
import { projectPath } from "../disk/paths.ts";
import { compileMode } from "../driver/index.ts";
import { hasErrors } from "../ir/diagnostic.ts";
import { type PluginBuild, type PluginInput, pluginMode } from "../modes/plugin.ts";
import { requireRoot } from "../modes/project.ts";
import { driftDiagnostics, isDrift } from "../plan/states.ts";
import { packagingOf } from "../publish/targets.ts";
import { actionCounts, changesText, driftText, planJson } from "../report/plan.ts";
import { quieted } from "../report/quiet.ts";
import { table } from "../report/terminal.ts";
import { shellWord } from "../syntax/quoting.ts";
import { countOf, listWords } from "../syntax/words.ts";
import { type Invocation, type Outcome, UsageError } from "./command.ts";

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

export function summaryOf({ marketplace: { plugins }, source }: PluginInput): string {
  const [first] = plugins;
  const what =
    plugins.length === 1 && first
      ? [first.name, first.about.version].join(" ").trim()
      : countOf(plugins.length, "plugin");
  const tools = source.targets.map((id) => (packagingOf({ id }).isUnverified ? `${id} (unverified)` : id));
  return `${what} for ${listWords(tools) || "no tool"}`;
}

export async function buildPlugin({ args, flags, cwd, colors }: Invocation<BuildFlags>): Promise<Outcome> {
  if (args.length > 0) throw new UsageError("`agf plugin build` takes no arguments", "Name the folder with `--out`.");
  const { check, verbose } = flags;
  const mode = pluginMode(requireRoot(cwd), flags.out === undefined ? undefined : resolve(cwd, String(flags.out)));
  const request = { goal: check ? "check" : "compile" } as const;
  const report = await compileMode(mode, { command: "plugin build", dryRun: check || flags.dryRun, request });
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
  const isIdle = !isRefused && files.every(({ action }) => action === "none");
  const quiet = quieted(report, { verbose, isIdle, listedBy: "agf plugin build -v" });
  if (isRefused)
    return {
      diagnostics: quiet.diagnostics.filter(({ gap, severity }) => !gap || severity === "error"),
      hint: "Nothing was written.",
    };
  const shown = { exitCode, diagnostics: quiet.diagnostics };
  const hints = [...quiet.lines, exitCode === 1 && "Run `agf plugin build`, and commit the result."];
  const hint = hints.filter(Boolean).join("\n");
  if (check) return { ...shown, hint, text: driftText(files, colors, verbose) };
  const build = report.build as PluginBuild;
  const summary = `${written ? "Built" : "Dry run of"} ${summaryOf(build)}: ${actionCounts(files, written)}.${quiet.gapCount}\n`;
  const isFirst = written && plan?.ledger.manifest.health === "missing";
  const text =
    changesText(files, written, colors, verbose || flags.dryRun) + summary + (isFirst ? installText(build, out) : "");
  return { ...shown, hint, text };
}
