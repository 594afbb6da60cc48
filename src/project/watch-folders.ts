// moved
export * from "../watch/folders.ts";
