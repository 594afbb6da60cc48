/** The list of all lint rules. docs/adding-a-rule.md says how to write one. */

import type { Rule } from "../rule.ts";
import { AGENT_RULES } from "./agents.ts";
import { COMPATIBILITY_RULES } from "./compatibility.ts";
import { ENABLED_PLUGIN_RULES } from "./enabled-plugins.ts";
import { HOOK_RULES } from "./hooks.ts";
import { CONFLICT_RULES } from "./instructions/conflicts.ts";
import { GLOB_RULES } from "./instructions/globs.ts";
import { LOADING_RULES } from "./instructions/loading.ts";
import { REFERENCE_RULES } from "./instructions/references.ts";
import { WORDING_RULES } from "./instructions/wording.ts";
import { MARKETPLACE_RULES } from "./marketplaces.ts";
import { MARKUP_RULES } from "./markup.ts";
import { MCP_RULES } from "./mcp.ts";
import { PERMISSION_RULES } from "./permissions.ts";
import { PLACEMENT_RULES } from "./placement.ts";
import { PLUGIN_RULES } from "./plugins.ts";
import { PROMPT_RULES } from "./prompts.ts";
import { SCHEMA_RULES } from "./schema.ts";
import { SECURITY_RULES } from "./security.ts";
import { SKILL_RULES } from "./skills.ts";
import { SPEC_RULES } from "./specs.ts";
import { VERSION_RULES } from "./versions.ts";

export const RULES: readonly Rule[] = [
  ...AGENT_RULES,
  ...COMPATIBILITY_RULES,
  ...CONFLICT_RULES,
  ...ENABLED_PLUGIN_RULES,
  ...GLOB_RULES,
  ...HOOK_RULES,
  ...LOADING_RULES,
  ...MARKETPLACE_RULES,
  ...MARKUP_RULES,
  ...MCP_RULES,
  ...PERMISSION_RULES,
  ...PLACEMENT_RULES,
  ...PLUGIN_RULES,
  ...PROMPT_RULES,
  ...REFERENCE_RULES,
  ...SCHEMA_RULES,
  ...SECURITY_RULES,
  ...SKILL_RULES,
  ...SPEC_RULES,
  ...VERSION_RULES,
  ...WORDING_RULES,
];
