/** Writes hooks into each tool's own file. */
import { GATES } from "../../adapter/dialect.ts";
import { collect, type Diagnostic } from "../../ir/diagnostic.ts";
import type { Contributor, EntryOutput, Gap, Output } from "../../ir/output.ts";
import { allSpecs, goesTo, hasInPlace, type Source, type Spec } from "../../ir/source.ts";
import { asList, type Fields, isFields, lookUp, withoutUndefined } from "../../syntax/data.ts";
import { addGap, contributor, type Emission, newEmission, uses } from "../emission.ts";
import type { Lose, Target } from "../target.ts";
import type { View } from "../view.ts";
import { nativeFields, viewsOf, withVerbatim } from "../view.ts";
import { addAdapter, addRunner, type Host, hostOf } from "./adapter.ts";
import { ADAPTER_FIELDS, needsAdapter, runsOf, secondsOf, skipInOtherTools, timeoutFields } from "./handlers.ts";
import { formOf, type HookForm } from "./hook-form.ts";
import { KEEP_EXIT_CODE, launchFields } from "./launch.ts";
import { addEntry, addFileOnce } from "./outputs.ts";
import { eventFor, type Route, routesOf } from "./routes.ts";
import { isProgram, type PlaceScript } from "./scripts.ts";

const WHEN_AND_WHAT = ["event", "matcher", "on", "match", "type", "command", "args", "timeout"];
const MATCHER_TRAITS = ["dead-matcher", "other-tools"];

export function hostsOf({ targets }: Pick<Emission, "targets">): Host[] {
  return targets.flatMap((target) => hostOf(target) ?? []);
}

export function addHandler(
  emission: Emission,
  host: Host,
  from: Contributor[],
  route: Route,
  native: Fields,
  name = from[0]?.name ?? "",
): void {
  const { layout, target } = host;
  const add = (mode: EntryOutput["mode"], at: EntryOutput["at"], value: Fields[string]) => {
    if (value !== undefined) addEntry(emission, target, layout, from, mode, at, value);
  };
  for (const [key, value] of Object.entries(layout.constant ?? {})) add("default", [key], value);
  addRunner(emission, host, from, route.event);
  const events = layout.at.map((key) => (key === "NAME" ? name : key));
  const at = [...events, route.event];
  const typed = { type: layout.untyped ? undefined : "command", ...native };
  const flat = withoutUndefined({ type: typed.type, matcher: route.matcher, ...native });
  if (layout.list) {
    add("item", events, layout.list.write({ [layout.list.eventKey]: route.event, ...flat }, name));
    return;
  }
  if (layout.shape === "flat" || layout.flatEvents?.includes(route.event)) {
    add("item", at, flat);
    return;
  }
  const group = [...at, { where: { matcher: route.matcher ?? null } }];
  const ofGroup = layout.groupKeys ?? [];
  add(
    "item",
    [...group, "hooks"],
    withoutUndefined({ ...typed, ...Object.fromEntries(ofGroup.map((key) => [key, undefined])) }),
  );
  for (const key of ofGroup) add("key", [...group, key], native[key]);
}

/** The enabled tools that would also run an entry of this tool's file. */
function readersOf({ target }: Host, event: string, hosts: Host[]): Host[] {
  return hosts.filter(
    ({ facts: { alsoRuns } }) => alsoRuns?.target === target.id && (alsoRuns.events?.includes(event) ?? true),
  );
}

/** What the other tools that would run an entry of this tool's file tell it about themselves. */
function otherRunners(emission: Emission, host: Host, event: string): NonNullable<Host["facts"]["alsoRuns"]>[] {
  return readersOf(host, event, hostsOf(emission)).flatMap(({ facts }) => facts.alsoRuns ?? []);
}

/** Changes a handler so that it does nothing in the other tools that would run it. */
export function inOwnToolOnly(emission: Emission, host: Host, event: string, handler: Fields, shell?: string): Fields {
  const [key] = host.layout.commandKeys;
  const readers = otherRunners(emission, host, event);
  const line = skipInOtherTools(String(handler[key]), readers, shell);
  return Object.assign({ ...handler, [key]: line }, ...readers.map(({ onWindows }) => onWindows));
}

