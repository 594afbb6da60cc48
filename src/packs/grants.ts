/** Finds the files of a pack that can run a program or change an agent's permissions. The user must approve them. */
import { nounOf, packFolder } from "../ir/kinds.ts";
import type { Draft } from "../ir/source.ts";
import { SourceFiles } from "../source/files.ts";
import { readLayer } from "../source/layer.ts";
import { asBuffer } from "../store/content.ts";
import type { PackFiles } from "./installed.ts";

export interface Grant {
  /** The file, in the pack. */
  path: string;
  /** "hook", "MCP server", "skill with `allowed-tools`". */
  what: string;
}

/** Keys that only describe or restrict. Any other key may grant something in some tool, so it needs approval. */
const HARMLESS = new Set(
  [
    "name description disabled target targets target-exclude targets-exclude globs paths alwaysapply scope",
    "model effort argument-hint arguments when_to_use disable-model-invocation user-invocable disallowed-tools",
    "license compatibility metadata version author tags workspaces tools can disallowedtools readonly color",
    "maxturns skills context agent background",
  ]
    .join(" ")
    .split(" "),
);
/** Claude Code's and Gemini CLI's ways to run a command when a prompt is used. */
const INLINE_SHELL = /!`|(?:```|~~~)\s*!|!\{/;

function describeGrant({ kind, document }: Draft): string | undefined {
  const noun = nounOf(kind);
  if (["hook", "mcp", "settings", "environment"].includes(kind)) return noun;
  if (kind === "ignore") return /^\s*!/m.test(document.body) ? `${noun} with a \`!\` pattern` : undefined;
  if (kind === "review") return undefined;
  // This holds for a rule too, since some tools get one as a skill or a command.
  const key = Object.keys(document.data).find((name) => !HARMLESS.has(name.toLowerCase()));
  if (key) return `${noun} with \`${key}\``;
  return INLINE_SHELL.test(document.body) ? `${noun} that runs a shell command` : undefined;
}

/** A skill's other files run only when an agent is allowed to run them, unless a tool loads one by itself. */
function loadedByTools(path: string): string | undefined {
  if (path.startsWith("scripts/")) return "script";
  const isConfig = /^skills\/.+\/(?:\.[^/]+\/.+|(?:\.?mcp|hooks)\.json|agents\/[^/]+\.yaml|skill\.md)$/i;
  return isConfig.test(path) ? "file that a tool loads" : undefined;
}

export function grantsOf(root: string, pack: PackFiles): Grant[] {
  // No pack has this name, so no file on the disk is mixed with the fetched ones.
  const folder = packFolder(".incoming");
  const files = new SourceFiles(root, new Map([...pack].map(([path, file]) => [`${folder}/${path}`, file])));
  const { drafts } = readLayer(files, { layer: "pack:", folder });
  const specs = new Map(
    drafts.map((draft) => [draft.document.file.path.slice(folder.length + 1), describeGrant(draft)]),
  );
  const mayImport = drafts.some(({ kind, document }) => kind === "rule" && /(?<!\S)@\S/.test(document.body));
  return [...pack].flatMap(([path, { content }]) => {
    const isImportable = mayImport && INLINE_SHELL.test(asBuffer(content).toString());
    const own = specs.has(path) ? specs.get(path) : loadedByTools(path);
    const what = own ?? (isImportable && "shell command that a rule may import");
    return what ? { path, what } : [];
  });
}

/**
 * The `changed` files that need approval. A removed grant needs it too, since it may have been a guard. If a pack has
 * any grant, each file that is not Markdown needs approval, since a hook or an allowed command may run it.
 */
export function grantsAmong(changed: readonly string[], before: Grant[], after: Grant[]): Grant[] {
  const known = new Map([...before, ...after].map(({ path, what }) => [path, what]));
  return changed.flatMap((path) => {
    const what =
      known.get(path) ?? (after.length > 0 && !/\.md$/i.test(path) ? "file that the pack may run" : undefined);
    return what ? { path, what } : [];
  });
}
