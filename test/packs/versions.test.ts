import { expect, test } from "vitest";
import { newerRelease, withVersion } from "../../src/packs/versions.ts";
import { consumer, repository, rule, served } from "./support.ts";

test("a range follows its releases on a server, and `outdated` says what an update would bring", async () => {
  const pack = repository({
    "rules/style.md": rule("1.0.0"),
    "rules/same.md": rule("Same."),
    "mcps/db.yaml": "command: db\n",
  });
  const release = (version) => {
    const sha = pack.commit({ "rules/style.md": rule(version) });
    pack.git("tag", "-a", `v${version}`, "-m", version);
    return sha;
  };
  pack.git("tag", "v1.0.0");
  const server = await served(pack);
  const app = consumer();
  app.ok("packs", "add", `${server.url}@^1`, "--name", "team", "--yes");
  expect(app.locked()[0]).toMatchObject({ range: "^1", ref: "v1.0.0", sha: pack.first });
  expect(app.ok("packs", "outdated", "--json").json().packs).toEqual([]);

  const [, sha] = ["1.9.0", "1.10.0", "1.11.0-rc.1", "2.0.0"].map(release);
  // As in CI: the pack is not installed.
  app.remove(".agnostic-ai/packs");
  const [before, outdated] = [app.tree(), app.agf("packs", "outdated", "--json")];
  expect([outdated.code, app.tree()]).toEqual([1, before]);
  expect(outdated.json().packs).toMatchObject([{ name: "team", update: { ref: "v1.10.0", sha }, latest: "v2.0.0" }]);

  // The server was approved before, so this needs no `--yes`.
  const { stdout } = app.ok("packs", "update");
  expect([stdout.match(/\w+\/\w+\.(?:md|yaml)/g), app.locked()[0].ref]).toEqual([["rules/style.md"], "v1.10.0"]);
  expect(stdout).toContain("team stays at ^1, and v2.0.0 is out: agf packs update 'team@^2.0.0'");
  expect(app.refused("packs", "update", "team@^3")).toEqual(["AGF056"]);
  app.ok("packs", "update", "team@v2.0.0");
  expect([app.locked()[0].range, app.agf("packs", "outdated").code]).toEqual([undefined, 0]);

  await server.stop();
  expect([app.refused("packs", "outdated"), app.refused("packs", "update")]).toEqual([["AGF056"], ["AGF056"]]);
  app.ok("compile");
});

test("a branch or a folder is outdated only if the pack's own files have changed", () => {
  const pack = repository({ "web/rules/style.md": rule("One.") });
  const app = consumer();
  app.write({ "kit/rules/kit.md": rule("One.") });
  app.ok("packs", "add", pack.url, "--path", "web");
  app.ok("packs", "add", "./kit");
  pack.commit({ "README.md": "About.\n" });
  expect(app.ok("packs", "outdated").stdout).toBe("The packs are up to date.\n");
  pack.commit({ "web/rules/style.md": rule("Two.") });
  app.write({ "kit/rules/kit.md": rule("Two.") });
  const names = (...args) =>
    app
      .agf("packs", "outdated", "--json", ...args)
      .json()
      .packs.map(({ name }) => name);
  expect([names(), names("kit")]).toEqual([["web", "kit"], ["kit"]]);
});

test("tags are compared within their family, and a moving tag hides the releases that it follows", () => {
  const { git, url, root, first } = repository({ "rules/a.md": rule("One.") });
  for (const tag of "v1 v1.2.0 v1.3 2.0.0 v3.0.0-beta.1 pdf@1.0.0 pdf@1.4.0 kit--v1.7.0 web/v1.8.0 build-20240101".split(
    " ",
  ))
    git("tag", tag);
  const pack = (more) => ({ name: "team", source: url, sha: first, ...more });
  const chosen = (more, range = "^1") => withVersion(root, pack(more), range).ref;
  expect([chosen({}), chosen({}, "*"), chosen({}, ">=1.2 <1.3"), chosen({}, "1.x")]).toEqual([
    "v1.3",
    "2.0.0",
    "v1.2.0",
    "1.x",
  ]);
  expect([chosen({ path: "skills/pdf" }), chosen({ name: "kit" }), chosen({ path: "web" })]).toEqual([
    "pdf@1.4.0",
    "kit--v1.7.0",
    "web/v1.8.0",
  ]);
  const newer = (ref) => newerRelease(root, pack({ ref }))?.latest;
  expect(["v1", "v1.2.0", "2.0.0", "pdf@1.0.0", "main", "build-20240101"].map(newer)).toEqual([
    ...["2.0.0", "2.0.0", undefined, "pdf@1.4.0", undefined, undefined],
  ]);
});
