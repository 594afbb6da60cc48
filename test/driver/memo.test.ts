import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { Changeset } from "../../src/store/changeset.ts";
import { Recompiler } from "../../src/watch/recompiler.ts";
import { without } from "../plan/support.ts";
import { project, readTree, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

const [RULE, OUTPUT, OTHER] = [".agnostic-ai/rules/a.md", ".claude/rules/a.md", ".claude/rules/b.md"];
const rule = (text) => `---\nglobs: "**/*.ts"\n---\n${text}\n`;
const sample = () =>
  project(
    source(["claude", "cursor"], {
      "rules/a.md": rule("A."),
      "rules/b.md": rule("B."),
      "mcps/db.yaml": "command: db\n",
    }),
  );

/** Runs as watch does: again, if the run may have missed a changed output. */
async function recompile(compiler) {
  for (;;) {
    const run = await compiler.write(await compiler.build());
    if (!run.written || !compiler.memo.forgetTouchedFiles(compiler.root)) return run;
  }
}

test("after one edit, only that spec is parsed and only its outputs are compared", async () => {
  const app = sample();
  const compiler = new Recompiler(app.root, undefined);
  await recompile(compiler);
  const before = new Map(compiler.memo.parsed);
  app.write({ [RULE]: rule("Changed.") });
  const { build } = await compiler.build();
  expect([...compiler.memo.parsed].flatMap(([path, document]) => (before.get(path) === document ? [] : path))).toEqual([
    RULE,
  ]);

  const { plan, disk } = await compile({ cwd: app.root, dryRun: true });
  const unchanged = compiler.memo.unchangedPaths(new Changeset(disk.place), build, plan.ledger.records);
  expect([OUTPUT, OTHER, ".mcp.json"].map((path) => unchanged.has(path))).toEqual([false, true, true]);
});

const CHANGES = {
  "an edited spec": (app) => app.write({ [RULE]: rule("Changed.") }),
  "a deleted spec": (app) => app.remove(RULE),
  "a deleted output": (app) => app.remove(OTHER),
  "a hand edit": (app) => app.write({ [OTHER]: "Mine.\n" }),
  ...(IS_WINDOWS ? {} : { "an output that became executable": (app) => chmodSync(app.path(OTHER), 0o755) }),
  "a deleted shared file": (app) => app.remove(".mcp.json"),
  "an edited entry": (app) => app.write({ ".mcp.json": app.read(".mcp.json").replace('": "db"', '": "mine"') }),
  "a deleted manifest": (app) => app.remove(".agnostic-ai/manifest"),
  "fewer targets": (app) => app.write({ "agnostic-ai.yaml": "targets: [cursor]\n" }),
  "a source folder that is moved onto outputs": (app) =>
    app.write({ "agnostic-ai.yaml": "targets: [claude, cursor]\nsources:\n  commands: .claude/rules\n" }),
};

test.each(Object.keys(CHANGES))("a run with a memo has the same result as a compile after %s", async (name) => {
  const [watched, plain] = [sample(), sample()];
  const compiler = new Recompiler(watched.root, undefined);
  const outcome = (app, { written, diagnostics }) => ({
    written,
    errors: diagnostics.filter(({ severity }) => severity === "error").map(({ code, at }) => [code, at.file.path]),
    tree: without(readTree(app.root), /^\.agnostic-ai\/\.(?:history|sync-state)/),
  });
  await recompile(compiler);
  await compile({ cwd: plain.root });
  for (const app of [watched, plain]) CHANGES[name](app);
  expect(outcome(watched, await recompile(compiler))).toEqual(outcome(plain, await compile({ cwd: plain.root })));
});
