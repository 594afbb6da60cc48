// moved
export * from "./items.ts";
