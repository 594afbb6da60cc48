import { expect } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { FIVE, project } from "../support/project.ts";

export const skill = (name, more = "") =>
  `---\nname: ${name}\ndescription: Use for ${name}\n${more}---\n\nDo ${name}.\n`;

export const config = (places, targets = FIVE, more = "") =>
  `version: 2\ntargets: [${targets}]\nplaces: ${JSON.stringify(places)}\n${more}`;

export function inPlace(files, places, targets = FIVE, more = "") {
  return project({ ...files, "agnostic-ai.yaml": config(places, targets, more) });
}

export const said = ({ diagnostics }) =>
  diagnostics.flatMap(({ code, at, severity, gap }) =>
    severity === "info" ? [] : `${code} ${gap ? `${gap.target} ${gap.feature}` : at.file.path}`,
  );

export const run = (p, options = {}) => compile({ cwd: p.root, ...options });

/** The paths that `compile --check` finds out of date. */
export async function drift(p) {
  const { files } = await run(p, { dryRun: true, check: true });
  return files.filter(({ state }) => state !== "current").map(({ path }) => path);
}

/** Compiles, and checks that a second run has nothing to do. Returns the warnings. */
export async function compiled(p) {
  const report = await run(p);
  expect(report.diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message)).toEqual([]);
  expect(await drift(p)).toEqual([]);
  return said(report);
}

/** The files that are not in `before`, without agf's own records. */
export const added = (p, before) =>
  Object.keys(p.tree()).filter((path) => !(path in before) && !/^\.?agnostic-ai|\.gitattributes$|^\.vscode/.test(path));

const TEXTS = { "AGENTS.md": "Root text.\n", "api/AGENTS.md": "Api text.\n", "api/a.ts": "" };
const SHARED = { ".agents/skills/tag/SKILL.md": skill("tag") };

/** The four ways in which repositories keep one copy of their instructions and skills, each with its places. */
export const LAYOUTS = {
  "AGENTS.md alone": [
    { ...TEXTS, ...SHARED, ".claude/skills/tag": "-> ../../.agents/skills/tag" },
    ["AGENTS.md", ".agents/skills"],
  ],
  "CLAUDE.md links": [
    {
      ...TEXTS,
      ...SHARED,
      "CLAUDE.md": "-> AGENTS.md",
      "api/CLAUDE.md": "-> AGENTS.md",
      ".claude/skills": "-> ../.agents/skills",
    },
    ["AGENTS.md", ".agents/skills"],
  ],
  "AGENTS.md links": [
    {
      "CLAUDE.md": "Root text.\n",
      "api/CLAUDE.md": "Api text.\n",
      "api/a.ts": "",
      "AGENTS.md": "-> CLAUDE.md",
      "api/AGENTS.md": "-> CLAUDE.md",
      ".claude/skills/tag/SKILL.md": skill("tag"),
      ".agents/skills": "-> ../.claude/skills",
    },
    ["CLAUDE.md", ".claude/skills"],
  ],
  "no links": [{ ...TEXTS, ...SHARED }, ["AGENTS.md", ".agents/skills"]],
};
