// moved
export { CLIENT_PROBES as DRIVERS } from "./probes.generated.ts";
export type { Call, ClientProbe as Driver, Launch, LaunchOptions as Setting, Tools } from "./types.ts";
