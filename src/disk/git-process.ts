// moved
export * from "./git.ts";
