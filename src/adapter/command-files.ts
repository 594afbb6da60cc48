/** The files that common programs read or change, as their arguments name them. */

export interface FileUse {
  reads?: string[];
  writes?: string[];
  removes?: string[];
  /** The files that go to `target`, or into it if that is a folder. */
  copies?: string[];
  target?: string;
}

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

interface Arguments {
  operands: string[];
  /** Only those that have a value. */
  options: { name: string; value: string }[];
}

function parseArguments(program: string, args: string[]): Arguments {
  const letters = VALUED.get(program.replace(/^[ef]grep$/, "grep"));
  const short = letters ? new RegExp(`^-\\w*?([${letters}])(.*)`, "s") : undefined;
  const { operands, options }: Arguments = { operands: [], options: [] };
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? "";
    const [, name = "", value] = /^(--[\w-]+)=?(.*)/s.exec(word) ?? short?.exec(word) ?? [];
    if (word === "--") return { operands: [...operands, ...args.slice(at + 1)], options };
    if (!word.startsWith("-")) operands.push(word);
    else if (/^--arg(?:json)?$/.test(word)) at += 2;
    else if (name.length === 1 || VALUED_LONG.test(name)) options.push({ name, value: value || (args[++at] ?? "") });
  }
  return { operands, options };
}

export function filesOf(program: string, args: string[]): FileUse {
  const [verb = ""] = args;
  if (program === "git" && /^(?:rm|mv)$/.test(verb) && !args.includes("--cached")) return filesOf(verb, args.slice(1));
  const { operands, options } = parseArguments(program, args);
  const values = (names: RegExp): string[] => options.flatMap(({ name, value }) => (names.test(name) ? value : []));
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
