/** Installs Wine and the Windows programs if they are absent, then runs the tests of other systems with no network. */
import { copyFileSync, existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import fs from "fs-extra";
import which from "which";
import { run, runOffline } from "./offline.ts";

const folder = resolve(process.env.AGF_PLATFORMS ?? join(tmpdir(), "agf-platforms"));
const stamp = join(folder, "installed");
const has = (program: string): boolean => which.sync(program, { nothrow: true }) !== null;

function installWine(): void {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  run("apt-get", ["update", "-q"]);
  const options = ["-qy", "--no-install-recommends", "-o", "DPkg::Lock::Timeout=300"];
  run("apt-get", ["install", ...options, "wine", "wine64"], { env });
}

function installWindows(): void {
  fs.emptyDirSync(folder);
  const channel = ["--override-channels", "--channel", "conda-forge", "--platform", "win-64"];
  const create = ["create", "-qy", "--root-prefix", join(folder, "mamba"), ...channel];
  const env = { ...process.env, CONDA_OVERRIDE_WIN: "10" };
  // Each has a folder of its own, so that a test can leave bash off the PATH.
  for (const [name, spec] of Object.entries({ node: "nodejs=22", powershell: "powershell", bash: "m2-bash" }))
    run("micromamba", [...create, "-p", join(folder, name), spec], { env });
  // The tools start `powershell.exe`, and Wine's own runs nothing.
  const programs = join(folder, "powershell/powershell");
  copyFileSync(join(programs, "pwsh.exe"), join(programs, "powershell.exe"));
  fs.ensureDirSync(wine.HOME);
  const firstStart = "wineboot --init && winecfg -v win10 && wineserver --wait";
  run("unshare", ["--net", "sh", "-c", firstStart], {
    env: { ...wine, PATH: process.env.PATH, WINEDLLOVERRIDES: "mscoree=;mshtml=" },
    stdio: "ignore",
  });
  fs.outputFileSync(stamp, "");
}

const wine = { HOME: join(folder, "home"), WINEPREFIX: join(folder, "wine"), WINEDEBUG: "-all" };
if (process.getuid?.() !== 0 || !["apt-get", "micromamba", "unshare"].every(has)) {
  console.error("This suite needs root on Debian, with micromamba on the PATH. See docs/platforms.md.");
  process.exit(1);
}
if (!has("wine")) installWine();
if (!existsSync(stamp)) installWindows();
// With their own mounts and process ids, neither the test disk nor Wine's server outlives the run.
runOffline("platforms", { ...wine, AGF_PLATFORMS: folder }, ["--mount", "--pid", "--kill-child", "--mount-proc"]);
