/** rulesync's hooks and permissions. */
import { SPEC_FIELDS } from "../../ir/fields.ts";
import { checkedValue } from "../../read/item.ts";
import type { Fields } from "../../syntax/data.ts";
import { asList, lookUp, withoutUndefined } from "../../syntax/data.ts";
import type { PeerSource } from "./peer.ts";
import { dropOthers, fieldsOf } from "./peer.ts";
import { idOf, toolBlocks } from "./rulesync-config.ts";

/** The events that are Claude Code's with a small first letter, or under another name. */
const PORTABLE =
  "sessionStart sessionEnd preToolUse postToolUse postToolUseFailure stop subagentStart subagentStop preCompact postCompact permissionRequest notification setup worktreeCreate worktreeRemove".split(
    " ",
  );
const RENAMED: Record<string, Fields> = {
  beforeSubmitPrompt: { event: "UserPromptSubmit" },
  afterFileEdit: { event: "PostToolUse", matcher: "Edit|Write" },
};

function eventOf(name: string): Fields | undefined {
  return PORTABLE.includes(name)
    ? { event: name.replace(/^./, (first) => first.toUpperCase()) }
    : lookUp(RENAMED, name);
}

function dropForeign(source: PeerSource, path: string, data: Fields, own: string): void {
  dropOthers(source, path, data, ["$schema", "version", own, ...Object.keys(data).filter(idOf)]);
}

export function readHooks(source: PeerSource, path: string, data: Fields): void {
  dropForeign(source, path, data, "hooks");
  for (const [tool, block] of [[undefined, data] as const, ...toolBlocks(data)]) {
    for (const [event, entries] of Object.entries(fieldsOf(block.hooks))) {
      const portable = eventOf(event);
      for (const hook of asList(entries).map(fieldsOf)) {
        const key = `hooks.${event}`;
        const fits = ([field, value]: [string, Fields[string]]): boolean =>
          Object.hasOwn(SPEC_FIELDS.hook, field) && checkedValue("hook", field, value) !== undefined;
        const fields = Object.fromEntries(Object.entries(hook).filter(fits));
        dropOthers(source, path, hook, [...Object.keys(fields), "name", "enabled"], `${key}.`);
        const script = /([\w-]+)\.\w+["']?(?:\s|$)/.exec(String(hook.command))?.[1];
        const name = String(hook.name ?? script ?? event.replace(/[A-Z]/g, "-$&").toLowerCase());
        const type = fields.type === "command" ? undefined : fields.type;
        const spec = {
          ...(portable ?? { event }),
          ...fields,
          type,
          target: tool,
          disabled: hook.enabled === false || undefined,
        };
        source.specs.push({ kind: "hook", name, data: withoutUndefined(spec), body: "", assets: [], from: [path] });
      }
    }
  }
}

const TOOLS = "Bash Read Edit Write WebFetch WebSearch Grep Glob NotebookEdit Agent".split(" ");

function listsOf(source: PeerSource, path: string, permission: Fields): Record<string, string[]> {
  const lists: Record<string, string[]> = {};
  for (const [category, patterns] of Object.entries(permission)) {
    const tool = category.startsWith("mcp__") ? category : TOOLS.find((name) => name.toLowerCase() === category);
    for (const [pattern, decision] of Object.entries(fieldsOf(patterns))) {
      if (tool && (decision === "allow" || decision === "ask" || decision === "deny")) {
        lists[decision] = [...(lists[decision] ?? []), pattern === "*" ? tool : `${tool}(${pattern})`];
      } else {
        source.dropped.push({
          path,
          key: `permission.${category}.${pattern}`,
          reason: "no permission rule says the same",
        });
      }
    }
  }
  return lists;
}

export function readPermissions(source: PeerSource, path: string, data: Fields): void {
  dropForeign(source, path, data, "permission");
  const add = (name: string, permission: Fields, audience: Fields): void => {
    const permissions = listsOf(source, path, permission);
    if (Object.keys(permissions).length === 0) return;
    source.specs.push({
      kind: "settings",
      name,
      data: { ...audience, permissions },
      body: "",
      assets: [],
      from: [path],
    });
  };
  const own = [...toolBlocks(data)];
  for (const [id, block] of own) dropOthers(source, path, block, ["permission"], `${id}.`);
  // A tool's block replaces whole categories, so that tool gets a full list of its own.
  const replacing = own.filter(([, block]) => block.permission);
  add(
    "permissions",
    fieldsOf(data.permission),
    replacing.length > 0 ? { "targets-exclude": replacing.map(([id]) => id) } : {},
  );
  for (const [id, block] of replacing)
    add(`permissions-${id}`, { ...fieldsOf(data.permission), ...fieldsOf(block.permission) }, { target: id });
}
