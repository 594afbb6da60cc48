// moved
export * from "./mistakes.ts";
