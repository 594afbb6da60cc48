// moved
export { type Destination as Workspace, projectDestination as projectWorkspace } from "./destination.ts";
