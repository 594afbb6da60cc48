// moved
export * from "../scaffold/index.ts";
