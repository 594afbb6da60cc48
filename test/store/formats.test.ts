/**
 * Each numbered file of fixtures/formats is a project as one release left it, `after` a `packs add` and a `compile --force`, and
 * as it was `before`. Every later release must open it, so a sample is never changed: a new format adds a file.
 */
import { readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project, REPOSITORY, source } from "../support/project.ts";

const SAMPLES = join(REPOSITORY, "fixtures/formats");
const sample = (name) => JSON.parse(readFileSync(join(SAMPLES, name), "utf8"));

const MANIFEST = ".agnostic-ai/manifest";
const STATE = ".agnostic-ai/.sync-state";
const LAST_RUN = ".agnostic-ai/.history/00000002.keep";
const PENDING = ".agnostic-ai/.history/pending";

const only = (tree, pattern) => Object.fromEntries(Object.entries(tree).filter(([path]) => pattern.test(path)));
const toolFiles = (tree) => only(tree, /^(?!\.agnostic-ai\/|agnostic[-.]|shared\/)/);
const errors = (run) => run.json().diagnostics.filter(({ severity }) => severity === "error");

describe.each(readdirSync(SAMPLES).filter((name) => /^\d/.test(name)))("the sample %s", (name) => {
  const { before, after } = sample(name);
  const byHand = only(before, /^\.claude\//);
  // The sample has a local layer, so an undo keeps the file that hides it from git.
  const undone = { ...before, ".agnostic-ai/.gitignore": expect.stringContaining("/local/") };

  test("has a source and a lock that load, and records that let it compile", () => {
    const app = project(after);
    const run = app.agf("compile", "--json");
    expect([run.code, run.json().diagnostics.filter(({ gap, target = gap }) => !target)]).toEqual([0, []]);
    expect(app.agf("packs", "list", "--json").json().packs).toEqual([
      { name: "shared", source: "./shared", hash: expect.any(String), state: "installed" },
    ]);
    const specs = app.agf("list", "--json").json().specs;
    expect(specs.map(({ kind, name }) => `${kind} ${name}`).sort()).toEqual([
      ...["agent scout", "command fix", "environment dev", "hook done", "hook edit", "ignore secrets"],
      ...["mcp db", "review tone", "rule style", "rule types", "settings base", "skill ship"],
    ]);
  });

  // Cleaning goes by the records alone, so a line that is misread leaves something behind.
  test("has a manifest that names all that was written for the team", () => {
    const app = project(after);
    app.remove(STATE);
    expect(app.agf("eject", "--clean").code).toBe(0);
    expect(toolFiles(app.tree())).toEqual({ ...byHand, ...only(toolFiles(after), /\.(?:local|override)\./) });
  });

  test("has a state that names all that was written", () => {
    const app = project({ ...after, [MANIFEST]: after[MANIFEST].split("\n")[0] });
    expect(app.agf("eject", "--clean").code).toBe(0);
    expect(toolFiles(app.tree())).toEqual(byHand);
  });

  test("has a history that gives back the first bytes", () => {
    const app = project(after);
    expect([app.agf("undo").code, app.agf("undo").code, app.tree()]).toEqual([0, 0, undone]);
  });

  test("has a journal that rolls back a run which was killed", () => {
    const app = project(after);
    renameSync(app.path(LAST_RUN), app.path(PENDING));
    expect([app.agf("undo").code, app.tree()]).toEqual([0, before]);
  });
});

test("a lock of version 2 opens, with its range, patch, skill and marketplace entry", () => {
  const app = project(sample("lock-2.json"));
  expect(app.agf("packs", "list", "--json").json().packs).toMatchObject([
    { name: "rules", range: "^1", ref: "v1.0.0", patched: true, state: "installed" },
    { name: "tag", format: "skill", path: "skills/tag", state: "installed" },
    { name: "kit", format: "plugin", marketplace: { plugin: "kit" }, parts: { skills: ["./skills/ship"] } },
  ]);
  app.remove(".claude");
  expect([app.agf("compile").code, app.has(".claude/skills/tag"), app.has(".claude/skills/ship")]).toEqual([
    0,
    true,
    true,
  ]);
  expect(app.read(".claude/rules/style.md")).toContain("Use tabs.\nKeep it short.\n");
});

test.each([
  ["agnostic-ai.yaml", "version: 99\nnew-key: 1\n", "compile", { ".agnostic-ai/rules/a.md": "---\nglobs: {}\n---\n" }],
  ["agnostic-ai.yaml", "version: 99\nnew-key: 1\n", "validate", {}],
  ["agnostic.packs.lock", "version: 99\nnew-key: 1\n", "compile", {}],
  [MANIFEST, "# agf manifest 99\n{}\n", "compile", {}],
  [STATE, '{"agf":99}', "compile", {}],
  [LAST_RUN, '{"version":99}\n', "undo", {}],
  [PENDING, '{"version":99}\n', "compile", {}],
])("%s of a newer format (%j) stops %s, with nothing changed", (path, text, command, more) => {
  const app = project({ ...sample("1.json").after, [path]: text, ...more });
  const [tree, run] = [app.tree(), app.agf(command, "--json")];
  const found = errors(run).map(({ code, path, help }) => [code, path, help]);
  expect([run.code, found, app.tree()]).toEqual([1, [["AGF030", path, "Upgrade agf."]], tree]);
});

test.each(["adopt --apply", "compile --force"])("`%s` does not double the hooks that 0.1.0 ejected", (line) => {
  const app = project(
    source(["codex"], {
      "hooks/done.yaml": "event: Stop\ncommand: make\n",
      "settings/team.yaml": 'permissions: { deny: ["Read(.env)"] }\n',
    }),
  );
  app.agf("compile");
  const compiled = app.read(".codex/hooks.json");
  app.agf("eject");
  const released = `node -e \\"require(require.resolve('../.agents/agf/hook.cjs',{paths:module.paths}))()\\"`;
  app.write({ ".codex/hooks.json": compiled.replace(/node -e .*\(\)\\"/g, released) });
  expect([app.read(".codex/hooks.json") === compiled, app.agf(...line.split(" ")).code]).toEqual([false, 0]);
  expect(app.json(".codex/hooks.json")).toEqual(JSON.parse(compiled));
});
