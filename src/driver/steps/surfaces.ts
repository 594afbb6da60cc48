/** Adds what a tool's other clients need, such as VS Code beside Copilot CLI. That depends on the project's own files. */
import { posix } from "node:path";
import { ifGitWorks, ignoreRulesOf, trackedAmong } from "../../disk/git.ts";
import { matchedByIgnoreFiles, repositoryOf } from "../../disk/repository.ts";
import { newEmission } from "../../emit/emission.ts";
import { gapDiagnostics } from "../../emit/gaps.ts";
import { startsWithMarker } from "../../emit/marker.ts";
import { mergeOutputs } from "../../emit/merge.ts";
import { emitSurfaces } from "../../emit/surfaces/index.ts";
import type { Obstacle, ProjectView } from "../../emit/surfaces/plan.ts";
import { collect } from "../../ir/diagnostic.ts";
import type { Gap } from "../../ir/output.ts";
import { recordsOnDisk } from "../../plan/records.ts";
import { SourceFiles } from "../../source/files.ts";
import type { Fields } from "../../syntax/data.ts";
import { unmanagedMatcher } from "../../syntax/globs.ts";
import { parseJson } from "../../syntax/json.ts";
import type { Build, Step } from "../mode.ts";

/** Answers from the disk, and notes each path that an answer depends on. A folder's path ends in `/`. */
class ProjectFiles implements ProjectView {
  readonly consulted = new Set<string>();
  readonly #data = new Map<string, Fields | undefined>();
  readonly #blocked = new Map<string, Obstacle | undefined>();

  constructor(
    private readonly build: Build,
    private readonly files: SourceFiles,
  ) {}

  handWrittenIn(folder: string): string[] {
    const { build, files } = this;
    this.consulted.add(`${folder}/`);
    const planned = new Set(build.outputs.map(({ path }) => path));
    const others = files.list(folder).filter(({ path }) => !planned.has(path));
    if (others.length === 0) return [];
    const recorded = new Set(recordsOnDisk(build.root).map(({ path }) => path));
    const isIgnored = files.ignoredAmong(others);
    return others
      .filter((entry) => !recorded.has(entry.path) && !isIgnored(entry))
      .filter((entry) => !startsWithMarker(collect([], () => files.text(entry).text) ?? ""))
      .map(({ path }) => path);
  }

  dataOf(path: string): Fields | undefined {
    const { files } = this;
    const read = () => (files.kindOf(path) ? parseJson(files.text(files.entry(path))).data : undefined);
    this.consulted.add(path);
    if (!this.#data.has(path)) this.#data.set(path, collect([], read));
    return this.#data.get(path);
  }

  whyBlocked(path: string): Obstacle | undefined {
    if (!this.#blocked.has(path)) this.#blocked.set(path, this.#findReason(path));
    return this.#blocked.get(path);
  }

  #findReason(path: string): Obstacle | undefined {
    const { sync, gitignore } = this.build.source.config;
    if (unmanagedMatcher(sync?.unmanaged)(path))
      return { reason: `\`${path}\` is under \`sync.unmanaged\``, help: "Remove it from that list." };
    // An entry in such a file would reach nobody else, and `--check` would miss it in every other checkout.
    if (gitignore?.enabled || !this.#teamIgnores(path)) return undefined;
    const folder = posix.dirname(path);
    const help = `Let git see the file: in \`.gitignore\`, write \`${folder}/*\` and then \`!${path}\`.`;
    return { reason: `git ignores \`${path}\``, help };
  }

  #teamIgnores(path: string): boolean {
    const { root } = this.build;
    this.consulted.add(".gitignore").add(`${posix.dirname(path)}/.gitignore`);
    // Reading the ignore files is quicker than starting git.
    if (!repositoryOf(root) || matchedByIgnoreFiles(root, [path]).length === 0) return false;
    const rule = ifGitWorks(() => ignoreRulesOf(root, [path]).get(path));
    return rule?.ignores === true && rule.isShared && trackedAmong(root, [path]).size === 0;
  }
}

function keyOf({ target, feature, item, loss }: Gap): string {
  return `${target} ${feature} ${item.name} ${loss}`;
}

export const surfaces: Step = (build, { pending, markers }) => {
  const { root, source, sourceToEmit = source, targets, emitOptions } = build;
  if (!targets.some((target) => target.surfaces)) return build;
  const emission = { ...emitOptions, ...newEmission(sourceToEmit, targets, markers) };
  const project = new ProjectFiles(build, new SourceFiles(root, pending));
  emitSurfaces(emission, build.outputs, project);
  const known = new Set(emission.gaps.length > 0 ? build.gaps.map(keyOf) : []);
  const gaps = emission.gaps.filter((gap) => !known.has(keyOf(gap)));
  const { diagnostics } = emission;
  const outputs =
    emission.outputs.length > 0 ? mergeOutputs([...build.outputs, ...emission.outputs], diagnostics) : build.outputs;
  return {
    ...build,
    outputs,
    gaps: [...build.gaps, ...gaps],
    diagnostics: [...build.diagnostics, ...diagnostics, ...gapDiagnostics(gaps, source.config)],
    consulted: [...(build.consulted ?? []), ...project.consulted],
  };
};
