// Runs a hook that was written for Claude Code inside another tool.
//
//   node hook.cjs <tool> <event> [matcher=Bash] [timeout=10] [command=./guard.sh] ...
//
// <tool>.json, beside this file, says how that tool spells its events and answers. Values are percent-encoded.
const { existsSync, readFileSync } = require("node:fs");
const { dirname, join, resolve } = require("node:path");

// With `node -e`, no script's name comes before the arguments.
const argv = process.argv.slice(require.main === module ? 2 : 1);

process.on("uncaughtException", (error) => {
  console.error(`${__filename}: ${error.message.split("\n")[0]}`);
  // Every tool takes exit 2 with a text for a refusal. Rules that cannot be checked must not let a call through.
  process.exitCode = argv.some((word) => /^(rules|failClosed)=/.test(word)) ? 2 : 1;
});

// Without a file name, `require` does not read the project's package.json, which may not parse.
module.filename = "";
const load = (name) => require(join(__dirname, name));
const { matches, nativeInput, parseObject, payloadsOf } = load("payload.cjs");

const GATES = ["PreToolUse", "PermissionRequest", "UserPromptSubmit"];
const STOPS = ["Stop", "SubagentStop"];
const TEXT_IS_CONTEXT = ["SessionStart", "UserPromptSubmit"];
const NO_REASON = "Blocked by a hook.";
const NO_QUESTION = "A hook holds back this call.";

function parseSettings(words) {
  const settings = { args: [], env: {} };
  for (const word of words) {
    const key = word.slice(0, word.indexOf("="));
    const value = decodeURIComponent(word.slice(key.length + 1));
    if (key === "args") settings.args.push(value);
    else if (key.startsWith("env.")) settings.env[key.slice(4)] = value;
    else settings[key] = value;
  }
  return settings;
}

/** A tool that finds this file by searching upwards may find an inner project's, for a hook of an outer one. */
function projectRoot(dialect, lastWord, payload) {
  if (dialect.userLevel) return process.env.CLAUDE_PROJECT_DIR || payload.cwd || process.cwd();
  const own = resolve(__dirname, "../..");
  const text = JSON.stringify(lastWord).slice(1, -1);
  for (let folder = own; dialect.listedIn && folder !== dirname(folder); folder = dirname(folder)) {
    const file = join(folder, dialect.listedIn);
    if (existsSync(file) && readFileSync(file, "utf8").includes(text)) return folder;
  }
  return own;
}

function programOf({ command, args, shell, commandWindows }, root) {
  const powershell = (line) => [process.platform === "win32" ? "powershell" : "pwsh", "-NoProfile", "-Command", line];
  if (process.platform === "win32" && commandWindows) return powershell(commandWindows);
  if (args.length > 0) return [command, ...args].map((word) => word.replaceAll("${CLAUDE_PROJECT_DIR}", () => root));
  if (shell === "powershell") return powershell(command);
  if (process.platform !== "win32") return ["/bin/sh", "-c", command];
  const bash = process.env.CLAUDE_CODE_GIT_BASH_PATH ?? `${process.env.ProgramFiles}\\Git\\bin\\bash.exe`;
  return existsSync(bash) ? [bash, "-c", command] : powershell(command);
}

function runScript(settings, payload, root, tool) {
  const { spawn, spawnSync } = require("node:child_process");
  const [program, ...args] = programOf(settings, root);
  const env = { ...process.env, CLAUDE_PROJECT_DIR: root, AGNOSTIC_AI_TARGET: tool, ...settings.env };
  const options = { cwd: resolve(root, settings.cwd ?? "."), env, windowsHide: true };
  if (!existsSync(options.cwd)) return { status: 1, stdout: "", stderr: `its folder ${options.cwd} does not exist` };
  const input = `${JSON.stringify(payload)}\n`;
  if (settings.async) {
    const child = spawn(program, args, { ...options, detached: true, stdio: ["pipe", "ignore", "ignore"] });
    child.on("error", (error) => console.error(error.message)).unref();
    // A script need not read its input.
    child.stdin.on("error", () => {}).end(input);
    return { status: 0, stdout: "", stderr: "" };
  }
  // The tool's own clock would stop this process and leave the script running, so this one runs out just before.
  const timeout = settings.timeout && Math.max(1, Math.round((settings.timeout * 0.9 - process.uptime()) * 1000));
  const limits = { timeout, killSignal: "SIGKILL", maxBuffer: 1 << 26 };
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    ...options,
    ...limits,
    input,
    encoding: "utf8",
  });
  // A script that has ended has answered, even if a program that it left running holds its output open.
  if (status !== null) return { status, stdout, stderr };
  return { status: 1, stdout: "", stderr: error?.code === "ETIMEDOUT" ? "timed out" : (error?.message ?? stderr) };
}

const block = (reason) => ({ decision: "deny", reason: reason || NO_REASON });
const ask = (reason) => ({ decision: "ask", reason: reason || NO_QUESTION });

