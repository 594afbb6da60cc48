/** Skills and commands, which share most of their fields. */
import { expect } from "vitest";
import { count } from "../../support/count.ts";
import { type Area, type Checks, effortOf, page } from "./area.ts";

const SYNTAX =
  "IN_SYNTAX all=[$ARGUMENTS] second=[$1] named=[$color] shell=[ !`echo RAN_BLOCK | tr A-Z a-z` ] @notes.md";
const touch = (file) => ({
  PostToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: `touch ${file}` }] }],
});

/** Each prompt's fields and body. */
const prompts = {
  plain: [{ description: "ABOUT_PLAIN", when_to_use: "WHEN_PLAIN" }, "IN_PLAIN"],
  syntax: [{ "argument-hint": "[size] [color]", arguments: ["size", "color"], shell: "bash" }, SYNTAX],
  attached: [{}, "IN_ATTACHED Read @notes.md, and @absent.md."],
  hidden: [{ description: "ABOUT_HIDDEN", "disable-model-invocation": true }, "IN_HIDDEN"],
  quiet: [{ "user-invocable": false }, "IN_QUIET"],
  tuned: [
    {
      model: { default: "claude-opus-4-6", opencode: "agf/other", kilo: "agf/other" },
      effort: "low",
      "allowed-tools": ["Bash(touch approved)"],
      "disallowed-tools": ["Write"],
      hooks: touch("hooked"),
    },
    "IN_TUNED",
  ],
  forked: [{ context: "fork", agent: "worker" }, "IN_FORKED"],
};

function specsAt(pathOf) {
  const pages = Object.entries(prompts).map(([name, [fields, body]]) => [
    pathOf(name),
    page({ description: "For tests.", ...fields }, body),
  ]);
  return { ...Object.fromEntries(pages), "agents/worker.md": page({ description: "Works." }, "IN_WORKER") };
}

const typed = (name, more = {}) => ({ commands: [{ name, args: "big red" }], ...more });
const tuned = typed("tuned", { approveAll: false, script: [{ shell: "touch approved" }, { shell: "touch refused" }] });

/** What the prompt says once it is filled in, and what it says if it is not. */
function filledIn(native, asText, name = "syntax"): Checks {
  const has = (text) => async (trial) => expect((await trial.run(typed(name))).first).toContain(text);
  return { native: has(native), degraded: has(asText) };
}

async function runsInWorker({ run }) {
  const { requests } = await run(typed("forked"));
  expect(requests.find(({ text }) => text.includes("IN_FORKED"))?.text).toContain("IN_WORKER");
}

async function onlyByHand({ run }) {
  expect((await run()).first.match(/ABOUT_HIDDEN|IN_HIDDEN/)).toBeNull();
  expect(count((await run(typed("hidden"))).first, "IN_HIDDEN")).toBe(1);
}

const stillStarts = {
  native: async ({ run }) => expect(count((await run(typed("syntax"))).first, "IN_SYNTAX")).toBe(1),
};

const shared: Record<string, Checks> = {
  "argument-text": filledIn("all=[big red]", "all=[$ARGUMENTS]"),
  "positional-arguments": filledIn("second=[red]", "second=[$1]"),
  arguments: filledIn("named=[red]", "named=[$color]"),
  "shell-blocks": filledIn("ran_block", "RAN_BLOCK"),
  shell: { native: filledIn("ran_block", "").native },
  "file-mentions": filledIn("IN_NOTES", "@notes.md", "attached"),
  // A menu shows it. Written as `[a] [b]` without quotes, it makes Copilot drop the prompt.
  "argument-hint": stillStarts,
  when_to_use: { native: async ({ run }) => expect(count((await run()).first, "WHEN_PLAIN")).toBe(1) },
  "disable-model-invocation": { native: onlyByHand, degraded: onlyByHand },
  "user-invocable": {
    async native({ run }) {
      const { requests } = await run(typed("quiet", { timeoutMs: 15_000 }));
      expect(requests.filter(({ text }) => text.includes("IN_QUIET"))).toEqual([]);
    },
  },
  model: {
    async native({ id, run }) {
      const { model } = (await run(tuned)).turns[0];
      expect(model).toBe(["opencode", "kilo"].includes(id) ? "agf/other" : "claude-opus-4-6");
    },
  },
  effort: { native: async ({ run }) => expect(effortOf((await run(tuned)).turns[0])).toBe("low") },
  "allowed-tools": {
    async native({ app, run }) {
      await run(tuned);
      expect([app.has("approved"), app.has("refused")]).toEqual([true, false]);
    },
  },
  "disallowed-tools": {
    async native({ app, run }) {
      await run(typed("tuned", { script: [{ write: "kept-out" }] }));
      await run(typed("plain", { script: [{ write: "let-in" }] }));
      expect([app.has("kept-out"), app.has("let-in")]).toEqual([false, true]);
    },
  },
  hooks: {
    async native({ app, run }) {
      await run(tuned);
      expect(app.has("hooked")).toBe(true);
    },
  },
  context: { native: runsInWorker },
  agent: { native: runsInWorker },
};

