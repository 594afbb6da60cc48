// moved
export * from "./toml.ts";
