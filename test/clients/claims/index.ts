import { settings, subagents } from "./agents.ts";
import { filters } from "./filters.ts";
import { commands, skills } from "./prompts.ts";
import { servers } from "./servers.ts";
import { imports, text } from "./text.ts";

export const AREAS = { text, imports, skills, commands, subagents, servers, filters, settings };

export function checkOf(checks, id, level) {
  return (checks?.only ?? [id]).includes(id) ? checks?.[level] : undefined;
}
