/** Fails when a module imports from a later stage of the pipeline, or from a stage beside its own. */
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import ts from "typescript";

/** Lowest first. A folder may import itself and any folder of an earlier row. */
const LAYERS: string[][] = [
  ["src/syntax"],
  ["src/ir", "src/adapter"],
  ["src/disk", "capabilities"],
  ["src/source", "src/emit", "src/store"],
  ["src/read", "src/plan"],
  ["targets"],
  ["src/layers", "src/packs"],
  ["src/project"],
  ["src/adopt", "src/checks", "src/verify", "src/explain", "src/doctor"],
  ["src/report"],
  ["src/index.ts", "src/lsp"],
  ["src/cli"],
];

function stageOf(path: string): { folder: string; layer: number } | undefined {
  for (const [layer, folders] of LAYERS.entries()) {
    const folder = folders.find((name) => path === name || path.startsWith(`${name}/`));
    if (folder) return { folder, layer };
  }
  return undefined;
}

function problemsOf(path: string): string[] {
  const from = stageOf(path);
  if (!from) return [`${path}: its folder has no place in scripts/check-imports.ts`];
  return ts.preProcessFile(readFileSync(path, "utf8")).importedFiles.flatMap(({ fileName }) => {
    const to = fileName.startsWith(".") ? stageOf(posix.join(posix.dirname(path), fileName)) : undefined;
    const backwards = to && to.folder !== from.folder && to.layer >= from.layer;
    return backwards ? [`${path}: ${from.folder} may not import ${to.folder} (${fileName})`] : [];
  });
}

const problems = ["src", "targets", "capabilities"]
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => `${folder}/${name}`))
  .map((path) => path.replaceAll("\\", "/"))
  .filter((path) => path.endsWith(".ts") && !path.endsWith(".d.ts"))
  .flatMap(problemsOf);

console.log(problems.join("\n") || "Imports run one way.");
process.exitCode = problems.length > 0 ? 1 : 0;
