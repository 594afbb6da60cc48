// moved
export * from "../hook-test.ts";