const sharedFor = (kind) =>
  Object.fromEntries(Object.entries(shared).map(([key, checks]) => [`${kind}.${key}`, checks]));
const files = { "notes.md": "IN_NOTES\n", "src/a.ts": "a\n", "api/b.txt": "b\n" };
const startsOnce = async ({ run }) => expect(count((await run(typed("plain"))).first, "IN_PLAIN")).toBe(1);

const tour = { script: [{ skill: "plain" }, { skill: "labelled" }, { read: "src/a.ts" }, { read: "api/b.txt" }] };
// No client acts on these; the claim is that a skill with the key still loads.
const stillLoads = { native: async ({ run }) => expect(count((await run(tour)).last, "IN_LABELLED")).toBe(1) };
const listedLate = (mark) => async (trial) => {
  const { first, last } = await trial.run(tour);
  expect([count(first, mark), count(last, mark)]).toEqual([0, 1]);
};

export const skills: Area = {
  specs: () => ({
    ...specsAt((name) => `skills/${name}/SKILL.md`),
    "skills/labelled/SKILL.md": page(
      { description: "For tests.", license: "MIT", compatibility: "Node 20", metadata: { team: "core" } },
      "IN_LABELLED at ${CLAUDE_SKILL_DIR}/run.sh",
    ),
    "skills/typed/SKILL.md": page({ description: "ABOUT_TYPED", paths: ["src/**/*.ts"] }, "IN_TYPED"),
    "skills/api/served/SKILL.md": page({ description: "ABOUT_SERVED" }, "IN_SERVED"),
  }),
  files,
  checks: {
    ...sharedFor("skill"),
    // Gemini CLI has no way to type a skill's name, so the model starts the skill.
    "skill.argument-text": { native: shared["argument-text"].native },
    "skill.positional-arguments": { native: shared["positional-arguments"].native },
    "skill.arguments": { native: shared.arguments.native },
    "skill.shell-blocks": { native: shared["shell-blocks"].native },
    "skill.file-mentions": { native: shared["file-mentions"].native },
    skill: {
      async native({ run }) {
        const { first, last } = await run(tour);
        expect([count(first, "IN_PLAIN"), count(last, "IN_PLAIN")]).toEqual([0, 1]);
      },
    },
    "skill.description": {
      native: async ({ run }) => expect(count((await run(tour)).first, "ABOUT_PLAIN")).toBe(1),
      degraded: async ({ run }) => expect((await run(tour)).first).not.toContain("ABOUT_PLAIN"),
    },
    "skill.license": stillLoads,
    "skill.compatibility": stillLoads,
    "skill.metadata": stillLoads,
    "skill.folder-variable": {
      native: async ({ app, run }) => expect((await run(tour)).last).toContain(`IN_LABELLED at ${app.root}/`),
    },
    "skill.paths": { native: listedLate("ABOUT_TYPED") },
    "skill.scope": {
      native: listedLate("ABOUT_SERVED"),
      degraded: async ({ run }) => expect(count((await run({ folder: "api" })).first, "ABOUT_SERVED")).toBe(1),
    },
  },
};

export const commands: Area = {
  specs: () => ({
    ...specsAt((name) => `commands/${name}.md`),
    "commands/braces.md": page({ description: "For tests." }, "IN_BRACES !`echo RAN_BLOCK } | tr A-Z a-z`"),
  }),
  files,
  checks: {
    ...sharedFor("command"),
    command: {
      native: startsOnce,
      async degraded(trial) {
        await startsOnce(trial);
        expect((await trial.run()).first).not.toContain("ABOUT_PLAIN");
      },
    },
    // A menu shows it; the claim is that a command with the key still starts.
    "command.description": { native: startsOnce, degraded: startsOnce },
    "command.mentions-beside-syntax": {
      only: ["gemini", "qwen"],
      async degraded({ id, app, run }) {
        expect((await run(typed("syntax"))).first.match(/@notes.md|IN_NOTES/g)).toEqual(["@notes.md"]);
        // The reason, with a command that is written by hand.
        app.write({ [`.${id}/commands/raw.toml`]: 'prompt = "{{args}} @{page.jsx}"\n', "page.jsx": "Hi!{touch ran}" });
        await run(typed("raw"));
        expect(app.has("ran")).toBe(true);
      },
    },
    "command.unbalanced-shell-block": {
      only: ["gemini", "qwen"],
      degraded: async ({ run }) => expect((await run(typed("braces"))).first).toContain("echo RAN_BLOCK }"),
    },
  },
};
