// moved
export * from "./options.ts";
