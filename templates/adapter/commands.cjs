// Finds the simple commands in a shell line, and the files that they are seen to read or change.
const { basename } = require("node:path");

/** Words that only lead up to the command that runs. */
const LEADS = /^(?:\w+=.*|[!{]|if|then|elif|else|while|until|do)$/s;
const WRAPPERS = /^(?:sudo|doas|env|command|builtin|exec|time|timeout|nice|nohup|stdbuf|setsid|xargs)$/;
const SHELLS = /^(?:(?:ba|z|da|k)?sh|pwsh|powershell)$/;
const READERS =
  /^(?:cat|tac|head|tail|less|more|bat|nl|od|xxd|hexdump|strings|base64|cut|sort|uniq|wc|diff|source|\.|type|Get-Content)$/;
/** Readers whose first operand is a pattern or a program, unless an option gives that. */
const FILTERS = /^(?:[ef]?grep|rg|sed|awk|perl|jq|yq)$/;
const COPIERS = /^(?:cp|mv|install|rsync)$/;
const REMOVERS = /^(?:rm|unlink|shred|Remove-Item)$/;
const WRITERS = /^(?:tee|touch|truncate|Set-Content|Add-Content|Out-File)$/;

/** The options that take a value: the letters of each program, and the long names of all. */
const VALUED = new Map(
  Object.entries({ grep: "ABCDdefm", rg: "ABCEMTdefgjmrt", sed: "ef", awk: "Ffv", perl: "EIMe", cp: "t", mv: "t" }),
);
const VALUED_LONG =
  /^--(?:regexp|expression|file|(?:ex|in)clude(?:-dir)?|i?glob|type(?:-not)?|(?:\w+-)?context|max-\w+|target-directory)$/;

const TOKEN =
  /(?<redirect>\d*(?:<<<|<<-?|[<>]&|&>>?|>>|>\||[<>](?!\()))|(?<open>[$<>]\(|`)|(?<end>[;&|()\n])|(?<space>[^\S\n]+|\\\n)|'(?<text>[^']*)'|(?<quote>")|\\(?<escaped>.)|(?<plain>[^\s;&|()`<>'"\\$]+|.)/sy;
const QUOTED_TOKEN = /(?<open>\$\(|`)|(?<quote>")|\\(?<escaped>[$`"\\])|(?<text>[^$`"\\]+|.)/sy;
const BRACES = /(?<!\$)\{([^{},]*,[^{}]*)\}/;

const newCommand = (...words) => ({ words, reads: [], writes: [] });
/** The commands `(` and `)` stand around those of another shell, whose `cd` ends with it. */
const inSubshell = (commands) => [newCommand("("), ...commands, newCommand(")")];

function expandBraces(word) {
  const expanded = (text) => {
    const match = BRACES.exec(text);
    return match ? match[1].split(",").map((part) => text.replace(BRACES, () => part)) : text;
  };
  let words = [word];
  while (word.length < 4096 && words.length < 64 && words.some((text) => BRACES.test(text)))
    words = words.flatMap(expanded);
  return words;
}

/** In a here-document, which `isText` stands for, only `$(...)` and backticks are special. */
function split(line, depth = 0, isText = false) {
  // `shell` is the state of the innermost parentheses or backticks, and `outer` holds those around them.
  const [commands, documents, outer] = [[], [], []];
  let [shell, at] = [{ command: newCommand(), inQuotes: isText }, 0];
  const addText = (text) => Object.assign(shell, { word: (shell.word ?? "") + text });
  const endWord = () => {
    const { command, word, redirect, isQuoted, hasBraces } = shell;
    if (word === undefined) return;
    if (!redirect) command.words.push(...(hasBraces ? expandBraces(word) : [word]));
    else if (/(?<!<)<<-?$/.test(redirect)) documents.push({ mark: word, isQuoted, command });
    else if (!/<<<|&$/.test(redirect)) command[redirect.endsWith("<") ? "reads" : "writes"].push(word);
    Object.assign(shell, { word: undefined, redirect: undefined, isQuoted: false, hasBraces: false });
  };
  const endCommand = () => {
    endWord();
    commands.push(shell.command);
    shell.command = newCommand();
  };
  const enter = (opener) => {
    commands.push(newCommand("("));
    outer.push(shell);
    shell = { command: newCommand(), opener, start: at - opener.length };
  };
  const leave = () => {
    endCommand();
    commands.push(newCommand(")"));
    const { opener, start } = shell;
    shell = outer.pop();
    // A short one keeps its text, which may name a folder.
    if (opener !== "(") addText(at - start < 100 ? line.slice(start, at) : "$()");
  };
  const lineEnd = (from) => (line.includes("\n", from) ? line.indexOf("\n", from) : line.length);
  // The lines of a here-document are text, unless a shell is given them.
  const readDocument = ({ mark, isQuoted, command }) => {
    let end = at;
    while (end < line.length && line.slice(end, lineEnd(end)).trim() !== mark) end = lineEnd(end) + 1;
    // With no closing line, the `<<` was arithmetic.
    if (end >= line.length) return;
    const isScript = SHELLS.test(command.words[0] ?? "");
    if (depth < 8 && (isScript || !isQuoted))
      for (const inner of inSubshell(split(line.slice(at, end), depth + 1, !isScript))) commands.push(inner);
    at = lineEnd(end);
  };
  while (at < line.length) {
    const token = shell.inQuotes ? QUOTED_TOKEN : TOKEN;
    token.lastIndex = at;
    const { redirect, open, end, space, text, quote, escaped, plain } = token.exec(line).groups;
    at = token.lastIndex;
    if (shell.word === undefined && plain?.startsWith("#")) at = lineEnd(at);
    else if (open === "`" ? shell.opener === "`" : end === ")" && shell.opener) leave();
    else if (open) enter(open);
    else if (end) {
      endCommand();
      if (end === "(") enter(end);
      if (end === "\n") documents.splice(0).forEach(readDocument);
    } else if (space || redirect) {
      endWord();
      shell.redirect = redirect ?? shell.redirect;
    } else {
      addText(text ?? escaped ?? plain ?? "");
      shell.isQuoted ||= plain === undefined;
      shell.hasBraces ||= plain?.includes("{");
      if (quote && !(isText && outer.length === 0)) shell.inQuotes = !shell.inQuotes;
    }
  }
  // A quote that never closes was misread, as PowerShell's may be, and must not hide the rest of the line.
  if ((outer.length > 0 || (shell.inQuotes && !isText)) && /["`]/.test(line))
    return split(line.replace(/["`]/g, " "), depth, isText);
  if (!isText || outer.length > 0) endCommand();
  return commands;
}

function parseArguments(program, args) {
  const letters = VALUED.get(program.replace(/^[ef]grep$/, "grep"));
  const short = letters && new RegExp(`^-\\w*?([${letters}])(.*)`, "s");
  const [operands, options] = [[], []];
  for (let at = 0; at < args.length; at++) {
    const word = args[at];
    const [, name, value] = /^(--[\w-]+)=?(.*)/s.exec(word) ?? short?.exec(word) ?? [];
    if (word === "--") return { operands: [...operands, ...args.slice(at + 1)], options };
    if (!word.startsWith("-")) operands.push(word);
    else if (/^--arg(?:json)?$/.test(word)) at += 2;
    else if (name?.length === 1 || VALUED_LONG.test(name)) options.push([name, value || (args[++at] ?? "")]);
  }
  return { operands, options };
}

/** `copies` go to `target`, or into it if that is a folder. */
function filesOf(program, args) {
  if (program === "git" && /^(?:rm|mv)$/.test(args[0]) && !args.includes("--cached"))
    return filesOf(args[0], args.slice(1));
  const { operands, options } = parseArguments(program, args);
  const values = (names) => options.flatMap(([name, value]) => (names.test(name) ? value : []));
  if (READERS.test(program)) return { reads: operands };
  if (WRITERS.test(program)) return { writes: operands };
  if (REMOVERS.test(program)) return { removes: operands };
  if (COPIERS.test(program)) {
    const target = values(/^(?:t|--target-directory)$/)[0] ?? operands.pop();
    return { [program === "mv" ? "removes" : "reads"]: operands, copies: operands, target };
  }
  if (!FILTERS.test(program) || (program === "rg" && args.includes("--files"))) return {};
  const files = operands.slice(values(/^(?:[ef]|--regexp|--expression|--file)$/).length > 0 ? 0 : 1);
  const inPlace = /^(?:sed|perl|yq)$/.test(program) && args.some((word) => /^-[a-zE\d]*i|^--in-?place/.test(word));
  const globs = values(/^(?:g|--include|--i?glob)$/).filter((glob) => !glob.startsWith("!") && /\w/.test(glob));
  const picked = (files.length > 0 ? files : ["."]).flatMap((folder) => globs.map((glob) => `${folder}/${glob}`));
  return { reads: [...files, ...picked, ...values(/^(?:f|--file)$/)], writes: inPlace ? files : [] };
}

/** A command as it is written, and each command that it is seen to start. */
function unwrap({ words, ...redirected }, depth) {
  const start = words.findIndex((word) => !LEADS.test(word));
  const [path = "", ...args] = start < 0 ? [] : words.slice(start);
  const program = basename(path);
  const isDirect = depth === 0 && start === 0 && path === program;
  const own = { path, program, args, isDirect, removes: [], ...filesOf(program, args) };
  for (const use of ["reads", "writes"]) own[use] = redirected[use].concat(own[use] ?? []);
  if (depth >= 8) return [own];
  if (WRAPPERS.test(program) && !(program === "command" && /^-[vV]$/.test(args[0] ?? ""))) {
    // Nothing says which of a wrapper's options take a value, so a word after an option may or may not be the program.
    const first = args.findIndex((word, at) => !/^(?:-|\d|\w+=)/.test(word) && !args[at - 1]?.startsWith("-"));
    const starts = [...args.keys()].slice(0, Math.min(first < 0 ? args.length : first + 1, 8));
    const inner = (at) => unwrap({ ...newCommand(), words: args.slice(at) }, depth + 2);
    return [own, ...starts.filter((at) => !args[at].startsWith("-")).flatMap(inner)];
  }
  const option = SHELLS.test(program) ? args.findIndex((word) => /^-(?:[a-z]*c|Command)$/.test(word)) : -1;
  const script = program === "eval" ? args.join(" ") : option < 0 ? undefined : args[option + 1];
  if (!script) return [own];
  const started = split(script, depth + 1);
  return [own, ...(option < 0 ? started : inSubshell(started)).flatMap((command) => unwrap(command, depth + 1))];
}

function commandsOf(line) {
  return split(line).flatMap((command) => unwrap(command, 0));
}

/** Whether a line has only literal words, joined by `&&`, `||`, `;` or `|`. */
function isPlain(line) {
  const bare = line.trim().replace(/'[^']*'|"[^"$`\\]*"|&&/g, "x");
  return /^[\w \t./:=@%+,;|-]*$/.test(bare) && !/(?:^|[;|&])\s*(?:\w+=|(?:if|for|while|until)\s)/.test(line);
}

module.exports = { commandsOf, isPlain };
