import { expect, it } from "vitest";
import { compile } from "../../src/modes/index.ts";
import { project, source } from "../support/project.ts";
import { adopt, errorsOf, json, plan, specsOf } from "./support.ts";

const SHARED = `permissions:
  allow:
    - Bash(npm:*)
    - Bash(ls *) # harmless
    - web
  deny:
    - Bash(curl *)
    - Read(.env)
`;
const CLAUDE = ".claude/settings.json";

async function compiled(spec = SHARED) {
  const p = project(source("claude, cursor, opencode", { "settings/rules.yaml": spec }));
  await compile({ cwd: p.root });
  return p;
}

function editLists(p, path, change) {
  const data = p.json(path);
  change(data.permissions ?? data.permission);
  p.write({ [path]: json(data) });
}

const swap = (list, old, ...next) => list.splice(list.indexOf(old), 1, ...next);

it.each([
  ["a narrowed allow rule", CLAUDE, ({ allow }) => swap(allow, "Bash(npm:*)", "Bash(npm test)"), "npm:*", "npm test"],
  ["a removed allow rule", CLAUDE, ({ allow }) => swap(allow, "Bash(npm:*)"), "    - Bash(npm:*)\n", ""],
  ["one of two that an entry stands for", CLAUDE, ({ allow }) => swap(allow, "WebFetch"), "web", "WebSearch"],
  ["one in a tool's own spelling", ".cursor/cli.json", ({ allow }) => swap(allow, "Shell(npm)"), /.*npm.*\n/, ""],
  ["a changed deny rule", CLAUDE, ({ deny }) => swap(deny, "Read(.env)", "Read(.env*)"), ".env", ".env*"],
  [
    "an allow rule that now asks",
    CLAUDE,
    (lists) => Object.assign(lists, { ask: swap(lists.allow, "Bash(npm:*)") }),
    /.*npm.*\n([^$]*)/,
    "$1  ask:\n    - Bash(npm:*)\n",
  ],
  [
    "a key with another decision",
    "opencode.json",
    ({ bash }) => Object.assign(bash, { "curl *": "ask" }),
    /.*curl.*\n([^$]*)/,
    "$1  ask:\n    - Bash(curl *)\n",
  ],
  ["a new deny rule", CLAUDE, ({ deny }) => deny.push("Bash(rm *)"), /$/, "    - Bash(rm *)\n"],
])("%s goes to its list in the spec", async (_, path, change, was, now) => {
  const p = await compiled();
  editLists(p, path, change);
  await adopt(p);
  expect(specsOf(p)).toEqual({ "settings/rules.yaml": SHARED.replace(was, now) });
});

it("takes a widened allow rule for its own tool only, and the old one from all", async () => {
  const p = await compiled();
  editLists(p, CLAUDE, ({ allow }) => swap(allow, "Bash(npm:*)", "Bash(pnpm *)"));
  await adopt(p);
  expect(specsOf(p)).toEqual({
    "settings/permissions-claude.yaml": 'target: claude\npermissions:\n  allow:\n    - "Bash(pnpm *)"\n',
    "settings/rules.yaml": SHARED.replace(/.*npm.*\n/, ""),
  });
  expect(p.read(".cursor/cli.json")).not.toContain("npm");
});

it("takes the last rule out of a spec", async () => {
  const p = await compiled("target: claude\npermissions:\n  allow: [Bash]\n");
  editLists(p, CLAUDE, ({ allow }) => allow.pop());
  await adopt(p);
  expect([specsOf(p), p.json(CLAUDE).permissions?.allow ?? []]).toEqual([
    { "settings/rules.yaml": "target: claude\npermissions: {}\n" },
    [],
  ]);
});

it.each([
  ["an unrelated one has come", ({ deny }) => swap(deny, "Bash(curl *)", "Bash(sudo *)"), "is only deleted"],
  ["one tool allows it", ({ allow, deny }) => allow.push(...swap(deny, "Bash(curl *)")), "other tools share"],
])("removes no restriction for every tool because %s", async (_, change, what) => {
  const p = await compiled();
  editLists(p, CLAUDE, change);
  const reason = `a restriction that ${what} is written again; remove it in .agnostic-ai/settings/rules.yaml`;
  expect((await plan(p)).left).toEqual([{ path: CLAUDE, entry: "deny Bash(curl *)", reason }]);
  await adopt(p);
  expect(p.json(".cursor/cli.json").permissions.deny).toContain("Shell(curl)");
});

it("removes no restriction that was only deleted, and says where to do that", async () => {
  const p = await compiled();
  editLists(p, CLAUDE, ({ deny }) => swap(deny, "Bash(curl *)"));
  const { changes, left } = await plan(p);
  const reason = "a restriction that is only deleted is written again; remove it in .agnostic-ai/settings/rules.yaml";
  expect([changes, left]).toEqual([[], [{ path: CLAUDE, entry: "deny Bash(curl *)", reason }]]);
});

it("takes neither a deleted file nor a rule that was never compiled for a removal", async () => {
  const p = await compiled();
  p.remove(".cursor/cli.json");
  p.write({ ".agnostic-ai/settings/more.yaml": "permissions:\n  allow: [Bash(make *)]\n" });
  expect((await plan(p)).changes).toEqual([]);
});

it("says what to do about a pattern that was deleted from an ignore list", async () => {
  const p = project(source("cursor", { "ignore/all.md": "a.txt\nb.txt\n" }));
  await compile({ cwd: p.root });
  p.write({ ".cursorignore": p.read(".cursorignore").replace("a.txt\n", "") });
  expect(errorsOf(await plan(p))).toEqual(["AGF040 .cursorignore"]);
});
