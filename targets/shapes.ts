/** Parts of a layout that several tools share. */

import type {
  AdapterLayout,
  Answers,
  Dialect,
  EventDialect,
  HookLayout,
  RuleLists,
} from "../src/emit/guards/layout.ts";
import type { McpLayout, OAuthLayout, PageLayout, RuleLayout } from "../src/emit/target.ts";
import type { Fields } from "../src/syntax/data.ts";

/** Claude Code's form of a hook's answer, which several tools take as well. */
export function nested(hookEventName: string, fields: Fields): Fields {
  return { hookSpecificOutput: { hookEventName, ...fields } };
}

export function permission(permissionDecision: string): Fields {
  return { permissionDecision, permissionDecisionReason: "$" };
}

export function context(event: string): Answers {
  return { context: nested(event, { additionalContext: "$" }) };
}

export const BLOCK: Answers = { deny: { decision: "block", reason: "$" } };
export const MESSAGE: Answers = { message: { systemMessage: "$" } };
export const HALT: Answers = { halt: { continue: false, stopReason: "$" } };

export function markdownIn(folder: string): PageLayout {
  return { folder, extension: ".md" };
}

/** A map of `{ command, args, env }` or `{ url, headers }`. */
export function serversIn(file: string, more: Partial<McpLayout> = {}): McpLayout {
  return { file, format: "json", at: ["mcpServers"], transports: { stdio: {}, http: {}, sse: {} }, ...more };
}

/** An OAuth client whose keys stand under `oauth`, with the source's names. */
export function oauthKeys(names: string): OAuthLayout["keys"] {
  return Object.fromEntries(names.split(" ").map((name) => [name, `oauth.${name}`]));
}

/** The OAuth client of Gemini CLI, and of the tools that are built on it. */
export const GEMINI_OAUTH: OAuthLayout = {
  keys: oauthKeys("clientId clientSecret scopes redirectUri"),
  redirectUri: "http://localhost:PORT/oauth/callback",
  takesOtherKeys: true,
};

export const TYPED_TRANSPORTS: McpLayout["transports"] = { stdio: {}, http: { type: "http" }, sse: { type: "sse" } };

/** The mode is the value of one key. */
export const TRIGGERS: RuleLayout["modes"] = {
  always: { trigger: "always_on" },
  glob: { trigger: "glob" },
  described: { trigger: "model_decision" },
  manual: { trigger: "manual" },
};

/** The mode follows from `alwaysApply`, and from which of `globs` and `description` is there. */
export const ALWAYS_APPLY: RuleLayout["modes"] = {
  always: { alwaysApply: true },
  glob: { alwaysApply: false },
  described: { alwaysApply: false },
  manual: { alwaysApply: false },
};

/** A rule is always on unless it has `paths`. */
export function rulesWithPaths(folder: string): RuleLayout {
  return { ...markdownIn(folder), modes: { always: {}, glob: {} }, globs: { key: "paths", style: "list" } };
}

/** Claude Code's three lists. */
export const PERMISSION_LISTS: RuleLists["at"] = {
  allow: ["permissions", "allow"],
  ask: ["permissions", "ask"],
  deny: ["permissions", "deny"],
};

/** For a tool that names no root to its hooks: the nearest folder that has `file`. */
export function rootAbove(file: string): HookLayout["root"] {
  return { find: `until [ -f ${file} ] || [ "$PWD" = / ]; do cd ..; done; pwd`, moves: true };
}

/** For a tool whose hooks start in the project's root. */
export const FROM_ROOT: Pick<AdapterLayout, "launch"> = {
  launch: { command: { run: "node FILE", quoting: "portable" } },
};

/**
 * `module.paths` has `node_modules` in each folder above, so this searches upwards, in any shell and without git.
 * Without a file name, `require` does not read the project's package.json, which may not parse.
 */
export const SEARCH_UPWARDS = `node -e "module.filename='';require(require.resolve('../FILE',{paths:module.paths}))()"`;

/** For a tool whose hooks may start in any folder of the project. */
export const FROM_ANYWHERE: Pick<AdapterLayout, "launch" | "searches"> = {
  launch: { command: { run: SEARCH_UPWARDS, quoting: "portable" } },
  searches: true,
};

export function dispatchedHooksFile(id: string): string {
  return `.agents/agf/${id}.hooks.json`;
}

/** For a tool that takes hooks only as code, which hands its events to the dispatcher. */
export function dispatchedHooks(
  id: string,
  { dialect, ...own }: Pick<HookLayout, "runner" | "scripts"> & { dialect: Dialect },
): HookLayout {
  return {
    file: dispatchedHooksFile(id),
    at: ["hooks"],
    shape: "flat",
    constant: { version: 1 },
    commandKeys: ["command"],
    untyped: true,
    root: { find: "pwd" },
    ...own,
    shells: { windows: "cmd" },
    // Node runs these lines, and on Windows it uses cmd.
    adapter: { launch: { command: { run: "node FILE", quoting: "windows" } }, dialect },
  };
}

/** For a tool that takes Claude Code's answers, on events that have Claude Code's names. */
export function claudeAnswers(): Record<string, EventDialect> {
  const decide = (decision: string) => nested("PreToolUse", permission(decision));
  const gate = { deny: decide("deny"), ask: decide("ask"), allow: decide("allow") };
  const common = { ...HALT, ...MESSAGE };
  return {
    PreToolUse: { answers: { ...gate, ...common } },
    PostToolUse: { answers: { ...context("PostToolUse"), ...common } },
    UserPromptSubmit: { answers: { ...BLOCK, ...context("UserPromptSubmit"), ...common } },
    SessionStart: { answers: { ...context("SessionStart"), ...MESSAGE } },
    Stop: { answers: { ...BLOCK, ...common } },
  };
}
