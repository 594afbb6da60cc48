/**
 * Draws sequences of steps. Independent random steps would seldom reach a merge of two compiled branches, or an undo
 * of an adopted edit. So a sequence is made of short stories, each with drawn steps in a likely order.
 */
import { hash } from "node:crypto";
import { HAND_EDITS, PRIVATE_EDITS, SOURCE_EDITS, TARGET_SETS } from "./edits.ts";

export const WRITING_COMMANDS = [
  "compile",
  "compile --force",
  "compile -t claude",
  "adopt --apply",
  "adopt --apply --move",
  "undo",
  "undo --force",
  "eject",
  "eject --clean",
  "packs add ../team",
  "packs install",
  "packs install --force",
  "packs update",
  "packs update --keep mine",
  "packs remove team",
];
export const PREVIEWS = ["compile --check --diff", "compile --diff --json", "adopt --diff", "doctor"];

const SEED = Number(process.env.AGF_SEED ?? 1);
let draws = 0;
const below = (limit) => hash("sha256", `${SEED} ${draws++}`, "buffer").readUInt32BE() % limit;

/** Deals the values like cards: none comes again until all have come. So a few sequences try every choice. */
function deck(...values) {
  let left = [];
  return () => {
    if (left.length === 0) left = [...values];
    return left.splice(below(left.length), 1)[0];
  };
}

// A part of a story is a function that draws a list of steps.
const mapped = (draw, change) => () => change(draw());
const nothing = () => [];
const either = (...parts) => mapped(deck(...parts), (part) => part());
const inOrder =
  (...parts) =>
  () =>
    parts.flatMap((part) => part());
const maybe = (part) => either(nothing, part);
const some = (part) => inOrder(part, maybe(part), maybe(part));
const user = (...names) => mapped(deck(...names), (name) => [{ user: name, number: below(100_000) }]);
const agf = (...lines) => mapped(deck(...lines), (line) => [{ agf: line }]);
const ifRefused = (line) => () => [{ agf: line, ifRefused: true }];

const brokenGit = deck("absent", "refusing");
const withoutGit = (command) => mapped(command, ([step]) => [{ ...step, git: brokenGit() }]);

const sourceEdit = user(...Object.keys(SOURCE_EDITS), "add a spec");
const specLineEdit = user("add a line to a spec", "change a line of a spec");
const handEdit = user(...Object.keys(HAND_EDITS));
const outputLineEdit = either(
  user("add a line to an output", "change a line of an output"),
  user("delete a line of an output"),
);
const privateEdit = user(
  ...Object.keys(PRIVATE_EDITS),
  "write a personal file",
  "put a secret into a file that git does not track",
);
const commit = user("git commit");
const compile = agf("compile");
const preview = agf(...PREVIEWS);

const editAfterKill = either(nothing, nothing, user("add a line to an output", "add a line to a spec"));
const otherCommand = maybe(agf("compile", "adopt --apply", "undo", "eject"));
const killsAtRename = deck(true, true, false);
const renameNumber = deck(1, 1, 2, 3);

/** After a kill, the user may edit a file, and then runs the same command or another one. */
const killed = (command) =>
  mapped(command, ([step]) => {
    const onRename = killsAtRename();
    const kill = { onRename, at: onRename ? renameNumber() : below(14) };
    return [{ ...step, kill }, ...editAfterKill(), otherCommand()[0] ?? step];
  });

/** A command that is sometimes killed, and sometimes meets a git that does not work. */
function run(...lines) {
  const command = agf(...lines);
  return either(command, command, command, killed(command), killed(command), withoutGit(command));
}

/** These end any refusal, so that the next story begins with a project that compiles. */
const overwriteEdits = ifRefused("compile --force");
const settle = inOrder(maybe(ifRefused("adopt --apply")), overwriteEdits);

const editSource = inOrder(
  some(sourceEdit),
  specLineEdit,
  either(run("compile -t claude"), killed(compile)),
  maybe(run("undo")),
  compile,
  settle,
);

