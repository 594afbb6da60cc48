// moved
export * from "./installed.ts";
