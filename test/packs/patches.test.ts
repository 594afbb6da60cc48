import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { printPatches, readPatches, withoutPatches, withPatches } from "../../src/packs/patches.ts";
import { SourceFiles } from "../../src/source/files.ts";
import { mergeLines } from "../../src/syntax/merge-lines.ts";
import { scratch } from "../support/project.ts";
import { consumer, repository, rule } from "./support.ts";

const LINES = ["One.", "Two.", "Three.", "Four.", "Five."];
const style = (changes = {}) => rule(LINES.map((line) => changes[line] ?? line).join("\n\n"));
const SKILL = "---\nname: ship\ndescription: Use when asked to ship.\n---\nRun scripts/ship.sh.\n";
const [OUTPUT, COPY] = [".claude/rules/style.md", ".agnostic-ai/packs/team/rules/style.md"];
const PATCH = ".agnostic-ai/patches/team/rules/style.md.patch";

function installed(more = {}, specs = {}) {
  const pack = repository({ "rules/style.md": style(), ...more });
  const app = consumer(specs);
  app.ok("packs", "add", pack.url, "--name", "team", "--yes");
  app.ok("compile");
  const edit = (path, from, to) => app.write({ [path]: app.read(path).replace(from, to) });
  return { pack, app, edit };
}

describe("a hand edit of a pack", () => {
  test.each([OUTPUT, COPY])("in %s becomes a patch, which a clone gets and an update merges", (path) => {
    const { pack, app, edit } = installed();
    app.write({ ".gitignore": "*.patch\n" });
    edit(path, "Two.", "Mine.");
    expect(app.agf("compile").stderr).toContain("agf adopt");
    expect(app.ok("adopt", "--apply", "--json").json().edits).toEqual([{ path, to: [PATCH] }]);
    expect([app.read(COPY), app.read(PATCH)]).toEqual([
      style({ "Two.": "Mine." }),
      expect.stringContaining("-Two.\n+Mine.\n"),
    ]);
    expect(app.read("agnostic.packs.lock")).toContain("version: 2");
    app.git("add", "-A");
    app.git("rm", "-q", "--cached", PATCH);
    expect(app.agf("compile", "--check", "--staged").stderr).toContain("git add .agnostic-ai/patches");
    app.git("add", "-A");
    app.git("clean", "-fdxq");
    expect(app.refused("compile")).toEqual(["AGF055"]);
    app.ok("packs", "install");
    app.ok("compile", "--check");

    pack.commit({ "rules/style.md": style({ "One.": "Zero.\n\nOne.", "Three.": "Theirs." }) });
    app.ok("packs", "update");
    app.ok("compile");
    expect(app.read(OUTPUT)).toContain("Zero.\n\nOne.\n\nMine.\n\nTheirs.\n");
    app.remove(".agnostic-ai/packs");
    app.ok("packs", "install");
    app.ok("compile", "--check");
  });

  test("a conflict stops and changes nothing, and a preference decides only the conflict", () => {
    const { pack, app, edit } = installed();
    edit(COPY, /Two\.(.*)Five\./s, "Mine.$1Last.");
    app.ok("adopt", "--apply");
    pack.commit({ "rules/style.md": style({ "Two.": "Theirs.", "Four.": "Fourth." }) });
    expect([app.refused("packs", "update"), app.refused("packs", "update", "--force")]).toEqual([
      ["AGF045"],
      ["AGF045"],
    ]);
    expect(app.agf("packs", "update").stderr).toMatch(/was: +Two\.\n.*mine: Mine\.\n.*pack: Theirs\./);
    for (const [side, line] of [
      ["mine", "Mine."],
      ["pack", "Theirs."],
    ]) {
      app.ok("packs", "update", "--keep", side);
      expect(app.read(COPY)).toBe(style({ "Two.": line, "Four.": "Fourth.", "Five.": "Last." }));
      app.ok("undo");
    }
  });

  test("the patch goes when the pack takes the edit, or when the edit is taken back", () => {
    const { pack, app, edit } = installed();
    const isGone = () => [app.has(".agnostic-ai/patches"), /version: 2/.test(app.read("agnostic.packs.lock"))];
    for (const [from, to] of [
      ["Two.", "Mine."],
      ["Mine.", "Two."],
    ]) {
      edit(OUTPUT, from, to);
      app.ok("adopt", "--apply");
    }
    expect(isGone()).toEqual([false, false]);
    edit(OUTPUT, "Two.", "Mine.");
    app.ok("adopt", "--apply");
    pack.commit({ "rules/style.md": style({ "Two.": "Mine." }) });
    app.remove(".agnostic-ai/packs");
    app.ok("packs", "update");
    expect([...isGone(), app.read(COPY)]).toEqual([false, false, style({ "Two.": "Mine." })]);
  });

  test("may add, remove and change a skill's files, beside an edit of an output and the project's own specs", () => {
    const folder = ".agnostic-ai/packs/team/skills/ship";
    const files = {
      "SKILL.md": SKILL,
      "scripts/ship.sh*": "#!/bin/sh\nship\n",
      "old.txt": "Old.\n",
      "logo.png": "\0\r\n",
    };
    const skill = Object.fromEntries(Object.entries(files).map(([path, text]) => [`skills/ship/${path}`, text]));
    const { app, edit } = installed(skill, { "rules/own.md": rule("Own.") });
    app
      .write({ [`${folder}/new.sh*`]: "#!/bin/sh\n", [`${folder}/logo.png`]: "\0\r\nnew" })
      .remove(`${folder}/old.txt`);
    edit(".claude/skills/ship/scripts/ship.sh", "\nship", "\nship --safe");
    edit(".claude/skills/ship/SKILL.md", "asked to ship", "asked to release");
    app.ok("adopt", "--apply");
    const copy = () => Object.entries(app.tree()).filter(([path]) => path.startsWith(folder));
    const adopted = copy();
    app.remove(".agnostic-ai/packs");
    app.ok("packs", "install");
    app.ok("compile", "--check");
    expect(copy()).toEqual(adopted);
    expect(Object.fromEntries(adopted)).toEqual({
      [`${folder}/SKILL.md`]: SKILL.replace("asked to ship", "asked to release"),
      [`${folder}/logo.png`]: "\0\r\nnew",
      [`${folder}/new.sh*`]: "#!/bin/sh\n",
      [`${folder}/scripts/ship.sh*`]: "#!/bin/sh\nship --safe\n",
    });
  });

  test("of a plugin stays in the plugin's own format", () => {
    const hooks = {
      hooks: { Stop: [{ hooks: [{ type: "command", command: 'sh "${CLAUDE_PLUGIN_ROOT}/bin/done.sh"' }] }] },
    };
    const { app, edit } = installed({
      ".claude-plugin/plugin.json": '{ "name": "kit" }',
      "agents/scout.md": "---\nname: scout\ndescription: Use to look around.\ntools: Read\nmodel: haiku\n---\nLook.\n",
      "hooks/hooks.json": JSON.stringify(hooks),
      "bin/done.sh": "echo done\n",
    });
    edit(".claude/agents/scout.md", /model: haiku(.*)Look\./s, "model: opus\ncolor: red$1Look twice.");
    edit(".claude/agents/scout.md", "Read", "Grep");
    edit(".agents/agf/plugins/team/bin/done.sh", "done", "finished");
    app.ok("adopt", "--apply");
    app.remove(".agnostic-ai/packs");
    app.ok("packs", "install");
    app.ok("compile", "--check");
    expect(["agents/scout.md", "bin/done.sh"].map((path) => app.read(`.agnostic-ai/packs/team/${path}`))).toEqual([
      "---\nname: scout\ndescription: Use to look around.\ntools: Grep\nmodel: opus\ncolor: red\n---\nLook twice.\n",
      "echo finished\n",
    ]);
    edit(".claude/settings.json", '"type": "command"', '"type": "command", "timeout": 9');
    expect(app.refused("adopt", "--apply")).toEqual(["AGF040"]);
  });

  test("is not made from a secret, an ignored file, or a file that a pull has changed since", () => {
    const { pack, app, edit } = installed();
    edit(COPY, "Two.", `Use ghp_${"a1B2c3".repeat(6)}.`);
    expect(app.refused("adopt", "--apply")).toEqual(["AGF040"]);
    const ignored = ".agnostic-ai/packs/team/rules/notes.private.md";
    app.write({ [COPY]: style(), ".gitignore": "*.private.md\n", [ignored]: "Mine.\n" });
    expect(app.refused("adopt", "--apply")).toEqual(["AGF040"]);
    app.remove(ignored);

    pack.commit({ "rules/style.md": style({ "Four.": "Theirs." }) });
    app.ok("packs", "update");
    const lock = app.read("agnostic.packs.lock");
    app.ok("undo");
    edit(COPY, "Two.", "Mine.").write({ "agnostic.packs.lock": lock });
    expect(app.refused("adopt", "--apply")).toEqual(["AGF040"]);
  });

  test("a patch is the project's own text: a broken one is named, and only force removes one", () => {
    const { app, edit } = installed();
    edit(OUTPUT, "Two.", "Mine.");
    app.ok("adopt", "--apply");
    const patch = app.read(PATCH);
    app.write({ [PATCH]: `\ufeff${patch.replaceAll("\n", "\r\n")}` });
    app.ok("compile", "--check");
    for (const broken of [
      patch.replace("-Two.", "-Other."),
      "Not a diff.\n",
      patch.replace(/\+Mine.*/s, "<<<<<<<\n"),
    ]) {
      app.write({ [PATCH]: broken });
      expect(app.refused("packs", "install")).toEqual(["AGF044"]);
    }
    app.write({ [PATCH]: patch });
    expect(app.refused("packs", "remove", "team")).toEqual(["AGF204"]);
    app.remove(PATCH);
    app.ok("packs", "install");
    expect(app.read(COPY)).toBe(style());
  });
});