/** Only a command hook can check which tool runs it. So for any other type, a tool that also runs another tool's hooks relies on that tool's entry. */
function runsOthersEntry(reader: Host, spec: Spec<"hook">, { event, type }: HookForm, hosts: Host[]): boolean {
  const owner = hosts.find(({ target }) => target.id === reader.facts.alsoRuns?.target);
  const takes = reader.facts.events[eventFor(reader, event) ?? ""];
  if (type === "command" || !owner || !takes || !goesTo(spec, owner.target.id)) return false;
  return readersOf(owner, event, hosts).includes(reader) && (takes.handlers ?? reader.facts.handlers).includes(type);
}

/** The keys of a handler other than its command. */
export function commonFields(emission: Emission, view: View<"hook">, host: Host, form: HookForm): Fields {
  const { layout, facts } = host;
  const adapted = needsAdapter(view, host, form);
  const emulatesAsync = adapted && !lookUp(facts.keys, "async");
  if (emulatesAsync && view.fields.async) view.lose("detached");
  if (form.type !== "command" && view.fields.args) view.lose("other-keys", "args");
  const isLacking = (field: string) => !lookUp(facts.keys, field) && !view.own.has(field);
  const lost = ADAPTER_FIELDS.filter((field) => !adapted && view.fields[field] && isLacking(field));
  for (const field of lost)
    uses(emission, view.target, view.spec, "hook.without-adapter", { field: [field], subject: field });
  const native = nativeFields(view, [
    ...WHEN_AND_WHAT,
    ...(adapted ? ADAPTER_FIELDS : lost),
    ...(emulatesAsync ? ["async"] : []),
  ]);

  // The tool itself starts this line in PowerShell, where a guard's exit 2 would be lost.
  const windowsKey = facts.keys?.commandWindows ?? "";
  if (native[windowsKey] && GATES.includes(facts.events[form.event]?.claude ?? ""))
    native[windowsKey] += KEEP_EXIT_CODE;

  const name = layout.nameKey && adapted ? { [layout.nameKey]: view.spec.name } : {};
  return { ...timeoutFields(host, secondsOf(view, host)), ...name, ...native };
}

/** The keys of each handler that say what runs. The files that these need are added to `emission`. */
export function handlersOf(emission: Emission, view: View<"hook">, host: Host, form: HookForm, route: Route): Fields[] {
  const { layout, target } = host;
  if (Array.isArray(view.verbatim.hooks)) return view.verbatim.hooks.filter(isFields);
  if (form.type !== "command") return [{ type: form.type }];
  if (view.fields.command === undefined) return [{}];
  const from = contributor(view.spec);
  const place: PlaceScript = ({ asset, name }) => {
    addFileOnce(
      emission,
      target,
      `${layout.scripts}/${name}`,
      [from],
      () => asset.content,
      isProgram(emission.source, { asset, name }),
    );
    return `${layout.scripts}/${name}`;
  };
  const asLine = otherRunners(emission, host, route.event).length > 0;
  const [key] = layout.commandKeys;
  const windowsKey = host.facts.keys?.commandWindows;
  return runsOf(emission.source, view, host, form, { place, asLine }).map((run) => {
    const adapted = "settings" in run && layout.adapter && launchFields(host, route.event, run.settings);
    if (adapted) addAdapter(emission, host, [from]);
    const own: Fields =
      "command" in run
        ? { [key]: run.command, args: run.args, ...(windowsKey && { [windowsKey]: run.onWindows }) }
        : adapted || {};
    return inOwnToolOnly(emission, host, route.event, own, adapted ? undefined : view.fields.shell);
  });
}

