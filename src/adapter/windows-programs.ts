/** Which files the commands of PowerShell and cmd read or change. */
import type { FileUse } from "./programs.ts";

/** Each cmdlet with its aliases, and the commands of cmd that do the same. */
const NAMES = [
  "get-content gc cat type import-csv format-hex",
  "select-string sls findstr",
  "set-content sc add-content ac clear-content clc out-file tee-object new-item ni export-csv",
  "remove-item ri rm del erase rd rmdir",
  "copy-item cpi cp copy xcopy",
  "move-item mi mv move",
  "rename-item rni ren rename",
  "invoke-webrequest iwr curl wget",
  "invoke-restmethod irm",
];

/** All the names of a command, with the cmdlet first. `program` is a plain name. */
export function windowsNamesOf(program: string): string[] {
  return NAMES.find((names) => ` ${names} `.includes(` ${program} `))?.split(" ") ?? [];
}

/** Whether a program's name shows that the line is for Windows. */
export function isWindowsProgram(path: string): boolean {
  return /^(?:(?:get|set|add|clear|new|remove|copy|move|rename|select|out|invoke|start)-[a-z]+|gc|type|del|sls|findstr)$|\.(?:exe|cmd)$/i.test(
    path,
  );
}

const SWITCH =
  /^-(?:r|re|rec\w*|fo|force|raw|append|nonewline|wait|passthru|whatif|confirm|simplematch|casesensitive|quiet|list|notmatch|allmatches|verbose|[rf]{1,2})$/;

/** PowerShell's names of parameters have any letter case, and may be joined to the value by a colon. */
function parseParameters(args: string[]): { operands: string[]; named: (names: RegExp) => string[] } {
  const operands: string[] = [];
  const parameters: [name: string, value: string][] = [];
  for (let at = 0; at < args.length; at++) {
    const [, name, value] = /^(-\w+)(?::(.*))?$/s.exec(args[at] ?? "") ?? [];
    if (name && !SWITCH.test(name.toLowerCase())) parameters.push([name.toLowerCase(), value || (args[++at] ?? "")]);
    // `/q` is an option of cmd.
    else if (!name && !/^\/\w$/.test(args[at] ?? "")) operands.push(args[at] ?? "");
  }
  return { operands, named: (names) => parameters.flatMap(([name, value]) => (names.test(name) ? value : [])) };
}

/** Undefined for a program that is none of these. */
export function filesOfWindowsProgram(program: string, args: string[]): FileUse | undefined {
  const [cmdlet] = windowsNamesOf(program);
  // These two names may also be the real programs.
  if (!cmdlet || /^(?:curl|wget)$/.test(program)) return undefined;
  const { operands, named } = parseParameters(args);
  if (args.some((word) => /^-whatif$/i.test(word))) return {};
  const given = named(/^-(?:path|literalpath|lp|filepath)$/);
  const all = [...given, ...operands];
  const [destination] = named(/^-dest/);
  const [sources, target] = destination || all.length < 2 ? [all, destination] : [all.slice(0, -1), all.at(-1)];
  switch (cmdlet) {
    case "get-content":
      return { reads: all };
    case "select-string":
      return { reads: [...given, ...operands.slice(named(/^-pattern$/).length > 0 ? 0 : 1)] };
    case "set-content":
      return {
        writes: all.slice(0, 1).flatMap((path) => [path, ...named(/^-name$/).map((name) => `${path}/${name}`)]),
      };
    case "remove-item":
      return { removes: all };
    case "copy-item":
      return { searches: sources, copies: sources, target };
    case "move-item":
      return { removes: sources, copies: sources, target };
    case "rename-item":
      return {
        removes: all.slice(0, 1),
        writes: [...named(/^-newname$/), ...all.slice(1)].map((name) => `${all[0]}/../${name}`),
      };
    default:
      return { reads: named(/^-infile$/), writes: named(/^-outfile$/) };
  }
}
