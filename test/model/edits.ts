/** What a user does in an editor. Each edit gets the world, its files and a drawn number, and is true if it was made. */
import { applyEdits, modify, parse } from "jsonc-parser";
import { isInPlace, isSource } from "./marks.ts";

const CONFIG = "agnostic-ai.yaml";
export const TARGET_SETS = ["claude", "claude, codex", "claude, cursor", "claude, codex, cursor", "codex, gemini"];
const SHARED_JSON = [".mcp.json", ".claude/settings.json", ".cursor/mcp.json", ".gemini/settings.json"];
const SHARED_TOML = ".codex/config.toml";
const MARKED_LINE = /^- (?:text|personal)\d+x/;

const pick = (list, number) => list[number % list.length];
/** A second choice from the same number. */
const next = (number) => Math.floor(number / 101);

const rule = (body, glob = "*.ts") => `---\nglobs: "${glob}"\n---\n${body}\n`;
const nativeRule = (body, glob = "*.ts") => `---\npaths: ["${glob}"]\n---\n${body}\n`;
const named = (name, body) => `---\nname: ${name}\ndescription: Use for ${name}\n---\n${body}\n`;

const SPECS = {
  "rules/style.md": (mark) => rule(`- ${mark}`),
  "skills/ship/SKILL.md": (mark) => named("ship", `- ${mark}`),
  "agents/helper.md": (mark) => named("helper", `- ${mark}`),
  "commands/go.md": (mark) => `---\ndescription: Go\n---\n- ${mark}\n`,
  "mcps/web.yaml": (mark) => `command: web\nargs:\n  - serve # ${mark}\n`,
  "hooks/stop.yaml": (mark) => `event: Stop\ncommand: echo ${mark}\n`,
  "settings/team.yaml": (mark) => `permissions:\n  deny: ["Bash(${mark}:*)"]\n`,
  "ignore/private.md": (mark) => `.env\n${mark}/\n`,
};

/** Most of these have the name of a spec above. */
const NATIVE_FILES = {
  ".claude/rules/style.md": (mark) => nativeRule(`- ${mark}`),
  ".claude/skills/ship/SKILL.md": (mark) => named("ship", `- ${mark}`),
  ".claude/agents/helper.md": (mark) => named("helper", `- ${mark}`),
  ".claude/commands/go.md": (mark) => `- ${mark}\n`,
  ".claude/skills/ship/notes.md": (mark) => `- ${mark}\n`,
  ".claude/rules/noted.md": (mark) => `---\n# ${mark}\npaths: ["*.go"]\n---\nUse gofmt.\n`,
  ".cursor/rules/style.mdc": (mark) => `---\nglobs: *.ts\nalwaysApply: false\n---\n- ${mark}\n`,
  ".gemini/commands/go.toml": (mark) => `# ${mark}\ndescription = "Go"\nprompt = "Go on."\n`,
  "api/AGENTS.md": (mark) => `- ${mark}\n`,
  "AGENTS.md": (mark) => `- ${mark}\n`,
  ".cursorignore": (mark) => `${mark}/\n`,
};

const PERSONAL_FILES = {
  ".agnostic-ai/local/AGNOSTIC_AI.md": (mark) => `- ${mark}\n`,
  ".agnostic-ai/local/rules/mine.md": (mark) => rule(`- ${mark}`),
  ".agnostic-ai/local/rules/sql.md": (mark) => `::parent\n\n- ${mark}\n`,
  ".agnostic-ai/local/skills/ship/SKILL.md": (mark) => named("ship", `- ${mark}`),
  ".agnostic-ai/local/hooks/mine.yaml": (mark) => `event: Stop\ncommand: echo ${mark}\n`,
  ".claude/skills/ignored/SKILL.md": (mark) => named("ignored", `- ${mark}`),
};

function firstLines(world, path) {
  const marks = Array.from({ length: 7 }, () => world.marks.add(path));
  world.firstLines.push(marks);
  return marks.map((mark) => `- ${mark}`).join("\n");
}

