/** Bundles the command line and the library into `dist/`. Start-up is most of a small run; src/cli/chunks.ts says how it is kept short. */
import { hash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { createRequire, isBuiltin } from "node:module";
import { basename, resolve } from "node:path";
import { type BuildOptions, build, type Plugin, transform } from "esbuild";
import fs from "fs-extra";
import { rollup } from "rollup";
import ts from "typescript";
import { CHUNK_FOLDER } from "../src/cli/chunks.ts";
import { BUILD_STAMP } from "../src/driver/cache.ts";
import { buildAdapter } from "./build-adapter.ts";
import { writeLicences } from "./licences.ts";

const rawText: Plugin = {
  name: "raw-text",
  setup(bundler) {
    bundler.onResolve({ filter: /\?raw$/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.slice(0, -"?raw".length)),
      namespace: "raw",
    }));
    bundler.onLoad({ filter: /./, namespace: "raw" }, async ({ path }) => ({
      contents: await readFile(path),
      loader: "text",
    }));
  },
};

/** These packages do not declare that loading a module of theirs does nothing, so unused ones would be kept and run. */
const dropUnused: Plugin = {
  name: "drop-unused",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, async ({ path, importer, resolveDir, kind, pluginData }) => {
      if (pluginData || !/node_modules.(?:jsonc-parser|toml-eslint-parser)/.test(importer)) return undefined;
      return { ...(await bundler.resolve(path, { resolveDir, kind, pluginData: true })), sideEffects: false };
    });
  },
};

/** An import of `node:process` reads each property, and on Windows Node aborts on `title` if the console has none. */
const globalProcess: Plugin = {
  name: "global-process",
  setup(bundler) {
    bundler.onResolve({ filter: /^(?:node:)?process$/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "global" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "global" }, () => ({ contents: "export default process;" }));
  },
};

const common: BuildOptions = {
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  mainFields: ["module", "main"],
  plugins: [rawText, dropUnused, globalProcess],
  supported: { "dynamic-import": false },
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: "warning",
};

const MAIN = "src/cli/main.ts";
/** What a plain `compile` imports. All of it goes into the main chunk. */
const PLAIN_COMPILE = [MAIN, "src/cli/commands/compile.ts"];

/** A chunk as the function that `runCommandLine` calls. It is in ASCII, which is read with no decoding. */
async function wrapChunk(code: string): Promise<string> {
  // With no `format`, esbuild keeps the top-level names, which the stack traces of AGF_DEBUG show.
  const minified = await transform(code, { minify: true, target: "node20", legalComments: "none" });
  // esbuild escapes all text but that of regular expressions.
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `(function (exports, require, __dirname) {${minified.code.replace(/[\u0080-\uffff]/g, escaped)}})`;
}

/**
 * Splits the command line at each `import()`, and returns the files that went into it. esbuild makes many small
 * modules. Rollup joins those of a plain `compile` into one, and writes CommonJS, for which Node can keep bytecode.
 */
async function buildChunks(): Promise<string[]> {
  const { outputFiles, metafile } = await build({
    ...common,
    entryPoints: [MAIN],
    format: "esm",
    splitting: true,
    supported: {},
    chunkNames: "[name]-[hash]",
    outdir: "dist",
    write: false,
    metafile: true,
  });
  const modules = new Map(outputFiles.map(({ path, text }) => [basename(path), text]));
  const inMain = new Set(
    Object.keys(metafile.outputs).filter((path) => PLAIN_COMPILE.includes(metafile.outputs[path]?.entryPoint ?? "")),
  );
  for (const path of inMain)
    for (const found of metafile.outputs[path]?.imports ?? [])
      if (found.kind === "import-statement" && !found.external) inMain.add(found.path);
  const bundle = await rollup({
    input: "main.js",
    treeshake: false,
    preserveEntrySignatures: "allow-extension",
    external: isBuiltin,
    plugins: [{ name: "modules", resolveId: (id) => basename(id), load: (id) => modules.get(id) }],
  });
  const { output } = await bundle.generate({
    format: "cjs",
    exports: "named",
    generatedCode: "es2015",
    dynamicImportInCjs: false,
    hoistTransitiveImports: false,
    manualChunks: (id) => (inMain.has(`dist/${id}`) ? "main" : undefined),
    // With no hash in its name, a chunk's new bytecode replaces its old bytecode in the cache.
    chunkFileNames: ({ name }) => `${name.replace(/-\w{8}$/, "")}.js`,
  });
  const chunks = output.filter((chunk) => chunk.type === "chunk");
  const stamp = hash("sha256", chunks.map(({ code }) => code).join(""));
  await fs.emptyDir(`dist/${CHUNK_FOLDER}`);
  await Promise.all(
    chunks.map(async ({ fileName, code }) =>
      writeFile(`dist/${CHUNK_FOLDER}/${fileName}`, await wrapChunk(code.replaceAll(BUILD_STAMP, stamp))),
    ),
  );
  return Object.keys(metafile.inputs);
}

/** One CommonJS file serves both kinds of module, so that a plan made through one can be applied through the other. */
async function buildLibrary(entry: string): Promise<void> {
  await build({ ...common, entryPoints: [entry], outfile: "dist/library.cjs" });
  // Before Node imports a CommonJS file, it searches that and its plain re-exports for names, which doubles the time.
  await writeFile("dist/index.cjs", 'const library = require("./library.cjs");\nmodule.exports = library;\n');
  // Node cannot find the names that a bundle exports by reading it.
  const names = Object.keys(createRequire(import.meta.url)(resolve("dist/index.cjs"))).join(", ");
  await writeFile("dist/index.js", `import library from "./index.cjs";\nexport const { ${names} } = library;\n`);
  const { outputText } = ts.transpileDeclaration(await readFile(entry, "utf8"), {});
  for (const name of ["index.d.ts", "index.d.cts"]) await writeFile(`dist/${name}`, outputText);
}

// The bundles import the adapter as text.
await buildAdapter();
await build({
  ...common,
  entryPoints: ["src/cli/bin.ts"],
  outfile: "dist/agf.cjs",
  banner: { js: "#!/usr/bin/env node" },
});
const [inputs] = await Promise.all([buildChunks(), buildLibrary("src/index.ts")]);
writeLicences(inputs, "dist/LICENCES.txt");
