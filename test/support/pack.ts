import { join } from "node:path";
import spawn from "cross-spawn";
import fs from "fs-extra";
import { REPOSITORY } from "./project.ts";

/** Packs the built package into `folder`. It packs a copy, since `prepare` would rebuild `dist/` under other tests. */
export function packInto(folder) {
  const copy = join(folder, "copy");
  const { scripts: _, ...manifest } = fs.readJsonSync(join(REPOSITORY, "package.json"));
  for (const name of new Set(manifest.files.map((pattern) => pattern.split("/")[0])))
    fs.copySync(join(REPOSITORY, name), join(copy, name));
  fs.outputJsonSync(join(copy, "package.json"), manifest);
  const options = ["--offline", "--silent", "--no-update-notifier", "--cache", join(folder, "cache")];
  const run = spawn.sync("npm", ["pack", "--pack-destination", folder, ...options], { cwd: copy, encoding: "utf8" });
  if (run.status !== 0) throw new Error(`npm pack failed: ${run.stderr}`);
  fs.removeSync(copy);
  return join(folder, run.stdout.trim());
}
