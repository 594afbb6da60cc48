/** Lint rules for MCP servers: those that a tool cannot load, and those that get other values than intended. */

import { TARGETS } from "../../../targets/index.ts";
import { nearMiss } from "../../source/spec.ts";
import { asList, isFields, type KeyPath, lookUp, unique, type Value, valueAt } from "../../syntax/data.ts";
import { shellNamed } from "../../syntax/shell/dialects.ts";
import { leadingWords } from "../../syntax/shell/parse.ts";
import {
  addKey,
  combineFixes,
  narrowSpan,
  renameKey,
  replacePart,
  setValue,
  textAt,
  valueSpan,
} from "../fixes/edits.ts";
import { toolName } from "../project.ts";
import { codeList, findIgnoringCase, isBlank, membersOf, truncate } from "../queries/fields.ts";
import { layoutOf, looksLikeServers, type Server, serverRule, takesBareServers } from "../queries/servers.ts";
import { fileRule, type Problem } from "../rule.ts";
import { consequenceIn } from "./schema.ts";

/** The values of `type` that the tool takes. */
function typesOf({ layout, checked }: Server): Record<string, "stdio" | "remote"> {
  const written = Object.entries(layout?.transports ?? {}).flatMap(([transport, { type }]) =>
    typeof type === "string" ? [[type, transport === "stdio" ? "stdio" : "remote"]] : [],
  );
  return { ...checked.schema.types, ...Object.fromEntries(written) };
}

function needsType({ layout, checked, fields, urlKey, key }: Server): boolean {
  const isTyped = layout?.transports.http?.type !== undefined && !checked.schema.infersTransport;
  return isTyped && fields.type === undefined && urlKey !== undefined && fields[key("command")] === undefined;
}

const incomplete = serverRule("LINT008", function* (server) {
  const { checked, fields, urlKey, name, path, entry, key } = server;
  const types = typesOf(server);
  const inferred = urlKey && fields[key("command")] === undefined ? "remote" : "stdio";
  const transport =
    fields.type === undefined || Object.keys(types).length === 0 ? inferred : lookUp(types, String(fields.type));
  const needed = transport === "remote" ? (urlKey ?? key("url")) : key("command");
  // A table that only switches off a server from the user's own config needs nothing else.
  if (checked.draft || !isFields(entry) || !transport || !isBlank(fields[needed]) || fields.enabled === false) return;
  yield {
    at: checked.document.locate(path, "key"),
    message: `the server \`${truncate(name)}\` has no \`${needed}\`, so it cannot start`,
    help: `Add \`${needed}\`${transport === "stdio" ? `, or \`${key("url")}\` for a remote server` : ""}.`,
  };
});

const invalidTransport = serverRule("AGF801", function* (server) {
  const { checked, fields, path, name, layout, urlKey } = server;
  const { document, tool } = checked;
  const types = typesOf(server);
  const usual = String(layout?.transports.http?.type ?? "http");
  if (needsType(server)) {
    yield {
      at: document.locate([...path, urlKey ?? "url"], "key"),
      message: `the server \`${truncate(name)}\` has a \`url\` and no \`type\`, so ${toolName(tool)} treats it as a stdio server and skips it`,
      help: `Add \`"type": "${usual}"\`.`,
      fix: addKey(document, path, "type", usual, "first"),
    };
  }
  const known = Object.keys(types);
  if (checked.draft || known.length === 0 || fields.type === undefined || known.includes(String(fields.type))) return;
  const meant =
    findIgnoringCase(String(fields.type), known) ?? (urlKey ? usual : known.find((type) => types[type] === "stdio"));
  yield {
    at: valueSpan(document, [...path, "type"]),
    message: `${toolName(tool)} has no transport \`${truncate(String(fields.type))}\`, so it skips the server`,
    help: `Write ${codeList(known)}.`,
    fix: meant ? setValue(document, [...path, "type"], meant) : undefined,
  };
});

function isScalar(value: Value | undefined): boolean {
  return typeof value === "number" || typeof value === "boolean";
}

