/** `agf adopt` in a hand-written plugin or marketplace. */
import type { AdoptionLocation } from "../adopt/location.ts";
import { planPluginAdoption } from "../adopt/plugin.ts";
import type { TargetFlag } from "../driver/target-flag.ts";
import { hasErrors } from "../ir/diagnostic.ts";
import type { PluginBuild } from "../modes/plugin.ts";
import { actionCounts, changesText, diffText, planJson } from "../report/plan.ts";
import { printable } from "../report/terminal.ts";
import { unique } from "../syntax/data.ts";
import { listWords } from "../syntax/words.ts";
import type { Invocation, Outcome } from "./command.ts";
import { printOutcome } from "./main.ts";
import { gapsOf, summaryOf } from "./plugin-build.ts";
import { confirm } from "./streams.ts";

interface Flags {
  apply?: boolean;
  asPlugin?: boolean;
  diff?: boolean;
  target?: TargetFlag;
}

function skippedText({ marketplace }: PluginBuild): string {
  const ids = unique(marketplace.plugins.flatMap(({ inPlace }) => inPlace?.handWrittenFor ?? []));
  if (ids.length === 0) return "";
  return `agf adds nothing where a tool has a hand-written manifest: ${listWords(ids)}. \`agf plugin probe\` shows what arrives there.\n`;
}

/** `asks` says that the user is there to confirm the plan. Undefined if agf has nothing to add, and the user did not ask for `--as-plugin`. */
export async function adoptPlugin(
  location: AdoptionLocation,
  { flags, colors }: Invocation<Flags>,
  asks: boolean,
): Promise<Outcome | undefined> {
  const { report, config, apply } = await planPluginAdoption(location, flags.target);
  const { files, diagnostics: all } = report;
  const json = { applied: false, ...planJson(files, all, hasErrors(all) ? "refused" : "write") };
  const { diagnostics, table } = gapsOf(report, flags, colors);
  if (hasErrors(all)) return { json, diagnostics, hint: "Nothing was written." };
  const build = report.build as PluginBuild;
  if (files.length === 0)
    return flags.asPlugin
      ? { json, diagnostics, text: `${skippedText(build)}Nothing to adopt: agf has no file to add.\n` }
      : undefined;
  const text = [
    "The plugin's own files are the source, and stay as they are.\n",
    config ? `\`${printable(config.path)}\` is ${config.isNew ? "created" : "changed"} to say so.\n` : "",
    flags.diff ? await diffText(files, colors) : changesText(files, false, colors, flags.verbose),
    table,
    skippedText(build),
    `Plan for ${summaryOf(build)}: ${actionCounts(files, false)}.\n`,
  ].join("");
  if (!flags.json) printOutcome("adopt", { text, diagnostics }, flags);
  const shown = flags.json ? { json, diagnostics } : {};
  if (!flags.apply && !(asks && (await confirm("Apply this plan?"))))
    return { ...shown, hint: "Nothing was written. To apply this plan, add `--apply`." };
  apply();
  const hint = "Commit the new files. After you edit the plugin, run `agf plugin build`. `agf undo` reverses this.";
  return { ...shown, json: { ...json, applied: true }, text: "Adopted.\n", hint };
}
