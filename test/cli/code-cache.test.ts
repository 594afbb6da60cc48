import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import fs from "fs-extra";
import { expect, test } from "vitest";
import { BIN, project, REPOSITORY, scratch, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

/** Prints for each chunk whether V8 was given bytecode and accepted it. */
const SPY = `
const vm = require("node:vm");
vm.Script = class extends vm.Script {
  constructor(code, options) {
    super(code, options);
    console.log(!options.cachedData ? "compiled" : this.cachedDataRejected ? "rejected" : "cached");
  }
};`;

function setUp(files = {}) {
  const app = project({ ...source(["claude"], { "AGNOSTIC_AI.md": "Be brief.\n" }), ...files });
  const temporary = scratch();
  app.write({ "../spy.cjs": SPY });
  const env = { ...app.env, TMPDIR: temporary, TEMP: temporary, NODE_OPTIONS: `--require ${app.path("../spy.cjs")}` };
  const folder = join(temporary, `agf-code-cache-${process.getuid?.() ?? "user"}`);
  const run = ({ command = "compile", node = process.execPath, bin = BIN, more = {} } = {}) => {
    const options = { cwd: app.root, env: { ...env, ...more }, encoding: "utf8" } as const;
    const { status, stdout, stderr } = spawnSync(node, [bin, command, "--quiet"], options);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    return [...new Set(stdout.trim().split("\n"))].join();
  };
  const cacheFiles = () => fs.readdirSync(folder).flatMap((name) => (name.endsWith(".v8") ? join(folder, name) : []));
  return { app, env, folder, run, cacheFiles };
}

test.each(["compile", "validate", "lint", "adopt"])(
  "the second run of %s uses the bytecode of the first",
  (command) => {
    const { run } = setUp({ ".agnostic-ai/AGNOSTIC_AI.md": "See @notes.md\n", "notes.md": "Notes.\n" });
    expect([run({ command }), run({ command })]).toEqual(["compiled", "cached"]);
  },
);

test("a plain compile loads one chunk", () => {
  const { run, cacheFiles } = setUp();
  run();
  expect(cacheFiles()).toHaveLength(1);
});

test.skipIf(IS_WINDOWS)(
  "only the user can read the cache, and it is not rewritten once it has learned a kind of run",
  () => {
    const { app, folder, run, cacheFiles } = setUp();
    run();
    run();
    const [file] = cacheFiles();
    fs.utimesSync(file, 0, 0);
    expect(run()).toBe("cached");
    const [{ mode, mtimeMs }, folderMode] = [fs.statSync(file), fs.statSync(folder).mode];
    expect([folderMode & 0o777, mode & 0o777, mtimeMs, fs.readdirSync(app.home)]).toEqual([0o700, 0o600, 0, []]);
  },
);

test.each([
  ["emptied", () => Buffer.alloc(0)],
  ["cut short", (bytes) => bytes.subarray(0, bytes.length >> 1)],
  ["changed in the middle", (bytes) => bytes.fill(255, bytes.length >> 1, (bytes.length >> 1) + 64)],
])("a cache file that is %s is ignored and replaced", (_, damage) => {
  const { run, cacheFiles } = setUp();
  run();
  const [file] = cacheFiles();
  fs.writeFileSync(file, damage(fs.readFileSync(file)));
  expect([run(), run()]).toEqual(["compiled", "cached"]);
});

test("bytecode is not used for a chunk of the same length with other content", () => {
  const { run } = setUp();
  const dist = join(scratch(), "dist");
  for (const name of ["agf.cjs", "cli"]) fs.copySync(join(REPOSITORY, "dist", name), join(dist, name));
  const bin = join(dist, "agf.cjs");
  expect([run({ bin }), run({ bin })]).toEqual(["compiled", "cached"]);
  const bundle = join(dist, "cli/main.js");
  fs.writeFileSync(bundle, fs.readFileSync(bundle, "latin1").replace("Dry run", "DRY RUN"));
  expect(run({ bin })).toBe("compiled");
});

test("bytecode is not used after the Node binary at the same path was replaced", () => {
  const { run } = setUp();
  const node = join(scratch(), "node");
  fs.copySync(process.execPath, node, { dereference: true });
  expect([run({ node }), run({ node })]).toEqual(["compiled", "cached"]);
  fs.appendFileSync(node, "\0");
  expect(run({ node })).toBe("compiled");
});

test.skipIf(IS_WINDOWS)("a cache folder that others can write to is neither read nor written", () => {
  const { folder, run, cacheFiles } = setUp();
  run();
  fs.chmodSync(folder, 0o777);
  expect(run()).toBe("compiled");
  fs.removeSync(cacheFiles()[0]);
  run();
  expect(cacheFiles()).toEqual([]);
});

test.skipIf(IS_WINDOWS).each([
  ["the temporary folder is missing", { TMPDIR: "/no/such/folder" }],
  ["the temporary folder is a file", { TMPDIR: BIN }],
  ["NODE_DISABLE_COMPILE_CACHE is set", { NODE_DISABLE_COMPILE_CACHE: "1" }],
])("agf runs with no cache when %s", (_, more) => {
  const { run } = setUp();
  expect([run({ more }), run({ more })]).toEqual(["compiled", "compiled"]);
});

test("runs that fill the cache at the same time all succeed", async () => {
  const { app, env, run } = setUp();
  const start = () => spawn(process.execPath, [BIN, "validate"], { cwd: app.root, env, stdio: "ignore" });
  const exits = await Promise.all(Array.from({ length: 6 }, () => once(start(), "exit")));
  expect(exits).toEqual(Array(6).fill([0, null]));
  run({ command: "validate" });
  expect(run({ command: "validate" })).toBe("cached");
});
