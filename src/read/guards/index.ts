// moved

export { guardFiles } from "../classify.ts";
export * from "../guards.ts";
