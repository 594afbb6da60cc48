// moved
export * from "../catalog.ts";
