// moved
export * from "./edits.ts";
