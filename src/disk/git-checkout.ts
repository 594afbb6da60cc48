// moved
export * from "./git.ts";
export * from "./repository.ts";
