/** The adapter's entry point. It runs one hook, or checks one file of rules, for the event on stdin. */
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { DialectFile } from "./dialect.ts";
import { type Dispatcher, dispatch } from "./dispatch.ts";
import { asText, type JsonObject, readData, readEvent } from "./json.ts";
import { answer, combine, type Outcome, outcomeOf, partsOf } from "./outcome.ts";
import { matches, nativeInput, payloadsOf, toolNameOf } from "./payload.ts";
import { applies, checkRules, namesInRules, type RulesFile } from "./rules.ts";
import { parseSettings, runScript } from "./script.ts";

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
function runHook(folder: string, [tool = "", eventName = "", ...words]: string[]): void {
  const dialect = readData<DialectFile>(folder, `${tool}.json`);
  const event = dialect.events[eventName];
  if (!event) throw new Error(`${tool}.json has no event ${eventName}`);
  const settings = parseSettings(words);
  // A tool that gives up on a hook lets the call run.
  if (settings.failClosed) settings.timeout ??= String(event.defaultSeconds ?? dialect.defaultSeconds);
  if (dialect.inPlugin) settings.env.CLAUDE_PLUGIN_ROOT = dirname(folder);
  const native = readEvent();
  const nativeName = toolNameOf(native, dialect);
  const root = projectRoot(folder, dialect, words.at(-1) ?? "", native);
  const rules = settings.rules ? readRules(folder, settings.rules) : undefined;
  const hook = { matcher: settings.matcher, ruleNames: rules && namesInRules(rules) };
  const payloads = payloadsOf(native, event, dialect, root, hook);
  const wanted = payloads.filter(
    (payload) =>
      matches(settings.matcher, payload, nativeName) && (!settings.if || applies(settings.if, payload, root)),
  );
  const outcomes: Outcome[] = [];
  for (const payload of wanted) {
    if (rules) {
      if (!rules.problem) outcomes.push(checkRules(rules, payload, root));
      else if (!dialect.harmlessTools?.includes(nativeName ?? ""))
        outcomes.push({ decision: "deny", reason: rules.problem });
      continue;
    }
    const result = runScript(settings, payload, root, tool);
    if (dialect.relay && !(settings.decision && result.status === 0)) {
      process.stdout.write(result.stdout);
      process.stderr.write(result.stderr);
      process.exitCode = result.status !== 0 && settings.failClosed ? 2 : result.status;
      return;
    }
    const outcome = outcomeOf(result, event.claude, settings);
    // Scripts often hand back the input that they got.
    if (JSON.stringify(outcome.input) === JSON.stringify(payload.tool_input)) outcome.input = undefined;
    outcomes.push(outcome);
  }
  const rewrite = (input: JsonObject) => nativeInput(input, native, dialect, wanted[0]?.tool_name ?? "");
  const mustAnswer = Boolean(dialect.needsAnswer && (rules || settings.failClosed));
  answer(partsOf(combine(outcomes, payloads.length), event, rewrite), event.answers, mustAnswer);
}

/** Rules that cannot be read must not let a call through. The refusal is an ordinary answer, so the model sees the cause. */
function readRules(folder: string, name: string): RulesFile & { problem?: string } {
  try {
    return readData<RulesFile>(folder, name);
  } catch (error) {
    return { problem: `The project's rules cannot be checked: ${(error as Error).message}.` };
  }
}

const isMain = require.main === module;

const dispatcher: Dispatcher<JsonObject> = {
  dispatch: (tool, event, payload) => dispatch(__dirname, tool, event, payload),
};

function main(): void {
  // With `node -e`, no script's name comes before the arguments.
  const given = process.argv.slice(isMain ? 2 : 1);
  // cmd passes on the end of the line, which is meant for other shells.
  const argv = given.includes(";") ? given.slice(0, given.indexOf(";")) : given;
  process.on("uncaughtException", (error) => {
    console.error(`${__filename}: ${error.message.split("\n")[0]}`);
    // Every tool takes exit 2 with a text for a refusal. Rules that cannot be checked must not let a call through.
    process.exitCode = argv.some((word) => /^(rules|failClosed)=/.test(word)) ? 2 : 1;
  });
  const [option, tool = "", event = ""] = argv;
  if (option !== "--dispatch") runHook(__dirname, argv);
  else dispatcher.dispatch(tool, event, readEvent()).then((reply) => console.log(JSON.stringify(reply)));
}

if (isMain) main();

// A hook command that searches for this file calls it as a function. A plugin calls its `dispatch`.
export default Object.assign(main, dispatcher);
