/** Says what each tool of a client does, as the guards see it. */
import { lookUp } from "../../syntax/data.ts";
import type { Host } from "./adapter.ts";

/** `by-arguments` is for a tool that starts other tools, so that only its arguments show what a call does. */
export type ToolClass = "runs" | "writes" | "reads" | "harmless" | "by-arguments";

const CLASSES: [ToolClass, RegExp][] = [
  ["runs", /^(?:Bash|PowerShell|Monitor)$/],
  ["writes", /^(?:Edit|Write|Delete|MultiEdit|NotebookEdit)$/],
  ["reads", /^(?:Read|Grep)$/],
];

/** The class of a tool that the client offers to the model. Undefined if the registry does not know the tool. */
export function classOf({ facts, layout }: Host, offered: string): ToolClass | undefined {
  const name = lookUp(facts.hookNames, offered) ?? offered;
  const tools = lookUp(facts.tools, name) ?? lookUp(layout.adapter?.dialect.otherTools, name);
  if (!tools) return layout.adapter?.dialect.harmlessTools?.includes(name) ? "harmless" : undefined;
  if (tools.length === 0) return "by-arguments";
  return CLASSES.find(([, names]) => tools.some((tool) => names.test(tool)))?.[0] ?? "harmless";
}
