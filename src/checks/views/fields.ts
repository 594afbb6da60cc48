// moved
export * from "../queries/fields.ts";
export { truncate as brief } from "../queries/fields.ts";
