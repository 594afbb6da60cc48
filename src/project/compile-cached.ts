import { hasErrors } from "../ir/diagnostic.ts";
import type { Source } from "../ir/source.ts";
import { findRoot } from "../source/root.ts";
import { Changeset } from "../store/changeset.ts";
import { projectPlace } from "../store/place.ts";
import { buildProject, hasLocalLayer, loadProject, requireRoot } from "./build.ts";
import { readEntry, recall, remember, settledSharedFiles } from "./cache.ts";
import { sourceKey } from "./cache-key.ts";
import { type CompileOptions, compile, compileBuild, type Report } from "./compile.ts";

/** The cache spares work for each file, and hashes each byte twice more. Past this size of a file, that does not pay. */
const BYTES_PER_FILE = 20_000;

function isMostlyAssets(source: Source): boolean {
  const bytes = source.specs.skill
    .flatMap(({ assets }) => assets)
    .reduce((sum, { content }) => sum + content.length, 0);
  return bytes > source.files.length * BYTES_PER_FILE;
}

/** Like `compile`, but a plain run of a whole project uses the cache. */
export async function compileCached(options: CompileOptions): Promise<Report> {
  const { cwd, global, from, target, force, dryRun } = options;
  const root = !(global || force) && (from ?? target) === undefined && findRoot(cwd) && requireRoot(cwd);
  if (!root || hasLocalLayer(root)) return compile(options);
  const place = projectPlace(root);
  const loaded = await loadProject(root);
  const { source, drafts } = loaded;
  if (drafts.length === 0) return compile(options);
  if (isMostlyAssets(source)) return compileBuild(await buildProject(root, loaded, options), options);

  let known: string | undefined;
  const key = (): string => (known ??= sourceKey(source));
  const found = new Changeset(place);
  const entry = readEntry(found);
  const recalled = entry && !hasErrors(loaded.diagnostics) && entry.source === key() && recall(found, entry, source);
  if (recalled) {
    const diagnostics = [...loaded.diagnostics, ...recalled.diagnostics];
    return {
      build: { root },
      targets: source.targets,
      files: recalled.files,
      diagnostics,
      written: !dryRun,
      isFirst: false,
    };
  }
  const built = await buildProject(root, loaded, options);
  const emitted = built.diagnostics.slice(loaded.diagnostics.length);
  const planning = { ...built.planning, isSettled: entry && settledSharedFiles(entry) };
  return compileBuild({ ...built, planning }, options, (disk, plan) => remember(disk, key, built, emitted, plan));
}
