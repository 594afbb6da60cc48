import { spawn } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { Changeset } from "../../src/store/changeset.ts";
import { projectDestination } from "../../src/store/destination.ts";
import { apply, recoverInterrupted } from "../../src/store/transaction.ts";
import { undo } from "../../src/store/undo.ts";
import { without } from "../plan/support.ts";
import { project, readTree, scratch, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

/** Once armed, the store's operation number `at` fails; if `dead`, so does all that follows, as after a kill. */
const fault = vi.hoisted(() => ({ at: -1, count: 0, dead: false, armed: false, meanwhile: undefined }));

vi.mock("node:fs", async (original) => {
  const fs = await original();
  const writing =
    "mkdirSync writeFileSync writevSync renameSync unlinkSync rmdirSync rmSync chmodSync symlinkSync openSync fsyncSync";
  const reading = "lstatSync readFileSync readdirSync readlinkSync fstatSync";
  const wrap =
    (name) =>
    (...args) => {
      // From the lock on, every operation is the store's.
      if (fault.at >= 0 && name === "mkdirSync") fault.armed = true;
      if (name === "renameSync") fault.meanwhile?.();
      if (!fault.armed) return fs[name](...args);
      const number = fault.count++;
      if (number === fault.at && name.startsWith("write"))
        fs[name](args[0], args[1].slice(0, args[1].length >> 1), args[2]);
      if (number === fault.at || (fault.dead && number > fault.at))
        throw Object.assign(new Error("injected"), { code: "ENOSPC" });
      return fs[name](...args);
    };
  return { ...fs, ...Object.fromEntries(`${writing} ${reading}`.split(" ").map((name) => [name, wrap(name)])) };
});

const disarm = () => Object.assign(fault, { at: -1, count: 0, dead: false, armed: false, meanwhile: undefined });
afterEach(disarm);

const skill = (name) => `---\ndescription: ${name}\n---\nDo it.\n`;
const visible = (root) => without(readTree(root), /^\.agnostic-ai\/(?:\.history\/|\.sync-state$)/);

/** A compiled project whose next forced compile creates, updates, deletes, merges and overwrites. */
async function midway() {
  const specs = { "AGNOSTIC_AI.md": "One.\n", "skills/old/SKILL.md": skill("old"), "mcps/a.yaml": "command: a\n" };
  const app = project({ ...source(["claude"], specs), ".mcp.json": '{ "mcpServers": { "mine": {} } } // c\n' });
  chmodSync(app.path(".mcp.json"), 0o660);
  await compile({ cwd: app.root });
  app.remove(".agnostic-ai/skills/old");
  const next = { "AGNOSTIC_AI.md": "Two.\n", "skills/new/SKILL.md": skill("new"), "skills/new/run.sh*": "#!/bin/sh\n" };
  app.write({ ...source(["claude"], { ...next, "mcps/a.yaml": "command: b\n" }), "CLAUDE.md": "An edit.\n" });
  const copy = () => {
    const root = join(scratch(), "project");
    cpSync(app.root, root, { recursive: true });
    return root;
  };
  const finished = copy();
  await compile({ cwd: finished, force: true });
  return { app, copy, finished, before: visible(app.root), after: visible(finished) };
}

function expectNoTornFile(root, before, after) {
  const tree = without(visible(root), /\.agf-\w+-\d+\.tmp/);
  for (const path of Object.keys({ ...before, ...after, ...tree }))
    expect([before[path], after[path]], path).toContain(tree[path]);
}

/** Runs `work` with a fault at each operation in turn, until it has none left to fail. */
async function atEveryOperation(dead, prepare, work, check) {
  for (let at = 0; ; at++) {
    const root = prepare();
    Object.assign(fault, { at, dead });
    const succeeded = await Promise.resolve(root)
      .then(work)
      .catch(() => false);
    const wasHit = fault.count > at;
    disarm();
    if (!wasHit) return at;
    await check(root, succeeded);
    rmSync(root, { recursive: true });
  }
}

describe.each([
  ["fails", false],
  ["is killed", true],
])("when the store %s at any file operation", (_, dead) => {
  test("a compile leaves the tree whole, the next one converges, and undo still has the edit", async () => {
    const { copy, before, after } = await midway();
    const run = async (cwd) => (await compile({ cwd, force: true })).written;
    const operations = await atEveryOperation(dead, copy, run, async (root, succeeded) => {
      if (dead) expectNoTornFile(root, before, after);
      else expect(visible(root)).toEqual(succeeded ? after : before);
      recoverInterrupted(projectDestination(root));
      expect([await run(root), visible(root)]).toEqual([true, after]);
      undo(projectDestination(root));
      expect(visible(root)).toEqual(before);
    });
    expect(operations).toBeGreaterThan(40);
  });

  test("an undo happens wholly or not at all", async () => {
    const { finished, before, after } = await midway();
    const copy = () => {
      const root = join(scratch(), "project");
      cpSync(finished, root, { recursive: true });
      return root;
    };
    await atEveryOperation(
      dead,
      copy,
      (root) => undo(projectDestination(root)),
      (root) => {
        expectNoTornFile(root, before, after);
        recoverInterrupted(projectDestination(root));
        if (visible(root)["CLAUDE.md"] === after["CLAUDE.md"]) {
          expect(visible(root)).toEqual(after);
          undo(projectDestination(root));
        }
        expect(visible(root)).toEqual(before);
      },
    );
  });
});

test.skipIf(IS_WINDOWS).each(["SIGKILL", "SIGINT"])(
  "after a real %s at each rename, the next run converges",
  async (signal) => {
    const { app, copy, before, after } = await midway();
    const killer = join(scratch(), "kill.cjs");
    writeFileSync(
      killer,
      `const fs = require("fs"), rename = fs.renameSync; let left = Number(process.env.AT);
     fs.renameSync = (...args) => { if (left-- === 0) process.kill(process.pid, "${signal}"); rename(...args); };`,
    );
    for (let at = 0; at < (signal === "SIGKILL" ? 6 : 2); at++) {
      const cwd = copy();
      expect(
        app.agf("compile", "--force", { cwd, env: { NODE_OPTIONS: `--require ${killer}`, AT: `${at}` } }).code,
      ).toBe(null);
      expectNoTornFile(cwd, before, after);
      expect([app.agf("compile", "--force", { cwd }).code, visible(cwd)]).toEqual([0, after]);
      expect(readdirSync(join(cwd, ".agnostic-ai/.history"))).toEqual([".gitignore", "00000001.run", "00000002.keep"]);
    }
  },
);

test("an edit made after a crash survives the recovery", async () => {
  const { copy, after } = await midway();
  await atEveryOperation(
    true,
    copy,
    (cwd) => compile({ cwd, force: true }),
    (root) => {
      if (visible(root)["CLAUDE.md"] !== after["CLAUDE.md"]) return;
      writeFileSync(join(root, "CLAUDE.md"), "Later.\n");
      recoverInterrupted(projectDestination(root));
      expect(visible(root)["CLAUDE.md"]).toBe("Later.\n");
      expect(Object.values(readTree(root)).join()).toContain("An edit.\n");
    },
  );
});

test.each(["before the transaction", "during it"])("a file that changes %s is not overwritten", (when) => {
  const app = project({ a: "1", b: "1" });
  const disk = new Changeset(projectDestination(app.root));
  for (const path of ["a", "b", "c"]) disk.write(disk.open(path), "2");
  if (when === "during it") fault.meanwhile = () => app.write({ b: "edit" });
  else app.write({ b: "edit" });
  expect(() => apply(disk.place, disk.changes(), "test")).toThrow("changed while agf was running");
  expect(app.tree()).toEqual({ a: "1", b: "edit" });
});

test.skipIf(IS_WINDOWS)("a private file stays private, in the history too", async () => {
  const app = project({ ...source(["claude"], { "mcps/a.yaml": "command: a\n" }), ".mcp.json": '{"token": "t"}' });
  chmodSync(app.path(".mcp.json"), 0o600);
  await compile({ cwd: app.root });
  const modes = [".mcp.json", ".agnostic-ai/.history/00000001.run"].map(
    (path) => statSync(app.path(path)).mode & 0o777,
  );
  expect(modes).toEqual([0o600, 0o600]);
});

test("a live holder's lock is waited for", async () => {
  const app = project(source(["claude"], { "AGNOSTIC_AI.md": "One.\n" }));
  const script = `setTimeout(() => {
    fs.writeFileSync("seen", String(fs.existsSync("CLAUDE.md")));
    fs.rmSync(".agnostic-ai/.history/lock-" + process.pid + "-${hostname()}");
  }, 600)`;
  mkdirSync(app.path(".agnostic-ai/.history"));
  const holder = spawn(process.execPath, ["-e", script], { cwd: app.root });
  app.write({ [`.agnostic-ai/.history/lock-${holder.pid}-${hostname()}`]: "" });
  expect((await compile({ cwd: app.root })).written).toBe(true);
  expect([app.read("seen"), app.has("CLAUDE.md")]).toEqual(["false", true]);
});
