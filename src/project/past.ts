// moved
export { unstagedFiles } from "../disk/git.ts";
