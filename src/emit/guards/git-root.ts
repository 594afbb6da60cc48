// moved
export { gapsBelowGitRoot } from "./hooks.ts";