/** The project begins with a source, or with the files of one tool. */
export function writeProject(world, { hasSource, targets, ignored }) {
  world.write(".gitignore", [".env", ".claude/skills/ignored/", ...ignored, ""].join("\n"));
  const [instructions, sql] = hasSource
    ? [".agnostic-ai/AGNOSTIC_AI.md", ".agnostic-ai/rules/sql.md"]
    : ["CLAUDE.md", ".claude/rules/sql.md"];
  world.write(instructions, `${firstLines(world, instructions)}\n`);
  world.write(sql, (hasSource ? rule : nativeRule)(firstLines(world, sql), "*.sql"));
  if (!hasSource) return;
  world.write(CONFIG, `targets: [${targets}]\n`);
  world.write(".agnostic-ai/mcps/db.yaml", "command: db\nenv:\n  DB_KEY: ${DB_KEY}\n");
}

/** Writes one file of the table that does not exist yet. */
function create(world, files, number, table, { folder = "", kind = "text" } = {}) {
  const name = pick(
    Object.keys(table).filter((name) => !(folder + name in files)),
    number,
  );
  return name && world.write(folder + name, table[name](world.marks.add(folder + name, kind)));
}

/** Gives `change` a marked line in one of the files that `where` accepts, and puts its result in the line's place. */
function editLine(world, files, number, where, change) {
  const paths = Object.keys(files).filter((path) => where(path) && /^- (?:text|personal)\d+x/m.test(files[path]));
  // Two branches must often edit the same file.
  const path = pick(
    [...paths, ...paths.filter((path) => path.includes("/sql.")).flatMap((path) => [path, path])],
    number,
  );
  if (!path) return false;
  const lines = files[path].split("\n");
  const at = pick(
    [...lines.keys()].filter((index) => MARKED_LINE.test(lines[index])),
    next(number),
  );
  const kind = lines[at].includes("personal") ? "personal" : "text";
  return world.write(path, lines.toSpliced(at, 1, ...change(lines[at], world.marks.add(path, kind))).join("\n"));
}

function editJson(world, files, path, keys, value) {
  const text = files[path] ?? "{}\n";
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  return world.write(path, applyEdits(text, modify(text, keys, value, { formattingOptions })));
}

const isNative = (path) => !path.startsWith(".agnostic-ai/") && /\.mdc?$/.test(path);
const isPackCopy = (path) => path.startsWith(".agnostic-ai/packs/") && path.endsWith(".md");
const sourceIn = (files) => (path) => isSource(path) || isInPlace(path, files);
const addLine = (line, mark) => [line, `- ${mark}`];
const changeLine = (line, mark) => [`${line} ${mark}`];

export const SOURCE_EDITS = {
  "add a spec": (world, files, number) =>
    CONFIG in files && create(world, files, number, SPECS, { folder: ".agnostic-ai/" }),
  "add a line to a spec": (world, files, number) => editLine(world, files, number, sourceIn(files), addLine),
  "change a line of a spec": (world, files, number) => editLine(world, files, number, sourceIn(files), changeLine),
  "change a server's spec"(world, files, number) {
    const path = pick(
      Object.keys(files).filter((path) => path.startsWith(".agnostic-ai/mcps/")),
      number,
    );
    return path && world.write(path, files[path].replace(/^command: \w+/m, `$&${number % 10}`));
  },
  "delete a spec"(world, files, number) {
    const name = pick(
      Object.keys(SPECS).filter((name) => `.agnostic-ai/${name}` in files),
      number,
    );
    return name && world.remove(`.agnostic-ai/${name.replace("/SKILL.md", "")}`);
  },
  "change the targets"(world, files, number) {
    const text = files[CONFIG]?.replace(/^targets: \[.*]/m, `targets: [${pick(TARGET_SETS, number)}]`);
    return text !== files[CONFIG] && world.write(CONFIG, text);
  },
};

