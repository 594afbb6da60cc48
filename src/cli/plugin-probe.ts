/** `agf plugin probe`. */
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { projectPath } from "../disk/paths.ts";
import { parseTargets, type TargetFlag } from "../driver/target-flag.ts";
import { type Diagnostic, diagnosticOf, Refusal } from "../ir/diagnostic.ts";
import { formatPluginProbe, pluginDiagnostics } from "../report/plugin-probe.ts";
import { listWords } from "../syntax/words.ts";
import { PLUGIN_CLIENTS, probePlugins } from "../verify/plugin/probe.ts";
import { type Invocation, type Outcome, UsageError } from "./command.ts";
import { timeoutOf, withProgress } from "./probing.ts";

export interface ProbeFlags {
  target?: TargetFlag;
  timeout?: string;
}

function clientsOf(flag: TargetFlag): string[] {
  const [named, known] = [parseTargets(flag), PLUGIN_CLIENTS.map(({ id }) => id)];
  const other = named.find((id) => !known.includes(id));
  if (other === undefined) return named.length > 0 ? named : known;
  throw new UsageError(`agf cannot install a plugin into \`${other}\``, `It can probe ${listWords(known)}.`);
}

export async function probePlugin({ args, flags, cwd, colors }: Invocation<ProbeFlags>): Promise<Outcome> {
  const [named = ".", ...more] = args;
  const folder = resolve(cwd, named);
  if (more.length > 0 || !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    const message = more.length > 0 ? "`agf plugin probe` takes one folder" : `\`${named}\` is not a folder`;
    throw new UsageError(message, "Name the folder of a plugin or of a marketplace.");
  }
  const options = { targets: clientsOf(flags.target), timeoutMs: timeoutOf(flags.timeout, "agf plugin probe") };
  const inFolder = (one: Diagnostic): Diagnostic => {
    const { file } = one.at;
    const path = file.path && projectPath(cwd, resolve(folder, file.path));
    return { ...one, at: { ...one.at, file: { ...file, path } } };
  };
  const { plugins, diagnostics } = await withProgress(flags.quiet, (onProgress) =>
    probePlugins(folder, { ...options, onProgress }),
  ).catch((thrown) => {
    const refusal = diagnosticOf(thrown);
    throw refusal ? new Refusal(inFolder(refusal)) : thrown;
  });
  return {
    text: plugins.map((plugin) => formatPluginProbe(plugin, colors)).join("\n"),
    json: { plugins },
    diagnostics: [...diagnostics, ...plugins.flatMap(pluginDiagnostics)].map(inFolder),
  };
}
