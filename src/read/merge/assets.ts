/** Merges the files of a skill's copies. The most common version is shared, and the others go under `x-<target>/`. */
import { assetsFor } from "../../emit/prompts/skill-folders.ts";
import type { Asset } from "../../ir/source.ts";
import { groupBy } from "../../syntax/data.ts";

/** The files that one tool has. */
interface AssetVersion {
  tool: string;
  assets: readonly Asset[];
}

/** Ignores line endings and trailing white space, which editors change. */
export function sameContent(a: Asset, b: Asset): boolean {
  // A link leads to the same file, which need not be read.
  if (a.stamp !== undefined && a.stamp === b.stamp) return true;
  const text = ({ content }: Asset): string =>
    Buffer.from(content).toString("latin1").replaceAll("\r\n", "\n").trimEnd();
  return Buffer.compare(a.content, b.content) === 0 || text(a) === text(b);
}

export function differingPaths(assets: readonly Asset[]): string[] {
  return [...groupBy(assets, ({ path }) => path)].flatMap(([path, [first, ...rest]]) =>
    rest.some((asset) => first && !sameContent(asset, first)) ? path : [],
  );
}

/** A file that only some versions have goes to all. `base` are the source's files, which stay the shared ones. */
export function mergeAssets(versions: readonly AssetVersion[], base: readonly Asset[] = []): Asset[] {
  const copies = versions.flatMap(({ tool, assets }) => assets.map((asset) => ({ tool, asset })));
  const assets: Asset[] = [];
  const shared = new Map(base.map((asset) => [asset.path, asset]));
  for (const [path, same] of groupBy(copies, ({ asset }) => asset.path)) {
    const alike = (model: Asset): Asset[] => same.flatMap(({ asset }) => (sameContent(asset, model) ? asset : []));
    const first = alike(same[0]?.asset as Asset);
    const most =
      first.length * 2 >= same.length
        ? first
        : (same.map(({ asset }) => alike(asset)).sort((a, b) => b.length - a.length)[0] ?? []);
    const common = shared.get(path) ?? { ...(most[0] as Asset), executable: most.some(({ executable }) => executable) };
    const gets = (tool: string): Asset => assetsFor(base, tool).find((asset) => asset.path === path) ?? common;
    const apart = same.filter(({ tool, asset }) => !sameContent(asset, gets(tool)));
    assets.push(common, ...apart.map(({ tool, asset }) => ({ ...asset, path: `x-${tool}/${path}` })));
  }
  return assets;
}
