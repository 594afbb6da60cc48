import { chmodSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { IS_WINDOWS } from "../support/system.ts";
import { block, fallback, file, hook, item, key, site } from "./support.ts";

const FORCE = { overwrite: "all" };
const commands = (app) => app.json("s.json").hooks.Stop.map(({ hooks }) => hooks.map(({ command }) => command));
const change = (app, path, edit) => {
  const data = app.json(path);
  edit(data);
  app.write({ [path]: JSON.stringify(data, null, 2) });
};

describe("a whole file", () => {
  test("goes through missing, current, stale and leftover, and takes only its own folders along", async () => {
    const app = site({ "d/mine.md": "mine" });
    const outputs = (text) => [file("d/a.md", text), file("d/e/f/b.md", "b")];
    expect((await app.sync(outputs("1"))).states).toEqual({ "d/a.md": "missing", "d/e/f/b.md": "missing" });
    expect((await app.sync(outputs("1"))).changes).toEqual([]);
    expect((await app.sync(outputs("2"))).states).toEqual({ "d/a.md": "stale", "d/e/f/b.md": "current" });
    expect((await app.sync([])).states).toEqual({ "d/a.md": "leftover", "d/e/f/b.md": "leftover" });
    expect([app.files(), app.has("d/e")]).toEqual([{ "d/mine.md": "mine" }, false]);
  });

  test("that is edited or unowned stops the whole run, until it is forced", async () => {
    const app = site({ b: "mine\n" });
    await app.sync([file("a", "one\ntwo\n")]);
    app.write({ a: "one\nedit\n" });
    const [outputs, before] = [[file("a", "one\ntwo\n"), file("b", "new\n"), file("c", "c")], app.tree()];
    const run = await app.sync(outputs);
    expect([run.states, run.codes]).toEqual([{ a: "edited", b: "unowned", c: "missing" }, ["AGF204", "AGF204"]]);
    expect(run.diagnostics[0].detail).toBe("@@ -1,2 +1,2 @@\n one\n-two\n+edit");
    expect(run.files[0].lastWritten.toString()).toBe("one\ntwo\n");
    expect((await app.sync(outputs, { overwrite: "edits" })).codes).toEqual(["AGF204"]);
    expect(app.tree()).toEqual(before);
    await app.sync(outputs, FORCE);
    expect(app.files()).toEqual({ a: "one\ntwo\n", b: "new\n", c: "c" });
  });

  test("that is edited and planned no more stays, even when forced, until the user deletes it", async () => {
    const app = site();
    await app.sync([file("a", "1")]);
    app.write({ a: "edit" });
    for (const options of [{}, FORCE]) expect((await app.sync([], options)).states).toEqual({ a: "orphaned" });
    app.remove("a");
    expect((await app.sync([])).states).toEqual({});
  });

  test.skipIf(IS_WINDOWS)("follows the plan's exec bit, and keeps its other mode bits", async () => {
    const app = site();
    await app.sync([file("a", "1")]);
    chmodSync(app.path("a"), 0o600);
    expect((await app.sync([file("a", "1", { executable: true })])).states).toEqual({ a: "stale" });
    expect(statSync(app.path("a")).mode & 0o777).toBe(0o700);
  });

  test("with CRLF is current, but a copied script follows its source's line ends", async () => {
    const app = site();
    await app.sync([file("a", "1\n"), file("run.sh", Buffer.from("#!/bin/sh\r\n"))]);
    app.write({ a: "1\r\n" });
    const run = await app.sync([file("a", "1\n"), file("run.sh", Buffer.from("#!/bin/sh\n"))]);
    expect([run.states, Object.values(app.files())]).toEqual([
      { a: "current", "run.sh": "current" },
      ["1\r\n", "#!/bin/sh\n"],
    ]);
  });

  test("can become a folder, a shared file, and a file again", async () => {
    const app = site();
    for (const [outputs, tree] of [
      [[file("d/x.json", "1")], { "d/x.json": "1" }],
      [[file("d/x.json/y", "2")], { "d/x.json/y": "2" }],
      [[file("d/x.json", "3")], { "d/x.json": "3" }],
      [[key("d/x.json", ["a"], 1)], { "d/x.json": '{\n  "a": 1\n}\n' }],
      [[file("d/x.json", "4")], { "d/x.json": "4" }],
    ]) {
      expect([(await app.sync(outputs)).codes, app.files()]).toEqual([[], tree]);
    }
  });
});

describe("a shared file", () => {
  test.each([
    ["in agf's group", (stop) => stop[0].hooks.push({ command: "mine" }), [["mine", "b"]], [["mine"]]],
    ["in a group after it", (stop) => stop.push({ hooks: [{ command: "mine" }] }), [["b"], ["mine"]], [["mine"]]],
  ])("keeps the user's hook %s", async (_, add, changed, last) => {
    const app = site();
    await app.sync([hook("a")]);
    change(app, "s.json", ({ hooks }) => add(hooks.Stop));
    expect([(await app.sync([hook("b")])).codes, commands(app)]).toEqual([[], changed]);
    await app.sync([]);
    expect(commands(app)).toEqual(last);
  });

  test.each([
    ["command", (group) => Object.assign(group.hooks[0], { command: "a --fast" })],
    ["matcher", (group) => Object.assign(group, { matcher: "Edit" })],
  ])("takes a changed %s for an edit, whether or not the source has moved on", async (_, edit) => {
    const app = site();
    await app.sync([hook("a", "Bash")]);
    change(app, "s.json", ({ hooks }) => edit(hooks.Stop[0]));
    expect((await app.sync([hook("a", "Bash")])).codes).toEqual(["AGF204"]);
    expect((await app.sync([hook("b", "Bash")])).codes).toEqual(["AGF204"]);
    for (const _ of [1, 2]) expect((await app.sync([])).states).toEqual({ "s.json": "orphaned" });
    await app.sync([hook("a", "Bash")], FORCE);
    expect(app.json("s.json").hooks.Stop).toEqual([{ matcher: "Bash", hooks: [{ type: "command", command: "a" }] }]);
  });

  test("does not take a hook that the user already had for an edit of a deleted one", async () => {
    const app = site({ "s.json": '{"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}' });
    await app.sync([hook("a")]);
    change(app, "s.json", ({ hooks }) => hooks.Stop[0].hooks.pop());
    expect([(await app.sync([hook("a")])).codes, commands(app)]).toEqual([[], [["mine", "a"]]]);
  });

  test("owns an edit once the source says the same", async () => {
    const app = site();
    await app.sync([hook("a"), key("s.json", ["model"], "a")]);
    app.write({ "s.json": app.read("s.json").replaceAll('"a"', '"b"') });
    expect((await app.sync([hook("b"), key("s.json", ["model"], "b")])).states).toEqual({ "s.json": "current" });
    await app.sync([]);
    expect(app.files()).toEqual({});
  });

  test("leaves what was there first to the user", async () => {
    const files = { "s.json": '{"model": "a", "allow": ["x"]}' };
    const app = site(files);
    await app.sync([key("s.json", ["model"], "a"), item("s.json", ["allow"], "x"), item("s.json", ["allow"], "y")]);
    expect((await app.sync([key("s.json", ["model"], "b")])).states).toEqual({ "s.json": "unowned" });
    expect((await app.sync([key("s.json", ["model", "inner"], "b")])).states).toEqual({ "s.json": "unowned" });
    await app.sync([]);
    expect(app.files()).toEqual(files);
  });

  test.each([
    ["s.json", undefined],
    ["s.json", ""],
    ["s.json", "{}"],
    ["s.json", "// nothing yet"],
    ["s.json", '\ufeff{\r\n\t"version": 2\r\n}\r\n'],
    ["c.toml", undefined],
    ["c.toml", ""],
    ["c.toml", "\ufeff# ours\r\n[a.old]\r\nratio = 1.0"],
  ])("%s that was %j is so again when the last entry goes", async (path, text) => {
    const files = text === undefined ? {} : { [path]: text };
    const app = site(files);
    const outputs = [
      fallback(path, ["version"], 1),
      fallback(path, ["p", "allow"], []),
      key(path, ["a", "b"], { c: 1, d: null }),
    ];
    await app.sync([...outputs, item(path, ["p", "allow"], "x")]);
    if (text?.includes("\r")) expect(app.read(path)).toMatch(/^\ufeff(?:.*\r\n)*.*$/);
    await app.sync(outputs);
    expect((await app.sync(outputs)).changes).toEqual([]);
    await app.sync([]);
    expect(app.files()).toEqual(files);
  });

  test("keeps a default that the user's own entries need", async () => {
    const app = site();
    await app.sync([fallback("s.json", ["version"], 1), item("s.json", ["hooks", "stop"], "a")]);
    change(app, "s.json", ({ hooks }) => hooks.stop.push("mine"));
    await app.sync([]);
    expect(app.json("s.json")).toEqual({ version: 1, hooks: { stop: ["mine"] } });
  });

  test.each(["s.json", "c.toml"])("%s does not depend on the order of earlier runs", async (path) => {
    const outputs = [key(path, ["model"], "m"), ...["a", "b", "c"].map((name) => key(path, ["s", name], { name }))];
    const [once, stepwise] = [site(), site()];
    await once.sync(outputs);
    for (const step of [[outputs[3]], outputs.slice(2), outputs]) await stepwise.sync(step);
    expect(stepwise.read(path)).toBe(once.read(path));
  });

  test("takes thousands of entries, and gives them back", async () => {
    const servers = (from) => Array.from({ length: 2000 }, (_, n) => `s${from + n}`);
    const outputs = (from) =>
      servers(from).flatMap((name) => [
        key("c.toml", ["s", name], { name }),
        item("s.json", ["allow"], name),
        hook(name, name),
      ]);
    const app = site({ "c.toml": "# mine\n", "s.json": '{\n  "a": 1\n}' });
    for (const step of [outputs(0), outputs(1000), []]) expect((await app.sync(step)).codes).toEqual([]);
    expect(app.files()).toEqual({ "c.toml": "# mine\n", "s.json": '{\n  "a": 1\n}' });
  });
});

describe("a block", () => {
  test.each(
    [undefined, "", "a", "a\n", "\na\n\n", "\ufeffa\r\n"].flatMap((text) => [
      [text, "start"],
      [text, "end"],
    ]),
  )("leaves %j as it was, from the %s", async (text, position) => {
    const files = text === undefined ? {} : { ig: text };
    const app = site(files);
    for (const step of [[block("ig", "x\n", position)], [block("ig", "y\n", position)], []]) await app.sync(step);
    expect(app.files()).toEqual(files);
  });

  test("may have lines added around it, but not in it", async () => {
    const app = site();
    await app.sync([block("ig", "x\n")]);
    app.write({ ig: `${app.read("ig")}mine\n` });
    expect((await app.sync([block("ig", "y\n")])).states).toEqual({ ig: "stale" });
    const text = app.read("ig");
    app.write({ ig: text.replace("y\n", "y\nz\n") });
    expect((await app.sync([block("ig", "y\n")])).codes).toEqual(["AGF204"]);
    app.write({ ig: text.replace("# agf:end\n", "") });
    expect((await app.sync([block("ig", "y\n")], FORCE)).codes).toEqual(["AGF003"]);
  });
});

describe("options", () => {
  test("chosen targets leave the others' files, entries and records alone", async () => {
    const app = site();
    const other = (output) => ({ ...output, targets: ["codex"] });
    const outputs = (n) => [
      file(`a${n}`, "a"),
      other(file(`b${n}`, "b")),
      item("s.json", ["l"], `a${n}`),
      other(item("s.json", ["l"], `b${n}`)),
    ];
    await app.sync(outputs(1));
    await app.sync(outputs(2), { targets: { selected: ["claude"], enabled: [] } });
    expect([Object.keys(app.files()), app.json("s.json").l]).toEqual([
      ["a2", "b1", "s.json"],
      ["b1", "a2"],
    ]);
    await app.sync(outputs(2));
    expect([Object.keys(app.files()), app.json("s.json").l]).toEqual([
      ["a2", "b2", "s.json"],
      ["a2", "b2"],
    ]);
  });

  test("an unmanaged path is neither written nor deleted", async () => {
    const app = site();
    await app.sync([file("d/old", "1"), file("x.md", "1")]);
    await app.sync([file("x.md", "2"), file("e/x.md", "2")], { unmanaged: ["d/", "/**.md"] });
    expect(app.files()).toEqual({ "d/old": "1", "x.md": "1", "e/x.md": "2" });
  });

  test("a personal output is recorded in the state alone", async () => {
    const app = site();
    const options = { personal: { paths: { has: (path) => path !== "team" } } };
    await app.sync([file("team", "1"), file("own", "1"), key("own.json", ["a", "b"], 1)], options);
    expect(app.read(".agnostic-ai/manifest")).not.toContain("own");
    await app.sync([file("team", "1")], options);
    expect(app.files()).toEqual({ team: "1" });
  });

  test("a claimed entry that is not planned goes", async () => {
    const app = site({ "c.toml": "a = 1\n\n[s.old]\nb = 2\n" });
    await app.sync([], { claims: [{ path: "c.toml", at: ["s", "old"] }] });
    expect(app.files()).toEqual({ "c.toml": "a = 1\n" });
  });

  test("claims and earlier changes join the same transaction", async () => {
    const settings = { model: "old", theme: "dark", hooks: { Stop: [{ matcher: "x", hooks: [{ command: "raw" }] }] } };
    const app = site({ a: "mine", link: "-> real", "real/b": "b", "s.json": JSON.stringify(settings) });
    const run = await app.sync(
      [file("a", "ours"), file("link/b", "new"), key("s.json", ["model"], "new"), hook("wrapped")],
      {
        claims: [
          { path: "a" },
          { path: "s.json", at: ["model"] },
          { path: "s.json", at: ["hooks", "Stop", 0, "hooks", 0] },
        ],
        prepare: (disk) => disk.remove(disk.openLink("link")),
      },
    );
    expect([run.codes, commands(app), app.read("a"), app.read("link/b"), app.read("real/b")]).toEqual([
      [],
      [["wrapped"]],
      "ours",
      "new",
      "b",
    ]);
    expect(app.json("s.json")).toMatchObject({ model: "new", theme: "dark" });
  });
});

test("with -t, a leftover file stays while an enabled target that was left out may still use it", async () => {
  const app = site();
  const targets = ["claude", "codex"];
  await app.sync([file("shared", "1", { targets })]);
  await app.sync([], { targets: { selected: ["claude"], enabled: targets } });
  expect(app.has("shared")).toBe(true);
  await app.sync([], { targets: { selected: ["claude"], enabled: ["claude", "cursor"] } });
  expect(app.has("shared")).toBe(false);
});

test("a path that is known to be unchanged is not compared, and keeps its records", async () => {
  const app = site();
  const outputs = (text) => [file("a", text), file("b", text), key("s.json", ["k"], text)];
  await app.sync([...outputs("1"), file("old", "1")]);
  const before = app.files();

  const skipping = await app.sync(outputs("2"), { unchanged: new Set(["a", "s.json", "old"]) });
  expect(skipping.states).toEqual({ a: "current", b: "stale", "s.json": "current" });
  expect(app.files()).toEqual({ ...before, b: "2" });

  expect((await app.sync(outputs("2"))).states).toEqual({
    a: "stale",
    b: "current",
    old: "leftover",
    "s.json": "stale",
  });
});
