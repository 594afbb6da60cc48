/** Checks a draft's values, and makes it a spec. */

import { posix } from "node:path";
import { RULE_CONDITION_KEYS } from "../../capabilities/dialect.ts";
import { KNOWN_IDS } from "../../capabilities/ids.ts";
import { toolsNamed } from "../../capabilities/index.ts";
import { type Code, error, warning } from "../ir/diagnostic.ts";
import type { FieldTable } from "../ir/field-types.ts";
import { IDENTITY_FIELDS, overriddenField, SPEC_FIELDS } from "../ir/fields.ts";
import { nounOf, type SpecKind } from "../ir/kinds.ts";
import type { AnySpec, Draft, Segment, Spec } from "../ir/source.ts";
import { parseToolRule } from "../ir/tools.ts";
import { type Fields, isFields, type KeyPath, lookUp, valueAt } from "../syntax/data.ts";
import { illegalInName, illegalInPath } from "../syntax/file-names.ts";
import { folderGlob, globProblem, hasWildcards, portableGlob } from "../syntax/globs.ts";
import { HAS_CONTROL } from "../syntax/text.ts";
import { nearest } from "../syntax/words.ts";
import { checkTargetId } from "./config.ts";
import type { SourceFiles } from "./files.ts";
import { type Checking, checkValue, checkVerbatim } from "./values.ts";

function checkNativeBlock(checking: Checking, kind: SpecKind, key: string, block: Fields): Fields {
  const checked = Object.entries(block).map(([field, value]) => {
    const type = overriddenField(kind, field);
    return [
      field,
      type && value !== null && value !== undefined
        ? checkValue(checking, type, value, [key, field])
        : checkVerbatim(checking, value, [key, field]),
    ];
  });
  return Object.fromEntries(checked);
}

function normalizedKey(key: string): string {
  return key.replace(/[-_]/g, "").toLowerCase();
}

function singular(key: string): string {
  return normalizedKey(key).replace(/s$/, "");
}

/** The known key that `key` is a typo for. It differs only in case, `-` and `_`, or by a letter or two. */
export function nearMiss(key: string, known: readonly string[]): string | undefined {
  return (
    known.find((name) => normalizedKey(name) === normalizedKey(key)) ?? nearest(key, known, key.length > 9 ? 2 : 1)
  );
}

function warnOfSecondKey({ document, diagnostics }: Checking, ignored: string, read: string): void {
  const message = `agf reads \`${read}\`, and ignores \`${ignored}\` next to it`;
  diagnostics.push(warning("LINT007", document.locate([ignored], "key"), message, "Join the two under one key."));
}

/** A rule that was copied from a tool's folder may keep that tool's key for when it loads. */
function warnOfNativeCondition({ document, diagnostics }: Checking, key: string): void {
  const always = RULE_CONDITION_KEYS.get(key);
  const hasCondition = ["globs", "paths", "scope", "alwaysApply"].some((known) => known in document.data);
  if (!always || hasCondition || always.includes(document.data[key])) return;
  const message = `agf does not read \`${key}\`, so this rule is not limited by it`;
  const help = "Use `globs` for a rule about some files, or `alwaysApply: false` for one that loads on demand.";
  diagnostics.push(warning("LINT007", document.locate([key], "key"), message, help));
}

function warnOfNearMiss(checking: Checking, kind: SpecKind, key: string, targets: string[]): void {
  const { document, diagnostics } = checking;
  const isNative = toolsNamed(targets).some(({ kinds }) => kinds[kind]?.otherKeys?.includes(key));
  if (isNative) return;
  const known = [...Object.keys(IDENTITY_FIELDS), ...Object.keys(SPEC_FIELDS[kind])];
  const meant = nearMiss(key, known);
  if (!meant) return;
  if (meant in document.data) {
    // Beside the known key, a similar word is more likely another key: `mode` and `model`.
    if (singular(key) === singular(meant)) warnOfSecondKey(checking, key, meant);
    return;
  }
  if (kind === "settings" || kind === "environment") return;
  const help = `Rename it to \`${meant}\`, or move it under \`x-<target>\` if it is a tool's own key.`;
  diagnostics.push(
    warning("LINT007", document.locate([key], "key"), `agf does not read \`${key}\`, so the setting is lost`, help),
  );
}

