import { execFileSync, spawnSync } from "node:child_process";
import { lstatSync, mkdtempSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve, sep } from "node:path";
import fs from "fs-extra";
import { onTestFinished } from "vitest";
import { IS_WINDOWS } from "./system.ts";

export const REPOSITORY = resolve(import.meta.dirname, "../..");
export const BIN = join(REPOSITORY, "dist/agf.cjs");

/** A folder that is removed when the test ends. */
export function scratch() {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), "agf-test-")));
  // Waiting here lets the worker answer vitest, which gives up after a minute of tests that only block.
  onTestFinished(() => fs.remove(folder));
  return folder;
}

/** Every file under `root` but `.git`, by path. A link reads `-> target`, and an executable's path ends in `*`. */
export function readTree(root, folder = "") {
  const tree: Record<string, string> = {};
  for (const name of readdirSync(join(root, folder)).sort()) {
    const path = folder + name;
    const stats = lstatSync(join(root, path));
    if (name === ".git") continue;
    if (stats.isSymbolicLink()) tree[path] = `-> ${readlinkSync(join(root, path)).replaceAll(sep, "/")}`;
    else if (stats.isDirectory()) Object.assign(tree, readTree(root, `${path}/`));
    else if (stats.isFile()) {
      const text = readFileSync(join(root, path), "utf8");
      // Windows has no exec bit, so each script counts as executable there.
      const isExecutable = IS_WINDOWS ? text.startsWith("#!") : stats.mode & 0o100;
      tree[isExecutable ? `${path}*` : path] = text;
    }
  }
  return tree;
}

/** A temporary project with these files, spelled as `readTree` gives them, and a home folder of its own. */
export function project(files = {}) {
  const base = scratch();
  const [root, home] = [join(base, "project"), join(base, "home")];
  fs.ensureDirSync(root);
  fs.ensureDirSync(home);
  const env: NodeJS.ProcessEnv = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  if (IS_WINDOWS) {
    const { PATHEXT, COMSPEC } = process.env;
    Object.assign(env, { PATHEXT, COMSPEC, USERPROFILE: home, APPDATA: join(home, "AppData/Roaming") });
  }
  const self = {
    root,
    home,
    env,
    path: (path) => join(root, path),
    read: (path) => readFileSync(join(root, path), "utf8"),
    json: (path) => JSON.parse(self.read(path)),
    has: (path) => lstatSync(join(root, path), { throwIfNoEntry: false }) !== undefined,
    remove: (path) => fs.removeSync(join(root, path)),
    tree: () => readTree(root),
    write(more) {
      for (const [name, content] of Object.entries<string | Buffer>(more)) {
        const path = join(root, name.replace(/\*$/, ""));
        if (typeof content === "string" && content.startsWith("-> ")) {
          fs.ensureDirSync(join(path, ".."));
          // Windows must be told what a link leads to, which may not exist yet.
          fs.symlinkSync(content.slice(3), path, /\w\.\w+$/.test(content) ? "file" : "dir");
        } else {
          fs.outputFileSync(path, content);
          if (name.endsWith("*")) fs.chmodSync(path, 0o755);
        }
      }
      return self;
    },
    git: (...args) =>
      execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
        cwd: root,
        env,
        encoding: "utf8",
        stdio: "pipe",
      }),
    /** Runs the built CLI. A last argument that is an object sets `cwd`, `env` or `input`. */
    agf(...args) {
      const options = typeof args.at(-1) === "object" ? args.pop() : {};
      const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], {
        cwd: resolve(root, options.cwd ?? "."),
        env: { ...env, ...options.env },
        input: options.input,
        encoding: "utf8",
        maxBuffer: 1 << 28,
      });
      return { code: status, stdout, stderr, json: () => JSON.parse(stdout) };
    },
  };
  return self.write(files);
}

/** The files of a source: the config for these targets, and each of `specs` under `.agnostic-ai/`. */
export function source(targets, specs = {}, config = "") {
  const entries = Object.entries(specs).map(([path, text]) => [`.agnostic-ai/${path}`, text]);
  return { "agnostic-ai.yaml": `targets: [${targets}]\n${config}`, ...Object.fromEntries(entries) };
}

export const FIVE = ["claude", "codex", "cursor", "gemini", "copilot"];
