import { expect, test } from "vitest";
import { local, problems, team } from "./support.ts";

const skill = (text) => `---\ndescription: Use when asked\n---\n${text}\n`;

/** Brings in a teammate's compiled change, as a pull does: the personal files stay as they are. */
function pull(app, files) {
  app.git("clone", "-q", ".", "../mate");
  for (const [path, text] of Object.entries(files)) app.write({ [`../mate/${path}`]: text });
  app.agf("compile", { cwd: "../mate" });
  app.git("-C", "../mate", "commit", "-qam", "Change the source");
  app.git("pull", "-q", "--ff-only", "../mate");
}

test.each([
  ["is still there", () => {}],
  ["has been deleted", (app) => app.remove(".agnostic-ai/local")],
])("an override file that lacks pulled text is named, if the local layer %s", (_, change) => {
  const app = team(["codex"], { "AGNOSTIC_AI.md": "One.\n" }).write(local({ "AGNOSTIC_AI.md": "Mine.\n" }));
  app.agf("compile");
  expect(problems(app.agf("compile", "--check", "--json"))).toEqual([]);
  pull(app, { ".agnostic-ai/AGNOSTIC_AI.md": "Two.\n" });
  change(app);
  const [check, status] = [app.agf("compile", "--check", "--json"), app.agf("status", "--json")];
  const named = ["AGF063 AGENTS.override.md:1"];
  expect([check.code, problems(check), problems(status)]).toEqual([0, named, named]);
  expect(app.agf("doctor").stdout).toContain("AGENTS.override.md");
  app.agf("compile");
  expect(problems(app.agf("compile", "--check", "--json"))).toEqual([]);
});

test("so is a merged skill that stands in for the team's", () => {
  const app = team(["claude"], { "skills/ship/SKILL.md": skill("One.") }, "gitignore: { enabled: true }\n");
  app.write(local({ "skills/ship/SKILL.md": "::parent\n\nMine.\n" })).agf("compile");
  pull(app, { ".agnostic-ai/skills/ship/SKILL.md": skill("Two.") });
  expect(problems(app.agf("compile", "--check", "--json"))).toEqual(["AGF063 .claude/skills/ship/SKILL.md:1"]);
});
