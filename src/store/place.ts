// moved
export { projectWorkspace as projectPlace, type Workspace as Place } from "./workspace.ts";
