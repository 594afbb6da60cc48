import { homedir } from "node:os";
import fc from "fast-check";
import ignore from "ignore";
import { describe, expect, test } from "vitest";
import { applies, checkRules } from "../../src/adapter/rules.ts";
import { project } from "../support/project.ts";
import { IS_WINDOWS } from "../support/system.ts";

function isDenied(rule, tool_name, tool_input, root = "/project") {
  return checkRules({ deny: [{ rule }] }, { cwd: root, tool_name, tool_input }, root).decision === "deny";
}

const denies = (rule, root?) => (command) => isDenied(rule, "Bash", { command }, root);

test("a command rule holds wherever the command stands", () => {
  const lines = [
    "git push",
    "git  push -f",
    "a && git push",
    "a;git push|b",
    "a\ngit push",
    "a & (git push)",
    "git push > /dev/null 2>&1",
    "2>/dev/null git push",
    "A=1 B='x y' git push",
    "/usr/bin/git push",
    "g'i't \"push\"",
    "git \\\n push",
    "echo $(git push)",
    'echo "a $(git push) b"',
    'echo "$(echo "$(git push)")"',
    "echo `git push`",
    "diff <(git push) a",
    "if a; then git push; fi",
    "for a in b; do git push; done",
    "{ git push; }",
    "sudo -u me timeout 5 git push",
    "env -i A=1 git push",
    "xargs -n1 git push",
    "env A=1 B=2 C=3 D=4 E=5 F=6 G=7 H=8 I=9 git push",
    "sudo --unknown value git push",
    'timeout "$T" setsid stdbuf -o L nice -n 5 nohup git push',
    "env -S 'git push'",
    "sudo bash <<EOF\ngit push\nEOF",
    "sh <<< 'git push'",
    "gi\\\nt push",
    "echo $'it\\'s'; git push; echo 'a'",
    'echo "$(case a in a) git push ;; esac)"',
    "bash -lc 'a; git push'",
    "eval git push",
    "sh <<EOF\ngit push\nEOF",
    "cat <<EOF\n$(git push)\nEOF",
    "cat <<'EOF'\nit's\nEOF\ngit push",
    "a # it's\ngit push",
    "echo $((1<<2))\ngit push",
    'echo "$(cd $(dirname a) && git push)"',
    'echo "$(echo ")"; git push)"',
    'echo "`git push`"',
    "git push $(git remote) main",
    "git {push,origin}",
    "case a in a) git push ;; esac",
    'cd "C:\\a\\"; git push',
    'echo "a`n"; git push',
  ];
  expect(lines.filter((line) => !denies("Bash(git push:*)")(line))).toEqual([]);
});

test("a command rule leaves alone text that only mentions the command", () => {
  const lines = [
    "git pushd",
    "echo git push",
    "echo 'a && git push'",
    'git commit -m "a; git push"',
    "a # b; git push",
    "echo '$(git push)'",
    "cat <<'EOF'\ngit push\n`git push`\nEOF",
    'git commit -m "$(cat <<\'EOF\'\nExplain `git push`\n\ngit push is "next" (soon)\nEOF\n)"',
    "command -v git push",
    "time echo git push",
    "echo $(date) git push",
    'echo "$(date); git push"',
    // On Windows a line is also read as PowerShell, where a backslash escapes nothing.
    ...(IS_WINDOWS ? [] : ['echo "\\$(git push)"']),
    'cat <<EOF\n"git push\n$(date); git push\nEOF',
  ];
  expect(lines.filter(denies("Bash(git push *)"))).toEqual([]);
});

test.each([
  ["Bash(rm -rf /)", ["rm -rf /", "a && rm -rf /"], ["rm -rf /tmp/a"]],
  ["Bash(rm -rf ~*)", ["rm -rf ~/a"], ["rm -rf a"]],
  ["Bash(git * --force)", ["git push a --force"], ["git push --force-with-lease"]],
  ["Bash(curl * | sh)", ["curl a | sh"], ["curl a"]],
  [
    "Read(.env)",
    ["cat .env", "cat < a/.env", "cd a && head -n1 ../.env", "grep -n a .env", "cat .e*", "cat link", "echo > .env"],
    ["echo .env", "grep .env a", "ls .env", "cat *env", "cat .env.example"],
  ],
  [
    "Edit(/db)",
    [
      "echo a >> db/a",
      "a | tee db/a",
      "sed -i s/a/b/ db/a",
      "rm -r db",
      "cp a db/a",
      "apply_patch <<'E'\n*** Update File: db/a\nE",
    ],
    ["cat db/a", "sed s/a/b/ db/a", "cp db/a b", "echo > a/db/a", "a 2>&1"],
  ],
])("%s", (rule, denied, passed) => {
  const { root } = project({ ".env": "", link: "-> .env" });
  expect([...denied, ...passed].filter(denies(rule, root))).toEqual(denied);
});

