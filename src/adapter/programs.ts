/** Which files a common program reads or changes, as its arguments name them. */

export interface FileUse {
  /** A folder among these is skipped, as `cat` skips it. */
  reads?: string[];
  /** These are read with all that is in them. */
  searches?: string[];
  writes?: string[];
  removes?: string[];
  /** Git sets these back, with every tracked file in them. */
  resets?: string[];
  /** Git changes files that the line does not name. This is a git command that lists them. */
  listedBy?: string[];
  /** The files that go to `target`, or into it if that is a folder. */
  copies?: string[];
  target?: string;
  /** Files that hold a patch, which it applies. Set but empty where the patch comes on its input. */
  patches?: string[];
  /** The folder that the paths start in, where an option gives one. */
  folder?: string;
}

export interface Arguments {
  operands: string[];
  /** The values of the options with these names. A short option's name has no dash. */
  values(names: RegExp): string[];
  has(option: RegExp): boolean;
  /** The word after each such option, for a program whose long options have one dash. */
  after(option: RegExp): string[];
}

/** The long options that take a value, in any of the programs. */
const VALUED_LONG =
  /^--(?:regexp|expression|file|(?:ex|in)clude(?:-dir)?|i?glob|type(?:-not)?|(?:\w+-)?context|max-\w+|(?:target-)?directory|output(?:-document)?|upload-file|data(?:-binary)?|form|source|config|ignore-path|input|message|reference)$/;

/** `letters` are the short options that take a value. */
export function parseArguments(args: string[], letters = ""): Arguments {
  const short = letters ? new RegExp(`^-\\w*?([${letters}])(.*)`, "s") : undefined;
  const options: [name: string, value: string][] = [];
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const operands: string[] = [];
  for (let at = 0; at < end; at++) {
    const word = args[at] ?? "";
    const [, name = "", value] = /^(--[\w-]+)=?(.*)/s.exec(word) ?? short?.exec(word) ?? [];
    if (!word.startsWith("-")) operands.push(word);
    else if (/^--arg(?:json)?$/.test(word)) at += 2;
    else if (name.length === 1 || VALUED_LONG.test(name)) options.push([name, value || (args[++at] ?? "")]);
  }
  return {
    operands: operands.concat(args.slice(end + 1)),
    values: (names) => options.flatMap(([name, value]) => (names.test(name) ? value : [])),
    has: (option) => args.slice(0, end).some((word) => option.test(word)),
    after: (option) => args.filter((_, at) => option.test(args[at - 1] ?? "")),
  };
}

type Reader = (args: Arguments, program: string) => FileUse;

const RECURSIVE = /^-[a-zA-Z]*[rR]|^--recursive$/;

/** The first operand is a pattern or a program, unless an option gives that. */
const filter: Reader = ({ operands, values, has }, program) => {
  if (program === "rg" && has(/^--files$/)) return {};
  const given = /^[jy]q$/.test(program) ? [] : values(/^(?:[ef]|--regexp|--expression|--file)$/);
  const files = operands.slice(given.length > 0 ? 0 : 1);
  const inPlace =
    (/^(?:g?sed|perl|ruby|yq)$/.test(program) && has(/^-[a-zE\d]*i|^--in-?place/)) ||
    (program.endsWith("awk") && values(/^i$/).includes("inplace"));
  const globs = values(/^(?:g|--include|--i?glob)$/).filter((glob) => !glob.startsWith("!") && /\w/.test(glob));
  const picked = (files.length > 0 ? files : ["."]).flatMap((folder) => globs.map((glob) => `${folder}/${glob}`));
  const isDeep = /^(?:rg|ag|ack)$/.test(program) || (program.endsWith("grep") && has(RECURSIVE));
  const reads = [...files, ...picked, ...values(/^(?:f|--file)$/)];
  return { reads, searches: isDeep ? files : [], writes: inPlace ? files : [] };
};

