// moved
export * from "../explain/context.ts";
