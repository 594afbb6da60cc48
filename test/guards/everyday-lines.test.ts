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
