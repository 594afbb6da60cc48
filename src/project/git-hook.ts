// moved
export * from "../git-hook/index.ts";
