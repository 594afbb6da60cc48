import type { Build } from "../../driver/mode.ts";
import type { TargetFlag } from "../../driver/target-flag.ts";
import { selectTargets } from "../../driver/target-flag.ts";
import { hasErrors } from "../../ir/diagnostic.ts";
import { build, compile } from "../../modes/index.ts";
import { requireSource } from "../../modes/project.ts";
import { isDrift } from "../../plan/states.ts";
import { type Command, type Invocation, type Outcome, UsageError } from "../command.ts";
import { TARGET_OPTION } from "../options.ts";
import { timeoutOf, withProgress } from "../probing.ts";
import compileCommand from "./compile.ts";

interface Flags {
  target?: TargetFlag;
  probe?: boolean;
  timeout?: string;
}

async function runProbe(built: Build, targets: string[], { flags, colors }: Invocation<Flags>): Promise<Outcome> {
  const [{ probe }, { formatProbe, probeDiagnostics }] = await Promise.all([
    import("../../verify/probe.ts"),
    import("../../report/probe.ts"),
  ]);
  const timeoutMs = timeoutOf(flags.timeout, "agf verify --probe");
  const report = await withProgress(flags.quiet, (onProgress) => probe(built, { targets, timeoutMs, onProgress }));
  const { files } = await compile({ cwd: built.root, target: targets, personal: false, dryRun: true });
  const hints = [
    files.some(isDrift) && "The files on disk differ from the source: run `agf compile`.",
    built.personal && "Your local layer was not probed.",
  ];
  return {
    hint: hints.filter(Boolean).join("\n"),
    text: formatProbe(report, colors, flags.verbose === true),
    json: report,
    diagnostics: probeDiagnostics(report),
  };
}

async function runOwnVerifier(built: Build, targets: string[], invocation: Invocation<Flags>): Promise<Outcome> {
  const { requireVerifier, runVerifier } = await import("../../verify/verifier.ts");
  requireVerifier(built);
  const { json, verbose, quiet } = invocation.flags;
  const checked = await compileCommand.run({
    ...invocation,
    flags: { check: true, target: targets, json, verbose, quiet },
  });
  if (checked.exitCode) return { ...checked, json: { ...checked.json, command: "verify" } };
  const runs = await runVerifier(built, targets, json ? 2 : 1);
  const { target, exit_code: exitCode = 0 } = runs.at(-1) ?? {};
  return {
    exitCode,
    json: { runs },
    hint: exitCode ? `The verifier exited with ${exitCode} for ${target}.` : undefined,
  };
}

const command: Command<Flags> = {
  summary: "Test what the real clients receive, or run your own `verify.command`",
  options: [
    ["--probe", "Run each installed client with a mock model (needs no API key, and costs nothing)"],
    TARGET_OPTION,
    ["--timeout <seconds>", "With --probe: the time limit for each session (default: 60)"],
  ],
  examples: [
    ["agf verify --probe", "Show which specs each client receives"],
    ["agf verify -t codex", "Check for drift, then run `verify.command` for Codex"],
  ],
  emptyJson: { runs: [], clients: [], items: [] },
  async run(invocation) {
    const { cwd, flags } = invocation;
    if (timeoutOf(flags.timeout, "agf verify --probe") && !flags.probe)
      throw new UsageError("`--timeout` needs `--probe`", "Try `agf verify --probe --timeout 120`.");
    // What is verified has to be the same on every machine.
    const built = await build({ cwd, personal: false }).then(requireSource);
    if (hasErrors(built.diagnostics)) return { diagnostics: built.diagnostics };
    const targets = selectTargets(flags.target, built.source.targets);
    return (flags.probe ? runProbe : runOwnVerifier)(built, targets, invocation);
  },
};

export default command;
