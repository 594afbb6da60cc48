/** What the probe of a project and the probe of a plugin both do to run the installed clients. */
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import { CLIENT_PROBES } from "../../targets/probes.generated.ts";
import type { ClientProbe } from "../../targets/types.ts";
import { isConfined, realPathOf } from "../disk/paths.ts";
import type { Target } from "../emit/target.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import { wholeFile } from "../syntax/text.ts";
import type { NotTested } from "./probe/test-cases.ts";
import { askVersion, findClient, inTemporaryFolder } from "./programs.ts";
import { startRemoteRecorder } from "./session/recorders.ts";
import { cleanEnvironment, type Transcript } from "./session/session.ts";

export interface ClientReport {
  target: string;
  status: "probed" | "failed" | "skipped";
  path?: string;
  version?: string;
  /** Why it failed, or was skipped. */
  reason?: string;
}

export function runnableClient(target: Target): { clientProbe: ClientProbe; program: string } | NotTested {
  const clientProbe = CLIENT_PROBES[target.id];
  if (!clientProbe) return { skipReason: "it cannot be run against a scripted model" };
  if (process.platform === "win32") return { skipReason: "the probe does not run on Windows; use WSL" };
  const program = findClient(target.capabilities);
  return program ? { clientProbe, program } : { skipReason: `\`${target.capabilities.cli?.command}\` is not on PATH` };
}

/** Some clients unpack themselves on their first start. This makes that happen once, into `cache`, before the sessions. */
export async function prepareClient(
  program: string,
  home: string,
  timeoutMs: number,
): Promise<{ cache: string; version?: string }> {
  const said = await askVersion(program, cleanEnvironment(home), timeoutMs);
  return { cache: join(home, ".cache"), version: /\d+\.\d+\.\d+(?:-[\w.]*\w)?/.exec(said?.stdout ?? "")?.[0] };
}

/** A client spends part of its time waiting, so twice as many as there are cores keep them busy. */
export function sessionLimit(): LimitFunction {
  return pLimit(Math.min(availableParallelism() * 2, 8));
}

export function failureOf(
  { started, finished, timedOut, exitCode, stderr, stdout, failedInstall }: Transcript,
  timeoutMs: number,
): string | undefined {
  if (finished) return undefined;
  const words = (stderr.trim() || stdout.trim()).split("\n").slice(-3).join(" ").slice(-300);
  if (!started) return `it did not start: ${words}`;
  const how = timedOut ? `was stopped after ${timeoutMs / 1000} s` : `ended early, with exit code ${exitCode}`;
  const what = failedInstall
    ? `its command \`${failedInstall.filter((word) => !word.startsWith("/")).join(" ")}\``
    : "it";
  return `${what} ${how}${words && `: ${words}`}`;
}

/** Runs `work` with a temporary folder outside `root`, and with the address of the recorder for remote servers. */
export async function withRecorders<T>(
  root: string,
  work: (folder: string, remoteUrl: string) => Promise<T>,
): Promise<T> {
  // Clients also load the files of parent folders, which would then be the user's own.
  if (isConfined(root, realPathOf(tmpdir()))) {
    const message = "the folder for temporary files is inside the project, where the probe does not write";
    throw new Refusal(error("AGF024", wholeFile(""), message, "Set TMPDIR to a folder outside the project."));
  }
  const remote = await startRemoteRecorder();
  try {
    return await inTemporaryFolder((folder) => work(folder, remote.url));
  } finally {
    remote.close();
  }
}
