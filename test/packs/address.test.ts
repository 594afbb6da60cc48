import { expect, test } from "vitest";
import { defaultName, locationOf, splitRef } from "../../src/packs/address.ts";
import { grantsAmong, grantsOf } from "../../src/packs/grants.ts";
import { scratch } from "../support/project.ts";

test.each([
  ["example.com/team/rules", "https://example.com/team/rules", undefined, "rules"],
  ["example.com/team/rules@v1.2", "https://example.com/team/rules", "v1.2", "rules"],
  ["https://example.com/team/rules.git/", "https://example.com/team/rules.git/", undefined, "rules"],
  ["git@example.com:rules.git", "git@example.com:rules.git", undefined, "rules"],
  ["git@example.com:team/rules.git@feature/x", "git@example.com:team/rules.git", "feature/x", "rules"],
  ["ssh://git@example.com:2222/team/.rules", "ssh://git@example.com:2222/team/.rules", undefined, "rules"],
  ["file:///srv/@team/my rules", "file:///srv/@team/my rules", undefined, "my-rules"],
])("%s is read", (address, url, ref, name) => {
  const [source, found] = splitRef(address);
  expect([locationOf(scratch(), source), found, defaultName({ source })]).toEqual([{ url }, ref, name]);
});

test.each(["--upload-pack=x", "ext::x", "ssh://-x/y", "https://me:word@example.com/x", "./absent", "team/rules"])(
  "%s never reaches git",
  (source) => expect(() => locationOf(scratch(), source)).toThrow(/neither a folder nor a git URL|password/),
);

test.each([
  ["rules/a.md", "---\nglobs: a/**\n---\nRun `date`!", undefined],
  ["rules/a.md", "Run !`date`.", "rule that runs a shell command"],
  ["skills/a/SKILL.md", "---\ndescription: A.\nlicense: MIT\n---\nText!", undefined],
  ["agents/a.md", "---\ntools: [Read]\n---\nText.", undefined],
  ["ignore/a.md", "*.pem", undefined],
  ["ignore/a.md", "!.env", "ignore list with a `!` pattern"],
  ["mcps/a.yml", "url: https://example.com", "MCP server"],
  ["settings/a.yaml", "permissions: { allow: [Bash] }", "settings spec"],
  ["environments/a.yaml", "setup: make", "environment"],
  ["skills/a/SKILL.md", "---\nAllowed-Tools: Bash\n---\nText.", "skill with `Allowed-Tools`"],
  ["agents/a.md", "---\npermissionMode: bypassPermissions\n---\nText.", "subagent with `permissionMode`"],
  ["agents/a.md", "---\nx-claude: { hooks: {} }\n---\nText.", "subagent with `x-claude`"],
  ["commands/a.md", "Today is !`date`.", "command that runs a shell command"],
  ["skills/a/agents/openai.yaml", "dependencies: {}", "file that a tool loads"],
])("%s with %j", (path, text, what) => {
  const grants = grantsOf(scratch(), new Map([[path, { content: Buffer.from(text), executable: false }]]));
  expect(grants).toMatchObject(what ? [{ path, what }] : []);
});

test("a guard that goes, and a file that a hook may run, need a yes", () => {
  const [guard, hook] = [
    { path: "settings/deny.yaml", what: "settings spec" },
    { path: "hooks/a.yaml", what: "hook" },
  ];
  expect(grantsAmong([guard.path, "skills/a/run.py", "rules/a.md"], [guard, hook], [hook])).toEqual([
    guard,
    { path: "skills/a/run.py", what: "file that the pack may run" },
  ]);
});

test("a shell command counts wherever a rule could import it from", () => {
  const file = (text) => ({ content: Buffer.from(text), executable: false });
  const pack = new Map([
    ["rules/a.md", file("@part.txt")],
    ["rules/part.txt", file("!`date`")],
  ]);
  expect(grantsOf(scratch(), pack)).toEqual([{ path: "rules/part.txt", what: "shell command that a rule may import" }]);
});

test("a skill inside another skill's folder needs a yes, since some tools load it unchecked", () => {
  const file = { content: Buffer.from("Do it.\n"), executable: false };
  const pack = new Map(["skills/a/SKILL.md", "skills/a/inner/SKILL.md"].map((path) => [path, file]));
  expect(grantsOf(scratch(), pack)).toEqual([{ path: "skills/a/inner/SKILL.md", what: "file that a tool loads" }]);
});
