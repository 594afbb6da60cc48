/** Runs each installed client on a marked copy of a project's files, and says what became of each item. */
import { existsSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { DRIVERS, type Driver } from "../../targets/probes.ts";
import { isConfined, realPathOf } from "../disk/paths.ts";
import type { Target } from "../emit/target.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import type { Contributor } from "../ir/output.ts";
import type { Build } from "../project/build.ts";
import type { NativeProject } from "../read/project.ts";
import { wholeFile } from "../syntax/text.ts";
import { inScratchFolder } from "./children.ts";
import { askVersion, findClient } from "./clients.ts";
import { type MarkedBuild, markedBuild, writeProject } from "./marked/build.ts";
import type { Subject } from "./marked/source.ts";
import { type OnDisk, onDisk, openProjectFiles } from "./on-disk/project.ts";
import { LOG_VARIABLE, logAnswer, readHookRuns, startRemoteRecorder, VALUE_NAME } from "./session/recorders.ts";
import { cleanEnvironment, DEFAULT_TIMEOUT_MS, runSession, type Transcript } from "./session/session.ts";
import { PROBE_VALUE } from "./trials/actions.ts";
import { agendaFor } from "./trials/agenda.ts";
import type { Sighting, Trial, Untried } from "./trials/trial.ts";
import { packVisits, periodOf } from "./trials/visits.ts";
import { judge, type Verdict } from "./verdict.ts";

export interface ClientReport {
  target: string;
  status: "probed" | "failed" | "skipped";
  path?: string;
  version?: string;
  /** Why it failed, or was skipped. */
  reason?: string;
}

export interface Row extends Contributor {
  part?: string;
  /** By target. */
  results: Record<string, Verdict>;
}

export interface ProbeReport {
  clients: ClientReport[];
  items: Row[];
}

export interface ProbeOptions {
  /** The ids of the targets to probe. */
  targets: readonly string[];
  /** The bound on each session. */
  timeoutMs?: number;
  onProgress?(target: string, done: number, total: number): void;
}

interface Run extends ProbeOptions {
  build: Build;
  marked: MarkedBuild;
  files: NativeProject;
  folder: string;
  /** Keeps the clients that run at once to what the machine can take. */
  inTurn: LimitFunction;
}

interface Findings {
  client: ClientReport;
  seen?: Map<Subject, Sighting | Untried>;
  faultOf?: OnDisk["faultOf"];
}

function failureOf(
  { finished, timedOut, exitCode, stderr, stdout }: Transcript,
  timeoutMs: number,
): string | undefined {
  if (finished) return undefined;
  const words = (stderr.trim() || stdout.trim()).split("\n").slice(-3).join(" ").slice(-300);
  const how = timedOut ? `was stopped after ${timeoutMs / 1000} s` : `ended early, with exit code ${exitCode}`;
  return `it ${how}${words && `: ${words}`}`;
}

async function probeClient(run: Run, target: Target, driver: Driver, program: string): Promise<Findings> {
  const { build, marked, inTurn, timeoutMs = DEFAULT_TIMEOUT_MS } = run;
  const at = (name: string): string => join(run.folder, target.id, name);
  const [root, home] = [at("project"), at("home")];
  const { outputs, faultOf } = onDisk(build, marked, run.files, target, driver);
  const { trials, samples } = agendaFor(build, { ...marked, outputs }, target, driver);
  const visits = packVisits(
    [...trials.values()].filter((trial) => "observe" in trial),
    driver,
  );
  let done = 0;
  run.onProgress?.(target.id, done, visits.length);
  await writeProject(root, outputs, samples);

  // A client that unpacks itself does so now, and once.
  const cache = join(home, ".cache");
  const said = await inTurn(() => askVersion(program, cleanEnvironment(home), timeoutMs));
  const version = /\d+\.\d+\.\d+(?:-[\w.]*\w)?/.exec(said?.stdout ?? "")?.[0];
  const sightings = new Map<Trial | Untried, Sighting | Untried>();
  let reason: string | undefined;
  const sessions = visits.map(async (visit, index) => {
    const log = at(`hooks-${index}.log`);
    const { folder, script } = visit;
    const commands = visit.commands.map((name) => ({ name }));
    const env = { [VALUE_NAME]: PROBE_VALUE, [LOG_VARIABLE]: log };
    const session = { driver, program, root, cache, script, commands, folder, env, timeoutMs };
    // Once a client has failed, each further session would only wait for its time to run out.
    const transcript = await inTurn(() =>
      reason ? undefined : runSession({ ...session, onAnswer: () => logAnswer(log) }),
    );
    if (!transcript) return;
    const failure = failureOf(transcript, timeoutMs);
    if (commands.length === 0) reason ??= failure;
    const traces = {
      ...transcript,
      hookRuns: readHookRuns(log),
      during: (action: (typeof script)[number]) => periodOf(action, visit, transcript),
      exists: (path: string) => existsSync(join(root, path)),
    };
    for (const trial of visit.trials) {
      const seen = trial.observe(traces);
      const isInDoubt = failure !== undefined && "copies" in seen && seen.copies === 0;
      if (!isInDoubt) sightings.set(trial, seen);
      else if (!transcript.started)
        sightings.set(trial, { untried: `its session did not start: ${transcript.stderr}` });
      else if (commands.length > 0) sightings.set(trial, { copies: 0, note: failure });
    }
    run.onProgress?.(target.id, ++done, visits.length);
  });
  await Promise.all(sessions);

  const outcomeOf = (trial: Trial | Untried): Sighting | Untried =>
    "untried" in trial ? trial : (sightings.get(trial) ?? { untried: "the client failed" });
  return {
    client: { target: target.id, status: reason ? "failed" : "probed", path: program, version, reason },
    seen: new Map([...trials].map(([subject, trial]) => [subject, outcomeOf(trial)])),
    faultOf,
  };
}

async function probeTarget(run: Run, target: Target): Promise<Findings> {
  const skipped = (reason: string): Findings => ({ client: { target: target.id, status: "skipped", reason } });
  const driver = DRIVERS[target.id];
  if (!driver) return skipped("it cannot be run against a scripted model");
  if (process.platform === "win32") return skipped("the probe does not run on Windows; use WSL");
  const program = findClient(target.capabilities);
  if (!program) return skipped(`\`${target.capabilities.cli?.command}\` is not on PATH`);
  return probeClient(run, target, driver, program);
}

/** Probes a marked build, whose recorders are in `folder`. */
export async function probeMarked(
  build: Build,
  marked: MarkedBuild,
  folder: string,
  options: ProbeOptions,
): Promise<ProbeReport> {
  // A client spends part of its time waiting, so twice as many as there are cores keep them busy.
  const inTurn = pLimit(Math.min(availableParallelism() * 2, 8));
  const run = { ...options, build, marked, files: openProjectFiles(build), folder, inTurn };
  const targets = build.targets.filter(({ id }) => options.targets.includes(id));
  const findings = await Promise.all(targets.map((target) => probeTarget(run, target)));
  const verdictOf = (subject: Subject, { client: { target }, seen, faultOf }: Findings): Verdict => {
    if (!seen) return { result: "skipped", expected: true };
    const sighting = seen.get(subject) ?? { untried: subject.untried ?? "" };
    const fault = faultOf?.(subject, "copies" in sighting ? sighting.copies : undefined);
    return judge(sighting, { isMeant: subject.audience.includes(target), gaps: marked.gapsOf(subject, target), fault });
  };
  return {
    clients: findings.map(({ client }) => client),
    items: marked.subjects.map((subject) => ({
      ...subject.item,
      part: subject.part,
      results: Object.fromEntries(findings.map((found) => [found.client.target, verdictOf(subject, found)])),
    })),
  };
}

export async function probe(build: Build, options: ProbeOptions): Promise<ProbeReport> {
  // Clients load the files of the folders above them, which would then be the user's own.
  if (isConfined(build.root, realPathOf(tmpdir()))) {
    const message = "the folder for temporary files lies inside the project, where the probe does not write";
    throw new Refusal(error("AGF024", wholeFile(""), message, "Set TMPDIR to a folder outside the project."));
  }
  const remote = await startRemoteRecorder();
  try {
    return await inScratchFolder((folder) =>
      probeMarked(build, markedBuild(build, folder, remote.url), folder, options),
    );
  } finally {
    remote.close();
  }
}