const copier: Reader = ({ operands, values, has }, program) => {
  const [given] = values(/^(?:t|--target-directory)$/);
  const isLink = program === "ln";
  const sources = given || (isLink && operands.length === 1) ? operands : operands.slice(0, -1);
  const target = given ?? (sources === operands ? "." : operands.at(-1));
  if (program === "mv") return { removes: sources, copies: sources, target };
  const searches = has(/^-[a-zA-Z]*[arR]|^--(?:recursive|archive)$/) ? sources : [];
  return { ...(isLink ? {} : { reads: sources, searches }), copies: sources, target };
};

const tar: Reader = ({ operands, values, has }) => {
  // In `tar czf a.tgz b`, the options have no dash.
  const mode = has(/^-[a-zA-Z]*[cxtru]|^--(?:create|extract|list)$/) ? "" : (operands[0] ?? "");
  const rest = operands.slice(mode === "" ? 0 : mode.includes("f") ? 2 : 1);
  const archive = mode.includes("f") ? operands.slice(1, 2) : values(/^(?:f|--file)$/);
  const [folder = "."] = values(/^(?:C|--directory)$/);
  const members = rest.map((path) => (path.startsWith("/") ? path : `${folder}/${path}`));
  if (/[cru]/.test(mode) || has(/^-[a-zA-Z]*[cru]|^--create$/)) return { searches: members, writes: archive };
  const extracts = mode.includes("x") || has(/^-[a-zA-Z]*x|^--extract$/);
  return { reads: archive, writes: extracts ? [folder, ...members] : [] };
};

/** A formatter is about the files that it is given. A folder is left to the formatter's own ignore list. */
const formatter: Reader = ({ operands, has }, program) => {
  const byDefault =
    /^(?:black|isort|rustfmt|dos2unix|unix2dos)$/.test(program) || /^(?:format|fix)$/.test(operands[0] ?? "");
  const writes = has(/^(?:-[wi]|--write|--fix|--in-place)$/) || (byDefault && program !== "biome");
  return writes && !has(/^--(?:check|diff|dry-run)/) ? { writes: operands.filter((path) => /\.\w+$/.test(path)) } : {};
};

