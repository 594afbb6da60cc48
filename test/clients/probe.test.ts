import { spawn } from "node:child_process";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { describe, expect, test, vi } from "vitest";
import { build } from "../../src/modes/index.ts";
import { markedBuild } from "../../src/verify/probe/marked-build.ts";
import { probe, probeMarked } from "../../src/verify/probe.ts";
import { BIN, FIVE, project, scratch, source } from "../support/project.ts";
import { page, yaml } from "./claims/area.ts";
import { exceptions, PATH, SPECS } from "./delivery.ts";
import { CLIENTS } from "./support.ts";

/** It does not block, since the test runner gives up on a worker that is silent for a minute. */
async function probed(app) {
  app.agf("compile");
  const before = app.tree();
  const agf = spawn(process.execPath, [BIN, "verify", "--probe", "--json"], {
    cwd: app.root,
    env: { ...app.env, PATH },
  });
  const [report, [code]] = await Promise.all([json(agf.stdout), once(agf, "exit")]);
  expect(app.tree()).toEqual(before);
  expect(report.diagnostics.map(({ message }) => message)).toEqual([]);
  expect(code).toBe(0);
  return report;
}

test("the demo reaches all four clients", async () => {
  const app = project();
  app.agf("init", "--demo");
  const report = await probed(app);
  expect(
    report.clients.map(({ target, status, version }) => [target, status, /^\d+\.\d+\.\d+$/.test(version)]),
  ).toEqual(FIVE.map((id) => (CLIENTS.includes(id) ? [id, "probed", true] : [id, "skipped", false])));
  expect(exceptions(report).filter((line) => !line.endsWith("excluded"))).toEqual([]);
});

test("every way of arriving is seen, and none of the user's code runs", async () => {
  const outside = project();
  const command = `touch ${outside.path("ran")}`;
  const on = (event, matcher?) => yaml({ event, matcher: matcher ?? "*", command });
  const specs = {
    "AGNOSTIC_AI.md": "For all.\n\n::target claude\nFor one.\n::end\n",
    "rules/chosen.md": page({ description: "For money", alwaysApply: false }, "Use decimals."),
    "rules/by-hand.md": page({ alwaysApply: false }, "Slow down."),
    "rules/flows.md": page({ globs: [".github/workflows/*.{yml,yaml}"], targets: ["claude", "gemini"] }, "Pin."),
    "skills/deploy/SKILL.md": page({ description: "Deploys.", "disable-model-invocation": true }, `!\`${command}\``),
    "skills/own/SKILL.md": page({ description: "For one.", target: "gemini" }, "Mine."),
    "skills/api/migrate/SKILL.md": page({ description: "Migrates." }, "Migrate."),
    "commands/git/save.md": page({ description: "Saves." }, `Status: !\`${command}\``),
    "agents/Helper.md": page(
      { description: "Helps.", hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } },
      "Help.",
    ),
    "mcps/local.yaml": yaml({ command: "sh", args: ["-c", command], "target-exclude": "copilot" }),
    "mcps/web.yaml": yaml({ url: "https://mcp.example.com" }),
    "mcps/events.yaml": yaml({ type: "sse", url: "https://mcp.example.com/sse" }),
    "hooks/start.yaml": on("SessionStart"),
    "hooks/prompt.yaml": on("UserPromptSubmit"),
    "hooks/edit.yaml": on("PostToolUse", "Edit"),
    "hooks/server.yaml": on("PreToolUse", "mcp__web__.*"),
    "hooks/child.yaml": on("SubagentStop"),
    "hooks/stop.yaml": on("Stop"),
    "hooks/end.yaml": on("SessionEnd"),
    "hooks/own.yaml": on("BeforeTool", "write_file"),
    "hooks/compact.yaml": yaml({ event: "PreCompact", command, target: "claude" }),
    "settings/team.yaml": yaml({
      model: { claude: "opus", codex: "gpt-6-sol", gemini: "pro", copilot: "gpt-5.4" },
      permissions: { deny: ["Read(.env)", "Edit(db/**)"] },
      protected: { paths: ["vendor/**"], decision: "deny" },
    }),
    "ignore/secrets.md": "secrets/\n",
  };
  const report = await probed(project({ ...source(FIVE, specs), "api/a.ts": "" }));
  expect(outside.tree()).toEqual({});
  expect(exceptions(report)).toEqual([
    "instructions ::target claude in codex: excluded",
    "instructions ::target claude in gemini: excluded",
    "instructions ::target claude in copilot: excluded",
    "rule flows in codex: excluded",
    "rule flows in copilot: excluded",
    "skill own in claude: excluded",
    "skill own in codex: excluded",
    "skill own in copilot: excluded",
    "hook child in gemini: left out as reported",
    "hook compact in claude: not probed",
    "hook compact in codex: excluded",
    "hook compact in gemini: excluded",
    "hook compact in copilot: excluded",
    "hook own in claude: excluded",
    "hook own in codex: excluded",
    "hook own in copilot: excluded",
    "mcp events in codex: left out as reported",
    "mcp local in copilot: excluded",
    "settings team model in copilot: not probed",
  ]);
});

test("text that is fenced off from a tool is not taken for a leak, in an item that the tool gets", async () => {
  const body = page({ description: "Fenced." }, "All.\n\n::target claude\nOne.\n::end");
  const specs = { "agents/helper.md": body, "commands/go.md": body, "skills/ship/SKILL.md": body };
  const report = await probed(project(source(["claude", "gemini"], specs)));
  expect(exceptions(report).sort()).toEqual(
    ["agent helper", "command go", "skill ship"].map((item) => `${item} ::target claude in gemini: excluded`),
  );
});

