/** Lists the hook handlers of a file in one shape, whichever tool's format the file has. */

import type { FileSchema } from "../../../capabilities/schema-types.ts";
import { fileSchema } from "../../../capabilities/schemas.ts";
import type { EventFacts, HookFacts } from "../../../capabilities/types.ts";
import { matchesAll } from "../../emit/guards/matcher.ts";
import type { Target } from "../../emit/target.ts";
import type { Code } from "../../ir/diagnostic.ts";
import { asList, type Fields, isFields, type KeyPath, lookUp, type Value, valueAt } from "../../syntax/data.ts";
import { type CheckedFile, memoize, memoizePerFile, type Project } from "../project.ts";
import { type FileRule, fileRule, type Problem } from "../rule.ts";
import { pathsOf } from "./fields.ts";

/** The hooks of one file: its tool's facts, and the mapping of events. */
export interface HookSet {
  checked: CheckedFile;
  facts: HookFacts;
  schema: FileSchema;
  path: KeyPath;
}

export interface Handler extends Omit<HookSet, "path"> {
  event: string;
  /** The facts on the event: from the file's tool or, for a spec, from each target. */
  known: EventFacts[];
  /** Absent where the handler's own group has no `matcher` key. */
  matcher?: Value;
  /** The mapping that holds `matcher`. */
  group: KeyPath;
  path: KeyPath;
  fields: Fields;
  /** As written, or the tool's default. */
  type?: Value;
  commands: { text: string; path: KeyPath }[];
}

export const HOOK_KINDS = ["hook", "skill", "agent", "command", "plugin"] as const;

/** A file has one set, unless its format groups the events under hook names. Then each name has a set. */
export function hookSetsOf(checked: CheckedFile): HookSet[] {
  const { kind, tool, document, draft, schema } = checked;
  const facts = tool.capabilities.kinds.hook;
  const isInline = kind === "plugin" ? schema.plugin?.components && isFields(document.data.hooks) : schema.toolLists;
  if (!facts || (kind === "hook" ? draft : !isInline)) return [];
  let path: KeyPath = kind === "hook" ? (tool.hooks?.at ?? ["hooks"]) : ["hooks"];
  if (kind === "plugin" && valueAt(document.data, [...path, "hooks"])) path = [...path, "hooks"];
  const paths = path.includes("NAME")
    ? pathsOf(document.data, path.join(".").replace("NAME", "*")).filter((each) => !/^\$/.test(String(each.at(-1))))
    : [path];
  return paths.map((each) => ({ checked, facts, schema: fileSchema(tool.id, "hook"), path: each }));
}

export function isGrouped({ checked: { tool } }: HookSet, event: string): boolean {
  return tool.hooks?.shape !== "flat" && !tool.hooks?.flatEvents?.includes(event);
}

export function commandKeys({ tool }: CheckedFile, schema: FileSchema): string[] {
  return [...new Set(["command", ...(tool.hooks?.commandKeys ?? []), ...(schema.commandKeys ?? [])])];
}

function commandsAt(fields: Fields, path: KeyPath, keys: string[]): Handler["commands"] {
  return keys.flatMap((key) =>
    asList(fields[key]).flatMap((text, at) =>
      typeof text === "string"
        ? [{ text, path: Array.isArray(fields[key]) ? [...path, key, at] : [...path, key] }]
        : [],
    ),
  );
}

function eventOf({ capabilities }: Target, event: string): EventFacts[] {
  const events = capabilities.kinds.hook?.events ?? {};
  return asList(lookUp(events, event) ?? Object.values(events).find(({ claude }) => claude === event));
}

function specHandler(checked: CheckedFile): Handler[] {
  const { document, tool, readers } = checked;
  const [fields, facts] = [document.data, tool.capabilities.kinds.hook];
  const event = String(fields.event ?? fields.on ?? "");
  // A spec uses the source's dialect, so the event has that dialect's meaning for every target.
  const own = lookUp(facts?.events, event);
  const known = [
    ...asList(own),
    ...readers.flatMap(({ target }) => (own?.matcher === false ? [] : eventOf(target, event))),
  ];
  const shared = { checked, schema: fileSchema(tool.id, "hook"), event, known, group: [], path: [], fields };
  const commands = commandsAt(fields, [], ["command"]);
  return facts
    ? [{ ...shared, facts, matcher: fields.matcher ?? undefined, type: fields.type ?? "command", commands }]
    : [];
}

