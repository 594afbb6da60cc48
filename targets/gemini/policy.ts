/** Gemini CLI's policy files. */
import type { PermissionRule, PolicyLayout } from "../../src/emit/guards/layout.ts";
import { commandWords } from "../../src/emit/guards/rules.ts";
import { mcpToolOf, printToolRule, type ToolRule } from "../../src/ir/tools.ts";
import { asList, type Fields, isFields, lookUp, unique } from "../../src/syntax/data.ts";
import { printTomlPairs } from "../../src/syntax/toml.ts";

const file = ".gemini/policies/agf.toml";
const SHELL = "run_shell_command";
const EXACT_KEYS = ["toolName", "mcpName", "commandPrefix", "decision", "priority", "denyMessage"];

/** A project's rules rank with the user's own. So a question must lose to any rule of theirs, and to plan mode. */
const ASK = { decision: "ask_user", priority: 0, modes: ["default", "autoEdit", "yolo"] };

function conditionOf(rule: PermissionRule, tools: Record<string, string[]>): Fields | undefined {
  const command = commandWords(rule);
  if (command?.isPrefix) return { toolName: SHELL, commandPrefix: command.words.join(" ") };
  if (rule.pattern !== undefined) return undefined;
  const mcp = mcpToolOf(rule.tool);
  if (mcp) {
    // It cuts a tool's full name at each underscore to find the server.
    const isPlain = /^[A-Za-z0-9-]+$/.test(mcp.server) && !mcp.name?.includes("*");
    return isPlain ? { mcpName: mcp.server, toolName: mcp.name ?? "*" } : undefined;
  }

  const names = Object.keys(tools).filter((name) => tools[name]?.includes(rule.tool));
  return names.length > 0 ? { toolName: names } : undefined;
}

function toolRulesOf({ toolName, mcpName, commandPrefix }: Fields, tools: Record<string, string[]>): ToolRule[] {
  const names = asList(toolName ?? "*").map(String);
  if (mcpName) return names.map((name) => ({ tool: ["mcp", mcpName, ...(name === "*" ? [] : [name])].join("__") }));
  if (commandPrefix) {
    return asList(commandPrefix)
      .map((prefix) => ({ tool: "Bash", pattern: `${prefix} *` }))
      .filter(commandWords);
  }
  return unique(names.flatMap((name) => lookUp(tools, name) ?? [])).map((tool) => ({ tool }));
}

export const policy: PolicyLayout = {
  file,
  format: "toml",
  write(rule, tools) {
    const condition = conditionOf(rule, tools);
    const denyMessage = `The project's rule ${printToolRule(rule)} denies this call.`;
    const outcome = rule.decision === "ask" ? ASK : { decision: "deny", priority: 999, denyMessage };
    return condition && `[[rule]]\n${printTomlPairs({ ...condition, ...outcome })}`;
  },
  read({ data }, tools) {
    return asList(data.rule).flatMap((native, index) => {
      if (!isFields(native)) return [];
      const decision = lookUp({ deny: "deny", ask_user: "ask" } as const, String(native.decision));
      const isExact = (key: string) =>
        EXACT_KEYS.includes(key) || (key === "modes" && `${native.modes}` === `${ASK.modes}`);
      if (!decision || !Object.keys(native).every(isExact)) return [];
      return toolRulesOf(native, tools).map((rule) => ({ rule: { ...rule, decision }, at: ["rule", index] }));
    });
  },
  // This list replaces the user's own folder, so that is named too. Naming the project's folder would turn on whatever
  // else lies in it.
  enable: { at: ["policyPaths"], items: ["~/.gemini/policies", file] },
};
