import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { TargetFlag } from "../../driver/target-flag.ts";
import { selectTargets } from "../../driver/target-flag.ts";
import { error, errorsExceptGaps, Refusal } from "../../ir/diagnostic.ts";
import { SOURCE_FOLDER } from "../../ir/kinds.ts";
import { build } from "../../modes/index.ts";
import { table } from "../../report/terminal.ts";
import { parseJson } from "../../syntax/json.ts";
import { decodeText, wholeFile } from "../../syntax/text.ts";
import { listWords, suggest } from "../../syntax/words.ts";
import type { HookTestResult, Sample } from "../../verify/hook-test.ts";
import { testHook } from "../../verify/hook-test.ts";
import { type Command, UsageError } from "../command.ts";
import { TARGET_OPTION } from "../options.ts";

const VERDICTS = ["allow", "ask", "block"];

interface Flags extends Omit<Sample, "payload"> {
  target?: TargetFlag;
  payload?: string;
  expect?: string;
}

function rowsOf(trial: HookTestResult, verbose: boolean | undefined): string[][] {
  if (trial.verdict === "skipped") return [[trial.target, "", trial.verdict, trial.reason]];
  const { reason, context, input, message, payload, stdout, stderr, exitCode } = trial;
  const raw = verbose ? { stdin: JSON.stringify(payload), stdout, stderr, exit: String(exitCode) } : {};
  const notes = Object.entries({ context, input: input && JSON.stringify(input), message, ...raw }).flatMap(
    ([name, text]) => (text ? `${name}: ${text}` : []),
  );
  const [first = "", ...rest] = [...(reason ? [reason] : []), ...notes].flatMap((text) => text.trim().split("\n"));
  return [[trial.target, trial.event, trial.verdict, first], ...rest.map((line) => ["", "", "", line])];
}

function hintOf(trials: HookTestResult[], expected: string | undefined): string | undefined {
  const names = (list: HookTestResult[]) => listWords([...new Set(list.map(({ target }) => target))]);
  const ran = trials.filter(({ verdict }) => verdict !== "skipped");
  const failed = ran.filter(({ verdict }) => verdict === "error");
  const others = ran.filter(({ verdict }) => expected !== undefined && verdict !== expected);
  if (failed.length > 0) return `The hook failed for ${names(failed)}. \`--verbose\` shows its input.`;
  if (others.length > 0) return `The verdict for ${names(others)} is not \`${expected}\`.`;
  return ran.length === 0 && expected !== "allow" ? "The hook ran for no target." : undefined;
}

export default {
  args: "<test> <name>",
  summary: "Test a hook with a sample event for each target",
  options: [
    TARGET_OPTION,
    ["--bash <command>", "Simulate a run of this shell command"],
    ["--edit <path>", "Simulate an edit of this file"],
    ["--read <path>", "Simulate a read of this file"],
    ["--prompt <text>", "Simulate this prompt"],
    ["--payload <file>", "Send the keys in this JSON file, written in Claude Code's payload format"],
    ["--expect <verdict>", "Exit with code 1 unless every target gives this verdict: allow, ask or block"],
  ],
  examples: [
    ["agf hook test guard", "Run the hook `guard` as each tool would"],
    [
      'agf hook test guard --bash "git push --force" --expect block',
      "Check that the hook blocks the command in every tool",
    ],
    ["agf hook test format --edit src/a.ts -t codex -v", "Show what Codex sends and gets back"],
  ],
  emptyJson: { results: [] },
  async run({ args: [action, name = ""], flags, cwd }) {
    if (action !== "test")
      throw new UsageError(`\`agf hook\` has no action \`${action}\``, "Run `agf hook test <name>`.");
    if (flags.expect !== undefined && !VERDICTS.includes(flags.expect)) {
      throw new UsageError(`\`${flags.expect}\` is not a verdict`, `Use ${listWords(VERDICTS, "or")}.`);
    }
    if ([flags.bash, flags.edit, flags.read].filter((value) => value !== undefined).length > 1) {
      throw new UsageError(
        "a sample event can have only one tool call",
        "Give only one of `--bash`, `--edit` and `--read`.",
      );
    }
    const built = await build({ cwd });
    const errors = errorsExceptGaps(built.diagnostics);
    if (errors.length > 0) return { diagnostics: errors };
    const spec = built.source.specs.hook.find((hook) => hook.name === name);
    if (!spec) {
      const names = built.source.specs.hook.map((hook) => hook.name);
      const help = names.length > 0 ? `The hooks are ${listWords(names)}.` : "Add one with `agf new hook <name>`.";
      const at = wholeFile(`${SOURCE_FOLDER}/hooks`);
      throw new Refusal(error("AGF004", at, `there is no hook \`${name}\``, suggest(name, names, help)));
    }
    const ids = selectTargets(flags.target, built.source.targets);
    const file = (path?: string): string | undefined => path && resolve(cwd, path);
    const payload = flags.payload
      ? parseJson({ path: flags.payload, text: decodeText(readFileSync(resolve(cwd, flags.payload))) }).data
      : undefined;
    const sample = {
      bash: flags.bash,
      prompt: flags.prompt,
      edit: file(flags.edit),
      read: file(flags.read),
      payload,
    };
    const results = await testHook(
      built,
      spec,
      built.targets.filter(({ id }) => ids.includes(id)),
      sample,
    );
    const hint = hintOf(results, flags.expect);
    const rows = results.flatMap((trial) => rowsOf(trial, flags.verbose));
    return { text: table(rows), json: { hook: name, results }, hint, exitCode: hint ? 1 : 0 };
  },
} satisfies Command<Flags>;
