import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fs from "fs-extra";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { packInto } from "../support/pack.ts";
import { project, REPOSITORY, source } from "../support/project.ts";

const base = realpathSync(mkdtempSync(join(tmpdir(), "agf-package-")));
const installed = join(base, "user/node_modules/agf");
const RULE = "---\nglobs: '**/*.ts'\n---\nUse tabs.\n";

beforeAll(() => {
  fs.ensureDirSync(installed);
  execFileSync("tar", ["-xzf", packInto(base), "-C", installed, "--strip-components=1"]);
});
afterAll(() => fs.removeSync(base));

function node(app, ...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: app.root,
    env: app.env,
    encoding: "utf8",
  });
  return { status, stdout, stderr };
}

const HEADS = {
  mjs: 'import { adopt, apply, lint, load, plan } from "agf";\nimport fs from "node:fs";',
  cjs: 'const { adopt, apply, lint, load, plan } = require("agf");\nconst fs = require("node:fs");',
};

describe.each(Object.keys(HEADS))("from a .%s file", (extension) => {
  /** What `body` returns. The library itself must have printed nothing. */
  function evaluate(app, body) {
    const file = join(base, `user/script.${extension}`);
    const codes = "const codes = ({ ok, diagnostics }) => [ok, ...diagnostics.map(({ code }) => code)];";
    fs.writeFileSync(
      file,
      `${HEADS[extension]}\n${codes}\n(async () => {${body}})().then((value) => console.log(JSON.stringify(value)));`,
    );
    const { status, stdout, stderr } = node(app, file);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    return JSON.parse(stdout);
  }

  test("load, plan and apply do what the command line does", () => {
    const files = source(["claude"], { "rules/style.md": RULE });
    const [app, twin] = [project(files), project(files)];
    const result = evaluate(
      app,
      `const [{ specs }, first] = [await load(), await plan()];
       const isWritten = fs.existsSync(".claude");
       first.files[0].after.fill(0);
       const applied = await apply(first);
       return [specs, first.files.map((file) => [file.path, file.action]), isWritten, applied.ok, (await plan()).upToDate];`,
    );
    const spec = { kind: "rule", name: "style", layer: "project", path: ".agnostic-ai/rules/style.md" };
    expect(result).toEqual([
      [{ ...spec, data: { globs: "**/*.ts" }, body: "Use tabs.\n" }],
      [[".claude/rules/style.md", "create"]],
      false,
      true,
      true,
    ]);
    twin.agf("compile");
    const shared = (tree) => Object.entries(tree).filter(([path]) => !/\.history|\.sync-state|\.cache/.test(path));
    expect(shared(app.tree())).toEqual(shared(twin.tree()));
  });

  test("bad input is data, and nothing is overwritten", () => {
    const app = project(source(["claude"], { "AGNOSTIC_AI.md": "Be brief.\n" }));
    const result = evaluate(
      app,
      `const early = await plan();
       fs.writeFileSync("CLAUDE.md", "Mine.");
       const results = [
         await apply(early), await apply(await plan()), await apply({ ...early }),
         await load({ cwd: ".." }), await plan({ cwd: "absent" }), await plan({ targets: ["cluade"] }),
         await lint({ paths: ["absent"] }), await adopt({ tools: ["cluade"] }),
       ];
       return results.map(codes);`,
    );
    const codes = ["AGF029", "AGF204", "AGF027", "AGF002", "AGF026", "AGF027", "AGF002", "AGF027"];
    expect([result, app.read("CLAUDE.md")]).toEqual([codes.map((code) => [false, code]), "Mine."]);
  });

  test("adopt plans, apply carries it out, and lint finds a fault", () => {
    const app = project({ "CLAUDE.md": "Be brief.\n" });
    const result = evaluate(
      app,
      `const adoption = await adopt({ targets: ["claude", "codex"], move: true });
       const before = fs.readdirSync(".");
       await apply(adoption);
       const { upToDate } = await plan();
       fs.mkdirSync(".agnostic-ai/rules", { recursive: true });
       fs.writeFileSync(".agnostic-ai/rules/open.md", "---\\nglobs: a\\n");
       const { ok, findings } = await lint({ paths: [".agnostic-ai/rules"] });
       return [before, upToDate, ok, findings.map(({ code, path, line }) => [code, path, line])];`,
    );
    expect(result).toEqual([["CLAUDE.md"], true, false, [["LINT006", ".agnostic-ai/rules/open.md", 1]]]);
    expect(app.read("AGENTS.md")).toMatch(/Be brief\.\n$/);
  });
});

test("the example of the manual runs", () => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(installed, "docs/library.md"), "utf8"));
  fs.writeFileSync(join(base, "user/example.mjs"), example);
  const app = project(source(["claude"], { "AGNOSTIC_AI.md": "Be brief.\n" }));
  expect(node(app, join(base, "user/example.mjs"))).toEqual({ status: 0, stdout: "create CLAUDE.md\n", stderr: "" });
});

test("the declarations stand alone, and type both kinds of module", () => {
  const program = `import { apply, type Diagnostic, plan } from "agf";
    export const run = async (): Promise<Diagnostic[]> => (await apply(await plan({ targets: ["claude"] }))).diagnostics;
    // @ts-expect-error
    plan({ targets: 1 });`;
  const files = ["mts", "cts"].map((extension) => join(base, `user/typed.${extension}`));
  for (const file of files) fs.writeFileSync(file, program);
  const options = ["--noEmit", "--strict", "--module", "node16", "--lib", "es2022"];
  const run = node(project(), join(REPOSITORY, "node_modules/typescript/bin/tsc"), ...options, ...files);
  expect(run).toEqual({ status: 0, stdout: "", stderr: "" });
});

test("the command has all that it needs", () => {
  const app = project();
  const bin = join(installed, fs.readJsonSync(join(installed, "package.json")).bin.agf);
  const lines = ["init --demo", "new skill ship", "compile", "compile --check", "validate", "completion bash"];
  expect(lines.filter((line) => node(app, bin, ...line.split(" ")).status !== 0)).toEqual([]);
});
