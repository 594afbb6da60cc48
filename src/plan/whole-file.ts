// moved
export * from "./text-files.ts";
