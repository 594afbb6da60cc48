// moved

export type { HookTestResult as Trial } from "../hook-test.ts";
export * from "../hook-test.ts";
