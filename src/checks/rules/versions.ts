/** The lint rule for an item that has several hand-written versions, each of which is a source. */

import { meaningOf, twinName } from "../../places/twins.ts";
import { importsOf } from "../../read/imports.ts";
import type { NativeItem } from "../../read/item.ts";
import { isGuard } from "../../read/merge/guards.ts";
import { isSameMarkdown } from "../../syntax/markdown-meaning.ts";
import { restOfLine, type Span } from "../../syntax/text.ts";
import { memoize, type Project } from "../project.ts";
import { limitsOf } from "../queries/places.ts";
import { projectRule } from "../rule.ts";

const twinGroups = memoize(
  ({ config }: Project) => new Map(config.twins?.flatMap((names) => names.map((name) => [name, names] as const))),
);

/** The compiler reports the copies that the config lists under `twins`. */
function areListedTwins(project: Project, a: NativeItem, b: NativeItem): boolean {
  return twinGroups(project).get(twinName(a))?.includes(twinName(b)) === true;
}

function imports({ tree }: Project, from: NativeItem, to: NativeItem): boolean {
  const wanted = tree.real(to.file.path);
  return importsOf(tree, from.file.path, from.document.body).some(({ path }) => path && tree.real(path) === wanted);
}

/** What differs, as the object of a sentence. Tools have different keys for a skill or a subagent, so only its text counts. */
function differenceOf(project: Project, first: NativeItem, other: NativeItem): string | undefined {
  if (areListedTwins(project, first, other) || imports(project, first, other) || imports(project, other, first))
    return undefined;
  if (!isSameMarkdown(first.document.body, other.document.body)) return "different text";
  if (first.document.body.trim() !== other.document.body.trim() || meaningOf(first) === meaningOf(other))
    return undefined;
  return other.kind === "mcp" ? "different servers" : other.kind === "rule" ? "it for different files" : undefined;
}

/** The first line of an item that the other version lacks. */
function firstOwnLine({ original, document, entries }: NativeItem, other: NativeItem): Span {
  if (entries[0]) return original.locate(entries[0], "key");
  const theirs = new Set(other.document.body.split("\n").map((line) => line.trim()));
  const own = document.body.split("\n").find((line) => line.trim() !== "" && !theirs.has(line.trim()));
  return restOfLine(original.file, own ? Math.max(original.file.text.indexOf(own, original.bodyStart), 0) : 0);
}

const diverged = projectRule("AGF318", "native", function* (project) {
  for (const { copies } of project.places?.versions ?? []) {
    // A version that the config limits to some tools is meant to differ.
    const [first, ...others] = copies.filter((item) => !isGuard(item) && !limitsOf(project).has(item));
    if (!first) continue;
    for (const other of others) {
      const difference = differenceOf(project, first, other);
      if (!difference) continue;
      yield {
        at: firstOwnLine(other, first),
        message: `\`${twinName(other)}\` and \`${twinName(first)}\` are two versions of one spec, so tools get ${difference}`,
        related: [{ at: firstOwnLine(first, other), note: "the other version" }],
        help: `Make them equal, or keep one with \`agf adopt --prefer ${first.target.id}\`. If they should differ, give one of them \`targets\` under \`places\`.`,
        cause: [first.file.at, other.file.at].join("\n"),
      };
    }
  }
});

export const VERSION_RULES = [diverged];
