// moved
export * from "./project-checks.ts";
