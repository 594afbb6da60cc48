import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { BIN, project } from "../support/project.ts";
import { consumer, repository, rule } from "./support.ts";

const HOOK = "event: Stop\ncommand: .agnostic-ai/scripts/done.sh\n";
const GUARDED = { "rules/style.md": rule("Use tabs."), "hooks/done.yaml": HOOK, "scripts/done.sh*": "#!/bin/sh\n" };
const OUTPUT = ".claude/rules/style.md";

describe("a pack's life", () => {
  test("a source that is only `..` is named after its folder", () => {
    const app = project({ "rules/style.md": rule("Use tabs."), "web/agnostic-ai.yaml": "targets: [claude]\n" });
    expect(app.agf("packs", "add", "..", { cwd: "web" }).stderr).toMatch(/^Run `agf compile`/);
    expect(parse(app.read("web/agnostic.packs.lock")).packs).toEqual([
      { name: "project", source: "..", hash: expect.any(String) },
    ]);
  });

  test("add pins a commit, update moves it, and remove and undo leave no trace", () => {
    const pack = repository({ "rules/style.md": rule("Use tabs."), "README.md": "About.\n" });
    const app = consumer();
    expect(app.ok("packs", "add", pack.url, "--name", "team").stdout).toBe(
      `team: ${pack.url} (${pack.first.slice(0, 7)})\n  add     rules/style.md\n`,
    );
    expect(app.locked()).toEqual([{ name: "team", source: pack.url, sha: pack.first, hash: expect.any(String) }]);
    expect(app.git("status", "--short", "-uall")).toBe("?? agnostic-ai.yaml\n?? agnostic.packs.lock\n");
    app.ok("compile");
    expect(app.read(OUTPUT)).toMatch(/Use tabs\.\n$/);

    const second = pack.commit({ "rules/style.md": rule("Use spaces.") });
    expect(app.ok("packs", "install").stdout).toBe("The packs are up to date.\n");
    expect(app.ok("packs", "update", "--dry-run", "--diff").stdout).toMatch(/-Use tabs\.\n +\+Use spaces\./);
    expect(app.locked()[0].sha).toBe(pack.first);
    app.ok("packs", "update");
    app.ok("compile");
    expect([app.locked()[0].sha, app.read(OUTPUT).endsWith("Use spaces.\n")]).toEqual([second, true]);

    const shown = () => Object.entries(app.tree()).filter(([path]) => !path.includes(".history"));
    const before = shown();
    app.ok("packs", "remove", "team");
    expect([app.has("agnostic.packs.lock"), app.has(".agnostic-ai/packs")]).toEqual([false, false]);
    app.ok("undo");
    expect(shown()).toEqual(before);
    app.ok("packs", "remove", "team");
    app.ok("compile");
    expect(app.has(OUTPUT)).toBe(false);
  });

  test("update and remove keep an edited copy, unless forced", () => {
    const pack = repository({ "rules/style.md": rule("Use tabs."), "rules/same.md": rule("Same.") });
    const app = consumer();
    app.ok("packs", "add", pack.url, "--name", "team");
    app.write({ ".agnostic-ai/packs/team/.DS_Store": "" });
    app.ok("packs", "update");
    for (const [path, action] of [
      ["rules/style.md", "change"],
      ["NOTES.md", "remove"],
    ]) {
      app.write({ [`.agnostic-ai/packs/team/${path}`]: "Mine.\n" });
      pack.commit({ "rules/style.md": rule(path) });
      expect([app.refused("packs", "update"), app.refused("packs", "remove", "team")]).toEqual([
        ["AGF204"],
        ["AGF204"],
      ]);
      const { files } = app.ok("packs", "update", "--force", "--json").json().packs[0];
      expect(files.filter((file) => file.path === path || file.action === "add")).toEqual([{ path, action }]);
    }
  });

  test("an absent, stale or incomplete pack stops a compile, and install brings the locked commit", () => {
    const pack = repository(GUARDED);
    const app = consumer();
    app.ok("packs", "add", pack.url, "--name", "team", "--yes");
    app.ok("compile");
    const oldLock = app.read("agnostic.packs.lock");
    pack.commit({ "rules/style.md": rule("Use spaces.") });
    const breakages = [
      () => app.remove(".agnostic-ai/packs"),
      () => app.remove(".agnostic-ai/packs/team/rules/style.md"),
      () => app.ok("packs", "update") && app.write({ "agnostic.packs.lock": oldLock }),
    ];
    for (const breakIt of breakages) {
      breakIt();
      expect(app.refused("compile")).toEqual(["AGF055"]);
      expect(app.agf("compile").stderr).toMatch(/agf packs install/);
      expect(app.ok("packs", "list", "--json").json().packs[0].state).not.toBe("installed");
      app.ok("packs", "install");
      app.ok("compile", "--check");
    }
    pack.remove(".git");
    app.ok("compile", "--check");
  });

  test.each([
    ["an edited file", "rules/style.md", rule("Mine.")],
    ["an added file", "rules/mine.md", rule("Mine.")],
    ["an added link", "rules/mine.md", "-> style.md"],
  ])("install keeps %s unless forced, and undo brings it back", (_, name, content) => {
    const app = consumer();
    app.ok("packs", "add", repository({ "rules/style.md": rule("Use tabs.") }).url, "--name", "team");
    const path = `.agnostic-ai/packs/team/${name}`;
    app.write({ [path]: content });
    expect(app.agf("compile").stderr).toContain("`agf packs install --force`");
    expect(app.refused("packs", "install")).toEqual(["AGF204"]);
    expect(app.agf("packs", "install").stderr).toContain(name);
    app.ok("packs", "install", "--force");
    app.ok("validate");
    app.ok("undo");
    expect(app.tree()[path]).toBe(content);
  });

  test.each([
    ["with its receipt", true],
    ["without a receipt, by the lock's history", false],
  ])("after a pull, install tells an older copy from an edited one %s", (_, hasReceipt) => {
    const pack = repository({ "rules/style.md": rule("One.") });
    const app = consumer();
    app.ok("packs", "add", pack.url, "--name", "team");
    app.git("add", "-A");
    app.git("commit", "-qm", "Add the pack");
    pack.commit({ "rules/style.md": rule("Two.") });
    app.ok("packs", "update");
    const newLock = app.read("agnostic.packs.lock");
    app.ok("undo");
    if (!hasReceipt) app.remove(".agnostic-ai/packs/.team.installed");
    const [copy, backup] = [".agnostic-ai/packs/team/rules/style.md", ".agnostic-ai/packs/team/rules/style.md.bak"];
    app.write({ "agnostic.packs.lock": newLock, [copy]: rule("Mine."), [backup]: "Draft.\n" });
    expect(app.refused("packs", "install")).toEqual(["AGF204"]);
    app.write({ [copy]: rule("One.") });
    app.ok("packs", "install");
    expect([app.read(copy), app.read(backup)]).toEqual([rule("Two."), "Draft.\n"]);
  });

  test("a lock without a hash does not make an edited copy pass for the pack", () => {
    const pack = repository({ "rules/style.md": rule("One.") });
    const app = consumer();
    const copy = ".agnostic-ai/packs/team/rules/style.md";
    const lock = `version: 1\npacks:\n  - { name: team, source: "${pack.url}", sha: "${pack.first}" }\n`;
    app.write({ "agnostic.packs.lock": lock, [copy]: rule("Mine.") });
    pack.commit({ "rules/style.md": rule("Two.") });
    for (const action of ["install", "update", "remove"])
      expect(app.refused("packs", action, "team")).toEqual(["AGF204"]);
    app.write({ [copy]: rule("One.") });
    app.ok("packs", "update");
    expect(app.read(copy)).toBe(rule("Two."));
  });

  test("a ref may be a tag, a branch with a slash or a short commit id", () => {
    const pack = repository({ "rules/style.md": rule("One.") });
    pack.git("tag", "-a", "v1", "-m", "one");
    const second = pack.commit({ "rules/style.md": rule("Two.") });
    pack.git("branch", "feature/x");
    pack.commit({ "rules/style.md": rule("Three.") });
    const app = consumer();
    app.ok("packs", "add", `${pack.root}@v1`, "--name", "team");
    expect(app.locked()[0]).toMatchObject({ ref: "v1", sha: pack.first });
    app.ok("packs", "update", "team@feature/x");
    expect(app.locked()[0]).toMatchObject({ ref: "feature/x", sha: second });
    app.ok("packs", "update", `team@${pack.first.slice(0, 8)}`);
    expect(app.locked()[0].sha).toBe(pack.first);
    expect(app.refused("packs", "update", "team@v9")).toEqual(["AGF056"]);
  });

  test("a plain folder is pinned by its content, less the files that git ignores", () => {
    const skill = "---\ndescription: Ship it.\n---\nShip.\n";
    const app = consumer().write({
      ".gitignore": ".env\n",
      "kit/skills/ship/SKILL.md": skill,
      "kit/skills/ship/.env": "A=1\n",
    });
    expect(app.agf("packs", "add", ".", { cwd: "kit" }).stdout).toBe(
      "kit: ./kit (folder)\n  add     skills/ship/SKILL.md\nStart-up cost: about 4 tokens in claude.\n",
    );
    app.write({ "kit/skills/ship/SKILL.md": `${skill}More.\n` }).remove(".agnostic-ai/packs");
    expect(app.agf("packs", "install", "--json").json().diagnostics[0].code).toBe("AGF056");
    expect([app.agf("packs", "update").code, app.agf("compile").code]).toEqual([0, 0]);
  });

  test("a project's source is a pack, also in a subfolder, and the project's own spec wins", () => {
    const pack = repository({
      "web/.agnostic-ai/rules/style.md": rule("Theirs."),
      "web/.agnostic-ai/AGNOSTIC_AI.md": "Hi.\n",
    });
    const app = consumer({ "rules/style.md": rule("Ours.") });
    const { diagnostics } = app.ok("packs", "add", pack.url, "--path", "web/", "--json").json();
    expect([app.locked()[0].name, diagnostics.map(({ code }) => code)]).toEqual(["web", ["AGF016", "AGF057"]]);
    app.ok("compile");
    expect(app.read(OUTPUT)).toMatch(/Ours\.\n$/);
  });

  test("a folder's uncommitted changes are not taken, and that is said", () => {
    const pack = repository({ "rules/style.md": rule("One.") });
    pack.write({ "rules/draft.md": rule("Two.") });
    const { packs, diagnostics } = consumer().ok("packs", "add", pack.root, "--json").json();
    expect([packs[0].files, diagnostics.map(({ code }) => code)]).toEqual([
      [{ path: "rules/style.md", action: "add" }],
      ["AGF056"],
    ]);
  });

  test("a lock that agnostic-ai wrote installs", () => {
    const pack = repository({ "rules/style.md": rule("One.") });
    pack.commit({ "rules/style.md": rule("Two.") });
    const app = consumer();
    const lock = `\ufeffversion: 1\r\npacks:\r\n  - name: team\r\n    source: ${pack.url}\r\n    ref: main\r\n    sha: "${pack.first}"\r\n`;
    app.write({ "agnostic.packs.lock": lock });
    app.ok("packs", "install");
    app.ok("compile");
    expect(app.read(OUTPUT)).toMatch(/One\.\n$/);
  });
});