describe("patches and merges", () => {
  const line = fc.constantFrom(
    "a",
    "b",
    "",
    " ",
    "-- x",
    "++ y",
    "@@ -1 +1 @@",
    "\\ z",
    "é",
    "\0",
    "c\rd",
    "diff --git a b",
  );
  const text = fc.array(line, { maxLength: 14 }).map((lines) => lines.join("\n"));
  const files = (content) =>
    new Map(content === null ? [] : [["a b/é.md", { content: Buffer.from(content), executable: false }]]);

  test("a patch gives the edited bytes, and its reverse the original ones", () => {
    const root = scratch();
    const check = (from, to) => {
      const patches = readPatches(new SourceFiles(root, printPatches("p", files(from), files(to), new Map())), "p");
      expect([withPatches(files(from), patches), withoutPatches(files(to), patches)]).toEqual([files(to), files(from)]);
    };
    fc.assert(fc.property(fc.option(text), fc.option(text), check), { seed: 1, numRuns: 500 });
  });

  test("edits of different lines merge, and a line that one side adds is never lost in silence", () => {
    const base = Array.from({ length: 8 }, (_, at) => `line ${at}`);
    const steps = fc.array(fc.constantFrom("keep", "keep", "keep", "drop", "change", "add"), {
      minLength: 8,
      maxLength: 8,
    });
    const edit = (actions, side) =>
      base.flatMap(
        (old, at) => ({ keep: old, drop: [], change: `${side} ${at}`, add: [old, `${side} ${at}`] })[actions[at]],
      );
    const check = (a, b) => {
      const [ours, theirs] = [edit(a, "ours"), edit(b, "theirs")];
      const texts = { base: `${base.join("\n")}\n`, ours: `${ours.join("\n")}\n`, theirs: `${theirs.join("\n")}\n` };
      const { text: merged, conflicts } = mergeLines(texts, "ours");
      const lines = merged.split("\n").filter(Boolean);
      const expected = [...ours, ...theirs].filter(
        (one) => !base.includes(one) || (ours.includes(one) && theirs.includes(one)),
      );
      const reported = conflicts.flatMap((conflict) => conflict.theirs);
      expect(expected.filter((one) => !lines.includes(one) && !reported.includes(one))).toEqual([]);
      if (conflicts.length === 0) expect(lines.toSorted()).toEqual([...new Set(expected)].sort());
      const isNear = (at) => b.slice(Math.max(at - 1, 0), at + 2).some((action) => action !== "keep");
      if (!a.some((action, at) => action !== "keep" && isNear(at))) expect(conflicts).toEqual([]);
    };
    fc.assert(fc.property(steps, steps, check), { seed: 1, numRuns: 1000 });
  });
});
