/** The clients beyond the main four: the probe, and what it does not try. */
import { describe, expect, test } from "vitest";
import { build } from "../../src/modes/index.ts";
import { probe } from "../../src/verify/probe.ts";
import { CLIENT_PROBES } from "../../targets/probes.generated.ts";
import { count } from "../support/count.ts";
import { FIVE, project, source } from "../support/project.ts";
import { sample } from "../targets/support.ts";
import { page, yaml } from "./claims/area.ts";
import { exceptions, PATH } from "./delivery.ts";
import { OTHER_CLIENTS, runClient } from "./support.ts";

process.env.PATH = PATH;

const say = (hookEventName, additionalContext) =>
  `echo '${JSON.stringify({ hookSpecificOutput: { hookEventName, additionalContext } })}'`;

const SPECS = {
  "AGNOSTIC_AI.md": "IN_INSTRUCTIONS\n",
  "agents/helper.md": page({ description: "Helps.", tools: ["Read", "Bash"] }, "Help with the task."),
  "hooks/prompt.yaml": yaml({ on: "prompt-submit", command: "echo >> prompts.log; echo FROM_PROMPT" }),
  "hooks/edit.yaml": yaml({ on: "after-edit", command: `cat > edit.json; ${say("PostToolUse", "FROM_EDIT")}` }),
  "hooks/stop.yaml": yaml({ on: "stop", command: "echo >> stops.log" }),
  "settings/team.yaml": yaml({ permissions: { deny: ["Bash(touch denied *)"] } }),
};
const script = [
  { write: "new.txt" },
  { shell: "touch free" },
  { subagent: "helper", script: [{ shell: "touch denied x" }] },
];

describe.each(OTHER_CLIENTS)("%s", (id) => {
  test("gets the sample as predicted, beside the main tools and the other clients", async () => {
    const app = sample([...FIVE, ...OTHER_CLIENTS]);
    app.agf("compile");
    const built = await build({ cwd: app.root });
    const report = await probe(built, { targets: [id], timeoutMs: 120_000 });
    expect(report.clients.map(({ status, reason }) => reason ?? status)).toEqual(["probed"]);
    const results = report.items.map(({ kind, name, results }) => ({ kind, name, ...results[id] }));
    expect(results.filter(({ expected }) => !expected)).toEqual([]);
    expect(results.filter(({ result }) => result === "arrived").length, exceptions(report).join("\n")).toBeGreaterThan(
      12,
    );
  });

  test("runs each hook once, and holds a subagent to the project's deny rule", async () => {
    const app = project(source([id], SPECS));
    app.agf("compile");
    const { first, last } = await runClient(id, app, { script });
    expect(JSON.parse(app.read("edit.json")).tool_input.file_path).toBe(app.path("new.txt"));
    expect([count(last, "FROM_EDIT"), app.has("free"), app.has("denied")]).toEqual([1, true, false]);
    if (id !== "cline") expect([count(first, "FROM_PROMPT"), app.read("prompts.log")]).toEqual([1, "\n"]);
    expect(app.read("stops.log")).toBe("\n");
    expect(app.agf("compile", "--check").code).toBe(0);
  });

  test("gets the home source", async () => {
    const [app, user] = [project(), project()];
    const specs = { ...SPECS, "skills/own-skill/SKILL.md": page({ description: "Mine." }, "Mine.") };
    user
      .write({ ...source([id], specs), ".agnostic-ai/agnostic-ai.yaml": `targets: [${id}]\n` })
      .remove("agnostic-ai.yaml");
    const env = { HOME: user.root };
    // The client's own files come first, as they do for a user.
    const launch = (setting) => {
      const { home, ...rest } = CLIENT_PROBES[id].launch(setting);
      user.write(Object.fromEntries(Object.entries(home).map(([path, data]) => [path, JSON.stringify(data)])));
      const { code, stderr } = app.agf("compile", "--global", { env });
      expect(code, stderr).toBe(0);
      return { ...rest, home: {} };
    };
    const steps = [{ write: "new.txt" }, { shell: "touch denied x" }];
    const { first, last } = await runClient(id, app, {
      clientProbe: { ...CLIENT_PROBES[id], launch },
      env,
      script: steps,
    });
    expect(["IN_INSTRUCTIONS", "helper", "own-skill"].filter((word) => !first.includes(word))).toEqual([]);
    expect([count(last, "FROM_EDIT"), app.has("edit.json"), app.has("denied")]).toEqual([1, true, false]);
  });
});
