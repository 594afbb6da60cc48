import { join } from "node:path";
import spawn from "cross-spawn";
import { REPOSITORY } from "./project.ts";

/** Runs one of this repository's formatters or linters in a project. */
export function runTool(app, name, ...args) {
  const run = spawn.sync(join(REPOSITORY, "node_modules/.bin", name), args, {
    cwd: app.root,
    env: { ...app.env, NO_COLOR: "1" },
    encoding: "utf8",
  });
  return { code: run.status, output: run.stdout + run.stderr };
}

/** Each formatter's settings, which differ from agf's own layout, and its arguments for writing and for checking. */
export const FORMATTERS = {
  prettier: {
    files: { ".prettierrc": '{ "singleQuote": true, "proseWrap": "always", "printWidth": 60 }\n' },
    write: ["--write", "."],
    check: ["--check", "."],
  },
  biome: {
    files: {
      "biome.json": JSON.stringify({
        javascript: { formatter: { quoteStyle: "single" } },
        markdown: { parser: { frontmatter: true }, formatter: { proseWrap: "always" } },
      }),
    },
    write: ["format", "--write", "."],
    check: ["format", "."],
  },
  oxfmt: {
    files: { ".oxfmtrc.json": '{ "singleQuote": true, "useTabs": true }\n' },
    write: ["."],
    check: ["--check", "."],
  },
};