/** For a format that has one list for all events: the event of each entry, and the path of that value. */
export function listedEvents({ checked, path }: HookSet): { event: string; path: KeyPath }[] {
  const { tool, document } = checked;
  const [key, entries] = [tool.hooks?.list?.eventKey, valueAt(document.data, path)];
  if (key === undefined || !Array.isArray(entries)) return [];
  return entries.map((entry, at) => ({ event: String(valueAt(entry, [key]) ?? ""), path: [...path, at, key] }));
}

/** Only command handlers are returned, since the other types have different fields in such a format. */
function listedHandlers(set: HookSet): Handler[] {
  const { tool, document } = set.checked;
  return listedEvents(set).flatMap(({ event, path: eventPath }) => {
    const path = eventPath.slice(0, -1);
    const entry = valueAt(document.data, path);
    const fields = isFields(entry) ? tool.hooks?.list?.read(entry) : undefined;
    if (fields?.type !== "command") return [];
    const [known, commands] = [asList(lookUp(set.facts.events, event)), commandsAt(fields, path, ["command"])];
    return [
      {
        ...set,
        event,
        known,
        matcher: fields.matcher ?? undefined,
        group: path,
        path,
        fields,
        type: "command",
        commands,
      },
    ];
  });
}

function handlersIn(set: HookSet): Handler[] {
  const { checked } = set;
  if (checked.tool.hooks?.list) return listedHandlers(set);
  const events = valueAt(checked.document.data, set.path);
  const isTyped = !set.schema.typeOptional && !checked.tool.hooks?.untyped;
  return Object.entries(isFields(events) ? events : {}).flatMap(([event, groups]) =>
    (Array.isArray(groups) ? groups : []).flatMap((entry, index) => {
      if (!isFields(entry)) return [];
      const group = [...set.path, event, index];
      const nests = Array.isArray(entry.hooks) && (isGrouped(set, event) || set.schema.takesGroups);
      const inner = nests ? asList(entry.hooks).map((fields, at) => ({ fields, path: [...group, "hooks", at] })) : [];
      return (nests || isGrouped(set, event) || entry.hooks ? inner : [{ fields: entry, path: group }]).flatMap(
        ({ fields, path }): Handler[] => {
          if (!isFields(fields)) return [];
          const [known, type] = [
            asList(lookUp(set.facts.events, event)),
            fields.type ?? (isTyped ? undefined : "command"),
          ];
          const commands = commandsAt(fields, path, commandKeys(checked, set.schema));
          return [{ ...set, event, known, matcher: entry.matcher ?? undefined, group, path, fields, type, commands }];
        },
      );
    }),
  );
}

const plannedItems = memoize(({ outputs }: Project) => {
  const items = outputs.flatMap((output) => (output.type === "entry" && output.mode === "item" ? [output] : []));
  return new Set(items.map(({ path, value }) => `${path}\n${JSON.stringify(value)}`));
});

/** Whether a list item of a shared file is an output. Its findings are then reported on the source. */
export function isPlannedItem(project: Project, { path }: CheckedFile, value: Value): boolean {
  return project.outputs.length > 0 && plannedItems(project).has(`${path}\n${JSON.stringify(value)}`);
}

export const handlersOf = memoizePerFile((checked, project): Handler[] => {
  const all = checked.kind === "hook" && checked.draft ? specHandler(checked) : hookSetsOf(checked).flatMap(handlersIn);
  return all.filter(({ path }) => !isPlannedItem(project, checked, valueAt(checked.document.data, path) ?? null));
});

export function handlerRule(code: Code, check: (handler: Handler, project: Project) => Iterable<Problem>): FileRule {
  return fileRule(code, HOOK_KINDS, function* (checked, project) {
    for (const handler of handlersOf(checked, project)) yield* check(handler, project);
  });
}

/** Whether the handler is in a hook spec, and not in a native file or in frontmatter. */
export function isSourceHook({ checked }: Handler): boolean {
  return checked.kind === "hook" && checked.draft !== undefined;
}

export function matchesEverything({ matcher }: Handler): boolean {
  return (matcher === undefined || typeof matcher === "string") && matchesAll(matcher);
}
