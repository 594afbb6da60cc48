// moved
export * from "../queries/paths.ts";