describe("consent", () => {
  test("hooks and scripts are shown, and need a yes again only when they change", () => {
    const pack = repository(GUARDED);
    const app = consumer();
    expect(app.refused("packs", "add", pack.url)).toEqual(["AGF058"]);
    expect(app.agf("packs", "add", pack.url).stdout).toContain("Stop: .agnostic-ai/scripts/done.sh");
    expect(app.agf("packs", "add", pack.url, "--diff").stdout).toMatch(/\+command: \.agnostic-ai\/scripts\/done\.sh/);
    app.ok("packs", "add", pack.url, "--yes");
    app.ok("compile");
    expect(Object.keys(app.tree())).toContain(".claude/hooks/done.sh*");
    pack.commit({ "rules/style.md": rule("Use spaces.") });
    app.ok("packs", "update");
    pack.commit({ "scripts/done.sh*": "#!/bin/sh\necho changed\n" });
    expect(app.refused("packs", "update")).toEqual(["AGF058"]);
    app.ok("packs", "update", "-y");
  });

  test.skipIf(spawnSync("script", ["--version"]).status !== 0).each([
    ["y\n", true],
    ["\n", false],
  ])("on a terminal the answer %j decides", (input, isAdded) => {
    const app = consumer().write({ "kit/mcps/db.yaml": "command: db\n" });
    const command = `"${process.execPath}" "${BIN}" packs add kit`;
    const { stdout } = spawnSync("script", ["-qec", command, "/dev/null"], { cwd: app.root, env: app.env, input });
    expect([/Allow these\?/.test(String(stdout)), app.has("agnostic.packs.lock")]).toEqual([true, isAdded]);
  });
});

