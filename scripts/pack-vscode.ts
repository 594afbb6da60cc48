/** Bundles the VS Code extension, and packs it as `dist/agf.vsix` or as the file that the first argument names. */
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import fs from "fs-extra";
import manifest from "../editors/vscode/package.json";
import { version } from "../package.json";
import { writeLicences } from "./licences.ts";

const packagePath = resolve(process.argv[2] ?? "dist/agf.vsix");
const folder = mkdtempSync(join(tmpdir(), "agf-vsix-"));
try {
  const { metafile } = await build({
    entryPoints: ["editors/vscode/src/extension.ts"],
    outfile: join(folder, manifest.main),
    bundle: true,
    minify: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
    metafile: true,
  });
  writeLicences(Object.keys(metafile.inputs), join(folder, "LICENCES.txt"));
  fs.copySync("LICENSE", join(folder, "LICENSE"));
  fs.copySync("editors/vscode/README.md", join(folder, "README.md"));
  fs.writeJsonSync(join(folder, "package.json"), { ...manifest, version, files: ["*"] }, { spaces: 2 });
  fs.ensureDirSync(dirname(packagePath));
  await createVSIX({ cwd: folder, packagePath, dependencies: false, allowMissingRepository: true });
} finally {
  fs.removeSync(folder);
}
