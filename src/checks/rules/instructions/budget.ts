// moved
export * from "./loading.ts";