const editByHand = inOrder(
  some(handEdit),
  maybe(commit),
  maybe(sourceEdit),
  either(run("compile"), preview),
  run("adopt --apply", "adopt --apply", "compile --force"),
  either(nothing, inOrder(maybe(commit), run("undo")), inOrder(outputLineEdit, agf("undo", "undo --force"))),
  compile,
  overwriteEdits,
);

const sameName = inOrder(
  some(user("add a spec")),
  some(user("write a native file")),
  run("adopt --apply"),
  compile,
  overwriteEdits,
);

const keepPrivate = inOrder(
  some(privateEdit),
  either(compile, killed(compile), withoutGit(compile), preview),
  maybe(either(handEdit, sourceEdit)),
  run("adopt --apply", "adopt --apply", "compile --force", "undo", "eject"),
  compile,
  settle,
);

const leave = inOrder(
  maybe(either(handEdit, sourceEdit)),
  either(agf("eject", "eject --clean"), run("eject", "eject --clean"), killed(agf("eject", "eject --clean"))),
  maybe(either(specLineEdit, handEdit, commit)),
  run("adopt --apply", "undo", "compile"),
  compile,
  overwriteEdits,
);

const publishPack = user("publish a version of the pack");
const usePack = inOrder(
  publishPack,
  run("packs add ../team"),
  agf("packs add ../team"),
  publishPack,
  run("packs update"),
  maybe(inOrder(compile, commit, user("git clone --depth 1"), run("packs install"))),
  user("edit the copy of the pack"),
  run("packs install", "packs update", "packs remove team", "undo"),
  run("packs install --force"),
  maybe(run("packs remove team")),
  compile,
  overwriteEdits,
);

const patchPack = inOrder(
  publishPack,
  agf("packs add ../team"),
  agf("packs install --force"),
  compile,
  overwriteEdits,
  user("edit the copy of the pack", "edit the line that each version of the pack changes"),
  run("adopt --apply"),
  maybe(inOrder(commit, user("git clone --depth 1"), run("packs install"))),
  publishPack,
  run("packs update"),
  ifRefused("packs update --keep mine"),
  maybe(run("undo")),
  agf("packs install --force"),
  compile,
  overwriteEdits,
);

const specEdits = inOrder(specLineEdit, maybe(either(specLineEdit, sourceEdit)));
const work = inOrder(specEdits, compile);
const compileOneTarget = () => [{ agf: "compile -t claude" }];
const afterJoin = inOrder(either(compile, compile, run("compile", "adopt --apply")), settle, commit);

const joinBranches = inOrder(
  commit,
  user("git branch"),
  work,
  either(nothing, outputLineEdit, outputLineEdit, handEdit),
  commit,
  user("git switch"),
  work,
  either(nothing, nothing, outputLineEdit),
  commit,
  either(nothing, nothing, inOrder(user("git switch back"), compile, user("git switch"))),
  user("git merge", "git merge --squash", "git rebase", "git cherry-pick"),
  either(nothing, commit, inOrder(commit, user("git clone --depth 1")), outputLineEdit),
  afterJoin,
);

const stash = inOrder(
  commit,
  work,
  maybe(outputLineEdit),
  user("git stash"),
  specEdits,
  compileOneTarget,
  compile,
  commit,
  user("git stash pop"),
  afterJoin,
);

const story = either(
  editSource,
  editByHand,
  editByHand,
  sameName,
  keepPrivate,
  keepPrivate,
  leave,
  usePack,
  patchPack,
  joinBranches,
  joinBranches,
  stash,
);
const firstAdopt = (line) => inOrder(some(either(handEdit, privateEdit)), run(line), ifRefused(line));

/** A project has specs from the start, gets them by an adoption, or keeps its sources in the tools' own files. */
const beginning = deck("specs", "specs", "specs", "moved", "in place", "in place");
const targets = deck(...TARGET_SETS);
const ignored = deck([], [".mcp.json"], [".mcp.json", ".cursor/"]);

export function drawSequence() {
  const way = beginning();
  const start = { hasSource: way === "specs", targets: targets(), ignored: ignored() };
  const adoption = way === "moved" ? "adopt --apply --move" : `adopt --apply -t ${start.targets.replaceAll(" ", "")}`;
  return { start, steps: inOrder(start.hasSource ? compile : firstAdopt(adoption), commit, story, story, story)() };
}
