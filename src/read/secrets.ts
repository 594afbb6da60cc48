// moved
export * from "./usable.ts";
