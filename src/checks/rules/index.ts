import type { Rule } from "../rule.ts";
import { KEY_RULES } from "./files/keys.ts";
import { PLACEMENT_RULES } from "./files/placement.ts";
import { SKIPPED_FILE_RULES } from "./files/skipped.ts";
import { TOLERANCE_RULES } from "./files/tolerance.ts";
import { VALUE_RULES } from "./files/values.ts";
import { HOOK_BEHAVIOUR_RULES } from "./hooks/behaviour.ts";
import { MATCHER_RULES } from "./hooks/matchers.ts";
import { HOOK_SHAPE_RULES } from "./hooks/shape.ts";
import { TIMEOUT_RULES } from "./hooks/timeouts.ts";
import { BUDGET_RULES } from "./instructions/budget.ts";
import { CONFLICT_RULES } from "./instructions/conflicts.ts";
import { DUPLICATE_RULES } from "./instructions/duplicates.ts";
import { GLOB_RULES } from "./instructions/globs.ts";
import { IMPORT_RULES } from "./instructions/imports.ts";
import { TWICE_RULES } from "./instructions/loaded-twice.ts";
import { SCRIPT_RULES } from "./instructions/package-scripts.ts";
import { REFERENCE_RULES } from "./instructions/references.ts";
import { WORDING_RULES } from "./instructions/wording.ts";
import { MCP_PORTABILITY_RULES } from "./mcp/portability.ts";
import { MCP_SHAPE_RULES } from "./mcp/shape.ts";
import { PLUGIN_RULES } from "./plugins.ts";
import { AGENT_RULES } from "./prompts/agents.ts";
import { PROMPT_RULES } from "./prompts/common.ts";
import { ROUTING_RULES } from "./prompts/skill-routing.ts";
import { SKILL_RULES } from "./prompts/skills.ts";
import { XML_RULES } from "./prompts/xml.ts";
import { PERMISSION_RULES } from "./security/permissions.ts";
import { SECURITY_RULES } from "./security/risks.ts";
import { SECRET_RULES } from "./security/secrets.ts";
import { SPEC_RULES } from "./specs.ts";

export const RULES: readonly Rule[] = [
  ...AGENT_RULES,
  ...BUDGET_RULES,
  ...CONFLICT_RULES,
  ...DUPLICATE_RULES,
  ...GLOB_RULES,
  ...HOOK_BEHAVIOUR_RULES,
  ...HOOK_SHAPE_RULES,
  ...IMPORT_RULES,
  ...KEY_RULES,
  ...MATCHER_RULES,
  ...MCP_PORTABILITY_RULES,
  ...MCP_SHAPE_RULES,
  ...PERMISSION_RULES,
  ...PLACEMENT_RULES,
  ...PLUGIN_RULES,
  ...PROMPT_RULES,
  ...REFERENCE_RULES,
  ...ROUTING_RULES,
  ...SCRIPT_RULES,
  ...SECRET_RULES,
  ...SECURITY_RULES,
  ...SKILL_RULES,
  ...SKIPPED_FILE_RULES,
  ...SPEC_RULES,
  ...TIMEOUT_RULES,
  ...TOLERANCE_RULES,
  ...TWICE_RULES,
  ...VALUE_RULES,
  ...WORDING_RULES,
  ...XML_RULES,
];
