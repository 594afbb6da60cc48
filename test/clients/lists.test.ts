/** The clients whose sessions need a sign-in, but that can list what they have loaded without one. */
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { toolsNamed } from "../../capabilities/index.ts";
import { count } from "../support/count.ts";
import { project, source } from "../support/project.ts";
import { page, yaml } from "./claims/area.ts";
import { CLIENT_FOLDER } from "./support.ts";

const SKILLS = { "skills/release-notes/SKILL.md": page({ description: "Writes the notes." }, "Write them.") };
const SERVERS = {
  "mcps/local-one.yaml": yaml({ command: "true", args: ["first-arg"] }),
  "mcps/http-one.yaml": yaml({ type: "http", url: "http://127.0.0.1:9/mcp" }),
  "mcps/sse-one.yaml": yaml({ type: "sse", url: "http://127.0.0.1:9/events" }),
};

/** Compiles the specs, and returns a function that runs the client's command. */
function compiled(id, specs, files = {}) {
  const app = project({ ...source([id], specs), ...files });
  app.git("init", "-q");
  expect(app.agf("compile").code).toBe(0);
  const program = join(CLIENT_FOLDER, toolsNamed([id])[0].cli.command);
  return async (...args) => {
    const run = promisify(execFile)(program, args, { cwd: app.root, env: { HOME: app.home, PATH: process.env.PATH } });
    run.child.stdin.end();
    const { stdout, stderr } = await run;
    return stdout + stderr;
  };
}

test.each(["augment", "qoder", "amp"])("%s lists each server once, with its address", async (id) => {
  const list = await compiled(id, SERVERS)("mcp", "list");
  expect(["local-one", "http-one", "sse-one"].map((name) => count(list, name))).toEqual([1, 1, 1]);
  expect(list).toMatch(/local-one.*true first-arg/);
  expect(list).toMatch(/http-one.*:9\/mcp/);
  expect(list).toMatch(/sse-one.*:9\/events/);
});

test("Augment lists the instructions, and each rule under its mode", async () => {
  const list = await compiled("augment", {
    "AGNOSTIC_AI.md": "Use tabs.\n",
    "rules/always.md": "Always.\n",
    "rules/sql.md": page({ description: "For SQL.", alwaysApply: false }, "No joins."),
  })("rules", "list");
  expect(list).toMatch(/AGENTS\.md \(always attached\)/);
  expect(list).toMatch(/always_apply: 1\s.*always\.md/);
  expect(list).toMatch(/agent_requested: 1\s.*sql\.md/);
});

test("Augment lists commands and skills, and drops a skill past its limits unless agf has cut the description", async () => {
  const [wordy, longName] = [page({ description: "wordy ".repeat(200) }, "Text."), "n".repeat(65)];
  const specs = {
    ...SKILLS,
    "commands/ship.md": page({ description: "Ships it." }, "Ship."),
    "skills/cut-by-agf/SKILL.md": wordy,
    [`skills/${longName}/SKILL.md`]: page({ description: "Long." }, "Text."),
  };
  const byHand = { ".augment/skills/by-hand/SKILL.md": wordy.replace("---\n", "---\nname: by-hand\n") };
  const list = await compiled("augment", specs, byHand)("command", "list");
  expect(["release-notes", "cut-by-agf", "by-hand", longName].map((name) => count(list, name))).toEqual([1, 1, 0, 0]);
  expect(list).toMatch(/ship .*Ships it\./);
});

test("Qoder lists a skill once, with its description", async () => {
  const list = await compiled("qoder", SKILLS)("skills", "list");
  expect([count(list, "release-notes [on]"), count(list, "Writes the notes.")]).toEqual([1, 1]);
});
