/** Plays a sequence of steps in a new world, and checks the invariants after each agf command. */
import { PENDING } from "../../src/store/history.ts";
import { HAND_EDITS, PACK_EDITS, PRIVATE_EDITS, SOURCE_EDITS, writeProject } from "./edits.ts";
import { GIT_OPERATIONS } from "./git.ts";
import { changedPaths, INVARIANTS } from "./invariants.ts";
import { PREVIEWS } from "./stories.ts";
import { World } from "./world.ts";

export const USER_STEPS = { ...SOURCE_EDITS, ...HAND_EDITS, ...PRIVATE_EDITS, ...PACK_EDITS, ...GIT_OPERATIONS };

function userStep(world, { user, number }, count) {
  const { files } = world.read();
  if (!USER_STEPS[user](world, files, number)) return;
  count(user);
  const after = world.read().files;
  for (const { path, mark } of world.marks.inSharedPlaces(files))
    if (!after[path]?.includes(mark)) world.marks.dropped.add(mark);
  const left = world.marks.inSource(after);
  for (const mark of world.marks.inSource(files)) if (!left.includes(mark)) world.marks.dropped.add(mark);
}

async function command(world, step, count) {
  const args = step.agf.split(" ");
  const before = world.read();
  const earlier = world.interrupted;
  const expected = {
    before,
    start: earlier?.start ?? before,
    toKeep: [...(earlier?.toKeep ?? []), ...world.marks.toKeep(before.files)],
    exposed: [...(earlier?.exposed ?? []), ...world.exposed(before.files)],
    mayOverwrite: earlier?.mayOverwrite || args.includes("--force") || args[0] === "undo",
    recovers: earlier !== undefined,
    isPreview: PREVIEWS.includes(step.agf),
  };
  const run = { ...step, args, ...expected, ...(await world.agf(args, step)), after: world.read() };
  world.interrupted = run.killed ? run : undefined;

  const hasChanged = changedPaths(before.files, run.after.files).length > 0;
  if (run.killed && PENDING in run.after.history) count(`killed ${args[0]}`);
  if (!run.killed && (run.isPreview || (run.code === 0 && hasChanged))) count(step.agf);
  if (!run.killed && run.code === 1 && !run.isPreview) count(`refused ${args[0]}`);
  if (run.gitFailed && step.git) count(`git is ${step.git}`);
  return run;
}

/** The first invariant that fails, if any does. `count` is called with the name of each step that takes effect. */
export async function play({ start, steps }, count = () => {}) {
  const world = new World();
  world.git("init", "-q", "-b", "main");
  writeProject(world, start);
  let lastCode = 0;
  for (const [index, step] of steps.entries()) {
    if (step.user) userStep(world, step, count);
    if (step.user || (step.ifRefused && lastCode === 0)) continue;
    const run = await command(world, step, count);
    lastCode = run.code;
    for (const [invariant, check] of Object.entries(INVARIANTS)) {
      const found = await check(world, run);
      if (found.length === 0) continue;
      const report = [`Broken: ${invariant}`, ...found, "", ...world.log, "", run.printed].join("\n");
      return { invariant, report, sequence: { start, steps: steps.slice(0, index + 1) } };
    }
  }
}

/** Leaves out each step that the failure does not need. A killed command keeps the command that recovers from it. */
export async function shrink(failure) {
  let smallest = failure;
  for (const size of [8, 1]) {
    for (let index = smallest.sequence.steps.length - 1 - size; index >= 0; index -= size) {
      const { start, steps } = smallest.sequence;
      const rest = steps.toSpliced(index, size);
      if (index >= steps.length || steps.slice(Math.max(0, index - 2), index).some((step) => step.kill)) continue;
      const shorter = await play({ start, steps: rest });
      if (shorter?.invariant === failure.invariant) smallest = shorter;
    }
  }
  return smallest;
}
