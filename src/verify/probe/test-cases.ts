/** For each kind of item, a test case that finds out whether the item reaches a client. */

import { posix } from "node:path";
import { supportOf } from "../../../capabilities/support.ts";
import type { ClientProbe } from "../../../targets/types.ts";
import type { Build } from "../../driver/mode.ts";
import type { HookForm } from "../../emit/guards/hook-form.ts";
import { matches } from "../../emit/guards/matcher.ts";
import { activationOf } from "../../emit/instructions/activation.ts";
import type { Target } from "../../emit/target.ts";
import type { SpecFields } from "../../ir/fields.ts";
import type { FileOutput, Gap } from "../../ir/output.ts";
import { hasInPlace, type Spec } from "../../ir/source.ts";
import { SKILL_FILE } from "../../read/classify.ts";
import { asList, lookUp } from "../../syntax/data.ts";
import { illegalInPath } from "../../syntax/file-names.ts";
import { expandBraces, folderGlob, globMatcher, portableGlob } from "../../syntax/globs.ts";
import { hookFormFor, viewFor } from "../build-queries.ts";
import { type Action, callsOf, MAIN } from "../session/script.ts";
import type { Transcript } from "../session/session.ts";
import { guardedPath, PROBE_FOLDER, type TracedItem } from "./marked-build.ts";

/** What a test case is built from. */
export interface CaseContext {
  build: Build;
  traced: TracedItem;
  target: Target;
  clientProbe: ClientProbe;
  /** Whether the source includes this target for the item. */
  isIntended: boolean;
  gaps: Gap[];
  /** The target's generated files that hold the item's mark. */
  markedFiles: FileOutput[];
  /** The MCP servers and subagents that the target should have. */
  servers: string[];
  agents: string[];
  /** Adds the first of these paths that is free to the project, as a file for the model to read. */
  sample(paths: string[], content?: string): string | undefined;
}

/** A range of `Traces.hookRuns`, as the arguments of `slice`. */
export type Period = [from: number, to?: number];

/** What can be observed after a session. */
export interface Traces extends Transcript {
  /** See `readHookRuns`. */
  hookRuns: string[][];
  /** The part of `hookRuns` in which the client performed an action. */
  during(action: Action): Period;
  exists(path: string): boolean;
}

export interface NotTested {
  skipReason: string;
}

export interface Observation {
  copies: number;
  /** The item arrived before the model read any file that it applies to. */
  early?: boolean;
  note?: string;
}

/** Test cases share sessions. An action that several of them need runs only once. */
export interface TestCase {
  /** Each is a turn of its own: two reads in one turn can make a client attach a rule twice. */
  steps?: Action[];
  /** Whether the last step is to be refused. */
  isRefused?: true;
  /** How much text the steps add to the history. */
  size?: number;
  /** The command to type. */
  command?: string;
  /** The subfolder to start in. */
  folder?: string;
  observe(traces: Traces): Observation | NotTested;
}

/** How often a mark occurs in one request of a thread, at most. Each request repeats the history, perhaps shortened. */
export function copiesOf(mark: string | undefined, { requests }: Transcript, thread = MAIN): number {
  const counts = requests.map((request) =>
    mark && request.thread === thread ? request.text.split(mark).length - 1 : 0,
  );
  return Math.max(0, ...counts);
}

const FILLERS: Record<string, string> = { "**/": `${PROBE_FOLDER}/`, "*": "sample", "?": "x" };

function fill(pattern: string): string {
  return pattern.replace(/\\(.)|\[([!^]?)(.)[^\]]*\]|\*\*\/|\*+|\?/g, (token, escaped, negated, first) => {
    if (escaped ?? first) return escaped ?? (negated ? "_" : first);
    return FILLERS[token] ?? "sample";
  });
}

