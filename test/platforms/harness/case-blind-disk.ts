import { execFileSync, spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { project, scratch } from "../../support/project.ts";

/** An empty project on a disk that ignores letter case and Unicode form. */
export function caseBlindProject() {
  const [app, storage] = [project(), scratch()];
  const device = openSync("/dev/fuse", "r+");
  const stdio = ["ignore", "ignore", "inherit", device] as const;
  const options = "fd=3,rootmode=40000,user_id=0,group_id=0";
  execFileSync("mount", ["--internal-only", "-t", "fuse", "-o", options, "agf", app.root], { stdio: [...stdio] });
  const script = join(import.meta.dirname, "fuse-server.ts");
  const server = spawn(process.execPath, ["--import", "tsx", script, storage], { stdio: [...stdio] });
  closeSync(device);
  onTestFinished(() => {
    server.kill();
    execFileSync("umount", ["--lazy", app.root]);
  });
  return app;
}
