// moved
export { projectRoot } from "../source/root.ts";
