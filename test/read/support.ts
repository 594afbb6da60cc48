import { expect } from "vitest";
import { planBuild } from "../../src/driver/index.ts";
import { buildAt } from "../../src/modes/project.ts";
import { loadsOf } from "../../src/read/loads.ts";
import { NativeProject } from "../../src/read/project.ts";
import { layOver, openTree } from "../../src/read/tree.ts";
import { Changeset } from "../../src/store/changeset.ts";
import type { FileContent } from "../../src/store/content.ts";
import { projectDestination } from "../../src/store/destination.ts";
import { TARGETS } from "../../targets/index.ts";

/** Compiles these files of a source for one tool, in memory. Gives what the tool then loads, and the reported gaps. */
export async function readBack(root, target, specs) {
  const pending = new Map<string, string>([["agnostic-ai.yaml", `targets: [${target.id}]\n`], ...specs]);
  const built = await buildAt(root, { pending, personal: false });
  expect(built.diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message)).toEqual([]);
  const disk = new Changeset(projectDestination(root));
  await planBuild(disk, built);
  const files = disk
    .changes()
    .map(({ path, after }) => [path, { content: (after as FileContent).bytes, executable: false }] as const);
  const loads = loadsOf(new NativeProject(layOver(openTree(root), new Map(files)), TARGETS), target);
  return { loads: loads.filter(({ skipped }) => !skipped), gaps: built.gaps.filter(({ code }) => code !== "AGF203") };
}
