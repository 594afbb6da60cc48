// moved
export * from "./conflicts.ts";
