/** Projects whose sources stay in the tools' own files. Each item must arrive in VS Code once, or be a reported gap. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { page } from "../clients/claims/area.ts";
import { count } from "../support/count.ts";
import { FIVE } from "../support/project.ts";
import { startChat } from "./harness/chat.ts";
import { compiled, server } from "./support.ts";

const skill = page({ name: "release", description: "SKILL_LISTED" }, "Tag it.");
const agent = (name, description) => page({ name, description }, "Work.");
const hook = { type: "command", command: "touch hook.log" };

/** Both of Claude Code's folders have a hand-written file, and get a generated one. */
const COMMON = {
  "src/a.ts": "\n",
  "api/b.txt": "\n",
  "secret.txt": "SECRET_TEXT\n",
  ".cursor/rules/typed.mdc": page({ globs: "src/**/*.ts", alwaysApply: false }, "GLOB_TEXT"),
  ".claude/rules/source.md": page({ paths: ["src/**"] }, "HAND_TEXT"),
  ".claude/agents/reviewer.md": agent("reviewer", "HAND_AGENT"),
  ".github/agents/planner.agent.md": agent("planner", "OWN_AGENT"),
  ".claude/settings.json": JSON.stringify({
    permissions: { deny: ["Read(secret.txt)"] },
    hooks: { PreToolUse: [{ matcher: "Read", hooks: [hook] }] },
  }),
  ".mcp.json": JSON.stringify({ mcpServers: { shop: server("shop", { env: { GIVEN: "${TOKEN}" } }) } }),
};
const PLACES = ".cursor/rules .claude/rules .claude/agents .github/agents .claude/settings.json .mcp.json".split(" ");

const AGENTS = {
  "AGENTS.md": "ROOT_TEXT\n",
  "api/AGENTS.md": "FOLDER_TEXT\n",
  ".agents/skills/release/SKILL.md": skill,
};
const CLAUDE = {
  "CLAUDE.md": "ROOT_TEXT\n",
  "api/CLAUDE.md": "FOLDER_TEXT\n",
  ".claude/skills/release/SKILL.md": skill,
};

const LAYOUTS = [
  { name: "AGENTS.md alone, with new links", files: AGENTS, places: ["AGENTS.md", ".agents/skills"], links: true },
  {
    name: "CLAUDE.md and the skills folder as links",
    files: {
      ...AGENTS,
      "CLAUDE.md": "-> AGENTS.md",
      "api/CLAUDE.md": "-> AGENTS.md",
      ".claude/skills": "-> ../.agents/skills",
    },
    places: ["AGENTS.md", ".agents/skills"],
    links: true,
  },
  {
    name: "AGENTS.md and the skills folder as links",
    files: {
      ...CLAUDE,
      "AGENTS.md": "-> CLAUDE.md",
      "api/AGENTS.md": "-> CLAUDE.md",
      ".agents/skills": "-> ../.claude/skills",
    },
    places: ["CLAUDE.md", ".claude/skills"],
    links: true,
  },
  { name: "AGENTS.md alone, with imports and copies", files: AGENTS, places: ["AGENTS.md", ".agents/skills"] },
  {
    name: "Claude Code's files alone",
    files: { ...CLAUDE, ".claude/commands/ship.md": "COMMAND_TEXT\n" },
    places: ["CLAUDE.md", ".claude/skills", ".claude/commands"],
    targets: ["claude", "copilot"],
  },
];

let code: Awaited<ReturnType<typeof startChat>>;
beforeAll(async () => {
  code = await startChat({ env: { TOKEN: "token-value" } });
});
afterAll(() => code.stop());

test.each(LAYOUTS)("$name", async ({ files, places, links = false, targets = FIVE }) => {
  const config = { version: 2, targets, places: [...places, ...PLACES], links };
  const app = compiled({ ...COMMON, ...files, "agnostic-ai.yaml": JSON.stringify(config) });
  const gaps = app.agf("compile", "--verbose").stderr;
  const { chat, close } = await code.open(app.root, ["shop"]);
  const { first, results } = await chat({
    attach: ["src/a.ts", "api/b.txt"],
    script: [{ read: "secret.txt" }, { mcp: "shop", tool: "ping" }],
  });

  for (const mark of ["ROOT_TEXT", "GLOB_TEXT", "HAND_TEXT", "SKILL_LISTED", "HAND_AGENT", "OWN_AGENT"])
    expect.soft(count(first, mark), mark).toBe(1);
  expect.soft(results).toEqual([expect.stringContaining("denies"), expect.stringContaining("token-value")]);
  expect.soft(app.has("hook.log")).toBe(false);
  expect.soft(gaps).toContain("VS Code does not read `.claude/settings.json`");

  const isListed = app.has("api/AGENTS.md");
  expect.soft([count(first, "FOLDER_TEXT"), count(first, "api/AGENTS.md</file>")]).toEqual(isListed ? [0, 1] : [1, 0]);
  expect.soft(gaps.includes("VS Code tells the model that a folder has an AGENTS.md")).toBe(isListed);
  if (app.has(".claude/commands/ship.md")) {
    expect.soft((await chat({ prompt: "/ship" })).first).not.toContain("COMMAND_TEXT");
    expect.soft(gaps).toContain("VS Code does not read `.claude/commands`");
  }
  await close();
});