describe("a pack is untrusted", () => {
  test.each([
    ["a link out of it", { "rules/a.md": "-> ../../outside.md" }, "AGF024"],
    ["a link into its .git", { "rules/a.md": "-> ../.git/config" }, "AGF024"],
    ["an import of the project's file", { "rules/a.md": "@notes.md\n" }, "AGF307"],
    ["an import that climbs out", { "rules/a.md": "@../../../../notes.md\n" }, "AGF307"],
    ["a name that is a path", { "rules/a.md": "---\nname: ../../a\n---\nText.\n" }, "AGF024"],
    ["a broken spec", { "rules/a.md": "---\nglobs: a\n" }, "LINT006"],
    ["no specs", { "README.md": "Hi.\n" }, "AGF056"],
  ])("%s is refused", (_, files, code) => {
    const app = consumer();
    app.write({ "notes.md": "Private.\n" });
    expect(app.refused("packs", "add", repository(files).url, "--yes")).toEqual([code]);
  });

  test("a link in place of the installed copy is not followed", () => {
    const lock = "version: 1\npacks: [{ name: src, source: ./kit }]\n";
    const app = consumer();
    app.write({ "agnostic.packs.lock": lock, "src/a.ts": "kept\n", ".agnostic-ai/packs": "-> .." });
    expect(app.refused("packs", "remove", "src")).toEqual(["AGF024"]);
    app.remove(".agnostic-ai/packs");
    app.write({ ".agnostic-ai/packs/src": "-> ../../src" });
    app.ok("packs", "remove", "src");
    expect([app.read("src/a.ts"), app.has(".agnostic-ai/packs")]).toEqual(["kept\n", false]);
  });

  test.each([
    ["version: 3\npacks: []\n", "AGF030"],
    ["version: 1\npacks: [{ name: ../x, source: ./kit }]\n", "AGF001"],
    ["version: 1\npacks: [{ name: x, source: ./kit, sha: --all }]\n", "AGF001"],
    ["version: 1\npacks: [{ name: x, source: ./kit, path: ../.. }]\n", "AGF056"],
    ["version: 1\npacks: [{ name: x, source: ./kit, ref: --all }]\n", "AGF056"],
    ["version: 1\npacks: [{ name: x, source: ./kit }]\n", "AGF058"],
    ["version: 1\npacks: [\n", "AGF003"],
  ])("install refuses the lock %j", (lock, code) => {
    const app = consumer();
    app.write({ "agnostic.packs.lock": lock, "kit/mcps/db.yaml": "command: db\n" });
    expect(app.refused("packs", "install")).toEqual([code]);
  });

  test("two packs may not bring different scripts of one name", () => {
    const app = consumer();
    app.write({ "a/scripts/x.sh": "one\n", "b/scripts/x.sh": "two\n" });
    app.ok("packs", "add", "a", "--yes");
    expect(app.refused("packs", "add", "b", "--yes")).toEqual(["AGF057"]);
    expect(app.refused("packs", "add", "a", "--yes")).toEqual(["AGF057"]);
  });
});
