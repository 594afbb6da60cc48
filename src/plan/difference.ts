// moved
export * from "./diff.ts";
