/** Runs one hook, or checks one file of rules, for the event on stdin. */
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { DialectFile } from "./dialect.ts";
import { asText, type JsonObject, readData, readEvent } from "./json.ts";
import { matches, nativeInput, payloadsOf, toolNameOf } from "./payload.ts";
import { applies, judge, type RulesFile } from "./rules.ts";
import { parseSettings, runScript } from "./script.ts";
import { answer, combine, partsOf, type Verdict, verdictOf } from "./verdict.ts";

/** A tool that finds the adapter by searching upwards may find an inner project's, for a hook of an outer one. */
function projectRoot(folder: string, dialect: DialectFile, lastWord: string, native: JsonObject): string {
  if (dialect.userLevel) return process.env.CLAUDE_PROJECT_DIR || asText(native.cwd) || process.cwd();
  const own = resolve(folder, "../..");
  const text = JSON.stringify(lastWord).slice(1, -1);
  for (let root = own; dialect.listedIn && root !== dirname(root); root = dirname(root)) {
    const file = join(root, dialect.listedIn);
    if (existsSync(file) && readFileSync(file, "utf8").includes(text)) return root;
  }
  return own;
}

/** `folder` holds the adapter and its JSON files. */
export function runHook(folder: string, [tool = "", eventName = "", ...words]: string[]): void {
  const dialect = readData<DialectFile>(folder, `${tool}.json`);
  const event = dialect.events[eventName];
  if (!event) throw new Error(`${tool}.json has no event ${eventName}`);
  const settings = parseSettings(words);
  // A tool that gives up on a hook lets the call run.
  if (settings.failClosed) settings.timeout ??= String(event.defaultSeconds ?? dialect.defaultSeconds);
  const native = readEvent();
  const root = projectRoot(folder, dialect, words.at(-1) ?? "", native);
  const payloads = payloadsOf(native, event, dialect, root, settings.matcher);
  const wanted = payloads.filter(
    (payload) =>
      matches(settings.matcher, payload, toolNameOf(native, dialect)) &&
      (!settings.if || applies(settings.if, payload, root)),
  );
  const rules = settings.rules && readData<RulesFile>(folder, settings.rules);
  const verdicts: Verdict[] = [];
  for (const payload of wanted) {
    if (rules) {
      verdicts.push(judge(rules, payload, root));
      continue;
    }
    const result = runScript(settings, payload, root, tool);
    if (dialect.relay && !(settings.decision && result.status === 0)) {
      process.stdout.write(result.stdout);
      process.stderr.write(result.stderr);
      process.exitCode = result.status !== 0 && settings.failClosed ? 2 : result.status;
      return;
    }
    const verdict = verdictOf(result, event.claude, settings);
    // Scripts often hand back the input that they got.
    if (JSON.stringify(verdict.input) === JSON.stringify(payload.tool_input)) verdict.input = undefined;
    verdicts.push(verdict);
  }
  const rewrite = (input: JsonObject) => nativeInput(input, native, dialect, wanted[0]?.tool_name ?? "");
  answer(partsOf(combine(verdicts, payloads.length), event, rewrite), event.answers);
}
