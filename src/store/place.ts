// moved
export { type Destination as Place, projectDestination as projectPlace } from "./destination.ts";