describe("everyday shell", () => {
  const FILES = ["db/schema.sql", "db/seed.sql", "migrations/1.sql", "web/db/schema.sql", "new/schema.sql", ".env"];
  const deny = ["Edit(/db/schema.sql)", "Edit(/migrations/**)", "Read(.env)"].map((rule) => ({ rule }));
  const refused = (lines, folder = "") => {
    const app = project({ ".git/HEAD": "", ...Object.fromEntries(FILES.map((path) => [folder + path, ""])) });
    const root = app.path(folder);
    const call = (command) => ({ cwd: root, tool_name: "Bash", tool_input: { command } });
    return lines.filter((line) => checkRules({ deny }, call(line), root).decision === "deny");
  };

  test.each([
    [
      "changes of folder",
      [
        "(cd web && npm test) && rm db/schema.sql",
        "(cd web && npm run build); echo x > db/schema.sql",
        "(cd web && npm run build) > db/schema.sql",
        'echo "$(cd web; pwd)" > db/schema.sql',
        "sh -c 'cd web'; rm db/schema.sql",
        "cd web && npm test && cd - && rm db/schema.sql",
        'cd web; cd "$OLDPWD"; rm db/schema.sql',
        'cd web && cd "$(git rev-parse --show-toplevel)" && sed -i s/a/b/ db/schema.sql',
        'cd web && cd "$ROOT/db" && rm schema.sql',
        'cd db && rm "$(pwd)/schema.sql"',
        'rm "${CLAUDE_PROJECT_DIR}"/db/schema.sql',
        "pushd db && rm schema.sql",
        "pushd web; cd db; popd; rm db/schema.sql",
        "cd -P db && (rm schema.sql)",
      ],
      [
        "cd web && rm db/schema.sql",
        "(cd web && rm db/schema.sql)",
        "(cd db); rm schema.sql",
        "pushd db; popd; rm schema.sql",
        "cd && rm db/schema.sql",
        'cd "$(mktemp -d)" && touch db/schema.sql',
        'cp db/schema.sql "$TMPDIR/db/schema.sql"',
      ],
    ],
    [
      "copies and removals",
      [
        "cp /tmp/schema.sql db/",
        "mv /tmp/schema.sql db",
        "cp new/*.sql db",
        "cp -t migrations a.sql",
        "mv --target-directory=db new/schema.sql",
        "rsync -a new/schema.sql db/",
        "find /tmp/a -name '*.sql' | xargs cp -t migrations",
        'rm -rf "$PROJECT_ROOT"/*',
        'rm "$OUT/db/schema.sql"',
        "rg -g '.env*' KEY",
        "git rm -f db/schema.sql",
        "git mv db/schema.sql a",
        "rm -rf db",
        "mv db old",
        "rm $(cat list) db/schema.sql",
        "rm -- -a db/schema.sql",
        "perl -pi -e s/a/b/ db/schema.sql",
      ],
      [
        "cp /tmp/seed.sql db/",
        "cp -t new db/schema.sql",
        "cp new/schema.sql db/seed.sql",
        'cp -r migrations "$d/"',
        'rm -f "$LOG_DIR"/*',
        "rg --files -g '.env*'",
        "grep -rn KEY --include='.e*' web",
        "git rm --cached .env",
        "rm -rf web",
        "rsync -a --exclude .env web/ new/",
        "perl -Mstrict -ne print db/schema.sql",
      ],
    ],
    [
      "braces and globs",
      [
        "rm db/{schema,seed}.sql",
        "rm {a,d{a,b}}/schema.sql",
        "cat .env{,.local}",
        "mv db/schema.sql{,.bak}",
        "sed -i s/a/b/ */schema.sql",
        "rm d[a-c]/s*",
      ],
      ["cp db/schema.sql{,.bak}", "rm 'db/{schema,seed}.sql'", "rm */seed.sql", "rm */*/schema.sql"],
    ],
    [
      "options",
      [
        "grep --regexp=KEY .env",
        "grep -eKEY .env",
        "grep -A 3 KEY .env",
        "grep -f .env a",
        "grep -r KEY --include=.env",
        "rg -g .env KEY",
        "sed --expression=p .env",
        "awk -F= -v a=b 1 .env",
        "jq -e . .env",
      ],
      [
        "grep -rn KEY . --exclude .env",
        "grep -A 3 .env README.md",
        "grep -nC 3 .env README.md",
        "grep -e a -e .env README.md",
        "grep -i a db/schema.sql",
        "rg -g '!.env' -t js .env",
        "jq --arg a b .env a.json",
      ],
    ],
  ])("%s", (_, denied, passed) => {
    expect(refused([...denied, ...passed])).toEqual(denied);
  });

  test("the git root need not be the project's", () => {
    const lines = ["app/db", "db"].map((folder) => `cd $(git rev-parse --show-toplevel) && rm ${folder}/schema.sql`);
    expect(refused(lines, "app/")).toEqual([lines[0]]);
  });
});

