import { existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { inTemporaryFolder, runProgram } from "../../src/verify/programs.ts";
import { project } from "../support/project.ts";
import { IS_WINDOWS, SH } from "../support/system.ts";

const shell = (code, options = {}) => runProgram(SH, ["-c", code], { cwd: project({}).root, ...options });

/** A process that was killed stays in the table as a zombie until its new parent collects it. */
const hasEnded = (pid) =>
  vi.waitFor(async () => expect((await shell(`ps -o stat= -p ${pid}`)).stdout).toMatch(/^\s*(?:Z|$)/), 10_000);

test("passes the input on, and returns the output and the exit code", async () => {
  const result = await shell("cat; echo b >&2; exit 3", { input: "a" });
  expect(result).toEqual({ started: true, exitCode: 3, timedOut: false, stdout: "a", stderr: "b\n" });
});

test("a program need not read its input", async () => {
  expect(await shell("true", { input: "a".repeat(1 << 20) })).toMatchObject({ exitCode: 0, stderr: "" });
});

test("keeps only the end of long output", async () => {
  const { exitCode, stdout } = await shell("head -c 3000000 /dev/zero; printf end");
  expect([exitCode, stdout.length, stdout.slice(-3)]).toEqual([0, 1 << 20, "end"]);
});

test.skipIf(IS_WINDOWS).each([
  ["./missing", "ENOENT"],
  ["./file/below", "ENOTDIR"],
])("says why %s did not start", async (program, reason) => {
  const result = await runProgram(program, [], { cwd: project({ file: "" }).root });
  expect(result).toMatchObject({ started: false, exitCode: null, stderr: expect.stringContaining(reason) });
});

test.skipIf(IS_WINDOWS)("stops a program at its time limit", async () => {
  const result = await shell("sleep 600", { timeoutMs: 1 });
  expect(result).toMatchObject({ timedOut: true, exitCode: null, signal: "SIGKILL" });
});

test("a time limit that is too long for a timer does not stop the program", async () => {
  expect(await shell("sleep 0.05", { timeoutMs: 2 ** 40 })).toMatchObject({ timedOut: false, exitCode: 0 });
});

test("keeps what a child writes after the program has ended", async () => {
  expect((await shell("(sleep 0.05; echo late) &")).stdout).toBe("late\n");
});

test.skipIf(IS_WINDOWS).each(["sleep 600 &", "sleep 600 >/dev/null 2>&1 &"])(
  "stops the child of `%s`",
  async (code) => {
    const { exitCode, stdout } = await shell(`${code} echo $!`);
    expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/^\d+\n$/)]);
    await hasEnded(stdout.trim());
  },
);

test("deletes a temporary folder when the work fails", async () => {
  const folder = await inTemporaryFolder((path) => Promise.reject(existsSync(path) && path)).catch((path) => path);
  expect([typeof folder, existsSync(folder)]).toEqual(["string", false]);
});

test.runIf(IS_WINDOWS)("starts a `.cmd` program, such as npm", async () => {
  expect(await runProgram("npm", ["--version"], { cwd: project({}).root })).toMatchObject({ exitCode: 0 });
});
