// moved
export { DIALECT_TARGET as COMMON_DIALECT } from "../dialect.ts";
export * from "../schemas.ts";
