import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { project, REPOSITORY, source } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

const HOOK = ".git/hooks/pre-commit";
const SOURCE = source(["claude"], { "AGNOSTIC_AI.md": "One.\n" });
const edit = (text, folder = "") => ({ [`${folder}.agnostic-ai/AGNOSTIC_AI.md`]: text });

function repository(files = SOURCE) {
  const app = project(files);
  app.git("init", "-q", "-b", "main");
  const commits = (...paths) => {
    app.git("add", "--", ...paths);
    try {
      app.git("commit", "-qm", "change");
      return true;
    } catch {
      return false;
    }
  };
  return { ...app, commits };
}

test("the hook checks what is staged, not what is on the disk", () => {
  const app = repository();
  expect(app.agf("install-hook", "--json").json()).toMatchObject({ path: HOOK, action: "created" });
  expect(app.commits(".")).toBe(false);
  app.agf("compile");
  expect(app.commits(".agnostic-ai")).toBe(false);
  expect(app.commits(".")).toBe(true);

  app.write({
    ...edit("Two.\n"),
    ".agnostic-ai/rules/new.md": "---\nglobs: a/**\n---\nNew.\n",
    "a.txt": "",
    "b.txt": "",
  });
  expect(app.commits("a.txt")).toBe(true);
  app.agf("compile");
  expect(app.commits("b.txt")).toBe(true);
  expect(app.commits(".agnostic-ai")).toBe(false);
  expect(app.commits(".")).toBe(true);
});

test("generated files that git ignores do not stop a commit", () => {
  const app = repository(source(["claude"], { "AGNOSTIC_AI.md": "One.\n" }, "gitignore: { enabled: true }\n"));
  app.agf("compile");
  app.git("add", ".");
  app.remove("CLAUDE.md");
  expect([app.agf("compile", "--check").code, app.agf("compile", "--check", "--staged").code]).toEqual([1, 0]);
});

test.each(["#!/bin/sh\ntouch ran\nexit 0\n", "#!/usr/bin/env bash\n\nexec touch ran", "touch ran\n"])(
  "the hook %j still runs, and comes back as it was",
  (hook) => {
    const app = repository();
    app.write({ [`${HOOK}*`]: hook });
    const actions = [1, 2].map(() => app.agf("install-hook", "--json").json().action);
    expect([actions, app.commits("."), app.has("ran")]).toEqual([["updated", "unchanged"], false, false]);
    app.agf("compile");
    expect([app.commits("."), app.has("ran")]).toEqual([true, true]);
    app.agf("install-hook", "--remove");
    expect(app.read(HOOK)).toBe(hook);
  },
);

test("a hook that agf made goes with --remove, and with undo", () => {
  const app = repository();
  for (const reverse of [["install-hook", "--remove"], ["undo"]]) {
    app.agf("install-hook");
    expect([app.has(HOOK), app.agf(...reverse).code, app.has(HOOK)]).toEqual([true, 0, false]);
  }
});

test("each project of a repository is checked, from a linked worktree too", () => {
  const inFolder = (folder) => Object.entries(SOURCE).map(([path, text]) => [`${folder}/${path}`, text]);
  const app = repository(Object.fromEntries([...inFolder("it's a"), ...inFolder("b")]));
  for (const cwd of ["it's a", "b"]) for (const command of ["install-hook", "compile"]) app.agf(command, { cwd });
  expect(app.commits(".")).toBe(true);
  app.git("worktree", "add", "-q", "../linked");
  const commit = () => app.git("-C", "../linked", "commit", "-qam", "change");
  for (const folder of ["../linked/it's a/", "../linked/b/"]) {
    app.write(edit("Two.\n", folder));
    expect(commit).toThrow(/out of date/);
    app.agf("compile", { cwd: folder });
    commit();
  }
});

test.each([
  [".githooks", ".githooks/pre-commit"],
  [".husky/_", ".husky/pre-commit"],
])("with core.hooksPath %s the hook is %s, and names no path of this machine", (folder, path) => {
  const app = repository();
  app.git("config", "core.hooksPath", folder);
  expect(app.agf("install-hook", "--json").json().path).toBe(path);
  expect(app.read(path)).not.toContain(REPOSITORY);
});

test.skipIf(IS_WINDOWS).each([
  ["is no shell script", (app) => app.write({ [`${HOOK}*`]: "#!/usr/bin/env python3\n" })],
  ["is switched off", (app) => app.write({ [HOOK]: "#!/bin/sh\n" })],
  ["serves other repositories", (app) => app.git("config", "core.hooksPath", app.home)],
  ["has no repository", (app) => app.remove(".git")],
])("a hook that %s is refused", (_, prepare) => {
  const app = repository();
  prepare(app);
  const run = app.agf("install-hook", "--json");
  expect([run.code, run.json().diagnostics.map(({ code }) => code), app.tree()]).toEqual([1, ["AGF059"], SOURCE]);
});

test("each entry for the pre-commit framework passes on a compiled project", () => {
  const app = repository();
  app.agf("compile");
  app.git("add", ".");
  const hooks = parse(readFileSync(join(REPOSITORY, ".pre-commit-hooks.yaml"), "utf8"));
  const codes = hooks.map(({ id, entry }) => [id, app.agf(...entry.split(" ").slice(1)).code]);
  expect(Object.fromEntries(codes)).toEqual({ "agf-check": 0, "agf-compile": 0, "agf-lint": 0 });
});

test("in a hook with CRLF line ends the check still runs, and its removal gives the hook back", () => {
  const [app, mine] = [repository(), "#!/bin/sh\ntrue # mine\r\n"];
  app.write({ [`${HOOK}*`]: mine }).agf("install-hook");
  expect(app.commits(".")).toBe(false);
  app.agf("compile");
  expect(app.commits(".")).toBe(true);
  app.agf("install-hook", "--remove");
  expect(app.read(HOOK)).toBe(mine);
});

test("eject takes the check out, so that leaving can be committed, and undo puts it back", () => {
  const [app, mine] = [repository(), "#!/bin/sh\ntrue\n"];
  app.write({ [`${HOOK}*`]: mine });
  for (const command of ["compile", "install-hook"]) app.agf(command);
  const hooked = app.read(HOOK);
  app.agf("eject", "--dry-run");
  expect(app.read(HOOK)).toBe(hooked);
  expect(app.agf("eject").stdout).toContain(`Removed the check from ${HOOK}.\n`);
  expect([app.read(HOOK), app.commits(".")]).toEqual([mine, true]);
  app.agf("undo");
  expect(app.read(HOOK)).toBe(hooked);
});
