// moved
export * from "../schema-types.ts";
