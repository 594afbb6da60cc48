/** Keeps personal files out of a plugin. In a repository, the loader has already left out the files that git ignores. */
import { realPathIn, statOf } from "../disk/read.ts";
import { matchedByIgnoreFiles, repositoryOf } from "../disk/repository.ts";
import { collect, type Diagnostic, warning } from "../ir/diagnostic.ts";
import { type AnySpec, type Asset, allSpecs, byKind, type Item, type Source } from "../ir/source.ts";
import { LOCAL_FOLDER } from "../source/root.ts";
import { wholeFile } from "../syntax/text.ts";

/** `.env` and `.env.production`, but not `.env.example`. */
const ENV_FILE = /(?:^|\/)\.env(?:\.(?!example$|sample$|template$)[^/]+)?$/i;

/** Makes a function that says why a file is personal, if it is. `paths` start at the project root. */
function personalAmong(root: string, paths: string[]): (path: string) => string | undefined {
  const hasLocalLayer = statOf(root, LOCAL_FOLDER) !== undefined;
  const checksIgnoreFiles = !repositoryOf(root);
  const real = new Map(
    hasLocalLayer || checksIgnoreFiles ? paths.map((path) => [path, collect([], () => realPathIn(root, path))]) : [],
  );
  const namesOf = (path: string): string[] => [path, real.get(path) ?? path];
  const ignored = new Set(checksIgnoreFiles ? matchedByIgnoreFiles(root, [...new Set(paths.flatMap(namesOf))]) : []);
  return (path) => {
    if (ENV_FILE.test(path)) return "a file with this name usually holds secrets";
    if (real.get(path)?.startsWith(`${LOCAL_FOLDER}/`)) return "this leads into the local layer";
    return namesOf(path).some((name) => ignored.has(name)) ? "a `.gitignore` file lists this" : undefined;
  };
}

export function withoutPersonalFiles(root: string, source: Source, diagnostics: Diagnostic[]): Source {
  const specs = allSpecs(source);
  // Git ignores the folder of the installed packs, and a pack goes in only if the config names it.
  const own = <Some extends Item>(items: Some[]): Some[] => items.filter(({ layer }) => layer === "project");
  const whyPersonal = personalAmong(root, [
    ...own<Item>([...source.instructions, ...specs]).flatMap(({ origin, body }) => [
      origin.file.path,
      ...body.flatMap(({ imported }) => imported ?? []),
    ]),
    ...[...source.scripts, ...own(specs).flatMap(({ assets }) => assets)].map((asset) => asset.source),
  ]);
  const goesIn = (path: string): boolean => {
    const why = whyPersonal(path);
    const help = "To publish it, make it a plain file of the source, with another name or place.";
    if (why) diagnostics.push(warning("AGF224", wholeFile(path), `${why}, so it is left out of the plugin`, help));
    return !why;
  };
  const files = (assets: Asset[]): Asset[] => assets.filter((asset) => goesIn(asset.source));
  const texts = <Some extends Item>(items: Some[]): Some[] =>
    items
      .filter(({ origin }) => goesIn(origin.file.path))
      .map((item) => ({ ...item, body: item.body.filter(({ imported }) => !imported || goesIn(imported)) }));
  return {
    ...source,
    instructions: texts(source.instructions),
    specs: byKind(texts(specs).map((spec): AnySpec => ({ ...spec, assets: files(spec.assets) }))),
    scripts: files(source.scripts),
  };
}
