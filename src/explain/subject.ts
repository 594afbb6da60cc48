// moved
export { traceWord as traceSubject } from "./trace.ts";
