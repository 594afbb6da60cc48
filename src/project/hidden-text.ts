// moved
export * from "../gitignore/hidden-text.ts";
