// moved
export * from "../queries/prose.ts";
