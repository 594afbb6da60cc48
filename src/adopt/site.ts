// moved
export { projectWorkspace as projectSite } from "./workspace.ts";