function emitView(emission: Emission, view: View<"hook">, host: Host, form: HookForm, hosts: Host[]): void {
  const { spec, target } = view;
  const lose: Lose = (trait, subject) => {
    const named = MATCHER_TRAITS.includes(trait)
      ? ["matcher", "match"]
      : ["other-types", form.type].includes(trait)
        ? ["type"]
        : [];
    const field = [...named, "event", "on"].filter((key) => key in view.fields).slice(0, 1);
    uses(emission, target, spec, `hook.${trait}`, { subject, field });
  };
  if (form.terms === "portable" && form.type === "command" && !host.layout.adapter) {
    lose("other-contract");
    return;
  }
  const routes = routesOf(host, form, lose);
  if (routes.length === 0) return;
  uses(emission, target, spec, "hook");
  for (const trait of form.terms === "portable" ? [form.event, form.type] : []) {
    if (lookUp(host.facts.traits, trait)) lose(trait);
  }
  if (form.terms === "portable" && runsOthersEntry(host, spec, form, hosts)) return;
  const common = commonFields(emission, view, host, form);
  for (const route of routes) {
    for (const handler of handlersOf(emission, view, host, form, route)) {
      const native = withVerbatim({ ...handler, ...withoutUndefined(common) }, view);
      addHandler(emission, host, [contributor(spec)], route, { ...native, hooks: undefined });
    }
  }
}

function emitHook(emission: Emission, spec: Spec<"hook">, hosts: Host[], problems: Diagnostic[]): void {
  const known = [...hosts, ...(emission.otherTargets ?? []).flatMap((target) => hostOf(target) ?? [])];
  const placed = viewsOf(emission, spec).flatMap((view) => {
    const host = hosts.find(({ target }) => target === view.target);
    const form = host && collect(problems, () => formOf(view, host, known));
    return host && form ? [{ view, host, form }] : [];
  });
  // A hook on one tool's own event is written for that tool only. That is a gap only if none of its targets has the event.
  const isForeign = placed.every(({ form }) => form.terms === "foreign");
  for (const { view, host, form } of placed) {
    if (form.terms !== "foreign" || isForeign) collect(problems, () => emitView(emission, view, host, form, hosts));
  }
  for (const form of asList(placed[0]?.form)) {
    for (const { target } of hosts.filter((host) => runsOthersEntry(host, spec, form, hosts))) {
      if (goesTo(spec, target.id)) continue;
      const loss = `it runs another tool's \`${form.type}\` hooks as well, and only a command hook can be skipped there`;
      const gap = { code: "AGF208", feature: "hook.type", loss, help: "Make it a `command` hook." } as const;
      addGap(emission, target, spec, gap);
    }
  }
}

export function emitHooks(emission: Emission): void {
  const hosts = hostsOf(emission);
  for (const spec of emission.source.specs.hook) {
    const problems: Diagnostic[] = [];
    emitHook(emission, spec, hosts, problems);
    // Each target finds the same fault.
    emission.diagnostics.push(...new Map(problems.map((problem) => [problem.message, problem])).values());
  }
}

const BELOW_GIT_ROOT = "below-git-root";

/** The source files that go into a tool's hooks file. */
function sourcesOf(target: Target | undefined, outputs: readonly Output[]): Set<string> {
  const entries = outputs.filter(({ path }) => path === target?.hooks?.file);
  return new Set(entries.flatMap(({ from }) => from.map(({ path }) => path)));
}

/** Some tools load hooks only from the git root, so a project below it gets neither its hooks nor the generated one. */
export function gapsBelowGitRoot(source: Source, targets: Target[], outputs: readonly Output[]): Gap[] {
  const emission = newEmission(source, targets);
  for (const target of targets.filter(({ capabilities }) => capabilities.kinds.hook?.traits?.[BELOW_GIT_ROOT])) {
    const own = sourcesOf(target, outputs);
    // The tool may run a hook from another tool's file, which it also reads only from the git root.
    const other = target.capabilities.kinds.hook?.alsoRuns?.target;
    const borrowed = sourcesOf(
      targets.find(({ id }) => id === other),
      outputs,
    );
    const isBorrowed = (spec: Spec): boolean =>
      spec.kind === "hook" &&
      ((other !== undefined && hasInPlace(spec, other)) ||
        (borrowed.has(spec.origin.file.path) && goesTo(spec, target.id)));
    for (const spec of allSpecs(source).filter((spec) => own.has(spec.origin.file.path) || isBorrowed(spec)))
      uses(emission, target, spec, `hook.${BELOW_GIT_ROOT}`, { field: [] });
  }
  return emission.gaps.map((gap) => ({ ...gap, feature: `${gap.item.kind}.${BELOW_GIT_ROOT}` }));
}
