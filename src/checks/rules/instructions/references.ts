/** Lint rules for the paths and the package scripts that a text names. */
import { posix } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { toolSchema } from "../../../../capabilities/schemas.ts";
import { TARGETS } from "../../../../targets/index.ts";
import { collect } from "../../../ir/diagnostic.ts";
import { allSpecs } from "../../../ir/source.ts";
import { locationsOf } from "../../../read/classify.ts";
import { isVendored } from "../../../read/tree.ts";
import { groupBy, isFields } from "../../../syntax/data.ts";
import type { Document } from "../../../syntax/document.ts";
import { parseJson } from "../../../syntax/json.ts";
import type { Span } from "../../../syntax/text.ts";
import { suggestion } from "../../../syntax/words.ts";
import { replace } from "../../fixes/edits.ts";
import { type CheckedFile, memoize, type Project } from "../../project.ts";
import { truncate } from "../../queries/fields.ts";
import { exists, leavesProject, readIfText, wouldBeIgnored } from "../../queries/paths.ts";
import { lineAround, proseOf, type Zone } from "../../queries/prose.ts";
import { fileRule, INSTRUCTIONS, type Problem, TEXTS } from "../../rule.ts";

const LINK =
  /\]\((?:<([^\n<>]{1,400})>|([^\s()<>]{1,400}))(?: ["'][^\n()]{0,200}["'])?\)|^ {0,3}\[[^\]\n^]{1,200}\]: +(\S{1,400})$/gm;
const PATH_SPAN = /(?<!`)`([\w.-]{1,100}(?:\/[\w.@-]{1,100}){1,20}\.[a-z][a-z\d]{0,7})(?::\d+|#[\w-]+)?`/g;
const NO_PATH = /^(?:[a-z][\w+.-]*:|[/#~$@])|[*{}<>[\]$|]|\.\.\.|…/i;
const PLACEHOLDER =
  /(?:^|[/_.-])(?:path\/to|foo|bar|baz|xx+|yyyy|nnn+|your|my|some|example|name|file(?:name)?|url|link)(?:[/_.-]|$)/i;
/** A link is meant to be followed, so `example.md` in one is a file. */
const LINK_PLACEHOLDER =
  /(?:^|[/_.-])(?:path\/to|xx+|yyyy|nnn+|your)(?:[/_.-]|$)|^(?:file(?:name)?|name|url|link)\.\w+$/i;
const BUILD_OUTPUT = /(?:^|\/)(?:out|coverage|tmp|temp|bin|obj|generated)\//;
/** `github.com/org/repo.git`, `Node.js/Next.js` */
const NOT_A_FOLDER = /^[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|io|dev|ai|js)\//i;

interface Reference {
  at: Span;
  written: string;
  /** The project paths that it may mean, one for each folder that it may start in. */
  paths: string[];
  isPlaceholder: boolean;
  isLink: boolean;
  isThere(): boolean;
}

/** The relative links of a text, and its code spans that hold a file's path. */
export function referencesOf(document: Document, scope: string): Reference[] {
  const prose = proseOf(document);
  const found = (pattern: RegExp, zone: Zone, placeholder: RegExp): Reference[] =>
    [...prose.text.matchAll(pattern)].flatMap((match) => {
      const [{ 0: whole, index }, destination = ""] = [match, match.slice(1).find(Boolean)];
      const written = destination.replace(/[#?].*/, "");
      if (written === "" || NO_PATH.test(destination) || NOT_A_FOLDER.test(written) || !/[./]/.test(written)) return [];
      const start = index + whole.indexOf(destination);
      const paths = [posix.dirname(document.file.path), scope, ""].flatMap((base) =>
        [written, unescapeUrl(written)].map((each) => posix.join(base, each)),
      );
      const [at, isPlaceholder] = [prose.span(start, written.length), placeholder.test(written)];
      return [
        { at, written, paths, isPlaceholder, isLink: pattern === LINK, isThere: () => prose.zoneAt(start) === zone },
      ];
    });
  return [...found(LINK, "prose", LINK_PLACEHOLDER), ...found(PATH_SPAN, "span", PLACEHOLDER)];
}

const pathsByName = memoize(({ tree }: Project) => groupBy(tree.paths, (path) => posix.basename(path)));

/** The one file that has the last two parts of a missing path, or its name if it has only one part. */
function movedTo(project: Project, written: string): string | undefined {
  const tail = written
    .split("/")
    .filter((part) => !/^\.+$/.test(part))
    .slice(-2)
    .join("/");
  const found = pathsByName(project)
    .get(posix.basename(written))
    ?.filter((path) => `/${path}`.endsWith(`/${tail}`));
  return found?.length === 1 ? found[0] : undefined;
}

export function* unresolved(document: Document, scope: string, project: Project): Generator<Problem> {
  const seen = new Set<string>();
  for (const { at, written, paths, isPlaceholder, isLink, isThere } of referencesOf(document, scope)) {
    const isExcused = written.endsWith("/") || isPlaceholder || BUILD_OUTPUT.test(written) || isVendored(written);
    if (isExcused || seen.has(written) || leavesProject(paths[0] ?? "")) continue;
    if (paths.some((path) => exists(project, path) || wouldBeIgnored(project, path)) || !isThere()) continue;
    seen.add(written);
    const message = `portability: \`${truncate(written)}\` was not found in this file's folder or in the project's root`;
    const [moved, folder] = [movedTo(project, written), posix.dirname(paths[0] ?? "")];
    // A path in a code span is often an example, and a missing folder may be generated or not checked out.
    const isSure =
      isLink &&
      (moved !== undefined || (![".", posix.dirname(document.file.path)].includes(folder) && exists(project, folder)));
    yield {
      at,
      certainty: isSure ? undefined : "LOW",
      message,
      help: moved ? `Did you mean \`${moved}\`?` : "Correct the path, or remove the reference.",
    };
  }
}

function scopeOf({ spec, scope }: CheckedFile): string {
  return (spec?.kind === "rule" && spec.fields.scope) || scope;
}

const unresolvedReference = fileRule("AGF309", INSTRUCTIONS, (checked, project) =>
  unresolved(checked.document, scopeOf(checked), project),
);

const ABSOLUTE =
  /(?<![\w/.:~$%}>)*-])(?:file:\/\/\/?\w|[A-Z]:[\\/]{1,2}\w|\/(?:Users|home|usr|opt)\/(?!bin\/env\b)\w)[^\s`'")\]]{0,200}/g;
const HOSTED = TARGETS.flatMap(({ id }) => toolSchema(id).hostedFolders ?? []);
const CLIMBING = /(?<![\w/.])(?:\.\.\/){1,40}\w[^\s`'")\]]{0,200}/g;
/** Each part starts with a letter, after at most a dot or an `@`, which a Markdown escape never does. */
const BACKSLASHED = /(?<![\w\\/:%.-]|\\@)[\w.-]{1,60}(?:\\[.@]?[A-Za-z](?:[\w.-]{0,60}\w)?){1,12}(?![\w\\(])/g;
/** An extension or a usual folder tells a path from a namespace, and from a text with `\n` in it. */
const SURELY_A_PATH =
  /\w\.(?:mdc?|txt|jsonc?|ya?ml|toml|xml|csv|log|[cm]?[jt]sx?|py|rb|go|rs|cs|csproj|sln|cpp|java|kt|php|sql|html|css|sh|ps1|bat|cmd|exe|dll|png|pdf)$|^(?:\.{1,2}|src|scripts|docs|tests|references|assets)\\\w\w/;

/** Another backslash on the line may belong to the same path, for example after a space. A fix would then be incomplete. */
function convertsWholeLine(text: string, offset: number): boolean {
  const { before, after } = lineAround(text, offset);
  return !(before + after).replace(BACKSLASHED, (path) => (SURELY_A_PATH.test(path) ? "" : path)).includes("\\");
}

/** `bases` are the folders that a relative path may start at. */
export function* nonPortablePaths(document: Document, bases: string[]): Generator<Problem> {
  const prose = proseOf(document);
  const seen = new Set<string>();
  const found = (pattern: RegExp, test = (_path: string): boolean => true): { at: Span; path: string }[] =>
    [...prose.text.matchAll(pattern)].flatMap(({ 0: path, index }) => {
      if (
        /path.to\b|\.\.\.|username|someone|Users.[[<]/i.test(path) ||
        seen.has(path) ||
        !test(path) ||
        prose.isHidden(index) ||
        /\b(?:GET|POST|PUT|DELETE) `?$/.test(lineAround(prose.text, index).before)
      )
        return [];
      seen.add(path);
      return [{ at: prose.span(index, path.length), path }];
    });
  for (const { at, path } of found(ABSOLUTE, (each) => !HOSTED.some((folder) => each.startsWith(folder)))) {
    yield {
      at,
      certainty: /^\/(?:usr|opt)\/|^C:\W+(?:Windows|Program)/.test(path) ? "LOW" : undefined,
      message: `portability: \`${truncate(path)}\` is a path on one machine`,
      help: "Write it relative to the project's root, or start it with `~/`.",
    };
  }
  // On GitHub `../../issues` leads to the repository's own pages.
  const leaves = (path: string): boolean =>
    !/^(?:\.\.\/)+(?:issues|pulls?|wiki|releases|actions|discussions)\b/.test(path) &&
    bases.every((base) => leavesProject(posix.join(base, path)));
  for (const { at, path } of found(CLIMBING, leaves)) {
    yield {
      at,
      // Outside a link, such a path is usually an import in an example.
      certainty: at.file.text.slice(at.start - 2, at.start) === "](" ? undefined : "LOW",
      message: `portability: \`${truncate(path)}\` is outside the project, so other checkouts do not have it`,
      help: "Copy the file into the project, or link to it by URL.",
    };
  }
  for (const { at, path } of prose.text.includes("\\") ? found(BACKSLASHED, (each) => SURELY_A_PATH.test(each)) : []) {
    const meant = path.replaceAll("\\", "/");
    const message = `portability: \`${truncate(path)}\` has backslashes, which separate folders only on Windows`;
    const isWhole = prose.isVerbatim && convertsWholeLine(prose.text, at.start - document.bodyStart);
    yield { at, message, help: `Write \`${truncate(meant)}\`.`, fix: isWhole ? replace(at, meant) : undefined };
  }
}

const nonPortablePath = fileRule("AGF310", [...INSTRUCTIONS, "skill"], (checked) => {
  // The instructions of a source end up in the root, so their paths start there.
  const { document, draft, kind, path } = checked;
  return nonPortablePaths(document, [draft && kind === "instructions" ? "" : posix.dirname(path), scopeOf(checked)]);
});

/** Each path that a spec has in some tool's folder, with the spec's own. */
const nativePaths = memoize(({ source }: Project) => {
  const places = TARGETS.flatMap(locationsOf);
  const pairs = (source ? allSpecs(source) : []).flatMap(({ kind, name, origin }) =>
    places.flatMap(({ at, layout, ...place }): [string, string][] => {
      if (place.kind !== kind || !layout || !("folder" in layout)) return [];
      return [[`${at}/${name}${"extension" in layout ? layout.extension : "/SKILL.md"}`, origin.file.path]];
    }),
  );
  return new Map(pairs);
});

const nativeReference = fileRule("LINT015", TEXTS, function* ({ document, draft }, project) {
  const prose = proseOf(document);
  for (const { 0: path, index } of draft ? prose.text.matchAll(/(?<![\w/~])\.[a-z]{2,20}\/[\w./-]{1,200}\w/g) : []) {
    const meant = nativePaths(project).get(path);
    const isFenced = (): boolean =>
      prose.text.lastIndexOf("\n::target", index) > prose.text.lastIndexOf("\n::end", index);
    if (!meant || isFenced()) continue;
    const at = prose.span(index, path.length);
    yield {
      at,
      certainty: exists(project, path) ? "LOW" : undefined,
      message: `portability: \`${path}\` is one tool's copy of a spec, which exists only while that target is enabled`,
      help: `Write \`${meant}\`.`,
      fix: replace(at, meant),
    };
  }
});

const RUN = /\b(npm|pnpm|yarn|bun) run(?:-script)? ([a-z](?:[\w:-]*\w)?)(?![\w:/*<{[-]|\.\w)/g;
const NO_NAME = /^(?:scripts?|commands?|task|an?|to|the|and|or|with|for)$/;

/** The keys of all the project's manifests, by section. Nothing if it has none. */
const manifestKeys = memoize(({ tree }: Project) => {
  const manifests = tree.paths
    .filter((path) => posix.basename(path) === "package.json" && !/(?:^|\/)\./.test(path))
    .flatMap((path) => readIfText(tree, path) ?? [])
    .map((file) => collect([], () => parseJson(file).data));
  const keysOf = (...sections: string[]): Set<string> =>
    new Set(
      manifests.flatMap((data) =>
        sections
          .map((key) => data?.[key])
          .filter(isFields)
          .flatMap(Object.keys),
      ),
    );
  return manifests.length > 0
    ? { scripts: keysOf("scripts"), packages: keysOf("dependencies", "devDependencies") }
    : undefined;
});

const unknownScript = fileRule("AGF311", INSTRUCTIONS, function* ({ document }, project) {
  const [prose, seen] = [proseOf(document), new Set<string>()];
  for (const { 0: command, 1: manager, 2: name = "", index } of prose.text.matchAll(RUN)) {
    const { scripts, packages } = manifestKeys(project) ?? {};
    if (!scripts || scripts.has(name) || seen.has(name) || PLACEHOLDER.test(name) || NO_NAME.test(name)) continue;
    // These two also run a dependency's program.
    const isProgram =
      (manager === "yarn" || manager === "bun") &&
      (packages?.has(name === "tsc" ? "typescript" : name) || exists(project, `node_modules/.bin/${name}`));
    if (isProgram || prose.zoneAt(index) === "comment") continue;
    seen.add(name);
    yield {
      at: prose.span(index, command.length),
      message: `conflict: no \`package.json\` in the project has a script \`${name}\``,
      ...suggestion(name, scripts, "Correct the name, or add the script."),
    };
  }
});

export const REFERENCE_RULES = [unresolvedReference, nonPortablePath, nativeReference, unknownScript];
