import { describe, expect, test } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { FIVE, project, source } from "../support/project.ts";

const skill = (text) => `---\ndescription: ${text}\n---\n${text}\n`;
const codesOf = ({ diagnostics }) => diagnostics.filter(({ gap }) => !gap).map(({ code }) => code);
const inPackage = (name, specs) =>
  Object.fromEntries(Object.entries(specs).map(([path, text]) => [`packages/${name}/.agnostic-ai/${path}`, text]));

function monorepo(more = {}, config = "") {
  const packages = ["api", "web"].map((name) =>
    inPackage(name, {
      "AGNOSTIC_AI.md": `This is ${name}.\n`,
      "rules/testing.md": `---\nglobs: ["*.test.ts", "!fixtures/**"]\n---\nTest ${name}.\n`,
      "skills/ship/SKILL.md": skill(`Ship ${name}.`),
    }),
  );
  const p = project(Object.assign(source(FIVE, { "AGNOSTIC_AI.md": "Root.\n" }, config), ...packages, more));
  p.git("init", "-q");
  return p;
}

describe("a package's own source", () => {
  const manyFolders = Object.fromEntries(Array.from({ length: 320 }, (_, index) => [`src/${index}/a`, ""]));

  test.each([
    ["a small project", {}],
    ["one that git has to list", manyFolders],
  ])("is scoped to the package, under names of its own, in %s", async (_, more) => {
    const p = monorepo({
      ...more,
      ".gitignore": "vendor/\n",
      "vendor/lib/.agnostic-ai/AGNOSTIC_AI.md": "Foreign.\n",
      "node_modules/lib/.agnostic-ai/AGNOSTIC_AI.md": "Foreign.\n",
    });
    const report = await compile({ cwd: p.path("packages/api") });
    expect([report.root, codesOf(report)]).toEqual([p.root, []]);
    expect(report.build.source.packages).toEqual(["packages/api", "packages/web"]);
    for (const name of ["api", "web"]) {
      expect(p.read(`packages/${name}/AGENTS.md`)).toMatch(new RegExp(`-->\n\nThis is ${name}.\n$`));
      const rule = p.read(`.claude/rules/packages-${name}-testing.md`);
      expect(rule).toContain(`paths:\n  - "packages/${name}/**/*.test.ts"\nexclude`);
      expect(rule).toContain(`not for \`packages/${name}/fixtures/**/*\`.\n\nTest ${name}.`);
      expect(p.read(`packages/${name}/.agents/skills/ship/SKILL.md`)).toContain(`Ship ${name}.`);
    }
    expect(p.read("AGENTS.md")).not.toContain("This is");
  });

  test("is covered by the root's check, also with the cache, and its outputs go with it", async () => {
    const p = monorepo();
    const drift = async () =>
      (await compile({ cwd: p.root, check: true, dryRun: true, cache: true })).files.filter(
        ({ state }) => state !== "current",
      );
    await compile({ cwd: p.root, cache: true });
    expect(await drift()).toEqual([]);
    p.write(inPackage("new", { "rules/a.md": "New.\n" }));
    expect((await drift()).map(({ path }) => path)).toContain("packages/new/AGENTS.md");
    p.remove("packages/web/.agnostic-ai");
    await compile({ cwd: p.root, cache: true });
    expect(Object.keys(p.tree()).filter((path) => path.includes("web"))).toEqual([]);
  });

  test("adds nothing to the root's instructions, however many packages there are", async () => {
    const specs = { "AGNOSTIC_AI.md": "Text.\n", "rules/ts.md": "---\nglobs: '*.ts'\n---\nTypes.\n" };
    const p = monorepo(Object.assign({}, ...Array.from({ length: 40 }, (_, at) => inPackage(`p${at}`, specs))));
    await compile({ cwd: p.root });
    expect(p.read("AGENTS.md")).toMatch(/-->\n\nRoot.\n$/);
    expect(p.read("packages/p7/AGENTS.md")).toContain("`packages/p7/**/*.ts`: `.agents/guides/packages-p7-ts.md`");
  });

  test("reports the kinds that only a whole project can have", async () => {
    const p = monorepo(inPackage("api", { "mcps/db.yaml": "command: db\n" }));
    expect(codesOf(await compile({ cwd: p.root }))).toEqual(["AGF080"]);
  });
});

test("two folders of the root's source can each have a rule of one name, and one folder cannot", async () => {
  const rules = { "rules/api/testing.md": "Api.\n", "rules/web/testing.md": "Web.\n", "rules/testing.md": "All.\n" };
  const p = project({ ...source(["claude"], rules), "api/a": "", "web/a": "" });
  await compile({ cwd: p.root });
  const names = Object.keys(p.tree()).filter((path) => path.startsWith(".claude/rules/"));
  expect(names).toEqual(["api-testing", "testing", "web-testing"].map((name) => `.claude/rules/${name}.md`));
  p.write({ ".agnostic-ai/rules/api/other.md": "---\nname: testing\n---\nAgain.\n" });
  expect(codesOf(await compile({ cwd: p.root }))).toContain("LINT003");
});

test("`sources` takes a list of folders, and names the one that is missing", async () => {
  const files = { "a/one/SKILL.md": skill("One."), "b/two/SKILL.md": skill("Two.") };
  const p = project({ ...source(["claude"], {}, "sources:\n  skills: [a, b, ./a]\n"), ...files });
  expect(codesOf(await compile({ cwd: p.root }))).toEqual([]);
  expect(["one", "two"].map((name) => p.has(`.claude/skills/${name}/SKILL.md`))).toEqual([true, true]);
  p.remove("b");
  const [{ code, at }] = (await compile({ cwd: p.root })).diagnostics;
  expect([code, at.file.text.slice(at.start, at.end)]).toEqual(["AGF009", "b"]);
});

test("a folder with its own config is checked from the root, and never written", async () => {
  const p = monorepo({ "packages/api/agnostic-ai.yaml": "targets: [claude]\n" });
  const check = async () => (await compile({ cwd: p.root, check: true, dryRun: true, cache: true })).diagnostics;
  await compile({ cwd: p.root, cache: true });
  expect(p.has("packages/api/AGENTS.md") || p.has("packages/api/CLAUDE.md")).toBe(false);
  expect((await check()).at(-1)).toMatchObject({
    code: "AGF081",
    detail: expect.stringContaining("packages/api/CLAUDE.md"),
  });
  await compile({ cwd: p.path("packages/api") });
  expect(codesOf({ diagnostics: await check() })).toEqual([]);
  p.write({ "packages/api/agnostic-ai.yaml": "targets: [nothing]\n" });
  expect(codesOf({ diagnostics: await check() })).toEqual(["AGF081"]);
  p.write(source(FIVE, {}, "sync: { unmanaged: [packages/api/] }\n"));
  expect(codesOf({ diagnostics: await check() })).toEqual([]);
});
