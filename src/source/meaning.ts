/** What a field's type cannot say: names that must be safe as paths, and fields that need or exclude each other. */
import { posix } from "node:path";
import { type Code, error } from "../ir/diagnostic.ts";
import { nounOf } from "../ir/kinds.ts";
import type { AnySpec, Spec } from "../ir/source.ts";
import { parseToolRule } from "../ir/tools.ts";
import { type Fields, type KeyPath, valueAt } from "../syntax/data.ts";
import { illegalInName, illegalInPath } from "../syntax/file-names.ts";
import { globProblem, hasWildcards } from "../syntax/globs.ts";
import { HAS_CONTROL } from "../syntax/text.ts";
import type { SourceFiles } from "./files.ts";

type Complain = (code: Code, path: KeyPath, message: string, help: string) => void;

function nameProblem({ kind, name }: AnySpec): string | undefined {
  if (kind === "command") return name.split(":").map(illegalInName).find(Boolean);
  if (kind === "rule" || kind === "skill" || kind === "agent") return illegalInName(name);
  if (HAS_CONTROL.test(name)) return "has a control character";
  const parts = kind === "mcp" ? name.split("/") : [name];
  return parts.some((part) => /^(?:\.\.?|\.git|__proto__)$|[/\\]/.test(part))
    ? "is a path, and must be a plain name"
    : undefined;
}

/** A folder of the project, without `./` or a final slash; nothing after an error. */
function checkFolder(written: string, path: KeyPath, complain: Complain): string | undefined {
  const folder = posix.normalize(written.replaceAll("\\", "/")).replace(/(?<=.)\/$/, "");
  const problem = folder.split("/").includes("node_modules") ? "lies in `node_modules`" : illegalInPath(folder);
  if (!problem) return folder;
  const message = `\`${written}\` must be a folder inside the project, but a part of it ${problem}`;
  complain(
    "AGF024",
    path,
    message,
    "Write a path from the project root, such as `packages/api`; for patterns use `globs`.",
  );
  return undefined;
}

/** Leaves the patterns under `globs`, with a final slash on each that is a plain folder's path. */
function checkRule(files: SourceFiles, fields: Fields, path: KeyPath, complain: Complain): void {
  const [globs, paths] = [fields.globs, fields.paths] as (string[] | undefined)[];
  if (globs && paths && globs.toSorted().join() !== paths.toSorted().join()) {
    complain(
      "LINT013",
      [...path, "paths"],
      "`paths` and `globs` are two names for one field, and differ",
      "Keep one of them.",
    );
  }
  const patterns = (globs ?? paths)?.map((pattern, index) => {
    const problem = globProblem(pattern);
    if (problem) complain(problem.code, [...path, globs ? "globs" : "paths", index], problem.message, problem.help);
    // A refused spec is still emitted, and this pattern must not be expanded.
    if (problem) return "**/*";
    const isFolder = !hasWildcards(pattern) && !pattern.endsWith("/") && files.kindOf(pattern) === "folder";
    return isFolder ? `${pattern}/` : pattern;
  });
  if (fields.paths === null) fields.globs = null;
  delete fields.paths;
  if (patterns) fields.globs = patterns;
}

function checkServer({ fields, native, extra }: Spec<"mcp">, complain: Complain): void {
  const isRemote = fields.type ? fields.type !== "stdio" && fields.type !== "local" : !fields.command && !!fields.url;
  const needed = isRemote ? "url" : "command";
  if (!fields[needed]?.trim()) {
    const help =
      "mcpServers" in extra
        ? "Put each server in a file of its own, without the `mcpServers` key."
        : `Add \`${needed}\`${isRemote ? "" : ", or `url` for a remote server"}.`;
    complain("LINT008", fields.type ? ["type"] : [], `this MCP server has no \`${needed}\``, help);
  }
  for (const stray of isRemote ? ["command", "args", "env", "cwd"] : ["url", "headers"]) {
    if (valueAt(fields as Fields, [stray]) === undefined || !fields[needed]) continue;
    complain("AGF001", [stray], `a server with a \`${needed}\` cannot have \`${stray}\``, "Remove one of the two.");
  }
  for (const [id, block] of Object.entries(native)) {
    for (const key of ["command", "url"].filter((name) => name in block)) {
      const help = `Write a second server with \`target: ${id}\`.`;
      complain("LINT008", [`x-${id}`, key], `\`x-${id}\` cannot set a server's \`${key}\``, help);
    }
  }
}

function checkTools({ fields }: Spec<"agent">, complain: Complain): void {
  if (fields.tools && fields.can)
    complain("LINT036", ["can"], "`tools` and `can` say the same thing", "Keep one of them.");
  for (const key of ["tools", "can", "disallowedTools"] as const) {
    // `tools: Read Grep` is how a skill's `allowed-tools` is written, and people carry that over.
    const entries = fields[key]?.flatMap((entry) => (/^[\w ]+$/.test(entry) ? entry.split(/ +/) : entry));
    if (entries) fields[key] = entries;
    for (const [index, entry] of (entries ?? []).entries()) {
      if (!parseToolRule(entry))
        complain(
          "LINT036",
          [key, index],
          `\`${entry}\` is no tool`,
          "Write `Read`, `Bash(git *)` or `mcp:server/tool`.",
        );
    }
  }
}

function checkDevCommands(commands: Fields[], path: KeyPath, complain: Complain): void {
  const names = new Set<unknown>();
  for (const [index, { name, command, url }] of commands.entries()) {
    const lacking = !name ? "name" : !command && !url ? "command" : undefined;
    if (lacking) complain("LINT016", [...path, index], `this dev command has no \`${lacking}\``, `Add \`${lacking}\`.`);
    if (name && names.has(name))
      complain("LINT016", [...path, index, "name"], `two dev commands are named \`${name}\``, "Rename one.");
    names.add(name);
  }
}

export function checkMeaning(files: SourceFiles, spec: AnySpec): void {
  const complain: Complain = (code, path, message, help) => {
    files.diagnostics.push(error(code, spec.origin.locate(path), message, help));
  };
  const problem = nameProblem(spec);
  if (problem) complain("AGF024", ["name"], `the ${nounOf(spec.kind)} name \`${spec.name}\` ${problem}`, "Rename it.");

  const blocks = Object.entries(spec.native).map(([id, block]): [KeyPath, Fields] => [[`x-${id}`], block]);
  for (const [path, fields] of [[[], spec.fields] as [KeyPath, Fields], ...blocks]) {
    if (Array.isArray(fields["dev-commands"]))
      checkDevCommands(fields["dev-commands"] as Fields[], [...path, "dev-commands"], complain);
    if (spec.kind === "rule") checkRule(files, fields, path, complain);
    if (typeof fields.scope === "string" && (spec.kind === "rule" || spec.kind === "review")) {
      fields.scope = checkFolder(fields.scope, [...path, "scope"], complain);
    }
  }
  if (spec.kind === "skill" && spec.fields.workspaces) {
    spec.fields.workspaces = spec.fields.workspaces.flatMap(
      (folder, index) => checkFolder(folder, ["workspaces", index], complain) ?? [],
    );
  }
  if (spec.kind === "mcp") checkServer(spec, complain);
  if (spec.kind === "agent") checkTools(spec, complain);
}