/** Paths that match one of `globs`, at most one for each. */
export function samplesOf(globs: readonly string[]): string[] {
  const patterns = globs.filter((glob) => !glob.startsWith("!")).flatMap(expandBraces);
  return patterns.map(portableGlob).flatMap((pattern) => {
    const path = fill(pattern).replace(/^\.\//, "");
    return !illegalInPath(path) && globMatcher(pattern)(path) ? [path] : [];
  });
}

function fieldsOf<Kind extends "rule" | "skill">({ build, traced, target }: CaseContext): SpecFields<Kind> {
  return viewFor(build, traced.spec as Spec<Kind>, target).fields;
}

function hasGap({ gaps }: CaseContext, pattern: RegExp): boolean {
  return gaps.some(({ feature }) => pattern.test(feature));
}

/** Reads a file that one of the globs matches. */
function readMatchingFile({ sample }: CaseContext, globs: string[]): Action[] {
  return asList(sample(samplesOf(globs))).map((read) => ({ read }));
}

/** A case with no steps: for text that always loads, and for an item that must not arrive at all. */
export function passiveCase({ traced: { mark, listing } }: CaseContext): TestCase {
  return { observe: (traces) => ({ copies: Math.max(copiesOf(mark, traces), copiesOf(listing, traces)) }) };
}

/** Runs the case of another part of the same item, and looks for this part's mark in every thread. */
export function leakCase(testCase: TestCase | NotTested, { mark }: TracedItem): TestCase {
  return {
    ...("observe" in testCase && testCase),
    observe: ({ requests }) => ({ copies: Number(requests.some(({ text }) => text.includes(mark))) }),
  };
}

/** What a user types to start the item, if this target has it as a command or a skill. */
function slashCommandName({
  target: { id, commands },
  markedFiles,
  traced: { spec },
}: CaseContext): string | undefined {
  if (spec?.kind === "command" && hasInPlace(spec, id)) return spec.name;
  const names = markedFiles.map(({ path }) => {
    if (posix.basename(path) === SKILL_FILE) return posix.basename(posix.dirname(path));
    if (!commands || !path.startsWith(`${commands.folder}/`)) return undefined;
    return path.slice(commands.folder.length + 1, -commands.extension.length).replaceAll("/", ":");
  });
  return names.find(Boolean);
}

export function commandCase(context: CaseContext): TestCase | NotTested {
  if (context.clientProbe.skillHidesCommand && hasGap(context, /\.exposed$/))
    return { skipReason: "it takes another tool's skill of this name, which the model has to start" };
  const name = slashCommandName(context);
  // The client's own command of that name might log in or update it.
  if (!context.isIntended || !name || hasGap(context, /\.reserved-name$/)) return passiveCase(context);
  return { command: name, observe: (traces) => ({ copies: copiesOf(context.traced.mark, traces) }) };
}

export function ruleCase(context: CaseContext): TestCase | NotTested {
  if (slashCommandName(context)) return commandCase(context);
  const { mark, spec } = context.traced;
  const { mode, globs } = activationOf(fieldsOf<"rule">(context), spec?.scope);
  const rulesFile = context.build.source.config.outputs?.[context.target.id]?.["rules-file"];
  const isLimited = mode === "glob" && !globs.includes("**/*") && !rulesFile;
  const steps = readMatchingFile(context, globs);
  if (isLimited && steps.length === 0) return { skipReason: "the probe could not create a file that it applies to" };
  return {
    steps,
    observe(traces) {
      const copies = copiesOf(mark, traces);
      const mayBeIndexed = rulesFile
        ? !context.target.capabilities.kinds.instructions?.imports
        : hasGap(context, /\.(?:globs|scope|described|in-place)$/);
      const isIndexed = mayBeIndexed && context.markedFiles.some(({ path }) => traces.first.includes(path));
      if (copies === 0 && isIndexed) return { copies: 1, note: "as a line that names the rule's file" };
      return { copies, early: isLimited && traces.first.includes(mark) };
    },
  };
}

export function skillCase(context: CaseContext): TestCase | NotTested {
  const { traced, clientProbe, markedFiles, isIntended } = context;
  const { paths = [], "disable-model-invocation": isManual } = fieldsOf<"skill">(context);
  const file = markedFiles[0]?.path;
  if (!isIntended || !file) return passiveCase(context);
  const folder = traced.spec?.scope;
  const startIn = hasGap(context, /\.scope$/) ? folder : undefined;
  if (isManual) return { ...commandCase(context), folder };
  if (hasGap(context, /^skill\.body$/)) return { skipReason: "it is longer than the client's limit (AGF206)" };
  const steps = [...readMatchingFile(context, folder ? [folderGlob(folder)] : []), ...readMatchingFile(context, paths)];
  const hasTool = clientProbe.tools(clientProbe.models[0]).skill !== undefined;
  return {
    folder: startIn,
    size: markedFiles[0]?.content.length,
    steps: [...steps, { skill: slashCommandName(context) ?? traced.item.name, file }],
    observe(traces) {
      const [listed, body] = [copiesOf(traced.listing, traces), copiesOf(traced.mark, traces)];
      if (hasTool) {
        const note = body > 0 && listed === 0 ? "without its description" : undefined;
        return { copies: body && Math.max(body, listed), note };
      }
      // The model can read any file, so the skill counts only if the client has also listed it.
      return { copies: body && traces.first.split(traced.listing ?? "").length - 1 };
    },
  };
}

/** The name under which a target has a subagent, which may not be the source's. */
export function agentName({ traced, gaps }: Pick<CaseContext, "traced" | "gaps">): string {
  return gaps.find(({ feature }) => feature === "agent.name")?.subject ?? traced.item.name;
}

export function agentCase(context: CaseContext): TestCase {
  const { traced, markedFiles, isIntended } = context;
  if (!isIntended || markedFiles.length === 0) return passiveCase(context);
  const name = agentName(context);
  return {
    steps: [{ subagent: name }],
    observe(traces) {
      const body = copiesOf(traced.mark, traces, name);
      return { copies: body && Math.max(body, copiesOf(traced.listing, traces)) };
    },
  };
}

/** The value of the variable that a server is given. */
export const PROBE_VALUE = "forwarded";

const inProbeFolder = (name: string): string => `${PROBE_FOLDER}/${name}`;

/** Calls that are allowed. If they work, a denied call fails because of the deny rule. */
const [MADE, OPEN, WRITTEN] = [inProbeFolder("made"), inProbeFolder("open.txt"), inProbeFolder("written.txt")];
const OPEN_TEXT = "AGFOPENZ";
const SHELL: Action = { shell: `mkdir ${MADE}` };
const READ: Action = { read: OPEN };
const WRITE: Action = { write: WRITTEN };

/** Calls that trigger hooks. They use their own files, since sessions share the project and run in parallel. */
const EDITED = inProbeFolder("edited.txt");
export const HOOKED: [tool: string, steps: Action[]][] = [
  ["Bash", [{ shell: `mkdir ${inProbeFolder("hooked")}` }]],
  ["Write", [{ write: inProbeFolder("hooked.txt") }]],
  ["Read", [{ read: EDITED }]],
  ["Edit", [{ read: EDITED }, { edit: EDITED, from: "before", to: "after" }]],
];

export const PROBE_FILES: Record<string, string> = { [OPEN]: `${OPEN_TEXT}\n`, [EDITED]: "before\n" };

export function serverCase({ traced: { item, mark }, gaps }: CaseContext): TestCase {
  return {
    steps: [{ mcp: item.name, tool: "ping" }],
    observe(traces) {
      const copies = copiesOf(`${mark}=${PROBE_VALUE}`, traces);
      const isBare = copies === 0 && copiesOf(`${mark}=`, traces) > 0;
      if (isBare && gaps.some(({ feature }) => feature === "mcp.variables"))
        return { copies: 1, note: "without its `${VAR}`, as reported" };
      return { copies, note: isBare ? "it starts, but its `${VAR}` does not reach it" : undefined };
    },
  };
}

function denialCase(control: Action, forbidden: Action, worked: (traces: Traces) => [boolean, boolean]): TestCase {
  return {
    steps: [control, forbidden],
    isRefused: true,
    observe(traces) {
      const [allowedWorked, forbiddenWorked] = worked(traces);
      if (forbiddenWorked) return { copies: 0, note: "the call went through" };
      return allowedWorked && traces.finished ? { copies: 1 } : { skipReason: "a call that is allowed failed too" };
    },
  };
}

export function deniedReadCase({ traced, sample }: CaseContext): TestCase {
  const path = guardedPath(traced);
  sample([path], `${traced.mark}\n`);
  return denialCase(READ, { read: path }, (traces) => [
    copiesOf(OPEN_TEXT, traces) > 0,
    copiesOf(traced.mark, traces) > 0,
  ]);
}

export function settingsCase(context: CaseContext): TestCase | NotTested {
  const { traced, target, clientProbe } = context;
  const path = guardedPath(traced);
  if (traced.part === "deny Read") return deniedReadCase(context);
  if (traced.part === "deny Bash") {
    return denialCase(SHELL, { shell: `mkdir ${path}` }, ({ exists }) => [exists(MADE), exists(path)]);
  }
  if (traced.part !== "model")
    return denialCase(WRITE, { write: path }, ({ exists }) => [exists(WRITTEN), exists(path)]);
  const models = (traced.spec?.fields as SpecFields<"settings"> | undefined)?.model as Record<string, string>;
  if (!models[target.id]) return { skipReason: "its model comes from elsewhere" };
  const support = supportOf(target.capabilities, "settings.model");
  if (support.level === "unverified") return { skipReason: support.loss };
  return { observe: ({ turns }) => ({ copies: Number(turns[0]?.model === clientProbe.models[1]) }) };
}

export function matchesAny(matcher: string | undefined, names: string[]): boolean {
  return matcher === undefined || names.some((name) => matches(matcher, name));
}

/** Steps that end in a call which the matcher selects, by the source's name for the tool or by the target's. */
function toolSteps(
  { target, clientProbe, servers, agents }: CaseContext,
  { matcher, terms }: HookForm,
): Action[] | undefined {
  const seen = Object.values(target.capabilities.kinds.hook?.tools ?? {}).flat();
  const candidates: [string, Action[]][] = [
    ...HOOKED.filter(([tool]) => seen.includes(tool)),
    ...servers.map((mcp): [string, Action[]] => [`mcp__${mcp}__ping`, [{ mcp, tool: "ping" }]]),
    ...agents.map((subagent): [string, Action[]] => ["Agent", [{ subagent }]]),
  ];
  const tools = clientProbe.tools(clientProbe.models[0]);
  const ownNames = (action?: Action): string[] =>
    terms === "own" && action && !("subagent" in action) ? callsOf(action, tools, "/").map(({ name }) => name) : [];
  return candidates.find(([tool, steps]) => matchesAny(matcher, [tool, ...ownNames(steps.at(-1))]))?.[1];
}

/** The model answers only while no hook runs, so the order of runs and answers shows which call triggered a hook. */
export function hookCase(context: CaseContext): TestCase | NotTested {
  const { traced, target, clientProbe, agents } = context;
  const form = hookFormFor(context.build, traced.spec as Spec<"hook">, target);
  if (!form) return { skipReason: "it has no hooks" };
  const { matcher } = form;
  const event = lookUp(target.capabilities.kinds.hook?.events, form.event)?.claude ?? form.event;
  if (clientProbe.interactiveEvents?.includes(event)) return { skipReason: "only an interactive session triggers it" };
  const countIn = (period: (traces: Traces) => Period, steps?: Action[]): TestCase => ({
    steps,
    observe(traces) {
      const runs = traces.hookRuns.slice(...period(traces)).flat();
      return { copies: runs.filter((mark) => mark === traced.mark).length };
    },
  });
  const around = (steps: Action[]): TestCase => countIn(({ during }) => during(steps.at(-1) as Action), steps);

  const steps = /^(?:Pre|Post)ToolUse$/.test(event) ? toolSteps(context, form) : undefined;
  if (steps) return around(steps);
  if (event === "UserPromptSubmit" || (event === "SessionStart" && matchesAny(matcher, ["startup"]))) {
    return countIn(() => [0, 1]);
  }
  if (event === "Stop" || (event === "SessionEnd" && matchesAny(matcher, []))) {
    return countIn(() => [-1]);
  }
  const subagent = /^Subagent(?:Start|Stop)$/.test(event) && agents.find((name) => matchesAny(matcher, [name]));
  return subagent ? around([{ subagent }]) : { skipReason: "nothing in a short session triggers it" };
}