test("a cut, and a name that a client keeps for itself, are as reported", async () => {
  const specs = { "AGNOSTIC_AI.md": "A line of thirty-two characters\n".repeat(1025), "commands/init.md": "Start.\n" };
  expect(exceptions(await probed(project(source(FIVE, specs))))).toEqual([
    "instructions in codex: left out as reported",
    "command init in gemini: left out as reported",
    "command init in copilot: left out as reported",
  ]);
});

test("the project's own files are judged", async () => {
  vi.stubEnv("PATH", PATH);
  const app = project(source(["claude", "codex"], SPECS));
  app.agf("compile");
  app.remove(".claude/rules/always.md");
  app.write({
    "CLAUDE.md": `${app.read("CLAUDE.md")}\nA line by hand.\n`,
    "AGENTS.override.md": "Be brief.\n",
    ".claude/settings.local.json": '{ "disableAllHooks": true }',
  });
  const report = await probe(await build({ cwd: app.root }), { targets: ["claude", "codex"], timeoutMs: 120_000 });
  expect(exceptions(report)).toEqual([
    "instructions in codex: missing (!)",
    "rule always in claude: missing (!)",
    "hook guard in claude: missing (!)",
  ]);
});

describe("outputs that are broken on purpose", () => {
  /** Probes `SPECS` with each fault put into the marked outputs. A fault gives the outputs that replace one. */
  async function probeBroken(faults, specs = SPECS) {
    vi.stubEnv("PATH", PATH);
    const app = project(source(FIVE, specs));
    app.agf("compile");
    const built = await build({ cwd: app.root });
    const folder = scratch();
    const marked = markedBuild(built, folder, "");
    let { outputs } = marked;
    for (const [path, fault] of Object.entries(faults)) {
      expect(outputs.map((output) => output.path)).toContain(path);
      outputs = outputs.flatMap((output) => (output.path === path ? fault(output) : output));
    }
    return probeMarked(built, { ...marked, outputs }, folder, { targets: CLIENTS, timeoutMs: 120_000 });
  }
  const rewrite = (from, to) => (output) => ({ ...output, content: output.content.replace(from, to) });
  const without = (key) => (output) => (output.at.includes(key) ? [] : output);
  const rewriteValues = (from, to) => (output) => ({
    ...output,
    value: JSON.parse(JSON.stringify(output.value).replace(from, to)),
  });

  test("faults that look plausible in the files are each caught", async () => {
    const report = await probeBroken({
      // Copilot merges the root files only if they are identical.
      "GEMINI.md": rewrite(/^/, "<!-- Generated -->\n"),
      ".claude/rules/typed.md": rewrite("paths:", "globs:"),
      ".claude/agents/reviewer.md": rewrite(/^/, "<!-- Generated -->\n"),
      ".codex/agents/reviewer.toml": rewrite(/^name/m, 'color = "red"\nname'),
      ".agents/skills/release/SKILL.md": (output) => [output, { ...output, path: ".codex/skills/release/SKILL.md" }],
      ".codex/config.toml": (output) =>
        output.at[0] === "mcp_servers" ? { ...output, value: { ...output.value, env_vars: [] } } : output,
      ".gemini/settings.json": (output) => [without("policyPaths")(output)].flat().flatMap(without("hooks")),
      ".claude/settings.json": rewriteValues(/COPILOT_PROJECT_DIR/g, "NEVER_SET"),
    });
    expect(exceptions(report)).toEqual([
      "instructions in copilot: arrived twice (!)",
      "rule always in copilot: arrived twice (!)",
      "rule typed in claude: arrived too early (!)",
      "skill release in codex: arrived twice (!)",
      "agent reviewer in claude: missing (!)",
      "agent reviewer in codex: missing (!)",
      "hook guard in gemini: missing (!)",
      "hook guard in copilot: arrived twice (!)",
      "mcp shop in codex: missing (!)",
      "settings team deny Bash in gemini: missing (!)",
    ]);
  });

  test("a leak, a command that does not load, and settings that stop the client are caught", async () => {
    const report = await probeBroken(
      {
        ".claude/rules/mine.md": rewrite(/excludeAgent.*\n/, ""),
        // The mark of the text for Claude Code follows that of the text for all.
        ".gemini/agents/helper.md": rewrite(/AGFMARK(\d+)Z/, (mark, number) => `${mark} AGFMARK${Number(number) + 1}Z`),
        ".gemini/commands/go.toml": rewrite(/^/, "\uFEFF"),
        ".codex/config.toml": (output) => ({ ...output, at: ["approval_policy"], value: "untrusted" }),
      },
      {
        "rules/mine.md": page({ globs: ["*.ts"], target: "claude" }, "Mine."),
        "agents/helper.md": page({ description: "Helps." }, "All.\n\n::target claude\nOne.\n::end"),
        "commands/go.md": page({ description: "Goes.", target: "gemini" }, "Go."),
        "settings/team.yaml": yaml({ target: "codex", model: "gpt-5.5" }),
      },
    );
    expect(exceptions(report).filter((line) => line.endsWith("(!)"))).toEqual([
      "rule mine in copilot: leaked (!)",
      "agent helper ::target claude in gemini: leaked (!)",
      "command go in gemini: missing (!)",
    ]);
    expect(report.clients.filter(({ status }) => status === "failed").map(({ target }) => target)).toEqual(["codex"]);
  });
});
