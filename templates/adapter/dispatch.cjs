// Runs the hooks of a tool that has no file for them. The tool's plugin or script calls this on each event.
//
//   node dispatch.cjs <tool> <event>
//
// <tool>.hooks.json, beside this file, lists the hooks. Each gets the event on stdin, and answers with JSON or exit 2.
const { exec } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { join, resolve } = require("node:path");

// Without a file name, `require` does not read the project's package.json, which may not parse.
module.filename = "";
const { field, parseObject } = require(join(__dirname, "payload.cjs"));

const DEFAULT_SECONDS = 60;

function readJson(name) {
  return JSON.parse(readFileSync(join(__dirname, name), "utf8"));
}

/** The hook's answer. `refusal` is the tool's way to block the event, with "$" for the reason. */
function run({ command, timeout = DEFAULT_SECONDS }, payload, cwd, refusal = {}) {
  const options = { cwd, timeout: timeout * 1000, maxBuffer: 1 << 26, windowsHide: true };
  return new Promise((done) => {
    const child = exec(command, options, (error, stdout, stderr) => {
      const reason = stderr.trim() || "Blocked by a hook.";
      const refused = Object.entries(refusal).map(([key, value]) => [key, value === "$" ? reason : value]);
      // Rules that cannot be checked, as when Node is missing, must not let a call through.
      const blocks = error?.code === 2 || (error && /\s(?:rules|failClosed)=/.test(command));
      done(blocks ? Object.fromEntries(refused) : (parseObject(stdout) ?? {}));
    });
    // A hook need not read its input.
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  });
}

/** Runs the event's hooks side by side, and gives one answer with every text in it. */
async function dispatch(tool, event, payload) {
  const dialect = readJson(`${tool}.json`);
  const name = field(payload, dialect, "tool_name");
  const hooks = (readJson(`${tool}.hooks.json`).hooks[event] ?? []).filter(
    ({ matcher }) => !matcher || name === undefined || new RegExp(matcher).test(name),
  );
  const root = dialect.userLevel ? payload.cwd : resolve(__dirname, "../..");
  const answers = await Promise.all(hooks.map((hook) => run(hook, payload, root, dialect.events[event]?.answers.deny)));
  const merged = {};
  for (const [key, value] of answers.flatMap(Object.entries)) {
    merged[key] = typeof merged[key] === "string" ? `${merged[key]}\n${value}` : merged[key] || value;
  }
  return merged;
}

if (require.main === module) {
  const [tool, event] = process.argv.slice(2);
  dispatch(tool, event, JSON.parse(readFileSync(0, "utf8"))).then((answer) => console.log(JSON.stringify(answer)));
}

module.exports = { dispatch };
