/** The steps that a mode can list. Each larger one is in `steps/`, and is loaded only if the input needs it. */

import { readText } from "../disk/read.ts";
import { isBelowGitRoot } from "../disk/repository.ts";
import { gapDiagnostics } from "../emit/gaps.ts";
import { gapsBelowGitRoot } from "../emit/guards/hooks.ts";
import { hiddenInstructions } from "../emit/instructions/hidden.ts";
import { collect, hasErrors } from "../ir/diagnostic.ts";
import { recordsOnDisk } from "../plan/records.ts";
import { AbsentPaths } from "../source/absent.ts";
import { SourceFiles } from "../source/files.ts";
import { check, type Step } from "./mode.ts";
import { findCopiedSecrets } from "./steps/copied-secrets.ts";

/** Reports a hand-written file that a tool loads in place of the generated instructions. */
export const shadowedInstructions: Step = (build, { pending }) => {
  const { root, targets, outputs } = build;
  const consulted = [...(build.consulted ?? [])];
  const textOf = (path: string): string | undefined => {
    consulted.push(path);
    return pending?.has(path) ? undefined : collect([], () => readText(root, path))?.text;
  };
  const isRecorded = (file: string): boolean => recordsOnDisk(root).some(({ path }) => path === file);
  const found = hiddenInstructions(targets, outputs, textOf, isRecorded);
  return { ...build, consulted, diagnostics: [...build.diagnostics, ...found] };
};

/** Reports the hooks that a tool does not find, because the project is below the git root. */
export const unreachedHooks: Step = (build) => {
  const { root, source, targets, outputs } = build;
  if (!isBelowGitRoot(root)) return build;
  const gaps = gapsBelowGitRoot(source, targets, outputs);
  const diagnostics = [...build.diagnostics, ...gapDiagnostics(gaps, source.config)];
  return { ...build, gaps: [...build.gaps, ...gaps], diagnostics };
};

/** Reports a credential in the source that would be copied to a committed file. */
export const copiedSecrets = check((build) => findCopiedSecrets(build));

/** Reports a spec whose scope is gone, and a generated file that this checkout leaves out. */
export const absentPaths = check(async (build) => {
  if (hasErrors(build.diagnostics)) return [];
  const absent = new AbsentPaths(build.root);
  const unscoped = build.drafts.filter(({ subfolder, scope, document }) => subfolder && !scope && !document.data.scope);
  return [
    ...(unscoped.length > 0 ? (await import("./steps/lost-scopes.ts")).lostScopes(build, unscoped) : []),
    ...(absent.isPartial ? await (await import("./steps/partial-checkout.ts")).absentOutputs(build, absent) : []),
  ];
});

/** Adds a gap for each spec that a target does not get, because its file is under `sync.unmanaged`. */
export const unmanagedGaps: Step = async (build, { pending }) =>
  build.source.config.sync?.unmanaged?.length
    ? (await import("./steps/unmanaged.ts")).withUnmanagedGaps(build, pending)
    : build;

/** Tells the project's formatter to skip the files of installed skills and plugins. */
export const unformattedPacks: Step = async (build, { pending }) => {
  const { root, drafts, outputs, source, consulted = [] } = build;
  if (!drafts.some(({ layer }) => layer.startsWith("pack:"))) return build;
  const { FORMATTER_SIGNS, formatterBlock } = await import("../packs/formatters.ts");
  const block = formatterBlock(new SourceFiles(root, pending), outputs, source.targets);
  return { ...build, outputs: [...outputs, ...block], consulted: [...consulted, ...FORMATTER_SIGNS] };
};
