/** `agf verify`: runs the project's own verifier, `verify.command`, once for each target. */
import { createHash } from "node:crypto";
import { constants } from "node:os";
import { supportOf } from "../../capabilities/support.ts";
import type { Build } from "../driver/mode.ts";
import type { Target } from "../emit/target.ts";
import { error, Refusal } from "../ir/diagnostic.ts";
import type { Output } from "../ir/output.ts";
import { allSpecs, goesTo, type Item } from "../ir/source.ts";
import type { Value } from "../syntax/data.ts";
import { canonical } from "../syntax/data.ts";
import { compareText } from "../syntax/text.ts";
import { configuredModel, viewFor, withLineFeeds } from "./build-queries.ts";
import { askVersion, findClient, runProgram } from "./programs.ts";

const VERSION_TIMEOUT_MS = 3000;

/** The JSON that the verifier gets on stdin. Users' scripts depend on these keys. */
interface VerifierInput {
  version: 1;
  target: string;
  configured_model?: string;
  cli?: { command: string; path: string; version?: string };
  harness_fingerprint: string;
}

interface VerifierRun extends Omit<VerifierInput, "version"> {
  exit_code: number;
}

function contentOf(output: Output): string | Uint8Array {
  if (output.type === "entry") return canonical([output.at, output.value] as Value);
  return output.type === "file" ? output.content : output.text;
}

type Part = [name: string, content: string | Uint8Array];

/** A digest of the specs as this target sees them, and of its outputs. It holds no path of the machine. */
function fingerprintOf(build: Build, target: Target): string {
  const { source, outputs } = build;
  const { id, capabilities } = target;
  const bodyOf = ({ body }: Item): string =>
    body
      .map(({ only, text }) => (only?.includes(id) === false ? "" : text))
      .join("")
      .trim();
  const specs = allSpecs(source)
    .filter((spec) => goesTo(spec, id) && supportOf(capabilities, spec.kind).level !== "unsupported")
    .map((spec): Part => {
      const { fields, verbatim } = viewFor(build, spec, target);
      const seen = JSON.parse(JSON.stringify([fields, verbatim, spec.extra, spec.scope, bodyOf(spec)]));
      return [`${spec.kind}:${spec.name}`, canonical(seen)];
    });
  const files = outputs
    .filter(({ targets }) => targets.includes(id))
    .map((output): Part => [output.path, contentOf(output)]);
  const hash = createHash("sha256");
  for (const part of [specs, files].flatMap((parts) => parts.toSorted(([a], [b]) => compareText(a, b))).flat()) {
    const bytes = withLineFeeds(part);
    hash.update(`${bytes.length}:${bytes}`, "latin1");
  }
  return `sha256:${hash.digest("hex")}`;
}

async function cliOf({ capabilities }: Target): Promise<VerifierInput["cli"]> {
  const path = findClient(capabilities);
  if (!path || !capabilities.cli) return undefined;
  const printed = await askVersion(path, process.env, VERSION_TIMEOUT_MS);
  return {
    command: capabilities.cli.command,
    path,
    version: (printed && (printed.stdout + printed.stderr).trim()) || undefined,
  };
}

export function requireVerifier({ source: { config, configOrigin } }: Build): [string, ...string[]] {
  const [program, ...args] = config.verify?.command ?? [];
  if (program) return [program, ...args];
  const help =
    "Run `agf verify --probe` to see what the installed clients receive, or name a verifier of your own: " +
    "`verify: { command: [node, scripts/verify.js] }`.";
  throw new Refusal(error("AGF001", configOrigin.locate(["verify"], "key"), "`verify.command` is not set", help));
}

/** Runs the verifier for each target, and stops at the first failure. Its stdout goes to the descriptor `stdout`. */
export async function runVerifier(build: Build, ids: readonly string[], stdout: 1 | 2): Promise<VerifierRun[]> {
  const { root, source, outputs } = build;
  const [program, ...args] = requireVerifier(build);
  const runs: VerifierRun[] = [];
  for (const target of build.targets.filter(({ id }) => ids.includes(id))) {
    const facts = {
      target: target.id,
      configured_model: configuredModel(outputs, target)?.name,
      cli: await cliOf(target),
      harness_fingerprint: fingerprintOf(build, target),
    };
    const input = `${JSON.stringify({ version: 1, ...facts } satisfies VerifierInput)}\n`;
    const { started, exitCode, signal, stderr } = await runProgram(program, args, {
      cwd: root,
      input,
      foreground: { stdout },
    });
    if (!started) {
      const help =
        "Name a program on PATH, or its path from the project root. No shell runs it: each argument is one entry.";
      const at = source.configOrigin.locate(["verify", "command", 0]);
      throw new Refusal(error("AGF026", at, `the verifier did not start: ${stderr}`, help));
    }
    runs.push({ ...facts, exit_code: signal ? 128 + constants.signals[signal] : (exitCode ?? 1) });
    if (exitCode !== 0) break;
  }
  return runs;
}
