// moved
export * from "../guards.ts";