/** What Claude Code would make of a script's result. It reads a JSON reply whatever the exit code. */
function verdictOf({ status, stdout, stderr }, event, settings) {
  const reply = parseObject(stdout);
  const said = reply && !settings.decision ? verdictIn(reply, event) : {};
  if (status === 2) return said.decision === "deny" ? said : { ...said, ...block(stderr.trim()) };
  if (status !== 0) {
    const failure = `The hook \`${settings.command}\` failed: ${stderr.trim() || `exit ${status}`}`;
    if (settings.failClosed && said.decision !== "deny") return block(failure);
    return Object.values(said).some(Boolean) ? said : { message: failure };
  }
  if (settings.decision === "stdout") {
    if (stdout.trim() === "" || reply?.decision === "allow") return {};
    return (reply?.decision === "ask" ? ask : block)(reply?.reason);
  }
  return !reply && TEXT_IS_CONTEXT.includes(event) ? { context: stdout.trim() } : said;
}

function verdictIn(reply, event) {
  const own = reply.hookSpecificOutput ?? {};
  const verdict = { context: own.additionalContext, message: reply.systemMessage };
  if (event === "PreToolUse") verdict.input = own.updatedInput;
  if (reply.continue === false) return { ...verdict, halt: reply.stopReason || NO_REASON };
  const decision = own.permissionDecision ?? own.decision?.behavior ?? reply.decision;
  const reason = own.permissionDecisionReason ?? own.decision?.message ?? reply.reason;
  if (decision === "deny" || reply.decision === "block") return { ...verdict, ...block(reason) };
  if (decision === "allow" || decision === "approve") return { ...verdict, decision: "allow", reason };
  // Whatever else holds a call back, such as `defer`, must not let it through.
  return decision && GATES.includes(event) ? { ...verdict, ...ask(reason) } : verdict;
}

/** One verdict for a call that changes several files: the strictest, with every text. */
function combine(verdicts, calls) {
  const texts = (key, list = verdicts) => [...new Set(list.map((verdict) => verdict[key]).filter(Boolean))].join("\n");
  const having = (decision) => verdicts.filter((verdict) => verdict.decision === decision);
  const approved = calls > 0 && having("allow").length === calls ? "allow" : undefined;
  const decision = ["deny", "ask"].find((strict) => having(strict).length > 0) ?? approved;
  const input = verdicts.find((verdict) => verdict.input)?.input;
  const reason = texts("reason", having(decision));
  return { decision, reason, input, context: texts("context"), message: texts("message"), halt: texts("halt") };
}

/** Adds one of the dialect's answers to `reply`, with `value` in the place of "$". */
function fill(reply, template, value) {
  for (const [key, part] of Object.entries(template)) {
    if (typeof part === "object") reply[key] = fill(reply[key] ?? (Array.isArray(part) ? [] : {}), part, value);
    else reply[key] = part === "$" ? value : part;
  }
  return reply;
}

/** The answers that say `verdict` in the tool's terms. What the tool cannot do never ends in an approval. */
function answersFor(verdict, { claude: event, answers }, rewrite) {
  let { decision, reason, context, message, halt } = verdict;
  const add = (text, more) => [text, more].filter(Boolean).join("\n");
  const input = verdict.input && decision !== "deny" && rewrite(verdict.input);
  if (halt && GATES.includes(event)) [decision, reason] = ["deny", halt];
  if (decision === "ask" && !answers.ask) [decision, reason] = ["deny", `${reason} (This needs the user's approval.)`];
  if (verdict.input && decision !== "deny" && !(input && answers.input)) {
    [decision, reason] = ["deny", `A hook wants this call changed to: ${JSON.stringify(verdict.input)}`];
  }
  if (decision === "deny" && !answers.deny) {
    if (event.startsWith("PostToolUse")) context = add(reason, context);
    else message = add(reason, message);
  }
  if (halt && !answers.halt && !STOPS.includes(event)) message = add(halt, message);
  if (context && !answers.context)
    message = add(message, `This tool cannot give the model a hook's context: ${context}`);
  const said = { input: decision !== "deny" && input, [decision ?? "none"]: reason || "Allowed by a hook." };
  return Object.entries({ ...said, context, halt, message }).filter(([, value]) => value);
}

function answer(parts, answers) {
  const reply = {};
  for (const [kind, value] of parts) {
    const template = answers[kind];
    if (typeof template === "object") fill(reply, template, value);
    else if (template === "$") console.log(value);
    else if (template !== undefined || kind === "message") console.error(value);
    if (typeof template === "number") process.exitCode = template;
  }
  if (Object.keys(reply).length > 0) console.log(JSON.stringify(reply));
}

function main([tool, eventName, ...words]) {
  const dialect = load(`${tool}.json`);
  const event = dialect.events[eventName];
  const settings = parseSettings(words);
  // A tool that gives up on a hook lets the call run.
  if (settings.failClosed) settings.timeout ??= event.defaultSeconds ?? dialect.defaultSeconds;
  const native = parseObject(readFileSync(0, "utf8"));
  if (!native) throw new Error("the event on stdin is not a JSON object");
  const root = projectRoot(dialect, words.at(-1), native);
  const payloads = payloadsOf(native, event, dialect, root, settings.matcher);
  const wanted = payloads.filter(
    (payload) =>
      matches(settings.matcher, payload, native, dialect) &&
      (!settings.if || load("rules.cjs").applies(settings.if, payload, root)),
  );
  const verdicts = [];
  for (const payload of wanted) {
    if (settings.rules) {
      verdicts.push(load("rules.cjs").judge(load(settings.rules), payload, root));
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
  const rewrite = (input) => nativeInput(input, native, dialect, wanted[0].tool_name);
  answer(answersFor(combine(verdicts, payloads.length), event, rewrite), event.answers);
}

if (require.main === module) main(argv);
module.exports = () => main(argv);
