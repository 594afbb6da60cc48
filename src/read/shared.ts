// moved
export * from "./project.ts";
