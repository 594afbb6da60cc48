// moved
export * from "./states.ts";
