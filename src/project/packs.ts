// moved
export * from "../packs/plan.ts";