test.each([
  ["Read(~/.ssh/**)", "Read", { file_path: `${homedir()}/.ssh/id` }, true],
  ["Read(//etc/*)", "Read", { file_path: "/etc/shadow" }, true],
  ["Read(./.env)", "Read", { file_path: "/project/.ENV" }, true],
  ["Read(.env)", "Read", { file_path: "/other/.env" }, false],
  ["Read(.env)", "Grep", { path: ".env" }, true],
  ["Edit(.env)", "Read", { file_path: "/project/.env" }, false],
  ["Edit(/app/*/page.ts)", "Write", { file_path: "/project/app/[id]/page.ts" }, true],
  ["Edit([z-a)", "Write", { file_path: "/project/a" }, false],
  ["Edit([z-a])", "Write", { file_path: "/project/a" }, false],
  ["Edit", "Write", { file_path: "/project/a" }, false],
  ["WebFetch(domain:a.example)", "WebFetch", { url: "https://x@A.example.:8/p" }, true],
  ["WebFetch(domain:a.example)", "WebFetch", { url: "https://b.example/a.example" }, false],
  ["mcp__db", "mcp__db__drop", {}, true],
  ["mcp__db", "mcp__db2__drop", {}, false],
  ["Task(Explore)", "Agent", { subagent_type: "Explore" }, true],
])("%s and %s %j", (rule, tool, input, expected) => {
  expect(isDenied(rule, tool, input)).toBe(expected);
});

test("an ignore list reads as git reads it", () => {
  const joined = (...parts) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 3 }).map((list) => list.join("/"));
  const pattern = fc
    .tuple(fc.constantFrom("", "/", "!"), joined("a", "b.c", "*", "*.c", "?", "[ab]", "**"), fc.constantFrom("", "/"))
    .map((parts) => parts.join(""));
  const property = fc.property(fc.array(pattern, { maxLength: 3 }), joined("a", "b", "b.c"), (lines, path) => {
    fc.pre(!lines.some((line) => /\*\*\/(?:\*\*|$)|^\/\*\*$/.test(line)));
    const payload = { cwd: "/project", tool_name: "Read", tool_input: { file_path: `/project/${path}` } };
    expect(checkRules({ ignore: lines }, payload, "/project").decision === "deny").toBe(
      ignore().add(lines).ignores(path),
    );
  });
  fc.assert(property, { seed: 7, numRuns: 2000 });
});

test("a rule holds at the end of a line of any length", () => {
  const lines = [
    `echo ${"a ".repeat(200_000)}`,
    `echo "${"\\a".repeat(100_000)}"`,
    `${"a;".repeat(50_000)}a`,
    '"$('.repeat(5000),
    `${"$(".repeat(20_000)}${")".repeat(20_000)}`,
    `${"echo $((1<<2))\n".repeat(20_000)}a`,
    `echo '${"{a,c}".repeat(500)}'\${A}`,
  ];
  expect(lines.filter(denies("Bash(*a*a*a*b)"))).toEqual([]);
  expect(lines.filter((line) => !denies("Bash(git push *)")(`${line}; git push`))).toEqual([]);
});

test.each([
  ["braces", `echo ${"{a,c}".repeat(500)}`],
  ["wrappers", `${"nohup ".repeat(5000)}ls`],
  ["eval", `${"eval ".repeat(5000)}ls`],
  ["folders", "cd a;".repeat(5000)],
  ["levels", `cat ${"a/".repeat(5000)}b`],
])("a line with too many %s to read is refused, unless no rule looks into lines", (_, command) => {
  const payload = { cwd: "/project", tool_name: "Bash", tool_input: { command } };
  for (const rules of [
    { deny: [{ rule: "Bash(git push *)" }] },
    { ask: [{ rule: "Edit(/a.txt)" }] },
    { ignore: ["c"] },
  ])
    expect(checkRules(rules, payload, "/project")).toEqual({
      decision: "deny",
      reason: expect.stringContaining("Split it"),
    });
  expect(checkRules({ deny: [{ rule: "WebSearch" }] }, payload, "/project")).toEqual({});
  expect(applies("Bash(git push *)", payload, "/project")).toBe(true);
});

test("a question that the tool asks by itself is the hook's only where the tool would miss it", () => {
  const refuses = (unless) => (command) =>
    checkRules(
      { ask: [{ rule: "Bash(git push *)", unless }] },
      { cwd: "/p", tool_name: "Bash", tool_input: { command } },
      "/p",
    ).decision === "deny";
  const missed = [
    "git push 2>&1 | tail",
    "A=1 git push",
    "A=1 a && git push",
    "git push $B",
    'git push "$B"',
    "timeout 9 git push",
    "/bin/git push",
    "sh -c 'git push'",
    "if a; then b; git push; fi",
    "a > b && git push",
    "git push &",
  ];
  const others = ["git push", "a && git push -o 'x > $y' | tail", "git push --repo=a", "git log > a"];
  expect([...missed, ...others].filter(refuses("plain"))).toEqual(missed);
  expect(["A=1 git push", "git push $B > a"].filter(refuses("direct"))).toEqual(["A=1 git push"]);
});
