/** `agf plugin probe`: installs a marked copy of each plugin into the real clients, and reports which parts arrive. */
import { join } from "node:path";
import type { LimitFunction } from "p-limit";
import { TARGETS } from "../../../targets/index.ts";
import type { ClientProbe, PluginProbe } from "../../../targets/types.ts";
import type { Target } from "../../emit/target.ts";
import { type Diagnostic, error, Refusal } from "../../ir/diagnostic.ts";
import type { ItemKind } from "../../ir/kinds.ts";
import { openPluginTree } from "../../read/plugin/tree.ts";
import type { Tree } from "../../read/tree.ts";
import { groupBy, unique } from "../../syntax/data.ts";
import {
  type ClientReport,
  failureOf,
  prepareClient,
  runnableClient,
  sessionLimit,
  withRecorders,
} from "../clients.ts";
import { initRepository, writeRecorders } from "../probe/marked-build.ts";
import { HOOKED, type NotTested, type Observation, PROBE_FILES } from "../probe/test-cases.ts";
import type { ProbeOptions } from "../probe.ts";
import { LOG_VARIABLE, logAnswer, readHookRuns } from "../session/recorders.ts";
import type { Action } from "../session/script.ts";
import { DEFAULT_TIMEOUT_MS, putFile, runSession, type Session, type Transcript } from "../session/session.ts";
import { leftOutBy } from "./audience.ts";
import { canProbe, type FoundPlugin, findPlugins } from "./find.ts";
import { copiedFolder, MARKETPLACE_NAME, type MarkedCopy, markedCopy } from "./marked-copy.ts";
import {
  groupParts,
  hookArrival,
  listedCopies,
  type Part,
  serverArrival,
  wasStarted,
  whyUnsupported,
} from "./parts.ts";

/** The targets whose clients can install a plugin. */
export const PLUGIN_CLIENTS = TARGETS.filter(canProbe);

export interface PartResult {
  /** `unsupported`: the client takes such a part from no plugin. `left out`: the client's manifest does not name it. */
  result: "arrived" | "arrived twice" | "missing" | "unsupported" | "left out" | "not probed" | "skipped";
  note?: string;
}

export interface PluginReport {
  name: string;
  clients: ClientReport[];
  /** `results` is by target. */
  items: { kind: ItemKind; name: string; path: string; results: Record<string, PartResult> }[];
  /** What the probe leaves out of its copy, such as language servers. */
  leftOut: string[];
}

interface Client {
  target: Target;
  clientProbe: ClientProbe;
  program: string;
  cache: string;
  version?: string;
}

interface PluginRun {
  tree: Tree;
  plugin: FoundPlugin;
  copy: MarkedCopy;
  parts: Part[];
  /** A temporary folder for this plugin. */
  folder: string;
  limit: LimitFunction;
  timeoutMs: number;
  /** Counts a session as begun, and returns the function that counts it as done. */
  count(target: string): () => void;
}

interface ClientResult {
  client: ClientReport;
  results?: PartResult[];
}

function resultOf(seen: Observation | NotTested, ifAbsent: PartResult | undefined): PartResult {
  const copies = "copies" in seen ? seen.copies : 0;
  if (copies === 0 && ifAbsent) return ifAbsent;
  if ("skipReason" in seen) return { result: "not probed", note: seen.skipReason };
  if (copies > 1) return { result: "arrived twice", note: copies > 2 ? `${copies} times` : undefined };
  return { result: copies === 1 ? "arrived" : "missing", note: seen.note };
}

