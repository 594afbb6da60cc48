// moved
export { unmanagedMatcher } from "../syntax/globs.ts";
export type { SourcePaths as Sources } from "./request.ts";
