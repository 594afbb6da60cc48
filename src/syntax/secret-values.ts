// moved
export * from "./secrets.ts";
