/** Collects the test cases for one client, and packs them into as few sessions as possible. */

import type { ClientProbe } from "../../../targets/types.ts";
import type { Build } from "../../driver/mode.ts";
import type { Target } from "../../emit/target.ts";
import type { ItemKind } from "../../ir/kinds.ts";
import type { FileOutput } from "../../ir/output.ts";
import { groupBy } from "../../syntax/data.ts";
import type { Action } from "../session/script.ts";
import type { Transcript } from "../session/session.ts";
import { dropsItem, type MarkedBuild, marksIn, type TracedItem } from "./marked-build.ts";
import {
  agentCase,
  agentName,
  type CaseContext,
  commandCase,
  deniedReadCase,
  hookCase,
  leakCase,
  type NotTested,
  type Period,
  PROBE_FILES,
  passiveCase,
  ruleCase,
  serverCase,
  settingsCase,
  skillCase,
  type TestCase,
} from "./test-cases.ts";

interface TestSuite {
  testCases: Map<TracedItem, TestCase | NotTested>;
  samples: Map<string, string>;
}

/** Hooks come first, so that one session counts them all, on calls that no other case has made yet. */
const CASE_BY_KIND: Partial<Record<ItemKind, (context: CaseContext) => TestCase | NotTested>> = {
  hook: hookCase,
  settings: settingsCase,
  ignore: deniedReadCase,
  instructions: passiveCase,
  mcp: serverCase,
  rule: ruleCase,
  skill: skillCase,
  agent: agentCase,
  command: commandCase,
};

function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** A sample file must not replace an output, a folder, or a client's settings file. */
function sampler(taken: string[], samples: Map<string, string>): CaseContext["sample"] {
  const [files, folders] = [new Set(taken), new Set(taken.flatMap(foldersOf))];
  const isFree = (path: string): boolean =>
    !files.has(path) && !folders.has(path) && !foldersOf(path).some((folder) => files.has(folder));
  return (paths, content = "# sample\n") => {
    const path = paths.find((candidate) => samples.has(candidate)) ?? paths.find(isFree);
    if (path === undefined) return undefined;
    samples.set(path, samples.get(path) ?? content);
    files.add(path);
    for (const folder of foldersOf(path)) folders.add(folder);
    return path;
  };
}

export function testSuiteFor(build: Build, marked: MarkedBuild, target: Target, clientProbe: ClientProbe): TestSuite {
  const { id, settings, mcp } = target;
  const samples = new Map(Object.entries(PROBE_FILES));
  const reserved = [settings?.file, mcp?.file, ...samples.keys()].flatMap((path) => path ?? []);
  const sample = sampler([...marked.outputs.map(({ path }) => path), ...reserved], samples);

  const files = marked.outputs.filter(
    (output): output is FileOutput => output.type === "file" && output.targets.includes(id),
  );
  const held = files.flatMap((file) => [...marksIn(file.content)].map((mark) => ({ mark, file })));
  const markedFiles = groupBy(held, ({ mark }) => mark);
  const about = (traced: TracedItem): Pick<CaseContext, "traced" | "isIntended" | "gaps"> => ({
    traced,
    isIntended: traced.audience.includes(id),
    gaps: marked.gapsOf(traced, id),
  });
  const tracedItems = groupBy(marked.tracedItems, ({ item }) => item.kind);
  const present = (kind: ItemKind): ReturnType<typeof about>[] =>
    (tracedItems.get(kind) ?? [])
      .map(about)
      .filter(({ traced, isIntended, gaps }) => isIntended && !traced.skipReason && !gaps.some(dropsItem));
  const common = {
    target,
    clientProbe,
    sample,
    build,
    servers: present("mcp").map(({ traced }) => traced.item.name),
    agents: present("agent").map(agentName),
  };

  const parts = groupBy(
    marked.tracedItems.filter(({ spec, audience }) => spec && audience.includes(id)),
    ({ spec }) => spec,
  );
  const testCases: TestSuite["testCases"] = new Map();
  for (const [kind, caseOf] of Object.entries(CASE_BY_KIND)) {
    for (const traced of tracedItems.get(kind as ItemKind) ?? []) {
      if (traced.skipReason) continue;
      // Text that a fence hides from a target could only leak together with a part of the item that the target gets.
      const carrier = traced.audience.includes(id) ? undefined : parts.get(traced.spec)?.[0];
      const tried = carrier ?? traced;
      const own = (markedFiles.get(tried.mark) ?? []).map(({ file }) => file);
      const testCase = caseOf({ ...common, ...about(tried), markedFiles: own });
      testCases.set(traced, carrier ? leakCase(testCase, traced) : testCase);
    }
  }
  return { testCases, samples };
}

interface Batch {
  folder?: string;
  commands: string[];
  script: Action[];
  testCases: TestCase[];
}

/** Limits for one session. Each request repeats the history, so one long session costs more than several short ones. */
const MAX_STEPS = 40;
const MAX_SIZE = 200_000;
const MAX_COMMANDS = 20;

function indexIn(script: Action[], action: Action): number {
  return script.findIndex((other) => JSON.stringify(other) === JSON.stringify(action));
}

function fitsInBatch(
  { folder, commands, script, testCases }: Batch,
  testCase: TestCase,
  clientProbe: ClientProbe,
): boolean {
  if (folder !== testCase.folder || commands.length > 0 !== (testCase.command !== undefined)) return false;
  if (clientProbe.endsOnRefusal && [testCase, ...testCases].some(({ isRefused }) => isRefused)) return false;
  if (testCase.command === undefined) {
    const added = (testCase.steps ?? []).filter((step) => indexIn(script, step) < 0);
    const size = testCases.reduce((sum, other) => sum + (other.size ?? 0), testCase.size ?? 0);
    return added.length === 0 || (script.length + added.length <= MAX_STEPS && size <= MAX_SIZE);
  }
  return commands.includes(testCase.command) || (clientProbe.joinsCommands === true && commands.length < MAX_COMMANDS);
}

/** The first batch is always a plain session at the root, which shows that the client starts. */
export function packBatches(testCases: readonly TestCase[], clientProbe: ClientProbe): Batch[] {
  const batches: Batch[] = [{ commands: [], script: [], testCases: [] }];
  for (const testCase of testCases) {
    const found = batches.find((batch) => fitsInBatch(batch, testCase, clientProbe));
    const batch = found ?? { folder: testCase.folder, commands: [], script: [], testCases: [] };
    if (!found) batches.push(batch);
    batch.testCases.push(testCase);
    if (testCase.command !== undefined && !batch.commands.includes(testCase.command))
      batch.commands.push(testCase.command);
    for (const step of testCase.steps ?? []) if (indexIn(batch.script, step) < 0) batch.script.push(step);
  }
  return batches;
}

/** The part of `Traces.hookRuns` that follows the model's answers for this action. */
export function periodOf(action: Action, { script }: Batch, { turns }: Transcript): Period {
  const steps = turns.map(({ step }) => step);
  const step = indexIn(script, action);
  return steps.includes(step) ? [steps.indexOf(step) + 1, steps.lastIndexOf(step) + 2] : [0, 0];
}
