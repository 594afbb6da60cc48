// Tests a call against permission rules in Claude Code's syntax, for tools that have no such rules.
const { existsSync, readdirSync, realpathSync } = require("node:fs");
const { basename, dirname, isAbsolute, join, relative, resolve, sep } = require("node:path");

// Without a file name, `require` does not read the project's package.json, which may not parse.
module.filename = "";
const { commandsOf, isPlain } = require(join(__dirname, "commands.cjs"));
const { callsOfPatch } = require(join(__dirname, "payload.cjs"));

const RUN_PLAINLY =
  "To ask, run the command by itself, with no redirection or variable, and with special characters in quotes.";

/** What the tools call the folder in which a command is to run. */
const FOLDER_KEYS = ["dir_path", "working_directory", "workdir", "directory", "cwd", "Cwd"];

/** A variable, or a command's output, in the place of a path's first folder. */
const COMPUTED = /^(?:\$\w+|\$\{[^}]*\}|\$\(.*\)|`.*`)(?=\/)/s;

const home = () => require("node:os").homedir();
const isFolder = (path) => existsSync(join(path, "/"));

/** `*` stands for any text. No regular expression, whose time could grow with every star. */
function isLike(pattern, text) {
  const parts = pattern.split("*");
  if (parts.length === 1) return pattern === text;
  let at = parts[0].length;
  for (const part of parts.slice(1, -1)) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.startsWith(parts[0]) && text.endsWith(parts.at(-1)) && text.length - parts.at(-1).length >= at;
}

