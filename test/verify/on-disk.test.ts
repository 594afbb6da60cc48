/** What the probe takes from the project's real files, with no client. */
import { expect, test } from "vitest";
import { build, compile } from "../../src/modes/index.ts";
import { markedBuild } from "../../src/verify/probe/marked-build.ts";
import { openProjectFiles, withProjectFiles } from "../../src/verify/probe/project-files.ts";
import { targetsNamed } from "../../targets/index.ts";
import { CLIENT_PROBES } from "../../targets/probes.generated.ts";
import { project, scratch, source } from "../support/project.ts";

const SPECS = {
  "AGNOSTIC_AI.md": "# Shop\n\nKeep @types/node pinned!\n",
  "rules/database.md": "Never drop a table.\n",
  "skills/release/SKILL.md": "---\ndescription: Releases.\n---\nTag it.\n",
  "agents/reviewer.md": "---\ndescription: Reviews.\n---\nYou review.\n",
  "mcps/shop.yaml": "command: shop-server\n",
  "hooks/guard.yaml": "event: PreToolUse\nmatcher: Bash\ncommand: ./guard.sh\n",
  "settings/team.yaml": 'model: { claude: opus }\npermissions: { deny: ["Bash(curl:*)"] }\n',
};

/** `changes` has a file's new text, a function of its old text, or null to delete it. */
async function seenBy(id, changes, config = "", before = {}) {
  const app = project({ ...source([id], SPECS, config), ...before });
  await compile({ cwd: app.root });
  for (const [path, change] of Object.entries(changes)) {
    if (change === null) app.remove(path);
    else app.write({ [path]: typeof change === "function" ? change(app.read(path)) : change });
  }
  const built = await build({ cwd: app.root, personal: false });
  const marked = markedBuild(built, scratch(), "");
  const { outputs, mismatchOf } = withProjectFiles(
    built,
    marked,
    openProjectFiles(built),
    targetsNamed([id])[0],
    CLIENT_PROBES[id],
  );
  const mismatches = marked.tracedItems.flatMap((traced) => {
    const mismatch = mismatchOf(traced, 0);
    return mismatch ? `${traced.part ?? traced.item.name}${mismatch.isCertain ? "" : "?"} ${mismatch.path}` : [];
  });
  const namesIn = (path) => {
    const text = String(outputs.find((output) => output.path === path)?.content);
    return marked.tracedItems.filter(({ mark }) => text.includes(mark)).map(({ item }) => item.name);
  };
  return { mismatches, outputs, namesIn };
}

const swap = (from, to) => (text) => text.replace(from, to);
const SKILL = ".claude/skills/release/SKILL.md";
const SETTINGS = ".claude/settings.json";

test.each(Object.keys(CLIENT_PROBES))("a compiled project has no fault for %s", async (id) => {
  expect((await seenBy(id, {})).mismatches).toEqual([]);
});

test.each([
  ["claude", { ".claude/rules/database.md": null }, ["database .claude/rules/database.md"]],
  ["codex", { "AGENTS.md": swap("a table.", "a table unless asked.") }, ["database AGENTS.md"]],
  ["codex", { ".agnostic-ai/rules/database.md": (text) => `${text}Nor a view.\n` }, ["database AGENTS.md"]],
  ["codex", { "AGENTS.md": (text) => `${text}\nBy hand.\n`.replaceAll("\n", "\r\n") }, []],
  ["claude", { [SKILL]: null }, [`release ${SKILL}`]],
  ["claude", { [SKILL]: swap("Tag it.", "Push it.") }, [`release ${SKILL}`]],
  ["claude", { [SKILL]: (text) => `${text}Then push.\n` }, []],
  ["claude", { [SKILL]: swap("---\n", "---\ndisable-model-invocation: true\n") }, [`release? ${SKILL}`]],
  ["claude", { ".mcp.json": swap("shop-server", "other") }, ["shop .mcp.json"]],
  ["claude", { ".mcp.json": (text) => `// ours\n${text}` }, ["shop .mcp.json"]],
  ["claude", { ".mcp.json": "{" }, ["shop .mcp.json"]],
  ["claude", { [SETTINGS]: swap("guard.sh", "other.sh") }, [`guard ${SETTINGS}`]],
  ["claude", { [SETTINGS]: swap("curl", "wget") }, [`deny Bash ${SETTINGS}`]],
  ["claude", { [SETTINGS]: swap("opus", "haiku") }, [`model ${SETTINGS}`]],
  ["claude", { [SETTINGS]: swap("{", '{ "theme": "dark",') }, []],
])("%s with %o", async (id, changes, mismatches) => {
  expect((await seenBy(id, changes)).mismatches).toEqual(mismatches);
});

test("an unmanaged file gets the marks of only what it holds", async () => {
  const config = "sync: { unmanaged: [AGENTS.md] }\n";
  const without = await seenBy("codex", {}, config, { "AGENTS.md": "Use pnpm.\n" });
  expect([without.namesIn("AGENTS.md"), without.mismatches.at(-1)]).toEqual([[], "database AGENTS.md"]);
  const pasted = await seenBy("codex", {}, config, { "AGENTS.md": "Use pnpm.\n\n- Never drop a table.\n" });
  expect(pasted.namesIn("AGENTS.md")).toEqual(["database"]);
});

test("a hand-written file that hides a generated one is given to the client", async () => {
  const { namesIn, mismatches } = await seenBy("codex", { "AGENTS.override.md": "Never drop a table.\n" });
  expect([namesIn("AGENTS.override.md"), mismatches[0]]).toEqual([
    ["database"],
    expect.stringMatching(/override\.md$/),
  ]);
});

test("a hand-written skill that takes a generated one's name is a fault", async () => {
  const path = ".github/skills/release/SKILL.md";
  const { mismatches } = await seenBy("copilot", { [path]: "---\nname: release\ndescription: Mine.\n---\nMine.\n" });
  expect(mismatches).toEqual([`release ${path}`]);
});

test("settings that turn items off are given to the client, and nothing that runs", async () => {
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "MINE" }] }] };
  const { outputs } = await seenBy("claude", {
    ".claude/settings.local.json": JSON.stringify({ disableAllHooks: true, apiKeyHelper: "MINE", hooks }),
    ".claude/commands/go.md": "!`MINE`\n",
    ".claude/plugins/a.md": "MINE\n",
    "CLAUDE.md": "@.claude/commands/go.md\n@.claude/plugins/a.md\n@run.sh\n\n!`ls`\n",
    "run.sh": "MINE\n",
    [SKILL]: (text) => `${text}!\`MINE\`\n`,
    ".mcp.json": swap("shop-server", "MINE"),
  });
  expect(outputs).toContainEqual(expect.objectContaining({ at: ["disableAllHooks"], value: true }));
  // The adapter's own code has a `!` before a backtick.
  expect(JSON.stringify(outputs.filter(({ path }) => !path.endsWith("/hook.cjs")))).not.toMatch(/MINE|!`/);
});
