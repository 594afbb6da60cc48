/** `agf verify --probe`: runs each installed client on a marked copy of the project, and reports which items arrive. */
import { existsSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { CLIENT_PROBES } from "../../targets/probes.generated.ts";
import type { ClientProbe } from "../../targets/types.ts";
import { isConfined, realPathOf } from "../disk/paths.ts";
import type { Build } from "../driver/mode.ts";
import type { Target } from "../emit/target.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import type { Contributor } from "../ir/output.ts";
import type { NativeProject } from "../read/project.ts";
import { wholeFile } from "../syntax/text.ts";
import type { TracedItem } from "./probe/marked-build.ts";
import { type MarkedBuild, markedBuild, writeProject } from "./probe/marked-build.ts";
import { withPlaces } from "./probe/places.ts";
import { openProjectFiles, type ProjectFiles, withProjectFiles } from "./probe/project-files.ts";
import { compareWithPrediction, type ProbeResult } from "./probe/results.ts";
import type { NotTested, Observation, TestCase } from "./probe/test-cases.ts";
import { PROBE_VALUE } from "./probe/test-cases.ts";
import { packBatches, periodOf, testSuiteFor } from "./probe/test-suite.ts";
import { askVersion, findClient, inTemporaryFolder } from "./programs.ts";
import { LOG_VARIABLE, logAnswer, readHookRuns, startRemoteRecorder, VALUE_NAME } from "./session/recorders.ts";
import { cleanEnvironment, DEFAULT_TIMEOUT_MS, runSession, type Transcript } from "./session/session.ts";

export interface ClientReport {
  target: string;
  status: "probed" | "failed" | "skipped";
  path?: string;
  version?: string;
  /** Why it failed, or was skipped. */
  reason?: string;
}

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

function failureOf(
  { started, finished, timedOut, exitCode, stderr, stdout }: Transcript,
  timeoutMs: number,
): string | undefined {
  if (finished) return undefined;
  const words = (stderr.trim() || stdout.trim()).split("\n").slice(-3).join(" ").slice(-300);
  if (!started) return `it did not start: ${words}`;
  const how = timedOut ? `was stopped after ${timeoutMs / 1000} s` : `ended early, with exit code ${exitCode}`;
  return `it ${how}${words && `: ${words}`}`;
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

  // Some clients unpack themselves on their first start. This call makes that happen once, before the sessions.
  const cache = join(home, ".cache");
  const said = await limit(() => askVersion(program, cleanEnvironment(home), timeoutMs));
  const version = /\d+\.\d+\.\d+(?:-[\w.]*\w)?/.exec(said?.stdout ?? "")?.[0];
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
  const skipped = (reason: string): ClientResult => ({ client: { target: target.id, status: "skipped", reason } });
  const clientProbe = CLIENT_PROBES[target.id];
  if (!clientProbe) return skipped("it cannot be run against a scripted model");
  if (process.platform === "win32") return skipped("the probe does not run on Windows; use WSL");
  const program = findClient(target.capabilities);
  if (!program) return skipped(`\`${target.capabilities.cli?.command}\` is not on PATH`);
  return probeClient(run, target, clientProbe, program);
}

/** Probes a marked build, whose recorders are in `folder`. */
export async function probeMarked(
  build: Build,
  marked: MarkedBuild,
  folder: string,
  options: ProbeOptions,
): Promise<ProbeReport> {
  // A client spends part of its time waiting, so twice as many as there are cores keep them busy.
  const limit = pLimit(Math.min(availableParallelism() * 2, 8));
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

export async function probe(build: Build, options: ProbeOptions): Promise<ProbeReport> {
  // Clients also load the files of parent folders, which would then be the user's own.
  if (isConfined(build.root, realPathOf(tmpdir()))) {
    const message = "the folder for temporary files is inside the project, where the probe does not write";
    throw new Refusal(error("AGF024", wholeFile(""), message, "Set TMPDIR to a folder outside the project."));
  }
  const remote = await startRemoteRecorder();
  try {
    return await inTemporaryFolder((folder) =>
      probeMarked(build, markedBuild(build, folder, remote.url), folder, options),
    );
  } finally {
    remote.close();
  }
}
