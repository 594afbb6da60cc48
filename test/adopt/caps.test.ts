import { expect, it } from "vitest";
import { project, source } from "../support/project.ts";
import { adopt, page, plan, specsOf } from "./support.ts";

/** So many bytes, in lines of 50 that no other text has. */
const text = (name, bytes) =>
  Array.from({ length: bytes / 50 }, (_, at) => `${`${name} ${at} `.padEnd(49, "x")}\n`).join("");

const cutsIn = ({ diagnostics }) => diagnostics.filter(({ code }) => code === "AGF206" || code === "AGF041");
const headerOf = (spec) => /^---\n([\s\S]*?)\n---/.exec(spec)?.[1];
const always = (body) => page("trigger: always_on", body);

/** The files that a tool has at the start, by `agf context`, which says if it cuts one. */
function startOf(p, id) {
  const [{ parts }] = p.agf("context", "-t", id, "--json").json().contexts;
  return parts.filter(({ bytes }) => bytes > 0).map(({ path, why }) => (/cut/.test(why) ? `${path} (cut)` : path));
}

const RULES = {
  "AGENTS.md": text("root", 10_000),
  ".agents/rules/big.md": always(text("big", 20_000)),
  ".agents/rules/small.md": always(text("small", 1000)),
};

it("keeps a rule in its tool's own folder if the shared file would be cut with it", async () => {
  const p = project(RULES);
  const adoption = await adopt(p, { target: "codex,antigravity" });
  const { "rules/big.md": big, "rules/small.md": small } = specsOf(p);
  expect([headerOf(big), headerOf(small)]).toEqual(["targets-exclude:\n  - codex", undefined]);
  expect([startOf(p, "antigravity"), startOf(p, "codex")]).toEqual([
    ["AGENTS.md", ".agents/rules/big.md"],
    ["AGENTS.md"],
  ]);
  expect([adoption.left, cutsIn(adoption), adoption.notes]).toEqual([
    [],
    [],
    ["Because of a size limit in Antigravity, Codex will not gain 1 rule (see `targets-exclude`): big."],
  ]);
  const { target, kept, gained } = adoption.tools[0];
  expect([target, kept, gained]).toEqual(["codex", { instructions: 1 }, { rule: 1 }]);
});

it.each([
  ["cursor", ["AGENTS.md", ".cursor/rules/big.mdc", ".cursor/rules/small.mdc"], []],
  ["gemini", ["GEMINI.md", ".gemini/instructions.md"], ["GEMINI.md"]],
])("still gives such a rule to %s, which has a file of its own for it", async (id, files, alsoRead) => {
  const p = project(RULES);
  const adoption = await adopt(p, { target: [id, "antigravity"] });
  expect([adoption.left, cutsIn(adoption), headerOf(specsOf(p)["rules/big.md"])]).toEqual([[], [], undefined]);
  expect([startOf(p, "antigravity"), startOf(p, id)]).toEqual([
    ["AGENTS.md", ...alsoRead, ".agents/rules/big.md", ".agents/rules/small.md"],
    files,
  ]);
});

it.each([
  ["a native rule", { ".claude/rules/big.md": text("big", 20_000) }],
  [
    "another compiler's rule",
    {
      "rulesync.jsonc": '{ "targets": ["claudecode"] }',
      ".rulesync/rules/big.md": page("root: false", text("big", 20_000)),
    },
  ],
])("does not let %s push a folder's file past the cap on a chain", async (_, files) => {
  const p = project({ "AGENTS.md": text("root", 10_000), "api/AGENTS.md": text("api", 10_000), ...files });
  const adoption = await adopt(p, { target: "claude,codex" });
  expect([adoption.left, cutsIn(adoption)]).toEqual([[], []]);
  expect(headerOf(specsOf(p)["rules/big.md"])).toBe("targets-exclude:\n  - codex");
});