/** The ids that these keys list. `*` means all targets. */
function listedTargets({ document, diagnostics }: Checking, identity: Fields, keys: string[]): string[] {
  return keys.flatMap((key) =>
    ((identity[key] ?? []) as string[])
      .map((id) => id.toLowerCase())
      .filter((id, index) => id === "*" || checkTargetId(id, () => document.locate([key, index]), diagnostics)),
  );
}

/** If a spec has both keys, `target` wins. */
function onlyTargets(checking: Checking, identity: Fields): string[] {
  const [one = [], many = []] = ["target", "targets"].map((key) => listedTargets(checking, identity, [key]));
  if (one.length === 0) return many;
  if (many.some((id) => !one.includes(id))) warnOfSecondKey(checking, "targets", "target");
  return one;
}

/** Corrects the letter case of a known key, unless the spec also has the key in its correct case. */
function keyMeant(written: string, table: FieldTable, data: Fields): string {
  if (Object.hasOwn(table, written) || Object.hasOwn(IDENTITY_FIELDS, written)) return written;
  const isMeant = (name: string): boolean => name.toLowerCase() === written.toLowerCase() && !(name in data);
  return Object.keys({ ...IDENTITY_FIELDS, ...table }).find(isMeant) ?? written;
}

/** Makes the folders and patterns of a package's spec start at the project root. */
function scopeToPackage(spec: AnySpec, owner: string): void {
  const inPackage = (pattern: string): string =>
    folderGlob(owner).replace(/\*\*\/\*$/, () => portableGlob(pattern).replace(/^\.\//, ""));
  for (const fields of [spec.fields as Fields, ...Object.values(spec.native)]) {
    if (typeof fields.scope === "string") fields.scope = posix.join(owner, fields.scope);
    if (Array.isArray(fields.workspaces)) fields.workspaces = fields.workspaces.map((path) => `${owner}/${path}`);
    if (spec.kind !== "rule" || !Array.isArray(fields.globs)) continue;
    const patterns = fields.globs as string[];
    fields.globs = patterns.map((glob) => (glob.startsWith("!") ? `!${inPackage(glob.slice(1))}` : inPackage(glob)));
  }
  if (spec.kind !== "rule" || spec.scope !== owner || spec.fields.alwaysApply) return;
  // A rule applies in its scope and to its patterns too, but these patterns are meant to narrow it.
  const narrowing = spec.fields.globs?.filter((glob) => !glob.startsWith("!") && glob !== folderGlob(owner));
  if (narrowing?.length) spec.scope = undefined;
}

export function buildSpec(files: SourceFiles, draft: Draft<SpecKind>, body: Segment[], targets: string[]): AnySpec {
  const { kind, document } = draft;
  const checking = { document, diagnostics: files.diagnostics };
  const table: FieldTable = SPEC_FIELDS[kind];
  const [identity, fields, extra]: [Fields, Fields, Fields] = [{}, {}, {}];
  const native: Record<string, Fields> = {};
  for (const [written, value] of Object.entries(document.data)) {
    if (value === null || value === undefined) continue;
    const key = keyMeant(written, table, document.data);
    const type = lookUp(table, key) ?? lookUp<FieldTable[string]>(IDENTITY_FIELDS, key);
    const id = /^x-(.+)$/i.exec(key)?.[1]?.toLowerCase();
    if (type) {
      const checked = checkValue(checking, type, value, [written]);
      if (checked !== undefined) (Object.hasOwn(table, key) ? fields : identity)[key] = checked;
    } else if (id && KNOWN_IDS.has(id) && isFields(value)) {
      // `x-Claude` and `x-claude` are one block.
      native[id] = { ...native[id], ...checkNativeBlock(checking, kind, key, value) };
    } else if (id && KNOWN_IDS.has(id)) {
      const help = "Write `key: value` lines under it.";
      files.diagnostics.push(error("AGF001", document.locate([key]), `\`${key}\` must be a mapping`, help));
    } else if (id && isFields(value) && nearest(id, KNOWN_IDS)) {
      checkTargetId(id, () => document.locate([key], "key"), files.diagnostics);
    } else if (key !== "$schema" && key !== "__proto__") {
      extra[key] = checkVerbatim(checking, value, [written]);
      warnOfNearMiss(checking, kind, key, targets);
      if (kind === "rule") warnOfNativeCondition(checking, key);
    }
  }
  for (const key of ["model", "effort"]) {
    const ids = Object.keys(isFields(fields[key]) ? fields[key] : {}).filter((id) => id !== "default");
    for (const id of ids) checkTargetId(id, () => document.locate([key, id], "key"), files.diagnostics);
  }

  const only = onlyTargets(checking, identity);
  const except = listedTargets(checking, identity, ["target-exclude", "targets-exclude"]);
  const spec = {
    kind,
    name: typeof identity.name === "string" && identity.name !== "" ? identity.name : draft.name,
    layer: draft.layer,
    origin: document,
    body,
    only: only.length > 0 && !only.includes("*") ? only : undefined,
    except: except.includes("*") ? [...KNOWN_IDS] : except,
    fields,
    extra,
    native,
    scope: draft.scope,
    package: draft.package,
    assets: draft.assets,
  } as AnySpec;
  checkConstraints(files, spec, draft.package);
  if (draft.package) scopeToPackage(spec, draft.package);
  return spec;
}

type Report = (code: Code, path: KeyPath, message: string, help: string) => void;

function nameProblem({ kind, name }: AnySpec): string | undefined {
  if (kind === "command") return name.split(":").map(illegalInName).find(Boolean);
  if (kind === "rule" || kind === "skill" || kind === "agent") return illegalInName(name);
  if (HAS_CONTROL.test(name)) return "has a control character";
  const parts = kind === "mcp" ? name.split("/") : [name];
  return parts.some((part) => /^(?:\.\.?|\.git|__proto__)$|[/\\]/.test(part))
    ? "is a path, and must be a plain name"
    : undefined;
}

/** A folder of the project, without `./` or a final slash. Undefined after an error. */
function checkFolder(written: string, path: KeyPath, report: Report): string | undefined {
  const folder = posix.normalize(written.replaceAll("\\", "/")).replace(/(?<=.)\/$/, "");
  const problem = folder.split("/").includes("node_modules") ? "is in `node_modules`" : illegalInPath(folder);
  if (!problem) return folder;
  const message = `\`${written}\` must be a folder inside the project, but a part of it ${problem}`;
  report(
    "AGF024",
    path,
    message,
    "Write a path from the project root, such as `packages/api`; for patterns use `globs`.",
  );
  return undefined;
}

/** Moves the patterns to `globs`, and adds a final slash to each one that is the path of a folder. */
function checkRule(files: SourceFiles, fields: Fields, path: KeyPath, report: Report, owner: string): void {
  const [globs, paths] = [fields.globs, fields.paths] as (string[] | undefined)[];
  if (globs && paths && globs.toSorted().join() !== paths.toSorted().join()) {
    report(
      "LINT013",
      [...path, "paths"],
      "`paths` and `globs` are two names for one field, and differ",
      "Keep one of them.",
    );
  }
  const patterns = (globs ?? paths)?.map((pattern, index) => {
    const problem = globProblem(pattern);
    if (problem) report(problem.code, [...path, globs ? "globs" : "paths", index], problem.message, problem.help);
    // A refused spec is still emitted, and this pattern must not be expanded.
    if (problem) return "**/*";
    const isFolder =
      !hasWildcards(pattern) &&
      !pattern.endsWith("/") &&
      files.kindOf(owner ? posix.join(owner, pattern) : pattern) === "folder";
    return isFolder ? `${pattern}/` : pattern;
  });
  if (fields.paths === null) fields.globs = null;
  delete fields.paths;
  if (patterns) fields.globs = patterns;
}

function checkServer({ fields, native, extra }: Spec<"mcp">, report: Report): void {
  const isRemote = fields.type ? fields.type !== "stdio" && fields.type !== "local" : !fields.command && !!fields.url;
  const needed = isRemote ? "url" : "command";
  if (!fields[needed]?.trim()) {
    const help =
      "mcpServers" in extra
        ? "Put each server in a file of its own, without the `mcpServers` key."
        : `Add \`${needed}\`${isRemote ? "" : ", or `url` for a remote server"}.`;
    report("LINT008", fields.type ? ["type"] : [], `this MCP server has no \`${needed}\``, help);
  }
  for (const stray of isRemote ? ["command", "args", "env", "cwd"] : ["url", "headers"]) {
    if (valueAt(fields as Fields, [stray]) === undefined || !fields[needed]) continue;
    report("AGF001", [stray], `a server with a \`${needed}\` cannot have \`${stray}\``, "Remove one of the two.");
  }
  for (const [id, block] of Object.entries(native)) {
    for (const key of ["command", "url"].filter((name) => name in block)) {
      const help = `Write a second server with \`target: ${id}\`.`;
      report("LINT008", [`x-${id}`, key], `\`x-${id}\` cannot set a server's \`${key}\``, help);
    }
  }
}

function checkTools({ fields }: Spec<"agent">, report: Report): void {
  if (fields.tools && fields.can)
    report("LINT036", ["can"], "`tools` and `can` cannot be used together", "Keep one of them.");
  for (const key of ["tools", "can", "disallowedTools"] as const) {
    // `tools: Read Grep` is how a skill's `allowed-tools` is written, and people carry that over.
    const entries = fields[key]?.flatMap((entry) => (/^[\w ]+$/.test(entry) ? entry.split(/ +/) : entry));
    if (entries) fields[key] = entries;
    for (const [index, entry] of (entries ?? []).entries()) {
      if (!parseToolRule(entry))
        report(
          "LINT036",
          [key, index],
          `\`${entry}\` is not a tool`,
          "Write `Read`, `Bash(git *)` or `mcp:server/tool`.",
        );
    }
  }
}

function checkDevCommands(commands: Fields[], path: KeyPath, report: Report): void {
  const names = new Set<unknown>();
  for (const [index, { name, command, url }] of commands.entries()) {
    const missing = !name ? "name" : !command && !url ? "command" : undefined;
    if (missing) report("LINT016", [...path, index], `this dev command has no \`${missing}\``, `Add \`${missing}\`.`);
    if (name && names.has(name))
      report("LINT016", [...path, index, "name"], `two dev commands are named \`${name}\``, "Rename one.");
    names.add(name);
  }
}

/** Checks what a field's type cannot express: names must be safe as paths, and some fields need or exclude others. */
function checkConstraints(files: SourceFiles, spec: AnySpec, owner = ""): void {
  const report: Report = (code, path, message, help) => {
    files.diagnostics.push(error(code, spec.origin.locate(path), message, help));
  };
  const problem = nameProblem(spec);
  if (problem) report("AGF024", ["name"], `the ${nounOf(spec.kind)} name \`${spec.name}\` ${problem}`, "Rename it.");

  const blocks = Object.entries(spec.native).map(([id, block]): [KeyPath, Fields] => [[`x-${id}`], block]);
  for (const [path, fields] of [[[], spec.fields] as [KeyPath, Fields], ...blocks]) {
    if (Array.isArray(fields["dev-commands"]))
      checkDevCommands(fields["dev-commands"] as Fields[], [...path, "dev-commands"], report);
    if (spec.kind === "rule") checkRule(files, fields, path, report, owner);
    if (typeof fields.scope === "string" && (spec.kind === "rule" || spec.kind === "review")) {
      fields.scope = checkFolder(fields.scope, [...path, "scope"], report);
    }
  }
  if (spec.kind === "skill" && spec.fields.workspaces) {
    spec.fields.workspaces = spec.fields.workspaces.flatMap(
      (folder, index) => checkFolder(folder, ["workspaces", index], report) ?? [],
    );
  }
  if (spec.kind === "mcp") checkServer(spec, report);
  if (spec.kind === "agent") checkTools(spec, report);
}
