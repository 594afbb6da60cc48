/** `agf verify --probe`: runs each installed client on a marked copy of the project, and reports which items arrive. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { LimitFunction } from "p-limit";
import type { ClientProbe } from "../../targets/types.ts";
import type { Build } from "../driver/mode.ts";
import type { Target } from "../emit/target.ts";
import type { Contributor } from "../ir/output.ts";
import type { NativeProject } from "../read/project.ts";
import { type ClientReport, failureOf, prepareClient, runnableClient, sessionLimit, withRecorders } from "./clients.ts";
import type { TracedItem } from "./probe/marked-build.ts";
import { type MarkedBuild, markedBuild, writeProject } from "./probe/marked-build.ts";
import { withPlaces } from "./probe/places.ts";
import { openProjectFiles, type ProjectFiles, withProjectFiles } from "./probe/project-files.ts";
import { compareWithPrediction, type ProbeResult } from "./probe/results.ts";
import type { NotTested, Observation, TestCase } from "./probe/test-cases.ts";
import { PROBE_VALUE } from "./probe/test-cases.ts";
import { packBatches, periodOf, testSuiteFor } from "./probe/test-suite.ts";
import { LOG_VARIABLE, logAnswer, readHookRuns, VALUE_NAME } from "./session/recorders.ts";
import { DEFAULT_TIMEOUT_MS, runSession } from "./session/session.ts";

export interface ProbeRow extends Contributor {
  part?: string;
  /** By target. */
  results: Record<string, ProbeResult>;
}

export interface ProbeReport {
  clients: ClientReport[];
  items: ProbeRow[];
}

export interface ProbeOptions {
  /** The ids of the targets to probe. */
  targets: readonly string[];
  /** The time limit for each session. */
  timeoutMs?: number;
  onProgress?(target: string, done: number, total: number): void;
}

interface ProbeRun extends ProbeOptions {
  build: Build;
  marked: MarkedBuild;
  files: NativeProject;
  folder: string;
  /** Limits how many clients run at the same time. */
  limit: LimitFunction;
}

interface ClientResult {
  client: ClientReport;
  seen?: Map<TracedItem, Observation | NotTested>;
  mismatchOf?: ProjectFiles["mismatchOf"];
}

async function probeClient(
  run: ProbeRun,
  target: Target,
  clientProbe: ClientProbe,
  program: string,
): Promise<ClientResult> {
  const { build, marked, limit, timeoutMs = DEFAULT_TIMEOUT_MS } = run;
  const at = (name: string): string => join(run.folder, target.id, name);
  const [root, home] = [at("project"), at("home")];
  const { outputs: generated, mismatchOf } = withProjectFiles(build, marked, run.files, target, clientProbe);
  const { outputs, links } = withPlaces(build, marked, generated, target);
  const { testCases, samples } = testSuiteFor(build, { ...marked, outputs }, target, clientProbe);
  const batches = packBatches(
    [...testCases.values()].filter((testCase) => "observe" in testCase),
    clientProbe,
  );
  let done = 0;
  run.onProgress?.(target.id, done, batches.length);
  await writeProject(root, outputs, samples, links);

  const { cache, version } = await limit(() => prepareClient(program, home, timeoutMs));
  const observations = new Map<TestCase | NotTested, Observation | NotTested>();
  let reason: string | undefined;
  const sessions = batches.map(async (batch, index) => {
    const log = at(`hooks-${index}.log`);
    const { folder, script } = batch;
    const commands = batch.commands.map((name) => ({ name }));
    const env = { [VALUE_NAME]: PROBE_VALUE, [LOG_VARIABLE]: log };
    const session = { clientProbe, program, root, cache, script, commands, folder, env, timeoutMs };
    // After a client has failed, each further session would only wait for its time limit.
    const transcript = await limit(() =>
      reason ? undefined : runSession({ ...session, onAnswer: () => logAnswer(log) }),
    );
    if (!transcript) return;
    const failure = failureOf(transcript, timeoutMs);
    if (commands.length === 0) reason ??= failure;
    const traces = {
      ...transcript,
      hookRuns: readHookRuns(log),
      during: (action: (typeof script)[number]) => periodOf(action, batch, transcript),
      exists: (path: string) => existsSync(join(root, path)),
    };
    for (const testCase of batch.testCases) {
      const seen = testCase.observe(traces);
      const isInDoubt = failure !== undefined && "copies" in seen && seen.copies === 0;
      if (!isInDoubt) observations.set(testCase, seen);
      else if (!transcript.started)
        observations.set(testCase, { skipReason: `its session did not start: ${transcript.stderr}` });
      else if (commands.length > 0) observations.set(testCase, { copies: 0, note: failure });
    }
    run.onProgress?.(target.id, ++done, batches.length);
  });
  await Promise.all(sessions);

  const outcomeOf = (testCase: TestCase | NotTested): Observation | NotTested =>
    "skipReason" in testCase ? testCase : (observations.get(testCase) ?? { skipReason: "the client failed" });
  return {
    client: { target: target.id, status: reason ? "failed" : "probed", path: program, version, reason },
    seen: new Map([...testCases].map(([traced, testCase]) => [traced, outcomeOf(testCase)])),
    mismatchOf,
  };
}

async function probeTarget(run: ProbeRun, target: Target): Promise<ClientResult> {
  const found = runnableClient(target);
  if ("skipReason" in found) return { client: { target: target.id, status: "skipped", reason: found.skipReason } };
  return probeClient(run, target, found.clientProbe, found.program);
}

/** Probes a marked build, whose recorders are in `folder`. */
export async function probeMarked(
  build: Build,
  marked: MarkedBuild,
  folder: string,
  options: ProbeOptions,
): Promise<ProbeReport> {
  const limit = sessionLimit();
  const run = { ...options, build, marked, files: openProjectFiles(build), folder, limit };
  const targets = build.targets.filter(({ id }) => options.targets.includes(id));
  const clientResults = await Promise.all(targets.map((target) => probeTarget(run, target)));
  const resultOf = (traced: TracedItem, { client: { target }, seen, mismatchOf }: ClientResult): ProbeResult => {
    if (!seen) return { result: "skipped", expected: true };
    const observation = seen.get(traced) ?? { skipReason: traced.skipReason ?? "" };
    const mismatch = mismatchOf?.(traced, "copies" in observation ? observation.copies : undefined);
    return compareWithPrediction(observation, {
      isIntended: traced.audience.includes(target),
      gaps: marked.gapsOf(traced, target),
      mismatch,
    });
  };
  return {
    clients: clientResults.map(({ client }) => client),
    items: marked.tracedItems.map((traced) => ({
      ...traced.item,
      part: traced.part,
      results: Object.fromEntries(clientResults.map((found) => [found.client.target, resultOf(traced, found)])),
    })),
  };
}

export function probe(build: Build, options: ProbeOptions): Promise<ProbeReport> {
  return withRecorders(build.root, (folder, remoteUrl) =>
    probeMarked(build, markedBuild(build, folder, remoteUrl), folder, options),
  );
}
