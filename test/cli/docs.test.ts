/** The manual against the product: its examples work, its transcripts are real, and its links lead somewhere. */

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { toString as textOf } from "mdast-util-to-string";
import { expect, test } from "vitest";
import { explainCode } from "../../src/checks/catalog.ts";
import { parseArguments } from "../../src/cli/arguments.ts";
import { COMMAND_NAMES, loadCommand } from "../../src/cli/commands.ts";
import { COMMAND_ALIASES } from "../../src/compat/agnostic-ai-names.ts";
import { parseBody, walk } from "../../src/syntax/markdown.ts";
import { BIN, project, REPOSITORY, source } from "../support/project.ts";
import { SH } from "../support/system.ts";

const PAGES = ["README.md", "CHANGELOG.md", ...readdirSync(join(REPOSITORY, "docs")).map((name) => `docs/${name}`)];
const nodesOf = (page, type) =>
  [...walk(parseBody(readFileSync(join(REPOSITORY, page), "utf8")))].filter((node) => node.type === type);

/**
 * A page's examples, in order: a line of an `sh` block, a `$` line of a transcript with what it prints, a step of a
 * workflow, and a file whose first line is a comment with its path. npm, VS Code and the probes have other tests.
 */
function stepsOf(page) {
  return nodesOf(page, "code").flatMap(({ lang, value }) => {
    const path = /^(?:# |<!-- )(\.?agnostic-ai\S+)/.exec(value)?.[1];
    if (path) return { files: { [path]: `${value.replace(/^.*\n/, "")}\n` } };
    if (value.startsWith("$ "))
      return value.split(/^\$ /m).flatMap((part) => {
        const [line, ...printed] = part.trimEnd().split("\n");
        return line ? { line, printed: printed.join("\n") } : [];
      });
    const lines = lang === "sh" ? value.split("\n") : (value.match(/(?<=run: node_modules\/.bin\/)agf .*/g) ?? []);
    return lines.filter((line) => !/^(?:np[mx]|code|agf plugin probe) /.test(line)).map((line) => ({ line }));
  });
}

function repository(files) {
  const made = project(files);
  made.git("init", "-q");
  return made;
}

function withDemo(files = {}) {
  const made = repository(files);
  for (const args of [["init", "--demo"], ["compile"]]) made.agf(...args);
  return made;
}

const skill = (name) => `---\nname: ${name}\ndescription: Use for ${name}.\n---\nText.\n`;

/** The demo, in which git gets these GitHub repositories from local folders. */
function withRemotes(remotes) {
  const made = withDemo();
  for (const [name, files] of Object.entries(remotes)) {
    const remote = repository(files);
    remote.git("add", "-A");
    remote.git("commit", "-qm", "Start");
    made.git("config", "--global", `url.${remote.root}.insteadOf`, `https://github.com/${name}`);
  }
  return made;
}

const withToolFiles = () =>
  repository({
    "CLAUDE.md": "Use pnpm.\n",
    ".claude/rules/sql.md": '---\npaths: ["**/*.sql"]\n---\nWrite migrations that can be rolled back.\n',
  });

/** The project that each page's examples take for granted. */
const STARTS = {
  "README.md": withToolFiles,
  "docs/adopt.md": withToolFiles,
  "docs/quick-start.md": withToolFiles,
  "docs/diagnostics.md": () =>
    repository(source(["claude"], { "rules/api.md": "---\nglobs: api/**\nalwaysApply: maybe\n---\nText.\n" })),
  "docs/global.md": () => project({ "../home/.claude/CLAUDE.md": "Be brief.\n" }),
  "docs/hooks.md"() {
    const reply = { hookEventName: "PreToolUse", permissionDecision: "ask", permissionDecisionReason: "Sure?" };
    const script = `#!/bin/sh\ncat >/dev/null\necho '${JSON.stringify({ hookSpecificOutput: reply })}'\n`;
    return repository({ ".agnostic-ai/scripts/guard.sh*": script });
  },
  "docs/lint.md": () =>
    repository({
      ".github/copilot-instructions.md": "Use pnpm.\n",
      ".claude/skills/ship/SKILL.md":
        "---\nname: ship\ndescription: Use when asked: tag and push\ndisable-model-invocation: true\n---\nTag, then push.\n",
    }),
  "docs/packs.md"() {
    const plugin = (name, folder = "") => ({
      [`${folder}.claude-plugin/plugin.json`]: JSON.stringify({ name }),
      [`${folder}skills/${name}/SKILL.md`]: skill(name),
    });
    return withRemotes({
      "anthropics/skills": { "skills/pdf/SKILL.md": skill("pdf") },
      "obra/superpowers": plugin("superpowers"),
      "anthropics/claude-plugins-official": {
        ".claude-plugin/marketplace.json": JSON.stringify({ plugins: [{ name: "hookify", source: "./hookify" }] }),
        ...plugin("hookify", "hookify/"),
      },
    });
  },
  "docs/updating-packs.md"() {
    const made = withRemotes({ "acme/rules": { "rules/shared.md": "Shared.\n" } });
    made.agf("add", "acme/rules");
    const { root } = repository({ "pdf/SKILL.md": skill("pdf") });
    const pdf = { source: join(root, "pdf"), sourceType: "local" };
    return made.write({ "skills-lock.json": JSON.stringify({ version: 1, skills: { pdf } }) });
  },
};

function inShell({ root, env }, line) {
  const script = `agf() { "$NODE" "$BIN" "$@"; }; exec 2>&1; ${line}`;
  // An example that names a real repository must not reach it.
  const variables = { ...env, NODE: process.execPath, BIN, GIT_ALLOW_PROTOCOL: "file" };
  const options = { cwd: root, env: variables, encoding: "utf8" } as const;
  const { status, stdout } = spawnSync(SH, ["-c", script], options);
  return { status, printed: stdout.trimEnd() };
}

/** What validating the project refuses. */
const errorsOf = (made) =>
  made
    .agf("validate", "--json")
    .json()
    .diagnostics.filter(({ severity }) => severity === "error");

test.each(PAGES.filter((page) => stepsOf(page).length > 0))("the examples of %s work, in order", (page) => {
  let made = (STARTS[page] ?? withDemo)();
  for (const { files, line, printed } of stepsOf(page)) {
    if (files) {
      const [path] = Object.keys(files);
      const own = errorsOf(made.write(files)).filter((error) => error.path === path);
      expect(own, path).toEqual([]);
      made.agf("compile");
      continue;
    }
    if (line === "agf init") made = project();
    const run = inShell(made, line);
    if (printed === undefined) expect(run.status, `${line}\n${run.printed}`).toBe(0);
    else expect(run.printed, line).toBe(printed);
  }
});

test.each(PAGES)("every command and option that %s names exists", async (page) => {
  const lines = nodesOf(page, "inlineCode")
    .map(({ value }) => value)
    .filter((text) => /^agf [a-z]/.test(text));
  for (const line of lines) {
    const [, word, ...rest] = line.split(" ");
    const name = COMMAND_ALIASES[word] ?? word;
    expect(COMMAND_NAMES, line).toContain(name);
    const command = await loadCommand(name);
    // Only the options are checked, since a sentence leaves arguments out or names them `<like this>`.
    const options = rest.filter((option) => /^--?[a-z]/.test(option)).flatMap((option) => [option, "x"]);
    expect(() => parseArguments(name, { ...command, args: "[...any]" }, options), line).not.toThrow();
  }
});

test.each(PAGES)("the links of %s lead to files and headings", (page) => {
  const anchorOf = (heading) =>
    textOf(heading)
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const leadsNowhere = (url) => {
    const [file, anchor] = url.split("#");
    const path = file ? join(dirname(page), file) : page;
    if (!existsSync(join(REPOSITORY, path))) return true;
    return anchor !== undefined && !nodesOf(path, "heading").map(anchorOf).includes(anchor);
  };
  const urls = nodesOf(page, "link").map(({ url }) => url);
  expect(urls.filter((url) => !url.includes(":") && leadsNowhere(url))).toEqual([]);
});

test.each(PAGES)("every code that %s names exists", (page) => {
  const codes = readFileSync(join(REPOSITORY, page), "utf8").match(/\b(?:AGF|LINT)\d{3}\b/g) ?? [];
  // The page on adding a rule makes one up.
  expect(codes.filter((code) => code !== "AGF128" && !explainCode(code))).toEqual([]);
});

test("the README lists every page", () => {
  const linked = nodesOf("README.md", "link").map(({ url }) => url);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual(["README.md"]);
});
