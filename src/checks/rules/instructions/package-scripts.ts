// moved
export * from "./references.ts";
