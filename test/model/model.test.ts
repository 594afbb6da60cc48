/**
 * Plays drawn sequences of edits, git operations and agf commands, and checks `invariants.ts` after each command.
 * A failure is shown as a short shell script. `AGF_RUNS` sets the number of sequences, and `AGF_SEED` draws others.
 */
import { expect, test, vi } from "vitest";
import { play, shrink, USER_STEPS } from "./play.ts";
import { drawSequence, PREVIEWS, WRITING_COMMANDS } from "./stories.ts";

vi.mock("node:fs", async (original) => (await import("./faults.ts")).killable(await original()));
vi.mock("node:child_process", async (original) => (await import("./faults.ts")).watchingGit(await original()));
vi.mock("../../src/cli/streams.ts", async () => (await import("./faults.ts")).terminal);

const RUNS = Number(process.env.AGF_RUNS ?? 24);

const EFFECTS = [
  ...Object.keys(USER_STEPS),
  ...WRITING_COMMANDS,
  ...PREVIEWS,
  ...["compile", "adopt", "undo", "eject", "packs"].flatMap((name) => [`killed ${name}`, `refused ${name}`]),
  "git is absent",
  "git is refusing",
];

test("no sequence of edits, commands and faults loses text or spreads a secret", {
  timeout: RUNS * 10_000,
}, async () => {
  const counts = Object.fromEntries(EFFECTS.map((name) => [name, 0]));
  for (const drawn of Array.from({ length: RUNS }, drawSequence)) {
    const failure = await play(drawn, (name) => counts[name]++);
    if (failure) expect.fail((await shrink(failure)).report);
  }
  expect(
    EFFECTS.filter((name) => counts[name] === 0),
    "steps that never took effect",
  ).toEqual([]);
});