export const HAND_EDITS = {
  "add a line to an output": (world, files, number) => editLine(world, files, number, isNative, addLine),
  "change a line of an output": (world, files, number) => editLine(world, files, number, isNative, changeLine),
  "delete a line of an output"(world, files, number) {
    const mark = pick(
      world.firstLines.flatMap((marks) => marks.slice(1)),
      number,
    );
    const line = `\n- ${mark}\n`;
    const isGenerated = (path) => isNative(path) && files[path].includes("Generated by agf");
    const path = pick(
      Object.keys(files).filter((path) => isGenerated(path) && files[path].includes(line)),
      next(number),
    );
    if (!path) return false;
    world.marks.deleted.add(mark);
    return world.write(path, files[path].replace(line, "\n"));
  },
  "write a native file": (world, files, number) => create(world, files, number, NATIVE_FILES),
  "add an entry to shared JSON"(world, files, number) {
    const path = pick(SHARED_JSON, number);
    const mark = world.marks.add(path);
    if (path !== ".claude/settings.json")
      return editJson(world, files, path, ["mcpServers", mark], { command: "mine" });
    const hook = [["hooks", "Stop", -1], { hooks: [{ type: "command", command: `echo ${mark}` }] }];
    const entries = [[[mark], 1], hook, [["permissions", "deny", -1], `Bash(${mark}:*)`]];
    return editJson(world, files, path, ...pick(entries, next(number)));
  },
  "change an entry in a shared file"(world, files, number) {
    const command = /command"?\s*[:=] "[\w ]+/;
    const path = pick(
      [...SHARED_JSON, SHARED_TOML].filter((path) => command.test(files[path] ?? "")),
      number,
    );
    return path && world.write(path, files[path].replace(command, `$&${world.marks.add(path)}`));
  },
  "add an entry to shared TOML": (world, files) =>
    world.write(
      SHARED_TOML,
      `${files[SHARED_TOML] ?? ""}\n[mcp_servers.${world.marks.add(SHARED_TOML)}]\ncommand = "mine"\n`,
    ),
  "add a comment"(world, files, number) {
    const placeIn = (path) => (path.endsWith(".json") ? /^.*{\n/m : path.endsWith(".toml") ? /^\[.*\n/m : /^---\n/);
    const mayHold = (path) => isNative(path) || path === SHARED_TOML || path === ".gemini/settings.json";
    const path = pick(
      Object.keys(files).filter((path) => mayHold(path) && placeIn(path).test(files[path])),
      number,
    );
    const sign = path?.endsWith(".json") ? "//" : "#";
    return path && world.write(path, files[path].replace(placeIn(path), `$&${sign} ${world.marks.add(path)}\n`));
  },
};

export const PRIVATE_EDITS = {
  "write a personal file": (world, files, number) =>
    CONFIG in files && create(world, files, number, PERSONAL_FILES, { kind: "personal" }),
  "put a secret into the local layer"(world, files, number) {
    const path = `.agnostic-ai/local/mcps/${pick(["db", "mine"], number)}.yaml`;
    const secret = world.marks.add(path, "secret", next(number));
    return CONFIG in files && world.write(path, `command: db\nenv:\n  DB_KEY: ${secret}\n`);
  },
  "put a secret into a file that git does not track"(world, files, number) {
    const tracked = world.gitPaths("ls-files");
    const path = pick(
      [".mcp.json", ".cursor/mcp.json"].filter((path) => !tracked.includes(path)),
      number,
    );
    if (!path) return false;
    const secret = world.marks.add(path, "secret", next(number));
    const hasServer = parse(files[path] ?? "{}")?.mcpServers?.db && number % 3 > 0;
    return hasServer
      ? editJson(world, files, path, ["mcpServers", "db", "env", "DB_KEY"], secret)
      : editJson(world, files, path, ["mcpServers", "own"], { command: "own", env: { OWN_LOGIN: secret } });
  },
  "name a file of secrets in the instructions"(world, files, number) {
    const path = ".agnostic-ai/AGNOSTIC_AI.md";
    if (!(path in files) || ".env" in files) return false;
    world.write(".env", `PASSWORD=${world.marks.add(".env", "secret", number)}\n`);
    return world.write(path, `${files[path]}\nNever print @.env in your work.\n`);
  },
};

export const PACK_EDITS = {
  "publish a version of the pack"(world) {
    const isNew = !world.app.has("../team");
    world.write("../team/rules/team.md", rule(`Version ${world.clock}.\n\nKeep it short.`));
    if (isNew) world.git("-C", "../team", "init", "-q", "-b", "main");
    return world.git("-C", "../team", "add", "-A") && world.git("-C", "../team", "commit", "-qm", "version");
  },
  "edit the line that each version of the pack changes"(world, files, number) {
    const path = pick(
      Object.keys(files).filter((path) => /^Version \d+\./m.test(files[path]) && !path.endsWith(".patch")),
      number,
    );
    return path && world.write(path, files[path].replace(/^Version \d+\./m, `$& ${world.marks.add(path)}`));
  },
  "edit the copy of the pack"(world, files, number) {
    const copy = Object.keys(files).find(isPackCopy);
    const path = copy && pick([copy, copy.replace(/\w+\.md$/, "added.md")], number);
    return path && world.write(path, `${files[path] ?? ""}- ${world.marks.add(path)}\n`);
  },
};
