/** Servers that load, and may not get what was meant. */
import { asList } from "../../../syntax/data.ts";
import { leadingWords } from "../../../syntax/shell/parse.ts";
import { shellNamed } from "../../../syntax/shell/programs.ts";
import { addKey, narrow, replacePart, setValue, textAt, together, valueSpan } from "../../fixes/edits.ts";
import { toolName } from "../../subject.ts";
import { serverRule } from "../../views/servers.ts";

const deprecatedSse = serverRule("AGF804", function* ({ subject, fields, path }) {
  if (fields.type !== "sse") return;
  const help = "Once the server offers streamable HTTP, write `http` and its address.";
  yield {
    at: subject.document.locate([...path, "type"]),
    message: "the protocol has deprecated the SSE transport",
    help,
  };
});

const argumentsInCommand = serverRule("AGF806", function* ({ subject, fields, path, key }) {
  const command = fields[key("command")];
  const isPath = /^\S*[/\\]/.test(`${command}`) && !/\s-|\s\.{0,2}\/|^\S+\.\w+\s/.test(`${command}`);
  if (typeof command !== "string" || !/\S\s+\S/.test(command) || isPath || /^\$\{[^}]*\}$/.test(command)) return;
  const { words, isWhole } = leadingWords(command);
  // The fix is offered only where the words are the same with and without a shell.
  const [program, ...rest] = isWhole && !/[$`\\*?{#;&|]/.test(command) ? words : [];
  const args = [...rest, ...asList(fields[key("args")])];
  const { document } = subject;
  yield {
    at: valueSpan(document, [...path, key("command")]),
    message: "portability: `command` is a whole command line, and no shell will split it",
    help: "Keep only the program in `command`, and move the rest to `args`.",
    fix:
      program && !/^-/.test(textAt(valueSpan(document, [...path, key("args")])))
        ? together(
            setValue(document, [...path, key("command")], program),
            addKey(document, path, key("args"), args, "last"),
          )
        : undefined,
  };
});

const foreignVariable = serverRule("AGF807", function* ({ subject, layout, fields, path, key, urlKey }) {
  if (!layout || (layout.variable !== undefined && layout.variable !== "${NAME}")) return;
  const { document, tool } = subject;
  const bare = layout.expandsBareDollar ? "" : "|^\\$([A-Z_][A-Z\\d_]*)$";
  const foreign = new RegExp(
    `\\$\\{(?:(?:env:|input:)${layout.variable ? "" : "?"}([\\w-]{1,100})|workspaceFolder)\\}${bare}`,
    "g",
  );
  const runsShell = shellNamed(String(fields[key("command")]).split("/").at(-1) ?? "");
  for (const field of [key("env"), key("headers"), urlKey ?? "url", ...(runsShell ? [] : [key("args")])]) {
    const value = fields[field];
    const items =
      typeof value === "object" && value
        ? Array.isArray(value)
          ? [...value.entries()]
          : Object.entries(value)
        : [[undefined, value] as const];
    for (const [step, text] of items) {
      for (const { 0: written, 1: braced, 2: name = braced } of typeof text === "string"
        ? text.matchAll(foreign)
        : []) {
        const at = valueSpan(document, [...path, field, ...asList(step)]);
        const meant = name && !written.includes("input:") ? layout.variable?.replace("NAME", name) : undefined;
        const otherwise = layout.variable
          ? `Use an environment variable, as \`${layout.variable}\`, or write the value out.`
          : "It expands nothing; forward the variable by name, or write the value out.";
        yield {
          at: narrow(at, written),
          message: `portability: ${toolName(tool)} does not expand \`${written}\`, so the server gets that text`,
          help: meant ? `Write \`${meant}\`.` : otherwise,
          fix: meant ? replacePart(at, written, meant) : undefined,
        };
      }
    }
  }
});

export const MCP_PORTABILITY_RULES = [deprecatedSse, argumentsInCommand, foreignVariable];
