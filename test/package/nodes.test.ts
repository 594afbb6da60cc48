/** Installs the tarball with npm, and runs it on each supported line of Node. The binaries come from npm. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import fs from "fs-extra";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packInto } from "../support/pack.ts";
import { project, REPOSITORY } from "../support/project.ts";

/** The oldest supported release comes first. The two of Node 20 share a V8 version, but not their bytecode. */
const VERSIONS = ["20.12.0", "20.19.0", "22.22.0", "24.12.0"];
const NODES = join(tmpdir(), "agf-nodes");
const nodeOf = (version) => join(NODES, `node_modules/node-${version}/bin/node`);

const base = realpathSync(mkdtempSync(join(tmpdir(), "agf-package-")));
const modules = join(base, "user/node_modules");

function npmInstall(prefix, packages) {
  const options = ["--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"];
  execFileSync("npm", ["install", "--prefix", prefix, ...options, ...packages], { stdio: "pipe" });
}

beforeAll(() => {
  const packages = VERSIONS.map((version) => `node-${version}@npm:node-${process.platform}-${process.arch}@${version}`);
  if (!VERSIONS.map(nodeOf).every(fs.existsSync)) npmInstall(NODES, ["--no-bin-links", ...packages]);
  npmInstall(join(base, "user"), [packInto(base)]);
});
afterAll(() => fs.removeSync(base));

test("an install is one package of under 8 MB, with no bytecode", () => {
  const paths = fs.readdirSync(modules, { recursive: true, encoding: "utf8" });
  const bytes = paths.reduce((sum, path) => sum + fs.lstatSync(join(modules, path)).blocks * 512, 0);
  const isBinary = (path) => fs.lstatSync(path).isFile() && fs.readFileSync(path).includes(0);
  expect(fs.readdirSync(modules).filter((name) => !name.startsWith("."))).toEqual(["agf"]);
  expect(paths.filter((path) => isBinary(join(modules, path)))).toEqual([]);
  expect(bytes).toBeLessThan(8_000_000);
});

// All share one temporary folder, so each meets the code cache that the others left.
test.each([process.versions.node, ...VERSIONS])("the command and the library work on Node %s", (version) => {
  const node = version === process.versions.node ? process.execPath : nodeOf(version);
  const app = project({ "CLAUDE.md": "Be brief. See @notes.md\n", "notes.md": "Use tabs.\n" });
  app.git("init", "-q");
  const env = { ...app.env, PATH: dirname(node) + delimiter + app.env.PATH, TMPDIR: base };
  const run = (program, ...args) => {
    const { status, signal, stdout, stderr } = spawnSync(program, args, { cwd: app.root, env, encoding: "utf8" });
    expect({ args, status, signal, stderr: status === 0 ? "" : stderr }).toEqual({
      args,
      status: 0,
      signal: null,
      stderr: "",
    });
    // V8 prints this for a flag that it does not know.
    expect(stderr).not.toContain("illegal value");
    return stdout;
  };
  const agf = (line) => run(join(modules, ".bin/agf"), ...line.split(" "));

  expect(run("node", "--version")).toBe(`v${version}\n`);
  expect(agf("--version")).toBe(`${fs.readJsonSync(join(REPOSITORY, "package.json")).version}\n`);
  agf("adopt --apply -t claude,codex");
  for (const text of ["One.", "Two.", "Three."]) {
    app.write({ ".agnostic-ai/rules/count.md": `${text}\n` });
    for (const line of ["compile", "compile --check", "lint", "status"]) agf(line);
    expect(app.read("AGENTS.md")).toContain(text);
  }
  const script = `require(${JSON.stringify(join(modules, "agf"))}).plan().then((plan) => console.log(plan.upToDate))`;
  expect(run("node", "-e", script)).toBe("true\n");
});
