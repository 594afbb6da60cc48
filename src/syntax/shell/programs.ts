// moved
export * from "./dialects.ts";
