/**
 * Builds the code that agf writes into users' projects: the hook adapter and the plugins. The emitters import the
 * results as text. People review these files, so each is one readable script with the source's comments. Rollup keeps
 * those, and esbuild does not.
 */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { type Plugin, rollup } from "rollup";
import ts from "typescript";
import { TARGET_IDS } from "../capabilities/ids.ts";

const FOLDER = "dist/adapter";

/** A user's formatter or linter must neither change a generated file nor report on it. */
const TOOLS_OFF = `/* eslint-disable */
// biome-ignore-all lint: generated code
// biome-ignore-all format: generated code
// biome-ignore-all assist: generated code
// deno-lint-ignore-file
// deno-fmt-ignore-file
// @ts-nocheck
`;

const USAGE = `// Runs a hook that was written for Claude Code inside another tool, or checks a call against permission rules.
//
//   node hook.cjs <tool> <event> [matcher=Bash] [timeout=10] [command=./guard.sh] ...
//   node hook.cjs <tool> <event> rules=<tool>.rules.json
//   node hook.cjs --dispatch <tool> <event>      runs each hook that <tool>.hooks.json lists for the event
//
// The event comes on stdin, and values are percent-encoded. <tool>.json, beside this file, says how that tool spells
// its events and answers.
`;

/** TypeScript drops blank lines and keeps comments, so this comment holds the place of each blank line. */
const BLANK_LINE = "//blank-line";

const stripTypes: Plugin = {
  name: "strip-types",
  transform(source) {
    // A file's opening comment would go with the import that follows it.
    const [, heading = "", code = ""] = /^(\/\*\*.*?\*\/\n(?=import))?(.*)$/s.exec(source.replaceAll("\r", "")) ?? [];
    const { outputText } = ts.transpileModule(code.replace(/\n(?=\n)/g, `\n${BLANK_LINE}`), {
      compilerOptions: {
        target: ts.ScriptTarget.ES2023,
        module: ts.ModuleKind.ESNext,
        newLine: ts.NewLineKind.LineFeed,
      },
    });
    const body = outputText.replaceAll(BLANK_LINE, "");
    return body.replace(/^(?:import .*\n)*/, (imports) => `${imports}\n${heading}\n`);
  },
};

async function bundle(input: string, format: "cjs" | "es"): Promise<string> {
  const built = await rollup({
    input,
    external: /^node:/,
    plugins: [stripTypes],
    onwarn: ({ message }) => {
      throw new Error(message);
    },
  });
  const { output } = await built.generate({ format, generatedCode: { constBindings: true } });
  return output[0].code;
}

function format(code: string, name: string): string {
  const biome = createRequire(import.meta.url).resolve("@biomejs/biome/bin/biome");
  return execFileSync(process.execPath, [biome, "format", `--stdin-file-path=${name}`], { input: code }).toString();
}

/** Prettier has no comment for a whole file, only one for the next statement. */
function withPrettierOff(code: string): string {
  const { statements } = ts.createSourceFile("code.js", code, ts.ScriptTarget.Latest, true);
  return statements
    .map((statement) => `${code.slice(statement.pos, statement.getStart())}// prettier-ignore\n${statement.getText()}`)
    .join("");
}

async function write(name: string, header: string, code: string): Promise<void> {
  await writeFile(`${FOLDER}/${name}`, `${header}\n${withPrettierOff(format(code, name))}\n`);
}

export async function buildAdapter(): Promise<void> {
  await mkdir(FOLDER, { recursive: true });
  // As one statement, the adapter needs only one comment for Prettier.
  await write(
    "hook.cjs",
    `${TOOLS_OFF}\n${USAGE}`,
    `(function () {\n${await bundle("src/adapter/main.ts", "cjs")}})();`,
  );
  for (const id of TARGET_IDS.filter((id) => existsSync(`targets/${id}/plugin.ts`)))
    await write(`${id}-plugin.mjs`, TOOLS_OFF, await bundle(`targets/${id}/plugin.ts`, "es"));
}
