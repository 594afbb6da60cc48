// moved
export * from "./tree.ts";
