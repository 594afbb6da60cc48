// moved
export * from "./git-records.ts";