function coversCommand(written, { line, commands }) {
  const pattern = written.replace(/:\*$/, " *").replace(/\s+/g, " ");
  const patterns = [pattern, pattern.replace(/ \*$/, "")].flatMap((text) => [text, text.replace(/['"]/g, "")]);
  const texts = commands.flatMap(({ path, program, args }) => [path, program].map((name) => [name, ...args].join(" ")));
  return [line.trim(), ...texts].some((text) => patterns.some((form) => isLike(form, text)));
}

function globExpression(start, glob, flags) {
  const source = glob.replace(/\*\*\/|\/\*\*$|\*+|\[[!^]?(?:\w-\w|[^\]\\/-])+\]|\\?./gs, (part) => {
    const wild = { "**/": "(?:.*/)?", "/**": "/.+", "?": "[^/]" }[part] ?? (part[0] === "*" && "[^/]*");
    if (wild) return wild;
    // A range that runs backwards matches nothing in a glob, but is an error here.
    if (part.length > 2) return part.replace("[!", "[^").replace(/(\w)-(\w)/g, (all, a, b) => (a <= b ? all : ""));
    return part.at(-1).replace(/[$()*+.?[\\\]^{|}]/, "\\$&");
  });
  return new RegExp(`^${start}${source}$`, flags);
}

/** As in `.gitignore`; `//` starts at the top of the disk, and `~/` in the home folder. */
function fileTest(pattern, root) {
  const [, start = "", glob] = /^!?(\/\/|~\/|\.?\/)?(.*?)\/?$/s.exec(pattern);
  const base = start === "//" ? resolve("/") : start === "~/" ? home() : root;
  const isAnchored = (start !== "" && start !== "./") || glob.replace(/\/\*\*$/, "").includes("/");
  const expression = globExpression(isAnchored ? "" : "(?:.*/)?", glob, "is");
  return (file, isAbove) => {
    const path = relative(base, file).replaceAll(sep, "/");
    const isInside = !/^(?:$|\.\.(?:\/|$))/.test(path) && !isAbsolute(path);
    return isInside && (isAbove || !pattern.endsWith("/")) && expression.test(path);
  };
}

/** The pattern that covers a file or a folder above it. On each level the last one counts, and `!` lets it out. */
function coveringPattern(patterns, file, root) {
  const tests = patterns.map((pattern) => fileTest(pattern, root));
  // A call on a folder is a call on what is in it.
  const start = isFolder(file) ? join(file, "\u0001") : file;
  for (let level = start; level !== dirname(level); level = dirname(level)) {
    const last = patterns.findLast((_, at) => tests[at](level, level !== start));
    if (last && !last.startsWith("!")) return last;
  }
  return undefined;
}

function realPath(file) {
  if (existsSync(file)) return realpathSync(file);
  return dirname(file) === file ? file : join(realPath(dirname(file)), basename(file));
}

function namesIn(folder) {
  try {
    return readdirSync(folder);
  } catch {
    // The shell, too, passes over what it cannot list.
    return [];
  }
}

function filesLike(path) {
  if (!/[*?[]/.test(path)) return [path];
  const glob = basename(path);
  const expression = globExpression(glob[0] === "." ? "" : "(?!\\.)", glob);
  return filesLike(dirname(path)).flatMap((folder) =>
    namesIn(folder).flatMap((name) => (name === glob || expression.test(name) ? join(folder, name) : [])),
  );
}

function gitRoot(folder) {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : gitRoot(dirname(folder));
}

/** Nothing for a folder that cannot be worked out. */
function computedFolder(text, folder, root) {
  if (/^\$\{?HOME\}?$/.test(text)) return home();
  if (/^\W+pwd\W*$/i.test(text)) return folder;
  if (/\b(?:mk)?te?mp(?:_?dir)?\b/i.test(text)) return require("node:os").tmpdir();
  if (text.includes("--show-toplevel")) return gitRoot(folder);
  return /project|root/i.test(text) ? root : undefined;
}

/** The files that a shell's word stands for. */
function expand(word, folder, root) {
  const written = word.replace(/^~(?=\/)/, "$HOME");
  const [computed = ""] = COMPUTED.exec(written) ?? [];
  const rest = written.slice(computed.length);
  // An unknown folder is taken for the root, where rules hold, if a plain name follows it.
  const start =
    computed && (computedFolder(computed, folder, root) ?? (/^\/[^/*?[]+(?:\/|$)/.test(rest) ? root : null));
  if (start === null) return [];
  const path = start + rest;
  const file = resolve(folder, path);
  const found = /[*?[]/.test(word) ? filesLike(file) : [];
  // Brackets may be part of a name.
  return found.length > 0 && /[*?]/.test(word) ? found : [file, ...found];
}

/** Where a shell is after a command. `last` is for `cd -`, `pushed` for `popd`, and `outer` for the end of a subshell. */
function placeAfter({ program, args }, place, root) {
  const { folder, last = root, pushed, outer } = place;
  if (program === "(") return { ...place, outer: place };
  if (program === ")") return outer ?? place;
  if (program === "popd") return { ...(pushed ?? place), last: folder, outer };
  if (program !== "cd" && program !== "pushd") return place;
  const word = args.find((arg) => !/^-./.test(arg)) ?? "~";
  const next = /^(?:-|\$OLDPWD)$/.test(word) ? last : (expand(`${word || "."}/`, folder, root)[0] ?? root);
  return { folder: next, last: folder, pushed: program === "pushd" ? place : pushed, outer };
}

/** What a call does, as far as can be seen. */
function effectsOf(payload, root) {
  const { tool_input: input = {}, cwd } = payload;
  const tools = payload.tools ?? [payload.tool_name];
  const line = tools.includes("Bash") ? String(input.command ?? "") : "";
  const commands = commandsOf(line);
  const named = [input.file_path ?? (tools.includes("Grep") ? input.path : undefined), input.include].flat();
  const own = named.flatMap((path) => (typeof path === "string" ? expand(path, cwd, root) : []));
  const isWrite = tools.some((tool) => /^(?:Edit|Write|Delete|MultiEdit|NotebookEdit)$/.test(tool));
  const reads = tools.includes("Read") || tools.includes("Grep") ? own : [];
  const writes = isWrite ? own : [];
  const removes = [];
  const start = FOLDER_KEYS.map((key) => input[key]).find((path) => typeof path === "string") ?? ".";
  let place = { folder: resolve(cwd, start) };
  for (const command of commands) {
    const files = (words) => words.flatMap((word) => expand(word, place.folder, root));
    const patched = command.program === "apply_patch" ? callsOfPatch(line).map((call) => call.input.file_path) : [];
    const copied = files(command.target ? [command.target] : []).flatMap((target) =>
      command.copies.length > 0 && (isFolder(target) || command.target.endsWith("/"))
        ? files(command.copies).map((file) => join(target, basename(file)))
        : target,
    );
    reads.push(...files(command.reads));
    writes.push(...files([...command.writes, ...patched]), ...copied);
    removes.push(...files(command.removes));
    place = placeAfter(command, place, root);
  }
  const withLinks = (files) => files.flatMap((file) => [file, realPath(file)]);
  return { tools, input, line, commands, reads: withLinks(reads), writes: withLinks([...writes, ...removes]), removes };
}

function parseRule(rule) {
  const [, tool, pattern] = /^([^(]*)(?:\((.*)\))?$/s.exec(rule);
  return { tool: tool === "Task" ? "Agent" : tool, pattern };
}

/** As in Claude Code, what may not be read may not be changed either. */
function filesFor(tool, { reads, writes }) {
  return { Read: [...reads, ...writes], Edit: writes, Write: writes }[tool];
}

function coversCall({ tool, pattern }, effects) {
  const { tools, input } = effects;
  const isTool = (name) => isLike(tool, name) || (tool.startsWith("mcp__") && name.startsWith(`${tool}__`));
  if (!tools.some(isTool)) return false;
  if (pattern === undefined) return true;
  if (tool === "Bash") return coversCommand(pattern, effects);
  if (tool !== "WebFetch") return isLike(pattern, String(input.subagent_type ?? input.skill ?? input.file_path));
  const url = /^\w+:\/\//.test(input.url) ? input.url : `https://${input.url}`;
  return URL.canParse(url) && isLike(pattern.toLowerCase(), `domain:${new URL(url).hostname.replace(/\.$/, "")}`);
}

/** What patterns name outright, below a folder that is removed or moved. */
function removedWith({ removes }, patterns, root) {
  const named = patterns.map((pattern) => join(root, pattern.replace(/[^/]*[*?[].*/s, "")));
  return named.filter((file) => removes.some((folder) => file.startsWith(folder + sep)) && existsSync(file));
}

/** The first of `rules` that covers the call. */
function firstRule(rules, effects, root) {
  const parsed = rules.map((entry) => ({ ...entry, ...parseRule(entry.rule) }));
  for (const tool of ["Read", "Edit", "Write"]) {
    const own = parsed.filter((rule) => rule.tool === tool && rule.pattern !== undefined);
    const patterns = own.map(({ pattern }) => pattern);
    for (const file of [...filesFor(tool, effects), ...removedWith(effects, patterns, root)]) {
      const covering = coveringPattern(patterns, file, root);
      if (covering) return own[patterns.indexOf(covering)];
    }
  }
  return parsed.find((rule) => !(rule.pattern && filesFor(rule.tool, effects)) && coversCall(rule, effects));
}

/** Whether a hook's `if` holds for a call. */
function applies(rule, payload, root) {
  const { tool, pattern } = parseRule(rule);
  const effects = payload.tool_name && effectsOf(payload, root);
  const tools = tool === "Edit" && pattern ? ["Edit", "Write"] : [tool];
  return Boolean(
    effects && tools.some((name) => coversCall({ tool: name }, effects)) && firstRule([{ rule }], effects, root),
  );
}

function judge({ deny = [], ask = [], ignore = [] }, payload, root) {
  const effects = effectsOf(payload, root);
  const explain = (decision, verb, { rule, reason = "" }) => ({
    decision,
    reason: `The project's rule ${rule} ${verb} this call. ${reason}`.trim(),
  });
  const denied = firstRule(deny, effects, root);
  if (denied) return explain("deny", "denies", denied);
  // In an ignore list, unlike in a rule, `a/**` starts at the root.
  const patterns = ignore.map((pattern) => pattern.replace(/^(!?)(?=[^!/].*\/.)/, "$1/"));
  const ignored = filesFor("Read", effects).find((file) => coveringPattern(patterns, file, root));
  if (ignored) return { decision: "deny", reason: `${relative(root, ignored)} is on the project's ignore list.` };
  const asks = (sees) => ask.filter(({ unless }) => unless === sees);
  // The tool's policy asks about the commands that it makes out. A hook's question could beat the user's own denial.
  const hidden = { ...effects, line: "", commands: effects.commands.filter(({ isDirect }) => !isDirect) };
  const missed =
    firstRule(asks("direct"), hidden, root) ?? firstRule(asks("plain"), isPlain(effects.line) ? hidden : effects, root);
  if (missed) return explain("deny", "needs the user's approval for", { ...missed, reason: RUN_PLAINLY });
  const asked = firstRule(asks(undefined), effects, root);
  return asked ? explain("ask", "holds back", asked) : {};
}

module.exports = { applies, judge };
