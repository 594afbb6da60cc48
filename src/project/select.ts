// moved
export * from "../driver/target-flag.ts";
