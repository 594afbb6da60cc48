/** Starts real VS Code (code-server, in a headless Chromium) with a scratch home folder, and opens projects in it. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, openSync, readFileSync, realpathSync } from "node:fs";
import { createServer } from "node:net";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import fs from "fs-extra";
import { chromium } from "playwright-core";
import { vi } from "vitest";
import which from "which";
import { cleanEnvironment } from "../../../src/verify/session/session.ts";

const folder = process.env.AGF_VSCODE;
const isOffline = Object.values(networkInterfaces()).every((addresses) => addresses.every(({ internal }) => internal));
if (!folder || !isOffline) throw new Error("VS Code runs only without a network: use `npm run test:vscode`.");

const NODE = join(folder, "node/bin/node");
const CODE_SERVER = join(folder, "code-server/out/node/entry.js");

/** Does not block, since vitest fails a run whose worker is silent for a minute. */
export const runProgram = promisify(execFile);

const QUIET = { "workbench.startupEditor": "none", "git.enabled": false, "chat.disableAIFeatures": true };

/** Calls `attempt` until it gives a true value, which is returned. */
export function until(attempt, timeout = 120_000) {
  const check = async () => (await attempt()) || Promise.reject(new Error(`never became true: ${attempt}`));
  return vi.waitFor(check, { timeout, interval: 100 });
}

/** Returns `run`, which calls a function in the extension host at the other end of `socket`. */
function callsOver(socket) {
  const waiting = [];
  createInterface({ input: socket })
    .on("error", () => socket.destroy())
    .on("line", (line) => {
      const { id, value, error } = JSON.parse(line);
      if (error) waiting[id].reject(new Error(error));
      else waiting[id].resolve(value);
    });
  return (code, ...args) =>
    new Promise((resolve, reject) => {
      const id = waiting.push({ resolve, reject }) - 1;
      socket.write(`${JSON.stringify({ id, code: String(code), args })}\n`);
    });
}

/**
 * A start takes several seconds, so a test file starts VS Code once, and opens each of its projects in that.
 * - `vsix`: packed extensions to install.
 * - `settings`: the user's settings. `userFiles`: other JSON files of the user's, by name.
 * - `env`: variables for VS Code, and so for its extensions, terminals, hooks and servers.
 * - `trusts`: with false, each folder opens in Restricted Mode.
 */
export async function startVsCode({ vsix = [], settings = {}, userFiles = {}, env = {}, trusts = true } = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "agf-code-")));
  const [data, extensions, log] = ["data", "extensions", "server.log"].map((name) => join(home, name));
  for (const [name, value] of Object.entries({ "settings.json": { ...QUIET, ...settings }, ...userFiles })) {
    fs.outputJsonSync(join(data, "User", name), value);
  }
  fs.copySync(join(import.meta.dirname, "bridge"), join(extensions, "bridge"));
  const bridge = createServer().listen(join(home, "bridge"));
  const variables = { ...cleanEnvironment(home), EXTENSIONS_GALLERY: "{}", AGF_BRIDGE: join(home, "bridge"), ...env };
  const program = [CODE_SERVER, "--user-data-dir", data, "--extensions-dir", extensions];
  for (const file of vsix) await runProgram(NODE, [...program, "--install-extension", file], { env: variables });

  const flags = `--auth none --bind-addr 127.0.0.1:0 --disable-telemetry --disable-update-check${trusts ? " --disable-workspace-trust" : ""}`;
  const output = openSync(log, "w");
  const server = spawn(NODE, [...program, ...flags.split(" ")], {
    env: variables,
    detached: true,
    stdio: ["ignore", output, output],
  });
  const browser = await chromium.launch({ executablePath: which.sync("chromium"), args: ["--disable-gpu"] });
  // One context, so that later windows find VS Code's scripts in the browser's cache.
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
  const url = await until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(readFileSync(log, "utf8"))?.[0]);

  return {
    home,
    /**
     * Opens a window on a folder, one at a time. `page` is Playwright's. `run((vscode, a) => ..., a)` calls a function
     * with the extension API: it sees none of the test's variables, and its arguments and result must be JSON.
     */
    async open(root) {
      const page = await context.newPage();
      const connected = once(bridge, "connection");
      await page.goto(`${url}/?folder=${encodeURIComponent(root)}`, { timeout: 120_000 });
      const run = callsOver((await connected)[0]);
      const command = (id, ...args) => run((vscode, ...all) => vscode.commands.executeCommand(...all), id, ...args);
      return { root, page, run, command, close: () => page.close({ runBeforeUnload: true }) };
    },
    async stop() {
      await browser.close();
      process.kill(-server.pid, "SIGKILL");
      bridge.close();
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
