// moved
export { DRIVERS } from "./probes.generated.ts";
export type { Call, Driver, Launch, Setting, Tools } from "./types.ts";