it("does not let a new rule push out one that the source has", async () => {
  const p = project(source(["claude", "codex"], { "rules/old.md": text("old", 20_000) }));
  p.agf("compile");
  const before = p.tree()["AGENTS.md"];
  p.write({ ".claude/rules/new.md": text("new", 20_000) });
  expect(cutsIn(await adopt(p))).toEqual([]);
  expect(p.tree()["AGENTS.md"]).toBe(before);
});

it("withholds nothing where only a gain is cut, and warns", async () => {
  const p = project({ "AGENTS.md": text("root", 1000), ".claude/rules/big.md": text("big", 40_000) });
  const adoption = await adopt(p, { target: "claude,codex" });
  expect([headerOf(specsOf(p)["rules/big.md"]), cutsIn(adoption).map(({ code }) => code)]).toEqual([
    undefined,
    ["AGF206"],
  ]);
});

it.each([32_750, 40_000])("raises a cap where the marker would cost a file of %i bytes a line", async (bytes) => {
  const p = project({ "AGENTS.md": text("root", bytes) });
  const adoption = await adopt(p, { target: "codex" });
  expect([adoption.left, cutsIn(adoption), startOf(p, "codex")]).toEqual([[], [], ["AGENTS.md"]]);
  expect(specsOf(p)["settings/limits-codex.yaml"]).toBe("target: codex\nx-codex:\n  project_doc_max_bytes: 65536\n");
});

it.each([
  ["codex", "Codex", { ".codex/config.toml": "project_doc_max_bytes = 24000\n" }],
  ["antigravity", "Antigravity", {}],
])("leaves a file that just fits, if the cap of %s is not agf's to raise", async (target, name, config) => {
  const files = { "AGENTS.md": text("root", 23_950), ...config };
  const p = project({ ...files, ".agents/skills/a/SKILL.md": page("name: a\ndescription: A.") });
  const { left } = await adopt(p, { target });
  const line = text("root", 23_950).slice(-100, -51);
  expect(left.map(({ path, reason }) => [path, reason])).toEqual([
    ["AGENTS.md", `${name} would lose 2 lines, from "${line}" on, which is over its limit of 24,000 bytes`],
  ]);
  expect(p.tree()["AGENTS.md"]).toBe(files["AGENTS.md"]);
});

it("leaves a file that its tool cuts already, if the marker would move the cut", async () => {
  const p = project({ "AGENTS.md": text("root", 30_000) });
  const { left, changes } = await plan(p, { target: "antigravity" });
  expect([left.map(({ path }) => path), changes]).toEqual([["AGENTS.md"], []]);
  expect(left[0]?.reason).toContain("over its limit of 24,000 bytes");
});

it.each([
  [20_000, []],
  [30_000, ["AGF206"]],
])("warns if two rules of %i bytes pass a cap on all rules together", async (bytes, codes) => {
  const p = project({ ".claude/rules/a.md": text("a", bytes), ".claude/rules/b.md": text("b", bytes) });
  expect(cutsIn(await adopt(p, { target: "augment" })).map(({ code }) => code)).toEqual(codes);
});

it("withholds no rule that an ejected index already gives the tool", () => {
  const rules = Array.from({ length: 400 }, (_, n) => [
    `rules/r${n}.md`,
    `---\nglobs: "${"long/".repeat(10)}${n}/*.ts"\n---\nRule ${n} says so.\n`,
  ]);
  const p = project(source(["claude", "codex"], Object.fromEntries(rules)));
  for (const command of ["compile", "eject"]) p.agf(command);
  for (const path of [".agnostic-ai", "agnostic-ai.yaml"]) p.remove(path);
  expect(p.agf("adopt", "--move", "--apply", "-t", "claude,codex").code).toBe(0);
  expect([p.read("AGENTS.md").match(/^- Work on/gm).length, p.read(".codex/config.toml")]).toEqual([
    400,
    "project_doc_max_bytes = 65536\n",
  ]);
});
