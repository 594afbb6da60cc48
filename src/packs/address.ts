// moved
export * from "./fetch.ts";
