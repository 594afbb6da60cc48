/** The lint rules for instructions and rules. */
import { CONFLICT_RULES, DUPLICATE_RULES } from "./conflicts.ts";
import { GLOB_RULES } from "./globs.ts";
import { BUDGET_RULES, IMPORT_RULES, TWICE_RULES } from "./loading.ts";
import { REFERENCE_RULES, SCRIPT_RULES } from "./references.ts";
import { WORDING_RULES } from "./wording.ts";

export const INSTRUCTION_RULES = [
  ...BUDGET_RULES,
  ...CONFLICT_RULES,
  ...DUPLICATE_RULES,
  ...GLOB_RULES,
  ...IMPORT_RULES,
  ...REFERENCE_RULES,
  ...SCRIPT_RULES,
  ...TWICE_RULES,
  ...WORDING_RULES,
];
