// moved
export { spell, unspell } from "./rules.ts";
