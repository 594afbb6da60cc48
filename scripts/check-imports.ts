/** Fails when a module imports from a later stage or from a stage beside its own, or when modules import each other. */
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import ts from "typescript";

/** Lowest first. A folder may import itself and any folder of an earlier row. */
const STAGES: string[][] = [
  ["src/syntax"],
  ["src/ir", "src/adapter"],
  ["src/disk", "capabilities"],
  ["src/source", "src/emit", "src/store"],
  ["src/read", "src/plan"],
  ["targets"],
  ["src/gitignore", "src/layers", "src/packs", "src/places"],
  ["src/driver"],
  ["src/publish"],
  ["src/modes"],
  ["src/explain", "src/git-hook"],
  ["src/adopt", "src/checks", "src/doctor", "src/eject", "src/scaffold", "src/verify", "src/watch"],
  ["src/report"],
  ["src/index.ts", "src/lsp"],
  ["src/cli"],
];

/** `src/compat` gathers what exists only for other compilers. Each of its files counts as a part of the stage that uses it. */
const COMPAT_STAGES: Record<string, string> = {
  "src/compat/agnostic-ai-names.ts": "src/ir",
  "src/compat/agnostic-ai-outputs.ts": "src/plan",
  "src/compat/generated-text.ts": "src/read",
  "src/compat/agnostic-ai-home.ts": "src/modes",
  "src/compat/foreign-adoption.ts": "src/adopt",
  "src/compat/foreign-source.ts": "src/adopt",
  "src/compat/ruler.ts": "src/adopt",
  "src/compat/rulesync.ts": "src/adopt",
};

/** The files that a file imports: statically, dynamically or for their types. */
function importsOf(path: string): string[] {
  const names = ts.preProcessFile(readFileSync(path, "utf8")).importedFiles.map(({ fileName }) => fileName);
  return names.filter((name) => name.startsWith(".")).map((name) => posix.join(posix.dirname(path), name));
}

const IMPORTS = new Map(
  ["src", "targets", "capabilities"]
    .flatMap((top) => readdirSync(top, { recursive: true, encoding: "utf8" }).map((name) => `${top}/${name}`))
    .map((path) => path.replaceAll("\\", "/"))
    .filter((path) => path.endsWith(".ts") && !path.endsWith(".d.ts"))
    .map((path) => [path, importsOf(path)]),
);

function stageOf(file: string): { folder: string; row: number } | undefined {
  const path = COMPAT_STAGES[file] ?? file;
  for (const [row, folders] of STAGES.entries()) {
    const folder = folders.find((name) => path === name || path.startsWith(`${name}/`));
    if (folder) return { folder, row };
  }
  return undefined;
}

function backwardImports([path, imported]: [string, string[]]): string[] {
  const from = stageOf(path);
  if (!from) return [`${path}: its folder has no place in scripts/check-imports.ts`];
  return imported.flatMap((other) => {
    const to = stageOf(other);
    const isBackward = to && to.folder !== from.folder && to.row >= from.row;
    return isBackward ? `${path}: ${from.folder} may not import ${other}` : [];
  });
}

function cycles(): string[] {
  const visited = new Set<string>();
  const visit = (path: string, chain: string[]): string[] => {
    if (chain.includes(path)) return [`import cycle: ${[...chain.slice(chain.indexOf(path)), path].join(" -> ")}`];
    if (visited.has(path)) return [];
    visited.add(path);
    return (IMPORTS.get(path) ?? []).flatMap((other) => visit(other, [...chain, path]));
  };
  return [...IMPORTS.keys()].flatMap((path) => visit(path, []));
}

const problems = [...[...IMPORTS].flatMap(backwardImports), ...cycles()];
console.log(problems.join("\n") || "Imports run one way.");
process.exitCode = problems.length > 0 ? 1 : 0;