const invalidField = serverRule("AGF802", function* ({ checked, fields, path, name, entry, key, urlKey }) {
  const { document, schema, tool, draft, readers } = checked;
  const wrong = (at: KeyPath, message: string, help: string): Problem => ({
    at: valueSpan(document, [...path, ...at]),
    message,
    help,
  });
  if (schema.reservedNames?.includes(name) && (!draft || readers.some(({ target }) => target === tool))) {
    const message = `${toolName(tool)} reserves the name \`${name}\`, and skips this server`;
    yield { at: document.locate(draft ? ["name"] : path, "key"), message, help: "Rename it." };
  }
  const url = fields[urlKey ?? ""];
  if (
    urlKey &&
    !isBlank(url) &&
    (typeof url !== "string" ||
      (!/[${]/.test(url) && !(URL.canParse(url) && /^(?:https?|wss?|unix|pipe):\/\//i.test(url))))
  ) {
    yield wrong(
      [urlKey],
      `\`${urlKey}\` is not a web address`,
      "Write a whole address, such as `https://example.com/mcp`.",
    );
  }
  if (draft) return;
  if (!isFields(entry))
    return yield wrong([], `the server \`${truncate(name)}\` must be a mapping`, 'Write `{ "command": "..." }`.');
  if (!isBlank(fields[key("command")]) && typeof fields[key("command")] !== "string") {
    yield wrong([key("command")], "`command` must be text", "Give the program in `command`, and the rest in `args`.");
  }
  for (const field of ["args", "env", "headers"]) {
    const [value, isList] = [fields[key(field)], field === "args"];
    if (value === undefined || value === null) continue;
    if (isList ? !Array.isArray(value) : !isFields(value)) {
      yield wrong(
        [key(field)],
        `\`${key(field)}\` must be a ${isList ? "list" : "mapping"} of strings`,
        `Write ${isList ? '`["a", "b"]`' : '`{ "NAME": "value" }`'}.`,
      );
      continue;
    }
    for (const [step, item] of membersOf(value)) {
      if (typeof item === "string") continue;
      const problem = wrong([key(field), step], `each value in \`${key(field)}\` must be text`, "Put it in quotes.");
      yield {
        ...problem,
        fix: isScalar(item) ? setValue(document, [...path, key(field), step], textAt(problem.at)) : undefined,
      };
    }
  }
});

const keyOfOtherTransport = serverRule("AGF802", function* ({ checked, fields, path, key, urlKey }) {
  const { document, schema, tool, draft } = checked;
  const isLocal = fields[key("command")] !== undefined;
  if (draft || !schema.transportKeys || (!isLocal && !urlKey)) return;
  for (const name of schema.transportKeys[isLocal ? "remote" : "stdio"].filter((each) => each in fields)) {
    yield {
      at: document.locate([...path, name], "key"),
      message: `a server with a \`${isLocal ? key("command") : urlKey}\` takes no \`${name}\`${consequenceIn(tool, schema)}`,
      help: `Remove \`${name}\`.`,
    };
  }
});

const ESCAPES: Record<string, string> = { "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t" };

/** How a value of a server was damaged, with the value that was meant where that is evident. */
function damageOf(
  text: string,
  role: "command" | "first-of-cmd" | "other",
): { why: string; help: string; meant?: string } | undefined {
  if (role === "first-of-cmd" && /^[ck]:[/\\]?$/i.test(text)) {
    const meant = `/${text.charAt(0).toLowerCase()}`;
    return {
      why: `a shell has turned the switch \`${meant}\` into the path \`${text}\``,
      help: `Write \`${meant}\`.`,
      meant,
    };
  }
  if (/(?:^|=)[A-Za-z]:(?=[\\/\b\f\n\r\t])/.test(text) && /[\b\f\n\r\t]/.test(text) && !/\n\s/.test(text)) {
    const meant = text.replace(/[\b\f\n\r\t]/g, (character) => `\\${ESCAPES[character]}`);
    return {
      why: "a single backslash in this path is read as a control character",
      help: "Double each backslash, or write `/`.",
      meant,
    };
  }
  // Elsewhere the server itself may fill in a template, or expand `~`.
  const template = (role === "command" ? /(?<!\$)\{\{[^{}]+\}\}/ : /(?<!\$)\{\{ ?[A-Z][A-Z_]+ ?\}\}(?=[/\\])/).exec(
    text,
  )?.[0];
  if (template)
    return {
      why: `nothing fills in \`${truncate(template)}\``,
      help: "Write the actual value, or use an environment variable.",
    };
  if (role !== "command" || !/^~[/\\]/.test(text)) return undefined;
  return { why: "no shell expands the `~` in `command`", help: "Put the program on `PATH`, or write its whole path." };
}

const mangledValue = serverRule("AGF808", function* ({ checked: { document }, fields, path, key, name }) {
  const isCmd = /(?:^|[/\\])cmd(?:\.exe)?$/i.test(String(fields[key("command")]));
  for (const field of ["command", "args", "env", "cwd"]) {
    const value = fields[key(field)];
    for (const [step, text] of typeof value === "object" ? membersOf(value) : [[undefined, value] as const]) {
      const role = field === "command" ? "command" : isCmd && step === 0 ? "first-of-cmd" : "other";
      const damage = typeof text === "string" ? damageOf(text, role) : undefined;
      if (!damage) continue;
      const at = [...path, key(field), ...asList(step)];
      yield {
        at: valueSpan(document, at),
        message: `${damage.why}, so the server \`${truncate(name)}\` does not start correctly`,
        help: damage.help,
        fix: damage.meant && valueAt(document.data, at) === text ? setValue(document, at, damage.meant) : undefined,
      };
    }
  }
});

/** The main tools find `npx.cmd` by themselves on Windows, so the plain name starts on every system. */
const windowsOnlyCommand = serverRule("AGF223", function* ({ checked, fields, path, key, name }) {
  const [command, first, second] = [fields[key("command")], ...asList(fields[key("args")])].map(String);
  const isWrapped = /^cmd(?:\.exe)?$/i.test(`${command}`) && /^\/c$/i.test(`${first}`);
  const launcher = /^(npx|npm|pnpm|pnpx|yarn|bunx|uvx|node)(\.cmd|\.exe)?$/i.exec(`${isWrapped ? second : command}`);
  if (!launcher || !(isWrapped || launcher[2])) return;
  yield {
    at: valueSpan(checked.document, [...path, key("command")]),
    message: `portability: the server \`${truncate(name)}\` starts only on Windows`,
    help: `Write \`${launcher[1]}\` as the command${isWrapped ? ", and remove the first two arguments" : ""}.`,
  };
});

const invalidList = fileRule("AGF802", ["mcp"], function* (checked) {
  const at = layoutOf(checked)?.at ?? [];
  const servers = at.length > 0 ? valueAt(checked.document.data, at) : undefined;
  if (isBlank(servers) || isFields(servers)) return;
  yield {
    at: checked.document.locate(at, "key"),
    message: `\`${at.join(".")}\` must be a mapping from name to server, so none is loaded`,
    help: 'Write `{ "name": { "command": "..." } }`.',
  };
});

const ROOT_KEYS = unique(
  TARGETS.flatMap(({ mcp, legacy = [] }) => [
    mcp?.at,
    ...legacy.map((place) => ("at" in place ? place.at : undefined)),
  ]).flatMap((at) => (at?.length === 1 ? at : [])),
);

const wrongRoot = fileRule("AGF803", ["mcp", "settings"], function* (checked) {
  const { document, tool, draft, path, kind } = checked;
  const layout = layoutOf(checked) ?? tool.mcp;
  const isElsewhere = kind === "settings";
  if (draft || !layout || (isElsewhere && path.replace(".local", "").endsWith(layout.file))) return;
  const [own] = layout.at.length === 1 ? layout.at : [];
  const isRootKey = (key: string): boolean => /^[\w-]+$/.test(key) && nearMiss(key, ROOT_KEYS) !== undefined;
  for (const key of Object.keys(document.data).filter(
    (each) => (isElsewhere || each !== layout.at[0]) && isRootKey(each) && looksLikeServers(document.data[each]),
  )) {
    if (!isElsewhere && valueAt(document.data, layout.at) !== undefined) continue;
    const headers = [...document.file.text.matchAll(new RegExp(`(?<=^\\[)${key}(?=[.\\]])`, "gm"))];
    const edits = headers.map(({ index }) => ({
      at: { file: document.file, start: index, end: index + key.length },
      text: own ?? key,
    }));
    const rename = (): Problem["fix"] => (edits.length > 0 ? { edits } : renameKey(document, [key], own ?? key));
    yield {
      at: edits[0]?.at ?? document.locate([key], "key"),
      message: `${toolName(tool)} does not read servers from \`${key}\` in this file, so none of them is loaded`,
      help: isElsewhere ? `Move them to \`${layout.file}\`.` : `Rename the key to \`${layout.at.join(".")}\`.`,
      fix: isElsewhere || !own ? undefined : rename(),
    };
  }
  const isOwnFile = !isElsewhere && !tool.settings?.file.endsWith(layout.file);
  if (
    isOwnFile &&
    !takesBareServers(checked) &&
    valueAt(document.data, layout.at) === undefined &&
    looksLikeServers(document.data)
  ) {
    const message = `${toolName(tool)} reads servers only under \`${layout.at.join(".")}\`, so none of these is loaded`;
    yield { at: document.locate([]), message, help: `Wrap them in \`"${layout.at.join(".")}": { ... }\`.` };
  }
});

const deprecatedSse = serverRule("AGF804", function* ({ checked, fields, path }) {
  if (fields.type !== "sse") return;
  const help = "Once the server offers streamable HTTP, write `http` and its address.";
  yield {
    at: checked.document.locate([...path, "type"]),
    message: "the protocol has deprecated the SSE transport",
    help,
  };
});

const argumentsInCommand = serverRule("AGF806", function* ({ checked, fields, path, key }) {
  const command = fields[key("command")];
  const isPath = /^\S*[/\\]/.test(`${command}`) && !/\s-|\s\.{0,2}\/|^\S+\.\w+\s/.test(`${command}`);
  if (typeof command !== "string" || !/\S\s+\S/.test(command) || isPath || /^\$\{[^}]*\}$/.test(command)) return;
  const { words, isWhole } = leadingWords(command);
  // The fix is offered only where the words are the same with and without a shell.
  const [program, ...rest] = isWhole && !/[$`\\*?{#;&|]/.test(command) ? words : [];
  const args = [...rest, ...asList(fields[key("args")])];
  const { document } = checked;
  yield {
    at: valueSpan(document, [...path, key("command")]),
    message: "portability: `command` is a whole command line, and no shell will split it",
    help: "Keep only the program in `command`, and move the rest to `args`.",
    fix:
      program && !/^-/.test(textAt(valueSpan(document, [...path, key("args")])))
        ? combineFixes(
            setValue(document, [...path, key("command")], program),
            addKey(document, path, key("args"), args, "last"),
          )
        : undefined,
  };
});

const foreignVariable = serverRule("AGF807", function* ({ checked, layout, fields, path, key, urlKey }) {
  if (!layout || (layout.variable !== undefined && layout.variable !== "${NAME}")) return;
  const { document, tool } = checked;
  const bare = layout.expandsBareDollar ? "" : "|^\\$([A-Z_][A-Z\\d_]*)$";
  const foreign = new RegExp(
    `\\$\\{(?:(?:env:|input:)${layout.variable ? "" : "?"}([\\w-]{1,100})|workspaceFolder)\\}${bare}`,
    "g",
  );
  const runsShell = shellNamed(String(fields[key("command")]).split("/").at(-1) ?? "");
  for (const field of [key("env"), key("headers"), urlKey ?? "url", ...(runsShell ? [] : [key("args")])]) {
    const value = fields[field];
    const items = typeof value === "object" ? membersOf(value) : [[undefined, value] as const];
    for (const [step, text] of items) {
      for (const { 0: written, 1: braced, 2: name = braced } of typeof text === "string"
        ? text.matchAll(foreign)
        : []) {
        const at = valueSpan(document, [...path, field, ...asList(step)]);
        const meant = name && !written.includes("input:") ? layout.variable?.replace("NAME", name) : undefined;
        const otherwise = layout.variable
          ? `Use an environment variable, as \`${layout.variable}\`, or write the actual value.`
          : "It expands nothing; forward the variable by name, or write the actual value.";
        yield {
          at: narrowSpan(at, written),
          message: `portability: ${toolName(tool)} does not expand \`${written}\`, so the server gets that text`,
          help: meant ? `Write \`${meant}\`.` : otherwise,
          fix: meant ? replacePart(at, written, meant) : undefined,
        };
      }
    }
  }
});

export const MCP_RULES = [
  incomplete,
  invalidTransport,
  invalidField,
  keyOfOtherTransport,
  mangledValue,
  windowsOnlyCommand,
  invalidList,
  wrongRoot,
  deprecatedSse,
  argumentsInCommand,
  foreignVariable,
];
