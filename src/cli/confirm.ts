// moved
export * from "./streams.ts";
