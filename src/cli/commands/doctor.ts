import { planAdoption } from "../../adopt/index.ts";
import { projectLocation } from "../../adopt/location.ts";
import { type Unshared, unsharedDiagnostic } from "../../adopt/unshared.ts";
import type { DoctorOptions, DoctorReport } from "../../doctor/index.ts";
import { doctor } from "../../doctor/index.ts";
import { checkServers, findClients } from "../../doctor/programs.ts";
import { selectTargets } from "../../driver/target-flag.ts";
import { collect, type Diagnostic, diagnosticOf, hasErrors } from "../../ir/diagnostic.ts";
import { build } from "../../modes/index.ts";
import { requireRoot, requireSource } from "../../modes/project.ts";
import { driftDiagnostics } from "../../plan/states.ts";
import { blocksText, clientRows, examinationJson, examinationText, serverRows } from "../../report/doctor.ts";
import { EMPTY_PLAN_JSON } from "../../report/plan.ts";
import { quieted } from "../../report/quiet.ts";
import { table } from "../../report/terminal.ts";
import { checkConfig, readConfig } from "../../source/config.ts";
import { SourceFiles } from "../../source/files.ts";
import { type Command, type Invocation, type Outcome, UsageError } from "../command.ts";
import { oneOf, TARGET_OPTION, withGlobal } from "../options.ts";

type Flags = Omit<DoctorOptions, "cwd"> & { dryRun?: boolean };

const CHECKS = ["config", "install", "mcp"] as const;

const SUBCOMMANDS: Record<(typeof CHECKS)[number], (invocation: Invocation<Flags>) => Promise<Outcome>> = {
  async config({ cwd, flags }) {
    if (flags.global)
      throw new UsageError("`agf doctor config` checks a project's config", "Run `agf validate --global`.");
    const files = new SourceFiles(requireRoot(cwd));
    const diagnostics: Diagnostic[] = files.diagnostics;
    const checked = collect(diagnostics, () => checkConfig(readConfig(files), diagnostics));
    if (!checked || hasErrors(diagnostics)) return { diagnostics };
    const { targets, configOrigin } = checked;
    return {
      diagnostics,
      json: { targets },
      text: `${configOrigin.file.path}: ok. Targets: ${targets.join(", ") || "none"}.\n`,
    };
  },
  async install() {
    const clients = findClients();
    return { json: { clients }, text: table(clientRows(clients)) };
  },
  async mcp({ cwd, flags }) {
    const built = await build({ cwd, global: flags.global }).then(requireSource);
    const errors = built.diagnostics.filter(({ severity }) => severity === "error");
    const { servers, findings } = checkServers(built, selectTargets(flags.target, built.source.targets));
    const text = table(serverRows(servers)) || "The source has no MCP servers.\n";
    return { json: { servers }, text, diagnostics: flags.json ? [...errors, ...findings] : errors };
  },
};

function adviceOn({ files, fixed }: DoctorReport, triedFix: boolean): string | undefined {
  const isEdited = files.some(({ state }) => state === "edited");
  if (fixed) return isEdited ? "`agf undo` restores the edits." : undefined;
  if (triedFix) return "Nothing was written.";
  if (isEdited)
    return "`agf adopt` keeps the hand edits, and `agf doctor --fix` replaces them. Both also update the other files.";
  const isFixable = driftDiagnostics(files).length > 0 && !files.some(({ state }) => state === "unowned");
  return isFixable ? "`agf compile` brings these files up to date." : undefined;
}

function noneIfRefused(thrown: unknown): never[] {
  if (diagnosticOf(thrown)) return [];
  throw thrown;
}

/** The hand-written items that some of the selected targets lack. */
async function unsharedItems({ cwd, flags }: Invocation<Flags>, { seen }: DoctorReport): Promise<Unshared[]> {
  if (flags.global) return [];
  const { unshared, targets } = await planAdoption(projectLocation(requireRoot(cwd), seen));
  const selected = selectTargets(flags.target, targets);
  return unshared
    .map((item) => ({ ...item, targets: item.targets.filter((id) => selected.includes(id)) }))
    .filter((item) => item.targets.length > 0);
}

async function examine(invocation: Invocation<Flags>): Promise<Outcome> {
  const { cwd, flags, colors } = invocation;
  const found = await doctor({ ...flags, cwd });
  const { files, diagnostics, fixed, blocks, healthy } = found;
  const exitCode = healthy ? 0 : 1;
  // Adoption refuses a project in which git fails. The other findings still hold there.
  const unshared = blocks ? await unsharedItems(invocation, found).catch(noneIfRefused) : [];
  if (flags.json) {
    const notes = unshared.map((item): Diagnostic => ({ ...unsharedDiagnostic(item), severity: "info" }));
    const all = [...diagnostics, ...(blocks?.findings ?? []), ...notes];
    return {
      exitCode,
      json: examinationJson(found, all),
      diagnostics: [...all, ...(fixed ? [] : driftDiagnostics(files))],
    };
  }
  if (!blocks) return { exitCode, diagnostics };
  const { diagnostics: shown, gapCount, lines } = quieted(found, { verbose: flags.verbose, isIdle: false });
  const gaps = [gapCount.trim(), ...lines].filter(Boolean).map((line) => `${line}\n`);
  const text = examinationText(found, colors, flags.verbose) + gaps.join("") + blocksText(blocks, unshared, colors);
  // With --quiet there is no table of drift, so each file is an error of its own.
  const drift = flags.quiet && !fixed ? driftDiagnostics(files) : [];
  return { exitCode, diagnostics: [...shown, ...drift], text, hint: adviceOn(found, flags.fix === true) };
}

const command: Command<Flags> = {
  args: `[${CHECKS.join("|")}]`,
  summary: "Find out-of-date files and other problems in the setup",
  options: [
    TARGET_OPTION,
    ["--fix", "Rewrite missing, stale and edited files, and repair git's index (`agf undo` restores edits)"],
    ["--dry-run", "With --fix: only report, and write nothing"],
    ["--backup", "With --fix: copy each overwritten file to <path>.bak (to the history folder, if git ignores it)"],
    ["--check-globs", "Report rules whose globs match no file"],
    ["--check-references", "Report broken relative links in skills"],
  ],
  examples: [
    ["agf doctor", "Report drift, and what each tool asks you to approve"],
    ["agf doctor --fix --backup", "Fix the drift, and keep copies"],
    ["agf doctor config", "Check only agnostic-ai.yaml"],
    ["agf doctor install", "List the clients that are installed on PATH"],
    ["agf doctor mcp", "Check that each MCP server's command is installed"],
  ],
  emptyJson: EMPTY_PLAN_JSON,
  async run(invocation) {
    const { args, flags } = invocation;
    const [name] = args;
    if (flags.backup && !flags.fix)
      throw new UsageError("`--backup` needs `--fix`", "Run `agf doctor --fix --backup`.");
    if (name === undefined)
      return examine(flags.dryRun ? { ...invocation, flags: { ...flags, fix: false, backup: false } } : invocation);
    const subcommand = SUBCOMMANDS[oneOf("check", name, CHECKS)];
    if (flags.fix || flags.checkGlobs || flags.checkReferences)
      throw new UsageError(
        `\`agf doctor ${name}\` takes neither \`--fix\` nor a \`--check\` option`,
        "Use them with plain `agf doctor`.",
      );
    return subcommand(invocation);
  },
};

export default withGlobal(command, ["agf doctor --global", "The same for your user-level files"]);
