// moved
export * from "./parse.ts";
