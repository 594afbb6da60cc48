/** Finds the generated files that git has and this checkout leaves out. agf cannot read them, so it must not change them. */
import { blobsOf } from "../../disk/git.ts";
import { statOf } from "../../disk/read.ts";
import type { Diagnostic } from "../../ir/diagnostic.ts";
import type { Output } from "../../ir/output.ts";
import { readRecords } from "../../plan/records.ts";
import { type AbsentPaths, leftOutBySparseCheckout } from "../../source/absent.ts";
import { Changeset } from "../../store/changeset.ts";
import { asBuffer, hashOf } from "../../store/content.ts";
import { projectDestination } from "../../store/destination.ts";
import { groupBy, unique } from "../../syntax/data.ts";
import { unmanagedMatcher } from "../../syntax/globs.ts";
import type { Build } from "../mode.ts";

/** An output that is left out is a problem, unless git has exactly the file that agf would write. */
export async function absentOutputs({ root, source, outputs }: Build, absent: AbsentPaths): Promise<Diagnostic[]> {
  const isUnmanaged = await unmanagedMatcher(source.config.sync?.unmanaged);
  const byPath = groupBy(outputs, ({ path }) => path);
  const recorded = readRecords(new Changeset(projectDestination(root))).records.map(({ path }) => path);
  const paths = unique([...byPath.keys(), ...recorded]).filter((path) => !isUnmanaged(path) && !statOf(root, path));
  const skipped = paths.filter((path) => absent.kindInGit(path) === "file");
  const blobs = blobsOf(
    root,
    skipped.map((path) => `:./${path}`),
  );
  const isSame = ([output]: Output[] = [], blob?: Buffer): boolean =>
    output?.type === "file" && blob !== undefined && hashOf(blob) === hashOf(asBuffer(output.content));
  const problems = [
    ...skipped.flatMap((path, index) => (isSame(byPath.get(path), blobs[index]) ? [] : leftOutBySparseCheckout(path))),
    ...paths.flatMap((path) => (byPath.has(path) && absent.submoduleAround(path)) || []),
  ];
  return [...new Map(problems.map((problem) => [problem.help, problem])).values()];
}
