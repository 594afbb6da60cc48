import { existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { build, compile } from "../../src/modes/index.ts";
import { probe } from "../../src/verify/probe.ts";
import { hooks, json, page } from "../adopt/support.ts";
import { inPlace, LAYOUTS } from "../places/support.ts";
import { corpusProject } from "../support/corpus.ts";
import { FIVE } from "../support/project.ts";
import { exceptions, PATH } from "./delivery.ts";
import { CLIENTS } from "./support.ts";

const OTHER_KINDS = {
  ".claude/rules/sql.md": page('paths: ["**/*.sql"]', "No stars.\n"),
  ".claude/agents/reviewer.md": page("name: reviewer\ndescription: Reviews."),
  ".claude/settings.json": json({
    permissions: { deny: ["Bash(curl *)"] },
    hooks: hooks("PreToolUse", "true", "Bash"),
  }),
  ".mcp.json": json({ mcpServers: { db: { command: "db" } } }),
};
const OTHER_PLACES = [".claude/rules", ".claude/agents", ".claude/settings.json", ".mcp.json"];

test.each(Object.keys(LAYOUTS))("each client gets each hand-written item once: %s", async (name) => {
  const [files, places] = LAYOUTS[name];
  // A file of Claude Code's own would make agf rely on its fallback, and the last layout is the one that does not.
  const more = name === "no links" ? { ".mcp.json": OTHER_KINDS[".mcp.json"] } : OTHER_KINDS;
  const app = inPlace({ ...files, ...more }, [...places, ...OTHER_PLACES], FIVE, "share-hooks: true\n");
  expect((await compile({ cwd: app.root })).written).toBe(true);
  vi.stubEnv("PATH", PATH);
  const { items } = await probe(await build({ cwd: app.root }), { targets: CLIENTS });
  const others = items.flatMap(({ kind, name, results }) =>
    CLIENTS.flatMap((id) =>
      results[id].result === "arrived" ? [] : `${id} ${kind} ${name}: ${JSON.stringify(results[id])}`,
    ),
  );
  expect([items.length, others]).toEqual([name === "no links" ? 4 : 8, []]);
});

const hasCorpus = existsSync(process.env.AGF_CORPUS ?? "");

// A monorepo with links and Cursor rules, and a project with two versions of its skills and instructions.
test.runIf(hasCorpus).each(["duckduckgo--content-scope-scripts", "themoment-team--datagsm-server"])(
  "each client gets each item of %s once",
  async (name) => {
    const app = corpusProject(name);
    expect(app.agf("adopt", "-t", FIVE.join(), "--apply").code).toBe(0);
    vi.stubEnv("PATH", PATH);
    const report = await probe(await build({ cwd: app.root }), { targets: CLIENTS });
    expect(report.clients.map(({ status }) => status)).toEqual(CLIENTS.map(() => "probed"));
    expect(report.items.length).toBeGreaterThan(20);
    // Hooks and the longest rules stay with their own tools.
    expect(exceptions(report).filter((cell) => !/^(?:hook|rule) .*: excluded$/.test(cell))).toEqual([]);
  },
);
