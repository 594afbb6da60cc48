import { expect, it } from "vitest";
import { findBlock, withBlock } from "../../src/plan/edit/block.ts";
import { duplicatesOf, loadedTexts, versionsOf } from "../../src/read/loads.ts";
import { parseDataFile } from "../../src/read/parse.ts";
import { TARGETS } from "../../targets/index.ts";
import { loads, toolFiles } from "../adopt/support.ts";
import { corpusNames, corpusProject } from "../support/corpus.ts";

/** The words of each line of a body, but for imports, whose files are compared by themselves. */
function linesOf(body) {
  const lines = body.split("\n").filter((line) => !/(?:^|\s)@\S+\.md/.test(line));
  return lines.map((line) => line.replace(/[^\p{L}\p{N}]+/gu, " ").trim()).filter(Boolean);
}

/** What a tool has, by a plainer measure than adopt's own: lines within its caps, files of skills, and what else it has by name. */
function holdings(root, tool) {
  const all = loads(root, tool.id).filter(({ item }) => !item.file.personal && !item.file.example);
  const texts = loadedTexts(toolFiles(root), tool, all);
  const cuts = new Map(
    texts.map(({ load, text, cut }) => [load.item.file.path, cut && new Set(linesOf(text.slice(0, cut.at)))]),
  );
  const facts = versionsOf(tool, all).flatMap((load) => {
    const { kind, name, fields, assets, document, file } = load.item;
    const label =
      kind === "hook"
        ? `${fields.event} ${String(fields.command).split("/").at(-1)}`
        : kind === "mcp" || kind === "settings"
          ? name
          : [];
    const lines = linesOf(document.body).filter((line) => cuts.get(file.path)?.has(line) ?? true);
    return [...lines, ...assets.map(({ path }) => `${name}/${path}`)].concat(label);
  });
  return { facts: new Set(facts), duplicates: duplicatesOf(tool, all).length };
}

/** Whether a shared file has only gained entries, or agf's block. */
function hasOnlyGained(path, before, after = "") {
  const keeps = (old, now) =>
    Array.isArray(old)
      ? old.every((item) => now?.some?.((other) => keeps(item, other)))
      : old && typeof old === "object"
        ? Object.entries(old).every(([key, value]) => keeps(value, now?.[key]))
        : old === now;
  if (/\.(?:json|toml)$/.test(path)) return keeps(...[before, after].map((text) => parseDataFile({ path, text }).data));
  const mayHaveBlock = path === "AGENTS.md" || path.endsWith("ignore");
  return mayHaveBlock && withBlock(after, findBlock(path, after), undefined) === before;
}

const WAYS = { moved: ["--move"], "in place": ["-t", "claude,codex,cursor,gemini,copilot"] };
const CASES = corpusNames().flatMap((name) => Object.keys(WAYS).map((way) => [name, way]));

it.each(CASES)("%s is adopted (%s) without loss, and undone", (name, way) => {
  const p = corpusProject(name);
  // A project that forbids gaps rightly refuses a new target that has one.
  if (way === "in place" && p.has("agnostic-ai.yaml")) {
    p.write({
      "agnostic-ai.yaml": p.read("agnostic-ai.yaml").replace("on-unsupported: error", "on-unsupported: warn"),
    });
    p.git("add", "agnostic-ai.yaml");
  }
  const tree = p.tree();
  const { targets } = p.agf("adopt", ...WAYS[way], "--json").json();
  const tools = TARGETS.filter(({ id }) => targets.includes(id));
  const before = new Map(tools.map((tool) => [tool, holdings(p.root, tool)]));

  const result = p.agf("adopt", ...WAYS[way], "--apply", "--json");
  const report = result.json();
  expect(report.diagnostics.filter(({ severity, code }) => severity === "error" || code === "AGF041")).toEqual([]);
  expect([result.code, report.applied]).toEqual([0, true]);
  expect(p.agf("compile", "--check").code).toBe(0);
  expect(p.agf("adopt").stdout).toMatch(/Nothing to adopt.\n$/);
  const hasSource = Object.keys(tree).some((path) => /^\.(?:agnostic-ai|rulesync|ruler)\//.test(path));
  if (way === "in place" && !hasSource) {
    const after = p.tree();
    const changed = Object.keys(tree).filter((path) => after[path] !== tree[path]);
    expect(changed.filter((path) => !hasOnlyGained(path, tree[path], after[path]))).toEqual([]);
  }

  for (const tool of tools) {
    const [was, now] = [before.get(tool), holdings(p.root, tool)];
    expect([...(was?.facts ?? [])].filter((fact) => !now.facts.has(fact)).slice(0, 5), `lost to ${tool.id}`).toEqual(
      [],
    );
    expect(now.duplicates, `loaded twice by ${tool.id}`).toBeLessThanOrEqual(was?.duplicates ?? 0);
  }

  expect(p.agf("undo").code).toBe(0);
  expect(p.tree()).toEqual(tree);
  expect(p.git("status", "--porcelain", "--ignored").replace(/^A {2}.*\n/gm, "")).toBe("");
});
