/** The fields of each kind of spec. The loader checks values against these tables, and the IR's types follow from them. */

import { lookUp } from "../syntax/data.ts";
import {
  amount,
  anything,
  commaList,
  commandsOrOff,
  count,
  type FieldsOf,
  type FieldType,
  flag,
  list,
  listOf,
  mapping,
  mappingList,
  oneOf,
  perTarget,
  section,
  size,
  strictText,
  text,
  textMap,
  textOrList,
  wordList,
} from "./field-types.ts";
import type { SpecKind } from "./kinds.ts";

/** Read by the loader itself, into a spec's name and the targets that it is for. */
export const IDENTITY_FIELDS = {
  name: text,
  target: wordList,
  targets: wordList,
  "target-exclude": wordList,
  "targets-exclude": wordList,
} as const;

const common = { description: text, disabled: flag } as const;
const model = { model: perTarget, effort: perTarget } as const;

const prompt = {
  ...common,
  ...model,
  "argument-hint": text,
  "allowed-tools": wordList,
  "disallowed-tools": wordList,
  "disable-model-invocation": flag,
  "user-invocable": flag,
  when_to_use: text,
  arguments: textOrList,
  context: text,
  agent: text,
  background: flag,
  shell: text,
  hooks: mapping,
} as const;

export const SPEC_FIELDS = {
  rule: { ...common, globs: commaList, paths: commaList, alwaysApply: flag, scope: text },
  skill: { ...prompt, paths: commaList, license: text, compatibility: text, metadata: mapping, workspaces: commaList },
  command: prompt,
  agent: {
    ...common,
    ...model,
    tools: commaList,
    can: commaList,
    disallowedTools: commaList,
    readonly: flag,
    color: text,
    memory: oneOf("user", "project", "local"),
    mcpServers: anything,
    maxTurns: count,
    background: flag,
    permissionMode: text,
    isolation: text,
    hooks: mapping,
    skills: commaList,
  },
  hook: {
    ...common,
    event: text,
    matcher: text,
    on: text,
    match: text,
    decision: oneOf("stdout"),
    type: oneOf("command", "http", "mcp_tool", "prompt", "agent"),
    command: textOrList,
    args: list,
    commandWindows: text,
    timeout: amount,
    url: text,
    headers: textMap,
    allowedEnvVars: list,
    server: text,
    tool: text,
    input: mapping,
    prompt: text,
    model: text,
    statusMessage: text,
    async: flag,
    asyncRewake: flag,
    shell: text,
    if: text,
    once: flag,
    continueOnBlock: flag,
    additionalContextLimit: size,
    loop_limit: size,
    failClosed: flag,
    cwd: text,
    env: textMap,
  },
  mcp: {
    ...common,
    type: oneOf("stdio", "http", "sse", "ws", "local", "remote", "streamable-http"),
    command: text,
    args: list,
    env: textMap,
    cwd: text,
    url: text,
    headers: textMap,
    timeout: amount,
    includeTools: commaList,
    excludeTools: commaList,
    oauth: mapping,
    roots: mappingList,
    "agent-only": flag,
  },
  settings: {
    ...common,
    ...model,
    permissions: section({ allow: commaList, ask: commaList, deny: commaList, "default-mode": text }),
    protected: section({ paths: commaList, decision: oneOf("ask", "deny"), reason: text }),
  },
  ignore: common,
  review: { ...common, scope: text },
  environment: {
    ...common,
    setup: commandsOrOff,
    "setup-windows": textOrList,
    cleanup: textOrList,
    "dev-commands": listOf(
      section({
        name: text,
        command: textOrList,
        cwd: strictText,
        port: count,
        "auto-port": flag,
        env: textMap,
        url: strictText,
        icon: text,
      }),
    ),
    install: text,
    terminals: mappingList,
  },
} as const;

export type SpecFields<Kind extends SpecKind> = FieldsOf<(typeof SPEC_FIELDS)[Kind]>;

/** The fields that decide where a spec goes or what it means. For hooks and servers that is all of them. */
const OVERRIDABLE = new Set(
  "description disabled globs paths alwaysApply scope disable-model-invocation readonly effort".split(" "),
);

/**
 * The type of a key of an `x-<target>` block that replaces the field of that name. Any other key is the tool's own,
 * and is written as it is; in a settings spec the whole block is a piece of the tool's settings file.
 */
export function overriddenField(kind: SpecKind, key: string): FieldType | undefined {
  const overrides =
    kind === "hook" || kind === "mcp" || kind === "environment" || (kind !== "settings" && OVERRIDABLE.has(key));
  return overrides ? lookUp<FieldType>(SPEC_FIELDS[kind], key) : undefined;
}
