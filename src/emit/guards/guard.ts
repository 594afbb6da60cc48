// moved
export { rulesFileOf } from "./rules-hook.ts";
