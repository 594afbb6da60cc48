// moved
export * from "../queries/similarity.ts";
