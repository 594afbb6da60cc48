// moved
export * from "../watch/recompiler.ts";
