/** The marked build: made by the real emitters, and written by the real store into a temporary project. */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { DRIVERS } from "../../../targets/probes.ts";
import { contributor } from "../../emit/emission.ts";
import { emit } from "../../emit/index.ts";
import type { Target } from "../../emit/target.ts";
import { type Diagnostic, Refusal } from "../../ir/diagnostic.ts";
import type { Contributor, Gap, Output } from "../../ir/output.ts";
import { goesTo } from "../../ir/source.ts";
import { plan } from "../../plan/plan.ts";
import type { Build } from "../../project/build.ts";
import { Changeset } from "../../store/changeset.ts";
import { projectPlace } from "../../store/place.ts";
import { apply } from "../../store/transaction.ts";
import { groupBy } from "../../syntax/data.ts";
import { configuredModel } from "../harness.ts";
import { HOOK_RECORDER, SERVER_RECORDER } from "../session/recorders.ts";
import { putFile } from "../session/session.ts";
import { leavesOut } from "../verdict.ts";
import { hookFormFor } from "../views.ts";
import { guardedPath, markSource, type Subject } from "./source.ts";

export interface MarkedBuild {
  subjects: Subject[];
  outputs: Output[];
  /** The gaps that say what to expect of a subject in a target. */
  gapsOf(subject: Subject, target: string): Gap[];
}

export function keyOf({ path, name }: Contributor): string {
  return `${path}\n${name}`;
}

function indexOf(gaps: readonly Gap[]): (item: Contributor) => Gap[] {
  const groups = groupBy(gaps, ({ item }) => keyOf(item));
  return (item) => groups.get(keyOf(item)) ?? [];
}

function refuseErrors(diagnostics: Diagnostic[]): void {
  const found = diagnostics.find(({ severity }) => severity === "error");
  if (found) throw new Refusal(found);
}

/** Puts the recorders into `folder`. */
export function markedBuild(real: Build, folder: string, remoteUrl: string): MarkedBuild {
  const [hookRecorder, serverRecorder] = [join(folder, "hook.sh"), join(folder, "server.cjs")];
  putFile(hookRecorder, HOOK_RECORDER);
  putFile(serverRecorder, SERVER_RECORDER);
  const realLosses = indexOf(real.gaps.filter(leavesOut));
  const { source, subjects } = markSource(real.source, {
    hookRecorder,
    serverRecorder,
    remoteUrl,
    audienceOf(spec) {
      // A hook on one tool's own event is meant for that tool alone, unless it is reported as lost to the others.
      const isForeign = (target: Target): boolean =>
        spec.kind === "hook" &&
        hookFormFor(real, spec, target)?.terms === "foreign" &&
        !realLosses(contributor(spec)).some((gap) => gap.target === target.id);
      return real.targets.filter((target) => goesTo(spec, target.id) && !isForeign(target)).map(({ id }) => id);
    },
    leftOutFor: (item) => realLosses(item).map(({ target }) => target),
    modelsOf(item) {
      const models = real.targets.flatMap((target) => {
        const isIts = configuredModel(real.outputs, target)?.entry.from.some((from) => keyOf(from) === keyOf(item));
        const model = DRIVERS[target.id]?.models[1];
        return isIts && model ? [[target.id, model]] : [];
      });
      return Object.fromEntries(models);
    },
  });
  const { outputs, gaps, diagnostics } = emit(source, real.targets);
  refuseErrors(diagnostics);

  const marked = indexOf(gaps);
  // This gap names one item, but the cap cuts whatever stands last in the file.
  const cuts = gaps.filter(({ code, feature }) => code === "AGF206" && feature === "instructions.file");
  function concerning(subject: Subject): Gap[] {
    const { item, part, untried } = subject;
    if (item.kind === "instructions" || item.kind === "rule") return [...marked(item), ...cuts];
    if (item.kind !== "settings") {
      const isSwapped = untried !== undefined || item.kind === "hook" || item.kind === "mcp";
      return [...marked(item), ...(isSwapped ? realLosses(item) : [])];
    }
    if (part === "model") return realLosses(item).filter(({ feature }) => feature === "settings.foreign-model");
    return marked(item).filter((gap) => gap.feature === "settings" || gap.subject?.includes(guardedPath(subject)));
  }
  return { subjects, outputs, gapsOf: (subject, id) => concerning(subject).filter(({ target }) => target === id) };
}

/** Clients look for the root of a repository. One that is made by hand takes nothing from the user's git set-up. */
function initRepository(root: string): void {
  putFile(join(root, ".git/HEAD"), "ref: refs/heads/main\n");
  for (const folder of ["objects", "refs"]) mkdirSync(join(root, ".git", folder));
}

export async function writeProject(root: string, outputs: Output[], samples: Map<string, string>): Promise<void> {
  initRepository(root);
  const disk = new Changeset(projectPlace(root));
  refuseErrors((await plan(disk, outputs, { couldProduce: () => false })).diagnostics);
  apply(disk.place, disk.changes(), "verify");
  for (const [path, content] of samples) putFile(join(root, path), content);
}
