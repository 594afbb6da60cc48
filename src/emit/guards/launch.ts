/** Writes the command lines that start the adapter, and reads them back. */
import { GATES } from "../../adapter/dialect.ts";
import { asList, type Fields, isFields, withoutUndefined } from "../../syntax/data.ts";
import { CONTROLS } from "../../syntax/text.ts";
import { adapterPath, type Host } from "./adapter.ts";
import type { Quoting } from "./layout.ts";

/**
 * Ends a line with exit 0 or 2, in a POSIX shell and in PowerShell 5, which has no `||`.
 * After a success, `$true-$?` is `-0` in the first and `True-True` in the second.
 */
const EXIT_0_OR_2 = " ; exit $((2*!!($true-$?)))";
/** cmd has no `;` and no comments. It gives the words before the `&` to the adapter, and only it runs those after. */
const EXIT_0_OR_2_IN_ANY_SHELL = `${EXIT_0_OR_2} # & if errorlevel 1 exit 2`;
/** PowerShell turns any other exit code into 1. A POSIX shell sees a bare `exit`, which keeps the code too. */
export const KEEP_EXIT_CODE = " ; exit $LASTEXITCODE";

interface Spelling {
  quote: string;
  /** The characters that one of the shells, or a tool that expands `$NAME` itself, would change inside the quotes. */
  unsafe: RegExp;
  /** The end of a line that must refuse the call when the adapter does not run, as when Node is missing. */
  orRefuse: string;
}

const SPELLINGS: Record<Quoting, Spelling> = {
  posix: { quote: "'", unsafe: new RegExp(`[%'\\\\${CONTROLS}]`, "g"), orRefuse: " || exit 2" },
  portable: { quote: "'", unsafe: new RegExp(`[%'"$\\\\${CONTROLS}\u2018-\u201e]`, "g"), orRefuse: EXIT_0_OR_2 },
  windows: {
    quote: '"',
    unsafe: new RegExp(`[%"$\`!\\\\${CONTROLS}\u2018-\u201e]`, "g"),
    orRefuse: EXIT_0_OR_2_IN_ANY_SHELL,
  },
  unquoted: { quote: "", unsafe: /[^\w=./-]/gu, orRefuse: EXIT_0_OR_2_IN_ANY_SHELL },
};

const ENDING = / (?:; exit \$[^ ]+(?: # & if errorlevel 1 exit 2)?|\|\| exit 2)$/;

function percentEncode(char: string): string {
  return Buffer.from(char).toString("hex").toUpperCase().replace(/../g, "%$&");
}

function percentDecode(text: string): string {
  return text.replace(/(?:%[0-9A-F]{2})+/g, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

/** The keys of a handler that start the adapter. `settings` has fields of a hook, or `rules`. */
export function launchFields({ target, layout, facts }: Host, event: string, settings: Fields): Fields {
  const { adapter } = layout;
  if (!adapter) return {};
  const pairs = Object.entries(withoutUndefined(settings)).flatMap(([key, value]) =>
    isFields(value)
      ? Object.entries(value).map(([name, text]) => `${key}.${name}=${text}`)
      : asList(value).flatMap((item) => (item === false ? [] : `${key}=${item}`)),
  );
  // The dispatcher looks at a failure by itself.
  const failsClosed =
    (settings.rules ? target.permissions?.leaky !== "commands" : settings.failClosed) &&
    !layout.runner &&
    GATES.includes(facts.events[event]?.claude ?? "");
  const blocksByExitCode = adapter.dialect.events?.[event]?.answers?.deny === 2;
  const lines = Object.entries(adapter.launch).map(([key, { run, quoting }]) => {
    const { quote, unsafe, orRefuse } = SPELLINGS[quoting];
    const words = pairs.map((pair) => pair.replace(unsafe, percentEncode));
    const quoted = words.map((word) => (/^[\w=./-]+$/.test(word) ? word : quote + word + quote));
    const ending = failsClosed && !adapter.failClosed ? orRefuse : blocksByExitCode ? KEEP_EXIT_CODE : "";
    return [key, [run.replace("FILE", adapterPath(adapter)), target.id, event, ...quoted].join(" ") + ending];
  });
  return { ...Object.fromEntries(lines), ...(failsClosed ? adapter.failClosed : {}) };
}

/** The inverse of `launchFields`: the settings in a command line, if that starts the adapter. */
export function settingsIn(written: string, { target, layout }: Host): Fields | undefined {
  const launch = layout.adapter?.launch[layout.commandKeys[0]]?.run.replace("FILE", adapterPath(layout.adapter));
  const [command, start] = [withFileName(written).replace(ENDING, ""), `${launch} ${target.id} `];
  if (!command.startsWith(start)) return undefined;
  const settings: Fields = {};
  for (const [, single, double, bare] of command.slice(start.length).matchAll(/'([^']*)'|"([^"]*)"|(\S+)/g)) {
    const word = percentDecode(single ?? double ?? bare ?? "");
    const [, key, name, value = ""] = /^(\w+)(?:\.([^=]+))?=(.*)$/s.exec(word) ?? [];
    if (key === undefined) continue;
    if (name !== undefined) settings[key] = { ...(settings[key] as Fields), [name]: value };
    else if (key === "args") settings.args = [...asList(settings.args), value];
    else if (key === "timeout") settings.timeout = Number(value);
    else settings[key] = key === "async" || key === "failClosed" ? true : value;
  }
  return settings;
}

/** Version 0.1.0 wrote the inline script that searches for the adapter without its first statement. */
function withFileName(command: string): string {
  return command.replace(/(?<=node -e ")(?=require\(require\.resolve\()/, "module.filename='';");
}

/**
 * The adapter's arguments in a handler, without their quoting. It is the same for the lines that different releases
 * wrote for one hook, so that an upgrade replaces such a line and does not add a second one.
 */
export function adapterCallIn(handler: unknown): string | undefined {
  const texts = (value: unknown): unknown[] => (isFields(value) ? Object.values(value).flatMap(texts) : [value]);
  const call = texts(handler)
    .map((text) => /\bhook\.cjs\S* (.*)/.exec(String(text))?.[1])
    .find(Boolean);
  return call && percentDecode(call.replace(ENDING, "")).replace(/['"]/g, "");
}
