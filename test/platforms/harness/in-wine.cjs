// The part of the harness that runs in Windows Node. It talks to wine.ts through files in one folder.
const childProcess = require("node:child_process");
const fs = require("node:fs");

const { spawnSync } = childProcess;
const mailbox = process.env.AGF_MAILBOX;

function post(name, message) {
  fs.writeFileSync(`${mailbox}/part`, JSON.stringify(message));
  fs.renameSync(`${mailbox}/part`, `${mailbox}/${name}`);
}

function take(name) {
  const path = `${mailbox}/${name}`;
  const pause = new Int32Array(new SharedArrayBuffer(4));
  while (!fs.existsSync(path)) Atomics.wait(pause, 0, 0, 2);
  const message = JSON.parse(fs.readFileSync(path, "utf8"));
  fs.rmSync(path);
  return message;
}

/** Node cannot use the pipes that it inherits from Linux, so this starts the program with those of Windows. */
function runJob() {
  const { program, args, env, input = "", isVerbatim } = take("job");
  Object.assign(process.env, env);
  const child = childProcess.spawn(program, args, { windowsVerbatimArguments: isVerbatim, windowsHide: true });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  child.stdin.on("error", () => {}).end(input);
  child.on("error", ({ message }) => post("result", { code: null, stdout: "", stderr: message }));
  child.on("close", (code) => post("result", { code, ...output }));
}

/** Neither Debian nor conda-forge has Git for Windows, so Linux's git answers. */
function forwardGit() {
  childProcess.spawnSync = (program, args, options = {}) => {
    if (program !== "git") return spawnSync(program, args, options);
    post("git", { args, cwd: options.cwd ?? process.cwd(), input: options.input });
    const { status, stdout, stderr } = take("answer");
    const [out, err] = [stdout, stderr].map((text) => Buffer.from(text, "base64"));
    return options.encoding ? { status, stdout: `${out}`, stderr: `${err}` } : { status, stdout: out, stderr: err };
  };
}

if (require.main === module) runJob();
else forwardGit();
