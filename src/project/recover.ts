// moved
export * from "../driver/recover.ts";
