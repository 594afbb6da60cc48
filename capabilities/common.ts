// moved
export { RULE_CONDITION_KEYS } from "./dialect.ts";
