// moved
export * from "./terminal.ts";
