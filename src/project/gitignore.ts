// moved
export * from "../gitignore/block.ts";
