import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkRules } from "../../src/adapter/rules.ts";
import { project } from "../support/project.ts";

const COMMANDS =
  "git push,git reset --hard,npm publish,curl,terraform apply,kubectl delete,docker system prune,cargo publish,twine upload";
const PATHS = ["Read(.env)", "Read(/secrets/**)", "Edit(/db/schema.sql)", "Edit(/migrations)"];
const deny = [...COMMANDS.split(",").map((words) => `Bash(${words} *)`), ...PATHS].map((rule) => ({ rule }));

const FILES =
  ".env .env.example README.md package.json secrets/key.pem secrets/config.json db/schema.sql db/seed.sql " +
  "migrations/001.sql src/a.ts src/env.ts web/db/schema.sql docs/secrets.md scripts/check.sh";

const rows = readFileSync(new URL("everyday-lines.txt", import.meta.url), "utf8")
  .split(/\r?\n/)
  .filter((row) => /^\w/.test(row));

test.each(["block", "allow"])("the guard's verdict is `%s` for each such line of the table", (verdict) => {
  const { root } = project({
    ...Object.fromEntries(FILES.split(" ").map((path) => [path, ""])),
    "docs/env-link": "-> ../.env",
    "schema.patch": "--- a/db/schema.sql\n+++ b/db/schema.sql\n",
    "readme.patch": "--- a/README.md\n+++ b/README.md\n",
  });
  const verdictOf = (row) => {
    const command = row.replace(/^\S+ /, "").replaceAll("⏎", "\n");
    const call = { cwd: root, tool_name: "Bash", tool_input: { command }, isPowerShell: /^\w+-ps /.test(row) };
    return checkRules({ deny }, call, root).decision === "deny" ? "block" : "allow";
  };
  const own = rows.filter((row) => row.startsWith(verdict));
  expect(own.length).toBeGreaterThan(150);
  expect(own.filter((row) => verdictOf(row) !== verdict)).toEqual([]);
});

test("a rule that ends in options holds wherever a command has them", () => {
  const rules = { deny: ["Bash(git push --force *)", "Bash(rm -rf:*)"].map((rule) => ({ rule })) };
  const isDenied = (command) =>
    checkRules(rules, { cwd: "/", tool_name: "Bash", tool_input: { command } }, "/").decision;
  const denied = ["git push origin main --force", "rm -fr a", "rm -r -f a", "rm a -rfv"];
  const others = ["git push --force-with-lease", "git pull --force", "rm -r a", "rm -r -- -f"];
  expect([...denied, ...others].filter(isDenied)).toEqual(denied);
});

test("git may not remove uncommitted work from a protected file, or delete a secret", () => {
  const app = project({ ".gitignore": ".env\n", "db/a.lock": "", "src/a.ts": "", ".env": "" });
  for (const args of ["init -q", "add .", "commit -qm Start"]) app.git(...args.split(" "));
  const rules = { deny: ["Read(.env)", "Edit(*.lock)"].map((rule) => ({ rule })) };
  const isDenied = (command) =>
    checkRules(rules, { cwd: app.path("src"), tool_name: "Bash", tool_input: { command } }, app.root).decision;
  const deletesIgnored = ["git -C .. clean -fdx", "git clean -fX ..", "git stash --all"];
  const deletesNew = ["cd .. && git clean -fd", "git stash -u"];
  const discards = [
    "git reset --hard",
    "git stash",
    "git stash save work",
    "git checkout -f",
    "git switch -f a",
    "git restore :/",
  ];
  const harmless = [
    "git pull",
    "git stash pop",
    "git stash push a.ts",
    "git restore .",
    "git reset",
    "git clean -fdx",
    "git -C .. clean -fdx -e .env -e '*.lock'",
  ];
  const denied = () => [...deletesIgnored, ...deletesNew, ...discards, ...harmless].filter(isDenied);

  app.write({ "src/a.ts": "edited" });
  expect(denied()).toEqual(deletesIgnored);
  app.write({ "new.lock": "" });
  expect(denied()).toEqual([...deletesIgnored, ...deletesNew]);
  app.write({ "db/a.lock": "edited" });
  expect(denied()).toEqual([...deletesIgnored, ...deletesNew, ...discards]);
});