/** Puts a path in the place of its variable: after `p = "a"`, `open(p)` becomes `open("a")`. The same for `Path("a")`. */
function withoutVariables(code: string): string {
  const parts =
    /\b(\w+) ?= ?(?:((?:pathlib\.)?Path\()?(["'][^"'\n]{1,300}["'])\)?(?= *(?:[;#\n]|$)))?|(?<=\()(\w+)(?=[,)])|(?<![\w.])(\w+)(?=\.\w+\()/g;
  const paths = new Map<string, string | undefined>();
  return code.replace(parts, (text, assigned, _, path, argument, object) => {
    if (assigned) paths.set(assigned, path);
    const known = paths.get(argument ?? object);
    return !known ? text : object ? `Path(${known})` : known;
  });
}

/** The files that code in an argument or a here-document opens by a literal name, in Python, Node, Ruby or .NET. */
export function filesInCode(code: string): FileUse {
  const calls =
    /\b(\w+)\(\s*r?(["'`])([^"'`\n]{1,300})\2\s*(?:,\s*(?:mode\s*=\s*)?["']([rwaxbt+]{1,3})["']|(?=\)\s*\.(\w+))|)/g;
  const use = { reads: [] as string[], writes: [] as string[] };
  for (const [, name = "", , path = "", mode = "", method = ""] of withoutVariables(code).matchAll(calls)) {
    const action = name === "Path" ? method : name;
    const changes = /^(?:(?:write|append)(?:file|_|all|$)|(?:unlink|rm|rmtree|remove|rename|truncate)(?:sync)?$)/i;
    if (changes.test(action) || (action === "open" && /[wax+]/.test(mode))) use.writes.push(path);
    else if (/^(?:open$|read|createReadStream$|require$)/i.test(action) && !/^readdir/.test(action))
      use.reads.push(path);
  }
  return use;
}

const attachments = (values: string[]): string[] =>
  values.flatMap((value) => /^(?:\w+=)?@([^;]+)/.exec(value)?.[1] ?? []);

/** Each row has the programs' names, their short options that take a value, and what they do. */
const PROGRAMS: [names: RegExp, valued: string, read: Reader][] = [
  [
    /^(?:z?cat|tac|head|tail|less|more|bat|nl|od|xxd|hexdump|strings|base64|wc|cmp|comm|join|paste|column|fold|rev|source|\.)$/,
    "",
    ({ operands }) => ({ reads: operands }),
  ],
  [/^json\.tool$/, "", ({ operands }) => ({ reads: operands.slice(0, 1), writes: operands.slice(1) })],
  [/^openssl$/, "", ({ after }) => ({ reads: after(/^-(?:in|key|inkey)$/), writes: after(/^-(?:key)?out$/) })],
  [/^pg_dump$/, "f", ({ values }) => ({ writes: values(/^(?:f|--file)$/) })],
  [/^cut$/, "bcdf", ({ operands }) => ({ reads: operands })],
  [/^diff$/, "Ux", ({ operands }) => ({ searches: operands })],
  [/^(?:sort|iconv)$/, "kot", ({ operands, values }) => ({ reads: operands, writes: values(/^(?:o|--output)$/) })],
  [/^uniq$/, "fsw", ({ operands }) => ({ reads: operands, writes: operands.slice(1) })],
  [/^[efz]?grep$/, "ABCDdefm", filter],
  [/^(?:rg|ag|ack)$/, "ABCEMTdefgjmrt", filter],
  [/^g?sed$/, "ef", filter],
  [/^g?awk$/, "Ffiv", filter],
  [/^(?:perl|ruby)$/, "EIMe", filter],
  [/^(?:jq|yq)$/, "", filter],
  [/^sd$/, "", ({ operands }) => ({ writes: operands.slice(2) })],
  [/^(?:cp|mv|ln)$/, "t", copier],
  [/^install$/, "gmot", copier],
  [/^(?:rsync|scp)$/, "e", copier],
  [/^(?:rm|rmdir|unlink|shred|trash|rimraf)$/, "", ({ operands }) => ({ removes: operands })],
  [/^(?:tee|sponge|mkdir|vim?|nvim|nano|emacs|ed|ex|chmod|chown)$/, "", ({ operands }) => ({ writes: operands })],
  [/^(?:touch|truncate)$/, "drst", ({ operands }) => ({ writes: operands })],
  [/^(?:gzip|gunzip|bzip2|xz)$/, "", ({ operands, has }) => ({ [has(/^-\w*[cklt]/) ? "reads" : "writes"]: operands })],
  [
    /^dd$/,
    "",
    ({ operands }) => {
      const named = (key: string) => operands.flatMap((word) => (word.startsWith(key) ? word.slice(key.length) : []));
      return { reads: named("if="), writes: named("of=") };
    },
  ],
  [/^tar$/, "Cf", tar],
  [/^zip$/, "x", ({ operands }) => ({ searches: operands.slice(1), writes: operands.slice(0, 1) })],
  [/^unzip$/, "d", ({ operands, values }) => ({ reads: operands.slice(0, 1), writes: values(/^d$/) })],
  [
    /^curl$/,
    "AFHTXdou",
    ({ values }) => ({
      reads: [...values(/^(?:T|--upload-file)$/), ...attachments(values(/^(?:[Fd]|--form|--data.*)$/))],
      writes: values(/^(?:o|--output)$/),
    }),
  ],
  [/^wget$/, "OP", ({ values }) => ({ writes: values(/^(?:[OP]|--output-document)$/) })],
  [
    /^patch$/,
    "dip",
    ({ operands, values, has }) =>
      has(/^--dry-run$/)
        ? {}
        : {
            writes: operands.slice(0, 1),
            patches: [...values(/^(?:i|--input)$/), ...operands.slice(1)],
            folder: values(/^d$/)[0],
          },
  ],
  [
    /^(?:prettier|biome|eslint|black|ruff|isort|gofmt|rustfmt|clang-format|shfmt|sqlfluff|dos2unix|unix2dos)$/,
    "c",
    formatter,
  ],
];

/** `program` is a plain name. */
export function filesOfProgram(program: string, args: string[]): FileUse {
  const [, valued, read] = PROGRAMS.find(([names]) => names.test(program)) ?? [];
  return read?.(parseArguments(args, valued), program) ?? {};
}
