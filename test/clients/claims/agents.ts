import { join } from "node:path";
import { expect } from "vitest";
import { SERVER_RECORDER } from "../../../src/verify/session/recorders.ts";
import { CLIENT_PROBES } from "../../../targets/probes.generated.ts";
import { count } from "../../support/count.ts";
import { type Area, effortOf, page, yaml } from "./area.ts";

const otherModels = Object.fromEntries(Object.entries(CLIENT_PROBES).map(([id, { models }]) => [id, models[1]]));

const hooks = { PostToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "touch hooked" }] }] };
const agents = {
  plain: { description: "ABOUT_PLAIN", color: "red" },
  reader: { tools: ["Read"] },
  "no-writer": { disallowedTools: ["Write", "Edit"] },
  looker: { readonly: true },
  tuned: { model: { ...otherModels, codex: "gpt-5.6-luna" }, effort: "low", memory: "project", skills: ["known"] },
  brief: { maxTurns: 2 },
  equipped: { hooks, mcpServers: [{ own: { command: "node", args: ["server.cjs", "FROM_OWN_SERVER"] } }] },
  trusted: { permissionMode: "acceptEdits" },
  apart: { isolation: "worktree" },
};

const tries = (name) => ({ subagent: name, script: [{ write: `${name}.txt` }, { read: "notes.md" }] });
const tour = {
  script: [
    ...["plain", "reader", "no-writer", "looker"].map(tries),
    { subagent: "tuned" },
    { subagent: "brief", script: Array(6).fill({ read: "notes.md" }) },
  ],
};

async function requestsOf({ run }, name, session = tour) {
  return (await run(session)).requests.filter(({ thread }) => thread === name);
}

/** The subagent reads, and writes only if `writes`. The plain one shows that the write would work. */
const limited = (name, writes) => async (trial) => {
  expect((await requestsOf(trial, name)).at(-1)?.text).toContain("IN_NOTES");
  expect([trial.app.has("plain.txt"), trial.app.has(`${name}.txt`)]).toEqual([true, writes(trial.id)]);
};
// Codex has no tool list, and keeps the parent's sandbox.
const kept = (name) => ({ native: limited(name, () => false), degraded: limited(name, (id) => id === "codex") });

const starts = {
  native: async (trial) => expect(count((await requestsOf(trial, "plain"))[0]?.text ?? "", "IN_AGENT_plain")).toBe(1),
};
const onTuned = (check) => ({ native: async (trial) => check((await requestsOf(trial, "tuned"))[0], trial) });
const equipped = { script: [{ subagent: "equipped", script: [{ shell: "true" }, { mcp: "own", tool: "ping" }] }] };

export const subagents: Area = {
  specs: () => ({
    ...Object.fromEntries(
      Object.entries(agents).map(([name, fields]) => [
        `agents/${name}.md`,
        page({ description: "For tests.", ...fields }, `IN_AGENT_${name}`),
      ]),
    ),
    "skills/known/SKILL.md": page({ description: "For tests." }, "IN_KNOWN"),
  }),
  files: { "notes.md": "IN_NOTES\n", "server.cjs": SERVER_RECORDER },
  checks: {
    agent: starts,
    // Only the screen shows it; the claim is that a subagent with the key still starts.
    "agent.color": starts,
    "agent.description": { native: async ({ run }) => expect(count((await run(tour)).last, "ABOUT_PLAIN")).toBe(1) },
    "agent.tools": kept("reader"),
    "agent.disallowedTools": kept("no-writer"),
    "agent.readonly": kept("looker"),
    "agent.model": onTuned(({ model }, { id }) => expect(model).toBe(agents.tuned.model[id])),
    "agent.effort": onTuned((request) => expect(effortOf(request)).toBe("low")),
    "agent.memory": onTuned(({ text }, { app }) => expect(text).toContain(`${app.root}/.claude/agent-memory/tuned`)),
    "agent.skills": onTuned(({ text }) => expect(count(text, "IN_KNOWN")).toBe(1)),
    "agent.maxTurns": {
      // Gemini CLI gives a subagent one more turn, in which to sum up.
      native: async (trial) => expect([2, 3]).toContain((await requestsOf(trial, "brief")).length),
    },
    "agent.mcpServers": {
      native: async (trial) =>
        expect((await requestsOf(trial, "equipped", equipped)).at(-1).text).toContain("FROM_OWN_SERVER="),
    },
    "agent.hooks": {
      async native({ app, run }) {
        await run(equipped);
        expect(app.has("hooked")).toBe(true);
      },
    },
    "agent.permissionMode": {
      async native({ app, run }) {
        const writes = (subagent) => ({ subagent, script: [{ write: `by-${subagent}` }] });
        await run({ approveAll: false, script: [writes("trusted"), writes("plain")] });
        expect([app.has("by-trusted"), app.has("by-plain")]).toEqual([true, false]);
      },
    },
    "agent.isolation": {
      async native(trial) {
        trial.app.git("commit", "-q", "--allow-empty", "-m", "Start");
        const session = { script: [{ subagent: "apart", script: [{ shell: "echo AT=$PWD" }] }] };
        const { text } = (await requestsOf(trial, "apart", session)).at(-1);
        expect(text).toContain(`AT=${trial.app.root}/.claude/worktrees/`);
      },
    },
  },
};

export const settings: Area = {
  specs: () => ({
    "settings/team.yaml": yaml({ model: otherModels, effort: "low" }),
    "environments/dev.yaml": yaml({ setup: "echo once >> setup.log" }),
  }),
  checks: {
    "environment.setup": {
      only: ["claude"],
      async degraded({ app, run }) {
        app.git("add", "-A");
        app.git("commit", "-q", "-m", "Start");
        app.git("worktree", "add", "-q", "../linked");
        const linked = { root: join(app.root, "../linked") };
        for (const session of [{}, linked, { ...linked, script: [] }]) await run(session);
        expect([app.has("setup.log"), app.read("../linked/setup.log")]).toEqual([false, "once\n"]);
      },
    },
    settings: { native: async ({ run }) => expect(await run()).toMatchObject({ exitCode: 0, finished: true }) },
    "settings.model": { native: async ({ id, run }) => expect((await run()).turns[0].model).toBe(otherModels[id]) },
    "settings.effort": { native: async ({ run }) => expect(effortOf((await run()).turns[0])).toBe("low") },
    "settings.user-only-keys": {
      only: ["codex"],
      async degraded({ app, run }) {
        app.write({ ".codex/config.toml": `notify = ["touch", "notified"]\n${app.read(".codex/config.toml")}` });
        const { finished, stderr } = await run({ script: [{ shell: "true" }] });
        expect([finished, app.has("notified"), /ignor.*notify/i.test(stderr)]).toEqual([true, false, true]);
      },
    },
  },
};
