// moved
export { withoutPrefixes } from "./handlers.ts";