async function probeIn(run: PluginRun, client: Client): Promise<ClientResult> {
  const { tree, plugin, copy, parts, limit, timeoutMs } = run;
  const { target, clientProbe, program, cache, version } = client;
  const { install, lacks, commandName, serverName, timesListed } = clientProbe.plugins as PluginProbe;
  const format = target.capabilities.plugin;
  const own = plugin.manifests.find((manifest) => manifest.format === format);
  if (!own && format?.marketplaces.length === 0)
    return { client: { target: target.id, status: "skipped", reason: `the plugin has no \`${format.manifests[0]}\`` } };

  const at = (...names: string[]): string => join(run.folder, target.id, ...names);
  const [root, log] = [at("project"), at("hooks.log")];
  initRepository(root);
  for (const [path, text] of Object.entries(PROBE_FILES)) putFile(join(root, path), text);
  for (const [path, text] of copy.files) putFile(at("source", path), text);
  const commands = install({
    name: plugin.name,
    folder: at("source", copiedFolder(plugin, own?.folder ?? "")),
    marketplace: { name: MARKETPLACE_NAME, folder: at("source") },
  });
  const session = (more: Partial<Session>): Promise<Transcript> =>
    limit(runSession, { clientProbe, program, root, cache, timeoutMs, install: commands, ...more }).finally(
      run.count(target.id),
    );

  const ofKind = (kind: ItemKind): Part[] => parts.filter((part) => part.some((each) => each.kind === kind));
  const script: Action[] = [
    ...(ofKind("hook").length > 0 ? HOOKED.flatMap(([, steps]) => steps) : []),
    ...ofKind("mcp").map(([{ name }]) => ({ mcp: serverName?.(plugin.name, name) ?? name, tool: "ping" })),
  ];
  const main = await session({ script, env: { [LOG_VARIABLE]: log }, onAnswer: () => logAnswer(log) });
  const reason = failureOf(main, timeoutMs)?.replaceAll(`${at("source", copiedFolder(plugin, ""))}/`, "");
  const report: ClientReport = {
    target: target.id,
    status: reason ? "failed" : "probed",
    path: program,
    version,
    reason,
  };
  if (reason) return { client: report };

  /** A client does not list a part that only a user can start, so the probe starts it. */
  async function startByName(part: Part): Promise<Observation | NotTested> {
    const [{ kind, name: written }] = part;
    const name = commandName?.(plugin.name, written.replaceAll("/", ":")) ?? written.replaceAll("/", ":");
    // The client's own command of that name might log in or update it.
    if (kind !== "agent" && (!/^[\w:.-]+$/.test(name) || target.capabilities.kinds.command?.reserved?.includes(name)))
      return { skipReason: "its name is that of a built-in command, or cannot be typed" };
    const transcript = await session(kind === "agent" ? { script: [{ subagent: name }] } : { commands: [{ name }] });
    if (wasStarted(part, transcript)) return { copies: 1 };
    // An interactive client that does not know the name only waits, and its output is a screen.
    const note = transcript.timedOut ? `\`${name}\` started nothing in ${timeoutMs / 1000} s` : undefined;
    return { copies: 0, note: transcript.failedInstall ? failureOf(transcript, timeoutMs) : note };
  }

  async function observe(part: Part, mayBeAbsent: boolean): Promise<Observation | NotTested> {
    const [{ kind, name, skipReason }] = part;
    if (skipReason && part.every((each) => each.skipReason)) return { skipReason };
    if (kind === "hook") return hookArrival(part, readHookRuns(log), target);
    const hooks = part.filter((each) => each.kind === "hook");
    if (hooks.length > 0 && listedCopies(part, main) === 0)
      return hookArrival(hooks as Part, readHookRuns(log), target);
    if (kind === "mcp") return serverArrival(part, main);
    const isPrompt = kind === "skill" || kind === "command";
    const copies = (isPrompt && timesListed?.(main.first, plugin.name, name)) || listedCopies(part, main);
    return copies > 0 || mayBeAbsent || kind === "instructions" || kind === "rule" ? { copies } : startByName(part);
  }

  const isLeftOut = own && leftOutBy(tree, plugin, own);
  const results = parts.map(async (part) => {
    const unsupported = whyUnsupported(part, target, lacks);
    const ifAbsent: PartResult | undefined = unsupported
      ? { result: "unsupported", note: unsupported }
      : isLeftOut?.(part)
        ? { result: "left out", note: "its manifest does not lead to this part" }
        : undefined;
    return resultOf(await observe(part, ifAbsent !== undefined), ifAbsent);
  });
  return { client: report, results: await Promise.all(results) };
}

function checkName({ name, at }: FoundPlugin): void {
  if (/^[A-Za-z\d][\w.-]*$/.test(name)) return;
  const message = `no client can install a plugin named \`${name}\``;
  throw new Refusal(error("AGF901", at, message, "Use lower-case words joined by hyphens."));
}

/** Probes the plugin in `folder`, or each plugin that its marketplace keeps there. */
export async function probePlugins(
  folder: string,
  { targets, timeoutMs = DEFAULT_TIMEOUT_MS, onProgress }: ProbeOptions,
): Promise<{ plugins: PluginReport[]; diagnostics: Diagnostic[] }> {
  const tree = openPluginTree(folder);
  const found = findPlugins(tree);
  found.forEach(checkName);
  const diagnostics: Diagnostic[] = [];
  const limit = sessionLimit();
  const progress = new Map(targets.map((id) => [id, { done: 0, total: 0 }]));
  const count: PluginRun["count"] = (id) => {
    const sessions = progress.get(id) ?? { done: 0, total: 0 };
    onProgress?.(id, sessions.done, ++sessions.total);
    return () => onProgress?.(id, ++sessions.done, sessions.total);
  };
  const plugins = await withRecorders(tree.root, async (temporary, remoteUrl) => {
    const recorders = writeRecorders(temporary, remoteUrl);
    const clients = PLUGIN_CLIENTS.filter(({ id }) => targets.includes(id)).map(
      async (target): Promise<Client | ClientResult> => {
        const client = runnableClient(target);
        if ("skipReason" in client)
          return { client: { target: target.id, status: "skipped", reason: client.skipReason } };
        return { target, ...client, ...(await prepareClient(client.program, join(temporary, target.id), timeoutMs)) };
      },
    );
    const ready = await Promise.all(clients);
    const reports: PluginReport[] = [];
    for (const [index, plugin] of found.entries()) {
      const copy = markedCopy(tree, plugin, recorders);
      const parts = groupParts(copy.versions);
      diagnostics.push(...copy.diagnostics, ...plugin.parts.flatMap((each) => each.diagnostics));
      const run = { tree, plugin, copy, parts, folder: join(temporary, String(index)), limit, timeoutMs, count };
      const outcomes = await Promise.all(ready.map((client) => ("client" in client ? client : probeIn(run, client))));
      reports.push({
        name: plugin.name,
        clients: outcomes.map(({ client }) => client),
        items: parts.map(([{ kind, name, path }], row) => {
          const results = outcomes.map(({ client, results }) => [
            client.target,
            results?.[row] ?? { result: "skipped" },
          ]);
          return { kind, name, path, results: Object.fromEntries(results) };
        }),
        leftOut: unique(plugin.parts.flatMap(({ untranslated }) => untranslated.map(({ noun }) => noun))),
      });
    }
    return reports;
  });
  // Several manifests may lead to one broken file.
  const same = groupBy(diagnostics, ({ at, message }) => `${at.file.path}\n${message}`);
  return { plugins, diagnostics: [...same.values()].flatMap((list) => list.slice(0, 1)) };
}
