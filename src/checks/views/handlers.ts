// moved
export * from "../queries/hooks.ts";
