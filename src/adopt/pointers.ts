/** Files that are named by their paths, which compiling may change. */
import { posix } from "node:path";
import { allSpecs } from "../ir/source.ts";
import type { NativeItem } from "../read/item.ts";
import type { NativeProject } from "../read/project.ts";
import type { Tree } from "../read/tree.ts";
import { pathsUnder } from "../read/tree.ts";
import { groupBy } from "../syntax/data.ts";
import type { Attempt } from "./ground.ts";

const STUB_LENGTH = 600;

function pathsIn(text: string): string[] {
  return (text.includes(".md") && text.match(/(?<![\w.])\.\w[\w./-]*\.mdc?\b/g)) || [];
}

/** Some projects keep each text in one tool's file, and give the other tools a stub that says to read it. */
function namedByStubs(project: NativeProject): (item: NativeItem) => boolean {
  const stubs = new Map<string, NativeItem[]>();
  for (const item of project.files.flatMap((file) => (file.misplaced ? [] : project.items(file)))) {
    if (item.kind === "instructions" || item.document.body.length > STUB_LENGTH) continue;
    for (const path of pathsIn(item.document.body)) stubs.set(path, [...(stubs.get(path) ?? []), item]);
  }
  return ({ file }) =>
    (file.legacy === true || file.kind === "rule") && !!stubs.get(file.path)?.some((stub) => stub.file.at !== file.at);
}

/** A tool's settings may declare a subagent, and keep only a part of it in the file that they name. */
function settingsNaming(project: NativeProject, { kind, file, target, original }: NativeItem): string | undefined {
  const settings = kind === "agent" && project.at(target.settings?.file)[0];
  if (!settings || (original.data.name && original.data.description && !file.name.includes("/"))) return undefined;
  const named = posix.relative(posix.dirname(settings.path), file.path);
  return project.document(settings)?.file.text.includes(named) ? settings.path : undefined;
}

/** A function from an item to why it must stay just as it is, if it must. */
export function whyPinned(project: NativeProject): (item: NativeItem) => string | undefined {
  const hasStub = namedByStubs(project);
  return (item) => {
    const settings = settingsNaming(project, item);
    if (settings) return `a part of this subagent is in ${settings}; give the file a \`name\` and a \`description\``;
    return hasStub(item) ? "other tools' files say to read it at this path" : undefined;
  };
}

/** The instruction files that are removed, each with the outputs in which its tool finds the text from now on. */
export function movedInstructions({ specs, removed, build }: Attempt): { item: NativeItem; to: string[] }[] {
  const written = new Set(build.outputs.map(({ path }) => path));
  const gone = new Set(removed.filter((path) => !written.has(path)));
  // One file may have been parted into two specs.
  const sources = [...specs].flatMap(([spec, { from }]) =>
    from.flatMap((item) => (item.kind === "instructions" && gone.has(item.file.path) ? { spec, item } : [])),
  );
  return [...groupBy(sources, ({ item }) => item.file.path).values()].flatMap((same) => {
    const { item } = same[0] as (typeof sources)[number];
    const { id, instructions, rules } = item.target;
    const { scope } = item.file;
    const isItsOwn = (path: string): boolean =>
      path.startsWith(`${rules?.folder}/`) ||
      (scope ? path.startsWith(`${scope}/`) : path === instructions?.file || path === instructions?.retreat?.file);
    const own = build.outputs.filter(
      ({ path, targets, from }) =>
        isItsOwn(path) && targets.includes(id) && from.some((part) => same.some(({ spec }) => spec === part.path)),
    );
    return own.length > 0 ? { item, to: own.map(({ path }) => path) } : [];
  });
}

/** The places where the source names an original that is removed. */
export function danglingMentions(tree: Tree, { removed, build, disk }: Attempt): { spec: string; path: string }[] {
  const written = new Set([...build.outputs, ...disk.changes().filter(({ after }) => after)].map(({ path }) => path));
  // Of a link to a folder, it is the files behind it that texts name.
  const files = removed.flatMap((path) => (tree.has(path) ? path : pathsUnder(tree, path)));
  const gone = new Set(files.filter((path) => !written.has(path)));
  const items = gone.size > 0 ? [...build.source.instructions, ...allSpecs(build.source)] : [];
  return items.flatMap(({ origin: { file, body } }) =>
    (body.match(/[\w~/-]+(?:\.+[\w~/-]+)*|(?:\.[\w~/-]+)+/g) ?? [])
      .map((word) => word.replace(/^\.\//, ""))
      .flatMap((path) => (gone.has(path) ? { spec: file.path, path } : [])),
  );
}
