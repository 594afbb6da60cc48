/** Installs VS Code (code-server) if it is absent, then runs its tests with no network but loopback. */
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import fs from "fs-extra";
import which from "which";
import { run, runOffline } from "./offline.ts";

/** code-server 4.x.y holds VS Code 1.x.y. */
const version = "4.139.1";
const folder = resolve(process.env.AGF_VSCODE ?? join(tmpdir(), "agf-vscode"), version);
const stamp = join(folder, "installed");

function need(...programs: string[]): void {
  const missing = programs.filter((program) => !which.sync(program, { nothrow: true }));
  if (missing.length === 0) return;
  console.error(`The VS Code suite needs these programs on PATH: ${missing.join(", ")}. See docs/vscode.md.`);
  process.exit(1);
}

function install(): void {
  need("micromamba", "g++", "make", "python3");
  fs.emptyDirSync(folder);
  // code-server runs only on the release of Node that its VS Code was made for.
  const node = join(folder, "node");
  const channel = ["--override-channels", "--channel", "conda-forge"];
  run("micromamba", ["create", "-qy", "--root-prefix", join(folder, "mamba"), "-p", node, ...channel, "nodejs=24"]);
  const env = {
    ...process.env,
    PATH: `${node}/bin:${process.env.PATH}`,
    npm_config_nodedir: node,
    npm_config_loglevel: "error",
    // Without optimisation, the native modules build several times faster.
    CFLAGS: "-O0",
    CXXFLAGS: `-O0 -I${node}/include`,
    JOBS: "max",
  };
  const npm = (cwd: string, ...args: string[]): void => run("npm", args, { cwd, env });
  const server = join(folder, "code-server");
  const vscode = join(server, "lib/vscode");
  fs.ensureDirSync(server);
  npm(folder, "pack", `code-server@${version}`);
  run("tar", ["xzf", join(folder, `code-server-${version}.tgz`), "--strip-components=1", "-C", server]);
  // Its install scripts would download files from outside the registry, and build modules that no test needs.
  for (const cwd of [server, vscode, join(vscode, "extensions")]) {
    npm(cwd, "install", "--omit=dev", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund");
  }
  npm(vscode, "rebuild", "@vscode/native-watchdog", "@vscode/spdlog", "@vscode/sqlite3");
  fs.outputFileSync(stamp, "");
}

need("chromium", "unshare");
if (!existsSync(stamp)) install();
// With its own process ids, nothing that VS Code starts outlives the run.
runOffline("vscode", { HOME: join(folder, "home"), AGF_VSCODE: folder }, ["--pid", "--kill-child", "--mount-proc"]);
