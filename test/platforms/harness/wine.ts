/** Runs Windows programs under Wine, in a test project. */
import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { BIN, scratch } from "../../support/project.ts";

const { AGF_PLATFORMS: PROGRAMS = "", PATH, HOME, WINEPREFIX, WINEDEBUG } = process.env;
const IN_WINE = join(import.meta.dirname, "in-wine.cjs");
/** Wine's desktop would inherit a program's pipes and never close them. */
const WINEDLLOVERRIDES = "mshtml=;explorer.exe=";
const TIME_LIMIT = 120_000;

/** What Git for Windows sets by default. */
export const WINDOWS_GIT = ["core.symlinks=false", "core.filemode=false", "core.ignorecase=true", "core.autocrlf=true"];

/** Wine shows Linux's files as drive Z. */
export const toWindows = (path) => `Z:${path.replaceAll("/", "\\")}`;
const toLinux = (text) => (/^Z:/i.test(text) ? text.slice(2).replaceAll("\\", "/") : text);

export const WINDOWS_PATH = ["node", "powershell/powershell"]
  .map((folder) => toWindows(join(PROGRAMS, folder)))
  .join(";");
export const GIT_BASH = { CLAUDE_CODE_GIT_BASH_PATH: toWindows(join(PROGRAMS, "bash/Library/usr/bin/bash.exe")) };

function answerGit(app, { args, cwd, input }) {
  const run = spawnSync("git", args.map(toLinux), { cwd: toLinux(cwd), env: app.env, input });
  const stdout = args.includes("rev-parse") ? Buffer.from(`${run.stdout}`.replace(/^\//gm, "Z:/")) : run.stdout;
  return { status: run.status, stdout: stdout.toString("base64"), stderr: run.stderr.toString("base64") };
}

/** `options` may have `env`, `input`, `cwd` (from the project's root) and `isVerbatim`. */
export async function runOnWindows(app, program, args, { env = {}, cwd = "", ...options } = {}) {
  const mailbox = scratch();
  const post = (name, message) => {
    writeFileSync(join(mailbox, "linux-part"), JSON.stringify(message));
    renameSync(join(mailbox, "linux-part"), join(mailbox, name));
  };
  const take = (name) => {
    if (!existsSync(join(mailbox, name))) return undefined;
    const message = JSON.parse(readFileSync(join(mailbox, name), "utf8"));
    rmSync(join(mailbox, name));
    return message;
  };
  const quiet = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };
  post("job", { program, args, env: { USERPROFILE: toWindows(app.home), ...quiet, ...env }, ...options });
  const wine = { PATH, HOME, WINEPREFIX, WINEDEBUG, WINEPATH: WINDOWS_PATH, WINEDLLOVERRIDES, LANG: "C.UTF-8" };
  // A server that stays makes each later start quick.
  spawnSync("wineserver", ["--persistent"], { env: wine, stdio: "ignore" });
  const child = spawn("wine", [join(PROGRAMS, "node/node.exe"), toWindows(IN_WINE)], {
    cwd: app.path(cwd),
    env: { ...wine, AGF_MAILBOX: toWindows(mailbox) },
    stdio: "ignore",
  });
  try {
    for (const end = Date.now() + TIME_LIMIT; Date.now() < end; await setTimeout(2)) {
      const [question, result] = [take("git"), take("result")];
      if (question) post("answer", answerGit(app, question));
      if (result) return { ...result, json: () => JSON.parse(result.stdout) };
    }
    throw new Error(`${program} did not end under Wine`);
  } finally {
    child.kill();
  }
}

/** The project, with an `agf` that runs in Windows Node. */
export function onWindows(app) {
  return {
    ...app,
    agf(...args) {
      const options = typeof args.at(-1) === "object" ? args.pop() : {};
      return runOnWindows(app, "node", ["--require", toWindows(IN_WINE), toWindows(BIN), ...args], options);
    },
  };
}
