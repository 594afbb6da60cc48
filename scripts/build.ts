/** Bundles the command line and the library into `dist/`. Start-up is most of a small run; src/cli/bundle.ts says how it is kept short. */
import { hash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import ts from "typescript";
import { BUNDLE_PREFIX, type BundleName } from "../src/cli/bundle.ts";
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

const common: BuildOptions = {
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  mainFields: ["module", "main"],
  plugins: [rawText, dropUnused],
  supported: { "dynamic-import": false },
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: "warning",
};

const MARKDOWN = "src/syntax/markdown.ts";

/** Leaves the Markdown parser to its own bundle. */
const withoutMarkdown: Plugin = {
  name: "without-markdown",
  setup(bundler) {
    bundler.onResolve({ filter: /\/markdown\.ts$/ }, ({ path, resolveDir }) =>
      resolve(resolveDir, path) === resolve(MARKDOWN)
        ? { path: `${BUNDLE_PREFIX}markdown`, external: true }
        : undefined,
    );
  },
};

/** The other commands, and what `compile` imports only for an option that `Bundles` takes to the whole bundle. */
const NOT_IN_PLAIN_COMPILE =
  /src\/(?:cli\/(?:commands\/(?!compile\.)[\w-]+|watch|home-terms)|project\/(?:from|global)|modes\/(?:from|home|staged))\.ts$/;

const onlyPlainCompile: Plugin = {
  name: "only-plain-compile",
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) =>
      NOT_IN_PLAIN_COMPILE.test(path.replaceAll("\\", "/")) ? { contents: "export {};" } : undefined,
    );
  },
};

interface Bundle {
  name: BundleName;
  /** A function for `Bundles` to call, in ASCII, which is read with no decoding. */
  code: string;
  inputs: string[];
}

async function buildBundle(name: BundleName, entry: string, plugins: Plugin[]): Promise<Bundle> {
  const { outputFiles, metafile } = await build({
    ...common,
    entryPoints: [entry],
    plugins: [rawText, dropUnused, ...plugins],
    // The whole bundle keeps its names, for the stack traces of AGF_DEBUG.
    minifyIdentifiers: name !== "cli",
    write: false,
    metafile: true,
  });
  // esbuild escapes all text but that of regular expressions and comments.
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const code = outputFiles.map(({ text }) => text.replace(/[\u0080-\uffff]/g, escaped)).join("");
  return { name, code: `(function (module, require, __dirname) {${code}\n})`, inputs: Object.keys(metafile.inputs) };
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
const bundles = await Promise.all([
  buildBundle("cli", "src/cli/main.ts", [withoutMarkdown]),
  buildBundle("compile", "src/cli/main.ts", [withoutMarkdown, onlyPlainCompile]),
  buildBundle("markdown", MARKDOWN, []),
]);
const stamp = hash("sha256", bundles.map(({ code }) => code).join(""));
for (const { name, code } of bundles) await writeFile(`dist/${name}.js`, code.replaceAll(BUILD_STAMP, stamp));
await buildLibrary("src/index.ts");
writeLicences(
  bundles.flatMap(({ inputs }) => inputs),
  "dist/LICENCES.txt",
);
